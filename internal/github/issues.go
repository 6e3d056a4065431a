package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"time"

	"heed/internal/protocol"
)

// Kind is what a timeline entry is about.
type Kind string

// The kinds that Heed tells apart. Every other entry is Other.
const (
	Commented      Kind = "commented"
	CommentDeleted Kind = "comment_deleted"
	Labeled        Kind = "labeled"
	Unlabeled      Kind = "unlabeled"
	Assigned       Kind = "assigned"
	Unassigned     Kind = "unassigned"
	Closed         Kind = "closed"
	Reopened       Kind = "reopened"
	Renamed        Kind = "renamed"
	Transferred    Kind = "transferred"
	Referenced     Kind = "referenced"
	Related        Kind = "related" // its dependencies, its parent or its sub-issues changed
	Other          Kind = "other"
)

// Event is an entry of an issue's timeline. An entry of kind Other may have no ID and no time.
type Event struct {
	ID                     string
	Kind                   Kind
	At                     time.Time
	Actor                  protocol.Account
	Label                  string
	Assignee               protocol.Account
	NotPlanned             bool
	Commit                 string
	RenamedFrom, RenamedTo string
	// Merged is set where a pull request that has since been merged mentioned the issue.
	Merged time.Time
	// Post is set for Commented.
	Post *protocol.Post
}

// Issue reads an issue, or the thread of a pull request.
func (c *Client) Issue(ctx context.Context, repo protocol.Repo, number int) (protocol.Issue, error) {
	var issue issueJSON
	if _, err := c.get(ctx, at(repo, "/issues/%d", number), &issue); err != nil {
		return protocol.Issue{}, err
	}
	return issue.domain(repo.ID), nil
}

// IssuesWith lists the issues, without pull requests, that carry a label, oldest first.
// The state is "open", "closed" or "all". An empty label matches every issue.
func (c *Client) IssuesWith(ctx context.Context, repo protocol.Repo, label, state string) ([]protocol.Issue, error) {
	query := url.Values{"state": {state}, "sort": {"created"}, "direction": {"asc"}}
	if label != "" {
		query.Set("labels", label)
	}
	issues, err := list(ctx, c, at(repo, "/issues?%s&%s", query.Encode(), fullPage),
		func(i issueJSON) protocol.Issue { return i.domain(repo.ID) })
	return slices.DeleteFunc(issues, func(i protocol.Issue) bool { return i.Pull }), err
}

// Timeline reads a page, counted from 1, of [PageSize] entries, oldest first. No entry is left
// out, so positions can be counted. After a full page there is always more, if only an empty
// page: a cached page does not learn that another has come to follow it.
func (c *Client) Timeline(ctx context.Context, repo protocol.Repo, number, page int) (events []Event, more bool, err error) {
	var entries []eventJSON
	next, err := c.get(ctx, at(repo, "/issues/%d/timeline?%s&page=%d", number, fullPage, page), &entries)
	if err != nil {
		return nil, false, err
	}
	return each(entries, eventJSON.domain), next != "" || len(entries) == PageSize, nil
}

// Post reads one comment.
func (c *Client) Post(ctx context.Context, repo protocol.Repo, id protocol.CommentID) (protocol.Post, error) {
	var post postJSON
	_, err := c.get(ctx, at(repo, "/issues/comments/%d", id), &post)
	return post.domain(), err
}

