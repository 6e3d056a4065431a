// Package rig runs the real server against the sandbox, in one process and on a
// fake clock. Nothing happens in the background: the caller acts, and then lets
// the rig settle or time pass. The demo, the scenarios and the simulation stand on it.
package rig

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"heed/internal/manifest"
	"heed/internal/sandbox"
	"heed/internal/server"
)

// Rig is a GitHub, an App registered on it, and that App's server.
type Rig struct {
	GitHub *sandbox.GitHub
	App    *sandbox.App
	Clock  *clockwork.FakeClock
	// Options is what the server is started with. Set at least Settings.DataDir before Start.
	Options server.Options
	// Server is nil while it is down.
	Server *server.Server
	// Deliver sends, or fails to send, the webhooks that are pending. By default it sends them in order.
	Deliver func([]*sandbox.Delivery)
	// Pick chooses which of n due jobs runs next. By default it is the first.
	Pick func(n int) int

	live    atomic.Bool
	running *job
	stalled []*job
}

// siteClock is the sandbox's clock: the fake one, until the rig goes live.
type siteClock struct {
	clockwork.Clock
	live *atomic.Bool
}

func (c siteClock) Now() time.Time {
	if c.live.Load() {
		return time.Now()
	}
	return c.Clock.Now()
}

// New registers the App from app.yml. It installs nothing and starts nothing.
func New(start time.Time, opts sandbox.Options) (*Rig, error) {
	m, err := sandbox.ParseManifest(manifest.YAML)
	if err != nil {
		return nil, err
	}
	r := &Rig{Clock: clockwork.NewFakeClockAt(start)}
	opts.Clock = siteClock{r.Clock, &r.live}
	r.GitHub = sandbox.New(opts)
	r.Register(m)
	r.Deliver = func(deliveries []*sandbox.Delivery) {
		for _, delivery := range deliveries {
			delivery.Send()
		}
	}
	return r, nil
}

// Register makes another App the one that the server runs as.
func (r *Rig) Register(m sandbox.Manifest) {
	r.App = r.GitHub.Register(m)
	r.App.Hold()
	r.App.DeliverTo(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.URL.Path = server.HookPath
		r.ServeHTTP(w, request)
	}))
	r.Options.Clock, r.Options.Transport = r.Clock, r.GitHub
	r.Options.Settings.SyncInterval, r.Options.Settings.SyncIntervalGiven = time.Minute, true
	r.Options.Settings.Credentials = Credentials(r.GitHub, r.App)
}

// Credentials is what set-up would store for an App in the sandbox.
func Credentials(site *sandbox.GitHub, app *sandbox.App) server.Credentials {
	return server.Credentials{
		AppID: app.ID, PrivateKey: string(app.PrivateKey()), WebhookSecret: app.WebhookSecret,
		ClientID: app.ClientID, ClientSecret: app.ClientSecret,
		WebURL: site.URL(), V3URL: site.URL() + "/api/v3", V4URL: site.GraphQLURL(),
	}
}

// Poll turns the webhook off, as on a laptop. Call it before Start.
func (r *Rig) Poll() {
	r.App.Mute()
	r.Options.Settings.Credentials.WebhookSecret, r.Options.Settings.SyncIntervalGiven = "", false
}

// ServeHTTP is the server's handler, or a proxy's answer while the server is down.
func (r *Rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.Server == nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	r.Server.ServeHTTP(w, request)
}

// Start starts the server, stopping it first if it is up. It runs no job yet.
func (r *Rig) Start(ctx context.Context) (err error) {
	if err := r.Stop(); err != nil {
		return err
	}
	if r.Server, err = server.New(ctx, r.Options); err != nil {
		return err
	}
	return r.Server.Start(ctx)
}

// Stop stops the server, if it is up.
func (r *Rig) Stop() error {
	stopped := r.Server
	if r.Server = nil; stopped == nil {
		return nil
	}
	return errors.Join(r.killStalled(), stopped.Close())
}

// GoLive stops the server and puts the sandbox on real time, with its webhooks going to a server at
// address. It returns the options with which to run that server. The fake clock must not be in the future.
func (r *Rig) GoLive(address string) (server.Options, error) {
	r.live.Store(true)
	r.App.DeliverToURL(address + server.HookPath)
	r.App.Release()
	opts := r.Options
	opts.Clock, opts.Settings.URL = nil, address
	return opts, r.Stop()
}

// ErrRestless says that jobs keep waking each other while the clock stands still.
var ErrRestless = errors.New("the server does not come to rest")

// Settle delivers webhooks and runs jobs until nothing is left to do at this instant.
func (r *Rig) Settle(ctx context.Context) error {
	const mostJobs = 200_000
	for range mostJobs {
		pending := r.App.Pending()
		r.Deliver(pending)
		if r.Server == nil {
			return nil
		}
		ran, err := r.step(ctx)
		if err != nil || !ran && len(pending) == 0 {
			return err
		}
	}
	return fmt.Errorf("after %d jobs: %w", mostJobs, ErrRestless)
}

// Pass lets time pass, and settles at each instant for which a job waits.
func (r *Rig) Pass(ctx context.Context, d time.Duration) error {
	for end := r.Clock.Now().Add(d); ; {
		if err := r.Settle(ctx); err != nil || !r.Clock.Now().Before(end) {
			return err
		}
		next := end
		if r.Server != nil {
			backlog, err := r.Server.Store.Backlog(ctx)
			if err != nil {
				return err
			}
			if !backlog.NextDue.IsZero() && backlog.NextDue.Before(end) {
				next = backlog.NextDue
			}
		}
		r.Clock.Advance(max(next.Sub(r.Clock.Now()), time.Nanosecond))
	}
}

// Jump moves the clock at once, as if the machine had slept, and then settles.
func (r *Rig) Jump(ctx context.Context, d time.Duration) error {
	r.Clock.Advance(d)
	return r.Settle(ctx)
}
