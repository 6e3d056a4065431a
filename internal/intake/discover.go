package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

// keptUnread is how long observations wait for a repository to be installed.
const keptUnread = 7 * 24 * time.Hour

// prune sweeps once a day.
func (in *Intake) prune(ctx context.Context, _ store.Job) error {
	now := in.Clock.Now()
	if err := in.Store.Prune(ctx, now.Add(-keptUnread)); err != nil {
		return err
	}
	return store.WaitUntil(now.Add(24 * time.Hour))
}

// discover lists the installations. Each then has a job of its own, so that one's trouble delays no other.
func (in *Intake) discover(ctx context.Context, job store.Job) error {
	if _, err := in.App.Self(ctx); err != nil {
		return err
	}
	installations, err := in.App.Installations(ctx)
	if err != nil {
		return err
	}
	now := in.Clock.Now()
	next := now.Add(in.Interval(ctx))
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		lost, err := tx.Installations(ctx)
		errs := []error{err, tx.WakeAt(ctx, job, next)}
		for _, installation := range installations {
			if !installation.Suspended {
				delete(lost, installation.ID)
				errs = append(errs, tx.AddInstallation(ctx, installation.ID, installation.Created), tx.Wake(ctx, store.InstallationJob(installation.ID)))
			}
		}
		for id := range lost {
			in.Log.Info().Int64("installation", id).Msg("the installation is suspended or removed")
			errs = append(errs, tx.RemoveInstallation(ctx, id))
		}
		if in.Redeliver {
			errs = append(errs, tx.Wake(ctx, store.Job{Kind: store.JobRedeliver, Key: job.Key}))
		}
		return errors.Join(errs...)
	})
}

// installation brings the list of an installation's repositories up to date.
func (in *Intake) installation(ctx context.Context, job store.Job) error {
	working, err := in.Store.Read().Installations(ctx)
	if _, works := working[job.Installation]; !works {
		return err
	}
	listed, err := in.App.Client(job.Installation).Repos(ctx)
	if err != nil {
		return err
	}
	stored, err := in.Store.Read().ReposOf(ctx, job.Installation)
	if err != nil {
		return err
	}
	before := map[protocol.RepoID]protocol.Repo{}
	for _, repo := range stored {
		before[repo.ID] = repo.Repo
	}
	changed := slices.DeleteFunc(slices.Clone(listed), func(repo protocol.Repo) bool {
		defer delete(before, repo.ID)
		return before[repo.ID] == repo
	})
	if len(changed)+len(before) == 0 {
		return nil
	}
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		var errs []error
		for _, repo := range before {
			errs = append(errs, tx.Deactivate(ctx, repo))
		}
		for _, repo := range changed {
			errs = append(errs, tx.SaveRepo(ctx, repo), tx.Doubt(ctx, repo), tx.WakeRepo(ctx, repo), tx.Wake(ctx, store.RepoJob(store.JobPoll, repo)))
		}
		return errors.Join(errs...)
	})
}

const (
	// redeliverable is how long GitHub keeps a delivery.
	redeliverable = 3 * 24 * time.Hour
	// mostRedeliveries keeps a long outage from using up the App's own rate limit at once.
	mostRedeliveries = 100
)

// redeliver asks for the webhooks that failed. Polls find most of what they held, but
// only a payload has the original text of an edited comment, or any of a deleted one.
func (in *Intake) redeliver(ctx context.Context, _ store.Job) error {
	now := in.Clock.Now()
	since, err := in.Store.Read().Redelivered(ctx)
	if err != nil {
		return err
	}
	if oldest := now.Add(-redeliverable); since.Before(oldest) {
		since = oldest
	}
	failed, err := in.App.FailedDeliveries(ctx, since)
	if errors.Is(err, github.ErrNotFound) {
		return nil // The App has no webhook.
	}
	if err != nil {
		return err
	}
	// A delivery is listed only once it has timed out, so the next look starts a little earlier.
	through := now.Add(-time.Minute)
	asked := 0
	for _, delivery := range failed {
		// A second failure means that GitHub cannot reach this server, and asking on would never end.
		if _, wanted := events[delivery.Event]; !wanted || delivery.Refused() || delivery.Redelivery {
			continue
		}
		if asked++; asked > mostRedeliveries {
			through = delivery.At
			break
		}
		if err := in.App.Redeliver(ctx, delivery.ID); err != nil && !errors.Is(err, github.ErrRefused) {
			return err
		}
	}
	return in.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveRedelivered(ctx, through) })
}
