package record

import (
	"slices"
	"strings"
)

// part is a field's lines, or lines that belong to no field.
type part struct {
	field Field
	// opener is the line with the label.
	opener line
	// lines holds the value: what follows the label, then the lines below.
	lines []line
}

// shortFields hold a word, a name or a list, so prose in a later paragraph is not part of them.
var shortFields = []Field{
	FieldTask, FieldFrom, FieldDate, FieldType, FieldTo, FieldStatus, FieldVerdict, FieldDecision,
	FieldResolves, FieldSurface, FieldEffects, FieldGeneration, FieldStopped, FieldAdopts, FieldGate,
}

// parts divides a section among its fields. The first part is what precedes any label.
func (s section) parts() []part {
	parts, filled := []part{{}}, map[Field]bool{}
	add := func(l line) {
		open, field := &parts[len(parts)-1], fieldOf(s.kind, l.label)
		nested := open.field != "" && l.depth > open.opener.depth
		_, command := commandOf(l)
		switch {
		case command || l.form == rule:
			parts = append(parts, part{})
			return
		case field != "" && l.box == 0 && (!nested || !filled[field] && (requiredIn[s.kind][field] && l.label == fold(string(field)) || len(open.lines) > 0 && !open.opener.heading())):
			filled[field] = true
			parts = append(parts, part{field: field, opener: l})
			if l.value != "" {
				parts[len(parts)-1].lines = []line{valueOf(l, field)}
			}
			return
		case open.field != "" && open.endsAt(l):
			parts = append(parts, part{})
			open = &parts[len(parts)-1]
		}
		open.lines = append(open.lines, l)
	}
	first := line{level: plainLevel, text: s.suffix, starred: s.suffix}
	first.label, first.value = splitLabel(first)
	for i, l := range slices.Concat([]line{first}, s.body) {
		if l.form == lazy && s.kind.stops() {
			l.form = prose
		}
		if !l.own() {
			l.label = ""
		}
		if i > 0 || l.text != "" {
			for _, piece := range pieces(l, s.kind, filled) {
				add(piece)
			}
		}
	}
	return parts
}

// endsAt reports whether a line that names no field still ends this one.
func (p part) endsAt(l line) bool {
	switch {
	case l.heading():
		return l.level <= p.opener.level
	case len(p.lines) == 0 && (p.opener.level < plainLevel && p.opener.heading() || l.label == "" || l.depth > p.opener.depth):
		return false
	case p.opener.form == row, p.opener.item && l.depth <= p.opener.depth && l.gap:
		return true
	case l.label != "" && l.form == prose && l.depth <= p.opener.depth && !p.opener.heading() && (l.strong() || slices.Contains(shortFields, p.field)):
		return true
	}
	return slices.Contains(shortFields, p.field) && l.gap && l.depth == 0
}

// valueOf is what follows a line's label. Globs keep every star that was typed.
func valueOf(l line, field Field) line {
	value := line{level: plainLevel, text: l.value, starred: l.value}
	if _, typed, found := strings.Cut(l.starred, ":"); found && field == FieldSurface {
		if mark := l.starred[:2]; l.strong() && strings.Count(l.starred[:len(l.starred)-len(typed)], mark) == 1 {
			typed = strings.TrimPrefix(typed, mark)
		}
		value.starred = strings.TrimSpace(typed)
	}
	return value
}

// maxPieces is the most fields that are looked for on one line.
const maxPieces = 8

// pieces splits a line that holds several fields: "Task: #4 · Date: today".
func pieces(l line, kind Kind, filled map[Field]bool) []line {
	lines := []line{l}
	if l.form != prose || len(l.text) > 4000 || strings.Count(l.text, ":") < 2 && l.label != "" || !strings.Contains(l.text, ":") {
		return lines
	}
	seen := []Field{fieldOf(kind, l.label)}
	for at := len(l.text) - len(l.value); len(lines) < maxPieces; {
		last := &lines[len(lines)-1]
		if last.label == "" {
			at = max(at-len(last.text), 0)
		}
		start, colon, field := nextLabel(last.text, at, kind, func(field Field) bool { return !filled[field] && !slices.Contains(seen, field) })
		if field == "" {
			break
		}
		next := line{level: plainLevel, depth: l.depth, text: last.text[start:], starred: last.text[start:], label: fold(string(field)), value: strings.TrimSpace(last.text[colon+1:])}
		kept := strings.TrimRight(last.text[:start], " |·•,;/—–")
		last.value = last.value[:max(len(last.value)-(len(last.text)-len(kept)), 0)]
		last.text, last.starred = kept, kept
		lines, seen, at = append(lines, next), append(seen, field), colon+1-start
	}
	return lines
}

// nextLabel finds a wanted field's own label, capitalised or after punctuation, in the middle of a line.
func nextLabel(text string, from int, kind Kind, wanted func(Field) bool) (start, colon int, field Field) {
	for colon = from; colon < len(text); colon++ {
		if text[colon] != ':' || colon+1 < len(text) && text[colon+1] != ' ' {
			continue
		}
		for _, label := range ownLabels[kind] {
			start = colon - len(label)
			if start <= from || text[start-1] != ' ' || !strings.EqualFold(text[start:colon], label) {
				continue
			}
			before := strings.TrimRight(text[:start], " ")
			capital := text[start] <= 'Z' && requiredIn[kind][fieldOf(kind, label)]
			if field = fieldOf(kind, label); wanted(field) && before != "" && (capital || !isWordRune(rune(before[len(before)-1])) || strings.HasSuffix(before, "·")) && strings.Count(before, "`")%2 == 0 {
				return start, colon, field
			}
		}
	}
	return 0, 0, ""
}

var ownLabels = func() map[Kind][]string {
	labels := map[Kind][]string{}
	for _, spec := range Specs {
		for _, field := range spec.Fields {
			labels[spec.Kind] = append(labels[spec.Kind], strings.ToLower(field.Field.Label()))
		}
	}
	return labels
}()

// whole reports whether the value is one quotation or code block, which is how Compose writes awkward values.
func (p part) whole() bool {
	return p.field != "" && len(p.lines) == 1 && (p.lines[0].form == code || p.lines[0].form == quotation)
}

func (p part) value() string {
	if p.field != FieldSurface || p.whole() {
		return joined(p.lines)
	}
	lines := slices.Clone(p.lines)
	for i, l := range lines {
		if l.own() {
			lines[i].text = strings.NewReplacer(`\*`, "*", `\_`, "_").Replace(l.starred)
		}
	}
	return joined(lines)
}

// unfilled reports whether the field is empty or still holds a placeholder.
func (p part) unfilled() bool {
	// The globs for everything are only stars.
	if p.field == FieldSurface && slices.Contains([]string{"*", "**", "."}, strings.Trim(p.value(), "` \n")) {
		return false
	}
	end := 1
	for end < len(p.lines) && (!p.lines[end].gap || p.lines[end].depth > 0 || p.lines[end].form != prose) {
		end++
	}
	return len(p.lines) == 0 || isPlaceholder(strings.TrimPrefix(joined(p.lines[:end]), "- "))
}
