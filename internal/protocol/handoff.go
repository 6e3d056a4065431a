package protocol

import (
	"slices"
	"strings"

	"heed/internal/record"
)

// handoffLimit is how often builders may pass a lane between them before it goes to the CoS.
const handoffLimit = 3

// HandedOff says who owes the next report. With no login, To is the CoS.
type HandedOff struct {
	To Actor `json:"to"`
	// Unknown is the name in the To field, if Heed could not tell who that is.
	Unknown string `json:"unknown,omitempty"`
	// Hop says that one builder handed off to another.
	Hop bool `json:"hop,omitempty"`
}

func (e HandedOff) apply(t *Task, entry Entry) {
	t.Clock.Owes = e.To
	t.Clock.restart(entry.Source.At)
	subject := e.To.Called()
	if subject == "" {
		subject = "the CoS"
	}
	t.log(entry, Step{Kind: StepHandoff, Subject: subject})
	if e.Hop {
		t.Hops++
	}
}

func (r *reading) handOff(rec record.Record) {
	handoff := HandedOff{To: Actor{Role: CoS}}
	if receiver, known := r.find(rec.To, r.Named); known {
		if r.directs(receiver) {
			receiver.Role = CoS
		}
		handoff.To, handoff.Hop = receiver, !r.task.directedBy(r.by) && receiver.Role == Builder && receiver != r.by
	} else if !slices.Contains([]string{"", "cos", "thecos", "chiefofstaff"}, fold(rec.To)) {
		handoff.Unknown = clip(rec.To, keptLine)
	}
	_, lane := r.task.goal(r.s)
	if handoff.Hop && r.task.Hops >= handoffLimit && (lane || r.task.Dispatched()) {
		r.tell(HandedOff{To: Actor{Role: CoS}})
		r.attend(TooManyHandoffs, Key{})
		return
	}
	r.tell(handoff)
}

// directs reports whether a receiver is the CoS, called by its login.
func (r *reading) directs(receiver Actor) bool {
	return slices.ContainsFunc(r.Named, func(who Person) bool {
		return strings.EqualFold(who.Login, receiver.Login) && r.task.directedBy(r.s.Policy.Identify(who, receiver.Name))
	})
}

// directedBy reports whether a speaker acts on the task as its CoS, and not as one of its builders.
func (t Task) directedBy(who Actor) bool { return who.Role.AtLeast(CoS) && !who.Same(t.Builder) }

// noteDirector starts the count of handoffs again when the CoS acts.
func (t *Task) noteDirector(who Actor) {
	if t.directedBy(who) {
		t.Hops = 0
	}
}
