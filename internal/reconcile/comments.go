package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/secret"
	"heed/internal/store"
)

// version is one text that a comment has had, and how Heed came by it.
type version struct {
	post protocol.Post
	// editor is set where a webhook said who wrote this text by editing.
	editor protocol.Account
	// hearsay says that the text was seen only as it went: replaced or deleted. Only its halts count.
	hearsay   bool
	delivered bool
	relay     *protocol.Relay
	// seen is the id of its observation, which orders acts within one of GitHub's seconds.
	seen int64
	// cachedRoles lets a role be an hour old, where only a halt or a report depends on it.
	cachedRoles bool
}

func (v version) original() bool {
	return v.post.Unedited() && v.editor == protocol.Account{} && !v.hearsay
}

func versionsOf(o store.Observation) []version {
	v := version{post: *o.Post, editor: o.By, hearsay: o.Kind == store.SawCommentDeleted, delivered: o.Delivered, relay: o.Relay, seen: o.ID}
	if o.Before == nil || o.Before.Body == v.post.Body {
		return []version{v}
	}
	before := version{post: v.post, hearsay: true, delivered: o.Delivered, seen: o.ID}
	before.post.Body, before.post.Updated = o.Before.Body, v.post.Posted
	return []version{before, v}
}

// ruled reports whether the version can be passed over without a look at its author or its text.
func (p *pass) ruled(v version) bool {
	task := p.thread.Task
	if task.Memory.KnowsComment(protocol.Comment{ID: v.post.ID, Digest: mark.Sum(v.post.Body), Relay: v.relay}) {
		return true
	}
	// Only a payload can bring news from below the floor, and none from before an adoption.
	written := v.post.Written()
	return !written.After(task.Memory.Floor) && (!v.delivered && v.relay == nil || !written.After(task.Adopted))
}

// unread stands for the words of someone without a role, which Heed does not parse.
var unread = record.Comment{Unreadable: "its author has no role"}

// comment reads a version for the rules.
func (p *pass) comment(ctx context.Context, v version) (protocol.Comment, error) {
	c := protocol.Comment{
		ID: v.post.ID, Author: protocol.Person{Account: v.post.Author}, Posted: v.post.Posted, Updated: v.post.Updated,
		Original: v.original(), Digest: mark.Sum(v.post.Body), Early: v.hearsay, Relay: v.relay,
	}
	everyday := record.Everyday(v.post.Body)
	writer, err := p.person(ctx, cmp.Or(v.editor, v.post.Author), v.cachedRoles || everyday)
	if err != nil {
		return c, err
	}
	if writer.Account == v.post.Author {
		c.Author = writer
	} else {
		c.Editor = &writer
	}
	switch {
	case everyday:
		return c, nil
	case p.repo.Policy.RoleOf(writer) == protocol.Nobody && !p.builds(writer.Account):
		c.Body = unread
		return c, nil
	}
	var clean string
	clean, c.Secrets = secret.Redact(v.post.Body)
	c.Body = record.Parse(clean)
	if v.relay != nil && v.relay.Command == "" && v.relay.Record >= len(c.Body.Records) {
		return protocol.Comment{}, nil // An upgrade has changed how it reads.
	}
	if !v.cachedRoles {
		c.Named, err = p.named(ctx, c.Names())
	}
	return c, err
}

func (p *pass) builds(account protocol.Account) bool {
	return slices.Contains(p.assignees, account) || strings.EqualFold(p.thread.Task.Builder.Login, account.Login) && account.Login != ""
}

// person looks an account's access up. Where an old answer will do, so does knowing that it builds the task.
func (p *pass) person(ctx context.Context, account protocol.Account, cached bool) (protocol.Person, error) {
	if account.Login == "" {
		return protocol.Person{}, nil
	}
	teams := p.repo.Policy.Teams()
	if cached {
		who, known := p.client.KnownPerson(p.repo.Repo, account, teams)
		if !known {
			who = protocol.Person{Account: account}
		}
		// Someone who had no role may have been given one since.
		if role := p.repo.Policy.RoleOf(who); role != protocol.Nobody && (known || len(teams) == 0) || p.builds(account) {
			return who, nil
		}
	}
	return p.client.Person(ctx, p.repo.Repo, account, teams)
}

// named looks up the logins that a comment gives work to.
func (p *pass) named(ctx context.Context, names []string) ([]protocol.Person, error) {
	const mostNames = 5
	var people []protocol.Person
	for _, name := range names[:min(len(names), mostNames)] {
		if _, agent := p.repo.Policy.AgentNamed(name); agent || strings.EqualFold(name, string(protocol.CoS)) || strings.ContainsAny(name, " /") {
			continue
		}
		account, err := p.client.Account(ctx, name)
		if errors.Is(err, github.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		who, err := p.person(ctx, account, false)
		if err != nil {
			return nil, err
		}
		people = append(people, who)
	}
	return people, nil
}

// remark is an everyday comment as an act.
func (p *pass) remark(ctx context.Context, r store.Remark) (step, error) {
	comment, err := p.comment(ctx, version{post: protocol.Post{ID: r.Comment, Author: r.By, Posted: r.At, Updated: r.At}})
	return step{at: r.At, act: comment}, err
}
