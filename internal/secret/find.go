package secret

import (
	"slices"
	"strings"
)

const (
	whiteSpace = " \t\r\n"

	// lookBack bounds the text before a secret that is read to judge it.
	lookBack = 200
)

// windows returns the stretches of the lower-cased text that are near one of
// the rule's keywords. Running the pattern only there keeps long comments
// cheap. Windows end at white space, so that no secret is cut in two.
func (r *rule) windows(lower string) []span {
	var windows []span
	covered := 0
	for _, hit := range keywordHits(lower, r.Keywords) {
		end := min(hit+r.reach, len(lower))
		if end <= covered {
			continue
		}
		if n := strings.IndexAny(lower[end:], whiteSpace); n >= 0 {
			end += n
		} else {
			end = len(lower)
		}
		if hit < covered {
			windows[len(windows)-1].end = end
		} else {
			start := strings.LastIndexAny(lower[:hit], whiteSpace) + 1
			windows = append(windows, span{start, end})
		}
		covered = end
	}
	return windows
}

// keywordHits returns the offsets of all the keywords in the text, in order.
func keywordHits(lower string, keywords []string) []int {
	var hits []int
	for _, keyword := range keywords {
		for from := 0; ; {
			i := strings.Index(lower[from:], keyword)
			if i < 0 {
				break
			}
			hits = append(hits, from+i)
			from += i + len(keyword)
		}
	}
	slices.Sort(hits)
	return hits
}

// find returns the rule's secrets in one window of the text.
func (r *rule) find(text string, window span) []finding {
	part := text[window.start:window.end]
	var found []finding
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(part, -1) {
		at := r.secretIn(groups)
		// A full stop at the end is the sentence's.
		at.end = at.start + len(strings.TrimRight(part[at.start:at.end], "."))

		before := part[max(groups[0]-lookBack, 0):groups[0]]
		nameStart := groups[0] - len(before) + len(strings.TrimRightFunc(before, isNameRune))
		c := candidate{
			secret: part[at.start:at.end],
			match:  part[nameStart:groups[1]],
			lead:   part[max(at.start-lookBack, 0):at.start],
		}
		if r.accepts(c) {
			found = append(found, finding{span{window.start + at.start, window.start + tokenEnd(part, at.end)}, r})
		}
	}
	return found
}

// secretIn picks the secret from a match's group offsets, as gitleaks does.
func (r *rule) secretIn(groups []int) span {
	for i := 2 * max(r.SecretGroup, 1); i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			return span{groups[i], groups[i+1]}
		}
	}
	return span{groups[0], groups[1]}
}

// tokenEnd returns where the token that runs through end stops. Providers
// lengthen their tokens, and a pattern of fixed length would leave the tail.
func tokenEnd(text string, end int) int {
	tail := text[end:min(end+maxTail, len(text))]
	rest := strings.TrimLeftFunc(tail, isNameRune)
	return end + len(strings.TrimRight(tail[:len(tail)-len(rest)], ".-_"))
}

// maxTail keeps tokenEnd from rereading one endless word for each match in it.
const maxTail = 1 << 10

func isNameRune(c rune) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c == '.' || c == '-'
}

func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
