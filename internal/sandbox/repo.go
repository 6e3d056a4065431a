package sandbox

import (
	"strings"
	"time"
)

// A Repo is a repository. Its ID survives renames and transfers.
type Repo struct {
	ID int64

	g                          *GitHub
	owner                      *account
	name                       string
	private, archived, deleted bool
	issuesOff                  bool
	created                    time.Time
	roles                      map[*account]Role
	teams                      map[*Team]Role
	labels                     []*label
	issues                     []*Issue // by number, from 1; pull requests too
	open                       int
	comments                   []*Comment
	events                     []*event
	branches                   map[string]*commit
	commits                    map[string]*commit
	runs                       []*run
	protection                 Protection
}

// DefaultBranch is every repository's default branch.
const DefaultBranch = "main"

// Repo finds "owner/name", or creates it as a private repository.
func (g *GitHub) Repo(fullName string) *Repo {
	defer g.lock()()
	if r := g.names[strings.ToLower(fullName)]; r != nil && !r.deleted && strings.EqualFold(r.fullName(), fullName) {
		return r
	}
	owner, name, _ := strings.Cut(fullName, "/")
	r := &Repo{ID: g.nextID(), g: g, owner: g.account(owner, organization), name: name, private: true, created: g.now(),
		roles: map[*account]Role{}, teams: map[*Team]Role{}, branches: map[string]*commit{}, commits: map[string]*commit{}}
	r.branches[DefaultBranch] = r.commit(r.owner, nil, "Initial commit", nil)
	g.repos, g.byID[r.ID], g.names[strings.ToLower(fullName)] = append(g.repos, r), r, r
	r.announceArrival()
	return r
}

// announceArrival tells the Apps that are installed on all of the owner's repositories.
func (r *Repo) announceArrival() {
	for _, app := range r.g.apps {
		if in := app.covering(r); in != nil {
			in.announceRepos("added", []*Repo{r}, nil)
		}
	}
}

// FullName is "owner/name".
func (r *Repo) FullName() string { return locked(r.g, r.fullName) }

// URL is the repository's web page.
func (r *Repo) URL() string { return locked(r.g, r.htmlURL) }

func (r *Repo) fullName() string { return r.owner.login + "/" + r.name }
func (r *Repo) htmlURL() string  { return r.g.url + "/" + r.fullName() }
func (r *Repo) apiURL() string   { return r.g.api() + "/repos/" + r.fullName() }

// Public lets anyone read the repository and comment in it.
func (r *Repo) Public() *Repo {
	defer r.g.lock()()
	r.private = false
	r.announce("publicized", r.owner, nil)
	return r
}

// SetIssues turns the repository's issues on or off. While they are off, a call about one gets 410.
func (r *Repo) SetIssues(on bool) {
	defer r.g.lock()()
	r.issuesOff = !on
}

// Private undoes Public.
func (r *Repo) Private() *Repo {
	defer r.g.lock()()
	r.private = true
	r.announce("privatized", r.owner, nil)
	return r
}

// Rename changes the name after the slash. The old one redirects.
func (r *Repo) Rename(by, name string) {
	defer r.g.lock()()
	old := r.name
	r.name = name
	r.g.names[strings.ToLower(r.fullName())] = r
	r.announce("renamed", r.g.actor(by).account, obj{"changes": obj{"repository": obj{"name": obj{"from": old}}}})
}

// Transfer gives the repository to another owner, whose Apps alone hear of it.
func (r *Repo) Transfer(by, owner string) {
	defer r.g.lock()()
	for _, app := range r.g.apps {
		if in := app.covering(r); in != nil {
			in.selected = without(in.selected, r)
			in.announceRepos("removed", nil, []*Repo{r})
		}
	}
	from := obj{"user": r.g.userJSON(r.owner)}
	if r.owner.kind == organization {
		from = obj{"organization": r.g.orgJSON(r.owner)}
	}
	r.owner = r.g.account(owner, organization)
	r.g.names[strings.ToLower(r.fullName())] = r
	r.announceArrival()
	r.announce("transferred", r.g.actor(by).account, obj{"changes": obj{"owner": obj{"from": from}}})
}

