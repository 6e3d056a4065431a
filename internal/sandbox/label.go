package sandbox

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	defaultColor        = "ededed"
	maxLabelName        = 50
	maxLabelDescription = 100
)

type label struct {
	id                       int64
	repo                     *Repo
	name, color, description string
	deleted                  bool
	archived                 time.Time
}

// A Label is a label's definition.
type Label struct{ Name, Color, Description string }

// Labels returns the repository's labels, oldest first.
func (r *Repo) Labels() []Label {
	defer r.g.lock()()
	return each(r.labels, (*label).definition)
}

func (l *label) definition() Label { return Label{l.name, l.color, l.description} }

// CreateLabel defines a label, unless it exists.
func (r *Repo) CreateLabel(by, name string) {
	defer r.g.lock()()
	r.ensureLabel(r.g.actor(by), name)
}

// RenameLabel renames a label on every issue, with no event on any of them.
func (r *Repo) RenameLabel(by, from, to string) {
	defer r.g.lock()()
	l := r.mustLabel(from)
	l.redefine(r.g.actor(by), Label{to, l.color, l.description})
}

// DeleteLabel takes a label off every issue, with no event on any of them.
func (r *Repo) DeleteLabel(by, name string) {
	defer r.g.lock()()
	r.mustLabel(name).delete(r.g.actor(by))
}

// ArchiveLabel keeps a label from being added over the API.
func (r *Repo) ArchiveLabel(name string) {
	defer r.g.lock()()
	r.mustLabel(name).archived = r.g.now()
}

func (l *label) isArchived() bool { return l != nil && !l.archived.IsZero() }

func (r *Repo) label(name string) *label {
	l, _ := find(r.labels, func(l *label) bool { return strings.EqualFold(l.name, name) })
	return l
}

func (r *Repo) mustLabel(name string) *label {
	l := r.label(name)
	if l == nil {
		panic("sandbox: " + r.fullName() + " has no label " + name)
	}
	return l
}

func (r *Repo) newLabel(name, color, description string) *label {
	l := &label{id: r.g.nextID(), repo: r, name: name, color: color, description: description}
	r.labels = append(r.labels, l)
	return l
}

func (r *Repo) ensureLabel(by actor, name string) *label {
	l := r.label(name)
	if l == nil {
		l = r.newLabel(name, defaultColor, "")
		l.announce("created", by, nil)
	}
	return l
}

func (l *label) redefine(by actor, to Label) {
	changes := obj{}
	for field, pair := range map[string][2]string{"name": {l.name, to.Name}, "color": {l.color, to.Color}, "description": {l.description, to.Description}} {
		if pair[0] != pair[1] {
			changes[field] = obj{"from": pair[0]}
		}
	}
	l.name, l.color, l.description = to.Name, to.Color, to.Description
	l.announce("edited", by, obj{"changes": changes})
}

func (l *label) delete(by actor) {
	l.deleted, l.repo.labels = true, without(l.repo.labels, l)
	l.announce("deleted", by, nil)
}

func (l *label) announce(action string, by actor, more obj) {
	l.repo.emit("label", action, by.account, func() obj { return obj{"label": l.json()}.with(more) })
}

func (l *label) json() obj {
	return obj{"id": l.id, "node_id": nodeID("LA", l.id), "url": l.repo.apiURL() + "/labels/" + url.PathEscape(l.name),
		"name": l.name, "color": l.color, "description": orNull(l.description), "default": false, "archived_at": stamp(l.archived), "archived_by": nil}
}

func (s *issueState) liveLabels() []*label {
	return filter(s.labels, func(l *label) bool { return !l.deleted })
}

// Labels returns the names of the issue's labels, sorted.
func (i *Issue) Labels() []string {
	defer i.g.lock()()
	s := i.states.latest()
	return slices.Sorted(slices.Values(each(s.liveLabels(), func(l *label) string { return l.name })))
}

// HasLabel reports whether the issue has a label, in any letter case.
func (i *Issue) HasLabel(name string) bool {
	defer i.g.lock()()
	s := i.states.latest()
	return s.hasLabel(name)
}

// Label adds labels, and creates those that do not exist.
func (i *Issue) Label(by string, names ...string) {
	defer i.g.lock()()
	i.addLabels(i.g.actor(by), names)
}

// Unlabel removes a label, if the issue has it.
func (i *Issue) Unlabel(by, name string) {
	defer i.g.lock()()
	i.removeLabel(i.g.actor(by), i.repo.label(name))
}

func (i *Issue) addLabels(by actor, names []string) {
	for _, name := range names {
		if l := i.repo.ensureLabel(by, name); i.attach(by, l, i.g.clock.Now()) {
			i.announce("labeled", by, obj{"label": l.json()})
		}
	}
}

func (i *Issue) attach(by actor, l *label, at time.Time) bool {
	if slices.Contains(i.states.latest().labels, l) {
		return false
	}
	i.change(at, func(s *issueState) { s.labels = append(slices.Clip(s.labels), l) })
	i.logAt(at, "labeled", by, l.eventJSON())
	return true
}

