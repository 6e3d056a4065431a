package protocol

import (
	"slices"
	"strings"

	"heed/internal/record"
)

const attemptDispatch = Attempt(record.Dispatch)

// Dispatched opens a lane's next generation.
type Dispatched struct {
	Binding Binding `json:"binding"`
	// Replaces lists the generations that must be known to have stopped before this one owns the lane.
	Replaces []Binding `json:"replaces,omitempty"`
}

func (e Dispatched) apply(t *Task, entry Entry) {
	old, bound := t.Binding()
	if !bound {
		old = Binding{}
	}
	if t.Evidence != nil && (bound || len(e.Replaces) > 0) {
		t.Lane.keep(StaleRecord{ID: t.Lane.nextStale(), Generation: old.Generation, Note: t.Evidence.Note, Evidence: t.Evidence, Proofs: t.Proofs})
	}
	t.Evidence, t.Proofs = nil, nil
	t.Lane.close()
	for _, predecessor := range e.Replaces {
		t.Lane.put(predecessor)
	}
	t.Lane.put(e.Binding)
	t.Builder, t.Clock.Owes = e.Binding.To, Actor{}
	t.noteBuilt(t.Builder)
	t.log(entry, e.Binding.step(StepDispatched))
}

func (r *reading) dispatch(rec record.Record) {
	if !r.may(CoS, attemptDispatch) {
		return
	}
	if _, other := r.elsewhere(rec); other {
		r.refuse(attemptDispatch, otherTask(*rec.Task))
		return
	}
	binding, obstacles := r.packet(rec)
	obstacles = append(r.task.DispatchObstacles(r.s), obstacles...)
	obstacles = slices.Concat(obstacles, r.task.builderLimit(binding.To, r.s), r.task.clashes(binding.Surface, r.s))
	if goal, lane := r.task.goal(r.s); lane && goal.Frozen() {
		obstacles = append(obstacles, goal.beyondAuthority(binding, r.s)...)
	}
	if len(obstacles) > 0 {
		r.refuse(attemptDispatch, keepFirst(obstacles, keptNotes)...)
		return
	}
	r.tell(Dispatched{Binding: binding, Replaces: r.task.replacedBy(binding)})
}

// packet reads a Dispatch. One that leaves open who may change what is refused; any other gap is only pointed out.
func (r *reading) packet(rec record.Record) (Binding, []Obstacle) {
	surface, obstacles := parseSurface(rec.Fields[record.FieldSurface])
	binding := Binding{
		Generation: r.task.Lane.last().Generation + 1, Phase: PhaseDispatched, Source: r.source, Asked: r.source.At,
		Surface: surface, Effects: parseEffects(rec.Fields[record.FieldEffects]),
		Outcome:          clip(rec.Fields[record.FieldOutcome], keptLine*2),
		EvidenceRequired: clip(rec.Fields[record.FieldEvidenceRequired], keptLine),
		StopWhen:         clip(rec.Fields[record.FieldStopWhen], keptLine),
	}
	if len(binding.Effects) > keptNotes {
		obstacles = append(obstacles, Obstacle{Kind: TooLarge, Owner: CoS, Detail: "20 effects"})
	}
	essential := func(f record.Field) bool {
		return f == record.FieldTo || f == record.FieldSurface || f == record.FieldEffects
	}
	if slices.ContainsFunc(rec.Missing, essential) {
		return Binding{}, []Obstacle{{Kind: MissingFields, Owner: CoS, Fields: rec.Missing}}
	}
	var known bool
	switch binding.To, known = r.find(rec.To, r.Named); {
	case !known:
		obstacles = append(obstacles, Obstacle{Kind: UnknownName, Owner: CoS, Detail: clip(strings.TrimPrefix(rec.Fields[record.FieldTo], "@"), keptLine)})
	case binding.To.Same(r.by):
		obstacles = append(obstacles, Obstacle{Kind: SelfDispatch, Owner: CoS})
	}
	return binding, obstacles
}

