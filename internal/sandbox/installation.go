package sandbox

import (
	"fmt"
	"slices"
	"time"
)

// An Installation is an App's access to one account's repositories.
type Installation struct {
	ID int64

	g           *GitHub
	app         *App
	account     *account
	all         bool
	selected    []*Repo
	permissions map[string]string // replaced, never edited
	created     time.Time
	suspended   time.Time
	removed     bool
}

// Install installs the App on some of an owner's repositories or, given none,
// on all that it has and will have.
func (a *App) Install(owner string, repos ...*Repo) *Installation {
	defer a.g.lock()()
	return a.install(a.g.account(owner, organization), repos)
}

// Installation returns the App's installation on owner, or nil.
func (a *App) Installation(owner string) *Installation {
	defer a.g.lock()()
	return a.installedOn(a.g.account(owner, organization))
}

func (a *App) install(owner *account, repos []*Repo) *Installation {
	in := &Installation{ID: a.g.nextID(), g: a.g, app: a, account: owner, all: len(repos) == 0,
		selected: slices.Clone(repos), permissions: a.manifest.Permissions, created: a.g.now()}
	a.installations = append(a.installations, in)
	in.announce("created")
	return in
}

func (a *App) installedOn(owner *account) *Installation {
	in, _ := find(a.installations, func(in *Installation) bool { return in.account == owner })
	return in
}

// covering returns the App's installation that includes r, or nil.
func (a *App) covering(r *Repo) *Installation {
	if in := a.installedOn(r.owner); in != nil && in.covers(r) {
		return in
	}
	return nil
}

func (in *Installation) covers(r *Repo) bool {
	return r.owner == in.account && !r.deleted && (in.all || slices.Contains(in.selected, r))
}

func (in *Installation) repos() []*Repo { return filter(in.g.repos, in.covers) }

// Add selects more repositories.
func (in *Installation) Add(repos ...*Repo) {
	defer in.g.lock()()
	in.selected = append(in.selected, repos...)
	in.announceRepos("added", repos, nil)
}

// Drop takes a repository out of the installation.
func (in *Installation) Drop(repo *Repo) {
	defer in.g.lock()()
	in.selected, in.all = without(in.repos(), repo), false
	in.announceRepos("removed", nil, []*Repo{repo})
}

// Suspend refuses the installation's calls and stops its webhooks.
func (in *Installation) Suspend() {
	defer in.g.lock()()
	in.suspended = in.g.now()
	in.announce("suspend")
}

// Unsuspend ends a suspension.
func (in *Installation) Unsuspend() {
	defer in.g.lock()()
	in.suspended = time.Time{}
	in.announce("unsuspend")
}

// Remove uninstalls the App.
func (in *Installation) Remove() {
	defer in.g.lock()()
	in.removed = true
	in.app.installations = without(in.app.installations, in)
	in.announce("deleted")
}

// Accept replaces the permissions that the installation grants.
func (in *Installation) Accept(permissions map[string]string) {
	defer in.g.lock()()
	in.permissions = withMetadata(permissions)
	in.announce("new_permissions_accepted")
}

// Token returns a new installation token.
func (in *Installation) Token() string {
	defer in.g.lock()()
	return in.g.mint("ghs_", in.credential())
}

func (in *Installation) credential() *credential {
	return &credential{app: in.app, installation: in, expires: time.Now().Add(time.Hour)}
}

func (in *Installation) announce(action string) {
	in.app.enqueue("installation", action, in, nil, func() obj {
		return obj{"installation": in.json(), "repositories": each(in.repos(), (*Repo).briefJSON), "sender": in.g.userJSON(in.account)}
	})
}

func (in *Installation) announceRepos(action string, added, removed []*Repo) {
	in.app.enqueue("installation_repositories", action, in, nil, func() obj {
		return obj{"installation": in.json(), "repository_selection": in.selection(), "requester": nil, "sender": in.g.userJSON(in.account),
			"repositories_added": each(added, (*Repo).briefJSON), "repositories_removed": each(removed, (*Repo).briefJSON)}
	})
}

func (in *Installation) selection() string { return choose(in.all, "all", "selected") }

func (in *Installation) json() obj {
	g := in.g
	return obj{
		"id": in.ID, "app_id": in.app.ID, "app_slug": in.app.Slug, "client_id": in.app.ClientID,
		"account": g.userJSON(in.account), "target_id": in.account.id, "target_type": in.account.kind,
		"repository_selection": in.selection(), "permissions": in.permissions, "events": in.app.events(), "single_file_name": nil,
		"access_tokens_url": fmt.Sprintf("%s/app/installations/%d/access_tokens", g.api(), in.ID),
		"repositories_url":  g.api() + "/installation/repositories",
		"html_url":          g.url + "/apps/" + in.app.Slug + "/installations/new",
		"created_at":        stamp(in.created), "updated_at": stamp(in.created),
		"suspended_at": stamp(in.suspended), "suspended_by": g.userJSON(choose(in.suspended.IsZero(), nil, in.account)),
	}
}

func (c *call) installation() (*Installation, bool) {
	return find(c.auth.app.installations, func(in *Installation) bool { return in.ID == c.number("installation_id") })
}

func (c *call) listInstallations() reply {
	return paged(c, c.auth.app.installations, (*Installation).json)
}

func (c *call) getInstallation() reply {
	if in, found := c.installation(); found {
		return ok(in.json())
	}
	return notFound
}

func (c *call) getRepoInstallation() reply {
	if in := c.auth.app.covering(c.repo); in != nil {
		return ok(in.json())
	}
	return notFound
}

func (c *call) createToken() reply {
	in, found := c.installation()
	if !found {
		return notFound
	}
	if !in.suspended.IsZero() {
		return suspended
	}
	cred := in.credential()
	return created(obj{"token": c.g.mint("ghs_", cred), "expires_at": stamp(cred.expires),
		"permissions": in.permissions, "repository_selection": in.selection()})
}

func (c *call) listInstallationRepos() reply {
	in := c.auth.installation
	return counted(c, "repositories", in.repos(), (*Repo).json)
}

// reposOf returns the repositories to which user has explicit access.
func (in *Installation) reposOf(user *account) []*Repo {
	return filter(in.repos(), func(r *Repo) bool { return r.granted(user) != None })
}

func (c *call) listUserInstallations() reply {
	mine := filter(c.auth.app.installations, func(in *Installation) bool { return len(in.reposOf(c.auth.user)) > 0 })
	return counted(c, "installations", mine, (*Installation).json)
}

func (c *call) listUserInstallationRepos() reply {
	in, found := c.installation()
	if !found || len(in.reposOf(c.auth.user)) == 0 {
		return notFound
	}
	return counted(c, "repositories", in.reposOf(c.auth.user), c.repoJSON)
}
