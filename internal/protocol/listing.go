package protocol

import (
	"cmp"
	"slices"
	"time"

	"heed/internal/record"
)

// Wait is a reason for which a task waits on someone.
type Wait string

// The waits.
const (
	// WaitHalted is a halt that a Resolution here ends, and WaitHeld one that ends with another task's contradiction.
	WaitHalted Wait = "halted"
	WaitHeld   Wait = "held"
	// WaitAsked is a question or a charter for a founder, and WaitDirected an unreviewed direction.
	WaitAsked    Wait = "asked"
	WaitDirected Wait = "directed"
	WaitSilent   Wait = "silent"
)

// Waits lists the waits, most urgent first.
func Waits() []Wait { return []Wait{WaitHalted, WaitHeld, WaitAsked, WaitDirected, WaitSilent} }

// Wait is what an open item makes its task wait for. It is empty for a concern.
func (i Item) Wait() Wait {
	switch {
	case i.PeerItem != "":
		return WaitHeld
	case i.Kind.Halts():
		return WaitHalted
	case i.Kind == Question:
		return WaitAsked
	case i.Kind == Direction:
		return WaitDirected
	}
	return ""
}

// Listing is what a list of thousands shows of one task.
type Listing struct {
	Key Key
	// State is empty for an issue that was deleted.
	State    State
	Since    time.Time
	Title    string
	Builder  string
	Priority string
	Goal     bool
	// Waits holds when each of the task's waits began.
	Waits map[Wait]time.Time
}

// Listing sums the task up.
func (t Task) Listing(gates Gates) Listing {
	l := Listing{
		Key: t.Key, Since: t.Since, Title: t.Title, Builder: t.Builder.Called(),
		Priority: cmp.Or(t.Text.Priority, t.Definition().Priority), Goal: t.IsGoal, Waits: map[Wait]time.Time{},
	}
	if !t.Gone {
		l.State = t.State
	}
	for _, item := range slices.Backward(t.Open()) {
		if wait := item.Wait(); wait != "" {
			l.Waits[wait] = item.Source.At
		}
	}
	if since, waits := t.CharterWaits(gates); waits && l.Waits[WaitAsked].IsZero() {
		l.Waits[WaitAsked] = since
	}
	if t.Clock.Audit != nil {
		l.Waits[WaitSilent] = t.Clock.Since
	}
	return l
}

// CharterWaits reports whether a goal's charter waits for a founder, and since when:
// since it passed its review or, where none is needed, since the CoS sent it on.
func (t Task) CharterWaits(gates Gates) (since time.Time, waits bool) {
	switch {
	case !t.IsGoal || !t.IsTask() || t.Frozen() || t.State.Finished() || t.Gone || t.Halted():
	case t.Skeptic != nil && t.Skeptic.Verdict == record.Pass && t.Skeptic.Against == t.Text.Hash:
		return t.Skeptic.Source.At, true
	case !gates.SkepticReview && t.State == SkepticReview:
		return t.Since, true
	}
	return time.Time{}, false
}

// Rank orders the tasks of one state: the most urgent wait first, and then, while work is expected, the highest priority.
func (l Listing) Rank() int {
	priority := 0
	if !l.State.Finished() {
		priority = slices.Index([]string{"high", "urgent"}, l.Priority) + 1
	}
	waits := Waits()
	for i, wait := range waits {
		if _, waiting := l.Waits[wait]; waiting {
			return (len(waits)-i)*10 + priority
		}
	}
	return priority
}

// Measure is something that the charts count.
type Measure string

// The measures.
const (
	// MeasureDirection is a Founder Direction. It is about the kind of item that it raised.
	MeasureDirection Measure = "direction"
	// MeasureResolved is the end of a halt that did not just follow another task's. It is about its requirement audit's finding.
	MeasureResolved Measure = "resolved"
	// MeasureAudit is a Silence Audit. It is about whoever owed the report.
	MeasureAudit Measure = "audit"
)

// Tally counts alike entries of one week.
type Tally struct {
	// Week is 0 for the first week that was asked for.
	Week    int
	Measure Measure
	About   string
	// Took is how long each halt lasted.
	Took  time.Duration
	Count int
}

// Tally is the entry as the charts count it. Most entries have no Measure.
func (e Entry) Tally() Tally {
	switch o := e.Outcome.(type) {
	case Raised:
		if o.Item.IsDirection() {
			return Tally{Measure: MeasureDirection, About: string(o.Item.Kind), Count: 1}
		}
	case Settled:
		if o.Kind.Halts() && (o.Kind != Upstream || o.End.How != Lapsed) {
			return Tally{Measure: MeasureResolved, About: string(o.End.Finding), Took: max(0, o.End.Source.At.Sub(o.Raised)), Count: 1}
		}
	case Audited:
		return Tally{Measure: MeasureAudit, About: o.Owes.Called(), Count: 1}
	}
	return Tally{}
}
