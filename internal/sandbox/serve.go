package sandbox

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
)

const (
	restPrefix  = "/api/v3"
	graphQLPath = "/api/graphql"
	maxRequest  = 8 << 20
)

var errBroken = errors.New("sandbox: connection reset")

// ServeHTTP serves the web pages and the API.
func (g *GitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := g.serve(w, r); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// RoundTrip answers a request in process, whatever host it names.
func (g *GitHub) RoundTrip(r *http.Request) (*http.Response, error) {
	inner := r.Clone(r.Context())
	if inner.Body == nil {
		inner.Body = http.NoBody
	}
	defer inner.Body.Close()
	w := httptest.NewRecorder()
	if err := g.serve(w, inner); err != nil {
		return nil, err
	}
	resp := w.Result()
	resp.Request = r
	return resp, nil
}

func (g *GitHub) serve(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
	if !strings.HasPrefix(r.URL.Path, "/api/") {
		g.web().ServeHTTP(w, r)
		return nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return nil //nolint:nilerr // the status reports it
	}
	unlock := g.lock()
	c, trouble := g.newCall(r, body), g.trouble
	unlock()

	if !pause(r.Context(), trouble.latency) {
		return r.Context().Err()
	}
	var failure *Failure
	for _, hook := range trouble.before {
		if failure = (*hook)(c.public); failure != nil {
			break
		}
	}
	e := c.exchange(r, failure)
	for _, hook := range trouble.after {
		(*hook)(e)
	}
	if !pause(r.Context(), trouble.latency) {
		return r.Context().Err()
	}
	if e.Status == 0 {
		return errBroken
	}
	maps.Copy(w.Header(), e.ResponseHeader)
	w.WriteHeader(e.Status)
	_, _ = w.Write(e.Response) // a caller that has gone is its own concern
	return nil
}

// exchange carries out the call as one atomic step.
func (c *call) exchange(r *http.Request, failure *Failure) Exchange {
	g := c.g
	defer g.lock()()
	g.counts.Calls++
	e := Exchange{Call: c.public, At: g.clock.Now(), URL: r.URL, Header: r.Header, Injected: failure != nil}
	if failure == nil || failure.After {
		e.Status, e.Response = c.answer(r.Header.Get("If-None-Match"))
	}
	if failure != nil {
		c.header = http.Header{}
		e.Status, e.Response = c.encode(failure.reply(c.header))
	}
	e.ResponseHeader = c.header
	c.header.Set("Date", g.now().Format(http.TimeFormat))
	if g.options.Record {
		g.exchanges = append(g.exchanges, e)
	}
	return e
}

// answer wraps the route in authentication, rate limits and ETags.
func (c *call) answer(cached string) (status int, body []byte) {
	g := c.g
	if c.authError != nil {
		return c.encode(refuse(http.StatusUnauthorized, c.authError.Error()))
	}
	resource := choose(c.public.Path == "/graphql", "graphql", "core")
	q, free := g.quota(c.auth, resource), c.auth.isApp() || c.public.Path == "/rate_limit"
	defer c.describeQuota(q, resource)
	if !free {
		if refusal, refused := c.throttle(q, c.public.IsWrite()); refused {
			g.counts.Limited++
			return c.encode(refusal)
		}
	}
	status, body = c.encode(c.dispatch())
	if c.method == http.MethodGet && status == http.StatusOK {
		tag := `"` + digest(bytes.Join([][]byte{[]byte(c.auth.token), body}, nil)) + `"`
		c.header.Set("ETag", "W/"+tag)
		c.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
		c.header.Set("Vary", "Accept, Authorization, Cookie, X-GitHub-OTP")
		if strings.Contains(cached, tag) {
			g.counts.NotModified++
			return http.StatusNotModified, nil
		}
	}
	if !free {
		q.used++
		g.counts.Charged++
	}
	if c.public.IsWrite() && status/100 == 2 {
		g.counts.Writes++
	}
	return status, body
}

func (c *call) encode(r reply) (status int, body []byte) {
	if raw, isRaw := r.body.([]byte); isRaw || r.body == nil {
		return r.status, raw
	}
	c.header.Set("Content-Type", "application/json; charset=utf-8")
	return r.status, encode(r.body)
}
