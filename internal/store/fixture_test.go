package store_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

// patience bounds waits that end at once unless the test is failing.
const patience = 40 * time.Second

const chore store.JobKind = "chore"

func job(key string) store.Job { return store.Job{Kind: chore, Key: key, Installation: 1} }

func urgent(j store.Job) store.Job {
	j.Urgent = true
	return j
}

func chores(h store.Handler) map[store.JobKind]store.Handler {
	return map[store.JobKind]store.Handler{chore: h}
}

// fixture is a store on a fake clock.
type fixture struct {
	*store.Store
	t     testing.TB
	opts  store.Options
	clock *clockwork.FakeClock
}

func newFixture(t testing.TB) *fixture { return fixtureOn(t, storetest.Options(t)) }

func fixtureOn(t testing.TB, opts store.Options) *fixture {
	// An odd instant shows up any rounding of times.
	clock := clockwork.NewFakeClockAt(time.Date(2027, 1, 2, 9, 0, 0, 123456789, time.UTC))
	opts.Clock = clock
	return &fixture{Store: storetest.Open(t, opts), t: t, opts: opts, clock: clock}
}

// another opens the same database again, on the same clock.
func (f *fixture) another() *fixture {
	return &fixture{Store: storetest.Open(f.t, f.opts), t: f.t, opts: f.opts, clock: f.clock}
}

// replicas is f and, where the engine allows one, a second replica.
func (f *fixture) replicas() []*fixture {
	if f.opts.URL == "" {
		return []*fixture{f}
	}
	return []*fixture{f, f.another()}
}

// withNotes adds a table for the test's own rows.
func (f *fixture) withNotes() *fixture {
	f.exec(`CREATE TABLE note (id BIGINT PRIMARY KEY, body TEXT)`)
	return f
}

func (f *fixture) note(ctx context.Context, id int, body string) error {
	return f.Write(ctx, func(tx *store.Tx) error { return tx.Exec(ctx, `INSERT INTO note VALUES ($1, $2)`, id, body) })
}

func (f *fixture) write(fn func(context.Context, *store.Tx) error) {
	f.t.Helper()
	ctx := f.t.Context()
	assert.NoError(f.t, f.Write(ctx, func(tx *store.Tx) error { return fn(ctx, tx) }))
}

func (f *fixture) exec(statement string) {
	f.t.Helper()
	f.write(func(ctx context.Context, tx *store.Tx) error { return tx.Exec(ctx, statement) })
}

func (f *fixture) number(query string) (n int) {
	f.t.Helper()
	assert.NoError(f.t, f.Read().Row(f.t.Context(), query).Scan(&n))
	return n
}

func (f *fixture) wake(jobs ...store.Job) {
	f.t.Helper()
	f.write(func(ctx context.Context, tx *store.Tx) error {
		for _, j := range jobs {
			if err := tx.Wake(ctx, j); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *fixture) wakeIn(j store.Job, d time.Duration) {
	f.t.Helper()
	f.write(func(ctx context.Context, tx *store.Tx) error { return tx.WakeAt(ctx, j, f.clock.Now().Add(d)) })
}

func (f *fixture) backlog() store.Backlog {
	f.t.Helper()
	backlog, err := f.Backlog(f.t.Context())
	assert.NoError(f.t, err)
	return backlog
}

// work starts the workers, until the test ends or stop is called.
func (f *fixture) work(h store.Handler) (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var done sync.WaitGroup
	done.Go(func() { assert.NoError(f.t, f.Work(ctx, chores(h))) })
	stop = func() {
		cancel()
		done.Wait()
	}
	f.t.Cleanup(stop)
	return stop
}

func (f *fixture) await(what string, holds func() bool) {
	f.t.Helper()
	require.Eventually(f.t, holds, patience, time.Millisecond, what)
}

func (f *fixture) awaitIdle() {
	f.t.Helper()
	f.await("the queue goes idle", func() bool { return f.backlog().Due == 0 })
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.FailNow(t, "nothing was received")
	}
	return value
}
