package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	maxListedCommits = 250
	maxListedFiles   = 3000
)

// A Pull is a pull request. Its conversation is the Issue within.
type Pull struct {
	*Issue

	pullID       int64 // differs from its issue's, as on GitHub
	branch, base string
	fork         bool
	heads        history[*commit]
	links        []*Issue
	merged       time.Time
	mergedBy     *account
	mergedAs     *commit
}

// A Change is a pull request to open.
type Change struct {
	Title, Body string
	Branch      string // made up if empty
	Base        string // the default branch if empty
	// Files make a first commit. Without them an existing branch is used as it
	// is, so that two pull requests can share a head.
	Files Files
	Fork  bool // check runs then name no pull requests
}

// OpenPull opens a pull request.
func (r *Repo) OpenPull(by string, change Change) *Pull {
	defer r.g.lock()()
	who := r.g.actor(by)
	p := &Pull{pullID: r.g.nextID(), fork: change.Fork,
		branch: cmp.Or(change.Branch, "change-"+itoa(len(r.issues)+1)), base: cmp.Or(change.Base, DefaultBranch)}
	r.ensureBranch(p.base)
	if r.branches[p.branch] == nil {
		r.advance(who, p.branch, r.commit(who.account, r.branches[p.base], change.Title, change.Files))
	} else if len(change.Files) > 0 {
		r.push(who, p.branch, change.Title, change.Files)
	}
	p.heads.set(r.g.clock.Now(), r.branches[p.branch])
	p.Issue = r.newIssue(who, change.Title, change.Body, r.g.clock.Now())
	p.pull = p
	p.announce("opened", who, nil)
	p.mention(who, change.Body)
	return p
}

func (r *Repo) ensureBranch(name string) {
	r.branches[name] = cmp.Or(r.branches[name], r.branches[DefaultBranch])
}

func (r *Repo) pulls() []*Pull {
	return each(filter(r.issues, func(i *Issue) bool { return i.pull != nil }), func(i *Issue) *Pull { return i.pull })
}

// Pull returns the pull request whose conversation this is, or nil.
func (i *Issue) Pull() *Pull { return i.pull }

// Head is the SHA of the last commit.
func (p *Pull) Head() string { return locked(p.g, func() string { return p.heads.latest().sha }) }

// Push adds a commit, and returns its SHA.
func (p *Pull) Push(by, message string, files Files) string {
	return p.repo.Push(by, p.branch, message, files)
}

func (p *Pull) synchronize(by actor, head *commit) {
	before := p.heads.latest()
	p.heads.set(p.g.clock.Now(), head)
	p.change(p.g.clock.Now(), func(*issueState) {})
	p.announce("synchronize", by, obj{"before": before.sha, "after": head.sha})
}

// Retarget changes the base branch.
func (p *Pull) Retarget(by, base string) {
	defer p.g.lock()()
	from := obj{"ref": obj{"from": p.base}, "sha": obj{"from": p.repo.branches[p.base].sha}}
	p.repo.ensureBranch(base)
	p.base = base
	p.change(p.g.clock.Now(), func(*issueState) {})
	p.announce("edited", p.g.actor(by), obj{"changes": obj{"base": from}})
}

// Link connects an issue by hand. No webhook tells of it.
func (p *Pull) Link(by string, issue *Issue) {
	defer p.g.lock()()
	p.links = append(without(p.links, issue), issue)
	p.log("connected", p.g.actor(by), nil)
	issue.log("connected", p.g.actor(by), nil)
}

// Unlink undoes Link.
func (p *Pull) Unlink(by string, issue *Issue) {
	defer p.g.lock()()
	p.links = without(p.links, issue)
	p.log("disconnected", p.g.actor(by), nil)
	issue.log("disconnected", p.g.actor(by), nil)
}

// closes returns the linked issues. Keywords count only against the default branch.
func (p *Pull) closes(m moment) []*Issue {
	s, _ := p.states.at(m)
	var named []*Issue
	if p.base == DefaultBranch {
		named = p.repo.referenced(closingKeywords, s.body)
	}
	linked := filter(p.links, func(i *Issue) bool { return !slices.Contains(named, i) })
	return filter(append(named, linked...), func(i *Issue) bool { return i.pull == nil && !i.gone() })
}

func (p *Pull) changes(m moment) (commits []*commit, files []fileChange) {
	head, _ := p.heads.at(m)
	commits, shared := (*head).since(p.repo.branches[p.base])
	return commits, diff(shared, *head)
}

// applyTo makes one commit on parent with all that the pull request changes.
func (p *Pull) applyTo(parent *commit, by actor) *commit {
	_, changes := p.changes(present)
	files := Files{}
	for _, f := range changes {
		if files[f.path] = choose(f.status == "removed", Deleted, f.after); f.from != "" {
			files[f.from] = Deleted
		}
	}
	return p.repo.commit(by.account, parent, fmt.Sprintf("%s (#%d)", p.states.latest().title, p.Number), files)
}

// Merge merges whatever the checks say, and closes the issues that it should.
func (p *Pull) Merge(by string) {
	defer p.g.lock()()
	who := p.g.actor(by)
	commits, _ := p.changes(present)
	p.merged, p.mergedBy, p.mergedAs = p.g.now(), who.account, p.applyTo(p.repo.branches[p.base], who)
	p.repo.advance(who, p.base, p.mergedAs)
	p.log("merged", who, nil).closer.commit = p.mergedAs
	p.close(who, "", closer{})
	if p.base != DefaultBranch {
		return
	}
	for _, i := range p.closes(present) {
		i.close(who, "completed", closer{pull: p})
	}
	for _, c := range commits {
		c.closeReferenced(who)
	}
}

