package protocol

import (
	"regexp"
	"slices"
	"strings"

	"heed/internal/record"
)

// parseEffects reads the effects that a Dispatch allows. "None" and "read-only" are none.
func parseEffects(text string) []string {
	var effects []string
	for _, effect := range entriesOf(text) {
		if !meansNothing(effect) {
			effects = append(effects, clip(effect, keptLine))
		}
	}
	return effects
}

// entriesOf splits a field into its entries. The words around a code span matter here: "`api/**` (read-only)".
func entriesOf(text string) []string { return record.List(strings.ReplaceAll(text, "`", "")) }

func meansNothing(text string) bool {
	nothing := []string{"none", "nothing", "n/a", "read only", "readonly", "no effects", "no changes", "none read only"}
	return slices.Contains(nothing, strings.Join(words(text), " "))
}

// beyondAuthority lists what a Dispatch allows and the goal's charter does not. An effect is within
// the charter if it repeats an entry of Authority, or narrows one: "edit code in api/" for "edit code".
func (t Task) beyondAuthority(b Binding, s Surroundings) []Obstacle {
	authority := t.Definition().Charter.Authority
	allowed, denied := readPowers(authority)
	var beyond []string
	if len(b.Surface) > 0 && len(allowed) == 0 && slices.ContainsFunc(authority, meansNothing) {
		beyond = append(beyond, "change "+strings.Join(b.Surface, ", "))
	}
	for _, effect := range b.Effects {
		asked, _ := readPowers([]string{effect})
		exceeds := func(p power) bool {
			return !slices.ContainsFunc(allowed, p.within) || slices.ContainsFunc(denied, p.touches)
		}
		if slices.ContainsFunc(asked, exceeds) {
			beyond = append(beyond, effect)
		}
	}
	var obstacles []Obstacle
	for _, effect := range beyond {
		obstacle := Obstacle{Kind: BeyondAuthority, Owner: Founder, Peer: t.Key, Detail: clip(effect, keptLine)}
		if s.MayQuote(t.Key.Repo) && len(obstacles) == 0 {
			obstacle.Paths = keepFirst(authority, keptNotes)
		}
		obstacles = append(obstacles, obstacle)
	}
	return obstacles
}

// power is one effect, as the stems of its words.
type power []string

var (
	powerEnd = regexp.MustCompile(`(?i)[,;()\n]|\.(?:\s|$)|\s(?:and|&|\+|then|plus)\s`)
	denial   = regexp.MustCompile(`(?i)\b(?:no|not|never|nothing|except|without|don['’]t|cannot|can['’]t)\b`)
	pullName = regexp.MustCompile(`(?i)\bpull[ -]requests?\b|\bprs\b`)
)

// readPowers splits entries into what they allow and what they deny. A denial runs to the end of its entry, or to a "but".
func readPowers(entries []string) (allowed, denied []power) {
	for _, entry := range strings.Split(strings.ReplaceAll(strings.Join(entries, "\n"), " but ", "\n"), "\n") {
		if meansNothing(entry) {
			continue
		}
		var denies string
		if at := denial.FindStringIndex(entry); at != nil {
			entry, denies = entry[:at[0]], entry[at[1]:]
		}
		allowed = append(allowed, powersIn(entry)...)
		denied = append(denied, powersIn(strings.NewReplacer(" or ", ",", " nor ", ",").Replace(denies))...)
	}
	return allowed, denied
}

func powersIn(text string) []power {
	var powers []power
	for _, part := range powerEnd.Split(pullName.ReplaceAllString(text, "pr"), -1) {
		var p power
		for _, w := range words(part) {
			if !among([]string{w}, "a an the may can must do but only and allowed") {
				p = append(p, stem(w))
			}
		}
		if len(p) > 0 {
			powers = append(powers, p)
		}
	}
	return powers
}

// stem lets "deploys", "deploying" and "deployment" be one word.
func stem(w string) string {
	for _, ending := range []string{"s", "ment", "ing", "e"} {
		if len(w) > len(ending)+2 {
			w = strings.TrimSuffix(w, ending)
		}
	}
	return w
}

func (p power) within(allowed power) bool {
	if len(p) > len(allowed) {
		return slices.Equal(p[:len(allowed)], allowed) && among(p[len(allowed):][:1], "in on to under for within against")
	}
	return slices.Equal(slices.Sorted(slices.Values(p)), slices.Sorted(slices.Values(allowed)))
}

func (p power) touches(denied power) bool {
	return !slices.ContainsFunc(denied, func(w string) bool { return !slices.Contains(p, w) && !among([]string{w}, "in on to") })
}
