package view

import (
	"cmp"
	"fmt"
	"slices"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Context is where something is shown.
type Context struct {
	protocol.Surroundings
	// Managers are the admins and maintainers. They stand in where no CoS or founder is configured.
	Managers []string
}

// scene is a task in its context, and the entry in hand if there is one.
type scene struct {
	Context
	task  protocol.Task
	entry protocol.Entry
}

// Action is who does what next.
type Action struct {
	Role protocol.Role `json:"role,omitempty"`
	Who  Text          `json:"who"`
	// Do is an imperative sentence, without its capital or full stop.
	Do Text `json:"do"`
	// Paste is the comment that does it. Capitals and <angle brackets> in it are to be filled in.
	Paste string `json:"paste,omitempty"`
	// Hint explains the choices in Paste.
	Hint Text `json:"hint,omitempty"`
}

// Text is the action as one sentence.
func (a Action) Text() Text { return when(len(a.Do) > 0, "{}: {}.", a.Who, a.Do) }

func (a Action) quiet() Action {
	a.Who = a.Who.Quiet()
	return a
}

// ask gives an action to whoever holds a role.
func (s scene) ask(role protocol.Role, paste string, do Text) Action {
	return s.askOf(protocol.Actor{Role: role}, paste, do)
}

// askOf gives an action to a speaker, or with no login, to their role.
func (s scene) askOf(who protocol.Actor, paste string, do Text) Action {
	if from := s.signature(who); from != "" && paste != "" {
		paste = "From: " + from + "\n\n" + paste
	}
	return Action{Role: who.Role, Who: s.call(who), Do: do, Paste: paste}
}

// askAuthor gives an action to whoever wrote the act in hand.
func (s scene) askAuthor(paste string, do Text) Action {
	if s.entry.By.Login == "" {
		return Action{Who: say("the author"), Do: do, Paste: paste}
	}
	return s.askOf(s.entry.By, paste, do)
}

func (s scene) builder() protocol.Actor {
	builder := s.task.Builder
	builder.Role = protocol.Builder
	return builder
}

// holders lists who is called for a role.
func (c Context) holders(role protocol.Role) []string {
	configured := c.Policy.Holders(role)
	switch {
	case role != protocol.CoS && role != protocol.Founder:
		return nil
	case len(configured) > 0:
		return configured
	case len(c.Managers) > 0:
		return c.Managers
	}
	return c.Policy.Holders(protocol.Founder)
}

// signature is the From line without which a shared login's act would be a builder's.
func (c Context) signature(who protocol.Actor) string {
	if who.Login != "" {
		if who.Name == string(protocol.Builder) {
			return ""
		}
		return who.Name
	}
	holders := c.holders(who.Role)
	if len(holders) == 0 || slices.ContainsFunc(holders, func(login string) bool { return !c.Policy.Shared(login) }) {
		return ""
	}
	for _, agent := range c.Policy.Agents {
		if agent.Role == who.Role {
			return agent.Name
		}
	}
	if who.Role == protocol.CoS && len(c.Policy.Agents) == 0 && len(c.Policy.Roles.CoS) > 0 {
		return string(protocol.CoS)
	}
	return string(protocol.Founder)
}

var roleNames = map[protocol.Role]string{protocol.Founder: "a founder", protocol.CoS: "the CoS", protocol.Builder: "the builder"}

var roleTags = map[protocol.Role]string{protocol.Founder: "founder", protocol.CoS: "CoS"}

// mostCalled keeps a repository with fifty admins from hearing of every halt.
const mostCalled = 8

// call mentions a speaker, or with no login, whoever holds their role.
func (c Context) call(who protocol.Actor) Text {
	mention := func(login string) Text { return Text{{Kind: Mention, Text: login}} }
	if who.Login != "" {
		return join(" ", mention(who.Login), when(who.Called() != who.Login, "({})", name(who)))
	}
	holders := c.holders(who.Role)
	if len(holders) == 0 {
		return say("{}", cmp.Or(roleNames[who.Role], "anyone with a role"))
	}
	return say("{} ({})", join(", ", each(holders[:min(len(holders), mostCalled)], mention)...), roleTags[who.Role])
}

// name speaks of someone without calling them.
func name(who protocol.Actor) Text {
	if who.Login == "" {
		return say("{}", cmp.Or(roleNames[who.Role], "someone"))
	}
	return Text{{Kind: Name, Text: who.Called()}}
}

func by(who protocol.Actor) Text { return when(who.Login != "", " by {}", name(who)) }

// Ref is an issue. All but Name is empty for one that may not be named here.
type Ref struct {
	// Name is "#42", or "owner/repo#42" in another repository.
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	State string `json:"state,omitempty"`
	URL   string `json:"url,omitempty"`
}

// Text is the name, as a link.
func (r Ref) Text() Text { return link(r.Name, r.URL) }

func (c Context) ref(key protocol.Key) Ref {
	if moved, ok := c.Moves[key]; ok {
		key = moved
	}
	repo, _ := c.RepoOf(key.Repo)
	if !c.MayQuote(key.Repo) {
		return Ref{Name: "an issue in another repository"}
	}
	peer := c.Peers[key]
	ref := Ref{Name: fmt.Sprintf("#%d", key.Number), Title: peer.Title, State: string(peer.State), URL: fmt.Sprintf("%s/issues/%d", repo.URL, key.Number)}
	if repo.ID != c.Repo.ID {
		ref.Name = repo.FullName() + ref.Name
	}
	return ref
}

// url leads to an act: its comment, or else the task.
func (s scene) url(source protocol.Source) string {
	thread := s.ref(cmp.Or(source.Origin, s.task.Key)).URL
	if thread == "" || source.Comment == 0 {
		return s.ref(s.task.Key).URL
	}
	return fmt.Sprintf("%s#issuecomment-%d", thread, source.Comment)
}

// stamp is an act's time, as a link to its comment if it has one.
func (s scene) stamp(source protocol.Source) Text {
	if source.Comment == 0 {
		return say("{}", clock(source.At))
	}
	return link(clock(source.At), s.url(source))
}

// private reports whether an act stands in a repository whose words may not be shown here.
func (s scene) private(source protocol.Source) bool {
	return source.Origin != protocol.Key{} && !s.MayQuote(source.Origin.Repo)
}

func (c Context) label(label protocol.Label) Text { return say("`{}`", c.Policy.Spec(label).Name) }

// title is a record's name, as people write it.
func title(kind record.Kind) string { return record.SpecOf(kind).Title }

// fields is what a template is filled with.
type fields = map[record.Field]string

func labels(list []record.Field) string { return and(each(list, record.Field.Label)) }

func moveTo(state protocol.State) string { return "/heed move " + state.String() }
