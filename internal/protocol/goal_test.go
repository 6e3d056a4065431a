package protocol_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
)

const (
	charter = `## Outcome
Customers download invoices.

## Authority
- edit code
- open pull requests
- deploy to staging
- no data migrations, releases or refunds

## Gates
- An invoice downloads as PDF
- The docs describe it
`
	criteria      = "## Acceptance criteria\n- It works\n"
	laneText      = "Goal: #1\n\n" + criteria
	evidence      = "## Evidence\n\nhttps://github.com/acme/shop/actions/runs/7\n\n**Verdict:** pass\n"
	stopped       = "## Status Update\n\n**Stopped:** yes\n**Effects:** settled\n"
	contradiction = "## Founder Direction\n\n**Type:** contradiction\n**Summary:** CSV, not PDF.\n"
	blocker       = "## Blocker\n\n**Blocker:** No access.\n**Impact:** Cannot test.\n**Action taken:** Asked.\n"
)

var (
	key      = protocoltest.Key
	dispatch = protocoltest.Dispatch
	ack      = protocoltest.Ack
)

func resolution(item, decision string) string {
	return fmt.Sprintf("## Resolution\n\n**Resolves:** %s\n**Decision:** %s\n**Rationale:** Agreed.\n**Founder:** \"Go on.\"\n**Requirement audit:** It stands.\n", item, decision)
}

func handoff(to string) string {
	return "## Handoff\n\n**Completed:** The export.\n**Evidence:** https://github.com/acme/shop/pull/9\n**Remaining:** Review.\n**Context:** See the tests.\n**To:** " + to + "\n"
}

// withGoal is a repository with an approved goal, #1, and approved lanes from #2 on.
func withGoal(t *testing.T, lanes int) *protocoltest.Repo {
	r := protocoltest.New()
	r.Approve(1, "Invoices", charter, "goal")
	for n := 2; n < 2+lanes; n++ {
		r.Approve(n, "A lane", laneText)
	}
	for _, task := range r.All() {
		require.Equal(t, Approved, task.State)
	}
	return r
}

// start makes a lane active in its first generation.
func start(t *testing.T, r *protocoltest.Repo, n int, builder, surface string) {
	t.Helper()
	require.Empty(t, refusals(r.Say(n, "atlas", dispatch(builder, surface, "edit code"))))
	require.Empty(t, r.Say(n, builder, ack(1)).Receipts, "an accepted Ack needs only the label and the card")
	require.Equal(t, InProgress, r.Task(n).State)
}

func finish(t *testing.T, r *protocoltest.Repo, n int, builder, more string) {
	t.Helper()
	require.Empty(t, refusals(r.Say(n, builder, evidence+more)))
	require.Empty(t, refusals(r.Say(n, "atlas", "/heed move done")))
}

func kinds(obstacles []Obstacle) (all []ObstacleKind) {
	for _, o := range obstacles {
		all = append(all, o.Kind)
	}
	return all
}

func refused(ruling Ruling) (all []Obstacle) {
	for _, entry := range ruling.Entries {
		if refused, ok := entry.Outcome.(Refused); ok {
			all = append(all, refused.Obstacles...)
		}
	}
	return all
}

func refusals(ruling Ruling) []ObstacleKind { return kinds(refused(ruling)) }

// told counts the outcomes of one name in an issue's receipts.
func told(r *protocoltest.Repo, n int, name string) (count int) {
	for _, receipt := range r.Receipts[n] {
		for _, entry := range receipt.Entries {
			if entry.Name() == name {
				count++
			}
		}
	}
	return count
}

func only(kinds ...ObstacleKind) []ObstacleKind { return kinds }

func concerns(t Task) (all []Concern) {
	for _, item := range t.OpenOf(Attention) {
		all = append(all, item.Concern)
	}
	return all
}

