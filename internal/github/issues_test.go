package github_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/sandbox"
)

func TestIssueAndItsRelations(t *testing.T) {
	w := newWorld(t)
	issue, goal := w.api.Open("fay", "Search", "Find things.", "task"), w.api.Open("fay", "Goal", "")
	abroad := w.site.Repo("acme/web").Open("fay", "Page", "")
	goal.AddSubIssue("fay", issue)
	issue.BlockOn("fay", abroad)
	issue.Assign("fay", "bob")
	issue.Comment("bob", "No.")
	closed := w.tick()
	issue.CloseAs("fay", "not_planned")
	w.api.OpenPull("bob", sandbox.Change{Title: "Code"}).Label("bob", "task")

	want := protocol.Issue{
		Key: keyOf(issue), ID: issue.ID, Title: "Search", Body: "Find things.", Author: user("fay"), Labels: []string{"task"},
		Assignees: []protocol.Account{user("bob")}, Closed: true, NotPlanned: true, Comments: 1, Blockers: 1, HasParent: true,
		Created: start, Updated: closed,
	}
	assert.Equal(t, want, must(w.client.Issue(t.Context(), w.repo, issue.Number))(t))
	assert.Equal(t, []protocol.Issue{want}, must(w.client.IssuesWith(t.Context(), w.repo, "task", "all"))(t))
	assert.Equal(t, []protocol.Key{keyOf(abroad)}, must(w.client.BlockedBy(t.Context(), w.repo, issue.Number))(t))
	assert.Equal(t, keyOf(goal), must(w.client.Parent(t.Context(), w.repo, issue.Number))(t))
	assert.Zero(t, must(w.client.Parent(t.Context(), w.repo, goal.Number))(t))
	assert.Equal(t, []protocol.Key{keyOf(issue)}, must(w.client.SubIssues(t.Context(), w.repo, goal.Number))(t))
}

func TestTimeline(t *testing.T) {
	w := newWorld(t)
	issue := w.api.Open("fay", "Search", "")
	issue.Label("fay", "APPROVED")
	issue.Assign("fay", "bob")
	comment := issue.Comment("cos[bot]", "Go.")
	issue.Retitle("bob", "Find")
	issue.CloseAs("bob", "not_planned")
	edited := w.tick()
	comment.Edit("fay", "Stop.")
	for range 96 {
		issue.Comment("bob", "Working.")
	}

	events, more, err := w.client.Timeline(t.Context(), w.repo, issue.Number, 1)
	require.NoError(t, err)
	require.Len(t, events, github.PageSize)
	assert.True(t, more)
	for i := range events {
		assert.NotEmpty(t, events[i].ID)
		events[i].ID = ""
	}
	cos := protocol.Account{Login: "cos[bot]", Bot: true}
	post := protocol.Post{ID: protocol.CommentID(comment.ID), Author: cos, Body: "Stop.", Posted: start, Updated: edited}
	assert.Equal(t, []github.Event{
		{Kind: github.Labeled, At: start, Actor: user("fay"), Label: "APPROVED"},
		{Kind: github.Assigned, At: start, Actor: user("fay"), Assignee: user("bob")},
		{Kind: github.Commented, At: start, Actor: cos, Post: &post},
		{Kind: github.Renamed, At: start, Actor: user("bob"), RenamedFrom: "Search", RenamedTo: "Find"},
		{Kind: github.Closed, At: start, Actor: user("bob"), NotPlanned: true},
	}, events[:5])

	events, more, err = w.client.Timeline(t.Context(), w.repo, issue.Number, 2)
	require.NoError(t, err)
	assert.Len(t, events, 1)
	assert.False(t, more)
	assert.Equal(t, post, must(w.client.Post(t.Context(), w.repo, post.ID))(t))
	assert.Len(t, must(w.client.PostsSince(t.Context(), w.repo, issue.Number, edited))(t), 97)
	assert.Empty(t, must(w.client.PostsSince(t.Context(), w.repo, issue.Number, w.tick()))(t))
}

