//go:build unix

package store_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

// flood writes single rows from 64 goroutines for as long as more allows.
func flood(f *fixture, more func(id int) bool) {
	var last atomic.Int64
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			for id := int(last.Add(1)); more(id); id = int(last.Add(1)) {
				assert.NoError(f.t, f.note(context.Background(), id, "who commented, and when"))
			}
		})
	}
	wg.Wait()
}

func BenchmarkDurableWrites(b *testing.B) {
	f := newFixture(b).withNotes()
	b.ResetTimer()
	flood(f, func(id int) bool { return id <= b.N })
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
}

// BenchmarkWakeToHandler times an urgent job from the end of the function given
// to Write, so with the commit and its fsync, to the start of its handler.
func BenchmarkWakeToHandler(b *testing.B) {
	for _, load := range []string{"quiet", "flooded"} {
		b.Run(load, func(b *testing.B) {
			f := newFixture(b).withNotes()
			started := make(chan time.Time, 1)
			f.work(func(context.Context, store.Job) error {
				started <- time.Now()
				return nil
			})
			var over atomic.Bool
			var wg sync.WaitGroup
			defer wg.Wait()
			defer over.Store(true)
			wg.Go(func() { flood(f, func(int) bool { return load == "flooded" && !over.Load() }) })

			var delays []time.Duration
			for b.Loop() {
				var written time.Time
				f.write(func(ctx context.Context, tx *store.Tx) error {
					written = time.Now()
					return tx.Wake(ctx, urgent(job(strconv.Itoa(len(delays)))))
				})
				delays = append(delays, receive(b, started).Sub(written))
			}
			slices.Sort(delays)
			b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

func BenchmarkIdleWith5000Timers(b *testing.B) {
	f := newFixture(b)
	f.write(func(ctx context.Context, tx *store.Tx) error {
		for i := range 5000 {
			require.NoError(b, tx.WakeAt(ctx, job(strconv.Itoa(i)), f.clock.Now().Add(time.Hour)))
		}
		return nil
	})
	f.work(succeed)
	time.Sleep(time.Second)
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	var cpu time.Duration
	for b.Loop() {
		before := used()
		time.Sleep(10 * time.Second)
		cpu += used() - before
	}
	b.ReportMetric(100*cpu.Seconds()/b.Elapsed().Seconds(), "%core")
}

func BenchmarkFreshTestDatabase(b *testing.B) {
	storetest.Options(b) // the first pays for the template
	for b.Loop() {
		s, err := store.Open(b.Context(), storetest.Options(b))
		require.NoError(b, err)
		require.NoError(b, s.Close())
	}
}
