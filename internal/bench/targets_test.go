//go:build bench

package bench_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/sandbox"
	"heed/internal/store"
)

var (
	liveTasks = flag.Int("live", 5000, "tasks in progress in the large database")
	allTasks  = flag.Int("tasks", 100_000, "all tasks in the large database")
)

// baseline is Heed on a database that holds only the tasks under test.
type baseline struct {
	intake intake
	halt   time.Duration
}

func TestTargets(t *testing.T) {
	heading("Measure", "Probot 14", "Heed", "Target", "Result")
	var empty baseline
	t.Run("intake", func(t *testing.T) { empty.intake = measureIntake(newWorld(t)) })
	t.Run("halt", func(t *testing.T) { empty.halt = measureHalt(newWorld(t)) })
	t.Run("ten", measureTenHalts)
	t.Run("writes", func(t *testing.T) { measureWrites(newWorld(t)) })
	t.Run("large", func(t *testing.T) {
		require.NotZero(t, empty, "run intake and halt too: this is compared with them")
		w := newWorld(t)
		tasks := backlog(w.repo, *liveTasks, builder)
		w.start()
		measureQuiet(w)
		measureLarge(w, tasks, empty)
	})
}

func measureIntake(w *world) intake {
	tasks := backlog(w.repo, *liveTasks/5, builder)
	w.start()
	f := w.flood(tasks)
	// Adopting the tasks, reading the comments that the flood was made from, and the digests that follow are no part of this run.
	w.start()
	time.Sleep(5 * time.Second)
	w.start()
	results := f.onto(w.server(), w.probot())
	f.stored()
	heed, probot := results[0], results[1]
	rate := func(in intake) string {
		return fmt.Sprintf("%.0f a second, %d µs of CPU each", in.perSecond, in.cpuEach.Microseconds())
	}
	row(fmt.Sprintf("Signed everyday comments of %.0f KB, %d connections", f.payloadKB(), connections), rate(probot),
		fmt.Sprintf("%s: %.1f×", rate(heed), heed.perSecond/probot.perSecond), "2× or more", verdict(heed.perSecond >= 2*probot.perSecond))
	row("Peak memory in that run", fmt.Sprintf("%.0f MB", probot.peakMB), fmt.Sprintf("%.0f MB", heed.peakMB), "half or less", verdict(heed.peakMB <= probot.peakMB/2))
	return heed
}

func measureHalt(w *world) time.Duration {
	const target = 40 * time.Millisecond
	var fresh []*sandbox.Issue
	for i := range samples {
		w.repo.Grant(fmt.Sprint("builder", i), sandbox.Write)
		fresh = append(fresh, backlog(w.repo, 1, fmt.Sprint("builder", i))...)
	}
	tasks := slices.Collect(slices.Chunk(backlog(w.repo, 3*samples, builder), samples))
	w.start()
	w.start(countWrites)
	known := w.haltEach(w.server(), tasks[0], itsBuilder)
	uncached := w.haltEach(w.server(), fresh, itsBuilder)
	bystander := w.haltEach(w.server(), tasks[1], func(task *sandbox.Issue) string {
		login := fmt.Sprint("writer", task.Number)
		w.repo.Grant(login, sandbox.Write)
		return login
	})
	w.stop()
	probot := w.haltEach(w.probot(), tasks[2], itsBuilder)
	row("Flagged comment to halt label, GitHub 50 ms away", short(probot), short(known), "40 ms or less", verdict(known <= target))
	row("The same, from the task's builder, whose role is not cached", "", short(uncached), "40 ms or less", verdict(uncached <= target))
	row("The same, from someone else whose role is not cached", "checks no role", short(bystander), "40 ms or less", verdict(bystander <= target))
	return known
}

func measureTenHalts(t *testing.T) {
	last := func(serve func(*world) peer) time.Duration {
		w := newWorld(t)
		w.GitHub.SetLimits(sandbox.GitHubLimits)
		w.Env = append(w.Env, "HEED_WRITES_PER_MINUTE=")
		tasks := backlog(w.repo, 11, builder)
		to := serve(w)
		w.App.Hold()
		w.halt(to, builder, tasks[0]) // Each has its token before the clock starts.
		time.Sleep(apart)
		took := w.halt(to, builder, tasks[1:]...)
		if w.heed != nil {
			w.settle()
		}
		require.Zero(t, w.GitHub.Counts().Limited, "calls past GitHub's limits")
		return took
	}
	heed, probot := last(func(w *world) peer { w.start(); return w.server() }), last((*world).probot)
	row("Last of ten halts at once, default pacing", short(probot), short(heed), "a tenth or less", verdict(heed <= probot/10))
}

