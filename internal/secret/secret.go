// Package secret takes pasted credentials out of text that Heed will repeat.
//
// The patterns are gitleaks' rule set. Its scanner is not used: that compiles
// every rule up front, obeys "gitleaks:allow" in the text, logs, and is tuned
// for source files rather than prose.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Marker stands where a secret stood.
const Marker = "[redacted]"

// Redact replaces each secret in text with [Marker]. It returns the result and
// the sorted kinds of secret found, such as "github-pat"; with none, the text
// comes back unchanged. Only the secret itself goes, never the words around
// it, so a record reads the same afterwards. It is safe for concurrent use.
func Redact(text string) (clean string, kinds []string) {
	found := findAll(text)
	if len(found) == 0 {
		return text, nil
	}

	var out strings.Builder
	copied := 0
	for _, f := range found {
		if f.start >= copied {
			out.WriteString(text[copied:f.start])
			out.WriteString(Marker)
			kinds = append(kinds, f.rule.ID)
		}
		copied = max(copied, f.end)
	}
	out.WriteString(text[copied:])

	slices.Sort(kinds)
	return out.String(), slices.Compact(kinds)
}

// A span is a range of bytes in the text.
type span struct{ start, end int }

// A finding is a secret and the rule that recognised it.
type finding struct {
	span
	rule *rule
}

// findAll returns every rule's findings in text order. Of those that start
// together, the one whose rule names the secret best comes first.
func findAll(text string) []finding {
	lower := lowerASCII(text)
	var found []finding
	for _, r := range loadRules() {
		for _, window := range r.windows(lower) {
			found = append(found, r.find(text, window)...)
		}
	}
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Compare(a.start, b.start)
	})
	return found
}

// lowerASCII folds case without moving any byte, which strings.ToLower may.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
