package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"heed/internal/api"
	"heed/internal/github"
	"heed/internal/manifest"
	"heed/internal/web"
)

const (
	// HookPath is where GitHub delivers webhooks.
	HookPath = manifest.HookPath
	// largestPayload is the most that GitHub ever sends.
	largestPayload = 25 << 20
)

func (s *Server) routes() (http.Handler, error) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", s.metrics.handler())

	mux.Handle(api.Prefix+"/", (&api.API{
		Store: s.Store, Access: s.Access, App: s.App, Clock: s.opts.Clock, Log: s.opts.Log,
		Interval: max(s.opts.Settings.SyncInterval, pollAlone),
		Webhooks: func(ctx context.Context) bool {
			return s.opts.Settings.Credentials.WebhookSecret != "" && s.interval(ctx) > pollAlone
		},
	}).Handler())

	var hook http.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This server has no webhook secret, and only polls.", http.StatusForbidden)
	})
	if secret := s.opts.Settings.Credentials.WebhookSecret; secret != "" {
		var err error
		if hook, err = github.Hook(secret, largestPayload, s.receive); err != nil {
			return nil, err
		}
	}
	mux.Handle("POST "+HookPath, s.metrics.counting(hook))

	settings, credentials := s.opts.Settings, s.opts.Settings.Credentials
	web.Register(mux, web.Options{
		Store: s.Store, Access: s.Access, URL: settings.URL, GitHubURL: credentials.WebURL,
		ClientID: credentials.ClientID, ClientSecret: credentials.ClientSecret, PrivateKey: credentials.PrivateKey,
		Transport: s.opts.Transport, Clock: s.opts.Clock, Log: s.opts.Log,
	})
	return mux, nil
}

func (s *Server) receive(ctx context.Context, event, delivery string, payload []byte) error {
	// GitHub hanging up is no reason to lose what it sent.
	err := s.intake.Receive(context.WithoutCancel(ctx), event, payload)
	if err != nil && !errors.Is(err, github.ErrPayload) {
		s.opts.Log.Error().Err(err).Str("delivery", delivery).Msg("a webhook could not be stored")
	}
	return err
}

func alive(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }

// Readiness is the body of /readyz. A server that is behind is still ready: it must go on taking webhooks.
type Readiness struct {
	Ready bool `json:"ready"`
	// CatchUp is "complete", or "partial" while a poll has stopped short or a thread waits to be read.
	CatchUp       string `json:"catch_up"`
	Repos         int    `json:"repos"`
	ReposBehind   int    `json:"repos_behind"`
	LagSeconds    int    `json:"lag_seconds"`
	JobsDue       int    `json:"jobs_due"`
	ThreadsBehind int    `json:"threads_behind"`
	JobsFailing   int    `json:"jobs_failing"`
	OldestJobAge  int    `json:"oldest_job_seconds"`
}

// Readiness measures catch-up and the queue.
func (s *Server) Readiness(ctx context.Context) (Readiness, error) {
	catchUp, err := s.Store.Read().CatchUp(ctx)
	if err != nil {
		return Readiness{}, err
	}
	backlog, err := s.Store.Backlog(ctx)
	if err != nil {
		return Readiness{}, err
	}
	r := Readiness{
		Ready: true, CatchUp: "complete", Repos: catchUp.Repos, ReposBehind: catchUp.Behind,
		JobsDue: backlog.Due, ThreadsBehind: catchUp.Waiting, JobsFailing: backlog.Failing, OldestJobAge: int(backlog.OldestDue / time.Second),
	}
	if catchUp.Repos > 0 {
		r.LagSeconds = int(s.opts.Clock.Since(catchUp.Oldest) / time.Second)
	}
	if r.ReposBehind+r.ThreadsBehind > 0 {
		r.CatchUp = "partial"
	}
	return r, nil
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	readiness, err := s.Readiness(r.Context())
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		s.opts.Log.Error().Err(err).Msg("the database does not answer")
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(readiness)
}