func TestGoalOfFiveLanes(t *testing.T) {
	r := withGoal(t, 5)
	frontier := func() Frontier { return r.Task(1).Frontier(r.Surroundings(1)) }
	start(t, r, 2, "mason", "api/**")
	assert.Equal(t, only(SurfaceTaken), refusals(r.Say(3, "atlas", dispatch("rita", "api/pdf/*.go", "edit code"))))
	start(t, r, 3, "rita", "web/**")
	start(t, r, 4, "sam", "docs/")

	r.Say(5, "atlas", dispatch("tess", "read-only", "none"))
	r.Wait(5 * time.Hour)
	r.Wait(50 * time.Hour)
	assert.Equal(t, 1, told(r, 5, "ack_reminded"))
	assert.Equal(t, 1, told(r, 5, "dispatched"))
	r.Say(5, "tess", ack(1))

	r.Say(2, "atlas", dispatch("uma", "api/**", "edit code"))
	r.Say(2, "mason", stopped)
	r.Say(2, "uma", ack(2))
	r.Say(2, "mason", evidence+"**Gate:** 1")
	assert.Equal(t, only(NoEvidence), refusals(r.Say(2, "atlas", "/heed move verified")))
	assert.False(t, frontier().Gates[0].Met())
	r.Say(2, "uma", "## Status Update\n\n**Adopts:** S1")
	assert.True(t, frontier().Gates[0].Met())

	r.Say(1, "rita", contradiction)
	assert.Equal(t, GateDecision, frontier().Gate)
	for n := 2; n <= 6; n++ {
		assert.Len(t, r.Task(n).OpenOf(Upstream), 1)
	}
	assert.Equal(t, only(Halted), refusals(r.Say(6, "atlas", dispatch("vic", "cli/**", "none"))))
	assert.Equal(t, []Concern{Drift}, concerns(r.Task(1)))
	r.Say(1, "atlas", resolution("H1", "proceed")+"\n/heed ack N1")
	assert.Equal(t, GateNone, frontier().Gate)

	assert.Equal(t, only(GateUnproven, LanesOpen), refusals(r.Say(1, "atlas", "/heed move done")))
	require.Empty(t, refusals(r.Say(2, "atlas", "/heed move done")))
	finish(t, r, 3, "rita", "")
	finish(t, r, 4, "sam", "**Gate:** The docs describe it")
	finish(t, r, 5, "tess", "")
	assert.Zero(t, told(r, 1, "completion_changed"))
	r.Say(6, "atlas", "/heed move cancelled")
	assert.Equal(t, GateComplete, frontier().Gate)
	assert.Equal(t, 1, told(r, 1, "completion_changed"))
	r.Say(1, "atlas", "/heed move done")
	assert.Equal(t, Done, r.Task(1).State)
}

func TestOnlyAFounderApprovesOrSupersedesACharter(t *testing.T) {
	r := protocoltest.New()
	r.Edit(1, "atlas", "Invoices", "## Outcome\nSomething.")
	r.Label(1, "atlas", "Goal", true)
	assert.Empty(t, r.Task(1).Labels(), "the label alone makes no task")
	assert.Equal(t, only(NoGates), refusals(r.Say(1, "atlas", "/heed move skeptic-review")))
	r.Edit(1, "atlas", "Invoices", charter)
	r.Say(1, "skeptic", "## Skeptic Review\n**Verdict:** pass")
	assert.Equal(t, GateApproval, r.Task(1).Frontier(r.Surroundings(1)).Gate)
	assert.Equal(t, only(NotAllowed), refusals(r.Say(1, "atlas", "/heed move in-progress")))
	r.Say(1, "ada", "/heed move approved")

	for _, text := range []string{"/heed move cancelled", "/heed move breakdown", "/heed release"} {
		assert.Equal(t, only(NotAllowed), refusals(r.Say(1, "atlas", text)), text)
	}
	assert.Equal(t, only(NotAllowed), refusals(r.Label(1, "atlas", "goal", false)))
	r.Rule(1, Close{Event: r.Event(), By: protocoltest.Person("atlas"), NotPlanned: true})
	assert.Equal(t, []Label{Label(Approved), LabelGoal}, r.Task(1).Labels())

	r.Edit(1, "atlas", "Invoices", charter+"- It is fast\n")
	assert.Len(t, r.Task(1).OpenOf(DefinitionEdit), 1)
	assert.Equal(t, only(NotAllowed), refusals(r.Say(1, "atlas", resolution("H1", "update"))))
	assert.Equal(t, only(NotAllowed), refusals(r.Say(1, "atlas", resolution("H1", "cancel"))))
	r.Say(1, "ada", resolution("H1", "update"))
	assert.Equal(t, 2, r.Task(1).Revision.Number)
	assert.Empty(t, concerns(r.Task(1)), "with no lane under way, nothing can drift")
}

func TestTheCoSCannotLabelItsOwnApprovalAGoal(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "Invoices", charter)
	assert.Equal(t, only(NotAllowed), refusals(r.Label(1, "atlas", "goal", true)))
	_, remove := r.Task(1).LabelChanges(r.Policy, []string{"goal", "state:approved"})
	assert.Equal(t, []string{"goal"}, remove)
}

func TestAdoptionNoticesTheGoalLabel(t *testing.T) {
	r := protocoltest.New()
	r.Edit(1, "ada", "Invoices", charter)
	assert.Empty(t, r.Rule(1, Adoption{At: r.Now, Labels: []string{"goal", "state:in-progress"}}).Receipts)
	r.Wait(100 * time.Hour)
	assert.Equal(t, []Label{Label(InProgress), LabelGoal}, r.Task(1).Labels(), "a goal has no builder to be silent")
}

