package github

import (
	"cmp"
	"encoding/json"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"heed/internal/protocol"
)

// This file holds the parts of GitHub's JSON that Heed reads.

const (
	botSuffix = "[bot]"
	// copilot is the coding agent's login on threads. Elsewhere GitHub names it after its App.
	copilot    = "Copilot"
	copilotApp = "copilot-swe-agent" + botSuffix
)

// AccountOf is the account with a login and a type, as REST and webhooks give them.
func AccountOf(login, kind string) protocol.Account {
	if login == copilotApp {
		return protocol.Account{Login: copilot, Bot: true}
	}
	return protocol.Account{Login: login, Bot: kind == "Bot" || strings.HasSuffix(login, botSuffix)}
}

type userJSON struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (u userJSON) domain() protocol.Account { return AccountOf(u.Login, u.Type) }

type repoJSON struct {
	ID            protocol.RepoID `json:"id"`
	Owner         userJSON        `json:"owner"`
	Name          string          `json:"name"`
	URL           string          `json:"html_url"`
	DefaultBranch string          `json:"default_branch"`
	Private       bool            `json:"private"`
	Archived      bool            `json:"archived"`
}

func (r repoJSON) domain(installation int64) protocol.Repo {
	return protocol.Repo{
		ID: r.ID, Installation: installation, Owner: r.Owner.Login, Name: r.Name, URL: r.URL,
		DefaultBranch: r.DefaultBranch, Private: r.Private, Archived: r.Archived,
	}
}

type labelJSON struct {
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

func (l labelJSON) name() string { return l.Name }

// carriedJSON is the name of an issue's label, which GitHub describes as an object or a bare string.
type carriedJSON string

func (c *carriedJSON) UnmarshalJSON(label []byte) error {
	*c = carriedJSON(cmp.Or(gjson.ParseBytes(label).Str, gjson.GetBytes(label, "name").Str))
	return nil
}

func (c carriedJSON) name() string { return string(c) }

type issueJSON struct {
	ID           int64         `json:"id"`
	Number       int           `json:"number"`
	Title        string        `json:"title"`
	Body         string        `json:"body"`
	User         userJSON      `json:"user"`
	Labels       []carriedJSON `json:"labels"`
	Assignee     *userJSON     `json:"assignee"`
	Assignees    []userJSON    `json:"assignees"`
	State        string        `json:"state"`
	StateReason  string        `json:"state_reason"`
	Locked       bool          `json:"locked"`
	Pull         *struct{}     `json:"pull_request"`
	Comments     int           `json:"comments"`
	ParentURL    string        `json:"parent_issue_url"`
	Created      time.Time     `json:"created_at"`
	Updated      time.Time     `json:"updated_at"`
	Dependencies struct {
		Blockers int `json:"total_blocked_by"`
	} `json:"issue_dependencies_summary"`
}

func (i issueJSON) domain(repo protocol.RepoID) protocol.Issue {
	closed := i.State == "closed"
	if i.Assignees == nil && i.Assignee != nil {
		i.Assignees = []userJSON{*i.Assignee}
	}
	return protocol.Issue{
		Key: protocol.Key{Repo: repo, Number: i.Number}, ID: i.ID, Title: i.Title, Body: i.Body,
		Author: i.User.domain(), Labels: each(i.Labels, carriedJSON.name), Assignees: each(i.Assignees, userJSON.domain),
		Closed: closed, NotPlanned: closed && notPlanned(i.StateReason), Locked: i.Locked, Pull: i.Pull != nil,
		Comments: i.Comments, Blockers: i.Dependencies.Blockers, HasParent: i.ParentURL != "",
		Created: i.Created, Updated: i.Updated,
	}
}

// notPlanned counts a duplicate too: its work was not done here.
func notPlanned(reason string) bool { return reason == "not_planned" || reason == "duplicate" }

type postJSON struct {
	ID       protocol.CommentID `json:"id"`
	User     userJSON           `json:"user"`
	Body     string             `json:"body"`
	Created  time.Time          `json:"created_at"`
	Updated  time.Time          `json:"updated_at"`
	IssueURL string             `json:"issue_url"`
	URL      string             `json:"html_url"`
}

func (p postJSON) domain() protocol.Post {
	return protocol.Post{ID: p.ID, Author: p.User.domain(), Body: p.Body, Posted: p.Created, Updated: p.Updated}
}

func (p postJSON) placed() ThreadPost {
	n, _ := strconv.Atoi(path.Base(p.IssueURL))
	return ThreadPost{Number: n, Post: p.domain(), Pull: path.Base(path.Dir(p.URL)) == "pull"}
}

type eventJSON struct {
	ID          json.Number               `json:"id"`
	Event       string                    `json:"event"`
	Actor       userJSON                  `json:"actor"`
	Created     time.Time                 `json:"created_at"`
	Label       labelJSON                 `json:"label"`
	Assignee    userJSON                  `json:"assignee"`
	Assigner    userJSON                  `json:"assigner"`
	StateReason string                    `json:"state_reason"`
	Commit      string                    `json:"commit_id"`
	Rename      struct{ From, To string } `json:"rename"`
	// A comment has these.
	User    userJSON  `json:"user"`
	Body    string    `json:"body"`
	Updated time.Time `json:"updated_at"`
	// A cross-reference has this.
	Source struct {
		Issue struct {
			Pull struct {
				Merged time.Time `json:"merged_at"`
			} `json:"pull_request"`
		}
	} `json:"source"`
	// The repository's list of events has this.
	Issue struct {
		Number int       `json:"number"`
		Pull   *struct{} `json:"pull_request"`
	} `json:"issue"`
}

func (e eventJSON) domain() Event {
	event := Event{ID: e.ID.String(), Kind: Kind(e.Event), At: e.Created, Actor: e.Actor.domain(), Commit: e.Commit}
	switch event.Kind {
	case Commented:
		id, _ := e.ID.Int64()
		event.Post = new(postJSON{ID: protocol.CommentID(id), User: e.User, Body: e.Body, Created: e.Created, Updated: e.Updated}.domain())
		event.Actor = event.Post.Author
	case Labeled, Unlabeled:
		event.Label = e.Label.Name
	case Assigned, Unassigned:
		event.Assignee = e.Assignee.domain()
		if e.Assigner.Login != "" { // where there is an assigner, the actor is the assignee
			event.Actor = e.Assigner.domain()
		}
	case Closed:
		event.NotPlanned = notPlanned(e.StateReason)
	case Renamed:
		event.RenamedFrom, event.RenamedTo = e.Rename.From, e.Rename.To
	case "blocked_by_added", "blocked_by_removed", "parent_issue_added", "parent_issue_removed", "sub_issue_added", "sub_issue_removed":
		event.Kind = Related
	case Reopened, Transferred, Referenced, CommentDeleted:
	default:
		event.Kind, event.Merged = Other, e.Source.Issue.Pull.Merged
	}
	return event
}

// actorJSON is an account in GraphQL, which leaves the suffix off an App's login.
type actorJSON struct {
	Login string `json:"login"`
	Type  string `json:"__typename"`
}

func (a actorJSON) domain() protocol.Account {
	if a.Type == "Bot" && !strings.HasSuffix(a.Login, botSuffix) && a.Login != copilot {
		a.Login += botSuffix
	}
	return AccountOf(a.Login, a.Type)
}
