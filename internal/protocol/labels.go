package protocol

import "slices"

// Label is one of Heed's labels, by its key under `labels:` in heed.yml. A state's key is the state.
type Label string

// The labels that are not states.
const (
	LabelContradiction Label = "halt_contradiction"
	LabelReview        Label = "halt_review"
	LabelBlocker       Label = "halt_blocker"
	LabelDefinition    Label = "halt_definition"
	LabelUpstream      Label = "halt_upstream"
	LabelStop          Label = "halt_all"
	LabelNeedsCoS      Label = "needs_cos"
	LabelNeedsFounder  Label = "needs_founder"
	LabelSilent        Label = "audit_silent"
	// LabelGoal is a common word. Alone, it shows neither that an issue is a task nor that a repository follows the protocol.
	LabelGoal Label = "goal"
)

// LabelSpec is how a label looks when Heed creates it.
type LabelSpec struct {
	Label       Label
	Name        string
	Color       string
	Description string
}

// LabelSpecs lists the labels that Heed keeps true, halts first: they are written in this order.
var LabelSpecs = []LabelSpec{
	{LabelStop, "halt:all", "7d0000", "A founder has stopped all work. Ends with /heed resume"},
	{LabelContradiction, "halt:contradiction", "b60205", "A founder's direction goes against what was approved. Stop until the CoS resolves it"},
	{LabelReview, "halt:review", "d93f0b", "Work is paused until the CoS resolves it"},
	{LabelBlocker, "halt:blocker", "d93f0b", "The builder cannot go on. Ends with a Resolution"},
	{LabelDefinition, "halt:definition", "d93f0b", "The approved text was edited. Stop until the CoS resolves it"},
	{LabelUpstream, "halt:upstream", "d93f0b", "A task that this one builds on has an open contradiction"},
	{Label(Proposed), "state:proposed", "d4dbe2", "Waiting for the CoS to take it up"},
	{Label(Breakdown), "state:breakdown", "c5def5", "The CoS is writing acceptance criteria"},
	{Label(SkepticReview), "state:skeptic-review", "d4c5f9", "Waiting for a Skeptic Review"},
	{Label(Approved), "state:approved", "79b8ff", "The definition is frozen and work may start"},
	{Label(InProgress), "state:in-progress", "1d76db", "A builder is at work and owes reports"},
	{Label(Verified), "state:verified", "85e89d", "The CoS has accepted the evidence"},
	{Label(Done), "state:done", "0e8a16", "Finished"},
	{Label(Cancelled), "state:cancelled", "6a737d", "Will not be done"},
	{LabelNeedsCoS, "needs:cos", "fbca04", "Something here waits for the CoS. Work may go on"},
	{LabelNeedsFounder, "needs:founder", "5319e7", "A question waits for a Founder Decision"},
	{LabelSilent, "audit:silent", "f9a825", "No report for a whole review cycle"},
	{LabelGoal, "goal", "0b7285", "The text is a charter, and the work is done in lanes"},
}

// State returns the state that l stands for.
func (l Label) State() (State, bool) { return State(l), slices.Contains(States(), State(l)) }

// Halt returns the kind of halt that l stands for.
func (l Label) Halt() (ItemKind, bool) {
	for kind, label := range itemLabels {
		if label == l && kind.Halts() {
			return kind, true
		}
	}
	return "", false
}

// Halts reports whether l says that work must stop.
func (l Label) Halts() bool {
	_, halt := l.Halt()
	return halt || l == LabelStop
}

// Spec returns l's look under this policy.
func (p Policy) Spec(l Label) LabelSpec {
	spec := LabelSpecs[slices.IndexFunc(LabelSpecs, func(s LabelSpec) bool { return s.Label == l })]
	if name, renamed := p.Labels[l]; renamed {
		spec.Name = name
	}
	return spec
}

// LabelNamed recognises one of Heed's labels by its name on GitHub.
func (p Policy) LabelNamed(name string) (Label, bool) {
	name = fold(name)
	for _, spec := range LabelSpecs {
		if fold(p.Spec(spec.Label).Name) == name {
			return spec.Label, true
		}
	}
	return "", false
}

// Labels lists the labels that t must carry, in the order of [LabelSpecs].
func (t Task) Labels() []Label {
	wanted := map[Label]bool{Label(t.State): true, LabelSilent: t.Clock.Audit != nil, LabelStop: t.Stopping(), LabelGoal: t.IsGoal && t.IsTask()}
	for _, item := range t.Open() {
		wanted[itemLabels[item.Kind]] = true
	}
	var labels []Label
	for _, spec := range LabelSpecs {
		if wanted[spec.Label] && t.Tugs[spec.Label] <= labelRounds {
			labels = append(labels, spec.Label)
		}
	}
	return labels
}

