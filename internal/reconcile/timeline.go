package reconcile

import (
	"context"
	"slices"
	"strings"
	"time"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

// lookBack is how far before the last entry read another may yet turn up.
const lookBack = time.Minute

// timeline is the end of an issue's timeline, from before the first entry that may be new.
type timeline struct {
	events []github.Event
	// before counts the entries on the pages that were not read.
	before int
}

// timeline reads from the page on which the last reading ended, so that a new
// comment costs no more on a long thread than on a short one.
func (p *pass) timeline(ctx context.Context) (timeline, error) {
	reading := p.thread.Reading
	first := max(0, reading.Count-1)/github.PageSize + 1
	var t timeline
	for page, more := first, true; more; page++ {
		events, next, err := p.client.Timeline(ctx, p.repo.Repo, p.key.Number, page)
		if err != nil {
			return timeline{}, err
		}
		t.events, more = append(t.events, events...), next
	}
	// Deletions shift entries to earlier pages, and a poll may show what a read passed over.
	for ; first > 1 && !p.reachesBack(t); first-- {
		events, _, err := p.client.Timeline(ctx, p.repo.Repo, p.key.Number, first-1)
		if err != nil {
			return timeline{}, err
		}
		t.events = append(events, t.events...)
	}
	t.before = (first - 1) * github.PageSize
	return t, nil
}

func (p *pass) reachesBack(t timeline) bool {
	i := slices.IndexFunc(t.events, func(e github.Event) bool { return !e.At.IsZero() })
	if i < 0 {
		return false
	}
	start, reading := t.events[i].At, p.thread.Reading
	if !start.Before(reading.Through) && !slices.ContainsFunc(t.events, func(e github.Event) bool { return e.ID == reading.Last }) {
		return false
	}
	return !slices.ContainsFunc(p.observations, func(o store.Observation) bool {
		return o.Kind == store.SawEvent && o.Event.ID != "" && !o.Event.At.After(start) && p.eventIsNews(*o.Event) && t.find(o) < 0
	})
}

// noteReason gives the issue's present close the reason that the issue shows: an entry need not have one.
func (t timeline) noteReason(issue protocol.Issue) {
	for i, e := range slices.Backward(t.events) {
		if e.Kind == github.Closed {
			t.events[i].NotPlanned = e.NotPlanned || issue.NotPlanned && !e.At.After(issue.Updated)
			return
		}
	}
}

// followsMerge reports whether a pull request that mentions the issue was merged just before a time.
func (t timeline) followsMerge(at time.Time) bool {
	// GitHub closes an issue a second or two after the merge.
	const soonAfter = 3 * time.Second
	return slices.ContainsFunc(t.events, func(e github.Event) bool { return !e.Merged.After(at) && at.Sub(e.Merged) <= soonAfter })
}

// find returns the place of the entry that an observation is of, or -1.
func (t timeline) find(o store.Observation) int {
	for i, e := range slices.Backward(t.events) {
		if shows(o, e) {
			return i
		}
	}
	return -1
}

func shows(o store.Observation, e github.Event) bool {
	switch {
	case o.Post != nil:
		return e.Post != nil && e.Post.ID == o.Post.ID
	case o.Event == nil:
		return false
	case o.Event.ID != "":
		return o.Event.ID == e.ID || e.Post != nil && o.Event.ID == e.Post.ID.Act()
	}
	// A webhook's time is that of the issue's last update, which may be a moment after the event.
	const slack = 2 * time.Second
	return string(e.Kind) == o.Event.Kind && !e.At.Before(o.Event.At.Add(-slack)) &&
		(o.Event.Label == "" || strings.EqualFold(e.Label, o.Event.Label) && e.Actor == o.By)
}

// outruns reports whether someone acted between the read of the issue and that of its timeline.
func (t timeline) outruns(issue protocol.Issue) bool {
	return slices.ContainsFunc(t.events, func(e github.Event) bool {
		return (e.Kind == github.Commented || e.Kind == github.Labeled) && e.At.After(issue.Updated)
	})
}

// advance returns a reading that has come to the end of t.
func (t timeline) advance(reading store.Reading) store.Reading {
	reading.Count = t.before + len(t.events)
	for _, e := range slices.Backward(t.events) {
		if e.ID != "" && !e.At.IsZero() {
			reading.Last, reading.Through = e.ID, e.At
			break
		}
	}
	return reading
}

// missing returns when the first observation was stored that the timeline should show and does not yet.
func (p *pass) missing(t timeline) (since time.Time, lags bool) {
	deleted := func(o store.Observation) bool {
		return slices.ContainsFunc(p.observations, func(d store.Observation) bool { return d.Kind == store.SawCommentDeleted && d.Post.ID == o.Post.ID })
	}
	for _, o := range p.observations {
		var at time.Time
		switch {
		case o.Kind == store.SawComment && !p.own(o.Post.Author) && !deleted(o) && !p.ruled(version{post: *o.Post}):
			at = o.Post.Posted
		case o.Kind == store.SawEvent && !p.own(o.By) && p.eventIsNews(*o.Event):
			at = o.Event.At
		}
		if p.recent(at) && p.recent(o.At) && t.find(o) < 0 {
			return o.At, true
		}
	}
	return time.Time{}, false
}
