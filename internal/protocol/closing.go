package protocol

// Closed says that the issue was closed or reopened, and that Heed lets it stand.
type Closed struct {
	Closed     bool `json:"closed"`
	NotPlanned bool `json:"not_planned,omitempty"`
}

func (e Closed) apply(t *Task, _ Entry) { t.Closed, t.NotPlanned = e.Closed, e.NotPlanned }

// CloseOverturned says that Heed reopens the issue, and what keeps it from being DONE.
type CloseOverturned struct {
	State     State      `json:"state"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
}

func (CloseOverturned) apply(t *Task, _ Entry) { t.Reopened = true }

// Deleted says that the issue is gone. Its halts stay open.
type Deleted struct{}

func (Deleted) apply(t *Task, _ Entry) { t.Gone = true }

func (a Close) rule(r *ruling) {
	if !r.hear(a.Event, a.By) || r.task.Closed {
		return
	}
	t, cos := r.task, r.by.Role.AtLeast(CoS)
	stand := Closed{Closed: true, NotPlanned: a.NotPlanned}
	if !t.IsTask() || t.State.Finished() {
		r.emit(stand)
		r.drop(ReopenedFinished)
		return
	}
	obstacles := t.ObstaclesTo(Done, r.s)
	switch {
	case cos && a.NotPlanned && len(r.charterObstacles(Cancelled)) == 0:
		r.moveTo(Moved{To: Cancelled})
	case t.State == Verified && (cos || a.Merge) && !a.NotPlanned && len(obstacles) == 0:
		r.moveTo(Moved{To: Done})
	case a.Merge && !t.Halted():
		r.emit(stand)
		r.attend(MergedEarly, Key{})
	case t.Reopened:
		r.emit(stand)
		r.attend(ClosedAgain, Key{})
	default:
		if !cos {
			obstacles = append(obstacles, Obstacle{Kind: NotAllowed, Owner: CoS})
		} else if a.NotPlanned {
			obstacles = r.charterObstacles(Cancelled)
		}
		r.tell(CloseOverturned{State: t.State, Obstacles: obstacles})
	}
}

func (a Reopen) rule(r *ruling) {
	if !r.hear(a.Event, a.By) || !r.task.Closed {
		return
	}
	r.emit(Closed{})
	r.drop(MergedEarly, ClosedAgain)
	if r.task.State.Finished() && r.by.Role.AtLeast(Builder) {
		r.attend(ReopenedFinished, Key{})
	}
}

func (Deletion) rule(r *ruling) {
	if !r.task.Gone {
		r.emit(Deleted{})
	}
}
