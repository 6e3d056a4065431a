package sandbox

import (
	"slices"
	"strings"
	"time"
)

// An Issue is a thread: an issue, or the conversation of a pull request.
type Issue struct {
	ID     int64
	Number int

	g        *GitHub
	repo     *Repo
	author   actor
	created  time.Time
	states   history[issueState]
	comments []*Comment
	timeline []*event
	edits    []edit
	pull     *Pull
	deleted  bool
	movedTo  *Issue
	relations
}

// An issueState's lists are replaced, never edited: versions share them.
type issueState struct {
	title, body     string
	labels          []*label
	assignees       []*account
	locked          bool
	reason          string
	closedBy        *account
	closed, updated time.Time
	comments        int
}

func (s *issueState) isOpen() bool { return s.closed.IsZero() }
func (s *issueState) name() string { return choose(s.isOpen(), "open", "closed") }

// An edit is one version of an issue's body.
type edit struct {
	by   *account
	at   time.Time
	body string
}

// Open opens an issue.
func (r *Repo) Open(by, title, body string, labels ...string) *Issue {
	defer r.g.lock()()
	return r.openIssue(r.g.actor(by), title, body, labels)
}

func (r *Repo) openIssue(by actor, title, body string, labels []string) *Issue {
	i := r.newIssue(by, title, body, r.g.clock.Now())
	// The opened payload already shows the labels that the labeled ones announce.
	added := each(labels, func(name string) *label { return r.ensureLabel(by, name) })
	for _, l := range added {
		i.attach(by, l, r.g.clock.Now())
	}
	i.announce("opened", by, nil)
	for _, l := range added {
		i.announce("labeled", by, obj{"label": l.json()})
	}
	i.mention(by, body)
	return i
}

func (r *Repo) newIssue(by actor, title, body string, at time.Time) *Issue {
	i := &Issue{ID: r.g.nextID(), Number: len(r.issues) + 1, g: r.g, repo: r, author: by, created: at.Truncate(time.Second)}
	i.states.set(at, issueState{title: title, body: body, updated: i.created})
	r.issues, r.g.issues[i.ID] = append(r.issues, i), i
	r.open++
	return i
}

// Issue returns the issue or pull request with a number, or nil.
func (r *Repo) Issue(number int) *Issue {
	return locked(r.g, func() *Issue { return r.issue(number) })
}

// Issues returns the issues that are still here, without pull requests.
func (r *Repo) Issues() []*Issue {
	defer r.g.lock()()
	return filter(r.issues, func(i *Issue) bool { return i.pull == nil && !i.gone() })
}

func (r *Repo) issue(number int) *Issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

func (i *Issue) gone() bool { return i.deleted || i.movedTo != nil }

// change makes a new version of the issue, updated at a time.
func (i *Issue) change(at time.Time, apply func(*issueState)) {
	s := i.states.latest()
	s.updated = at.Truncate(time.Second)
	apply(&s)
	i.states.set(at, s)
}

func (i *Issue) state() issueState {
	return locked(i.g, func() issueState { return i.states.latest() })
}

// Repo is the repository that holds the issue.
func (i *Issue) Repo() *Repo { return i.repo }

// Title is the present title.
func (i *Issue) Title() string { return i.state().title }

// Body is the present body.
func (i *Issue) Body() string { return i.state().body }

// IsOpen reports whether the issue is open.
func (i *Issue) IsOpen() bool { return i.state().closed.IsZero() }

// Author is the login of whoever opened the issue.
func (i *Issue) Author() string { return i.author.login }

// Assignees returns the logins assigned.
func (i *Issue) Assignees() []string {
	return each(i.state().assignees, func(a *account) string { return a.login })
}

// URL is the thread's web page.
func (i *Issue) URL() string { return locked(i.g, i.htmlURL) }

func (i *Issue) htmlURL() string {
	return i.repo.htmlURL() + choose(i.pull == nil, "/issues/", "/pull/") + itoa(i.Number)
}

func (i *Issue) apiURL() string { return i.repo.apiURL() + "/issues/" + itoa(i.Number) }

// Edit replaces the body.
func (i *Issue) Edit(by, body string) {
	defer i.g.lock()()
	i.edit(i.g.actor(by), i.states.latest().title, body)
}

