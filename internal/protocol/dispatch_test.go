package protocol_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
)

func TestARefusedDispatchLeavesTheLaneAsItWas(t *testing.T) {
	for _, c := range []struct {
		by, text string
		kind     ObstacleKind
		detail   string
	}{
		{"rita", dispatch("rita", "api/**", "none"), NotAllowed, ""},
		{"atlas", dispatch("@atlas", "api/**", "none"), SelfDispatch, ""},
		{"atlas", dispatch("@stranger", "api/**", "none"), UnknownName, "stranger"},
		{"atlas", dispatch("rita", "`api/[a-`, web/x", "none"), BadGlob, "api/[a-, web/x"},
		{"atlas", dispatch("rita", "api/{a,b", "none"), BadGlob, "api/{a,b"},
		{"atlas", dispatch("rita", "../secrets", "none"), BadGlob, "../secrets"},
		{"atlas", dispatch("rita", "!api/keys", "none"), BadGlob, "!api/keys"},
		{"atlas", dispatch("rita", "the API layer", "none"), BadGlob, "the API layer"},
		{"atlas", dispatch("rita", "`api/**` except `api/keys/**`", "none"), BadGlob, "api/** except api/keys/**"},
		{"atlas", dispatch("rita", strings.Repeat("a/b, ", 51), "none"), TooLarge, "50 globs"},
		{"atlas", dispatch("rita", "`**/*.css`", "none"), SurfaceTaken, "web/**"},
		{"atlas", dispatch("rita", "api/**", "deploy to production"), BeyondAuthority, "deploy to production"},
		{"atlas", dispatch("rita", "api/**", "none") + "**Task:** #3", OtherTask, "#3"},
		{"atlas", "## Dispatch\n**To:** rita\n**Outcome:** All of it.", MissingFields, ""},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			r := withGoal(t, 2)
			start(t, r, 2, "mason", "api/**")
			start(t, r, 3, "sam", "web/**")
			before := r.Task(2)
			ruling := r.Say(2, c.by, c.text)
			require.Equal(t, only(c.kind), refusals(ruling))
			assert.Equal(t, c.detail, refused(ruling)[0].Detail)
			assert.Len(t, ruling.Receipts[0].Entries, 1)
			assert.Equal(t, before.Lane, r.Task(2).Lane)
			assert.Equal(t, before.Builder, r.Task(2).Builder)
		})
	}
}

func TestSurfacesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]Surface{
		"api/**, web/**":                    {"api/**", "web/**"},
		"`api/**` and `docs/*.md`.":         {"api/**", "docs/*.md"},
		"\n- `api/{a,b}/**`\n- Makefile\n":  {"api/{a,b}/**", "Makefile"},
		"**/*.go; pkg/__init__.py":          {"**/*.go", "pkg/__init__.py"},
		"`api/**`, `vendor/**` (read-only)": {"api/**"},
		"Read-only":                         nil,
		"read only: api/**":                 nil,
		"none":                              nil,
	} {
		r := withGoal(t, 1)
		require.Empty(t, refusals(r.Say(2, "atlas", dispatch("mason", typed, "none"))), typed)
		binding, _ := r.Task(2).Binding()
		assert.Equal(t, want, binding.Surface, typed)
	}
}

func TestEffectsStayWithinTheAuthority(t *testing.T) {
	for effects, allowed := range map[string]bool{
		"none":                               true,
		"Editing code and opening a PR":      true,
		"edit code in api/; no deploys":      true,
		"`deploy` to staging":                true,
		"deploy":                             false,
		"deploy to staging and production":   false,
		"edit code, then deploy":             false,
		"edit code for the data migration":   false,
		"releases":                           false,
		"releases or refunds":                false,
		"no deploys, but publish a release":  false,
		"no deploys but publish the release": false,
	} {
		r := withGoal(t, 1)
		assert.Equal(t, allowed, len(refusals(r.Say(2, "atlas", dispatch("mason", "api/**", effects)))) == 0, effects)
	}
}

func TestAReadOnlyGoalStaysReadOnly(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "An audit", "## Authority\nRead-only\n\n## Gates\n- A report exists", "goal")
	r.Approve(2, "A lane", laneText)
	assert.Equal(t, only(BeyondAuthority), refusals(r.Say(2, "atlas", dispatch("mason", "api/**", "none"))))
	assert.Empty(t, refusals(r.Say(2, "atlas", dispatch("mason", "read-only", "none"))))
}

