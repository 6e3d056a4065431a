package web_test

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"heed/internal/manifest"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

// world is Heed and the sandbox, both on loopback. fay is the founder of two private
// repositories. bob builds in acme/api and has no role in acme/payroll. rita may only read.
type world struct {
	*rig.Rig
	t            testing.TB
	url          string
	api, payroll *sandbox.Repo
	log          bytes.Buffer
}

func newWorld(t testing.TB) *world {
	r, err := rig.New(time.Date(2027, 1, 6, 9, 0, 0, 0, time.UTC), sandbox.Options{})
	require.NoError(t, err)
	require.NoError(t, r.GitHub.Listen("127.0.0.1:0"))
	t.Cleanup(r.GitHub.Close)
	front := httptest.NewServer(r)
	w := &world{Rig: r, t: t, url: front.URL}
	db, settings := storetest.Options(t), &r.Options.Settings
	settings.DataDir, settings.DatabaseURL, settings.URL, settings.SyncInterval = db.Dir, db.URL, w.url, 30*24*time.Hour
	settings.Credentials, settings.WritesPerMinuteGiven = rig.Credentials(r.GitHub, r.App), true
	r.Options.Log = zerolog.New(zerolog.SyncWriter(&w.log))
	r.App.AddCallback(w.url + manifest.SignInPath)
	team := func(name string) *sandbox.Repo {
		return r.GitHub.Repo(name).Private().Grant("fay", sandbox.Admin).Grant("sam", sandbox.Write).Grant("wren", sandbox.Write)
	}
	w.api, w.payroll = team("acme/api").Grant("bob", sandbox.Write).Grant("rita", sandbox.Read), team("acme/payroll")
	r.App.Install("acme")
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
		require.NoError(t, r.Stop())
	})
	w.restart()
	return w
}

func (w *world) restart() {
	require.NoError(w.t, w.Start(w.t.Context()))
	w.pass(5 * time.Second)
}

func (w *world) pass(d time.Duration) { require.NoError(w.t, w.Pass(w.t.Context(), d)) }

func (w *world) say(issue *sandbox.Issue, by, body string) *sandbox.Comment {
	comment := issue.Comment(by, body)
	w.pass(5 * time.Second)
	return comment
}

const criteria = "## Acceptance criteria\n- [ ] Invoices export as CSV\n- [ ] Totals match the ledger\n"

func (w *world) propose(repo *sandbox.Repo, title, body string, labels ...string) *sandbox.Issue {
	issue := repo.Open("fay", title, body, append(labels, "state:proposed")...)
	w.pass(5 * time.Second)
	return issue
}

func (w *world) approve(repo *sandbox.Repo, title, body string, labels ...string) *sandbox.Issue {
	issue := w.propose(repo, title, body, labels...)
	w.say(issue, "sam", "## Skeptic Review\n**Verdict:** pass")
	w.say(issue, "fay", "/heed move approved")
	return issue
}

// begin makes a task that is IN_PROGRESS.
func (w *world) begin(repo *sandbox.Repo, title, builder string) *sandbox.Issue {
	issue := w.approve(repo, title, criteria)
	w.say(issue, "fay", "/heed assign "+builder+"\n/heed move in progress")
	require.True(w.t, issue.HasLabel("state:in-progress"))
	return issue
}

func (w *world) direct(issue *sandbox.Issue, by, summary, impact, action string) *sandbox.Comment {
	return w.say(issue, by, fmt.Sprintf("## Founder Direction\n**Task:** #%d\n**Date:** 2027-01-06\n**Summary:** %s\n**Impact:** %s\n**Action taken:** %s", issue.Number, summary, impact, action))
}

func (w *world) contradict(issue *sandbox.Issue, by, summary string) *sandbox.Comment {
	return w.direct(issue, by, summary, "Conflicts with acceptance criterion 1.", "Halted.")
}

func (w *world) clarify(issue *sandbox.Issue, by, summary string) {
	w.direct(issue, by, summary, "No conflict.", "Continuing.")
}

func (w *world) resolve(issue *sandbox.Issue, decision, finding string) {
	w.say(issue, "fay", "## Resolution\n**Decision:** "+decision+"\n**Rationale:** Customers asked.\n**Requirement audit:** "+finding)
}

const question = "## Decision Request\n**Question:** Which bank do we use?\n**Recommendation:** The one we have."

// visitor is a browser that runs no script.
type visitor struct {
	*http.Client
	w *world
}

type answer struct {
	*http.Response
	body string
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text is the page as it reads.
func (a answer) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(a.body, ""))), " ")
}

// find is the first group of the first match.
func (a answer) find(t testing.TB, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(a.body)
	require.NotNil(t, match, "no %s in %s", pattern, a.body)
	return html.UnescapeString(match[1])
}

func (w *world) stranger() visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(w.t, err)
	return visitor{&http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, w}
}

func (v visitor) read(response *http.Response, err error) answer {
	require.NoError(v.w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(v.w.t, err)
	return answer{response, string(body)}
}

func (v visitor) get(address string) answer {
	if strings.HasPrefix(address, "/") {
		address = v.w.url + address
	}
	return v.read(v.Get(address)) //nolint:bodyclose // read closes it.
}

func (v visitor) post(address string, form url.Values) answer {
	return v.read(v.PostForm(address, form)) //nolint:bodyclose // read closes it.
}

// authorize goes to GitHub, and returns the address that it sends the visitor back to.
func (v visitor) authorize(from, login string) string {
	return v.post(v.get(from).Header.Get("Location"), url.Values{"user": {login}}).Header.Get("Location")
}

func (w *world) signIn(login string) visitor {
	v := w.stranger()
	require.Equal(w.t, http.StatusSeeOther, v.get(v.authorize("/auth/login", login)).StatusCode)
	return v
}

// twin has a copy of the visitor's cookies.
func (v visitor) twin() visitor {
	home, err := url.Parse(v.w.url)
	require.NoError(v.w.t, err)
	twin := v.w.stranger()
	twin.Jar.SetCookies(home, v.Jar.Cookies(home))
	return twin
}
