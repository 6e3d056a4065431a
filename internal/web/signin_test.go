package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

func TestNoPageIsShownWithoutASession(t *testing.T) {
	w := newWorld(t)
	w.propose(w.api, "Export invoices", criteria)
	home, _ := url.Parse(w.url)
	tampered := w.signIn("fay")
	cookie := tampered.Jar.Cookies(home)[0]
	tampered.Jar.SetCookies(home, []*http.Cookie{{Name: cookie.Name, Value: cookie.Value[4:]}})
	// A state's cookie is sealed with the same key, and anyone can have one.
	swapped := w.stranger()
	swapped.Jar.SetCookies(home, []*http.Cookie{{Name: cookie.Name, Value: swapped.get("/auth/login").Cookies()[0].Value}})

	for _, v := range []visitor{w.stranger(), tampered, swapped} {
		for _, path := range []string{"/", "/live", "/board", "/health", "/tasks/acme/api/1", "/tasks/acme/none/1"} {
			page := v.get(path)
			assert.Equal(t, http.StatusUnauthorized, page.StatusCode, path)
			assert.Contains(t, page.text(), "Sign in with GitHub")
			assert.NotContains(t, page.body, "Export")
			assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'")
			assert.Equal(t, "no-store", page.Header.Get("Cache-Control"))
		}
	}
}

func TestSigningInReturnsToThePageAskedFor(t *testing.T) {
	w := newWorld(t)
	v := w.stranger()
	link := v.get("/board?builder=bob").find(t, `id="sign-in"[^>]* href="([^"]+)"`)
	assert.Equal(t, w.url+"/board?builder=bob", v.get(v.authorize(link, "fay")).Header.Get("Location"))

	for _, next := range []string{"https://example.test/", "//example.test/", `/\example.test`, "@example.test", ".example.test", "/" + strings.Repeat("x", 5000)} {
		to := v.get(v.authorize("/auth/login?next="+url.QueryEscape(next), "fay")).Header.Get("Location")
		assert.True(t, strings.HasPrefix(to, w.url+"/"), to)
	}
}

func TestAStateIsGoodOnceInItsOwnBrowserForTenMinutes(t *testing.T) {
	w := newWorld(t)
	refused := func(page answer) {
		t.Helper()
		assert.Equal(t, http.StatusBadRequest, page.StatusCode)
		assert.Contains(t, page.text(), "Start again")
		assert.Empty(t, page.Cookies())
	}
	v := w.stranger()
	github := v.get("/auth/login").Header.Get("Location")
	back := func() string { return v.post(github, url.Values{"user": {"fay"}}).Header.Get("Location") }

	other := w.stranger()
	refused(other.get(back()))
	other.get("/auth/login")
	refused(other.get(back()))

	twin := v.twin()
	assert.Equal(t, http.StatusSeeOther, v.get(back()).StatusCode)
	w.restart()
	refused(twin.get(back()))

	github = v.get("/auth/login").Header.Get("Location")
	w.pass(10 * time.Minute)
	refused(v.get(back()))
}

func TestASessionOutlastsARestartButNotASignOut(t *testing.T) {
	w := newWorld(t)
	v, elsewhere := w.signIn("fay"), w.signIn("fay")
	twin := v.twin()
	w.restart()
	require.Equal(t, http.StatusOK, v.get("/").StatusCode)

	forged, err := http.NewRequest(http.MethodPost, w.url+"/auth/logout", nil)
	require.NoError(t, err)
	forged.Header.Set("Sec-Fetch-Site", "cross-site")
	assert.Equal(t, http.StatusForbidden, v.read(v.Do(forged)).StatusCode) //nolint:bodyclose // read closes it.
	require.Equal(t, http.StatusOK, v.get("/").StatusCode)

	assert.Equal(t, http.StatusSeeOther, v.post(w.url+"/auth/logout", nil).StatusCode)
	assert.Equal(t, http.StatusUnauthorized, v.get("/").StatusCode)
	assert.Equal(t, http.StatusUnauthorized, twin.get("/").StatusCode)
	assert.Equal(t, http.StatusOK, elsewhere.get("/").StatusCode)
}

