package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"heed/internal/record"
)

// ItemKind is a kind of thing that stays open on a task until someone closes it.
type ItemKind string

// The halts, numbered H1, H2…
const (
	Contradiction  ItemKind = "contradiction"
	Paused         ItemKind = "review"
	Blocker        ItemKind = "blocker"
	DefinitionEdit ItemKind = "definition"
	Upstream       ItemKind = "upstream"
)

// The items that let work go on.
const (
	// Direction is a Founder Direction that did not halt: D1, D2…
	Direction ItemKind = "direction"
	// Question is a Decision Request: Q1, Q2…
	Question ItemKind = "question"
	// Attention is anything else that the CoS must look at: N1, N2…
	Attention ItemKind = "attention"
)

var itemLabels = map[ItemKind]Label{
	Contradiction:  LabelContradiction,
	Paused:         LabelReview,
	Blocker:        LabelBlocker,
	DefinitionEdit: LabelDefinition,
	Upstream:       LabelUpstream,
	Direction:      LabelNeedsCoS,
	Question:       LabelNeedsFounder,
	Attention:      LabelNeedsCoS,
}

// Halts reports whether an item of this kind stops work.
func (k ItemKind) Halts() bool { return k != "" && k.prefix() == "H" }

func (k ItemKind) prefix() string {
	switch k {
	case Direction:
		return "D"
	case Question:
		return "Q"
	case Attention:
		return "N"
	}
	return "H"
}

// Concern is why an Attention item was raised.
type Concern string

// The concerns.
const (
	// Asked: someone applied needs:cos by hand.
	Asked Concern = "asked"
	// MergedEarly: a merge closed the task before it was verified.
	MergedEarly Concern = "merged_early"
	// ClosedAgain: the task was closed a second time after Heed reopened it.
	ClosedAgain Concern = "closed_again"
	// ReopenedFinished: a DONE or CANCELLED task was reopened.
	ReopenedFinished Concern = "reopened_finished"
	// Recovered: the task was rebuilt from labels, without a checkpoint.
	Recovered Concern = "recovered"
	// UpstreamChanged: a contradiction on Peer ended with a changed requirement.
	UpstreamChanged Concern = "upstream_changed"
	// DependencyDropped: Peer, which this task depends on, was cancelled or deleted.
	DependencyDropped Concern = "dependency_dropped"
	// DependencyCycle: the task depends on itself, by way of Peer.
	DependencyCycle Concern = "dependency_cycle"
	// Drift: a direction or a new revision has changed a goal whose lanes are under way.
	Drift Concern = "drift"
	// GoalDropped: Peer, the goal that this task is a lane of, was cancelled or deleted.
	GoalDropped Concern = "goal_dropped"
	// TooManyHandoffs: builders have passed the lane between them more than three times.
	TooManyHandoffs Concern = "too_many_handoffs"
)

// Item is a halt, a direction, a question or a concern.
type Item struct {
	ID     string   `json:"id"`
	Kind   ItemKind `json:"kind"`
	Source Source   `json:"source"`
	By     Actor    `json:"by,omitzero"`
	// Record is the kind of record that raised the item, if one did.
	Record record.Kind `json:"record,omitempty"`
	// ByHand says that a label raised it.
	ByHand bool `json:"by_hand,omitempty"`

	// Summary is the direction, blocker, reason or question. Because is the words that the reading rests on.
	Summary string `json:"summary,omitempty"`
	Because string `json:"because,omitempty"`
	// Text is the record as first seen, whatever became of its comment. For DefinitionEdit it is the diff.
	Text string `json:"text,omitempty"`
	// Recommendation is what a question's author advises.
	Recommendation string `json:"recommendation,omitempty"`
	// Withheld says that the words stay in the private repository that they came from.
	Withheld  bool `json:"withheld,omitempty"`
	Acting    bool `json:"acting,omitempty"`
	Clarifies bool `json:"clarifies,omitempty"`

	Concern Concern `json:"concern,omitempty"`
	// Peer and PeerItem are the other task, and its contradiction, behind an upstream halt or a concern.
	Peer     Key    `json:"peer,omitzero"`
	PeerItem string `json:"peer_item,omitempty"`
	// Against is the hash of the definition when the item was raised.
	Against string `json:"against,omitempty"`

	// Escalated says that the founders have been told of the CoS's silence, and Pushed that commits made during the halt have been reported.
	Escalated bool `json:"escalated,omitempty"`
	Pushed    bool `json:"pushed,omitempty"`
	// Shelved says that the item rests while its task is cancelled.
	Shelved bool `json:"shelved,omitempty"`
	// Absorbed says that a revision has taken the direction in.
	Absorbed bool        `json:"absorbed,omitempty"`
	End      *Settlement `json:"end,omitempty"`
}

// Ending is how an item was closed.
type Ending string

// The endings.
const (
	Resolved     Ending = "resolved"
	Acknowledged Ending = "acknowledged"
	Decided      Ending = "decided"
	// TextRestored: the approved text was put back.
	TextRestored Ending = "text_restored"
	// Lapsed: what raised the item no longer holds.
	Lapsed Ending = "lapsed"
	// Superseded: an edit turned the direction into a halt.
	Superseded Ending = "superseded"
)

