package view

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Notification tells people outside GitHub of one thing. Any of its strings may hold users' text.
type Notification struct {
	// Key is the same whenever the same entry is shown.
	Key      string    `json:"key"`
	Kind     string    `json:"kind"`
	Repo     string    `json:"repo"`
	Number   int       `json:"number"`
	Title    string    `json:"title"`
	Headline string    `json:"headline"`
	Detail   string    `json:"detail,omitempty"`
	Wanted   string    `json:"wanted,omitempty"`
	URL      string    `json:"url"`
	Urgent   bool      `json:"urgent"`
	At       time.Time `json:"at"`
}

// NotificationOf words the notification that an entry calls for, if any.
func NotificationOf(e protocol.Entry, t protocol.Task, c Context) (Notification, bool) {
	s := scene{c, t, e}
	n := wordingOf(e).notification(s)
	if n.Kind == "" {
		return Notification{}, false
	}
	stored, _ := json.Marshal(e) // Entries are made to be stored.
	sum := sha256.Sum256(stored)
	n.Key = fmt.Sprintf("%d-%d-%x", t.Key.Repo, t.Key.Number, sum[:8])
	n.Repo, n.Number, n.Title, n.URL, n.At = c.Repo.FullName(), t.Key.Number, t.Title, s.url(e.Source), e.Source.At
	return n, true
}

// notification says in short what a notice says.
func (n Notice) notification(kind string) Notification {
	short := Notification{Kind: kind, Headline: n.Headline.String(), Detail: n.Quote, Urgent: n.Tone == Stop}
	if len(n.Next) > 0 {
		short.Wanted = n.Next[0].Text().String()
	}
	return short
}

func (s scene) raisedNotification(o protocol.Raised) Notification {
	switch kind := o.Item.Kind; {
	case kind.Halts():
		return s.raised(o).notification("halt")
	case kind == protocol.Direction:
		return s.raised(o).notification("direction")
	case kind == protocol.Question:
		notice := s.raised(o)
		n := notice.notification("decision_request")
		n.Wanted = join(" ", append([]Text{notice.Next[0].Text()}, notice.Lines...)...).String()
		return n
	}
	return Notification{}
}

func (s scene) clearedNotification(o protocol.Cleared) Notification {
	return s.cleared(o).notification("clear")
}

func (s scene) auditedNotification(o protocol.Audited) Notification {
	return s.audited(o).notification("silence")
}

func (s scene) escalatedNotification(o protocol.Escalated) Notification {
	n := s.escalated(o).notification("silence")
	n.Urgent = true
	return n
}

func (s scene) switchedNotification(o protocol.Switched) Notification {
	switch {
	case o.Stop:
		return s.switched(o).notification("halt")
	case s.entry.By.Login == "":
		return Notification{} // The issue only follows a resume that was given, and told, elsewhere.
	}
	return s.switched(o).notification("clear")
}

func (s scene) recordedNotification(o protocol.Recorded) Notification {
	if o.Kind != record.Milestone && o.Kind != record.Risk {
		return Notification{}
	}
	note := s.note(o.Note)
	return Notification{Kind: string(o.Kind), Headline: say("A {} was reported{}", o.Kind, when(note.By != "", " by {}", note.By)).String(), Detail: note.Text}
}

func (s scene) movedNotification(o protocol.Moved) Notification {
	switch {
	case o.To == protocol.Done:
		return Notification{Kind: "done", Headline: "The task is DONE", Detail: o.Reason}
	case o.From == "" && s.task.Text.Priority == "urgent":
		wanted := s.ask(cos, "", say("take it up")).Text().String()
		return Notification{Kind: "urgent_task", Headline: "An urgent task was proposed", Detail: s.task.Text.Objective, Wanted: wanted, Urgent: true}
	}
	return Notification{}
}
