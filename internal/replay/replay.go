// Package replay rules on real threads with only a token. It is the server's own reconcile
// stage, over a temporary database and with no publisher, so it writes nothing to GitHub.
//
// Ruling starts from a thread's card where there is one, and else from its first act.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"heed/internal/github"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/reconcile"
	"heed/internal/store"
)

// atOnce is how many threads are read together. GitHub allows 100 calls at a time.
const atOnce = 8

// callsPerThread is what reading a thread costs, at the upper end of the usual.
const callsPerThread = 4

// Choices is what the user of `heed replay` may choose.
type Choices struct {
	// Latest, if positive, reads only so many of a repository's threads, the last changed, whatever they cost.
	Latest int
	// Adopt takes issues as an App that was installed just now would, where Heed has not been before.
	Adopt bool
	// Progress, if set, hears how many of a repository's threads have been read.
	Progress func(done, total int)
}

// Options says how to reach GitHub. Transport may be nil.
type Options struct {
	URLs      github.URLs
	Token     string
	Transport http.RoundTripper
	Choices
}

// Replay is rulings on one repository. Close it to remove its database.
type Replay struct {
	opts       Options
	calls      *calls
	client     *github.Client
	dir        string
	store      *store.Store
	reconciler *reconcile.Reconciler

	// home is the repository that was asked for, and owners the owner's .github, if the token can see one.
	home, owners *site
	managers     []string
	// others holds the further repositories that tasks depend on, with nil for those out of sight.
	others map[any]*site
}

