package protocol

import (
	"fmt"
	"slices"
	"time"
)

// Receipt is one comment by Heed.
type Receipt struct {
	// Key is the same whenever the same act is ruled on, so that nothing is said twice.
	Key     string  `json:"key"`
	Entries []Entry `json:"entries"`
	// Amends says that the entries belong in an earlier receipt with this key, if there is one.
	Amends bool `json:"amends,omitempty"`
}

const receiptsPerHour = 10

// Halts reports whether the receipt announces that work must stop.
func (r Receipt) Halts() bool {
	return slices.ContainsFunc(r.Entries, func(e Entry) bool {
		switch outcome := e.Outcome.(type) {
		case Raised:
			return outcome.Item.Kind.Halts()
		case Switched:
			return outcome.Stop
		}
		return false
	})
}

// With returns the receipt as it reads after a later ruling on the same comment.
func (r Receipt) With(later Receipt) Receipt {
	kept := slices.Clone(r.Entries)
	if later.Amends {
		kept = slices.DeleteFunc(kept, func(e Entry) bool { return asksToMend(e) || e.Name() == "completed" })
	}
	r.Entries = append(kept, later.Entries...)
	return r
}

// asksToMend reports whether an edit of the comment can make the entry untrue.
func asksToMend(e Entry) bool {
	switch outcome := e.Outcome.(type) {
	case Incomplete:
		return true
	case Refused:
		return slices.ContainsFunc(outcome.Obstacles, func(o Obstacle) bool { return o.Kind == TooLarge || o.Kind == Uncheckable })
	}
	return false
}

// send closes the draft. Past the hourly limit it goes on the card instead, which ends any loop with an agent that answers every reply.
func (r *ruling) send() {
	receipt := r.draft
	r.draft = Receipt{}
	if len(receipt.Entries) == 0 {
		return
	}
	if !receipt.Amends {
		memory := &r.task.Memory
		hourAgo := r.source.At.Add(-time.Hour)
		memory.Told = slices.DeleteFunc(slices.Clone(memory.Told), func(at time.Time) bool { return !at.After(hourAgo) })
		if len(memory.Told) >= receiptsPerHour {
			memory.Unsaid = receipt.Entries
			return
		}
		memory.Told = append(memory.Told, r.source.At)
	}
	r.receipts = append(r.receipts, receipt)
}

// about names a receipt that no act of a person leads to, after the first thing that it says.
func (r *ruling) about(subject string, which any) {
	if len(r.draft.Entries) == 0 {
		r.draft.Key = fmt.Sprintf("%s-%v", subject, which)
	}
}

// Attempt is what someone tried to do.
type Attempt string

// The attempts that are not a command's verb or a record's kind.
const (
	AttemptRead    Attempt = "read"
	AttemptUnlabel Attempt = "unlabel"
	AttemptCommand Attempt = "command"
	// AttemptProve is giving evidence for a goal's gate.
	AttemptProve Attempt = "prove"
	// AttemptGoal is putting the goal label on or taking it off.
	AttemptGoal Attempt = "goal"
)

// Refused says that an act changed nothing, and why.
type Refused struct {
	// Attempt is a command's verb, a record's kind, or one of the Attempt constants.
	Attempt Attempt `json:"attempt"`
	// To is the state that a move aimed at, and Label the label that was taken off.
	To        State      `json:"to,omitempty"`
	Label     Label      `json:"label,omitempty"`
	Obstacles []Obstacle `json:"obstacles"`
}

func (Refused) apply(*Task, Entry) {}

const topicWhoResolves = "who resolves"

func (r *ruling) refuse(attempt Attempt, obstacles ...Obstacle) {
	refused := Refused{Attempt: attempt, Obstacles: obstacles}
	r.refuseOnce(fmt.Sprint(refused), refused)
}

// refuseOnce journals every refusal, and explains it unless this speaker has just had the same explanation.
func (r *ruling) refuseOnce(topic string, refused Refused) {
	said := digest(r.by.Login, r.by.Name, topic)
	if slices.Contains(r.task.Memory.Refusals, said) {
		r.emit(refused)
		return
	}
	r.task.Memory.Refusals = keepLast(append(r.task.Memory.Refusals, said), keptNotes)
	r.tell(refused)
}

// may reports whether the speaker holds a role, and refuses the attempt if not.
func (r *ruling) may(role Role, attempt Attempt) bool {
	if r.by.Role.AtLeast(role) {
		return true
	}
	r.refuse(attempt, Obstacle{Kind: NotAllowed, Owner: role})
	return false
}

// independent reports whether the speaker may judge what others did. Where a
// founder signs to judge their own, that is allowed as an override.
func (r *ruling) independent(of ...Actor) (allowed, override bool) {
	own := slices.ContainsFunc(of, r.by.Same)
	return !own || r.by.SignedFounder(), own && r.by.SignedFounder()
}
