package setup_test

import (
	"encoding/json"
	"errors"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/address"
	"heed/internal/cli"
	"heed/internal/github"
	"heed/internal/manifest"
	"heed/internal/sandbox"
	"heed/internal/setup"
)

type answer struct {
	status         int
	body, location string
}

// visit gets a page or, given a form, posts it. It follows no redirect.
func visit(t *testing.T, address string, form url.Values) answer {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Close = true
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, string(body), response.Header.Get("Location")}
}

// offered is where the second page posts, and what.
func offered(t *testing.T, page string) (action, manifest string) {
	t.Helper()
	found := regexp.MustCompile(`(?s)action="([^"]+)".*name="manifest" value="([^"]+)"`).FindStringSubmatch(page)
	require.NotNil(t, found, page)
	return html.UnescapeString(found[1]), html.UnescapeString(found[2])
}

// create goes as far as GitHub's way back, and returns that.
func create(t *testing.T, link string, answers url.Values) string {
	t.Helper()
	action, manifest := offered(t, visit(t, link, answers).body)
	created := visit(t, action, url.Values{"manifest": {manifest}, "user": {"fay"}})
	require.NotEmpty(t, created.location, created.body)
	return created.location
}

func TestSetUpNeedsTheLinkAndHappensOnce(t *testing.T) {
	site, repo := newSite(t, sandbox.Options{})
	dir := filepath.Join(t.TempDir(), "data")
	h := serve(t, site, dir)
	link, home := h.link(t)

	assert.Equal(t, http.StatusOK, visit(t, home+"/healthz", nil).status)
	assert.Equal(t, http.StatusServiceUnavailable, visit(t, home+"/readyz", nil).status)
	_, token, _ := strings.Cut(link, "=")
	assert.NotContains(t, visit(t, home, nil).body, token)
	for _, path := range []string{"/setup", "/setup?token=", "/setup?token=wrong", "/setup/created?code=x", "/setup/created?code=x&state=" + token} {
		assert.Equal(t, http.StatusForbidden, visit(t, home+path, nil).status, path)
	}
	assert.Equal(t, http.StatusForbidden, visit(t, home+"/setup", url.Values{"org": {"acme"}}).status)

	second := create(t, link, url.Values{})
	back := create(t, link, url.Values{"org": {"acme"}})
	assert.NotContains(t, back, token, "the link never reaches GitHub")
	assert.Equal(t, site.URL()+"/apps/heed-acme/installations/new", visit(t, back, nil).location)
	assert.Equal(t, http.StatusGone, visit(t, link, nil).status)
	assert.Equal(t, http.StatusGone, visit(t, second, nil).status)
	for path, mode := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, "credentials.json"): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), path)
	}

	app := site.App("heed-acme")
	app.Install("acme")
	task := repo.Open("fay", "Export", "CSV")
	task.Comment("bob", contradiction)
	require.Eventually(t, func() bool { return task.HasLabel("halt:contradiction") }, patience, often, "work starts without a restart")
	h.stop()
	for _, secret := range []string{token, app.ClientSecret, "PRIVATE KEY"} {
		assert.NotContains(t, h.log.String(), secret)
	}

	again := serve(t, site, dir)
	home = again.log.await(t, `serving .*url=(\S+)`)[1]
	assert.Empty(t, again.out.String())
	assert.Equal(t, http.StatusGone, visit(t, home+"/setup?token="+token, nil).status)
	assert.Contains(t, visit(t, home+"/setup/installed?setup_action=install", nil).body, "Heed is installed")
	assert.Contains(t, visit(t, home+"/setup/installed?setup_action=request", nil).body, "must approve")
}

func TestSetUpWithAWebhook(t *testing.T) {
	site, repo := newSite(t, sandbox.Options{LocalHooks: true})
	h := serve(t, site, t.TempDir(), "--sync-interval", "1h")
	link, _ := h.link(t)
	visit(t, create(t, link, url.Values{"org": {"acme"}, "webhook": {"on"}}), nil)
	h.log.await(t, "serving")
	site.App("heed-acme").Install("acme")
	task := repo.Open("fay", "Export", "CSV")
	task.Comment("bob", contradiction)
	require.Eventually(t, func() bool { return task.HasLabel("halt:contradiction") }, patience, often)
}

