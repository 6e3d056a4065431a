package protocol

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heed/internal/record"
)

// AttemptSettle is saying that a generation has stopped, and AttemptAdopt taking over its records.
const (
	AttemptSettle Attempt = "stopped"
	AttemptAdopt  Attempt = "adopts"
)

// GenerationStopped says that a generation has stopped and that its effects are settled.
type GenerationStopped struct {
	Binding Binding `json:"binding"`
	Effects string  `json:"effects,omitempty"`
	// Next is the replacement, if it waited only for this. It is active, or else must post its Ack.
	Next *Binding `json:"next,omitempty"`
}

func (e GenerationStopped) apply(t *Task, entry Entry) {
	t.Lane.put(e.Binding)
	if e.Next != nil {
		t.Lane.put(*e.Next)
	}
	if e.Binding.Phase == PhaseStopped {
		t.Clock.Owes = Actor{Role: CoS}
		t.Clock.restart(entry.Source.At)
	}
	step := e.Binding.step(StepRetired)
	step.Reason = e.Effects
	t.log(entry, step)
}

func (t Task) openPredecessors() []Obstacle {
	var obstacles []Obstacle
	for _, predecessor := range t.Predecessors() {
		obstacles = append(obstacles, predecessor.obstacle(PredecessorOpen, CoS))
	}
	return obstacles
}

// retire rules on a record's Stopped and Effects fields. They free a surface, so they are read strictly.
func (r *reading) retire(rec record.Record) {
	stopped, effects := rec.Fields[record.FieldStopped], rec.Fields[record.FieldEffects]
	// A Dispatch's own Effects are those that it allows.
	if before, after, inline := strings.Cut(strings.ToLower(stopped), "effects"); inline && (effects == "" || rec.Kind == record.Dispatch) {
		stopped, effects = before, strings.TrimLeft(after, ": ")
	} else if rec.Kind == record.Dispatch {
		return
	}
	var unclear []record.Field
	if !saysStopped(stopped) {
		unclear = append(unclear, record.FieldStopped)
	}
	if !saysSettled(effects) {
		unclear = append(unclear, record.FieldEffects)
	}

	if len(r.task.Predecessors()) == 0 {
		if binding := r.task.Lane.last(); len(unclear) == 0 && r.stopsOwner(rec) {
			binding.Phase, binding.FirstAction = PhaseStopped, ""
			r.emit(GenerationStopped{Binding: binding, Effects: clip(effects, keptLine)})
		}
		return
	}
	targets, obstacles := r.predecessorsIn(rec)
	if len(obstacles) == 0 && len(unclear) > 0 {
		obstacles = []Obstacle{targets[0].obstacle(NotSettled, CoS)}
		obstacles[0].Fields = unclear
	}
	if len(obstacles) > 0 {
		r.refuse(AttemptSettle, obstacles...)
		return
	}
	for _, predecessor := range targets {
		predecessor.Phase = PhaseClosed
		r.handOver(GenerationStopped{Binding: predecessor, Effects: clip(effects, keptLine)}, rec)
	}
}

// handOver closes a predecessor. After the last, the lane passes to its replacement.
func (r *reading) handOver(stop GenerationStopped, rec record.Record) {
	next := r.task.Lane.last()
	if len(r.task.Predecessors()) > 1 || !r.task.Dispatched() || rec.Kind == record.Ack {
		r.emit(stop)
		return
	}
	next.Asked, stop.Next = r.source.At, &next
	if next.FirstAction != "" && len(r.task.startObstacles(r.s)) == 0 {
		next.Phase = PhaseActive
	}
	r.tell(stop)
	if next.Phase == PhaseActive {
		r.activate(next)
	}
}

// stopsOwner reports whether a record is about the generation in force, and not a repeat about an earlier one.
func (r *reading) stopsOwner(rec record.Record) bool {
	bindings, owner, stopped := r.task.Lane.Bindings, r.task.Lane.last(), rec.Fields[record.FieldStopped]
	_, former := r.task.Lane.formerly(r.by, generationIn(rec))
	own := r.by.Same(owner.To)
	switch {
	case !r.task.Dispatched(), owner.Phase == PhaseStopped, rec.Kind == record.Ack, former, !own && !r.by.Role.AtLeast(CoS):
		return false
	case slices.ContainsFunc(bindings[:len(bindings)-1], func(b Binding) bool { return b.namedIn(stopped) }):
		return false
	}
	return len(bindings) == 1 || owner.namedIn(stopped) || own && rec.Kind == record.Handoff || !own && generationIn(rec) == owner.Generation
}

