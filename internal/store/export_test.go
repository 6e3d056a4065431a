package store

import (
	"context"
	"database/sql"
	"time"
)

// The tests are outside the package so that they can use storetest.

func (q Queries) Exec(ctx context.Context, query string, args ...any) error {
	_, err := q.exec(ctx, query, args...)
	return err
}

func (q Queries) Row(ctx context.Context, query string, args ...any) *sql.Row {
	return q.row(ctx, query, args...)
}

// WaitingWriters is how many Writes are queued to join the open SQLite batch.
func (s *Store) WaitingWriters() int { return int(s.group.waiting.Load()) }

func (s *Store) SetDrainTimeout(d time.Duration) { s.drain = d }

const LeaseExpiry = leaseExpiry
