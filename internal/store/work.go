package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

// drainTimeout is how long running handlers get to finish when Work is stopped.
const drainTimeout = 10 * time.Second

// worker runs the queue. The work table says what is wanted; a dispatcher for
// each lane turns due rows into tickets, and River runs those.
type worker struct {
	*Store
	handlers  map[JobKind]Handler
	announcer announcer
	client    *river.Client[*sql.Tx]
}

// Work runs jobs until ctx ends. It then gives running handlers ten seconds to
// finish, cancels the rest, which stay due, and returns nil once all have
// returned. A Store runs one Work at a time.
func (s *Store) Work(ctx context.Context, handlers map[JobKind]Handler) error {
	w := &worker{Store: s, handlers: handlers, announcer: announcer{Driver: s.river, lanes: make(chan string)}}
	if err := w.start(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	var loops sync.WaitGroup
	loops.Go(func() { s.keepTime(ctx) })
	loops.Go(func() {
		s.whenRung(ctx, s.bells.normal, func() error { return w.dispatch(ctx, normalLane) })
	})
	loops.Go(func() {
		s.whenRung(ctx, s.bells.urgent, func() error { return w.dispatch(ctx, urgentLane) })
	})
	if s.postgres {
		loops.Go(func() { s.whenRung(ctx, nil, func() error { return s.revokeExpired(ctx) }) })
	}
	loops.Wait()
	if w.client == nil {
		return nil
	}
	return w.client.Stop(context.WithoutCancel(ctx))
}

func (w *worker) start(ctx context.Context) (err error) {
	if !w.postgres {
		if err := w.revokeAll(ctx); err != nil {
			return err
		}
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(w.redeem))
	w.client, err = river.NewClient(w.announcer, &river.Config{
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			urgentLane.name: {MaxWorkers: laneWorkers},
			normalLane.name: {MaxWorkers: laneWorkers},
		},
		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: pollInterval,
		JobTimeout:        -1, // the handler has one; recording its outcome must not
		SoftStopTimeout:   w.drain,
		Logger:            w.riverLog(),
		// The leader would schedule, rescue and clean up. Tickets are never
		// scheduled or left behind, and leases rescue them sooner.
		LeaderElectionDisabled: true,
	})
	if err != nil {
		return err
	}
	return w.client.Start(ctx)
}

// redeem runs the job that a ticket is for. It never fails, because retries
// belong to the work table and its clock.
func (w *worker) redeem(ctx context.Context, t *river.Job[ticket]) error {
	if w.postgres {
		var release func()
		ctx, release = w.lease(ctx, t.ID)
		defer release()
	}
	var runs []run
	w.insist(ctx, func(ctx context.Context) (err error) {
		runs, err = all(ctx, w.Read(), scanRun, selectRuns+`WHERE kind = $1 AND key = $2 AND ticket = $3`,
			t.Args.JobKind, t.Args.Key, t.ID)
		return err
	})
	if len(runs) == 0 {
		return nil // revoked already, or soon to be
	}
	result := w.attempt(w.fenced(ctx, t.ID), w.handlers, runs[0])
	w.insist(ctx, func(ctx context.Context) error { return w.settle(ctx, runs[0], result) })
	w.bells.ringLanes()
	if result.retryAt.Valid {
		w.bells.timers.ring()
	}
	return nil
}

// insist repeats a step until the database takes it or ctx ends. It tries once
// even if ctx has ended, so that a run cut short is still recorded.
func (s *Store) insist(ctx context.Context, step func(context.Context) error) {
	for {
		stepCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		err := step(stepCtx)
		cancel()
		if err == nil {
			return
		}
		s.log.Error().Err(err).Msg("the queue cannot use the database")
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return
		}
	}
}