func TestABadFolderStopsTheStartBeforeThereIsAnApp(t *testing.T) {
	site, _ := newSite(t, sandbox.Options{})
	dir := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink("nowhere", dir))
	var out output
	assert.Equal(t, 2, cli.Run(t.Context(), []string{"serve", "--addr", "127.0.0.1:0", "--github-web-url", site.URL(), "--data-dir", dir}, nil, &out, &out))
	assert.Contains(t, out.String(), "HEED_DATA_DIR")
	assert.NotContains(t, out.String(), "token=")
}

func TestNoFailureLosesTheKey(t *testing.T) {
	site, _ := newSite(t, sandbox.Options{})
	web, err := address.GitHub{Web: site.URL()}.Complete()
	require.NoError(t, err)
	var log, key output
	disk := make(chan error, 2)
	disk <- errors.New("the disk is full")
	disk <- nil
	listener := httptest.NewUnstartedServer(nil)
	flow := setup.Open(setup.Options{
		URL: "http://" + listener.Listener.Addr().String(), GitHub: web, Log: zerolog.New(&log),
		Keep: func(app github.Registration, _ address.GitHub) error {
			if err := <-disk; err != nil {
				return err
			}
			_, err := io.WriteString(&key, app.PrivateKey)
			return err
		},
	})
	listener.Config.Handler = flow
	listener.Start()
	defer listener.Close()

	back := create(t, flow.Link(), url.Values{})
	assert.Contains(t, visit(t, strings.Replace(back, "code=", "code=0", 1), nil).body, "does not accept the code")
	site.Inject(sandbox.Fault{Path: "conversions", Status: http.StatusBadGateway, Times: 1})
	assert.Contains(t, visit(t, back, nil).body, "Reload this page")
	assert.NotContains(t, log.String(), "app-manifests", "the code is as good as the key")
	assert.Contains(t, visit(t, back, nil).body, "the disk is full")
	for range 2 {
		assert.Equal(t, http.StatusSeeOther, visit(t, back, nil).status)
	}
	assert.Equal(t, string(site.Apps()[0].PrivateKey()), key.String())
}

// These pages are only rendered: nothing is sent to the addresses in them.
func TestAnswersAsPeopleTypeThem(t *testing.T) {
	const local, public = "http://127.0.0.1:8080", "https://heed.example.com"
	usual, err := address.GitHub{}.Complete()
	require.NoError(t, err)
	for _, c := range []struct{ url, org, site, webhook, action, name, hook, refusal string }{
		{url: local, action: "https://github.com/settings/apps/new", name: `^Heed \w{5}$`, hook: manifest.NoHook},
		{url: local, org: " @Acme ", webhook: "on", action: "https://github.com/organizations/Acme/settings/apps/new", name: "^Heed Acme$", hook: manifest.NoHook},
		{url: public, org: "https://github.com/orgs/acme/", webhook: "on", action: "https://github.com/organizations/acme/", hook: public + "/api/github/hook"},
		{url: public, org: "acme/api", site: "GHE.example.com/acme", action: "https://ghe.example.com/organizations/acme/", hook: manifest.NoHook},
		{url: local, org: strings.Repeat("a", 39), action: "https://github.com/", name: "^Heed a{29}$", hook: manifest.NoHook},
		{url: local, org: `"><b>Acme Inc`, refusal: "letters, digits and hyphens"},
		{url: local, site: "http://ghe.example.com", refusal: "use https"},
	} {
		flow := setup.Open(setup.Options{URL: c.url, GitHub: usual})
		request := httptest.NewRequest(http.MethodPost, flow.Link(), strings.NewReader(url.Values{"org": {c.org}, "site": {c.site}, "webhook": {c.webhook}}.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response := httptest.NewRecorder()
		flow.ServeHTTP(response, request)
		if c.refusal != "" {
			assert.Equal(t, http.StatusUnprocessableEntity, response.Code)
			assert.Contains(t, response.Body.String(), c.refusal)
			assert.NotContains(t, response.Body.String(), "<b>Acme")
			continue
		}
		action, text := offered(t, response.Body.String())
		var m sandbox.Manifest
		require.NoError(t, json.Unmarshal([]byte(text), &m))
		assert.True(t, strings.HasPrefix(action, c.action), action)
		assert.Regexp(t, c.name, m.Name)
		assert.Equal(t, &sandbox.Hook{URL: c.hook, Active: new(c.hook != manifest.NoHook)}, m.Hook)
		assert.Equal(t, c.site == "", slices.Contains(m.Events, "sub_issues"), "Enterprise Server would refuse the manifest")
		assert.Equal(t, []string{c.url + "/auth/callback"}, m.CallbackURLs)
	}
}
