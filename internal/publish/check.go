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

// CheckName is the check that admins make required.
const CheckName = "heed/protocol"

// check writes the check on one commit, if it differs from what the commit shows.
func (p *Publisher) check(ctx context.Context, subject store.Subject) error {
	repo, q := subject.Repo, p.Store.Read()
	stored, err := q.PullsAt(ctx, repo.ID, subject.SHA)
	if err != nil || len(stored) == 0 || !repo.Enforced() {
		return err
	}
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
	written, err := q.Checked(ctx, repo.ID, subject.SHA)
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

	title, summary := render.Check(view.CheckOf(result, view.Context{Surroundings: around}))
	sum := mark.Sum(title + "\n" + summary)
	if sum == written {
		return nil
	}
	// If the write's fate is unknown, the commit may show either result: the next one must be written whatever it is.
	if err := p.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveChecked(ctx, repo.ID, subject.SHA, "?") }); err != nil {
		return err
	}
	writeCtx := ctx
	if !result.Passed {
		writeCtx = github.Urgent(ctx)
	}
	run := github.Check{Name: CheckName, SHA: subject.SHA, Passed: result.Passed, Title: title, Summary: summary}
	if err := p.Client(repo.Installation).CreateCheck(writeCtx, repo.Repo, run); err != nil {
		return err
	}
	return p.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveChecked(ctx, repo.ID, subject.SHA, sum) })
}
