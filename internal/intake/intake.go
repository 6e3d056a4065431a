// Package intake turns webhooks and polls into the same observations, and stores
// them. It rules on nothing and reads no comment beyond asking whether it is an everyday one.
package intake

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// Intake is the first stage.
type Intake struct {
	Store *store.Store
	App   *github.App
	Clock clockwork.Clock
	Log   zerolog.Logger
	// Interval is the time between polls. It may call GitHub.
	Interval func(context.Context) time.Duration
	// Redeliver says that this server takes webhooks, so that failed ones are worth asking for again.
	Redeliver bool
}

// Handlers returns the stage's jobs.
func (in *Intake) Handlers() map[store.JobKind]store.Handler {
	return map[store.JobKind]store.Handler{
		store.JobDiscover:     in.discover,
		store.JobPrune:        in.prune,
		store.JobRedeliver:    in.redeliver,
		store.JobInstallation: in.installation,
		store.JobPoll:         in.Store.InRepo(in.poll),
	}
}

// Start has everything looked at once, for whatever happened while Heed was down.
func (in *Intake) Start(ctx context.Context) error {
	repos, err := in.Store.Read().Repos(ctx)
	if err != nil {
		return err
	}
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		for _, repo := range repos {
			if err := tx.Wake(ctx, store.RepoJob(store.JobPoll, repo.Repo)); err != nil {
				return err
			}
		}
		return errors.Join(tx.Wake(ctx, store.Discover), tx.Wake(ctx, store.Job{Kind: store.JobPrune, Key: store.Discover.Key}))
	})
}

// saw stores an observation, or for an everyday comment only who wrote it and when. It reports which.
func saw(ctx context.Context, tx *store.Tx, installation int64, o store.Observation) (observed bool, err error) {
	if !everyday(o) {
		return true, tx.Observe(ctx, installation, o)
	}
	// A deletion and an edit by someone else report nothing, and a pull request has no silence clock.
	if o.Kind == store.SawCommentDeleted || o.Pull || o.By != (protocol.Account{}) && o.By != o.Post.Author {
		return false, nil
	}
	return false, tx.Remark(ctx, installation, o.Key, store.Remark{By: o.Post.Author, Comment: o.Post.ID, At: o.Post.Written()})
}

func everyday(o store.Observation) bool {
	if o.Post == nil || !record.Everyday(o.Post.Body) || o.Before != nil && !record.Everyday(o.Before.Body) {
		return false
	}
	// An App's comment that was changed may be Heed's card.
	return !o.Post.Author.Bot || o.Kind == store.SawComment && o.Before == nil && o.Post.Unedited()
}
