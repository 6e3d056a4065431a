package record

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tags maps the HTML that people type to the Markdown that it stands for.
// Anything else in angle brackets is text, such as a template's placeholder.
var tags = func() map[string]string {
	tags := map[string]string{"b": "**", "/b": "**", "strong": "**", "/strong": "**", "br": "\n", "summary": "\n**", "/summary": "**\n", "li": "\n• "}
	for level := range 6 {
		name := "h" + string(rune('1'+level))
		tags[name], tags["/"+name] = "\n"+strings.Repeat("#", max(level+1, 2))+" ", "\n"
	}
	for _, name := range names("details, div, p, span, i, em, u, sub, sup, ul, ol, kbd, img, a") {
		tags[name], tags["/"+name] = "", ""
	}
	tags["/li"] = ""
	return tags
}()

// visible drops a paragraph's HTML comments and tags, and puts each code span on
// one line so that nothing in it opens a line. It takes linear time.
func visible(text string) string {
	if !strings.ContainsAny(text, "<`") {
		return text
	}
	var out strings.Builder
	spans, lastComment, lastCode := newSpans(text), strings.LastIndex(text, "-->"), strings.LastIndex(text, "</code>")
	inRow := text[0] == '|'
	for i := 0; i < len(text); {
		rest, size, put := text[i:], 1, text[i:i+1]
		switch {
		case rest[0] == '\n':
			inRow = strings.HasPrefix(rest, "\n|")
		case rest[0] == '\\' && len(rest) > 1 && rest[1] != '\n':
			size, put = 2, rest[:2]
		case rest[0] == '`':
			size = spans.size(i)
			put = strings.ReplaceAll(rest[:size], "\n", " ")
		case rest[0] != '<':
		case strings.HasPrefix(rest, "<!--") && lastComment >= i+2:
			size, put = strings.Index(rest[2:], "-->")+5, ""
		case strings.HasPrefix(rest, "<code>") && lastCode > i:
			size = strings.Index(rest, "</code>") + len("</code>")
			put = "`" + strings.Join(strings.Fields(rest[len("<code>"):size-len("</code>")]), " ") + "`"
		default:
			if markdown, length := tag(rest); length > 0 {
				size, put = length, markdown
			}
			if inRow {
				put = strings.ReplaceAll(put, "\n", " ")
			}
		}
		out.WriteString(put)
		i += size
	}
	return out.String()
}

// tag reads the known tag that opens text.
func tag(text string) (markdown string, size int) {
	end := strings.IndexByte(text[:min(len(text), 300)], '>')
	if end < 0 || end > 12 && !strings.Contains(text[:end], "=") {
		return "", 0
	}
	name, attributes, _ := strings.Cut(strings.TrimRight(text[1:end], " /"), " ")
	markdown, known := tags[strings.ToLower(name[:min(len(name), 12)])]
	if !known || attributes != "" && attributes != "open" && !strings.Contains(attributes, "=") {
		return "", 0
	}
	return markdown, end + 1
}

// spans finds code spans. It knows the last run of backticks of each length, so no search fails slowly.
type spans struct {
	text string
	last map[int]int
}

func newSpans(text string) spans {
	s := spans{text: text}
	for i := 0; i < len(text); i++ {
		if text[i] == '`' {
			if s.last == nil {
				s.last = map[int]int{}
			}
			length := run(text, i)
			s.last[length] = i
			i += length
		}
	}
	return s
}

// size is the length of the span that opens at start, or of its backticks if nothing closes it.
func (s spans) size(start int) int {
	length := run(s.text, start)
	for i := start + length; i <= s.last[length]; i++ {
		if s.text[i] == '`' {
			closing := run(s.text, i)
			if i += closing; closing == length {
				return i - start
			}
		}
	}
	return length
}

// run counts the repeats of the byte at start.
func run(text string, start int) int {
	end := start
	for end < len(text) && text[end] == text[start] {
		end++
	}
	return end - start
}

// withoutCode puts a stand-in for each code span.
func withoutCode(text, standIn string) string {
	if !strings.Contains(text, "`") {
		return text
	}
	var out strings.Builder
	spans := newSpans(text)
	for i := 0; i < len(text); {
		if text[i] != '`' {
			out.WriteByte(text[i])
			i++
			continue
		}
		size := spans.size(i)
		if size > run(text, i) {
			out.WriteString(standIn)
		}
		i += size
	}
	return out.String()
}

// unmarked drops a line's emphasis marks and resolves its escapes. It is stricter
// than Markdown about emphasis, so that `api/**` and `__init__.py` stay whole.
func unmarked(text string) string {
	if !strings.ContainsAny(text, "*_\\&") {
		return strings.TrimSpace(text)
	}
	out, spans := make([]byte, 0, len(text)), newSpans(text)
	// A mark is dropped by overwriting it with a byte that UTF-8 never holds.
	const dropped = 0xff
	var open [2][4]int
	for i := 0; i < len(text); {
		size := 1
		switch c := text[i]; {
		case c == '`':
			size = spans.size(i)
		case c == '\\' && i+1 < len(text) && strings.IndexByte("\\`*_{}[]()#+-.!|<>~&", text[i+1]) >= 0:
			i++
		case c == '&':
			if end := strings.IndexByte(text[i:min(i+10, len(text))], ';'); end > 0 {
				out, i = append(out, html.UnescapeString(text[i:i+end+1])...), i+end+1
				continue
			}
		case c == '*' || c == '_':
			if size = run(text, i); size > 3 {
				break
			}
			opener := &open[c&1][size]
			if *opener > 0 && closes(text[:i], text[i+size:], size) {
				for j := range size {
					out[*opener-1+j] = dropped
				}
				*opener, i = 0, i+size
				continue
			}
			if opens(text[:i], text[i+size:]) {
				*opener = len(out) + 1
			}
		}
		out = append(out, text[i:i+size]...)
		i += size
	}
	return strings.TrimSpace(strings.ReplaceAll(string(out), string([]byte{dropped}), ""))
}

func opens(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	return !isWordRune(previous) && previous != '/' && after != "" && !strings.Contains(" /.,", after[:1])
}

func closes(before, after string, size int) bool {
	next, _ := utf8.DecodeRuneInString(after)
	extension := len(after) > 1 && after[0] == '.' && isWordRune(rune(after[1]))
	if label := strings.HasSuffix(strings.TrimSuffix(before, " "), ":"); label && size > 1 {
		return true
	}
	return !strings.HasSuffix(before, " ") && !strings.HasSuffix(before, "/") && !isWordRune(next) && next != '/' && !extension
}

func isWordRune(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// whollyBold reports whether nothing but decoration follows the bold text that opens a line.
func whollyBold(text string) bool {
	start := strings.IndexAny(text, "*_")
	_, after, closed := strings.Cut(text[start+2:], text[start:start+2])
	return closed && !strings.ContainsFunc(after, isWordRune)
}
