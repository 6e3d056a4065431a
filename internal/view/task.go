package view

import (
	"cmp"
	"slices"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Task is where a task stands. It depends on no clock, so it changes only when the task does.
type Task struct {
	Repo     string         `json:"repo"`
	Number   int            `json:"number"`
	URL      string         `json:"url"`
	Title    string         `json:"title"`
	State    protocol.State `json:"state"`
	Revision int            `json:"revision,omitempty"`
	Builder  string         `json:"builder,omitempty"`
	Priority string         `json:"priority,omitempty"`
	Due      string         `json:"due,omitempty"`

	Tone Tone `json:"tone"`
	// Headline says whether work may go on, and Facts is the fields above as one line. Neither quotes anyone.
	Headline string `json:"headline"`
	Facts    Text   `json:"facts"`
	// MayWork is true exactly when there are no Obstacles.
	MayWork   bool       `json:"may_work"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	// Items lists what is open, halts first.
	Items []Item `json:"items,omitempty"`
	// Notes says what else bears on the next step.
	Notes []Text `json:"notes,omitempty"`
	// Next is who does what, most urgent first.
	Next []Action `json:"next,omitempty"`
	// Lane is the Dispatch in force, Goal the goal that the task is a lane of, and Frontier a goal's own.
	Lane     *Lane     `json:"lane,omitempty"`
	Goal     *Ref      `json:"goal,omitempty"`
	Frontier *Frontier `json:"frontier,omitempty"`

	Objective string   `json:"objective,omitempty"`
	Criteria  []string `json:"criteria,omitempty"`
	// Standing lists the reviewed directions that no revision has taken in. The builder follows them.
	Standing     []Item `json:"standing,omitempty"`
	Decisions    []Note `json:"decisions,omitempty"`
	Handoff      *Note  `json:"handoff,omitempty"`
	Risks        []Note `json:"risks,omitempty"`
	Dependencies []Ref  `json:"dependencies,omitempty"`

	// Unsaid is the last receipt that the hourly limit held back.
	Unsaid []Notice `json:"unsaid,omitempty"`
	// History is the latest steps, oldest first.
	History []Event `json:"history,omitempty"`
}

// Note is a record that the task keeps at hand. Text and Fields are users' text.
type Note struct {
	By  string    `json:"by,omitempty"`
	At  time.Time `json:"at"`
	URL string    `json:"url"`
	// Posted is By, At and URL as a phrase.
	Posted Text                    `json:"posted"`
	Text   string                  `json:"text,omitempty"`
	Fields map[record.Field]string `json:"fields,omitempty"`
}

// TaskOf shows a task.
func TaskOf(t protocol.Task, c Context) Task {
	s := scene{Context: c, task: t}
	task := s.standing()
	definition := t.Definition()
	task.Objective, task.Criteria = definition.Objective, definition.Criteria
	task.Decisions, task.Risks = each(t.Decisions, s.note), each(t.Risks, s.note)
	if t.Handoff != nil {
		task.Handoff = new(s.note(*t.Handoff))
	}
	task.Dependencies = each(t.Dependencies(c.Surroundings), c.ref)
	task.Unsaid = slices.DeleteFunc(ReceiptOf(protocol.Receipt{Entries: t.Memory.Unsaid}, t, c).Notices, func(n Notice) bool { return n.Task != nil })
	task.History = each(t.Steps, s.step)
	return task
}

// standing is the part of a task that says what to do now.
func (s scene) standing() Task {
	t, definition := s.task, s.task.Definition()
	task := Task{
		Repo: s.Repo.FullName(), Number: t.Key.Number, URL: s.ref(t.Key).URL, Title: t.Title,
		State: t.State, Builder: t.Builder.Called(), Priority: cmp.Or(t.Text.Priority, definition.Priority), Due: definition.Due,
		Obstacles: each(t.Obstacles(protocol.ToWork, s.Surroundings), s.obstacle),
		Items:     each(slices.Concat(t.Halts(), slices.DeleteFunc(t.Open(), func(i protocol.Item) bool { return i.Kind.Halts() })), s.item),
		Standing:  each(t.Standing(), s.item),
	}
	if t.Frozen() {
		task.Revision = t.Revision.Number
	}
	task.Lane, task.Goal, task.Frontier = s.lane(), s.goal(), s.frontier()
	task.MayWork = len(task.Obstacles) == 0
	task.Tone, task.Headline = s.headline()
	task.Facts = join(" · ",
		when(t.IsTask(), "`{}`", t.State), when(task.Revision > 0, "revision {}", task.Revision), when(task.Builder != "", "builder {}", name(t.Builder)), s.laneFacts(),
		when(task.Priority != "", "{} priority", task.Priority), when(task.Due != "", "due {}", task.Due))

	for _, o := range task.Obstacles {
		if o.Kind == protocol.Stopped {
			task.Notes, task.Next = append(task.Notes, o.Why), append(task.Next, o.Action)
		}
	}
	for _, item := range task.Items {
		task.Next = append(task.Next, item.Action)
	}
	if t.IsTask() && t.Drifted() && len(t.OpenOf(protocol.DefinitionEdit)) == 0 {
		task.Notes = append(task.Notes, say("The issue's text differs from revision {}, which is what holds.", task.Revision))
	}
	notes, next := s.onward()
	task.Notes, task.Next = append(task.Notes, notes...), distinct(append(task.Next, next...))
	return task
}

func (s scene) headline() (Tone, string) {
	if tone, headline := s.laneHeadline(); headline != "" {
		return tone, headline
	}
	switch t := s.task; {
	case len(s.Stops()) > 0:
		return Stop, "All work is stopped"
	case t.Halted():
		return Stop, "Halted: do not work on this task"
	case !t.IsTask():
		return Info, "Not a task: Heed does not govern this issue"
	case t.Gone:
		return Info, "The issue was deleted"
	case t.State == protocol.Cancelled:
		return Info, "Cancelled: do not work on this task"
	case t.State == protocol.Done:
		return Go, "Done"
	case t.State == protocol.Verified && len(t.ObstaclesTo(protocol.Done, s.Surroundings)) > 0:
		return Wait, "Verified, but not ready to close"
	case t.State == protocol.Verified:
		return Go, "Verified: ready to close"
	case !t.Frozen():
		return Wait, "Not approved yet: do not start"
	case t.Clock.Audit != nil:
		return Warn, "Work may go on, but a report is overdue"
	case t.State == protocol.InProgress && t.Owes().Role == cos:
		return Wait, "Handed to the CoS"
	case t.State == protocol.Approved && t.Waiting:
		return Wait, "Approved, and waiting for a dependency"
	case t.State == protocol.Approved:
		return Go, "Approved: work may start"
	}
	return Go, "Work may go on"
}

// onward is the task's next step through the lifecycle, and the reasons for it. Open items have their own.
func (s scene) onward() (notes []Text, next []Action) {
	if notes, next, own := s.laneOnward(); own {
		return notes, next
	}
	t := s.task
	if !t.IsTask() || t.State.Finished() || t.Gone || t.Halted() || len(s.Stops()) > 0 {
		return nil, nil
	}
	if t.Clock.Audit != nil {
		next = append(next, s.report(t.Owes()))
	}
	// Someone who has been asked for a report needs no second task.
	building := t.State == protocol.InProgress && t.Clock.Audit == nil
	to := t.State.Next()
	if to == protocol.Breakdown && len(t.ObstaclesTo(protocol.SkepticReview, s.Surroundings)) == 0 {
		to = protocol.SkepticReview
	}
	gates := t.ObstaclesTo(to, s.Surroundings)
	for _, gate := range gates {
		switch {
		case gate.Kind == protocol.Unreviewed:
		case gate.Kind == protocol.NoEvidence && t.State == protocol.InProgress:
			if building {
				next = append(next, s.build())
			}
		default:
			obstacle := s.obstacle(gate)
			notes, next = append(notes, obstacle.Why), append(next, obstacle.Action)
		}
	}
	if len(gates) > 0 {
		return notes, next
	}
	if building && (t.Evidence == nil || t.Clock.Owes.Login != "") && t.Owes().Role != cos {
		next = append(next, s.build())
	}
	mover := cos
	if to == protocol.Approved {
		mover = t.Approver()
	}
	return notes, append(next, s.ask(mover, moveTo(to), say(moves[to], s.judgment("evidence", t.Evidence))))
}

// moves says what the CoS does to bring a task to each state. {} is the evidence.
var moves = map[protocol.State]string{
	protocol.Breakdown:     "take the task up, and write its acceptance criteria",
	protocol.SkepticReview: "check the acceptance criteria, then send the task for review",
	protocol.Approved:      "approve the task, which freezes its definition",
	protocol.InProgress:    "start the work",
	protocol.Verified:      "check the {} against the criteria, then verify",
	protocol.Done:          "finish the task, which closes the issue",
}

// build asks whoever holds the work to carry on with it.
func (s scene) build() Action {
	owes := s.task.Owes()
	if owes.Login == "" && owes.Role == cos {
		return s.ask(cos, "", say("read {}, which has no evidence: ask for some, or hand the work on", s.lastHandoff()))
	}
	return s.askOf(owes, record.Template(record.Handoff, nil), say("build revision {}, report at least every {}, and hand off with evidence", s.task.Revision.Number, length(s.Policy.ReviewCycle)))
}

func (s scene) report(owes protocol.Actor) Action {
	if owes.Role == cos {
		return s.askOf(owes, "", say("act on {}, or say when you will", s.lastHandoff()))
	}
	return s.askOf(owes, record.Template(record.Status, nil), say("say where the work stands, and record any direction that a founder gave you"))
}

func (s scene) lastHandoff() Text {
	if s.task.Handoff == nil {
		return say("the handoff")
	}
	return link("the handoff", s.url(s.task.Handoff.Source))
}

func (s scene) note(n protocol.Note) Note {
	if s.private(n.Source) {
		n = protocol.Note{Source: protocol.Source{At: n.Source.At}}
	}
	return Note{By: n.By.Called(), At: n.Source.At, URL: s.url(n.Source), Posted: say("{}, {}", name(n.By), s.stamp(n.Source)), Text: n.Text, Fields: n.Fields}
}

// distinct drops empty actions, and those that repeat an earlier one.
func distinct(actions []Action) []Action {
	var kept []Action
	for _, action := range actions {
		same := func(k Action) bool {
			return k.Paste == action.Paste && (k.Paste != "" || slices.Equal(k.Do, action.Do))
		}
		if len(action.Do) > 0 && !slices.ContainsFunc(kept, same) {
			kept = append(kept, action)
		}
	}
	return kept
}
