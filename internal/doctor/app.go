package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"heed/internal/github"
	"heed/internal/manifest"
	"heed/internal/protocol"
)

// credentials reports whether GitHub accepts them. Nothing else can be checked if it does not.
func (e *exam) credentials(ctx context.Context, c *chart) bool {
	const check = "credentials"
	given := e.Settings.Credentials
	if !given.Present() {
		c.add(Fail, check, "There is no GitHub App in the settings or in "+e.Settings.DataDir+".",
			"Run heed serve and open the link that it prints. If a server has an App, give heed doctor the same settings.")
		return false
	}
	var err error
	e.app, err = github.NewApp(github.Options{
		ID: given.AppID, PrivateKey: []byte(given.PrivateKey), WebURL: given.WebURL, V3URL: given.V3URL, V4URL: given.V4URL,
		Transport: e.skew, Clock: e.Clock,
	})
	if err == nil {
		e.self, err = e.app.Self(ctx)
	}
	switch {
	case errors.Is(err, github.ErrUnauthorized):
		c.add(Fail, check, fmt.Sprintf("GitHub does not accept the key for %s.", given),
			"If the clock is right, generate a key on the App's settings page and name its file in GITHUB_APP_PRIVATE_KEY_FILE.")
	case errors.Is(err, github.ErrNotFound):
		c.add(Fail, check, fmt.Sprintf("GitHub knows no %s.", given), "Check GITHUB_APP_INTEGRATION_ID and GITHUB_V3_API_URL.")
	case err != nil:
		c.add(Fail, check, "GitHub does not answer: "+err.Error()+".", "Check GITHUB_V3_API_URL, and this machine's network and proxy.")
	default:
		c.ok(check, "%s is %s, owned by %s.", given, e.self.Login, e.self.Owner)
	}
	e.skew.judge(c)
	return err == nil
}

// skew compares this machine's clock with the date on GitHub's first answer, even one that refuses.
type skew struct {
	next  http.RoundTripper
	clock clockwork.Clock

	once  sync.Once
	known bool
	ahead time.Duration
}

func (s *skew) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err == nil {
		s.once.Do(func() {
			date, err := http.ParseTime(response.Header.Get("Date"))
			s.ahead, s.known = s.clock.Since(date).Truncate(time.Second), err == nil
		})
	}
	return response, err
}

func (s *skew) judge(c *chart) {
	// The App's tokens are dated 30 s back, so GitHub refuses them from a clock that is further ahead.
	const noticeable, fatal = 5 * time.Second, 30 * time.Second
	way := "ahead of"
	if s.ahead < 0 {
		way = "behind"
	}
	detail, fix := fmt.Sprintf("This machine is %s %s GitHub.", s.ahead.Abs(), way), "Turn on time synchronization (NTP)."
	switch off := s.ahead.Abs(); {
	case !s.known:
	case off >= fatal:
		c.add(Fail, "clock", detail, fix)
	case off >= noticeable:
		c.add(Warn, "clock", detail, fix)
	default:
		c.ok("clock", "Within %s of GitHub's.", noticeable)
	}
}

// access compares what GitHub grants with what is wanted.
func (c *chart) access(wanted manifest.App, permissions map[string]string, events []string, fix string) {
	before := len(c.findings)
	for _, p := range wanted.Permissions {
		if !p.GrantedBy(permissions) {
			c.add(Fail, "permissions", fmt.Sprintf("Lacks %s: %s, to %s.", p.Name, p.Level, p.Reason), fix)
		}
	}
	if unheard := slices.DeleteFunc(slices.Clone(wanted.Events), func(event string) bool { return slices.Contains(events, event) }); len(unheard) > 0 {
		c.add(Warn, "events", "No webhook is sent for "+strings.Join(unheard, ", ")+".", fix)
	}
	if len(c.findings) == before {
		c.ok("permissions", "Has the permissions and events that are asked of it.")
	}
}

func (e *exam) webhook(ctx context.Context, c *chart) {
	const check = "webhook"
	address, err := e.app.HookURL(ctx)
	if !c.answered(check, err) {
		return
	}
	last, err := e.app.LastDelivery(ctx)
	if !c.answered(check, err) {
		return
	}
	settings, ours := e.self.SettingsURL, e.Settings.URL+manifest.HookPath
	switch {
	case address == "" || address == manifest.NoHook && last.ID == 0:
		e.hookless = true
		c.ok(check, "None, so Heed polls.")
		return
	case !strings.HasSuffix(address, manifest.HookPath):
		c.add(Fail, check, "It goes to "+address+", which is not Heed's path.", "At "+settings+", set its URL to the server's public address followed by "+manifest.HookPath+", or untick Active.")
	case e.Settings.Credentials.WebhookSecret == "":
		c.add(Fail, check, "It goes to "+address+", but Heed has no secret and refuses each delivery.", "Give GITHUB_APP_WEBHOOK_SECRET the secret that is set at "+settings+", and restart.")
	case e.Settings.URLGiven && address != ours:
		c.add(Warn, check, "It goes to "+address+", but HEED_URL gives "+ours+".", "Unless both reach this server, change the URL at "+settings+".")
	case last.ID == 0:
		c.add(Warn, check, "GitHub lists no recent delivery to "+address+", so Heed polls.", "See that Active is ticked at "+settings+".")
	default:
		c.ok(check, "Goes to %s.", address)
	}
	if last.ID != 0 {
		e.deliveries(ctx, c, last)
	}
}

