package protocol

import (
	"regexp"
	"slices"
	"strings"
)

var (
	word      = regexp.MustCompile(`n/a\b|n't|[\pL\pN]+|\?`)
	clauseEnd = regexp.MustCompile(`[,;:()\n—–]|\.(?:\s|$)| - | and `)
	link      = regexp.MustCompile(`https?://\S+`)
	// The apostrophe is often curled, and "isn't" must show its "n't".
	contractions = strings.NewReplacer("n't", " n't", "n’t", " n't")
)

// words splits a field's value into lower-case words. A question mark is one.
func words(text string) []string {
	return word.FindAllString(contractions.Replace(strings.ToLower(link.ReplaceAllString(text, "link"))), -1)
}

// clauses splits a field's value into the words of each clause.
func clauses(text string) [][]string {
	var all [][]string
	for _, part := range clauseEnd.Split(link.ReplaceAllString(text, "link"), -1) {
		if clause := words(part); len(clause) > 0 {
			all = append(all, clause)
		}
	}
	return all
}

// among reports whether any word is in a space-separated vocabulary.
func among(said []string, vocabulary string) bool {
	known := strings.Fields(vocabulary)
	return slices.ContainsFunc(said, func(w string) bool { return slices.Contains(known, w) })
}
