package faults

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// sink is a channel's other end, on loopback.
type sink struct {
	mu sync.Mutex
	// refusals are the statuses of the next answers.
	refusals []int
	tries    []time.Time
	bodies   []string
}

// retryAfter is what a sink asks for with a 429.
const retryAfter = 40 * time.Second

func (s *sink) listen(w *world) string {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tries = append(s.tries, w.Clock.Now())
		if len(s.refusals) > 0 {
			rw.Header().Set("Retry-After", fmt.Sprint(retryAfter.Seconds()))
			rw.WriteHeader(s.refusals[0])
			s.refusals = s.refusals[1:]
			return
		}
		body, _ := io.ReadAll(r.Body)
		s.bodies = append(s.bodies, string(body))
		fmt.Fprint(rw, `{"ok":true}`)
	}))
	w.t.Cleanup(server.Close)
	w.Options.Settings.Notify.Scope = "acme/api"
	return server.URL
}

func (s *sink) telegram(w *world) {
	n := &w.Options.Settings.Notify
	n.TelegramAPIURL, n.TelegramToken, n.TelegramChat = s.listen(w), "1:token", "-100"
}

func (s *sink) slack(w *world) { w.Options.Settings.Notify.SlackURL = s.listen(w) }

func (s *sink) webhook(w *world) {
	n := &w.Options.Settings.Notify
	n.WebhookURL, n.WebhookSecret = s.listen(w), "c2lnbmluZy1rZXktb2YtdGhlLXdlYmhvb2s="
}

func (s *sink) refuse(statuses ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals = statuses
}

func (s *sink) received() (bodies []string, tries []time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies, s.tries
}

// messages lists what a webhook's sink has taken, each as "kind owner/name#number".
func (s *sink) messages() (list []string) {
	bodies, _ := s.received()
	for _, body := range bodies {
		for _, m := range gjson.Get(body, "data").Array() {
			list = append(list, fmt.Sprintf("%s %s#%s", m.Get("kind"), m.Get("repo"), m.Get("number")))
		}
	}
	return list
}

func eachChannel(t *testing.T, test func(*testing.T, *world, *sink)) {
	t.Parallel()
	for name, open := range map[string]func(*sink, *world){"telegram": (*sink).telegram, "slack": (*sink).slack, "webhook": (*sink).webhook} {
		t.Run(name, func(t *testing.T) {
			var s sink
			test(t, newWorld(t, func(w *world) { open(&s, w) }), &s)
		})
	}
}

func TestANotificationOutlastsFailuresAndARestart(t *testing.T) {
	eachChannel(t, func(t *testing.T, w *world, s *sink) {
		task := w.task()
		s.refuse(500, 503, 502, 500)
		direction := contradict(task)
		w.pass(0)
		w.haltedOnce(task)
		w.pass(moment)
		bodies, tries := s.received()
		require.Empty(t, bodies)
		require.NotEmpty(t, tries)

		w.restart()
		w.pass(sweep)
		bodies, _ = s.received()
		require.Len(t, bodies, 1)
		assert.Contains(t, bodies[0], direction.URL())
		assert.Contains(t, bodies[0], "ask the founder which holds, then resolve H1")

		w.restart()
		w.pass(sweep)
		_, tries = s.received()
		assert.Len(t, tries, 5)
	})
}

func TestABurstBecomesOneMessage(t *testing.T) {
	eachChannel(t, func(t *testing.T, w *world, s *sink) {
		tasks := w.proposed(w.repo, 8)
		for _, task := range tasks {
			contradict(task)
			w.pass(100 * time.Millisecond)
		}
		w.pass(moment)
		bodies, _ := s.received()
		require.Len(t, bodies, 1)
		for _, task := range tasks {
			assert.Contains(t, bodies[0], task.URL()+"#")
		}
	})
}

func TestAChannelsPauseIsKept(t *testing.T) {
	var s sink
	w := newWorld(t, s.telegram)
	tasks := w.proposed(w.repo, 8)
	for i, task := range tasks {
		contradict(task)
		w.pass(1100 * time.Millisecond)
		if i == len(tasks)/2 {
			w.restart()
		}
	}
	w.pass(moment)
	bodies, tries := s.received()
	for _, task := range tasks {
		assert.Contains(t, fmt.Sprint(bodies), task.URL()+"#")
	}
	for i := range tries[1:] {
		assert.GreaterOrEqual(t, tries[i+1].Sub(tries[i]), 3*time.Second)
	}
}

func TestNewsDoesNotCutAChannelsWaitShort(t *testing.T) {
	eachChannel(t, func(t *testing.T, w *world, s *sink) {
		s.refuse(429)
		for _, task := range w.proposed(w.repo, 3) {
			contradict(task)
			w.pass(moment)
		}
		w.pass(sweep)
		bodies, tries := s.received()
		require.Len(t, bodies, 1)
		require.Len(t, tries, 2)
		assert.Equal(t, retryAfter, tries[1].Sub(tries[0]))
	})
}

func TestAChannelThatRefusesHoldsUpNoOther(t *testing.T) {
	var broken, well sink
	w := newWorld(t, broken.slack, well.webhook)
	broken.refuse(404)
	task := w.haltedTask()
	assert.Equal(t, []string{"halt acme/api#1"}, well.messages())
	assert.Contains(t, w.log.String(), "the channel refuses notifications")

	w.clears(task)
	assert.Equal(t, []string{"halt acme/api#1", "clear acme/api#1"}, well.messages())
	bodies, _ := broken.received()
	assert.Len(t, bodies, 1)
}

func TestAChannelHearsOnlyOfItsScope(t *testing.T) {
	var narrow, wide sink
	w := newWorld(t, narrow.webhook, wide.slack, func(w *world) {
		w.Options.Settings.Notify.SlackScope = "ACME"
		w.team("acme/web")
		w.team("acme-labs/api")
		w.App.Install("acme-labs")
	})
	for _, name := range []string{"acme/api", "acme/web", "acme-labs/api"} {
		task := w.proposed(w.GitHub.Repo(name), 1)[0]
		contradict(task)
		w.hear()
		w.haltedOnce(task)
	}
	assert.Equal(t, []string{"halt acme/api#1"}, narrow.messages())
	bodies, _ := wide.received()
	assert.Len(t, bodies, 2)
	assert.NotContains(t, fmt.Sprint(bodies), "acme-labs")
}
