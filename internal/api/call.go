package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"heed/internal/access"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/store"
)

// LongestWait is how long one request may wait. It is below the time after which proxies commonly hang up.
const LongestWait = 50 * time.Second

// call is one request.
type call struct {
	*API
	*http.Request
	query url.Values
	// bad is the first parameter that could not be read. It is reported with the caller.
	bad error
}

func (c *call) reject(format string, args ...any) {
	if c.bad == nil {
		c.bad = badRequest(format, args...)
	}
}

func (c *call) whole(name, text string, bits int) int64 {
	n, err := strconv.ParseUint(text, 10, bits)
	if err != nil && text != "" {
		c.reject("%s must be a whole number", name)
	}
	return int64(n)
}

func (c *call) count(name string) int64 { return c.whole(name, c.query.Get(name), 63) }

func (c *call) number() int { return int(c.whole("the task's number", c.PathValue("number"), 31)) }

func (c *call) flag(name string) bool {
	on, err := strconv.ParseBool(c.query.Get(name))
	if err != nil && c.query.Has(name) {
		c.reject("%s must be true or false", name)
	}
	return on
}

// patience is how long the caller will wait.
func (c *call) patience() time.Duration {
	seconds := c.count("wait")
	if seconds > int64(LongestWait/time.Second) {
		c.reject("wait is at most %d seconds; ask again to wait longer", LongestWait/time.Second)
	}
	return time.Duration(seconds) * time.Second
}

func (c *call) caller() (*access.Caller, error) {
	scheme, token, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "bearer") && !strings.EqualFold(scheme, "token") {
		return nil, access.ErrBadToken
	}
	caller, err := c.Access.Caller(c.Context(), strings.TrimSpace(token))
	if err != nil {
		return nil, err
	}
	return caller, c.bad
}

// repo is the repository in the path, as the caller may read it.
func (c *call) repo() (*access.Caller, overview.Reader, error) {
	caller, err := c.caller()
	if err != nil {
		return nil, overview.Reader{}, err
	}
	repo, err := caller.Repo(c.Context(), c.PathValue("owner")+"/"+c.PathValue("repo"))
	if err != nil {
		return nil, overview.Reader{}, err
	}
	if repo.Policy.Mode == protocol.Off {
		return nil, overview.Reader{}, ErrSwitchedOff
	}
	reader, err := c.reader(caller, repo)
	return caller, reader, err
}

func (c *call) reader(caller *access.Caller, repo store.Repo) (overview.Reader, error) {
	r := overview.Reader{Queries: c.Store.Read(), Repo: repo, Now: c.Clock.Now(), Conceal: caller.Conceal}
	if len(repo.Policy.Holders(protocol.CoS)) == 0 || len(repo.Policy.Holders(protocol.Founder)) == 0 {
		// Without them an action names its role and nobody in it, which is still true.
		r.Managers, _ = c.App.Client(repo.Installation).Managers(c.Context(), repo.Repo)
	}
	caughtUp, short, err := r.Queries.CaughtUp(c.Context(), repo.ID)
	// An archived repository is not polled, and nothing happens in it.
	r.Behind = !repo.Archived && (short || r.Now.Sub(caughtUp) > 2*c.Interval+store.Patience)
	return r, err
}

// await looks, and looks again after each ruling, until look is content or the time is up. So that
// a busy repository does not keep it spinning, it rests after each look, for no longer than rest.
func await[T any](c *call, patience, rest time.Duration, repos []protocol.RepoID, look func() (value T, content bool, err error)) (T, error) {
	// Most answers are ready at once, and need no connection on which to hear of other replicas.
	if patience <= settling {
		if value, content, err := look(); content || patience == 0 {
			return value, err
		}
	}
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	defer cancel()
	for rulings := c.Store.Watch(ctx, repos...); ; {
		began := time.Now()
		value, content, err := look()
		if content {
			return value, err
		}
		select {
		case <-time.After(min(4*time.Since(began), rest)):
		case <-ctx.Done():
		}
		select {
		case <-rulings:
		case <-ctx.Done():
			return value, err
		}
	}
}

// seen is a task as one look found it.
type seen struct {
	overview.Loaded
	caller *access.Caller
	reader overview.Reader
}

// settling is how long an answer waits for acts that have arrived and are about to be ruled on.
const settling = time.Second

// task loads the task in the path once it is as wanted, or as it is when the time is up.
func (c *call) task(patience time.Duration, wanted func(seen) bool) (seen, error) {
	number := c.number()
	// Stops and upstream halts come from other repositories too.
	return await(c, patience, 20*time.Millisecond, nil, func() (s seen, content bool, err error) {
		if s.caller, s.reader, err = c.repo(); err != nil {
			return s, true, err
		}
		if s.Loaded, err = s.reader.Load(c.Context(), number); err != nil {
			return s, !errors.Is(err, overview.ErrUnread) || !s.Behind, err
		}
		return s, wanted(s), nil
	})
}

// settled is true once waiting a moment longer would not make the answer fresher.
func settled(s seen) bool { return !s.Behind || s.reader.Behind }