func TestWrites(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	const halt = "status: on hold/founder #1"
	made := must(w.client.CreateIssue(ctx, w.repo, "Digest", "old", []string{"bug"}))(t)
	issue, n := w.api.Issue(made.Key.Number), made.Key.Number
	require.NoError(t, w.client.EditIssue(ctx, w.repo, n, "new"))
	assert.Equal(t, "new", issue.Body())

	carried, bare, err := w.client.AddLabels(ctx, w.repo, n, []string{halt})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"bug", halt}, carried)
	assert.Equal(t, []string{halt}, bare)
	for _, name := range []string{halt, "unused"} {
		require.NoError(t, w.client.DressLabel(ctx, w.repo, protocol.LabelSpec{Name: name, Color: "b60205", Description: "Stop"}))
		assert.Contains(t, w.api.Labels(), sandbox.Label{Name: name, Color: "b60205", Description: "Stop"})
	}
	assert.Subset(t, must(w.client.LabelNames(ctx, w.repo))(t), []string{halt, "unused"})
	_, bare, err = w.client.AddLabels(ctx, w.repo, n, []string{halt})
	require.NoError(t, err)
	assert.Empty(t, bare)
	for range 2 {
		require.NoError(t, w.client.RemoveLabel(ctx, w.repo, n, halt))
		assert.Equal(t, []string{"bug"}, issue.Labels())
	}

	post := must(w.client.Comment(ctx, w.repo, n, "first"))(t)
	require.NoError(t, w.client.EditComment(ctx, w.repo, post.ID, "second"))
	assert.Equal(t, "second", issue.Comments()[0].Body())

	require.NoError(t, w.client.SetClosed(ctx, w.repo, n, true, true))
	assert.True(t, must(w.client.Issue(ctx, w.repo, n))(t).NotPlanned)
	require.NoError(t, w.client.SetClosed(ctx, w.repo, n, false, false))
	assert.True(t, issue.IsOpen())

	w.site.Inject(sandbox.Fault{Writes: true, Times: 1, After: true})
	_, err = w.client.Comment(ctx, w.repo, n, "unanswered")
	assert.True(t, github.Doubtful(err))
	assert.Len(t, issue.Comments(), 2)

	issue.Lock("fay")
	_, err = w.client.Comment(ctx, w.repo, n, "locked out")
	require.ErrorIs(t, err, github.ErrRefused)
	assert.ErrorContains(t, err, "locked")
}

func TestRenamedMovedAndDeleted(t *testing.T) {
	w := newWorld(t)
	issue, doomed := w.api.Open("fay", "Search", ""), w.api.Open("fay", "Spam", "")
	w.api.Rename("fay", "core")
	_, _, err := w.client.AddLabels(t.Context(), w.repo, issue.Number, []string{"halted"})
	require.NoError(t, err)
	assert.True(t, issue.HasLabel("halted"))
	assert.Equal(t, "core", must(w.client.Repo(t.Context(), "acme", "api"))(t).Name)

	number := issue.Number
	abroad := issue.Transfer("fay", w.site.Repo("acme/web"))
	_, readErr := w.client.Issue(t.Context(), w.repo, number)
	_, writeErr := w.client.Comment(t.Context(), w.repo, number, "Here?")
	for _, err := range []error{readErr, writeErr} {
		moved, _ := errors.AsType[*github.Moved](err)
		assert.Equal(t, &github.Moved{To: keyOf(abroad), FullName: "acme/web"}, moved, err)
	}
	assert.Empty(t, abroad.Comments())

	doomed.Delete("fay")
	_, err = w.client.Issue(t.Context(), w.repo, doomed.Number)
	assert.ErrorIs(t, err, github.ErrGone)
}

func TestBurstOfWritesWaitsAndLosesNothing(t *testing.T) {
	w := newWorld(t)
	issue := w.api.Open("fay", "Search", "")
	for len(issue.Comments()) < 100 {
		_, err := w.client.Comment(t.Context(), w.repo, issue.Number, "Noted.")
		if wait, ok := errors.AsType[*github.Wait](err); ok {
			w.clock.Advance(w.clock.Until(wait.Until))
			continue
		}
		require.NoError(t, err)
	}
	assert.Equal(t, 1, w.site.Counts().Limited)
}

