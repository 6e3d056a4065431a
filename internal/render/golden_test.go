package render_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/render"
	"heed/internal/view"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got, "if the change is meant, run go test -update")
}

var pdfBody = strings.Replace(issueBody, "CSV", "PDF", 1)

// stories between them lead to every outcome that the rules tell.
var stories = map[string]func() *thread{
	"lifecycle": func() *thread {
		return newThread(42, "Export invoices", "Customers want it.").
			post("mason", "/heed move proposed").card().
			post("atlas", "/heed move done").
			edit("atlas", issueBody).post("atlas", "/heed move skeptic review").card().
			post("quinn", passed).card().
			post("atlas", "/heed move approved").card().
			post("atlas", "/heed assign mason\n/heed move in_progress").card().
			close("mason").post("mason", "/heed move verified").
			post("mason", handoff).card().
			post("atlas", "/heed move verified").card().
			post("atlas", "/heed move done").card()
	},
	"contradiction": func() *thread {
		return invoices().started().
			post("mason", direction("contradiction", "Export invoices as PDF instead of CSV.")).card().
			unlabel("mason", "halt:contradiction").push("9fceb02d0ae598e95dc970b74767f19372d61af8").wait(time.Hour).
			post("atlas", "## Resolution\n\n**Decision:** update\n**Rationale:** She is right.").
			edit("atlas", pdfBody).post("atlas", resolution("H1", "update")).card().
			post("mason", direction("contradiction", "Drop the time limit.")).post("atlas", resolution("H2", "proceed")).
			post("mason", direction("contradiction", "Send them by post.")).post("atlas", resolution("H3", "reapprove"))
	},
	"items": func() *thread {
		return invoices().started().
			post("mason", direction("scope update", "Add a VAT column.")).post("mason", question).post("mason", blocker).
			edit("mason", pdfBody).post("quinn", "/heed status").
			post("atlas", "## Resolution\n\n**Decision:** proceed\n**Rationale:** Fine.").
			post("atlas", "/heed ack D1").post("ada", "## Founder Decision\n\nOnly sent invoices.").
			post("atlas", resolution("H1, H2", "proceed")).card().
			edit("atlas", "Credit notes too.\n\n"+pdfBody)
	},
	"silence": func() *thread {
		return invoices().started().post("mason", "On it.").push("9fceb02d0ae598e95dc970b74767f19372d61af8").
			wait(4 * time.Hour).card().wait(4 * time.Hour)
	},
	"mistakes": func() *thread {
		th := invoices().started().
			post("mason", "## Handoff\n\n**Completed:** The export.\n**To:** nobody-here").
			amend("mason", "## Handoff\n\n**Completed:** The export.\n**Evidence:** None yet.\n**Remaining:** Tests.\n**Context:** See above.").
			post("mason", "/heed help").post("atlas", "/heed aprove").post("atlas", "/heed move finished").post("atlas", "/heed snooze soon").
			post("atlas", "/heed assign").post("ada", "/heed force done").post("atlas", "/heed stop").post("atlas", "/heed ack").
			post("mason", "## Evidence\n\nIt works.").
			post("mason", strings.Replace(direction("contradiction", "Use PDF."), "#42", "#41", 1))
		for range 4 {
			th.unlabel("atlas", "halt:contradiction")
		}
		pasted := th.comment("mason", "## Status Update\n\nThe token is [redacted].")
		pasted.Secrets = []string{"github-pat"}
		return th.rule("mason pastes a token", pasted)
	},
	"stop": func() *thread {
		return invoices().started().post("ada", "/heed stop We are rethinking billing.").card().post("atlas", "/heed move verified").
			post("ada", "/heed resume").post("ada", "/heed resume")
	},
	"dependencies": func() *thread {
		upstream := invoices().started()
		th := newThread(43, "Email the export", issueBody+"\nDepends on: #42\n").see(upstream).
			post("atlas", "/heed move skeptic_review").post("quinn", passed).post("atlas", "/heed move approved").card()
		th.see(upstream.post("mason", direction("contradiction", "Use PDF."))).card()
		th.see(upstream.edit("atlas", pdfBody).post("atlas", resolution("H1", "update")))
		return th.see(upstream.post("mason", handoff).post("atlas", "/heed move done"))
	},
	"shared-login": func() *thread {
		th := invoices()
		th.Policy.Roles.CoS = nil
		th.Policy.Agents = []protocol.Agent{{Name: "atlas", Login: "ada", Role: protocol.CoS}, {Name: "mason", Login: "ada", Role: protocol.Builder}}
		return th.post("ada", direction("contradiction", "Use PDF.")).post("ada", resolution("H1", "proceed")).post("ada", "From: atlas\n\n"+resolution("H1", "proceed"))
	},
}

func TestStories(t *testing.T) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) { golden(t, name+".md", story().transcript.String()) })
	}
}

func busy() *thread {
	return invoices().started().
		post("mason", direction("scope update", "Add a VAT column.")).post("atlas", "/heed ack").
		post("mason", question).post("ada", "## Founder Decision\n\nOnly sent invoices.").
		post("mason", "## Risk\n\nLarge accounts may time out.").post("mason", "## Milestone\n\n**Evidence:** https://github.com/acme/shop/pull/7").post("mason", handoff).
		post("mason", direction("contradiction", "Export invoices as PDF instead of CSV."))
}

