// Package reconcile reads threads, has the protocol rule on what is new in them,
// and commits the rulings. It writes nothing to GitHub.
//
// Observations wake a thread's job, and the timeline orders its acts. All that
// needs the network is gathered into a plan first. One transaction then rules on
// the plan under the repository's lock, and wakes whatever follows from it.
package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/store"
)

// Reconciler is the second stage.
type Reconciler struct {
	Store *store.Store
	// Client reads as an installation.
	Client func(installation int64) *github.Client
	// Self is the App's login. Someone who reads with a token has none, and takes the author of each thread's card for Heed.
	Self  func(context.Context) (string, error)
	Seal  mark.Seal
	Clock clockwork.Clock
	Log   zerolog.Logger
	// Channels names the notification channels that cover a repository. It may be nil.
	Channels func(protocol.Repo) []string
}

// Handlers returns the stage's jobs.
func (r *Reconciler) Handlers() map[store.JobKind]store.Handler {
	return map[store.JobKind]store.Handler{
		store.JobSettings: r.Store.InRepo(r.settings),
		store.JobScreen:   r.onThread((*pass).screen),
		store.JobThread:   r.onThread((*pass).run),
	}
}

// pass is one run of a job on one thread. Its copies are from before the lock is taken: they only decide what to read.
type pass struct {
	*Reconciler
	repo   store.Repo
	key    protocol.Key
	client *github.Client
	self   string
	now    time.Time

	thread store.Thread
	// known says that Heed has read the issue before.
	known bool
	// observations are those about an issue, and aboutPull those about a pull request.
	observations, aboutPull []store.Observation
	// assignees may report on the task without any other role.
	assignees []protocol.Account
}

func (r *Reconciler) onThread(run func(*pass, context.Context) error) store.Handler {
	return r.Store.InRepo(func(ctx context.Context, subject store.Subject) error {
		if subject.Repo.Since.IsZero() {
			return nil // Reading its settings wakes this thread.
		}
		p := &pass{Reconciler: r, repo: subject.Repo, key: subject.Key, client: r.Client(subject.Repo.Installation), now: r.Clock.Now()}
		if err := p.load(ctx); err != nil {
			return err
		}
		if p.repo.Watched() {
			return run(p, ctx)
		}
		if p.known {
			return nil // A task's observations wait for Heed to be switched on again.
		}
		return p.discard(ctx, slices.Concat(p.observations, p.aboutPull), nil)
	})
}

func (p *pass) load(ctx context.Context) (err error) {
	if p.self, err = p.Self(ctx); err != nil {
		return err
	}
	// In this order, a thread that another job has just ruled on is never older than its observations.
	observations, err := p.Store.Read().Observations(ctx, p.key)
	if err != nil {
		return err
	}
	for _, o := range observations {
		if o.Pull {
			p.aboutPull = append(p.aboutPull, o)
		} else {
			p.observations = append(p.observations, o)
		}
	}
	p.thread, p.known, err = p.Store.Read().Thread(ctx, p.key)
	p.assignees = p.thread.Task.Assignees
	return err
}

// settingsFirst is how long an observation waits for settings that are in doubt.
const settingsFirst = 2 * time.Second

// run brings the thread up to date, with a call to GitHub only if something new may have happened.
func (p *pass) run(ctx context.Context) error {
	// Reading the settings wakes this job. Without them, a halt would overtake the acts that came before it.
	if until := p.waitingSince().Add(settingsFirst); p.repo.Stale && p.now.Before(until) {
		return store.WaitUntil(until)
	}
	if err := p.pull(ctx); err != nil {
		return err
	}
	remarks, err := p.Store.Read().Remarks(ctx, p.key)
	if err != nil {
		return err
	}
	local, read, err := p.triage(ctx, remarks)
	if err != nil {
		return err
	}
	if !read && !p.known {
		return p.discard(ctx, p.observations, remarks)
	}
	if !read {
		// A remark may be the report that puts the deadline off.
		if due, err := p.commit(ctx, local); err != nil || !due {
			return err
		}
		p.observations, p.aboutPull, remarks = nil, nil, nil
		if err := p.load(ctx); err != nil {
			return err
		}
	}
	plan, err := p.read(ctx, remarks)
	if moved, ok := errors.AsType[*github.Moved](err); ok {
		return p.transfer(ctx, moved.To)
	}
	if errors.Is(err, errNoIssue) {
		return p.vanish(ctx, remarks)
	}
	if err != nil {
		return err
	}
	_, err = p.commit(ctx, plan)
	return err
}

func (p *pass) discard(ctx context.Context, observations []store.Observation, remarks []store.Remark) error {
	if len(observations)+len(remarks) == 0 {
		return nil
	}
	return p.Store.Write(ctx, func(tx *store.Tx) error { return tx.Discard(ctx, p.key, observations, remarks) })
}

func (p *pass) job(kind store.JobKind) store.Job {
	return store.ThreadJob(kind, p.repo.Installation, p.key)
}

func (p *pass) own(account protocol.Account) bool { return account.Bot && account.Login == p.self }

// recent reports whether reads may still lag behind something that happened at a time.
func (p *pass) recent(at time.Time) bool { return p.now.Sub(at) < store.Patience }

// unsupported reports whether GitHub will never answer a question that Heed can do without.
func unsupported(err error) bool {
	return errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrRefused) || errors.Is(err, github.ErrGone)
}
