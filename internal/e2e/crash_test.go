//go:build slow

package e2e_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"heed/internal/e2e"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

// killInBurst posts a contradiction on each task, and kills a process at the worst
// moment: a third of the receipts are on GitHub, and it has not heard of the last.
func (w team) killInBurst(heed *e2e.Process, tasks []*sandbox.Issue) {
	var receipts atomic.Int32
	defer w.GitHub.Observe(func(e sandbox.Exchange) {
		if postsComment(e.Call) && int(receipts.Add(1)) == len(tasks)/3 {
			heed.Kill()
		}
	})()
	most := len(tasks) * 3 / 4
	for _, task := range tasks[:most] {
		contradict(task)
	}
	w.await(soon, "the process is killed", heed.Ended)
	for _, task := range tasks[most:] {
		contradict(task)
	}
}

func TestAKilledServerResumesWithEveryHaltAndRepeatsNothing(t *testing.T) {
	w := newTeam(t, storetest.SQLite(t))
	heed := w.Start()
	tasks := w.tasks(40)
	w.killInBurst(heed, tasks)
	assert.False(t, each(tasks, isHalted)(), "the kill left work undone")

	began := time.Now()
	heed = w.Start()
	w.await(5*time.Second-time.Since(began), "each task is halted", each(tasks, isHalted))
	t.Log("every halt showed", time.Since(began), "after the restart")
	w.toldOnce(heed, tasks)
	t.Log("every receipt showed after", time.Since(began))
}

func replicas(t *testing.T) (w team, first, second *e2e.Process) {
	database := storetest.Options(t)
	if database.URL == "" {
		t.Skip("replicas need PostgreSQL: run this under .ci/postgres")
	}
	w = newTeam(t, database)
	return w, w.Start(), w.Start()
}

func TestAReplicaFinishesTheWorkOfOneThatWasKilled(t *testing.T) {
	w, doomed, survivor := replicas(t)
	tasks := w.tasks(40)
	// Slow calls make sure that both replicas hold jobs at the kill.
	w.GitHub.SetLatency(25 * time.Millisecond)
	w.killInBurst(doomed, tasks)

	began := time.Now()
	w.await(time.Minute, "each task is halted and told so", each(tasks, func(task *sandbox.Issue) bool { return isHalted(task) && w.told(task) }))
	t.Log("the survivor finished after", time.Since(began))
	w.toldOnce(survivor, tasks)
}

func TestRacingDispatchesNeverShareASurface(t *testing.T) {
	const surfaces, rivals = 5, 4
	w, _, _ := replicas(t)
	tasks := w.tasks(surfaces * rivals)
	for _, task := range tasks {
		task.Comment("sam", "## Skeptic Review\n**Verdict:** pass")
		task.Comment("fay", "/heed move approved")
	}
	w.await(soon, "each task is approved", each(tasks, func(task *sandbox.Issue) bool { return task.HasLabel("state:approved") }))

	// Rivals' reads are answered together, so that their rulings start together.
	w.GitHub.SetLatency(25 * time.Millisecond)
	var racers sync.WaitGroup
	for i, task := range tasks {
		racers.Go(func() {
			glob := fmt.Sprintf([]string{"part%d/**", "part%d/**/*.go", "part%d/api/**", "part%d/api/main.go"}[i%rivals], i/rivals)
			task.Comment("fay", "## Dispatch\n**To:** @bob\n**Outcome:** It works.\n**Surface:** `"+glob+"`\n"+
				"**Effects:** edit code\n**Evidence required:** a green test run\n**Stop when:** the pull request is open")
		})
	}
	racers.Wait()
	dispatched, refused := w.shows("## Ack"), w.shows("overlap")
	w.await(soon, "each dispatch is answered", each(tasks, func(task *sandbox.Issue) bool { return dispatched(task) || refused(task) }))

	owners := make([]int, surfaces)
	for i, task := range tasks {
		if dispatched(task) {
			owners[i/rivals]++
		}
	}
	assert.Equal(t, []int{1, 1, 1, 1, 1}, owners)
}
