package view

import (
	"slices"
	"strings"

	"heed/internal/protocol"
)

// Lane is the Dispatch in force on a task. Outcome, Effects, EvidenceRequired and StopWhen are users' text.
type Lane struct {
	Generation int            `json:"generation"`
	Phase      protocol.Phase `json:"phase"`
	Builder    string         `json:"builder"`
	URL        string         `json:"url"`
	Outcome    string         `json:"outcome,omitempty"`
	// Surface is empty for a read-only lane.
	Surface          []string `json:"surface,omitempty"`
	Effects          []string `json:"effects,omitempty"`
	EvidenceRequired string   `json:"evidence_required,omitempty"`
	StopWhen         string   `json:"stop_when,omitempty"`
	// Unadopted says what earlier generations have left.
	Unadopted Text `json:"unadopted,omitempty"`
	// Terms is the above in sentences.
	Terms []Text `json:"terms"`
}

func (s scene) lane() *Lane {
	b, _ := s.task.Binding()
	if !s.task.Dispatched() {
		return nil
	}
	lane := Lane{
		Generation: b.Generation, Phase: b.Phase, Builder: b.To.Called(), URL: s.url(b.Source), Outcome: b.Outcome,
		Surface: b.Surface, Effects: b.Effects, EvidenceRequired: b.EvidenceRequired, StopWhen: b.StopWhen,
	}
	stale := each(s.task.Lane.Unadopted(), func(r protocol.StaleRecord) Text { return link(r.ID, s.url(r.Note.Source)) })
	lane.Unadopted = when(len(stale) > 0, "Left by earlier generations, and counting for nothing until named in `Adopts:` by {}: {}", name(b.To), join(", ", stale...))
	lane.Terms = slices.DeleteFunc([]Text{
		say("{} was dispatched {}{}", name(b.To), s.stamp(b.Source), when(b.Outcome != "", ", for {}", quote(b.Outcome))),
		bounds(b),
		when(b.EvidenceRequired != "", "It must show {}", quote(b.EvidenceRequired)),
		when(b.StopWhen != "", "It stops when {}", quote(b.StopWhen)),
		lane.Unadopted,
	}, func(t Text) bool { return len(t) == 0 })
	return &lane
}

// bounds says what a generation may touch, without a full stop.
func bounds(b protocol.Binding) Text {
	surface := say("The lane is read-only")
	if len(b.Surface) > 0 {
		surface = say("The lane may change {}", codes(b.Surface))
	}
	if len(b.Effects) == 0 {
		return say("{}, and has no other effect", surface)
	}
	return say("{}, with the effects {}", surface, quote(strings.Join(b.Effects, "; ")))
}

// goal is the goal that the task is a lane of, if any.
func (s scene) goal() *Ref {
	if key, named := s.task.Goal(s.Surroundings); named && s.Peers[key].IsGoal {
		return new(s.ref(key))
	}
	return nil
}

// isLane reports whether the task is started by a Dispatch, as a goal's tasks are.
func (s scene) isLane() bool { return !s.task.IsGoal && (s.goal() != nil || s.task.Reserves()) }

// laneFacts is what the line of facts says of goals and lanes.
func (s scene) laneFacts() Text {
	binding, _ := s.task.Binding()
	facts := join(" · ", when(s.task.IsGoal, "goal"), when(s.task.Dispatched(), "generation {}", binding.Generation))
	if goal := s.goal(); goal != nil {
		facts = join(" · ", facts, say("lane of {}", goal.Text()))
	}
	return facts
}

// laneWaits lists what a lane waits for before it has an owner at work.
func (s scene) laneWaits() []obstacle {
	return slices.DeleteFunc(s.task.Obstacles(protocol.ToWork, s.Surroundings), func(o obstacle) bool {
		return o.Kind != protocol.NoAck && o.Kind != protocol.PredecessorOpen
	})
}

