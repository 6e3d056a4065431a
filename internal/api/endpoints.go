package api

import (
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"heed/internal/access"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/store"
	"heed/internal/view"
)

// Repos is the repositories in which the caller has a role.
type Repos struct {
	Login string `json:"login"`
	Repos []Repo `json:"repos"`
}

// Repo is one of them.
type Repo struct {
	Name string        `json:"name"`
	Mode protocol.Mode `json:"mode"`
	Role protocol.Role `json:"role"`
}

func (a *API) repos(c *call) (any, error) {
	caller, err := c.caller()
	if err != nil {
		return nil, err
	}
	repos, err := caller.Repos(c.Context(), "")
	answer := Repos{Login: caller.Login, Repos: []Repo{}}
	for _, repo := range repos {
		role, err := caller.Role(c.Context(), repo)
		if err != nil {
			return nil, err
		}
		answer.Repos = append(answer.Repos, Repo{repo.FullName(), repo.Policy.Mode, role})
	}
	return answer, err
}

func (a *API) tasks(c *call) (any, error) {
	filter := overview.Filter{All: c.flag("all"), Runnable: c.flag("runnable"), Builder: c.query.Get("builder")}
	if name := c.query.Get("state"); name != "" {
		var known bool
		if filter.State, known = protocol.ParseState(name); !known {
			c.reject("state must be one of %v", protocol.States())
		}
	}
	after := c.count("after")
	_, reader, err := c.repo()
	if err != nil {
		return nil, err
	}
	return reader.Tasks(c.Context(), filter, after)
}

func (a *API) status(c *call) (any, error) {
	patience, wanted := c.patience(), settled
	if after := c.query.Get("after"); patience > 0 {
		wanted = func(s seen) bool { return s.reader.Behind || s.Status().Ends(after) }
	}
	s, err := c.task(max(patience, settling), wanted)
	if err != nil {
		return nil, err
	}
	return s.Status(), nil
}

func (a *API) history(c *call) (any, error) {
	after := c.count("after")
	s, err := c.task(settling, settled)
	if err != nil {
		return nil, err
	}
	return s.reader.History(c.Context(), s.Loaded, after)
}

func (a *API) gate(c *call) (any, error) {
	question := overview.Question{Agent: c.query.Get("agent"), Generation: int(c.whole("generation", c.query.Get("generation"), 31))}
	for _, file := range c.query["path"] {
		if file = path.Clean(file); path.IsAbs(file) || strings.HasPrefix(file+"/", "../") {
			c.reject("path must be given from the repository's root, as in api/main.go")
		}
		question.Paths = append(question.Paths, file)
	}
	s, err := c.task(settling, settled)
	if err != nil {
		return nil, err
	}
	return s.Gate(s.caller.Account, question), nil
}

// refresh has a thread read now, for a caller who has just written to it. Until
// it has been, every answer about the task says that it is behind.
func (a *API) refresh(c *call) (any, error) {
	comment, patience, number := protocol.CommentID(c.count("comment")), c.patience(), c.number()
	_, reader, err := c.repo()
	if err != nil {
		return nil, err
	}
	loaded, err := reader.Load(c.Context(), number)
	if err != nil && !errors.Is(err, overview.ErrUnread) {
		return nil, err
	}
	if !loaded.Heard(comment) {
		if err := a.expect(c, reader.Repo, protocol.Key{Repo: reader.Repo.ID, Number: number}, comment); err != nil {
			return nil, err
		}
	}
	s, err := c.task(patience, func(s seen) bool { return s.Heard(comment) && settled(s) || !s.Behind })
	if err != nil {
		return nil, err
	}
	return s.reader.Ruling(c.Context(), s.Loaded, comment)
}

// expect takes nothing on the caller's word. It only names an entry that the timeline is about to show.
func (a *API) expect(c *call, repo store.Repo, key protocol.Key, comment protocol.CommentID) error {
	expected := []store.Observation{{Kind: store.SawNeed, Key: key}, {Kind: store.SawChange, Key: key}}
	if comment != 0 {
		expected[1].Kind, expected[1].Event = store.SawEvent, &store.Event{ID: comment.Act(), At: a.Clock.Now()}
	}
	webhooks := a.Webhooks(c.Context())
	return a.Store.Write(c.Context(), func(tx *store.Tx) error {
		var errs []error
		if !webhooks {
			// Nothing would have said that the settings changed just before.
			errs = append(errs, tx.Doubt(c.Context(), repo.Repo))
		}
		for _, o := range expected {
			errs = append(errs, tx.Observe(c.Context(), repo.Installation, o))
		}
		return errors.Join(errs...)
	})
}

func (a *API) queue(c *call) (any, error) {
	patience, after := c.patience(), c.query.Get("after")
	_, repos, err := c.scope()
	if err != nil {
		return nil, err
	}
	var watched []protocol.RepoID
	for _, repo := range repos {
		watched = append(watched, repo.ID)
	}
	return await(c, patience, 2*time.Second, watched, func() (view.Queue, bool, error) {
		queue, err := c.digests()
		return queue, err != nil || queue.Ends(after), err
	})
}

// scope lists the caller's repositories that the request names: one, an owner's, or all.
func (c *call) scope() (*access.Caller, []store.Repo, error) {
	caller, err := c.caller()
	if err != nil {
		return nil, nil, err
	}
	scope := c.query.Get("scope")
	if strings.Contains(scope, "/") {
		repo, err := caller.Repo(c.Context(), scope)
		return caller, []store.Repo{repo}, err
	}
	repos, err := caller.Repos(c.Context(), scope)
	if err == nil && len(repos) == 0 {
		err = access.ErrNoRepo
	}
	return caller, repos, err
}

func (c *call) digests() (view.Queue, error) {
	caller, repos, err := c.scope()
	if err != nil {
		return view.Queue{}, err
	}
	var digests []view.Digest
	for _, repo := range slices.DeleteFunc(repos, func(repo store.Repo) bool { return !repo.Watched() }) {
		reader, err := c.reader(caller, repo)
		if err != nil {
			return view.Queue{}, err
		}
		digest, err := reader.Digest(c.Context())
		if err != nil {
			return view.Queue{}, err
		}
		digests = append(digests, digest)
	}
	return view.QueueOf(digests), nil
}
