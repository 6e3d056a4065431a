// Package server wires the three stages to a database, a GitHub App and an HTTP listener.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"heed/internal/access"
	"heed/internal/github"
	"heed/internal/intake"
	"heed/internal/mark"
	"heed/internal/notify"
	"heed/internal/publish"
	"heed/internal/reconcile"
	"heed/internal/store"
)

// Options is what a server is made from. All but Settings may be left out.
type Options struct {
	Settings Settings
	Log      zerolog.Logger
	Clock    clockwork.Clock
	// Transport carries the calls to GitHub.
	Transport http.RoundTripper
	// Writes, if set, stands between the publisher and each installation's client.
	Writes func(publish.GitHub) publish.GitHub
	// Console is where [Serve] prints the set-up link, which is no line for a log.
	Console io.Writer
}

// Server is Heed with an App's credentials. It is an [http.Handler].
type Server struct {
	http.Handler
	Store *store.Store
	App   *github.App
	// Access says what a token's holder may read.
	Access *access.Checker

	opts     Options
	intake   *intake.Intake
	handlers map[store.JobKind]store.Handler
	metrics  *metrics
	tempo    tempo
}

// New opens the database and makes no call to GitHub. Close the server when done with it.
func New(ctx context.Context, opts Options) (*Server, error) {
	if opts.Clock == nil {
		opts.Clock = clockwork.NewRealClock()
	}
	settings, credentials := opts.Settings, opts.Settings.Credentials
	channels, err := notify.Channels(settings.Notify)
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts}
	s.metrics = newMetrics(s)
	s.App, err = github.NewApp(github.Options{
		ID: credentials.AppID, PrivateKey: []byte(credentials.PrivateKey),
		WebURL: credentials.WebURL, V3URL: credentials.V3URL, V4URL: credentials.V4URL,
		Transport: opts.Transport, Clock: opts.Clock, Log: opts.Log, Pace: s.pace, Observe: s.metrics.call,
	})
	if err != nil {
		return nil, err
	}
	if s.Store, err = openStore(ctx, opts); err != nil {
		return nil, err
	}

	s.Access = access.New(access.Options{
		Store: s.Store, App: s.App, Clock: opts.Clock, Transport: opts.Transport,
		URLs: github.URLs{Web: credentials.WebURL, V3: credentials.V3URL, V4: credentials.V4URL},
	})

	seal := mark.NewSeal([]byte(credentials.PrivateKey))
	s.intake = &intake.Intake{
		Store: s.Store, App: s.App, Clock: opts.Clock, Log: opts.Log,
		Interval: s.interval, Redeliver: credentials.WebhookSecret != "" && opts.Writes == nil,
	}
	publisher := &publish.Publisher{
		Store: s.Store, Client: s.writer, Self: s.login, Seal: seal, Channels: channels,
		Clock: opts.Clock, Started: opts.Clock.Now(), Log: opts.Log, Halted: s.metrics.halted,
	}
	reconciler := &reconcile.Reconciler{
		Store: s.Store, Client: s.App.Client, Self: s.login, Seal: seal, Channels: publisher.Covering, Clock: opts.Clock, Log: opts.Log,
	}
	s.handlers = s.intake.Handlers()
	maps.Copy(s.handlers, reconciler.Handlers())
	maps.Copy(s.handlers, publisher.Handlers())
	for kind, handler := range s.handlers {
		s.handlers[kind] = s.steer(handler)
	}

	if s.Handler, err = s.routes(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the database. Call it after Work has returned.
func (s *Server) Close() error { return s.Store.Close() }

// Start has everything looked at once, for whatever happened while Heed was down.
func (s *Server) Start(ctx context.Context) error { return s.intake.Start(ctx) }

// Work starts the server and runs its jobs until ctx ends.
func (s *Server) Work(ctx context.Context) error {
	if err := s.Start(ctx); err != nil {
		return fmt.Errorf("start: %w", err)
	}
	return s.Store.Work(ctx, s.handlers)
}

// Step runs one due job on the calling goroutine, in place of Work. See [store.Store.Step].
func (s *Server) Step(ctx context.Context, pick func(n int) int) (ran bool, err error) {
	return s.Store.Step(ctx, s.handlers, pick)
}

func (s *Server) login(ctx context.Context) (string, error) {
	self, err := s.App.Self(ctx)
	return self.Login, err
}

func (s *Server) writer(installation int64) publish.GitHub {
	if s.opts.Writes != nil {
		return s.opts.Writes(s.App.Client(installation))
	}
	return s.App.Client(installation)
}

// steer lets GitHub's answers steer the queue. Waiting is no failure.
func (s *Server) steer(handler store.Handler) store.Handler {
	return func(ctx context.Context, job store.Job) error {
		// What finds a halt shares the reserve of the quota with what writes it.
		if job.Kind == store.JobPoll || job.Kind == store.JobSettings || job.Urgent && (job.Kind == store.JobScreen || job.Kind == store.JobThread) {
			ctx = github.Urgent(ctx)
		}
		err := handler(ctx, job)
		if wait, ok := errors.AsType[*github.Wait](err); ok {
			return store.WaitUntil(wait.Until)
		}
		if errors.Is(err, github.ErrSuspended) {
			// The next listing of installations puts the repository to rest, which ends the job.
			return store.WaitUntil(s.opts.Clock.Now().Add(time.Minute))
		}
		return err
	}
}

// gitHubPace is GitHub's limit on creating content.
var gitHubPace = store.Pace{PerMinute: 80, PerHour: 500}

func (s *Server) pace(ctx context.Context, installation int64, urgent bool) error {
	limit := gitHubPace
	if s.opts.Settings.WritesPerMinuteGiven {
		limit = store.Pace{PerMinute: s.opts.Settings.WritesPerMinute}
	}
	until, err := s.Store.Spend(ctx, installation, urgent, limit)
	if err != nil || until.IsZero() {
		return err
	}
	return &github.Wait{Until: until}
}
