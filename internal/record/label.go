package record

import (
	"slices"
	"strings"
	"unicode"
)

// maxLabel is the length in bytes past which words before a colon are a sentence.
const maxLabel = 64

// fold reduces a label to lower-case words: "🔗 Action(s) Taken" to "action taken".
func fold(label string) string {
	if len(label) > maxLabel {
		return ""
	}
	var words strings.Builder
	label = strings.ToLower(undecorated(label))
	label = strings.ReplaceAll(strings.ReplaceAll(label, "’", "'"), "what's", "what is")
	label = strings.ReplaceAll(label, "'s ", " ")
	depth, gap := 0, false
	for _, c := range label {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth = max(depth-1, 0)
		case depth > 0:
		case unicode.IsLetter(c):
			if gap && words.Len() > 0 {
				words.WriteByte(' ')
			}
			words.WriteRune(c)
			gap = false
		default:
			gap = true
		}
	}
	return words.String()
}

// undecorated drops the emoji, short codes and numbering that open a line.
func undecorated(text string) string {
	for i, skip := 0, 0; ; {
		i = strings.IndexFunc(text[skip:], func(c rune) bool { return c == ':' || c == '`' || unicode.IsLetter(c) && c != 'ℹ' })
		if i < 0 {
			return ""
		}
		if i += skip; text[i] != ':' {
			return text[i:]
		}
		skip = i + 1
		if end := strings.IndexAny(text[skip:min(skip+40, len(text))], ": "); end > 0 && text[skip+end] == ':' {
			skip += end + 1
		}
	}
}

// splitLabel finds the name that opens a line: before a colon, in bold, or as the whole of a heading.
func splitLabel(l line) (label, value string) {
	text := l.text
	start := len(text) - len(undecorated(text[:min(len(text), 2*maxLabel)])) - max(len(text)-2*maxLabel, 0)
	window := text[start:min(start+maxLabel, len(text))]
	if strings.HasPrefix(window, "`") || strings.ContainsAny(text[:start], "\"“~>") {
		return "", ""
	}
	for _, separator := range []string{":", "：", " — ", " – ", " - ", " = "} {
		name, _, found := strings.Cut(window, separator)
		rest := text[min(start+len(name)+len(separator), len(text)):]
		if !found || strings.HasPrefix(rest, "//") {
			continue
		}
		if label = fold(name); knownLabels[label] || separator == ":" && (l.strong() || l.heading() || !strings.ContainsAny(name, ".,;") && strings.Count(label, " ") < 5) {
			if stray, found := strings.CutPrefix(rest, "** "); found {
				rest = stray
			}
			return label, strings.TrimSpace(rest)
		}
	}
	if label = fold(text); l.level < plainLevel || !l.item && l.gap && len(label) == len(text) && slices.Contains(sectionLabels, label) {
		if name, number, numbered := strings.Cut(text, "#"); numbered && fold(name) == label {
			return label, "#" + number
		}
		return label, ""
	}
	if l.strong() {
		start := strings.IndexAny(l.starred, "*_")
		if name, rest, closed := strings.Cut(l.starred[start+2:], l.starred[start:start+2]); closed && knownLabels[fold(name)] {
			return fold(name), unmarked(rest)
		}
	}
	if name, number, numbered := strings.Cut(window, " #"); numbered && fold(name) == "task" && strings.Trim(number, "0123456789") == "" {
		return "task", "#" + number
	}
	return "", ""
}

// sectionLabels are labels even alone on a line with no mark at all.
var sectionLabels = names("task, date, summary, impact, action taken, completed, evidence, remaining, context, rationale, acceptance criteria, success criteria, objective, timeline, gates")

// fieldOf is the field that a label names in a kind of record.
func fieldOf(kind Kind, label string) Field { return fieldByLabel[kind][label] }

