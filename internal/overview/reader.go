package overview

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/store"
	"heed/internal/view"
)

// ErrUnread is an issue that Heed has not read. It is no task, or too new, or does not exist.
var ErrUnread = errors.New("Heed has not read that issue") //nolint:staticcheck // Heed is a name

// Reader loads one repository's views for one person.
type Reader struct {
	Queries store.Queries
	Repo    store.Repo
	Now     time.Time
	// Managers is [view.Context.Managers].
	Managers []string
	// Conceal, if set, hides the other repositories that the person may not see.
	Conceal func(context.Context, *protocol.Surroundings) error
	// Behind says that the whole repository has not been caught up on.
	Behind bool
}

// Loaded is a task with all that its views are made from.
type Loaded struct {
	Task    protocol.Task
	Context view.Context
	// Behind says that an act on the task, or on one that can halt it, may wait to be ruled on.
	Behind bool
	// Replayed is [view.Freshness.Replayed].
	Replayed bool
	// unconfigured says that the repository has never had a good heed.yml, so most acts wait.
	unconfigured bool
}

// Load reads one issue, or returns [ErrUnread].
func (r Reader) Load(ctx context.Context, number int) (Loaded, error) {
	key := protocol.Key{Repo: r.Repo.ID, Number: number}
	// In this order, a task that has just been ruled on is never older than the count.
	waiting, _, err := r.Queries.Unruled(ctx, key)
	if err != nil {
		return Loaded{}, err
	}
	task, found, err := r.Queries.Task(ctx, key)
	if err != nil {
		return Loaded{}, err
	}
	if !found {
		return Loaded{Behind: waiting > 0}, ErrUnread
	}
	s, err := r.Queries.Around(ctx, r.Repo, task)
	if err != nil {
		return Loaded{}, err
	}
	for _, peer := range upstream(task, s) {
		unruled, _, err := r.Queries.Unruled(ctx, peer)
		if err != nil {
			return Loaded{}, err
		}
		waiting += unruled
	}
	c, err := r.context(ctx, s)
	return Loaded{Task: r.current(task, s), Context: c, Behind: r.Behind || waiting > 0, unconfigured: r.Repo.Unreadable}, err
}

func upstream(task protocol.Task, s protocol.Surroundings) []protocol.Key {
	keys := task.Dependencies(s)
	if goal, isLane := task.Goal(s); isLane {
		keys = append(slices.Clip(keys), goal)
	}
	return keys
}

// current lets the task follow its peers at once. Its own job will rule the same a moment later.
func (r Reader) current(task protocol.Task, s protocol.Surroundings) protocol.Task {
	return protocol.Decide(task, protocol.Review{}, s, r.Now.UTC().Truncate(time.Second)).Task
}

func (r Reader) context(ctx context.Context, s protocol.Surroundings) (c view.Context, err error) {
	if r.Conceal != nil {
		err = r.Conceal(ctx, &s)
	}
	return view.Context{Surroundings: s, Managers: r.Managers}, err
}

// Status shows the task.
func (l Loaded) Status() view.Status {
	status := view.StatusOf(l.Task, l.Context, l.Behind)
	status.Replayed = l.Replayed
	if l.unconfigured {
		status.Notes = append(view.Caveats(nil, []string{l.Context.Repo.FullName()}), status.Notes...)
	}
	return status
}

// Heard reports whether a recent comment that holds a record or a command has been ruled on.
func (l Loaded) Heard(comment protocol.CommentID) bool {
	return slices.ContainsFunc(l.Task.Memory.Heard, func(h protocol.Heard) bool { return h.ID == comment.Act() })
}

// Question is what the gate is asked, beyond the task.
type Question struct {
	// Agent is the asker's name on a shared login.
	Agent string
	// Generation is the one that the asker believes it holds, or zero.
	Generation int
	// Paths are the files to be changed, from the repository's root.
	Paths []string
}

// Gate says whether an account may work on the task.
func (l Loaded) Gate(account protocol.Account, q Question) view.Gate {
	policy := l.Context.Policy
	if agent, named := policy.AgentNamed(q.Agent); named {
		account.Login = agent.Login
	}
	who := policy.Identify(protocol.Person{Account: account}, strings.ToLower(q.Agent))
	obstacles := l.Task.ObstaclesFor(who, q.Generation, l.Context.Surroundings)
	if len(obstacles) == 0 {
		obstacles = l.Task.PathObstacles(who, q.Paths, policy)
	}
	gate := view.GateOf(obstacles, l.Task, l.Context, l.Behind)
	gate.Replayed = l.Replayed
	return gate
}

