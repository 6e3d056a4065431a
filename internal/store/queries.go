package store

import (
	"context"
	"database/sql"
)

// Queries runs SQL on the reader pool or in a transaction. Statements use $1
// placeholders on both engines, and each connection prepares a text only once.
type Queries struct {
	db       querier
	postgres bool
}

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// exec runs a statement and returns how many rows it affected.
func (q Queries) exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := q.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// row runs a query for at most one row.
func (q Queries) row(ctx context.Context, query string, args ...any) *sql.Row {
	return q.db.QueryRowContext(ctx, query, args...)
}

// all runs a query and scans every row.
func all[T any](ctx context.Context, q Queries, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// forUpdate ends a SELECT whose rows must stay locked until the transaction
// ends. SQLite has one writer at a time and needs no lock.
func (q Queries) forUpdate() string {
	if q.postgres {
		return " FOR UPDATE"
	}
	return ""
}

// indexedBy follows a table's name, and makes SQLite use an index that it would pass over for the primary key.
func (q Queries) indexedBy(index string) string {
	if q.postgres {
		return ""
	}
	return "INDEXED BY " + index + " "
}

// skipLocked is forUpdate that leaves out the rows it would have to wait for.
func (q Queries) skipLocked() string {
	if q.postgres {
		return " FOR UPDATE SKIP LOCKED"
	}
	return ""
}
