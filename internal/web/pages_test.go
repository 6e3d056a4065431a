package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol/protocoltest"
	"heed/internal/sandbox"
)

func assertInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}

func TestNeedsYouPutsTheMostUrgentFirst(t *testing.T) {
	w := newWorld(t)
	v := w.signIn("fay")
	assert.Contains(t, v.get("/").text(), "Nothing needs you")

	w.begin(w.api, "Quiet work", "bob")
	w.pass(5 * time.Hour)
	w.clarify(w.begin(w.api, "Directed work", "bob"), "bob", "Name the file after the month.")
	w.say(w.begin(w.api, "Open question", "bob"), "bob", question)
	newer, older := w.begin(w.api, "Newer halt", "bob"), w.begin(w.payroll, "Older halt", "wren")
	w.approve(w.payroll, "Builds on it", criteria+fmt.Sprintf("\nDepends on: #%d", older.Number))
	direction := w.contradict(older, "wren", "Export as PDF instead.")
	w.pass(90 * time.Minute)
	w.say(newer, "bob", "/heed halt the staging database is gone")

	page := v.get("/")
	assertInOrder(t, page.text(), "(5) Needs you", "2 tasks are halted", "Across 2 repositories",
		"Older halt", "Contradiction H1", "1h 30m overdue", "Export as PDF instead.", "Approved criteria, revision 1", "Invoices export as CSV",
		"Newer halt", "the staging database is gone", "1 task waits for a contradiction upstream",
		"Open question", "Which bank", "The one we have.", "Directed work", "after the month", "/heed ack D1", "Quiet work", "No report from bob", "/heed snooze")
	assert.Contains(t, page.body, `href="`+direction.URL()+`"`)
}

// paste fills in the first text that Needs you offers.
func paste(t *testing.T, v visitor) string {
	offered := v.get("/").find(t, `(?s)class="paste">(.*?)</`)
	return regexp.MustCompile(`<[^>]*>`).ReplaceAllStringFunc(offered, func(blank string) string {
		if strings.Contains(blank, "proceed") {
			return "proceed"
		}
		return "It stands."
	})
}

func TestTheTextOfferedToAFounderEndsTheItem(t *testing.T) {
	for name, team := range map[string]struct{ config, builder string }{
		"a login each":       {"", "bob"},
		"she raised it":      {"", "fay"},
		"agents share hers":  {"agents:\n  - {name: mason, login: fay, role: builder}\n  - {name: atlas, login: fay, role: cos}\n", "fay"},
		"another is the CoS": {"roles: {founders: [fay], cos: [sam]}\n", "bob"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			task, goal, v := w.begin(w.api, "Export", "bob"), w.propose(w.api, "Billing", charter, "goal"), w.signIn("fay")
			w.api.Commit("fay", ".github/heed.yml", "mode: enforce\n"+team.config)
			w.pass(time.Minute)
			for _, raise := range []func(){
				func() { w.contradict(task, team.builder, "PDF instead.") },
				func() { w.say(task, team.builder, question) },
				func() { w.clarify(task, team.builder, "Name it by month.") },
				func() { w.say(goal, "sam", "## Skeptic Review\n**Verdict:** pass"); task = goal },
				func() { w.say(task, "fay", "From: founder\n\n/heed stop the launch is off") },
			} {
				raise()
				require.NotContains(t, v.get("/").text(), "Nothing needs you")
				w.say(task, "fay", paste(t, v))
				require.Contains(t, v.get("/").text(), "Nothing needs you")
			}
		})
	}
}

func TestACharterThatNeedsNoReviewWaitsForTheFounder(t *testing.T) {
	w := newWorld(t)
	goal, v := w.propose(w.api, "Billing", charter, "goal"), w.signIn("fay")
	w.say(goal, "fay", "/heed move skeptic review")
	for _, gate := range []bool{false, true, false} {
		w.api.Commit("fay", ".github/heed.yml", fmt.Sprintf("gates: {skeptic_review: %t}\n", gate))
		w.pass(time.Minute)
		require.Equal(t, gate, strings.Contains(v.get("/").text(), "Nothing needs you"))
	}
	w.say(goal, "fay", paste(t, v))
	assert.True(t, goal.HasLabel("state:approved"))
	assert.Contains(t, v.get("/").text(), "Nothing needs you")
}

func TestNeedsYouSaysWhereHeedDoesNotEnforce(t *testing.T) {
	w := newWorld(t)
	w.contradict(w.begin(w.api, "Export", "bob"), "bob", "PDF instead.")
	v := w.signIn("fay")
	w.api.Commit("fay", ".github/heed.yml", "mode: observe\n")
	w.payroll.Commit("fay", ".github/heed.yml", "review_cycle: soon\n")
	w.pass(time.Minute)
	assertInOrder(t, v.get("/").text(), "1 task is halted", "only observes acme/api", "cannot use the heed.yml of acme/payroll")

	w.api.Archive("fay")
	w.pass(time.Minute)
	assert.Contains(t, v.get("/").text(), "Nothing needs you")
}

