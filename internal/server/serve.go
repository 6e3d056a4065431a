package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"heed/internal/dryrun"
	"heed/internal/github"
	"heed/internal/notify"
	"heed/internal/setup"
)

// Logger writes log lines as the operator asked.
func (s Settings) Logger(out io.Writer) zerolog.Logger {
	if s.LogFormat != LogJSON {
		out = zerolog.ConsoleWriter{Out: out, NoColor: true, TimeFormat: time.DateTime}
	}
	return zerolog.New(zerolog.SyncWriter(out)).Level(s.LogLevel).With().Timestamp().Logger()
}

// Serve runs the App on a listener until ctx ends, and then lets what is under way finish.
// Without an App it offers set-up first.
func Serve(ctx context.Context, listener net.Listener, opts Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The handler changes when set-up ends. Until the first is there, callers wait in the listener's queue.
	var current atomic.Pointer[http.ServeMux]
	var listening errgroup.Group
	answer := func(mux *http.ServeMux) {
		if current.Swap(mux) == nil {
			listening.Go(func() error {
				defer stop()
				return listen(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) }))
			})
		}
	}

	s, err := start(ctx, opts, answer)
	if s == nil {
		err = unlessStopped(ctx, err)
		stop()
		return errors.Join(err, listening.Wait())
	}
	mux, closed := http.NewServeMux(), setup.Closed()
	mux.Handle("/", s)
	mux.Handle(setup.Path, closed)
	mux.Handle(setup.Path+"/", closed)
	answer(mux)

	opts.Log.Info().Stringer("addr", listener.Addr()).Str("url", opts.Settings.URL).Msg("serving")
	err = unlessStopped(ctx, s.Work(ctx))
	stop()
	return errors.Join(err, listening.Wait(), s.Close())
}

// unlessStopped drops the error of a start that was told to stop half way.
func unlessStopped(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

// start returns no server and no error if ctx ends during set-up.
func start(ctx context.Context, opts Options, answer func(*http.ServeMux)) (s *Server, err error) {
	if !opts.Settings.Credentials.Present() {
		if opts.Settings.Credentials, err = setUp(ctx, opts, answer); !opts.Settings.Credentials.Present() {
			return nil, err
		}
		return New(ctx, opts)
	}
	if s, err = New(ctx, opts); err != nil {
		return nil, err
	}
	if err := s.checkCredentials(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// DryRun returns the options for a server that prints its writes to out, notifies
// nobody, and keeps its database in dir, which the caller removes.
func (o Options) DryRun(out io.Writer, dir string) Options {
	o.Writes = dryrun.New(out).Writes
	o.Settings.DataDir, o.Settings.DatabaseURL, o.Settings.Notify = dir, "", notify.Settings{}
	return o
}

// checkCredentials stops the start for a wrong key or address, and lets it go on if GitHub is only down.
func (s *Server) checkCredentials(ctx context.Context) error {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	credentials := s.opts.Settings.Credentials
	switch _, err := s.App.Self(ctx); {
	case errors.Is(err, github.ErrUnauthorized):
		return fmt.Errorf("GitHub does not accept %s for the App with %s=%d; check both, and this machine's clock", envPrivateKey, envAppID, credentials.AppID)
	case errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("%s knows no App with %s=%d; check that and GITHUB_V3_API_URL", credentials.V3URL, envAppID, credentials.AppID)
	case err != nil:
		s.opts.Log.Warn().Err(err).Str("GITHUB_V3_API_URL", credentials.V3URL).Msg("GitHub does not answer; Heed stores webhooks and keeps trying")
	}
	return nil
}

// listen serves HTTP until ctx ends. That also ends the requests that wait for events.
func listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}
