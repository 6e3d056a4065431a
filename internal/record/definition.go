package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// topic is a section of an issue's body.
type topic string

// topics maps the labels of a body's sections to what they hold.
var topics = func() map[string]topic {
	byLabel := map[string]topic{}
	for _, labels := range []string{
		"criteria, acceptance criteria, acceptance criterion, success criteria, acceptance, ac, acs, definition of done, done when, acceptance tests, criteria for success, exit criteria",
		"objective, objectives, purpose",
		"priority",
		"timeline, due, due date, deadline, target date, due by",
		"depends on, dependencies, dependency, blocked by, depends upon",
		"goal, parent goal",
		"outcome", "boundaries", "authority, allowed effects", "decisions", "sources",
		"constraints, non negotiable constraints",
		"gates, completion gates",
		"notes, note, activity, activity log",
		"risk tolerance, context, background, description, summary, scope, out of scope",
	} {
		for _, label := range names(labels) {
			byLabel[label] = topic(names(labels)[0])
		}
	}
	return byLabel
}()

// ParseDefinition reads an issue, typed by hand or made by an issue form.
func ParseDefinition(title, body string) Definition {
	lines, limit := readLines(body)
	def := Definition{Unreadable: limit, Text: definingText(title, body, lines)}
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(def.Text), " ")))
	def.Hash = hex.EncodeToString(sum[:16])

	sections := topicsOf(lines)
	text := func(name topic) string {
		if value := joined(sections[name]); !isPlaceholder(value) {
			return value
		}
		return ""
	}
	def.Charter = Charter{
		Outcome: text("outcome"), Boundaries: text("boundaries"), Constraints: text("constraints"),
		Authority: wholeLines(joined(slices.DeleteFunc(sections["authority"], func(l line) bool { return l.box == ' ' || isPlaceholder(l.text) }))),
		Decisions: text("decisions"), Sources: text("sources"), Gates: criteria(sections["gates"]),
	}
	def.Criteria = append(criteria(sections["criteria"]), def.Charter.Gates...)
	def.Priority = priorityOf(text("priority"))
	def.Due = lastDate(text("timeline"))
	if depends := text("depends on"); !saysNone(depends) {
		def.DependsOn = Refs(withoutCode(depends, ""))
	}
	// "Goal" heads a link to the parent in some issues, and the objective in others.
	goal := text("goal")
	if found := mentions(goal); len(found) > 0 && !strings.ContainsFunc(goal[:found[0].start], isWordRune) {
		def.Goal, goal = &found[0].Ref, ""
	}
	def.Objective = cmp.Or(text("objective"), def.Charter.Outcome, goal)
	return def
}

// topicOf is the section that a line opens, if any.
func topicOf(l line) topic {
	if !l.own() || l.box != 0 {
		return ""
	}
	return topics[l.label]
}

// topicsOf gathers the lines of each known section.
func topicsOf(lines []line) map[topic][]line {
	sections := map[topic][]line{}
	var open topic
	var opener line
	for _, l := range lines {
		name := topicOf(l)
		if open == "notes" && opener.heading() && l.level > opener.level && (name == "" || l.level == plainLevel && !relates(l.label)) {
			continue
		}
		// A criterion may well begin "Priority:" or "Note:".
		if listed := l.depth > opener.depth && (open == "criteria" || open == "gates"); listed && name != "depends on" {
			name = ""
		}
		words := strings.ToLower(l.text[:min(len(l.text), len("depends on #"))])
		switch {
		case l.own() && l.label == "" && (words == "depends on #" || words == "blocked by #"):
			sections["depends on"] = append(sections["depends on"], l)
		case name != "" && l.value != "" && l.level >= boldLevel && name != "criteria" && name != "gates" && opener.heading() && open != "":
			// A one-line field does not end the section that it stands in.
			sections[name] = append(sections[name], valueOf(l, ""))
		case name != "":
			open, opener = name, l
			if l.value != "" {
				sections[name] = append(sections[name], valueOf(l, ""))
			}
		case l.form == rule, l.level < plainLevel && l.level <= opener.level,
			opener.level == plainLevel && len(sections[open]) > 0 && (l.gap && l.depth <= opener.depth || l.label != "" && l.depth <= opener.depth && open != "criteria"):
			open = ""
		case open != "":
			sections[open] = append(sections[open], l)
		}
	}
	return sections
}

