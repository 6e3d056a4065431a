package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An event is one entry of a thread's timeline.
type event struct {
	id      int64
	kind    string
	issue   *Issue
	by      actor
	at      time.Time
	detail  obj
	comment *Comment // for commented
	source  *Issue   // for cross-referenced
	closer  closer   // for closed
}

func (i *Issue) log(kind string, by actor, detail obj) *event {
	return i.logAt(i.g.clock.Now(), kind, by, detail)
}

func (i *Issue) logAt(at time.Time, kind string, by actor, detail obj) *event {
	e := &event{id: i.g.nextID(), kind: kind, issue: i, by: by, at: at, detail: detail}
	i.timeline, i.repo.events = append(i.timeline, e), append(i.repo.events, e)
	return e
}

// An Event is one entry of a thread's timeline, as tests see it.
type Event struct {
	Kind    string // GitHub's name, such as "labeled" or "commented"
	By      string
	At      time.Time
	Label   string   // for labeled and unlabeled
	Comment *Comment // for commented
}

// Timeline returns all that has happened on the thread, without deleted comments.
func (i *Issue) Timeline() []Event {
	defer i.g.lock()()
	return each(filter(i.timeline, func(e *event) bool { return e.exists(present) }), func(e *event) Event {
		return Event{e.kind, e.by.login, e.at.UTC().Truncate(time.Second), e.labelName(), e.comment}
	})
}

func (e *event) labelName() string {
	l, _ := e.detail["label"].(obj)
	name, _ := l["name"].(string)
	return name
}

func (e *event) exists(m moment) bool {
	return m.sees(e.at) && (e.comment == nil || e.comment.exists(m))
}

// timelineOnly reports whether the lists of events leave e out.
func (e *event) timelineOnly() bool { return e.comment != nil || e.source != nil }

func (e *event) json(m moment) obj {
	g, r := e.issue.g, e.issue.repo
	o := obj{"event": e.kind, "actor": g.userJSON(e.by.account), "created_at": stamp(e.at)}
	switch {
	case e.comment != nil:
		return o.with(e.comment.json(m))
	case e.source != nil:
		source := e.source.json(m).with(obj{"repository": e.source.repo.json()})
		return o.with(obj{"updated_at": stamp(e.at), "source": obj{"type": "issue", "issue": source}})
	}
	o.with(obj{"id": e.id, "node_id": nodeID("E", e.id), "url": r.apiURL() + "/issues/events/" + itoa(e.id),
		"commit_id": nil, "commit_url": nil, "performed_via_github_app": e.by.via.json()})
	if c := e.closer.commit; c != nil {
		o.with(obj{"commit_id": c.sha, "commit_url": c.apiURL()})
	}
	return o.with(e.detail)
}

const reference = `(?:([\w.-]+/[\w.-]+)?#|https?://[^/\s]+/([\w.-]+/[\w.-]+)/issues/)(\d+)\b`

var (
	mentions        = regexp.MustCompile(reference)
	closingKeywords = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` + reference)
)

// referenced returns the threads that pattern finds in text, each once.
func (r *Repo) referenced(pattern *regexp.Regexp, text string) []*Issue {
	var found []*Issue
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		repo := r
		if name := match[1] + match[2]; name != "" {
			repo = r.g.names[strings.ToLower(name)]
		}
		if repo == nil {
			continue
		}
		number, _ := strconv.Atoi(match[3])
		if i := repo.issue(number); i != nil && !i.gone() && !slices.Contains(found, i) {
			found = append(found, i)
		}
	}
	return found
}

// mention leaves a cross-reference on each thread that text names for the first time.
func (i *Issue) mention(by actor, text string) {
	for _, target := range i.repo.referenced(mentions, text) {
		if target != i && !slices.ContainsFunc(target.timeline, func(e *event) bool { return e.source == i }) {
			target.log("cross-referenced", by, nil).source = i
		}
	}
}

func (c *call) eventJSON(e *event) obj { return e.json(c.moment) }

// listedJSON is an event outside the timeline, where an assignment's actor is its assignee.
func (c *call) listedJSON(e *event) obj {
	o := c.eventJSON(e)
	if assignee, isAssignment := e.detail["assignee"]; isAssignment {
		o["assigner"], o["actor"] = o["actor"], assignee
	}
	return o
}

func (c *call) listTimeline() reply {
	shown := func(e *event) bool { return e.exists(c.moment) && (e.source == nil || c.visible(e.source)) }
	return paged(c, filter(c.issue.timeline, shown), c.eventJSON)
}

func (c *call) listed(e *event) bool {
	return !e.timelineOnly() && e.exists(c.moment) && c.visible(e.issue)
}

func (c *call) listEvents() reply { return paged(c, filter(c.issue.timeline, c.listed), c.listedJSON) }

// listRepoEvents gives the newest first, each with its issue as it is now.
func (c *call) listRepoEvents() reply {
	events := filter(c.repo.events, c.listed)
	slices.Reverse(events)
	return paged(c, events, func(e *event) obj { return c.listedJSON(e).with(obj{"issue": e.issue.json(c.moment)}) })
}