func TestWhatComesBeforeAnyDispatch(t *testing.T) {
	r := withGoal(t, 3)
	r.Policy.WIP = WIP{PerBuilder: 1, PerGoal: 2}
	r.Approve(5, "A later lane", "Depends on: #2\n"+laneText)
	try := func(n int, to, surface string) []ObstacleKind {
		return refusals(r.Say(n, "atlas", dispatch(to, surface, "none")))
	}

	assert.Equal(t, only(GoalIsNoLane), try(1, "mason", "a"))
	assert.Equal(t, only(NotATask), try(9, "mason", "a"))
	assert.Equal(t, only(OpenDependency), try(5, "mason", "a"))
	start(t, r, 2, "mason", "a")
	assert.Equal(t, only(BuilderBusy), try(3, "mason", "b"))
	start(t, r, 3, "rita", "b")
	assert.Equal(t, only(GoalBusy), try(4, "sam", "c"))
	assert.Empty(t, try(3, "sam", "b"), "a replacement adds no lane")

	finish(t, r, 2, "mason", "")
	r.Say(1, "mason", "/heed halt")
	assert.Equal(t, only(GoalHalted), try(5, "mason", "a"))
	r.Say(1, "atlas", resolution("H1", "proceed"))
	r.Say(1, "ada", "/heed stop")
	assert.Equal(t, only(Stopped), try(5, "mason", "a"))
	r.Say(1, "ada", "/heed resume")
	assert.Empty(t, try(5, "mason", "a"))
}

func TestALaneStartsOnlyWithItsBuildersAck(t *testing.T) {
	r := withGoal(t, 1)
	r.Say(2, "atlas", dispatch("mason", "api/**", "none"))
	assert.Equal(t, only(NoAck), kinds(r.Task(2).Obstacles(ToWork, r.Surroundings(2))))
	assert.Equal(t, only(NoAck), refusals(r.Say(2, "atlas", "/heed move in-progress")))
	assert.Equal(t, only(NeedsDispatch), refusals(r.Say(2, "atlas", "/heed assign rita")))
	assert.Equal(t, only(NotYourLane), refusals(r.Say(2, "rita", ack(1))))
	assert.Equal(t, only(WrongGeneration), refusals(r.Say(2, "mason", ack(2))))
	assert.Equal(t, only(MissingFields), refusals(r.Say(2, "mason", "## Ack\n**Generation:** 1")))
	assert.Equal(t, only(Repost), refusals(r.Rule(2, r.Rewrite(r.Comment("mason", "Hello"), ack(1)))))

	r.Say(2, "rita", "/heed halt")
	assert.Equal(t, only(Halted), refusals(r.Say(2, "mason", ack(1))))
	r.Wait(10 * time.Hour)
	r.Say(2, "atlas", resolution("H1", "proceed"))
	r.Wait(time.Hour)
	assert.Zero(t, told(r, 2, "ack_reminded"), "a builder is not late while it may not start")
	assert.Equal(t, Approved, r.Task(2).State)

	r.Say(2, "mason", ack(1))
	assert.Equal(t, InProgress, r.Task(2).State)
	assert.Empty(t, r.Task(2).Obstacles(ToWork, r.Surroundings(2)))
	r.Rule(2, Assignment{Event: r.Event(), By: protocoltest.Person("mason"), Assignee: Account{Login: "mason"}})
	assert.Equal(t, "mason", r.Task(2).Builder.Login)
}

