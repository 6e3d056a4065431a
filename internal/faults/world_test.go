package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

const (
	halted     = "halt:contradiction"
	silent     = "audit:silent"
	inProgress = "state:in-progress"
	criteria   = "## Acceptance criteria\n- [ ] CSV export"

	// moment is long enough for all that a webhook leads to.
	moment = 5 * time.Second
	// sweep is long enough for a poll, and all that it leads to.
	sweep = 2 * time.Minute
)

// world is acme/api under Heed, where fay is the founder and the CoS, and bob and sam build.
type world struct {
	*rig.Rig
	t    *testing.T
	repo *sandbox.Repo
	log  strings.Builder
}

// newWorld lets each option change the world before the App is installed and the server started.
func newWorld(t *testing.T, options ...func(*world)) *world {
	t.Helper()
	t.Parallel()
	r, err := rig.New(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), sandbox.Options{Record: true})
	require.NoError(t, err)
	w := &world{Rig: r, t: t}
	w.repo = w.team("acme/api")
	w.Options.Log = zerolog.New(&w.log).Level(zerolog.InfoLevel)
	w.use(storetest.Options(t))
	for _, option := range options {
		option(w)
	}
	w.App.Install("acme")
	w.restart()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.log.String(), w.threads())
		}
	})
	w.pass(moment)
	return w
}

func polling(w *world) { w.Poll() }

func configured(yaml string) func(*world) {
	return func(w *world) { w.repo.Commit("fay", ".github/heed.yml", yaml) }
}

// patient keeps reminders to a slow CoS out of a test in which hours pass.
var patient = configured("halt_response: 1w")

// bothWays runs a test with webhooks and without.
func bothWays(t *testing.T, test func(*testing.T, *world), options ...func(*world)) {
	t.Parallel()
	t.Run("webhooks", func(t *testing.T) { test(t, newWorld(t, options...)) })
	t.Run("polling", func(t *testing.T) { test(t, newWorld(t, append(slices.Clip(options), polling)...)) })
}

func (w *world) team(name string) *sandbox.Repo {
	return w.GitHub.Repo(name).Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write).Grant("sam", sandbox.Write)
}

// unheard runs some acts that leave no webhook.
func (w *world) unheard(acts func()) {
	w.App.Mute()
	acts()
	w.App.Release()
	w.App.Hold()
}

// use stops the server, and gives it a database for its next start.
func (w *world) use(database store.Options) {
	require.NoError(w.t, w.Stop())
	w.Options.Settings.DataDir, w.Options.Settings.DatabaseURL = database.Dir, database.URL
	w.t.Cleanup(func() { assert.NoError(w.t, w.Stop()) })
}

func (w *world) restart() {
	w.t.Helper()
	require.NoError(w.t, w.Start(w.t.Context()))
}

func (w *world) pass(d time.Duration) {
	w.t.Helper()
	require.NoError(w.t, w.Pass(w.t.Context(), d))
}

// hear lets enough time pass for Heed to hear of an act and answer it.
func (w *world) hear() {
	w.t.Helper()
	if w.Options.Settings.Credentials.WebhookSecret == "" {
		w.pass(30 * time.Second)
	}
	w.pass(moment)
}

func (w *world) jump(d time.Duration) {
	w.t.Helper()
	require.NoError(w.t, w.Jump(w.t.Context(), d))
	w.pass(moment)
}

func (w *world) readiness() server.Readiness {
	readiness, err := w.Server.Readiness(w.t.Context())
	require.NoError(w.t, err)
	return readiness
}

// proposed opens some tasks.
func (w *world) proposed(repo *sandbox.Repo, n int) (tasks []*sandbox.Issue) {
	for i := range n {
		tasks = append(tasks, repo.Open("fay", fmt.Sprint("Export ", i), criteria, "state:proposed"))
	}
	w.hear()
	return tasks
}

