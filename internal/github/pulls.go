package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v66/github"

	"heed/internal/protocol"
)

// maxPullFiles is the most files that GitHub lists of a pull request.
const maxPullFiles = 3000

// Pull is a pull request.
type Pull struct {
	Key                       protocol.Key
	Title, Body               string
	Author                    protocol.Account
	HeadSHA, HeadRef, BaseRef string
	Open, Merged              bool
	Updated                   time.Time
}

type pullJSON struct {
	Number     int
	Title      string
	Body       string
	User       userJSON
	Head, Base struct{ SHA, Ref string }
	State      string
	Merged     *time.Time `json:"merged_at"`
	Updated    time.Time  `json:"updated_at"`
}

func (p pullJSON) domain(repo protocol.RepoID) Pull {
	return Pull{
		Key: protocol.Key{Repo: repo, Number: p.Number}, Title: p.Title, Body: p.Body, Author: p.User.domain(),
		HeadSHA: p.Head.SHA, HeadRef: p.Head.Ref, BaseRef: p.Base.Ref,
		Open: p.State == "open", Merged: p.Merged != nil, Updated: p.Updated,
	}
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, repo protocol.Repo, number int) (Pull, error) {
	var pull pullJSON
	if _, err := c.get(ctx, at(repo, "/pulls/%d", number), &pull); err != nil {
		return Pull{}, err
	}
	return pull.domain(repo.ID), nil
}

// OpenPulls lists the open pull requests, oldest first.
func (c *Client) OpenPulls(ctx context.Context, repo protocol.Repo) ([]Pull, error) {
	return list(ctx, c, at(repo, "/pulls?state=open&sort=created&direction=asc&%s", fullPage),
		func(p pullJSON) Pull { return p.domain(repo.ID) })
}

// Commit is a commit of a pull request. At is the committer's date, which the committer chooses.
type Commit struct {
	SHA, Message string
	At           time.Time
}

// PullCommits lists a pull request's commits, oldest first. GitHub stops at 250.
func (c *Client) PullCommits(ctx context.Context, repo protocol.Repo, number int) ([]Commit, error) {
	return list(ctx, c, at(repo, "/pulls/%d/commits?%s", number, fullPage), func(rc *gh.RepositoryCommit) Commit {
		commit := rc.GetCommit()
		return Commit{SHA: rc.GetSHA(), Message: commit.GetMessage(), At: commit.GetCommitter().GetDate().Time}
	})
}

// ChangedFile is a file that a pull request touches. Previous is its old path, if it was renamed.
type ChangedFile struct {
	Path     string `json:"filename"`
	Previous string `json:"previous_filename"`
}

// PullFiles lists the files of a pull request, and says whether GitHub may have cut the list short.
func (c *Client) PullFiles(ctx context.Context, repo protocol.Repo, number int) (files []ChangedFile, cut bool, err error) {
	files, err = list(ctx, c, at(repo, "/pulls/%d/files?%s", number, fullPage), func(f ChangedFile) ChangedFile { return f })
	return files, len(files) >= maxPullFiles, err
}

const outlineQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    closingIssuesReferences(first: 100, after: $after) {
      nodes { number repository { databaseId } }
      pageInfo { hasNextPage endCursor }
    }
    files(first: 100) { nodes { path } pageInfo { hasNextPage } }
  } }
}`

// Outline is what one query tells of a pull request.
type Outline struct {
	// Closes lists the issues that merging would close, those linked by hand included.
	Closes []protocol.Key
	// Files lists the first of its files, and AllFiles says that there are no more.
	Files    []ChangedFile
	AllFiles bool
}

// Outline reads a pull request's links and, at no further cost, its first hundred files.
func (c *Client) Outline(ctx context.Context, repo protocol.Repo, number int) (Outline, error) {
	var outline Outline
	for after, more := "", true; more; {
		var answer struct {
			PullRequest struct {
				ClosingIssuesReferences connection[struct {
					Number     int
					Repository struct{ DatabaseID protocol.RepoID }
				}]
				Files *connection[struct{ Path string }]
			}
		}
		if err := c.query(ctx, outlineQuery, repo, number, after, &answer); err != nil {
			return Outline{}, err
		}
		issues := answer.PullRequest.ClosingIssuesReferences
		for _, issue := range issues.Nodes {
			if issue.Number != 0 { // an issue that the App may not see is null
				outline.Closes = append(outline.Closes, protocol.Key{Repo: issue.Repository.DatabaseID, Number: issue.Number})
			}
		}
		if files := answer.PullRequest.Files; files != nil {
			outline.Files = each(files.Nodes, func(file struct{ Path string }) ChangedFile { return ChangedFile{Path: file.Path} })
			outline.AllFiles = !files.PageInfo.HasNextPage
		}
		after, more = issues.PageInfo.EndCursor, issues.PageInfo.HasNextPage
	}
	return outline, nil
}
