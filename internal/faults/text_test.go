package faults

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASecondBetweenTwoTimestampsIsNoEdit(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		task := w.proposed(w.repo, 1)[0]
		task.Comment("sam", "## Skeptic Review\n**Verdict:** pass")
		task.Comment("fay", "/heed move approved").Skew()
		w.hear()
		assert.Equal(t, []string{"state:approved"}, task.Labels())
		assert.Empty(t, w.receipts(task))
	})
}

func TestLineEndingsChangeNothing(t *testing.T) {
	w := newWorld(t)
	tasks := w.proposed(w.repo, 2)
	var said []string
	for i, ending := range []string{"\n", "  \r\n"} {
		direction := tasks[i].Comment("bob", strings.Join([]string{
			"## Founder Direction", fmt.Sprint("**Task:** #", tasks[i].Number), "**Date:** 2027-01-04",
			"**Summary:** Export as PDF.", "**Impact:** Conflicts with criterion 1.", "**Action taken:** Halted.", "",
		}, ending))
		w.pass(0)
		w.haltedOnce(tasks[i])
		said = append(said, strings.ReplaceAll(w.receipts(tasks[i])[0], direction.URL(), ""))
	}
	assert.Equal(t, said[0], said[1])
}
