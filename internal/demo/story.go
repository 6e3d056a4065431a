package demo

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/tidwall/gjson"

	"heed/internal/notify"
	"heed/internal/sandbox"
)

const definition = `## Objective
Customers can export their invoices.

## Acceptance criteria
- [ ] Invoices export as %s
- [ ] An export of 10,000 invoices takes under 5 seconds`

// Play takes one task from PROPOSED to DONE, and prints its thread as it grows.
func Play(ctx context.Context, out io.Writer) (err error) {
	c, err := found(time.Date(2027, time.January, 4, 8, 59, 0, 0, time.UTC), "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close()) }()
	notifications := make(chan string, 100)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var text string
		message, _ := io.ReadAll(r.Body) // A message that was cut short is sent again.
		for _, block := range gjson.GetBytes(message, "blocks.#.text.text").Array() {
			text += html.UnescapeString(block.Str) + "\n"
		}
		notifications <- text
	}))
	defer slack.Close()
	c.Options.Settings.Notify = notify.Settings{Scope: owner, SlackURL: slack.URL}

	repo := c.repo("billing")
	repo.Commit(founder, ".github/heed.yml", teamConfig)
	c.install(ctx)
	task := repo.Open(founder, "Export invoices", fmt.Sprintf(definition, "CSV"), "state:proposed")
	t := &transcript{company: c, out: out, task: task}
	say := func(who, text string) {
		task.Comment(who, text)
		t.after(ctx, 10*time.Minute)
	}

	t.line("The real server, against a stand-in for GitHub, on a fast clock.")
	t.line("%s is the founder, %s her Chief of Staff (CoS), %s a builder and %s a skeptic.", founder, cos, mason, skeptic)

	t.chapter("A task is proposed, reviewed and approved")
	t.act(founder, "opens acme/billing#1, "+task.Title(), task.Body())
	t.after(ctx, 10*time.Minute)
	say(skeptic, "## Skeptic Review\n**Verdict:** pass")
	say(cos, "/heed assign mason\n/heed move in progress")

	t.chapter("The builder tries a short cut")
	task.Label(mason, "state:done")
	t.act(mason, "adds the label state:done", "")
	t.after(ctx, 10*time.Minute)
	t.pull = repo.OpenPull(mason, sandbox.Change{Title: "Export invoices", Body: "Closes #1", Files: sandbox.Files{"export.go": "package billing"}})
	t.act(mason, fmt.Sprintf("opens pull request #%d, which closes #1", t.pull.Number), "")
	t.after(ctx, 10*time.Minute)

	t.chapter("The founder talks to the builder, and contradicts what was approved")
	say(mason, "## Founder Direction\n**Task:** #1\n**Date:** 2027-01-04\n**Summary:** Ada asked for PDF instead of CSV.\n"+
		"**Impact:** Conflicts with acceptance criterion 1.\n**Action taken:** Stopped, waiting for the CoS.")
	select {
	case text := <-notifications:
		t.act("Slack", "gets a notification", text)
	default:
	}
	t.digest(repo)
	task.Unlabel(mason, "halt:contradiction")
	t.act(mason, "removes the label halt:contradiction", "")
	t.after(ctx, 10*time.Minute)

	t.chapter("The CoS asks the founder, and resolves it")
	task.Edit(cos, fmt.Sprintf(definition, "PDF"))
	t.act(cos, "edits the issue", "")
	say(cos, "## Resolution\n**Decision:** update\n**Rationale:** Accountants file PDFs.\n"+
		"**Founder:** \"Yes, PDF. Drop CSV.\"\n**Requirement audit:** Stale: it predates the customer calls.")

	t.chapter("The builder goes quiet")
	t.after(ctx, 4*time.Hour)

	t.chapter("The builder hands off, and the CoS verifies")
	say(mason, fmt.Sprintf("## Handoff\n**Completed:** PDF export.\n**Evidence:** `go test ./...` passes on PR #%d.\n"+
		"**Remaining:** Nothing.\n**Context:** 10,000 invoices take 3 seconds.", t.pull.Number))
	say(cos, "/heed move verified")
	t.pull.Merge(cos)
	t.act(cos, fmt.Sprintf("merges pull request #%d", t.pull.Number), "")
	t.after(ctx, 10*time.Minute)
	t.card()
	t.line("\nNext: `heed demo --serve` shows a month of a team's work in the browser, and `heed serve` runs the App for real.")
	return nil
}
