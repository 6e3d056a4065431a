package protocol

import (
	"slices"
	"time"
)

// Memory is what a task has heard and said. It makes each act count once, and
// because it travels in the card's checkpoint, it outlives the database.
type Memory struct {
	// Heard holds the latest acts, everyday comments aside: those are safe to rule on twice.
	Heard []Heard `json:"heard,omitempty"`
	// Floor is the time up to which every act counts as heard.
	Floor time.Time `json:"floor,omitzero"`
	// Told holds the times of the last hour's receipts.
	Told []time.Time `json:"told,omitempty"`
	// Refusals holds what has been explained, and to whom, since the task last changed.
	Refusals []string `json:"refusals,omitempty"`
	// Unsaid is the last receipt that the hourly limit held back. The card shows it.
	Unsaid []Entry `json:"unsaid,omitempty"`
}

// Heard is an act that has been ruled on.
type Heard struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// The rest describes a comment's latest version.
	Digest string `json:"digest,omitempty"`
	// Permits says that the comment's permitting act has had its answer.
	Permits bool `json:"permits,omitempty"`
	// Lacks says that its author has been told of something to mend.
	Lacks bool `json:"lacks,omitempty"`
	// Secret says that its author has been told of a pasted secret.
	Secret bool `json:"secret,omitempty"`
}

const (
	keptHeard = 128
	// An act sinks below the floor only after any that GitHub showed late must have turned up.
	longestLag = 10 * time.Minute
)

// Knows reports whether the timeline event has been ruled on.
func (m Memory) Knows(e Event) bool {
	_, heard := m.recall(e.ID)
	return heard || !e.At.After(m.Floor)
}

func (m Memory) recall(id string) (Heard, bool) {
	i := slices.IndexFunc(m.Heard, func(h Heard) bool { return h.ID == id })
	if i < 0 {
		return Heard{}, false
	}
	return m.Heard[i], true
}

func (m *Memory) keep(h Heard) {
	m.Heard = append(slices.DeleteFunc(m.Heard, func(old Heard) bool { return old.ID == h.ID }), h)
	for len(m.Heard) > keptHeard && h.At.Sub(m.Heard[0].At) > longestLag {
		m.Floor = latest(m.Floor, m.Heard[0].At)
		m.Heard = m.Heard[1:]
	}
}

// Transferred returns t at its new place. A transfer gives every act a new id, so all that was heard sinks below the floor.
func (t Task) Transferred(to Key) Task {
	for _, heard := range t.Memory.Heard {
		t.Memory.Floor = latest(t.Memory.Floor, heard.At)
	}
	// Surfaces are paths of the repository that it has left.
	t.Lane.Bindings = slices.Clone(t.Lane.Bindings)
	for i := range t.Lane.Bindings {
		t.Lane.Bindings[i].Phase = PhaseClosed
	}
	t.Key, t.Memory.Heard, t.Gone = to, nil, false
	return t
}

// hear makes a timeline event the act in hand, unless it has been ruled on before.
func (r *ruling) hear(e Event, who Person) bool {
	if r.task.Memory.Knows(e) {
		return false
	}
	r.task.Memory.keep(Heard{ID: e.ID, At: e.At})
	r.by, r.source, r.draft.Key = r.identify(who, ""), Source{At: e.At}, e.ID
	return true
}