func TestAReplacementWaitsForItsPredecessor(t *testing.T) {
	r := withGoal(t, 2)
	start(t, r, 2, "mason", "api/**")
	r.Say(2, "mason", evidence)
	r.Say(2, "atlas", dispatch("rita", "web/**", "none"))
	gate := func(login string, generation int) []ObstacleKind {
		return kinds(r.Task(2).ObstaclesFor(Actor{Login: login, Role: Builder}, generation, r.Surroundings(2)))
	}
	assert.Nil(t, r.Task(2).Evidence, "what the predecessor showed counts for nothing now")

	r.Say(2, "rita", ack(2))
	assert.Equal(t, only(PredecessorOpen), gate("rita", 0))
	assert.Equal(t, only(Replaced), gate("mason", 0))
	assert.Equal(t, only(NotYourLane), gate("sam", 0))
	assert.Equal(t, only(SurfaceReserved), refusals(r.Say(3, "atlas", dispatch("sam", "api/x", "none"))))
	assert.Equal(t, only(NotAllowed), refusals(r.Say(2, "sam", stopped)))
	assert.Equal(t, only(PredecessorOpen), refusals(r.Say(2, "rita", "## Status Update\n**Adopts:** S1")))
	assert.Equal(t, only(Repost), refusals(r.Rule(2, r.Rewrite(r.Comment("mason", "Hello"), stopped))))

	r.Say(2, "mason", stopped)
	assert.Empty(t, gate("rita", 0))
	assert.Equal(t, only(Replaced), gate("rita", 1))
	assert.Empty(t, refusals(r.Say(3, "atlas", dispatch("sam", "api/x", "none"))))
	r.Say(2, "atlas", stopped)
	assert.Empty(t, gate("rita", 0), "a repeat about the predecessor does not stop its replacement")

	assert.Equal(t, only(NotYourLane), refusals(r.Say(2, "mason", "## Status Update\n**Adopts:** S1")))
	assert.Equal(t, only(NothingToAdopt), refusals(r.Say(2, "rita", "## Status Update\n**Adopts:** S9")))
	r.Say(2, "rita", "## Status Update\n**Adopts:** generation 1")
	assert.Empty(t, refusals(r.Say(2, "atlas", "/heed move verified")))
}

func TestWhatFreesASurfaceIsReadStrictly(t *testing.T) {
	for fields, frees := range map[[2]string]bool{
		{"yes", "none"}:       true,
		{"mason", "Settled."}: true,
		{"generation 1, no longer running", "all reverted"}:   true,
		{"Yes, at 10:00", "branch deleted; nothing pending"}:  true,
		{"yes", "no deploy in flight"}:                        true,
		{"no", "settled"}:                                     false,
		{"not yet", "settled"}:                                false,
		{"I think so", "settled"}:                             false,
		{"mason hasn’t stopped", "none"}:                      false,
		{"yes", "unknown"}:                                    false,
		{"yes", "not settled"}:                                false,
		{"yes", "nothing is settled"}:                         false,
		{"yes", "settled?"}:                                   false,
		{"yes", "code reverted, the deploy is still running"}: false,
		{"yes", "settled except for the migration"}:           false,
		{"yes", "will be reverted"}:                           false,
		{"yes", "a migration"}:                                false,
	} {
		r := withGoal(t, 1)
		start(t, r, 2, "mason", "api/**")
		r.Say(2, "atlas", dispatch("rita", "api/**", "none"))
		ruling := r.Say(2, "atlas", "## Status Update\n**Stopped:** "+fields[0]+"\n**Effects:** "+fields[1])
		assert.Equal(t, frees, len(r.Task(2).Predecessors()) == 0, fields)
		assert.Equal(t, frees, len(refusals(ruling)) == 0, fields)
	}
}

func TestShortWaysToChangeHands(t *testing.T) {
	next := dispatch("rita", "api/**", "none")
	for name, comments := range map[string][][2]string{
		"the builder stops first":  {{"mason", handoff("the CoS") + "**Stopped:** yes\n**Effects:** none"}, {"atlas", next}, {"rita", ack(2)}},
		"the CoS says both":        {{"atlas", stopped + "\n" + next}, {"rita", ack(2)}},
		"the Dispatch says it":     {{"atlas", next + "**Stopped:** mason, effects reverted"}, {"rita", ack(2)}},
		"the Ack says it":          {{"atlas", next}, {"rita", ack(2) + "**Stopped:** mason\n**Effects:** none\n**Adopts:** all"}},
		"a Dispatch is put right":  {{"mason", stopped}, {"atlas", dispatch("rita", "app/**", "none")}, {"atlas", next}, {"rita", ack(3)}},
		"two predecessors at once": {{"atlas", dispatch("sam", "a", "none")}, {"atlas", next}, {"rita", ack(3)}, {"atlas", strings.Replace(stopped, "yes", "both", 1)}},
	} {
		r := withGoal(t, 1)
		start(t, r, 2, "mason", "api/**")
		for _, c := range comments {
			require.Empty(t, refusals(r.Say(2, c[0], c[1])), name)
		}
		assert.Empty(t, r.Task(2).ObstaclesFor(Actor{Login: "rita"}, 0, r.Surroundings(2)), name)
	}
}

