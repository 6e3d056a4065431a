package store

import (
	"context"
	"slices"
	"time"
)

// needless picks the everyday comments from before $1 on issues that are no live task.
const needless = ` FROM remarks WHERE at < $1
	AND NOT EXISTS (SELECT 1 FROM threads WHERE threads.repo = remarks.repo AND threads.number = remarks.number AND live)`

// pruneBatch bounds how long a halt can wait behind a sweep.
const pruneBatch = 100

// Prune deletes what was seen before a time on threads that Heed has no reason to read: in repositories
// that it does not watch, and everyday comments on issues that are no live task. The search through
// those, which can be millions, holds up no writer.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	keys, err := all(ctx, s.Read(), scanKey, `SELECT DISTINCT repo, number`+needless, before.Unix())
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(keys, pruneBatch) {
		err := s.transact(ctx, func(tx *Tx) error {
			for _, key := range batch {
				if err := tx.do(ctx, `DELETE`+needless+` AND repo = $2 AND number = $3`, before.Unix(), key.Repo, key.Number); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.transact(ctx, func(tx *Tx) error {
		err := tx.do(ctx, `
			DELETE FROM observations WHERE at < $1 AND NOT EXISTS (SELECT 1 FROM repos WHERE repos.id = observations.repo AND active)`, before.Unix())
		if err != nil {
			return err
		}
		return tx.do(ctx, `DELETE FROM checks WHERE NOT EXISTS (SELECT 1 FROM heads WHERE heads.repo = checks.repo AND heads.sha = checks.sha)`)
	})
}
