package protocol

import (
	"slices"
	"time"
)

// Clock measures the silence of whoever owes the next report.
type Clock struct {
	// Owes is the receiver of the last handoff. If it is zero, the builder owes the report.
	Owes Actor `json:"owes,omitzero"`
	// Since is when the clock last started.
	Since time.Time `json:"since,omitzero"`
	// Report is the last report, without its text.
	Report  *Note     `json:"report,omitempty"`
	Snoozed time.Time `json:"snoozed,omitzero"`
	Audit   *Audit    `json:"audit,omitempty"`
}

// Audit is a Silence Audit that no report has answered.
type Audit struct {
	At        time.Time `json:"at"`
	Escalated bool      `json:"escalated,omitempty"`
}

func (c *Clock) restart(at time.Time) {
	if at.After(c.Since) {
		c.Since, c.Audit = at, nil
	}
}

// Owes is who owes the next report. With no login, anyone in its role may give it.
func (t Task) Owes() Actor {
	switch {
	case t.Clock.Owes.Role != Nobody:
		return t.Clock.Owes
	case t.Builder.Login != "":
		return t.Builder
	}
	return Actor{Role: Builder}
}

func (t Task) clockRuns() bool {
	// A goal's lanes have their own clocks, and a lane that waits for its Ack has its reminder.
	if t.IsGoal || t.Lane.last().Phase == PhaseDispatched {
		return false
	}
	return t.State == InProgress && !t.Closed && !t.Gone && !t.Halted() && len(t.OpenOf(Question)) == 0
}

// ClockStarted says that the silence clock has started again from nothing, or stopped.
type ClockStarted struct {
	Stopped bool `json:"stopped,omitempty"`
}

func (ClockStarted) apply(t *Task, entry Entry) {
	t.Clock.restart(entry.Source.At)
	t.Clock.Audit = nil
}

// Reported says that whoever owed a report has spoken.
type Reported struct{}

func (Reported) apply(t *Task, entry Entry) {
	t.Clock.Report = &Note{Source: entry.Source, By: entry.By}
	t.Clock.restart(entry.Source.At)
	delete(t.Tugs, LabelSilent)
}

// AsideMade notes a founder's plain comment on live work: it may hold a direction that nobody recorded.
type AsideMade struct{}

func (AsideMade) apply(t *Task, entry Entry) { t.Aside = &Note{Source: entry.Source, By: entry.By} }

// report counts a comment, or its author's edit of it, whatever it says.
func (r *ruling) report(c Comment) {
	t, owes := r.task, r.task.Owes()
	if t.State != InProgress && t.State != Approved {
		return
	}
	counts := r.by.Same(owes)
	if owes.Login == "" {
		counts = r.by.Role.AtLeast(owes.Role) && (owes.Role == CoS || len(c.Body.Records) > 0)
	}
	if counts && r.source.At.After(t.Clock.Since) {
		r.emit(Reported{})
	}
	unrecorded := r.source.At.After(latest(t.LastRecord, t.Since)) && (t.Aside == nil || r.source.At.After(t.Aside.Source.At))
	if c.Plain() && r.by.Role == Founder && !r.by.Same(t.Builder) && unrecorded {
		r.emit(AsideMade{})
	}
}

// Snoozed holds the clock until a time, and withdraws any audit.
type Snoozed struct {
	Until time.Time `json:"until"`
}

func (e Snoozed) apply(t *Task, entry Entry) {
	t.Clock.Snoozed, t.Clock.Audit = e.Until, nil
	t.log(entry, Step{Kind: StepSnoozed, Subject: e.Until.UTC().Format(time.RFC3339)})
}

// Audited is a Silence Audit.
type Audited struct {
	Owes  Actor     `json:"owes"`
	Since time.Time `json:"since"`
	// Report is the last report, if there was one, and Commits what has been pushed since.
	Report  *Note    `json:"report,omitempty"`
	Commits []Commit `json:"commits,omitempty"`
}

func (Audited) apply(t *Task, entry Entry) {
	t.Clock.Audit = &Audit{At: entry.Source.At}
	t.log(entry, Step{Kind: StepAudited})
}

// Escalated tells the founders, once, of a silence: the CoS's on Item, or with no Item, that of Owes after an audit.
type Escalated struct {
	Item  string    `json:"item,omitempty"`
	Owes  Actor     `json:"owes"`
	Since time.Time `json:"since"`
}

func (e Escalated) apply(t *Task, _ Entry) {
	if e.Item != "" {
		t.item(e.Item).Escalated = true
	} else {
		t.Clock.Audit = &Audit{At: t.Clock.Audit.At, Escalated: true}
	}
}

// timer is something that happens at a time unless an act comes first.
type timer struct {
	at time.Time
	// subject and which name the receipt.
	subject string
	which   any
	outcome Outcome
}

func (t Task) timers(s Surroundings) []timer {
	policy, hours := s.Policy, s.Policy.WorkingHours
	timers := t.ackTimers(s)
	for _, item := range t.Open() {
		patience := policy.HaltResponse
		if item.Kind == Direction {
			patience = policy.ReviewCycle
		}
		// An upstream halt waits on another task, which has its own reminder.
		if (item.Kind.Halts() || item.Kind == Direction) && item.PeerItem == "" && !item.Escalated {
			since := item.Source.At
			due := hours.Add(latest(since, t.Adopted), patience)
			timers = append(timers, timer{due, "late", item.ID, Escalated{Item: item.ID, Owes: Actor{Role: CoS}, Since: since}})
		}
	}
	if !t.clockRuns() || len(s.Stops()) > 0 {
		return timers
	}
	clock := t.Clock
	start := latest(clock.Since, clock.Snoozed, s.resumed())
	switch {
	case clock.Audit == nil:
		audit := Audited{Owes: t.Owes(), Since: clock.Since, Report: clock.Report, Commits: t.CommitsSince(clock.Since)}
		timers = append(timers, timer{hours.Add(start, policy.ReviewCycle), "silence", start.Unix(), audit})
	case !clock.Audit.Escalated:
		due := hours.Add(latest(start, clock.Audit.At), policy.ReviewCycle)
		timers = append(timers, timer{due, "still-silent", clock.Audit.At.Unix(), Escalated{Owes: t.Owes(), Since: clock.Since}})
	}
	return timers
}

// Deadline is the next time at which a [Tick] would change something.
func (t Task) Deadline(s Surroundings) (time.Time, bool) {
	timers := t.timers(s)
	if len(timers) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(timers, func(a, b timer) int { return a.at.Compare(b.at) }).at, true
}

func (Tick) rule(r *ruling) {
	for _, timer := range r.task.timers(r.s) {
		if !timer.at.After(r.now) {
			r.about(timer.subject, timer.which)
			r.tell(timer.outcome)
		}
	}
}
