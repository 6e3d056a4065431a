package overview

import (
	"context"
	"errors"
	"slices"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
	"heed/internal/view"
)

// ErrNotFound is said alike of what does not exist and of what the reader may not see.
var ErrNotFound = errors.New("not found")

// Viewer is who a page is loaded for.
type Viewer interface {
	Role(context.Context, store.Repo) (protocol.Role, error)
	// Conceal hides the repositories that the viewer may not see.
	Conceal(context.Context, *protocol.Surroundings) error
}

// Pages loads what one person is shown. No load decodes more tasks than it shows.
type Pages struct {
	Queries store.Queries
	Login   string
	Viewer  Viewer
	// Repos is where the viewer holds a role. Nothing is loaded from any other.
	Repos []store.Repo
}

// Only narrows the pages to "owner/name", unless that is empty.
func (p Pages) Only(fullName string) (Pages, error) {
	if fullName == "" {
		return p, nil
	}
	repo, err := p.named(fullName)
	p.Repos = []store.Repo{repo}
	return p, err
}

func (p Pages) named(fullName string) (store.Repo, error) {
	i := slices.IndexFunc(p.Repos, func(repo store.Repo) bool { return repo.Is(fullName) })
	if i < 0 {
		return store.Repo{}, ErrNotFound
	}
	return p.Repos[i], nil
}

// repo finds a repository that a query over p.Repos has named.
func (p Pages) repo(id protocol.RepoID) store.Repo {
	return p.Repos[slices.IndexFunc(p.Repos, func(repo store.Repo) bool { return repo.ID == id })]
}

// IDs lists the repositories.
func (p Pages) IDs() []protocol.RepoID {
	ids := make([]protocol.RepoID, len(p.Repos))
	for i, repo := range p.Repos {
		ids[i] = repo.ID
	}
	return ids
}

// context loads surroundings as the viewer may see them.
func (p Pages) context(ctx context.Context, repo store.Repo, scope store.Scope) (view.Context, view.Reader, error) {
	around, err := p.Queries.Surroundings(ctx, repo, scope)
	if err == nil {
		err = p.Viewer.Conceal(ctx, &around)
	}
	reader := view.Reader{Login: p.Login}
	if err == nil {
		reader.Role, err = p.Viewer.Role(ctx, repo)
	}
	return view.ContextFor(reader, around), reader, err
}

func (p Pages) task(ctx context.Context, ref record.Ref) (store.Repo, protocol.Task, error) {
	repo, err := p.named(ref.Repo)
	if err != nil {
		return repo, protocol.Task{}, err
	}
	key, err := p.Queries.Current(ctx, protocol.Key{Repo: repo.ID, Number: ref.Number})
	if err != nil {
		return repo, protocol.Task{}, err
	}
	if !slices.Contains(p.IDs(), key.Repo) {
		return repo, protocol.Task{}, ErrNotFound
	}
	task, found, err := p.Queries.Task(ctx, key)
	if err == nil && (!found || !task.IsTask() && !task.HasCard()) {
		err = ErrNotFound
	}
	return p.repo(key.Repo), task, err
}
