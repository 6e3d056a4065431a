// Package sandbox is a stateful stand-in for GitHub. It serves web pages at /,
// REST under /api/v3/ and GraphQL at /api/graphql, as Enterprise Server does,
// and it sends signed webhooks.
//
//	gh := sandbox.New(sandbox.Options{Clock: clock})
//	repo := gh.Repo("acme/api").Grant("fay", sandbox.Admin)
//	app := gh.Register(manifest)
//	app.Install("acme")
//	app.DeliverTo(server)
//	repo.Open("fay", "Add search", "...").Comment("bob", "On it.")
//
// Calls over HTTP are authenticated, permitted and limited as GitHub's are. The
// Go methods act as whoever they name and ask no permission; a login exists
// once it is named. They panic on an act that is impossible, such as renaming a
// label that is not there. All are safe for concurrent use.
//
// Where GitHub's behaviour is unconfirmed, the sandbox takes the reading that
// is harder on a client: `since` is exclusive; editing or deleting a comment or
// changing a relation leaves an issue's updated_at alone; every write counts
// towards the secondary limits; a write to a moved resource gets 301; and adding
// an archived label fails the whole call.
package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// Options are the settings of a sandbox. The zero value works.
type Options struct {
	// Clock stamps everything, and measures rate limits and lag. The real clock
	// is the default, and always judges JWTs and tokens, as clients do.
	Clock clockwork.Clock
	// URL is the address that links carry. Listen replaces it.
	URL string
	// Record keeps every API call for Exchanges.
	Record bool
	// LocalHooks lets the manifest flow accept a webhook on loopback, which
	// GitHub refuses.
	LocalHooks bool
}

// GitHub is one whole site. It is an http.Handler and an http.RoundTripper.
type GitHub struct {
	clock   clockwork.Clock
	options Options
	closed  context.Context
	close   context.CancelFunc
	web     func() http.Handler

	mu           sync.Mutex
	idle         *sync.Cond // signalled when sending falls to zero
	sending      int
	server       *http.Server
	url          string
	lastID       int64
	lastDelivery int64               // apart from lastID, so that ids do not depend on webhooks
	accounts     map[string]*account // by lower-case login
	names        map[string]*Repo    // by lower-case full name, former ones included
	repos        []*Repo
	byID         map[int64]*Repo
	issues       map[int64]*Issue
	comments     map[int64]*Comment
	apps         []*App
	tokens       map[string]*credential
	codes        map[string]grant

	limits    Limits
	quotas    map[string]*quota
	trouble   trouble
	counts    Counts
	exchanges []Exchange
}

// New returns an empty site with GitHub's rate limits in force.
func New(o Options) *GitHub {
	g := &GitHub{
		clock: o.Clock, options: o, url: strings.TrimSuffix(o.URL, "/"), lastID: 1000, limits: GitHubLimits,
		accounts: map[string]*account{}, names: map[string]*Repo{}, byID: map[int64]*Repo{},
		issues: map[int64]*Issue{}, comments: map[int64]*Comment{},
		tokens: map[string]*credential{}, codes: map[string]grant{}, quotas: map[string]*quota{},
	}
	if g.clock == nil {
		g.clock = clockwork.NewRealClock()
	}
	if g.url == "" {
		g.url = "http://github.test"
	}
	g.web = sync.OnceValue(g.newWeb)
	g.idle = sync.NewCond(&g.mu)
	g.closed, g.close = context.WithCancel(context.Background())
	return g
}

// Listen serves the site on addr, such as "127.0.0.1:0", until Close.
func (g *GitHub) Listen(addr string) error {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer g.lock()()
	g.url = "http://" + l.Addr().String()
	g.server = &http.Server{Handler: g, ReadHeaderTimeout: 10 * time.Second}
	go g.server.Serve(l) //nolint:errcheck // it ends only with Close
	return nil
}

// Close stops the listener and abandons the deliveries under way.
func (g *GitHub) Close() {
	g.close()
	if server := locked(g, func() *http.Server { return g.server }); server != nil {
		server.Close()
	}
	g.Settle()
}

// URL is the address of the web pages, with no trailing slash.
func (g *GitHub) URL() string { return locked(g, func() string { return g.url }) }

// APIURL is the root of the REST API, with a trailing slash.
func (g *GitHub) APIURL() string { return g.URL() + restPrefix + "/" }

// GraphQLURL is the GraphQL endpoint.
func (g *GitHub) GraphQLURL() string { return g.URL() + graphQLPath }

// Client calls the site in process, whatever host a request names.
func (g *GitHub) Client() *http.Client { return &http.Client{Transport: g} }

func (g *GitHub) lock() (unlock func()) {
	g.mu.Lock()
	return g.mu.Unlock
}

func locked[T any](g *GitHub, read func() T) T {
	defer g.lock()()
	return read()
}

func (g *GitHub) nextID() int64 {
	g.lastID++
	return g.lastID
}

// unique returns 40 hexadecimal digits that are the same in every run.
func (g *GitHub) unique() string { return digest(fmt.Append(nil, g.nextID())) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:20])
}

func (g *GitHub) now() time.Time { return g.clock.Now().UTC().Truncate(time.Second) }

func (g *GitHub) api() string { return g.url + restPrefix }
