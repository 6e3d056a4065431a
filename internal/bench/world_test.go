//go:build bench

package bench_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"heed/internal/e2e"
	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

var extraEnv []string

func TestMain(m *testing.M) {
	flag.Func("env", "one more `NAME=value` for the server", func(s string) error { extraEnv = append(extraEnv, s); return nil })
	e2e.Main(m)
}

const (
	founder, cos, builder, skeptic = "fay", "cass", "bob", "sam"

	halted   = "halt:contradiction"
	settings = "mode: enforce\nroles:\n  founders: [fay]\n  cos: [cass]\n"
	// longest bounds each wait, so that a run stops by itself.
	longest = 5 * time.Minute

	definition = `## Objective
Customers can export their invoices from the billing page, one month or one year at a time, so that
their accountants no longer ask support for them. Support answers about forty such requests a week.

## Acceptance criteria
- [ ] Invoices export as CSV, with the columns of the billing page
- [ ] An export of 10,000 invoices takes under 5 seconds
- [ ] Only members with the billing role can export`
	chatter = "Pushed the first half of the exporter. The column order now follows the billing page, and the tests pass locally.\n\n" +
		"Next I will stream the rows, since the yearly export holds about 200 MB at its peak. No change to the plan."
	direction = "## Founder Direction\n**Task:** #%d\n**Date:** 2027-01-04\n**Summary:** Export as PDF.\n" +
		"**Impact:** Conflicts with criterion 1.\n**Action taken:** Halted."
)

// world is one installation. Its webhooks wait until it is told to deliver them.
type world struct {
	*e2e.Site
	t        *testing.T
	database store.Options
	repo     *sandbox.Repo
	heed     *e2e.Process
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, database: storetest.Options(t)}
	w.Site = e2e.NewSite(t, w.database)
	w.GitHub.SetLimits(sandbox.Limits{})
	w.Env = slices.Concat(w.Env, []string{"HEED_WRITES_PER_MINUTE=0", "HEED_SYNC_INTERVAL=1m"}, extraEnv)
	w.repo = w.newRepo("api")
	w.App.Mute()
	w.App.Install("acme")
	return w
}

func (w *world) newRepo(name string) *sandbox.Repo {
	repo := w.GitHub.Repo("acme/"+name).Grant(founder, sandbox.Admin).Grant(cos, sandbox.Maintain).Grant(builder, sandbox.Write).Grant(skeptic, sandbox.Write)
	repo.Commit(founder, ".github/heed.yml", settings)
	return repo
}

// backlog adds tasks that were in progress before Heed came.
func backlog(repo *sandbox.Repo, n int, assignee string, comments ...sandbox.Remark) (tasks []*sandbox.Issue) {
	for i := range n {
		tasks = append(tasks, repo.Seed(sandbox.Seed{
			By: founder, Title: fmt.Sprint("Export invoices, part ", i), Body: definition, At: time.Now().Add(-time.Hour),
			Labels: []string{"state:in-progress"}, Assignees: []string{assignee}, Comments: comments,
		}))
	}
	return tasks
}

// start stops the server if it runs, starts it, and waits until it has caught up.
func (w *world) start(env ...string) {
	w.stop()
	w.App.Mute()
	var working atomic.Bool
	defer w.GitHub.Observe(func(e sandbox.Exchange) { working.Store(working.Load() || e.Installation != 0) })()
	w.heed = w.Start(env...)
	w.await("the server starts its jobs", working.Load)
	w.await("the server catches up", func() bool {
		r := w.readiness()
		return r.Repos > 0 && r.JobsDue+r.ReposBehind+r.ThreadsBehind == 0
	})
	w.App.Hold()
}

func (w *world) stop() {
	if w.heed != nil {
		w.heed.Stop()
	}
}

// settle delivers what is pending, and waits until the server has nothing left to do.
func (w *world) settle() {
	for _, d := range w.App.Pending() {
		w.deliver(w.heed.URL, d)
	}
	w.await("the queue empties", func() bool { r := w.readiness(); return r.JobsDue+r.ThreadsBehind == 0 })
}

func (w *world) readiness() (r server.Readiness) {
	require.NoError(w.t, json.Unmarshal([]byte(w.heed.Get("/readyz")), &r))
	return r
}

// await asks less often as it goes on, so that asking stays a small part of what is measured.
func (w *world) await(what string, holds func() bool) {
	w.t.Helper()
	for began := time.Now(); !holds(); time.Sleep(time.Millisecond + time.Since(began)/30) {
		require.Less(w.t, time.Since(began), longest, what)
	}
}

var hooks = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}, Timeout: time.Minute}

// deliver hands a webhook over with no delay on the way.
func (w *world) deliver(to string, d *sandbox.Delivery) {
	request, _ := http.NewRequest(http.MethodPost, to+server.HookPath, bytes.NewReader(d.Payload))
	request.Header = d.Header()
	response, err := hooks.Do(request)
	if assert.NoError(w.t, err) {
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		assert.Equal(w.t, 2, response.StatusCode/100, response.Status)
	}
}

// comment posts a comment, and returns its webhook. Any others that are pending are forgotten.
func (w *world) comment(task *sandbox.Issue, by, body string) *sandbox.Delivery {
	task.Comment(by, body)
	pending := w.App.Pending()
	i := slices.IndexFunc(pending, func(d *sandbox.Delivery) bool { return gjson.GetBytes(d.Payload, "sender.login").Str == by })
	require.GreaterOrEqual(w.t, i, 0)
	return pending[i]
}