func TestAnOwnersStopIsShownOnceAndQuotedOnlyToThoseWhoMayReadIt(t *testing.T) {
	w := newWorld(t)
	own := w.GitHub.Repo("acme/.github").Private().Grant("fay", sandbox.Admin)
	w.restart()
	w.say(own.Open("fay", "Incident", ""), "fay", "/heed stop a key has leaked")

	assert.Equal(t, 1, strings.Count(w.signIn("fay").get("/").text(), "a key has leaked"))
	page := w.signIn("bob").get("/")
	assertInOrder(t, page.text(), "A founder has stopped work", "all of the owner's repositories")
	assert.NotRegexp(t, `leaked|Incident|\.github`, page.body)
}

func TestPeopleSeeOnlyWhereTheyHoldARole(t *testing.T) {
	w := newWorld(t)
	hidden := w.begin(w.payroll, "Secret salaries", "wren")
	goal := w.approve(w.payroll, "Secret goal", charter, "goal")
	task := w.approve(w.api, "Export", criteria+fmt.Sprintf("\nDepends on: acme/payroll#%d\nGoal: acme/payroll#%d", hidden.Number, goal.Number))
	moved := w.propose(w.api, "Secret move", criteria)
	formerly := fmt.Sprint("/tasks/acme/api/", moved.Number)
	moved.Transfer("fay", w.payroll)
	w.contradict(hidden, "wren", "Secret raise.")
	bob, fay, story := w.signIn("bob"), w.signIn("fay"), fmt.Sprint("/tasks/acme/api/", task.Number)

	assert.Contains(t, fay.get(story).text(), "Secret salaries")
	assert.Contains(t, fay.get(formerly).text(), "Secret move")
	for _, path := range []string{"/", "/live", "/board", "/health", story} {
		page := bob.get(path)
		assert.Equal(t, http.StatusOK, page.StatusCode, path)
		assert.NotRegexp(t, "Secret|payroll|wren", page.body, path)
	}
	assert.Contains(t, bob.get("/health").text(), "0 Directions")
	absent := bob.get("/tasks/acme/none/1")
	for _, path := range []string{"/tasks/acme/payroll/1", formerly, "/board?repo=acme/payroll", "/health?repo=acme/payroll", fmt.Sprint("/board?goal=acme/payroll%23", goal.Number)} {
		page := bob.get(path)
		assert.Equal(t, []any{http.StatusNotFound, absent.body}, []any{page.StatusCode, page.body}, path)
	}
	for _, path := range []string{"/", "/board", "/health"} {
		assert.Contains(t, w.signIn("rita").get(path).text(), "You hold no role", "read access is no role")
	}

	w.api.Grant("bob", sandbox.Read)
	w.pass(time.Minute)
	assert.Equal(t, http.StatusNotFound, bob.get(story).StatusCode)
}

const charter = "## Outcome\nBilling runs itself.\n\n## Gates\n- [ ] Invoices go out unattended\n- [ ] Refunds need no engineer\n"

func TestTheBoardFilters(t *testing.T) {
	w := newWorld(t)
	goal := w.approve(w.api, "Self-serve billing", charter, "goal")
	lane := w.approve(w.api, "Send invoices", criteria+fmt.Sprint("\nGoal: #", goal.Number))
	w.say(lane, "fay", protocoltest.Dispatch("bob", "invoices/**", "none"))
	w.say(lane, "bob", protocoltest.Ack(1))
	w.contradict(w.begin(w.payroll, "Pay people", "wren"), "wren", "Weekly instead.")
	w.begin(w.payroll, "File taxes", "wren")
	w.propose(w.api, "An idea", "")
	w.propose(w.api, "Deleted", "").Delete("fay")
	w.say(w.propose(w.api, "Released", ""), "fay", "/heed release")
	v := w.signIn("fay")

	byGoal := "goal=" + url.QueryEscape(fmt.Sprint("acme/api#", goal.Number))
	for query, want := range map[string][]string{
		"":                              {"An idea", "Self-serve billing", "Pay people", "File taxes", "Send invoices"},
		"repo=ACME/payroll":             {"Pay people", "File taxes"},
		"builder=bob":                   {"Send invoices"},
		"show=halted":                   {"Pay people"},
		"state=proposed&page=x":         {"An idea"},
		byGoal:                          {"Send invoices"},
		"repo=acme/payroll&builder=bob": nil,
		"builder=%00%ff'&show=rank":     nil,
		"state=done&page=2147483647":    nil,
	} {
		page := v.get("/board?" + query)
		require.Equal(t, http.StatusOK, page.StatusCode, query)
		var titles []string
		for _, tile := range regexp.MustCompile(`<li class="tile[^>]*>\s*<a[^>]*>([^<]*)`).FindAllStringSubmatch(page.body, -1) {
			titles = append(titles, tile[1])
		}
		assert.Equal(t, want, titles, query)
	}
	page := v.get("/board?" + byGoal)
	assertInOrder(t, page.text(), "Gates", "open Invoices go out unattended", "Lanes", "Send invoices", "bob, generation 1", "invoices/**", "A report from bob")
	assert.Contains(t, page.body, fmt.Sprintf(`<th scope="row"><a href="/tasks/acme/api/%d"`, lane.Number))
}

