package protocol

import (
	"slices"
	"time"
)

// Lane is what dispatches have made of a task. It is zero for a task that has had none.
type Lane struct {
	// Bindings holds the generations, oldest first.
	Bindings []Binding `json:"bindings,omitempty"`
	// Stale holds the latest records of earlier generations.
	Stale []StaleRecord `json:"stale,omitempty"`
}

// Phase is how far a generation has come.
type Phase string

// The phases.
const (
	// PhaseDispatched: the surface is held, and the builder may not start yet.
	PhaseDispatched Phase = "dispatched"
	// PhaseActive: the builder owns the lane.
	PhaseActive Phase = "active"
	// PhaseStopped: the builder has stopped with its effects settled, and nobody has replaced it.
	PhaseStopped Phase = "stopped"
	// PhaseReplaced: a later generation exists, and this one may still be at work. Its surface stays reserved.
	PhaseReplaced Phase = "replaced"
	// PhaseClosed: the generation is history.
	PhaseClosed Phase = "closed"
)

// Binding is one generation of a lane: what a Dispatch gave to whom. Generation 0
// is a builder who was at work before the first Dispatch.
type Binding struct {
	Generation int    `json:"generation"`
	Phase      Phase  `json:"phase"`
	To         Actor  `json:"to"`
	Source     Source `json:"source"`

	Outcome string `json:"outcome,omitempty"`
	// Surface is empty for a read-only lane.
	Surface          Surface  `json:"surface,omitempty"`
	Effects          []string `json:"effects,omitempty"`
	EvidenceRequired string   `json:"evidence_required,omitempty"`
	StopWhen         string   `json:"stop_when,omitempty"`

	// FirstAction is from the builder's Ack, and empty until there is one.
	FirstAction string `json:"first_action,omitempty"`
	// Asked is since when the builder has been free to post its Ack, and Reminded says that it has had its one reminder.
	Asked    time.Time `json:"asked,omitzero"`
	Reminded bool      `json:"reminded,omitempty"`
	// Adopted says that a later owner has taken over this generation's work.
	Adopted bool `json:"adopted,omitempty"`
}

// StaleRecord is a record of an earlier generation: S1, S2… It counts for nothing until it is adopted.
type StaleRecord struct {
	ID         string `json:"id"`
	Generation int    `json:"generation"`
	Note       Note   `json:"note"`
	// Evidence and Proofs are what the record shows once adopted.
	Evidence *Judgment `json:"evidence,omitempty"`
	Proofs   []Proof   `json:"proofs,omitempty"`
	Adopted  bool      `json:"adopted,omitempty"`
}

// Binding is the generation in force. A finished task keeps it, as the terms of its pull requests.
func (t Task) Binding() (Binding, bool) {
	last := t.Lane.last()
	return last, last.Generation > 0 && last.Phase != PhaseClosed
}

// Predecessors lists the replaced generations that are not known to have stopped.
func (t Task) Predecessors() []Binding {
	if t.Gone {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Lane.Bindings), func(b Binding) bool { return b.Phase != PhaseReplaced })
}

// Dispatched reports whether the task is a live lane: one that holds its surface and counts against the limits.
func (t Task) Dispatched() bool {
	_, bound := t.Binding()
	return bound && !t.State.Finished() && !t.Gone
}

// Reserves reports whether the task holds or reserves a surface, or counts against a limit.
func (t Task) Reserves() bool { return t.Dispatched() || len(t.Predecessors()) > 0 }

// Reserved is all that no other lane of the repository may be given.
func (t Task) Reserved() Surface {
	var surface Surface
	for _, predecessor := range t.Predecessors() {
		surface = append(surface, predecessor.Surface...)
	}
	if t.Dispatched() {
		surface = append(surface, t.Lane.last().Surface...)
	}
	return surface
}

func (l Lane) last() Binding {
	if len(l.Bindings) == 0 {
		return Binding{}
	}
	return l.Bindings[len(l.Bindings)-1]
}

// formerly finds the earlier generation that a speaker belongs to, given the
// generation that the record states, if any. A speaker who may be either is the earlier.
func (l Lane) formerly(who Actor, stated int) (Binding, bool) {
	current := l.last()
	if current.Phase == PhaseClosed {
		return Binding{}, false
	}
	for _, b := range l.Bindings {
		if stated > 0 && b.Generation == stated && stated < current.Generation {
			return b, true
		}
	}
	if who.Same(current.To) && (who.Name == current.To.Name || stated == current.Generation) {
		return Binding{}, false
	}
	for _, b := range slices.Backward(l.Bindings) {
		if b.Generation < current.Generation && who.Same(b.To) {
			return b, true
		}
	}
	return Binding{}, false
}

// put adds a generation, or replaces it. Of those that are closed, only the latest are kept.
func (l *Lane) put(b Binding) {
	if at := slices.IndexFunc(l.Bindings, func(old Binding) bool { return old.Generation == b.Generation && old.To == b.To }); at >= 0 {
		l.Bindings[at] = b
		return
	}
	l.Bindings = append(l.Bindings, b)
	slices.SortStableFunc(l.Bindings, func(a, b Binding) int { return a.Generation - b.Generation })
	if at := slices.IndexFunc(l.Bindings, func(old Binding) bool { return old.Phase == PhaseClosed }); at >= 0 && len(l.Bindings) > keptNotes {
		l.Bindings = slices.Delete(l.Bindings, at, at+1)
	}
}

// close ends the generation in force. Its predecessors stay as they are.
func (l *Lane) close() {
	if n := len(l.Bindings); n > 0 {
		l.Bindings[n-1].Phase = PhaseClosed
	}
}

func (b Binding) step(kind StepKind) Step {
	return Step{Kind: kind, Subject: b.To.Called(), Generation: b.Generation}
}
