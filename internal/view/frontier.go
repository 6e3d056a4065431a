package view

import (
	"fmt"
	"slices"

	"heed/internal/protocol"
)

// Frontier is where a goal stands, for a CoS with an empty context and for its founder.
type Frontier struct {
	// Gate is the one thing that the goal asks of its founder, and Asks says it in words.
	Gate protocol.ReportGate `json:"gate"`
	Asks Text                `json:"asks"`
	// Changed is the latest change, on the goal or a lane.
	Changed Text `json:"changed,omitempty"`
	// Tally counts the lanes and gates.
	Tally Text       `json:"tally"`
	Gates []GoalGate `json:"gates,omitempty"`
	// Live lanes are under way, Ready ones could be dispatched now, and Waiting ones could not.
	Live    []LaneRow `json:"live,omitempty"`
	Ready   []LaneRow `json:"ready,omitempty"`
	Waiting []LaneRow `json:"waiting,omitempty"`
	Closed  []LaneRow `json:"closed,omitempty"`
}

// GoalGate is one gate of a charter. Text is users' text.
type GoalGate struct {
	Number   int    `json:"number"`
	Text     string `json:"text"`
	Tone     Tone   `json:"tone"`
	Met      bool   `json:"met"`
	Evidence Text   `json:"evidence"`
}

// LaneRow is one lane of a goal.
type LaneRow struct {
	Task       Ref    `json:"task"`
	Tone       Tone   `json:"tone"`
	Generation int    `json:"generation,omitempty"`
	Builder    string `json:"builder,omitempty"`
	// Surface is what the lane may change, and Reserved what its predecessors still may.
	Surface  []string `json:"surface,omitempty"`
	Reserved []string `json:"reserved,omitempty"`
	// WaitsFor is the next event, in a few words.
	WaitsFor Text `json:"waits_for,omitempty"`
}

func (s scene) frontier() *Frontier {
	if !s.task.IsGoal || !s.task.IsTask() {
		return nil
	}
	f := s.task.Frontier(s.Surroundings)
	frontier := Frontier{Gate: f.Gate, Asks: s.asks(f)}
	met := 0
	for _, gate := range f.Gates {
		if frontier.Gates = append(frontier.Gates, s.goalGate(gate)); gate.Met() {
			met++
		}
	}
	changed := s
	for _, lane := range f.Lanes {
		on := scene{Context: s.Context, task: lane.Task}
		if lane.Task.Key == f.ChangedOn {
			changed = on
		}
		switch row := on.laneRow(lane); {
		case lane.Joined:
			frontier.Closed = append(frontier.Closed, row)
		case lane.Ready:
			frontier.Ready = append(frontier.Ready, row)
		case lane.Task.Reserves() || lane.Task.State.Reached(protocol.InProgress):
			frontier.Live = append(frontier.Live, row)
		default:
			frontier.Waiting = append(frontier.Waiting, row)
		}
	}
	// Where a long list is cut short, what needs someone must not be what is cut.
	tones := []Tone{Stop, Warn, Wait, Go}
	slices.SortStableFunc(frontier.Live, func(a, b LaneRow) int { return slices.Index(tones, a.Tone) - slices.Index(tones, b.Tone) })
	if f.Changed.Kind != "" && s.MayQuote(f.ChangedOn.Repo) {
		event := changed.step(f.Changed)
		frontier.Changed = say("{}{}, {}.", when(f.ChangedOn != s.task.Key, "{}: ", s.ref(f.ChangedOn).Text()), event.What, event.When)
	}
	tally := func(rows []LaneRow, what string) Text { return when(len(rows) > 0, "{} {}", len(rows), what) }
	frontier.Tally = say("Gates with evidence: {} of {}. {}{}.", met, len(f.Gates), count(len(f.Lanes), "lane"), when(len(f.Lanes) > 0, ": {}",
		join(", ", tally(frontier.Live, "under way"), tally(frontier.Ready, "ready"), tally(frontier.Waiting, "waiting"), tally(frontier.Closed, "closed"))))
	return &frontier
}

