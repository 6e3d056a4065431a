package github_test

import (
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/sandbox"
)

// world is the App installed on acme/api in a sandbox.
type world struct {
	*testing.T
	clock        *clockwork.FakeClock
	site         *sandbox.GitHub
	registered   *sandbox.App
	installation *sandbox.Installation
	api          *sandbox.Repo

	app    *github.App
	client *github.Client
	repo   protocol.Repo
}

// watch lets the conformance build check every call that any test makes.
var watch = func(*world) {}

func newWorld(t *testing.T) *world {
	w := &world{T: t, clock: clockwork.NewFakeClockAt(start)}
	w.site = sandbox.New(sandbox.Options{Clock: w.clock, URL: "http://github.test"})
	t.Cleanup(w.site.Close)
	watch(w)
	w.api = w.site.Repo("acme/api").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write)
	w.registered = w.site.Register(sandbox.Manifest{
		Name: "Heed", Events: []string{"issues", "issue_comment"},
		Permissions: map[string]string{
			"metadata": "read", "contents": "read", "members": "read", "issues": "write", "pull_requests": "write", "checks": "write",
		},
	})
	w.installation = w.registered.Install("acme")
	w.restart()
	w.repo = must(w.client.Repo(t.Context(), "acme", "api"))(t)
	return w
}

// restart starts with no token and an empty cache.
func (w *world) restart() {
	w.app = must(github.NewApp(github.Options{
		ID: w.registered.ID, PrivateKey: w.registered.PrivateKey(), Transport: w.site, Clock: w.clock,
		WebURL: w.site.URL(), V3URL: w.site.APIURL(), V4URL: w.site.GraphQLURL(),
	}))(w.T)
	w.client = w.app.Client(w.installation.ID)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// cost counts the calls that do makes.
func (w *world) cost(do func()) sandbox.Counts {
	w.site.ResetCounts()
	do()
	return w.site.Counts()
}

func (w *world) tick() time.Time {
	w.clock.Advance(time.Second)
	return w.clock.Now()
}

func keyOf(issue *sandbox.Issue) protocol.Key {
	return protocol.Key{Repo: protocol.RepoID(issue.Repo().ID), Number: issue.Number}
}

func user(login string) protocol.Account { return protocol.Account{Login: login} }
