package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/tidwall/gjson"
)

const (
	// callTimeout is above the ten seconds after which GitHub gives up by itself.
	callTimeout = 20 * time.Second
	// maxAnswer holds a page of a hundred comments of the greatest size.
	maxAnswer = 32 << 20
)

// link is the transport under one [Client]. Every answer but a success leaves it as one of
// this package's errors, so go-github neither follows a redirect nor learns of a rate limit.
type link struct {
	limits  limits
	graphQL string
	// pace, if set, is asked before each write.
	pace func(ctx context.Context, urgent bool) error
	// dial makes a transport that authenticates, and holds no installation token yet.
	dial func() (http.RoundTripper, error)
	// renews says that dialling again gives new credentials.
	renews bool

	mu      sync.Mutex
	session *session
}

// session is a transport with the token that it holds.
type session struct{ http.RoundTripper }

func (l *link) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	write := isWrite(req, l.graphQL)
	if err := l.limits.admit(isUrgent(ctx)); err != nil {
		return nil, harmless{err}
	}
	if write && l.pace != nil {
		if err := l.pace(ctx, isUrgent(ctx)); err != nil {
			return nil, harmless{err}
		}
	}
	resp, err := l.follow(req)
	if err != nil && !write {
		err = harmless{err}
	}
	return resp, err
}

func isWrite(req *http.Request, graphQL string) bool {
	return req.Method != http.MethodGet && req.URL.String() != graphQL
}

// exchange makes one call, with a new token if the first is not accepted.
func (l *link) exchange(req *http.Request) (*http.Response, error) {
	var stale *session
	for {
		s, err := l.connect(stale)
		if err != nil {
			return nil, harmless{err}
		}
		resp, err := l.send(s, req)
		if stale != nil || !l.renews || !errors.Is(err, ErrUnauthorized) {
			return resp, err
		}
		stale = s
	}
}

// connect returns the present session, replacing it first if it is the stale one.
func (l *link) connect(stale *session) (*session, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == stale {
		transport, err := l.dial()
		if err != nil {
			return nil, err
		}
		l.session = &session{transport}
	}
	return l.session, nil
}

// send reads the whole answer within the time-out.
func (l *link) send(s *session, req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), callTimeout)
	defer cancel()
	attempt := req.Clone(ctx)
	if req.GetBody != nil {
		attempt.Body, _ = req.GetBody() // go-github's bodies are in memory
	}
	resp, err := s.RoundTrip(attempt)
	if denied, ok := errors.AsType[*ghinstallation.HTTPError](err); ok {
		return nil, harmless{l.noToken(denied)}
	}
	var body []byte
	if err == nil {
		body, err = drain(resp)
	}
	if err != nil {
		if req.Context().Err() == nil {
			l.limits.failed()
		}
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			err = harmless{err}
		}
		return nil, err
	}
	if req.URL.String() == l.graphQL && gjson.GetBytes(body, `errors.#(type%"RATE_LIMIT*")`).Exists() {
		resp.StatusCode = http.StatusTooManyRequests // GraphQL reports its limit with a 200
	}
	if err := l.judge(resp, body); err != nil {
		return nil, err
	}
	// Without this header go-github keeps no limit of its own, which would run on the real clock.
	resp.Header.Del("X-RateLimit-Reset")
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

func (l *link) judge(resp *http.Response, body []byte) error {
	if resp.StatusCode >= 500 {
		l.limits.failed()
	} else if err := l.limits.answered(resp, body); err != nil {
		return harmless{err}
	}
	if resp.StatusCode >= 400 {
		return refusal(resp.StatusCode, body)
	}
	return nil
}

// noToken explains why GitHub gave no installation token. It is never [ErrNotFound] or
// [ErrRefused], which callers would take to be about the thing that they asked for.
func (l *link) noToken(denied *ghinstallation.HTTPError) error {
	if denied.Response == nil {
		l.limits.failed()
		return denied
	}
	body, _ := drain(denied.Response) // the status is enough to go on
	err := l.judge(denied.Response, body)
	switch {
	case err == nil:
		return denied
	case errors.Is(err, ErrNotFound), errors.Is(err, ErrGone), errors.Is(err, ErrRefused):
		return fmt.Errorf("%w: %s", ErrSuspended, message(body))
	}
	return fmt.Errorf("get an installation token: %w", err)
}

func drain(resp *http.Response) ([]byte, error) {
	defer resp.Body.Close()
	return io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxAnswer))
}

// Call is one request that went out to GitHub.
type Call struct {
	// Installation is 0 for the App's own calls.
	Installation int64
	// Status is 0 if no answer came.
	Status int
	// Charged says that the call counts against the installation's hourly quota. A 304 does not.
	Charged bool
	Write   bool
	// Remaining is what is left of the REST quota, or -1 if the answer does not say.
	Remaining int
}

// wire lies under the token and the cache, where calls are as GitHub sees them.
type wire struct {
	next         http.RoundTripper
	installation int64
	graphQL      string
	observe      func(Call)
}

func (w wire) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := w.next.RoundTrip(req)
	minting := strings.HasSuffix(req.URL.Path, "/access_tokens")
	call := Call{Installation: w.installation, Write: isWrite(req, w.graphQL) && !minting, Remaining: -1}
	if err == nil {
		call.Status = resp.StatusCode
		call.Charged = resp.StatusCode != http.StatusNotModified && !minting
		if left, ok := number(resp.Header, "X-RateLimit-Remaining"); ok && !minting && req.URL.String() != w.graphQL {
			call.Remaining = left
		}
		revalidateAlways(resp)
	}
	w.observe(call)
	return resp, err
}
