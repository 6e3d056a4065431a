package faults

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

func unpaced(w *world) {
	w.GitHub.SetLimits(sandbox.Limits{})
	w.Options.Settings.WritesPerMinuteGiven = true
}

func eitherStatus(t *testing.T, test func(t *testing.T, status int)) {
	t.Parallel()
	for _, status := range []int{403, 429} {
		t.Run(fmt.Sprint(status), func(t *testing.T) { test(t, status) })
	}
}

func TestASecondaryLimitIsWaitedOutAndHaltsGoFirst(t *testing.T) {
	eitherStatus(t, func(t *testing.T, status int) {
		w := newWorld(t, unpaced)
		tasks := w.proposed(w.repo, 50)
		w.pass(sweep)
		w.GitHub.ResetCounts()
		heal := w.GitHub.Inject(sandbox.Fault{Writes: true, Skip: 9, Status: status, RetryAfter: 30 * time.Second})
		for _, task := range tasks {
			contradict(task)
		}
		w.pass(time.Second)
		calls := w.GitHub.Counts().Calls
		w.pass(28 * time.Second)
		for _, e := range w.GitHub.Exchanges()[calls:] {
			assert.Zero(t, e.Installation, "a call before Retry-After is over: %s", e)
		}

		heal()
		w.GitHub.Observe(func(e sandbox.Exchange) {
			if e.IsWrite() && strings.Contains(e.Path, "/comments") {
				assert.Equal(t, len(tasks), count(tasks, halted), "halts go before comments")
			}
		})
		w.pass(sweep)
		w.haltedOnce(tasks...)
		assert.NotContains(t, w.log.String(), "job failed")
	})
}

func TestASpentQuotaIsWaitedOutAndReported(t *testing.T) {
	eitherStatus(t, func(t *testing.T, status int) {
		w := newWorld(t, patient)
		tasks := w.proposed(w.repo, 10)
		w.pass(sweep)
		w.GitHub.SetLimits(sandbox.Limits{Hourly: 5000, Status: status})
		w.App.Mute()
		for _, task := range tasks {
			contradict(task)
		}
		w.App.Installation("acme").SetRemaining(15)
		w.pass(2 * sweep)
		require.Less(t, count(tasks, halted), len(tasks))
		readiness := w.readiness()
		assert.Equal(t, "partial", readiness.CatchUp)
		assert.Positive(t, readiness.ThreadsBehind)
		assert.Contains(t, w.log.String(), "catch-up is partial")
		assert.LessOrEqual(t, w.GitHub.Counts().Limited, 1, "a limit is met once, and then obeyed")

		w.jump(time.Hour)
		w.pass(sweep)
		w.haltedOnce(tasks...)
		assert.Equal(t, "complete", w.readiness().CatchUp)
	})
}

func TestTheLastOfTheQuotaIsKeptForHalts(t *testing.T) {
	w := newWorld(t)
	tasks := w.proposed(w.repo, 20)
	w.pass(sweep)
	w.App.Installation("acme").SetRemaining(30)
	for _, task := range tasks[1:] {
		task.Comment("fay", "/heed move breakdown")
	}
	w.pass(sweep)
	contradict(tasks[0])
	w.pass(time.Second)
	assert.Contains(t, tasks[0].Labels(), halted)

	w.jump(time.Hour)
	w.pass(sweep)
	assert.Equal(t, len(tasks)-1, count(tasks, "state:breakdown"))
	w.card(tasks[0])
}

func TestOneInstallationsTroubleDelaysNoOther(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"limited": {Status: 429, RetryAfter: 10 * time.Minute}, "failing": {Status: 500}, "cut off": {},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			other := w.team("globex/site")
			w.App.Install("globex")
			w.hear()
			troubled, well := w.proposed(w.repo, 10), w.proposed(other, 1)[0]
			fault.Installation = w.App.Installation("acme").ID
			heal := w.GitHub.Inject(fault)
			for _, task := range troubled {
				contradict(task)
			}
			w.pass(sweep)
			contradict(well)
			w.pass(0)
			w.haltedOnce(well)

			w.GitHub.ResetCounts()
			w.pass(sweep)
			tries := 0
			for _, e := range w.GitHub.Exchanges() {
				if e.Installation == fault.Installation {
					tries++
				}
			}
			assert.LessOrEqual(t, tries, 3*len(troubled), "the installation is backed off")
			heal()
			w.pass(10 * time.Minute)
			w.haltedOnce(troubled...)
		})
	}
}

func TestInstallingOnAnOldBacklogWritesOnlyAPreview(t *testing.T) {
	w := newWorld(t, func(w *world) {
		for i := range 200 {
			seed := sandbox.Seed{By: "fay", Title: fmt.Sprint("Old ", i), Body: criteria, At: w.Clock.Now().AddDate(0, -3, 0)}
			if i < 30 {
				seed.Labels, seed.Assignees = []string{inProgress}, []string{"bob"}
			}
			w.repo.Seed(seed)
		}
	})
	w.jump(48 * time.Hour)
	digest := w.digest(w.repo)
	assert.Contains(t, digest.Body(), "mode: enforce")
	for _, e := range w.GitHub.Exchanges() {
		if e.IsWrite() {
			assert.Regexp(t, fmt.Sprintf(`/issues(/%d)?$|/labels/heed`, digest.Number), e.Path)
		}
	}
}
