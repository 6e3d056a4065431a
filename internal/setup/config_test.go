package setup_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/config"
	"heed/internal/sandbox"
)

func TestTheCheckOnAnEditOfTheSettings(t *testing.T) {
	for _, polls := range []bool{false, true} {
		t.Run(fmt.Sprint("polls=", polls), func(t *testing.T) {
			w := newTeam(t)
			if polls {
				w.Poll()
			}
			w.repo.Commit("fay", config.Path, "digest: true\n")
			w.start()
			pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Tune", Fork: true, Files: sandbox.Files{config.Path: "digest: true\nreview_cycel: 2h\n'@fay <b>': 1\n"}})
			check := func(conclusion string) sandbox.CheckRun {
				t.Helper()
				w.beat()
				run, _ := pull.Check("heed/config")
				require.Equal(t, conclusion, run.Conclusion)
				return run
			}
			run := check("failure")
			assert.Equal(t, "heed.yml has 2 problems", run.Title)
			assert.Regexp(t, `heed.yml:2: .*review_cycel.*did you mean review_cycle\?`, run.Summary)
			assert.NotRegexp(t, `[^\\]<b>`, run.Summary)

			pull.Retitle("bob", "Tune the cycle")
			check("failure")
			assert.Len(t, w.repo.CheckRuns(pull.Head()), 2, "each check is written once")
			pull.Push("bob", "Grow", sandbox.Files{config.Path: strings.Repeat("#\n", 1<<20)})
			assert.Contains(t, check("failure").Summary, "over 1 MB")
			pull.Push("bob", "Mend", sandbox.Files{config.Path: "review_cycle: 2h\n"})
			check("success")
			pull.Push("bob", "Remove", sandbox.Files{config.Path: sandbox.Deleted})
			check("success")
			pull.Push("bob", "Undo", sandbox.Files{config.Path: "digest: true\n"})
			check("")
		})
	}
}

func TestOtherPullRequestsPayNothingForThatCheck(t *testing.T) {
	w := newTeam(t)
	w.start()
	w.GitHub.ResetCounts()
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Code", Files: sandbox.Files{"main.go": "x", "docs/" + config.Path: "mode: loud"}})
	w.beat()
	assert.Len(t, w.repo.CheckRuns(pull.Head()), 1)
	for _, e := range w.GitHub.Exchanges() {
		assert.False(t, strings.HasSuffix(e.Path, "/files") || e.URL.Query().Has("ref"), e)
	}
}

func TestThatCheckLooksPastAHundredFilesAndBlamesOnlyItsOwn(t *testing.T) {
	w := newTeam(t)
	w.GitHub.Repo("acme/.github").Commit("fay", config.Path, "private_matter: 1\n")
	w.start()
	files := sandbox.Files{config.Path: "mode: loud\n"}
	for i := range 120 {
		files[fmt.Sprint(".a/", i)] = "x"
	}
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Everything", Files: files})
	w.beat()
	run, _ := pull.Check("heed/config")
	assert.Equal(t, "heed.yml has 1 problem", run.Title)
	assert.NotContains(t, run.Summary, "private")
}

func TestAnInvalidFileIsReportedAndTheLastGoodOneHolds(t *testing.T) {
	w := newTeam(t)
	w.repo.Commit("fay", config.Path, "roles: {cos: [sam]}\n")
	w.start()
	halted := w.repo.Open("fay", "Export", criteria, "state:proposed")
	halted.Comment("bob", contradiction)
	w.beat()

	w.repo.Commit("fay", config.Path, "roles: {cos: [bob]}\nreview_cycle: soon\n")
	w.pass(2 * time.Minute)
	assert.Regexp(t, `heed.yml:2: review_cycle`, w.digest())
	w.start()
	for by, state := range map[string]string{"sam": "state:breakdown", "bob": "state:proposed"} {
		task := w.repo.Open("fay", "Search", criteria, "state:proposed")
		task.Comment(by, "/heed move breakdown")
		w.beat()
		assert.Equal(t, []string{state}, task.Labels(), by)
	}
	assert.True(t, halted.HasLabel("halt:contradiction"))

	w.repo.Commit("fay", config.Path, "review_cycle: 2h\n")
	w.pass(2 * time.Minute)
	assert.NotContains(t, w.digest(), "heed.yml:2")
}
