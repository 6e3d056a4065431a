package reconcile

import (
	"context"
	"errors"
	"slices"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// mostLinks bounds the issues that one pull request, which anyone can open, makes Heed read.
const mostLinks = 100

// pull brings a pull request's links up to date, and passes its directions and commits on to its tasks.
func (p *pass) pull(ctx context.Context) error {
	stored, known, err := p.Store.Read().Pull(ctx, p.key)
	if err != nil || !known && len(p.aboutPull) == 0 {
		return err
	}
	directions, err := p.directions(ctx, slices.Concat(stored.Unplaced, p.aboutPull))
	if err != nil {
		return err
	}
	pull := stored
	var pushed []protocol.Commit
	var shown *github.Pull
	if slices.ContainsFunc(p.aboutPull, func(o store.Observation) bool { return p.pullIsNews(o, stored, known) }) || !known && len(directions) > 0 {
		shown, pushed, err = p.readPull(ctx, &pull)
		if errors.Is(err, github.ErrNotFound) && p.recent(p.aboutPull[0].At) {
			return err
		}
		if err != nil && !unsupported(err) {
			return err
		}
	}
	if shown == nil && !known {
		return p.discard(ctx, p.aboutPull, nil)
	}
	if err := p.link(ctx, &pull); err != nil {
		return err
	}
	pull.Unplaced = unplaced(directions, pull.Links)
	pull.Halted = len(pull.Unplaced) > 0
	return p.Store.Write(ctx, func(tx *store.Tx) error {
		s := &session{pass: p, tx: tx}
		return s.savePull(ctx, pull, shown, directions, pushed)
	})
}

func (p *pass) pullIsNews(o store.Observation, stored store.Pull, known bool) bool {
	if o.Kind == store.SawIssue {
		// Within one second, a poll cannot tell what was read from what followed it.
		return (known || p.known || !o.Issue.Closed) && !o.Issue.Updated.Before(stored.Updated)
	}
	return o.Post == nil
}

// readPull reads the pull request into pull, and returns it with the commits that are new.
func (p *pass) readPull(ctx context.Context, pull *store.Pull) (*github.Pull, []protocol.Commit, error) {
	shown, err := p.client.Pull(ctx, p.repo.Repo, p.key.Number)
	if err != nil {
		return nil, nil, err
	}
	next := *pull
	next.Read = p.now
	next.Key, next.SHA, next.Author, next.Open, next.Updated = p.key, shown.HeadSHA, shown.Author, shown.Open, shown.Updated
	for _, o := range p.aboutPull {
		const keptGroups = 3
		if o.Kind == store.SawMergeGroup && !slices.Contains(next.Groups, o.SHA) {
			next.Groups = append(slices.Clone(next.Groups[max(0, len(next.Groups)-keptGroups+1):]), o.SHA)
		}
	}
	if !shown.Open {
		*pull = next
		return &shown, nil, nil
	}

	outline, err := p.client.Outline(ctx, p.repo.Repo, p.key.Number)
	if err != nil && !unsupported(err) {
		return nil, nil, err
	}
	if next.Described, err = p.resolve(ctx, record.Links(shown.Title+"\n\n"+shown.Body), outline.Closes); err != nil {
		return nil, nil, err
	}
	if next.Config, err = p.configEdit(ctx, next, outline); err != nil {
		return nil, nil, err
	}
	var pushed []protocol.Commit
	if !slices.Contains(pull.Commits, shown.HeadSHA) || pull.SHA != shown.HeadSHA {
		commits, err := p.client.PullCommits(ctx, p.repo.Repo, p.key.Number)
		if err != nil {
			return nil, nil, err
		}
		var refs []record.Ref
		next.Commits = nil
		for _, commit := range commits {
			refs, next.Commits = append(refs, record.Links(commit.Message)...), append(next.Commits, commit.SHA)
			// A commit's own date is the best guess only for those that the pull request was first seen with.
			if pull.SHA != "" {
				commit.At = shown.Updated
			}
			if !slices.Contains(pull.Commits, commit.SHA) && !commit.At.Before(p.repo.Since) {
				pushed = append(pushed, protocol.Commit{SHA: commit.SHA, At: commit.At, Pull: p.key})
			}
		}
		if next.Committed, err = p.resolve(ctx, refs, nil); err != nil {
			return nil, nil, err
		}
	}
	// Anyone can open a pull request, and must not make Heed comment by doing so.
	if len(pushed) > 0 {
		author, err := p.person(ctx, shown.Author, true)
		if err != nil {
			return nil, nil, err
		}
		if p.repo.Policy.RoleOf(author) == protocol.Nobody {
			pushed = nil
		}
	}
	*pull = next
	return &shown, pushed, nil
}

// resolve lists the issues among refs and keys that lie in repositories which this installation rules on.
func (p *pass) resolve(ctx context.Context, refs []record.Ref, keys []protocol.Key) ([]protocol.Key, error) {
	for _, ref := range refs[:min(len(refs), mostLinks)] {
		repo := p.repo
		if ref.Repo != "" {
			var err error
			if repo, _, err = p.Store.Read().RepoNamed(ctx, ref.Repo); err != nil {
				return nil, err
			}
		}
		keys = append(keys, protocol.Key{Repo: repo.ID, Number: ref.Number})
	}
	var kept []protocol.Key
	for _, key := range keys {
		_, watched, err := p.watched(ctx, p.Store.Read(), key)
		if err != nil {
			return nil, err
		}
		if watched && key != p.key && !slices.Contains(kept, key) {
			kept = append(kept, key)
		}
	}
	return kept, nil
}

// link works out the pull request's links, remembers those that were dropped, and lists its files if they matter.
func (p *pass) link(ctx context.Context, pull *store.Pull) error {
	naming, err := p.Store.Read().LinksTo(ctx, p.key, store.Names)
	if err != nil {
		return err
	}
	former := slices.Concat(pull.Links, pull.Dropped)
	pull.Links, pull.Dropped = nil, nil
	for i, keys := range [][]protocol.Key{slices.Concat(pull.Described, pull.Committed, naming), former} {
		for _, key := range keys {
			if key, err = p.Store.Read().Current(ctx, key); err != nil {
				return err
			}
			switch {
			case slices.Contains(pull.Links, key) || slices.Contains(pull.Dropped, key):
			case i == 0:
				pull.Links = append(pull.Links, key)
			default:
				pull.Dropped = append(pull.Dropped, key)
			}
		}
	}
	if !pull.Open || pull.FilesOf == pull.SHA {
		return nil
	}
	around, err := p.Store.Read().Surroundings(ctx, p.repo, store.Scope{Keys: pull.Links})
	if err != nil || !protocol.NeedsFiles(pull.Pull, around) {
		return err
	}
	files, cut, err := p.client.PullFiles(ctx, p.repo.Repo, p.key.Number)
	pull.Files, pull.FilesCut, pull.FilesOf = nil, cut, pull.SHA
	for _, file := range files {
		if pull.Files = append(pull.Files, file.Path); file.Previous != "" {
			pull.Files = append(pull.Files, file.Previous)
		}
	}
	return err
}

func (s *session) savePull(ctx context.Context, pull store.Pull, shown *github.Pull, directions []direction, pushed []protocol.Commit) error {
	if err := s.tx.Lock(ctx, s.key.Repo); err != nil {
		return err
	}
	// A commit that this pull request leaves may have shared its result with another.
	errs := []error{s.tx.WakeChecks(ctx, s.repo.Installation, s.key, false), s.tx.SavePull(ctx, pull), s.tx.Discard(ctx, s.key, s.aboutPull, nil)}
	if pull.Open {
		around, err := s.tx.Surroundings(ctx, s.repo, store.Scope{Keys: pull.Links})
		if err != nil {
			return err
		}
		_, err = s.readFirst(ctx, around, pull.Links)
		blocked := !protocol.Check([]protocol.Pull{pull.Pull}, around).Passed
		errs = append(errs, err, s.tx.WakeChecks(ctx, s.repo.Installation, s.key, blocked))
	}
	errs = append(errs, s.passOn(ctx, directions, pull.Links))
	for _, task := range pull.Links {
		if len(pushed) > 0 {
			errs = append(errs, s.tell(ctx, task, store.Observation{Kind: store.SawCommits, Commits: pushed}))
		}
	}
	if s.known && shown != nil && s.thread.Task.Closed == shown.Open {
		errs = append(errs, s.tell(ctx, s.key, store.Observation{Kind: store.SawChange}))
	}
	return errors.Join(errs...)
}

// pullAsTask is a pull request as something to depend on: complete once merged.
func (p *pass) pullAsTask(ctx context.Context, issue protocol.Issue) (*origin, error) {
	pull, err := p.client.Pull(ctx, p.repo.Repo, p.key.Number)
	task := protocol.Task{Key: p.key, Title: define(issue.Title, "").Title, Closed: !pull.Open, NotPlanned: !pull.Open && !pull.Merged}
	return &origin{task: task, replaces: p.thread.Reading.Ruled}, err
}
