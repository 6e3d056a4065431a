package sandbox

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Counts tally the API calls since the start, or since ResetCounts.
type Counts struct {
	Calls       int // all of them
	Charged     int // against a primary limit; calls with a JWT are not
	NotModified int
	Writes      int // to repositories, that took effect
	Limited     int // refused by a rate limit
}

// An Exchange is an API call and its answer.
type Exchange struct {
	Call
	At             time.Time
	URL            *url.URL // as it was requested
	Header         http.Header
	Status         int // 0 if the connection broke
	ResponseHeader http.Header
	Response       []byte
	Injected       bool // the answer is a Failure
}

func (e Exchange) String() string { return fmt.Sprintf("%s %s %d", e.Method, e.Path, e.Status) }

// Counts returns the tally.
func (g *GitHub) Counts() Counts { return locked(g, func() Counts { return g.counts }) }

// Exchanges returns the calls in the order in which they took effect. It needs
// Options.Record.
func (g *GitHub) Exchanges() []Exchange {
	if !g.options.Record {
		panic("sandbox: Exchanges needs Options.Record")
	}
	return locked(g, func() []Exchange { return slices.Clone(g.exchanges) })
}

// ResetCounts clears the tally and the exchanges.
func (g *GitHub) ResetCounts() {
	defer g.lock()()
	g.counts, g.exchanges = Counts{}, nil
}
