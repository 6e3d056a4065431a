package faults

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/manifest"
	"heed/internal/mark"
	"heed/internal/sandbox"
)

// before runs an act once, just ahead of Heed's next call of a kind.
func (w *world) before(method, path string, act func()) {
	done := false
	w.GitHub.Intercept(func(call sandbox.Call) *sandbox.Failure {
		if !done && call.Method == method && strings.Contains(call.Path, path) {
			done = true
			act()
		}
		return nil
	})
	w.t.Cleanup(func() { assert.True(w.t, done, "Heed never called %s %s", method, path) })
}

func TestFailedWebhooksAreAskedForAgain(t *testing.T) {
	w := newWorld(t, patient)
	task := w.task()
	require.NoError(t, w.Stop())
	// No poll can find a comment that is gone.
	contradict(task).Delete("bob")
	w.pass(time.Hour)
	require.Len(t, w.App.Failed(), 2)

	w.restart()
	w.pass(sweep)
	w.haltedOnce(task)
	assert.Empty(t, w.App.Failed())
}

func TestADoubledDeliveryIsRuledOnOnce(t *testing.T) {
	w := newWorld(t)
	task := w.task()
	contradict(task)
	delivery := w.App.Pending()[0]
	w.GitHub.ResetCounts()
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { assert.Equal(t, 200, delivery.Send()) })
	}
	both.Wait()
	assert.Zero(t, w.GitHub.Counts().Calls, "the answer waits for no call to GitHub, however slow")

	w.GitHub.Intercept(func(sandbox.Call) *sandbox.Failure {
		w.Clock.Advance(12 * time.Second)
		return nil
	})
	w.Options.Settings.SyncInterval = time.Hour
	for range 2 {
		w.restart()
		assert.Equal(t, 200, delivery.Send())
		w.pass(5 * time.Minute)
	}
	w.haltedOnce(task)
}

func TestALaggingReadRepeatsNoComment(t *testing.T) {
	w := newWorld(t)
	task := w.task()
	w.GitHub.SetLag(3 * time.Second)
	w.GitHub.Inject(sandbox.Fault{Method: "POST", Path: "/comments$", Times: 1, Status: 502, After: true})
	contradict(task)
	w.restart() // A start polls at once.
	w.pass(sweep)
	w.haltedOnce(task)
}

func TestLabelsAddedDuringAMoveSurviveIt(t *testing.T) {
	w := newWorld(t)
	task := w.proposed(w.repo, 1)[0]
	w.before("POST", "/labels", func() { task.Label("bob", halted, "bug") })
	task.Comment("fay", "/heed move breakdown")
	w.pass(sweep)
	assert.Equal(t, []string{"bug", halted, "state:breakdown"}, task.Labels())
}

func TestALabelThatIsAlreadyGoneCountsAsRemoved(t *testing.T) {
	w := newWorld(t)
	task := w.proposed(w.repo, 1)[0]
	w.before("DELETE", "/labels/", func() { task.Unlabel("fay", "state:proposed") })
	task.Comment("fay", "/heed move breakdown")
	w.pass(sweep)
	assert.Equal(t, []string{"state:breakdown"}, task.Labels())
	assert.Contains(t, w.card(task).Body(), "BREAKDOWN")
	assert.Empty(t, w.receipts(task))
	assert.NotContains(t, w.log.String(), "job failed")
}

func TestShuffledLabelEventsEndTheSame(t *testing.T) {
	w := newWorld(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		task := w.proposed(w.repo, 1)[0]
		task.Comment("sam", "## Skeptic Review\n**Verdict:** pass")
		w.hear()
		task.Label("bob", "bug", "state:done")
		task.Label("fay", "state:approved", "urgent", "docs")
		burst := w.App.Pending()
		for _, i := range random.Perm(len(burst)) {
			burst[i].Send()
			w.pass(10 * time.Millisecond)
		}
		w.pass(time.Minute)
		assert.Equal(t, []string{"bug", "docs", "state:approved", "urgent"}, task.Labels())
		assert.Equal(t, 1, strings.Count(mark.Visible(w.card(task).Body()), "to APPROVED"), w.card(task).Body())
	}
}

func TestNoAuditRestsOnAnOldLook(t *testing.T) {
	for name, act := range map[string]func(*sandbox.Issue){
		"the builder reports": func(task *sandbox.Issue) { task.Comment("bob", "Nearly there.") },
		"the task is closed":  func(task *sandbox.Issue) { task.CloseAs("fay", "not_planned") },
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, w *world) {
				task := w.task()
				w.jump(4*time.Hour - sweep)
				w.pass(time.Minute)
				w.before("GET", fmt.Sprintf("/issues/%d", task.Number), func() { act(task) })
				w.pass(2 * sweep)
				assert.Empty(t, w.receipts(task))
				assert.NotContains(t, task.Labels(), silent)
			})
		})
	}
}

func TestHeedKnowsItselfUnderAnyName(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		task := w.haltedTask()
		require.Equal(t, "acme-direction[bot]", w.card(task).Author)
		w.pass(sweep)
		w.GitHub.ResetCounts()
		w.pass(sweep)
		assert.Zero(t, w.GitHub.Counts().Writes)
		assert.Equal(t, []string{halted, inProgress}, task.Labels())
		w.haltedOnce(task)
	}, named("acme-direction"))
}

func named(name string) func(*world) {
	return func(w *world) {
		m, err := sandbox.ParseManifest(manifest.YAML)
		require.NoError(w.t, err)
		m.Name = name
		w.Register(m)
	}
}
