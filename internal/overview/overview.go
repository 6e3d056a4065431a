// Package overview loads views from the store, for the digest, the API and the pages alike.
package overview

import (
	"context"
	"slices"
	"time"

	"heed/internal/protocol"
	"heed/internal/store"
	"heed/internal/view"
)

const week = 7 * 24 * time.Hour

// DigestInput loads all that a repository's digest is made of.
func DigestInput(ctx context.Context, q store.Queries, repo store.Repo, now time.Time) (view.DigestInput, error) {
	in := view.DigestInput{ConfigProblems: repo.Problems, NoGoodConfig: repo.Unreadable, Observing: repo.Policy.Mode == protocol.Observe, Now: now}
	threads, err := q.LiveThreads(ctx, repo.ID)
	if err != nil {
		return in, err
	}
	in.Tasks = slices.Grow(in.Tasks, len(threads))
	for _, thread := range threads {
		in.Tasks = append(in.Tasks, thread.Task)
	}
	if in.Surroundings, err = q.Surroundings(ctx, repo, store.Scope{Tasks: in.Tasks, Lanes: true}); err != nil {
		return in, err
	}
	activity, err := q.Activity(ctx, repo.ID, now.Truncate(24*time.Hour).Add(-week))
	if err != nil {
		return in, err
	}
	for _, logged := range activity {
		in.Week = append(in.Week, view.Logged{Key: logged.Key, Entry: logged.Entry})
	}
	refused, err := q.RefusedComments(ctx, repo.ID)
	if err != nil {
		return in, err
	}
	for _, c := range refused {
		live := slices.ContainsFunc(in.Tasks, func(t protocol.Task) bool { return t.Key == c.Thread })
		if c.Receipt != nil && live && now.Sub(c.Ruled) < week {
			in.Unsaid = append(in.Unsaid, view.Unsaid{Key: c.Thread, Receipt: *c.Receipt, Why: c.Refused})
		}
	}
	if in.Observing {
		in.WouldDo, err = wouldDo(ctx, q, repo, threads)
	}
	return in, err
}

func wouldDo(ctx context.Context, q store.Queries, repo store.Repo, threads []store.Thread) ([]view.WouldDo, error) {
	var all []view.WouldDo
	for _, thread := range threads {
		pending, err := q.PendingComments(ctx, thread.Task.Key)
		if err != nil {
			return nil, err
		}
		add, remove := thread.Task.LabelChanges(repo.Policy, thread.Face.Labels)
		one := view.WouldDo{Key: thread.Task.Key, Remove: remove, Receipts: len(pending)}
		for _, label := range add {
			one.Add = append(one.Add, repo.Policy.Spec(label).Name)
		}
		if len(add)+len(remove)+len(pending) > 0 {
			all = append(all, one)
		}
	}
	return all, nil
}
