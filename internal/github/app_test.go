package github_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/sandbox"
)

func TestSelfAndInstallations(t *testing.T) {
	w := newWorld(t)
	self := must(w.app.Self(t.Context()))(t)
	assert.Equal(t, w.registered.Login, self.Login)
	assert.Equal(t, "write", self.Permissions["checks"])
	assert.Contains(t, self.Events, "issue_comment")
	assert.Zero(t, w.cost(func() { must(w.app.Self(t.Context()))(t) }).Calls)

	assert.Equal(t, []protocol.Repo{{
		ID: protocol.RepoID(w.api.ID), Installation: w.installation.ID, Owner: "acme", Name: "api",
		URL: w.api.URL(), DefaultBranch: "main", Private: true,
	}}, must(w.client.Repos(t.Context()))(t))

	w.installation.Suspend()
	all := must(w.app.Installations(t.Context()))(t)
	assert.Equal(t, []github.Installation{{
		ID: w.installation.ID, Account: "acme", Created: start, Suspended: true,
		Permissions: self.Permissions, Events: self.Events, URL: self.URL + "/installations/new",
	}}, all)
	assert.Equal(t, 1, w.cost(func() { must(w.app.Installations(t.Context()))(t) }).NotModified)
}

func TestInstallationComesAndGoes(t *testing.T) {
	w := newWorld(t)
	read := func() error {
		_, err := w.client.Repos(t.Context())
		return err
	}
	w.site.ExpireTokens()
	require.NoError(t, read())
	w.installation.Suspend()
	require.ErrorIs(t, read(), github.ErrSuspended)
	w.installation.Unsuspend()
	require.NoError(t, read())
	w.installation.Remove()
	require.ErrorIs(t, read(), github.ErrSuspended)
}

func TestRedelivery(t *testing.T) {
	w := newWorld(t)
	events := make(chan string, 4)
	hook := must(github.Hook(w.registered.WebhookSecret, 1<<20, func(_ context.Context, event, _ string, _ []byte) error {
		events <- event
		return nil
	}))(t)
	assert.Empty(t, must(w.app.HookURL(t.Context()))(t))
	w.registered.Hold()
	w.registered.DeliverTo(hook)
	w.api.Open("fay", "Search", "")
	w.registered.Pending()[0].Drop()
	w.registered.Release()

	failed := must(w.app.FailedDeliveries(t.Context(), start))(t)
	require.Len(t, failed, 1)
	require.NoError(t, w.app.Redeliver(t.Context(), failed[0].ID))
	w.site.Settle()
	require.Len(t, events, 1)
	assert.Equal(t, "issues", <-events)
	assert.Empty(t, must(w.app.FailedDeliveries(t.Context(), start))(t))
}

func TestTokenClient(t *testing.T) {
	w := newWorld(t)
	issue := w.api.Open("fay", "Search", "")
	token := w.site.Token("bob")
	bob := github.TokenClient(w.app.URLs(), token, w.site)
	assert.Equal(t, user("bob"), must(bob.Viewer(t.Context()))(t))
	assert.Equal(t, user("bob"), must(bob.Comment(t.Context(), w.repo, issue.Number, "On it."))(t).Author)

	_, err := github.TokenClient(w.app.URLs(), w.site.Token("eve"), w.site).Repo(t.Context(), "acme", "api")
	require.ErrorIs(t, err, github.ErrNotFound)
	_, err = github.TokenClient(w.app.URLs(), w.installation.Token(), w.site).Viewer(t.Context())
	require.ErrorIs(t, err, github.ErrRefused)
	w.site.Revoke(token)
	_, err = bob.Viewer(t.Context())
	require.ErrorIs(t, err, github.ErrUnauthorized)
	assert.NotContains(t, err.Error(), token)
}