func TestSubIssuesAreLanes(t *testing.T) {
	r := withGoal(t, 0)
	r.Say(1, "mason", evidence+"**Gate:** 1 and 2")
	r.Rule(1, Relations{Children: []Key{key(2), key(3)}})
	assert.Equal(t, 2, refused(r.Say(1, "atlas", "/heed move done"))[0].Count, "a sub-issue that has not been read is not closed")

	r.Approve(2, "A lane", criteria)
	r.Rule(2, Relations{Parent: key(1)})
	assert.Equal(t, only(BeyondAuthority), refusals(r.Say(2, "atlas", dispatch("mason", "api/**", "publish a release"))))
	r.Say(2, "atlas", "/heed move cancelled")
	r.Rule(3, Close{Event: r.Event(), By: protocoltest.Person("mason")})
	assert.Empty(t, refusals(r.Say(1, "atlas", "/heed move done")))
}

func TestAPlainParentBindsNothing(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "An epic", criteria)
	r.Approve(2, "A part", criteria)
	r.Rule(2, Relations{Parent: key(1)})
	r.Say(1, "mason", contradiction)
	assert.False(t, r.Task(2).Halted())
	assert.Empty(t, refusals(r.Say(2, "atlas", dispatch("mason", "api/**", "anything at all"))))

	r.Approve(3, "A lane", laneText)
	assert.Equal(t, only(NotAGoal), refusals(r.Say(3, "atlas", dispatch("rita", "web/**", "none"))))
}

func TestLeavingAGoalLiftsNoHalt(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	r.Say(1, "mason", contradiction)
	r.Edit(2, "atlas", "A lane", criteria)
	assert.True(t, r.Task(2).Halted())
	r.Edit(1, "ada", "Invoices", strings.Replace(charter, "PDF", "CSV", 1))
	r.Say(1, "ada", resolution("H1", "update"))
	assert.False(t, r.Task(2).Halted())
	assert.Equal(t, []Concern{UpstreamChanged}, concerns(r.Task(2)))
}

func TestAGatesEvidenceIsBoundToItsWords(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	met := func() (all []bool) {
		for _, gate := range r.Task(1).Frontier(r.Surroundings(1)).Gates {
			all = append(all, gate.Met())
		}
		return all
	}
	assert.Equal(t, only(WhichGate), refusals(r.Say(1, "mason", evidence)))
	assert.Equal(t, only(WhichGate), refusals(r.Say(2, "mason", evidence+"**Gate:** 3")))
	assert.Equal(t, only(Uncheckable), refusals(r.Say(1, "mason", "## Evidence\n**Gate:** 1\n\nTrust me.")))
	r.Say(2, "mason", evidence+"**Gate:** G1 (2 runs)")
	assert.Equal(t, []bool{true, false}, met())
	r.Say(1, "rita", evidence+"**Gates:** all")
	assert.Equal(t, []bool{true, true}, met())

	r.Edit(1, "ada", "Invoices", strings.Replace(charter, "PDF", "CSV", 1))
	assert.Equal(t, []bool{false, true}, met())
	assert.Equal(t, []Concern{Drift}, concerns(r.Task(1)))
	r.Say(2, "mason", "## Evidence\n**Gate:** 2\n**Verdict:** fail")
	assert.Equal(t, []bool{false, false}, met())
}

func TestATeamThatNeverDispatchesSeesNoneOfIt(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "A task", criteria)
	r.Say(1, "atlas", "/heed assign mason\n/heed move in-progress")
	for _, text := range []string{"## Ack\n\nOn it.", "## Dispatch\n\nThe queue now dispatches in order.", stopped, "## Status Update\n**Adopts:** the new API\n**Gate:** 2"} {
		assert.Empty(t, r.Say(1, "mason", text).Receipts, text)
	}
	for range 3 {
		r.Say(1, "mason", handoff("rita"))
		r.Say(1, "rita", handoff("mason"))
	}
	assert.Empty(t, r.Task(1).Open())
	assert.Zero(t, r.Task(1).Lane)
	assert.Empty(t, r.Say(1, "atlas", evidence).Receipts)
}

func TestACancelledGoalsLanesGoToTheCoS(t *testing.T) {
	r := withGoal(t, 1)
	r.Say(1, "atlas", "/heed halt")
	r.Say(1, "atlas", resolution("H1", "reapprove"))
	assert.Equal(t, only(NotAllowed), refusals(r.Say(1, "atlas", "/heed move cancelled")), "a charter back in review is still the founder's")
	r.Say(1, "ada", "/heed move cancelled")
	assert.Equal(t, []Concern{GoalDropped}, concerns(r.Task(2)))
	r.Say(2, "atlas", "/heed ack")
	assert.Empty(t, concerns(r.Task(2)))
}
