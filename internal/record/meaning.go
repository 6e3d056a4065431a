package record

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// reader gives sections their meaning, within one budget for the whole comment.
type reader struct {
	// judged counts the words of the clauses that needed judging.
	judged int
	limit  string
}

// records reads a section: as nothing if it only says "none", and as two records if it is a blocked Handoff.
func (r *reader) records(s section) []Record {
	parts, spec := s.parts(), SpecOf(s.kind)
	rec := Record{Kind: s.kind, Halt: HaltNone, Fields: map[Field]string{}, Missing: []Field{}}
	values := map[Field][]string{}
	for _, p := range parts {
		if p.field != "" && !p.unfilled() {
			values[p.field] = append(values[p.field], p.value())
		}
	}
	for field, all := range values {
		rec.Fields[field] = strings.Join(slices.Compact(all), "\n")
	}
	below := joined(slices.DeleteFunc(slices.Clone(s.body), func(l line) bool { _, command := commandOf(l); return command }))
	rec.Text = below
	if s.head.level == plainLevel || below == "" {
		rec.Text = strings.TrimSpace(s.suffix + "\n" + below)
	}
	lead := joined(parts[0].lines)
	if spec.lead != "" && rec.Fields[spec.lead] == "" && !isPlaceholder(lead) {
		rec.Fields[spec.lead] = lead
	}
	if s.saysNothing(rec, lead) {
		return nil
	}

	rec.Task = taskRef(rec.Fields[FieldTask])
	if rec.Task == nil && rec.Fields[FieldTask] == "" && s.kind == Direction && s.head.level < plainLevel {
		if number := titleTask.FindStringSubmatch(s.suffix[:min(len(s.suffix), maxLabel)]); number != nil {
			rec.Fields[FieldTask], rec.Task = number[1], taskRef(number[1])
		}
	}
	rec.To, _ = firstName(strings.TrimPrefix(rec.Fields[FieldTo], "- "))
	rec.Pulls = pulls(rec.Text)
	rec.Resolves = targets(rec.Fields[FieldResolves])
	switch s.kind {
	case Direction:
		r.judge(&rec, append(parts, part{lines: s.sequel}))
	case Blocker:
		rec.Halt, rec.Because = HaltBlocker, excerpt(cmp.Or(rec.Fields[FieldBlocker], s.head.text))
	case Handoff:
		rec.To = cmp.Or(rec.To, receiver(s.suffix))
		rec.weigh(rec.Fields[FieldEvidence])
	case Evidence:
		var said []string
		for _, p := range parts {
			if p.field == "" || !p.unfilled() {
				said = append(said, p.value())
			}
		}
		rec.weigh(strings.Join(said, "\n"))
	case Status, Milestone:
		rec.weigh(rec.Fields[FieldEvidence])
	case SkepticReview:
		rec.Verdict = verdictOf(cmp.Or(rec.Fields[FieldVerdict], s.suffix))
		if rec.Verdict == "" && rec.Fields[FieldVerdict] == "" && len(wordsOf(lead)) == 1 {
			rec.Verdict = verdictOf(lead)
		}
		if rec.Verdict != "" && rec.Fields[FieldVerdict] == "" {
			rec.Fields[FieldVerdict] = cmp.Or(s.suffix, lead)
		}
	case Resolution:
		s.resolve(&rec, lead)
	}
	for _, field := range spec.Fields {
		if field.Required && !rec.has(field.Field) {
			rec.Missing = append(rec.Missing, field.Field)
		}
	}
	if s.chatter(rec) {
		return nil
	}
	if status := cmp.Or(rec.Fields[FieldStatus], s.suffix); s.kind == Handoff && blocked(status) {
		return []Record{blockerOf(rec, status), rec}
	}
	return []Record{rec}
}

var titleTask = regexp.MustCompile(`(?i)^\(?(?:(?:for|on|re) )?(?:task |issue )?(#\d+)\b`)

// saysNothing reports whether the section only says that there is no such record: "Blockers: none".
func (s section) saysNothing(rec Record, lead string) bool {
	switch s.kind {
	case Blocker:
		said := rec.Fields[FieldBlocker]
		return saysNone(said) && rec.Fields[FieldImpact] == "" || said == "" && len(rec.Fields) == 0 && (s.head.level == plainLevel && s.suffix != "" || s.head.label == "blockers")
	case Direction:
		return len(rec.Fields) == 0 && saysNone(lead) && !flagged(rec.Text)
	case Handoff, Risk, DecisionRequest:
		return saysNone(lead) && (len(rec.Fields) == 0 || rec.Fields[FieldQuestion] == lead)
	}
	return false
}

