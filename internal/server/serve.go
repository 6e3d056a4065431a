package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"heed/internal/github"
)

// Logger writes log lines as the operator asked.
func (s Settings) Logger(out io.Writer) zerolog.Logger {
	if s.LogFormat != LogJSON {
		out = zerolog.ConsoleWriter{Out: out, NoColor: true, TimeFormat: time.DateTime}
	}
	return zerolog.New(zerolog.SyncWriter(out)).Level(s.LogLevel).With().Timestamp().Logger()
}

// Serve runs the App on a listener until ctx ends, and then lets what is under way finish.
func Serve(ctx context.Context, listener net.Listener, opts Options) (err error) {
	s, err := New(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.checkCredentials(ctx); err != nil {
		return err
	}
	opts.Log.Info().Str("url", opts.Settings.URL).Stringer("poll_every", s.interval()).
		Bool("webhook", opts.Settings.Credentials.WebhookSecret != "").Msg("serving")

	ctx, stop := context.WithCancel(ctx)
	worked := make(chan error, 1)
	go func() {
		defer stop()
		worked <- s.Work(ctx)
	}()
	err = listen(ctx, listener, s)
	stop()
	return errors.Join(err, <-worked)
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
