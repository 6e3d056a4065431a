package store

import (
	"context"
	"time"
)

// On PostgreSQL a running ticket is a lease, dated by River's attempted_at. Its
// holder gives up before the others may take over, so runs do not overlap.
const (
	leaseRenewal = 4 * time.Second
	leaseGiveUp  = 15 * time.Second
	leaseExpiry  = 20 * time.Second
)

// lease keeps a ticket alive until release is called. The returned context ends
// if the ticket is revoked or cannot be renewed in time.
func (s *Store) lease(ctx context.Context, id int64) (_ context.Context, release func()) {
	leased, lose := context.WithCancel(ctx)
	// Renewal outlasts ctx, for as long as a cancelled handler takes to return.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer lose()
		giveUp := time.AfterFunc(leaseGiveUp, lose)
		defer giveUp.Stop()
		for {
			select {
			case <-time.After(leaseRenewal):
			case <-renewing.Done():
				return
			}
			asked := time.Now()
			renewed, err := Queries{db: s.writer}.exec(renewing, `UPDATE river_job SET attempted_at = now() WHERE id = $1`, id)
			if err != nil {
				continue // giveUp decides when this has gone on too long
			}
			if renewed == 0 {
				return
			}
			giveUp.Reset(leaseGiveUp - time.Since(asked))
		}
	}()
	return leased, stop
}

// revokeExpired frees the jobs of PostgreSQL replicas that have died.
func (s *Store) revokeExpired(ctx context.Context) error {
	freed, err := Queries{db: s.writer}.exec(ctx, `
		WITH expired AS (
			DELETE FROM river_job
			WHERE state <> 'available' AND attempted_at < now() - make_interval(secs => $1)
			RETURNING id
		)
		UPDATE work SET ticket = NULL, lane = NULL WHERE ticket IS NOT NULL AND ticket IN (SELECT id FROM expired)`,
		leaseExpiry.Seconds())
	if freed > 0 {
		s.log.Warn().Int64("jobs", freed).Msg("taking over from a replica that stopped answering")
		s.bells.urgent.ring()
		s.bells.normal.ring()
	}
	return err
}

// revokeAll frees the jobs of the last process on a SQLite database. The
// process lock proves that it is gone.
func (s *Store) revokeAll(ctx context.Context) error {
	return s.transact(ctx, func(tx *Tx) error {
		if _, err := tx.exec(ctx, `DELETE FROM river_job`); err != nil {
			return err
		}
		_, err := tx.exec(ctx, `UPDATE work SET ticket = NULL, lane = NULL WHERE ticket IS NOT NULL`)
		return err
	})
}
