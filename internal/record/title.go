package record

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// Words that may stand before and after a title's name without changing what it is.
	titlePrefixes = set("agent, cos, builder, qa, new, session, final, task, daily, weekly, work, another, second, updated, urgent")
	titleSuffixes = set("summary, report, note, notes, record, update, received, log, results")
	prepositions  = set("for, on, from, to, re, about, regarding, by, of, via")
)

// maxTitleWords is the most words that a name has with its prefix and suffix.
const maxTitleWords = 6

// opening reads the name of a record that opens a line, and returns what follows it.
// It reads past emphasis marks and does not allocate, so Everyday can give it a line as typed.
func opening(text string) (kind Kind, rest string) {
	var buffer [96]byte
	name, text := buffer[:0], undecorated(text)
	for range maxTitleWords {
		size := 0
		for size < len(text) && text[size]|0x20 >= 'a' && text[size]|0x20 <= 'z' {
			size++
		}
		if size == 0 || len(name)+size >= len(buffer) {
			break
		}
		if len(name) > 0 {
			name = append(name, ' ')
		}
		start := len(name)
		for _, c := range []byte(text[:size]) {
			name = append(name, c|0x20)
		}
		text = text[size:]
		for _, possessive := range [...]string{"'s", "’s", "'S"} {
			text = strings.TrimPrefix(text, possessive)
		}
		if found, known := kindByTitle[string(name)]; known {
			kind, rest = found, text
		} else if kind != "" && titleSuffixes[string(name[start:])] {
			return kind, text
		} else if start == 0 && titlePrefixes[string(name)] {
			name = name[:0]
		} else if !titleStarts[string(name)] {
			break
		}
		text = strings.TrimLeft(text, " \t\u00a0*_-\\")
	}
	return kind, rest
}

// titleStarts holds the first words of the names that have several.
var titleStarts = func() map[string]bool {
	starts := map[string]bool{}
	for name := range kindByTitle {
		for i, c := range name {
			if c == ' ' {
				starts[name[:i]] = true
			}
		}
	}
	return starts
}()

// title is a line that may open a record.
type title struct {
	kind Kind
	// suffix is what follows the name.
	suffix string
	// doubtful says that only fields below it can make it a title.
	doubtful bool
}

// stops reports whether the kind can stop work, so that its title is read generously.
func (k Kind) stops() bool { return k == Direction || k == Blocker || k == Handoff }

// permits reports whether the kind opens a way forward, so that its title is read strictly.
func (k Kind) permits() bool {
	return slices.Contains([]Kind{Resolution, SkepticReview, Evidence, FounderDecision, Dispatch, Ack}, k)
}

var (
	notYet = set("draft, proposed, proposal, suggested, pending, needed, required, requested, request, template, example, wip, tbd, todo, awaiting, upcoming, withdrawn, retracted")
	ended  = set("resolved, cleared, lifted, unblocked, fixed, removed, gone")
)

func titleOf(l line) title {
	if l.form != prose || l.box != 0 {
		return title{}
	}
	text := l.text[:min(len(l.text), 400)]
	kind, rest := opening(text)
	if kind == "" {
		return buriedTitle(l)
	}
	before := text[:len(text)-len(undecorated(text))]
	if strings.ContainsAny(before, "\"“'~>") {
		return title{}
	}
	rest = strings.TrimSpace(l.text[len(text)-len(rest):])
	t := title{kind: kind, suffix: strings.TrimLeft(rest, " :：-–—|*_]")}
	words := wordsOf(rest[:min(len(rest), 100)])
	next, _ := utf8.DecodeRuneInString(rest)
	marked := l.level < plainLevel || l.strong()
	head, _, labelled := strings.Cut(rest[:min(len(rest), 40)], ":")
	switch {
	case len(words) == 0:
		t.doubtful = next == '?' || l.item && !marked && !labelled
	case unicode.IsLetter(next):
		// "Handoff to QA" is a title. "Handoff guide" is one only if fields follow.
		t.doubtful = !prepositions[words[0]] || l.level == plainLevel && (!labelled || len(wordsOf(head)) > 3)
	case l.level == plainLevel:
		dash := strings.ContainsRune("-–—", next) && strings.Contains(text, " "+string(next)+" ") || next == '—'
		t.doubtful = !labelled && next != '：' && !dash || strings.ContainsRune(",.?'’/&", next)
	default:
		t.doubtful = strings.ContainsRune("&/?", next)
	}
	if kind.permits() && (next == '?' || unicode.IsLetter(next) && !prepositions[words[0]] || withheld(t, l, words)) {
		return title{}
	}
	if kind == Blocker && l.level < plainLevel && len(words) > 0 && ended[words[0]] {
		return title{}
	}
	return t
}

// withheld reports whether a title's suffix takes back what the title would permit: "Resolution (draft)".
func withheld(t title, l line, words []string) bool {
	if clears(l) && (hedged(t.suffix) || saysNone(t.suffix)) {
		return true
	}
	if t.kind == SkepticReview && verdictOf(t.suffix) == Fail {
		return false
	}
	return len(words) <= 4 && slices.ContainsFunc(words, func(word string) bool { return notYet[word] })
}

// clears reports whether a title is "Clear to Proceed".
func clears(l line) bool {
	text := strings.ToLower(l.text[:min(len(l.text), 2*maxLabel)])
	before, _, found := strings.Cut(text, "to proceed")
	return found && strings.Contains(before, "clear") && !strings.Contains(before, "resolution")
}

// buriedTitle finds a title that stops work after other words: "## Task 42: Founder Direction".
func buriedTitle(l line) title {
	text := l.text
	if len(text) > 120 || !mentionsStop(text) {
		return title{}
	}
	for i, c := range text {
		if c != ' ' && c != '[' && c != '(' {
			continue
		}
		kind, rest := opening(text[i:])
		if kind == Direction && (l.level < plainLevel || !strings.ContainsFunc(rest, unicode.IsLetter)) || kind.stops() && l.level < plainLevel {
			lead := strings.TrimRight(text[:len(text)-len(undecorated(text[i:]))], " ")
			last, _ := utf8.DecodeLastRuneInString(lead)
			sure := l.heading() && kind == Direction && !unicode.IsLetter(last) && !strings.ContainsFunc(rest, unicode.IsLetter) && fold(lead) != "re"
			return title{kind: kind, suffix: strings.TrimLeft(rest, " :-–—)]"), doubtful: !sure}
		}
	}
	return title{}
}

// mentionsStop reports whether a line holds a word that buriedTitle looks for.
func mentionsStop(text string) bool {
	return containsFold(text, "direction") || containsFold(text, "blocker") || containsFold(text, "handoff")
}

// containsFold is strings.Contains in any case, for a lower-case ASCII word.
func containsFold(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|0x20 == word[0]|0x20 && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}
