package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Pace limits an installation's writes in any minute and in any hour. Zero
// turns a limit off.
type Pace struct{ PerMinute, PerHour int }

// Spend takes one write from an installation's budget, which replicas share and
// restarts keep. It returns the zero time if the write may go ahead. Otherwise
// it takes nothing, and returns when to ask again. Only urgent writes may use
// the last fifth of each limit.
func (s *Store) Spend(ctx context.Context, installation int64, urgent bool, limit Pace) (wait time.Time, err error) {
	if limit == (Pace{}) {
		return time.Time{}, nil
	}
	if !urgent {
		limit = Pace{PerMinute: lessReserve(limit.PerMinute), PerHour: lessReserve(limit.PerHour)}
	}
	err = s.transact(ctx, func(tx *Tx) error {
		if err := tx.lock(ctx, fmt.Sprint("spend ", installation)); err != nil {
			return err
		}
		minute, err := tx.roomAt(ctx, installation, limit.PerMinute, time.Minute)
		if err != nil {
			return err
		}
		hour, err := tx.roomAt(ctx, installation, limit.PerHour, time.Hour)
		if err != nil {
			return err
		}
		now := nanos(s.clock.Now())
		if room := max(minute, hour); room > now {
			wait = time.Unix(0, room).UTC()
			return nil
		}
		if _, err := tx.exec(ctx, `DELETE FROM spent WHERE installation = $1 AND at <= $2`, installation, now-int64(time.Hour)); err != nil {
			return err
		}
		_, err = tx.exec(ctx, `INSERT INTO spent (installation, at) VALUES ($1, $2)`, installation, now)
		return err
	})
	if err != nil {
		return time.Time{}, fmt.Errorf("spend the write budget: %w", err)
	}
	return wait, nil
}

// lessReserve is four fifths of a limit, but never turns it off.
func lessReserve(limit int) int {
	return max(limit*4/5, min(limit, 1))
}

// roomAt returns from when a window holds fewer than limit writes: when the
// limit-th most recent one leaves it.
func (tx *Tx) roomAt(ctx context.Context, installation int64, limit int, window time.Duration) (int64, error) {
	if limit <= 0 {
		return 0, nil
	}
	var at int64
	err := tx.row(ctx, `SELECT at FROM spent WHERE installation = $1 ORDER BY at DESC LIMIT 1 OFFSET $2`,
		installation, limit-1).Scan(&at)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return at + int64(window), err
}
