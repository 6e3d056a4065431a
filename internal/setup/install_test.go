package setup_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/config"
	"heed/internal/manifest"
	"heed/internal/sandbox"
)

func TestTheWholeStoryWithNoWebhook(t *testing.T) {
	w := newTeam(t)
	w.Poll()
	w.start()
	task := w.repo.Open("fay", "Export invoices", criteria, "state:proposed")
	shows := func(labels ...string) {
		t.Helper()
		w.beat()
		require.ElementsMatch(t, labels, task.Labels())
	}
	shows("state:proposed")
	task.Comment("fay", "/heed move skeptic review")
	shows("state:skeptic-review")
	task.Comment("sam", "## Skeptic Review\n**Verdict:** pass")
	task.Comment("fay", "/heed move approved")
	shows("state:approved")
	task.Assign("fay", "bob")
	task.Label("fay", "state:in-progress")
	shows("state:in-progress")
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Export", Body: "Closes #1", Files: sandbox.Files{"export.go": "csv"}})
	check := func() string {
		run, _ := pull.Check("heed/protocol")
		return run.Conclusion
	}
	shows("state:in-progress")
	assert.Equal(t, "success", check())

	task.Comment("bob", contradiction)
	shows("state:in-progress", "halt:contradiction")
	assert.Equal(t, "failure", check())
	task.Unlabel("bob", "halt:contradiction")
	shows("state:in-progress", "halt:contradiction")
	task.Edit("fay", strings.Replace(criteria, "CSV", "PDF", 1))
	task.Comment("fay", "## Resolution\n**Decision:** update\n**Rationale:** Customers ask for PDF.\n**Requirement audit:** stale")
	shows("state:in-progress")
	assert.Equal(t, "success", check())

	task.Comment("bob", "## Evidence\nhttps://ci.test/run/1 passes")
	task.Comment("fay", "/heed move verified")
	shows("state:verified")
	pull.Merge("fay")
	shows("state:done")
	assert.False(t, task.IsOpen())
	assert.Empty(t, w.App.Deliveries())
}

func TestPollsAreFrequentUnlessWebhooksArrive(t *testing.T) {
	w := newTeam(t)
	w.Options.Settings.SyncIntervalGiven = false
	pollsAMinute := func() (polls int) {
		w.pass(2 * time.Minute)
		w.GitHub.ResetCounts()
		w.pass(time.Minute)
		for _, e := range w.GitHub.Exchanges() {
			if strings.HasSuffix(e.Path, "/issues/comments") {
				polls++
			}
		}
		return polls
	}
	w.App.Mute()
	w.start()
	assert.Equal(t, 6, pollsAMinute(), "a stored secret is no webhook")
	w.App.Hold()
	assert.Equal(t, 6, pollsAMinute(), "nor is an address to which nothing was ever sent")
	w.repo.Open("fay", "News", "")
	assert.Equal(t, 1, pollsAMinute(), "a webhook that is added needs no restart")
	w.App.DeliverTo(http.NotFoundHandler())
	w.repo.Open("fay", "Lost", "")
	assert.Equal(t, 6, pollsAMinute(), "deliveries fail")
}

