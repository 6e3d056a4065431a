package doctor_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/cli"
	"heed/internal/config"
	"heed/internal/doctor"
	"heed/internal/manifest"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

// patient is a healthy installation, for a test to harm.
type patient struct {
	*rig.Rig
	t    *testing.T
	repo *sandbox.Repo
	opts doctor.Options
}

func newPatient(t *testing.T) *patient {
	r, err := rig.New(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), sandbox.Options{})
	require.NoError(t, err)
	db := storetest.Options(t)
	r.Options.Settings.DataDir, r.Options.Settings.DatabaseURL = db.Dir, db.URL
	t.Cleanup(func() { assert.NoError(t, r.Stop()) })
	p := &patient{Rig: r, t: t, repo: r.GitHub.Repo("acme/api").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write)}
	p.opts = doctor.Options{Transport: r.GitHub, Clock: r.Clock}
	p.install()
	return p
}

func (p *patient) install() {
	p.App.Mute()
	p.App.Install("acme")
	p.repo.Protect(sandbox.Protection{Checks: []string{"heed/protocol"}, App: p.App})
}

func (p *patient) configure(text string) { p.repo.Commit("fay", config.Path, text) }

func (p *patient) register(change func(*sandbox.Manifest)) {
	m, err := sandbox.ParseManifest(manifest.YAML)
	require.NoError(p.t, err)
	m.Name = "Other"
	change(&m)
	p.Register(m)
	p.install()
}

