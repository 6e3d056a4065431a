package protocol

import (
	"slices"
	"strings"
)

// State is a task's place in the lifecycle. It is empty for an issue that is not a task.
type State string

// The states.
const (
	Proposed      State = "proposed"
	Breakdown     State = "breakdown"
	SkepticReview State = "skeptic_review"
	Approved      State = "approved"
	InProgress    State = "in_progress"
	Verified      State = "verified"
	Done          State = "done"
	Cancelled     State = "cancelled"
)

// Lifecycle is the way forward. Cancelled lies outside it.
var Lifecycle = []State{Proposed, Breakdown, SkepticReview, Approved, InProgress, Verified, Done}

// States lists every state.
func States() []State { return append(slices.Clone(Lifecycle), Cancelled) }

// String spells a state as the protocol does: IN_PROGRESS.
func (s State) String() string { return strings.ToUpper(string(s)) }

// Reached reports whether s is mark or lies beyond it on the way forward.
func (s State) Reached(mark State) bool { return s.step() >= mark.step() }

// Finished reports whether no more work is expected.
func (s State) Finished() bool { return s == Done || s == Cancelled }

// Next is the state after s, or empty if there is none.
func (s State) Next() State {
	if s.Finished() {
		return ""
	}
	return Lifecycle[s.step()+1]
}

func (s State) step() int { return slices.Index(Lifecycle, s) }

// ParseState reads a state's name in any case, with "_", "-" or a space.
func ParseState(name string) (State, bool) {
	name = strings.TrimPrefix(fold(name), "state:")
	if name == "canceled" {
		return Cancelled, true
	}
	for _, state := range States() {
		if fold(string(state)) == name {
			return state, true
		}
	}
	return "", false
}

// fold drops the differences that people do not mean: case and word separators.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
