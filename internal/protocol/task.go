package protocol

import (
	"maps"
	"slices"
	"time"

	"heed/internal/record"
)

// Task is all that the rules know about one issue: the fold of its journal, and
// what has been heard and said. An issue that is not a task has an empty State.
type Task struct {
	Key     Key       `json:"key"`
	Title   string    `json:"title"`
	Author  string    `json:"author,omitempty"`
	Created time.Time `json:"created"`

	State State `json:"state,omitempty"`
	// Since is when the task entered State.
	Since time.Time `json:"since,omitzero"`
	// Adopted is when Heed took the task over as it stood. No clock starts earlier.
	Adopted time.Time `json:"adopted,omitzero"`
	// Closed is whether the issue is meant to be closed, and NotPlanned why.
	Closed     bool `json:"closed,omitempty"`
	NotPlanned bool `json:"not_planned,omitempty"`
	// Reopened says that Heed has already undone one close in this state.
	Reopened bool `json:"reopened,omitempty"`
	// Gone says that the issue was deleted.
	Gone bool `json:"gone,omitempty"`

	// Text is the issue as it reads now, and Revision as it was last approved.
	Text     record.Definition `json:"text"`
	Revision Revision          `json:"revision,omitzero"`
	// Edited is the time of the last edit that changed Text or Title.
	Edited time.Time `json:"edited,omitzero"`

	Builder   Actor     `json:"builder,omitzero"`
	Assignees []Account `json:"assignees,omitempty"`
	// Built lists everyone who has worked on the task.
	Built []Actor `json:"built,omitempty"`

	Items     []Item    `json:"items,omitempty"`
	Skeptic   *Judgment `json:"skeptic,omitempty"`
	Evidence  *Judgment `json:"evidence,omitempty"`
	Handoff   *Note     `json:"handoff,omitempty"`
	Risks     []Note    `json:"risks,omitempty"`
	Decisions []Note    `json:"decisions,omitempty"`
	Clock     Clock     `json:"clock,omitzero"`
	// Aside is a founder's plain comment that no record has followed.
	Aside *Note `json:"aside,omitempty"`
	// Commits holds the latest commits, and LastRecord the time of the latest record.
	Commits    []Commit  `json:"commits,omitempty"`
	LastRecord time.Time `json:"last_record,omitzero"`
	// Pulls lists the pull requests that records have named.
	Pulls []record.Ref `json:"pulls,omitempty"`

	BlockedBy []Key `json:"blocked_by,omitempty"`
	Parent    Key   `json:"parent,omitzero"`
	// Children lists a goal's sub-issues.
	Children []Key `json:"children,omitempty"`
	// Waiting says that a dependency was open when last looked at.
	Waiting bool `json:"waiting,omitempty"`
	// Switch is the last /heed stop or resume on this issue.
	Switch *Switch `json:"switch,omitempty"`

	// IsGoal says that the issue is labelled as a goal, so that its text is a charter.
	IsGoal bool `json:"is_goal,omitempty"`
	Lane   Lane `json:"lane,omitzero"`

	// Proofs holds the latest evidence here for each gate of a goal.
	Proofs []Proof `json:"proofs,omitempty"`
	// Complete says that this goal could be moved to DONE when last looked at.
	Complete bool `json:"complete,omitempty"`
	// Hops counts the handoffs between builders since the CoS last acted.
	Hops int `json:"hops,omitempty"`

	// Tugs counts how often Heed has undone a change to each label.
	Tugs map[Label]int `json:"tugs,omitempty"`
	// Strays are Heed's labels that do not belong on this issue, which is not a task.
	Strays []Label `json:"strays,omitempty"`

	// Steps is the latest history, for the card. A task with none has no card.
	Steps []Step `json:"steps,omitempty"`

	Memory Memory `json:"memory,omitzero"`
}

