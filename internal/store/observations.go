package store

import (
	"context"
	"database/sql"
	"time"

	"heed/internal/protocol"
)

// Patience is the longest that GitHub's reads are expected to lag behind its writes and webhooks.
const Patience = 15 * time.Second

// Sighting is a kind of observation.
type Sighting string

// The sightings, with the fields of [Observation] that each fills.
const (
	// SawComment is a version of a comment: Post, and from a webhook By and, for an edit, Before.
	SawComment Sighting = "comment"
	// SawCommentDeleted is the last version of a comment: Post.
	SawCommentDeleted Sighting = "comment_deleted"
	// SawEvent is an entry of the timeline: Event and By.
	SawEvent Sighting = "event"
	// SawEdit is a change of title or body: By, Issue and Before.
	SawEdit Sighting = "edit"
	// SawIssue is an issue as it stood: Issue.
	SawIssue Sighting = "issue"
	// SawRelay is a record that another thread addressed to this one: Post, Relay, and By for an edit.
	SawRelay Sighting = "relay"
	// SawCommits is commits that belong to the task: Commits.
	SawCommits Sighting = "commits"
	// SawMergeGroup is a pull request entering the merge queue: SHA.
	SawMergeGroup Sighting = "merge_group"
	// SawChange asks that the thread be read, if it matters to Heed.
	SawChange Sighting = "change"
	// SawNeed asks that it be read in any case.
	SawNeed Sighting = "need"
)

// Observation is something that a webhook or a poll showed. It keeps what
// reading the thread cannot give back: original text, who edited, deletions.
type Observation struct {
	ID   int64        `json:"-"`
	Key  protocol.Key `json:"-"`
	Kind Sighting     `json:"kind"`
	// At is when it was stored.
	At time.Time `json:"at"`
	// Delivered says that a signed webhook brought it.
	Delivered bool `json:"delivered,omitempty"`
	// Pull says that the thread is a pull request.
	Pull bool `json:"pull,omitempty"`

	By      protocol.Account  `json:"by,omitzero"`
	Post    *protocol.Post    `json:"post,omitempty"`
	Issue   *protocol.Issue   `json:"issue,omitempty"`
	Before  *Text             `json:"before,omitempty"`
	Event   *Event            `json:"event,omitempty"`
	Relay   *protocol.Relay   `json:"relay,omitempty"`
	Commits []protocol.Commit `json:"commits,omitempty"`
	SHA     string            `json:"sha,omitempty"`
}

// Text is an issue's or a comment's text before an edit.
type Text struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
}

// Event is enough of a timeline entry to recognise it. A webhook's has no ID, and its time is that of the issue's last update.
type Event struct {
	ID    string    `json:"id,omitempty"`
	Kind  string    `json:"kind"`
	At    time.Time `json:"at"`
	Label string    `json:"label,omitempty"`
}

// Observe stores an observation and wakes the job that rules on it.
func (tx *Tx) Observe(ctx context.Context, installation int64, o Observation) error {
	o.At = tx.store.clock.Now()
	err := tx.do(ctx, `INSERT INTO observations (repo, number, at, observation) VALUES ($1, $2, $3, $4)`,
		o.Key.Repo, o.Key.Number, o.At.Unix(), asJSON{o})
	if err != nil {
		return err
	}
	if o.Post != nil {
		return tx.Wake(ctx, ThreadJob(JobScreen, installation, o.Key).If(true))
	}
	return tx.Wake(ctx, ThreadJob(JobThread, installation, o.Key))
}

// Observations lists what waits to be ruled on in a thread, in the order stored.
func (q Queries) Observations(ctx context.Context, key protocol.Key) ([]Observation, error) {
	return all(ctx, q, func(rows *sql.Rows) (o Observation, err error) {
		err = rows.Scan(&o.ID, asJSON{&o})
		o.Key = key
		return o, err
	}, `SELECT id, observation FROM observations WHERE repo = $1 AND number = $2 ORDER BY id`, key.Repo, key.Number)
}

