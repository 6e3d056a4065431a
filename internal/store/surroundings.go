package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Scope says whose surroundings are wanted.
type Scope struct {
	Tasks []protocol.Task
	// Refs and Keys name further issues to load as peers.
	Refs []record.Ref
	Keys []protocol.Key
	// Lanes asks for the lanes although no task is a goal.
	Lanes bool
}

// Around is [Queries.Surroundings] for one task.
func (q Queries) Around(ctx context.Context, repo Repo, task protocol.Task) (protocol.Surroundings, error) {
	return q.Surroundings(ctx, repo, Scope{Tasks: []protocol.Task{task}})
}

// Surroundings loads what the rules and the views need to know about other
// issues. It never reaches beyond the repository's installation.
func (q Queries) Surroundings(ctx context.Context, repo Repo, scope Scope) (protocol.Surroundings, error) {
	l := &loader{Queries: q, asked: map[any]bool{}, athand: map[protocol.Key]*protocol.Task{}, Surroundings: protocol.Surroundings{
		Repo: repo.Repo, Policy: repo.Policy,
		Peers: map[protocol.Key]protocol.Task{}, Graph: map[protocol.Key][]protocol.Key{}, Moves: map[protocol.Key]protocol.Key{},
	}}
	for i, task := range scope.Tasks {
		l.athand[task.Key] = &scope.Tasks[i]
	}
	l.switches(ctx)
	l.lanes(ctx, scope)
	for _, ref := range scope.Refs {
		l.named(ctx, ref.Repo)
		if key, known := l.Resolve(ref); known {
			l.peer(ctx, key)
		}
	}
	for _, key := range scope.Keys {
		l.peer(ctx, key)
	}
	for _, tasks := range [][]protocol.Task{scope.Tasks, l.Lanes} {
		for _, task := range tasks {
			l.around(ctx, task)
		}
	}
	return l.Surroundings, l.err
}

// loader gathers surroundings. After its first error it does nothing.
type loader struct {
	Queries Queries
	protocol.Surroundings
	athand map[protocol.Key]*protocol.Task
	// asked holds the names, ids and keys that have been looked up.
	asked map[any]bool
	err   error
}

func (l *loader) fresh(what any) bool {
	fresh := l.err == nil && !l.asked[what]
	l.asked[what] = true
	return fresh
}

func (l *loader) switches(ctx context.Context) {
	l.Switches, l.err = all(ctx, l.Queries, scanJSON[protocol.Switch], `
		SELECT switch FROM threads WHERE switch IS NOT NULL
		AND repo IN (SELECT CAST($1 AS BIGINT) UNION SELECT id FROM repos WHERE owner = $2 AND name = $3 AND active)`,
		l.Repo.ID, strings.ToLower(l.Repo.Owner), protocol.OwnerRepo)
	// A task in hand may have been stopped or resumed since it was stored.
	for key, task := range l.athand {
		if task.Switch != nil {
			l.Switches = append(slices.DeleteFunc(l.Switches, func(sw protocol.Switch) bool { return sw.Key == key }), *task.Switch)
		}
	}
	slices.SortFunc(l.Switches, func(a, b protocol.Switch) int {
		return cmp.Or(cmp.Compare(a.Key.Repo, b.Key.Repo), cmp.Compare(a.Key.Number, b.Key.Number))
	})
	for _, sw := range l.Switches {
		l.repo(ctx, sw.Key.Repo)
	}
}

func (l *loader) lanes(ctx context.Context, scope Scope) {
	var goals []protocol.Key
	for _, task := range scope.Tasks {
		if task.IsGoal {
			goals = append(goals, task.Key)
		}
	}
	if l.err != nil || !scope.Lanes && len(goals) == 0 {
		return
	}
	var keys []protocol.Key
	keys, l.err = all(ctx, l.Queries, scanKey, `SELECT repo, number FROM threads WHERE repo = $1 AND reserves ORDER BY number`, l.Repo.ID)
	for _, goal := range goals {
		if l.err == nil {
			var lanes []protocol.Key
			lanes, l.err = l.Queries.LinksTo(ctx, goal, LaneOf)
			keys = append(keys, lanes...)
		}
	}
	if l.err == nil {
		var lanes map[protocol.Key]protocol.Task
		lanes, l.err = l.Queries.TasksAt(ctx, slices.DeleteFunc(slices.Clone(keys), func(key protocol.Key) bool { _, held := l.athand[key]; return held }))
		for key, lane := range lanes {
			l.athand[key] = &lane
		}
	}
	listed := map[protocol.Key]bool{}
	for _, key := range keys {
		l.peer(ctx, key)
		if lane, read := l.Peers[key]; read && !listed[key] {
			l.Lanes, listed[key] = append(l.Lanes, lane), true
		}
	}
}

func (l *loader) around(ctx context.Context, task protocol.Task) {
	for _, ref := range task.Refs() {
		l.named(ctx, ref.Repo)
	}
	for _, item := range task.Items {
		l.repo(ctx, item.Peer.Repo)
		l.repo(ctx, item.Source.Origin.Repo)
	}
	for _, key := range task.Needs(l.Surroundings) {
		l.peer(ctx, key)
	}
	for _, key := range task.Dependencies(l.Surroundings) {
		if l.err == nil {
			l.err = l.Queries.addGraph(ctx, l.Graph, key)
		}
	}
}

func (l *loader) named(ctx context.Context, fullName string) {
	if fullName != "" && l.fresh(fullName) {
		l.add(l.Queries.RepoNamed(ctx, fullName))
	}
}

func (l *loader) repo(ctx context.Context, id protocol.RepoID) {
	if id != 0 && id != l.Repo.ID && l.fresh(id) {
		l.add(l.Queries.Repo(ctx, id))
	}
}

func (l *loader) add(repo Repo, found bool, err error) {
	l.err = err
	if _, known := l.RepoOf(repo.ID); found && !known && repo.Active && repo.Installation == l.Repo.Installation {
		l.Repos = append(l.Repos, repo.Repo)
	}
}

func (l *loader) peer(ctx context.Context, key protocol.Key) {
	if !l.fresh(key) {
		return
	}
	l.repo(ctx, key.Repo)
	if _, known := l.RepoOf(key.Repo); !known || l.err != nil {
		return
	}
	if task, athand := l.athand[key]; athand {
		l.Peers[key] = *task
		return
	}
	task, read, err := l.Queries.Task(ctx, key)
	if l.err = err; read {
		l.Peers[key] = task
		return
	}
	if l.err != nil {
		return
	}
	var current protocol.Key
	if current, l.err = l.Queries.Current(ctx, key); current != key {
		l.Moves[key] = current
		l.peer(ctx, current)
	}
}