// Note is a record, or a plain comment, that the task keeps at hand.
type Note struct {
	Source Source                  `json:"source"`
	By     Actor                   `json:"by"`
	Text   string                  `json:"text,omitempty"`
	Fields map[record.Field]string `json:"fields,omitempty"`
}

// StepKind is a kind of line in the card's history. Items tell their own story.
type StepKind string

// The kinds of step.
const (
	StepMoved    StepKind = "moved"
	StepAssigned StepKind = "assigned"
	StepRevised  StepKind = "revised"
	StepRaised   StepKind = "raised"
	StepSettled  StepKind = "settled"
	StepReviewed StepKind = "reviewed"
	StepEvidence StepKind = "evidence"
	StepHandoff  StepKind = "handoff"
	StepDecided  StepKind = "decided"
	StepAudited  StepKind = "audited"
	StepSnoozed  StepKind = "snoozed"
	StepStopped  StepKind = "stopped"
	StepResumed  StepKind = "resumed"
	StepReleased StepKind = "released"
	// These are about one generation of a lane, whose builder is the subject.
	StepDispatched StepKind = "dispatched"
	StepAcked      StepKind = "acked"
	StepRetired    StepKind = "retired"
	StepAdopted    StepKind = "adopted"
)

// Step is one line of history.
type Step struct {
	Kind   StepKind `json:"kind"`
	Source Source   `json:"source"`
	By     Actor    `json:"by,omitzero"`
	// Subject is the state, item, revision, verdict or speaker that the step is about.
	Subject    string `json:"subject,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Override   bool   `json:"override,omitempty"`
	Generation int    `json:"generation,omitempty"`
}

// A task keeps a bounded amount at hand, so that a long thread costs no more
// than a short one. The journal keeps everything.
const (
	keptSteps = 40
	keptNotes = 20
	keptText  = 4000
	keptLine  = 300
)

// IsTask reports whether Heed governs the issue.
func (t Task) IsTask() bool { return t.State != "" }

// Live reports whether the task is unfinished or has something open.
func (t Task) Live() bool {
	return len(t.Open()) > 0 || t.Stopping() || t.Reserves() || t.IsTask() && !t.State.Finished() && !t.Gone
}

// HasCard reports whether the thread shows a card. An adopted task gets one with its first change.
func (t Task) HasCard() bool { return len(t.Steps) > 0 }

func (t *Task) log(e Entry, step Step) {
	step.Source, step.By, step.Reason = e.Source, e.By, clip(step.Reason, keptLine)
	t.Steps = keepLast(append(t.Steps, step), keptSteps)
	t.noteDirector(e.By)
	// The situation has changed, so a refusal would be news again.
	t.Memory.Refusals, t.Memory.Unsaid = nil, nil
}

// clone copies all that a ruling changes in place.
func (t Task) clone() Task {
	t.Items = slices.Clone(t.Items)
	t.Memory.Heard = slices.Clone(t.Memory.Heard)
	t.Lane.Bindings, t.Lane.Stale, t.Proofs = slices.Clone(t.Lane.Bindings), slices.Clone(t.Lane.Stale), slices.Clone(t.Proofs)
	t.Tugs = maps.Clone(t.Tugs)
	if t.Tugs == nil {
		t.Tugs = map[Label]int{}
	}
	// Without spare capacity, an append cannot write into the original's array.
	t.Built, t.Risks, t.Decisions = slices.Clip(t.Built), slices.Clip(t.Risks), slices.Clip(t.Decisions)
	t.Commits, t.Pulls, t.Strays = slices.Clip(t.Commits), slices.Clip(t.Pulls), slices.Clip(t.Strays)
	t.Steps, t.Memory.Told, t.Memory.Refusals = slices.Clip(t.Steps), slices.Clip(t.Memory.Told), slices.Clip(t.Memory.Refusals)
	return t
}

func keepFirst[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func keepLast[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// clip shortens s to at most n characters.
func clip(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i] + "…"
		}
	}
	return s
}
