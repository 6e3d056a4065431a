package record

import (
	"slices"
	"strings"
)

var (
	negations = set("no, not, never, cannot, nor, neither, without, dont, cant, wont")
	hedges    = set("if, unless, until, once, when, after, provided, assuming, pending, maybe, perhaps, probably, possibly, might, could, likely, unsure, either, or, tentatively, tentative, provisionally, conditional, conditionally, leaning, subject, later, yet, wait, hold, almost, partial, partially, mostly, tomorrow")
)

func negates(word string) bool { return negations[word] || strings.HasSuffix(word, "n't") }

// maxChoice is how much of a value is read for the choice that it makes.
const maxChoice = 2000

// hedged reports whether words deny, doubt or put a condition on what they say.
func hedged(text string) bool {
	text = text[:min(len(text), maxChoice)]
	return strings.Contains(text, "?") || strings.Contains(text, "~~") ||
		slices.ContainsFunc(wordsOf(text), func(word string) bool { return negates(word) || hedges[word] })
}

// chosen splits a value into the statement that makes a choice and the remarks after
// it. Where the value is a list of check boxes, the statement is what is ticked.
func chosen(value string) (statement, remarks string) {
	value = value[:min(len(value), maxChoice)]
	if strings.Contains(value, "- [") {
		for text := range strings.Lines(value) {
			if ticked, found := strings.CutPrefix(text, "- [x]"); found {
				statement += ticked
			}
		}
		return statement, ""
	}
	end := len(value)
	for _, separator := range []string{". ", "; ", " — ", " – ", " - ", ": ", " (", ", ", "\n"} {
		if at := strings.Index(value, separator); at > 0 {
			end = min(end, at)
		}
	}
	return value[:end], value[end:]
}

var conditions = set("if, unless, until, once, provided, assuming, pending, maybe, perhaps, probably, or, subject, wait, yet, after, when")

// qualified reports whether remarks take back the choice before them: "proceed, if Ada agrees".
func qualified(remarks string) bool {
	sentence, _, _ := strings.Cut(strings.TrimLeft(strings.ToLower(remarks), ". \n"), ". ")
	words := wordsOf(sentence)
	if strings.HasPrefix(remarks, ".") || strings.HasPrefix(remarks, "\n") {
		// A new sentence may begin "After the call…", and take nothing back.
		words = slices.DeleteFunc(words[:min(len(words), 2)], func(word string) bool { return word == "after" })
	}
	opening := words[:min(len(words), 4)]
	return len(words) <= 2 && (strings.Contains(sentence, "?") || len(words) > 0 && negates(words[len(words)-1])) || len(words) == 2 && words[0] == "i" ||
		slices.ContainsFunc(opening, func(word string) bool { return conditions[word] })
}

var decisions = map[string]Decision{
	"proceed": Proceed, "proceeding": Proceed, "update": Update, "updated": Update,
	"reapprove": Reapprove, "reapproval": Reapprove, "cancel": Cancel, "cancelled": Cancel, "canceled": Cancel,
}

var reapproval = strings.NewReplacer("re-approv", "reapprov", "re approv", "reapprov")

// decisionOf reads a decision strictly: exactly one, neither negated nor hedged.
func decisionOf(value string) Decision {
	statement, remarks := chosen(reapproval.Replace(strings.ToLower(value[:min(len(value), maxChoice)])))
	if hedged(statement) || qualified(remarks) {
		return ""
	}
	var decision Decision
	words := wordsOf(statement)
	for i, word := range words {
		// In "proceed with the updated text" the two pull in opposite directions.
		if named := decisions[word]; named != "" && (decision != "" && named != decision || decision == "" && i > 3) {
			return ""
		} else if named != "" {
			decision = named
		}
	}
	if decision == Proceed && slices.ContainsFunc(words, func(word string) bool { return word == "new" || word == "direction" }) {
		return ""
	}
	// A remark may use another decision's word, but not as a second order.
	for _, clause := range strings.FieldsFunc(remarks, func(c rune) bool { return strings.ContainsRune(".,;:\n(—–", c) }) {
		words := slices.DeleteFunc(wordsOf(clause), func(word string) bool { return word == "then" || word == "and" || word == "actually" })
		if len(words) > 0 && decisions[words[0]] != "" && decisions[words[0]] != decision && (len(words) == 1 || decision == Proceed && words[0] == string(decisions[words[0]])) {
			return ""
		}
	}
	return decision
}

var (
	passWords = set("pass, passed, passes, passing, approve, approved, lgtm, ok, green, success, successful, verified, accepted")
	failWords = set("fail, failed, fails, failing, failure, revise, revision, revisions, reject, rejected, rework, changes, red, blocked, broken")
)

// verdictOf reads a pass strictly and a failure generously.
func verdictOf(value string) Verdict {
	statement, remarks := chosen(value)
	words := wordsOf(statement)
	passes := slices.ContainsFunc(words, func(word string) bool { return passWords[word] }) || len(words) == 0 && strings.Contains(statement, "✅")
	fails := slices.ContainsFunc(words, func(word string) bool { return failWords[word] }) || strings.Contains(statement, "❌")
	denied := slices.ContainsFunc(words, negates)
	switch rest := wordsOf(remarks); {
	case passes && fails, passes && len(rest) == 1 && failWords[rest[0]]:
		return ""
	case fails && !denied, passes && denied && !slices.Contains(words, "with"):
		return Fail
	case passes && !hedged(statement) && !qualified(remarks):
		return Pass
	}
	return ""
}

var findings = map[string]Finding{
	"incomplete": Incomplete, "missing": Incomplete, "omitted": Incomplete, "underspecified": Incomplete,
	"misunderstood": Misunderstood, "misread": Misunderstood, "misinterpreted": Misunderstood, "misunderstanding": Misunderstood,
	"stale": Stale, "outdated": Stale, "obsolete": Stale, "superseded": Stale,
	"stands": Stands, "stand": Stands, "holds": Stands, "valid": Stands, "correct": Stands,
}

// findingOf is the first finding that an audit names and does not deny.
func findingOf(value string) Finding {
	for _, clause := range strings.FieldsFunc(value[:min(len(value), maxChoice)], func(c rune) bool { return strings.ContainsRune(".,;:\n", c) }) {
		for _, word := range wordsOf(clause) {
			if negates(word) {
				break
			}
			if finding := findings[word]; finding != "" {
				return finding
			}
		}
	}
	return ""
}
