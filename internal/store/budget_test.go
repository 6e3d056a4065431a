package store_test

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
)

var githubPace = store.Pace{PerMinute: 80, PerHour: 500}

func (f *fixture) spend(installation int64, isUrgent bool, pace store.Pace) (wait time.Time) {
	wait, err := f.Spend(f.t.Context(), installation, isUrgent, pace)
	assert.NoError(f.t, err)
	return wait
}

func TestRacingReplicasShareOneBudgetWithAReserve(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	replicas := f.replicas()
	granted := func(installation int64, isUrgent bool) int {
		var n atomic.Int32
		var wg sync.WaitGroup
		for i := range 100 {
			wg.Go(func() {
				if replicas[i%len(replicas)].spend(installation, isUrgent, githubPace).IsZero() {
					n.Add(1)
				}
			})
		}
		wg.Wait()
		return int(n.Load())
	}
	assert.Equal(t, 64, granted(1, false))
	assert.Equal(t, 16, granted(1, true))
	assert.Equal(t, 80, granted(2, true))
}

func TestBudgetHoldsOnEverySlidingWindowAndWastesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	random := rand.New(rand.NewPCG(1, 2))
	var writes []time.Time
	within := func(window time.Duration, at time.Time) (n int) {
		for _, write := range writes {
			if at.Sub(write) < window {
				n++
			}
		}
		return n
	}
	fits := func(isUrgent bool, at time.Time) bool {
		if isUrgent {
			return within(time.Minute, at) < 80 && within(time.Hour, at) < 500
		}
		return within(time.Minute, at) < 64 && within(time.Hour, at) < 400
	}
	for len(writes) < 1100 {
		f.clock.Advance(time.Duration(random.Int64N(int64(500 * time.Millisecond))))
		isUrgent := random.IntN(3) > 0
		wait := f.spend(1, isUrgent, githubPace)
		require.Equal(t, fits(isUrgent, f.clock.Now()), wait.IsZero())
		if wait.IsZero() {
			writes = append(writes, f.clock.Now())
			continue
		}
		require.True(t, fits(isUrgent, wait))
		require.False(t, fits(isUrgent, wait.Add(-time.Nanosecond)))
		if isUrgent {
			f.clock.Advance(f.clock.Until(wait))
		}
	}
	assert.LessOrEqual(t, f.number(`SELECT COUNT(*) FROM spent`), 500)
}

func TestBudgetOutlivesARestart(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	slow := store.Pace{PerMinute: 1}
	assert.Zero(t, f.spend(1, false, slow))
	require.NoError(t, f.Close())
	f = f.another()
	assert.Equal(t, f.clock.Now().Add(time.Minute), f.spend(1, false, slow))
	assert.Zero(t, f.spend(1, false, store.Pace{}), "pacing is off")
}
