package publish

import (
	"cmp"
	"context"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/render"
	"heed/internal/store"
	"heed/internal/view"
)

const (
	// CheckName is the check that admins make required.
	CheckName = "heed/protocol"
	// ConfigCheckName is the check that only a pull request which edits heed.yml gets.
	ConfigCheckName = "heed/config"
)

// check writes the checks on one commit, where they differ from what the commit shows.
func (p *Publisher) check(ctx context.Context, subject store.Subject) error {
	stored, err := p.Store.Read().PullsAt(ctx, subject.Repo.ID, subject.SHA)
	if err != nil || len(stored) == 0 || !subject.Repo.Enforced() {
		return err
	}
	return cmp.Or(p.protocolCheck(ctx, subject, stored), p.configCheck(ctx, subject, stored))
}

func (p *Publisher) configCheck(ctx context.Context, subject store.Subject, stored []store.Pull) error {
	i := slices.IndexFunc(stored, func(pull store.Pull) bool { return pull.Config.Edits && pull.Config.Of == subject.SHA })
	if i < 0 {
		return nil
	}
	return p.writeCheck(ctx, subject, ConfigCheckName, view.ConfigCheckOf(stored[i].Config.Problems))
}

func (p *Publisher) protocolCheck(ctx context.Context, subject store.Subject, stored []store.Pull) error {
	repo, q := subject.Repo, p.Store.Read()
	var pulls []protocol.Pull
	var scope store.Scope
	for _, pull := range stored {
		pulls, scope.Keys = append(pulls, pull.Pull), slices.Concat(scope.Keys, pull.Links, pull.Dropped)
	}
	around, err := q.Surroundings(ctx, repo, scope)
	if err != nil {
		return err
	}
	result := protocol.Check(pulls, around)
	written, err := q.Checked(ctx, repo.ID, subject.SHA, CheckName)
	if err != nil {
		return err
	}
	// Whatever is still being read wakes this job again. Until then, a commit without a check is blocked anyway.
	unread := slices.ContainsFunc(scope.Keys, func(key protocol.Key) bool {
		_, read := around.Peers[key]
		return !read && around.Moves[key] == protocol.Key{}
	})
	unlisted := slices.ContainsFunc(stored, func(pull store.Pull) bool { return pull.FilesOf != pull.SHA && protocol.NeedsFiles(pull.Pull, around) })
	if result.Passed && (unlisted || repo.Unreadable) {
		return nil
	}
	if result.Passed {
		if rebuilding, err := q.Rebuilding(ctx, repo, protocol.Key{}); rebuilding || err != nil {
			return cmp.Or(err, store.WaitUntil(p.Clock.Now().Add(time.Second)))
		}
	}
	if until := stored[0].Read.Add(store.Patience); unread && written == "" && p.Clock.Now().Before(until) {
		return store.WaitUntil(until)
	}

	if !result.Passed {
		ctx = github.Urgent(ctx)
	}
	return p.writeCheck(ctx, subject, CheckName, view.CheckOf(result, view.Context{Surroundings: around}))
}

func (p *Publisher) writeCheck(ctx context.Context, subject store.Subject, name string, check view.Check) error {
	repo := subject.Repo
	title, summary := render.Check(check)
	sum := mark.Sum(title + "\n" + summary)
	if written, err := p.Store.Read().Checked(ctx, repo.ID, subject.SHA, name); err != nil || sum == written {
		return err
	}
	save := func(written string) error {
		return p.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveChecked(ctx, repo.ID, subject.SHA, name, written) })
	}
	// If the write's fate is unknown, the commit may show either result: the next one must be written whatever it is.
	if err := save("?"); err != nil {
		return err
	}
	run := github.Check{Name: name, SHA: subject.SHA, Passed: check.Passed, Title: title, Summary: summary}
	if err := p.Client(repo.Installation).CreateCheck(ctx, repo.Repo, run); err != nil {
		return err
	}
	return save(sum)
}
