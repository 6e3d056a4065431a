package faults

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/sandbox"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestALostDatabaseIsRebuiltFromTheThreads(t *testing.T) {
	for _, c := range []struct{ cards, digest, webhooks bool }{
		{true, true, true}, {true, false, true}, {false, true, true}, {false, false, true}, {true, true, false}, {false, false, false},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			var heard sink
			w := newWorld(t, heard.webhook, func(w *world) {
				if !c.webhooks {
					w.Poll()
				}
			})
			stillHalted, cleared, running, late := w.haltedTask(), w.haltedTask(), w.task(), w.task()
			w.clears(cleared)
			running.Label("bob", "state:done")
			w.hear()
			pull := w.repo.OpenPull("bob", sandbox.Change{Title: "PDF", Body: fmt.Sprint("Closes #", stillHalted.Number), Files: sandbox.Files{"a": "b"}})
			w.hear()
			// By now the installation is too old to tell new issues from those that came before it.
			w.jump(2 * time.Hour)
			require.Contains(t, fmt.Sprint(w.receipts(stillHalted)), "has waited for the CoS")
			tasks := []*sandbox.Issue{stillHalted, cleared, running}
			said := map[*sandbox.Issue][]string{}
			for _, task := range tasks {
				said[task] = w.receipts(task)
			}
			before := len(heard.messages())

			w.use(storetest.Options(t))
			for _, task := range append(tasks, late) {
				if !c.cards {
					w.card(task).Delete("fay")
				}
			}
			if !c.digest {
				w.digest(w.repo).Delete("fay")
			}
			contradict(late)
			w.pass(10 * time.Minute)
			w.restart()
			w.pass(2 * sweep)

			w.haltedOnce(late)
			for _, task := range tasks {
				assert.Equal(t, said[task], w.receipts(task), "#%d", task.Number)
				assert.Contains(t, task.Labels(), inProgress)
				assert.Equal(t, task == stillHalted, task.HasLabel(halted), "#%d", task.Number)
				assert.Contains(t, w.card(task).Body(), "IN_PROGRESS")
			}
			assert.Equal(t, !c.cards, running.HasLabel("needs:cos"), "without a checkpoint, the CoS is asked to look")
			assert.NotContains(t, mark.Visible(w.digest(w.repo).Body()), "observ")
			run, _ := pull.Check("heed/protocol")
			assert.Equal(t, "failure", run.Conclusion)
			assert.Equal(t, []string{fmt.Sprint("halt acme/api#", late.Number)}, heard.messages()[before:])
			w.clears(stillHalted)
		})
	}
}

func onSQLite(w *world) { w.use(storetest.SQLite(w.t)) }

func (w *world) backup() store.Options {
	copied := store.Options{Dir: w.t.TempDir()}
	require.NoError(w.t, store.Backup(w.t.Context(), w.Options.Settings.DataDir, filepath.Join(copied.Dir, store.FileName)))
	return copied
}

func TestAnOldBackupCatchesUpWithThreadsThatMovedOn(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		clearedSince, haltedSince, erased, doneSince, auditedSince := w.haltedTask(), w.task(), w.task(), w.task(), w.task()
		backup := w.backup()

		w.pass(sweep)
		w.clears(clearedSince)
		contradict(haltedSince)
		direction := contradict(erased)
		doneSince.Label("bob", "state:done")
		w.hear()
		direction.Delete("bob")
		doneSince.Comment("bob", "## Evidence\nhttps://ci.test/run/1 passes")
		doneSince.Comment("fay", "/heed move done")
		newSince := w.haltedTask()
		w.jump(3 * time.Hour)
		clearedSince.Comment("bob", "Going well.")
		w.hear()
		w.jump(90 * time.Minute)
		require.True(t, auditedSince.HasLabel(silent))

		type face struct {
			Labels, Receipts []string
			Open             bool
		}
		faces := func() (faces []face) {
			for _, task := range []*sandbox.Issue{clearedSince, haltedSince, erased, doneSince, auditedSince, newSince} {
				w.card(task)
				faces = append(faces, face{task.Labels(), w.receipts(task), task.IsOpen()})
			}
			return faces
		}
		want := faces()
		w.use(backup)
		w.GitHub.ResetCounts()
		w.restart()
		w.pass(2 * sweep)

		assert.Equal(t, want, faces())
		for _, e := range w.GitHub.Exchanges() {
			assert.NotEqual(t, "DELETE", e.Method, "no label comes off, even for a moment: %s", e)
		}
		assert.Contains(t, mark.Visible(w.card(erased).Body()), "Export as PDF")
		w.digest(w.repo)
		w.clears(erased)
	}, onSQLite)
}

func TestABackupFromBeforeTheDigestMakesNoSecondOne(t *testing.T) {
	w := newWorld(t, onSQLite)
	backup := w.backup()
	task := w.haltedTask()
	w.pass(sweep)

	w.use(backup)
	w.restart()
	w.pass(sweep)
	w.haltedOnce(task)
	w.digest(w.repo)
}

func TestAnOldBackupLosesNoHaltThatOnlyTheCardRemembers(t *testing.T) {
	w := newWorld(t, onSQLite)
	task := w.haltedTask()
	backup := w.backup()
	direction := contradict(task)
	w.hear()
	direction.Delete("bob")
	task.Comment("fay", "## Resolution\n**Resolves:** H1\n**Decision:** proceed\n**Rationale:** CSV stays.\n**Requirement audit:** It stands.")
	w.pass(sweep)
	said := w.receipts(task)

	w.use(backup)
	w.restart()
	w.pass(sweep)
	assert.Equal(t, []string{halted, inProgress}, task.Labels())
	assert.Equal(t, said, w.receipts(task))
	w.clears(task)
}

func TestWhatABackupHadYetToSayIsNotSaidAgain(t *testing.T) {
	w := newWorld(t, onSQLite)
	heal := w.GitHub.Inject(sandbox.Fault{Method: "POST", Path: "/comments$", Status: 429, RetryAfter: time.Minute})
	tasks := []*sandbox.Issue{w.repo.Open("fay", "Export", criteria, "state:proposed"), w.repo.Open("fay", "Import", criteria, "state:proposed")}
	contradict(tasks[0])
	w.pass(sweep)
	require.Empty(t, tasks[0].CommentsBy(w.App.Login))
	backup := w.backup()
	heal()
	w.pass(sweep)

	w.use(backup)
	w.restart()
	w.pass(sweep)
	w.haltedOnce(tasks[0])
	w.card(tasks[1])
}

func TestANewKeyAndALostDatabaseLoseNoHalt(t *testing.T) {
	w := newWorld(t)
	task := w.haltedTask()
	// To the seal, any change to the key's text is a new key.
	w.Options.Settings.Credentials.PrivateKey += "rotated\n"
	w.use(storetest.Options(t))
	w.restart()
	w.pass(sweep)
	w.haltedOnce(task)
	assert.Contains(t, task.Labels(), "needs:cos")
}
