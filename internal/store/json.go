package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"

	"heed/internal/protocol"
)

// asJSON is a column that holds a Go value as JSON. To scan into it, give it a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.value)
	return string(data), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("expected JSON text, found %T", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}

func scanJSON[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(asJSON{&value})
	return value, err
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func scanKey(rows *sql.Rows) (key protocol.Key, err error) {
	err = rows.Scan(&key.Repo, &key.Number)
	return key, err
}

// first runs a query for at most one row, and reports whether there was one.
func first[T any](ctx context.Context, q Queries, scan func(*sql.Rows) (T, error), query string, args ...any) (value T, found bool, err error) {
	values, err := all(ctx, q, scan, query, args...)
	if len(values) == 0 {
		return value, false, err
	}
	return values[0], true, nil
}

// do is exec for a statement whose count of rows says nothing.
func (q Queries) do(ctx context.Context, query string, args ...any) error {
	_, err := q.exec(ctx, query, args...)
	return err
}

// optional turns the absence of a row into success, leaving the destinations as they were.
func optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
