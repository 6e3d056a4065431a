package store

import (
	"context"
	"errors"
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

// ErrTakenOver is what Write and Spend return to a handler whose replica stalled
// for so long that its job was given to another.
var ErrTakenOver = errors.New("another replica has taken this job over")

type ticketKey struct{}

// fenced returns a context whose transactions need the ticket to be alive.
func (s *Store) fenced(ctx context.Context, id int64) context.Context {
	if !s.postgres {
		return ctx
	}
	return context.WithValue(ctx, ticketKey{}, id)
}

// checkFence keeps the ticket of a fenced context from being revoked until the
// transaction ends. The lock that it takes does not hold up renewals.
func (tx *Tx) checkFence(ctx context.Context) error {
	id, fenced := ctx.Value(ticketKey{}).(int64)
	if !fenced {
		return nil
	}
	alive, err := tx.exec(ctx, `SELECT FROM river_job WHERE id = $1 FOR KEY SHARE`, id)
	if err == nil && alive == 0 {
		return ErrTakenOver
	}
	return err
}

// revokeExpired frees the jobs of PostgreSQL replicas that have died. It takes
// one at a time, so that it cannot deadlock with a transaction that wakes several.
func (s *Store) revokeExpired(ctx context.Context) error {
	for {
		freed, err := Queries{db: s.writer}.exec(ctx, `
			WITH expired AS (
				DELETE FROM river_job WHERE id = (
					SELECT id FROM river_job
					WHERE state <> 'available' AND attempted_at < now() - make_interval(secs => $1)
					LIMIT 1 FOR UPDATE SKIP LOCKED)
				RETURNING id
			)
			UPDATE work SET ticket = NULL, lane = NULL WHERE ticket IS NOT NULL AND ticket IN (SELECT id FROM expired)`,
			leaseExpiry.Seconds())
		if err != nil || freed == 0 {
			return err
		}
		s.log.Warn().Msg("taking over a job from a replica that stopped answering")
		s.bells.ringLanes()
	}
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
