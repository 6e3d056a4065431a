//go:build bench

package bench_test

import (
	"fmt"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/sandbox"
)

// spent is what an act cost of an installation's quota.
type spent struct{ reads, writes int }

// spend counts the charged calls that an act leads to, the digest's and the polls' aside.
func (w *world) spend(act func()) (s spent) {
	var mu sync.Mutex
	stop := w.GitHub.Observe(func(e sandbox.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case e.Installation == 0, e.Status == 304, strings.Contains(e.URL.String()+string(e.Body), mark.DigestLabel):
		case e.Method == "PATCH" && strings.Contains(string(e.Body), `"body"`) && !strings.Contains(e.Path, "/comments/"):
		case e.IsWrite():
			s.writes++
		default:
			s.reads++
		}
	})
	act()
	w.settle()
	stop()
	mu.Lock()
	defer mu.Unlock()
	return s
}

// story is what one task cost from PROPOSED to DONE, and what some of its steps did.
type story struct {
	task                         *sandbox.Issue
	whole, everyday, move, halts spent
}

// play takes a typical task through: a review, five moves, ten everyday comments and a pull request
// with three pushes. If it halts, it ends there.
func (w *world) play(halts bool) (s story) {
	step := func(act func()) spent {
		one := w.spend(act)
		s.whole.reads, s.whole.writes = s.whole.reads+one.reads, s.whole.writes+one.writes
		return one
	}
	say := func(by, body string) spent { return step(func() { s.task.Comment(by, body) }) }
	step(func() { s.task = w.repo.Open(founder, "Export invoices", definition, "state:proposed") })
	say(skeptic, "## Skeptic Review\n**Verdict:** pass")
	say(cos, "/heed assign "+builder+"\n/heed move approved")
	s.move = say(cos, "/heed move in progress")
	require.True(w.t, s.task.HasLabel("state:in-progress"), s.task.Labels())
	for range 10 {
		s.everyday = say(builder, chatter)
	}
	if halts {
		s.halts = w.spend(func() { s.task.Comment(builder, fmt.Sprintf(direction, s.task.Number)) })
		require.True(w.t, s.task.HasLabel(halted))
		return s
	}
	var pull *sandbox.Pull
	step(func() {
		pull = w.repo.OpenPull(builder, sandbox.Change{Title: "Export invoices", Body: fmt.Sprint("Closes #", s.task.Number), Files: sandbox.Files{"export.go": "1"}})
	})
	for _, content := range []string{"2", "3"} {
		step(func() { pull.Push(builder, "Stream the rows", sandbox.Files{"export.go": content}) })
	}
	say(builder, fmt.Sprintf("## Handoff\n**Completed:** CSV export.\n**Evidence:** `go test ./...` passes on PR #%d.\n"+
		"**Remaining:** Nothing.\n**Context:** 10,000 invoices take 3 seconds.", pull.Number))
	say(cos, "/heed move verified")
	step(func() { pull.Merge(cos) })
	require.True(w.t, s.task.HasLabel("state:done"), s.task.Labels())
	return s
}
