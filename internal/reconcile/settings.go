package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"heed/internal/config"
	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/secret"
	"heed/internal/store"
)

// settings reads a repository's heed.yml, and starts or changes Heed's work there.
func (r *Reconciler) settings(ctx context.Context, subject store.Subject) error {
	repo, now := subject.Repo, r.Clock.Now()
	next, configured, err := r.ReadSettings(ctx, repo)
	if err != nil {
		return err
	}
	var found survey
	starts := repo.Since.IsZero() || next.Policy.Mode != repo.Policy.Mode
	if starts {
		next.Since = now.UTC().Truncate(time.Second)
		next.PollFrom = next.Since
		if next.Policy.Mode != protocol.Off {
			if found, err = r.survey(ctx, repo, &next, configured); err != nil {
				return err
			}
		}
		r.Log.Info().Str("repo", repo.FullName()).Str("mode", string(next.Policy.Mode)).Int("labelled", len(found.issues)).Msg("watching")
	}
	if len(next.Problems) > 0 && !slices.Equal(next.Problems, repo.Problems) {
		r.Log.Warn().Str("repo", repo.FullName()).Bool("only_halts", next.Unreadable).Msg("cannot use heed.yml; heed doctor says why")
	}
	changed := starts || !next.SamePolicy(repo.Settings)
	// `heed init` writes the forms with heed.yml, so only such a repository is worth asking at each poll.
	if next.Policy.Mode == protocol.Enforce && (changed || repo.Stale || configured && next.Forms == "") {
		// No ruling waits for this. After a failure, the next reading tries again.
		if next.Forms, err = r.Client(repo.Installation).Forms(ctx, repo.Repo); err != nil {
			r.Log.Debug().Err(err).Str("repo", repo.FullName()).Msg("cannot look for issue forms")
		}
	}
	if !changed && !repo.Stale && slices.Equal(next.Problems, repo.Problems) && next.Forms == repo.Forms {
		return nil
	}
	return r.Store.Write(ctx, func(tx *store.Tx) error {
		errs := []error{tx.Lock(ctx, repo.ID)}
		if starts && !repo.Since.IsZero() && !repo.Enforced() {
			errs = append(errs, tx.ForgetUnwritten(ctx, repo.ID))
		}
		if starts {
			errs = append(errs, found.keep(ctx, tx, repo), tx.Wake(ctx, store.RepoJob(store.JobPoll, repo.Repo)))
		}
		if found.rebuilds {
			next.Rebuilt = r.Clock.Now()
		}
		errs = append(errs, tx.SaveSettings(ctx, repo.ID, next))
		if next.Forms != "" && (changed || next.Forms != repo.Forms) {
			errs = append(errs, tx.Wake(ctx, store.RepoJob(store.JobForms, repo.Repo)))
		}
		if changed {
			return errors.Join(append(errs, tx.WakeRepo(ctx, repo.Repo))...)
		}
		if !slices.Equal(next.Problems, repo.Problems) {
			errs = append(errs, tx.Wake(ctx, store.RepoJob(store.JobDigest, repo.Repo)))
		}
		waiting, err := tx.Observed(ctx, repo.ID)
		return errors.Join(append(errs, err, tx.WakeEach(ctx, repo.Installation, waiting, store.JobThread))...)
	})
}

// ReadSettings returns the settings that the files call for, and whether there is a file.
func (r *Reconciler) ReadSettings(ctx context.Context, repo store.Repo) (next store.Settings, configured bool, err error) {
	next = repo.Settings
	next.Problems = nil
	var loaded config.Config
	owner, own, err := r.Client(repo.Installation).Config(ctx, repo.Repo)
	switch {
	case errors.Is(err, github.ErrRefused):
		next.Problems = []string{unreadableConfig(err)}
	case err != nil:
		return next, false, err
	default:
		loaded, err = config.Load(owner, own)
		problems, _ := errors.AsType[config.Problems](err)
		for _, problem := range problems {
			text := problem.String()
			if problem.File == config.OwnerFile && !repo.Private {
				// The owner's repository may be private.
				text = problem.Origin.String() + ": run heed validate there to see what is wrong"
			}
			text, _ = secret.Redact(text)
			next.Problems = append(next.Problems, text)
		}
	}
	if next.Problems != nil {
		if repo.Since.IsZero() {
			next.Policy, next.Unreadable = protocol.DefaultPolicy(), true
		}
		return next, true, nil
	}

	next.Policy, next.Unreadable = loaded.Policy, false
	if !loaded.Present && repo.Policy.Mode == protocol.Observe {
		next.Policy.Mode = protocol.Observe // Only a file switches Heed on.
	}
	for _, spec := range protocol.LabelSpecs {
		next.Former = append(slices.Clip(next.Former), strings.ToLower(repo.Policy.Spec(spec.Label).Name))
	}
	next.Former = slices.DeleteFunc(next.Former, func(name string) bool {
		_, inUse := next.Policy.LabelNamed(name)
		return inUse || repo.Since.IsZero()
	})
	slices.Sort(next.Former)
	next.Former = slices.Compact(next.Former)
	return next, loaded.Present, nil
}
