package protocol

import (
	"slices"

	"heed/internal/record"
)

// Surroundings is what the rules need to know beyond the task itself.
type Surroundings struct {
	Repo   Repo
	Policy Policy
	// Repos holds the installation's other repositories that the task or act refers to.
	Repos []Repo
	// Switches holds the last stop or resume of each issue that has one, here and in the owner's .github repository.
	Switches []Switch
	// Peers holds the issues in [Task.Watches] that Heed has read.
	Peers map[Key]Task
	// Lanes holds every task of this repository that [Task.Reserves], and for a goal all
	// whose [Task.Goal] it is. It is loaded under the repository's lock, so that two dispatches never race.
	Lanes []Task
	// Graph holds what each task depends on, for every task that this one reaches.
	Graph map[Key][]Key
	// Moves holds the new place of each watched issue that was transferred.
	Moves map[Key]Key
	// Hidden lists those of Repos that the one reader of a view may not see. Rulings leave it empty.
	Hidden []RepoID
}

// Resolve finds the issue that someone referred to. It fails for a repository that Heed does not govern.
func (s Surroundings) Resolve(ref record.Ref) (Key, bool) {
	if ref.Repo == "" || s.Repo.Is(ref.Repo) {
		return s.current(Key{s.Repo.ID, ref.Number}), true
	}
	i := slices.IndexFunc(s.Repos, func(r Repo) bool { return r.Is(ref.Repo) })
	if i < 0 {
		return Key{}, false
	}
	return s.current(Key{s.Repos[i].ID, ref.Number}), true
}

// resolveFrom is Resolve for a text that may stand in another repository, as a goal's lanes may.
func (s Surroundings) resolveFrom(repo RepoID, ref record.Ref) (Key, bool) {
	if ref.Repo == "" {
		return s.current(Key{repo, ref.Number}), true
	}
	return s.Resolve(ref)
}

func (s Surroundings) current(key Key) Key {
	if moved, ok := s.Moves[key]; ok {
		return moved
	}
	return key
}

// RepoOf finds a repository by its id.
func (s Surroundings) RepoOf(id RepoID) (Repo, bool) {
	for _, repo := range append([]Repo{s.Repo}, s.Repos...) {
		if repo.ID == id {
			return repo, true
		}
	}
	return Repo{}, false
}

// MayQuote reports whether names and words from another repository may be shown in this one.
func (s Surroundings) MayQuote(from RepoID) bool {
	repo, known := s.RepoOf(from)
	return known && (!repo.Private || s.Repo.Private) && !slices.Contains(s.Hidden, from)
}
