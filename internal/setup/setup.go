// Package setup registers the App through GitHub's manifest flow. Only whoever holds
// the link can begin, only a browser that began can finish, and it is done only once.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"sync"

	"github.com/rs/zerolog"

	"heed/internal/address"
	"heed/internal/github"
	"heed/internal/manifest"
)

// Path is where set-up begins. All its pages lie under it.
const Path = "/setup"

// Options says what is being set up.
type Options struct {
	// URL is where the server is reached.
	URL    string
	GitHub address.GitHub
	// Transport carries the one call to GitHub. It may be nil.
	Transport http.RoundTripper
	Log       zerolog.Logger
	// Keep stores a new App's credentials. After an error, it is called again when the page is reloaded.
	Keep func(github.Registration, address.GitHub) error
}

// Flow is a set-up that has not been done yet. It is an [http.Handler] for every path.
type Flow struct {
	http.Handler
	opts  Options
	token string

	mu sync.Mutex
	// begun is keyed by the state that GitHub hands back, so that the link's token never leaves this server.
	begun map[string]*attempt
	done  bool
}

// attempt is a manifest that was handed to a browser.
type attempt struct {
	site address.GitHub
	// app is held once the code is spent: GitHub will not give the key again.
	app  github.Registration
	kept bool
}

// Open makes a new link.
func Open(opts Options) *Flow {
	f := &Flow{opts: opts, token: rand.Text(), begun: map[string]*attempt{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Path, f.guarded(f.ask))
	mux.HandleFunc("POST "+Path, f.guarded(f.review))
	mux.HandleFunc("GET "+manifest.CreatedPath, f.created)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { tell(w, http.StatusServiceUnavailable, needsLink) })
	f.Handler = mux
	return f
}

// Closed serves the paths under [Path] once there is an App. GitHub leads there after every installation.
func Closed() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+manifest.InstalledPath, installed)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { tell(w, http.StatusGone, over) })
	return mux
}

// Link is the only way in.
func (f *Flow) Link() string { return f.opts.URL + Path + "?token=" + f.token }

func (f *Flow) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		const largestForm = 16 << 10
		r.Body = http.MaxBytesReader(w, r.Body, largestForm)
		f.mu.Lock()
		defer f.mu.Unlock()
		switch {
		case f.done:
			tell(w, http.StatusGone, over)
		case subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(f.token)) != 1:
			tell(w, http.StatusForbidden, needsLink)
		default:
			next(w, r)
		}
	}
}

func (f *Flow) ask(w http.ResponseWriter, _ *http.Request) {
	show(w, http.StatusOK, page{Name: "ask", Title: "Set up Heed", Step: 1, Data: f.newForm()})
}

func (f *Flow) review(w http.ResponseWriter, r *http.Request) {
	form := f.newForm()
	site, valid := form.read(r, f.opts.GitHub)
	if !valid {
		show(w, http.StatusUnprocessableEntity, page{Name: "ask", Title: "Set up Heed", Step: 1, Data: form})
		return
	}
	state := rand.Text()
	f.begun[state] = &attempt{site: site}
	show(w, http.StatusOK, page{Name: "review", Title: "Create the App", Step: 2, PostsTo: site.Web, Data: form.offer(site, state)})
}

// created is where GitHub returns with the code for the new App's credentials.
func (f *Flow) created(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	a := f.begun[r.URL.Query().Get("state")]
	switch {
	case f.done && (a == nil || !a.kept):
		tell(w, http.StatusGone, over)
	case a == nil:
		tell(w, http.StatusForbidden, needsLink)
	// A browser that hangs up must not cost the only copy of the key.
	case a.kept || f.keep(context.WithoutCancel(r.Context()), w, a, r.URL.Query().Get("code")):
		http.Redirect(w, r, a.app.URL+"/installations/new", http.StatusSeeOther)
	}
}

// keep fetches and stores the credentials, or says why it could not.
func (f *Flow) keep(ctx context.Context, w http.ResponseWriter, a *attempt, code string) bool {
	if a.app.ID == 0 {
		app, err := github.TokenClient(github.URLs(a.site), "", f.opts.Transport).Register(ctx, code)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // The address holds the code, which is as good as the key.
		}
		switch {
		case errors.Is(err, github.ErrNotFound), errors.Is(err, github.ErrRefused):
			tell(w, http.StatusBadRequest, message{"GitHub does not accept the code",
				"It works once, within an hour of creating the App.", "Delete that App in GitHub's developer settings, and open the set-up link again."})
			return false
		case err != nil:
			f.opts.Log.Error().Err(err).Msg("cannot fetch the new App's credentials")
			tell(w, http.StatusBadGateway, message{"GitHub did not answer", err.Error(), "Reload this page to try again, within an hour."})
			return false
		}
		a.app = app
	}
	if err := f.opts.Keep(a.app, a.site); err != nil {
		f.opts.Log.Error().Err(err).Msg("cannot store the new App's credentials")
		tell(w, http.StatusInternalServerError, message{"The credentials are not stored", err.Error(), "Leave Heed running, put that right, and reload this page."})
		return false
	}
	f.done, a.kept, a.app = true, true, github.Registration{URL: a.app.URL}
	return true
}

// installed takes nothing from its query but a choice of words: anyone can open it.
func installed(w http.ResponseWriter, r *http.Request) {
	p := page{Name: "installed", Title: "Heed is installed", Step: 4}
	if r.URL.Query().Get("setup_action") == "request" {
		p.Title, p.Step = "An owner must approve the installation", 3
	}
	show(w, http.StatusOK, p)
}
