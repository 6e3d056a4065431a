package protocol

import (
	"cmp"
	"slices"
	"strings"

	"heed/internal/record"
)

// itemKindOf is the kind of item that a record raises, or empty.
func itemKindOf(rec record.Record) ItemKind {
	switch {
	case rec.Halt == record.HaltContradiction:
		return Contradiction
	case rec.Halt == record.HaltReview:
		return Paused
	case rec.Halt == record.HaltBlocker:
		return Blocker
	case rec.Kind == record.Direction:
		return Direction
	case rec.Kind == record.DecisionRequest:
		return Question
	}
	return ""
}

func itemOf(rec record.Record) Item {
	return Item{
		Kind: itemKindOf(rec), Record: rec.Kind, Because: rec.Because, Text: rec.Text, Acting: rec.Acting, Clarifies: rec.Clarifies,
		Summary:        cmp.Or(rec.Fields[record.FieldSummary], rec.Fields[record.FieldBlocker], rec.Fields[record.FieldQuestion], rec.Text),
		Recommendation: rec.Fields[record.FieldRecommendation],
	}
}

// raiseItems opens what the comment calls for and no version of it has opened
// yet. It comes before all else, so that nothing in the same comment gets past a halt.
func (r *reading) raiseItems() {
	for index, rec := range r.Body.Records {
		kind := itemKindOf(rec)
		if kind == "" || !r.mayPost(rec) || r.Early && !kind.Halts() && !r.onlyRaises() {
			continue
		}
		if rec.Kind == record.Direction && (r.Relay == nil || r.Relay.Pull) {
			r.govern()
		}
		item := itemOf(rec)
		if r.Relay != nil && r.Relay.Withheld {
			item = Item{Kind: kind, Record: rec.Kind, Acting: rec.Acting, Withheld: true}
		}
		if !r.raiseOnce(item) || rec.Kind != record.Direction {
			continue
		}
		r.checkDrift()
		if r.Relay == nil {
			r.relayDirection(index, rec)
		}
	}
	for _, cmd := range r.Body.Commands {
		if rule := commands[cmd.Verb]; rule.halts && r.by.Role.AtLeast(Builder) {
			rule.run(r, cmd)
		}
	}
}

func (r *reading) haltCommand(cmd record.Command) {
	r.govern()
	r.raiseOnce(Item{Kind: Paused, Summary: cmd.Args})
}

// directionRanks orders the readings of a direction. An edit can raise its rank and never lower it.
var directionRanks = []ItemKind{Direction, Paused, Contradiction}

func (r *reading) raiseOnce(item Item) bool {
	if !r.task.IsTask() {
		return false
	}
	rank := slices.Index(directionRanks, item.Kind)
	var milder []Item
	for _, old := range r.task.Items {
		if !r.wrote(old) || old.Record != item.Record || slices.Contains(r.claimed, old.ID) {
			continue
		}
		// Some agents keep one comment and rewrite it. What it says after a Resolution may be news.
		if old.End != nil && old.End.Source.At.Before(r.source.At) && !alike(old.Summary, item.Summary) {
			continue
		}
		if slices.Index(directionRanks, old.Kind) >= rank {
			r.claimed = append(r.claimed, old.ID)
			return false
		}
		milder = append(milder, old)
	}
	if len(milder) > 0 && milder[0].Kind == Direction && milder[0].IsOpen() {
		r.settle(milder[0], Settlement{How: Superseded})
	}
	r.raise(item)
	r.claimed = append(r.claimed, r.task.Items[len(r.task.Items)-1].ID)
	return true
}

// wrote reports whether the comment raised an item. After a transfer, only its time and author can tell.
func (r *reading) wrote(item Item) bool {
	sunk := !r.Posted.After(r.task.Memory.Floor)
	return item.Source.Comment == r.ID || sunk && item.Source.At.Equal(r.Posted) && item.By.Login == r.Author.Login
}

// alike reports whether most words of the later text were in the earlier one.
func alike(earlier, later string) bool {
	old, words := strings.Fields(strings.ToLower(earlier)), strings.Fields(strings.ToLower(clip(later, keptLine*2)))
	kept := 0
	for _, word := range words {
		if slices.Contains(old, word) {
			kept++
		}
	}
	return kept*2 >= len(words)
}

// FromPull lists what a comment on a pull request carries to its tasks: directions, and whatever stops work.
func (c Comment) FromPull() []Relay {
	var relays []Relay
	for i, rec := range c.Body.Records {
		if rec.Kind == record.Direction || rec.Kind == record.Blocker {
			relays = append(relays, Relay{Record: i, Pull: true})
		}
	}
	for _, cmd := range c.Body.Commands {
		if relay := (Relay{Command: cmd.Verb, Pull: true}); commands[cmd.Verb].halts && !slices.Contains(relays, relay) {
			relays = append(relays, relay)
		}
	}
	return relays
}

// HaltsBy reports whether what one of [Comment.FromPull] carries would stop work on any task.
func (c Comment) HaltsBy(relay Relay, p Policy) bool {
	writer := c.Author
	if c.Editor != nil {
		writer = *c.Editor
	}
	c.Body = relay.part(c.Body)
	direction := len(c.Body.Records) > 0 && c.Body.Records[0].Kind == record.Direction
	return c.Halts() && (direction || p.RoleOf(writer).AtLeast(Builder))
}

// part is as much of a comment as the relay carries.
func (r Relay) part(whole record.Comment) (part record.Comment) {
	if r.Command == "" && r.Record < len(whole.Records) {
		part.Records = whole.Records[r.Record:][:1]
	}
	for _, cmd := range whole.Commands {
		if r.Command != "" && cmd.Verb == r.Command {
			if r.Withheld {
				cmd.Args = ""
			}
			part.Commands = append(part.Commands, cmd)
		}
	}
	return part
}

// Relayed says that a record names another task. If Applies, that task must rule on it too.
type Relayed struct {
	Kind   record.Kind `json:"kind"`
	Record int         `json:"record"`
	Named  record.Ref  `json:"named"`
	// To is zero where Heed does not govern the repository that was named.
	To      Key  `json:"to,omitzero"`
	Applies bool `json:"applies,omitempty"`
}

func (Relayed) apply(*Task, Entry) {}

// elsewhere reports whether a record's Task field names another issue.
func (r *ruling) elsewhere(rec record.Record) (Key, bool) {
	if rec.Task == nil {
		return Key{}, false
	}
	key, _ := r.s.Resolve(*rec.Task)
	return key, key != r.task.Key
}

func (r *reading) relayDirection(index int, rec record.Record) {
	if to, other := r.elsewhere(rec); other {
		applies := to != Key{} && rec.Halt == record.HaltContradiction
		r.tell(Relayed{Kind: rec.Kind, Record: index, Named: *rec.Task, To: to, Applies: applies})
	}
}
