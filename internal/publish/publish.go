// Package publish makes every write of the App.
//
// Labels, cards, checks and digests are desired state: each job works out what
// should be shown, and writes the difference. Receipts and notifications are
// queued with the ruling, and each is written once.
package publish

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/notify"
	"heed/internal/protocol"
	"heed/internal/store"
)

// GitHub is what the publisher needs of a [github.Client].
type GitHub interface {
	AddLabels(ctx context.Context, repo protocol.Repo, number int, names []string) (carried, bare []string, err error)
	DressLabel(ctx context.Context, repo protocol.Repo, spec protocol.LabelSpec) error
	RemoveLabel(ctx context.Context, repo protocol.Repo, number int, name string) error
	SetClosed(ctx context.Context, repo protocol.Repo, number int, closed, notPlanned bool) error
	Comment(ctx context.Context, repo protocol.Repo, number int, body string) (protocol.Post, error)
	EditComment(ctx context.Context, repo protocol.Repo, id protocol.CommentID, body string) error
	CreateIssue(ctx context.Context, repo protocol.Repo, title, body string, labels []string) (protocol.Issue, error)
	EditIssue(ctx context.Context, repo protocol.Repo, number int, body string) error
	CreateCheck(ctx context.Context, repo protocol.Repo, check github.Check) error
	Reads
}

// Reads is the part of [GitHub] that changes nothing.
type Reads interface {
	PostsSince(ctx context.Context, repo protocol.Repo, number int, since time.Time) ([]protocol.Post, error)
	IssuesWith(ctx context.Context, repo protocol.Repo, label, state string) ([]protocol.Issue, error)
	Managers(ctx context.Context, repo protocol.Repo) ([]string, error)
	LabelNames(ctx context.Context, repo protocol.Repo) ([]string, error)
	FormLabels(ctx context.Context, repo protocol.Repo) ([]string, error)
}

// Publisher is the third stage.
type Publisher struct {
	Store *store.Store
	// Client writes as an installation.
	Client func(installation int64) GitHub
	// Self is the App's login.
	Self     func(context.Context) (string, error)
	Seal     mark.Seal
	Channels []notify.Channel
	Clock    clockwork.Clock
	Log      zerolog.Logger
	// Started is when this process opened the database.
	Started time.Time
	// Halted, if set, is told how long after its act each halt label went on.
	Halted func(delay time.Duration)
}

// Handlers returns the stage's jobs.
func (p *Publisher) Handlers() map[store.JobKind]store.Handler {
	return map[store.JobKind]store.Handler{
		store.JobLabels:   p.onThread((*writer).labels),
		store.JobComments: p.onThread((*writer).comments),
		store.JobCheck:    p.Store.InRepo(p.check),
		store.JobDigest:   p.Store.InRepo(p.digest),
		store.JobForms:    p.Store.InRepo(p.formLabels),
		store.JobNotify:   p.notify,
	}
}

// writer is one run of a job on one issue.
type writer struct {
	*Publisher
	client GitHub
	repo   store.Repo
	key    protocol.Key
	store.Thread
	// observations and remarks count what waits to be ruled on. The ruling wakes the publisher again.
	observations, remarks int
}

func (p *Publisher) onThread(write func(*writer, context.Context) error) store.Handler {
	return p.Store.InRepo(func(ctx context.Context, subject store.Subject) (err error) {
		if !subject.Repo.Enforced() {
			return nil
		}
		w := &writer{Publisher: p, client: p.Client(subject.Repo.Installation), repo: subject.Repo, key: subject.Key}
		// In this order, an act that is being ruled on shows in one or the other.
		if w.observations, w.remarks, err = p.Store.Read().Unruled(ctx, w.key); err != nil {
			return err
		}
		var known bool
		if w.Thread, known, err = p.Store.Read().Thread(ctx, w.key); !known || w.Task.Gone {
			return err
		}
		err = write(w, ctx)
		if _, moved := errors.AsType[*github.Moved](err); moved || absent(err) {
			return p.Store.Write(ctx, func(tx *store.Tx) error {
				return tx.Observe(ctx, w.repo.Installation, store.Observation{Kind: store.SawChange, Key: w.key})
			})
		}
		return err
	})
}

func (w *writer) job(kind store.JobKind) store.Job {
	return store.ThreadJob(kind, w.repo.Installation, w.key)
}

func absent(err error) bool {
	return errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone) && !errors.Is(err, github.ErrIssuesOff)
}