// task is a task that bob has begun.
func (w *world) task() *sandbox.Issue {
	w.t.Helper()
	task := w.proposed(w.repo, 1)[0]
	task.Comment("sam", "## Skeptic Review\n**Verdict:** pass")
	task.Assign("fay", "bob")
	task.Comment("fay", "/heed move in progress")
	w.hear()
	require.Equal(w.t, []string{inProgress}, task.Labels())
	return task
}

func (w *world) haltedTask() *sandbox.Issue {
	w.t.Helper()
	task := w.task()
	contradict(task)
	w.hear()
	require.True(w.t, task.HasLabel(halted))
	return task
}

func contradict(task *sandbox.Issue) *sandbox.Comment {
	return task.Comment("bob", fmt.Sprintf("## Founder Direction\n**Task:** #%d\n**Date:** 2027-01-04\n**Summary:** Export as PDF.\n"+
		"**Impact:** Conflicts with criterion 1.\n**Action taken:** Halted.", task.Number))
}

func resolve(task *sandbox.Issue) {
	task.Comment("fay", "## Resolution\n**Decision:** proceed\n**Rationale:** CSV stays.\n**Requirement audit:** It stands.")
}

func isCard(c *sandbox.Comment) bool {
	key, _, _ := mark.Read(c.Body())
	return key == store.CardKey
}

// card is the task's one card.
func (w *world) card(task *sandbox.Issue) *sandbox.Comment {
	w.t.Helper()
	cards := slices.DeleteFunc(task.CommentsBy(w.App.Login), func(c *sandbox.Comment) bool { return !isCard(c) })
	require.Len(w.t, cards, 1, "cards on #%d", task.Number)
	return cards[0]
}

// receipts is what Heed has said on a task, apart from its card.
func (w *world) receipts(task *sandbox.Issue) (texts []string) {
	for _, c := range slices.DeleteFunc(task.CommentsBy(w.App.Login), isCard) {
		texts = append(texts, mark.Visible(c.Body()))
	}
	return texts
}

// digest is a repository's one digest.
func (w *world) digest(repo *sandbox.Repo) *sandbox.Issue {
	w.t.Helper()
	digests := slices.DeleteFunc(repo.Issues(), func(i *sandbox.Issue) bool { return i.Author() != w.App.Login })
	require.Len(w.t, digests, 1, "digests")
	return digests[0]
}

// haltedOnce checks that each task has its halt and one receipt.
func (w *world) haltedOnce(tasks ...*sandbox.Issue) {
	w.t.Helper()
	for _, task := range tasks {
		require.Contains(w.t, task.Labels(), halted, "#%d", task.Number)
		require.Len(w.t, w.receipts(task), 1, "#%d", task.Number)
		require.Contains(w.t, mark.Visible(w.card(task).Body()), "H1", "#%d", task.Number)
	}
}

// clears checks that a Resolution ends a task's halt, with one receipt.
func (w *world) clears(task *sandbox.Issue) {
	w.t.Helper()
	before := len(w.receipts(task))
	resolve(task)
	w.hear()
	require.NotContains(w.t, task.Labels(), halted)
	require.Len(w.t, w.receipts(task), before+1)
}

func count(tasks []*sandbox.Issue, label string) (n int) {
	for _, task := range tasks {
		if task.HasLabel(label) {
			n++
		}
	}
	return n
}

// threads shows the first few threads, for a test that has failed.
func (w *world) threads() string {
	var text strings.Builder
	issues := w.repo.Issues()
	for _, issue := range issues[:min(len(issues), 3)] {
		fmt.Fprintf(&text, "\n#%d %v\n", issue.Number, issue.Labels())
		for _, e := range issue.Timeline() {
			if e.Comment != nil {
				e.Label = fmt.Sprintf("%.200q", e.Comment.Body())
			}
			fmt.Fprintln(&text, e.At.Format(time.TimeOnly), e.By, e.Kind, e.Label)
		}
	}
	return text.String()
}
