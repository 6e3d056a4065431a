package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

func TestAPartialCatchUpSaysSo(t *testing.T) {
	w := newTeam(t, storetest.Options(t))
	w.App.Mute()
	heed := w.Start("HEED_SYNC_INTERVAL=100ms")
	tasks := w.tasks(1)
	catchUp := func(want string) func() bool { return func() bool { return w.readiness(heed).CatchUp == want } }
	w.await(soon, "catch-up is complete", catchUp("complete"))

	heal := w.GitHub.Inject(sandbox.Fault{Path: "/issues/comments$", Status: 502})
	contradict(tasks[0])
	w.await(soon, "a repository is behind", func() bool { return w.readiness(heed).ReposBehind == 1 })
	assert.Contains(t, heed.Get("/readyz"), `"ready":true,"catch_up":"partial"`)
	assert.Contains(t, heed.Get("/metrics"), "\nheed_catchup_behind_repos 1\n")
	assert.Contains(t, heed.Log(), "catch-up is partial")

	heal()
	w.await(soon, "catch-up is complete again", catchUp("complete"))
	assert.Contains(t, heed.Get("/metrics"), "\nheed_catchup_behind_repos 0\n")
	w.toldOnce(heed, tasks)
}

func TestTheAlertsNameOnlyMetricsAndLabelsThatExist(t *testing.T) {
	w := newTeam(t, storetest.Options(t))
	w.GitHub.SetLimits(sandbox.GitHubLimits)
	heed := w.Start()
	tasks := w.tasks(1)
	contradict(tasks[0])
	w.toldOnce(heed, tasks)
	metrics := heed.Get("/metrics")

	alerts, err := os.ReadFile("../../deploy/alerts.yml")
	require.NoError(t, err)
	selectors := regexp.MustCompile(`(heed_\w+)(?:\{(.*?)\})?`).FindAllStringSubmatch(string(alerts), -1)
	require.NotEmpty(t, selectors)
	for _, selector := range selectors {
		sample := regexp.MustCompile(`(?m)^` + selector[1] + `[{ ].*`).FindString(metrics)
		assert.NotEmpty(t, sample, "no metric %s", selector[1])
		for _, label := range regexp.MustCompile(`(\w+)[=!]`).FindAllStringSubmatch(selector[2], -1) {
			assert.Contains(t, sample, label[1]+`="`)
		}
	}
	assert.False(t, strings.Contains(metrics, "acme"), "/metrics asks for no token, so it names no repository")
}

func TestAChannelThatHangsDelaysNoLabel(t *testing.T) {
	w := newTeam(t, storetest.Options(t))
	var waiting atomic.Int32
	release := make(chan struct{})
	sink := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		waiting.Add(1)
		<-release
	}))
	defer sink.Close()
	defer close(release)
	w.Start("HEED_NOTIFY_SCOPE=acme", "HEED_NOTIFY_SLACK_URL="+sink.URL)
	tasks := w.tasks(2)

	contradict(tasks[0])
	w.await(soon, "the channel is sent to", func() bool { return waiting.Load() == 1 })
	contradict(tasks[1])
	w.await(soon, "each task is halted and told so", each(tasks, func(task *sandbox.Issue) bool { return isHalted(task) && w.told(task) }))
	assert.EqualValues(t, 1, waiting.Load(), "the first send has not timed out yet")
}
