package sandbox

import (
	"slices"
	"strings"
	"time"
)

const maxComments = 2500

// A Comment is one comment on a thread.
type Comment struct {
	ID      int64
	Author  string
	Created time.Time

	issue  *Issue
	by     actor
	states history[commentState]
}

type commentState struct {
	body    string
	updated time.Time
	deleted bool
}

// Comment posts a comment.
func (i *Issue) Comment(by, body string) *Comment {
	defer i.g.lock()()
	return i.comment(i.g.actor(by), body)
}

// Comments returns the comments that have not been deleted, oldest first.
func (i *Issue) Comments() []*Comment {
	defer i.g.lock()()
	return filter(i.comments, func(c *Comment) bool { return c.exists(present) })
}

// CommentsBy returns those of Comments that login posted.
func (i *Issue) CommentsBy(login string) []*Comment {
	return filter(i.Comments(), func(c *Comment) bool { return strings.EqualFold(c.Author, login) })
}

func (i *Issue) comment(by actor, body string) *Comment {
	c := i.post(by, body, i.g.clock.Now())
	c.announce("created", by, nil)
	i.mention(by, body)
	return c
}

func (i *Issue) post(by actor, body string, at time.Time) *Comment {
	c := &Comment{ID: i.g.nextID(), Author: by.login, Created: at.UTC().Truncate(time.Second), issue: i, by: by}
	c.states.set(at, commentState{body: body, updated: c.Created})
	i.comments, i.repo.comments, i.g.comments[c.ID] = append(i.comments, c), append(i.repo.comments, c), c
	i.timeline = append(i.timeline, &event{kind: "commented", issue: i, by: by, at: at, comment: c})
	i.change(at, func(s *issueState) { s.comments++ })
	return c
}

// Body is the present text.
func (c *Comment) Body() string {
	return locked(c.issue.g, func() string { return c.states.latest().body })
}

// URL is the comment's place on the thread's page.
func (c *Comment) URL() string { return locked(c.issue.g, c.htmlURL) }

func (c *Comment) htmlURL() string { return c.issue.htmlURL() + "#issuecomment-" + itoa(c.ID) }

// Edit replaces the text.
func (c *Comment) Edit(by, body string) {
	defer c.issue.g.lock()()
	c.edit(c.issue.g.actor(by), body)
}

func (c *Comment) edit(by actor, body string) {
	g, old := c.issue.g, c.states.latest()
	if old.deleted || old.body == body {
		return
	}
	c.states.set(g.clock.Now(), commentState{body: body, updated: g.now()})
	c.announce("edited", by, obj{"changes": obj{"body": obj{"from": old.body}}})
}

// Delete removes the comment. The event that it leaves does not say which.
func (c *Comment) Delete(by string) {
	defer c.issue.g.lock()()
	c.delete(c.issue.g.actor(by))
}

func (c *Comment) delete(by actor) {
	i, last := c.issue, c.states.latest()
	if last.deleted {
		return
	}
	last.deleted = true
	c.states.set(i.g.clock.Now(), last)
	updated := i.states.latest().updated
	i.change(i.g.clock.Now(), func(s *issueState) { s.comments, s.updated = s.comments-1, updated })
	i.log("comment_deleted", by, nil)
	c.announce("deleted", by, nil)
}

// Skew moves updated_at a second past created_at with no edit, as GitHub
// sometimes has it.
func (c *Comment) Skew() {
	defer c.issue.g.lock()()
	c.states[0].value.updated = c.Created.Add(time.Second)
}

func (c *Comment) exists(m moment) bool {
	s, posted := c.states.at(m)
	return posted && !s.deleted
}

func (c *Comment) announce(action string, by actor, more obj) {
	c.issue.repo.emit("issue_comment", action, by.account, func() obj {
		return obj{"issue": c.issue.json(present), "comment": c.json(present)}.with(more)
	})
}

func (c *Comment) json(m moment) obj {
	s, _ := c.states.at(m)
	r := c.issue.repo
	address := r.apiURL() + "/issues/comments/" + itoa(c.ID)
	return obj{
		"id": c.ID, "node_id": nodeID("IC", c.ID), "url": address, "html_url": c.htmlURL(), "issue_url": c.issue.apiURL(),
		"body": s.body, "user": r.g.userJSON(c.by.account), "author_association": r.association(c.by.account),
		"created_at": stamp(c.Created), "updated_at": stamp(s.updated),
		"performed_via_github_app": c.by.via.json(), "reactions": reactionsJSON(address),
	}
}

func (c *call) listComments() reply { return c.pageOfComments(c.issue.comments, "") }

func (c *call) listRepoComments() reply {
	return c.pageOfComments(c.repo.comments, c.query.Get("sort"))
}

func (c *call) pageOfComments(all []*Comment, sort string) reply {
	since, valid := c.since()
	if !valid {
		return invalid("IssueComment", "since", "invalid")
	}
	updated := func(x *Comment) time.Time {
		s, _ := x.states.at(c.moment)
		return s.updated
	}
	list := filter(all, func(x *Comment) bool { return updated(x).After(since) && x.exists(c.moment) && c.visible(x.issue) })
	if sort != "" {
		key := choose(sort == "updated", updated, func(x *Comment) time.Time { return x.Created })
		slices.SortStableFunc(list, func(a, b *Comment) int { return key(a).Compare(key(b)) })
		if c.query.Get("direction") != "asc" {
			slices.Reverse(list)
		}
	}
	return paged(c, list, func(x *Comment) obj { return x.json(c.moment) })
}

func (c *call) getComment() reply { return ok(c.comment.json(c.moment)) }

// withCommentBody hands a valid body to write.
func (c *call) withCommentBody(write func(body string) reply) reply {
	var form struct{ Body string }
	switch {
	case !c.decode(&form):
		return unreadable
	case strings.TrimSpace(form.Body) == "":
		return invalid("IssueComment", "body", "missing_field")
	case len(form.Body) > maxBodyBytes:
		return tooLong("IssueComment")
	}
	return write(form.Body)
}

func (c *call) createComment() reply {
	switch s := c.issue.states.latest(); {
	case s.locked && (c.auth.installation != nil || !c.holds(Write)):
		return refuse(403, "Unable to create comment because issue is locked.")
	case s.comments >= maxComments:
		return refuse(403, "Commenting is disabled on issues with more than 2500 comments")
	}
	return c.withCommentBody(func(body string) reply { return created(c.issue.comment(c.auth.actor(), body).json(present)) })
}

func (c *call) mayChangeComment() bool { return c.comment.by.account == c.auth.user || c.holds(Write) }

func (c *call) updateComment() reply {
	if !c.mayChangeComment() {
		return lacksRole
	}
	return c.withCommentBody(func(body string) reply {
		c.comment.edit(c.auth.actor(), body)
		return ok(c.comment.json(present))
	})
}

func (c *call) deleteComment() reply {
	if !c.mayChangeComment() {
		return lacksRole
	}
	c.comment.delete(c.auth.actor())
	return noContent
}