// laneHeadline replaces the headline of approved work, where a goal or a lane has more to say.
func (s scene) laneHeadline() (Tone, string) {
	binding, _ := s.task.Binding()
	switch t := s.task; {
	case t.State != protocol.Approved && t.State != protocol.InProgress || t.Halted() || t.Gone || len(s.Stops()) > 0:
	case t.IsGoal && t.Complete:
		return Go, "Every gate has evidence, and every lane is closed"
	case t.IsGoal:
		return Go, "The charter is approved: lanes may go on"
	case len(t.Predecessors()) > 0:
		return Wait, "Changing hands: wait until the former builder has stopped"
	case binding.Phase == protocol.PhaseDispatched:
		return Wait, "Dispatched: work starts with the builder's Ack"
	case binding.Phase == protocol.PhaseStopped:
		return Wait, "The builder has stopped"
	}
	return "", ""
}

// laneOnward replaces the next step through the lifecycle, where a goal or a lane has its own.
func (s scene) laneOnward() (notes []Text, next []Action, own bool) {
	t, waits := s.task, s.laneWaits()
	binding, _ := t.Binding()
	switch {
	case t.Gone || t.Halted() || len(s.Stops()) > 0:
		return nil, nil, false
	case t.IsGoal && t.Frozen() && !t.State.Finished():
		return nil, s.direct(t.Frontier(s.Surroundings)), true
	// A builder that stopped because it had finished leaves the CoS the usual next step.
	case binding.Phase == protocol.PhaseStopped && len(t.ObstaclesTo(protocol.Verified, s.Surroundings)) == 0:
		return nil, nil, false
	case len(waits) > 0 && (t.Frozen() || t.State.Finished()):
	case t.State == protocol.Approved && s.isLane() && !t.Dispatched():
		if waits = t.DispatchObstacles(s.Surroundings); len(waits) == 0 {
			return nil, []Action{s.dispatch("dispatch the lane")}, true
		}
	default:
		return nil, nil, false
	}
	for _, o := range each(waits, s.obstacle) {
		notes, next = append(notes, o.Why), append(next, o.Action)
	}
	return notes, next, true
}

// laneOutcomes has a row for each outcome of goals and lanes that people hear of.
var laneOutcomes = []wording{
	row[protocol.Dispatched]{receipt: scene.dispatched, history: func(s scene, o protocol.Dispatched) Event {
		return s.tookOf(protocol.StepDispatched, o.Binding, o.Binding.Outcome)
	}},
	row[protocol.Acked]{receipt: scene.acked, history: func(s scene, o protocol.Acked) Event {
		return s.tookOf(protocol.StepAcked, o.Binding, o.Binding.FirstAction)
	}},
	row[protocol.AckReminded]{receipt: scene.ackReminded, history: func(s scene, o protocol.AckReminded) Event {
		return s.noted("Reminded that generation {} has not started", o.Binding.Generation)
	}},
	row[protocol.GenerationStopped]{receipt: scene.generationStopped, history: func(s scene, o protocol.GenerationStopped) Event {
		return s.tookOf(protocol.StepRetired, o.Binding, o.Effects)
	}},
	row[protocol.KeptStale]{receipt: scene.keptStale, history: func(s scene, o protocol.KeptStale) Event {
		return s.noted("{} kept from generation {}", o.Record.ID, o.Record.Generation)
	}},
	row[protocol.StaleAdopted]{history: func(s scene, o protocol.StaleAdopted) Event {
		return s.noted("Earlier work{} adopted", when(len(o.Records) > 0, " ({})", and(o.Records)))
	}},
	row[protocol.GoalChanged]{history: func(s scene, o protocol.GoalChanged) Event {
		if o.Goal {
			return s.noted("Made a goal")
		}
		return s.noted("Made a plain task")
	}},
	row[protocol.CompletionChanged]{receipt: scene.goalComplete, history: func(s scene, o protocol.CompletionChanged) Event {
		if o.Complete {
			return s.noted("Every gate has evidence, and every lane is closed")
		}
		return s.noted("No longer complete")
	}},
}

func (s scene) tookOf(kind protocol.StepKind, b protocol.Binding, words string) Event {
	return s.took(protocol.Step{Kind: kind, Subject: b.To.Called(), Generation: b.Generation, Reason: words})
}

