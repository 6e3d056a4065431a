package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/manifest"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store/storetest"
)

// team is the real server and the sandbox, on loopback and in real time.
type team struct {
	t      *testing.T
	github *sandbox.GitHub
	app    *sandbox.App
	opts   server.Options
	api    routers.Router
	server atomic.Pointer[server.Server]
	stop   func()
	// hangs has the server's address take requests and never answer.
	hangs atomic.Bool
	// writes counts what people, as opposed to Apps, have written.
	writes atomic.Int64
}

// TestTeams runs each file in testdata/team as the terminals of a team. In acme/api and acme/pay,
// both private, fay is an admin; in the first, cos maintains and bob and sam write. A file named heed.yml is its settings.
func TestTeams(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromFile("../api/openapi.yaml")
	require.NoError(t, err)
	api, err := legacy.NewRouter(document)
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/team",
		UpdateScripts: os.Getenv("HEED_UPDATE") != "",
		Setup:         func(env *testscript.Env) error { return (&team{t: t, api: api}).setUp(env) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "as": withTeam((*team).as), "server": withTeam((*team).control), "github": withTeam((*team).act), "keep": keep,
		},
	})
}

func withTeam(command func(*team, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) { command(ts.Value("team").(*team), ts, args) }
}

func (m *team) setUp(env *testscript.Env) error {
	m.github = sandbox.New(sandbox.Options{})
	description, err := sandbox.ParseManifest(manifest.YAML)
	if err != nil {
		return err
	}
	if err := m.github.Listen("127.0.0.1:0"); err != nil {
		return err
	}
	m.github.Repo("acme/pay").Private().Grant("fay", sandbox.Admin)
	m.github.Repo("acme/.github").Private().Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write)
	repo := m.github.Repo("acme/api").Private().Grant("fay", sandbox.Admin).Grant("cos", sandbox.Maintain).Grant("bob", sandbox.Write).Grant("sam", sandbox.Write)
	if settings, err := os.ReadFile(env.WorkDir + "/heed.yml"); err == nil {
		repo.Grant("rita", sandbox.Read).Commit("fay", ".github/heed.yml", string(settings))
	}
	m.github.Observe(func(e sandbox.Exchange) {
		if e.IsWrite() && e.Installation == 0 && !strings.HasPrefix(e.Path, "/app/") {
			m.writes.Add(1)
		}
	})
	front := httptest.NewServer(m)
	m.app = m.github.Register(description)
	m.app.DeliverToURL(front.URL + server.HookPath)
	m.app.Install("acme")
	db := storetest.Options(m.t)
	m.opts.Settings = server.Settings{
		DataDir: db.Dir, DatabaseURL: db.URL, Credentials: rig.Credentials(m.github, m.app),
		SyncInterval: time.Hour, SyncIntervalGiven: true, WritesPerMinuteGiven: true,
	}
	m.stop = func() {}
	env.Defer(func() {
		m.stop()
		front.CloseClientConnections()
		front.Close()
		m.github.Close()
	})
	env.Values["team"] = m
	env.Setenv("HEED_URL", front.URL)
	env.Setenv("GITHUB_WEB_URL", m.github.URL())
	env.Setenv("GH_REPO", "acme/api")
	return nil
}

// ServeHTTP holds each of the API's answers to its description.
func (m *team) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := m.server.Load()
	if m.hangs.Load() {
		<-r.Context().Done()
		return
	}
	if s == nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	answer := httptest.NewRecorder()
	s.ServeHTTP(answer, r)
	if r.URL.Path != server.HookPath {
		route, params, err := m.api.FindRoute(r)
		if assert.NoError(m.t, err, r.URL) {
			assert.NoError(m.t, openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
				RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: route, PathParams: params},
				Status:                 answer.Code, Header: answer.Header(), Body: io.NopCloser(bytes.NewReader(answer.Body.Bytes())),
			}), r.URL)
		}
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