// Retitle replaces the title.
func (i *Issue) Retitle(by, title string) {
	defer i.g.lock()()
	i.edit(i.g.actor(by), title, i.states.latest().body)
}

func (i *Issue) edit(by actor, title, body string) {
	old, changes := i.states.latest(), obj{}
	if title != old.title {
		changes["title"] = obj{"from": old.title}
		i.log("renamed", by, obj{"rename": obj{"from": old.title, "to": title}})
	}
	if body != old.body {
		changes["body"] = obj{"from": old.body}
		if len(i.edits) == 0 { // the first edit also enters the original
			i.edits = []edit{{i.author.account, i.created, old.body}}
		}
		i.edits = append(i.edits, edit{by.account, i.g.clock.Now(), body})
	}
	if len(changes) == 0 {
		return
	}
	i.change(i.g.clock.Now(), func(s *issueState) { s.title, s.body = title, body })
	i.announce("edited", by, obj{"changes": changes})
	i.mention(by, body)
}

// Assign adds assignees.
func (i *Issue) Assign(by string, logins ...string) {
	defer i.g.lock()()
	for _, login := range logins {
		i.assign(i.g.actor(by), i.g.account(login, person), true)
	}
}

// Unassign removes an assignee.
func (i *Issue) Unassign(by, login string) {
	defer i.g.lock()()
	i.assign(i.g.actor(by), i.g.account(login, person), false)
}

func (i *Issue) assign(by actor, who *account, on bool) {
	if slices.Contains(i.states.latest().assignees, who) == on {
		return
	}
	i.change(i.g.clock.Now(), func(s *issueState) {
		if s.assignees = without(s.assignees, who); on {
			s.assignees = append(s.assignees, who)
		}
	})
	action := choose(on, "assigned", "unassigned")
	i.log(action, by, obj{"assignee": i.g.userJSON(who)})
	i.announce(action, by, obj{"assignee": i.g.userJSON(who)})
}

// Close closes the issue as completed, or the pull request unmerged.
func (i *Issue) Close(by string) { i.CloseAs(by, "completed") }

// CloseAs closes the issue as "completed", "not_planned" or "duplicate".
func (i *Issue) CloseAs(by, reason string) {
	defer i.g.lock()()
	i.close(i.g.actor(by), reason, closer{})
}

// A closer is the pull request or the commit that closed an issue, if any did.
type closer struct {
	pull   *Pull
	commit *commit
}

func (i *Issue) close(by actor, reason string, cause closer) {
	if i.shut(by, reason, cause, i.g.clock.Now()) {
		i.announce("closed", by, nil)
	}
}

func (i *Issue) shut(by actor, reason string, cause closer, at time.Time) bool {
	if !i.states.latest().closed.IsZero() {
		return false
	}
	reason = choose(i.pull == nil, reason, "")
	i.change(at, func(s *issueState) { s.closed, s.closedBy, s.reason = s.updated, by.account, reason })
	i.repo.open--
	i.logAt(at, "closed", by, obj{"state_reason": orNull(reason)}).closer = cause
	return true
}

// Reopen undoes Close.
func (i *Issue) Reopen(by string) {
	defer i.g.lock()()
	i.reopen(i.g.actor(by))
}

func (i *Issue) reopen(by actor) {
	if i.states.latest().closed.IsZero() {
		return
	}
	i.change(i.g.clock.Now(), func(s *issueState) { s.closed, s.reason = time.Time{}, "reopened" })
	i.repo.open++
	i.log("reopened", by, obj{"state_reason": "reopened"})
	i.announce("reopened", by, nil)
}

// Lock refuses comments from Apps and from people who cannot write.
func (i *Issue) Lock(by string) { i.setLock(by, true) }

// Unlock undoes Lock.
func (i *Issue) Unlock(by string) { i.setLock(by, false) }

func (i *Issue) setLock(by string, on bool) {
	defer i.g.lock()()
	action := choose(on, "locked", "unlocked")
	i.change(i.g.clock.Now(), func(s *issueState) { s.locked = on })
	i.log(action, i.g.actor(by), choose(on, obj{"lock_reason": nil}, nil))
	i.announce(action, i.g.actor(by), nil)
}

