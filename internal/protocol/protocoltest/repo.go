// Package protocoltest plays one repository through the rules, in memory, for tests.
package protocoltest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Repo is a repository's issues and the time. Unless Policy says otherwise, ada is
// its founder, atlas its CoS, "stranger" nobody, and any other login a builder.
type Repo struct {
	Policy protocol.Policy
	Now    time.Time
	Tasks  map[protocol.Key]protocol.Task
	// Receipts holds all that Heed has said on each issue.
	Receipts map[int][]protocol.Receipt
	// Watch, if set, sees every ruling.
	Watch func(before protocol.Task, act protocol.Act, s protocol.Surroundings, ruling protocol.Ruling)

	acts int
}

// New returns a repository with no issues.
func New() *Repo {
	policy := protocol.DefaultPolicy()
	policy.Roles = protocol.Roles{Founders: []string{"ada"}, CoS: []string{"atlas"}}
	return &Repo{
		Policy: policy, Now: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC),
		Tasks: map[protocol.Key]protocol.Task{}, Receipts: map[int][]protocol.Receipt{},
	}
}

// Key is the key of an issue here.
func Key(n int) protocol.Key { return protocol.Key{Repo: 1, Number: n} }

// Person is what GitHub says of a login.
func Person(login string) protocol.Person {
	who := protocol.Person{Account: protocol.Account{Login: login, Bot: strings.HasSuffix(login, "[bot]")}}
	if login != "stranger" && login != "" && !who.Bot {
		who.Permission = protocol.Write
	}
	return who
}

// Task is an issue as the rules know it.
func (r *Repo) Task(n int) protocol.Task { return r.Tasks[Key(n)] }

// Surroundings is what is loaded to rule on an issue, and no more.
func (r *Repo) Surroundings(n int) protocol.Surroundings {
	s := protocol.Surroundings{
		Repo:   protocol.Repo{ID: 1, Owner: "acme", Name: "shop", URL: "https://github.com/acme/shop"},
		Policy: r.Policy, Peers: map[protocol.Key]protocol.Task{}, Graph: map[protocol.Key][]protocol.Key{},
	}
	for _, key := range r.Task(n).Watches(s) {
		if peer, read := r.Tasks[key]; read {
			s.Peers[key] = peer
		}
	}
	for _, t := range r.All() {
		if goal, _ := t.Goal(s); t.Reserves() || goal == Key(n) {
			s.Lanes = append(s.Lanes, t)
		}
		if t.Switch != nil {
			s.Switches = append(s.Switches, *t.Switch)
		}
		s.Graph[t.Key] = t.Dependencies(s)
	}
	return s
}

// Everything is the surroundings with every issue at hand, as for a check or the digest.
func (r *Repo) Everything() protocol.Surroundings {
	s := r.Surroundings(0)
	s.Peers = maps.Clone(r.Tasks)
	return s
}

// All lists the issues by number.
func (r *Repo) All() []protocol.Task {
	return slices.SortedFunc(maps.Values(r.Tasks), func(a, b protocol.Task) int { return a.Key.Number - b.Key.Number })
}

// Rule rules on an act, and then reviews the issues that it may have changed.
func (r *Repo) Rule(n int, act protocol.Act) protocol.Ruling {
	before, s := r.Task(n), r.Surroundings(n)
	before.Key = Key(n)
	ruling := protocol.Decide(before, act, s, r.Now)
	if r.Watch != nil {
		r.Watch(before, act, s, ruling)
	}
	r.Tasks[Key(n)], r.Receipts[n] = ruling.Task, append(r.Receipts[n], ruling.Receipts...)
	if len(ruling.Entries) == 0 {
		return ruling
	}
	goal, _ := ruling.Task.Goal(s)
	switched := !reflect.DeepEqual(before.Switch, ruling.Task.Switch)
	for _, t := range r.All() {
		if t.Key == Key(n) || t.Key == goal || switched || slices.Contains(t.Watches(s), Key(n)) {
			r.Rule(t.Key.Number, protocol.Review{})
		}
	}
	return ruling
}

// Event is the next entry of a timeline, a minute on.
func (r *Repo) Event() protocol.Event {
	r.acts, r.Now = r.acts+1, r.Now.Add(time.Minute)
	return protocol.Event{ID: fmt.Sprintf("e%d", r.acts), At: r.Now}
}

// Comment is a new comment, not yet ruled on.
func (r *Repo) Comment(login, body string) protocol.Comment {
	at := r.Event().At
	return withText(protocol.Comment{ID: protocol.CommentID(1000 + r.acts), Author: Person(login), Posted: at, Updated: at, Original: true}, body)
}

// Rewrite is a later version of a comment, not yet ruled on.
func (r *Repo) Rewrite(c protocol.Comment, body string) protocol.Comment {
	c.Updated, c.Original = r.Event().At, false
	return withText(c, body)
}

func withText(c protocol.Comment, body string) protocol.Comment {
	c.Digest, c.Body, c.Named = fmt.Sprintf("%.6x", sha256.Sum256([]byte(body))), record.Parse(body), nil
	for _, name := range c.Names() {
		c.Named = append(c.Named, Person(name))
	}
	return c
}

// Say posts a comment.
func (r *Repo) Say(n int, login, body string) protocol.Ruling {
	return r.Rule(n, r.Comment(login, body))
}

// Edit sets an issue's text, and opens the issue if it is new.
func (r *Repo) Edit(n int, login, title, body string) protocol.Ruling {
	return r.Rule(n, protocol.Edit{At: r.Event().At, By: Person(login), Title: title, Text: record.ParseDefinition(title, body)})
}

// Label puts a label on, or takes it off.
func (r *Repo) Label(n int, login, name string, added bool) protocol.Ruling {
	return r.Rule(n, protocol.Labeled{Event: r.Event(), By: Person(login), Name: name, Added: added})
}

// Wait lets time pass on every issue.
func (r *Repo) Wait(d time.Duration) {
	r.Now = r.Now.Add(d)
	for _, t := range r.All() {
		r.Rule(t.Key.Number, protocol.Tick{})
	}
}

// Approve opens an issue with some labels, and takes it to APPROVED.
func (r *Repo) Approve(n int, title, body string, labels ...string) {
	r.Edit(n, "ada", title, body)
	for _, name := range append(labels, "state:proposed") {
		r.Label(n, "ada", name, true)
	}
	r.Say(n, "skeptic", "## Skeptic Review\n\n**Verdict:** pass")
	r.Say(n, "ada", "From: founder\n\n/heed move approved")
}

// Dispatch is the text of a complete Dispatch.
func Dispatch(to, surface, effects string) string {
	return fmt.Sprintf("## Dispatch\n\n**To:** %s\n**Outcome:** The criteria hold.\n**Surface:** %s\n**Effects:** %s\n"+
		"**Evidence required:** a green test run\n**Stop when:** the pull request is open\n", to, surface, effects)
}

// Ack is the text of a complete Ack.
func Ack(generation int) string {
	return fmt.Sprintf("## Ack\n\n**Generation:** %d\n**First action:** Read the code.\n", generation)
}