func measureWrites(w *world) {
	w.start("HEED_SYNC_INTERVAL=1h")
	// The first two give the labels their colours.
	w.play(true)
	w.play(false)
	stopped, typical := w.play(true), w.play(false)
	row("Writes for an everyday comment, a halt and a move", "", fmt.Sprintf("%d, %d and %d", typical.everyday.writes, stopped.halts.writes, typical.move.writes),
		"0, and at most 3", verdict(typical.everyday.writes == 0 && max(stopped.halts.writes, typical.move.writes) <= 3))
	row("A typical task, PROPOSED to DONE", "", fmt.Sprintf("%d writes, %d charged reads", typical.whole.writes, typical.whole.reads), "", "")
}

func measureQuiet(w *world) {
	const interval, watched = 10 * time.Second, 30 * time.Second
	// Polls first go over Heed's own writes of the adoption.
	w.start("HEED_SYNC_INTERVAL=2s")
	time.Sleep(store.Patience + 5*time.Second)
	w.start(fmt.Sprint("HEED_SYNC_INTERVAL=", interval))
	w.GitHub.ResetCounts()
	before := cpu(w.heed.Pid)
	time.Sleep(watched)
	share, counts := 100*float64(cpu(w.heed.Pid)-before)/float64(watched), w.GitHub.Counts()
	require.Positive(w.t, counts.NotModified, "it polled")
	row(fmt.Sprintf("Watching %d quiet tasks, a poll every %s", *liveTasks, interval), "", fmt.Sprintf("%d charged calls, %.2f%% of a core", counts.Charged, share),
		"none, and under 1%", verdict(counts.Charged == 0 && share < 1))
}

func measureLarge(w *world, live []*sandbox.Issue, empty baseline) {
	model := w.play(false).task
	f := w.flood(live[samples:])
	w.stop()
	w.age(model)

	ready := timed(func() {
		w.heed = w.Start(countWrites)
		require.True(w.t, w.readiness().Ready)
	})
	w.settle()
	in := f.onto(w.server())[0]
	halt := w.haltEach(w.server(), live[:samples], itsBuilder)
	peak := peakMB(w.t, w.heed.Pid)
	f.stored()
	size := fmt.Sprintf("%d tasks and %d observations: ", *allTasks, *allTasks*peopleEach)
	row(size+"ready", "", short(ready), "2 s or less", verdict(ready <= 2*time.Second))
	slower, later := empty.intake.perSecond/in.perSecond, float64(halt)/float64(empty.halt)
	row("The same: intake", "", fmt.Sprintf("%.0f a second: %.2f× the time", in.perSecond, slower), "within 1.5×", verdict(slower <= 1.5))
	row("The same: halt delay", "", fmt.Sprintf("%s: %.2f×", short(halt), later), "within 1.5×", verdict(later <= 1.5))
	row("The same: peak memory, digests included", "", fmt.Sprintf("%.0f MB", peak), "", "")
}

// peopleEach is how many have an everyday comment waiting on each task. Only a person's latest is kept, so each is a row.
const peopleEach = 10

// age fills the database with copies of a finished task and of its journal, dated a month back, and with everyday comments.
func (w *world) age(model *sandbox.Issue) {
	ctx := w.t.Context()
	db, err := store.Open(ctx, w.database)
	require.NoError(w.t, err)
	defer db.Close()
	key := protocol.Key{Repo: protocol.RepoID(w.repo.ID), Number: model.Number}
	thread, _, err := db.Read().Thread(ctx, key)
	require.NoError(w.t, err)
	history, err := db.Read().History(ctx, key, 0, 100)
	require.NoError(w.t, err)

	const together = 2000
	const gap = 1000 // between the sandbox's issues and the copies
	for first := 1; first <= *allTasks; first += together {
		require.NoError(w.t, db.Write(ctx, func(tx *store.Tx) (err error) {
			for n := first; n < first+together && n <= *allTasks && err == nil; n++ {
				if key.Number = n; n > *liveTasks {
					key.Number += gap
					thread.Task.Key = key
					err = tx.SaveThread(ctx, thread)
					for _, logged := range history {
						logged.Entry.Source.At = logged.Entry.Source.At.AddDate(0, -1, 0)
						err = errors.Join(err, tx.Append(ctx, key, logged.Entry, nil))
					}
				}
				for person := range peopleEach {
					by := protocol.Account{Login: fmt.Sprint("person", person)}
					err = errors.Join(err, tx.Remark(ctx, 0, key, store.Remark{By: by, Comment: protocol.CommentID(n*peopleEach + person), At: time.Now()}))
				}
			}
			return err
		}))
	}
}
