package sandbox_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

// visit gets a page, or posts a form of names and values to it.
func (w *world) visit(status int, path string, fields ...string) (body string, location *url.URL) {
	w.t.Helper()
	method, form := http.MethodGet, url.Values{}
	for i := 0; i < len(fields); i += 2 {
		method = http.MethodPost
		form.Add(fields[i], fields[i+1])
	}
	req, err := http.NewRequest(method, w.URL()+path, strings.NewReader(form.Encode()))
	require.NoError(w.t, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := w.RoundTrip(req)
	require.NoError(w.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(w.t, err)
	require.Equal(w.t, status, resp.StatusCode, "%s", text)
	location, _ = resp.Location()
	return string(text), location
}

func (w *world) manifestJSON(name, hook string) string {
	m := manifest(w.t)
	m.Name, m.Hook = name, &sandbox.Hook{URL: hook}
	m.URL, m.RedirectURL, m.SetupURL = "https://heed.test", "https://heed.test/created", "https://heed.test/installed"
	text, err := json.Marshal(m)
	require.NoError(w.t, err)
	return string(text)
}

// createApp confirms a manifest, and returns what comes back to the App.
func (w *world) createApp(path, name string) url.Values {
	_, back := w.visit(302, path+"?state=s1", "manifest", w.manifestJSON(name, "https://heed.test/hook"), "user", "fay")
	return back.Query()
}

func TestManifestFlowAndInstallation(t *testing.T) {
	w := newWorld(t)
	w.Repo("acme/web")
	const path = "/organizations/acme/settings/apps/new"
	page, _ := w.visit(200, path, "manifest", w.manifestJSON("Heed", "https://heed.test/hook"), "user", "fay")
	assert.Contains(t, page, "already taken")
	page, _ = w.visit(422, path, "manifest", w.manifestJSON("Local", "http://localhost:3000/hook"))
	assert.Contains(t, page, "reachable over the public Internet")

	back := w.createApp(path, "Acme Direction")
	assert.Equal(t, "s1", back.Get("state"))
	convert := "POST /app-manifests/" + back.Get("code") + "/conversions"
	made := w.as("").do(201, convert)
	w.as("").do(404, convert)
	app := w.App("acme-direction")
	assert.Equal(t, []string{"acme", app.WebhookSecret, string(app.PrivateKey())}, made.list("[owner.login,webhook_secret,pem]"))

	app.Hold()
	page, _ = w.visit(200, "/apps/acme-direction/installations/new")
	assert.Contains(t, page, `value="acme/web"`)
	_, installed := w.visit(302, "/apps/acme-direction/installations/new", "account", "acme", "repository", "acme/web")
	assert.Equal(t, "install", installed.Query().Get("setup_action"))
	assert.Equal(t, []string{"acme/web"}, w.as(app.Installation("acme").Token()).get("/installation/repositories").list("repositories.#.full_name"))

	late := w.createApp("/settings/apps/new", "Late")
	w.clock.Advance(61 * time.Minute)
	w.as("").do(404, "POST /app-manifests/"+late.Get("code")+"/conversions")
}

func TestOAuth(t *testing.T) {
	w := newWorld(t)
	w.app.AddCallback("https://heed.test/back")
	authorize := "/login/oauth/authorize?state=s1&client_id=" + w.app.ClientID
	w.visit(400, authorize+"&redirect_uri=https://heed.test/elsewhere")
	page, _ := w.visit(200, authorize)
	assert.Contains(t, page, "<option>bob</option>")
	_, back := w.visit(302, authorize, "user", "bob")
	assert.Equal(t, "s1", back.Query().Get("state"))

	exchange := func(secret string, fields ...string) url.Values {
		body, _ := w.visit(200, "/login/oauth/access_token", append(fields, "client_id", w.app.ClientID, "client_secret", secret)...)
		values, err := url.ParseQuery(body)
		require.NoError(t, err)
		return values
	}
	code := back.Query().Get("code")
	assert.Equal(t, "incorrect_client_credentials", exchange("wrong", "code", code).Get("error"))
	tokens := exchange(w.app.ClientSecret, "code", code)
	assert.Equal(t, "bad_verification_code", exchange(w.app.ClientSecret, "code", code).Get("error"))
	tokens = exchange(w.app.ClientSecret, "grant_type", "refresh_token", "refresh_token", tokens.Get("refresh_token"))
	assert.Equal(t, "bob", w.as(tokens.Get("access_token")).get("/user").Get("login").Str)
}

func TestThreadPage(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "<b>Search</b>", "**Add** it.<script>alert(1)</script>", "PROPOSED")
	_, back := w.visit(302, "/acme/api/issues/1", "user", "bob", "body", "<details><summary>More</summary>text</details>")
	assert.Equal(t, issue.CommentsBy("bob")[0].URL(), back.String())
	page, _ := w.visit(200, "/acme/api/issues/1")
	for _, want := range []string{"&lt;b&gt;Search", "<strong>Add</strong>", "<summary>More", ">PROPOSED<", `id="` + back.Fragment + `"`} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, "<script")
	page, _ = w.visit(200, "/acme/api")
	assert.Contains(t, page, issue.URL())
	w.visit(404, "/acme/api/issues/2")
}
