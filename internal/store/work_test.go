package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestRacingWakesAreNeverLostAndRunsNeverOverlap(t *testing.T) {
	t.Parallel()
	const subjects, wakers, wakesEach = 40, 8, 60
	var complaints bytes.Buffer
	opts := storetest.Options(t)
	opts.Log = zerolog.New(zerolog.SyncWriter(&complaints))
	f := fixtureOn(t, opts).withNotes()
	replicas := f.replicas()

	var running, seen [subjects]atomic.Int64
	count := func(subject int) int64 {
		return int64(f.number(fmt.Sprintf(`SELECT COUNT(*) FROM note WHERE body = '%d'`, subject)))
	}
	var stops []func()
	for _, r := range replicas {
		stops = append(stops, r.work(func(_ context.Context, j store.Job) error {
			subject, _ := strconv.Atoi(j.Key)
			assert.EqualValues(t, 1, running[subject].Add(1), "runs of %d at once", subject)
			defer running[subject].Add(-1)
			seen[subject].Store(count(subject))
			time.Sleep(2 * time.Millisecond) // room for a wake between the read and the end of the run
			return nil
		}))
	}
	var wg sync.WaitGroup
	for w := range wakers {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w)))
			for i := range wakesEach {
				// The wakers move through the subjects together, so that each one's last wake is in a race.
				j := job(strconv.Itoa(i * subjects / wakesEach))
				j.Urgent = random.IntN(4) == 0
				replicas[w%len(replicas)].write(func(ctx context.Context, tx *store.Tx) error {
					return errors.Join(tx.Exec(ctx, `INSERT INTO note VALUES ($1, $2)`, w*wakesEach+i, j.Key), tx.Wake(ctx, j))
				})
				time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
			}
		})
	}
	wg.Wait()
	f.awaitIdle()
	for subject := range subjects {
		assert.Equal(t, count(subject), seen[subject].Load(), "subject %d", subject)
	}
	for _, stop := range stops {
		stop()
	}
	assert.Empty(t, complaints.String())
}

func TestTimersAndRetriesFollowTheClockWhileWorking(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	start := f.clock.Now()
	ranAfter := make(chan time.Duration, 8)
	f.work(func(context.Context, store.Job) error {
		ranAfter <- f.clock.Since(start)
		return errors.New("broken")
	})
	f.wakeIn(job("a"), 48*time.Hour)
	for _, step := range []time.Duration{48 * time.Hour, time.Second, 2 * time.Second} {
		f.awaitIdle()
		f.clock.Advance(step)
		assert.Equal(t, f.clock.Since(start), receive(t, ranAfter))
	}
}

// crowd has an installation hang in more jobs than it may run at once.
func crowd(installation int64, isUrgent bool) (jobs []store.Job) {
	for i := range 40 {
		jobs = append(jobs, store.Job{Kind: chore, Key: fmt.Sprint("hang ", installation, isUrgent, i), Installation: installation, Urgent: isUrgent})
	}
	return jobs
}

func TestHangingJobsDelayNoOtherLaneOrInstallation(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var hanging atomic.Int32
	release, ran := make(chan struct{}), make(chan store.Job, 1)
	f.work(func(_ context.Context, j store.Job) error {
		if j.Key == "quick" {
			ran <- j
			return nil
		}
		hanging.Add(1)
		<-release
		return nil
	})
	free := sync.OnceFunc(func() { close(release) })
	defer free()
	for installation := range int64(10) {
		f.wake(crowd(installation, false)...)
	}
	f.wake(crowd(0, true)...)
	const shares = 10*8 + 16
	f.await("every share is in use", func() bool { return hanging.Load() == shares })

	for _, j := range []store.Job{
		urgent(job("quick")), // behind 40 ordinary jobs of its own installation
		{Kind: chore, Key: "quick", Installation: 99},
	} {
		f.wake(j)
		assert.Equal(t, j, receive(t, ran))
		f.await("the run is recorded", func() bool { return f.number(`SELECT COUNT(*) FROM work WHERE key = 'quick'`) == 0 })
	}
	assert.EqualValues(t, shares, hanging.Load())

	waiting := urgent(crowd(1, false)[39])
	f.wake(waiting)
	f.await("a waiting job that turns urgent starts", func() bool { return hanging.Load() == shares+1 })

	free()
	f.awaitIdle()
	assert.EqualValues(t, 11*40, hanging.Load())
}

