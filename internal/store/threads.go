package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
)

// Thread is an issue that Heed has read.
type Thread struct {
	Task    protocol.Task
	Reading Reading
	Face    Face
}

// Reading is how far an issue's timeline has been ruled on.
type Reading struct {
	// Count is the number of entries read, Last the id of the last one, and Through its time.
	Count   int       `json:"count,omitempty"`
	Last    string    `json:"last,omitempty"`
	Through time.Time `json:"through,omitzero"`
	// Updated, Comments, Blockers and Locked are from the issue as it was then. Updated is zero before the first whole read.
	Updated  time.Time `json:"updated,omitzero"`
	Comments int       `json:"comments,omitempty"`
	Blockers int       `json:"blockers,omitempty"`
	Locked   bool      `json:"locked,omitempty"`
	// Ruled is the time of the last read, or of the last ruling that did more than count a report.
	Ruled time.Time `json:"ruled,omitzero"`
	// Again is when to read once more, because the last read may have lagged.
	Again time.Time `json:"again,omitzero"`
	// Quiet is the time of Heed's last write before it lost its database. What came before has been announced.
	Quiet time.Time `json:"quiet,omitzero"`
}

// Replaying reports whether the thread was rebuilt, and the acts since its checkpoint have yet to be ruled on.
func (r Reading) Replaying() bool { return r.Updated.IsZero() && !r.Quiet.IsZero() }

// Face is what an issue shows, as far as Heed has ruled on it or written it. It lets
// a label be written without a read, and keeps one that has not been ruled on from being undone.
type Face struct {
	Labels []string `json:"labels,omitempty"`
	Closed bool     `json:"closed,omitempty"`
	// Wrote is when Heed last changed either.
	Wrote time.Time `json:"wrote,omitzero"`
}

// With returns the face with a label on or off.
func (f Face) With(label string, on bool) Face {
	f.Labels = slices.DeleteFunc(slices.Clone(f.Labels), func(name string) bool { return strings.EqualFold(name, label) })
	if on {
		f.Labels = append(f.Labels, label)
	}
	return f
}

// Thread finds an issue that Heed has read.
func (q Queries) Thread(ctx context.Context, key protocol.Key) (Thread, bool, error) {
	return first(ctx, q, scanThread, selectThreads+`WHERE repo = $1 AND number = $2`, key.Repo, key.Number)
}

// LiveThreads lists the threads of [Queries.LiveTasks].
func (q Queries) LiveThreads(ctx context.Context, repo protocol.RepoID) ([]Thread, error) {
	return all(ctx, q, scanThread, selectThreads+`WHERE repo = $1 AND live ORDER BY number`, repo)
}

const selectThreads = `SELECT task, reading, face FROM threads `

func scanThread(rows *sql.Rows) (t Thread, err error) {
	err = rows.Scan(asJSON{&t.Task}, asJSON{&t.Reading}, asJSON{&t.Face})
	return t, err
}

// Task finds what the rules know of an issue that Heed has read.
func (q Queries) Task(ctx context.Context, key protocol.Key) (protocol.Task, bool, error) {
	return first(ctx, q, scanJSON[protocol.Task], `SELECT task FROM threads WHERE repo = $1 AND number = $2`, key.Repo, key.Number)
}

// LiveTasks lists a repository's tasks that are unfinished or have something open, by number.
func (q Queries) LiveTasks(ctx context.Context, repo protocol.RepoID) ([]protocol.Task, error) {
	return all(ctx, q, scanJSON[protocol.Task], `SELECT task FROM threads WHERE repo = $1 AND live ORDER BY number`, repo)
}

// SaveThread stores a thread. The repository must be locked.
func (tx *Tx) SaveThread(ctx context.Context, t Thread) error {
	task := t.Task
	if err := tx.announce(ctx, task.Key.Repo); err != nil {
		return err
	}
	var lastSwitch any
	if task.Switch != nil {
		lastSwitch = asJSON{task.Switch}
	}
	if err := tx.list(ctx, task); err != nil {
		return err
	}
	return tx.do(ctx, `
		INSERT INTO threads (repo, number, state, live, reserves, audited, switch, face, reading, task)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo, number) DO UPDATE SET
			state = excluded.state, live = excluded.live, reserves = excluded.reserves, audited = excluded.audited,
			switch = excluded.switch, face = excluded.face, reading = excluded.reading, task = excluded.task`,
		task.Key.Repo, task.Key.Number, string(task.State), task.Live(), task.Reserves(), task.Clock.Audit != nil,
		lastSwitch, asJSON{t.Face}, asJSON{t.Reading}, asJSON{task})
}

// Show notes that Heed has changed what an issue shows.
func (tx *Tx) Show(ctx context.Context, key protocol.Key, change func(Face) Face) error {
	if err := tx.Lock(ctx, key.Repo); err != nil {
		return err
	}
	face, found, err := first(ctx, tx.Queries, scanJSON[Face], `SELECT face FROM threads WHERE repo = $1 AND number = $2`, key.Repo, key.Number)
	if !found {
		return err
	}
	face = change(face)
	face.Wrote = tx.store.clock.Now()
	return tx.do(ctx, `UPDATE threads SET face = $3 WHERE repo = $1 AND number = $2`, key.Repo, key.Number, asJSON{face})
}

// Transfer gives a thread's history, and all that waits on it, to its new place. Both repositories must be locked.
func (tx *Tx) Transfer(ctx context.Context, from, to protocol.Key) error {
	for _, statement := range []string{
		`UPDATE journal SET repo = $3, number = $4 WHERE repo = $1 AND number = $2`,
		`UPDATE observations SET repo = $3, number = $4 WHERE repo = $1 AND number = $2`,
		`UPDATE comments SET repo = $3, number = $4 WHERE repo = $1 AND number = $2 AND pending
			AND key NOT IN (SELECT key FROM comments WHERE repo = $3 AND number = $4)`,
	} {
		if err := tx.do(ctx, statement, from.Repo, from.Number, to.Repo, to.Number); err != nil {
			return err
		}
	}
	if err := tx.forget(ctx, from); err != nil {
		return err
	}
	return tx.SetLinks(ctx, from, MovedTo, []protocol.Key{to})
}

// ForgetUnwritten drops all that was ruled in a repository and never written to it, so that
// nothing said while Heed only observed comes out when it is switched on. The repository must be locked.
func (tx *Tx) ForgetUnwritten(ctx context.Context, repo protocol.RepoID) error {
	if err := tx.do(ctx, `DELETE FROM comments WHERE repo = $1 AND pending`, repo); err != nil {
		return err
	}
	keys, err := all(ctx, tx.Queries, scanKey, `
		SELECT repo, number FROM threads WHERE repo = $1
		AND NOT EXISTS (SELECT 1 FROM comments WHERE comments.repo = threads.repo AND comments.number = threads.number)`, repo)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := tx.forget(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) forget(ctx context.Context, key protocol.Key) error {
	for _, table := range []string{"threads", "listings", "journal", "links", "comments", "remarks"} {
		if err := tx.do(ctx, `DELETE FROM `+table+` WHERE repo = $1 AND number = $2`, key.Repo, key.Number); err != nil {
			return err
		}
	}
	return nil
}
