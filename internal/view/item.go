package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Item is a halt, a direction, a question or a concern.
type Item struct {
	ID    string            `json:"id"`
	Kind  protocol.ItemKind `json:"kind"`
	Halts bool              `json:"halts"`
	// What says what happened, without a full stop.
	What Text      `json:"what"`
	By   string    `json:"by,omitempty"`
	At   time.Time `json:"at"`
	URL  string    `json:"url"`
	// Raised is By, At and URL as a phrase.
	Raised Text `json:"raised"`
	// Summary, Because and Recommendation are users' text, and so is Diff.
	Summary        string `json:"summary,omitempty"`
	Because        string `json:"because,omitempty"`
	Recommendation string `json:"recommendation,omitempty"`
	Diff           string `json:"diff,omitempty"`
	// Action ends the item. It is empty once the item has ended.
	Action Action `json:"action,omitzero"`
}

// shown takes out of an item whatever belongs to a private repository.
func (s scene) shown(i protocol.Item) protocol.Item {
	// A repository can turn private after the ruling. One that is not at hand was judged then.
	if _, known := s.RepoOf(i.Source.Origin.Repo); i.Withheld || known && s.private(i.Source) {
		return protocol.Item{ID: i.ID, Kind: i.Kind, Record: i.Record, Source: protocol.Source{At: i.Source.At}, Withheld: true, End: i.End}
	}
	return i
}

func (s scene) item(i protocol.Item) Item {
	i = s.shown(i)
	item := Item{
		ID: i.ID, Kind: i.Kind, Halts: i.Kind.Halts(), What: s.what(i),
		By: i.By.Called(), At: i.Source.At, URL: s.url(i.Source), Raised: say("raised{} on {}", by(i.By), s.stamp(i.Source)),
		Summary: i.Summary, Because: i.Because, Recommendation: i.Recommendation,
	}
	if i.Kind == protocol.DefinitionEdit {
		item.Diff = i.Text
	}
	if i.End == nil {
		item.Action = s.ending(i)
	}
	return item
}

// itemLink is an item's number, as a link to what raised it.
func (s scene) itemLink(id string) Text {
	item, _ := s.task.Item(id)
	return link(id, s.url(s.shown(item).Source))
}

func (s scene) what(i protocol.Item) Text {
	var what Text
	switch {
	case i.ByHand && i.Kind == protocol.Question:
		what = say("the {} label asks for a founder", s.label(protocol.LabelNeedsFounder))
	case i.ByHand:
		what = say("a {} halt was raised by its label", i.Kind)
	case i.Kind == protocol.Contradiction:
		what = say("a founder's direction goes against what was approved")
	case i.Kind == protocol.Paused && i.IsDirection():
		what = say("work is paused until a founder's direction is reviewed")
	case i.Kind == protocol.Paused:
		what = say("work is paused for review")
	case i.Kind == protocol.Blocker:
		what = say("work is blocked")
	case i.Kind == protocol.DefinitionEdit:
		what = say("the approved text was edited")
	case i.Kind == protocol.Upstream:
		what = say("this task builds on {}, which has an open contradiction", s.ref(i.Peer).Text())
	case i.Kind == protocol.Direction && i.Clarifies:
		what = say("a founder clarified the task")
	case i.Kind == protocol.Direction:
		what = say("a founder changed the scope{}", when(i.Acting, ", and the builder is already acting on it"))
	case i.Kind == protocol.Question:
		what = say("a question waits for a founder")
	default:
		what, _ = s.concern(i)
	}
	return join(" ", what, when(i.Withheld, "(its words stay in a private repository)"))
}

