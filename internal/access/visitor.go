package access

import (
	"context"

	"heed/internal/protocol"
	"heed/internal/store"
)

// Visitor is [Checker.Caller] for a token that the App's own sign-in gave. GitHub lists what such a
// token reaches, so an open page costs its holder a few calls a minute, and not one for each repository.
func (c *Checker) Visitor(ctx context.Context, token string) (*Caller, error) {
	caller, err := c.Caller(ctx, token)
	if err != nil {
		return nil, err
	}
	if caller.reach, err = c.reaches.ask(ctx, subject{token: caller.hash}, caller.client().Reach); err != nil {
		return nil, caller.judge(err)
	}
	return caller, nil
}

// visitorRole keeps no answer of its own on top of the App's, so that a lost role shows within one minute.
func (c *Caller) visitorRole(ctx context.Context, repo store.Repo) (protocol.Role, error) {
	// The list leaves out public repositories, where heed.yml may give anyone a role.
	if repo.Private && !c.reach[repo.ID] {
		return protocol.Nobody, nil
	}
	return c.holds(ctx, repo)
}