func TestPeople(t *testing.T) {
	w := newWorld(t)
	w.api.Grant("max", sandbox.Maintain).Grant("tia", sandbox.Triage)
	w.site.Team("acme/leads", "bob")
	teams := []string{"acme/leads", "acme/absent"}
	person := func(login string) protocol.Person {
		return must(w.client.Person(t.Context(), w.repo, user(login), teams))(t)
	}
	for login, want := range map[string]protocol.Permission{
		"fay": protocol.Admin, "max": protocol.Maintain, "bob": protocol.Write, "tia": protocol.NoAccess, "ghost": protocol.NoAccess,
	} {
		assert.Equal(t, want, person(login).Permission, login)
	}
	assert.Equal(t, []string{"acme/leads"}, person("bob").Teams)
	assert.Equal(t, []string{"fay", "max"}, must(w.client.Managers(t.Context(), w.repo))(t))

	w.api.Grant("bob", sandbox.None)
	assert.Zero(t, w.cost(func() { assert.Equal(t, protocol.Write, person("Bob").Permission) }).Calls)
	w.clock.Advance(time.Minute)
	assert.Equal(t, protocol.NoAccess, person("bob").Permission)

	known := func(login string, teams ...string) bool {
		_, ok := w.client.KnownPerson(w.repo, user(login), teams)
		return ok
	}
	fay, _ := w.client.KnownPerson(w.repo, user("fay"), teams)
	assert.Equal(t, protocol.Admin, fay.Permission)
	assert.False(t, known("fay", "acme/new"))
	w.clock.Advance(59 * time.Minute)
	assert.False(t, known("fay"))
	assert.True(t, known("bob"))
	w.app.Forget(w.installation.ID)
	assert.False(t, known("bob"))

	assert.Equal(t, protocol.Account{Login: "heed[bot]", Bot: true}, must(w.client.Account(t.Context(), "heed[bot]"))(t))
	_, err := w.client.Account(t.Context(), "heed")
	assert.ErrorIs(t, err, github.ErrNotFound)
}

func TestConfigIsFreeWhileNothingChanges(t *testing.T) {
	w := newWorld(t)
	expect := func(wantOwner, wantOwn string) {
		t.Helper()
		poll := func() {
			w.clock.Advance(time.Minute)
			owner, own, err := w.client.Config(t.Context(), w.repo)
			require.NoError(t, err)
			assert.Equal(t, []string{wantOwner, wantOwn}, []string{string(owner), string(own)})
		}
		poll()
		poll()
		assert.Zero(t, w.cost(poll).Charged)
	}
	expect("", "")
	w.api.Commit("fay", ".github/CODEOWNERS", "* @fay")
	expect("", "")
	w.api.Commit("fay", github.ConfigPath, "mode: observe")
	expect("", "mode: observe")
	shared := w.site.Repo("acme/.github")
	expect("", "mode: observe")
	shared.Commit("fay", github.ConfigPath, "cycle: 1h")
	expect("cycle: 1h", "mode: observe")
	w.api.Commit("fay", github.ConfigPath, sandbox.Deleted)
	expect("cycle: 1h", "")

	w.site.Inject(sandbox.Fault{Path: `contents/\.github$`, Status: 502})
	_, _, err := w.client.Config(t.Context(), w.repo)
	assert.ErrorContains(t, err, "502", "an unreadable file is not an absent one")
}

func TestFiles(t *testing.T) {
	w := newWorld(t)
	old := w.api.Commit("fay", "docs/a #1?.md", "old")
	w.api.Commit("fay", "docs/a #1?.md", "new")
	assert.Equal(t, "old", string(must(w.client.File(t.Context(), w.repo, "docs/a #1?.md", old))(t)))
	entries := must(w.client.Folder(t.Context(), w.repo, "docs", ""))(t)
	require.Len(t, entries, 1)
	assert.Equal(t, "new", string(must(w.client.File(t.Context(), w.repo, entries[0].Path, ""))(t)))
	_, err := w.client.File(t.Context(), w.repo, "docs", "")
	assert.ErrorIs(t, err, github.ErrNotFound)
}
