package sandbox

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxBodyBytes   = 262144
	maxTitle       = 256
	maxIssueOffset = 10000 // past this, only cursors work
)

// visible reports whether a list may show the thread to the caller.
func (c *call) visible(i *Issue) bool {
	_, exists := i.states.at(c.moment)
	return exists && !i.gone() && c.auth.may(i.repo, permission{i.permission(), "read"})
}

func (c *call) issueJSON(i *Issue) obj {
	s, _ := i.states.at(c.moment)
	return i.json(c.moment).with(obj{"closed_by": c.g.userJSON(s.closedBy)})
}

// A place is an issue's position in a sorted list, and so a cursor.
type place struct{ key, number int64 }

func (c *call) listIssues() reply {
	since, valid := c.since()
	if !valid {
		return invalid("Issue", "since", "invalid")
	}
	state := cmp.Or(c.query.Get("state"), "open")
	labels := strings.FieldsFunc(c.query.Get("labels"), func(r rune) bool { return r == ',' })
	creator, assignee := c.query.Get("creator"), c.query.Get("assignee")
	issues := filter(c.repo.issues, func(i *Issue) bool {
		s, _ := i.states.at(c.moment)
		return (state == "all" || state == s.name()) && s.updated.After(since) &&
			!slices.ContainsFunc(labels, func(name string) bool { return !s.hasLabel(strings.TrimSpace(name)) }) &&
			(creator == "" || strings.EqualFold(creator, i.author.login)) && s.assignedTo(assignee) && c.visible(i)
	})
	placeOf := c.issueOrder(cmp.Or(c.query.Get("direction"), "desc"))
	slices.SortFunc(issues, func(a, b *Issue) int { return placeOf(a).compare(placeOf(b)) })

	page, size := c.page()
	start := (page - 1) * size
	if cursor := c.query.Get("after"); cursor != "" {
		var after place
		text, _ := base64.RawURLEncoding.DecodeString(cursor)
		if _, err := fmt.Sscanf(string(text), "cursor:%d:%d", &after.key, &after.number); err != nil {
			return invalid("Issue", "after", "invalid")
		}
		issues, start = filter(issues, func(i *Issue) bool { return placeOf(i).compare(after) > 0 }), 0
	} else if start >= maxIssueOffset {
		return refuse(422, "Pagination with the page parameter is not supported for large datasets, please use cursor based pagination (after/before)")
	}
	shown := window(issues, start, size)
	if start+size < len(issues) {
		last := placeOf(shown[size-1])
		cursor := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "cursor:%d:%d", last.key, last.number))
		c.link("next", "page", itoa(page+1), "after", cursor)
	}
	return ok(each(shown, c.issueJSON))
}

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.key, q.key), cmp.Compare(p.number, q.number))
}

func (c *call) issueOrder(direction string) func(*Issue) place {
	sign, sort := choose[int64](direction == "asc", 1, -1), c.query.Get("sort")
	return func(i *Issue) place {
		s, _ := i.states.at(c.moment)
		key := i.created.Unix()
		switch sort {
		case "updated":
			key = s.updated.Unix()
		case "comments", "popularity":
			key = int64(s.comments)
		}
		return place{sign * key, sign * int64(i.Number)}
	}
}

func (s *issueState) assignedTo(login string) bool {
	switch login {
	case "":
		return true
	case "none", "*":
		return (len(s.assignees) == 0) == (login == "none")
	}
	return slices.ContainsFunc(s.assignees, func(a *account) bool { return strings.EqualFold(a.login, login) })
}

func (c *call) getIssue() reply { return ok(c.issueJSON(c.issue)) }

// An issueForm is what a caller may set. Nil fields stay as they are.
type issueForm struct {
	Title, Body, State *string
	Reason             string `json:"state_reason"`
	Labels             *labelNames
	Assignees          *[]string
}

func (c *call) readIssueForm() (form issueForm, refusal reply, refused bool) {
	switch {
	case !c.decode(&form):
		return form, unreadable, true
	case form.Title != nil && (strings.TrimSpace(*form.Title) == "" || utf8.RuneCountInString(*form.Title) > maxTitle):
		return form, invalid("Issue", "title", "invalid"), true
	case form.Body != nil && len(*form.Body) > maxBodyBytes:
		return form, tooLong("Issue"), true
	case form.State != nil && *form.State != "open" && *form.State != "closed":
		return form, invalid("Issue", "state", "invalid"), true
	case form.Labels != nil && !form.Labels.valid():
		return form, invalid("Label", "name", "invalid"), true
	case slices.ContainsFunc(valueOr(form.Assignees, nil), func(login string) bool { return c.g.accounts[strings.ToLower(login)] == nil }):
		return form, invalid("Issue", "assignees", "invalid"), true
	}
	if !c.holds(Triage) { // GitHub drops these silently
		form.Labels, form.Assignees = nil, nil
	}
	return form, reply{}, false
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

func (c *call) createIssue() reply {
	form, refusal, refused := c.readIssueForm()
	if refused {
		return refusal
	}
	if form.Title == nil {
		return invalid("Issue", "title", "missing_field")
	}
	i := c.repo.openIssue(c.auth.actor(), *form.Title, valueOr(form.Body, ""), valueOr(form.Labels, nil))
	i.setAssignees(c.auth.actor(), valueOr(form.Assignees, nil))
	return created(c.issueJSON(i))
}

func (c *call) updateIssue() reply {
	form, refusal, refused := c.readIssueForm()
	if refused {
		return refusal
	}
	i, by, old := c.issue, c.auth.actor(), c.issue.states.latest()
	if by.account != i.author.account && !c.holds(choose(form.Title == nil && form.Body == nil, Triage, Write)) {
		return lacksRole
	}
	i.edit(by, valueOr(form.Title, old.title), valueOr(form.Body, old.body))
	if form.Labels != nil {
		i.setLabels(by, *form.Labels)
	}
	if form.Assignees != nil {
		i.setAssignees(by, *form.Assignees)
	}
	switch valueOr(form.State, "") {
	case "open":
		i.reopen(by)
	case "closed":
		i.close(by, cmp.Or(form.Reason, "completed"), closer{})
	}
	return ok(c.issueJSON(i))
}

func (i *Issue) setAssignees(by actor, logins []string) {
	wanted := each(logins, func(login string) *account { return i.g.account(login, person) })
	for _, who := range slices.Concat(i.states.latest().assignees, wanted) {
		i.assign(by, who, slices.Contains(wanted, who))
	}
}
