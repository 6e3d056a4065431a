package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/secret"
)

// DigestInput is all that one repository's digest is made of.
type DigestInput struct {
	Context
	// Tasks are the live tasks. Context.Peers holds their peers.
	Tasks []protocol.Task
	// Week holds the last seven days' raised, settled and moved entries.
	Week           []Logged
	Unsaid         []Unsaid
	ConfigProblems []string
	// NoGoodConfig says that there are no earlier settings to fall back on.
	NoGoodConfig bool
	// Observing says that Heed writes nothing but the digest, and WouldDo what it holds back.
	Observing bool
	WouldDo   []WouldDo
	// Now counts only by its date, so that time alone changes a digest at most once a day.
	Now time.Time
}

// Logged is a journal entry with its task.
type Logged struct {
	Key   protocol.Key
	Entry protocol.Entry
}

// Unsaid is a receipt that its thread refused. Why is a phrase, such as "the thread is locked".
type Unsaid struct {
	Key     protocol.Key
	Receipt protocol.Receipt
	Why     string
}

// WouldDo is what Heed would write on an issue if it were enforcing.
type WouldDo struct {
	Key         protocol.Key
	Add, Remove []string
	Receipts    int
}

// Digest is the one page from which a CoS runs the day.
type Digest struct {
	Repo     string `json:"repo"`
	Tone     Tone   `json:"tone"`
	Headline string `json:"headline"`
	Notes    []Text `json:"notes,omitempty"`
	// Sections has the most urgent first, and no empty one.
	Sections []Section `json:"sections,omitempty"`
	Week     Week      `json:"week"`
}

// Section is one kind of thing to look at.
type Section struct {
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Tone  Tone   `json:"tone"`
	// Queue says that each row stays until someone does its action.
	Queue bool  `json:"queue,omitempty"`
	Rows  []Row `json:"rows"`
}

// Row is one thing to look at.
type Row struct {
	// Task is empty in a row about the whole repository.
	Task Ref `json:"task,omitzero"`
	// Since is when the row's wait began.
	Since time.Time `json:"since,omitzero"`
	What  Text      `json:"what"`
	// Quote is users' text.
	Quote  string `json:"quote,omitempty"`
	Action Action `json:"action,omitzero"`

	// rank puts a row ahead of older ones in its section.
	rank int
}

// NeedsCoS reports whether something waits that only the CoS's act will end.
func (d Digest) NeedsCoS() bool {
	return slices.ContainsFunc(d.Sections, func(s Section) bool {
		return s.Queue && slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Action.Role == cos })
	})
}

// sections lists the digest's sections, most urgent first.
var sections = []struct {
	Section
	rows func(DigestInput) []Row
}{
	{Section{Kind: "stops", Title: "All work is stopped", Tone: Stop, Queue: true}, DigestInput.stops},
	{Section{Kind: "halts", Title: "Halts", Tone: Stop, Queue: true}, items(protocol.ItemKind.Halts)},
	{Section{Kind: "config", Title: "Problems in heed.yml", Tone: Warn}, DigestInput.problems},
	{Section{Kind: "unsaid", Title: "What Heed could not post", Tone: Warn}, DigestInput.unsaid},
	{Section{Kind: "directions", Title: "Unreviewed directions", Tone: Wait, Queue: true}, items(is(protocol.Direction))},
	{Section{Kind: "decisions", Title: "Questions for a founder", Tone: Wait, Queue: true}, items(is(protocol.Question))},
	{Section{Kind: "attention", Title: "For the CoS to look at", Tone: Wait, Queue: true}, items(is(protocol.Attention))},
	{Section{Kind: "silent", Title: "Silent tasks", Tone: Warn, Queue: true}, perTask(scene.silent)},
	{Section{Kind: "risks", Title: "Tasks with reported risks", Tone: Warn}, perTask(scene.risks)},
	{Section{Kind: "overdue", Title: "Overdue", Tone: Warn}, DigestInput.overdue},
	{Section{Kind: "unrecorded", Title: "Possible unrecorded direction", Tone: Info}, perTask(scene.unrecorded)},
	{Section{Kind: "verify", Title: "To verify or finish", Tone: Wait, Queue: true}, perTask(scene.toVerify)},
	{Section{Kind: "triage", Title: "Triage", Tone: Wait, Queue: true}, perTask(scene.triage)},
	{Section{Kind: "ready", Title: "Ready to start", Tone: Go, Queue: true}, perTask(scene.readyToStart)},
	{Section{Kind: "dispatch", Title: "Lanes to dispatch", Tone: Go, Queue: true}, laneRows(true)},
	{Section{Kind: "lanes", Title: "Lanes that wait", Tone: Wait}, laneRows(false)},
	{Section{Kind: "would_do", Title: "What Heed would do", Tone: Info}, DigestInput.wouldDo},
}

