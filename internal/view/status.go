package view

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
)

// Freshness says how far an answer about a task can be relied on.
type Freshness struct {
	// Cursor changes with each event on the task, and with whether work may go on. It means nothing else.
	Cursor string `json:"cursor"`
	// Behind says that something may have happened that has not been ruled on.
	Behind bool `json:"behind"`
	// Replayed says that the reader worked the answer out from the thread, in place of the server.
	Replayed bool `json:"replayed,omitempty"`
}

// Status is a task as programs get it.
type Status struct {
	Task
	Freshness
	Author  string    `json:"author,omitempty"`
	Created time.Time `json:"created"`
	// Updated is the time of the latest step.
	Updated time.Time `json:"updated"`
	// Definition is users' text: the approved revision, or before approval the issue as it reads.
	Definition string `json:"definition,omitempty"`
	// Hops counts the handoffs between builders since the CoS last acted.
	Hops int `json:"hops,omitempty"`
}

// StatusOf shows a task to a program.
func StatusOf(t protocol.Task, c Context, behind bool) Status {
	status := Status{
		Task: TaskOf(t, c), Freshness: freshness(t, c, behind),
		Author: t.Author, Created: t.Created, Updated: t.Created, Definition: t.Definition().Text, Hops: t.Hops,
	}
	for _, step := range t.Steps {
		if step.Source.At.After(status.Updated) {
			status.Updated = step.Source.At
		}
	}
	return status
}

// Ends reports whether a wait is over: one for the event after a cursor, or without
// a cursor, one for work to go on. That also ends when there is no work left to wait for.
func (s Status) Ends(after string) bool {
	if after != "" {
		// A halt is ruled ahead of its turn, and must not wait for the rest.
		return s.Cursor != after && (!s.Behind || !s.MayWork)
	}
	return !s.Behind && (s.MayWork || slices.ContainsFunc(s.Obstacles, func(o Obstacle) bool {
		return o.Kind == protocol.IsFinished || o.Kind == protocol.IsCancelled || o.Kind == protocol.NotATask
	}))
}

// freshness sums up what a card's checkpoint also holds, and no time at which a ruling
// was made, so that a cursor holds across the server, its rebuilds and a replay.
func freshness(t protocol.Task, c Context, behind bool) Freshness {
	marks := []any{t.State, t.Text.Hash, t.LastRecord.Unix()}
	for _, step := range t.Steps {
		marks = append(marks, step.Kind, step.Subject, step.Source.Comment)
	}
	for _, o := range t.Obstacles(protocol.ToWork, c.Surroundings) {
		marks = append(marks, o.Kind, o.Item)
	}
	return Freshness{Cursor: cursor(marks), Behind: behind}
}

// CursorLength is how many hexadecimal digits a cursor has.
const CursorLength = 16

// IsCursor reports whether a text has the form of a cursor.
func IsCursor(text string) bool {
	return len(text) == CursorLength && strings.Trim(text, "0123456789abcdef") == ""
}

func cursor(marks []any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, marks...))
	return hex.EncodeToString(sum[:CursorLength/2])
}

// Gate answers "may this agent work on this task now?".
type Gate struct {
	Repo   string         `json:"repo"`
	Number int            `json:"number"`
	URL    string         `json:"url"`
	State  protocol.State `json:"state"`
	// MayWork is true exactly when there are no Obstacles and the answer is not Behind.
	MayWork   bool       `json:"may_work"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	Freshness
}

// GateOf shows what stands in someone's way.
func GateOf(obstacles []protocol.Obstacle, t protocol.Task, c Context, behind bool) Gate {
	return Gate{
		Repo: c.Repo.FullName(), Number: t.Key.Number, URL: c.ref(t.Key).URL, State: t.State,
		MayWork: len(obstacles) == 0 && !behind, Obstacles: each(obstacles, scene{Context: c, task: t}.obstacle),
		Freshness: freshness(t, c, behind),
	}
}

// Ruling is what Heed made of one comment.
type Ruling struct {
	// Ruled is false while the comment waits its turn.
	Ruled bool `json:"ruled"`
	// By is who Heed took to be speaking.
	By protocol.Actor `json:"by,omitzero"`
	// Refusals says why the comment, or a part of it, changed nothing.
	Refusals []Obstacle `json:"refusals,omitempty"`
	Events   []Event    `json:"events,omitempty"`
	Task     Status     `json:"task"`
}

// RefusalOf explains one reason why the act of a journal entry was refused.
func RefusalOf(o protocol.Obstacle, e protocol.Entry, t protocol.Task, c Context) Obstacle {
	return scene{c, t, e}.obstacle(o)
}

// Queue is the digests of several repositories.
type Queue struct {
	NeedsCoS bool `json:"needs_cos"`
	// Cursor changes with what waits for the CoS.
	Cursor  string   `json:"cursor"`
	Digests []Digest `json:"digests"`
}

// Ends reports whether a wait for something that needs the CoS, and is not as it was at a cursor, is over.
func (q Queue) Ends(after string) bool { return q.NeedsCoS && q.Cursor != after }

// QueueOf puts the repositories in which work is halted first.
func QueueOf(digests []Digest) Queue {
	queue := Queue{Digests: []Digest{}}
	var marks []any
	for _, digest := range digests {
		queue.NeedsCoS = queue.NeedsCoS || digest.NeedsCoS()
		queue.Digests = append(queue.Digests, digest)
		for _, section := range digest.Sections {
			for _, row := range section.Rows {
				if section.Queue && row.Action.Role == cos {
					marks = append(marks, digest.Repo, row.Task.Name, row.What.String(), row.Action.Paste)
				}
			}
		}
	}
	urgency := []Tone{Go, Info, Wait, Warn, Stop}
	slices.SortStableFunc(queue.Digests, func(a, b Digest) int { return slices.Index(urgency, b.Tone) - slices.Index(urgency, a.Tone) })
	queue.Cursor = cursor(marks)
	return queue
}

// History is a part of a task's journal, oldest first.
type History struct {
	Events []Event `json:"events"`
	// Next is where the next part starts. It is zero after the last.
	Next int64 `json:"next,omitempty"`
}

// Tasks is a part of a repository's tasks, by number.
type Tasks struct {
	Tasks []Status `json:"tasks"`
	// Next is where the next part starts. It is zero after the last.
	Next int64 `json:"next,omitempty"`
}
