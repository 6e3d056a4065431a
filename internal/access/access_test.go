package access_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/access"
	"heed/internal/protocol"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

func start(t *testing.T) *rig.Rig {
	r, err := rig.New(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), sandbox.Options{})
	require.NoError(t, err)
	db := storetest.Options(t)
	r.Options.Settings.DataDir, r.Options.Settings.DatabaseURL = db.Dir, db.URL
	r.GitHub.Repo("acme/api").Private().Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write).Grant("rita", sandbox.Read)
	r.GitHub.Repo("acme/pay").Private().Grant("fay", sandbox.Admin)
	r.GitHub.Repo("acme/site").Public().Grant("fay", sandbox.Admin)
	r.App.Install("acme")
	require.NoError(t, r.Start(t.Context()))
	t.Cleanup(func() { require.NoError(t, r.Stop()) })
	require.NoError(t, r.Settle(t.Context()))
	return r
}

func names(t *testing.T, r *rig.Rig, token string) (names []string) {
	caller, err := r.Server.Access.Caller(t.Context(), token)
	require.NoError(t, err)
	repos, err := caller.Repos(t.Context(), "")
	require.NoError(t, err)
	for _, repo := range repos {
		names = append(names, repo.Name)
	}
	return names
}

func TestATokenSeesTheRepositoriesWhereItsHolderHasARole(t *testing.T) {
	r := start(t)
	api := r.GitHub.Repo("acme/api")
	bot := r.GitHub.Register(sandbox.Manifest{Name: "mason", Permissions: map[string]string{"issues": "write"}})
	blind := r.GitHub.Register(sandbox.Manifest{Name: "blind", Permissions: map[string]string{"contents": "read"}})

	assert.Equal(t, []string{"api", "pay", "site"}, names(t, r, r.GitHub.Token("fay")))
	assert.Equal(t, []string{"api"}, names(t, r, r.App.UserToken("bob")))
	assert.Empty(t, names(t, r, r.GitHub.Token("rita")), "read access is no role")
	assert.Empty(t, names(t, r, r.GitHub.Token("stranger")))
	assert.Equal(t, []string{"api"}, names(t, r, bot.Install("acme", api).Token()))
	assert.Empty(t, names(t, r, blind.Install("acme", api).Token()), "it may not read issues")
	assert.Equal(t, []string{"api", "site"}, names(t, r, bot.UserToken("fay")), "the token is narrower than its holder")
}

func TestAnswersLastAMinute(t *testing.T) {
	r := start(t)
	token := r.GitHub.Token("bob")
	names(t, r, token)
	_, err := r.Server.Access.Caller(t.Context(), "ghp_wrong")
	require.ErrorIs(t, err, access.ErrBadToken)

	r.GitHub.Repo("acme/api").Grant("bob", sandbox.Read)
	r.GitHub.ResetCounts()
	assert.Equal(t, []string{"api"}, names(t, r, token))
	_, err = r.Server.Access.Caller(t.Context(), "ghp_wrong")
	require.ErrorIs(t, err, access.ErrBadToken)
	assert.Zero(t, r.GitHub.Counts())

	r.Clock.Advance(time.Minute)
	assert.Empty(t, names(t, r, token))
}

func TestAPrivatePeerIsHiddenFromWhoeverHasNoRoleInIt(t *testing.T) {
	r := start(t)
	repos, err := r.Server.Store.Read().Repos(t.Context())
	require.NoError(t, err)
	api, pay, site := repos[0].Repo, repos[1].Repo, repos[2].Repo
	for login, seesPay := range map[string]bool{"fay": true, "bob": false} {
		caller, err := r.Server.Access.Caller(t.Context(), r.GitHub.Token(login))
		require.NoError(t, err)
		s := protocol.Surroundings{Repo: api, Repos: []protocol.Repo{pay, site}}
		require.NoError(t, caller.Conceal(t.Context(), &s))
		assert.Equal(t, seesPay, s.MayQuote(pay.ID), login)
		assert.True(t, s.MayQuote(site.ID))
	}
}
