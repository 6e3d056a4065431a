package reconcile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

// change is an issue's text as one edit left it.
type change struct {
	protocol.Edit
	by   protocol.Account
	seen int64
}

// edits explains how the issue came to read as it does. Webhooks do that where none is
// missing, and GitHub's edit history otherwise. Failing both, the editor is unknown.
func (p *pass) edits(ctx context.Context, issue protocol.Issue, t timeline) (steps []step, lags bool, err error) {
	task := p.thread.Task
	present := change{Edit: define(issue.Title, issue.Body)}
	present.At = issue.Updated
	explained := func(changes []change) bool {
		if len(changes) == 0 {
			return task.Text.Hash == present.Text.Hash
		}
		return changes[len(changes)-1].Text.Hash == present.Text.Hash
	}

	changes := p.deliveredEdits()
	ahead := slices.ContainsFunc(p.observations, func(o store.Observation) bool {
		return o.Kind == store.SawEdit && p.recent(o.At) && o.Issue.Updated.After(issue.Updated)
	})
	if ahead || issue.Updated.Before(p.thread.Reading.Updated) && p.recent(p.thread.Reading.Updated) {
		return nil, true, nil
	}
	if !explained(changes) {
		history, err := p.history(ctx, issue, t)
		if err != nil {
			return nil, false, err
		}
		if history = following(history, task); explained(history) {
			changes = history
		} else if p.recent(issue.Updated) && p.recent(p.waitingSince()) {
			return nil, true, nil // Its webhook may be on the way.
		} else {
			changes = append(changes, present)
		}
	} else if len(changes) == 0 && present.Title != task.Title {
		changes = []change{present}
	}

	for _, c := range changes {
		if c.By, err = p.person(ctx, c.by, false); err != nil {
			return nil, false, err
		}
		steps = append(steps, step{at: c.At, act: c.Edit, seen: c.seen})
	}
	return steps, false, nil
}

// waitingSince is when the oldest observation was stored.
func (p *pass) waitingSince() time.Time {
	if len(p.observations) == 0 {
		return time.Time{}
	}
	return p.observations[0].At
}

// deliveredEdits chains the edits that webhooks brought, each starting from the text that the one before left.
func (p *pass) deliveredEdits() []change {
	type link struct {
		change
		from string
	}
	var links []link
	for _, o := range p.observations {
		if o.Kind == store.SawEdit && !o.Issue.Updated.Before(p.thread.Task.Edited) {
			l := link{change{define(o.Issue.Title, o.Issue.Body), o.By, o.ID}, define(o.Before.Title, o.Before.Body).Text.Hash}
			l.At = o.Issue.Updated
			twice := slices.ContainsFunc(links, func(old link) bool { return old.At.Equal(l.At) && old.from == l.from && old.Text.Hash == l.Text.Hash })
			if l.from != l.Text.Hash && !twice {
				links = append(links, l)
			}
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return a.At.Compare(b.At) })
	var changes []change
	for hash := p.thread.Task.Text.Hash; ; {
		i := slices.IndexFunc(links, func(l link) bool { return l.from == hash })
		if i < 0 {
			return changes
		}
		next := links[i]
		changes, hash = append(changes, next.change), next.Text.Hash
		links = slices.DeleteFunc(slices.Delete(links, i, i+1), func(l link) bool { return l.At.Before(next.At) })
	}
}

// history lists the texts that the issue has had, from the bodies that GitHub keeps and the renames in t.
func (p *pass) history(ctx context.Context, issue protocol.Issue, t timeline) ([]change, error) {
	bodies, err := p.client.BodyVersions(ctx, p.repo.Repo, p.key.Number)
	if err != nil && !unsupported(err) {
		return nil, err
	}
	// Whoever removed a version's text answers for the next one that is known.
	for i, next := len(bodies)-1, issue.Body; i >= 0; i-- {
		if bodies[i].Deleted {
			bodies[i].Body = next
		}
		next = bodies[i].Body
	}
	renames := slices.DeleteFunc(slices.Clone(t.events), func(e github.Event) bool { return e.Kind != github.Renamed })

	title, body := issue.Title, issue.Body
	if len(renames) > 0 {
		title = renames[0].RenamedFrom
	}
	if len(bodies) > 0 {
		body, bodies = bodies[0].Body, bodies[1:]
	}
	var changes []change
	add := func(at time.Time, by protocol.Account) {
		c := change{Edit: define(title, body), by: by}
		c.At = at
		// One edit of both title and body is listed twice.
		if last := len(changes) - 1; last > 0 && changes[last].At.Equal(at) && changes[last].by == by {
			changes = changes[:last]
		}
		changes = append(changes, c)
	}
	for add(issue.Created, issue.Author); len(bodies)+len(renames) > 0; {
		if len(renames) == 0 || len(bodies) > 0 && !bodies[0].At.After(renames[0].At) {
			body = bodies[0].Body
			add(bodies[0].At, bodies[0].Editor)
			bodies = bodies[1:]
		} else {
			title = renames[0].RenamedTo
			add(renames[0].At, renames[0].Actor)
			renames = renames[1:]
		}
	}
	return changes, nil
}

// following is the part of a history after the task's text. It is empty if the history does not pass through that text.
func following(history []change, task protocol.Task) []change {
	for i, c := range slices.Backward(history) {
		if c.Text.Hash == task.Text.Hash && !c.At.After(cmp.Or(task.Edited, task.Created)) {
			return history[i+1:]
		}
	}
	return nil
}
