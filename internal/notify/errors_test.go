package notify_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/notify"
)

// failure sends a message that must fail, with an error that is safe to log.
func failure(ctx context.Context, t *testing.T, channel notify.Channel) error {
	sent, err := channel.Send(ctx, []notify.Message{halt})
	require.ErrorContains(t, err, channel.Name())
	assert.Zero(t, sent)
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		assert.NotContains(t, cause.Error(), hidden)
		assert.NotContains(t, cause.Error(), "127.0.0.1")
	}
	return err
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

func TestStatusDecidesWhetherToRetry(t *testing.T) {
	for status, refused := range map[int]bool{400: true, 401: true, 404: true, 410: true, 408: false, 500: false, 503: false} {
		for name, channel := range serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprintf(`{"description": "cannot POST %s"}`, r.URL), status)
		}) {
			err := failure(t.Context(), t, channel)
			assert.Equal(t, refused, errors.Is(err, notify.ErrRefused), "%s: %d", name, status)
			assert.ErrorContains(t, err, fmt.Sprint(status))
		}
	}
}

func TestRefusalsGiveTheServicesReason(t *testing.T) {
	telegram := serve(t, answering(400, `{"ok":false,"description":"Bad Request: chat not found"}`))["telegram"]
	assert.EqualError(t, failure(t.Context(), t, telegram), "notify telegram: refused: HTTP 400 Bad Request: chat not found")

	slack := serve(t, answering(410, "channel_is_archived"))["slack"]
	assert.EqualError(t, failure(t.Context(), t, slack), "notify slack: refused: HTTP 410 channel_is_archived")
}

func TestRateLimitsSayHowLongToWait(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "": 30 * time.Second, "-3": time.Second, "99999999999999": time.Hour,
		"Fri, 01 Jan 2100 00:00:00 GMT": time.Hour,
	} {
		for _, channel := range serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		}) {
			var limit *notify.RetryAfter
			require.ErrorAs(t, failure(t.Context(), t, channel), &limit)
			assert.Equal(t, want, limit.Wait, header)
		}
	}

	telegram := serve(t, answering(429, `{"ok":false,"parameters":{"retry_after":41}}`))["telegram"]
	var limit *notify.RetryAfter
	require.ErrorAs(t, failure(t.Context(), t, telegram), &limit)
	assert.Equal(t, 41*time.Second, limit.Wait)
}

func TestAPageInPlaceOfTelegramIsNoDelivery(t *testing.T) {
	telegram := serve(t, answering(200, "<html>Welcome</html>"))["telegram"]
	assert.NotErrorIs(t, failure(t.Context(), t, telegram), notify.ErrRefused)
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	var requests atomic.Int32
	for _, channel := range serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/moved/"+hidden, http.StatusTemporaryRedirect)
	}) {
		assert.ErrorIs(t, failure(t.Context(), t, channel), notify.ErrRefused)
	}
	assert.EqualValues(t, 3, requests.Load())
}

func TestBrokenConnectionsAreRetried(t *testing.T) {
	for _, channel := range serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) {
			fmt.Fprintf(conn, "%s\r\n\r\n", r.URL)
			conn.Close()
		}
	}) {
		assert.NotErrorIs(t, failure(t.Context(), t, channel), notify.ErrRefused)
	}
}

func TestAnUntrustedCertificateIsNamed(t *testing.T) {
	server := httptest.NewTLSServer(answering(200, `{"ok":true}`))
	defer server.Close()
	slack := channelsFor(t, settingsFor(server.URL))["slack"]
	assert.ErrorContains(t, failure(t.Context(), t, slack), "certificate")
}

func TestASilentServiceEndsWithTheContext(t *testing.T) {
	for _, channel := range serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		assert.ErrorIs(t, failure(ctx, t, channel), context.DeadlineExceeded)
		cancel()
	}
}
