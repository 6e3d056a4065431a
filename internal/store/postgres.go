package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// Connections for each replica; four replicas fit PostgreSQL's default of 100.
const (
	postgresReaders = 8
	postgresWriters = 12
	// postgresAdmitted is how many of the writers a flood of webhooks can hold.
	// The rest stay free for handlers, tickets and the renewal of leases.
	postgresAdmitted = 8
)

func (s *Store) openPostgres(url string) error {
	config, err := pgx.ParseConfig(url)
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		// The parser's own message may quote the password.
		return errors.New("the URL is not a valid postgres://user:password@host/database, or names a file that cannot be read")
	}
	s.reader = postgresPool(config, postgresReaders, "SET default_transaction_read_only = on")
	// A replica whose machine vanishes mid-transaction must not keep its locks.
	s.writer = postgresPool(config, postgresWriters, "SET idle_in_transaction_session_timeout = '20s'")
	s.connection = config
	s.admitted = make(chan struct{}, postgresAdmitted)
	s.river = riverdatabasesql.New(s.writer)
	return nil
}

func postgresPool(config *pgx.ConnConfig, size int, setting string) *sql.DB {
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, setting)
		return err
	}))
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

// writePostgres has callers other than handlers wait their turn, in order of arrival.
func (s *Store) writePostgres(ctx context.Context, fn func(*Tx) error) error {
	if ctx.Value(ticketKey{}) == nil {
		select {
		case s.admitted <- struct{}{}:
			defer func() { <-s.admitted }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return s.transact(ctx, fn)
}

// lock makes transactions that ask for the same name take turns, where there
// is no row to lock. On SQLite all transactions do.
func (tx *Tx) lock(ctx context.Context, name string) error {
	if !tx.postgres {
		return nil
	}
	_, err := tx.exec(ctx, `SELECT pg_advisory_xact_lock(hashtext(current_schema()), hashtext($1))`, name)
	return err
}
