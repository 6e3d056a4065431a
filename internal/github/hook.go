package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/palantir/go-githubapp/githubapp"
	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"
)

// ErrPayload is a delivery that is signed but cannot be read. It is answered with a 400.
var ErrPayload = errors.New("the payload cannot be read")

// hookEvents are the events that reach the handler. Others are acknowledged and dropped.
var hookEvents = []string{
	"issues", "issue_comment", "sub_issues", "issue_dependencies", "label",
	"pull_request", "pull_request_review", "pull_request_review_comment", "check_run", "check_suite", "merge_group", "push",
	"installation", "installation_repositories", "installation_target", "repository",
	"member", "membership", "organization", "team", "team_add", "github_app_authorization", "ping",
}

type hookHandler func(ctx context.Context, event, deliveryID string, payload []byte) error

func (hookHandler) Handles() []string { return hookEvents }

func (h hookHandler) Handle(ctx context.Context, event, deliveryID string, payload []byte) error {
	if !wellFormed(payload) {
		return ErrPayload
	}
	return h(ctx, event, deliveryID, payload)
}

// deepestPayload is the nesting at which encoding/json gives up.
const deepestPayload = 10_000

// wellFormed leaves to encoding/json whatever could nest too deeply. gjson is faster, but
// recurses without a bound, and a stack that overflows ends the process.
func wellFormed(payload []byte) bool {
	if bytes.Count(payload, []byte("["))+bytes.Count(payload, []byte("{")) > deepestPayload {
		return json.Valid(payload)
	}
	return gjson.ValidBytes(payload)
}

// Hook receives webhooks. It answers only when handle has returned, so that GitHub counts
// as delivered only what is stored. The payload is valid JSON, and handle may keep it.
// Hook logs nothing: handle should log its own failures.
func Hook(secret string, maxBytes int64, handle func(ctx context.Context, event, deliveryID string, payload []byte) error) (http.Handler, error) {
	if strings.TrimSpace(secret) == "" {
		return nil, errors.New("the webhook secret is empty, so anyone could forge a delivery")
	}
	dispatcher := githubapp.NewEventDispatcher([]githubapp.EventHandler{hookHandler(handle)}, secret, githubapp.WithErrorCallback(refuseDelivery))
	quiet := zerolog.Nop()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodPost:
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "Webhooks are sent with POST.", http.StatusMethodNotAllowed)
		case r.ContentLength > maxBytes:
			refuseDelivery(w, r, githubapp.ValidationError{Cause: &http.MaxBytesError{Limit: maxBytes}})
		case !strings.HasPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256="): // or go-github would settle for SHA-1
			http.Error(w, "The delivery has no SHA-256 signature. Set the App's webhook secret.", http.StatusUnauthorized)
		default:
			r = r.WithContext(quiet.WithContext(r.Context()))
			r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
			dispatcher.ServeHTTP(w, r)
		}
	}), nil
}

func refuseDelivery(w http.ResponseWriter, _ *http.Request, err error) {
	invalid, isInvalid := errors.AsType[githubapp.ValidationError](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](invalid.Cause)
	switch {
	case tooLarge:
		http.Error(w, "The payload is too large.", http.StatusRequestEntityTooLarge)
	case isInvalid:
		http.Error(w, "The signature or the headers are wrong. Check the App's webhook secret.", http.StatusBadRequest)
	case errors.Is(err, ErrPayload):
		http.Error(w, "The payload cannot be read.", http.StatusBadRequest)
	default:
		http.Error(w, "The delivery was not stored. Send it again.", http.StatusInternalServerError)
	}
}
