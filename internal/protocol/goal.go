package protocol

import (
	"cmp"
	"slices"
)

// Goal is the issue that the task is a lane of: the one that "Goal:" names, or else
// its parent. That issue need not be a goal yet, and binds the task only once it is.
func (t Task) Goal(s Surroundings) (Key, bool) {
	key := s.current(t.Parent)
	if ref := t.Definition().Goal; ref != nil {
		key, _ = s.resolveFrom(t.Key.Repo, *ref)
	}
	return key, key != Key{} && key != t.Key
}

// GoalChanged says that the issue was given the goal label, or lost it.
type GoalChanged struct {
	Goal bool `json:"goal"`
}

func (e GoalChanged) apply(t *Task, _ Entry) {
	t.IsGoal = e.Goal
	delete(t.Tugs, LabelGoal)
}

// goalLabeled follows the goal label. Once a text has been approved, only a founder
// says whether it is a charter: the label would otherwise be a way around her.
func (r *ruling) goalLabeled(added bool) {
	needs := Builder
	if r.task.Frozen() || r.task.IsGoal && r.task.Revision.Number > 0 {
		needs = Founder
	}
	switch {
	case added == r.task.IsGoal:
	case !r.task.IsTask() || r.by.Role.AtLeast(needs) && (!added || !r.task.Reserves()):
		r.emit(GoalChanged{Goal: added})
	default:
		r.emit(LabelUndone{Label: LabelGoal, Added: added})
		if r.by.Role.AtLeast(Builder) && r.may(needs, AttemptGoal) {
			r.refuse(AttemptGoal, Obstacle{Kind: GoalIsNoLane, Owner: CoS})
		}
	}
}

// goal is the goal that binds the task, if there is one.
func (t Task) goal(s Surroundings) (Task, bool) {
	key, named := t.Goal(s)
	return s.Peers[key], named && s.Peers[key].IsGoal
}

// lanes lists a goal's lanes, in order. A sub-issue that Heed has not read yet holds only its key.
func (t Task) lanes(s Surroundings) []Task {
	var lanes []Task
	for _, other := range s.Lanes {
		if goal, _ := other.Goal(s); goal == t.Key && other.Key != t.Key && other.IsTask() {
			lanes = append(lanes, other)
		}
	}
	for _, key := range s.currents(t.Children) {
		// Heed will never read a sub-issue in a repository that it is not installed on.
		if _, governed := s.RepoOf(key.Repo); governed {
			child := s.Peers[key]
			child.Key = key
			lanes = append(lanes, child)
		}
	}
	return inOrder(lanes)
}

// inOrder sorts tasks by key and keeps the first of each.
func inOrder(tasks []Task) []Task {
	slices.SortStableFunc(tasks, func(a, b Task) int {
		return cmp.Or(cmp.Compare(a.Key.Repo, b.Key.Repo), cmp.Compare(a.Key.Number, b.Key.Number))
	})
	return slices.CompactFunc(tasks, func(a, b Task) bool { return a.Key == b.Key })
}

// Approver is who may approve the task's definition, change it, or give it up.
func (t Task) Approver() Role {
	if t.IsGoal {
		return Founder
	}
	return CoS
}

// charterObstacles keeps anyone but a founder from approving a charter, or withdrawing one that she approved.
func (r *ruling) charterObstacles(to State) []Obstacle {
	givesUp := (to == Cancelled || to == "") && r.task.Revision.Number > 0
	if r.task.IsGoal && (givesUp || to.Reached(Approved) != r.task.Frozen()) && r.by.Role != Founder {
		return []Obstacle{{Kind: NotAllowed, Owner: Founder}}
	}
	return nil
}

// checkDrift asks the CoS whether a goal's lanes still lead where it now points.
func (r *ruling) checkDrift() {
	underWay := func(lane Task) bool { return lane.Dispatched() || lane.State == InProgress }
	if r.task.IsGoal && slices.ContainsFunc(r.task.lanes(r.s), underWay) {
		r.attend(Drift, Key{})
	}
}

// followDrift makes up for a direction that was ruled on before the goal's lanes had been read, as a halt may be.
func (r *ruling) followDrift() {
	if !r.task.IsGoal {
		return
	}
	for _, direction := range r.task.openWhere(Item.IsDirection) {
		at := direction.Source.At
		asked := func(i Item) bool { return i.Concern == Drift && (i.End == nil || !i.End.Source.At.Before(at)) }
		wasUnderWay := func(lane Task) bool {
			return lane.Dispatched() && lane.Lane.last().Source.At.Before(at) || lane.State == InProgress && lane.Since.Before(at)
		}
		if !slices.ContainsFunc(r.task.Items, asked) && slices.ContainsFunc(r.task.lanes(r.s), wasUnderWay) {
			by, source := r.by, r.source
			r.by, r.source = direction.By, direction.Source
			// It belongs in the direction's own receipt.
			r.send()
			r.draft.Key = Comment{ID: direction.Source.Comment}.id()
			r.attend(Drift, Key{})
			r.send()
			r.by, r.source = by, source
		}
	}
}

// followGoal tells the CoS, once, of a lane that has outlived its goal.
func (r *ruling) followGoal() {
	t := r.task
	key, named := t.Goal(r.s)
	goal, read := r.s.Peers[key]
	said := func(i Item) bool { return i.Concern == GoalDropped && (i.End == nil || i.End.How != Lapsed) }
	switch {
	case !t.IsTask() || t.State.Finished() || t.Gone || !named || read && (!goal.IsGoal || !goal.dropped()):
		r.drop(GoalDropped)
	case read && !slices.ContainsFunc(t.Items, said):
		r.about("item", len(t.Items))
		r.attend(GoalDropped, key)
	}
}
