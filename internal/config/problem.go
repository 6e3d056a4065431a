package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one thing wrong with a file. Cause may quote the file, so it is people's text.
type Problem struct {
	Origin
	// Key is the dotted name, such as "gates.evidence". It is empty at the top of the file.
	Key   string `json:"key,omitempty"`
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

func (p Problem) String() string { return p.Origin.String() + ": " + p.Message() }

// Message is the problem without its place.
func (p Problem) Message() string {
	if p.Key == "" {
		return p.Cause + "; " + p.Fix
	}
	return p.Key + ": " + p.Cause + "; " + p.Fix
}

// Problems is everything wrong with the two files, in reading order.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// maxProblems keeps the list short enough for a digest or a check.
const maxProblems = 20

func (ps Problems) tidy() Problems {
	slices.SortStableFunc(ps, func(a, b Problem) int { return a.compare(b.Origin) })
	if len(ps) <= maxProblems {
		return ps
	}
	return append(ps[:maxProblems:maxProblems], Problem{
		Origin: ps[maxProblems].Origin,
		Cause:  fmt.Sprintf("%d more from here on", len(ps)-maxProblems),
		Fix:    "mend those above to see them",
	})
}

// quote shows a value in a message: short, and on one line.
func quote(s string) string {
	const most = 60
	if runes := []rune(s); len(runes) > most {
		s = string(runes[:most]) + "…"
	}
	return strconv.Quote(s)
}

// suggest names the choice that was most likely meant, or else all of them.
func suggest(typed string, choices []string) string {
	typed = plain(typed)
	best, least := "", min(len(typed)/3+2, 4)
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(typed[:min(len(typed), 64)], plain(choice))
		if len(typed) >= 3 && strings.Contains(plain(choice), typed) {
			distance = 1
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	if best != "" {
		return "did you mean " + best + "?"
	}
	return "use one of " + strings.Join(choices, ", ")
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "", ":", "")

// plain makes review_cycle, review-cycle and ReviewCycle one word.
func plain(word string) string { return separators.Replace(strings.ToLower(word)) }
