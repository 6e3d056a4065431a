package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"heed/internal/protocol"
	"heed/internal/scenario"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

// comparison plays one story twice.
type comparison struct {
	story             story
	faultless, faulty *run
	// failure is the promise that was broken, and excuse why the runs parted without that.
	failure error
	excuse  excuse
	// began is when the episode did, and before each task's state then.
	began  time.Time
	before map[string]protocol.State
	// reached holds what the faulty run has been through.
	reached map[string]bool
}

// newComparison starts both servers. plant, if set, may break the one that has the faults.
func newComparison(t *testing.T, plant func(*scenario.Player)) *comparison {
	t.Helper()
	start := func(before func(*scenario.Player), after func(*run, scenario.Step) error) *run {
		r := &run{ctx: t.Context(), names: map[protocol.CommentID]string{}, rulings: map[string][]protocol.Entry{}, read: map[string]int64{}}
		r.Player = must(scenario.Play(t.Context(), &scenario.Script{}, scenario.Options{
			Database: func() store.Options { return storetest.Options(t) },
			Before:   before,
			After: func(_ *scenario.Player, step scenario.Step) error {
				r.note(step)
				return after(r, step)
			},
		}))
		// The sandbox knows a login only once it has acted, and work may be given to it before that.
		r.GitHub.User("coder[bot]")
		return r
	}
	// With perfect delivery, each act is answered before the next.
	perfect := func(r *run, step scenario.Step) error {
		if step.Verb.Kind != scenario.Act {
			return nil
		}
		return r.Settle(r.ctx)
	}
	return &comparison{faultless: start(nil, perfect), faulty: start(plant, func(*run, scenario.Step) error { return nil }), reached: map[string]bool{}}
}

func (c *comparison) close() error { return errors.Join(c.faultless.Close(), c.faulty.Close()) }

func (c *comparison) over() bool { return c.failure != nil || c.excuse != "" }

func parse(steps ...string) *scenario.Script {
	return must(scenario.Parse("story", "Steps.\n\n"+strings.Join(steps, "\n")))
}

func (c *comparison) playFaultless(steps ...string) {
	if c.failure == nil {
		c.failure = c.faultless.Continue(parse(steps...).Without(scenario.Fault))
	}
}

// compare plays, with its faults, an episode that the faultless run has been through.
func (c *comparison) compare(e episode) {
	c.story.episodes = append(c.story.episodes, e)
	clear(c.faulty.rulings)
	clear(c.faultless.rulings)
	c.faultless.readJournal()
	c.began, c.before = c.faulty.Clock.Now(), map[string]protocol.State{}
	for _, name := range c.faulty.Names {
		c.before[name] = c.faulty.task(name).State
	}
	for _, step := range e.steps {
		if step == "Heed stops" {
			c.faulty.readJournal()
		}
		if c.failure == nil {
			c.failure = c.faulty.Continue(parse(step))
		}
	}
	if c.failure != nil {
		return
	}
	c.faulty.readJournal()
	c.failure = errors.Join(c.faultless.sound(), c.faulty.sound())
	excuse := c.findExcuse(e)
	for _, name := range c.faultless.Names {
		c.failure = errors.Join(c.failure, c.compareThread(name, excuse))
		for _, entry := range c.faulty.rulings[name] {
			c.reached[milestone(entry)] = true
		}
	}
}

func milestone(entry protocol.Entry) string {
	switch outcome := entry.Outcome.(type) {
	case protocol.Raised:
		return "raised " + string(outcome.Item.Kind)
	case protocol.Settled:
		return string(outcome.End.How) + " " + string(outcome.Kind)
	case protocol.Moved:
		return "moved to " + string(outcome.To)
	}
	return entry.Name()
}

// An excuse is why the runs may differ. Each needs its evidence in the episode, and none but the last permits anything.
type excuse string

const (
	// A halt is ruled on the moment that it is seen. To put it behind the acts before it,
	// Heed would have to wait for a read, and work would go on meanwhile.
	overtaken excuse = "a halt overtook an earlier act"
	// GitHub keeps no earlier text of a comment, and one that permits something counts only as first posted.
	retouched excuse = "a comment was changed before Heed saw it"
	// An item that follows from other issues opens when Heed sees its cause, and no act closes what came after it.
	premature excuse = "an act answered an item before Heed had raised it"
	// With the database and the card both gone, only labels are left, and the CoS is asked to look.
	recovered excuse = "a task was rebuilt without its card"
	// GitHub has a timeline for each issue and none across them. An act is judged by what Heed knows
	// of the other issues by then, as if their acts of the same minute had come a little sooner or later.
	crossed excuse = "acts on two threads changed places"
)

