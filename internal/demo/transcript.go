package demo

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"heed/internal/mark"
	"heed/internal/publish"
	"heed/internal/sandbox"
	"heed/internal/store"
)

// transcript prints what the sandbox shows of a task, each thing when it first appears.
type transcript struct {
	*company
	out  io.Writer
	task *sandbox.Issue
	pull *sandbox.Pull

	comments int
	check    string
	chapters int
}

func (t *transcript) line(format string, args ...any) { fmt.Fprintf(t.out, format+"\n", args...) }

func (t *transcript) chapter(title string) {
	t.chapters++
	t.line("\n━━ %d. %s", t.chapters, title)
}

func (t *transcript) act(who, what, text string) { t.actAt(t.Clock.Now(), who, what, text) }

func (t *transcript) actAt(at time.Time, who, what, text string) {
	t.line("\n%s  %s %s", at.UTC().Format("15:04"), who, what)
	for line := range strings.Lines(forTerminal(text)) {
		t.line("       %s", strings.TrimSpace("│ "+line))
	}
}

// after lets time pass, and prints what has changed.
func (t *transcript) after(ctx context.Context, d time.Duration) {
	t.wait(ctx, d)
	comments := t.task.Comments()
	for _, c := range comments[t.comments:] {
		if isCard(c) {
			t.actAt(c.Created, c.Author, "posts the task's card, which it edits from now on", "")
		} else {
			t.actAt(c.Created, c.Author, "comments", c.Body())
		}
	}
	t.comments = len(comments)

	labels := strings.Join(t.task.Labels(), ", ")
	if !t.task.IsOpen() {
		labels += " (closed)"
	}
	t.line("       labels: %s", labels)
	if t.pull == nil {
		return
	}
	if run, written := t.pull.Check(publish.CheckName); written && run.Conclusion != t.check {
		t.check = run.Conclusion
		verdict := "is blocked"
		if run.Passes() {
			verdict = "may merge"
		}
		t.line("       %s: pull request #%d %s (%s)", run.Name, t.pull.Number, verdict, run.Title)
	}
}

func (t *transcript) digest(repo *sandbox.Repo) {
	for _, issue := range repo.Issues() {
		if issue.HasLabel(mark.DigestLabel) {
			t.act(issue.Author(), fmt.Sprintf("updates the digest, issue #%d", issue.Number), issue.Body())
		}
	}
}

func (t *transcript) card() {
	for _, c := range t.task.Comments() {
		if isCard(c) {
			t.act(c.Author, "leaves the card reading", c.Body())
		}
	}
}

func isCard(c *sandbox.Comment) bool {
	key, _, _ := mark.Read(c.Body())
	return key == store.CardKey
}

// forTerminal drops what a browser would fold away, hide or turn into a link.
func forTerminal(markdown string) string {
	text := mark.Visible(markdown)
	for _, rule := range [][2]string{
		{`(?s)<details>.*?</details>`, ""},
		{`\[([^\]]*)\]\(http[^)]*\)`, "$1"},
		{`\*<http[^|>]*\|([^>]*)>\*`, "$1"},
		{`\*\*|</?(sub|code)>`, ""},
		{`<br>`, "\n  "},
		{`\n\s*\n`, "\n"},
	} {
		text = regexp.MustCompile(rule[0]).ReplaceAllString(text, rule[1])
	}
	return strings.TrimSpace(text)
}