// Archive makes the repository read-only.
func (r *Repo) Archive(by string) {
	defer r.g.lock()()
	r.archived = true
	r.announce("archived", r.g.actor(by).account, nil)
}

// Unarchive undoes Archive.
func (r *Repo) Unarchive(by string) {
	defer r.g.lock()()
	r.archived = false
	r.announce("unarchived", r.g.actor(by).account, nil)
}

// Delete removes the repository.
func (r *Repo) Delete(by string) {
	defer r.g.lock()()
	r.announce("deleted", r.g.actor(by).account, nil)
	r.deleted = true
}

func (r *Repo) announce(action string, by *account, more obj) {
	r.emit("repository", action, by, func() obj { return obj{}.with(more) })
}

func (r *Repo) briefJSON() obj {
	return obj{"id": r.ID, "node_id": nodeID("R", r.ID), "name": r.name, "full_name": r.fullName(), "private": r.private}
}

var repoLinks = map[string]string{
	"archive_url": "/{archive_format}{/ref}", "assignees_url": "/assignees{/user}", "blobs_url": "/git/blobs{/sha}",
	"branches_url": "/branches{/branch}", "collaborators_url": "/collaborators{/collaborator}", "comments_url": "/comments{/number}",
	"commits_url": "/commits{/sha}", "compare_url": "/compare/{base}...{head}", "contents_url": "/contents/{+path}",
	"contributors_url": "/contributors", "deployments_url": "/deployments", "downloads_url": "/downloads", "events_url": "/events",
	"forks_url": "/forks", "git_commits_url": "/git/commits{/sha}", "git_refs_url": "/git/refs{/sha}", "git_tags_url": "/git/tags{/sha}",
	"hooks_url": "/hooks", "issue_comment_url": "/issues/comments{/number}", "issue_events_url": "/issues/events{/number}",
	"issues_url": "/issues{/number}", "keys_url": "/keys{/key_id}", "labels_url": "/labels{/name}", "languages_url": "/languages",
	"merges_url": "/merges", "milestones_url": "/milestones{/number}", "notifications_url": "/notifications{?since,all,participating}",
	"pulls_url": "/pulls{/number}", "releases_url": "/releases{/id}", "stargazers_url": "/stargazers", "statuses_url": "/statuses/{sha}",
	"subscribers_url": "/subscribers", "subscription_url": "/subscription", "tags_url": "/tags", "teams_url": "/teams",
	"trees_url": "/git/trees{/sha}", "url": "",
}

func (r *Repo) json() obj {
	_, host, _ := strings.Cut(r.g.url, "://")
	return obj{
		"owner": r.g.userJSON(r.owner), "description": nil, "homepage": nil, "language": nil, "license": nil, "mirror_url": nil,
		"html_url": r.htmlURL(), "svn_url": r.htmlURL(), "clone_url": r.htmlURL() + ".git",
		"git_url": "git://" + host + "/" + r.fullName() + ".git", "ssh_url": "git@" + host + ":" + r.fullName() + ".git",
		"default_branch": DefaultBranch, "visibility": choose(r.private, "private", "public"), "topics": []string{},
		"archived": r.archived, "disabled": false, "fork": false, "is_template": false, "allow_forking": !r.private,
		"has_issues": !r.issuesOff, "has_projects": true, "has_downloads": true, "has_wiki": false, "has_pages": false, "has_discussions": false,
		"web_commit_signoff_required": false, "size": len(r.commits), "open_issues": r.open, "open_issues_count": r.open,
		"forks": 0, "forks_count": 0, "watchers": 0, "watchers_count": 0, "stargazers_count": 0,
		"created_at": stamp(r.created), "updated_at": stamp(r.created), "pushed_at": stamp(r.branches[DefaultBranch].at),
	}.with(r.briefJSON()).linked(r.apiURL(), repoLinks)
}

// repoJSON adds the caller's permissions, which are all false for an installation.
func (c *call) repoJSON(r *Repo) obj {
	if c.auth.token == "" {
		return r.json()
	}
	return r.json().with(obj{"permissions": choose(c.auth.user == nil, None, r.role(c.auth.user)).json()})
}

func (c *call) getRepo() reply {
	return ok(c.repoJSON(c.repo).with(obj{"network_count": 0, "subscribers_count": 0}))
}
