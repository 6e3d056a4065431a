package secret

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// A candidate is what a rule's pattern matched.
type candidate struct {
	secret string
	match  string // the secret with the name that it is assigned to
	lead   string // the text just before the secret
}

var (
	// identifier matches the shape of a commit hash, a digest or a UUID.
	identifier = lazyRegexp(`(?i)^(?:[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	// insideURL matches a lead whose last word is a URL.
	insideURL = lazyRegexp(`://\S*$`)
	// credentialName matches a lead that leaves no doubt about what follows:
	// "API key:" or "token=", but not "Fix the expired token:".
	credentialName = lazyRegexp(`(?i)(?:(?:api|app|access|secret|private)[ _-]?key|(?:\w_|api ?|auth ?|access ?|client ?)(?:token|secret)|password|bearer|` +
		`(?:token|secret)(?:"|\s*=))[\s'"*\x60:=]*$`)
)

// accepts tells a secret from the things in a comment that resemble one.
func (r *rule) accepts(c candidate) bool {
	// Only a private key spans words. Anything else that does is prose, such
	// as the text between a stray quotation mark and the next.
	if r.ID != privateKeyRule && strings.ContainsAny(c.secret, whiteSpace) {
		return false
	}
	if entropy(c.secret) <= r.Entropy || r.byName && !looksGenerated(c.secret) {
		return false
	}
	if r.couldBeReference(c) && !credentialName().MatchString(c.lead) {
		return false
	}
	return !slices.ContainsFunc(r.Allowlists, func(a *allowlist) bool { return a.allows(c) })
}

// couldBeReference reports whether the candidate may be a commit, an id or a
// part of a link. Evidence is made of those, and must stay checkable.
func (r *rule) couldBeReference(c candidate) bool {
	if r.byName {
		return identifier().MatchString(c.secret) || insideURL().MatchString(c.lead)
	}
	// This rule takes any forty hexadecimal digits near the vendor's name.
	return r.ID == "sourcegraph-access-token" && identifier().MatchString(c.secret)
}

// looksGenerated reports whether s has a long run that mixes letters and
// digits, as words, dates, versions and branch names seldom do.
func looksGenerated(s string) bool {
	const shortestRun = 8
	for run := range strings.FieldsFuncSeq(s, func(c rune) bool { return !isLetter(c) && !isDigit(c) }) {
		if len(run) >= shortestRun && strings.ContainsFunc(run, isLetter) && strings.ContainsFunc(run, isDigit) {
			return true
		}
	}
	return false
}

// entropy returns the Shannon entropy of s in bits per byte.
func entropy(s string) float64 {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

// An allowlist describes matches that are not secrets, such as placeholders.
// The exported fields are gitleaks'.
type allowlist struct {
	Condition   string
	Paths       []string
	RegexTarget string // "match" or "line"; the secret if empty
	Regexes     []string
	StopWords   []string

	patterns []func() *regexp.Regexp
}

func (a *allowlist) prepare() {
	for _, pattern := range a.Regexes {
		a.patterns = append(a.patterns, lazyRegexp(pattern))
	}
}

// allows reports whether the list excuses the candidate. A list for whole lines
// sees only the match, so that other words on a line cannot excuse a secret.
func (a *allowlist) allows(c candidate) bool {
	target := c.secret
	if a.RegexTarget != "" {
		target = c.match
	}
	for _, pattern := range a.patterns {
		if pattern().MatchString(target) {
			return true
		}
	}
	lower := strings.ToLower(c.secret)
	return slices.ContainsFunc(a.StopWords, func(word string) bool { return strings.Contains(lower, word) })
}