// concerns gives for each concern what happened, where {} is the other task, and what the CoS does about it.
var concerns = map[protocol.Concern]struct{ what, do, paste string }{
	protocol.Asked:             {"someone asked for the CoS", "read the thread, then acknowledge", ""},
	protocol.MergedEarly:       {"a merge closed this task before it was verified", "check the work and verify it, or reopen the issue", moveTo(protocol.Verified)},
	protocol.ClosedAgain:       {"this unfinished task was closed a second time", "reopen the issue, verify the work, or cancel the task", moveTo(protocol.Cancelled)},
	protocol.ReopenedFinished:  {"this finished task was reopened", "close the issue again, or take the task up anew", moveTo(protocol.Proposed)},
	protocol.Recovered:         {"Heed rebuilt this task from its labels", "check its state and halts, then acknowledge", ""},
	protocol.UpstreamChanged:   {"the requirement changed on {}, which this task builds on", "check that this task's definition still holds, then acknowledge", ""},
	protocol.DependencyDropped: {"this task depends on {}, which will never be done", "remove the dependency, or cancel this task", ""},
	protocol.Drift:             {"the goal changed while its lanes are under way", "check that each live lane still leads straight to the outcome, then acknowledge", ""},
	protocol.GoalDropped:       {"this task is a lane of {}, which will never be done", "cancel this task, or acknowledge that it goes on without its goal", ""},
	protocol.TooManyHandoffs:   {"builders have passed this lane between them more than three times", "decide who goes on with it, then acknowledge", ""},
	protocol.DependencyCycle:   {"this task depends on itself, by way of {}", "remove one dependency of the cycle", ""},
}

func (s scene) concern(i protocol.Item) (Text, Action) {
	row, known := concerns[i.Concern]
	if !known {
		row = concerns[protocol.Asked]
	}
	paste := cmp.Or(row.paste, "/heed ack "+i.ID)
	if i.Concern == protocol.DependencyDropped || i.Concern == protocol.DependencyCycle {
		paste = "" // Acknowledging would silence the item and leave the task stuck.
	}
	return say(row.what, s.ref(i.Peer).Text()), s.ask(protocol.CoS, paste, say(row.do))
}

// ending is who can close an item, and how.
func (s scene) ending(i protocol.Item) Action {
	switch {
	case i.Kind == protocol.Attention:
		_, action := s.concern(i)
		return action
	case i.Kind == protocol.Direction:
		return s.ask(protocol.CoS, "/heed ack "+i.ID, say("review {}: if it conflicts, say `/heed halt REASON`; if not, acknowledge it", i.ID))
	case i.Kind == protocol.Question:
		return s.ask(protocol.Founder, record.Template(record.FounderDecision, fields{record.FieldResolves: i.ID}), say("answer {}", i.ID))
	case i.PeerItem != "":
		return s.ask(protocol.CoS, "", say("resolve the contradiction on {}; {} then ends by itself", s.ref(i.Peer).Text(), i.ID))
	}
	do := say("resolve {}", i.ID)
	hint := say("`proceed` keeps the approved text. `update` takes the issue's present text, so edit it first. `reapprove` sends the task back to review. `cancel` drops it.")
	switch {
	case s.task.Gone:
		do = say("resolve {} from any other issue, as this one was deleted", i.ID)
	case i.Kind == protocol.Contradiction:
		do = say("ask the founder which holds, then resolve {}", i.ID)
	case i.Kind == protocol.Blocker && i.By.Login != "":
		do = say("remove the blocker, then resolve {} with `proceed` ({} may too)", i.ID, name(i.By))
		hint = nil
	case i.Kind == protocol.DefinitionEdit && !i.ByHand:
		do = say("resolve {}: `update` accepts the edit, `proceed` keeps revision {}", i.ID, s.task.Revision.Number)
		hint = nil
	}
	resolver := cos
	if i.Kind == protocol.DefinitionEdit {
		resolver = s.task.Approver()
	}
	action := s.ask(resolver, s.resolution(i), do)
	action.Hint = hint
	return action
}

// resolution is the template that closes an item.
func (s scene) resolution(i protocol.Item) string {
	filled := fields{record.FieldResolves: i.ID}
	if s.task.Gone {
		filled[record.FieldTask] = s.ref(s.task.Key).Name
	}
	template := record.Template(record.Resolution, filled)
	if i.Kind == protocol.Contradiction {
		return strings.ReplaceAll(template, "<for a contradiction: ", "<")
	}
	return templateLines(template, func(line string) bool { return !fills(line, record.FieldFounder, record.FieldRequirementAudit) })
}

// templateLines keeps some of a template's lines.
func templateLines(template string, keep func(string) bool) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(template)), func(line string) bool { return !keep(line) }), "")
}

// fills reports whether a template's line is that of one of the fields.
func fills(line string, list ...record.Field) bool {
	return slices.ContainsFunc(list, func(field record.Field) bool { return strings.HasPrefix(line, "**"+field.Label()+":") })
}
