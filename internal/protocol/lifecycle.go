package protocol

import (
	"fmt"
	"slices"

	"heed/internal/record"
)

// Moved changes the state. From is empty when an issue becomes a task.
type Moved struct {
	From   State  `json:"from,omitempty"`
	To     State  `json:"to"`
	Reason string `json:"reason,omitempty"`
	// Override says that a founder skipped a gate or judged their own work.
	Override bool `json:"override,omitempty"`
}

func (e Moved) apply(t *Task, entry Entry) {
	t.State, t.Since, t.Reopened, t.Strays = e.To, entry.Source.At, false, nil
	back := e.From != "" && (e.From == Cancelled || !e.To.Reached(e.From))
	switch {
	case e.To.Finished():
		t.Closed, t.NotPlanned = true, e.To == Cancelled
	case back:
		t.Closed, t.NotPlanned = false, false
	}
	if back && !e.To.Reached(Approved) {
		t.Skeptic = nil
	}
	if back && !e.To.Reached(Verified) {
		t.Evidence, t.Complete = nil, false
	}
	// A goal's own proofs are bound to its gates' words, and outlast a new approval of the rest.
	if back && !e.To.Reached(Verified) && (!t.IsGoal || e.From.Reached(Verified)) {
		t.Proofs = nil
	}
	// A finished lane gave up its surface, which another may hold by now.
	if e.From.Finished() {
		t.Lane.close()
	}
	for i := range t.Items {
		item := &t.Items[i]
		// The decision to cancel is undone with the cancellation, so what it settled is open again.
		if e.From == Cancelled && item.End != nil && item.End.Decision == record.Cancel {
			item.End = nil
		}
		// A halt that overtook the move was raised on the cancelled task.
		item.Shelved = e.To == Cancelled && item.End == nil && (item.PeerItem != "" || !item.Source.At.After(entry.Source.At) || !item.Kind.Halts())
	}
	t.Clock.Owes = Actor{}
	t.noteBuilt(t.Builder)
	t.log(entry, Step{Kind: StepMoved, Subject: e.To.String(), Reason: e.Reason, Override: e.Override})
}

// Released ends Heed's governing of an issue.
type Released struct{}

func (Released) apply(t *Task, entry Entry) {
	// The issue may still carry a label from before the last few acts.
	t.Strays = nil
	for _, spec := range LabelSpecs {
		_, state := spec.Label.State()
		if state || spec.Label == LabelSilent || slices.ContainsFunc(t.Items, func(i Item) bool { return itemLabels[i.Kind] == spec.Label }) ||
			spec.Label == LabelStop && t.Switch != nil {
			t.Strays = append(t.Strays, spec.Label)
		}
	}
	t.State, t.Skeptic, t.Evidence, t.Clock = "", nil, nil, Clock{}
	t.Proofs = nil
	t.Lane.close()
	t.log(entry, Step{Kind: StepReleased})
}

// govern makes the issue a task, if it is not one yet.
func (r *ruling) govern() {
	if !r.task.IsTask() {
		r.emit(Moved{To: Proposed})
	}
}

// move is a request to move the task, by command or by label.
func (r *ruling) move(to State, reason string) { r.tryMove("move", to, reason, false) }

func (r *ruling) tryMove(attempt Attempt, to State, reason string, force bool) {
	refuse := func(obstacles ...Obstacle) {
		refused := Refused{Attempt: attempt, To: to, Obstacles: obstacles}
		r.refuseOnce(fmt.Sprint(refused), refused)
	}
	if to == Proposed || r.by.Role.AtLeast(CoS) {
		r.govern()
	}
	from := r.task.State
	switch {
	case to == from:
		return
	case !r.by.Role.AtLeast(CoS):
		refuse(Obstacle{Kind: NotAllowed, Owner: CoS})
		return
	case from == Cancelled && to != Proposed:
		refuse(Obstacle{Kind: IsCancelled, Owner: CoS})
		return
	case len(r.charterObstacles(to)) > 0:
		refuse(r.charterObstacles(to)...)
		return
	case to == Cancelled || from == Cancelled || from.Reached(to):
		r.moveTo(Moved{To: to, Reason: reason})
		return
	}

	obstacles, override := r.task.ObstaclesTo(to, r.s), false
	if to.Reached(Verified) && !from.Reached(Verified) {
		var allowed bool
		if allowed, override = r.independent(r.task.builders()...); !allowed {
			obstacles = append(obstacles, Obstacle{Kind: OwnWork, Owner: CoS})
		}
	}
	if force {
		obstacles, override = slices.DeleteFunc(obstacles, skippable), true
	}
	if len(obstacles) > 0 {
		refuse(obstacles...)
		return
	}
	r.moveTo(Moved{To: to, Reason: reason, Override: override})
}

// skippable reports whether a founder may force a move past an obstacle.
func skippable(o Obstacle) bool {
	return !slices.Contains([]ObstacleKind{Stopped, Halted, Unreviewed, OwnWork}, o.Kind)
}

// moveTo makes a move that has been allowed.
func (r *ruling) moveTo(move Moved) {
	move.From = r.task.State
	if move.To.Reached(Approved) && !move.From.Reached(Approved) {
		r.revise(r.task.Halted())
	}
	r.emit(move)
	r.drop(ReopenedFinished)
	if !r.task.Closed || move.To.Reached(Verified) {
		r.drop(MergedEarly, ClosedAgain)
	}
}

func (r *ruling) release() {
	obstacles := append(r.charterObstacles(""), r.task.openPredecessors()...)
	for _, item := range r.task.Items {
		if item.End == nil {
			obstacles = append(obstacles, item.obstacle())
		}
	}
	if len(obstacles) > 0 {
		r.refuse("release", obstacles...)
		return
	}
	r.emit(Released{})
}

// Assigned names the builder, who may be nobody, and the assignees.
type Assigned struct {
	Builder   Actor     `json:"builder,omitzero"`
	Assignees []Account `json:"assignees,omitempty"`
}

func (e Assigned) apply(t *Task, entry Entry) {
	t.Assignees = e.Assignees
	if t.Builder == e.Builder {
		return
	}
	t.Builder = e.Builder
	t.Clock.restart(entry.Source.At)
	t.Clock.Owes = Actor{}
	t.noteBuilt(e.Builder)
	if t.IsTask() {
		t.log(entry, Step{Kind: StepAssigned, Subject: e.Builder.Called()})
	}
}

func (t *Task) noteBuilt(builder Actor) {
	if t.State.Reached(InProgress) && builder.Login != "" && !slices.Contains(t.Built, builder) {
		t.Built = append(t.Built, builder)
	}
}

// builders lists those who may not judge the task's work.
func (t Task) builders() []Actor { return append(slices.Clip(t.Built), t.Builder) }

// The builder is the first assignee. A second one, such as the person who assigns Copilot, does not take over.
func (a Assignment) rule(r *ruling) {
	if !r.hear(a.Event, a.By) || r.by.Role == Nobody {
		return
	}
	builder := r.task.Builder
	assignees := slices.DeleteFunc(slices.Clone(r.task.Assignees), func(old Account) bool { return old == a.Assignee })
	if a.Added {
		assignees = append(assignees, a.Assignee)
	} else if builder.Same(Actor{Login: a.Assignee.Login}) {
		builder = Actor{}
	}
	if builder.Login == "" && len(assignees) > 0 {
		builder = r.s.Policy.builderOn(assignees[0].Login)
	}
	if r.task.Dispatched() {
		builder = r.task.Builder
	}
	if len(assignees) == 0 {
		assignees = nil
	}
	r.emit(Assigned{Builder: builder, Assignees: assignees})
}
