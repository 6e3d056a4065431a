package protocol_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
)

func TestARewrittenCommentHaltsAgainOnlyWithNews(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "A task", criteria)
	c := r.Comment("mason", blocker)
	r.Rule(1, c)
	r.Rule(1, r.Rewrite(c, "Never mind."))
	require.True(t, r.Task(1).Halted())
	r.Say(1, "atlas", resolution("H1", "proceed"))
	r.Rule(1, r.Rewrite(c, blocker+"\nA typo mended."))
	assert.False(t, r.Task(1).Halted())
	r.Rule(1, r.Rewrite(c, strings.Replace(blocker, "No access.", "The database is down.", 1)))
	assert.True(t, r.Task(1).Halted())
}

func TestActsThatSankBelowTheFloorDoNotRepeat(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "A task", criteria)
	old := []Comment{r.Comment("mason", blocker), r.Comment("atlas", resolution("H1", "proceed")), r.Comment("ada", "/heed stop"), r.Comment("ada", "/heed resume")}
	for _, c := range old {
		r.Rule(1, c)
	}
	for range 140 {
		r.Say(1, "mason", "## Status Update\nGoing well.")
	}
	for _, c := range old {
		assert.Empty(t, r.Rule(1, c).Entries)
	}
}

func TestATransferKeepsHaltsAndEndsTheLane(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	c := r.Comment("mason", blocker)
	r.Rule(2, c)
	moved := r.Task(2).Transferred(Key{Repo: 2, Number: 7})
	assert.False(t, moved.Reserves())
	assert.True(t, r.Task(2).Reserves())
	c.ID += 1000
	assert.Len(t, Decide(moved, c, r.Surroundings(2), r.Now).Task.Halts(), 1)
}

func TestARelayOfARecordThatWasEditedOutDoesNothing(t *testing.T) {
	r := protocoltest.New()
	c := r.Comment("mason", "Never mind.")
	c.Relay = &Relay{From: key(2), Record: 1}
	assert.Empty(t, r.Rule(1, c).Entries)
}

func TestAdoptionHaltsOnlyForUnresolvedContradictions(t *testing.T) {
	r := protocoltest.New()
	r.Edit(1, "ada", "A task", criteria)
	past := []Comment{
		r.Comment("mason", contradiction), r.Comment("atlas", "## Resolution\nGo on."),
		r.Comment("mason", blocker), r.Comment("stranger", contradiction), r.Comment("mason", contradiction),
	}
	adoption := Adoption{At: r.Now, Labels: []string{"state:in-progress"}, Past: past}
	assert.Empty(t, r.Rule(1, adoption).Receipts)
	assert.Empty(t, r.Rule(1, adoption).Entries)
	require.Len(t, r.Task(1).Halts(), 1)
	assert.Equal(t, past[4].ID, r.Task(1).Halts()[0].Source.Comment)
}
