//go:build conformance

package github_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/sandbox"
	"heed/internal/sandbox/conformance"
)

func init() {
	watch = func(w *world) {
		checker := conformance.Load(w)
		w.site.Observe(func(e sandbox.Exchange) { checker.Exchanges(w, []sandbox.Exchange{e}) })
	}
}

// Every call runs with app.yml's permissions and no more.
func TestEveryCallConforms(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.installation.Accept(must(sandbox.ParseManifest(must(os.ReadFile("../../app.yml"))(t)))(t).Permissions)
	w.registered.Hold()
	w.site.Team("acme/leads", "bob")
	w.api.Commit("fay", ".github/heed.yml", "mode: observe\n")
	task, other := w.api.Open("fay", "Search", "Add it.", "PROPOSED"), w.api.Open("fay", "Index", "")
	task.Edit("bob", "Add it well.")
	task.BlockOn("fay", other)
	task.AddSubIssue("fay", other)
	pull := w.api.OpenPull("bob", sandbox.Change{Title: "Search", Body: "Fixes #1", Files: sandbox.Files{"search.go": "x"}})
	w.registered.Pending()[0].Drop()
	c, repo, before := w.client, w.repo, start.Add(-time.Hour)

	must(w.app.Self(ctx))(t)
	must(w.app.Installations(ctx))(t)
	must(w.app.HookURL(ctx))(t)
	w.clock.Advance(time.Hour)
	require.NoError(t, w.app.Redeliver(ctx, must(w.app.FailedDeliveries(ctx, before))(t)[0].ID))
	must(github.TokenClient(w.app.URLs(), w.site.Token("fay"), w.site).Viewer(ctx))(t)

	must(c.Repos(ctx))(t)
	must(c.LabelNames(ctx, repo))(t)
	must(c.File(ctx, repo, ".github/heed.yml", pull.Head()))(t)
	must(c.Folder(ctx, repo, ".github", ""))(t)
	must(c.Person(ctx, repo, user("bob"), []string{"acme/leads"}))(t)
	must(c.Managers(ctx, repo))(t)
	must(c.Account(ctx, "bob"))(t)

	post := must(c.Comment(ctx, repo, task.Number, "Card"))(t)
	must(c.CreateIssue(ctx, repo, "Digest", "Nothing waits.", []string{"digest"}))(t)
	must(c.Issue(ctx, repo, task.Number))(t)
	must(c.IssuesWith(ctx, repo, "digest", "all"))(t)
	must(c.Post(ctx, repo, post.ID))(t)
	must(c.PostsSince(ctx, repo, task.Number, before))(t)
	must(c.BodyVersions(ctx, repo, task.Number))(t)
	must(c.ClosedByMerge(ctx, repo, task.Number))(t)
	must(c.BlockedBy(ctx, repo, task.Number))(t)
	must(c.SubIssues(ctx, repo, task.Number))(t)
	must(c.Parent(ctx, repo, other.Number))(t)

	must(c.Pull(ctx, repo, pull.Number))(t)
	must(c.OpenPulls(ctx, repo))(t)
	must(c.PullCommits(ctx, repo, pull.Number))(t)
	must(c.Outline(ctx, repo, pull.Number))(t)
	w.api.Protect(sandbox.Protection{Checks: []string{"heed/protocol"}, Ruleset: true, MergeQueue: true})
	must(c.Requirements(ctx, repo))(t)
	must(c.TeamMembers(ctx, "acme/leads"))(t)
	must(w.app.LastDelivery(ctx))(t)

	succeeds := func(results ...any) {
		t.Helper()
		require.Nil(t, results[len(results)-1])
	}
	succeeds(c.Config(ctx, repo))
	succeeds(c.PullFiles(ctx, repo, pull.Number))
	succeeds(c.Timeline(ctx, repo, task.Number, 1))
	succeeds(c.ChangedIssues(ctx, repo, github.CursorAt(before)))
	succeeds(c.ChangedPosts(ctx, repo, github.CursorAt(before)))
	succeeds(c.NewEvents(ctx, repo, github.CursorAt(before)))
	succeeds(c.AddLabels(ctx, repo, task.Number, []string{"on hold/founder"}))
	succeeds(c.DressLabel(ctx, repo, protocol.LabelSpec{Name: "on hold/founder", Color: "b60205", Description: "Halted"}))
	succeeds(c.RemoveLabel(ctx, repo, task.Number, "on hold/founder"))
	succeeds(c.EditComment(ctx, repo, post.ID, "New card"))
	succeeds(c.EditIssue(ctx, repo, other.Number, "New text"))
	succeeds(c.SetClosed(ctx, repo, other.Number, true, true))
	succeeds(c.SetClosed(ctx, repo, other.Number, false, false))
	succeeds(c.CreateCheck(ctx, repo, github.Check{Name: "heed/protocol", SHA: pull.Head(), Title: "Halted", Summary: "Wait.", DetailsURL: task.URL()}))
}
