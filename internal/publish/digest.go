package publish

import (
	"context"
	"errors"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/render"
	"heed/internal/store"
	"heed/internal/view"
)

const (
	digestTitle = "Heed digest"
	day         = 24 * time.Hour
	// tasksPerRest is how many live tasks earn a second's pause after a digest is worked out, changed or
	// not. That decodes each of them, and the pause holds it to a small share of a core.
	tasksPerRest = 500
)

var digestLabel = protocol.LabelSpec{Name: mark.DigestLabel, Color: "24292f", Description: "The page from which the CoS runs the day. Heed keeps it up to date"}

// digest writes a repository's digest, if it differs from what its issue shows.
func (p *Publisher) digest(ctx context.Context, subject store.Subject) error {
	repo, q, now := subject.Repo, p.Store.Read(), p.Clock.Now()
	// A broken file is reported even where the last good one turns the digest off.
	if !repo.Watched() || !repo.Policy.Digest && len(repo.Problems) == 0 {
		return nil
	}
	digest, err := q.Digest(ctx, repo.ID)
	if err != nil {
		return err
	}
	if now.Before(digest.Next) {
		return store.WaitUntil(digest.Next)
	}
	in, err := overview.DigestInput(ctx, q, repo, now)
	if err != nil || digest.Number == 0 && len(in.Tasks)+len(in.ConfigProblems) == 0 && !in.Observing {
		return err
	}
	text := render.Digest(view.DigestOf(in))
	if sum := mark.Sum(text + repo.Since.String()); sum != digest.Written {
		caughtUp, _, err := q.CaughtUp(ctx, repo.ID)
		if err != nil {
			return err
		}
		standing := mark.Standing{Repo: repo.ID, Mode: repo.Policy.Mode, Since: repo.Since, CaughtUp: caughtUp}
		if err := p.writeDigest(ctx, repo, &digest, mark.With(text, "digest", p.Seal.Close(standing))); err != nil {
			return err
		}
		digest.Written, digest.Attempted = sum, time.Time{}
		digest.Rest(now)
	}
	if spared := now.Add(time.Duration(len(in.Tasks)/tasksPerRest) * time.Second); spared.After(now) && spared.After(digest.Next) {
		digest.Next = spared
	}
	return p.Store.Write(ctx, func(tx *store.Tx) error {
		if len(in.Tasks)+len(in.Week) > 0 {
			// Tasks fall due, and the week moves on, at midnight.
			if err := tx.WakeAt(ctx, store.RepoJob(store.JobDigest, repo.Repo), now.Truncate(day).Add(day)); err != nil {
				return err
			}
		}
		return tx.SaveDigest(ctx, repo.ID, digest)
	})
}

func (p *Publisher) writeDigest(ctx context.Context, repo store.Repo, digest *store.Digest, body string) error {
	client := p.Client(repo.Installation)
	save := func() error {
		return p.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveDigest(ctx, repo.ID, *digest) })
	}
	// Heed may have opened one without hearing of it, or since the backup that it was restored from.
	if digest.Number == 0 {
		if err := p.lookForDigest(ctx, repo, digest); err != nil {
			return err
		}
	}
	if digest.Number != 0 {
		// If the edit's fate is unknown, the issue may show either text.
		digest.Written = ""
		if err := save(); err != nil {
			return err
		}
		err := client.EditIssue(ctx, repo.Repo, digest.Number, body)
		if _, moved := errors.AsType[*github.Moved](err); !moved && !absent(err) {
			return err
		}
	}

	digest.Number, digest.Attempted = 0, p.Clock.Now()
	if err := save(); err != nil {
		return err
	}
	issue, err := client.CreateIssue(ctx, repo.Repo, digestTitle, body, []string{mark.DigestLabel})
	if errors.Is(err, github.ErrGone) {
		return nil // The repository's issues are turned off.
	}
	if err != nil {
		if !github.Doubtful(err) {
			digest.Attempted = time.Time{}
		}
		return errors.Join(err, save())
	}
	digest.Number = issue.Key.Number
	if err := client.DressLabel(ctx, repo.Repo, digestLabel); err != nil {
		p.Log.Debug().Err(err).Msg("the digest's label keeps GitHub's default colour")
	}
	return nil
}

func (p *Publisher) lookForDigest(ctx context.Context, repo store.Repo, digest *store.Digest) error {
	if until := digest.Attempted.Add(2 * store.Patience); p.Clock.Now().Before(until) {
		return store.WaitUntil(until)
	}
	self, err := p.Self(ctx)
	if err != nil {
		return err
	}
	issues, err := p.Client(repo.Installation).IssuesWith(ctx, repo.Repo, mark.DigestLabel, "all")
	for _, issue := range issues {
		if issue.Author.Bot && issue.Author.Login == self {
			digest.Number = issue.Key.Number
		}
	}
	return err
}
