package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Receipt is one comment by Heed.
type Receipt struct {
	Key string `json:"key"`
	// Notices has those that stop work first.
	Notices []Notice `json:"notices"`
}

// Notice is one thing that someone must be told. Its parts are shown in this order.
type Notice struct {
	// Kind is the outcome's name in the journal.
	Kind string `json:"kind"`
	Tone Tone   `json:"tone"`
	// Title is set where the protocol gives the comment one.
	Title string `json:"title,omitempty"`
	// Headline has no full stop.
	Headline Text `json:"headline,omitempty"`
	// Quote and Diff are users' text.
	Quote string `json:"quote,omitempty"`
	Diff  string `json:"diff,omitempty"`
	// Lines are paragraphs, and List is bullets.
	Lines []Text   `json:"lines,omitempty"`
	List  []Text   `json:"list,omitempty"`
	Next  []Action `json:"next,omitempty"`
	// Task answers /heed status, in place of all the above.
	Task *Task `json:"task,omitempty"`
}

// ReceiptOf words a receipt. t is the task after the ruling, or later.
func ReceiptOf(r protocol.Receipt, t protocol.Task, c Context) Receipt {
	receipt := Receipt{Key: r.Key}
	var asked []Action
	for _, entry := range r.Entries {
		notice := wordingOf(entry).notice(scene{c, t, entry})
		if notice.Tone == "" {
			continue
		}
		notice.Kind = entry.Name()
		notice.Lines = slices.DeleteFunc(notice.Lines, func(line Text) bool { return len(line) == 0 })
		// One comment asks for each thing once.
		before := len(asked)
		asked = distinct(append(asked, notice.Next...))
		notice.Next = slices.Clip(asked[before:])
		receipt.Notices = append(receipt.Notices, notice)
	}
	rank := func(n Notice) int {
		return -slices.Index([]bool{n.Kind == "cleared", n.Kind == "secret_pasted", n.Tone == Stop}, true)
	}
	slices.SortStableFunc(receipt.Notices, func(a, b Notice) int { return cmp.Compare(rank(a), rank(b)) })
	return receipt
}

// tellBuilder is a sentence for the builder, unless the act in hand is their own.
func (s scene) tellBuilder(words string) Text {
	return when(s.task.Builder.Login != "" && !s.task.Builder.Same(s.entry.By), "For {}: {}", s.call(s.task.Builder), words)
}

func (s scene) raised(o protocol.Raised) Notice {
	item := s.item(o.Item)
	notice := Notice{Tone: Wait, Headline: say("{}: {}", item.ID, item.What), Quote: item.Summary, Diff: item.Diff, Next: []Action{item.Action}}
	because := when(item.Because != "", ", from the words {}", quote(item.Because))
	if strings.EqualFold(item.Because, string(item.Kind)) {
		because = say(", as its Type says")
	}
	switch {
	case item.Halts:
		notice.Tone, notice.Headline = Stop, say("Halted ({}): {}", item.ID, item.What)
		if o.Item.IsDirection() && item.Because != "" {
			reading := map[bool]string{true: "a contradiction", false: "a pause"}[item.Kind == protocol.Contradiction]
			notice.Lines = []Text{say("Read as {}{}. A wrong reading is undone by a Resolution too.", reading, because)}
		}
		notice.Lines = append(notice.Lines, s.tellBuilder("stop work on this task until Heed says that you are clear."))
	case item.Kind == protocol.Direction:
		reading := map[bool]string{true: "a clarification", false: "a scope update"}[o.Item.Clarifies]
		notice.Lines = []Text{say("Read as {} with no conflict{}.{}", reading, because, when(s.mayWork(), " Work may go on."))}
	case item.Recommendation != "":
		notice.Lines = []Text{say("Its author recommends {}.", quote(item.Recommendation))}
	}
	if item.Kind == protocol.Upstream && o.Item.PeerItem != "" {
		notice.Next = []Action{item.Action.quiet()} // The CoS was called on the other task.
	}
	return notice
}

func (s scene) mayWork() bool { return len(s.task.Obstacles(protocol.ToWork, s.Surroundings)) == 0 }