// DigestOf makes a repository's digest.
func DigestOf(in DigestInput) Digest {
	in.Tasks = slices.DeleteFunc(slices.Clone(in.Tasks), func(t protocol.Task) bool { return !in.MayQuote(t.Key.Repo) })
	slices.SortFunc(in.Tasks, func(a, b protocol.Task) int { return cmp.Compare(a.Key.Number, b.Key.Number) })
	digest := Digest{Repo: in.Repo.FullName(), Tone: Go, Headline: "Nothing waits for anyone", Week: in.week()}
	waiting := 0
	for _, spec := range sections {
		section := spec.Section
		if section.Rows = spec.rows(in); len(section.Rows) == 0 {
			continue
		}
		slices.SortStableFunc(section.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.rank, a.rank), a.Since.Compare(b.Since)) })
		for i := range section.Rows {
			row := &section.Rows[i]
			row.What, row.Action, row.rank = row.What.Quiet(), row.Action.quiet(), 0
		}
		if section.Queue {
			waiting += len(section.Rows)
		}
		digest.Sections = append(digest.Sections, section)
	}

	halted := 0
	for _, t := range in.Tasks {
		if t.Halted() {
			halted++
		}
	}
	switch {
	case len(in.Stops()) > 0:
		digest.Tone, digest.Headline = Stop, "A founder has stopped all work"
	case in.NoGoodConfig:
		digest.Tone, digest.Headline = Stop, "Nothing can move until heed.yml is mended"
	case halted > 0:
		digest.Tone, digest.Headline = Stop, count(halted, "task")+" halted, "+count(waiting, "thing")+" to do"
	case waiting > 0:
		digest.Tone, digest.Headline = Wait, "Nothing halted, "+count(waiting, "thing")+" to do"
	case len(digest.Sections) > 0:
		digest.Tone, digest.Headline = Info, "Nothing halted"
	}
	if in.Observing {
		digest.Tone, digest.Headline = Info, "Heed is only observing"
		digest.Notes = []Text{
			say("It writes nothing but this page, and enforces nothing. Below is what it sees and would do."),
			say("To switch it on, commit `.github/heed.yml` with the line `mode: enforce`. Labelled issues are then adopted as they stand."),
		}
	}
	return digest
}

func (in DigestInput) scene(key protocol.Key) scene {
	if i := slices.IndexFunc(in.Tasks, func(t protocol.Task) bool { return t.Key == key }); i >= 0 {
		return scene{Context: in.Context, task: in.Tasks[i]}
	}
	task := in.Peers[key]
	task.Key = key
	return scene{Context: in.Context, task: task}
}

var priorities = map[string]int{"low": -1, "high": 1, "urgent": 2}

func (s scene) row(since time.Time, what Text, action Action) Row {
	ref := s.ref(s.task.Key)
	if ref.URL != "" {
		ref.Title, ref.State = s.task.Title, string(s.task.State)
	}
	return Row{Task: ref, Since: since, What: what, Action: action, rank: priorities[s.task.Text.Priority]}
}

func perTask(rows func(scene) []Row) func(DigestInput) []Row {
	return func(in DigestInput) []Row {
		var all []Row
		for _, t := range in.Tasks {
			all = append(all, rows(scene{Context: in.Context, task: t})...)
		}
		return all
	}
}

func is(kind protocol.ItemKind) func(protocol.ItemKind) bool {
	return func(other protocol.ItemKind) bool { return other == kind }
}

func items(wanted func(protocol.ItemKind) bool) func(DigestInput) []Row {
	return perTask(func(s scene) (rows []Row) {
		for _, open := range s.task.Open() {
			if !wanted(open.Kind) {
				continue
			}
			item := s.item(open)
			row := s.row(item.At, say("{}: {} ({}).", item.ID, item.What, item.Raised), item.Action)
			row.Quote = item.Summary
			// These outrank any priority.
			switch {
			case open.Kind == protocol.Contradiction, open.Kind == protocol.Direction && open.Acting:
				row.rank += 10
			case open.PeerItem != "":
				row.rank -= 10
			}
			rows = append(rows, row)
		}
		return rows
	})
}

func (in DigestInput) stops() []Row {
	return each(in.Stops(), func(stop protocol.Switch) Row {
		s := in.scene(stop.Key)
		if !in.MayQuote(stop.Key.Repo) {
			return Row{Since: stop.Source.At, What: say("A founder stopped all of the owner's repositories."), Action: s.resume(stop.Key)}
		}
		row := s.row(stop.Source.At, say("Stopped{}, {}.", by(stop.By), s.stamp(stop.Source)), s.resume(stop.Key))
		row.Quote = stop.Reason
		return row
	})
}

func (in DigestInput) problems() []Row {
	fix := scene{Context: in.Context}.ask(founder, "", say("mend the file, and check it with `heed validate`"))
	meanwhile := say("The last good settings stay in force.")
	if in.NoGoodConfig {
		meanwhile = say("It has never had a good one, so it takes only halts: every move, review and Resolution waits, and no check passes.")
	}
	return each(in.ConfigProblems, func(problem string) Row {
		problem, _ = secret.Redact(problem) // It may quote a value from the file.
		return Row{What: say("Heed cannot use the file: {}. {}", quote(problem), meanwhile), Action: fix}
	})
}

