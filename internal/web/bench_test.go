package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/sandbox"
	"heed/internal/store"
)

// crowd fills the store with 5,000 copies of tasks that went through real rulings. Two in five
// wait for someone, which no team would bear, and the first 100 are one goal's lanes. It returns that goal.
func (w *world) crowd() *sandbox.Issue {
	goal := w.approve(w.api, "Self-serve billing", charter, "goal")
	begin := func() *sandbox.Issue { return w.begin(w.api, "Export", "bob") }
	settled := func(finding string, took time.Duration) *sandbox.Issue {
		task := begin()
		w.contradict(task, "bob", "Export as PDF instead, as the auditors will not take CSV.")
		w.pass(took)
		w.resolve(task, "proceed", finding)
		return task
	}
	silent := begin()
	w.pass(5 * time.Hour)
	done, halted, asked, directed := settled("stale", time.Hour), begin(), begin(), begin()
	w.say(done, "bob", "## Evidence\nhttps://ci.example.test/run/1 passes")
	w.say(done, "fay", "/heed move done")
	w.contradict(halted, "bob", "Export as PDF instead, as the auditors will not take CSV.")
	w.say(asked, "bob", question)
	w.clarify(directed, "bob", "Name each file after its month.")
	models := []*sandbox.Issue{silent, halted, asked, directed, done, done, settled("incomplete", time.Minute), begin(), w.approve(w.api, "Export", criteria), w.propose(w.api, "Export", criteria)}

	ctx := w.t.Context()
	repos, err := w.Server.Store.Read().Repos(ctx)
	require.NoError(w.t, err)
	verbs := []string{"Export", "Reconcile", "Archive", "Send reminders for overdue", "Search", "Retry failed", "Redact personal data from"}
	nouns := []string{"invoices", "refunds", "payouts", "credit notes", "the audit log", "subscriptions", "tax reports", "webhook deliveries", "receipts"}
	require.NoError(w.t, w.Server.Store.Write(ctx, func(tx *store.Tx) error {
		for m, model := range models {
			thread, _, err := tx.Thread(ctx, protocol.Key{Repo: repos[0].ID, Number: model.Number})
			require.NoError(w.t, err)
			history, err := tx.History(ctx, thread.Task.Key, 0, 100)
			require.NoError(w.t, err)
			for i := m; i < 5000; i += len(models) {
				copied := thread
				task := &copied.Task
				task.Key, task.Title = protocol.Key{Repo: repos[i/4000].ID, Number: 100 + i}, verbs[i%len(verbs)]+" "+nouns[i%len(nouns)]
				if task.Builder.Login != "" {
					task.Builder.Login = fmt.Sprint("builder-", i%23)
				}
				if i < 100 {
					task.Parent = protocol.Key{Repo: repos[0].ID, Number: goal.Number}
					require.NoError(w.t, tx.SetLinks(ctx, task.Key, store.LaneOf, []protocol.Key{task.Parent}))
				}
				require.NoError(w.t, tx.SaveThread(ctx, copied))
				for _, logged := range history {
					// Each halt takes its own time, over eleven weeks.
					entry, back := logged.Entry, time.Duration(i*i%77)*24*time.Hour
					entry.Source.At = entry.Source.At.Add(-back)
					switch o := entry.Outcome.(type) {
					case protocol.Settled:
						o.Raised = o.Raised.Add(-time.Duration(i) * time.Second)
						entry.Outcome = o
					case protocol.Audited:
						o.Owes = task.Builder
						entry.Outcome = o
					}
					require.NoError(w.t, tx.Append(ctx, task.Key, entry, nil))
				}
			}
		}
		return nil
	}))
	return goal
}

// crowdedPages names each page at its largest.
func crowdedPages(goal *sandbox.Issue) [][2]string {
	return [][2]string{
		{"needs", "/"},
		{"board", "/board"},
		{"builder", "/board?builder=builder-7"},
		{"last-page", "/board?state=in_progress&page=31"},
		{"lanes", fmt.Sprint("/board?goal=acme/api%23", goal.Number)},
		{"goal", fmt.Sprint("/tasks/acme/api/", goal.Number)},
		{"task", "/tasks/acme/api/1104"},
		{"health", "/health"},
	}
}

// BenchmarkPages asks for each page over loopback, with 5,000 tasks. No page is cached, so one costs the same after a change.
func BenchmarkPages(b *testing.B) {
	w := newWorld(b)
	pages := crowdedPages(w.crowd())
	v := w.signIn("fay")
	for _, page := range pages {
		b.Run(page[0], func(b *testing.B) {
			var got answer
			for b.Loop() {
				got = v.get(page[1])
			}
			require.Equal(b, http.StatusOK, got.StatusCode)
			b.ReportMetric(float64(len(got.body))/1000, "kB")
		})
	}
}
