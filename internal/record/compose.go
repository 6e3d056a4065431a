package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Template is a record to paste and fill in: its required fields, its usual ones, and any that is prefilled.
func Template(kind Kind, prefilled map[Field]string) string {
	spec := SpecOf(kind)
	var fields []string
	for _, field := range spec.Fields {
		if value := tidy(prefilled[field.Field]); value != "" {
			fields = append(fields, written(spec, field.Field, value))
		} else if field.Usual() {
			fields = append(fields, label(field.Field)+" "+field.placeholder())
		}
	}
	return assembled(spec, fields)
}

func (f FieldSpec) placeholder() string {
	if last := len(f.Choices) - 1; last > 0 {
		return "<" + strings.Join(f.Choices[:last], ", ") + " or " + f.Choices[last] + ">"
	}
	return "<" + f.Hint + ">"
}

// Compose writes a complete record that Parse reads back with the same values,
// but for line endings and the white space around them. No value can become
// another field, record or command.
func Compose(kind Kind, fields map[Field]string) (string, error) {
	spec := SpecOf(kind)
	if spec.Kind == "" {
		return "", fmt.Errorf("%q is not a kind of record", kind)
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if spec.field(field).Field == "" && tidy(fields[field]) != "" {
			return "", fmt.Errorf("%s has no field %s", spec.Title, field.Label())
		}
	}
	var texts []string
	for _, field := range spec.Fields {
		if value := tidy(fields[field.Field]); value != "" {
			texts = append(texts, written(spec, field.Field, value))
		} else if field.Required {
			return "", fmt.Errorf("%s needs %s: %s", spec.Title, field.Field.Label(), field.wanted())
		}
	}
	if len(texts) == 0 {
		return "", fmt.Errorf("%s needs %s: %s", spec.Title, spec.Fields[0].Field.Label(), spec.Fields[0].wanted())
	}

	body := assembled(spec, texts)
	read := Parse(body)
	if read.Unreadable != "" {
		return "", fmt.Errorf("%s is too large: it has %s", spec.Title, read.Unreadable)
	}
	if len(read.Records) == 0 {
		return "", fmt.Errorf("%s needs %s: %s", spec.Title, spec.Fields[0].Field.Label(), spec.Fields[0].wanted())
	}
	rec := read.Records[len(read.Records)-1]
	for _, field := range spec.Fields {
		value := tidy(fields[field.Field])
		if value != "" && (rec.Fields[field.Field] != value || !rec.chooses(field)) || slices.Contains(rec.Missing, field.Field) {
			return "", fmt.Errorf("%s needs %s: %s, not %q", spec.Title, field.Field.Label(), field.wanted(), excerpt(value))
		}
	}
	return body, nil
}

// chooses reports whether a field with choices makes one.
func (rec Record) chooses(field FieldSpec) bool {
	return field.Field != FieldVerdict || verdictOf(rec.Fields[FieldVerdict]) != ""
}

func (f FieldSpec) wanted() string {
	return strings.Trim(f.placeholder(), "<>")
}

func tidy(value string) string {
	return strings.TrimSpace(lineEndings.Replace(strings.ToValidUTF8(value, "\ufffd")))
}

func label(field Field) string { return "**" + field.Label() + ":**" }

func assembled(spec Spec, fields []string) string {
	return "## " + spec.Title + "\n\n" + strings.TrimRight(strings.Join(fields, "\n"), "\n") + "\n"
}

// written is a field in the plainest form that keeps its value: on the label's
// line, else as a quotation, else in a code block.
func written(spec Spec, field Field, value string) string {
	// Markdown would show the stars of a glob as emphasis, and let HTML hide the fields below.
	if !strings.Contains(value, "<") && (field != FieldSurface || !strings.ContainsAny(value, "*_")) {
		if inline := label(field) + " " + value; !strings.Contains(value, "\n") && strings.Count(value, "`")%2 == 0 && !strings.Contains(value, "``") && readsBack(spec, inline, field, value) {
			return inline
		}
		if quoted := label(field) + "\n> " + strings.ReplaceAll(value, "\n", "\n> ") + "\n"; readsBack(spec, quoted, field, value) {
			return quoted
		}
	}
	longest := 2
	for length := range newSpans(value).last {
		longest = max(longest, length)
	}
	fence := strings.Repeat("`", longest+1)
	return label(field) + "\n" + fence + "\n" + value + "\n" + fence + "\n"
}

func readsBack(spec Spec, text string, field Field, value string) bool {
	lines, _ := readLines(text)
	parts := section{title: title{kind: spec.Kind}, body: lines}.parts()
	return len(parts) == 2 && parts[1].field == field && parts[1].value() == value && !opensRecord(section{title: title{kind: spec.Kind}, head: line{level: 2}}, section{title: titleOf(lines[0]), head: lines[0]}, true, false)
}
