package reconcile

import (
	"context"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// step is an act in its place.
type step struct {
	at  time.Time
	act protocol.Act
	// from is where a comment's text came from, for relaying it.
	from version
	// seen is the id of the act's observation, or zero if it has none.
	seen int64
}

// insert places an act that the timeline does not show. Within one of GitHub's
// seconds, the order of the webhooks is all there is to go by.
func insert(steps []step, s step) []step {
	i := len(steps)
	for i > 0 && !comesFirst(steps[i-1], s) {
		i--
	}
	return slices.Insert(steps, i, s)
}

func comesFirst(placed, s step) bool {
	if !placed.at.Equal(s.at) {
		return placed.at.Before(s.at)
	}
	_, isEdit := s.act.(protocol.Edit)
	if _, afterEdit := placed.act.(protocol.Edit); isEdit && !afterEdit {
		// Whoever edits and comments in one second comments on the edit.
		return placed.seen != 0 && placed.seen < s.seen
	}
	return s.from.post.ID == 0 || !s.from.original() || placed.from.post.ID <= s.from.post.ID
}

func (p *pass) observedVersions() []version {
	var versions []version
	for _, o := range p.observations {
		if o.Post != nil {
			versions = append(versions, versionsOf(o)...)
		}
	}
	return versions
}

// acts lists, in order, what the timeline and the versions of comments hold that may be new.
func (p *pass) acts(ctx context.Context, issue protocol.Issue, t timeline, versions []version, remarks []store.Remark) ([]step, error) {
	from := p.thread.Reading.Through.Add(-lookBack)
	steps, err := p.opening(ctx, issue, t)
	if err != nil {
		return nil, err
	}
	for _, e := range t.events {
		observed := slices.IndexFunc(p.observations, func(o store.Observation) bool { return shows(o, e) })
		var s step
		switch {
		case e.Post != nil && (observed >= 0 || !e.Post.Updated.Before(from)):
			versions = append(versions, version{post: *e.Post})
			// The text as first posted takes the comment's place in the timeline. Later ones go by their time.
			first := slices.IndexFunc(versions, func(v version) bool { return v.post.ID == e.Post.ID && v.original() && trusted(v, versions) })
			if first < 0 {
				continue
			}
			s, err = p.step(ctx, versions[first])
		case e.Post == nil && !p.own(e.Actor) && (observed >= 0 || !e.At.Before(from)):
			s.at = e.At
			s.act, err = p.event(ctx, e, t)
		}
		if err != nil {
			return nil, err
		}
		if observed >= 0 && p.observations[observed].Delivered {
			s.seen = p.observations[observed].ID
		}
		if s.act != nil {
			steps = append(steps, s)
		}
	}
	placed := func(v version) bool {
		return slices.ContainsFunc(steps, func(s step) bool {
			return s.from.post.ID == v.post.ID && s.from.post.Body == v.post.Body && (v.editor == protocol.Account{}) && v.relay == nil
		})
	}
	loose, err := p.loose(ctx, slices.DeleteFunc(slices.Clone(versions), func(v version) bool { return placed(v) || !trusted(v, versions) }), remarks)
	for _, s := range loose {
		steps = insert(steps, s)
	}
	return steps, err
}

// trusted reports whether a version adds to what webhooks said. A read cannot tell
// who wrote a text, nor an edit within two seconds from none.
func trusted(v version, all []version) bool {
	return v.delivered && !v.hearsay || v.relay != nil || !slices.ContainsFunc(all, func(other version) bool {
		return other.delivered && !other.hearsay && other.post.ID == v.post.ID && other.post.Body == v.post.Body
	})
}

// loose turns what the timeline does not place into acts, in order of time.
func (p *pass) loose(ctx context.Context, versions []version, remarks []store.Remark) ([]step, error) {
	var steps []step
	for _, v := range versions {
		s, err := p.step(ctx, v)
		if err != nil {
			return nil, err
		}
		if s.act != nil {
			steps = insert(steps, s)
		}
	}
	for _, r := range remarks {
		if p.own(r.By) {
			continue
		}
		s, err := p.remark(ctx, r)
		if err != nil {
			return nil, err
		}
		steps = insert(steps, s)
	}
	for _, o := range p.observations {
		if o.Kind == store.SawCommits {
			steps = insert(steps, step{at: o.At, act: protocol.Push{Commits: o.Commits}})
		}
	}
	return steps, nil
}

// step is a version as an act, or the zero step if there is nothing to rule on.
func (p *pass) step(ctx context.Context, v version) (step, error) {
	if p.own(v.post.Author) || p.ruled(v) || v.hearsay && record.Everyday(v.post.Body) {
		return step{}, nil
	}
	comment, err := p.comment(ctx, v)
	if err != nil || v.hearsay && !comment.Halts() {
		return step{}, err
	}
	return step{at: comment.Source().At, act: comment, from: v, seen: v.seen}, nil
}

// event is a timeline entry as an act, or nil if there is nothing to rule on.
func (p *pass) event(ctx context.Context, e github.Event, t timeline) (protocol.Act, error) {
	event := protocol.Event{ID: e.ID, At: e.At}
	_, ours := p.repo.Policy.LabelNamed(e.Label)
	matters := ours || slices.Contains([]github.Kind{github.Assigned, github.Unassigned, github.Closed, github.Reopened}, e.Kind)
	if !matters || p.thread.Task.Memory.Knows(event) {
		return nil, nil
	}
	by, err := p.person(ctx, e.Actor, false)
	if err != nil {
		return nil, err
	}
	switch e.Kind {
	case github.Labeled, github.Unlabeled:
		return protocol.Labeled{Event: event, By: by, Name: e.Label, Added: e.Kind == github.Labeled}, nil
	case github.Assigned, github.Unassigned:
		return protocol.Assignment{Event: event, By: by, Assignee: e.Assignee, Added: e.Kind == github.Assigned}, nil
	case github.Reopened:
		return protocol.Reopen{Event: event, By: by}, nil
	}
	merge := e.Commit != ""
	if !merge && !e.NotPlanned {
		if merge, err = p.client.ClosedByMerge(ctx, p.repo.Repo, p.key.Number); unsupported(err) {
			merge = t.followsMerge(e.At)
		} else if err != nil {
			return nil, err
		}
	}
	return protocol.Close{Event: event, By: by, NotPlanned: e.NotPlanned, Merge: merge}, nil
}

// opening lists what a new issue was given as it was opened, where the timeline has no event for that.
func (p *pass) opening(ctx context.Context, issue protocol.Issue, t timeline) ([]step, error) {
	if !p.thread.Reading.Updated.IsZero() || !issue.Created.After(p.thread.Task.Memory.Floor) {
		return nil, nil
	}
	var implied []github.Event
	for _, name := range issue.Labels {
		if label, _ := p.repo.Policy.LabelNamed(name); label == protocol.Label(protocol.Proposed) || label == protocol.LabelGoal {
			implied = append(implied, github.Event{Kind: github.Labeled, Label: name})
		}
	}
	for _, assignee := range issue.Assignees {
		implied = append(implied, github.Event{Kind: github.Assigned, Assignee: assignee})
	}
	var steps []step
	for _, e := range implied {
		if slices.ContainsFunc(t.events, func(shown github.Event) bool { return shown.Label == e.Label && shown.Assignee == e.Assignee }) {
			continue
		}
		e.ID, e.At, e.Actor = "opened-"+mark.Sum(e.Label+e.Assignee.Login), issue.Created, issue.Author
		act, err := p.event(ctx, e, t)
		if err != nil {
			return nil, err
		}
		if act != nil {
			steps = append(steps, step{at: e.At, act: act})
		}
	}
	return steps, nil
}

// evident lists the halt labels that Heed put on and never took off, for a thread whose rulings it may have lost.
func (p *pass) evident(t timeline) []step {
	var steps []step
	for _, e := range p.standing(t) {
		steps = append(steps, step{act: protocol.Evident{At: e.At, Name: e.Label}})
	}
	return steps
}

// standing lists Heed's own additions of labels that it did not take off again.
func (p *pass) standing(t timeline) []github.Event {
	var added []github.Event
	for _, e := range t.events {
		if (e.Kind == github.Labeled || e.Kind == github.Unlabeled) && p.own(e.Actor) {
			added = slices.DeleteFunc(added, func(earlier github.Event) bool { return earlier.Label == e.Label })
			if e.Kind == github.Labeled {
				added = append(added, e)
			}
		}
	}
	return added
}