func (s scene) cleared(o protocol.Cleared) Notice {
	last, end := s.shown(o.Last), cmp.Or(o.Last.End, &protocol.Settlement{})
	notice := Notice{Tone: Go, Headline: say("{} has ended: clear to proceed", last.ID), Diff: o.Diff}
	if !s.private(end.Source) {
		notice.Quote = end.Rationale
	}
	if o.State == protocol.Done {
		notice.Headline = say("{} has ended, and the task stays DONE", last.ID)
		return notice
	}
	if o.Diff != "" {
		notice.Lines = []Text{say("The definition changed as shown, so earlier evidence no longer counts.")}
	}
	// The builder is told only what still holds when the comment is written.
	s.task.State = o.State
	if left := s.task.Obstacles(protocol.ToWork, s.Surroundings); len(left) > 0 {
		notice.Tone, notice.Headline = Wait, say("{} has ended, but work may not go on", last.ID)
		notice.Lines = []Text{s.obstacle(left[0]).Why, s.tellBuilder("do not build yet.")}
		if end.Decision == record.Reapprove && last.PeerItem == "" {
			notice.Lines[0] = say("The change wins, and the task must be approved again. {}", notice.Lines[0])
		}
		_, next := s.onward()
		notice.Next = next
		return notice
	}

	follow := say("go on with revision {}, as approved", o.Revision)
	switch {
	case last.PeerItem != "" && end.Decision != "":
		follow = say("{}; the requirement on {} changed, so the CoS may yet revise it", follow, s.ref(last.Peer).Text())
	case end.Decision == record.Update:
		follow = say("follow revision {}, the issue's present text{}", o.Revision, when(last.IsDirection(), ", which takes the direction in"))
	case last.Kind == protocol.Contradiction && last.IsDirection():
		follow = say("follow revision {}, as approved, and not the direction in {}", o.Revision, s.itemLink(last.ID))
	case s.task.Drifted():
		follow = say("follow revision {}, as approved, and not the issue's edited text", o.Revision)
	}
	if standing := each(s.task.Standing(), func(i protocol.Item) Text { return s.itemLink(i.ID) }); len(standing) > 0 {
		follow = say("{}; keep to {} too", follow, join(", ", standing...))
	}
	builder := s.builder()
	if builder.Login == "" && last.By.Login != "" {
		builder = last.By
	}
	notice.Next = []Action{s.askOf(builder, "", follow)}
	return notice
}

// attempt names what was tried.
func (s scene) attempt(o protocol.Refused) Text {
	_, isCommand := command(o.Attempt)
	switch {
	case o.To != "":
		return say("the move to {}", o.To)
	case o.Attempt == protocol.AttemptUnlabel:
		return say("the removal of {}", s.label(o.Label))
	case o.Attempt == protocol.AttemptRead:
		return say("the comment")
	case laneAttempts[o.Attempt] != "":
		return say(laneAttempts[o.Attempt])
	case isCommand:
		return say("`/heed {}`", o.Attempt)
	}
	return say("the {}", cmp.Or(title(record.Kind(o.Attempt)), "command"))
}

func (s scene) refused(o protocol.Refused) Notice {
	notice := s.explain(o.Obstacles)
	notice.Headline = say("Heed refused {}{}", s.attempt(o), s.author())
	switch o.Attempt {
	case protocol.AttemptUnlabel:
		notice.Headline = say("Heed put {} back: its removal{} ends nothing", s.label(o.Label), s.author())
	case protocol.AttemptRead:
		notice.Headline = say("Heed could not read the comment{}", s.author())
	case "stop":
		// Someone thinks that all work must stop, so those who can stop it hear at once.
		notice.Next = []Action{s.asAttempted(founder)}
	}
	return notice
}

func (s scene) closeOverturned(o protocol.CloseOverturned) Notice {
	notice := s.explain(o.Obstacles)
	notice.Headline = say("Heed undid the close{}: the task is {}, not DONE", s.author(), o.State)
	finish := s.ask(cos, moveTo(protocol.Done), say("finish it once its gates hold, or drop it with `{}`", moveTo(protocol.Cancelled)))
	notice.Next = append(slices.DeleteFunc(notice.Next, func(a Action) bool { return a.Paste == "" && a.Role == cos }), finish.quiet())
	return notice
}

// author calls whoever wrote the act in hand, if they have a role. No sentence
// opens with a name, which could be a record's title too.
func (s scene) author() Text {
	return when(s.entry.By.Login != "" && s.entry.By.Role != protocol.Nobody, " by {}", s.call(s.entry.By))
}

// explain gives the reasons for a refusal. Only its author is called: the others have the card.
func (s scene) explain(obstacles []obstacle) Notice {
	notice := Notice{Tone: Warn}
	for _, o := range each(obstacles, s.obstacle) {
		notice.List, notice.Next = append(notice.List, o.Why), append(notice.Next, o.Action.quiet())
	}
	if len(notice.List) == 1 {
		notice.Lines, notice.List = notice.List, nil
	}
	return notice
}

