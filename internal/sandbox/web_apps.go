package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const maxAppName = 34

// manifestPage shows the manifest that was posted, and registers it once a user confirms.
func (g *GitHub) manifestPage(r *http.Request) page {
	var m Manifest
	if err := json.Unmarshal([]byte(r.PostFormValue("manifest")), &m); err != nil {
		return complain(http.StatusUnprocessableEntity, "Invalid GitHub App configuration: "+err.Error())
	}
	if fault := g.faultIn(m); fault != "" {
		return complain(http.StatusUnprocessableEntity, "Invalid GitHub App configuration: "+fault)
	}
	org, user := g.accounts[strings.ToLower(r.PathValue("org"))], r.PostFormValue("user")
	if r.PathValue("org") != "" && (org == nil || org.kind != organization) {
		return noPage
	}
	m.Name = cmp.Or(r.PostFormValue("name"), m.Name)
	form := obj{"App": m, "Manifest": r.PostFormValue("manifest"), "State": r.FormValue("state"), "People": g.people(), "Org": r.PathValue("org")}
	switch {
	case user == "":
	case slugOf(m.Name) == "" || len(m.Name) > maxAppName:
		form["Error"] = "The name must have from 1 to 34 characters."
	case g.app(slugOf(m.Name)) != nil:
		form["Error"] = "The name is already taken."
	default:
		app := g.register(m, cmp.Or(org, g.account(user, person)))
		return redirect(m.RedirectURL, "code", g.issueCode(grant{kind: "manifest", app: app}, time.Hour), "state", r.FormValue("state"))
	}
	return show("manifest", "Create GitHub App", form)
}

// faultIn says why GitHub would refuse a manifest, if it would.
func (g *GitHub) faultIn(m Manifest) string {
	switch {
	case m.URL == "":
		return `"url" wasn't supplied.`
	case m.RedirectURL == "":
		return `"redirect_url" wasn't supplied.`
	case m.Hook != nil && m.Hook.URL == "", m.Hook == nil && len(m.Events) > 0:
		return "Hook url cannot be blank."
	}
	if m.Hook.active() {
		if u, err := url.Parse(m.Hook.URL); err != nil || isLoopback(u) && !g.options.LocalHooks {
			return "Hook url is not supported because it isn't reachable over the public Internet."
		}
	}
	for _, event := range m.Events {
		if need, known := eventPermissions[event]; !known || !(permission{need.name, "read"}).grantedBy(withMetadata(m.Permissions)) {
			return "Default events are not supported by permissions: " + event
		}
	}
	return ""
}

func (g *GitHub) issueCode(what grant, life time.Duration) string {
	code := g.unique()
	what.expires = g.now().Add(life)
	g.codes[code] = what
	return code
}

// redeem spends a code.
func (g *GitHub) redeem(kind, code string) (_ grant, valid bool) {
	what := g.codes[code]
	if what.kind != kind {
		return grant{}, false
	}
	delete(g.codes, code)
	return what, !g.now().After(what.expires)
}

func (c *call) convertManifest() reply {
	what, valid := c.g.redeem("manifest", c.params["code"])
	if !valid {
		return notFound
	}
	app := what.app
	return created(app.json().with(obj{"client_secret": app.ClientSecret, "pem": string(app.PrivateKey()),
		"webhook_secret": choose[any](app.manifest.Hook.active(), app.WebhookSecret, nil)}))
}

// targets returns where the App can be installed: a private one, only on its owner.
func (a *App) targets() []*account {
	return a.g.sortedAccounts(func(owner *account) bool {
		return owner == a.owner || a.manifest.Public && slices.ContainsFunc(a.g.repos, func(r *Repo) bool { return r.owner == owner })
	})
}

func (g *GitHub) reposOwnedBy(owner *account) []*Repo {
	return filter(g.repos, func(r *Repo) bool { return r.owner == owner && !r.deleted })
}

func (g *GitHub) installPage(r *http.Request) page {
	app := g.app(r.PathValue("slug"))
	if app == nil {
		return noPage
	}
	targets := each(app.targets(), func(owner *account) obj {
		return obj{"Login": owner.login, "Installed": app.installedOn(owner) != nil, "Repos": each(g.reposOwnedBy(owner), (*Repo).fullName)}
	})
	return show("install", "Install "+app.manifest.Name, obj{"App": app.manifest, "Slug": app.Slug, "State": r.FormValue("state"), "Targets": targets})
}

func (g *GitHub) finishInstall(r *http.Request) page {
	app, owner := g.app(r.PathValue("slug")), g.accounts[strings.ToLower(r.FormValue("account"))]
	if app == nil || !slices.Contains(app.targets(), owner) {
		return noPage
	}
	in := app.installedOn(owner)
	if in == nil {
		in = app.install(owner, filter(g.reposOwnedBy(owner), func(repo *Repo) bool { return slices.Contains(r.Form["repository"], repo.fullName()) }))
	}
	if app.manifest.SetupURL == "" {
		return show("message", "Installed", obj{"Message": app.manifest.Name + " is installed on " + owner.login + "."})
	}
	return redirect(app.manifest.SetupURL, "installation_id", itoa(in.ID), "setup_action", "install", "state", r.FormValue("state"))
}
