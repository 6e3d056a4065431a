package github

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

const (
	// maxReserve is the most of the hourly quota that is kept for urgent calls.
	maxReserve = 200
	// patience is how many failures in a row it takes to leave GitHub alone for a while.
	patience = 5
	// calm is how long after a rate limit the next one counts as a first.
	calm = 5 * time.Minute
)

type urgentKey struct{}

// Urgent marks the calls made with the returned context as part of a halt or a
// failing check. They may spend the reserve that other calls leave.
func Urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

func isUrgent(ctx context.Context) bool { return ctx.Value(urgentKey{}) != nil }

// limits remembers when one installation may call again.
type limits struct {
	clock clockwork.Clock
	// reserve says that the last of the quota is kept for urgent calls.
	reserve bool

	mu       sync.Mutex
	barred   time.Time // GitHub said to stop: no call before this
	low      time.Time // only the reserve is left: urgent calls alone before this
	resting  time.Time // GitHub keeps failing: urgent calls alone before this
	refusals int
	failures int
}

// admit returns a [*Wait] if the call must not be made yet.
func (l *limits) admit(urgent bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	until := l.barred
	if !urgent {
		until = latest(until, latest(l.low, l.resting))
	}
	if until.After(l.clock.Now()) {
		return &Wait{Until: until}
	}
	return nil
}

// answered notes an answer below 500, and returns a [*Wait] if it is a rate limit.
func (l *limits) answered(resp *http.Response, body []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failures, l.resting = 0, time.Time{}
	remaining, counted := number(resp.Header, "X-RateLimit-Remaining")
	if counted && l.reserve && resp.Header.Get("X-RateLimit-Resource") != "graphql" {
		limit, _ := number(resp.Header, "X-RateLimit-Limit")
		l.low = time.Time{}
		if remaining <= min(limit/10, maxReserve) {
			l.low = resetOf(resp.Header)
		}
	}

	seconds, told := number(resp.Header, "Retry-After")
	spent := counted && remaining == 0
	limited := resp.StatusCode == http.StatusTooManyRequests ||
		resp.StatusCode == http.StatusForbidden && (told || spent) ||
		resp.StatusCode >= 400 && namesLimit(message(body))
	if !limited {
		return nil
	}
	now := l.clock.Now()
	// Reads succeed while writes are limited, so only a spell without limits shows that it is over.
	if now.Sub(l.barred) > calm {
		l.refusals = 0
	}
	until := now.Add(time.Minute << min(l.refusals, 4))
	switch {
	case told:
		until = now.Add(time.Duration(seconds) * time.Second)
	case spent && resetOf(resp.Header).After(now):
		until = resetOf(resp.Header)
	}
	if spent && !told && resp.Header.Get("X-RateLimit-Resource") == "graphql" {
		return &Wait{Until: until} // REST has a quota of its own
	}
	if !l.barred.After(now) { // calls that were under way together count once
		l.refusals++
	}
	l.barred = latest(l.barred, latest(until, now.Add(time.Second)))
	return &Wait{Until: l.barred}
}

// failed notes a server error or a call that got no answer.
func (l *limits) failed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failures++; l.failures >= patience {
		l.resting = l.clock.Now().Add(time.Second << min(l.failures-patience, 6))
	}
}

func namesLimit(said string) bool {
	said = strings.ToLower(said)
	return strings.Contains(said, "rate limit") || strings.Contains(said, "abuse") || strings.Contains(said, "too quickly")
}

func resetOf(h http.Header) time.Time {
	seconds, _ := number(h, "X-RateLimit-Reset")
	return time.Unix(int64(seconds), 0).UTC()
}

func number(h http.Header, name string) (int, bool) {
	n, err := strconv.Atoi(h.Get(name))
	return n, err == nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