// Delete removes the issue, which then answers 410.
func (i *Issue) Delete(by string) {
	defer i.g.lock()()
	i.announce("deleted", i.g.actor(by), nil)
	i.deleted = true
	i.leave()
}

func (i *Issue) leave() {
	if i.states.latest().closed.IsZero() {
		i.repo.open--
	}
}

// Transfer moves the issue and returns it as it is in its new repository: with
// new ids throughout, and only the labels that exist there. The old address
// answers 301.
func (i *Issue) Transfer(by string, to *Repo) *Issue {
	defer i.g.lock()()
	who, old := i.g.actor(by), i.states.latest()
	moved := to.newIssue(i.author, old.title, old.body, i.g.clock.Now())
	moved.created, moved.edits = i.created, i.edits
	for _, e := range i.timeline {
		switch {
		case e.comment == nil:
			moved.logAt(e.at, e.kind, e.by, e.detail).source = e.source
		case !e.comment.states.latest().deleted:
			moved.post(e.by, e.comment.states.latest().body, e.at).states = slices.Clone(e.comment.states)
		}
	}
	old.labels = without(each(old.labels, func(l *label) *label { return to.label(l.name) }), nil)
	old.updated = i.g.now()
	moved.states = history[issueState]{{i.g.clock.Now(), old}}
	if !old.isOpen() {
		to.open--
	}
	moved.log("transferred", who, nil)
	i.movedTo = moved
	i.leave()
	i.announce("transferred", who, obj{"changes": obj{"new_issue": moved.json(present), "new_repository": to.json()}})
	moved.announce("opened", who, obj{"changes": obj{"old_issue": i.json(present), "old_repository": i.repo.json()}})
	return moved
}

// announce sends the issues event, or its twin for a pull request.
func (i *Issue) announce(action string, by actor, more obj) {
	if i.pull != nil {
		i.repo.emit("pull_request", action, by.account, func() obj {
			return obj{"number": i.Number, "pull_request": i.pull.json(present)}.with(more)
		})
		return
	}
	i.repo.emit("issues", action, by.account, func() obj { return obj{"issue": i.json(present)}.with(more) })
}

func (i *Issue) json(m moment) obj {
	s, _ := i.states.at(m)
	first, _ := find(s.assignees, func(*account) bool { return true })
	o := obj{
		"id": i.ID, "node_id": i.nodeID(), "number": i.Number, "html_url": i.htmlURL(), "repository_url": i.repo.apiURL(),
		"title": s.title, "body": orNull(s.body), "user": i.g.userJSON(i.author.account),
		"author_association": i.repo.association(i.author.account), "performed_via_github_app": i.author.via.json(),
		"labels": each(s.liveLabels(), (*label).json), "assignee": i.g.userJSON(first), "assignees": each(s.assignees, i.g.userJSON),
		"state": s.name(), "state_reason": orNull(s.reason), "locked": s.locked, "active_lock_reason": nil,
		"milestone": nil, "comments": s.comments, "reactions": reactionsJSON(i.apiURL()),
		"created_at": stamp(i.created), "updated_at": stamp(s.updated), "closed_at": stamp(s.closed),
	}.linked(i.apiURL(), issueLinks)
	if i.pull == nil {
		return o.with(i.relationsJSON())
	}
	return o.with(obj{"draft": false, "pull_request": obj{"url": i.pull.apiURL(), "html_url": i.htmlURL(),
		"diff_url": i.htmlURL() + ".diff", "patch_url": i.htmlURL() + ".patch", "merged_at": stamp(i.pull.merged)}})
}

var issueLinks = map[string]string{
	"url": "", "labels_url": "/labels{/name}", "comments_url": "/comments", "events_url": "/events", "timeline_url": "/timeline",
}

func (i *Issue) nodeID() string { return nodeID(choose(i.pull == nil, "I", "PR"), i.ID) }

// permission names the App permission that guards the thread.
func (i *Issue) permission() string { return choose(i.pull == nil, "issues", "pull_requests") }

func (s *issueState) hasLabel(name string) bool {
	return slices.ContainsFunc(s.liveLabels(), func(l *label) bool { return strings.EqualFold(l.name, name) })
}
