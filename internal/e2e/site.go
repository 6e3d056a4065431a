package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"heed/internal/manifest"
	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store"
)

// patience is how long a process gets to start or to end, on a busy machine.
const patience = 30 * time.Second

// Site is a sandbox on loopback, an App registered on it, and a database. Its
// webhooks go to each running process in turn, and fail while there is none.
type Site struct {
	GitHub *sandbox.GitHub
	App    *sandbox.App
	// Env is the whole environment of each process. Of two values for a name, the later holds.
	Env []string

	tb      testing.TB
	mu      sync.Mutex
	running []*Process
	turn    int
}

// NewSite installs nothing and starts nothing. All that it starts ends with the test.
func NewSite(tb testing.TB, database store.Options) *Site {
	tb.Helper()
	m, err := sandbox.ParseManifest(manifest.YAML)
	require.NoError(tb, err)
	s := &Site{tb: tb, GitHub: sandbox.New(sandbox.Options{})}
	require.NoError(tb, s.GitHub.Listen("127.0.0.1:0"))
	tb.Cleanup(s.GitHub.Close)
	s.App = s.GitHub.Register(m)
	s.App.DeliverTo(http.HandlerFunc(s.balance))
	s.Env = []string{
		fmt.Sprint("GITHUB_APP_INTEGRATION_ID=", s.App.ID),
		"GITHUB_APP_PRIVATE_KEY=" + string(s.App.PrivateKey()),
		"GITHUB_APP_WEBHOOK_SECRET=" + s.App.WebhookSecret,
		"GITHUB_OAUTH_CLIENT_ID=" + s.App.ClientID,
		"GITHUB_OAUTH_CLIENT_SECRET=" + s.App.ClientSecret,
		"GITHUB_WEB_URL=" + s.GitHub.URL(),
		"GITHUB_V3_API_URL=" + s.GitHub.APIURL(),
		"GITHUB_V4_API_URL=" + s.GitHub.GraphQLURL(),
		"HEED_ADDR=127.0.0.1:0",
		"HEED_DATA_DIR=" + database.Dir,
		"HEED_DATABASE_URL=" + database.URL,
		"HEED_LOG_FORMAT=json",
	}
	return s
}

// Run runs a command that should end by itself, with some more settings as NAME=value.
func (s *Site) Run(args []string, env ...string) (output string, code int) {
	s.tb.Helper()
	cmd := s.command(args, env)
	var out transcript
	cmd.Stdout, cmd.Stderr = &out, &out
	require.NoError(s.tb, cmd.Start())
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(s.tb, err)
	}
	return out.String(), cmd.ProcessState.ExitCode()
}

// Binary is the path of heed, for a program that starts it itself.
func (s *Site) Binary() string { return s.command(nil, nil).Path }

func (s *Site) command(args, env []string) *exec.Cmd {
	s.tb.Helper()
	path, err := binary()
	require.NoError(s.tb, err)
	cmd := exec.CommandContext(context.Background(), path, args...)
	cmd.Env = slices.Concat(s.Env, env)
	return cmd
}

func (s *Site) balance(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.running = slices.DeleteFunc(s.running, (*Process).Ended)
	running, turn := slices.Clone(s.running), s.turn
	s.turn++
	s.mu.Unlock()

	unreachable := func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	if len(running) == 0 {
		unreachable(w, r, nil)
		return
	}
	hook := &url.URL{Scheme: "http", Host: running[turn%len(running)].addr, Path: server.HookPath}
	proxy := httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL = hook }, ErrorHandler: unreachable}
	proxy.ServeHTTP(w, r)
}
