package e2e_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/e2e"
	"heed/internal/mark"
	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store"
)

func TestMain(m *testing.M) { e2e.Main(m) }

const (
	halted = "halt:contradiction"
	// soon bounds waits that a test does not time.
	soon = 30 * time.Second
)

// team is a site with one repository, where fay is the founder and bob and sam build.
type team struct {
	*e2e.Site
	t    *testing.T
	repo *sandbox.Repo
}

func newTeam(t *testing.T, database store.Options) team {
	site := e2e.NewSite(t, database)
	site.GitHub.SetLimits(sandbox.Limits{})
	site.Env = append(site.Env, "HEED_WRITES_PER_MINUTE=0")
	repo := site.GitHub.Repo("acme/api").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write).Grant("sam", sandbox.Write)
	site.App.Install("acme")
	return team{site, t, repo}
}

func (w team) await(within time.Duration, what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(within); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(w.t, time.Now().Before(deadline), "not within %s: %s", within, what)
	}
}

// tasks opens some tasks, and waits for their cards.
func (w team) tasks(n int) (tasks []*sandbox.Issue) {
	w.t.Helper()
	for i := range n {
		tasks = append(tasks, w.repo.Open("fay", fmt.Sprint("Export ", i), "## Acceptance criteria\n- [ ] CSV export", "state:proposed"))
	}
	w.await(soon, "each task has a card", each(tasks, w.shows("PROPOSED")))
	return tasks
}

// shows tells whether one of Heed's comments on a task holds a text.
func (w team) shows(text string) func(*sandbox.Issue) bool {
	return func(task *sandbox.Issue) bool {
		return slices.ContainsFunc(task.CommentsBy(w.App.Login), func(c *sandbox.Comment) bool { return strings.Contains(mark.Visible(c.Body()), text) })
	}
}

// told tells whether a task has its card and a receipt.
func (w team) told(task *sandbox.Issue) bool { return len(task.CommentsBy(w.App.Login)) >= 2 }

// toldOnce checks, once the queue has caught up, that each task has its halt, its card and one receipt.
func (w team) toldOnce(heed *e2e.Process, tasks []*sandbox.Issue) {
	w.t.Helper()
	w.await(soon, "each halt has a receipt", each(tasks, w.told))
	// On a busy machine, frequent polls keep the queue from ever being empty.
	told := time.Now()
	w.await(soon, "the jobs that were due have run", func() bool {
		elapsed, r := time.Since(told), w.readiness(heed)
		return r.JobsDue == 0 || time.Duration(r.OldestJobAge+1)*time.Second < elapsed
	})
	for _, task := range tasks {
		assert.True(w.t, isHalted(task), "#%d is halted", task.Number)
		assert.Len(w.t, task.CommentsBy(w.App.Login), 2, "Heed's comments on #%d", task.Number)
	}
}

func (w team) readiness(heed *e2e.Process) (r server.Readiness) {
	w.t.Helper()
	require.NoError(w.t, json.Unmarshal([]byte(heed.Get("/readyz")), &r))
	return r
}

func each(tasks []*sandbox.Issue, holds func(*sandbox.Issue) bool) func() bool {
	return func() bool {
		return !slices.ContainsFunc(tasks, func(task *sandbox.Issue) bool { return !holds(task) })
	}
}

func isHalted(task *sandbox.Issue) bool { return task.HasLabel(halted) }

func contradict(task *sandbox.Issue) *sandbox.Comment { return direct(task, "Export as PDF.") }

func direct(task *sandbox.Issue, summary string) *sandbox.Comment {
	return task.Comment("bob", fmt.Sprintf("## Founder Direction\n**Task:** #%d\n**Date:** 2027-01-04\n**Summary:** %s\n"+
		"**Impact:** Conflicts with criterion 1.\n**Action taken:** Halted.", task.Number, summary))
}

func postsComment(call sandbox.Call) bool {
	return call.Method == "POST" && strings.HasSuffix(call.Path, "/comments")
}