func TestAReplacedBuilderCanStillHaltButLiftsNothing(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	r.Say(2, "atlas", dispatch("rita", "api/**", "none"))
	r.Say(2, "mason", handoff("sam"))
	assert.Equal(t, "rita", r.Task(2).Owes().Login)
	r.Say(2, "mason", blocker)
	assert.Equal(t, only(Replaced), refusals(r.Say(2, "mason", resolution("H1", "proceed"))))
	assert.True(t, r.Task(2).Halted())
}

func TestABuilderFromBeforeTheFirstDispatchIsAPredecessor(t *testing.T) {
	r := withGoal(t, 1)
	r.Say(2, "atlas", "/heed assign mason\n/heed move in-progress")
	r.Say(2, "mason", evidence)
	r.Say(2, "atlas", dispatch("rita", "api/**", "none"))
	r.Say(2, "rita", ack(1))
	assert.Equal(t, only(PredecessorOpen), kinds(r.Task(2).Obstacles(ToWork, r.Surroundings(2))))
	r.Say(2, "mason", stopped)
	r.Say(2, "rita", "## Status Update\n**Adopts:** S1")
	assert.Empty(t, refusals(r.Say(2, "atlas", "/heed move verified")))
}

func TestAFinishedLaneGivesUpItsSurfaceForGood(t *testing.T) {
	r := withGoal(t, 3)
	start(t, r, 2, "mason", "api/**")
	finish(t, r, 2, "mason", "")
	start(t, r, 3, "rita", "api/**")
	r.Say(2, "atlas", "/heed move in-progress")
	assert.False(t, r.Task(2).Reserves())

	r.Say(3, "atlas", dispatch("sam", "web/**", "none"))
	r.Say(3, "atlas", "/heed move cancelled")
	assert.Equal(t, Surface{"api/**"}, r.Task(3).Reserved(), "cancelling proves nothing about a predecessor")
	assert.Equal(t, only(PredecessorOpen), refusals(r.Say(3, "atlas", "/heed release")))
	r.Say(3, "rita", stopped)
	start(t, r, 4, "tess", "`**`")
}

func TestTheCoSsOwnEvidenceDoesNotCountForALane(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	assert.Equal(t, only(DirectorsEvidence, NoEvidence), refusals(r.Say(2, "atlas", evidence+"\n/heed move verified")))
}

func TestGenerationsOnASharedLogin(t *testing.T) {
	r := withGoal(t, 1)
	r.Policy.Agents = []Agent{{Name: "mason", Login: "ada", Role: Builder}, {Name: "rita", Login: "ada", Role: Builder}}
	r.Say(2, "atlas", dispatch("mason", "api/**", "none"))
	r.Say(2, "ada", "From: mason\n\n"+ack(1))
	r.Say(2, "atlas", dispatch("rita", "api/**", "none"))
	assert.Equal(t, only(Replaced), refusals(r.Say(2, "ada", "From: mason\n\n"+ack(2))))
	r.Say(2, "ada", "From: mason\n\n"+stopped)
	r.Say(2, "ada", ack(2))

	r.Say(2, "ada", evidence)
	assert.Nil(t, r.Task(2).Evidence, "unsigned, it may be the predecessor's")
	r.Say(2, "ada", evidence+"**Generation:** 2")
	assert.NotNil(t, r.Task(2).Evidence)
}

func TestTheFourthHandoffBetweenBuildersGoesToTheCoS(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	pass := func(logins ...string) {
		for i := range logins[1:] {
			r.Say(2, logins[i], handoff("@"+logins[i+1]))
		}
	}
	pass("mason", "rita", "sam", "mason", "atlas")
	assert.Empty(t, concerns(r.Task(2)))
	pass("atlas", "mason", "rita", "sam", "mason")
	assert.Empty(t, concerns(r.Task(2)), "the CoS's act starts the count again")
	pass("mason", "rita")
	assert.Equal(t, []Concern{TooManyHandoffs}, concerns(r.Task(2)))
	assert.Equal(t, Actor{Role: CoS}, r.Task(2).Owes())
}

func TestAnAdoptedPassHidesNoNewFailure(t *testing.T) {
	r := withGoal(t, 1)
	start(t, r, 2, "mason", "api/**")
	r.Say(2, "mason", evidence+"**Stopped:** yes\n**Effects:** none")
	r.Say(2, "atlas", dispatch("rita", "api/**", "none"))
	r.Say(2, "rita", ack(2))
	r.Say(2, "rita", "## Evidence\n**Verdict:** fail\n**Adopts:** S1")
	assert.Equal(t, only(EvidenceFailed), refusals(r.Say(2, "atlas", "/heed move verified")))
}