func TestAnExpiredSessionIsRenewedThroughGitHub(t *testing.T) {
	w := newWorld(t)
	v := w.signIn("fay")
	w.pass(8 * time.Hour)
	assert.Equal(t, http.StatusUnauthorized, v.get("/live").StatusCode)
	assert.Equal(t, w.url+"/health", v.get(v.authorize(v.get("/health").Header.Get("Location"), "fay")).Header.Get("Location"))
	assert.Equal(t, http.StatusOK, v.get("/health").StatusCode)
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheTokenIsKeptNowhereAndRevokingItEndsTheSession(t *testing.T) {
	w := newWorld(t)
	var token string
	w.Options.Transport = transport(func(r *http.Request) (*http.Response, error) {
		if _, rest, found := strings.Cut(r.Header.Get("Authorization"), "ghu_"); found {
			token = "ghu_" + rest
		}
		return w.GitHub.RoundTrip(r)
	})
	w.restart()
	v := w.stranger()
	cookies := v.get(v.authorize("/auth/login", "fay")).Header.Values("Set-Cookie")
	heal := w.GitHub.Inject(sandbox.Fault{Path: "/repos/", Status: http.StatusBadGateway})
	assert.Contains(t, v.get("/").text(), "GitHub does not answer")
	heal()
	kept := []string{v.get("/").body, strings.Join(cookies, ""), w.log.String()}
	require.NotEmpty(t, token)

	w.GitHub.Revoke(token)
	w.pass(time.Minute)
	assert.Equal(t, http.StatusUnauthorized, v.get("/").StatusCode)
	v.post(w.url+"/auth/logout", nil)
	files, err := filepath.Glob(filepath.Join(w.Options.Settings.DataDir, "*"))
	require.NoError(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		kept = append(kept, string(content))
	}
	for i, content := range kept {
		assert.False(t, strings.Contains(content, token), i)
	}
}

func TestBehindHTTPSCookiesAreSecureAndLinksKeepThePath(t *testing.T) {
	w := newWorld(t)
	w.Options.Settings.URL = "https://heed.example.test/tools"
	w.restart()
	cookie := w.stranger().get("/auth/login").Cookies()[0]
	assert.Equal(t, []any{"__Host-heed_state", "/", true, true, http.SameSiteLaxMode}, []any{cookie.Name, cookie.Path, cookie.Secure, cookie.HttpOnly, cookie.SameSite})

	style := w.stranger().get("/").find(t, `rel="stylesheet" href="/tools(/[^"]+)"`)
	served := httptest.NewRecorder()
	w.ServeHTTP(served, httptest.NewRequest(http.MethodGet, style, nil))
	assert.Contains(t, served.Header().Get("Content-Type"), "text/css")
	assert.Contains(t, served.Header().Get("Cache-Control"), "immutable")
}

func TestWhatStandsInTheWayOfSigningInIsNamed(t *testing.T) {
	w := newWorld(t)
	settings, v := &w.Options.Settings, w.signIn("fay")
	assert.Contains(t, w.stranger().get("/auth/callback?error=access_denied").text(), "You did not authorize Heed")
	assert.Contains(t, w.stranger().get("/auth/callback?error=redirect_uri_mismatch").text(), w.url+"/auth/callback")

	settings.Credentials.ClientSecret = "mistyped"
	w.restart()
	assert.Equal(t, http.StatusUnauthorized, v.get("/").StatusCode, "a new secret ends all sessions")
	assert.Contains(t, v.get(v.authorize("/auth/login", "fay")).text(), "does not accept this server's GITHUB_OAUTH_CLIENT_ID")

	settings.URL = "http://heed.example.test"
	w.restart()
	assert.Contains(t, v.get("/auth/login").text(), "Sign-in needs https")

	settings.Credentials.ClientID, settings.Credentials.ClientSecret = "", ""
	w.restart()
	for _, path := range []string{"/", "/auth/login"} {
		assert.Contains(t, v.get(path).text(), "Set GITHUB_OAUTH_CLIENT_ID and GITHUB_OAUTH_CLIENT_SECRET")
	}
}