// predecessorsIn picks the predecessors that a record is about. A builder
// speaks for its own generation, and the CoS and the replacement for any.
func (r *reading) predecessorsIn(rec record.Record) ([]Binding, []Obstacle) {
	open, stopped := r.task.Predecessors(), rec.Fields[record.FieldStopped]
	if !r.by.Role.AtLeast(CoS) && !r.by.Same(r.task.Lane.last().To) {
		if open = slices.DeleteFunc(open, func(b Binding) bool { return !b.To.Same(r.by) }); len(open) == 0 {
			return nil, []Obstacle{{Kind: NotAllowed, Owner: CoS}}
		}
	}
	about := func(b Binding) bool {
		return b.namedIn(stopped) || b.Generation > 0 && b.Generation == generationIn(rec) && b.Generation < r.task.Lane.last().Generation
	}
	named := slices.DeleteFunc(slices.Clone(open), func(b Binding) bool { return !about(b) })
	switch {
	case len(named) > 0:
		return named, nil
	case len(open) == 1 && !slices.ContainsFunc(r.task.Lane.Bindings, about), namesAll(stopped):
		return open, nil
	}
	names := make([]string, len(open))
	for i, b := range open {
		names[i] = fmt.Sprintf("generation %d", b.Generation)
	}
	return nil, []Obstacle{{Kind: WhichGeneration, Owner: CoS, Detail: strings.Join(names, ", ")}}
}

var generationName = regexp.MustCompile(`(?i)\b(?:generation|gen\.?|g) ?#?(\d+)\b`)

// namedIn reports whether a text names the generation: by number or, if it gives none, by its builder.
func (b Binding) namedIn(text string) bool {
	if numbers := generationName.FindAllStringSubmatch(text, -1); len(numbers) > 0 {
		return slices.ContainsFunc(numbers, func(m []string) bool { return m[1] == strconv.Itoa(b.Generation) })
	}
	name := words(b.To.Called())
	return len(name) > 0 && strings.Contains(" "+strings.Join(words(text), " ")+" ", " "+strings.Join(name, " ")+" ")
}

func namesAll(text string) bool {
	said := words(text)
	return len(said) > 0 && among(said[:1], "all both everything") || len(said) > 1 && said[0] == "yes" && among(said[1:2], "all both")
}

const (
	denials = "no not none nothing never n't cannot without false"
	doubts  = "unknown unsure unclear unconfirmed unverified maybe perhaps probably presumably possibly likely should might may " +
		"think believe assume assumed hopefully tbd todo will soon once if until except but ?"
	unrest = "partial partially partly flight inflight pending running ongoing progress underway unsettled outstanding unfinished " +
		"incomplete still yet stopping queued waiting mostly half"
	rest = "settled reconciled reverted rolled undone complete completed finished done merged landed discarded deleted closed " +
		"cancelled canceled clean none nothing"
)

// saysStopped reports whether a Stopped field says so without doubt.
func saysStopped(text string) bool {
	parts := clauses(text)
	return len(parts) > 0 && !among(parts[0], denials+" n/a") && !slices.ContainsFunc(parts, unsettling)
}

// saysSettled reports whether an Effects field says that nothing is partial, in flight or unknown.
func saysSettled(text string) bool {
	parts := clauses(text)
	settles := func(clause []string) bool {
		return among(clause, rest) || len(clause) > 1 && clause[0] == "no" && among(clause, unrest+" effects changes")
	}
	return slices.ContainsFunc(parts, settles) && !slices.ContainsFunc(parts, unsettling)
}

// unsettling reports whether a clause leaves something open. "Nothing in flight" and "no longer running" do not.
func unsettling(clause []string) bool {
	switch {
	case among(clause, doubts):
		return true
	case among(clause, denials):
		return among(clause, "yet idea know known sure checked confirmed verified stopped settled reconciled reverted rolled undone") ||
			among(clause, "not n't") && among(clause, "complete completed finished done")
	}
	return among(clause, unrest)
}