// chatter reports whether a line such as "Resolution: bumped the version", or a bare "ack", is only talk.
func (s section) chatter(rec Record) bool {
	if s.head.level < plainLevel && (s.head.heading() || s.kind != Ack) {
		return false
	}
	switch s.kind {
	case Resolution:
		return len(rec.Fields) == 0
	case Dispatch, Ack:
		return len(rec.Missing) == len(requiredIn[s.kind])
	case Evidence:
		return !rec.Checkable && rec.Fields[FieldVerdict] == "" || s.suffix == "" && len(s.body) > 0 && !strings.HasSuffix(s.head.text, ":") && !strings.EqualFold(s.head.text, "evidence")
	case SkepticReview, FounderDecision, Status, Milestone, Risk:
		return rec.Text == ""
	}
	return false
}

// has reports whether a field holds something that can be read as what it is for.
func (rec Record) has(field Field) bool {
	value := rec.Fields[field]
	switch field {
	case FieldTask:
		return rec.Task != nil || strings.HasPrefix(strings.ToLower(value), "this")
	case FieldDate:
		return isDate(value)
	case FieldVerdict:
		return rec.Verdict != ""
	case FieldDecision:
		return rec.Decision != ""
	case FieldGeneration:
		return strings.ContainsAny(value, "0123456789")
	}
	return value != ""
}

// resolve reads a Resolution. Its title may carry the decision, or the items.
func (s section) resolve(rec *Record, lead string) {
	said := rec.Fields[FieldDecision]
	rec.Decision = decisionOf(said)
	switch {
	case clears(s.head) && said == "":
		rec.Decision, rec.Fields[FieldDecision] = Proceed, string(Proceed)
	case clears(s.head) && rec.Decision == Cancel:
		rec.Decision = ""
	case said == "" && len(wordsOf(lead)) == 1 && decisionOf(lead) != "":
		rec.Decision, rec.Fields[FieldDecision] = decisionOf(lead), lead
	}
	if rec.Fields[FieldResolves] == "" && s.head.level < plainLevel {
		rec.Resolves.Items = slices.DeleteFunc(targets(s.suffix).Items, func(item string) bool { return item[0] <= '9' })
	}
	for _, field := range []Field{FieldFounder, FieldRequirementAudit, FieldRationale} {
		if words := wordsOf(rec.Fields[field]); len(words) > 0 && len(words) <= 3 && absent[strings.Join(words, " ")] {
			delete(rec.Fields, field)
		}
	}
	rec.Finding = findingOf(rec.Fields[FieldRequirementAudit])
}

var absent = set("n a, na, none, pending, not yet, not asked, not consulted, not needed, not applicable, not done, skipped, unknown, later")

// receiver reads who a title hands off to: "Builder → QA", "to @mason".
func receiver(suffix string) string {
	for _, arrow := range []string{"->", "→", "=>"} {
		if _, after, found := strings.Cut(suffix, arrow); found {
			suffix = "to " + strings.TrimSpace(after)
		}
	}
	if after, found := strings.CutPrefix(suffix, "to "); found {
		name, _ := firstName(after)
		return name
	}
	return ""
}

// blocked reports whether a status says that the work is blocked now.
func blocked(status string) bool {
	words := wordsOf(status[:min(len(status), 200)])
	at := slices.Index(words, "blocked")
	return at >= 0 && !slices.ContainsFunc(words[max(at-3, 0):at], func(word string) bool {
		return negates(word) || word == "was" || word == "previously" || word == "if"
	})
}

func blockerOf(handoff Record, status string) Record {
	reason := handoff.Fields[FieldBlocker]
	if reason == "" || saysNone(reason) {
		reason = status
		if len(wordsOf(status)) == 1 { // "Blocked" alone tells the CoS nothing.
			reason = cmp.Or(handoff.Fields[FieldContext], handoff.Fields[FieldRemaining], status)
		}
	}
	return Record{
		Kind: Blocker, Halt: HaltBlocker, Because: excerpt(reason), Fields: map[Field]string{FieldBlocker: reason},
		Missing: []Field{}, Text: handoff.Text, Task: handoff.Task,
	}
}

// excerpt is the start of a text, on one line and without its full stop.
func excerpt(text string) string {
	const most = 300
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.TrimRight(strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "- "), ".;, ")
}
