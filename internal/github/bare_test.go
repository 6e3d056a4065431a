package github_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/sandbox"
)

func TestNothingIsMissedWithoutLinks(t *testing.T) {
	w := newWorld(t)
	w.site.Observe(func(e sandbox.Exchange) { e.ResponseHeader.Del("Link") })
	cursor := github.CursorAt(w.tick())
	issue := w.api.Open("fay", "Search", "")
	const many = 230
	for i := range many {
		issue.Comment("bob", fmt.Sprint(i))
		w.site.Repo(fmt.Sprint("acme/repo-", i))
	}
	w.clock.Advance(time.Minute)
	assert.Len(t, drain(w, w.client.ChangedPosts, &cursor), many)
	assert.Len(t, must(w.client.Repos(t.Context()))(t), many+1)
}

func TestLabelNamesWithoutTheirList(t *testing.T) {
	w := newWorld(t)
	w.api.Open("fay", "Search", "", "state:approved", "bug")
	w.api.Open("fay", "Export", "", "bug")
	w.site.Inject(sandbox.Fault{Path: "/labels$", Status: 404})
	assert.Equal(t, []string{"bug", "state:approved"}, must(w.client.LabelNames(t.Context(), w.repo))(t))

	_, err := w.client.LabelNames(t.Context(), protocol.Repo{Owner: "acme", Name: "lost"})
	require.ErrorIs(t, err, github.ErrNotFound)
}

func TestAnAssignmentInTheFeedIsTheAssigners(t *testing.T) {
	w := newWorld(t)
	cursor := github.CursorAt(w.tick())
	w.api.Open("fay", "Search", "").Assign("fay", "bob")
	events := drain(w, w.client.NewEvents, &cursor)
	require.Len(t, events, 1)
	assert.Equal(t, []protocol.Account{user("fay"), user("bob")}, []protocol.Account{events[0].Event.Actor, events[0].Event.Assignee})
}

func TestLabelsThatCannotBeDefinedAreTriedOnce(t *testing.T) {
	w := newWorld(t)
	w.site.Inject(sandbox.Fault{Path: "/labels", Status: 404})
	dress := func() {
		require.ErrorIs(t, w.client.DressLabel(t.Context(), w.repo, protocol.LabelSpec{Name: "goal", Color: "ffffff"}), github.ErrNotFound)
	}
	assert.Equal(t, 2, w.cost(dress).Calls)
	assert.Zero(t, w.cost(dress).Calls)
}

func TestAnOwnerIsAnAdmin(t *testing.T) {
	w := newWorld(t)
	who := must(w.client.Person(t.Context(), protocol.Repo{ID: 1, Owner: "Fay", Name: "notes"}, user("fay"), nil))(t)
	assert.Equal(t, protocol.Admin, who.Permission)
}

func TestOnlyTheHooksOwnRefusalsAreFinal(t *testing.T) {
	for status, final := range map[int]bool{0: false, 400: true, 401: true, 404: false, 413: true, 429: false, 502: false} {
		assert.Equal(t, final, github.Delivery{Status: status}.Refused(), status)
	}
}
