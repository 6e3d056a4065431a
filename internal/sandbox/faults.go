package sandbox

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// A Call is an API request, as hooks see it.
type Call struct {
	Method string
	// Path has no /api/v3 and no query, and always names a repository as
	// /repos/owner/name. GraphQL's is /graphql.
	Path string
	Body []byte
	// By is the caller's login, which for an App is its bot's.
	By string
	// Installation is the id of the caller's installation, or 0.
	Installation int64
}

// IsWrite reports whether the call could change a repository.
func (c Call) IsWrite() bool {
	return c.Method != http.MethodGet && strings.HasPrefix(c.Path, "/repos/")
}

// A Failure is how a call goes wrong.
type Failure struct {
	Status     int // 0 breaks the connection
	RetryAfter time.Duration
	Message    string // for 403 and 429 with RetryAfter, the secondary limit's by default
	After      bool   // the call takes effect, and only its answer fails
}

// A Fault is a rule that makes matching calls fail. Empty fields match all.
type Fault struct {
	Method       string
	Path         string // a regular expression, found anywhere in Call.Path
	Writes       bool   // only calls for which IsWrite holds
	Installation int64
	Skip         int // matching calls to let through first
	Times        int // calls to fail; 0 is all

	// These are the Failure's fields.
	Status     int
	RetryAfter time.Duration
	Message    string
	After      bool
}

type trouble struct {
	before       []*func(Call) *Failure
	after        []*func(Exchange)
	latency, lag time.Duration
}

// Inject adds a fault, until heal is called.
func (g *GitHub) Inject(f Fault) (heal func()) {
	path, seen := regexp.MustCompile(f.Path), 0
	return g.Intercept(func(c Call) *Failure {
		if cmp.Or(f.Method, c.Method) != c.Method || !path.MatchString(c.Path) || f.Writes && !c.IsWrite() ||
			cmp.Or(f.Installation, c.Installation) != c.Installation {
			return nil
		}
		defer g.lock()()
		if seen++; seen <= f.Skip || f.Times > 0 && seen > f.Skip+f.Times {
			return nil
		}
		return &Failure{f.Status, f.RetryAfter, f.Message, f.After}
	})
}

// Intercept runs a hook before each API call, until remove is called. The hook
// may act on the sandbox or block, and returns nil to let the call through.
// Concurrent calls run it concurrently.
func (g *GitHub) Intercept(hook func(Call) *Failure) (remove func()) {
	return addHook(g, &g.trouble.before, &hook)
}

// Observe is like Intercept, but runs once a call has taken effect and before
// its caller has the answer.
func (g *GitHub) Observe(hook func(Exchange)) (remove func()) {
	return addHook(g, &g.trouble.after, &hook)
}

func addHook[T any](g *GitHub, hooks *[]*T, hook *T) (remove func()) {
	defer g.lock()()
	*hooks = append(*hooks, hook)
	return func() {
		defer g.lock()()
		*hooks = without(*hooks, hook)
	}
}

// SetLatency delays calls and webhooks by d each way, in real time.
func (g *GitHub) SetLatency(d time.Duration) {
	defer g.lock()()
	g.trouble.latency = d
}

// SetLag makes reads show issues, comments, timelines, pull requests' heads and
// check runs as they were d ago on the sandbox's clock.
func (g *GitHub) SetLag(d time.Duration) {
	defer g.lock()()
	g.trouble.lag = d
}

func (g *GitHub) lagging() moment {
	if g.trouble.lag == 0 {
		return present
	}
	return moment(g.clock.Now().Add(-g.trouble.lag))
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

func (f *Failure) reply(header http.Header) reply {
	message := http.StatusText(f.Status)
	if f.RetryAfter > 0 {
		header.Set("Retry-After", seconds(f.RetryAfter))
		if f.Status == http.StatusForbidden || f.Status == http.StatusTooManyRequests {
			return secondaryLimit(f.Status, cmp.Or(f.Message, secondaryMessage))
		}
	}
	return refuse(f.Status, cmp.Or(f.Message, message))
}

func seconds(d time.Duration) string { return itoa(int64((d + time.Second - 1) / time.Second)) }