// DispatchObstacles lists what refuses any Dispatch of the task, whatever it says.
func (t Task) DispatchObstacles(s Surroundings) []Obstacle {
	if t.IsGoal {
		return []Obstacle{{Kind: GoalIsNoLane, Owner: CoS}}
	}
	obstacles := t.standing(ToWork, s)
	if t.Closed && t.Frozen() {
		obstacles = append(obstacles, Obstacle{Kind: IsFinished, Owner: CoS})
	}
	return distinct(slices.Concat(obstacles, t.openDependencies(s), t.goalObstacles(s)))
}

// goalObstacles lists what the task's goal holds against a Dispatch.
func (t Task) goalObstacles(s Surroundings) []Obstacle {
	key, named := t.Goal(s)
	goal, read := s.Peers[key]
	_, governed := s.RepoOf(key.Repo)
	switch {
	case named && governed && !read:
		return []Obstacle{{Kind: Unread, Peer: key}}
	case !goal.IsGoal && t.Definition().Goal != nil:
		return []Obstacle{{Kind: NotAGoal, Owner: CoS, Peer: key}}
	case !goal.IsGoal:
		return nil
	case !goal.Frozen() || goal.State.Finished() || goal.Gone:
		return []Obstacle{{Kind: GoalNotInForce, Owner: Founder, Peer: key}}
	case goal.Halted() && !slices.ContainsFunc(t.Halts(), func(i Item) bool { return i.Peer == key }):
		return []Obstacle{{Kind: GoalHalted, Owner: CoS, Peer: key}}
	}
	if s.Policy.WIP.PerGoal == 0 || t.Dispatched() {
		return nil
	}
	siblings := t.liveLanes(s, func(other Task) bool { of, _ := other.Goal(s); return of == key })
	if len(siblings) >= s.Policy.WIP.PerGoal {
		return []Obstacle{{Kind: GoalBusy, Owner: CoS, Peer: key, Count: len(siblings)}}
	}
	return nil
}

func (t Task) builderLimit(to Actor, s Surroundings) []Obstacle {
	theirs := t.liveLanes(s, func(other Task) bool { return other.Key.Repo == t.Key.Repo && other.Lane.last().To.Same(to) })
	if limit := s.Policy.WIP.PerBuilder; limit > 0 && len(theirs) >= limit {
		return []Obstacle{{Kind: BuilderBusy, Owner: CoS, Peer: theirs[0].Key, Count: len(theirs), Detail: to.Called()}}
	}
	return nil
}

// liveLanes lists some of the other live lanes.
func (t Task) liveLanes(s Surroundings, keep func(Task) bool) []Task {
	var lanes []Task
	for _, other := range s.Lanes {
		if other.Key != t.Key && other.Dispatched() && keep(other) {
			lanes = append(lanes, other)
		}
	}
	return inOrder(lanes)
}

// clashes lists the other lanes that may change some of a surface.
func (t Task) clashes(surface Surface, s Surroundings) []Obstacle {
	var obstacles []Obstacle
	for _, other := range inOrder(slices.Clone(s.Lanes)) {
		if other.Key == t.Key || other.Key.Repo != t.Key.Repo {
			continue
		}
		if glob, taken := surface.Overlap(other.Lane.last().Surface); taken && other.Dispatched() {
			obstacles = append(obstacles, Obstacle{Kind: SurfaceTaken, Owner: CoS, Peer: other.Key, Detail: glob})
		} else if glob, reserved := surface.Overlap(other.Reserved()); reserved {
			obstacles = append(obstacles, Obstacle{Kind: SurfaceReserved, Owner: CoS, Peer: other.Key, Detail: glob})
		}
	}
	return obstacles
}

// replacedBy lists who may still be at work when next is dispatched.
func (t Task) replacedBy(next Binding) []Binding {
	old, bound := t.Binding()
	switch {
	case !bound && t.State == InProgress && t.Builder.Login != "" && !t.Builder.Same(next.To):
		old = Binding{To: t.Builder, Source: Source{At: t.Since}}
	// A Dispatch that its builder has not taken up may be corrected without ceremony.
	case !bound, old.Phase == PhaseStopped, old.Phase == PhaseDispatched && old.To == next.To:
		return t.Predecessors()
	}
	old.Phase = PhaseReplaced
	return append(t.Predecessors(), old)
}
