package github_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
)

var (
	start   = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	widgets = protocol.Repo{ID: 7, Installation: 1, Owner: "acme", Name: "widgets"}
)

var privateKey = sync.OnceValue(func() []byte {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
})

// script is a GitHub in memory that gives the answers a test sets, for those that the sandbox never gives.
type script struct {
	*http.ServeMux
	app    *github.App
	client *github.Client
	clock  *clockwork.FakeClock
	// mint, if set, answers requests for a token.
	mint http.HandlerFunc

	mu     sync.Mutex
	tokens int
	calls  []github.Call
}

func newScript(t require.TestingT, options ...func(*github.Options)) *script {
	s := &script{ServeMux: http.NewServeMux(), clock: clockwork.NewFakeClockAt(start)}
	s.HandleFunc("POST /app/installations/{id}/access_tokens", func(w http.ResponseWriter, r *http.Request) {
		if s.mint != nil {
			s.mint(w, r)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tokens++
		fmt.Fprintf(w, `{"token":"ghs_%d","expires_at":"2999-01-01T00:00:00Z"}`, s.tokens)
	})
	opts := github.Options{
		ID: 1, PrivateKey: privateKey(), V3URL: "http://github.test", V4URL: "http://github.test/graphql", Transport: s, Clock: s.clock,
		Observe: func(call github.Call) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.calls = append(s.calls, call)
		},
	}
	for _, option := range options {
		option(&opts)
	}
	var err error
	s.app, err = github.NewApp(opts)
	require.NoError(t, err)
	s.client = s.app.Client(1)
	return s
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r.Clone(r.Context()))
	return w.Result(), nil
}

// statuses lists the answers since it was last called.
func (s *script) statuses() (all []int) {
	for _, call := range s.calls {
		all = append(all, call.Status)
	}
	s.calls = nil
	return all
}

// answer takes headers as "Name: value".
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// tagged answers as GitHub does: with an ETag of the body, or a bare 304.
func tagged(w http.ResponseWriter, r *http.Request, body string, headers ...string) {
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(body)))
	if r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	answer(200, body, append(headers, "ETag: "+etag, "Cache-Control: private, max-age=60")...)(w, r)
}