// Enqueue puts pull requests in the merge queue, each behind those before it,
// and returns the SHA of each one's merge group.
func (r *Repo) Enqueue(by string, pulls ...*Pull) []string {
	defer r.g.lock()()
	who, tip := r.g.actor(by), r.branches[pulls[0].base]
	return each(pulls, func(p *Pull) string {
		base, branch := tip, fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.base, p.Number, tip.sha)
		tip = p.applyTo(base, who)
		r.advance(who, branch, tip)
		r.emit("merge_group", "checks_requested", who.account, func() obj {
			return obj{"merge_group": obj{"head_sha": tip.sha, "head_ref": "refs/heads/" + branch,
				"base_sha": base.sha, "base_ref": "refs/heads/" + p.base, "head_commit": tip.simpleJSON()}}
		})
		return tip.sha
	})
}

func (p *Pull) apiURL() string { return p.repo.apiURL() + "/pulls/" + itoa(p.Number) }

// simpleJSON is the pull request as lists have it.
func (p *Pull) simpleJSON(m moment) obj {
	r, thread := p.repo, p.Issue.json(m)
	head, _ := p.heads.at(m)
	side := func(branch string, c *commit) obj {
		return obj{"label": r.owner.login + ":" + branch, "ref": branch, "sha": c.sha, "user": p.g.userJSON(r.owner), "repo": r.json()}
	}
	o := obj{
		"id": p.pullID, "url": p.apiURL(), "issue_url": p.Issue.apiURL(), "diff_url": p.htmlURL() + ".diff", "patch_url": p.htmlURL() + ".patch",
		"commits_url": p.apiURL() + "/commits", "review_comments_url": p.apiURL() + "/comments",
		"review_comment_url": r.apiURL() + "/pulls/comments{/number}", "statuses_url": r.apiURL() + "/statuses/" + (*head).sha,
		"head": side(p.branch, *head), "base": side(p.base, r.branches[p.base]), "merged_at": stamp(p.merged), "merge_commit_sha": nil,
		"auto_merge": nil, "requested_reviewers": []obj{}, "requested_teams": []obj{},
	}
	if p.mergedAs != nil {
		o["merge_commit_sha"] = p.mergedAs.sha
	}
	for _, field := range []string{"node_id", "number", "html_url", "comments_url", "title", "body", "user", "author_association", "labels", "draft",
		"assignee", "assignees", "milestone", "state", "locked", "active_lock_reason", "created_at", "updated_at", "closed_at"} {
		o[field] = thread[field]
	}
	links := obj{"self": obj{"href": p.apiURL()}}
	for _, name := range []string{"html", "issue", "comments", "commits", "statuses", "review_comments", "review_comment"} {
		links[name] = obj{"href": o[name+"_url"]}
	}
	return o.with(obj{"_links": links})
}

func (p *Pull) json(m moment) obj {
	s, _ := p.states.at(m)
	commits, files := p.changes(m)
	var additions, deletions int
	for _, f := range files {
		added, deleted := f.lines()
		additions, deletions = additions+added, deletions+deleted
	}
	return p.simpleJSON(m).with(obj{
		"merged": p.mergedAs != nil, "merged_by": p.g.userJSON(p.mergedBy), "mergeable": nil, "rebaseable": nil, "mergeable_state": "unknown",
		"maintainer_can_modify": false, "comments": s.comments, "review_comments": 0,
		"commits": len(commits), "changed_files": len(files), "additions": additions, "deletions": deletions,
	})
}

func (c *call) pullJSON(p *Pull) obj { return p.simpleJSON(c.moment) }

func (c *call) listPulls() reply {
	state, head, base := cmp.Or(c.query.Get("state"), "open"), c.query.Get("head"), c.query.Get("base")
	pulls := filter(c.repo.pulls(), func(p *Pull) bool {
		s, _ := p.states.at(c.moment)
		return c.visible(p.Issue) && (state == "all" || state == s.name()) &&
			(base == "" || base == p.base) && (head == "" || head == c.repo.owner.login+":"+p.branch)
	})
	newestFirst := cmp.Or(c.query.Get("sort"), "created") == "created"
	placeOf := c.issueOrder(cmp.Or(c.query.Get("direction"), choose(newestFirst, "desc", "asc")))
	slices.SortFunc(pulls, func(a, b *Pull) int { return placeOf(a.Issue).compare(placeOf(b.Issue)) })
	return paged(c, pulls, c.pullJSON)
}

func (c *call) getPull() reply { return ok(c.issue.pull.json(c.moment)) }

func (c *call) listPullCommits() reply {
	commits, _ := c.issue.pull.changes(c.moment)
	return paged(c, window(commits, 0, maxListedCommits), (*commit).json)
}

func (c *call) listPullFiles() reply {
	_, files := c.issue.pull.changes(c.moment)
	return paged(c, window(files, 0, maxListedFiles), c.issue.pull.heads.latest().changeJSON)
}

// listCommitPulls knows nothing of a merge group's commit.
func (c *call) listCommitPulls() reply {
	return c.withCommit(func(found *commit) reply {
		return paged(c, filter(c.repo.pulls(), func(p *Pull) bool {
			s, exists := p.states.at(c.moment)
			commits, _ := p.changes(c.moment)
			return p.mergedAs == found || exists && (s.isOpen() || p.mergedAs != nil) && slices.Contains(commits, found)
		}), c.pullJSON)
	})
}
