package github

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"
	lru "github.com/hashicorp/golang-lru/v2"

	"heed/internal/protocol"
)

const (
	// freshFor is how long an answer about access stands in for a call.
	freshFor = time.Minute
	// knownFor is how long it is good enough to accept a halt.
	knownFor = time.Hour
	// maxFacts bounds each kind of remembered answer, over all installations.
	maxFacts = 4096
)

// memory holds the answers that are worth not asking for again.
type memory struct {
	permissions facts[protocol.Permission]
	members     facts[bool]
	managers    facts[[]string]
	ownerRepos  facts[bool]
	lacks       facts[lack]
	// noLabels holds the repositories where a label cannot be defined.
	noLabels facts[bool]
}

func newMemory() *memory {
	return &memory{newFacts[protocol.Permission](), newFacts[bool](), newFacts[[]string](), newFacts[bool](), newFacts[lack](), newFacts[bool]()}
}

// topic is what a fact is about.
type topic struct {
	installation int64
	repo         protocol.RepoID
	name         string
}

type fact[T any] struct {
	value T
	at    time.Time
}

type facts[T any] struct{ *lru.Cache[topic, fact[T]] }

func newFacts[T any]() facts[T] {
	cache, _ := lru.New[topic, fact[T]](maxFacts) // fails only for a size below 1
	return facts[T]{cache}
}

func (c *Client) topic(repo protocol.RepoID, name string) topic {
	return topic{c.installation, repo, strings.ToLower(name)}
}

func (f facts[T]) within(age time.Duration, about topic, now time.Time) (T, bool) {
	known, ok := f.Get(about)
	return known.value, ok && now.Sub(known.at) < age
}

// fresh returns a recent answer, or asks.
func (f facts[T]) fresh(about topic, now time.Time, ask func() (T, error)) (T, error) {
	if value, ok := f.within(freshFor, about, now); ok {
		return value, nil
	}
	value, err := ask()
	if err == nil {
		f.Add(about, fact[T]{value, now})
	}
	return value, err
}

func (f facts[T]) forget(installation int64) {
	for _, about := range f.Keys() {
		if about.installation == installation {
			f.Remove(about)
		}
	}
}

// Forget drops what is remembered about people and repositories of an installation.
func (c *Client) Forget(installation int64) {
	c.memory.permissions.forget(installation)
	c.memory.members.forget(installation)
	c.memory.managers.forget(installation)
	c.memory.ownerRepos.forget(installation)
	c.memory.noLabels.forget(installation)
}

// Person says what access an account has, and which of the "org/team" teams it is in.
// The answer may be a minute old.
func (c *Client) Person(ctx context.Context, repo protocol.Repo, account protocol.Account, teams []string) (protocol.Person, error) {
	who := protocol.Person{Account: account}
	if !canHaveAccess(account) {
		return who, nil
	}
	now := c.clock.Now()
	var err error
	who.Permission, err = c.memory.permissions.fresh(c.topic(repo.ID, account.Login), now, func() (protocol.Permission, error) {
		return c.permission(ctx, repo, account.Login)
	})
	if err != nil {
		return protocol.Person{}, err
	}
	for _, team := range teams {
		member, err := c.memory.members.fresh(c.topic(0, team+" "+account.Login), now, func() (bool, error) {
			return c.member(ctx, team, account.Login)
		})
		if err != nil {
			return protocol.Person{}, err
		}
		if member {
			who.Teams = append(who.Teams, team)
		}
	}
	return who, nil
}

// KnownPerson is the last answer of [Client.Person], if it is less than an hour old. It makes no call.
func (c *Client) KnownPerson(repo protocol.Repo, account protocol.Account, teams []string) (protocol.Person, bool) {
	who := protocol.Person{Account: account}
	if !canHaveAccess(account) {
		return who, true
	}
	now := c.clock.Now()
	var known bool
	if who.Permission, known = c.memory.permissions.within(knownFor, c.topic(repo.ID, account.Login), now); !known {
		return protocol.Person{}, false
	}
	for _, team := range teams {
		member, known := c.memory.members.within(knownFor, c.topic(0, team+" "+account.Login), now)
		if !known {
			return protocol.Person{}, false
		}
		if member {
			who.Teams = append(who.Teams, team)
		}
	}
	return who, true
}

// canHaveAccess is false for Apps and deleted accounts, which are never collaborators or members.
func canHaveAccess(account protocol.Account) bool { return account.Login != "" && !account.Bot }

func (c *Client) permission(ctx context.Context, repo protocol.Repo, login string) (protocol.Permission, error) {
	if strings.EqualFold(login, repo.Owner) {
		return protocol.Admin, nil
	}
	var level struct {
		Permission string `json:"permission"`
		Role       string `json:"role_name"`
		User       struct {
			Permissions struct{ Maintain bool } `json:"permissions"`
		} `json:"user"`
	}
	_, err := c.get(ctx, at(repo, "/collaborators/%s/permission", segment(login)), &level)
	switch {
	case err != nil:
		return protocol.NoAccess, unlessAbsent(err)
	case level.Permission == "admin":
		return protocol.Admin, nil
	case level.Role == "maintain" || level.User.Permissions.Maintain: // a custom role can build on maintain
		return protocol.Maintain, nil
	case level.Permission == "write":
		return protocol.Write, nil
	}
	return protocol.NoAccess, nil
}

func (c *Client) member(ctx context.Context, team, login string) (bool, error) {
	org, slug, _ := strings.Cut(team, "/")
	membership, _, err := c.rest.Teams.GetTeamMembershipBySlug(ctx, segment(org), segment(slug), segment(login))
	if errors.Is(err, ErrRefused) {
		// Failing here would stop every ruling, halts included, until someone grants the permission.
		c.log.Warn().Err(err).Str("team", team).Msg("cannot read a team, so it gives nobody a role; grant the App read access to organization members")
		return false, nil
	}
	return membership.GetState() == "active", unlessAbsent(err)
}

// Managers lists the logins of a repository's admins and maintainers. The answer may be a minute old.
func (c *Client) Managers(ctx context.Context, repo protocol.Repo) ([]string, error) {
	logins, err := c.memory.managers.fresh(c.topic(repo.ID, ""), c.clock.Now(), func() ([]string, error) {
		users, err := list(ctx, c, at(repo, "/collaborators?%s", fullPage), func(u *gh.User) *gh.User { return u })
		users = slices.DeleteFunc(users, func(u *gh.User) bool { return !u.Permissions["admin"] && !u.Permissions["maintain"] })
		return slices.Sorted(slices.Values(each(users, (*gh.User).GetLogin))), err
	})
	return slices.Clone(logins), err
}

// Account finds a login exactly as written: "name" is never taken for the App "name[bot]".
func (c *Client) Account(ctx context.Context, login string) (protocol.Account, error) {
	if login == "" {
		return protocol.Account{}, harmless{ErrNotFound}
	}
	if strings.EqualFold(login, copilot) {
		return AccountOf(copilotApp, "Bot"), nil // It comments, yet has no profile.
	}
	return c.account(ctx, "users/"+segment(login))
}

// Viewer is the user whose token the client holds. An installation's token gets [ErrRefused].
func (c *Client) Viewer(ctx context.Context) (protocol.Account, error) { return c.account(ctx, "user") }

func (c *Client) account(ctx context.Context, address string) (protocol.Account, error) {
	var user userJSON
	_, err := c.get(ctx, address, &user)
	return user.domain(), err
}
