package github_test

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
)

const hookSecret = "a secret for tests"

func mac(h func() hash.Hash, secret, body string) string {
	m := hmac.New(h, []byte(secret))
	m.Write([]byte(body))
	return hex.EncodeToString(m.Sum(nil))
}

func delivery(body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/hook", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("X-GitHub-Event", "issues")
	r.Header.Set("X-GitHub-Delivery", "d-1")
	r.Header.Set("X-Hub-Signature-256", "sha256="+mac(sha256.New, hookSecret, body))
	return r
}

func TestHook(t *testing.T) {
	const good = `{"action":"opened"}`
	long := `{"body":"` + strings.Repeat("x", 200) + `"}`
	set := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for name, c := range map[string]struct {
		body    string
		change  func(*http.Request)
		fail    error
		status  int
		handled bool
	}{
		"signed":           {body: good, status: 200, handled: true},
		"form-encoded":     {body: "payload=" + url.QueryEscape(good), change: set("Content-Type", "application/x-www-form-urlencoded"), status: 200, handled: true},
		"unknown event":    {body: good, change: set("X-GitHub-Event", "star"), status: 202},
		"no event":         {body: good, change: set("X-GitHub-Event", ""), status: 400},
		"unsigned":         {body: good, change: set("X-Hub-Signature-256", ""), status: 401},
		"another secret":   {body: good, change: set("X-Hub-Signature-256", "sha256="+mac(sha256.New, "other", good)), status: 400},
		"SHA-1":            {body: good, change: set("X-Hub-Signature-256", "sha1="+mac(sha1.New, hookSecret, good)), status: 401},
		"broken JSON":      {body: `{"action":`, status: 400},
		"too long":         {body: long, status: 413},
		"too long, chunks": {body: long, change: func(r *http.Request) { r.ContentLength = -1 }, status: 413},
		"GET":              {body: good, change: func(r *http.Request) { r.Method = http.MethodGet }, status: 405},
		"unreadable":       {body: good, fail: fmt.Errorf("no issue: %w", github.ErrPayload), status: 400, handled: true},
		"not stored":       {body: good, fail: errors.New("disk full"), status: 500, handled: true},
	} {
		t.Run(name, func(t *testing.T) {
			handled := false
			hook, err := github.Hook(hookSecret, 100, func(_ context.Context, event, id string, payload []byte) error {
				handled = true
				assert.Equal(t, []string{"issues", "d-1", good}, []string{event, id, string(payload)})
				return c.fail
			})
			require.NoError(t, err)
			var log bytes.Buffer
			r := delivery(c.body).WithContext(zerolog.New(&log).WithContext(t.Context()))
			if c.change != nil {
				c.change(r)
			}
			w := httptest.NewRecorder()
			hook.ServeHTTP(w, r)
			assert.Equal(t, c.status, w.Code)
			assert.Equal(t, c.handled, handled)
			assert.NotContains(t, w.Body.String(), "disk full")
			assert.Empty(t, log.String())
		})
	}
}

func TestHookNeedsASecret(t *testing.T) {
	for _, secret := range []string{"", " \n"} {
		_, err := github.Hook(secret, 100, nil)
		assert.ErrorContains(t, err, "secret is empty")
	}
}

func BenchmarkHook(b *testing.B) {
	body := "{" + strings.Repeat(`"events_url":"https://github.example/api/v3/users/octo/events{/privacy}",`, 140) + `"id":1}`
	hook, err := github.Hook(hookSecret, 1<<20, func(context.Context, string, string, []byte) error { return nil })
	require.NoError(b, err)
	r, w := delivery(body), httptest.NewRecorder()
	reader := rewinder{strings.NewReader(body)}
	r.Body = reader
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		reader.Reset(body)
		hook.ServeHTTP(w, r)
	}
	require.Empty(b, w.Body.String())
}

type rewinder struct{ *strings.Reader }

func (rewinder) Close() error { return nil }
