package store

import (
	"context"
	"database/sql"
	"time"
)

// timerBatch bounds how long timers hold the writer when many have passed at once.
const timerBatch = 200

// lockedTimerPause keeps a replica from spinning on rows that another has locked.
const lockedTimerPause = 10 * time.Millisecond

// firstTimer selects the earliest wake_at or retry_at.
const firstTimer = `
	SELECT MIN(at) FROM (
		SELECT MIN(wake_at) AS at FROM work WHERE wake_at IS NOT NULL
		UNION ALL
		SELECT MIN(retry_at) FROM work WHERE retry_at IS NOT NULL
	) AS timers`

// keepTime fires timers as the store's clock reaches them, and sleeps between.
func (s *Store) keepTime(ctx context.Context) {
	alarm := s.clock.AfterFunc(time.Hour, s.bells.timers.ring)
	defer alarm.Stop()
	s.whenRung(ctx, s.bells.timers, func() error {
		next, err := s.fireTimers(ctx)
		if err != nil || next.IsZero() {
			return err
		}
		alarm.Reset(s.clock.Until(next))
		if !s.clock.Now().Before(next) {
			s.bells.timers.ring() // the clock jumped while the alarm was being set
		}
		return nil
	})
}

// fireTimers makes due every job whose time has come. It returns the time of
// the next one, or zero if none is waiting.
func (s *Store) fireTimers(ctx context.Context) (time.Time, error) {
	for {
		var first sql.NullInt64
		if err := s.Read().row(ctx, firstTimer).Scan(&first); err != nil || !first.Valid {
			return time.Time{}, err
		}
		now := nanos(s.clock.Now())
		if first.Int64 > now {
			return time.Unix(0, first.Int64), nil
		}
		var fired int64
		err := s.transact(ctx, func(tx *Tx) (err error) {
			fired, err = tx.fireTimerBatch(ctx, now)
			return err
		})
		if err != nil {
			return time.Time{}, err
		}
		if fired == 0 {
			time.Sleep(lockedTimerPause)
		}
		s.bells.ringLanes()
	}
}

func (tx *Tx) fireTimerBatch(ctx context.Context, now int64) (int64, error) {
	woken, err := tx.exec(ctx, `
		UPDATE work SET
			generation = generation + 1, due_since = COALESCE(due_since, wake_at), urgent = urgent OR wake_urgent,
			wake_at = NULL, wake_urgent = FALSE, retry_at = NULL
		WHERE (kind, key) IN (SELECT kind, key FROM work WHERE wake_at <= $1 ORDER BY wake_at LIMIT $2`+tx.skipLocked()+`)`,
		now, timerBatch)
	if err != nil {
		return 0, err
	}
	retried, err := tx.exec(ctx, `
		UPDATE work SET due_since = retry_at, retry_at = NULL
		WHERE (kind, key) IN (SELECT kind, key FROM work WHERE retry_at <= $1 ORDER BY retry_at LIMIT $2`+tx.skipLocked()+`)`,
		now, timerBatch)
	return woken + retried, err
}