func TestCard(t *testing.T) {
	golden(t, "card.md", render.Card(busy().view()))
	golden(t, "card.txt", render.TaskText(busy().view()))
}

func TestEventsAndNotifications(t *testing.T) {
	th := busy().edit("atlas", pdfBody).post("atlas", resolution("H1", "update")).wait(5*time.Hour).post("mason", handoff).post("atlas", "/heed move done")
	var events, notifications strings.Builder
	keys := map[string]bool{}
	for _, entry := range th.entries {
		if e, ok := view.EventOf(entry, th.task, th.Context); ok {
			fmt.Fprintf(&events, "%s | %s | %q\n%s", e.Kind, e.What, e.Quote, e.Diff)
		}
		if n, ok := view.NotificationOf(entry, th.task, th.Context); ok {
			fmt.Fprintf(&notifications, "%s urgent=%t %s\n  %s\n  detail: %q\n  wanted: %q\n", n.Kind, n.Urgent, n.URL, n.Headline, n.Detail, n.Wanted)
			assert.False(t, keys[n.Key], "two notifications share a key")
			keys[n.Key] = true
		}
	}
	golden(t, "events.txt", events.String())
	golden(t, "notifications.txt", notifications.String())
}

func day() view.DigestInput {
	other := func(number int, title string) *thread {
		return newThread(number, title, strings.Replace(issueBody, "high", "normal", 1))
	}
	here := func(record string, number int) string {
		return strings.Replace(record, "#42", fmt.Sprint("#", number), 1)
	}
	locked := other(44, "Refund by card").started().post("mason", blocker)
	in := busy().digestInput(
		locked,
		other(45, "Search orders").started().post("mason", here(direction("scope update", "Search by SKU too."), 45)).post("mason", question),
		other(46, "Dark mode").started().wait(5*time.Hour),
		other(47, "Gift cards").started().post("ada", "Make them work offline as well."),
		other(48, "Faster checkout").started().post("mason", handoff),
		other(49, "Wish lists").post("mason", "/heed move proposed"),
		newThread(50, "Tax report", strings.Replace(issueBody, "01-08", "01-02", 1)).post("atlas", "/heed move skeptic_review").post("quinn", passed).post("atlas", "/heed move approved"),
	)
	in.Unsaid = []view.Unsaid{{Key: locked.task.Key, Receipt: locked.receipts[0], Why: "the thread is locked"}}
	in.ConfigProblems = []string{`line 4: unknown key "review_cycel"`}
	return in
}

func TestDigest(t *testing.T) {
	digest := view.DigestOf(day())
	golden(t, "digest.md", render.Digest(digest))
	golden(t, "digest.txt", render.DigestText(digest))
	assert.True(t, digest.NeedsCoS())

	quiet := invoices().started().post("mason", "## Risk\n\nIt may be slow.").post("mason", question).digestInput()
	assert.False(t, view.DigestOf(quiet).NeedsCoS(), "a risk never leaves the digest, and a question is a founder's")

	observing := invoices().started().digestInput()
	observing.Observing = true
	observing.WouldDo = []view.WouldDo{{Key: observing.Tasks[0].Key, Add: []string{"halt:contradiction"}, Remove: []string{"state:done"}, Receipts: 1}}
	golden(t, "digest-observing.md", render.Digest(view.DigestOf(observing)))
}

func TestDigestHoldsStillAllDay(t *testing.T) {
	in := day()
	// The week's first entries are about to be seven days old.
	in.Now = start.AddDate(0, 0, 7).Add(-8 * time.Hour)
	morning := render.Digest(view.DigestOf(in))
	in.Now = in.Now.Add(22 * time.Hour)
	assert.Equal(t, morning, render.Digest(view.DigestOf(in)))
}

// crowd repeats the day's tasks.
func crowd(tasks int) view.DigestInput {
	in := day()
	kinds := in.Tasks
	in.Tasks = nil
	for n := range tasks {
		task := kinds[n%len(kinds)]
		task.Key.Number = n + 1
		in.Tasks = append(in.Tasks, task)
	}
	return in
}

func TestDigestOf500Tasks(t *testing.T) {
	in := crowd(500)
	text := render.Digest(view.DigestOf(in))
	assert.Less(t, len(text), 60_000)
	for _, section := range view.DigestOf(in).Sections {
		assert.Contains(t, text, fmt.Sprintf("%s (%d)", section.Title, len(section.Rows)))
		below, _, _ := strings.Cut(text[strings.LastIndex(text, section.Title+" ("):], "\n### ")
		for _, row := range section.Rows {
			assert.Regexp(t, row.Task.Name+`\b`, below, "no task drops out of %s", section.Title)
		}
	}
	assert.GreaterOrEqual(t, strings.Count(text, "H1: "), 20, "halts get the most room")
	assert.NotContains(t, text, "https://github.com/acme/shop/issues", "such a link would leave a cross-reference")
}
