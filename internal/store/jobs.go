package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"heed/internal/protocol"
)

// The stages never call each other. They wake these jobs.
const (
	// Intake.
	JobDiscover     JobKind = "discover"     // list the installations
	JobRedeliver    JobKind = "redeliver"    // ask for the webhooks that failed
	JobInstallation JobKind = "installation" // list one installation's repositories
	JobPoll         JobKind = "poll"         // catch up on one repository
	JobPrune        JobKind = "prune"        // delete what will never be ruled on

	// Reconcile.
	JobSettings JobKind = "settings" // read one repository's heed.yml
	JobScreen   JobKind = "screen"   // rule on one thread's halts, ahead of reading it
	JobThread   JobKind = "thread"   // read one issue or pull request, and rule on it

	// Publish.
	JobLabels   JobKind = "labels"   // write one issue's labels
	JobComments JobKind = "comments" // write one issue's receipts and card
	JobCheck    JobKind = "check"    // write the check on one commit
	JobDigest   JobKind = "digest"   // write one repository's digest
	JobForms    JobKind = "forms"    // make the labels that one repository's issue forms apply
	JobNotify   JobKind = "notify"   // send one channel's notices
)

// Discover is the one job of its kind.
var Discover = Job{Kind: JobDiscover, Key: "app"}

// InstallationJob lists an installation's repositories.
func InstallationJob(id int64) Job {
	return Job{Kind: JobInstallation, Key: strconv.FormatInt(id, 10), Installation: id}
}

// RepoJob is a job about a whole repository.
func RepoJob(kind JobKind, repo protocol.Repo) Job {
	return ThreadJob(kind, repo.Installation, protocol.Key{Repo: repo.ID})
}

// ThreadJob is a job about an issue or a pull request.
func ThreadJob(kind JobKind, installation int64, key protocol.Key) Job {
	return Job{Kind: kind, Key: key.String(), Installation: installation}
}

// CheckJob writes the check on a commit.
func CheckJob(installation int64, repo protocol.RepoID, sha string) Job {
	job := ThreadJob(JobCheck, installation, protocol.Key{Repo: repo})
	job.Key += "@" + sha
	return job
}

// If returns the job as urgent or not.
func (j Job) If(urgent bool) Job {
	j.Urgent = urgent
	return j
}

// Subject is what a job within a repository is about. Key.Number is zero for the repository as a whole.
type Subject struct {
	Repo Repo
	Key  protocol.Key
	SHA  string
}

// InRepo adapts a handler of jobs within a repository. Where the App cannot work the job
// ends undone: it is woken again when the repository comes back.
func (s *Store) InRepo(handle func(context.Context, Subject) error) Handler {
	return func(ctx context.Context, job Job) error {
		name, sha, _ := strings.Cut(job.Key, "@")
		key, err := protocol.ParseKey(name)
		if err != nil {
			return err
		}
		repo, found, err := s.Read().Repo(ctx, key.Repo)
		if err != nil || !found || !repo.Reachable() {
			return err
		}
		if err := handle(ctx, Subject{repo, key, sha}); err != nil {
			return fmt.Errorf("%s: %w", repo.FullName(), err)
		}
		return nil
	}
}

// WakeEach wakes some kinds of job for each of some threads.
func (tx *Tx) WakeEach(ctx context.Context, installation int64, keys []protocol.Key, kinds ...JobKind) error {
	for _, key := range keys {
		for _, kind := range kinds {
			if err := tx.Wake(ctx, ThreadJob(kind, installation, key)); err != nil {
				return err
			}
		}
	}
	return nil
}

// WakeRepo has all that is unfinished in a repository looked at again.
func (tx *Tx) WakeRepo(ctx context.Context, repo protocol.Repo) error {
	keys, err := all(ctx, tx.Queries, scanKey, `
		SELECT repo, number FROM threads WHERE repo = $1 AND live
		UNION SELECT repo, number FROM observations WHERE repo = $1
		UNION SELECT repo, number FROM comments WHERE repo = $1 AND pending
		UNION SELECT repo, number FROM heads WHERE repo = $1`, repo.ID)
	if err != nil {
		return err
	}
	if err := tx.WakeEach(ctx, repo.Installation, keys, JobThread, JobLabels); err != nil {
		return err
	}
	return tx.Wake(ctx, RepoJob(JobDigest, repo))
}
