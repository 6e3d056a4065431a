package intake

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"heed/internal/github"
	"heed/internal/protocol"
)

// payload is a webhook's top level. Decoding all of one takes twenty times as long as picking its fields.
type payload map[string]gjson.Result

// parse makes no copy of body, which must never change again.
func parse(body []byte) payload {
	p := make(payload, 8)
	gjson.Parse(unsafe.String(unsafe.SliceData(body), len(body))).ForEach(func(name, value gjson.Result) bool {
		p[name.Str] = value
		return true
	})
	return p
}

func (p payload) action() string { return p["action"].Str }

func (p payload) installation() int64 { return p["installation"].Get("id").Int() }

func (p payload) repo() protocol.RepoID { return protocol.RepoID(p["repository"].Get("id").Int()) }

// key is the issue or pull request in a field.
func (p payload) key(field string) protocol.Key {
	return protocol.Key{Repo: p.repo(), Number: int(p[field].Get("number").Int())}
}

// related is an issue that a relation names. It may lie in a repository with a field of its own.
func (p payload) related(field string) protocol.Key {
	key := p.key(field)
	key.Repo = cmp.Or(protocol.RepoID(p[field+"_repo"].Get("id").Int()), key.Repo)
	return key
}

func account(user gjson.Result) protocol.Account {
	return github.AccountOf(user.Get("login").Str, user.Get("type").Str)
}

func instant(value gjson.Result) time.Time { return value.Time().UTC() }

func post(comment gjson.Result) *protocol.Post {
	var p protocol.Post
	comment.ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "id":
			p.ID = protocol.CommentID(value.Int())
		case "user":
			p.Author = account(value)
		case "body":
			p.Body = value.Str
		case "created_at":
			p.Posted = instant(value)
		case "updated_at":
			p.Updated = instant(value)
		}
		return true
	})
	return &p
}

// issue is what an edit left, and when.
func issue(value gjson.Result) *protocol.Issue {
	return &protocol.Issue{Title: value.Get("title").Str, Body: value.Get("body").Str, Updated: instant(value.Get("updated_at"))}
}

// pushedAt is the time of a push, which its payload alone gives in Unix seconds. A redelivery may come days later.
func pushedAt(repository gjson.Result, otherwise time.Time) time.Time {
	if at := repository.Get("pushed_at"); at.Type == gjson.Number {
		return time.Unix(at.Int(), 0).UTC()
	}
	return otherwise
}
