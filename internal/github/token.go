package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"heed/internal/protocol"
)

// Holder is whoever the client's token acts as: a user, or for an installation's token, the App's bot.
func (c *Client) Holder(ctx context.Context) (protocol.Account, error) {
	account, err := c.Viewer(ctx)
	if !errors.Is(err, ErrRefused) {
		return account, err
	}
	// REST never tells an installation its own name.
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	if _, err := c.do(ctx, http.MethodPost, c.link.graphQL, map[string]any{"query": "query { viewer { login } }"}, &answer); err != nil {
		return account, err
	}
	if answer.Data.Viewer.Login == "" {
		return account, err
	}
	return protocol.Account{Login: strings.TrimSuffix(answer.Data.Viewer.Login, "[bot]") + "[bot]", Bot: true}, nil
}

// ReadsIssues reports whether the client's token may read a repository's issues.
func (c *Client) ReadsIssues(ctx context.Context, repo protocol.Repo) (bool, error) {
	_, err := c.get(ctx, at(repo, "/issues?per_page=1"), &[]struct{}{})
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrRefused) || errors.Is(err, ErrGone) || errors.Is(err, ErrSuspended) {
		return false, nil
	}
	return err == nil, err
}

// RepoByID reads a repository of which only the id is known.
func (c *Client) RepoByID(ctx context.Context, id protocol.RepoID) (protocol.Repo, error) {
	var repo repoJSON
	_, err := c.get(ctx, fmt.Sprintf("repositories/%d", id), &repo)
	return repo.domain(c.installation), err
}

// LatestPosts reads a page, counted from 1, of a repository's comments, the last changed first.
func (c *Client) LatestPosts(ctx context.Context, repo protocol.Repo, page int) ([]ThreadPost, error) {
	var posts []postJSON
	_, err := c.get(ctx, at(repo, "/issues/comments?sort=updated&direction=desc&%s&page=%d", fullPage, page), &posts)
	return each(posts, postJSON.placed), err
}