func (s scene) dispatched(o protocol.Dispatched) Notice {
	b := o.Binding
	notice := Notice{Tone: Wait, Headline: say("Generation {} goes to {}", b.Generation, name(b.To)), Lines: []Text{say("{}.", bounds(b))}}
	s.task.Builder, s.task.Lane.Bindings = b.To, append(slices.Clip(s.task.Predecessors()), b)
	for _, old := range o.Replaces {
		// The same comment may have gone on to say that it has stopped.
		if slices.ContainsFunc(s.task.Predecessors(), func(open protocol.Binding) bool { return open.Generation == old.Generation }) {
			notice.Next = append(notice.Next, s.askOf(old.To, stoppedTemplate(old.Generation), say("stop, settle or undo what you began, and then say so; if you cannot, the CoS or {} may", name(b.To))))
		}
	}
	if len(notice.Next) > 0 {
		notice.Next = append(notice.Next, s.ack("post your Ack, and start only when Heed says that the lane is yours"))
	} else {
		notice.Next = []Action{s.ack("post your Ack, then start")}
	}
	return notice
}

func (s scene) acked(o protocol.Acked) Notice {
	notice := s.explain(o.Waits)
	notice.Tone, notice.Headline = Wait, say("The Ack{} stands, but work may not start yet", s.author())
	return notice
}

func (s scene) ackReminded(o protocol.AckReminded) Notice {
	notice := Notice{Tone: Warn, Headline: say("Generation {} has not started since it was dispatched, {}", o.Binding.Generation, s.stamp(o.Binding.Source))}
	for _, wait := range each(o.Waits, s.obstacle) {
		notice.Lines, notice.Next = append(notice.Lines, wait.Why), append(notice.Next, wait.Action)
	}
	if o.Waits[0].Kind == protocol.NoAck {
		notice.Next = append(notice.Next, s.ask(cos, "", say("check on {}. This is the only reminder, and the lane stays theirs until you dispatch it again", name(o.Binding.To))))
	}
	return notice
}

func (s scene) generationStopped(o protocol.GenerationStopped) Notice {
	notice := Notice{Tone: Go, Headline: say("{} has stopped, with its effects settled", name(o.Binding.To))}
	switch {
	case o.Next == nil:
	case o.Next.Phase == protocol.PhaseActive:
		notice.Next = []Action{s.askOf(o.Next.To, "", say("the lane is yours: start"))}
	case len(s.task.Halts())+len(s.Stops()) > 0:
		notice.Tone, notice.Next = Wait, []Action{s.ack("post your Ack once work is no longer halted")}
	default:
		notice.Tone, notice.Next = Wait, []Action{s.ack("post your Ack, then start")}
	}
	return notice
}

func (s scene) keptStale(o protocol.KeptStale) Notice {
	notice := Notice{
		Tone: Warn, Headline: say("The late record{} is kept as {}, and counts for nothing", s.author(), o.Record.ID),
		Lines: []Text{say("The lane went to {} in generation {}. On a shared login, its records need `From:` or `Generation: {}`.", name(o.Owner.To), o.Owner.Generation, o.Owner.Generation)},
	}
	if !s.entry.By.Same(o.Owner.To) {
		notice.Lines = []Text{say("The lane went to {} in generation {}. Do no more work on it.", name(o.Owner.To), o.Owner.Generation)}
	}
	if o.Record.Evidence != nil && s.task.Dispatched() {
		notice.Next = []Action{s.adopt(o.Record.ID, "check its evidence, and adopt it if you stand behind it")}
	}
	return notice
}

func (s scene) goalComplete(protocol.CompletionChanged) Notice {
	return Notice{Tone: Go, Headline: say("Every gate has evidence, and every lane is closed"), Next: []Action{s.finishGoal()}}
}

func (s scene) finishGoal() Action {
	return s.ask(cos, moveTo(protocol.Done), say("compare the evidence with the gates, then finish the goal"))
}