// criteria makes one criterion of each list item or, where there is no list, of each line.
func criteria(lines []line) []string {
	listed := slices.ContainsFunc(lines, func(l line) bool { return l.item })
	var items [][]string
	for _, l := range lines {
		switch {
		case l.level < plainLevel && !l.item, listed && l.depth == 0 && !l.item:
		case l.item || !listed || len(items) == 0:
			items = append(items, []string{l.text})
		default:
			items[len(items)-1] = append(items[len(items)-1], l.text)
		}
	}
	var all []string
	for _, item := range items {
		if text := strings.Join(strings.Fields(strings.Join(item, " ")), " "); !isPlaceholder(text) && (len(items) > 1 || !saysNone(text)) && text != "[x]" {
			all = append(all, text)
		}
	}
	return all
}

var priorities = map[string]string{
	"low": "low", "p3": "low", "p4": "low", "minor": "low",
	"normal": "normal", "medium": "normal", "p2": "normal",
	"high": "high", "p1": "high",
	"urgent": "urgent", "critical": "urgent", "p0": "urgent",
}

func priorityOf(value string) string {
	statement, _ := chosen(value)
	for _, word := range wordsOf(statement) {
		if negates(word) {
			break
		}
		if priority := priorities[word]; priority != "" {
			return priority
		}
	}
	return ""
}

// definingText is the title and body as typed, without ticks, surplus white space,
// and Notes or Activity sections. Only a heading or a bold line opens such a section, and
// any as high or that names another section ends it, so that nothing which defines the task can hide there.
func definingText(title, body string, lines []line) string {
	source := normalised(body)
	notes := notesOf(source, lines)
	kept := []string{strings.Join(strings.Fields(title), " ")}
	at := 0
	for text := range strings.Lines(source) {
		for len(notes) > 0 && at >= notes[0][1] {
			notes = notes[1:]
		}
		if words := strings.Fields(text); len(words) > 0 && (len(notes) == 0 || at < notes[0][0] || relatesLine(text)) {
			text := strings.Join(words, " ")
			if box := strings.Index(strings.ReplaceAll(text[:min(len(text), 12)], "X", "x"), " [x]"); box > 0 && strings.Trim(text[:box], "-*+>.) 0123456789") == "" {
				text = text[:box] + " [ ]" + text[box+len(" [x]"):]
			}
			kept = append(kept, text)
		}
		at += len(text)
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}

// relates reports whether a label ties the task to another. People add these at the end, below any notes.
func relates(label string) bool { return label == "depends on" || label == "goal" }

func relatesLine(text string) bool {
	label, _, _ := strings.Cut(text, ":")
	return relates(fold(label))
}

// notesOf lists where each Notes or Activity section starts and ends in the source.
func notesOf(source string, lines []line) [][2]int {
	var notes [][2]int
	level := 0
	for _, l := range lines {
		name := topicOf(l)
		if !l.gap || l.depth > 0 || l.level == plainLevel && (name == "" || name == "notes" || level < boldLevel) {
			continue
		}
		start := strings.LastIndexByte(source[:l.at], '\n') + 1
		if level > 0 && (l.level <= level || name != "" && name != "notes") {
			notes[len(notes)-1][1], level = start, 0
		}
		if level == 0 && name == "notes" && l.value == "" && l.level < plainLevel {
			notes, level = append(notes, [2]int{start, len(source)}), l.level
		}
	}
	return notes
}

// wholeLines lists a text's lines without their bullets. A line is not split at commas, as "no deploys, releases or refunds" denies all three.
func wholeLines(text string) []string {
	var entries []string
	for line := range strings.Lines(text) {
		if entry := withoutBullet(strings.TrimSpace(line)); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}