func (s scene) incomplete(o protocol.Incomplete) Notice {
	lines := templateLines(record.Template(o.Kind, nil), func(line string) bool { return fills(line, o.Missing...) })
	action := Action{Role: s.entry.By.Role, Who: name(s.entry.By), Do: say("edit {} to add what is missing", link("your comment", s.url(s.entry.Source))), Paste: lines}
	// A verdict or evidence that an edit brings in would not count.
	if o.Kind == record.SkepticReview || o.Kind == record.Handoff && slices.Contains(o.Missing, record.FieldEvidence) {
		action = s.askAuthor(record.Template(o.Kind, nil), say("post it again, complete, as a new comment")).quiet()
	}
	return Notice{Tone: Warn, Headline: say("The {}{} lacks {}", title(o.Kind), s.author(), labels(o.Missing)), Lines: []Text{say("It counts as far as it goes.")}, Next: []Action{action}}
}

func (s scene) completed(protocol.Completed) Notice {
	return Notice{Tone: Info, Headline: say("Nothing is missing from {} any more", link("the comment", s.url(s.entry.Source)))}
}

func (s scene) secretPasted(o protocol.SecretPasted) Notice {
	where := "the issue"
	if s.entry.Source.Comment != 0 {
		where = "this comment"
	}
	do := say("rotate it now, then edit it out and delete that revision from the edit history")
	action := s.askAuthor("", do)
	if s.entry.By.Role == protocol.Nobody {
		action = s.ask(cos, "", do)
	}
	return Notice{
		Tone: Warn, Headline: say("There seems to be a secret in {}", link(where, s.url(s.entry.Source))),
		Lines: []Text{say("It looks like `{}`. Heed will not repeat it, but all who can read this issue can see it.", strings.Join(o.Kinds, ", "))},
		Next:  []Action{action},
	}
}

func (s scene) relayed(o protocol.Relayed) Notice {
	// The name as its author typed it gives nothing away.
	other := say("`{}`", fmt.Sprintf("%s#%d", o.Named.Repo, o.Named.Number))
	if ref := s.ref(o.To); ref.URL != "" {
		other = ref.Text()
	}
	notice := Notice{Tone: Warn, Headline: say("The {}{} names another task, {}", title(o.Kind), s.author(), other)}
	switch {
	case o.Kind == record.Resolution:
		notice.Tone, notice.Lines = Info, []Text{say("That issue was deleted, so Heed rules on it there.")}
	case o.Applies:
		notice.Lines = []Text{say("A contradiction halts both tasks, and each needs its own Resolution.")}
	default:
		notice.Lines = []Text{say("It counts on this task only. If it was meant for that one, post it there too.")}
	}
	return notice
}

func (s scene) revised(o protocol.Revised) Notice {
	return Notice{
		Tone: Info, Headline: say("The definition changed: this is revision {}", o.Revision.Number), Diff: o.Diff,
		Lines: []Text{s.tellBuilder("build to the new text. Earlier evidence no longer counts.")},
	}
}

func (s scene) handedOff(o protocol.HandedOff) Notice {
	notice := Notice{Tone: Wait, Headline: say("Handed to {}{}", name(o.To), by(s.entry.By))}
	notice.Lines = []Text{when(o.Unknown != "", "Heed knows nobody called {} with a role here.", quote(o.Unknown))}
	handoff := link("the handoff", s.url(s.entry.Source))
	action := s.askOf(o.To, "", say("read {} and take it from there; you owe the next report", handoff))
	if o.To.Login == "" && s.task.State == protocol.InProgress && len(s.task.ObstaclesTo(protocol.Verified, s.Surroundings)) == 0 {
		action = s.ask(cos, moveTo(protocol.Verified), say("read {}, and verify if its evidence meets the criteria", handoff))
	}
	notice.Next = []Action{action}
	return notice
}

func (s scene) answered(o protocol.Answered) Notice {
	if o.Verb == "status" {
		task := s.standing()
		return Notice{Tone: task.Tone, Task: &task}
	}
	notice := Notice{Tone: Info, Headline: say("How to talk to Heed")}
	titles := each(record.Specs, func(spec record.Spec) string { return spec.Title })
	notice.Lines = []Text{
		say("Post a record as a heading with its fields; `heed prompt builder` prints the templates. The records are {}.", and(titles)),
		say("Put a command on a line of its own:"),
	}
	for _, spec := range protocol.CommandSpecs {
		notice.List = append(notice.List, say("`{}`: {} ({})", usage(spec), spec.About, cmp.Or(roleTags[spec.Role], "any role")))
	}
	return notice
}