// fromName reads who signs a line such as "From: @mason (builder)".
func fromName(l line) string {
	if !l.own() || !slices.Contains(fromLabels, l.label) {
		return ""
	}
	name, rest := firstName(l.value)
	if rest != "" && isWordRune([]rune(rest[:min(len(rest), 4)])[0]) || isPlaceholder(l.value) {
		return ""
	}
	return strings.ToLower(name)
}

var fromLabels = append(names(signed.labels), string(FieldFrom))

// firstName reads the login or agent name that opens a value.
func firstName(value string) (name, rest string) {
	value = strings.TrimLeft(value, "`@*_[ ")
	for _, article := range []string{"the ", "The "} {
		value = strings.TrimPrefix(value, article)
	}
	if len(value) >= 14 && strings.EqualFold(value[:14], "chief of staff") {
		return "cos", strings.TrimSpace(value[14:])
	}
	end := strings.IndexFunc(value+" ", func(c rune) bool { return !isWordRune(c) && !strings.ContainsRune("-_.", c) })
	if strings.HasPrefix(value[end:], "[bot]") {
		end += len("[bot]")
	}
	return strings.TrimRight(value[:end], "._"), strings.TrimSpace(value[end:])
}

var placeholders = set("tbd, tba, tbc, todo, to do, nnn, nn, xxx, xx, yyyy mm dd, no response, fill in, fill me in, placeholder, to be determined")

// isPlaceholder reports whether a value is empty, or still what a template put there.
func isPlaceholder(value string) bool {
	value = strings.Trim(value, " \n`*_")
	if strings.HasPrefix(value, "#<") {
		value = value[1:]
	}
	if strings.Trim(value, ".…-–—?# ") == "" {
		return true
	}
	inner := value[1:max(len(value)-1, 1)]
	switch value[:1] + value[len(value)-1:] {
	case "<>":
		return !strings.Contains(inner, "://") && !strings.ContainsAny(inner, "<>")
	case "[]":
		return !strings.ContainsAny(inner, "[]0123456789")
	case "{}":
		return strings.HasPrefix(inner, "{")
	}
	return placeholders[fold(value)] && !strings.ContainsAny(value, "0123456789(/")
}

var (
	noneOpeners = set("none, no, nothing, nil, n, na, nope, zero, not, resolved, cleared, lifted, unblocked, fixed, removed, gone, all")
	noneWords   = set("a, none, blocker, blockers, blocked, blocking, handoff, direction, directions, founder, risk, risks, needed, required, necessary, applicable, known, new, open, active, major, identified, found, received, given, reported, so, far, yet, now, right, currently, at, the, this, that, moment, time, present, point, today, for, to, report, here, me, us, on, from, my, side, end, remaining, left, really, anymore, any, more, longer, all, clear, good, is, are, i, know, of, session, task, week, cycle, during, in, since, last, update, resolved, cleared, outstanding")
)

// saysNone reports whether a text opens by saying that there is nothing: "None so far".
// "No access to the bucket" and "None, except the key" say that there is something.
func saysNone(text string) bool {
	text = strings.ToLower(text[:min(len(text), 200)])
	first, _, _ := strings.Cut(text, "\n")
	if strings.Trim(first, "-–— ") == "0" {
		return true
	}
	first = undecorated(first)
	if end := strings.IndexAny(first, ".,;:!(—–"); end >= 0 {
		first = first[:end]
	}
	first, _, _ = strings.Cut(first, " - ")
	words := wordsOf(first)
	if len(words) == 0 || !noneOpeners[words[0]] || slices.ContainsFunc(wordsOf(text), func(word string) bool { return word == "except" || word == "but" }) {
		return false
	}
	return !slices.ContainsFunc(words[1:], func(word string) bool { return !noneWords[word] })
}

// wordsOf splits a text into lower-case words.
func wordsOf(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	return strings.FieldsFunc(text, func(c rune) bool { return !isWordRune(c) && c != '\'' })
}