func TestFailingJobsDelayNoOtherInstallation(t *testing.T) {
	underStepAndWork(t, func(t *testing.T, f *fixture, drain drain) {
		f.wake(crowd(2, true)...)
		f.wake(job("sound"))
		ran := drain(func(_ context.Context, j store.Job) error {
			if j.Installation == 2 {
				return errors.New("broken")
			}
			return nil
		})
		assert.Contains(t, ran, job("sound"))
		assert.Equal(t, store.Backlog{Failing: 40, NextDue: f.clock.Now().Add(time.Second)}, f.backlog())
	})
}

func TestStopLetsARunningJobFinish(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withNotes()
	started := make(chan struct{})
	stop := f.work(func(ctx context.Context, _ store.Job) error {
		close(started)
		time.Sleep(100 * time.Millisecond)
		return f.note(ctx, 1, "finished")
	})
	f.wake(job("a"))
	receive(t, started)
	stop()
	assert.Equal(t, 1, f.number(`SELECT COUNT(*) FROM note`))
	assert.Zero(t, f.backlog())
}

func TestStopCancelsAJobThatHangsAndKeepsItDue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.SetDrainTimeout(10 * time.Millisecond)
	started := make(chan struct{})
	stop := f.work(func(ctx context.Context, _ store.Job) error {
		close(started)
		<-ctx.Done()
		return ctx.Err()
	})
	f.wake(job("a"))
	receive(t, started)
	stop()
	assert.Equal(t, store.Backlog{Due: 1, NextDue: f.clock.Now()}, f.backlog())

	f.work(succeed)
	f.awaitIdle()
}

func TestStalledReplicaIsFenced(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withNotes()
	if f.opts.URL == "" {
		t.Skip("only PostgreSQL has replicas")
	}
	stalled, resume, finish := make(chan context.Context), make(chan struct{}), make(chan struct{})
	var runs atomic.Int32
	handler := func(ctx context.Context, _ store.Job) error {
		if runs.Add(1) == 1 {
			stalled <- ctx
			<-resume
			return nil
		}
		<-finish
		return f.note(ctx, 2, "successor")
	}
	f.work(handler)
	f.wake(job("a"))
	ctx := receive(t, stalled)
	require.NoError(t, f.note(ctx, 1, "in time"))

	f.another().work(handler)
	first := f.number(`SELECT ticket FROM work`)
	f.await("the job is taken over", func() bool {
		f.exec(fmt.Sprint(`UPDATE river_job SET attempted_at = now() - interval '1 minute' WHERE id = `, first))
		return runs.Load() == 2
	})

	// A process that thaws acts before it notices that its context has ended.
	unaware := context.WithoutCancel(ctx)
	assert.ErrorIs(t, f.note(unaware, 3, "too late"), store.ErrTakenOver)
	_, err := f.Spend(unaware, 1, true, githubPace)
	assert.ErrorIs(t, err, store.ErrTakenOver)
	receive(t, ctx.Done())

	close(resume)
	assert.Never(t, func() bool { return f.backlog().Due == 0 }, 200*time.Millisecond, 20*time.Millisecond,
		"the stalled run's success must not count")
	close(finish)
	f.awaitIdle()
	assert.Equal(t, 1+2, f.number(`SELECT SUM(id) FROM note`))
}

func TestQueueOutlivesTheLossOfItsConnections(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	if f.opts.URL == "" {
		t.Skip("only PostgreSQL has connections to lose")
	}
	name := fmt.Sprint("replica", rand.Uint64())
	opts := f.opts
	opts.URL += "&application_name=" + name
	var runs atomic.Int32
	f.wake(job("a"))
	fixtureOn(t, opts).work(func(_ context.Context, j store.Job) error {
		if runs.Add(1) == 1 {
			assert.Positive(t, f.number(`SELECT COUNT(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE application_name = '`+name+`'`))
			f.wake(j)
		}
		return nil
	})
	f.awaitIdle()
	assert.EqualValues(t, 2, runs.Load())
}
