package faults

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/sandbox"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestAnEditedCardIsRestored(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		task := w.haltedTask()
		card := w.card(task)
		text := mark.Visible(card.Body())
		for _, forged := range []string{"All clear, go ahead.", strings.ReplaceAll(card.Body(), "H1", "nothing")} {
			card.Edit("bob", forged)
			w.hear()
			assert.Equal(t, text, mark.Visible(card.Body()))
			w.haltedOnce(task)
		}
	})
}

func TestADeletedCardIsPostedAgain(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		task := w.haltedTask()
		w.card(task).Delete("bob")
		// No feed shows a deletion, so a poll finds it with the thread's next change.
		if w.Options.Settings.Credentials.WebhookSecret == "" {
			task.Comment("bob", "Still waiting.")
		}
		w.hear()
		w.haltedOnce(task)
	})
}

func TestAFalseCheckpointLiftsNoHalt(t *testing.T) {
	for name, forge := range map[string]func(w *world, earlier string, other *sandbox.Issue) string{
		"rolled back":    func(_ *world, earlier string, _ *sandbox.Issue) string { return earlier },
		"another task's": func(w *world, _ string, other *sandbox.Issue) string { return w.card(other).Body() },
		"cut short":      func(_ *world, earlier string, _ *sandbox.Issue) string { return earlier[:len(earlier)-40] + " -->" },
		"signed with another key": func(w *world, earlier string, _ *sandbox.Issue) string {
			var checkpoint mark.Checkpoint
			require.True(w.t, mark.Seal{}.Open(earlier, &checkpoint))
			checkpoint.Task.Memory.Floor = w.Clock.Now()
			return mark.With("All clear.", store.CardKey, mark.NewSeal([]byte("a guess")).Close(checkpoint))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			task, other := w.task(), w.task()
			card := w.card(task)
			earlier := card.Body()
			direction := contradict(task)
			w.hear()

			// While Heed knows nothing, every trace of the halt that can be removed is removed.
			w.use(storetest.Options(t))
			w.unheard(func() {
				card.Edit("bob", forge(w, earlier, other))
				direction.Delete("bob")
				task.CommentsBy(w.App.Login)[1].Delete("bob")
				task.Unlabel("bob", halted)
			})
			w.restart()
			w.pass(sweep)

			assert.Subset(t, task.Labels(), []string{halted, inProgress, "needs:cos"})
			assert.Contains(t, mark.Visible(w.card(task).Body()), "H1")
			assert.Equal(t, []string{inProgress}, other.Labels())
			w.clears(task)
		})
	}
}
