//go:build slow

package faults

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

func TestDefaultPacingStaysInsideGitHubsLimits(t *testing.T) {
	w := newWorld(t, func(w *world) { w.Options.Settings.SyncInterval = 10 * time.Minute })
	tasks := w.proposed(w.repo, 130)
	for _, task := range tasks {
		contradict(task)
	}
	w.pass(3 * time.Minute)
	assert.Equal(t, len(tasks), count(tasks, halted))
	for _, task := range tasks {
		task.Comment("bob", "/heed halt the schema is wrong")
	}
	w.pass(50 * time.Minute)
	assert.Greater(t, w.GitHub.Counts().Writes, 390, "the hour's limit came into play")
	assert.Equal(t, len(tasks), count(tasks, "halt:review"))
	assert.Zero(t, w.GitHub.Counts().Limited)
}

func TestEverySilentTaskIsAuditedOnceOnASmallBudget(t *testing.T) {
	const budget = 40
	var tasks []*sandbox.Issue
	w := newWorld(t, configured("review_cycle: 1d\ndigest: false"), func(w *world) {
		for range 250 {
			tasks = append(tasks, w.repo.Seed(sandbox.Seed{
				By: "fay", Title: "Export", Body: criteria, At: w.Clock.Now().Add(-time.Hour), Labels: []string{inProgress}, Assignees: []string{"bob"},
			}))
		}
		w.GitHub.SetLimits(sandbox.Limits{WritesPerMinute: budget})
		w.Options.Settings.WritesPerMinute, w.Options.Settings.WritesPerMinuteGiven = budget, true
	})
	w.jump(25 * time.Hour)
	w.pass(30 * time.Minute)
	for _, task := range tasks {
		require.Contains(t, task.Labels(), silent, "#%d", task.Number)
		require.Len(t, w.receipts(task), 1, "#%d", task.Number)
	}
	assert.Zero(t, w.GitHub.Counts().Limited)
}