// Settlement is the end of an item.
type Settlement struct {
	How       Ending          `json:"how"`
	Source    Source          `json:"source"`
	By        Actor           `json:"by,omitzero"`
	Decision  record.Decision `json:"decision,omitempty"`
	Finding   record.Finding  `json:"finding,omitempty"`
	Rationale string          `json:"rationale,omitempty"`
	Override  bool            `json:"override,omitempty"`
	// Ruled is when Heed heard of it, which may be long after.
	Ruled time.Time `json:"ruled,omitzero"`
}

// IsOpen reports whether the item still waits for someone.
func (i Item) IsOpen() bool { return i.End == nil && !i.Shelved }

// IsDirection reports whether a Founder Direction raised the item, halting or not.
func (i Item) IsDirection() bool { return i.Record == record.Direction }

// Open lists the open items, oldest first.
func (t Task) Open() []Item { return t.openWhere(func(Item) bool { return true }) }

// Halts lists the open halts, oldest first.
func (t Task) Halts() []Item { return t.openWhere(func(i Item) bool { return i.Kind.Halts() }) }

// Halted reports whether any halt is open.
func (t Task) Halted() bool { return len(t.Halts()) > 0 }

// OpenOf lists the open items of some kinds, oldest first.
func (t Task) OpenOf(kinds ...ItemKind) []Item {
	return t.openWhere(func(i Item) bool { return slices.Contains(kinds, i.Kind) })
}

// Standing lists the reviewed directions that no revision has taken in. The builder still follows them.
func (t Task) Standing() []Item {
	return slices.DeleteFunc(slices.Clone(t.Items), func(i Item) bool {
		return i.Kind != Direction || i.Absorbed || i.End == nil || i.End.How != Acknowledged
	})
}

// Item finds an item by its number, such as "H2".
func (t Task) Item(id string) (Item, bool) {
	if item := t.item(id); item != nil {
		return *item, true
	}
	return Item{}, false
}

func (t Task) item(id string) *Item {
	for i := range t.Items {
		if t.Items[i].ID == id {
			return &t.Items[i]
		}
	}
	return nil
}

func (t Task) openWhere(keep func(Item) bool) []Item {
	var open []Item
	for _, item := range t.Items {
		if item.IsOpen() && keep(item) {
			open = append(open, item)
		}
	}
	return open
}

// Raised opens an item.
type Raised struct {
	Item Item `json:"item"`
}

func (e Raised) apply(t *Task, entry Entry) {
	t.Items = append(t.Items, e.Item)
	delete(t.Tugs, itemLabels[e.Item.Kind])
	t.log(entry, Step{Kind: StepRaised, Subject: e.Item.ID})
}

// Settled closes an item.
type Settled struct {
	Item string     `json:"item"`
	Kind ItemKind   `json:"kind"`
	End  Settlement `json:"end"`
	// Raised is when the item was opened, for the figures on time to resolve.
	Raised time.Time `json:"raised"`
}

func (e Settled) apply(t *Task, entry Entry) {
	t.item(e.Item).End = &e.End
	if len(t.OpenOf(e.Kind)) == 0 {
		delete(t.Tugs, itemLabels[e.Kind])
	}
	for i := range t.Items[:max(0, len(t.Items)-keptNotes)] {
		if old := &t.Items[i]; old.End != nil {
			old.Text, old.Because = "", ""
		}
	}
	t.log(entry, Step{Kind: StepSettled, Subject: e.Item, Override: e.End.Override})
}

// Cleared says that the last halt has ended. Last tells the builder which instruction to follow.
type Cleared struct {
	State    State `json:"state"`
	Revision int   `json:"revision,omitempty"`
	Last     Item  `json:"last"`
	// Diff is how the definition changed during the halt.
	Diff string `json:"diff,omitempty"`
}

func (Cleared) apply(t *Task, _ Entry) { t.Revision.Unshown = "" }

// raise numbers an item, opens it and announces it.
func (r *ruling) raise(item Item) {
	number := 1
	for _, earlier := range r.task.Items {
		if earlier.Kind.prefix() == item.Kind.prefix() {
			number++
		}
	}
	item.ID = fmt.Sprintf("%s%d", item.Kind.prefix(), number)
	item.Source, item.By = r.source, r.by
	item.Summary, item.Because = clip(item.Summary, keptLine*2), clip(item.Because, keptLine)
	item.Text, item.Recommendation = clip(item.Text, keptText), clip(item.Recommendation, keptLine)
	if item.Against == "" {
		item.Against = r.task.Definition().Hash
	}
	r.tell(Raised{Item: item})
}

// attend asks the CoS to look at something, unless that is open already.
func (r *ruling) attend(concern Concern, peer Key) {
	if !slices.ContainsFunc(r.task.Open(), func(i Item) bool { return i.Concern == concern && i.Peer == peer }) {
		r.raise(Item{Kind: Attention, Concern: concern, Peer: peer})
	}
}

// drop closes the open items about some concerns.
func (r *ruling) drop(concerns ...Concern) {
	for _, item := range r.task.OpenOf(Attention) {
		if slices.Contains(concerns, item.Concern) {
			r.settle(item, Settlement{How: Lapsed})
		}
	}
}

func (r *ruling) settle(item Item, end Settlement) {
	end.Source, end.By, end.Rationale = r.source, r.by, clip(end.Rationale, keptLine*2)
	end.Ruled = r.now
	r.emit(Settled{Item: item.ID, Kind: item.Kind, End: end, Raised: item.Source.At})
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
