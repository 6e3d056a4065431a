package render

import (
	"regexp"
	"strings"
	"unicode"
)

// clean drops what could steer a terminal or hide text from a reader. Line breaks and tabs stay.
func clean(s string) string {
	return strings.Map(func(r rune) rune {
		const joiner = '\u200d' // Emoji and some scripts need it, and its opposite.
		switch {
		case r == '\n' || r == '\t' || r == joiner || r == joiner-1:
			return r
		case unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, s)
}

var (
	spaces     = regexp.MustCompile(`[\s\p{Zs}]+`)
	lineBreaks = regexp.MustCompile(`\s*\n\s*`)
)

// oneLine is clean text with each run of white space made one space.
func oneLine(s string) string { return spaces.ReplaceAllString(clean(s), " ") }

// shorten cuts s to at most n characters and an ellipsis.
func shorten(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return strings.TrimRight(s[:i], " ") + "…"
		}
	}
	return s
}

var (
	// active matches the words that GitHub acts on after it has undone any escapes: mentions, references and addresses.
	active = regexp.MustCompile(`(?i)@|#\d|gh-\d|://|www\.|/(issues|pull|discussions)/\d`)
	// markup matches what Markdown would read as such. An underscore inside a word is matched whole, to be left alone.
	markup    = regexp.MustCompile("[\\pL\\pN]+(?:_[\\pL\\pN]+)+|[\\\\`*_\\[\\]<~|&$]|!$")
	blockMark = regexp.MustCompile(`^\d*[-+=#>.):]`)
	longTicks = regexp.MustCompile("`{9,}")
)

// escape makes one line of text safe inside a line of Markdown. Only code is safe
// from GitHub's own filters, so active words become code, which also keeps them fit to copy.
func escape(s string) string {
	words := strings.Split(oneLine(s), " ")
	for i, word := range words {
		if !active.MatchString(word) {
			words[i] = escapeMarkup(word)
			continue
		}
		rest := strings.TrimLeft(word, `("“`)
		core := strings.TrimRight(rest, `.,;)"”…`)
		words[i] = word[:len(word)-len(rest)] + code(core) + rest[len(core):]
	}
	return strings.Join(words, " ")
}

func escapeMarkup(s string) string {
	return markup.ReplaceAllStringFunc(s, func(match string) string {
		switch {
		case match == "<":
			return "&lt;"
		case len(match) > 1:
			return match
		}
		return `\` + match
	})
}

// escapeLine is escape for text that opens a line, where more is markup.
func escapeLine(s string) string {
	return blockMark.ReplaceAllStringFunc(strings.TrimSpace(escape(s)), func(mark string) string {
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}

// inert keeps users' text from passing for one of the hidden comments that Heed looks for in raw Markdown.
func inert(s string) string { return strings.ReplaceAll(s, "<!--", "<! --") }

func code(s string) string { return "`" + inert(strings.ReplaceAll(oneLine(s), "`", "'")) + "`" }

// fence puts text in a code block that nothing in it can close.
func fence(language, s string) string {
	s = longTicks.ReplaceAllString(inert(clean(s)), "````````")
	ticks := "```"
	for strings.Contains(s, ticks) {
		ticks += "`"
	}
	return ticks + language + "\n" + strings.TrimRight(s, "\n") + "\n" + ticks
}

var (
	login = regexp.MustCompile(`^[A-Za-z0-9][\w-]*(/[\w.-]+|\[bot\])?$`)
	// unsafeURL matches what would end a link's destination early.
	unsafeURL = regexp.MustCompile(`[^\w:/.#?=%+~-]`)
)
