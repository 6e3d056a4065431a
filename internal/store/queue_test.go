package store_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
)

// drain runs h until nothing is due, and returns the jobs that it ran.
type drain func(h store.Handler) []store.Job

func succeed(context.Context, store.Job) error { return nil }

// underStepAndWork holds both ways of running jobs to the same rules.
func underStepAndWork(t *testing.T, test func(*testing.T, *fixture, drain)) {
	t.Parallel()
	runners := map[string]func(*fixture, store.Handler){
		"Step": func(f *fixture, h store.Handler) {
			for ran := true; ran; {
				var err error
				ran, err = f.Step(f.t.Context(), chores(h), nil)
				require.NoError(f.t, err)
			}
		},
		"Work": func(f *fixture, h store.Handler) {
			stop := f.work(h)
			f.awaitIdle()
			stop()
		},
	}
	for name, runner := range runners {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			test(t, f, func(h store.Handler) (ran []store.Job) {
				var mu sync.Mutex
				runner(f, func(ctx context.Context, j store.Job) error {
					mu.Lock()
					defer mu.Unlock()
					ran = append(ran, j)
					return h(ctx, j)
				})
				return ran
			})
		})
	}
}

func TestWakesCoalesceAndLeaveNothingBehind(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.wake(job("a"), job("b"), job("a"))
		f.wake(urgent(job("b")))
		f.wake(job("b"))
		assert.ElementsMatch(t, []store.Job{job("a"), urgent(job("b"))}, drain(succeed))
		assert.Zero(t, f.number(`SELECT COUNT(*) FROM work`))
		assert.Zero(t, f.number(`SELECT COUNT(*) FROM river_job`))
	})
}

func TestWakeDuringARunEarnsAnother(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		for _, first := range []error{nil, errors.New("broken"), store.WaitUntil(f.clock.Now().Add(time.Hour))} {
			f.wake(job("a"))
			runs := 0
			drain(func(_ context.Context, j store.Job) error {
				if runs++; runs > 1 {
					return nil
				}
				f.wake(j)
				return first
			})
			assert.Equal(t, 2, runs, "after %v", first)
			assert.Zero(t, f.backlog())
		}
	})
}

func TestWakeAtKeepsTheEarliestTimeThroughOtherRuns(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.wakeIn(job("a"), 2*time.Hour)
		f.wakeIn(urgent(job("a")), time.Hour)
		f.wakeIn(job("a"), 3*time.Hour)
		f.wake(job("a"))
		assert.Equal(t, []store.Job{job("a")}, drain(succeed))

		f.clock.Advance(time.Hour - time.Nanosecond)
		assert.Empty(t, drain(succeed))
		f.clock.Advance(time.Nanosecond)
		assert.Equal(t, []store.Job{urgent(job("a"))}, drain(succeed))
		assert.Zero(t, f.backlog())
	})
}

func TestHandlerSetsItsNextTime(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.wakeIn(job("a"), time.Hour)
		for range 3 {
			f.clock.Advance(time.Hour)
			assert.Len(t, drain(func(_ context.Context, j store.Job) error {
				f.wakeIn(j, time.Hour)
				return nil
			}), 1)
		}
	})
}

func TestWakeAtTakesAnyDate(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.write(func(ctx context.Context, tx *store.Tx) error {
			return errors.Join(
				tx.WakeAt(ctx, job("long ago"), time.Time{}),
				tx.WakeAt(ctx, job("far off"), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)))
		})
		assert.Equal(t, []store.Job{job("long ago")}, drain(succeed))
	})
}

func TestWaitUntilIsNoFailureAndAWakeCutsItShort(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		wait := func(context.Context, store.Job) error {
			return fmt.Errorf("rate limit: %w", store.WaitUntil(f.clock.Now().Add(time.Minute)))
		}
		f.wake(urgent(job("a")))
		assert.Len(t, drain(wait), 1)
		assert.Equal(t, store.Backlog{NextDue: f.clock.Now().Add(time.Minute)}, f.backlog())

		f.clock.Advance(time.Minute)
		assert.Equal(t, []store.Job{urgent(job("a"))}, drain(wait))

		f.wake(job("a"))
		assert.Len(t, drain(succeed), 1)
		assert.Zero(t, f.backlog())
	})
}

func TestErrorsAndPanicsBackOffWithoutGivingUp(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.wake(job("a"))
		for i, seconds := range []time.Duration{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300} {
			require.Len(t, drain(func(context.Context, store.Job) error {
				if i%2 == 0 {
					panic("broken")
				}
				return errors.New("broken")
			}), 1)
			delay := seconds * time.Second
			require.Equal(t, store.Backlog{Failing: 1, NextDue: f.clock.Now().Add(delay)}, f.backlog())
			f.clock.Advance(delay)
		}
		assert.Len(t, drain(succeed), 1)
		assert.Zero(t, f.backlog())
	})
}

func TestJobWithoutAHandlerIsKept(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.wake(store.Job{Kind: "unknown"})
		assert.Empty(t, drain(succeed))
		assert.Equal(t, 1, f.backlog().Failing)
	})
}

func TestStepRunsThePickedJob(t *testing.T) {
	f := newFixture(t)
	f.wake(job("b"), job("c"))
	f.wake(job("a"), job("B"), urgent(job("z")))
	var order []string
	note := func(_ context.Context, j store.Job) error {
		order = append(order, j.Key)
		return nil
	}
	for range 6 {
		_, err := f.Step(t.Context(), chores(note), func(n int) int { return n - 1 })
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"c", "b", "a", "B", "z"}, order)
}

func TestBacklogCountsEachDueJobOnce(t *testing.T) {
	f := newFixture(t)
	f.wake(job("a"))
	f.wakeIn(job("a"), time.Minute)
	f.wakeIn(job("b"), time.Minute)
	f.wakeIn(job("c"), 2*time.Hour)
	f.clock.Advance(time.Hour)
	backlog := f.backlog()
	assert.Equal(t, 2, backlog.Due)
	assert.Equal(t, time.Hour, backlog.OldestDue)
}
