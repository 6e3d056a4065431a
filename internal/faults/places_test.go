package faults

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/sandbox"
)

func TestARenamedRepositoryKeepsItsTasks(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		task, next := w.haltedTask(), w.task()
		w.repo.Rename("fay", "core")
		contradict(next)
		w.pass(sweep)
		w.haltedOnce(task, next)
		w.clears(task)
		w.pass(sweep)
		assert.Contains(t, w.card(task).Body(), "Export as PDF")
		assert.Len(t, w.receipts(task), 2)
		assert.Contains(t, w.digest(w.repo).Body(), "acme/core")
	})
}

func TestATransferredRepositoryKeepsItsTasks(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		w.team("globex/site")
		w.App.Install("globex")
		task, next := w.haltedTask(), w.task()
		w.repo.Transfer("fay", "globex")
		contradict(next)
		w.pass(sweep)
		w.haltedOnce(task, next)
		w.clears(task)
		w.digest(w.repo)
	})
}

func TestATransferredIssueKeepsItsHalt(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		moved := w.haltedTask().Transfer("bob", w.GitHub.Repo("acme/web"))
		w.pass(sweep)
		assert.Equal(t, []string{halted, inProgress}, moved.Labels())
		w.haltedOnce(moved)
		assert.Contains(t, mark.Visible(w.digest(moved.Repo()).Body()), "Export as PDF")
		assert.NotContains(t, mark.Visible(w.digest(w.repo).Body()), "Export as PDF")
		w.clears(moved)
	}, func(w *world) { w.team("acme/web") })
}

func TestADeletedHaltedIssueKeepsBlocking(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		task, other := w.haltedTask(), w.task()
		pull := w.repo.OpenPull("bob", sandbox.Change{Title: "PDF", Body: fmt.Sprint("Closes #", task.Number), Files: sandbox.Files{"a": "b"}})
		w.hear()
		task.Delete("fay")
		w.hear()
		pull.Push("bob", "More", sandbox.Files{"a": "c"})
		w.pass(sweep)
		run, _ := pull.Check("heed/protocol")
		assert.Equal(t, "failure", run.Conclusion)
		assert.Zero(t, w.readiness().JobsFailing)

		other.Comment("fay", fmt.Sprintf("## Resolution\n**Task:** #%d\n**Decision:** proceed\n**Rationale:** CSV stays.\n**Requirement audit:** It stands.", task.Number))
		w.pass(sweep)
		run, _ = pull.Check("heed/protocol")
		assert.Equal(t, "success", run.Conclusion, run.Summary)
	})
}

func TestAThreadThatTakesNoCommentIsStillHalted(t *testing.T) {
	for why, shut := range map[string]func(*sandbox.Issue){
		"locked": func(task *sandbox.Issue) { task.Lock("fay") },
		"full": func(task *sandbox.Issue) {
			for range 2499 - len(task.Comments()) {
				task.Comment("visitor", "+1")
			}
		},
	} {
		t.Run(why, func(t *testing.T) {
			w := newWorld(t)
			task := w.task()
			w.unheard(func() { shut(task) })
			contradict(task)
			w.pass(sweep)
			assert.Contains(t, task.Labels(), halted)
			assert.Empty(t, w.receipts(task))
			assert.Contains(t, w.digest(w.repo).Body(), why)

			w.GitHub.ResetCounts()
			w.pass(5 * sweep)
			for _, e := range w.GitHub.Exchanges() {
				assert.False(t, e.IsWrite(), "it is not tried again: %s", e)
			}
		})
	}
}

func TestALockedThreadHoldsUpNoOtherAudit(t *testing.T) {
	w := newWorld(t)
	locked, second, third := w.task(), w.task(), w.task()
	locked.Lock("fay")
	w.hear()
	w.jump(4*time.Hour + time.Minute)
	w.pass(sweep)
	assert.Len(t, w.receipts(second), 1)
	assert.Len(t, w.receipts(third), 1)
	assert.Contains(t, locked.Labels(), silent)
	assert.Contains(t, w.digest(w.repo).Body(), "locked")
	assert.Zero(t, w.readiness().JobsFailing)
}

func TestAHaltOutlivesItsLabel(t *testing.T) {
	for name, lose := range map[string]func(*sandbox.Repo, string){
		"deleted": func(repo *sandbox.Repo, label string) { repo.DeleteLabel("bob", label) },
		"renamed": func(repo *sandbox.Repo, label string) { repo.RenameLabel("bob", label, "old "+label) },
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, w *world) {
				task := w.haltedTask()
				w.pass(sweep)
				lose(w.repo, halted)
				lose(w.repo, inProgress)
				w.pass(sweep)
				assert.Subset(t, task.Labels(), []string{halted, inProgress})
				w.haltedOnce(task)
			})
		})
	}
}

func TestAnInstallationThatComesBackCatchesUp(t *testing.T) {
	for name, c := range map[string]struct{ leave, comeBack func(*world) }{
		"suspended": {func(w *world) { w.App.Installation("acme").Suspend() }, func(w *world) { w.App.Installation("acme").Unsuspend() }},
		"removed":   {func(w *world) { w.App.Installation("acme").Remove() }, func(w *world) { w.App.Install("acme") }},
		"archived":  {func(w *world) { w.repo.Archive("fay") }, func(w *world) { w.repo.Unarchive("fay") }},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, w *world) {
				before, during := w.haltedTask(), w.task()
				contradict(during)
				c.leave(w)
				w.pass(sweep)
				require.NotContains(t, during.Labels(), halted)

				w.GitHub.ResetCounts()
				w.pass(sweep)
				assert.Zero(t, w.GitHub.Counts().Charged)
				assert.Equal(t, "complete", w.readiness().CatchUp)
				assert.Zero(t, w.readiness().JobsFailing)

				c.comeBack(w)
				w.pass(sweep)
				w.haltedOnce(before, during)
				w.digest(w.repo)
				w.clears(before)
			})
		})
	}
}
