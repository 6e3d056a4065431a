package reconcile

import (
	"context"
	"errors"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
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

// resolvesDeleted reports whether a Resolution names a task that is deleted and not yet known to be, and has
// that task read first. No feed shows a deletion, and only a deleted task can be resolved from another issue.
func (p *pass) resolvesDeleted(ctx context.Context, steps []step) (bool, error) {
	var named []record.Ref
	for _, s := range steps {
		comment, _ := s.act.(protocol.Comment)
		for _, rec := range comment.Body.Records {
			if rec.Kind == record.Resolution && rec.Task != nil {
				named = append(named, *rec.Task)
			}
		}
	}
	if len(named) == 0 {
		return false, nil
	}
	around, err := p.Store.Read().Surroundings(ctx, p.repo, store.Scope{Refs: named})
	if err != nil {
		return false, err
	}
	for _, ref := range named {
		key, _ := around.Resolve(ref)
		if task := around.Peers[key]; key == p.key || task.Gone || len(task.Open()) == 0 {
			continue
		}
		repo, watched, err := p.watched(ctx, p.Store.Read(), key)
		if err == nil && watched {
			_, err = p.client.Issue(ctx, repo.Repo, key.Number)
		}
		if errors.Is(err, github.ErrGone) && !errors.Is(err, github.ErrIssuesOff) {
			return true, p.Store.Write(ctx, func(tx *store.Tx) error {
				return tx.Observe(ctx, repo.Installation, store.Observation{Kind: store.SawChange, Key: key})
			})
		}
		if _, moved := errors.AsType[*github.Moved](err); err != nil && !moved && !unsupported(err) {
			return false, err
		}
	}
	return false, nil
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
