// Package web serves the read-only pages: what needs the founder, the board, each task's story
// and the health of the protocol. They are rendered here, from the same views as the cards,
// and only for the repositories in which the person signed in holds a role.
package web

import (
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"heed/internal/access"
	"heed/internal/address"
	"heed/internal/github"
	"heed/internal/manifest"
	"heed/internal/overview"
	"heed/internal/store"
)

// Options is what the pages are made from. Transport may be nil.
type Options struct {
	Store  *store.Store
	Access *access.Checker
	// URL is where Heed is reached, and GitHubURL where people sign in. Neither ends in a slash.
	URL, GitHubURL string
	// Without ClientSecret nobody can sign in. With PrivateKey it makes the key of the cookies.
	ClientID, ClientSecret, PrivateKey string
	Transport                          http.RoundTripper
	Clock                              clockwork.Clock
	Log                                zerolog.Logger
}

type site struct {
	Options
	// base is the path under which a proxy serves Heed, if any.
	base      string
	jar       jar
	templates func() *template.Template
}

// Register adds the pages to a mux. They do no work until one is asked for.
func Register(mux *http.ServeMux, opts Options) {
	s := &site{Options: opts, jar: newJar(opts)}
	if u, err := url.Parse(opts.URL); err == nil {
		s.base = u.EscapedPath()
	}
	s.templates = sync.OnceValue(s.parse)
	for pattern, handler := range map[string]http.Handler{
		"GET /{$}":                           s.page(s.needs),
		"GET /live":                          s.open(s.live),
		"GET /board":                         s.page(s.board),
		"GET /health":                        s.page(s.health),
		"GET /tasks/{owner}/{name}/{number}": s.page(s.task),
		"GET /auth/login":                    s.open(s.signIn),
		"GET " + manifest.SignInPath:         s.open(s.signIn),
		"POST /auth/logout":                  http.NewCrossOriginProtection().Handler(s.open(s.signOut)),
		"GET /assets/{version}/{file}":       http.HandlerFunc(serveAsset),
	} {
		mux.Handle(pattern, guarded(handler))
	}
}

// guarded tells the browser to run, load and send nothing that is not Heed's own, and to keep no copy.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// open serves a handler only where signing in can work, and can be done safely.
func (s *site) open(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case s.ClientSecret == "":
			s.write(w, page{Status: http.StatusServiceUnavailable, Template: "no-secret", Title: "Sign-in is not set up", Data: s.URL + manifest.SignInPath})
		case strings.HasPrefix(s.URL, "http:") && !address.Loopback(s.URL):
			s.write(w, page{Status: http.StatusServiceUnavailable, Template: "no-https", Title: "Sign-in needs https", Data: s.URL})
		default:
			next(w, r)
		}
	})
}

// loader makes a page for someone who is signed in.
type loader func(*http.Request, overview.Pages) (page, error)

func (s *site) page(load loader) http.Handler {
	return s.open(func(w http.ResponseWriter, r *http.Request) {
		pages, err := s.visitor(r)
		if errors.Is(err, errExpired) {
			// GitHub sends someone who is still signed in there straight back.
			http.Redirect(w, r, s.signInURL(r.URL.RequestURI()), http.StatusSeeOther)
			return
		}
		var p page
		if err == nil {
			p, err = load(r, pages)
		}
		if err != nil {
			p = s.failure(r, err)
		}
		p.Login = pages.Login
		s.write(w, p)
	})
}

// errGitHub marks a failure to ask GitHub what someone may see.
var errGitHub = errors.New("ask GitHub for access")

// failure is the page for an error. It shows nothing of the error, which goes to the log.
func (s *site) failure(r *http.Request, err error) page {
	if wait, limited := errors.AsType[*github.Wait](err); limited {
		return notice(http.StatusServiceUnavailable, "GitHub's rate limit is reached",
			"Heed cannot check what you may see, so it shows nothing. Try again after "+wait.Until.UTC().Add(time.Minute).Format("15:04 UTC")+".")
	}
	switch {
	case errors.Is(err, errSignedOut), errors.Is(err, errExpired), errors.Is(err, access.ErrBadToken):
		return s.welcome(http.StatusUnauthorized, r.URL.RequestURI(), "")
	case errors.Is(err, overview.ErrNotFound):
		return notice(http.StatusNotFound, "Nothing here", "Heed knows no such task or repository, or you hold no role in it.")
	}
	if r.Context().Err() == nil {
		s.Log.Error().Err(err).Str("page", r.Pattern).Msg("a page could not be shown")
	}
	if errors.Is(err, errGitHub) {
		return notice(http.StatusBadGateway, "GitHub does not answer", "Heed cannot check what you may see, so it shows nothing. Try again in a minute.")
	}
	return notice(http.StatusInternalServerError, "This page could not be shown", "Try again. If it stays, the server's log has the cause.")
}

func notice(status int, title, text string) page {
	return page{Status: status, Template: "notice", Title: title, Data: text}
}
