package record

import (
	"strings"
	"unicode/utf8"
)

// Bounds under which no limit of Parse can be reached.
const (
	everydayLines  = 500
	everydayIndent = maxDepth
)

// Everyday reports, without parsing, that Parse is certain to find nothing in a
// comment: no record, command or From, and no limit passed. False proves nothing.
func Everyday(body string) bool {
	if len(body) > maxBytes || strings.Count(body, "\n")+strings.Count(body, "\r") > everydayLines || !utf8.ValidString(body) {
		return false
	}
	// A title buried in a line needs a mark, or a field on some line below it.
	mentioned := false
	for body != "" {
		end := 0
		for ; end < len(body) && body[end] != '\n' && body[end] != '\r'; end++ {
			if c := body[end]; special[c] && hides(body[end:]) {
				return false
			}
		}
		text := body[:end]
		body = body[min(end+1, len(body)):]

		words := undecorated(text)
		lead := text[:len(text)-len(words)]
		if strings.HasPrefix(words, "x]") || strings.HasPrefix(words, "X]") {
			words = undecorated(words[1:])
		}
		switch {
		case len(lead) > everydayIndent && strings.Trim(lead[:everydayIndent], " \t-+*>.)0123456789") == "", strings.Count(lead, "\t") > 3:
			return false
		case mentioned && (strings.ContainsAny(text, ":：|#*_=—–-") || len(strings.TrimSpace(words)) <= len("action taken") && words != ""):
			return false
		case strings.Contains(text, "|") && containsFold(text, "from"), signs(words), opensTitle(words, lead, body):
			return false
		case mentionsStop(text):
			if strings.ContainsAny(lead, "#*_") || strings.Contains(text, ":") && containsFold(text, "direction") {
				return false
			}
			mentioned = true
		}
	}
	return true
}

var special = [256]bool{'/': true, '<': true, '&': true, '\\': true}

// hides reports whether text opens with a command, or with markup that could hide or join words.
func hides(text string) bool {
	switch text[0] {
	case '/':
		return len(text) >= len(commandWord) && strings.EqualFold(text[:len(commandWord)], commandWord)
	case '&':
		return strings.Contains(text[:min(len(text), 10)], ";")
	case '<':
		return len(text) > 1 && (text[1] == '!' || text[1] == '/' || isWordRune(rune(text[1])))
	}
	return false
}

// signs reports whether a line might be a From line.
func signs(words string) bool {
	if len(words) < 4 || !strings.EqualFold(words[:4], "from") {
		return false
	}
	return strings.ContainsAny(words, ":：*_=—–-#") || len(words) <= maxLabel && fold(words) == "from"
}

// opensTitle reports whether a line might be a title. A sentence that only begins
// with a record's name, and has no line below it, is not.
func opensTitle(words, lead, below string) bool {
	kind, rest := opening(words)
	if kind == "" {
		return false
	}
	rest = strings.TrimLeft(rest, " ")
	sentence := rest != "" && rest[0]|0x20 >= 'a' && rest[0]|0x20 <= 'z' && !strings.ContainsAny(rest, ":*_\\")
	return !sentence || lead != "" || strings.TrimSpace(below) != ""
}
