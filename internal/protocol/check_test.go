package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
)

func pull(author string, links []int, files ...string) Pull {
	p := Pull{Key: key(90), Author: Account{Login: author}, Files: files}
	for _, n := range links {
		p.Links = append(p.Links, key(n))
	}
	return p
}

// blocks lists all that fails the check, and holds that against its verdict.
func blocks(t *testing.T, r *protocoltest.Repo, pulls ...Pull) []ObstacleKind {
	result := Check(pulls, r.Everything())
	all := kinds(result.Obstacles)
	for _, p := range result.Pulls {
		for _, task := range p.Tasks {
			all = append(all, kinds(task.Obstacles)...)
		}
		all = append(all, kinds(p.Obstacles)...)
	}
	assert.Equal(t, len(all) == 0, result.Passed)
	return all
}

func TestCheckFollowsItsTask(t *testing.T) {
	r := protocoltest.New()
	linked, unlinked := pull("mason", []int{1}), pull("mason", nil)
	dropped := Pull{Dropped: linked.Links}
	assert.Equal(t, only(Unread), blocks(t, r, linked))
	assert.Empty(t, blocks(t, r, dropped), "a mistyped link can be taken back")
	r.Edit(1, "ada", "A task", criteria)
	assert.Empty(t, blocks(t, r, linked), "a plain issue is no task")
	r.Policy.RequireTask = true
	assert.Equal(t, only(NoTaskLinked), blocks(t, r, linked))
	r.Policy.RequireTask = false

	r.Say(1, "atlas", "/heed move proposed")
	assert.Equal(t, only(NotApproved), blocks(t, r, linked))
	r.Approve(1, "A task", criteria)
	assert.Empty(t, blocks(t, r, linked))
	assert.False(t, NeedsFiles(linked, r.Everything()))

	r.Say(1, "mason", "## Founder Direction\n**Type:** clarification\n**Summary:** Blue.")
	assert.Equal(t, only(Unreviewed), blocks(t, r, linked))
	assert.Empty(t, blocks(t, r, dropped))
	r.Say(1, "atlas", "/heed ack")
	r.Say(1, "mason", blocker)
	assert.Equal(t, only(Halted), blocks(t, r, dropped))
	assert.Equal(t, only(Halted), blocks(t, r, unlinked, linked), "pull requests that share a commit get the worst result")
	r.Say(1, "atlas", resolution("H1", "cancel"))
	assert.Equal(t, only(IsCancelled), blocks(t, r, linked))
	assert.Empty(t, blocks(t, r, dropped))

	r.Say(1, "ada", "/heed stop")
	assert.Equal(t, only(Stopped), blocks(t, r, unlinked))
	assert.Equal(t, only(Stopped, IsCancelled), blocks(t, r, linked))
}

func TestADeletedTaskBlocksUntilItsHaltIsResolved(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "A task", criteria)
	r.Say(1, "mason", blocker)
	r.Rule(1, Deletion{})
	assert.Equal(t, only(Halted), blocks(t, r, pull("mason", []int{1})))
	relayed := r.Comment("atlas", resolution("H1", "proceed")+"**Task:** #1")
	relayed.Relay = &Relay{From: key(2)}
	r.Rule(1, relayed)
	assert.Empty(t, blocks(t, r, pull("mason", []int{1})))
}

func TestCheckKeepsALaneToItsSurface(t *testing.T) {
	r := withGoal(t, 3)
	start(t, r, 2, "mason", "api/**")
	start(t, r, 3, "mason", "docs")
	start(t, r, 4, "rita", "read-only")
	inside := pull("mason", []int{2}, "api/a.go")
	assert.True(t, NeedsFiles(inside, r.Everything()))
	assert.Empty(t, blocks(t, r, inside))
	assert.Equal(t, only(OutsideSurface), blocks(t, r, pull("mason", []int{2, 1}, "api/a.go", "docs/a.md")))
	assert.Empty(t, blocks(t, r, pull("mason", []int{2, 3}, "api/a.go", "docs/a.md")))
	assert.Equal(t, only(ReadOnlyLane), blocks(t, r, pull("rita", []int{4})))
	cut := inside
	cut.FilesCut = true
	assert.Equal(t, only(TooManyFiles), blocks(t, r, cut))

	r.Say(2, "atlas", dispatch("sam", "api/**", "none"))
	assert.Equal(t, only(PredecessorOpen, Unadopted), blocks(t, r, inside))
	r.Say(2, "mason", stopped)
	r.Say(2, "sam", ack(2))
	assert.Equal(t, only(Unadopted), blocks(t, r, inside))
	r.Say(2, "sam", "## Status Update\n**Adopts:** mason's branch")
	assert.Empty(t, blocks(t, r, inside))
}

func TestAgentsKeepToTheirPaths(t *testing.T) {
	r := protocoltest.New()
	r.Approve(1, "A task", criteria)
	r.Policy.Agents = []Agent{
		{Name: "mason", Login: "crew", Role: Builder, Paths: []string{"api/**"}},
		{Name: "rita", Login: "crew", Role: Builder, Paths: []string{"web/**"}},
	}
	r.Say(1, "atlas", "/heed assign mason")
	assert.Equal(t, only(OutsidePaths), blocks(t, r, pull("crew", []int{1}, "web/a.css")))
	assert.Empty(t, blocks(t, r, pull("crew", nil, "web/a.css")))
	assert.Equal(t, only(OutsidePaths), blocks(t, r, pull("crew", nil, "go.mod")))
	assert.Empty(t, blocks(t, r, pull("sam", []int{1}, "go.mod")))

	r.Say(1, "atlas", dispatch("mason", "api/pdf, web/pdf", "none"))
	edit := func(file string) []ObstacleKind {
		return kinds(r.Task(1).PathObstacles(Actor{}, []string{file}, r.Policy))
	}
	assert.Empty(t, edit("./api/pdf/a.go"))
	assert.Equal(t, only(OutsideSurface), edit("api/pdf/../a.go"))
	assert.Equal(t, only(OutsidePaths), edit("web/pdf/a.css"))
}
