package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/palantir/go-githubapp/githubapp"
	appauth "github.com/palantir/go-githubapp/oauth2"
	"golang.org/x/oauth2"

	"heed/internal/manifest"
	"heed/internal/overview"
	"heed/internal/store"
)

const (
	sessionCookie = "heed_session"
	stateCookie   = "heed_state"

	// stateLife is the time that someone has to sign in on GitHub, and sessionLife is that of GitHub's tokens.
	stateLife   = 10 * time.Minute
	sessionLife = 8 * time.Hour
	// remembered is how long an expired session is renewed without a click.
	remembered = 30 * 24 * time.Hour
)

var (
	errSignedOut = errors.New("nobody is signed in")
	errExpired   = errors.New("the session has expired")
)

// visitor finds out who asks, and where they hold a role now.
func (s *site) visitor(r *http.Request) (overview.Pages, error) {
	ctx, q := r.Context(), s.Store.Read()
	session, found := s.jar.get(r, sessionCookie)
	if !found {
		return overview.Pages{}, errSignedOut
	}
	if !s.Clock.Now().Before(session.Expires) {
		return overview.Pages{}, errExpired
	}
	if voided, err := q.Voided(ctx, session.ID); err != nil {
		return overview.Pages{}, err
	} else if voided {
		return overview.Pages{}, errSignedOut
	}
	caller, err := s.Access.Visitor(ctx, session.Token)
	var repos []store.Repo
	if err == nil {
		repos, err = caller.Repos(ctx, "")
	}
	if err != nil {
		return overview.Pages{}, fmt.Errorf("%w: %w", errGitHub, err)
	}
	return overview.Pages{Queries: q, Login: caller.Login, Viewer: caller, Repos: repos}, nil
}

// signInURL is absolute, so that the state's cookie is set on the host that GitHub returns to.
func (s *site) signInURL(next string) string {
	if next == "/" {
		return s.URL + "/auth/login"
	}
	return s.URL + "/auth/login?next=" + url.QueryEscape(next)
}

func (s *site) welcome(status int, next, problem string) page {
	return page{Status: status, Template: "welcome", Title: "Sign in", Data: struct{ URL, Problem string }{s.signInURL(next), problem}}
}

// signIn serves both the way to GitHub and the way back.
func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	app := githubapp.Config{WebURL: s.GitHubURL}
	app.OAuth.ClientID, app.OAuth.ClientSecret = s.ClientID, s.ClientSecret
	config := appauth.GetConfig(app, nil)
	config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	client := &http.Client{Transport: s.Transport, Timeout: 10 * time.Second}
	appauth.NewHandler(config,
		appauth.WithRedirectURL(s.URL+manifest.SignInPath), appauth.WithStore(states{s}), appauth.OnLogin(s.signedIn), appauth.OnError(s.turnedAway),
	).ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), oauth2.HTTPClient, client)))
}

// states binds a sign-in to the browser that began it. A state is voided only once GitHub has
// vouched for someone, so that strangers cannot make Heed write to its database.
type states struct{ *site }

func (s states) GenerateState(w http.ResponseWriter, r *http.Request) (string, error) {
	state := ticket{ID: rand.Text(), Expires: s.Clock.Now().Add(stateLife), Next: "/"}
	// After Heed's own address, a path can lead nowhere else. A longer one would not fit a cookie.
	if next := r.FormValue("next"); strings.HasPrefix(next, "/") && len(next) <= 400 {
		state.Next = next
	}
	s.jar.put(w, stateCookie, state, stateLife)
	return state.ID, nil
}

func (s states) VerifyState(r *http.Request, given string) (bool, error) {
	state, found := s.jar.get(r, stateCookie)
	if !found || subtle.ConstantTimeCompare([]byte(state.ID), []byte(given)) != 1 || !s.Clock.Now().Before(state.Expires) {
		return false, nil
	}
	used, err := s.Store.Read().Voided(r.Context(), state.ID)
	return !used, err
}

func (s *site) signedIn(w http.ResponseWriter, r *http.Request, login *appauth.Login) {
	state, _ := s.jar.get(r, stateCookie)
	first, err := s.void(r.Context(), state)
	if err == nil && !first {
		err = appauth.ErrInvalidState
	}
	if err != nil {
		s.turnedAway(w, r, err)
		return
	}
	s.jar.clear(w, stateCookie)
	s.jar.put(w, sessionCookie, ticket{ID: rand.Text(), Expires: s.Clock.Now().Add(sessionLife), Token: login.Token.AccessToken}, remembered)
	http.Redirect(w, r, s.URL+state.Next, http.StatusSeeOther)
}

func (s *site) turnedAway(w http.ResponseWriter, r *http.Request, err error) {
	status, problem := http.StatusBadRequest, "That sign-in was used already, took over ten minutes, or began in another browser. Start again."
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case errors.Is(err, appauth.ErrInvalidState), refused && refusal.ErrorCode == "bad_verification_code":
	case errors.Is(err, appauth.LoginError("access_denied")):
		problem = "You did not authorize Heed, so you are not signed in."
	case errors.As(err, new(appauth.LoginError)), refused && refusal.ErrorCode == "redirect_uri_mismatch":
		problem = "GitHub refused the sign-in. Check that the App is not suspended, and that its callback URL is " + s.URL + manifest.SignInPath + "."
	case refused && refusal.ErrorCode == "incorrect_client_credentials":
		status, problem = http.StatusBadGateway, "GitHub does not accept this server's GITHUB_OAUTH_CLIENT_ID and GITHUB_OAUTH_CLIENT_SECRET. Ask whoever runs Heed to check them."
	default:
		if refused { // Its text repeats the answer's body, which may hold anything.
			err = fmt.Errorf("GitHub answered %s %s", refusal.Response.Status, refusal.ErrorCode)
		}
		s.Log.Error().Err(err).Msg("a sign-in failed")
		status, problem = http.StatusBadGateway, "The sign-in could not be completed. Try again in a minute."
	}
	s.write(w, s.welcome(status, "/", problem))
}

// signOut also voids the session, so that a copy of its cookie is worth nothing.
func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	s.jar.clear(w, sessionCookie)
	if session, found := s.jar.get(r, sessionCookie); found {
		if _, err := s.void(r.Context(), session); err != nil {
			s.write(w, s.failure(r, err))
			return
		}
	}
	http.Redirect(w, r, s.base+"/", http.StatusSeeOther)
}

func (s *site) void(ctx context.Context, t ticket) (first bool, err error) {
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		first, err = tx.Void(ctx, t.ID, t.Expires)
		return err
	})
	return first, err
}
