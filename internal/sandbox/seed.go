package sandbox

import "time"

// A Seed is an issue from the past.
type Seed struct {
	By, Title, Body string
	At              time.Time // when it was opened and labelled; zero is now
	Labels          []string
	Assignees       []string
	Comments        []Remark
	Closed          bool // at the time of its last comment
}

// A Remark is a comment from the past. A zero At is the time of the one before.
type Remark struct {
	By, Body string
	At       time.Time
}

// Seed adds an issue with its history, quickly and with no webhooks.
func (r *Repo) Seed(s Seed) *Issue {
	defer r.g.lock()()
	by, at := r.g.actor(s.By), choose(s.At.IsZero(), r.g.now(), s.At)
	i := r.newIssue(by, s.Title, s.Body, at)
	for _, name := range s.Labels {
		l := r.label(name)
		if l == nil {
			l = r.newLabel(name, defaultColor, "")
		}
		i.attach(by, l, at)
	}
	for _, login := range s.Assignees {
		who := r.g.account(login, person)
		i.change(at, func(s *issueState) { s.assignees = append(without(s.assignees, who), who) })
		i.logAt(at, "assigned", by, obj{"assignee": r.g.userJSON(who)})
	}
	for _, remark := range s.Comments {
		at = choose(remark.At.IsZero(), at, remark.At)
		i.post(r.g.actor(remark.By), remark.Body, at)
	}
	if s.Closed {
		i.shut(by, "completed", closer{}, at)
	}
	return i
}
