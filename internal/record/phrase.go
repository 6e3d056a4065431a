package record

import (
	"iter"
	"strings"
	"sync"
)

// phrases is a set of word patterns, indexed by their first word.
//
// Patterns are separated by " / " or new lines. In one, "a|b" is either word, "a*" is
// a with its regular endings, "@name" is any word of a class, "[a]" may be left out,
// and "~3" is up to three other words of the same clause.
type phrases struct {
	source  string
	byFirst map[string][][]element
}

type element struct {
	words    map[string]bool
	optional bool
	gap      int
}

// vocabulary holds every word that a pattern names.
var vocabulary = map[string]bool{}

var allPhrases []*phrases

// anyOf declares a set of phrases, at package level only.
func anyOf(source string) *phrases {
	allPhrases = append(allPhrases, &phrases{source: source})
	return allPhrases[len(allPhrases)-1]
}

// compileGrammar waits for the first direction, so that commands which judge none start quickly.
var compileGrammar = sync.OnceFunc(func() {
	for _, p := range allPhrases {
		p.compile()
	}
})

func (p *phrases) compile() {
	p.byFirst = map[string][][]element{}
	for pattern := range strings.SplitSeq(strings.ReplaceAll(p.source, " / ", "\n"), "\n") {
		var elements []element
		for text := range strings.FieldsSeq(pattern) {
			if text[0] == '~' {
				elements = append(elements, element{gap: int(text[1] - '0')})
			} else {
				elements = append(elements, element{words: alternatives(strings.Trim(text, "[]")), optional: text[0] == '['})
			}
		}
		if len(elements) > 0 {
			for word := range elements[0].words {
				p.byFirst[word] = append(p.byFirst[word], elements[1:])
			}
		}
	}
}

// expanded keeps each list of alternatives once.
var expanded = map[string]map[string]bool{}

func alternatives(text string) map[string]bool {
	if words := expanded[text]; words != nil {
		return words
	}
	words := map[string]bool{}
	for word := range strings.SplitSeq(text, "|") {
		if class, named := strings.CutPrefix(word, "@"); named {
			for member := range alternatives(strings.Join(strings.Fields(classes[class]), "|")) {
				words[member] = true
			}
			continue
		}
		for _, form := range inflections(word) {
			words[form], vocabulary[form] = true, true
		}
	}
	expanded[text] = words
	return words
}

// inflections errs on the side of forms that are no words, which match nothing.
func inflections(word string) []string {
	stem, regular := strings.CutSuffix(word, "*")
	if !regular {
		return []string{word}
	}
	short, last := stem[:len(stem)-1], stem[len(stem)-1:]
	switch last {
	case "e":
		return []string{stem, stem + "s", stem + "d", short + "ing"}
	case "y":
		return []string{stem, stem + "s", stem + "ed", stem + "ing", short + "ies", short + "ied"}
	}
	return []string{stem, stem + "s", stem + "es", stem + "ed", stem + "ing", stem + last + "ed", stem + last + "ing"}
}

// find yields the longest match that starts at each word of a span and lies within it.
func (s sentence) find(p *phrases, in span) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := in.start; start < in.end && *s.steps < maxJudgingSteps; start++ {
			*s.steps++
			end := -1
			for _, rest := range p.byFirst[s.words[start]] {
				end = max(end, s.match(rest, start+1, in.end))
			}
			if end >= 0 && !yield(span{start, end}) {
				return
			}
		}
	}
}

// match returns where a pattern that starts at a word ends, or -1.
func (s sentence) match(pattern []element, at, limit int) int {
	if len(pattern) == 0 {
		return at
	}
	*s.steps++
	next := pattern[0]
	for skipped := 0; next.gap > 0; skipped++ {
		end := s.match(pattern[1:], at+skipped, limit)
		if end >= 0 || skipped == next.gap || at+skipped >= limit || s.breaksAt(at+skipped) {
			return end
		}
	}
	if at < limit && next.words[s.words[at]] {
		if end := s.match(pattern[1:], at+1, limit); end >= 0 {
			return end
		}
	}
	if next.optional {
		return s.match(pattern[1:], at, limit)
	}
	return -1
}

func (s sentence) has(p *phrases, in span) bool {
	for range s.find(p, in) {
		return true
	}
	return false
}

// opens reports whether a span starts with one of the phrases.
func (s sentence) opens(p *phrases, in span) bool {
	for at := range s.find(p, in.first(10)) {
		return at.start == in.start
	}
	return false
}

// closes reports whether a span ends with one of the phrases.
func (s sentence) closes(p *phrases, in span) bool {
	for at := range s.find(p, in.last(10)) {
		if at.end == in.end {
			return true
		}
	}
	return false
}
