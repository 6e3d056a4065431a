package record

import (
	"strings"

	"github.com/yuin/goldmark/ast"
)

// form is what a line is part of.
type form uint8

const (
	prose form = iota
	// row is a table's row, or one column of a table that has its labels on top.
	row
	// code and quotation lines each hold a whole block.
	code
	quotation
	// lazy is typed right under a quotation with no ">", and so rendered as part of it.
	lazy
	rule
)

// Levels rank lines as titles. Headings have 1 to 6.
const (
	boldLevel  = 7
	plainLevel = 8
)

// line is a line as a reader sees it.
type line struct {
	form  form
	level int
	// text is without markup, and starred still has its emphasis marks.
	text, starred string
	// depth counts the lists that hold the line, and item says that it opens an item.
	depth int
	item  bool
	// box is ' ' or 'x' for a check box.
	box byte
	// gap says that the line opens a block.
	gap bool
	// at is where the line's block begins in the source.
	at int
	// label is the folded name that opens the line, and value what follows it.
	label, value string
}

// own reports whether the line is its author's own rendered text.
func (l line) own() bool { return l.form == prose || l.form == row }

func (l line) heading() bool { return l.level < boldLevel }

// strong reports whether the line opens in bold.
func (l line) strong() bool {
	start := strings.TrimLeftFunc(l.starred, func(c rune) bool { return c > 0x2000 || c == ' ' })
	return strings.HasPrefix(start, "**") || strings.HasPrefix(start, "__")
}

// shown is the line with its list marker.
func (l line) shown(text string) string {
	switch {
	case l.box != 0:
		return "- [" + string(l.box) + "] " + text
	case l.item:
		return "- " + text
	}
	return text
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func normalised(body string) string { return lineEndings.Replace(strings.TrimPrefix(body, "\ufeff")) }

// readLines flattens Markdown into lines, or names the limit that it passed.
func readLines(body string) ([]line, string) {
	source := normalised(body)
	root, limit := parseBlocks(source)
	if limit != "" {
		return nil, limit
	}
	f := flattener{source: source, lines: make([]line, 0, strings.Count(source, "\n")+1)}
	f.lastQuoteEnd = strings.LastIndex(source, "</blockquote>")
	if f.children(root); f.full() {
		return nil, tooManyLines
	}
	return f.lines, ""
}

type flattener struct {
	source string
	lines  []line
	depth  int
	at     int
	// item and gap wait for the next line.
	item, gap bool
	// quoted is set inside <blockquote>.
	quoted       bool
	lastQuoteEnd int
}

// full reports whether tags and tables have made more lines than a text may have.
func (f *flattener) full() bool { return len(f.lines) > maxLines }

func (f *flattener) children(parent ast.Node) {
	for node := parent.FirstChild(); node != nil && !f.full(); node = node.NextSibling() {
		f.gap, f.at = true, f.start(node)
		switch node := node.(type) {
		case *ast.List:
			f.depth++
			f.children(node)
			f.depth--
		case *ast.ListItem:
			f.item = true
			f.children(node)
			f.item = false
		case *ast.Blockquote:
			f.quotation(node)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			f.add(line{form: code, text: f.content(node)})
		case *ast.ThematicBreak:
			f.add(line{form: rule})
		case *ast.HTMLBlock:
			f.html(node)
		case *ast.Heading:
			// Fields typed right above "---" render as a heading, which nobody means.
			text := f.content(node)
			if !strings.Contains(f.source[f.lineStart(f.at):f.at], "#") && (strings.Contains(text, "\n") || strings.Contains(text, ":")) {
				f.paragraph(text, prose, plainLevel)
				f.add(line{form: rule})
			} else {
				f.paragraph(text, prose, node.Level)
			}
		default:
			f.paragraph(f.content(node), prose, plainLevel)
		}
	}
}

func (f *flattener) content(node ast.Node) string {
	var text strings.Builder
	for i := range node.Lines().Len() {
		segment := node.Lines().At(i)
		text.WriteString(strings.TrimSuffix(f.source[segment.Start:segment.Stop], "\n"))
		text.WriteByte('\n')
	}
	return strings.TrimRight(text.String(), "\n")
}

func (f *flattener) html(node *ast.HTMLBlock) {
	text := f.content(node)
	if node.HasClosure() {
		text += "\n" + f.source[node.ClosureLine.Start:node.ClosureLine.Stop]
	}
	if node.HTMLBlockType != ast.HTMLBlockType2 {
		f.add(line{form: code, text: strings.TrimSpace(strings.NewReplacer("<pre>", "", "</pre>", "").Replace(text))})
	} else if _, after, closed := strings.Cut(text, "-->"); closed {
		f.paragraph(after, prose, plainLevel)
	}
}

// quotation adds a quotation as it was typed.
func (f *flattener) quotation(node ast.Node) {
	end := len(f.source)
	for at := node; at != nil; at = at.Parent() {
		if next := at.NextSibling(); next != nil {
			end = f.lineStart(f.start(next))
			break
		}
	}
	start := min(f.start(node), end)
	var quoted, rest []string
	for text := range strings.SplitSeq(strings.TrimSpace(f.source[start:end]), "\n") {
		if inner, marked := strings.CutPrefix(strings.TrimLeft(text, " \t"), ">"); marked {
			quoted, rest = append(append(quoted, rest...), strings.TrimPrefix(inner, " ")), nil
		} else {
			rest = append(rest, text)
		}
	}
	f.add(line{form: quotation, text: strings.Join(quoted, "\n")})
	f.paragraph(strings.Join(rest, "\n"), lazy, plainLevel)
}

func (f *flattener) lineStart(at int) int { return strings.LastIndexByte(f.source[:at], '\n') + 1 }

// start is where a block begins in the source.
func (f *flattener) start(node ast.Node) int {
	if node.Type() == ast.TypeBlock && node.Kind() != ast.KindFencedCodeBlock && node.Lines().Len() > 0 {
		return node.Lines().At(0).Start
	}
	return min(max(node.Pos(), 0), len(f.source))
}

func (f *flattener) paragraph(text string, as form, level int) {
	texts := strings.Split(visible(text), "\n")
	for i := 0; i < len(texts) && !f.full(); i++ {
		if as == prose && !f.quoted && i+1 < len(texts) && isDelimiterRow(texts[i+1]) {
			i += f.table(texts[i:]) - 1
			continue
		}
		text := strings.TrimSpace(texts[i])
		f.quoted = f.quoted || strings.HasPrefix(text, "<blockquote") && f.at < f.lastQuoteEnd
		if f.quoted {
			f.add(line{form: quotation, text: strings.TrimPrefix(strings.TrimSuffix(text, "</blockquote>"), "<blockquote>")})
			f.quoted = !strings.Contains(text, "</blockquote>")
		} else if as == prose && strings.HasPrefix(text, "|") {
			f.row(cells(text))
		} else if text != "" && !strings.HasPrefix(text, "[//]:") {
			f.text(text, as, level)
		}
	}
}

func (f *flattener) text(text string, as form, level int) {
	l := line{form: as, level: level}
	if rest, bulleted := strings.CutPrefix(text, "•"); bulleted {
		text, f.item = strings.TrimSpace(rest), true
	}
	if f.item && len(text) > 3 && text[0] == '[' && text[2] == ']' && text[3] == ' ' && strings.Contains(" xX", text[1:2]) {
		l.box, text = text[1]|0x20, strings.TrimSpace(text[3:])
	}
	// A heading typed without its space is still meant as one.
	if rest := strings.TrimLeft(text, "#"); len(text)-len(rest) >= 2 && level == plainLevel {
		l.level, text = min(len(text)-len(rest), 6), strings.TrimSpace(rest)
	}
	l.starred, l.text = text, unmarked(text)
	if l.level == plainLevel && l.strong() && whollyBold(text) {
		l.level = boldLevel
	}
	l.item, l.gap = f.item, f.gap
	l.label, l.value = splitLabel(l)
	f.add(l)
}

func (f *flattener) add(l line) {
	if l.level == 0 {
		l.level = plainLevel
	}
	l.depth, l.item, l.gap, l.at = f.depth, f.item, f.gap, f.at
	f.item, f.gap = false, false
	f.lines = append(f.lines, l)
}

func isDelimiterRow(text string) bool {
	return strings.Contains(text, "|") && strings.Contains(text, "-") && strings.Trim(text, "|-: \t") == ""
}

// maxCells is how many of a row's cells are told apart.
const maxCells = 16

func cells(text string) []string {
	text = strings.ReplaceAll(strings.TrimSpace(text), `\|`, "¦")
	parts := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(text, "|"), "|"), "|", maxCells)
	for i, part := range parts {
		parts[i] = strings.TrimSpace(strings.ReplaceAll(part, "¦", "|"))
	}
	return parts
}

