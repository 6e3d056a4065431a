package replay

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// settle rules on some threads, and on whichever others their rulings wait for. done, if set, hears of each.
func (r *Replay) settle(ctx context.Context, keys []protocol.Key, done func()) error {
	keys = distinct(keys)
	if err := r.rule(ctx, keys, done); err != nil {
		return err
	}
	stuck, err := r.waiting(ctx, keys)
	for err == nil && len(stuck) > 0 {
		var needs []protocol.Key
		if needs, err = r.unreadNeeds(ctx, stuck); err != nil {
			return err
		}
		if err := errors.Join(r.settle(ctx, needs, nil), r.rule(ctx, stuck, nil)); err != nil {
			return err
		}
		// A read that lags is not waited for: the thread stays behind.
		before := len(stuck)
		if stuck, err = r.waiting(ctx, stuck); len(needs) == 0 && len(stuck) == before {
			break
		}
	}
	return err
}

// rule runs the server's job on each thread that is unread or has something to be ruled on.
func (r *Replay) rule(ctx context.Context, keys []protocol.Key, done func()) error {
	job := r.reconciler.Handlers()[store.JobThread]
	threads, ctx := errgroup.WithContext(ctx)
	threads.SetLimit(atOnce)
	for _, key := range keys {
		threads.Go(func() error {
			if done != nil {
				defer done()
			}
			_, read, err := r.store.Read().Task(ctx, key)
			if err == nil && !read {
				err = r.observe(ctx, store.Observation{Kind: store.SawNeed, Key: key})
			}
			if err != nil {
				return err
			}
			return job(ctx, store.ThreadJob(store.JobThread, 0, key))
		})
	}
	return threads.Wait()
}

func (r *Replay) observe(ctx context.Context, o store.Observation) error {
	return r.store.Write(ctx, func(tx *store.Tx) error { return tx.Observe(ctx, 0, o) })
}

// waiting keeps the threads on which something has not been ruled.
func (r *Replay) waiting(ctx context.Context, keys []protocol.Key) (stuck []protocol.Key, err error) {
	for _, key := range keys {
		observations, _, err := r.store.Read().Unruled(ctx, key)
		if err != nil {
			return nil, err
		}
		if observations > 0 {
			stuck = append(stuck, key)
		}
	}
	return stuck, nil
}

// named lists the issues that an issue's text or links say it builds on.
func (r *Replay) named(ctx context.Context, issue protocol.Issue) ([]protocol.Key, error) {
	task := protocol.Task{Key: issue.Key, Text: record.ParseDefinition(issue.Title, issue.Body)}
	var err error
	if issue.Blockers > 0 {
		task.BlockedBy, err = r.client.BlockedBy(ctx, r.home.Repo.Repo, issue.Key.Number)
	}
	if issue.HasParent && err == nil {
		task.Parent, err = r.client.Parent(ctx, r.home.Repo.Repo, issue.Key.Number)
	}
	if err != nil || len(task.Refs())+len(task.BlockedBy) == 0 && !issue.HasParent {
		return nil, err
	}
	keys, _, err := r.needs(ctx, task)
	return keys, err
}

// needs lists the issues within sight that a ruling on a task may look at.
func (r *Replay) needs(ctx context.Context, task protocol.Task) (all, unread []protocol.Key, err error) {
	for _, ref := range task.Refs() {
		if err := r.meetNamed(ctx, ref.Repo); err != nil {
			return nil, nil, err
		}
	}
	for _, key := range slices.Concat(task.BlockedBy, task.Children, []protocol.Key{task.Parent}) {
		if err := r.meetID(ctx, key.Repo); err != nil {
			return nil, nil, err
		}
	}
	repo, _, err := r.store.Read().Repo(ctx, task.Key.Repo)
	if err != nil {
		return nil, nil, err
	}
	s, err := r.store.Read().Around(ctx, repo, task)
	for _, key := range task.Needs(s) {
		if _, inSight := s.RepoOf(key.Repo); inSight {
			all = append(all, key)
			if _, read := s.Peers[key]; !read {
				unread = append(unread, key)
			}
		}
	}
	return all, unread, err
}

func (r *Replay) unreadNeeds(ctx context.Context, keys []protocol.Key) ([]protocol.Key, error) {
	var needs []protocol.Key
	for _, key := range keys {
		task, read, err := r.store.Read().Task(ctx, key)
		if read {
			var unread []protocol.Key
			_, unread, err = r.needs(ctx, task)
			needs = append(needs, unread...)
		}
		if err != nil {
			return nil, err
		}
	}
	// An issue is asked for once. One that cannot be read leaves its dependants behind.
	return slices.DeleteFunc(distinct(needs), func(key protocol.Key) bool {
		_, asked := r.others[key]
		r.others[key] = nil
		return asked
	}), nil
}

// relay rules on the recent directions that stand on other threads, and name one that has been read.
func (r *Replay) relay(ctx context.Context) error {
	var sources, targets []protocol.Key
	for _, said := range r.home.recent {
		for _, rec := range said.body.Records {
			if rec.Task == nil || rec.Task.Number == said.Number || rec.Task.Repo != "" && !r.home.Is(rec.Task.Repo) {
				continue
			}
			source, target := r.home.key(said.Number), r.home.key(rec.Task.Number)
			_, read, err := r.store.Read().Task(ctx, target)
			if read && said.Pull {
				err = r.observe(ctx, store.Observation{Kind: store.SawComment, Key: source, Pull: true, Post: &said.Post})
				if err == nil {
					err = r.reconciler.Handlers()[store.JobThread](ctx, store.ThreadJob(store.JobThread, 0, source))
				}
			} else if read {
				sources = append(sources, source)
			}
			if err != nil {
				return err
			}
			if read {
				targets = append(targets, target)
			}
		}
	}
	return errors.Join(r.settle(ctx, sources, nil), r.settle(ctx, targets, nil))
}

func distinct(keys []protocol.Key) []protocol.Key {
	listed := map[protocol.Key]bool{}
	return slices.DeleteFunc(slices.Clone(keys), func(key protocol.Key) bool {
		again := listed[key]
		listed[key] = true
		return again
	})
}

// outOfSight reports whether GitHub will never show the token something.
func outOfSight(err error) bool {
	return errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone) || errors.Is(err, github.ErrRefused)
}
