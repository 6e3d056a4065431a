package overview

import (
	"context"
	"slices"
	"strings"

	"heed/internal/protocol"
	"heed/internal/store"
	"heed/internal/view"
)

// Needs loads what waits for someone: of each kind, the oldest tasks up to limit.
func (p Pages) Needs(ctx context.Context, limit int) (view.Needs, error) {
	// Where Heed is off, or the repository is archived, nothing that anyone posts would end a wait.
	p.Repos = slices.DeleteFunc(slices.Clone(p.Repos), func(repo store.Repo) bool { return !repo.Watched() })
	stops, err := p.stops(ctx)
	if err != nil {
		return view.Needs{}, err
	}
	var groups []view.NeedGroup
	for _, wait := range []protocol.Wait{protocol.WaitHalted, protocol.WaitAsked, protocol.WaitDirected, protocol.WaitSilent} {
		group, err := p.group(ctx, wait, limit)
		if err != nil {
			return view.Needs{}, err
		}
		groups = append(groups, group)
	}
	_, held, err := p.Queries.Waiting(ctx, store.Filter{Repos: p.IDs(), Wait: protocol.WaitHeld}, 0)
	needs := view.NeedsOf(stops, groups, held)
	var observed, misconfigured []string
	for _, repo := range p.Repos {
		if !repo.Enforced() {
			observed = append(observed, repo.FullName())
		}
		if len(repo.Problems) > 0 {
			misconfigured = append(misconfigured, repo.FullName())
		}
	}
	needs.Notes = view.Caveats(observed, misconfigured)
	return needs, err
}

func (p Pages) group(ctx context.Context, wait protocol.Wait, limit int) (view.NeedGroup, error) {
	keys, total, err := p.Queries.Waiting(ctx, store.Filter{Repos: p.IDs(), Wait: wait}, limit)
	group := view.NeedGroup{WaitLabel: view.LabelOf(wait), Tasks: total, More: max(0, total-len(keys))}
	if err != nil {
		return group, err
	}
	tasks, err := p.Queries.TasksAt(ctx, keys)
	if err != nil {
		return group, err
	}
	// What is open on a task is worded without its lanes and dependencies, which can be hundreds.
	items := map[protocol.RepoID][]protocol.Task{}
	for _, key := range keys {
		items[key.Repo] = append(items[key.Repo], protocol.Task{Key: key, Items: tasks[key].Items})
	}
	for _, repo := range p.Repos {
		if items[repo.ID] == nil {
			continue
		}
		shown, reader, err := p.context(ctx, repo, store.Scope{Tasks: items[repo.ID]})
		if err != nil {
			return group, err
		}
		for _, task := range items[repo.ID] {
			group.Needs = append(group.Needs, view.TaskNeeds(wait, tasks[task.Key], shown, reader)...)
		}
	}
	slices.SortStableFunc(group.Needs, func(a, b view.Need) int { return a.At.Compare(b.At) })
	return group, nil
}

// stops lists each stop once, although an owner's holds in all of the owner's repositories.
func (p Pages) stops(ctx context.Context) (stops []view.Need, err error) {
	switching, err := p.Queries.Switching(ctx)
	if err != nil || len(switching) == 0 {
		return nil, err
	}
	owners, listed := map[string]bool{}, map[protocol.Key]bool{}
	for _, repo := range p.Repos {
		owner := strings.ToLower(repo.Owner)
		if owners[owner] && !slices.ContainsFunc(switching, func(key protocol.Key) bool { return key.Repo == repo.ID }) {
			continue
		}
		owners[owner] = true
		shown, reader, err := p.context(ctx, repo, store.Scope{Keys: switching})
		if err != nil {
			return nil, err
		}
		for _, stop := range shown.Stops() {
			if !listed[stop.Key] {
				stops, listed[stop.Key] = append(stops, view.StopNeed(stop, shown, reader)), true
			}
		}
	}
	return stops, nil
}
