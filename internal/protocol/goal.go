package protocol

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

func (e GoalChanged) apply(t *Task, _ Entry) { t.IsGoal = e.Goal }

// goalLabeled follows the goal label. Once a text has been approved, only a founder
// says whether it is a charter: the label would otherwise be a way around her.
func (r *ruling) goalLabeled(added bool) {
	needs := Builder
	if r.task.Frozen() || r.task.IsGoal && r.task.Revision.Number > 0 {
		needs = Founder
	}
	switch {
	case added == r.task.IsGoal:
	case !r.task.IsTask() || r.by.Role.AtLeast(needs) && !(added && r.task.Reserves()):
		r.emit(GoalChanged{Goal: added})
	default:
		r.emit(LabelUndone{Label: LabelGoal, Added: added})
		if r.by.Role.AtLeast(Builder) && r.may(needs, AttemptGoal) {
			r.refuse(AttemptGoal, Obstacle{Kind: GoalIsNoLane, Owner: CoS})
		}
	}
}

// Proof is evidence for one gate of a goal. It is bound to the gate's words, and lapses when they change.
type Proof struct {
	Goal     Key      `json:"goal"`
	Gate     string   `json:"gate"`
	Evidence Judgment `json:"evidence"`
}
