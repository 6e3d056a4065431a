package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/brief"
	"heed/internal/protocol/protocoltest"
)

func (w crew) heed(login string, args ...string) string {
	w.t.Helper()
	out, err := w.command(w.env(login), args...).CombinedOutput()
	require.NoError(w.t, err, "%s", out)
	return string(out)
}

func inOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		var found bool
		_, rest, found = strings.Cut(rest, phrase)
		require.True(t, found, "%q is missing or out of order in:\n%s", phrase, text)
	}
}

func TestBriefGivesAnAgentItsFilesItsLaneAndItsInbox(t *testing.T) {
	t.Parallel()
	w := newCrew(t)
	say := func(number int, login, body, shown string) {
		issue := w.repo.Issue(number)
		issue.Comment(login, body)
		w.await(soon, shown, func() bool { return w.shows(shown)(issue) })
	}
	const criteria = "## Acceptance criteria\n- It works\n\n"
	w.repo.Open("fay", "Invoices", "## Outcome\nCustomers get invoices.\n## Authority\n- edit code\n## Gates\n- A PDF downloads", "state:proposed", "goal")
	w.repo.Open("fay", "Endpoint", criteria+"Goal: #1", "state:proposed")
	w.repo.Open("fay", "Someday", criteria+"Priority: low", "state:proposed").Assign("fay", "bob")
	w.repo.Open("fay", "Fire", criteria+"Priority: urgent", "state:proposed").Assign("fay", "bob")
	w.repo.Open("fay", "Not his", criteria, "state:proposed").Assign("fay", "sam")
	say(1, "fay", "/heed force approved ready", "APPROVED")
	say(2, "fay", "/heed force approved ready", "APPROVED")
	say(2, "fay", protocoltest.Dispatch("@bob", "`api/**`", "edit code"), "generation 1")
	say(2, "bob", protocoltest.Ack(1), "IN_PROGRESS")
	w.heed("bob", "post", "direction", "2", "--type", "clarification", "--summary", "Dates are UTC.", "--impact", "None.", "--action-taken", "Using UTC.")
	w.heed("fay", "post", "founder-decision", "2", "--decision", "A4 paper.")
	w.heed("bob", "post", "handoff", "2", "--completed", "Half of it.", "--evidence", "9fceb02", "--remaining", "The footer.", "--context", "See pdf.go.")

	var lessons string
	for day := 1; day <= 28; day++ {
		lessons += fmt.Sprintf("## 2026-12-%02d Lesson %[1]d\r\nWhy: it broke.\r\n", day)
	}
	for name, text := range map[string]string{
		"platform/base-system-prompt.md": "We are Acme.", "agents/bob/soul.md": "\ufeffBe terse.", "agents/bob/memory/lessons.md": lessons, "agents/sam/soul.md": "Doubt all.",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(w.clone, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(w.clone, name), []byte(text), 0o600))
	}

	text := w.heed("bob", "brief", "--agent", "bob")
	inOrder(t, text, "We are Acme.", "\nBe terse.", "Lesson 28", "Lesson 27", "acme/api#2", "> Customers get invoices.", "revision 1\n> Endpoint",
		"> Summary: Dates are UTC.", "A4 paper.", "# Last handoff", "The footer.", "generation 1", "> api/**", "# Open items", "# Next",
		"# Your active tasks", "> Endpoint", "# Your inbox", "> Fire", "> Someday", "# Left out", "lessons.md: the last 30 of 56 lines")
	for _, absent := range []string{"Lesson 1\n", "Doubt all.", "Not his", "not yours"} {
		assert.NotContains(t, text, absent)
	}
	inOrder(t, w.heed("fay", "brief", "1"), "# Frontier", "Gate 1", "# Lanes under way", "bob, generation 1", "`api/**`")
	inOrder(t, w.heed("fay", "brief", "--agent", "cos"), "acme/api#4", "# Your inbox", "> Fire", "> Not his", "> Someday")

	var other brief.Brief
	require.NoError(t, json.Unmarshal([]byte(w.heed("sam", "brief", "2", "--json")), &other))
	assert.False(t, other.MayWork)
	assert.Equal(t, "But this lane is not yours to build", other.Sections[1].Title)

	w.server.Kill()
	inOrder(t, w.heed("bob", "brief", "2", "--agent", "bob"), "Be terse.", "> Customers get invoices.", "Dates are UTC.", "The footer.", "# Left out", "Your active tasks and inbox: cannot reach")
}