func (e *exam) deliveries(ctx context.Context, c *chart, last github.Delivery) {
	const check = "deliveries"
	// Each hundred deliveries cost a call, and an older failure has long been made up for by polling.
	failed, err := e.app.FailedDeliveries(ctx, e.Clock.Now().Add(-time.Hour))
	switch {
	case !c.answered(check, err):
	case !last.Arrived():
		cause, fix := e.explain(last.Status)
		c.add(Fail, check, fmt.Sprintf("The latest %s; %d failed in the last hour.", cause, len(failed)), fix)
	case len(failed) > 0:
		cause, _ := e.explain(failed[len(failed)-1].Status)
		c.add(Warn, check, fmt.Sprintf("They arrive now, but %d failed in the last hour; the last of those %s.", len(failed), cause),
			"Polling makes up for them. If more fail, see "+e.self.SettingsURL+"/advanced.")
	default:
		c.ok(check, "None failed in the last hour.")
	}
}

// explain gives the likeliest cause of a delivery's status.
func (e *exam) explain(status int) (cause, fix string) {
	cause = fmt.Sprintf("was answered with %d", status)
	switch status {
	case 0:
		return "got no answer", "Start the server, and see that GitHub can reach it."
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
		return cause, "Set the same secret at " + e.self.SettingsURL + " and in GITHUB_APP_WEBHOOK_SECRET, and restart."
	case http.StatusInternalServerError:
		return cause, "The server's log says why it could not be stored."
	}
	return cause, "Start the server, and see that your proxy passes " + manifest.HookPath + " on to it."
}

// installations returns the findings about each, and their repositories.
func (e *exam) installations(ctx context.Context, app *chart) (findings []Finding, repos []protocol.Repo) {
	const check = "installation"
	all, err := e.app.Installations(ctx)
	if !app.answered(check, err) {
		return nil, nil
	}
	install := "Install it at " + e.self.URL + "/installations/new."
	all = slices.DeleteFunc(all, func(in github.Installation) bool { return !e.covers(in.Account) })
	switch {
	case len(all) == 0 && e.Only != "":
		app.add(Fail, check, "The App is not installed on "+e.Only+".", install)
	case len(all) == 0:
		app.add(Fail, check, "The App is installed nowhere.", install)
	}
	for _, in := range all {
		c := &chart{subject: in.Account}
		repos = append(repos, e.installation(ctx, c, in)...)
		findings = append(findings, c.findings...)
	}
	return findings, repos
}

func (e *exam) installation(ctx context.Context, c *chart, in github.Installation) []protocol.Repo {
	const check = "installation"
	if in.Suspended {
		c.add(Fail, check, "It is suspended, so nothing is enforced.", "Unsuspend it at "+in.URL+".")
		return nil
	}
	// An installation cannot accept what the App does not ask for yet, and a person has no members to show.
	asked := manifest.App{Events: e.self.Events, Permissions: slices.DeleteFunc(slices.Clone(e.wanted.Permissions), func(p manifest.Permission) bool {
		return !p.GrantedBy(e.self.Permissions)
	})}
	if in.Personal {
		asked = asked.OnPersonalAccount()
	}
	c.access(asked, in.Permissions, in.Events, "An owner of "+in.Account+" must accept the App's request at "+in.URL+".")

	repos, err := e.app.Client(in.ID).Repos(ctx)
	if !c.answered(check, err) {
		return nil
	}
	covered := len(repos)
	if repos = slices.DeleteFunc(repos, func(repo protocol.Repo) bool { return !e.covers(repo.FullName()) }); len(repos) > 0 {
		c.ok(check, "Repositories: %d.", covered)
	} else if strings.Contains(e.Only, "/") {
		c.add(Fail, check, "It does not cover "+e.Only+".", "Add the repository at "+in.URL+".")
	} else {
		c.add(Fail, check, "It covers no repository.", "Add some at "+in.URL+".")
	}
	return repos
}
