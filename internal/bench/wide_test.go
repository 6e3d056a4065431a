//go:build bench

package bench_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"heed/internal/api"
	"heed/internal/manifest"
	"heed/internal/sandbox"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

// features each set up something of a size, and then measure what can be done with it.
var features = []struct {
	name, unit string
	usual      int
	measure    func(w *survey, size int)
}{
	{"thread", "comments on a thread", 250, (*survey).thread},
	{"repos", "repositories, five tasks each", 20, (*survey).repos},
	{"backlog", "tasks in a repository", 100, (*survey).backlog},
	{"goal", "lanes of a goal", 10, (*survey).goal},
}

func TestWide(t *testing.T) {
	heading("Measure", "Usual size: time", "server's CPU", "calls, charged, writes", "Ten times: time", "server's CPU", "calls, charged, writes")
	for _, feature := range features {
		t.Run(feature.name, func(t *testing.T) {
			var sizes []*survey
			for _, size := range []int{feature.usual, 10 * feature.usual} {
				w := &survey{world: newWorld(t)}
				w.Env = append(w.Env, "HEED_SYNC_INTERVAL=1h", "GH_TOKEN="+w.GitHub.Token(cos))
				feature.measure(w, size)
				w.stop()
				sizes = append(sizes, w)
			}
			row(fmt.Sprintf("**%d and %d %s**", feature.usual, 10*feature.usual, feature.unit), "", "", "", "", "", "")
			for i, usual := range sizes[0].rows {
				row(slices.Concat(usual, sizes[1].rows[i][1:])...)
			}
		})
	}
}

// survey is a world that keeps a row for each thing measured in it.
type survey struct {
	*world
	rows [][]string
}

// repeats is how many runs a median is taken of, where a thing can be done again.
const repeats = 5

// cost runs something some times, and keeps the median of each figure. It may start the server anew.
func (w *survey) cost(name string, times int, run func()) {
	var took, spent []time.Duration
	var calls, charged, writes []int
	for range times {
		w.GitHub.ResetCounts()
		heed, before := w.heed, time.Duration(0)
		if heed != nil {
			before = cpu(heed.Pid)
		}
		took = append(took, timed(run))
		if w.heed != heed {
			before = 0
		}
		counts := w.GitHub.Counts()
		spent = append(spent, cpu(w.heed.Pid)-before)
		calls, charged, writes = append(calls, counts.Calls), append(charged, counts.Charged), append(writes, counts.Writes)
	}
	w.rows = append(w.rows, []string{name, short(median(took)), short(median(spent)), fmt.Sprintf("%d, %d, %d", median(calls), median(charged), median(writes))})
}

// act is the cost of all that follows from an act's webhooks.
func (w *survey) act(name string, times int, act func()) {
	w.cost("Webhook: "+name, times, func() { act(); w.settle() })
}

// polled is the cost of starting, and of finding by a poll what happened while the server was down.
func (w *survey) polled(name string, act func()) {
	w.cost("Poll, with the start: "+name, 3, func() {
		w.heed.Kill()
		act()
		w.start()
	})
}

func (w *survey) cli(args ...string) {
	w.cost(fmt.Sprintf("CLI: `heed %s`", args[0]), repeats, func() { w.command(args) })
}

func (w *survey) command(args []string) {
	output, code := w.Run(args, "HEED_URL="+w.heed.URL)
	require.Zero(w.t, code, output)
}

