package store

import (
	"context"
	"database/sql"
	"time"
)

// Backlog is the state of the queue at one moment, over all replicas.
type Backlog struct {
	// Due counts the jobs that are running or whose time has come. Zero means idle.
	Due int
	// OldestDue is for how long the first of them has been due.
	OldestDue time.Duration
	// Failing counts the jobs that have failed and not succeeded since.
	Failing int
	// NextDue is the earliest time that a job waits for, or zero if none waits.
	NextDue time.Time
}

// Backlog measures the queue.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	var (
		backlog      Backlog
		oldest, next sql.NullInt64
		now          = nanos(s.clock.Now())
	)
	err := s.Read().row(ctx, `
		SELECT COUNT(*), MIN(since), (SELECT COUNT(*) FROM work WHERE failures > 0), (`+firstTimer+`)
		FROM (
			SELECT MIN(since) AS since FROM (
				SELECT kind, key, due_since AS since FROM work WHERE due_since IS NOT NULL
				UNION ALL SELECT kind, key, wake_at FROM work WHERE wake_at <= $1
				UNION ALL SELECT kind, key, retry_at FROM work WHERE retry_at <= $1
			) AS reasons GROUP BY kind, key
		) AS due`, now).Scan(&backlog.Due, &oldest, &backlog.Failing, &next)
	if oldest.Valid {
		backlog.OldestDue = time.Duration(max(0, now-oldest.Int64))
	}
	if next.Valid {
		backlog.NextDue = time.Unix(0, next.Int64).UTC()
	}
	return backlog, err
}