func TestPulls(t *testing.T) {
	w := newWorld(t)
	w.api.Commit("fay", "old.go", "package old")
	pull := w.api.OpenPull("bob", sandbox.Change{Title: "Move", Body: "Why", Branch: "move", Files: sandbox.Files{"new.go": sandbox.MovedFrom("old.go")}})
	pushed := w.tick()
	head := pull.Push("bob", "Add more", sandbox.Files{"more.go": "package more"})

	assert.Equal(t, []github.Pull{{
		Key: keyOf(pull.Issue), Title: "Move", Body: "Why", Author: user("bob"), HeadSHA: head, HeadRef: "move", BaseRef: "main", Open: true, Updated: pushed,
	}}, must(w.client.OpenPulls(t.Context(), w.repo))(t))
	assert.Equal(t, github.Commit{SHA: head, Message: "Add more", At: pushed}, must(w.client.PullCommits(t.Context(), w.repo, pull.Number))(t)[1])
	files, cut, err := w.client.PullFiles(t.Context(), w.repo, pull.Number)
	require.NoError(t, err)
	assert.False(t, cut)
	assert.ElementsMatch(t, []github.ChangedFile{{Path: "new.go", Previous: "old.go"}, {Path: "more.go"}}, files)

	for _, passed := range []bool{true, false} {
		require.NoError(t, w.client.CreateCheck(t.Context(), w.repo, github.Check{Name: "Heed", SHA: head, Passed: passed, Title: "T", Summary: "S"}))
		run, _ := pull.Check("Heed")
		assert.Equal(t, passed, run.Passes())
	}
	pull.Merge("fay")
	assert.True(t, must(w.client.Pull(t.Context(), w.repo, pull.Number))(t).Merged)
}

func TestFeeds(t *testing.T) {
	w := newWorld(t)
	w.api.Open("fay", "Before", "", "old").Comment("fay", "Before")
	from := github.CursorAt(w.tick())
	issuesAt, postsAt, eventsAt := from, from, from
	var issues []protocol.Issue
	var posts []github.ThreadPost
	var events []github.ThreadEvent
	poll := func() {
		w.clock.Advance(30 * time.Second)
		issues = drain(w, w.client.ChangedIssues, &issuesAt)
		posts = drain(w, w.client.ChangedPosts, &postsAt)
		events = drain(w, w.client.NewEvents, &eventsAt)
	}
	idle := func() {
		t.Helper()
		assert.Equal(t, sandbox.Counts{Calls: 3, NotModified: 3}, w.cost(poll))
	}

	const tasks = 1200 // in one second, and deeper than page numbers reach
	for i := range tasks {
		w.api.Open("fay", fmt.Sprint("Task ", i), "", "APPROVED").Comment("bob", "On it.")
	}
	t.Log(w.cost(poll))
	assert.Equal(t, []int{tasks, tasks, tasks}, []int{len(issues), len(posts), len(events)})
	idle()

	pull := w.api.OpenPull("bob", sandbox.Change{Title: "Code"})
	pull.Comment("fay", "Stop.")
	w.api.Issue(2).Unlabel("bob", "APPROVED")
	assert.Equal(t, 3, w.cost(poll).Calls)
	assert.Len(t, issues, 2)
	require.Len(t, posts, 1)
	assert.Equal(t, github.ThreadPost{Number: pull.Number, Post: posts[0].Post, Pull: true}, posts[0])
	require.Len(t, events, 1)
	assert.Equal(t, []any{2, github.Unlabeled}, []any{events[0].Number, events[0].Event.Kind})
	idle()
}

func drain[T any](w *world, feed func(context.Context, protocol.Repo, github.Cursor) ([]T, github.Cursor, bool, error), cursor *github.Cursor) (all []T) {
	for more := true; more; {
		var items []T
		var err error
		items, *cursor, more, err = feed(w.Context(), w.repo, *cursor)
		require.NoError(w, err)
		all = append(all, items...)
	}
	return all
}
