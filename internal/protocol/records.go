package protocol

import (
	"maps"
	"slices"

	"heed/internal/record"
)

// recordRule is what a kind of record does, besides any item that it raises.
type recordRule struct {
	// guests says that a bot without a role may post it.
	guests bool
	// permits reports whether the record opens a way forward. Such a record counts only as first posted.
	permits func(record.Record) bool
	effect  func(*reading, record.Record)
}

func always(record.Record) bool { return true }

func passes(rec record.Record) bool { return rec.Verdict == record.Pass }

func provesSuccess(rec record.Record) bool { return rec.Checkable && rec.Verdict != record.Fail }

var recordRules = map[record.Kind]recordRule{
	record.Direction:       {guests: true},
	record.Handoff:         {guests: true, permits: provesSuccess, effect: func(r *reading, rec record.Record) { r.evidence(rec) }},
	record.Evidence:        {permits: provesSuccess, effect: func(r *reading, rec record.Record) { r.evidence(rec) }},
	record.SkepticReview:   {permits: passes, effect: func(r *reading, rec record.Record) { r.skepticReview(rec) }},
	record.Resolution:      {permits: always, effect: func(r *reading, rec record.Record) { r.resolve(rec) }},
	record.FounderDecision: {permits: always, effect: func(r *reading, rec record.Record) { r.founderDecision(rec) }},
}

func permits(rec record.Record) bool {
	rule := recordRules[rec.Kind]
	return rule.permits != nil && rule.permits(rec)
}

func (r *reading) mayPost(rec record.Record) bool {
	// A blocked Handoff is a Blocker too, and a guest may post a Handoff.
	blockedHandoff := rec.Kind == record.Blocker && slices.ContainsFunc(r.Body.Records, func(other record.Record) bool { return other.Kind == record.Handoff })
	return r.by.Role.AtLeast(Builder) || recordRules[rec.Kind].guests || blockedHandoff
}

func (r *reading) record(index int, rec record.Record) {
	if !r.mayPost(rec) {
		return
	}
	if rec.Kind == record.Resolution && r.Relay == nil && r.relayResolution(index, rec) {
		return
	}
	if !r.task.IsTask() {
		return
	}
	r.emit(Recorded{Kind: rec.Kind, Note: r.note(rec), Pulls: rec.Pulls})
	if rec.Kind == record.Handoff {
		r.handOff(rec)
	}
	if permits(rec) && !r.asPosted(Attempt(rec.Kind)) {
		return
	}
	before := len(r.entries)
	if effect := recordRules[rec.Kind].effect; effect != nil {
		effect(r, rec)
	}
	// If the act was refused, an edit that mends it must be answered: it still needs a repost.
	refused := slices.ContainsFunc(r.entries[before:], func(e Entry) bool { return e.Name() == "refused" })
	r.heard.Permits = r.heard.Permits || permits(rec) && !refused
}

// Recorded journals a record, whatever else it does.
type Recorded struct {
	Kind  record.Kind  `json:"kind"`
	Note  Note         `json:"note"`
	Pulls []record.Ref `json:"pulls,omitempty"`
}

func (e Recorded) apply(t *Task, entry Entry) {
	t.LastRecord = latest(t.LastRecord, entry.Source.At)
	if t.Aside != nil && t.Aside.Source.Before(entry.Source) {
		t.Aside = nil
	}
	for _, pull := range e.Pulls {
		if !slices.Contains(t.Pulls, pull) {
			t.Pulls = append(t.Pulls, pull)
		}
	}
	switch e.Kind {
	case record.Risk:
		t.Risks = keepLast(append(t.Risks, e.Note), keptNotes)
	case record.Handoff:
		t.Handoff = &e.Note
	case record.Status, record.Milestone:
		// A builder who reports progress has taken the work back.
		if entry.By.Same(t.Builder) && t.Clock.Owes.Login == "" {
			t.Clock.Owes = Actor{}
		}
	}
}

func (r *ruling) note(rec record.Record) Note {
	fields := maps.Clone(rec.Fields)
	for field, value := range fields {
		fields[field] = clip(value, keptText/4)
	}
	return Note{Source: r.source, By: r.by, Text: clip(rec.Text, keptText/2), Fields: fields}
}

// HandedOff says who owes the next report. With no login, To is the CoS.
type HandedOff struct {
	To Actor `json:"to"`
	// Unknown is the name in the To field, if Heed could not tell who that is.
	Unknown string `json:"unknown,omitempty"`
}

func (e HandedOff) apply(t *Task, entry Entry) {
	t.Clock.Owes = e.To
	t.Clock.restart(entry.Source.At)
	subject := e.To.Called()
	if subject == "" {
		subject = "the CoS"
	}
	t.log(entry, Step{Kind: StepHandoff, Subject: subject})
}

func (r *reading) handOff(rec record.Record) {
	handoff := HandedOff{To: Actor{Role: CoS}}
	if receiver, known := r.find(rec.To, r.Named); known {
		handoff.To = receiver
	} else if !slices.Contains([]string{"", "cos", "thecos", "chiefofstaff"}, fold(rec.To)) {
		handoff.Unknown = clip(rec.To, keptLine)
	}
	r.tell(handoff)
}

// Answered asks for the card or the help text to be posted, or keeps a founder's decision.
type Answered struct {
	// Verb is "status" or "help". It is empty for a decision.
	Verb     string `json:"verb,omitempty"`
	Decision *Note  `json:"decision,omitempty"`
}

func (e Answered) apply(t *Task, entry Entry) {
	if e.Decision != nil {
		t.Decisions = keepLast(append(t.Decisions, *e.Decision), keptNotes)
		t.log(entry, Step{Kind: StepDecided, Reason: e.Decision.Text})
	}
}

func (r *ruling) founderDecision(rec record.Record) {
	if !r.may(Founder, Attempt(rec.Kind)) {
		return
	}
	note := r.note(rec)
	r.emit(Answered{Decision: &note})
	named := slices.DeleteFunc(slices.Clone(rec.Resolves.Items), func(id string) bool { return id[0] != 'Q' })
	for _, question := range r.task.OpenOf(Question) {
		if question.Source.Before(r.source) && (len(named) == 0 || slices.Contains(named, question.ID)) {
			r.settle(question, Settlement{How: Decided, Rationale: rec.Text})
		}
	}
}
