package record

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const commandWord = "/heed"

// Parse reads all that a comment says to Heed.
func Parse(body string) Comment {
	lines, limit := readLines(body)
	if limit != "" {
		return unreadable(body, limit)
	}
	comment := Comment{Records: []Record{}}
	sections := sectionsOf(lines)
	if len(sections) > maxActs {
		return unreadable(body, fmt.Sprintf("more than %d records", maxActs))
	}
	for i := 1; i < len(sections); i++ {
		if next := sections[i]; next.kind == Risk || next.kind == Status {
			sections[i-1].sequel = lines[next.start:][:len(next.body)+1]
		}
	}
	reader := &reader{}
	for i, l := range lines {
		if len(sections) > 0 && sections[0].start == i {
			comment.Records = append(comment.Records, reader.records(sections[0])...)
			sections = sections[1:]
		}
		if cmd, ok := commandOf(l); ok {
			cmd.After = len(comment.Records)
			comment.Commands = append(comment.Commands, cmd)
		}
		if comment.From == "" {
			comment.From = fromName(l)
		}
	}
	for _, rec := range comment.Records {
		if comment.From == "" {
			comment.From = fromName(line{label: string(FieldFrom), value: rec.Fields[FieldFrom]})
		}
	}
	switch {
	case len(comment.Commands) > maxActs:
		return unreadable(body, fmt.Sprintf("more than %d commands", maxActs))
	case reader.limit != "":
		return unreadable(body, reader.limit)
	}
	return comment
}

// unreadable is the reading of a comment past a limit: a direction in it may be a
// contradiction, so someone must look before work goes on.
func unreadable(body, limit string) Comment {
	comment := Comment{Records: []Record{}, Unreadable: limit}
	body = strings.ToLower(body)
	for _, after := range strings.Split(body, "founder")[1:] {
		if kind, _ := opening("founder" + after[:min(len(after), maxLabel)]); kind == Direction {
			comment.Records = append(comment.Records, Record{
				Kind: Direction, Halt: HaltReview, Because: "The comment could not be read: it has " + limit,
				Fields: map[Field]string{}, Missing: []Field{},
			})
			break
		}
	}
	return comment
}

func commandOf(l line) (Command, bool) {
	if l.form != prose || l.box != 0 || len(l.text) < len(commandWord) || !strings.EqualFold(l.text[:len(commandWord)], commandWord) {
		return Command{}, false
	}
	rest := strings.TrimPrefix(l.text[len(commandWord):], ":")
	args := strings.TrimLeftFunc(rest, unicode.IsSpace)
	if args == rest && rest != "" {
		return Command{}, false
	}
	end := strings.IndexFunc(args+" ", func(c rune) bool { return unicode.IsSpace(c) || c == ':' || c == ',' })
	return Command{Verb: strings.ToLower(strings.TrimRight(args[:end], ".!")), Args: strings.TrimSpace(strings.TrimLeft(args[end:], ":,"))}, true
}

// section is a title and the lines up to the next one.
type section struct {
	title
	head  line
	start int
	body  []line
	// sequel is a Risk or Status right after a direction, which may hold its flag.
	sequel []line
}

// sectionsOf cuts lines at each title. It stops once past maxActs.
func sectionsOf(lines []line) []section {
	var sections []section
	var open section
	filled, ruled := map[Field]bool{}, false
	for i, l := range lines {
		t := titleOf(l)
		field := fieldOf(open.kind, l.label)
		ruled = ruled || l.form == rule
		if t.kind != "" && opensRecord(open, section{title: t, head: l, body: lines[i+1:]}, field != "" && !filled[field], ruled) {
			if len(sections) > 0 {
				sections[len(sections)-1].body = lines[open.start+1 : i]
			}
			open, ruled = section{title: t, head: l, start: i, body: lines[i+1:]}, false
			clear(filled)
			if sections = append(sections, open); len(sections) > maxActs {
				break
			}
		} else if field != "" {
			filled[field], ruled = true, false
		}
	}
	return sections
}

// opensRecord reports whether next is a record of its own, and not prose, a field
// or a sub-heading of the open one. wanted says that it names a field which that one lacks.
func opensRecord(open, next section, wanted, ruled bool) bool {
	if next.doubtful && !next.confirmed() {
		return false
	}
	if open.kind == "" {
		return true
	}
	if wanted {
		// A Blocker after a Handoff is its own record, though a Handoff has such a field.
		alone := next.head.level <= open.head.level && next.head.level < plainLevel && next.head.label != "blockers"
		return next.kind != open.kind && (next.kind == Direction || next.kind == Blocker) && (alone || next.confirmed())
	}
	if ruled || next.head.level < open.head.level || next.head.level == open.head.level && next.head.level < plainLevel {
		return true
	}
	switch next.kind {
	case Direction:
		return open.kind != Direction && next.head.level < plainLevel || next.confirmed() || open.kind != Direction && open.kind != Resolution && flagged(next.suffix)
	case Blocker:
		return open.kind != Blocker && (next.confirmed() && open.kind != Direction || strings.HasPrefix(next.head.label, "implementation"))
	case Handoff, SkepticReview, Resolution, DecisionRequest, Dispatch, Ack:
		return next.kind != open.kind && next.confirmed()
	}
	return false
}

// lookAhead is how many lines below a title its fields are looked for.
const lookAhead = 24

// confirmed reports whether two of the kind's required fields follow the title.
func (s section) confirmed() bool {
	var seen []Field
	for _, l := range s.body[:min(len(s.body), lookAhead)] {
		if l.label == "" {
			continue
		}
		field := fieldOf(s.kind, l.label)
		if field == "" && kindByTitle[l.label] != "" && (l.level < plainLevel || l.value == "") {
			break
		}
		if l.own() && field != "" && (field != FieldTask && field != FieldDate || !s.doubtful || len(seen) == 0) && requiredIn[s.kind][field] && !slices.Contains(seen, field) {
			if seen = append(seen, field); len(seen) >= min(2, len(requiredIn[s.kind])) {
				return true
			}
		}
	}
	return false
}

var requiredIn = func() map[Kind]map[Field]bool {
	required := map[Kind]map[Field]bool{}
	for _, spec := range Specs {
		required[spec.Kind] = map[Field]bool{}
		for _, field := range spec.Fields {
			if field.Required {
				required[spec.Kind][field.Field] = true
			}
		}
	}
	return required
}()
