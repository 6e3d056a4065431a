package store

import (
	"context"
	"time"

	"heed/internal/protocol"
)

// Cursors reads a repository's place in GitHub's feeds into the value that into points to.
func (q Queries) Cursors(ctx context.Context, id protocol.RepoID, into any) error {
	return q.row(ctx, `SELECT cursors FROM repos WHERE id = $1`, id).Scan(asJSON{into})
}

// SaveCursors stores how far a poll came, and whether it stopped short.
func (tx *Tx) SaveCursors(ctx context.Context, id protocol.RepoID, cursors any, behind bool) error {
	return tx.do(ctx, `
		UPDATE repos SET cursors = $2, behind = $3, caught_up = CASE WHEN $3 THEN caught_up ELSE $4 END WHERE id = $1`,
		id, asJSON{cursors}, behind, tx.store.clock.Now().Unix())
}

// CatchUp says how far polling is behind GitHub.
type CatchUp struct {
	Repos int
	// Behind counts the repositories whose last poll stopped short, or which have had none.
	Behind int
	// Waiting counts the threads whose reading has been put off, by a rate limit or an error.
	Waiting int
	// Oldest is the earliest time at which one was last caught up. It is zero with no repository.
	Oldest time.Time
}

// CatchUp measures polling over all active repositories.
func (q Queries) CatchUp(ctx context.Context) (c CatchUp, err error) {
	var oldest int64
	err = q.row(ctx, `
		SELECT COUNT(*), COUNT(*) FILTER (WHERE behind), COALESCE(MIN(caught_up), 0),
			(SELECT COUNT(*) FROM work `+q.indexedBy("work_retry")+`WHERE retry_at IS NOT NULL AND kind = $1)
		FROM repos WHERE active`, JobThread).Scan(&c.Repos, &c.Behind, &oldest, &c.Waiting)
	if c.Repos > 0 {
		c.Oldest = time.Unix(oldest, 0).UTC()
	}
	return c, err
}

// CaughtUp is when polling last reached the end of a repository's feeds, and whether the last poll fell short of that.
func (q Queries) CaughtUp(ctx context.Context, id protocol.RepoID) (at time.Time, behind bool, err error) {
	var seconds int64
	err = q.row(ctx, `SELECT caught_up, behind FROM repos WHERE id = $1`, id).Scan(&seconds, &behind)
	return time.Unix(seconds, 0).UTC(), behind, err
}

// Redelivered is the time up to which failed webhooks have been asked for again.
func (q Queries) Redelivered(ctx context.Context) (time.Time, error) {
	var at int64
	err := q.row(ctx, `SELECT redelivered FROM app`).Scan(&at)
	return time.Unix(at, 0).UTC(), err
}

// SaveRedelivered stores [Queries.Redelivered].
func (tx *Tx) SaveRedelivered(ctx context.Context, through time.Time) error {
	return tx.do(ctx, `UPDATE app SET redelivered = $1`, through.Unix())
}
