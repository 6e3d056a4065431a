package sandbox_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"heed/internal/sandbox"
)

const postComment = `POST ~/issues/1/comments {"body":"Hello"}`

func TestETagsAreFreeAndBelongToAToken(t *testing.T) {
	w := newWorld(t)
	tag := w.get("~/issues").header.Get("ETag")
	assert.Equal(t, "4999", w.do(304, "GET ~/issues", "If-None-Match", tag).header.Get("X-RateLimit-Remaining"))
	w.as(w.installation.Token()).do(200, "GET ~/issues", "If-None-Match", tag)
	w.repo.Open("fay", "A", "")
	w.do(200, "GET ~/issues", "If-None-Match", tag)
	assert.Equal(t, sandbox.Counts{Calls: 4, Charged: 3, NotModified: 1}, w.Counts())
}

func TestPrimaryLimit(t *testing.T) {
	w := newWorld(t)
	w.installation.SetRemaining(1)
	w.get("~")
	assert.Equal(t, "0", w.do(403, "GET ~").header.Get("X-RateLimit-Remaining"))
	assert.Equal(t, w.clock.Now().Add(time.Hour).Unix(), w.get("/rate_limit").Get("resources.core.reset").Int())
	w.as(w.Token("fay")).get("~")
	w.clock.Advance(time.Hour)
	w.get("~")
}

func TestSecondaryLimits(t *testing.T) {
	w := newWorld(t)
	w.app.Mute()
	w.repo.Open("fay", "A", "")
	for n := range 500 {
		if n > 0 && n%80 == 0 {
			assert.Equal(t, "60", w.do(403, postComment).header.Get("Retry-After"))
			w.clock.Advance(time.Minute)
		}
		w.do(201, postComment)
	}
	assert.Equal(t, "3240", w.do(403, postComment).header.Get("Retry-After"))
	w.get("~")
	w.SetLimits(sandbox.Limits{})
	w.do(201, postComment)
}

func TestFaultsComeBeforeOrAfterTheEffect(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "A", "")
	w.Inject(sandbox.Fault{Writes: true, Skip: 1, Times: 1, Status: 429, RetryAfter: 30 * time.Second})
	w.do(201, postComment)
	assert.Equal(t, "30", w.do(429, postComment).header.Get("Retry-After"))
	assert.Len(t, issue.Comments(), 1)

	heal := w.Inject(sandbox.Fault{Method: "POST", Path: "/comments$", Status: 502, After: true})
	w.do(502, postComment)
	w.get("~/issues/1/comments")
	assert.Len(t, issue.Comments(), 2)
	heal()
	w.do(201, postComment)

	w.Inject(sandbox.Fault{})
	_, err := w.Client().Post(w.APIURL()+"graphql", "", strings.NewReader("")) //nolint:bodyclose // there is none
	assert.ErrorContains(t, err, "connection reset")
}

func TestHooksActBetweenCalls(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "A", "", "old")
	w.Observe(func(e sandbox.Exchange) {
		if !e.IsWrite() {
			issue.Unlabel("bob", "old")
		}
	})
	assert.Equal(t, []string{"old"}, w.get("~/issues/1/labels").list("#.name"))
	w.do(404, "DELETE ~/issues/1/labels/old")
}

func TestReadsLag(t *testing.T) {
	w := newWorld(t)
	w.SetLag(3 * time.Second)
	issue := w.repo.Open("fay", "A", "")
	w.do(404, "GET ~/issues/1")
	w.clock.Advance(3 * time.Second)
	issue.Edit("fay", "new")
	w.do(201, postComment)
	assert.Len(t, w.do(200, `POST ~/issues/1/labels ["halt"]`).Array(), 1, "a write sees itself")
	read := func() []any {
		return []any{w.get("~/issues/1").Get("body").Str, len(w.get("~/issues/1/timeline").Array()),
			len(w.get("~/issues/comments").Array()), len(w.get("~/issues?labels=halt").Array())}
	}
	assert.Equal(t, []any{"", 0, 0, 0}, read())
	w.clock.Advance(3 * time.Second)
	assert.Equal(t, []any{"new", 2, 1, 1}, read())
}

func TestLatencyIsEachWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, start := newWorld(t), time.Now()
		w.SetLatency(25 * time.Millisecond)
		w.Observe(func(sandbox.Exchange) { assert.Equal(t, 25*time.Millisecond, time.Since(start)) })
		w.get("~")
		assert.Equal(t, 50*time.Millisecond, time.Since(start))
	})
}
