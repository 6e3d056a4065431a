package intake

import (
	"context"
	"errors"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

// cursors is a repository's place in GitHub's three feeds.
type cursors struct {
	Posts  github.Cursor `json:"posts"`
	Events github.Cursor `json:"events"`
	Issues github.Cursor `json:"issues"`
}

// poll finds what webhooks missed, or all that happened where there are none. An idle repository answers with three 304s.
func (in *Intake) poll(ctx context.Context, subject store.Subject) error {
	repo := subject.Repo
	var at cursors
	if err := in.Store.Read().Cursors(ctx, repo.ID, &at); err != nil {
		return err
	}
	if repo.Since.IsZero() {
		return nil // Reading its settings wakes this job.
	}
	var seen []store.Observation
	var more bool
	var failure error
	if repo.Watched() {
		seen, more, failure = in.read(ctx, repo, &at)
	}
	if more || failure != nil {
		in.Log.Warn().Err(failure).Str("repo", repo.FullName()).Int("found", len(seen)).Msg("catch-up is partial")
	}
	next := in.Clock.Now()
	if !more {
		next = next.Add(in.Interval(ctx))
	}
	err := in.Store.Write(ctx, func(tx *store.Tx) error {
		if err := keep(ctx, tx, repo, seen); err != nil {
			return err
		}
		if failure == nil {
			if err := tx.WakeAt(ctx, store.RepoJob(store.JobPoll, repo.Repo), next); err != nil {
				return err
			}
		}
		return tx.SaveCursors(ctx, repo.ID, at, more || failure != nil)
	})
	return errors.Join(failure, err)
}

func keep(ctx context.Context, tx *store.Tx, repo store.Repo, seen []store.Observation) error {
	acts := false
	for _, o := range seen {
		observed, err := saw(ctx, tx, repo.Installation, o)
		if err != nil {
			return err
		}
		acts = acts || observed
	}
	// Whoever acted may have been given their role just before.
	if acts {
		return tx.Doubt(ctx, repo.Repo)
	}
	return tx.Wake(ctx, store.RepoJob(store.JobSettings, repo.Repo))
}

// read takes the next part of each feed. What it returns with an error is still good, and so are the cursors.
func (in *Intake) read(ctx context.Context, repo store.Repo, at *cursors) (seen []store.Observation, more bool, err error) {
	if at.Posts.Since.IsZero() {
		start := github.CursorAt(repo.PollFrom)
		*at = cursors{start, start, start}
	}
	client := in.App.Client(repo.Installation)
	key := func(number int) protocol.Key { return protocol.Key{Repo: repo.ID, Number: number} }

	posts, next, morePosts, err := client.ChangedPosts(ctx, repo.Repo, at.Posts)
	if errors.Is(err, github.ErrGone) {
		return nil, false, nil // The repository's issues are turned off.
	}
	if err != nil {
		return nil, false, err
	}
	at.Posts = next
	for _, p := range posts {
		seen = append(seen, store.Observation{Kind: store.SawComment, Key: key(p.Number), Pull: p.Pull, Post: &p.Post})
	}

	events, next, moreEvents, err := client.NewEvents(ctx, repo.Repo, at.Events)
	// Without this feed, the next one still shows labels and closes. If the repository is lost, that fails too.
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return seen, false, err
	}
	at.Events = next
	for _, e := range events {
		if !e.Pull && !in.App.Is(e.Event.Actor) && e.Event.Kind != github.Other && e.Event.Kind != github.Referenced {
			event := &store.Event{ID: e.Event.ID, Kind: string(e.Event.Kind), At: e.Event.At, Label: e.Event.Label}
			seen = append(seen, store.Observation{Kind: store.SawEvent, Key: key(e.Number), By: e.Event.Actor, Event: event})
		}
	}

	issues, next, moreIssues, err := client.ChangedIssues(ctx, repo.Repo, at.Issues)
	if err != nil {
		return seen, false, err
	}
	at.Issues = next
	for _, issue := range issues {
		seen = append(seen, store.Observation{Kind: store.SawIssue, Key: issue.Key, Pull: issue.Pull, Issue: &issue})
	}
	return seen, morePosts || moreEvents || moreIssues, nil
}
