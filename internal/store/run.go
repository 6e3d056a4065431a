package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

const (
	// runTimeout ends the context of a handler that hangs.
	runTimeout = 5 * time.Minute

	firstBackoff = time.Second
	maxBackoff   = 5 * time.Minute
)

// Handler does a job. It may be run again after a crash, so it must be safe to
// repeat. After an error or a panic the job is retried without end, at
// intervals that double from a second to five minutes.
type Handler func(ctx context.Context, job Job) error

// WaitUntil is what a Handler returns to be run again at t, or at an earlier
// wake, without counting as a failure. It may be wrapped.
func WaitUntil(t time.Time) error { return waitError{until: t} }

type waitError struct{ until time.Time }

func (w waitError) Error() string { return "waiting until " + w.until.UTC().Format(time.RFC3339) }

// run is a row of work as it stood just before its handler started.
type run struct {
	Job
	generation int64
	failures   int
	ticket     int64 // 0 for none
}

const selectRuns = `SELECT kind, key, installation, urgent, generation, failures, COALESCE(ticket, 0) FROM work `

func scanRun(rows *sql.Rows) (r run, err error) {
	err = rows.Scan(&r.Kind, &r.Key, &r.Installation, &r.Urgent, &r.generation, &r.failures, &r.ticket)
	return r, err
}

// outcome is what a run leaves behind. The zero value is success.
type outcome struct {
	retryAt  sql.Null[int64]
	failures int
}

// Step runs one due job on the calling goroutine, in place of Work, and reports
// whether there was one. Of the n due jobs, urgent ones first and then by kind
// and key, it runs number pick(n), or the first if pick is nil. A handler's error
// is logged and retried as under Work; the error returned is the store's own.
// A Step that is held up keeps later ones from running its job.
func (s *Store) Step(ctx context.Context, handlers map[JobKind]Handler, pick func(n int) int) (ran bool, err error) {
	if _, err := s.fireTimers(ctx); err != nil {
		return false, err
	}
	due, err := all(ctx, s.Read(), scanRun, selectRuns+`WHERE due_since IS NOT NULL`)
	due = slices.DeleteFunc(due, func(r run) bool {
		_, running := s.stepping.Load(Job{Kind: r.Kind, Key: r.Key})
		return running
	})
	if err != nil || len(due) == 0 {
		return false, err
	}
	// Sorted here because the engines collate differently.
	slices.SortFunc(due, func(a, b run) int {
		switch {
		case a.Urgent == b.Urgent:
			return compareJobs(a.Job, b.Job)
		case a.Urgent:
			return -1
		default:
			return 1
		}
	})
	chosen := due[0]
	if pick != nil {
		chosen = due[pick(len(due))]
	}
	id := Job{Kind: chosen.Kind, Key: chosen.Key}
	s.stepping.Store(id, nil)
	defer s.stepping.Delete(id)
	result := s.attempt(ctx, handlers, chosen)
	return true, s.settle(context.WithoutCancel(ctx), chosen, result)
}

// attempt calls the job's handler and decides when, if ever, to call it again.
func (s *Store) attempt(ctx context.Context, handlers map[JobKind]Handler, r run) outcome {
	err := call(ctx, handlers[r.Kind], r.Job)
	if err == nil {
		return outcome{}
	}
	retry := func(at time.Time, failures int) outcome {
		return outcome{retryAt: sql.Null[int64]{V: nanos(at), Valid: true}, failures: failures}
	}
	if wait, ok := errors.AsType[waitError](err); ok {
		return retry(wait.until, r.failures)
	}
	if ctx.Err() != nil {
		return retry(s.clock.Now(), r.failures) // stopped from outside, through no fault of the job
	}
	delay := backoff(r.failures)
	s.log.Warn().Err(err).Str("kind", string(r.Kind)).Str("key", r.Key).Int64("installation", r.Installation).
		Int("failures", r.failures+1).Stringer("retry_in", delay).Msg("job failed")
	return retry(s.clock.Now().Add(delay), r.failures+1)
}

func call(ctx context.Context, handler Handler, job Job) (err error) {
	if handler == nil {
		return errors.New("no handler for this kind of job")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	return handler(ctx, job)
}

func backoff(earlierFailures int) time.Duration {
	const overflowGuard = 20
	return min(firstBackoff<<min(earlierFailures, overflowGuard), maxBackoff)
}

// settle records the outcome of a run and spends its ticket. Checking the
// generation in the same transaction is what keeps a wake from being lost.
func (s *Store) settle(ctx context.Context, r run, result outcome) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.dropTicket(ctx, r.ticket); err != nil {
			return err
		}
		var woken, timed bool
		err := tx.row(ctx, `
			SELECT generation <> $3, wake_at IS NOT NULL FROM work
			WHERE kind = $1 AND key = $2 AND COALESCE(ticket, 0) = $4`+tx.forUpdate(),
			r.Kind, r.Key, r.generation, r.ticket).Scan(&woken, &timed)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return nil // another replica has taken the job over
		case err != nil:
			return err
		case woken:
			_, err = tx.exec(ctx, `
				UPDATE work SET ticket = NULL, lane = NULL, due_since = $3, failures = $4 WHERE kind = $1 AND key = $2`,
				r.Kind, r.Key, nanos(s.clock.Now()), result.failures)
		case timed || result.retryAt.Valid:
			_, err = tx.exec(ctx, `
				UPDATE work SET ticket = NULL, lane = NULL, due_since = NULL, retry_at = $3, failures = $4, urgent = $5
				WHERE kind = $1 AND key = $2`,
				r.Kind, r.Key, result.retryAt, result.failures, r.Urgent && result.retryAt.Valid)
		default:
			_, err = tx.exec(ctx, `DELETE FROM work WHERE kind = $1 AND key = $2`, r.Kind, r.Key)
		}
		return err
	})
}
