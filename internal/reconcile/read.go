package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/store"
)

// errNoIssue says that the issue is deleted, or was never there.
var errNoIssue = errors.New("no such issue")

// read plans from the thread as GitHub shows it now.
func (p *pass) read(ctx context.Context, remarks []store.Remark) (plan, error) {
	issue, t, err := p.fetch(ctx)
	if err != nil {
		return plan{}, err
	}
	if issue.Pull {
		origin, err := p.pullAsTask(ctx, issue)
		return plan{origin: origin, observations: p.observations, remarks: remarks, reading: &store.Reading{Updated: issue.Updated}}, err
	}
	if p.self == "" {
		p.self = markedAuthor(t)
	}
	t, outdated, err := p.outdated(ctx, t)
	if err != nil {
		return plan{}, err
	}
	p.assignees = slices.Concat(p.assignees, issue.Assignees)
	result := plan{observations: p.observations, remarks: remarks, face: p.faceAfter(issue, t)}

	if !p.known || outdated || p.thread.Task.Gone && !p.thread.Task.IsTask() {
		if result.origin, err = p.origin(ctx, issue, t); err != nil {
			return plan{}, err
		}
		p.thread = store.Thread{Task: result.origin.task}
	}
	for _, e := range t.events {
		if e.Post != nil && p.own(e.Post.Author) {
			result.own = append(result.own, *e.Post)
		}
	}

	versions := p.observedVersions()
	if result.ticks, err = p.due(ctx); err != nil {
		return plan{}, err
	}
	if result.ticks && p.known && p.thread.Task.State == protocol.InProgress {
		// An edit of an old comment is a report too, and leaves no trace at the timeline's end.
		posts, err := p.client.PostsSince(ctx, p.repo.Repo, p.key.Number, p.thread.Task.Clock.Since)
		if err != nil {
			return plan{}, err
		}
		for _, post := range posts {
			versions = append(versions, version{post: post})
		}
	}
	if result.acts, err = p.acts(ctx, issue, t, versions, remarks); err != nil {
		return plan{}, err
	}

	since, lags := p.missing(t)
	if !lags {
		var edits []step
		if edits, lags, err = p.edits(ctx, issue, t); err != nil {
			return plan{}, err
		}
		since = issue.Updated
		for _, edit := range edits {
			result.acts = insert(result.acts, edit)
		}
	}
	if !lags {
		if result.cardLost, lags, err = p.cardLost(ctx, issue, t); err != nil {
			return plan{}, err
		}
	}
	if !lags {
		if lags, err = p.resolvesDeleted(ctx, result.acts); err != nil {
			return plan{}, err
		}
	}
	if lags {
		result.acts = append(result.acts, p.evident(t)...)
		result.haltsOnly, result.retry = true, lookAgain(p.now, since)
		return result, nil
	}

	relations, err := p.relations(ctx, issue, t)
	if err != nil {
		return plan{}, err
	}
	// Labels are held against the rulings last, once every act has its place.
	result.acts = append(insert(result.acts, relations), p.evident(t)...)
	reading := t.advance(p.thread.Reading)
	reading.Updated, reading.Comments, reading.Blockers, reading.Locked = issue.Updated, issue.Comments, issue.Blockers, issue.Locked
	result.reading = &reading
	return result, nil
}

// lookAgain is when to look for what has been awaited since a time. The wait doubles, up to a few seconds.
func lookAgain(now, since time.Time) time.Time {
	const soonest = 200 * time.Millisecond
	return now.Add(min(max(soonest, now.Sub(since)), store.Patience/4))
}

// fetch reads the issue before its timeline, so that the timeline explains all that the issue shows.
func (p *pass) fetch(ctx context.Context) (protocol.Issue, timeline, error) {
	issue, listed := p.untouched()
	if listed && issue.Comments == 0 {
		return issue, timeline{}, nil
	}
	var err error
	if !listed {
		issue, err = p.client.Issue(ctx, p.repo.Repo, p.key.Number)
	}
	if errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone) {
		return issue, timeline{}, p.confirmAbsent(ctx, err)
	}
	if err != nil || issue.Pull {
		return issue, timeline{}, err
	}
	t, err := p.timeline(ctx)
	if err == nil && !listed && t.outruns(issue) {
		// An edit leaves no trace in the timeline, and may have come before its last acts.
		var later protocol.Issue
		if later, err = p.client.Issue(ctx, p.repo.Repo, p.key.Number); err == nil && (later.Title != issue.Title || later.Body != issue.Body) {
			err = store.WaitUntil(p.now)
		}
	}
	t.noteReason(issue)
	return issue, t, err
}

// untouched finds the issue as a listing showed it, if nobody has touched it since before Heed came.
// Adopting a large backlog then costs a call only for each issue that has comments.
func (p *pass) untouched() (protocol.Issue, bool) {
	if p.known || len(p.observations) != 1 || p.observations[0].Kind != store.SawIssue || p.observations[0].Delivered {
		return protocol.Issue{}, false
	}
	issue := *p.observations[0].Issue
	return issue, issue.Updated.Before(p.repo.Since)
}

