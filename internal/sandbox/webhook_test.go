package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-github/v66/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWebhooksAreSignedAndCanBeRedelivered(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "A", "")
	w.heard()
	var status atomic.Int64
	guids := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		payload, err := github.ValidatePayload(r, []byte(w.app.WebhookSecret))
		assert.NoError(t, err)
		event, err := github.ParseWebHook(github.WebHookType(r), payload)
		assert.NoError(t, err)
		assert.Equal(t, w.installation.ID, event.(*github.IssueCommentEvent).GetInstallation().GetID())
		guids <- github.DeliveryID(r)
		rw.WriteHeader(int(status.Load()))
	}))
	defer server.Close()
	w.app.DeliverToURL(server.URL)
	w.app.Release()

	status.Store(503)
	issue.Comment("bob", "Hello")
	w.Settle()
	require.Len(t, w.app.Failed(), 1)

	status.Store(200)
	app := w.as(w.app.JWT())
	again := "POST /app/hook/deliveries/" + app.get("/app/hook/deliveries").Get("0.id").Raw + "/attempts"
	app.do(202, again)
	w.Settle()
	assert.Empty(t, w.app.Failed())
	assert.Equal(t, <-guids, <-guids)
	newest := app.get("/app/hook/deliveries?per_page=1")
	assert.Equal(t, []string{"200", "true"}, newest.list("0.[status_code,redelivery]"))
	assert.Equal(t, []string{"503"}, app.get(newest.next()).list("#.status_code"))

	w.clock.Advance(73 * time.Hour)
	app.do(404, again)
}

func TestGoGitHubReadsEveryPayloadThatItKnows(t *testing.T) {
	for _, d := range tour(t).app.Deliveries() {
		if github.EventForType(d.Event) != nil {
			_, err := github.ParseWebHook(d.Event, d.Payload)
			assert.NoError(t, err, "%s %s", d.Event, d.Action)
		}
	}
}

func TestHeldWebhooksAreTheTestsToSend(t *testing.T) {
	w := newWorld(t)
	var got []string
	w.app.DeliverTo(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = append(got, github.WebHookType(r)) }))
	w.repo.Open("fay", "A", "").Comment("bob", "Hello")
	w.repo.Commit("fay", "a", "b")
	held := w.app.Pending()
	held[1].Send()
	held[0].Send()
	held[1].Send()
	held[2].Drop()
	assert.Equal(t, []string{"issue_comment", "issues", "issue_comment"}, got)
	assert.Equal(t, held[2:], w.app.Failed())

	w.app.Mute()
	w.repo.Open("fay", "B", "")
	assert.Zero(t, w.app.Flush())
	w.as(w.app.JWT()).do(404, "GET /app/hook/config")
}