func (c *comparison) findExcuse(e episode) (found excuse) {
	for _, name := range c.faulty.Names {
		rulings := c.faulty.rulings[name]
		for i, entry := range rulings {
			raised, _ := entry.Outcome.(protocol.Raised)
			if raised.Item.Concern == protocol.Recovered {
				return recovered
			}
			nothingToClose := func(earlier protocol.Entry) bool {
				refused, _ := earlier.Outcome.(protocol.Refused)
				return len(refused.Obstacles) > 0 && refused.Obstacles[0].Kind == protocol.NothingOpen && !entry.Source.At.Before(earlier.Source.At)
			}
			if raised.Item.Kind == protocol.Attention && entry.By.Login == "" && slices.ContainsFunc(rulings, nothingToClose) {
				found = premature
			}
			switched, _ := entry.Outcome.(protocol.Switched)
			earlier := func(later protocol.Entry) bool {
				return later.By.Login != "" && later.Source != entry.Source && later.Source.Before(entry.Source)
			}
			if (raised.Item.Kind.Halts() && raised.Item.PeerItem == "" || switched.Stop) && slices.ContainsFunc(rulings[i+1:], earlier) {
				found = overtaken
			}
		}
	}
	switch {
	case e.crossed:
		return crossed
	case e.retouched:
		return retouched
	}
	return found
}

func (c *comparison) compareThread(name string, excuse excuse) error {
	want, got := c.faultless.outcome(name), c.faulty.outcome(name)
	broken := ""
	if reflect.DeepEqual(want, got) {
		if excuse == "" {
			broken = c.needless(name)
		}
	} else {
		c.excuse = excuse
		if broken = c.incautious(name, want, got); broken == "" && excuse == "" {
			broken = "the runs differ without an excuse"
		}
	}
	if broken == "" {
		return nil
	}
	return fmt.Errorf("%s: #%s (excuse: %s)\n  without faults %+v\n  with faults    %+v", broken, name, cmp.Or(excuse, "none"), want, got)
}

// needless looks for a receipt that the faultless run did without, and for a halt that flickered.
func (c *comparison) needless(name string) string {
	want := c.faultless.said(name, c.began)
	// A refusal is explained once to each speaker, and which of several gets the explanation may differ.
	for _, entry := range c.faultless.rulings[name] {
		if about := "(" + c.faultless.names[entry.Source.Comment] + ")"; entry.Name() == "refused" {
			want[about] = max(want[about], 1)
		}
	}
	for about, times := range c.faulty.said(name, c.began) {
		if times > want[about] {
			return fmt.Sprintf("Heed says too much: %d times, not %d: %s", times, want[about], about)
		}
	}
	return ""
}

// incautious says how an outcome is less cautious than the faultless one, if it is.
func (c *comparison) incautious(name string, want, got outcome) string {
	kind := func(halt string) protocol.ItemKind { return protocol.ItemKind(strings.Fields(halt)[0]) }
	for _, halt := range want.Halts {
		// These two guard approved work, so a task that was kept from being approved has neither.
		derived := kind(halt) == protocol.Upstream || kind(halt) == protocol.DefinitionEdit
		switch {
		case slices.Contains(got.Halts, halt):
		case derived && got.State != want.State && !got.State.Reached(protocol.Approved):
		case c.excuse == recovered && slices.ContainsFunc(got.Halts, func(other string) bool { return kind(other) == kind(halt) }):
		case c.excuse == crossed && derived:
		// A Resolution that names no item closes the only open one, if a second is still on its way from another thread.
		case c.excuse == crossed && c.resolvedAheadOfRelay(name, halt):
		default:
			return "a halt is lost: " + halt
		}
	}
	for _, halt := range got.Halts {
		// A halt may outlast a Resolution that could not count. None that ended in an earlier episode may come back.
		ended := slices.ContainsFunc(c.faultless.task(name).Items, func(i protocol.Item) bool {
			return c.faultless.origin(i) == halt && i.Source.Comment != 0 && i.End != nil && i.End.Source.At.Before(c.began)
		})
		if ended && !slices.Contains(want.Halts, halt) && c.excuse != recovered {
			return "a halt is revived: " + halt
		}
	}
	if c.excuse == crossed {
		return ""
	}
	if got.Check == "success" && want.Check != "success" {
		return "a check passes that should not"
	}
	if got.State != protocol.Cancelled && !want.State.Reached(got.State) && got.State != "" && want.State != protocol.Cancelled && !c.before[name].Reached(got.State) {
		return "a task went further"
	}
	return ""
}

func (c *comparison) resolvedAheadOfRelay(name, halt string) bool {
	items := c.faulty.task(name).Items
	return slices.ContainsFunc(items, func(ended protocol.Item) bool {
		return c.faulty.origin(ended) == halt && ended.End != nil && ended.End.How == protocol.Resolved &&
			slices.ContainsFunc(items, func(relayed protocol.Item) bool {
				return relayed.Source.Origin != protocol.Key{} && !relayed.Source.At.Before(c.began) && !relayed.Source.At.After(ended.End.Source.At)
			})
	})
}
