// Package access says in which repositories the holder of a GitHub token has a role.
// The API and the pages show a repository to nobody else.
//
// A token is kept only for the request that brought it. What GitHub said of it
// is kept for a minute, under a hash.
package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

var (
	// ErrBadToken is a token that is missing, or that GitHub does not accept.
	ErrBadToken = errors.New("GitHub does not accept this token")
	// ErrNoRepo is said alike of a repository that does not exist, one that Heed is not installed on, and one where the caller has no role.
	ErrNoRepo = errors.New("no such repository, or the token has no role in it")
)

// Options is what a Checker is made from. Transport may be nil.
type Options struct {
	Store     *store.Store
	App       *github.App
	URLs      github.URLs
	Transport http.RoundTripper
	Clock     clockwork.Clock
}

// Checker checks tokens against GitHub. It is safe for concurrent use.
type Checker struct {
	opts    Options
	holders *memo[holder]
	// refused is apart from holders, so that a flood of bad tokens evicts no good one.
	refused *memo[struct{}]
	roles   *memo[protocol.Role]
	reaches *memo[map[protocol.RepoID]bool]
}

// holder is whose token it is. An installation's also has the repositories that it was given.
type holder struct {
	account   protocol.Account
	installed []protocol.RepoID
}

// New makes no call to GitHub.
func New(opts Options) *Checker {
	const tokens, roles = 2048, 32768
	return &Checker{
		opts, newMemo[holder](tokens, opts.Clock), newMemo[struct{}](tokens, opts.Clock),
		newMemo[protocol.Role](roles, opts.Clock), newMemo[map[protocol.RepoID]bool](tokens, opts.Clock),
	}
}

// Caller is the holder of a token that GitHub accepts. Keep one no longer than a request. A
// request that stays open asks [Checker.Caller] anew for each answer, and so notices a lost role.
type Caller struct {
	protocol.Account
	checker   *Checker
	hash      [sha256.Size]byte
	installed []protocol.RepoID
	client    func() *github.Client
	// reach is set for a [Checker.Visitor].
	reach map[protocol.RepoID]bool
}

// Caller finds out who holds a user's or an installation's token. An error other than
// [ErrBadToken] means that GitHub could not be asked.
func (c *Checker) Caller(ctx context.Context, token string) (*Caller, error) {
	caller := &Caller{checker: c, hash: sha256.Sum256([]byte(token)), client: sync.OnceValue(func() *github.Client {
		return github.TokenClient(c.opts.URLs, token, c.opts.Transport)
	})}
	about := subject{token: caller.hash}
	if _, refused := c.refused.get(about); refused || token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, ErrBadToken
	}
	found, err := c.holders.ask(ctx, about, caller.identify)
	if err != nil {
		return nil, caller.judge(err)
	}
	caller.Account, caller.installed = found.account, found.installed
	return caller, nil
}

func (c *Caller) identify(ctx context.Context) (found holder, err error) {
	if found.account, err = c.client().Holder(ctx); err != nil || !found.account.Bot {
		return found, err
	}
	repos, err := c.client().Repos(ctx)
	for _, repo := range repos {
		found.installed = append(found.installed, repo.ID)
	}
	return found, err
}

// judge remembers a token that GitHub turned down, so that repeating it costs no call.
func (c *Caller) judge(err error) error {
	if errors.Is(err, github.ErrUnauthorized) || errors.Is(err, github.ErrRefused) || errors.Is(err, github.ErrSuspended) {
		c.checker.refused.put(subject{token: c.hash}, struct{}{})
		return ErrBadToken
	}
	return err
}

// Role is the caller's highest role in a repository. It is Nobody, too, where the token
// itself may not read the issues: Heed shows a narrow token nothing that GitHub would not.
func (c *Caller) Role(ctx context.Context, repo store.Repo) (protocol.Role, error) {
	if c.Bot && !slices.Contains(c.installed, repo.ID) {
		return protocol.Nobody, nil
	}
	if c.reach != nil {
		return c.visitorRole(ctx, repo)
	}
	return c.checker.roles.ask(ctx, subject{c.hash, repo.ID}, func(ctx context.Context) (protocol.Role, error) {
		// The caller's own quota pays first, so that a stranger spends none of the App's on a private repository.
		if reads, err := c.client().ReadsIssues(ctx, repo.Repo); !reads {
			return protocol.Nobody, c.judge(err)
		}
		return c.holds(ctx, repo)
	})
}

// holds is the caller's role, whatever the token may read.
func (c *Caller) holds(ctx context.Context, repo store.Repo) (protocol.Role, error) {
	who, err := c.checker.opts.App.Client(repo.Installation).Person(ctx, repo.Repo, c.Account, repo.Policy.Teams())
	if errors.Is(err, github.ErrSuspended) {
		return protocol.Nobody, nil
	}
	if err != nil {
		return protocol.Nobody, err
	}
	return repo.Policy.RoleOf(who), nil
}

// Repo finds "owner/name" among the caller's repositories, or returns [ErrNoRepo].
func (c *Caller) Repo(ctx context.Context, fullName string) (store.Repo, error) {
	repo, found, err := c.checker.opts.Store.Read().RepoNamed(ctx, fullName)
	role := protocol.Nobody
	if found {
		role, err = c.Role(ctx, repo)
	}
	if err != nil {
		return store.Repo{}, err
	}
	if role == protocol.Nobody {
		return store.Repo{}, ErrNoRepo
	}
	return repo, nil
}

// Repos lists, by name, the repositories in which the caller has a role: one owner's, or all if owner is empty.
func (c *Caller) Repos(ctx context.Context, owner string) ([]store.Repo, error) {
	all, err := c.checker.opts.Store.Read().Repos(ctx)
	if err != nil {
		return nil, err
	}
	const atOnce = 8
	var checks errgroup.Group
	checks.SetLimit(atOnce)
	roles := make([]protocol.Role, len(all))
	for i, repo := range all {
		if owner == "" || strings.EqualFold(owner, repo.Owner) {
			checks.Go(func() (err error) {
				roles[i], err = c.Role(ctx, repo)
				return err
			})
		}
	}
	if err := checks.Wait(); err != nil {
		return nil, err
	}
	var repos []store.Repo
	for i, repo := range all {
		if roles[i] != protocol.Nobody {
			repos = append(repos, repo)
		}
	}
	return repos, nil
}

// Conceal keeps every view made from s from naming or quoting a private repository in which the caller has no role.
func (c *Caller) Conceal(ctx context.Context, s *protocol.Surroundings) error {
	for _, peer := range s.Repos {
		if !peer.Private {
			continue
		}
		if _, err := c.Repo(ctx, peer.FullName()); errors.Is(err, ErrNoRepo) {
			s.Hidden = append(s.Hidden, peer.ID)
		} else if err != nil {
			return err
		}
	}
	return nil
}