func TestInstallingOnTwoThousandOldIssues(t *testing.T) {
	w := newTeam(t)
	var halted, working *sandbox.Issue
	for i := range 2000 {
		seed := sandbox.Seed{By: "fay", Title: fmt.Sprint("Old ", i), Body: criteria, At: w.Clock.Now().AddDate(-1, 0, 0).Add(time.Duration(i) * time.Hour), Closed: i%3 == 2}
		if i%10 == 0 {
			seed.Labels, seed.Assignees = []string{[]string{"state:in-progress", "state:proposed"}[i/10%2]}, []string{"bob"}
		}
		if i%4 == 0 {
			seed.Comments = []sandbox.Remark{{By: "bob", Body: "On it."}}
		}
		if i == 0 {
			seed.Comments = append(seed.Comments, sandbox.Remark{By: "bob", Body: contradiction})
		}
		if issue := w.repo.Seed(seed); i == 0 {
			halted = issue
		} else if i == 40 {
			working = issue
		}
	}
	// written counts the writes to each old issue.
	written := func() map[int]int {
		counts := map[int]int{}
		for _, e := range w.writes() {
			var number int
			if _, err := fmt.Sscanf(e.Path, "/repos/acme/api/issues/%d", &number); err == nil && number <= 2000 {
				counts[number]++
			}
		}
		return counts
	}

	w.start()
	w.pass(time.Minute)
	t.Logf("installing: %+v", w.GitHub.Counts())
	assert.Empty(t, written())
	assert.Less(t, w.GitHub.Counts().Charged, 200, "only the labelled issues that have comments are read")
	for _, words := range []string{"only observing", "halt:contradiction", "mode: enforce"} {
		assert.Contains(t, w.digest(), words)
	}

	w.GitHub.ResetCounts()
	w.repo.Commit("fay", config.Path, "mode: enforce\n")
	w.pass(time.Minute)
	t.Logf("switching on: %+v", w.GitHub.Counts())
	assert.NotContains(t, w.digest(), "only observing")
	assert.ElementsMatch(t, []string{"state:in-progress", "halt:contradiction"}, halted.Labels())
	assert.Len(t, written(), 1, "only the unresolved contradiction is written to")
	assert.Less(t, w.GitHub.Counts().Charged, 200)

	working.Edit("bob", "Something else")
	w.beat()
	assert.True(t, working.HasLabel("halt:definition"), "the text at adoption counts as approved")
}

// Metadata is left out: GitHub gives it to every App.
func TestEveryPermissionIsNeeded(t *testing.T) {
	// works reports whether a team's CoS can halt a task, and so block its pull request in the merge queue.
	works := func(t *testing.T, permissions map[string]string) bool {
		w := newTeam(t)
		w.GitHub.Team("acme/leads", "sam")
		w.repo.Commit("fay", config.Path, "roles: {cos: [acme/leads]}\n")
		w.App.Install("acme").Accept(permissions)
		w.start()
		task := w.repo.Open("fay", "Export", criteria, "state:proposed")
		task.Comment("sam", "/heed move breakdown")
		pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Export", Body: "Closes #1", Files: sandbox.Files{"export.go": "csv"}})
		w.beat()
		group := w.repo.Enqueue("fay", pull)[0]
		w.beat()
		run, _ := w.repo.Check(group, "heed/protocol")
		return task.HasLabel("state:breakdown") && run.Conclusion == "failure"
	}
	all := map[string]string{}
	for _, p := range manifest.Load().Permissions {
		all[p.Name] = p.Level
	}
	require.True(t, works(t, all))
	delete(all, "metadata")
	for name, level := range all {
		t.Run(name, func(t *testing.T) {
			fewer := maps.Clone(all)
			if delete(fewer, name); level == "write" {
				fewer[name] = "read"
			}
			assert.False(t, works(t, fewer))
		})
	}
}

func TestAnOwnersSettingsAndTeams(t *testing.T) {
	w := newTeam(t)
	leads := w.GitHub.Team("acme/leads", "sam")
	web := w.GitHub.Repo("acme/web").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write).GrantTeam(leads, sandbox.Write)
	owner := w.GitHub.Repo("acme/.github")
	owner.Commit("fay", config.Path, "roles: {cos: [acme/leads]}\nlabels: {breakdown: planning}\n")
	web.Commit("fay", config.Path, "labels: {breakdown: shaping}\n")
	w.start()
	move := func(repo *sandbox.Repo, by string) []string {
		task := repo.Open("fay", "Export", criteria, "state:proposed")
		task.Comment(by, "/heed move breakdown")
		w.beat()
		return task.Labels()
	}
	assert.Equal(t, []string{"planning"}, move(w.repo, "sam"))
	assert.Equal(t, []string{"shaping"}, move(web, "sam"), "the override wins, and the owner's other keys stay")
	assert.Equal(t, []string{"state:proposed"}, move(web, "bob"))

	leads.Remove("sam")
	w.pass(time.Minute)
	assert.Equal(t, []string{"state:proposed"}, move(w.repo, "sam"))
	owner.Commit("fay", config.Path, "roles: {cos: [bob]}\n")
	w.beat()
	assert.Equal(t, []string{"state:breakdown"}, move(w.repo, "bob"))
}