// LabelChanges compares t with the names that its issue carries. On an issue that
// is not a task, only a label that Heed put there or refused is ever taken off.
func (t Task) LabelChanges(p Policy, carried []string) (add []Label, remove []string) {
	wanted := t.Labels()
	add = slices.Clone(wanted)
	for _, name := range carried {
		label, ours := p.LabelNamed(name)
		switch {
		case !ours:
		case slices.Contains(wanted, label):
			add = slices.DeleteFunc(add, func(l Label) bool { return l == label })
		case t.Tugs[label] > labelRounds:
		case t.IsTask() || slices.Contains(t.Strays, label):
			remove = append(remove, name)
		}
	}
	return add, remove
}

// labelRounds is how often Heed undoes the same change before it stops fighting over a label.
const labelRounds = 3

// LabelUndone says that someone changed a label which only the rules may change.
type LabelUndone struct {
	Label Label `json:"label"`
	Added bool  `json:"added,omitempty"`
}

func (e LabelUndone) apply(t *Task, _ Entry) {
	if !t.IsTask() && e.Added && !slices.Contains(t.Strays, e.Label) {
		t.Strays = append(t.Strays, e.Label)
	}
	// A state label always comes back: a task with none, or two, would mislead every query.
	if _, state := e.Label.State(); !state {
		t.Tugs[e.Label]++
	}
}

// BackedOff says that Heed has stopped putting a halt label back. The halt stays in force.
type BackedOff struct {
	Label Label `json:"label"`
}

func (BackedOff) apply(*Task, Entry) {}

func (a Labeled) rule(r *ruling) {
	label, ours := r.s.Policy.LabelNamed(a.Name)
	if !ours || !r.hear(a.Event, a.By) {
		return
	}
	if label == LabelGoal {
		r.goalLabeled(a.Added)
		return
	}
	if a.Added == slices.Contains(r.task.Labels(), label) {
		return
	}
	if a.Added {
		r.labelAdded(label)
	} else {
		r.labelRemoved(label)
	}
}

func (r *ruling) labelAdded(label Label) {
	state, isState := label.State()
	kind, isHalt := label.Halt()
	switch {
	case !r.by.Role.AtLeast(Builder):
	case isState:
		r.move(state, "")
	case label == LabelStop:
		r.stop("")
	case !r.task.IsTask():
		return
	case isHalt && len(r.task.OpenOf(kind)) > 0:
		return // The label that Heed stopped fighting over is back.
	case isHalt:
		r.raise(Item{Kind: kind, ByHand: true})
	case label == LabelNeedsCoS:
		r.attend(Asked, Key{})
	case label == LabelNeedsFounder:
		r.raise(Item{Kind: Question, ByHand: true})
	}
	if !slices.Contains(r.task.Labels(), label) {
		r.emit(LabelUndone{Label: label, Added: true})
	}
}

func (r *ruling) labelRemoved(label Label) {
	if _, state := label.State(); state {
		// Half of a move by label. If the other half never comes, the label returns.
		return
	}
	if label == LabelSilent && r.by.Role.AtLeast(CoS) {
		r.emit(Snoozed{Until: r.source.At.Add(r.s.Policy.ReviewCycle)})
		return
	}
	r.emit(LabelUndone{Label: label})
	switch {
	case label.Halts() && r.task.Tugs[label] > labelRounds:
		r.tell(BackedOff{Label: label})
	case r.by.Role.AtLeast(Builder) && label != LabelSilent:
		r.refuseOnce(r.topicOfRemoval(label), Refused{Attempt: AttemptUnlabel, Label: label, Obstacles: r.task.behind(label, r.s)})
	}
}

// topicOfRemoval makes a builder's two ways of trying to lift a halt share one explanation.
func (r *ruling) topicOfRemoval(label Label) string {
	if _, halt := label.Halt(); halt && !r.by.Role.AtLeast(CoS) {
		return topicWhoResolves
	}
	return string(label)
}

// behind lists what keeps a label on.
func (t Task) behind(label Label, s Surroundings) []Obstacle {
	if label == LabelStop {
		return s.stopObstacles()
	}
	var obstacles []Obstacle
	for _, item := range t.Open() {
		if itemLabels[item.Kind] == label {
			obstacles = append(obstacles, item.obstacle())
		}
	}
	return obstacles
}