func (s scene) asks(f protocol.Frontier) Text {
	on := when(f.AsksOn != s.task.Key, " on {}", s.ref(f.AsksOn).Text())
	switch {
	case f.Gate == protocol.GateComplete:
		return say("Every gate has evidence, and every lane is closed.")
	case f.Gate == protocol.GateApproval && f.Asks.ID != "":
		return say("Someone edited the charter ({}), and only a founder can accept that.", f.Asks.ID)
	case f.Gate == protocol.GateApproval:
		return say("The charter waits for a founder's approval.")
	case f.Gate == protocol.GateNone:
		return say("No founder needs to act.")
	case f.Asks.ID == "":
		return say("All work is stopped until a founder resumes it.")
	case !s.MayQuote(f.AsksOn.Repo) || f.Asks.Withheld:
		return say("A founder must decide something that stays in a private repository.")
	case f.Asks.Kind == protocol.Contradiction:
		return say("Which holds, what was approved or the direction in {}{}{}?", f.Asks.ID, on, when(f.Asks.Summary != "", ", {}", quote(f.Asks.Summary)))
	}
	return say("{}{} asks {}{}.", f.Asks.ID, on, quote(f.Asks.Summary), when(f.Asks.Recommendation != "", ", and recommends {}", quote(f.Asks.Recommendation)))
}

func (s scene) goalGate(g protocol.GateStanding) GoalGate {
	gate := GoalGate{Number: g.Number, Text: g.Text, Tone: Wait, Met: g.Met(), Evidence: say("none yet")}
	if g.Proof == nil {
		return gate
	}
	words := "shown"
	if gate.Tone = Go; !gate.Met {
		gate.Tone, words = Warn, "failed"
	}
	gate.Evidence = say("{} in another repository", words)
	if s.MayQuote(g.On.Repo) {
		on := scene{Context: s.Context, task: protocol.Task{Key: g.On}}
		gate.Evidence = say("{}{}{}", link(words, on.url(g.Proof.Source)), by(g.Proof.By), when(g.On != s.task.Key, " on {}", s.ref(g.On).Text()))
	}
	return gate
}

func (s scene) laneRow(lane protocol.LaneStanding) LaneRow {
	t := s.task
	row := LaneRow{Task: s.refTo(t), Tone: Wait}
	if !s.MayQuote(t.Key.Repo) || lane.Joined {
		return row
	}
	row.Builder = t.Builder.Called()
	if binding, _ := t.Binding(); t.Dispatched() {
		row.Generation, row.Surface = binding.Generation, binding.Surface
	}
	for _, predecessor := range t.Predecessors() {
		row.Reserved = append(row.Reserved, predecessor.Surface...)
	}
	switch {
	case lane.Ready:
		row.Tone, row.WaitsFor = Go, say("a Dispatch")
	case t.State == protocol.Verified && len(lane.Obstacles) == 0:
		row.WaitsFor = say("the CoS to finish it")
	case t.State == protocol.InProgress && !t.IsGoal && t.Owes().Role == cos && !t.Halted() && len(t.Predecessors()) == 0:
		row.WaitsFor = say("the CoS to verify it or send it on")
	case len(lane.Obstacles) > 0:
		if row.WaitsFor = s.awaited(lane.Obstacles[0]); t.Halted() {
			row.Tone = Stop
		}
	case t.IsGoal:
		row.Tone, row.WaitsFor = Go, say("its own lanes")
	case t.Clock.Audit != nil:
		row.Tone, row.WaitsFor = Warn, say("an overdue report from {}", name(t.Owes()))
	default:
		row.Tone, row.WaitsFor = Go, say("a report from {}", name(t.Owes()))
	}
	return row
}

// awaited is the event that ends an obstacle, in a few words.
func (s scene) awaited(o obstacle) Text {
	switch item, _ := s.task.Item(o.Item); {
	case o.Kind == protocol.Stopped:
		return say("a founder to resume work")
	case o.Kind == protocol.Halted && item.PeerItem != "":
		return say("the contradiction on {} to end", s.ref(o.Peer).Name)
	case o.Kind == protocol.Halted:
		return say("the CoS to resolve {}", o.Item)
	case o.Kind == protocol.NoAck:
		return say("an Ack from {}", called(o.Detail))
	case o.Kind == protocol.PredecessorOpen:
		return say("word that {} has stopped", generation(o))
	case o.Kind == protocol.OpenDependency:
		return say("{} to be DONE", s.ref(o.Peer).Text())
	case o.Kind == protocol.NotApproved:
		return say("the CoS to approve it")
	case o.Kind == protocol.NotATask:
		return say("the CoS to make it a task, or close it")
	case o.Kind == protocol.GoalBusy:
		return say("room under `wip.per_goal`")
	case o.Kind == protocol.GoalNotInForce:
		return say("a founder to approve the goal")
	case o.Kind == protocol.GoalHalted:
		return say("the goal's halt to end")
	}
	return say("the CoS to look at its card")
}

