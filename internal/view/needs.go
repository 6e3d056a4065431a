package view

import (
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Needs is what waits for someone, across repositories.
type Needs struct {
	Tone     Tone   `json:"tone"`
	Headline string `json:"headline"`
	// Stops lists the founders' stops that are in force.
	Stops []Need `json:"stops,omitempty"`
	// Groups has the most urgent first, and keeps the empty ones.
	Groups []NeedGroup `json:"groups"`
	// Held counts the tasks that are halted by another task's contradiction.
	Held int `json:"held"`
	// Notes says where the page may promise more than Heed does.
	Notes []Text `json:"notes,omitempty"`
}

// NeedGroup is the tasks that have one kind of wait.
type NeedGroup struct {
	WaitLabel
	// Tasks counts them all, and More those that Needs leaves out. The oldest come first.
	Tasks int    `json:"tasks"`
	More  int    `json:"more"`
	Needs []Need `json:"needs,omitempty"`
}

// Need is one thing that waits.
type Need struct {
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Title  string `json:"title"`
	// Label names the kind of thing in a word or two.
	Label string `json:"label"`
	Tone  Tone   `json:"tone"`
	// Item has no ID for a silence or a stop. Its Action is the reader's own, where the reader may act.
	Item
	Builder string `json:"builder,omitempty"`
	// Criteria is what a direction is to be read beside, and Revision is 0 if that is not approved yet.
	Criteria []string `json:"criteria,omitempty"`
	Revision int      `json:"revision,omitempty"`
	// Late says that the founders have been told that it waits.
	Late bool `json:"late,omitempty"`
}

// WaitLabel words a wait: as a heading, and as a flag on a task.
type WaitLabel struct {
	Wait  protocol.Wait `json:"wait"`
	Title string        `json:"title"`
	Flag  string        `json:"flag"`
	Tone  Tone          `json:"tone"`
}

// LabelOf words a wait.
func LabelOf(wait protocol.Wait) WaitLabel {
	switch wait {
	case protocol.WaitHalted:
		return WaitLabel{wait, "Halted", "halted", Stop}
	case protocol.WaitHeld:
		return WaitLabel{wait, "Halted upstream", "halted upstream", Stop}
	case protocol.WaitAsked:
		return WaitLabel{wait, "Decisions wanted", "decision wanted", Wait}
	case protocol.WaitDirected:
		return WaitLabel{wait, "Unreviewed directions", "direction", Info}
	}
	return WaitLabel{wait, "Silent", "silent", Warn}
}

func itemTone(i protocol.Item) Tone {
	if i.Wait() == "" {
		return Info
	}
	return LabelOf(i.Wait()).Tone
}

// Reader is the one person that a page is made for.
type Reader struct {
	Login string
	Role  protocol.Role
}

// ContextFor is where a reader is shown something. If she may act for the CoS, she stands in where none is configured.
func ContextFor(reader Reader, s protocol.Surroundings) Context {
	if reader.Role.AtLeast(cos) {
		return Context{Surroundings: s, Managers: []string{reader.Login}}
	}
	return Context{Surroundings: s}
}

// NeedsOf puts a headline over the groups.
func NeedsOf(stops []Need, groups []NeedGroup, held int) Needs {
	needs := Needs{Tone: Go, Headline: "Nothing needs you", Stops: stops, Groups: groups, Held: held}
	first := slices.IndexFunc(groups, func(g NeedGroup) bool { return g.Tasks > 0 })
	switch {
	case len(stops) > 0:
		needs.Tone, needs.Headline = Stop, "A founder has stopped work"
	case first >= 0:
		group, verb := groups[first], "are"
		if group.Tasks == 1 {
			verb = "is"
		}
		needs.Tone = group.Tone
		needs.Headline = count(group.Tasks, "task") + " " + verb + " " + map[protocol.Wait]string{
			protocol.WaitHalted:   "halted",
			protocol.WaitAsked:    "waiting for a decision",
			protocol.WaitDirected: "waiting for a direction to be reviewed",
			protocol.WaitSilent:   "silent",
		}[group.Wait]
	}
	return needs
}

// Caveats names the repositories that Heed only observes, and those whose heed.yml it cannot use.
func Caveats(observed, misconfigured []string) (notes []Text) {
	list := func(repos []string) Text { return few(each(repos, func(repo string) Text { return say("{}", repo) })) }
	if len(observed) > 0 {
		notes = append(notes, say("Heed only observes {}, so a halt there stops nothing. `mode: enforce` in `.github/heed.yml` switches it on.", list(observed)))
	}
	if len(misconfigured) > 0 {
		notes = append(notes, say("Heed cannot use the `heed.yml` of {}. The digest there, or `heed validate`, says why.", list(misconfigured)))
	}
	return notes
}

// Count is the number of things that wait.
func (n Needs) Count() int {
	total := len(n.Stops)
	for _, group := range n.Groups {
		total += group.Tasks
	}
	return total
}

var itemNames = map[protocol.ItemKind]string{
	protocol.Contradiction:  "Contradiction",
	protocol.Paused:         "Paused for review",
	protocol.Blocker:        "Blocker",
	protocol.DefinitionEdit: "Approved text edited",
	protocol.Upstream:       "Halted upstream",
	protocol.Direction:      "Direction",
	protocol.Question:       "Question",
	protocol.Attention:      "For the CoS",
}

// TaskNeeds lists what is behind one of a task's waits, oldest first.
func TaskNeeds(wait protocol.Wait, t protocol.Task, c Context, reader Reader) (needs []Need) {
	s := scene{Context: c, task: t}
	for _, open := range t.Open() {
		if open.Wait() == wait {
			needs = append(needs, s.itemNeed(open, reader))
		}
	}
	if since, waits := t.CharterWaits(c.Policy.Gates); waits && wait == protocol.WaitAsked {
		approve := s.ask(founder, moveTo(protocol.Approved), say("read the charter, and approve it"))
		need := s.need("Charter", Item{What: say("the charter is ready for approval"), At: since, URL: s.ref(t.Key).URL, Action: s.own(approve, reader, protocol.Actor{})})
		need.Tone = LabelOf(wait).Tone
		needs = append(needs, need)
	}
	if wait != protocol.WaitSilent {
		return needs
	}
	return each(s.silent(), func(row Row) Need {
		last := protocol.Source{}
		if t.Clock.Report != nil {
			last = t.Clock.Report.Source
		}
		what := say("no report from {} since {}", name(t.Owes()), clock(row.Since))
		need := s.need("Silent", Item{What: what, At: row.Since, URL: s.url(last), Action: s.own(row.Action, reader, protocol.Actor{})})
		need.Tone, need.Late = LabelOf(wait).Tone, t.Clock.Audit.Escalated
		return need
	})
}

// StopNeed shows a stop that is in force here.
func StopNeed(stop protocol.Switch, c Context, reader Reader) Need {
	s := DigestInput{Context: c}.scene(stop.Key)
	item := Item{What: say("a founder stopped all of the owner's repositories"), At: stop.Source.At, Action: s.own(s.resume(stop.Key), reader, protocol.Actor{})}
	if !c.MayQuote(stop.Key.Repo) {
		return Need{Label: "All work stopped", Tone: Stop, Item: item}
	}
	repo, _ := c.RepoOf(stop.Key.Repo)
	if !strings.EqualFold(repo.Name, protocol.OwnerRepo) {
		item.What = say("a founder stopped this repository")
	}
	item.By, item.URL, item.Summary = stop.By.Called(), s.url(stop.Source), stop.Reason
	need := s.need("All work stopped", item)
	need.Tone, need.Repo = Stop, repo.FullName()
	return need
}

func (s scene) need(label string, item Item) Need {
	return Need{Repo: s.Repo.FullName(), Number: s.task.Key.Number, Title: s.task.Title, Label: label, Item: item, Builder: s.task.Builder.Called()}
}

func (s scene) itemNeed(open protocol.Item, reader Reader) Need {
	need := s.need(itemNames[open.Kind], s.item(open))
	need.Tone, need.Late = itemTone(open), open.Escalated
	if !strings.Contains(need.Because, " ") || strings.Contains(need.Summary, need.Because) {
		need.Because = "" // It only repeats the label or the summary.
	}
	if open.IsDirection() || open.Kind == protocol.Contradiction {
		if need.Criteria = s.task.Definition().Criteria; s.task.Frozen() {
			need.Revision = s.task.Revision.Number
		}
	}
	if reader.Role == founder && open.Kind == protocol.Contradiction && !s.task.Gone {
		// A founder need not quote herself.
		need.Action.Do = say("decide which holds, and resolve {}", open.ID)
		need.Action.Paste = templateLines(need.Action.Paste, func(line string) bool { return !fills(line, record.FieldFounder) })
	}
	need.Action = s.own(need.Action, reader, open.By)
	return need
}

// own gives an action to a reader who is a founder, as she may do all that the CoS may. It then has no Who.
// She signs where her login is shared, or raised the item: unsigned, Heed would refuse the comment.
func (s scene) own(action Action, reader Reader, raisedBy protocol.Actor) Action {
	if reader.Role != founder || action.Role != cos && action.Role != founder {
		return action
	}
	me := protocol.Actor{Login: reader.Login, Role: founder}
	if s.Policy.Shared(reader.Login) || strings.EqualFold(raisedBy.Login, reader.Login) {
		me.Name = string(founder)
	}
	paste := action.Paste
	if strings.HasPrefix(paste, "From: ") {
		_, paste, _ = strings.Cut(paste, "\n\n")
	}
	mine := s.askOf(me, paste, action.Do)
	mine.Who, mine.Hint = nil, action.Hint
	return mine
}

// Age spells how long ago something was, to the minute.
func Age(at, now time.Time) string { return Duration(now.Sub(at).Truncate(time.Minute)) }

// Duration spells a length of time as closely as a glance needs.
func Duration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "<1m"
	case d >= 7*24*time.Hour:
		return length(d.Truncate(24 * time.Hour))
	case d >= 24*time.Hour:
		return length(d.Truncate(time.Hour))
	}
	return length(d.Truncate(time.Minute))
}
