package store

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river"
)

// lane is a River queue with its own workers.
type lane struct {
	name   string
	urgent bool
	share  int // the most tickets that one installation may hold
}

var (
	urgentLane = lane{name: "urgent", urgent: true, share: 16}
	normalLane = lane{name: "normal", share: 8}
)

// laneWorkers is so far above a share that a ticket need not wait for a worker,
// even while dozens of installations hang. An unused worker costs nothing.
const laneWorkers = 1000

// ticket is a River job: the right to run one row of work, once.
type ticket struct {
	JobKind JobKind `json:"kind"`
	Key     string  `json:"key"`
}

func (ticket) Kind() string { return "work" }

// demand is an installation with jobs that wait for a ticket.
type demand struct {
	installation int64
	held         int
}

// dispatch gives tickets to due jobs, oldest first, up to each installation's
// share. A backlog thus waits in the work table, where it is in nobody's way.
func (w *worker) dispatch(ctx context.Context, l lane) error {
	// The recursion hops from one installation to the next in the index, so the
	// cost does not grow with the number of waiting jobs.
	demands, err := all(ctx, w.Read(), func(rows *sql.Rows) (d demand, err error) {
		err = rows.Scan(&d.installation, &d.held)
		return d, err
	}, `
		WITH RECURSIVE waiting (id) AS (
			SELECT MIN(installation) FROM work WHERE due_since IS NOT NULL AND ticket IS NULL AND urgent = $1
			UNION ALL
			SELECT (SELECT MIN(installation) FROM work
				WHERE due_since IS NOT NULL AND ticket IS NULL AND urgent = $1 AND installation > waiting.id)
			FROM waiting WHERE id IS NOT NULL
		)
		SELECT id, (SELECT COUNT(*) FROM work WHERE ticket IS NOT NULL AND lane = $2 AND installation = waiting.id)
		FROM waiting WHERE id IS NOT NULL`, l.urgent, l.name)
	if err != nil {
		return err
	}
	for _, d := range demands {
		if d.held >= l.share {
			continue
		}
		if err := w.transact(ctx, func(tx *Tx) error { return w.issue(ctx, tx, l, d) }); err != nil {
			return err
		}
		w.announcer.announce(ctx, l)
	}
	return nil
}

func (w *worker) issue(ctx context.Context, tx *Tx, l lane, d demand) error {
	due, err := all(ctx, tx.Queries, scanRun, selectRuns+`
		WHERE due_since IS NOT NULL AND ticket IS NULL AND urgent = $1 AND installation = $2
		ORDER BY due_since LIMIT $3`+tx.skipLocked(), l.urgent, d.installation, l.share-d.held)
	if err != nil {
		return err
	}
	for _, r := range due {
		issued, err := w.client.InsertTx(ctx, tx.sql, ticket{JobKind: r.Kind, Key: r.Key}, &river.InsertOpts{Queue: l.name})
		if err != nil {
			return err
		}
		_, err = tx.exec(ctx, `UPDATE work SET ticket = $3, lane = $4 WHERE kind = $1 AND key = $2`,
			r.Kind, r.Key, issued.Job.ID, l.name)
		if err != nil {
			return err
		}
	}
	return nil
}

// dropTicket deletes a used ticket, which leaves River nothing to clean up.
func (tx *Tx) dropTicket(ctx context.Context, id int64) error {
	_, err := tx.exec(ctx, `DELETE FROM river_job WHERE id = $1`, id)
	return err
}
