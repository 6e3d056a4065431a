package record_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/record"
)

// sample is a line of a file in testdata/cases.
type sample struct {
	ID, Body, Kind string
	Direction      bool
	Halt           record.Halt
	Complete       bool
}

func samples(t testing.TB, pattern string) []sample {
	files, err := filepath.Glob(filepath.Join("../../testdata/cases", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	var all []sample
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for text := range strings.Lines(string(data)) {
			var s sample
			require.NoError(t, json.Unmarshal([]byte(text), &s))
			all = append(all, s)
		}
	}
	return all
}

func TestShapes(t *testing.T) {
	for _, s := range samples(t, "shapes.jsonl") {
		var kinds []string
		for _, rec := range record.Parse(s.Body).Records {
			kinds = append(kinds, string(rec.Kind))
		}
		want := map[string][]string{"none": nil, s.Kind: {s.Kind}}
		if s.Kind == "none" {
			want[s.Kind] = nil
		} else if s.Kind == "blocker" && strings.Contains(s.Body, "Handoff") {
			want[s.Kind] = []string{"blocker", "handoff"}
		}
		assert.Equal(t, want[s.Kind], kinds, "%s\n%s", s.ID, s.Body)
	}
}

// reading is what a comment's directions come to.
func reading(body string) (direction bool, halt record.Halt, complete bool, because string) {
	halt, complete = record.HaltNone, true
	for _, rec := range record.Parse(body).Records {
		if rec.Kind != record.Direction {
			continue
		}
		direction, complete = true, complete && len(rec.Missing) == 0
		if halt != record.HaltContradiction && rec.Halt != record.HaltNone {
			halt, because = rec.Halt, rec.Because
		}
	}
	return direction, halt, direction && complete, because
}

func TestDirections(t *testing.T) {
	for _, s := range samples(t, "directions*.jsonl") {
		direction, halt, complete, because := reading(s.Body)
		if direction != s.Direction || halt != s.Halt || complete != s.Complete {
			t.Errorf("%s: read as direction=%t halt=%s complete=%t (%q), want %t %s %t\n%s", s.ID, direction, halt, complete, because, s.Direction, s.Halt, s.Complete, s.Body)
		}
	}
}

func TestClauses(t *testing.T) {
	data, err := os.ReadFile("../../testdata/cases/clauses.txt")
	require.NoError(t, err)
	for text := range strings.Lines(string(data)) {
		if text[0] == '#' {
			continue
		}
		cells := strings.Split(strings.TrimSpace(text), " | ")
		_, halt, _, _ := reading("## Founder Direction\nSummary: Change the report.\nImpact: " + cells[1] + "\nAction taken: " + cells[2])
		if string(halt) != cells[0] {
			t.Errorf("read as %s, want %s", halt, strings.TrimSpace(text))
		}
	}
}
