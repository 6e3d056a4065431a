package replay

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
)

// calls counts the calls to GitHub, and makes each read once, so that reading ahead costs nothing.
type calls struct {
	next  http.RoundTripper
	count atomic.Int64
	// left is what the latest answer said of the hour's quota. It is nil on a site that sets no limit.
	left  atomic.Pointer[int]
	reads sync.Map
	// forgetful ends the keeping of answers, which for a whole repository would fill the memory.
	forgetful atomic.Bool
}

func newCalls(next http.RoundTripper) *calls {
	return &calls{next: cmp.Or(next, http.DefaultTransport)}
}

type answer struct {
	*http.Response
	body []byte
}

func (c *calls) send(req *http.Request) (*http.Response, error) {
	c.count.Add(1)
	resp, err := c.next.RoundTrip(req)
	if err == nil && req.Method == http.MethodGet { // GraphQL has a quota of its own.
		if left, err := strconv.Atoi(resp.Header.Get("X-RateLimit-Remaining")); err == nil {
			c.left.Store(&left)
		}
	}
	return resp, err
}

func (c *calls) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet || c.forgetful.Load() {
		return c.send(req)
	}
	read, _ := c.reads.LoadOrStore(req.URL.String(), sync.OnceValues(func() (answer, error) {
		resp, err := c.send(req)
		if err != nil {
			return answer{}, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		return answer{resp, body}, err
	}))
	kept, err := read.(func() (answer, error))()
	if err != nil || kept.StatusCode >= http.StatusInternalServerError {
		c.reads.Delete(req.URL.String())
	}
	if err != nil {
		return nil, err
	}
	resp := *kept.Response
	resp.Request, resp.Header, resp.Body = req, kept.Header.Clone(), io.NopCloser(bytes.NewReader(kept.body))
	return &resp, nil
}
