package github_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/sandbox"
)

func TestBodyVersions(t *testing.T) {
	w := newWorld(t)
	issue := w.api.Open("fay", "Search", "first")
	assert.Empty(t, must(w.client.BodyVersions(t.Context(), w.repo, issue.Number))(t))
	edited := w.tick()
	issue.Edit("bob", "second")
	issue.Edit("cos[bot]", "third")
	assert.Equal(t, []github.Version{
		{Editor: user("fay"), At: start, Body: "first"},
		{Editor: user("bob"), At: edited, Body: "second"},
		{Editor: protocol.Account{Login: "cos[bot]", Bot: true}, At: edited, Body: "third"},
	}, must(w.client.BodyVersions(t.Context(), w.repo, issue.Number))(t))

	_, err := w.client.BodyVersions(t.Context(), w.repo, 99)
	assert.ErrorIs(t, err, github.ErrNotFound)
}

func TestClosing(t *testing.T) {
	w := newWorld(t)
	named, linked := w.api.Open("fay", "Named", ""), w.api.Open("fay", "Linked", "")
	pull := w.api.OpenPull("bob", sandbox.Change{Title: "Code", Body: "Fixes #1"})
	pull.Link("bob", linked)
	assert.ElementsMatch(t, []protocol.Key{keyOf(named), keyOf(linked)}, must(w.client.Outline(t.Context(), w.repo, pull.Number))(t).Closes)

	pull.Merge("fay")
	assert.True(t, must(w.client.ClosedByMerge(t.Context(), w.repo, named.Number))(t))
	named.Reopen("fay")
	named.Close("fay")
	assert.False(t, must(w.client.ClosedByMerge(t.Context(), w.repo, named.Number))(t))
}
