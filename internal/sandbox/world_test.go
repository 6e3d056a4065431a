package sandbox_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"heed/internal/sandbox"
)

// A world is acme/api, with the App of app.yml installed and its webhooks held.
type world struct {
	*sandbox.GitHub
	caller       // the installation
	clock        *clockwork.FakeClock
	repo         *sandbox.Repo
	app          *sandbox.App
	installation *sandbox.Installation
}

func manifest(t testing.TB) sandbox.Manifest {
	data, err := os.ReadFile("../../app.yml")
	require.NoError(t, err)
	m, err := sandbox.ParseManifest(data)
	require.NoError(t, err)
	return m
}

func newWorld(t testing.TB) *world {
	w := &world{clock: clockwork.NewFakeClockAt(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC))}
	w.GitHub = sandbox.New(sandbox.Options{Clock: w.clock, Record: true})
	t.Cleanup(w.Close)
	w.repo = w.Repo("acme/api").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write)
	w.app = w.Register(manifest(t))
	w.installation = w.app.Install("acme")
	w.app.Hold()
	w.caller = caller{t, w.GitHub, w.installation.Token()}
	return w
}

// heard takes the pending webhooks' names.
func (w *world) heard() []string {
	var names []string
	for _, d := range w.app.Pending() {
		names = append(names, strings.TrimSuffix(d.Event+"."+d.Action, "."))
	}
	return names
}

type caller struct {
	t     testing.TB
	gh    *sandbox.GitHub
	token string
}

func (c caller) as(token string) caller { return caller{c.t, c.gh, token} }

type answer struct {
	gjson.Result
	header http.Header
}

func (a answer) list(path string) []string {
	found := []string{}
	for _, item := range a.Get(path).Array() {
		found = append(found, item.String())
	}
	return found
}

func (a answer) next() string {
	if match := regexp.MustCompile(`<([^>]+)>; rel="next"`).FindStringSubmatch(a.header.Get("Link")); match != nil {
		return match[1]
	}
	return ""
}

// do sends "METHOD path body" and requires a status. A ~ is /repos/acme/api.
func (c caller) do(status int, line string, header ...string) answer {
	c.t.Helper()
	parts := append(strings.SplitN(line, " ", 3), "")
	address := strings.Replace(parts[1], "~", "/repos/acme/api", 1)
	if strings.HasPrefix(address, "/") {
		address = c.gh.APIURL() + address[1:]
	}
	req, err := http.NewRequest(parts[0], address, strings.NewReader(parts[2]))
	require.NoError(c.t, err)
	req.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := c.gh.RoundTrip(req)
	require.NoError(c.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(c.t, err)
	require.Equal(c.t, status, resp.StatusCode, "%.200s: %.500s", line, body)
	return answer{gjson.ParseBytes(body), resp.Header}
}

func (c caller) get(path string) answer {
	c.t.Helper()
	return c.do(200, "GET "+path)
}
