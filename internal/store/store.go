// Package store keeps everything that Heed remembers, and its queue of work, in
// SQLite for one process or PostgreSQL for several replicas. Each query is
// written once and serves both.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"
	"github.com/riverqueue/river/riverdriver"
	"github.com/rs/zerolog"
)

// Options says where the database is.
type Options struct {
	// URL names a PostgreSQL database, as postgres://…. Empty means SQLite.
	URL string
	// Dir is the folder of the SQLite database. Open creates it if needed.
	Dir string
	// Clock times waits, retries and the write budget. Nil means real time.
	Clock clockwork.Clock
	Log   zerolog.Logger
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	clock    clockwork.Clock
	log      zerolog.Logger
	postgres bool
	reader   *sql.DB
	writer   *sql.DB
	river    riverdriver.Driver[*sql.Tx]
	bells    bells
	watchers watchers
	drain    time.Duration
	// stepping holds the kind and key of each job that a Step is running.
	stepping sync.Map

	// PostgreSQL only.
	admitted   chan struct{}
	connection *pgx.ConnConfig

	// SQLite only.
	processLock *flock.Flock
	group       group
}

// Open opens the database and brings its schema up to date. It refuses a SQLite
// database that another process has open, and any that a newer Heed has written.
func Open(ctx context.Context, opts Options) (*Store, error) {
	s := &Store{clock: opts.Clock, log: opts.Log, postgres: opts.URL != "", bells: newBells(), drain: drainTimeout}
	if s.clock == nil {
		s.clock = clockwork.NewRealClock()
	}
	var err error
	if s.postgres {
		err = s.openPostgres(opts.URL)
	} else {
		err = s.openSQLite(opts.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", err), s.Close())
	}
	return s, nil
}

// Close releases the database. Call it after Work has returned.
func (s *Store) Close() error {
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if s.postgres {
		return err
	}
	return errors.Join(err, s.processLock.Unlock())
}

// Read returns queries that see all that is committed and never wait for a writer.
func (s *Store) Read() Queries {
	return Queries{db: s.reader, postgres: s.postgres}
}
