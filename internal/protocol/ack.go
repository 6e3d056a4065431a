package protocol

import (
	"regexp"
	"slices"
	"strconv"

	"heed/internal/record"
)

// AttemptAck is posting an Ack, which "ack" would confuse with the command.
const AttemptAck Attempt = "lane_ack"

// Acked says that a generation's builder has taken the Dispatch up. It owns the lane unless Waits holds a predecessor.
type Acked struct {
	Binding Binding    `json:"binding"`
	Waits   []Obstacle `json:"waits,omitempty"`
}

func (e Acked) apply(t *Task, entry Entry) {
	t.Lane.put(e.Binding)
	if e.Binding.Phase == PhaseActive {
		t.Clock.Owes = Actor{}
		t.log(entry, e.Binding.step(StepAcked))
	}
}

func (r *reading) ack(rec record.Record) {
	binding, _ := r.task.Binding()
	stated := generationIn(rec)
	obstacles := r.task.startObstacles(r.s)
	switch former, replaced := r.task.Lane.formerly(r.by, stated); {
	case !r.task.Dispatched():
		obstacles = []Obstacle{{Kind: NotDispatched, Owner: CoS}}
	case !r.by.Same(binding.To) && replaced:
		obstacles = []Obstacle{former.obstacle(Replaced, CoS)}
	case !r.by.Same(binding.To):
		obstacles = []Obstacle{binding.obstacle(NotYourLane, CoS)}
	case stated != binding.Generation:
		obstacles = []Obstacle{binding.obstacle(WrongGeneration, Builder)}
	case len(rec.Missing) > 0:
		obstacles = []Obstacle{{Kind: MissingFields, Owner: Builder, Fields: rec.Missing}}
	}
	if len(obstacles) > 0 {
		r.refuse(AttemptAck, obstacles...)
		return
	}
	binding.FirstAction = clip(rec.Fields[record.FieldFirstAction], keptLine)
	if waits := r.task.openPredecessors(); len(waits) > 0 {
		r.tell(Acked{Binding: binding, Waits: waits})
		return
	}
	r.activate(binding)
}

// startObstacles lists what keeps a builder that has acknowledged from starting, its predecessors aside.
func (t Task) startObstacles(s Surroundings) []Obstacle {
	obstacles := slices.DeleteFunc(t.standing(ToWork, s), func(o Obstacle) bool { return o.Kind == IsFinished })
	if t.State == Approved {
		obstacles = append(obstacles, t.openDependencies(s)...)
	}
	return obstacles
}

func (r *ruling) activate(binding Binding) {
	if binding.Phase != PhaseActive {
		binding.Phase = PhaseActive
		r.emit(Acked{Binding: binding})
	}
	if r.task.State == Approved {
		r.moveTo(Moved{To: InProgress})
	}
}

var number = regexp.MustCompile(`\d+`)

// generationIn is the number in a record's Generation field, or zero.
func generationIn(rec record.Record) int {
	n, _ := strconv.Atoi(number.FindString(rec.Fields[record.FieldGeneration]))
	return n
}

// AckReminded is a generation's one reminder. Waits is what the lane waits for.
type AckReminded struct {
	Binding Binding    `json:"binding"`
	Waits   []Obstacle `json:"waits"`
}

func (e AckReminded) apply(t *Task, _ Entry) { t.Lane.put(e.Binding) }

// ackTimers reminds a builder a cycle after it was last free to start.
func (t Task) ackTimers(s Surroundings) []timer {
	binding, _ := t.Binding()
	if !t.Dispatched() || binding.Phase != PhaseDispatched || binding.Reminded || t.Closed || len(t.standing(ToWork, s)) > 0 {
		return nil
	}
	start := latest(binding.Asked, t.Since, t.Clock.Snoozed, s.resumed())
	for _, item := range t.Items {
		if item.Kind.Halts() && item.End != nil {
			start = latest(start, item.End.Source.At)
		}
	}
	binding.Reminded = true
	due := s.Policy.WorkingHours.Add(start, s.Policy.ReviewCycle)
	return []timer{{due, "no-ack", binding.Generation, AckReminded{Binding: binding, Waits: t.laneWaits(ToWork)}}}
}

// laneWaits lists what the lane waits for before it has an owner at work.
func (t Task) laneWaits(purpose Purpose) []Obstacle {
	if waits := t.openPredecessors(); len(waits) > 0 || !t.Dispatched() {
		return waits
	}
	if b := t.Lane.last(); b.Phase == PhaseDispatched || b.Phase == PhaseStopped && purpose == ToWork {
		return []Obstacle{b.obstacle(NoAck, Builder)}
	}
	return nil
}

// ObstaclesFor answers "may this speaker work on the task?". A lane is its present builder's
// alone. generation is the one that the speaker believes it holds, or zero.
func (t Task) ObstaclesFor(who Actor, generation int, s Surroundings) []Obstacle {
	obstacles := t.Obstacles(ToWork, s)
	binding, _ := t.Binding()
	switch former, replaced := t.Lane.formerly(who, generation); {
	case !t.Dispatched() || who.Login == "" && !replaced:
	case replaced:
		return append([]Obstacle{former.obstacle(Replaced, CoS)}, t.standing(ToWork, s)...)
	case !who.Same(binding.To):
		return append([]Obstacle{binding.obstacle(NotYourLane, CoS)}, t.standing(ToWork, s)...)
	}
	return obstacles
}

// PathObstacles answers "may this speaker change these files?", which are named from the
// repository's root. The zero Actor stands for the task's builder.
func (t Task) PathObstacles(who Actor, files []string, p Policy) []Obstacle {
	if who.Login == "" || who.Name == "" && who.Same(t.Builder) {
		who = t.Builder
	}
	binding, bound := t.Binding()
	if !bound {
		binding = Binding{}
	} else if len(binding.Surface) == 0 && len(files) > 0 {
		return []Obstacle{{Kind: ReadOnlyLane, Owner: CoS}}
	}
	var obstacles []Obstacle
	for _, fence := range fencesOf(binding.Surface, p.pathsOf(who)) {
		obstacles = append(obstacles, fence.against(files)...)
	}
	return obstacles
}
