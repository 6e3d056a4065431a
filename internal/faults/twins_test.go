package faults

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

func TestTwoAppsDoNotAnswerEachOther(t *testing.T) {
	w := newWorld(t)
	twin := &world{Rig: &rig.Rig{GitHub: w.GitHub, Clock: w.Clock, Deliver: w.Deliver}, t: t, repo: w.repo}
	named("heed-staging")(twin)
	twin.use(storetest.Options(t))
	twin.App.Install("acme")
	twin.restart()
	both := func() {
		for range 40 {
			w.pass(moment)
			twin.pass(moment)
		}
	}
	task := w.repo.Open("fay", "Export", criteria, "state:proposed")
	both()
	task.Comment("bob", "## Founder Direction\n**Summary:** Export as PDF.")
	both()
	assert.Len(t, w.receipts(task), 1)
	assert.Len(t, twin.receipts(task), 1)

	w.GitHub.ResetCounts()
	both()
	assert.Zero(t, w.GitHub.Counts().Writes)
}

func TestRepliesToAnAgentThatAnswersEachOneAreCapped(t *testing.T) {
	w := newWorld(t, configured("roles: {founders: [fay], cos: [fay], builders: [fay]}"))
	task := w.proposed(w.repo, 1)[0]
	w.GitHub.Observe(func(e sandbox.Exchange) {
		if e.Method == "POST" && e.Path == "/repos/acme/api/issues/1/comments" {
			task.Comment("fay", "/heed move done")
		}
	})
	task.Comment("fay", "/heed move done")
	w.pass(5 * sweep)
	assert.NotEmpty(t, w.receipts(task))
	assert.LessOrEqual(t, len(w.receipts(task)), 10)
}