// History lists what happened to a task after a place in the journal.
func (r Reader) History(ctx context.Context, l Loaded, after int64) (view.History, error) {
	const page = 1000
	entries, err := r.Queries.History(ctx, l.Task.Key, after, page)
	history := view.History{Events: l.events(entries)}
	if len(entries) == page {
		history.Next = entries[page-1].ID
	}
	return history, err
}

func (l Loaded) events(entries []store.Logged) []view.Event {
	events := []view.Event{}
	for _, logged := range entries {
		if event, shown := view.EventOf(logged.Entry, l.Task, l.Context); shown {
			events = append(events, event)
		}
	}
	return events
}

// Ruling says what was made of a recent comment, or with none, whether all has been ruled on.
func (r Reader) Ruling(ctx context.Context, l Loaded, comment protocol.CommentID) (view.Ruling, error) {
	ruling := view.Ruling{Task: l.Status(), Ruled: !l.Behind}
	if comment == 0 {
		return ruling, nil
	}
	ruling.Ruled = l.Heard(comment)
	const recent = 100
	entries, err := r.Queries.Latest(ctx, l.Task.Key, math.MaxInt64, recent)
	slices.Reverse(entries)
	entries = slices.DeleteFunc(entries, func(logged store.Logged) bool { return logged.Entry.Source.Comment != comment })
	for _, logged := range entries {
		ruling.By = cmp.Or(ruling.By, logged.Entry.By)
		refused, _ := logged.Entry.Outcome.(protocol.Refused)
		for _, obstacle := range refused.Obstacles {
			ruling.Refusals = append(ruling.Refusals, view.RefusalOf(obstacle, logged.Entry, l.Task, l.Context))
		}
	}
	ruling.Events = l.events(entries)
	return ruling, err
}

// Filter chooses among a repository's tasks. The zero Filter keeps all that are live.
type Filter struct {
	// All adds the finished ones.
	All   bool
	State protocol.State
	// Builder is an agent's name or a login.
	Builder string
	// Runnable keeps those on which work may go on now.
	Runnable bool
}

// Tasks lists the tasks whose number is above after. A part may be empty and still have a next.
func (r Reader) Tasks(ctx context.Context, f Filter, after int64) (view.Tasks, error) {
	const page = 500
	part := view.Tasks{Tasks: []view.Status{}}
	waiting, err := r.Queries.Observed(ctx, r.Repo.ID)
	if err != nil {
		return part, err
	}
	tasks, err := r.Queries.TasksAfter(ctx, r.Repo.ID, after, page, f.All || f.State.Finished())
	if err != nil {
		return part, err
	}
	if len(tasks) == page {
		part.Next = int64(tasks[page-1].Key.Number)
	}
	tasks = slices.DeleteFunc(tasks, func(t protocol.Task) bool {
		builds := strings.EqualFold(f.Builder, t.Builder.Called()) || strings.EqualFold(f.Builder, t.Builder.Login)
		return f.State != "" && t.State != f.State || f.Builder != "" && !builds
	})
	s, err := r.Queries.Surroundings(ctx, r.Repo, store.Scope{Tasks: tasks})
	if err != nil {
		return part, err
	}
	c, err := r.context(ctx, s)
	if err != nil {
		return part, err
	}
	for _, task := range tasks {
		behind := r.Behind || slices.ContainsFunc(append(upstream(task, s), task.Key), func(key protocol.Key) bool { return slices.Contains(waiting, key) })
		if task = r.current(task, s); !f.Runnable || !behind && len(task.Obstacles(protocol.ToWork, s)) == 0 {
			part.Tasks = append(part.Tasks, view.StatusOf(task, c, behind))
		}
	}
	return part, nil
}

// Digest is the repository's digest as it stands now.
func (r Reader) Digest(ctx context.Context) (view.Digest, error) {
	in, err := DigestInput(ctx, r.Queries, r.Repo, r.Now)
	if err != nil {
		return view.Digest{}, err
	}
	if in.Context, err = r.context(ctx, in.Surroundings); err != nil {
		return view.Digest{}, err
	}
	return view.DigestOf(in), nil
}