// confirmAbsent tells a missing issue from a read that lags, and from a repository that Heed has lost.
func (p *pass) confirmAbsent(ctx context.Context, cause error) error {
	if errors.Is(cause, github.ErrIssuesOff) && p.thread.Task.IsTask() {
		const lookEvery = 15 * time.Minute
		return store.WaitUntil(p.now.Add(lookEvery))
	}
	// A reader with a token has no installation to lose.
	if errors.Is(cause, github.ErrGone) || p.thread.Task.Gone || p.repo.Installation == 0 {
		return errNoIssue
	}
	for _, o := range p.observations {
		if o.Kind != store.SawNeed && o.Kind != store.SawRelay && p.recent(o.At) {
			return store.WaitUntil(p.now.Add(max(time.Second, p.now.Sub(o.At))))
		}
	}
	repos, err := p.client.Repos(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(repos, func(repo protocol.Repo) bool { return repo.ID == p.repo.ID }) {
		return github.ErrSuspended
	}
	return errNoIssue
}

// due reports whether the task's deadline has come.
func (p *pass) due(ctx context.Context) (bool, error) {
	s, err := p.Store.Read().Around(ctx, p.repo, p.thread.Task)
	deadline, set := p.thread.Task.Deadline(s)
	return set && !deadline.After(p.now), err
}

// relations reads the issue's links. GitHub gives only the present ones, so they count from the first change that may be new.
func (p *pass) relations(ctx context.Context, issue protocol.Issue, t timeline) (s step, err error) {
	var relations protocol.Relations
	task := p.thread.Task
	if i := slices.IndexFunc(t.events, func(e github.Event) bool { return e.Kind == github.Related && !e.At.Before(p.thread.Reading.Through) }); i >= 0 {
		s.at = t.events[i].At
	}
	told := !s.at.IsZero() || slices.ContainsFunc(p.observations, func(o store.Observation) bool { return o.Kind == store.SawChange })
	if issue.Blockers > 0 || len(task.BlockedBy) > 0 || told {
		if relations.BlockedBy, err = p.client.BlockedBy(ctx, p.repo.Repo, p.key.Number); err != nil {
			return s, err
		}
	}
	if issue.HasParent || task.Parent != (protocol.Key{}) || told {
		if relations.Parent, err = p.client.Parent(ctx, p.repo.Repo, p.key.Number); err != nil {
			return s, err
		}
	}
	labelledGoal := slices.ContainsFunc(issue.Labels, func(name string) bool {
		label, _ := p.repo.Policy.LabelNamed(name)
		return label == protocol.LabelGoal
	})
	if task.IsGoal || labelledGoal {
		relations.Children, err = p.client.SubIssues(ctx, p.repo.Repo, p.key.Number)
	}
	s.act = relations
	return s, err
}

// cardLost looks for the card where a comment may have been deleted without a webhook.
func (p *pass) cardLost(ctx context.Context, issue protocol.Issue, t timeline) (lost protocol.CommentID, lags bool, err error) {
	reading := p.thread.Reading
	deletion := slices.ContainsFunc(t.events, func(e github.Event) bool { return e.Kind == github.CommentDeleted && !e.At.Before(reading.Through) })
	if !deletion && issue.Comments >= reading.Comments {
		return 0, false, nil
	}
	card, err := p.Store.Read().Comment(ctx, p.key, store.CardKey)
	if err != nil || card.ID == 0 {
		return 0, false, err
	}
	if _, err = p.client.Post(ctx, p.repo.Repo, card.ID); !errors.Is(err, github.ErrNotFound) {
		return 0, false, err
	}
	// A card that was just posted may not show yet.
	deleted := slices.ContainsFunc(p.observations, func(o store.Observation) bool { return o.Kind == store.SawCommentDeleted && o.Post.ID == card.ID })
	if p.recent(card.Posted) && !deleted {
		return 0, true, nil
	}
	return card.ID, false, nil
}

// noteOwn brings what the store says of Heed's own comments in line with what was seen of them.
func noteOwn(ctx context.Context, tx *store.Tx, key protocol.Key, result plan) error {
	var errs []error
	change := func(name string, change func(*store.Comment) bool) {
		errs = append(errs, tx.ChangeComment(ctx, key, name, change))
	}
	for _, post := range result.own {
		if name, _, marked := mark.Read(post.Body); marked {
			change(name, func(c *store.Comment) bool {
				// A read that lags may still show a card that is known to be deleted.
				found := c.ID == 0 && post.ID > c.Lost
				if found {
					c.Found(post)
					c.Body, c.Visible = mark.Sum(post.Body), mark.Sum(mark.Visible(post.Body))
				}
				return found
			})
		}
	}
	change(store.CardKey, func(card *store.Comment) bool {
		before := *card
		for _, post := range result.own {
			// With the database lost, a comment whose mark was edited away is the best guess at the card.
			if _, _, marked := mark.Read(post.Body); !marked && card.ID == 0 && result.origin != nil {
				card.Found(post)
			}
			if post.ID == card.ID && mark.Sum(post.Body) != card.Body && !post.Updated.Before(card.Updated) {
				card.Spoil()
			}
		}
		for _, o := range result.observations {
			if o.Post != nil && o.Post.ID == card.ID && o.Kind == store.SawCommentDeleted {
				result.cardLost = card.ID
			} else if o.Post != nil && o.Post.ID == card.ID && o.Delivered && o.Before != nil {
				card.Spoil()
			}
		}
		if card.ID != 0 && card.ID == result.cardLost {
			card.Lose()
		}
		return *card != before
	})
	return errors.Join(errs...)
}
