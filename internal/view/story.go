package view

import (
	"slices"

	"heed/internal/protocol"
)

// Story is where a task stands, and how it came there.
type Story struct {
	Task
	// Needs is what is open, halts first, with the reader's own actions. Onward is what else someone is to do.
	Needs  []Need   `json:"needs,omitempty"`
	Onward []Action `json:"onward,omitempty"`
	// Moments is one page of the journal, oldest first. Earlier, unless zero, is the cursor of the page before.
	Moments []Moment `json:"moments,omitempty"`
	Earlier int64    `json:"earlier,omitempty"`
}

// Moment is an event on a timeline. Routine ones have no Tone.
type Moment struct {
	Event
	Tone Tone `json:"tone,omitempty"`
}

// StoryOf shows a task to a reader, without its moments.
func StoryOf(t protocol.Task, c Context, reader Reader) Story {
	s := scene{Context: c, task: t}
	story := Story{Task: TaskOf(t, c)}
	for _, item := range story.Items {
		open, _ := t.Item(item.ID)
		story.Needs = append(story.Needs, s.itemNeed(open, reader))
	}
	for _, action := range story.Next {
		if !slices.ContainsFunc(story.Items, func(i Item) bool { return slices.Equal(i.Action.Do, action.Do) }) {
			story.Onward = append(story.Onward, s.own(action, reader, protocol.Actor{}))
		}
	}
	return story
}

// MomentOf shows a journal entry, unless it is only bookkeeping.
func MomentOf(e protocol.Entry, t protocol.Task, c Context) (Moment, bool) {
	event, shown := EventOf(e, t, c)
	moment := Moment{Event: event}
	switch o := e.Outcome.(type) {
	case protocol.Raised:
		moment.Tone = itemTone(o.Item)
	case protocol.Settled:
		moment.Tone = Go
	case protocol.Revised:
		moment.Tone = Info
	case protocol.Moved:
		if o.To == protocol.Done {
			moment.Tone = Go
		}
	case protocol.Switched:
		if moment.Tone = Go; o.Stop {
			moment.Tone = Stop
		}
	case protocol.Refused, protocol.Audited, protocol.Escalated:
		moment.Tone = Warn
	}
	return moment, shown
}
