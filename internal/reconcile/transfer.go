package reconcile

import (
	"context"
	"errors"

	"heed/internal/protocol"
	"heed/internal/store"
)

// vanish rules on an issue that cannot be read any more. Its halts stay, and what was seen of it still counts.
func (p *pass) vanish(ctx context.Context, remarks []store.Remark) error {
	gone := plan{observations: p.observations, remarks: remarks}
	if !p.known {
		gone.origin = &origin{task: protocol.Task{Key: p.key}}
	}
	acts, err := p.loose(ctx, p.observedVersions(), nil)
	if err != nil {
		return err
	}
	gone.acts = append(acts, step{act: protocol.Deletion{}})
	_, err = p.commit(ctx, gone)
	return err
}

// transfer carries a task to its issue's new place, if Heed rules there.
func (p *pass) transfer(ctx context.Context, to protocol.Key) error {
	repo, _, err := p.Store.Read().Repo(ctx, to.Repo)
	if err != nil {
		return err
	}
	if !repo.Reachable() || repo.Policy.Mode == protocol.Off {
		return p.vanish(ctx, nil)
	}
	return p.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, p.key.Repo, to.Repo); err != nil {
			return err
		}
		old, known, err := tx.Thread(ctx, p.key)
		if err != nil {
			return err
		}
		// Heed may have met the issue at its new place first, and gone on from its card.
		there, _, err := tx.Task(ctx, to)
		if err != nil {
			return err
		}
		s := &session{pass: p, tx: tx}
		errs := []error{
			s.wakeFollowers(ctx, p.key, false, nil),
			tx.Transfer(ctx, p.key, to),
			tx.Observe(ctx, repo.Installation, store.Observation{Kind: store.SawNeed, Key: to}),
			tx.WakeAt(ctx, store.RepoJob(store.JobDigest, p.repo.Repo), p.now.Add(gather)),
			tx.WakeAt(ctx, store.RepoJob(store.JobDigest, repo.Repo), p.now.Add(gather)),
		}
		if known && !there.IsTask() {
			errs = append(errs, tx.SaveThread(ctx, store.Thread{Task: old.Task.Transferred(to)}))
		}
		return errors.Join(errs...)
	})
}
