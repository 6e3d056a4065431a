//go:build bench

package bench_test

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

const (
	// oneWay puts GitHub 50 ms away.
	oneWay = 25 * time.Millisecond
	// samples is how many single halts a median is taken of.
	samples = 7
	// apart lets Probot's pause of a second between writes run out, and Heed's digest be written.
	apart = 1200 * time.Millisecond
	// countWrites keeps the cost of pacing in a halt's delay, where more is written than GitHub would take.
	countWrites = "HEED_WRITES_PER_MINUTE=100000"
)

// halt flags some tasks at once. It returns the time from handing the webhooks over until GitHub has the last label.
func (w *world) halt(to peer, by string, tasks ...*sandbox.Issue) time.Duration {
	var deliveries []*sandbox.Delivery
	for _, task := range tasks {
		deliveries = append(deliveries, w.comment(task, by, fmt.Sprintf(direction, task.Number)))
	}
	labelled := make(chan time.Time, 2*len(tasks))
	defer w.GitHub.Observe(func(e sandbox.Exchange) {
		if e.IsWrite() && strings.HasSuffix(e.Path, "/labels") && strings.Contains(string(e.Body), halted) {
			labelled <- time.Now()
		}
	})()
	w.GitHub.SetLatency(oneWay)
	defer w.GitHub.SetLatency(0)

	var sending sync.WaitGroup
	defer sending.Wait()
	began := time.Now()
	for _, d := range deliveries {
		sending.Go(func() { w.deliver(to.url, d) })
	}
	var last time.Time
	for range tasks {
		select {
		case last = <-labelled:
		case <-time.After(longest):
			w.t.Fatal("a halt label never came")
		}
	}
	for _, task := range tasks {
		require.True(w.t, task.HasLabel(halted), "#%d", task.Number)
	}
	return last.Sub(began)
}

// haltEach halts one task at a time, and returns the median delay. by names the author of each.
func (w *world) haltEach(to peer, tasks []*sandbox.Issue, by func(*sandbox.Issue) string) time.Duration {
	var delays []time.Duration
	for _, task := range tasks {
		time.Sleep(apart)
		delays = append(delays, w.halt(to, by(task), task))
	}
	return median(delays)
}

func itsBuilder(task *sandbox.Issue) string { return task.Assignees()[0] }