// PostsSince lists a thread's comments that were posted or edited at since or later, oldest first.
// The zero time lists them all.
func (c *Client) PostsSince(ctx context.Context, repo protocol.Repo, number int, since time.Time) ([]protocol.Post, error) {
	address := at(repo, "/issues/%d/comments?%s", number, fullPage)
	if !since.IsZero() {
		address += "&since=" + stamp(since.Add(-time.Second)) // GitHub does not say whether since is inclusive
	}
	posts, err := list(ctx, c, address, postJSON.domain)
	return slices.DeleteFunc(posts, func(p protocol.Post) bool { return p.Updated.Before(since.Truncate(time.Second)) }), err
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Version is an issue's body as one edit left it.
type Version struct {
	Editor protocol.Account
	At     time.Time
	Body   string
	// Deleted says that someone removed this version's text from the history.
	Deleted bool
}

const versionsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    userContentEdits(first: 100, after: $after) {
      nodes { editedAt deletedAt diff editor { __typename login } }
      pageInfo { hasNextPage endCursor }
    }
  } }
}`

// BodyVersions lists the versions of an issue's body, oldest first, starting with the
// original. A body that was never edited has none.
func (c *Client) BodyVersions(ctx context.Context, repo protocol.Repo, number int) ([]Version, error) {
	var versions []Version
	for after, more := "", true; more; {
		var answer struct {
			Issue struct {
				UserContentEdits connection[struct {
					EditedAt  time.Time
					DeletedAt *time.Time
					Diff      string // the whole text, despite the name
					Editor    actorJSON
				}]
			}
		}
		if err := c.query(ctx, versionsQuery, repo, number, after, &answer); err != nil {
			return nil, err
		}
		edits := answer.Issue.UserContentEdits
		for _, edit := range edits.Nodes {
			versions = append(versions, Version{Editor: edit.Editor.domain(), At: edit.EditedAt, Body: edit.Diff, Deleted: edit.DeletedAt != nil})
		}
		after, more = edits.PageInfo.EndCursor, edits.PageInfo.HasNextPage
	}
	slices.Reverse(versions) // GitHub lists the newest first, but does not promise to
	slices.SortStableFunc(versions, func(a, b Version) int { return a.At.Compare(b.At) })
	return versions, nil
}

const closerQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { closer { __typename } } } }
  } }
}`

// ClosedByMerge reports whether a pull request or a commit closed the issue, the last time it was closed.
func (c *Client) ClosedByMerge(ctx context.Context, repo protocol.Repo, number int) (bool, error) {
	var answer struct {
		Issue struct {
			TimelineItems connection[struct{ Closer actorJSON }]
		}
	}
	if err := c.query(ctx, closerQuery, repo, number, "", &answer); err != nil {
		return false, err
	}
	closes := answer.Issue.TimelineItems.Nodes
	return len(closes) > 0 && slices.Contains([]string{"PullRequest", "Commit"}, closes[len(closes)-1].Closer.Type), nil
}

// relativeJSON is an issue that may be in another repository.
type relativeJSON struct {
	Number  int      `json:"number"`
	Repo    repoJSON `json:"repository"`
	RepoURL string   `json:"repository_url"`
}

// BlockedBy lists the issues that block this one, closed ones included.
func (c *Client) BlockedBy(ctx context.Context, repo protocol.Repo, number int) ([]protocol.Key, error) {
	return c.relatives(ctx, repo, at(repo, "/issues/%d/dependencies/blocked_by?%s", number, fullPage))
}

// SubIssues lists the issue's children.
func (c *Client) SubIssues(ctx context.Context, repo protocol.Repo, number int) ([]protocol.Key, error) {
	return c.relatives(ctx, repo, at(repo, "/issues/%d/sub_issues?%s", number, fullPage))
}

// Parent is the zero Key for an issue that has none.
func (c *Client) Parent(ctx context.Context, repo protocol.Repo, number int) (protocol.Key, error) {
	var parent relativeJSON
	if _, err := c.get(ctx, at(repo, "/issues/%d/parent", number), &parent); err != nil {
		return protocol.Key{}, unlessAbsent(err)
	}
	key, err := c.keyOf(ctx, repo, parent)
	return key, unlessAbsent(err)
}

// relatives finds none on an Enterprise Server that is too old to have the list.
func (c *Client) relatives(ctx context.Context, repo protocol.Repo, address string) ([]protocol.Key, error) {
	issues, err := list(ctx, c, address, func(r relativeJSON) relativeJSON { return r })
	if err != nil {
		return nil, unlessAbsent(err)
	}
	var keys []protocol.Key
	for _, issue := range issues {
		switch key, err := c.keyOf(ctx, repo, issue); {
		case err == nil:
			keys = append(keys, key)
		case !errors.Is(err, ErrNotFound):
			return nil, err
		}
	}
	return keys, nil
}

func (c *Client) keyOf(ctx context.Context, near protocol.Repo, issue relativeJSON) (protocol.Key, error) {
	owner, name := path.Base(path.Dir(issue.RepoURL)), path.Base(issue.RepoURL)
	switch {
	case issue.Repo.ID != 0:
		return protocol.Key{Repo: issue.Repo.ID, Number: issue.Number}, nil
	case near.Is(owner + "/" + name):
		return protocol.Key{Repo: near.ID, Number: issue.Number}, nil
	}
	repo, err := c.Repo(ctx, owner, name)
	if err != nil {
		return protocol.Key{}, fmt.Errorf("find the repository of a linked issue: %w", err)
	}
	return protocol.Key{Repo: repo.ID, Number: issue.Number}, nil
}