// hook turns the webhook on, and has one delivery answered with each status.
func (p *patient) hook(statuses ...int) {
	p.register(func(m *sandbox.Manifest) { m.Hook = &sandbox.Hook{URL: "https://heed.test" + manifest.HookPath} })
	p.App.Hold()
	for _, status := range statuses {
		p.App.DeliverTo(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		p.repo.Open("fay", "News", "")
		p.App.Flush()
	}
}

func (p *patient) examine() (lines []string, troubles int) {
	p.opts.Settings = p.Options.Settings
	p.GitHub.ResetCounts()
	report, err := doctor.Run(p.t.Context(), p.opts)
	require.NoError(p.t, err)
	assert.Zero(p.t, p.GitHub.Counts().Writes)
	for _, f := range report.Findings {
		assert.Equal(p.t, f.Status == doctor.OK, f.Fix == "", "each trouble has a fix: %v", f)
		lines = append(lines, fmt.Sprintf("%s %s %s: %s %s", f.Status, f.Subject, f.Check, f.Detail, f.Fix))
	}
	return lines, report.Failures + report.Warnings
}

func TestFindings(t *testing.T) {
	file := func(text string) func(*patient) { return func(p *patient) { p.configure(text) } }
	protect := func(protection sandbox.Protection) func(*patient) {
		return func(p *patient) { p.repo.Protect(protection) }
	}
	required := []string{"heed/protocol"}
	queue := func(p *patient) {
		p.repo.Protect(sandbox.Protection{Checks: required, App: p.App, Ruleset: true, MergeQueue: true})
	}
	for name, c := range map[string]struct {
		harm func(*patient)
		// want matches every warning and failure, and any other line of interest.
		want []string
	}{
		"healthy": {func(*patient) {}, []string{"ok app clock", "ok app webhook: None", "ok acme/api mode: enforce", "ok .* roles: Founders, who also act as CoS: fay", "ok .* is required on main"}},

		"no App":      {func(p *patient) { p.Options.Settings.Credentials.AppID = 0 }, []string{"fail app credentials: .*heed serve"}},
		"wrong id":    {func(p *patient) { p.Options.Settings.Credentials.AppID = 7 }, []string{"fail app credentials: .*App 7"}},
		"GitHub down": {func(p *patient) { p.GitHub.Inject(sandbox.Fault{Status: 503}) }, []string{"fail app credentials: GitHub does not answer"}},
		"clock ahead": {func(p *patient) { p.opts.Clock = clockwork.NewFakeClockAt(p.Clock.Now().Add(2 * time.Minute)) }, []string{"fail app clock: .*2m0s ahead.*NTP"}},
		"clock late":  {func(p *patient) { p.opts.Clock = clockwork.NewFakeClockAt(p.Clock.Now().Add(-9 * time.Second)) }, []string{"warn app clock: .*9s behind"}},

		"App asks too little": {func(p *patient) {
			p.register(func(m *sandbox.Manifest) { m.Permissions["checks"], m.Events = "read", m.Events[1:] })
		}, []string{"fail app permissions: Lacks checks: write, to report.*/organizations/apps/settings/apps/other/permissions", "warn app events: .* for issues\\.", "ok acme permissions"}},
		"not accepted": {func(p *patient) {
			p.App.Installation("acme").Accept(map[string]string{"issues": "write", "checks": "write", "pull_requests": "read", "contents": "read", "members": "read"})
		}, []string{"fail acme permissions: Lacks merge_queues.*must accept"}},

		"webhook works":   {func(p *patient) { p.hook(200) }, []string{"ok app webhook: Goes to https://heed.test", "ok app deliveries"}},
		"webhook unused":  {func(p *patient) { p.hook() }, []string{"warn app webhook: .*Active is ticked"}},
		"wrong secret":    {func(p *patient) { p.hook(200, 400, 400) }, []string{"fail app deliveries: .*400; 2 failed.*same secret"}},
		"webhook is back": {func(p *patient) { p.hook(502, 200) }, []string{"warn app deliveries: They arrive now, but 1 failed"}},
		"no secret":       {func(p *patient) { p.hook(); p.Options.Settings.Credentials.WebhookSecret = "" }, []string{"fail app webhook: .*no secret"}},
		"wrong path":      {func(p *patient) { p.App.Hold() }, []string{"fail app webhook: .*not Heed's path"}},
		"another address": {func(p *patient) {
			p.hook(200)
			p.Options.Settings.URL, p.Options.Settings.URLGiven = "https://new.test", true
		}, []string{"warn app webhook: .*HEED_URL gives https://new.test"}},

		"not installed":  {func(p *patient) { p.App.Installation("acme").Remove() }, []string{"fail app installation: .*/apps/heed/installations/new"}},
		"suspended":      {func(p *patient) { p.App.Installation("acme").Suspend() }, []string{"fail acme installation: It is suspended"}},
		"one repository": {func(p *patient) { p.GitHub.Repo("acme/api2"); p.opts.Only = "ACME/api" }, []string{"ok acme/api mode"}},
		"not covered":    {func(p *patient) { p.opts.Only = "acme/web" }, []string{"fail acme installation: It does not cover acme/web"}},
		"cannot be read": {func(p *patient) { p.GitHub.Inject(sandbox.Fault{Path: "collaborators", Status: 502}) }, []string{"fail acme/api roles: Could not be checked"}},

		"invalid file":  {file("digest: true\nreview_cycel: 2h\n"), []string{`fail acme/api configuration: .github/heed.yml:2: .*did you mean review_cycle\?`}},
		"misnamed file": {func(p *patient) { p.repo.Commit("fay", ".github/heed.yaml", "mode: off") }, []string{"warn acme/api configuration: .*heed.yaml. Rename"}},
		"owner's file": {func(p *patient) {
			p.GitHub.Repo("acme/.github").Commit("fay", config.Path, "roles: {cos: [bob]}")
			p.opts.Only = "acme/api"
		}, []string{"ok acme/api configuration: The owner's", "ok acme/api roles: Founders: fay. CoS: bob."}},
		"observing, beside the server": {func(p *patient) {
			p.repo.Protect(sandbox.Protection{})
			p.repo.Seed(sandbox.Seed{By: "fay", Title: "Old", Labels: []string{"state:approved"}, At: p.Clock.Now().AddDate(-1, 0, 0)})
			require.NoError(p.t, p.Start(p.t.Context()))
			require.NoError(p.t, p.Pass(p.t.Context(), time.Minute))
		}, []string{"warn acme/api mode: observe.*mode: enforce"}},

		"nobody at all": {func(p *patient) { p.repo.Grant("fay", sandbox.Write) }, []string{"fail acme/api roles: Nobody is CoS or founder"}},
		"no such login": {file("roles: {cos: [atlas]}"), []string{"fail acme/api roles: atlas, named as CoS, does not exist", "warn acme/api roles: Nobody is CoS"}},
		"no access":     {func(p *patient) { p.GitHub.User("eve"); p.configure("roles: {builders: [eve]}") }, []string{"warn acme/api roles: eve, named as builder, has no write access"}},
		"an App as CoS": {func(p *patient) { p.GitHub.User("cos[bot]"); p.configure(`roles: {cos: ["cos[bot]"]}`) }, []string{`ok acme/api roles: .*CoS: cos\[bot\]`}},
		"teams": {func(p *patient) {
			p.GitHub.Team("acme/leads", "bob")
			p.GitHub.Team("acme/empty")
			p.configure("roles: {cos: [acme/leads], builders: [acme/empty, acme/typo]}")
		}, []string{"ok acme/api roles: .*CoS: bob", "warn acme/api roles: acme/empty, .*no members", "fail acme/api roles: acme/typo, .*no team of acme"}},
		"a founder in the builders' team": {func(p *patient) {
			p.GitHub.Team("acme/all", "fay", "bob")
			p.configure("roles: {founders: [fay], builders: [acme/all]}")
		}, []string{"ok acme/api roles"}},
		"founder and CoS": {file("roles: {founders: [fay], cos: [fay]}"), []string{"ok acme/api roles: Founders: fay. CoS: fay."}},
		"one login for all": {file("roles: {founders: [fay], cos: [fay], builders: [fay]}"),
			[]string{`warn acme/api roles: fay is shared .*\(founder, CoS, builder\).*stops mistakes, not lies.*one login or App per role`}},
		"an agent on the owner's login": {file("agents: [{name: mason, login: fay, role: builder}]"), []string{`warn acme/api roles: fay is shared .*\(founder, builder\)`}},

		"check not required": {protect(sandbox.Protection{}), []string{"warn acme/api required check: .*does not block a merge"}},
		"check by a ruleset": {func(p *patient) { p.repo.Protect(sandbox.Protection{Checks: required, App: p.App, Ruleset: true}) }, []string{"ok acme/api required check"}},
		"check from anyone":  {protect(sandbox.Protection{Checks: required}), []string{"warn acme/api required check: .*any source"}},
		"check from another": {func(p *patient) {
			p.repo.Protect(sandbox.Protection{Checks: required, App: p.GitHub.Register(sandbox.Manifest{Name: "Old"})})
		}, []string{"fail acme/api required check: .*another App"}},
		"merge queue, polling":   {queue, []string{"fail acme/api required check: The merge queue waits.*Give the App a webhook"}},
		"merge queue, a webhook": {func(p *patient) { p.hook(200); queue(p) }, []string{"ok acme/api required check"}},
		"check never written":    {file("mode: off"), []string{"fail acme/api required check: .*nothing can merge"}},
		"config check required": {func(p *patient) {
			p.repo.Protect(sandbox.Protection{Checks: []string{"heed/protocol", "heed/config"}, App: p.App})
		}, []string{"fail acme/api required check: heed/config is required"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			c.harm(p)
			lines, troubles := p.examine()
			all := fmt.Sprintf("\n%s\n", strings.Join(lines, "\n"))
			for _, want := range c.want {
				assert.Regexp(t, "\n"+want, all)
			}
			assert.Len(t, slices.DeleteFunc(c.want, func(want string) bool { return strings.HasPrefix(want, "ok") }), troubles, all)
		})
	}
}

func TestCommand(t *testing.T) {
	site := sandbox.New(sandbox.Options{})
	require.NoError(t, site.Listen("127.0.0.1:0"))
	defer site.Close()
	m, err := sandbox.ParseManifest(manifest.YAML)
	require.NoError(t, err)
	app, dir := site.Register(m), t.TempDir()
	require.NoError(t, rig.Credentials(site, app).Save(dir))
	app.Install("acme")
	for i := range 25 {
		site.Repo(fmt.Sprint("acme/r", i)).Grant("fay", sandbox.Admin)
	}
	run := func(args ...string) (code int, stdout, stderr string) {
		var out, errs bytes.Buffer
		code = cli.Run(t.Context(), append([]string{"doctor", "--data-dir", dir, "--github-web-url", site.URL()}, args...), nil, &out, &errs)
		return code, out.String(), errs.String()
	}

	code, stdout, stderr := run()
	assert.Zero(t, code, "warnings are no failure")
	assert.Contains(t, stderr, "Checked 20 of 25 repositories")
	assert.Regexp(t, `\nacme/r0, .*acme/r24.*\n(.*\n)+  WARN  required check  heed/protocol is not required.*\n +Fix: Require it.*/OWNER/REPO/settings`, stdout)
	assert.Equal(t, 1, strings.Count(stdout, "WARN"), "repositories that are alike are shown together")

	site.Repo("acme/r3").Commit("fay", config.Path, "mode: loud")
	_, stdout, _ = run()
	assert.Regexp(t, `\nacme/r3\n  FAIL  configuration(.*\n)+.*/acme/r3/settings`, stdout)
	code, stdout, _ = run(site.URL() + "/acme/r3")
	assert.Equal(t, 1, code)
	assert.NotContains(t, stdout, "acme/r4")

	code, stdout, _ = run("--json")
	var report doctor.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	assert.Equal(t, 1, code)
	assert.Equal(t, 1, report.Failures)
}