func (s scene) audited(o protocol.Audited) Notice {
	last := say("There has been no report on this task yet.")
	if o.Report != nil {
		last = say("The last report was by {}.", s.note(*o.Report).Posted)
	}
	notice := Notice{
		Tone: Warn, Title: "Silence Audit", Headline: say("No report from {} since {}", name(o.Owes), clock(o.Since)),
		Lines: []Text{join(" ", last, when(len(o.Commits) > 0, "Pushed since: {}.", s.commits(o.Commits)))},
		Next:  []Action{s.report(o.Owes)},
	}
	if o.Owes.Role != cos {
		notice.Next = append(notice.Next, s.ask(cos, "", say("check on the work, or hold the audit off with `/heed snooze {}`", strings.ReplaceAll(length(s.Policy.ReviewCycle), " ", ""))))
	}
	return notice
}

func (s scene) escalated(o protocol.Escalated) Notice {
	if o.Item == "" {
		return Notice{
			Tone: Warn, Headline: say("Still no report from {}, silent since {}", name(o.Owes), clock(o.Since)),
			Next: []Action{s.ask(founder, "", say("find out why, or give the task to someone else with `/heed assign NAME`"))},
		}
	}
	raised, _ := s.task.Item(o.Item)
	item := s.item(raised)
	return Notice{
		Tone: Warn, Headline: say("{} has waited for the CoS since {}", s.itemLink(o.Item), clock(o.Since)), Quote: item.Summary,
		Next: []Action{s.ask(founder, "", say("chase the CoS, or close {} yourself with the text on the card", o.Item))},
	}
}

func (s scene) switched(o protocol.Switched) Notice {
	where := s.Repo.FullName()
	if s.Repo.Name == protocol.OwnerRepo {
		where = "every repository of " + s.Repo.Owner
	}
	if !o.Stop {
		return Notice{Tone: Go, Headline: say("The stop in {} was ended{}", where, by(o.By)), Lines: []Text{say("Each task's own halts still hold.")}}
	}
	return Notice{
		Tone: Stop, Headline: say("All work in {} is stopped{}", where, by(o.By)), Quote: o.Reason,
		Lines: []Text{say("No task moves forward, every check fails, and `heed gate` says no.")},
		Next:  []Action{s.resume(s.task.Key).quiet()},
	}
}

func (s scene) pushed(o protocol.Pushed) Notice {
	return Notice{
		Tone: Warn, Headline: say("{} pushed during {}", s.commits(o.Commits), join(", ", each(o.During, s.itemLink)...)),
		Lines: []Text{s.tellBuilder("this task is halted. Push nothing more until you are clear.")},
		Next:  []Action{s.ask(cos, "", say("look at what was pushed before you resolve the halt"))},
	}
}

// commits lists the latest few commits. Those of a private repository are only counted.
func (s scene) commits(commits []protocol.Commit) Text {
	const most = 5
	var shown []Text
	for _, commit := range commits[max(0, len(commits)-most):] {
		if repo, _ := s.RepoOf(cmp.Or(commit.Pull.Repo, s.Repo.ID)); s.MayQuote(repo.ID) {
			shown = append(shown, link(commit.SHA[:min(7, len(commit.SHA))], repo.URL+"/commit/"+commit.SHA))
		}
	}
	return join(" ", say("{}", count(len(commits), "commit")), when(len(shown) > 0, "({})", join(", ", shown...)))
}

func (s scene) ready(protocol.WaitingChanged) Notice {
	_, next := s.onward()
	notice := Notice{Tone: Go, Headline: say("All that this task depends on is DONE"), Next: next}
	if s.mayWork() && !slices.ContainsFunc(next, func(a Action) bool { return a.Role == protocol.Builder }) {
		notice.Lines = []Text{s.tellBuilder("work may start.")}
	}
	if !slices.ContainsFunc(next, func(a Action) bool { return a.Role == cos }) {
		notice.Next = append(next, s.ask(cos, "", say("move the task on when you can")))
	}
	return notice
}

func (s scene) backedOff(o protocol.BackedOff) Notice {
	return Notice{
		Tone: Stop, Headline: say("Work is still halted, though {} is off", s.label(o.Label)),
		Lines: []Text{say("The label keeps being removed, last by {}, so Heed has stopped putting it back.", name(s.entry.By))},
		Next:  []Action{s.ask(founder, "", say("find out what removes it; the card says how the halt ends"))},
	}
}
