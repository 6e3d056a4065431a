package view

import (
	"cmp"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Event is one line of a task's history.
type Event struct {
	// Kind is the outcome's name in the journal, or on a card, the step's.
	Kind string    `json:"kind"`
	At   time.Time `json:"at"`
	By   string    `json:"by,omitempty"`
	URL  string    `json:"url"`
	// When is At, as a link to the comment if there is one.
	When Text `json:"when"`
	// What has no full stop.
	What Text `json:"what"`
	// Quote is users' text: the reason given, or a record as Heed first saw it.
	Quote    string `json:"quote,omitempty"`
	Diff     string `json:"diff,omitempty"`
	Override bool   `json:"override,omitempty"`
}

// EventOf shows a journal entry, unless it is only bookkeeping.
func EventOf(e protocol.Entry, t protocol.Task, c Context) (Event, bool) {
	event := wordingOf(e).event(scene{c, t, e})
	event.Kind = e.Name()
	return event, len(event.What) > 0
}

// steps words each kind of step, where {} is its subject.
var steps = map[protocol.StepKind]string{
	protocol.StepMoved:    "Moved to {}",
	protocol.StepAssigned: "Assigned to {}",
	protocol.StepRevised:  "Revision {} approved",
	protocol.StepReviewed: "Reviewed ({})",
	protocol.StepEvidence: "New evidence{}",
	protocol.StepHandoff:  "Handed to {}",
	protocol.StepDecided:  "A founder's decision recorded",
	protocol.StepAudited:  "Audited for silence",
	protocol.StepSnoozed:  "Snoozed until {}",
	protocol.StepStopped:  "All work stopped",
	protocol.StepResumed:  "Work resumed",
	protocol.StepReleased: "Released from Heed",

	protocol.StepDispatched: "Dispatched to {}",
	protocol.StepAcked:      "Lane of {} taken up",
	protocol.StepRetired:    "Stop of {} recorded",
	protocol.StepAdopted:    "Work of {} adopted",
}

func (s scene) step(step protocol.Step) Event {
	s.entry = protocol.Entry{Source: step.Source, By: step.By}
	item, _ := s.task.Item(step.Subject)
	subject := step.Subject + when(step.Generation > 0, " (generation {})", step.Generation).String()
	switch step.Kind {
	case protocol.StepRaised:
		return s.raisedEvent(protocol.Raised{Item: item})
	case protocol.StepSettled:
		// A cancellation that was undone has taken the settlement with it.
		return s.settledEvent(protocol.Settled{Item: subject, End: *cmp.Or(item.End, &protocol.Settlement{How: protocol.Resolved, Decision: record.Cancel})})
	case protocol.StepAssigned:
		subject = cmp.Or(subject, "nobody")
	case protocol.StepEvidence:
		subject = when(subject != "", " ({})", subject).String()
	case protocol.StepReviewed:
		subject = strings.Replace(subject, string(record.Fail), "revise", 1)
	case protocol.StepSnoozed:
		until, _ := time.Parse(time.RFC3339, subject)
		subject = clock(until)
	}
	event := s.happened(step.Kind, say(cmp.Or(steps[step.Kind], string(step.Kind)+" {}"), subject), step.Reason)
	return event.overriding(step.Override)
}

// took is the step that the entry in hand left in the card's history.
func (s scene) took(step protocol.Step) Event {
	step.Source, step.By = s.entry.Source, s.entry.By
	return s.step(step)
}

// happened is an event of the entry in hand.
func (s scene) happened(kind protocol.StepKind, what Text, words string) Event {
	source, who := s.entry.Source, s.entry.By
	if s.private(source) {
		source, who, words = protocol.Source{At: source.At}, protocol.Actor{}, ""
	}
	return Event{Kind: string(kind), At: source.At, By: who.Called(), URL: s.url(source), When: s.stamp(source), What: say("{}{}", what, by(who)), Quote: words}
}

// noted is an event that the card's history leaves out.
func (s scene) noted(format string, args ...any) Event {
	return s.happened("", say(format, args...), "")
}

func (e Event) overriding(override bool) Event {
	e.What, e.Override = say("{}{}", e.What, when(override, ", as a founder's override")), override
	return e
}

func (s scene) raisedEvent(o protocol.Raised) Event {
	item := s.shown(o.Item)
	s.entry.Source, s.entry.By = item.Source, item.By
	event := s.happened(protocol.StepRaised, say("{} raised", item.ID), "")
	event.What = say("{}: {}", event.What, s.what(item))
	if item.Kind == protocol.DefinitionEdit {
		event.Diff = item.Text
	} else {
		event.Quote = cmp.Or(item.Text, item.Summary)
	}
	return event
}

var endings = map[protocol.Ending]string{
	protocol.Decided:      "answered",
	protocol.TextRestored: "ended with the approved text put back",
	protocol.Superseded:   "turned into a halt",
}

func (s scene) settledEvent(o protocol.Settled) Event {
	end := o.End
	event := s.happened(protocol.StepSettled, say("{} {}", o.Item, cmp.Or(endings[end.How], string(end.How))), end.Rationale)
	event.What = say("{}{}{}", event.What, when(end.Decision != "", ": `{}`", end.Decision), when(end.Finding != "", " (requirement audit: {})", end.Finding))
	return event.overriding(end.Override)
}

func (s scene) refusedEvent(o protocol.Refused) Event {
	event := s.noted("Refused {}", s.attempt(o))
	reasons := each(o.Obstacles, func(o obstacle) Text { return s.obstacle(o).Why })
	event.Quote = join(" ", reasons...).String()
	return event
}