// table adds the table that opens texts, and returns how many lines it has.
func (f *flattener) table(texts []string) int {
	end := 2
	for end < len(texts) && strings.Contains(texts[end], "|") {
		end++
	}
	header, labels := cells(texts[0]), 0
	for _, cell := range header {
		if knownLabels[fold(cell)] {
			labels++
		}
	}
	// Labels on top make each column a field. A long table is data, whatever its columns are called.
	if onTop := labels >= 2 && labels*2 > len(header) && end > 2 && end < 8; onTop && (len(header) > 2 || !knownLabels[fold(cells(texts[2])[0])]) {
		for _, text := range texts[2:end] {
			for i, cell := range cells(text) {
				f.row([]string{header[min(i, len(header)-1)], cell})
			}
		}
		return end
	}
	if len(header) == 2 && labels == 1 && knownLabels[fold(header[0])] && (fold(header[1]) == "" || fold(header[0]) == "task") {
		f.row(header)
	}
	for _, text := range texts[2:end] {
		f.row(cells(text))
	}
	return end
}

func (f *flattener) row(cells []string) {
	if f.full() {
		return
	}
	l := line{form: row, starred: cells[0]}
	if len(cells) > 1 {
		l.starred = strings.TrimSuffix(cells[0], ":") + ": " + strings.Join(cells[1:], " | ")
	}
	l.text = unmarked(l.starred)
	if len(cells) == 2 {
		l.label, l.value = fold(cells[0]), unmarked(cells[1])
	}
	f.add(l)
}

// joined is lines as plain text.
func joined(lines []line) string {
	var text strings.Builder
	for i, l := range lines {
		if i > 0 && l.form != rule {
			text.WriteByte('\n')
			if l.gap && !l.item {
				text.WriteByte('\n')
			}
		}
		text.WriteString(l.shown(l.text))
	}
	return strings.TrimSpace(text.String())
}
