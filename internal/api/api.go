// Package api serves /api/v1, which openapi.yaml describes. It shows the same views as the
// card and the digest, to holders of a GitHub token, and accepts no act: those stay on GitHub.
package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"go.yaml.in/yaml/v3"

	"heed/internal/access"
	"heed/internal/github"
	"heed/internal/overview"
	"heed/internal/store"
)

const (
	// Prefix starts every path.
	Prefix = "/api/v1"
	// Header is on every answer, and tells Heed's from those of whatever else listens at an address.
	Header = "Heed-Api"
)

//go:embed openapi.yaml
var description []byte

// API is what the handler is made from.
type API struct {
	Store  *store.Store
	Access *access.Checker
	App    *github.App
	Clock  clockwork.Clock
	Log    zerolog.Logger
	// Interval is the longest time between polls, and Webhooks says that they are not all there is.
	Interval time.Duration
	Webhooks func(context.Context) bool
}

const task = "/repos/{owner}/{repo}/tasks/{number}"

// routes lists the endpoints that need a token, by method and path below [Prefix].
func (a *API) routes() map[string]endpoint {
	return map[string]endpoint{
		"GET /repos":                      a.repos,
		"GET /queue":                      a.queue,
		"GET /repos/{owner}/{repo}/tasks": a.tasks,
		"GET " + task:                     a.status,
		"GET " + task + "/history":        a.history,
		"GET " + task + "/gate":           a.gate,
		"POST " + task + "/refresh":       a.refresh,
	}
}

// Handler serves everything below [Prefix].
func (a *API) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, answer := range a.routes() {
		mux.HandleFunc(strings.Replace(pattern, " ", " "+Prefix, 1), func(w http.ResponseWriter, r *http.Request) {
			value, err := answer(&call{API: a, Request: r, query: r.URL.Query()})
			a.reply(w, r, value, err)
		})
	}
	mux.HandleFunc("GET "+Prefix+"/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		var document map[string]any
		err := yaml.Unmarshal(description, &document)
		a.reply(w, r, document, err)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.reply(w, r, nil, &Error{Code: NoRoute, Message: "no such endpoint; " + Prefix + "/openapi.json lists them"})
	})
	return mux
}

type endpoint func(*call) (any, error)

// Code says what kind of failure an [Error] is.
type Code string

// The codes.
const (
	BadRequest  Code = "bad_request"
	BadToken    Code = "bad_token"
	NoRoute     Code = "no_route"
	NoRepo      Code = "no_repo"
	NoTask      Code = "no_task"
	SwitchedOff Code = "switched_off"
	Unavailable Code = "unavailable"
)

// Error is the body of every answer that is not a success. Message names the fix.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// ErrSwitchedOff is the answer about a repository whose mode is off.
var ErrSwitchedOff = &Error{SwitchedOff, "Heed is switched off in this repository; change `mode` in its heed.yml"}

func (e *Error) Error() string { return e.Message }

func (e *Error) status() int {
	switch e.Code {
	case BadRequest:
		return http.StatusBadRequest
	case BadToken:
		return http.StatusUnauthorized
	case SwitchedOff:
		return http.StatusConflict
	case Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusNotFound
}

func badRequest(format string, args ...any) error {
	return &Error{BadRequest, fmt.Sprintf(format, args...)}
}

func (a *API) reply(w http.ResponseWriter, r *http.Request, value any, err error) {
	w.Header().Set(Header, "1")
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err != nil {
		failure := a.explain(r.Context(), err)
		if value = failure; failure.Code == BadToken {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		w.WriteHeader(failure.status())
	}
	_ = json.NewEncoder(w).Encode(value) // It fails only if the caller has gone.
}

func (a *API) explain(ctx context.Context, err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, access.ErrBadToken):
		return &Error{BadToken, "the token is missing, or GitHub does not accept it; send a valid one as `Authorization: Bearer`"}
	case errors.Is(err, access.ErrNoRepo):
		return &Error{NoRepo, "no such repository for this token; check the name, that Heed is installed on it, and that you have a role in it"}
	case errors.Is(err, overview.ErrUnread):
		return &Error{NoTask, "Heed knows no such task; check the number, or propose the issue as a task"}
	case ctx.Err() == nil:
		a.Log.Error().Err(err).Msg("the API cannot answer")
	}
	return &Error{Unavailable, "the server cannot reach GitHub or its database; try again"}
}