func (w *survey) mcp(tool string, arguments map[string]any) {
	transport := &mcp.CommandTransport{Command: exec.Command(w.Binary(), "mcp")}
	transport.Command.Env = append(slices.Clip(w.Env), "HEED_URL="+w.heed.URL)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(w.t.Context(), transport, nil)
	require.NoError(w.t, err)
	defer session.Close()
	w.cost(fmt.Sprintf("MCP: `%s`", tool), repeats, func() {
		result, err := session.CallTool(w.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(w.t, err)
		require.False(w.t, result.IsError, "%+v", result.Content[0])
	})
}

func (w *survey) api(name, path string) {
	request, _ := http.NewRequest(http.MethodGet, w.heed.URL+api.Prefix+path, nil)
	request.Header.Set("Authorization", "Bearer "+w.GitHub.Token(cos))
	w.cost("API: "+name, repeats, func() { w.read(http.DefaultClient.Do(request)) }) //nolint:bodyclose // read closes it.
}

//nolint:bodyclose // read closes each.
func (w *survey) page(name, path string) {
	w.App.AddCallback(w.heed.URL + manifest.SignInPath)
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	consent := w.read(browser.Get(w.heed.URL + "/auth/login"))
	w.read(browser.PostForm(consent.String(), url.Values{"user": {cos}}))
	w.cost("Page: "+name, repeats, func() { require.Equal(w.t, path, w.read(browser.Get(w.heed.URL+path)).Path) })
}

// read takes a whole answer, which must be a 200, and returns where it came from.
func (w *survey) read(response *http.Response, err error) *url.URL {
	require.NoError(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	require.Equal(w.t, http.StatusOK, response.StatusCode, string(body))
	return response.Request.URL
}

// readTask reads a task through each interface.
func (w *survey) readTask(task *sandbox.Issue) {
	ref := fmt.Sprint("acme/api#", task.Number)
	w.cli("status", ref)
	w.mcp("brief", map[string]any{"task": ref})
	w.api("the task", fmt.Sprint("/repos/acme/api/tasks/", task.Number))
	w.page("the task", fmt.Sprint("/tasks/acme/api/", task.Number))
}

// readQueue reads all that waits through each interface.
func (w *survey) readQueue() {
	w.cli("queue", "acme")
	w.mcp("queue", nil)
	w.api("the queue", "/queue")
	w.page("what needs you", "/")
	w.page("the board", "/board")
	w.page("health", "/health")
}

func (w *survey) rebuild() {
	w.stop()
	fresh := storetest.Options(w.t)
	w.Env = append(w.Env, "HEED_DATA_DIR="+fresh.Dir, "HEED_DATABASE_URL="+fresh.URL)
	w.cost("Rebuild after a lost database", 1, func() { w.start() })
}

const report = "## Status Update\n**Summary:** The exporter streams its rows."

// thread has one record in every ten comments.
func (w *survey) thread(size int) {
	task := backlog(w.repo, 1, builder)[0]
	w.start()
	w.stop()
	w.App.Mute()
	for i := range size {
		task.Comment(builder, map[bool]string{true: report, false: chatter}[i%10 == 0])
	}
	w.cost("Catching up on all of them", 1, func() { w.start() })
	// A poll goes over the last seconds again, and here those would hold the whole thread.
	time.Sleep(store.Patience + 2*time.Second)
	w.start()
	w.act("an everyday comment", repeats, func() { task.Comment(builder, chatter) })
	w.act("a record", repeats, func() { task.Comment(builder, report) })
	w.polled("a record", func() { task.Comment(builder, report) })
	w.cli("gate", "acme/api#1")
	w.readTask(task)
	w.stop()
	w.cost("CLI: `heed gate`, the server down", repeats, func() { w.command([]string{"gate", "acme/api#1"}) })
	w.cli("replay", "acme/api#1")
	w.rebuild()
}

func (w *survey) repos(size int) {
	backlog(w.repo, 5, builder)
	for i := 1; i < size; i++ {
		backlog(w.newRepo(fmt.Sprint("service-", i)), 5, builder)
	}
	w.cost("First installation", 1, func() { w.start() })
	w.polled("nothing new", func() {})
	w.readQueue()
	w.rebuild()
}

func (w *survey) backlog(size int) {
	tasks := backlog(w.repo, size, builder, sandbox.Remark{By: builder, Body: chatter})
	w.cost("First installation", 1, func() { w.start() })
	w.act("a halt", repeats, func() {
		tasks[0].Comment(builder, fmt.Sprintf(direction, tasks[0].Number))
		tasks = tasks[1:]
	})
	w.act("a change to heed.yml", 1, func() { w.repo.Commit(founder, ".github/heed.yml", settings+"review_cycle: 8h\n") })
	w.polled("an everyday comment on every tenth", func() {
		for i := 0; i < len(tasks); i += 10 {
			tasks[i].Comment(builder, chatter)
		}
	})
	w.cli("tasks", "acme/api")
	w.readQueue()
	w.rebuild()
}

func (w *survey) goal(size int) {
	goal := w.repo.Seed(sandbox.Seed{By: founder, Title: "Billing", Body: definition, At: time.Now().Add(-time.Hour), Labels: []string{"goal", "state:in-progress"}})
	lanes := backlog(w.repo, size, builder)
	for _, lane := range lanes {
		goal.AddSubIssue(founder, lane)
	}
	w.cost("First installation", 1, func() { w.start() })
	w.act("a halt on a lane", 3, func() {
		lanes[0].Comment(builder, fmt.Sprintf(direction, lanes[0].Number))
		lanes = lanes[1:]
	})
	w.readTask(goal)
	w.act("a halt on the goal", 1, func() { goal.Comment(builder, fmt.Sprintf(direction, goal.Number)) })
}
