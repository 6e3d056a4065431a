package protocol

import (
	"slices"
	"time"
)

// Ruling is what [Decide] makes of one act.
type Ruling struct {
	// Task is the task with Entries applied.
	Task     Task
	Entries  []Entry
	Receipts []Receipt
}

// Decide rules on one act. It does no I/O and leaves t as it was: equal inputs give equal rulings.
func Decide(t Task, act Act, s Surroundings, now time.Time) Ruling {
	r := &ruling{task: t.clone(), s: s, now: now}
	r.follow()

	before := r.task.clone()
	r.by, r.source = Actor{}, Source{At: now}
	act.rule(r)
	r.conclude(before)

	// The act may have made the task one that its surroundings bear on.
	r.follow()
	if len(r.task.Tugs) == 0 {
		r.task.Tugs = nil
	}
	return Ruling{Task: r.task, Entries: r.entries, Receipts: r.receipts}
}

// ruling is a decision in the making.
type ruling struct {
	task Task
	s    Surroundings
	now  time.Time

	// by and source describe the act in hand.
	by     Actor
	source Source

	entries  []Entry
	receipts []Receipt
	// draft is what the act's receipt says so far.
	draft Receipt
}

// emit journals an outcome and applies it, so that later rules see it.
func (r *ruling) emit(outcome Outcome) Entry {
	entry := Entry{Source: r.source, By: r.by, Outcome: outcome}
	outcome.apply(&r.task, entry)
	r.entries = append(r.entries, entry)
	return entry
}

// tell is emit for an outcome that someone must hear of.
func (r *ruling) tell(outcome Outcome) {
	r.draft.Entries = append(r.draft.Entries, r.emit(outcome))
}

// conclude draws what follows from any change, whichever rule made it, and sends the receipt.
func (r *ruling) conclude(before Task) {
	if before.Halted() && !r.task.Halted() && r.task.State != Cancelled && !r.task.Gone {
		r.tell(Cleared{State: r.task.State, Revision: r.task.Revision.Number, Last: r.lastSettled(), Diff: r.task.Revision.Unshown})
	}
	if before.clockRuns() != r.task.clockRuns() {
		r.emit(ClockStarted{Stopped: !r.task.clockRuns()})
	}
	r.send()
}

// follow brings the task in line with the tasks and stops around it.
func (r *ruling) follow() {
	before := r.task.clone()
	r.by, r.source = Actor{}, Source{At: r.now}
	r.followStop()
	r.followUpstream()
	r.followDependencies()
	r.followGoal()
	r.followDrift()
	r.followLanes()
	r.conclude(before)
}

func (r *ruling) lastSettled() Item {
	for _, entry := range slices.Backward(r.entries) {
		if settled, ok := entry.Outcome.(Settled); ok && settled.Kind.Halts() {
			item, _ := r.task.Item(settled.Item)
			return item
		}
	}
	return Item{}
}