func TestATasksStoryShowsItsRevisionsAsDiffs(t *testing.T) {
	w := newWorld(t)
	task := w.begin(w.api, "Export", "bob")
	direction := w.contradict(task, "bob", "PDF instead.")
	w.pass(24 * time.Hour)
	task.Edit("fay", strings.Replace(criteria, "CSV", "PDF", 1))
	w.resolve(task, "update", "stale")

	page := w.signIn("bob").get(fmt.Sprint("/tasks/acme/api/", task.Number))
	assertInOrder(t, page.text(), "Work may go on", "Approved criteria, revision 2", "Timeline", "Wed 6 Jan", "Revision 1 approved",
		"H1 raised by bob", "PDF instead.", "Thu 7 Jan", "Revision 2 approved", "H1 resolved by fay", "stale")
	assert.Regexp(t, `<del>-[^<]*CSV</del><ins>&#43;[^<]*PDF</ins>`, page.body)
	assert.Contains(t, page.body, `href="`+direction.URL()+`"`)
}

func TestALongStoryIsPagedWithoutLoss(t *testing.T) {
	w := newWorld(t)
	task := w.begin(w.api, "Export", "bob")
	const reports = 160
	for i := range reports {
		task.Comment("bob", fmt.Sprintf("## Status Update\nReport %d.", i))
	}
	w.pass(time.Minute)
	v, path := w.signIn("fay"), fmt.Sprint("/tasks/acme/api/", task.Number)
	latest := v.get(path)
	earlier := v.get(path + latest.find(t, `rel="prev" href="([^"#]+)`))
	var all []string
	for i := range reports {
		all = append(all, fmt.Sprintf("Report %d.", i))
	}
	assert.Equal(t, all, regexp.MustCompile(`Report \d+\.`).FindAllString(earlier.text()+latest.text(), -1))
}

func TestHealthCountsByWeek(t *testing.T) {
	w := newWorld(t)
	v := w.signIn("fay")
	assert.Contains(t, v.get("/health").text(), "No direction has been recorded")

	task := w.begin(w.api, "Export", "bob")
	w.clarify(task, "bob", "Name it by month.")
	w.say(task, "fay", "/heed ack")
	halt := func(took time.Duration, finding string) {
		w.contradict(task, "bob", "PDF instead.")
		w.pass(took)
		w.resolve(task, "proceed", finding)
	}
	halt(10*time.Minute, "It stands.")
	halt(30*time.Minute, "It stands.")
	w.pass(7 * 24 * time.Hour)
	halt(2*time.Hour, "It was misunderstood.")

	page := w.signIn("fay").get("/health")
	assertInOrder(t, page.text(), "4 Directions", "75% Contradicted", "30m Median halt", "1 Silence Audits",
		"It was incomplete0", "It was misunderstood1", "It was stale0", "It stands2", "Silence per builder", "bob1")
	assertInOrder(t, page.body, `aria-label="Directions per week.`, "Week of 4 Jan: 3. Week of 11 Jan: 1.",
		"Week of 28 Dec: no directions. Week of 4 Jan: 67%, 2 of 3. Week of 11 Jan: 100%, 1 of 1.", "Week of 4 Jan: 20m, at worst 30m. Week of 11 Jan: 2h")
}

func TestALiveRequestWaitsForAChangeThatItsReaderMaySee(t *testing.T) {
	w := newWorld(t)
	task, hidden := w.begin(w.api, "Export", "bob"), w.begin(w.payroll, "Salaries", "wren")
	v := w.signIn("bob")
	answers := make(chan answer)
	wait := func() {
		seen := v.get("/").find(t, `data-version="(\w+)"`)
		go func() { answers <- v.get("/live?seen=" + seen) }()
		require.NoError(t, w.Clock.BlockUntilContext(t.Context(), 1))
	}
	wait()
	w.contradict(hidden, "wren", "Weekly instead.")
	w.pass(15 * time.Second)
	assert.Equal(t, http.StatusNoContent, (<-answers).StatusCode)

	wait()
	w.contradict(task, "bob", "PDF instead.")
	assert.Contains(t, (<-answers).text(), "1 task is halted")
}

func TestAnOpenPageCostsTheSameQuotaForAnyNumberOfRepositories(t *testing.T) {
	w := newWorld(t)
	for i := range 20 {
		w.GitHub.Repo(fmt.Sprint("acme/service-", i)).Private().Grant("fay", sandbox.Admin)
	}
	w.GitHub.Repo("acme/site").Public().Grant("sam", sandbox.Admin).Commit("sam", ".github/heed.yml", "roles: {founders: [fay]}\n")
	w.restart()
	v := w.signIn("fay")
	require.Contains(t, v.get("/").text(), "Across 23 repositories")

	w.pass(time.Minute)
	w.GitHub.ResetCounts()
	w.pass(time.Hour)
	assert.Zero(t, w.GitHub.Counts(), "no page is open")
	v.get("/live")
	v.get("/live")
	assert.Equal(t, 3, w.GitHub.Counts().Charged)
}