// Open reads a repository's settings, and what bears on all its tasks. Unless soon is zero, it reads that thread ahead.
func Open(ctx context.Context, opts Options, fullName string, soon int) (_ *Replay, err error) {
	r := &Replay{opts: opts, calls: newCalls(opts.Transport), others: map[any]*site{}}
	r.client = github.TokenClient(opts.URLs, opts.Token, r.calls)
	r.reconciler = &reconcile.Reconciler{
		Client: func(int64) *github.Client { return r.client },
		Self:   func(context.Context) (string, error) { return r.home.self, nil },
		Clock:  clockwork.NewRealClock(), Log: zerolog.Nop(),
	}
	if r.dir, err = os.MkdirTemp("", "heed-replay"); err != nil {
		return nil, err
	}
	var steps errgroup.Group
	steps.Go(func() (err error) {
		r.store, err = store.Open(ctx, store.Options{Dir: r.dir, Log: zerolog.Nop()})
		return err
	})
	steps.Go(func() error { return r.survey(ctx, fullName, soon) })
	if err = steps.Wait(); err == nil {
		r.reconciler.Store = r.store
		err = r.keep(ctx, r.home, r.owners)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close removes the temporary database.
func (r *Replay) Close() (err error) {
	if r.store != nil {
		err = r.store.Close()
	}
	return errors.Join(err, os.RemoveAll(r.dir))
}

// Off reports whether the repository's settings switch Heed off. A replay rules all the same.
func (r *Replay) Off() bool { return r.home.off }

// Reader loads views of what has been ruled.
func (r *Replay) Reader() overview.Reader {
	return overview.Reader{Queries: r.store.Read(), Repo: r.home.Repo, Now: time.Now(), Managers: r.managers}
}

// Task rules on one thread, and on those that can halt it.
func (r *Replay) Task(ctx context.Context, number int) (overview.Loaded, error) {
	issue, err := r.client.Issue(ctx, r.home.Repo.Repo, number)
	switch {
	case errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone):
		return overview.Loaded{}, fmt.Errorf("%s has no issue #%d; check the number", r.home.FullName(), number)
	case err != nil:
		return overview.Loaded{}, err
	case issue.Pull:
		return overview.Loaded{}, fmt.Errorf("%s#%d is a pull request; name the issue that it works on", r.home.FullName(), number)
	}
	if err := r.run(ctx, []protocol.Issue{issue}); err != nil {
		return overview.Loaded{}, err
	}
	return r.Reader().Load(ctx, number)
}

// all rules on each open issue that carries a label of Heed's, or has a comment that may make it a task, and returns their numbers.
// unread counts those that [Choices.Latest] leaves out.
func (r *Replay) all(ctx context.Context) (numbers []int, unread int, err error) {
	issues, err := r.client.IssuesWith(ctx, r.home.Repo.Repo, "", "open")
	if err != nil {
		return nil, 0, err
	}
	r.calls.forgetful.Store(true)
	issues = slices.DeleteFunc(issues, func(issue protocol.Issue) bool {
		return issue.Comments == 0 && !slices.ContainsFunc(issue.Labels, func(name string) bool {
			_, ours := r.home.Policy.LabelNamed(name)
			return ours
		})
	})
	chosen, err := r.afford(issues)
	if err != nil {
		return nil, 0, err
	}
	for _, issue := range chosen {
		numbers = append(numbers, issue.Key.Number)
	}
	return numbers, len(issues) - len(chosen), r.run(ctx, chosen)
}

// afford keeps a replay from taking, unasked, over half of a quota that the user's other tools share.
func (r *Replay) afford(issues []protocol.Issue) ([]protocol.Issue, error) {
	if latest := r.opts.Latest; latest > 0 {
		slices.SortFunc(issues, func(a, b protocol.Issue) int { return cmp.Or(b.Updated.Compare(a.Updated), b.Key.Number-a.Key.Number) })
		issues = issues[:min(latest, len(issues))]
		slices.SortFunc(issues, func(a, b protocol.Issue) int { return a.Key.Number - b.Key.Number })
	} else if left, cost := r.calls.left.Load(), len(issues)*callsPerThread; left != nil && cost > *left/2 {
		return nil, fmt.Errorf("the %d threads of %s would take up to %d calls, and this token has %d left for the hour; add --latest %d to spend about half of them",
			len(issues), r.home.FullName(), cost, *left, max(1, *left/2/callsPerThread))
	}
	return issues, nil
}

// run rules on some issues, each after those that it names.
func (r *Replay) run(ctx context.Context, issues []protocol.Issue) error {
	var first, then, named []protocol.Key
	for _, issue := range issues {
		keys, err := r.named(ctx, issue)
		if err != nil {
			return err
		}
		if named = append(named, keys...); len(keys) == 0 {
			first = append(first, issue.Key)
		} else {
			then = append(then, issue.Key)
		}
	}
	all := slices.Concat(first, then)
	named = slices.DeleteFunc(named, func(key protocol.Key) bool { return slices.Contains(all, key) })
	switches := slices.Concat(r.home.switches(), r.owners.switches())
	// Where cards hold what came before a stop, it bears on what follows. Elsewhere it would refuse a task's whole past.
	stopsFirst := r.home.self != "" || slices.ContainsFunc(switches, func(key protocol.Key) bool { return slices.Contains(all, key) && len(all) == 1 })

	var mu sync.Mutex
	var done int
	progress := func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; r.opts.Progress != nil {
			r.opts.Progress(done, len(all))
		}
	}
	if stopsFirst {
		if err := r.inTurn(ctx, switches); err != nil {
			return err
		}
	}
	for i, wave := range [][]protocol.Key{named, first, then} {
		if err := r.settle(ctx, wave, map[bool]func(){true: progress}[i > 0]); err != nil {
			return err
		}
	}
	needs, err := r.unreadNeeds(ctx, all)
	if err != nil {
		return err
	}
	if err := r.settle(ctx, needs, nil); err != nil {
		return err
	}
	if err := r.inTurn(ctx, switches); err != nil {
		return err
	}
	return r.relay(ctx)
}

func (r *Replay) inTurn(ctx context.Context, keys []protocol.Key) error {
	for _, key := range keys {
		if err := r.settle(ctx, []protocol.Key{key}, nil); err != nil {
			return err
		}
	}
	return nil
}
