package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// JobKind names what a job does, and so which Handler runs it.
type JobKind string

// Job asks for one subject to be brought up to date. Kind and Key identify it:
// it never runs twice at once, on any replica, and carries no payload.
type Job struct {
	Kind JobKind
	Key  string
	// Installation is whose share of the workers the job uses.
	Installation int64
	// Urgent jobs have workers of their own. A job stays urgent until a run succeeds.
	Urgent bool
}

// wake is a call of Wake or WakeAt, kept until the end of its transaction.
type wake struct {
	job   Job
	timed bool
	at    time.Time
}

// Wake has job run soon after the transaction commits, even if it is waiting to
// be retried. Wakes before a run starts are served by that one run; a wake
// during a run earns another.
func (tx *Tx) Wake(ctx context.Context, job Job) error {
	tx.wakes = append(tx.wakes, wake{job: job})
	return ctx.Err()
}

// WakeAt wakes job at a time on the store's clock, whether or not it runs before
// then. Only the earliest time is kept, so a handler asks for its next one.
func (tx *Tx) WakeAt(ctx context.Context, job Job, at time.Time) error {
	tx.wakes = append(tx.wakes, wake{job: job, timed: true, at: at})
	return ctx.Err()
}

// saveWakes writes the wakes last and in key order, so that on PostgreSQL two
// transactions that wake the same jobs cannot deadlock over them.
func (tx *Tx) saveWakes(ctx context.Context) error {
	slices.SortStableFunc(tx.wakes, func(a, b wake) int { return compareJobs(a.job, b.job) })
	for _, w := range tx.wakes {
		query, at := wakeNow, tx.store.clock.Now()
		if w.timed {
			query, at = wakeLater, w.at
		}
		if _, err := tx.exec(ctx, query, w.job.Kind, w.job.Key, w.job.Installation, w.job.Urgent, nanos(at)); err != nil {
			return fmt.Errorf("wake %s %s: %w", w.job.Kind, w.job.Key, err)
		}
	}
	return nil
}

const wakeNow = `
	INSERT INTO work (kind, key, installation, urgent, due_since) VALUES ($1, $2, $3, $4, $5)
	ON CONFLICT (kind, key) DO UPDATE SET
		installation = excluded.installation,
		generation = work.generation + 1,
		urgent = work.urgent OR excluded.urgent,
		due_since = COALESCE(work.due_since, excluded.due_since),
		retry_at = NULL`

const wakeLater = `
	INSERT INTO work (kind, key, installation, wake_urgent, wake_at) VALUES ($1, $2, $3, $4, $5)
	ON CONFLICT (kind, key) DO UPDATE SET
		installation = excluded.installation,
		wake_urgent = work.wake_urgent OR excluded.wake_urgent,
		wake_at = CASE WHEN work.wake_at < excluded.wake_at THEN work.wake_at ELSE excluded.wake_at END`

func compareJobs(a, b Job) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
}

// nanos is t as the queue stores it. Unlike UnixNano, it saturates instead of
// wrapping, so a date centuries away is still in the future.
func nanos(t time.Time) int64 {
	return max(0, int64(t.Sub(time.Unix(0, 0))))
}