func (in DigestInput) unsaid() (rows []Row) {
	for _, unsaid := range in.Unsaid {
		s := in.scene(unsaid.Key)
		for _, notice := range ReceiptOf(unsaid.Receipt, s.task, in.Context).Notices {
			if notice.Task != nil || !in.MayQuote(unsaid.Key.Repo) {
				continue
			}
			row := s.row(unsaid.Receipt.Entries[0].Source.At, say("Not posted ({}): {}.", unsaid.Why, notice.Headline), Action{})
			if row.Quote = notice.Quote; len(notice.Next) > 0 {
				row.Action = notice.Next[0]
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (s scene) silent() []Row {
	t := s.task
	if t.Clock.Audit == nil {
		return nil
	}
	action := s.ask(cos, "/heed snooze 4h", say("ask for a report, reassign, or snooze"))
	return []Row{s.row(t.Clock.Since, say("No report from {} since {}.", name(t.Owes()), clock(t.Clock.Since)), action)}
}

// active reports whether work on the task is still expected.
func (s scene) active() bool { return s.task.IsTask() && !s.task.State.Finished() && !s.task.Gone }

func (s scene) risks() []Row {
	risks := s.task.Risks
	if len(risks) == 0 || !s.active() {
		return nil
	}
	latest := s.note(risks[len(risks)-1])
	row := s.row(latest.At, say("Reported by {}{}.", latest.Posted, when(len(risks) > 1, ", the latest of {}", len(risks))), s.ask(cos, "", say("weigh it, and halt if it cannot wait")))
	row.Quote = latest.Text
	return []Row{row}
}

func (in DigestInput) overdue() []Row {
	return perTask(func(s scene) []Row {
		due, err := time.Parse(time.DateOnly, s.task.Definition().Due)
		if err != nil || !s.active() || !due.Before(in.today()) {
			return nil
		}
		return []Row{s.row(due, say("Due {}, and still {}.", s.task.Definition().Due, s.task.State), s.ask(cos, "", say("push it on, or edit its Timeline")))}
	})(in)
}

func (in DigestInput) today() time.Time { return in.Now.UTC().Truncate(24 * time.Hour) }

func (s scene) unrecorded() []Row {
	t := s.task
	commits := t.CommitsSince(t.LastRecord)
	if !s.active() || t.Aside == nil && len(commits) == 0 {
		return nil
	}
	action := s.askOf(s.builder(), record.Template(record.Direction, fields{record.FieldTask: s.ref(t.Key).Name}), say("if a founder gave a direction, record it"))
	if t.Aside != nil {
		return []Row{s.row(t.Aside.Source.At, say("No record follows the comment by {}.", s.note(*t.Aside).Posted), action)}
	}
	// Only the first commit is named, so that each further push does not edit the digest.
	row := s.row(commits[0].At, say("No record follows the commits pushed since {}.", clock(commits[0].At)), action)
	row.rank -= 10
	return []Row{row}
}

// onwardRow is the task's next step as a row, if it is not held up by an item.
func (s scene) onwardRow() []Row {
	notes, next := s.onward()
	if len(next) == 0 {
		return nil
	}
	t := s.task
	what := say("{} since {}{}.", t.State, clock(t.Since), when(priorities[t.Text.Priority] > 0, ", {} priority", t.Text.Priority))
	return []Row{s.row(t.Since, join(" ", append([]Text{what}, notes...)...), next[len(next)-1])}
}

func (s scene) triage() []Row {
	if s.task.Frozen() {
		return nil
	}
	return s.onwardRow()
}

func (s scene) readyToStart() []Row {
	if s.task.State != protocol.Approved || s.task.IsGoal || s.isLane() || slices.ContainsFunc(s.task.ObstaclesTo(protocol.InProgress, s.Surroundings), func(o obstacle) bool { return o.Kind != protocol.NoBuilder }) {
		return nil
	}
	return s.onwardRow()
}

func (s scene) toVerify() []Row {
	t := s.task
	if t.IsGoal {
		return s.goalToFinish()
	}
	offered := t.State == protocol.InProgress && (t.Owes().Role == cos || t.Evidence != nil && len(t.ObstaclesTo(protocol.Verified, s.Surroundings)) == 0)
	if !offered && t.State != protocol.Verified {
		return nil
	}
	return s.onwardRow()
}

func (in DigestInput) wouldDo() (rows []Row) {
	for _, would := range in.WouldDo {
		acts := join("; ",
			when(len(would.Add) > 0, "add `{}`", strings.Join(would.Add, ", ")),
			when(len(would.Remove) > 0, "remove `{}`", strings.Join(would.Remove, ", ")),
			when(would.Receipts > 0, "post {}", count(would.Receipts, "comment")))
		if len(acts) > 0 {
			rows = append(rows, in.scene(would.Key).row(time.Time{}, say("It would {}.", acts), Action{}))
		}
	}
	return rows
}
