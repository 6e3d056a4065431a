package sandbox

import "slices"

const (
	maxSubIssues = 100
	maxLevels    = 8
)

type relations struct {
	parent                        *Issue
	children, blockedBy, blocking []*Issue
}

// AddSubIssue makes child a sub-issue, taking it from any other parent.
func (i *Issue) AddSubIssue(by string, child *Issue) {
	defer i.g.lock()()
	i.adopt(i.g.actor(by), child)
}

// RemoveSubIssue undoes AddSubIssue.
func (i *Issue) RemoveSubIssue(by string, child *Issue) {
	defer i.g.lock()()
	i.disown(i.g.actor(by), child)
}

// BlockOn marks the issue as blocked by another.
func (i *Issue) BlockOn(by string, blocker *Issue) {
	defer i.g.lock()()
	i.setBlocker(i.g.actor(by), blocker, true)
}

// Unblock undoes BlockOn.
func (i *Issue) Unblock(by string, blocker *Issue) {
	defer i.g.lock()()
	i.setBlocker(i.g.actor(by), blocker, false)
}

func (i *Issue) adopt(by actor, child *Issue) {
	if child.parent != nil {
		child.parent.disown(by, child)
	}
	child.parent, i.children = i, append(i.children, child)
	relate(by, "sub_issues", "added", end{i, "parent_issue", "parent_issue"}, end{child, "sub_issue", "sub_issue"})
}

func (i *Issue) disown(by actor, child *Issue) bool {
	if child.parent != i {
		return false
	}
	child.parent, i.children = nil, without(i.children, child)
	relate(by, "sub_issues", "removed", end{i, "parent_issue", "parent_issue"}, end{child, "sub_issue", "sub_issue"})
	return true
}

func (i *Issue) setBlocker(by actor, blocker *Issue, on bool) bool {
	if slices.Contains(i.blockedBy, blocker) == on {
		return false
	}
	if i.blockedBy, blocker.blocking = without(i.blockedBy, blocker), without(blocker.blocking, i); on {
		i.blockedBy, blocker.blocking = append(i.blockedBy, blocker), append(blocker.blocking, i)
	}
	relate(by, "issue_dependencies", choose(on, "added", "removed"), end{i, "blocked_issue", "blocking"}, end{blocker, "blocking_issue", "blocked_by"})
	return true
}

// An end is one side of a relation: its key in payloads, and what the other side calls it.
type end struct {
	issue     *Issue
	key, name string
}

// relate tells each side of the other, on its timeline and by webhook.
func relate(by actor, event, change string, a, b end) {
	for _, pair := range [][2]end{{a, b}, {b, a}} {
		here, there := pair[0], pair[1]
		action := there.name + "_" + change
		here.issue.log(action, by, obj{there.name: there.issue.referenceJSON()})
		here.issue.repo.emit(event, action, by.account, func() obj {
			return obj{
				here.key + "_id": here.issue.ID, here.key: here.issue.json(present),
				there.key + "_id": there.issue.ID, there.key: there.issue.json(present), there.key + "_repo": there.issue.repo.json(),
			}
		})
	}
}

func (i *Issue) referenceJSON() obj {
	s := i.states.latest()
	return obj{"number": i.Number, "title": s.title, "state": s.name(), "state_reason": orNull(s.reason), "issue_type": nil, "repository": i.repo.json()}
}

func (i *Issue) relationsJSON() obj {
	count := func(issues []*Issue) (open, total int) {
		for _, other := range issues {
			if !other.gone() {
				open, total = open+choose(other.states.latest().closed.IsZero(), 1, 0), total+1
			}
		}
		return open, total
	}
	unfinished, children := count(i.children)
	blockedBy, allBlockedBy := count(i.blockedBy)
	blocking, allBlocking := count(i.blocking)
	o := obj{
		"sub_issues_summary": obj{"total": children, "completed": children - unfinished,
			"percent_completed": 100 * (children - unfinished) / max(children, 1)},
		"issue_dependencies_summary": obj{"blocked_by": blockedBy, "total_blocked_by": allBlockedBy,
			"blocking": blocking, "total_blocking": allBlocking},
	}
	if i.parent != nil && !i.parent.gone() {
		o["parent_issue_url"] = i.parent.apiURL()
	}
	return o
}

func (c *call) relatedJSON(i *Issue) obj {
	return c.issueJSON(i).with(obj{"repository": i.repo.json()})
}

func (c *call) listRelated(issues []*Issue) reply {
	return paged(c, filter(issues, c.visible), c.relatedJSON)
}

func (c *call) listSubIssues() reply { return c.listRelated(c.issue.children) }
func (c *call) listBlockedBy() reply { return c.listRelated(c.issue.blockedBy) }
func (c *call) listBlocking() reply  { return c.listRelated(c.issue.blocking) }

func (c *call) getParent() reply {
	if parent := c.issue.parent; parent != nil && c.visible(parent) {
		return ok(c.relatedJSON(parent))
	}
	return refuse(404, "No parent issue found")
}

type relationForm struct {
	SubIssueID    int64 `json:"sub_issue_id"`
	IssueID       int64 `json:"issue_id"`
	ReplaceParent bool  `json:"replace_parent"`
}

// withOther hands over the issue that a write names by id.
func (c *call) withOther(write func(other *Issue, form relationForm) reply) reply {
	var form relationForm
	if len(c.body) > 0 && !c.decode(&form) {
		return unreadable
	}
	other := c.g.issues[max(form.SubIssueID, form.IssueID, c.number("issue_id"))]
	if other == nil || other.pull != nil || !c.visible(other) {
		return notFound
	}
	return write(other, form)
}

func (c *call) addSubIssue() reply {
	return c.withOther(func(child *Issue, form relationForm) reply {
		var line []*Issue
		for i := c.issue; i != nil; i = i.parent {
			line = append(line, i)
		}
		if child.repo.owner != c.repo.owner || child.parent != nil && !form.ReplaceParent ||
			slices.Contains(line, child) || len(line) >= maxLevels || len(c.issue.children) >= maxSubIssues {
			return invalid("Issue", "sub_issue_id", "invalid")
		}
		c.issue.adopt(c.auth.actor(), child)
		return created(c.issueJSON(c.issue))
	})
}

func (c *call) removeSubIssue() reply {
	return c.withOther(func(child *Issue, _ relationForm) reply {
		if !c.issue.disown(c.auth.actor(), child) {
			return notFound
		}
		return ok(c.issueJSON(c.issue))
	})
}

func (c *call) addBlocker() reply {
	return c.withOther(func(blocker *Issue, _ relationForm) reply {
		if blocker == c.issue || !c.issue.setBlocker(c.auth.actor(), blocker, true) {
			return invalid("Issue", "issue_id", "invalid")
		}
		return created(c.issueJSON(c.issue))
	})
}

func (c *call) removeBlocker() reply {
	return c.withOther(func(blocker *Issue, _ relationForm) reply {
		if !c.issue.setBlocker(c.auth.actor(), blocker, false) {
			return notFound
		}
		return ok(c.issueJSON(c.issue))
	})
}