func (l *label) eventJSON() obj { return obj{"label": obj{"name": l.name, "color": l.color}} }

func (i *Issue) removeLabel(by actor, l *label) bool {
	if !slices.Contains(i.states.latest().labels, l) {
		return false
	}
	i.change(i.g.clock.Now(), func(s *issueState) { s.labels = without(s.labels, l) })
	i.log("unlabeled", by, l.eventJSON())
	i.announce("unlabeled", by, obj{"label": l.json()})
	return true
}

func (i *Issue) setLabels(by actor, names []string) {
	s, wanted := i.states.latest(), each(names, i.repo.label)
	for _, l := range s.liveLabels() {
		if !slices.Contains(wanted, l) {
			i.removeLabel(by, l)
		}
	}
	i.addLabels(by, names)
}

// labelNames is a list of names or of {"name": …}, bare or under "labels".
type labelNames []string

func (names *labelNames) UnmarshalJSON(data []byte) error {
	var wrapped struct{ Labels json.RawMessage }
	if json.Unmarshal(data, &wrapped) == nil {
		data = wrapped.Labels
	}
	var objects []struct{ Name string }
	if json.Unmarshal(data, &objects) != nil {
		return json.Unmarshal(data, (*[]string)(names))
	}
	*names = each(objects, func(o struct{ Name string }) string { return o.Name })
	return nil
}

func (names labelNames) valid() bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxLabelName
	})
}

func (c *call) issueLabels() []*label {
	s, _ := c.issue.states.at(c.moment)
	return s.liveLabels()
}

func (c *call) listIssueLabels() reply { return paged(c, c.issueLabels(), (*label).json) }

// writeIssueLabels adds labels for a POST, and replaces them all for a PUT.
func (c *call) writeIssueLabels() reply {
	var names labelNames
	switch {
	case !c.decode(&names):
		return unreadable
	case !names.valid(), slices.ContainsFunc(each(names, c.repo.label), (*label).isArchived):
		return invalid("Label", "name", "invalid")
	}
	choose(c.method == "PUT", c.issue.setLabels, c.issue.addLabels)(c.auth.actor(), names)
	return ok(each(c.issueLabels(), (*label).json))
}

func (c *call) removeIssueLabel() reply {
	if !c.issue.removeLabel(c.auth.actor(), c.repo.label(c.params["name"])) {
		return refuse(404, "Label does not exist")
	}
	return ok(each(c.issueLabels(), (*label).json))
}

func (c *call) listLabels() reply {
	byName := func(a, b *label) int { return cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) }
	return paged(c, slices.SortedFunc(slices.Values(c.repo.labels), byName), (*label).json)
}

func (c *call) withLabel(use func(*label) reply) reply {
	if l := c.repo.label(c.params["name"]); l != nil {
		return use(l)
	}
	return notFound
}

func (c *call) getLabel() reply { return c.withLabel(func(l *label) reply { return ok(l.json()) }) }

var hexColor = regexp.MustCompile(`^[0-9a-fA-F]{6}$`)

// checkLabel refuses a definition that is invalid or that is not l's to take.
func (c *call) checkLabel(def Label, l *label) (refusal reply, refused bool) {
	switch other := c.repo.label(def.Name); {
	case !labelNames{def.Name}.valid():
		return invalid("Label", "name", "invalid"), true
	case other != nil && other != l:
		return invalid("Label", "name", "already_exists"), true
	case !hexColor.MatchString(def.Color):
		return invalid("Label", "color", "invalid"), true
	}
	return invalid("Label", "description", "invalid"), utf8.RuneCountInString(def.Description) > maxLabelDescription
}

func (c *call) createLabel() reply {
	def := Label{Color: defaultColor}
	if !c.decode(&def) {
		return unreadable
	}
	if refusal, refused := c.checkLabel(def, nil); refused {
		return refusal
	}
	l := c.repo.newLabel(def.Name, def.Color, def.Description)
	l.announce("created", c.auth.actor(), nil)
	return created(l.json())
}

func (c *call) updateLabel() reply {
	return c.withLabel(func(l *label) reply {
		form := struct {
			Label
			NewName  string `json:"new_name"`
			Archived *bool
		}{Label: l.definition()}
		if !c.decode(&form) {
			return unreadable
		}
		form.Name = cmp.Or(form.NewName, form.Name)
		if refusal, refused := c.checkLabel(form.Label, l); refused {
			return refusal
		}
		if form.Archived != nil {
			l.archived = choose(*form.Archived, c.g.now(), time.Time{})
		}
		l.redefine(c.auth.actor(), form.Label)
		return ok(l.json())
	})
}

func (c *call) deleteLabel() reply {
	return c.withLabel(func(l *label) reply {
		l.delete(c.auth.actor())
		return noContent
	})
}