// direct is the CoS's next act on an approved goal.
func (s scene) direct(f protocol.Frontier) []Action {
	var ready, held []Text
	for _, lane := range f.Lanes {
		t := lane.Task
		switch {
		case lane.Joined:
		case lane.Ready:
			ready = append(ready, s.ref(t.Key).Text())
		case len(t.Open())+len(t.Predecessors()) > 0, !t.Frozen(), t.State == protocol.Verified, t.Owes().Role == cos, t.Clock.Audit != nil:
			held = append(held, s.ref(t.Key).Text())
		}
	}
	var next []Action
	if len(ready) > 0 {
		next = append(next, s.ask(cos, "", say("dispatch {}", few(ready))))
	}
	if len(held) > 0 {
		next = append(next, s.ask(cos, "", say("see to {}; each card says how", few(held))))
	}
	open := slices.ContainsFunc(f.Obstacles, func(o obstacle) bool { return o.Kind == protocol.LanesOpen })
	switch {
	case len(f.Obstacles) == 0:
		return []Action{s.finishGoal()}
	case len(f.Lanes) == 0:
		return []Action{s.ask(cos, "", say("break the goal into lanes: sub-issues, or tasks that say `Goal: {}`", s.ref(s.task.Key).Name))}
	case !open:
		return []Action{s.obstacle(f.Obstacles[0]).Action}
	case len(next) == 0:
		return []Action{s.ask(cos, "", say("nothing now; wait for the next event of a lane"))}
	}
	return next
}

// few lists the first of some names, and counts the rest.
func few(names []Text) Text {
	const most = 8
	return say("{}{}", join(", ", names[:min(len(names), most)]...), when(len(names) > most, " and {} more", len(names)-most))
}

// laneRows lists for the digest the approved lanes that could be dispatched now, or those that wait.
func laneRows(ready bool) func(DigestInput) []Row {
	return func(in DigestInput) (rows []Row) {
		in.Lanes = slices.Concat(in.Tasks, in.Lanes)
		lanes := slices.DeleteFunc(slices.Clone(in.Tasks), func(t protocol.Task) bool {
			// Triage lists the lanes that are not approved, and Halts those that are halted.
			return !scene{Context: in.Context, task: t}.isLane() || t.Halted() || !t.Frozen() && len(t.Predecessors()) == 0
		})
		if len(lanes) == 0 || len(in.Stops()) > 0 {
			return nil
		}
		for _, lane := range protocol.Standings(lanes, in.Surroundings) {
			s := scene{Context: in.Context, task: lane.Task}
			switch {
			case lane.Ready && ready:
				rows = append(rows, s.row(s.task.Since, say("Nothing stands in its way."), s.dispatch("dispatch it")))
			case len(lane.Obstacles) > 0 && !ready:
				all := each(lane.Obstacles, s.obstacle)
				rows = append(rows, s.row(s.task.Since, join(" ", each(all, func(o Obstacle) Text { return o.Why })...), all[0].Action))
			}
		}
		return rows
	}
}

// Owner is the lane's builder with its generation.
func (r LaneRow) Owner() string {
	if r.Generation == 0 {
		return r.Builder
	}
	return fmt.Sprintf("%s, generation %d", r.Builder, r.Generation)
}

// Holds says what the lane keeps from the others. A long list is cut short.
func (r LaneRow) Holds() Text {
	const most = 3
	some := func(globs []string) Text {
		return join(" ", codes(globs[:min(len(globs), most)]), when(len(globs) > most, "+{}", len(globs)-most))
	}
	reserved := slices.DeleteFunc(slices.Clone(r.Reserved), func(glob string) bool { return slices.Contains(r.Surface, glob) })
	return join("; ", some(r.Surface), when(r.Generation > 0 && len(r.Surface) == 0, "read-only"), when(len(reserved) > 0, "reserved {}", some(reserved)))
}

// goalToFinish is the digest's row for a complete goal. The digest has no closed lanes at hand, so it takes the goal's word.
func (s scene) goalToFinish() []Row {
	if t := s.task; !s.active() || t.Halted() || !t.Complete && t.State != protocol.Verified {
		return nil
	}
	return []Row{s.row(s.task.Since, say("Every gate has evidence, and every lane is closed."), s.finishGoal())}
}
