package reconcile

import (
	"context"
	"slices"
	"strings"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// origin is where ruling starts on an issue that is not in the store.
type origin struct {
	task protocol.Task
	// entries is how task came about.
	entries []protocol.Entry
	// quiet is the time of Heed's last write to the thread.
	quiet time.Time
	// replaces is when the stored thread, if there is one, was last ruled on.
	replaces time.Time
	// formerly is where a transferred task was.
	formerly protocol.Key
}

// origin prefers the card's checkpoint. Without one, an issue that Heed has written to is recovered
// from its labels, one that is older than Heed is adopted as it stood, and any other is ruled from its first act.
func (p *pass) origin(ctx context.Context, issue protocol.Issue, t timeline) (*origin, error) {
	o := &origin{replaces: p.thread.Reading.Ruled}
	for _, e := range t.events {
		if p.own(e.Actor) && e.Kind != github.Other && e.Kind != github.Referenced {
			o.quiet = e.At
		}
	}
	if checkpoint, valid := p.checkpoint(issue, t); valid {
		o.task = checkpoint.Task.Refilled(define(issue.Title, issue.Body).Text)
		if o.task.Key != p.key {
			o.formerly, o.task = o.task.Key, o.task.Transferred(p.key)
		}
		return o, nil
	}

	var adoption *protocol.Adoption
	var err error
	switch {
	case !o.quiet.IsZero():
		adoption, err = p.adoption(ctx, issue, t, p.answeredThrough(t, o.quiet))
		adoption.Recovered = true
	case issue.Created.Before(p.repo.Since):
		adoption, err = p.adoption(ctx, issue, t, p.repo.Since.Add(-time.Second))
	}
	if err != nil {
		return nil, err
	}
	text, err := p.firstText(ctx, issue, t, adoption)
	if err != nil {
		return nil, err
	}
	acts := []protocol.Act{text}
	if adoption != nil {
		acts = append(acts, *adoption)
	}
	o.task = protocol.Task{Key: p.key, Author: issue.Author.Login, Created: issue.Created}
	for _, act := range acts {
		// Its surroundings come to bear on it with the first ruling under the lock.
		ruling := protocol.Decide(o.task, act, protocol.Surroundings{Repo: p.repo.Repo, Policy: p.repo.Policy}, p.now)
		o.task, o.entries = ruling.Task, append(o.entries, ruling.Entries...)
	}
	return o, nil
}

// answeredThrough is the time up to which labels tell the whole story: Heed's last write, unless it
// made that before it had seen some halt. A halt that it has ruled on has a receipt.
func (p *pass) answeredThrough(t timeline, lastWrite time.Time) time.Time {
	answered := map[string]bool{}
	for _, e := range t.events {
		if e.Post != nil && p.own(e.Post.Author) {
			key, _, _ := mark.Read(e.Post.Body)
			id, _, _ := strings.Cut(key, "-")
			answered[id] = true
		}
	}
	for _, e := range t.events {
		if e.Post == nil || p.own(e.Post.Author) || e.Post.Written().Before(p.repo.Since) || e.At.After(lastWrite) {
			continue
		}
		if c := (protocol.Comment{ID: e.Post.ID}); !answered[c.ReceiptKey()] && !record.Everyday(e.Post.Body) {
			if c.Body = record.Parse(e.Post.Body); c.Halts() {
				return e.At.Add(-time.Second)
			}
		}
	}
	return lastWrite
}

// markedAuthor is the App that wrote the thread's first marked comment.
func markedAuthor(t timeline) string {
	for _, e := range t.events {
		if e.Post != nil && e.Post.Author.Bot {
			if _, _, marked := mark.Read(e.Post.Body); marked {
				return e.Post.Author.Login
			}
		}
	}
	return ""
}

// checkpoint finds the latest card that is signed, and is this issue's own.
func (p *pass) checkpoint(issue protocol.Issue, t timeline) (mark.Checkpoint, bool) {
	transferred := slices.ContainsFunc(t.events, func(e github.Event) bool { return e.Kind == github.Transferred })
	for _, e := range slices.Backward(t.events) {
		var checkpoint mark.Checkpoint
		if e.Post == nil || !p.own(e.Post.Author) || !p.Seal.Open(e.Post.Body, &checkpoint) {
			continue
		}
		task := checkpoint.Task
		if task.Key == p.key || transferred && task.Created.Equal(issue.Created) && task.Author == issue.Author.Login {
			return checkpoint, true
		}
	}
	return mark.Checkpoint{}, false
}

// firstText is the text that the issue's acts start from.
func (p *pass) firstText(ctx context.Context, issue protocol.Issue, t timeline, adoption *protocol.Adoption) (protocol.Edit, error) {
	text := define(issue.Title, issue.Body)
	text.At = issue.Updated
	var earliest *store.Observation
	for _, o := range p.observations {
		if o.Kind == store.SawEdit && (earliest == nil || o.Issue.Updated.Before(earliest.Issue.Updated)) {
			earliest = &o
		}
	}
	if earliest != nil {
		text = define(earliest.Before.Title, earliest.Before.Body)
		text.At = earliest.Issue.Updated
	}
	// Earlier texts matter only if one of them may have been reviewed or approved.
	judged := slices.ContainsFunc(t.events, func(e github.Event) bool {
		label, _ := p.repo.Policy.LabelNamed(e.Label)
		return e.Post != nil && !record.Everyday(e.Post.Body) || protocol.State(label).Reached(protocol.Approved)
	})
	if adoption != nil && !adoption.Recovered || !judged {
		return text, nil
	}
	history, err := p.history(ctx, issue, t)
	if err != nil || len(history) < 2 {
		return text, err
	}
	for adoption != nil && len(history) > 1 && !history[1].At.After(adoption.At) {
		history = history[1:]
	}
	return history[0].Edit, nil
}

// adoption describes the issue as it stood at a time, by undoing what the timeline shows after it.
func (p *pass) adoption(ctx context.Context, issue protocol.Issue, t timeline, at time.Time) (*protocol.Adoption, error) {
	face, assignees := store.Face{Labels: issue.Labels, Closed: issue.Closed}, issue.Assignees
	for _, e := range slices.Backward(t.events) {
		if !e.At.After(at) {
			continue
		}
		face = undo(face, e)
		if e.Kind == github.Assigned || e.Kind == github.Unassigned {
			assignees = slices.DeleteFunc(slices.Clone(assignees), func(a protocol.Account) bool { return a == e.Assignee })
		}
		if e.Kind == github.Unassigned {
			assignees = append(assignees, e.Assignee)
		}
	}
	adoption := &protocol.Adoption{At: at, Assignees: assignees, Closed: face.Closed, NotPlanned: face.Closed && issue.NotPlanned}
	var past []protocol.Post
	for _, e := range t.events {
		switch {
		case e.At.After(at):
		case e.Kind == github.Labeled && slices.Contains(face.Labels, e.Label):
			face = face.With(e.Label, true) // Of two states, the later holds.
		case e.Post != nil && !p.own(e.Post.Author) && !record.Everyday(e.Post.Body):
			past = append(past, *e.Post)
		}
	}
	adoption.Labels = face.Labels
	if !slices.ContainsFunc(face.Labels, func(name string) bool { return governs(p.repo.Policy, name) }) {
		return adoption, nil
	}
	for _, post := range past {
		comment, err := p.comment(ctx, version{post: post, cachedRoles: true})
		if err != nil {
			return adoption, err
		}
		adoption.Past = append(adoption.Past, comment)
	}
	return adoption, nil
}