// as LOGIN uses a person's token, and as NAME[bot] that of a new App's installation on acme/api.
func (m *team) as(ts *testscript.TestScript, args []string) {
	if name, bot := strings.CutSuffix(args[0], "[bot]"); bot {
		app := m.github.Register(sandbox.Manifest{Name: name, Permissions: map[string]string{"issues": "write", "contents": "read"}})
		ts.Setenv("GH_TOKEN", app.Install("acme", m.github.Repo("acme/api")).Token())
	} else {
		ts.Setenv("GH_TOKEN", m.github.Token(name))
	}
}

// server start|stop|hang|mute|idle controls the server. Muted, it gets no webhook; idle waits until it has written all.
func (m *team) control(ts *testscript.TestScript, args []string) {
	switch args[0] {
	case "start":
		ctx, cancel := context.WithCancel(context.Background())
		s, err := server.New(ctx, m.opts)
		ts.Check(err)
		worked := make(chan error)
		ts.Check(s.Start(ctx))
		go func() { worked <- s.Work(ctx) }()
		m.server.Store(s)
		m.stop = func() {
			m.server.Store(nil)
			cancel()
			assert.NoError(m.t, <-worked)
			assert.NoError(m.t, s.Close())
			m.stop = func() {}
		}
		m.idle(ts)
	case "stop":
		m.idle(ts)
		m.stop()
	case "hang":
		m.hangs.Store(true)
	case "mute":
		m.app.Mute()
	case "idle":
		m.idle(ts)
	}
}

func (m *team) idle(ts *testscript.TestScript) {
	for calm, began := 0, time.Now(); calm < 3; time.Sleep(10 * time.Millisecond) {
		m.github.Settle()
		backlog, err := m.server.Load().Store.Backlog(context.Background())
		ts.Check(err)
		if calm++; backlog.Due > 0 {
			calm = 0
		}
		if time.Since(began) > time.Minute {
			ts.Fatalf("the server does not come to rest")
		}
	}
}

// github VERB owner/repo#N ARGS... acts on the site, or prints what it shows.
func (m *team) act(ts *testscript.TestScript, args []string) {
	switch args[0] {
	case "slow":
		m.github.SetLatency(6 * time.Second)
		return
	case "quota":
		hourly, _ := strconv.Atoi(args[1])
		m.github.SetLimits(sandbox.Limits{Hourly: hourly})
		return
	case "writes":
		fmt.Fprintln(ts.Stdout(), m.writes.Swap(0))
		return
	}
	name, digits, _ := strings.Cut(args[1], "#")
	number, _ := strconv.Atoi(digits)
	repo := m.github.Repo(name)
	switch issue := repo.Issue(number); args[0] {
	case "show":
		fmt.Fprintf(ts.Stdout(), "open: %t\nlabels: %v\n", issue.IsOpen(), issue.Labels())
		for _, comment := range issue.Comments() {
			fmt.Fprintf(ts.Stdout(), "%s: %.80s\n", comment.Author, strings.ReplaceAll(comment.Body(), "\n", " "))
		}
	case "comment":
		issue.Comment(args[2], strings.ReplaceAll(args[3], `\n`, "\n"))
	case "label":
		issue.Label(args[2], args[3])
	case "pull":
		pull := repo.OpenPull(args[2], sandbox.Change{Title: "Change", Files: sandbox.Files{"a": "b"}})
		pull.Comment(args[2], strings.ReplaceAll(args[3], `\n`, "\n"))
	default:
		ts.Fatalf("unknown verb %q", args[0])
	}
}

// keep NAME PREFIX sets a variable to what follows a prefix on a line of the last output.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	_, rest, found := strings.Cut(ts.ReadFile("stdout"), args[1])
	if !found {
		ts.Fatalf("no %q in the output", args[1])
	}
	ts.Setenv(args[0], strings.Fields(rest)[0])
}
