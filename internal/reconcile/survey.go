package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/store"
)

const (
	// justInstalled is how long after an installation its time still tells old issues from new ones.
	justInstalled = time.Hour
	// justAdded is how long a repository that joins an older installation may have gone unnoticed.
	justAdded = time.Minute
	// sampled is how many of the latest labelled issues are searched for Heed's own writes.
	sampled = 20
	// rebuildMargin is how far before Heed's last sign of life a rebuild starts to poll.
	rebuildMargin = 24 * time.Hour
)

// survey is what a repository holds when Heed starts to watch it.
type survey struct {
	issues []protocol.Issue
	pulls  []github.Pull
	digest int
	// rebuilds says that Heed has governed it before.
	rebuilds bool
}

// survey lists what must be read. On first sight it also works out, from what is on GitHub
// alone, whether Heed has been here before and since when, and sets next to match.
func (r *Reconciler) survey(ctx context.Context, repo store.Repo, next *store.Settings, configured bool) (found survey, err error) {
	p := &pass{Reconciler: r, repo: repo, client: r.Client(repo.Installation), now: r.Clock.Now()}
	p.repo.Settings = *next
	if p.self, err = r.Self(ctx); err != nil {
		return found, err
	}
	if found.pulls, err = p.client.OpenPulls(ctx, repo.Repo); err != nil && !unsupported(err) {
		return found, err
	}
	names, err := p.client.LabelNames(ctx, repo.Repo)
	if err != nil {
		return found, err
	}
	if found.issues, err = p.labelled(ctx, names); err != nil || !repo.Since.IsZero() {
		return found, err
	}

	var standing mark.Standing
	if slices.Contains(names, mark.DigestLabel) {
		digests, err := p.client.IssuesWith(ctx, repo.Repo, mark.DigestLabel, "all")
		if err != nil && !unsupported(err) {
			return found, err
		}
		for _, digest := range digests {
			if p.own(digest.Author) {
				if found.digest = digest.Key.Number; !r.Seal.Open(digest.Body, &standing) || standing.Repo != repo.ID {
					standing = mark.Standing{}
				}
			}
		}
	}
	if standing.Mode != protocol.Enforce {
		if standing, err = p.infer(ctx, found.issues, standing, configured); err != nil {
			return found, err
		}
	}
	if !configured {
		next.Policy.Mode = standing.Mode
	}
	next.Since, next.PollFrom = standing.Since, standing.Since
	found.rebuilds = standing.Mode == protocol.Enforce && !standing.CaughtUp.IsZero()
	if from := standing.CaughtUp.Add(-rebuildMargin); from.After(next.Since) {
		next.PollFrom = from
	}
	return found, nil
}

// labelled lists the issues that carry Heed's labels: the open ones, and closed ones that still wait for someone.
func (p *pass) labelled(ctx context.Context, names []string) ([]protocol.Issue, error) {
	var issues []protocol.Issue
	listed := map[int]bool{}
	for _, name := range names {
		if !governs(p.repo.Policy, name) {
			continue
		}
		which := "all"
		label, _ := p.repo.Policy.LabelNamed(name)
		if _, isState := label.State(); isState {
			which = "open"
		}
		carrying, err := p.client.IssuesWith(ctx, p.repo.Repo, name, which)
		if err != nil && !unsupported(err) {
			return nil, err
		}
		for _, issue := range carrying {
			if !listed[issue.Key.Number] {
				issues, listed[issue.Key.Number] = append(issues, issue), true
			}
		}
	}
	return issues, nil
}

// infer tells a repository that Heed governed from one that used its labels before it came, and both from a new one.
func (p *pass) infer(ctx context.Context, issues []protocol.Issue, observed mark.Standing, configured bool) (mark.Standing, error) {
	installations, err := p.Store.Read().Installations(ctx)
	if err != nil {
		return mark.Standing{}, err
	}
	installed := installations[p.repo.Installation]
	standing := mark.Standing{Mode: protocol.Enforce, Since: installed}
	if p.now.Sub(installed) > justInstalled {
		standing.Since = p.now.Add(-justAdded).UTC().Truncate(time.Second)
	}
	if observed.Mode == protocol.Observe {
		standing.Since = p.now.UTC().Truncate(time.Second)
	}
	old := slices.DeleteFunc(slices.Clone(issues), func(issue protocol.Issue) bool { return !issue.Created.Before(standing.Since) })
	slices.SortStableFunc(old, func(a, b protocol.Issue) int { return b.Updated.Compare(a.Updated) })
	for i, issue := range old {
		if issue.Updated.Before(standing.Since) && !configured {
			standing.Mode = protocol.Observe
		}
		if i >= sampled || issue.Updated.Before(standing.Since) && issue.Comments == 0 {
			continue
		}
		p.key = issue.Key
		t, err := p.timeline(ctx)
		if _, moved := errors.AsType[*github.Moved](err); err != nil && !moved && !unsupported(err) {
			return standing, err
		}
		for _, e := range slices.Backward(t.events) {
			if p.own(e.Actor) && e.Kind != github.Other {
				governed := mark.Standing{Mode: protocol.Enforce, Since: installed, CaughtUp: e.At}
				if checkpoint, valid := p.checkpoint(issue, t); valid {
					governed.Since = checkpoint.Since
				}
				return governed, nil
			}
			if e.Kind == github.Labeled && governs(p.repo.Policy, e.Label) && e.At.Before(standing.Since) && !configured {
				standing.Mode = protocol.Observe
			}
		}
	}
	return standing, nil
}

func (found survey) keep(ctx context.Context, tx *store.Tx, repo store.Repo) error {
	var errs []error
	if found.digest != 0 {
		errs = append(errs, tx.SaveDigest(ctx, repo.ID, store.Digest{Number: found.digest}))
	}
	for _, issue := range found.issues {
		errs = append(errs, tx.Observe(ctx, repo.Installation, store.Observation{Kind: store.SawIssue, Key: issue.Key, Issue: &issue}))
	}
	for _, pull := range found.pulls {
		errs = append(errs, tx.Observe(ctx, repo.Installation, store.Observation{Kind: store.SawChange, Key: pull.Key, Pull: true}))
	}
	return errors.Join(errs...)
}
