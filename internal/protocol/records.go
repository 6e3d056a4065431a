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
	record.Dispatch:        {permits: always, effect: (*reading).dispatch},
	record.Ack:             {permits: always, effect: (*reading).ack},
	record.FounderDecision: {permits: always, effect: func(r *reading, rec record.Record) { r.founderDecision(rec) }},
}

func (r *reading) permits(rec record.Record) bool {
	rule := recordRules[rec.Kind]
	return rule.permits != nil && rule.permits(rec) || r.task.touchesLane(rec)
}

func (r *reading) mayPost(rec record.Record) bool {
	// To a team that never dispatches, "Ack" and "Dispatch" are only words.
	packet := rec.Kind == record.Dispatch && (rec.To != "" || rec.Fields[record.FieldSurface] != "")
	if (rec.Kind == record.Ack || rec.Kind == record.Dispatch) && !packet && len(r.task.Lane.Bindings) == 0 {
		return false
	}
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
		if rec.Kind == record.Dispatch && r.by.Role.AtLeast(CoS) {
			r.refuse(attemptDispatch, Obstacle{Kind: NotATask, Owner: CoS})
		}
		return
	}
	former, stale := r.staleIn(rec)
	r.emit(Recorded{Kind: rec.Kind, Note: r.note(rec), Pulls: rec.Pulls, Stale: stale})
	if rec.Kind == record.Handoff && !stale {
		r.handOff(rec)
	}
	permits := r.permits(rec)
	if permits && !r.asPosted(attemptOf(rec)) {
		return
	}
	before := len(r.entries)
	if stale {
		r.keepStale(rec, former)
	}
	r.carry(rec, stale)
	// If the act was refused, an edit that mends it must be answered: it still needs a repost.
	refused := slices.ContainsFunc(r.entries[before:], func(e Entry) bool { return e.Name() == "refused" })
	r.heard.Permits = r.heard.Permits || permits && !refused
}

// carry gives a record its effect. One Ack may say that the predecessor has stopped, take
// the lane and adopt what was left, and a refused Dispatch leaves the lane as it was.
func (r *reading) carry(rec record.Record, stale bool) {
	retires := r.task.touchesLane(rec) && rec.Fields[record.FieldStopped] != ""
	if retires && rec.Kind != record.Dispatch {
		r.retire(rec)
	}
	// What a record itself shows comes after what it adopts, so that an old pass never hides a new failure.
	adopting := r.task.touchesLane(rec) && adopts(rec)
	if adopting && rec.Kind != record.Ack {
		r.adopt(rec)
	}
	generation := r.task.Lane.last().Generation
	if effect := recordRules[rec.Kind].effect; effect != nil && !stale {
		effect(r, rec)
	}
	if retires && r.task.Lane.last().Generation > generation && len(r.task.Predecessors()) > 0 {
		r.retire(rec)
	}
	if adopting && rec.Kind == record.Ack {
		r.adopt(rec)
	}
}

func attemptOf(rec record.Record) Attempt {
	if rec.Kind == record.Ack {
		return AttemptAck
	}
	return Attempt(rec.Kind)
}

// Recorded journals a record, whatever else it does.
type Recorded struct {
	Kind  record.Kind  `json:"kind"`
	Note  Note         `json:"note"`
	Pulls []record.Ref `json:"pulls,omitempty"`
	// Stale says that the record is from an earlier generation of the lane.
	Stale bool `json:"stale,omitempty"`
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
	if e.Stale {
		return
	}
	t.noteDirector(entry.By)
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
	var fields map[record.Field]string
	if len(rec.Fields) > 0 {
		fields = maps.Clone(rec.Fields)
	}
	for field, value := range fields {
		fields[field] = clip(value, keptText/4)
	}
	return Note{Source: r.source, By: r.by, Text: clip(rec.Text, keptText/2), Fields: fields}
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