// Unruled counts what waits to be ruled on in a thread. Remarks can only be reports; observations can be anything.
func (q Queries) Unruled(ctx context.Context, key protocol.Key) (observations, remarks int, err error) {
	err = q.row(ctx, `SELECT
		(SELECT COUNT(*) FROM observations WHERE repo = $1 AND number = $2),
		(SELECT COUNT(*) FROM remarks WHERE repo = $1 AND number = $2)`, key.Repo, key.Number).Scan(&observations, &remarks)
	return observations, remarks, err
}

// Rebuilding reports whether a thread of a lost database, other than one, has yet to be read again.
// It may hold a stop, a contradiction or a surface.
func (q Queries) Rebuilding(ctx context.Context, repo Repo, except protocol.Key) (rebuilding bool, err error) {
	if repo.Rebuilt.IsZero() {
		return false, nil
	}
	err = q.row(ctx, `
		SELECT EXISTS (SELECT 1 FROM observations WHERE repo = $1 AND number <> $2 AND at <= $3
		AND NOT EXISTS (SELECT 1 FROM threads WHERE threads.repo = observations.repo AND threads.number = observations.number))`,
		repo.ID, except.Number, repo.Rebuilt.Unix()).Scan(&rebuilding)
	return rebuilding, err
}

// Observed lists the threads of a repository that have observations.
func (q Queries) Observed(ctx context.Context, repo protocol.RepoID) ([]protocol.Key, error) {
	return all(ctx, q, scanKey, `SELECT DISTINCT repo, number FROM observations WHERE repo = $1`, repo)
}

// Remark is an everyday comment, or its author's edit of one: who and when, and no text.
type Remark struct {
	By      protocol.Account
	Comment protocol.CommentID
	At      time.Time
}

// Remark stores an everyday comment. It wakes a job only where the comment may end a Silence Audit.
func (tx *Tx) Remark(ctx context.Context, installation int64, key protocol.Key, r Remark) error {
	// Two statements cost less than one with RETURNING, for which SQLite builds a table.
	err := tx.do(ctx, `
		INSERT INTO remarks (repo, number, login, bot, comment, at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo, number, login) DO UPDATE SET comment = excluded.comment, at = excluded.at WHERE excluded.at >= remarks.at`,
		key.Repo, key.Number, r.By.Login, r.By.Bot, r.Comment, r.At.Unix())
	if err != nil {
		return err
	}
	var audited bool
	err = tx.row(ctx, `SELECT TRUE FROM threads `+tx.indexedBy("threads_audited")+`WHERE repo = $1 AND number = $2 AND audited`, key.Repo, key.Number).Scan(&audited)
	if !audited {
		return optional(err)
	}
	return tx.Wake(ctx, ThreadJob(JobThread, installation, key))
}

// Remarks lists the everyday comments that wait to be ruled on in a thread, oldest first.
func (q Queries) Remarks(ctx context.Context, key protocol.Key) ([]Remark, error) {
	return all(ctx, q, func(rows *sql.Rows) (r Remark, err error) {
		var at int64
		err = rows.Scan(&r.By.Login, &r.By.Bot, &r.Comment, &at)
		r.At = time.Unix(at, 0).UTC()
		return r, err
	}, `SELECT login, bot, comment, at FROM remarks WHERE repo = $1 AND number = $2 ORDER BY at, comment`, key.Repo, key.Number)
}

// Discard deletes observations and remarks that have been ruled on.
func (tx *Tx) Discard(ctx context.Context, key protocol.Key, observations []Observation, remarks []Remark) error {
	if err := tx.announce(ctx, key.Repo); err != nil {
		return err
	}
	for _, o := range observations {
		if err := tx.do(ctx, `DELETE FROM observations WHERE id = $1`, o.ID); err != nil {
			return err
		}
	}
	for _, r := range remarks {
		err := tx.do(ctx, `DELETE FROM remarks WHERE repo = $1 AND number = $2 AND login = $3 AND at <= $4`,
			key.Repo, key.Number, r.By.Login, r.At.Unix())
		if err != nil {
			return err
		}
	}
	return nil
}
