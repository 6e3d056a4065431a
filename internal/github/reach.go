package github

import (
	"context"
	"errors"
	"fmt"

	"heed/internal/protocol"
)

// Reach lists the repositories that have the App installed and that were opened to the holder of one of its user tokens.
func (c *Client) Reach(ctx context.Context) (map[protocol.RepoID]bool, error) {
	type listing struct {
		Installations []struct{ ID int64 }           `json:"installations"`
		Repositories  []struct{ ID protocol.RepoID } `json:"repositories"`
	}
	var installations []int64
	reach := map[protocol.RepoID]bool{}
	note := func(page listing) bool {
		for _, installation := range page.Installations {
			installations = append(installations, installation.ID)
		}
		for _, repo := range page.Repositories {
			reach[repo.ID] = true
		}
		return true
	}
	if err := pages(ctx, c, "user/installations?"+fullPage, note); err != nil {
		return nil, err
	}
	for _, id := range installations {
		// One owner's suspension, or its single sign-on, says nothing of the others.
		err := pages(ctx, c, fmt.Sprintf("user/installations/%d/repositories?%s", id, fullPage), note)
		if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrRefused) && !errors.Is(err, ErrSuspended) {
			return nil, err
		}
	}
	return reach, nil
}
