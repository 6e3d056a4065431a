package setup

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"heed/internal/address"
	"heed/internal/manifest"
)

// form is the first page's questions, with the answers so far.
type form struct {
	URL, Token string

	Org, OrgError   string
	Site, SiteError string
	// SiteFixed says that the operator's settings name a GitHub. They would override any other at the next start.
	SiteFixed bool
	Webhook   bool
	// Reachable says that GitHub might reach this server, so that a webhook is worth offering.
	Reachable bool
}

func (f *Flow) newForm() form {
	site := f.opts.GitHub
	usual, _ := address.GitHub{}.Complete()
	return form{
		URL: f.opts.URL, Token: f.token, Site: site.Web, SiteFixed: site != usual,
		Reachable: !address.Loopback(f.opts.URL) || address.Loopback(site.Web), Webhook: public(f.opts.URL),
	}
}

// public guesses whether the Internet can reach an address.
func public(raw string) bool {
	u, err := url.Parse(raw)
	if err != nil {
		return false
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	}
	return !regexp.MustCompile(`^[^.]*$|\.(local|localhost|internal|lan|home\.arpa)$`).MatchString(u.Hostname())
}

// read takes the answers as people type or paste them, and notes what is wrong with each.
func (f *form) read(r *http.Request, configured address.GitHub) (site address.GitHub, valid bool) {
	f.Webhook = f.Reachable && r.PostFormValue("webhook") != ""

	site = configured
	if typed := strings.TrimSpace(r.PostFormValue("site")); typed != "" && !f.SiteFixed {
		if f.Site = typed; !strings.Contains(typed, "://") {
			typed = "https://" + typed
		}
		if web, err := address.ParseSecure(typed); err != nil {
			f.SiteError = fmt.Sprintf("That is not GitHub's address: %v.", err)
		} else {
			site, _ = address.GitHub{Web: origin(web)}.Complete() // It was checked just above.
		}
	}

	f.Org = strings.TrimSpace(r.PostFormValue("org"))
	name := regexp.MustCompile(`^(?:@|(?:https?://)?[^/]*[.:][^/]*/(?:orgs/|organizations/)?)?([A-Za-z0-9][\w-]{0,38})(?:/.*)?$`).FindStringSubmatch(f.Org)
	if name != nil {
		f.Org = name[1]
	} else if f.Org != "" {
		f.OrgError = "Write the name as it stands in the organization's address: letters, digits and hyphens."
	}
	return site, f.SiteError+f.OrgError == ""
}

// origin is a valid address without its path.
func origin(address string) string {
	u, _ := url.Parse(address)
	return u.Scheme + "://" + u.Host
}

// offer is the second page: a manifest, and where the browser posts it.
type offer struct {
	form
	App              manifest.App
	Action, Manifest string
}

// longestName is GitHub's limit for an App.
const longestName = 34

func (f form) offer(site address.GitHub, state string) offer {
	// An App's name is unique across GitHub, and is also its bot's login.
	owner, suffix := "/organizations/"+f.Org, f.Org
	if f.Org == "" {
		owner, suffix = "", strings.ToLower(rand.Text()[:5])
	}
	app := manifest.Load().On(site)
	app.Name = strings.TrimRight(fmt.Sprintf("%.*s", longestName, app.Name+" "+suffix), "-_")
	encoded, _ := json.Marshal(app.Form(f.URL, f.Webhook)) // Strings and booleans always encode.
	f.Site = site.Web
	return offer{form: f, App: app, Manifest: string(encoded), Action: site.Web + owner + "/settings/apps/new?state=" + state}
}
