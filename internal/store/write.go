package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"heed/internal/protocol"
)

// Tx is a transaction. It is valid until the function that received it returns.
type Tx struct {
	Queries
	store *Store
	sql   *sql.Tx
	wakes []wake
	// changed lists the repositories whose watchers are to hear of the commit.
	changed []protocol.RepoID
}

// Write runs fn once, in a transaction that is on disk when Write returns nil
// and undone if fn fails. Other writers may be waiting, so fn must not use the
// network, and must not call Write or Spend.
//
// On SQLite, Writes that arrive together share one commit. On PostgreSQL they
// run side by side at READ COMMITTED: lock what must not change.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	var wakes []wake
	var changed []protocol.RepoID
	// Ring after a failure too: a dispatcher may have skipped rows locked here.
	defer func() {
		for _, repo := range changed {
			s.watchers.ring(repo)
		}
		s.bells.ringFor(wakes)
	}()
	withWakes := func(tx *Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		wakes, changed = tx.wakes, tx.changed
		return tx.saveWakes(ctx)
	}
	if s.postgres {
		return s.writePostgres(ctx, withWakes)
	}
	b, err := s.joinBatch(ctx, withWakes)
	if b == nil {
		return err
	}
	<-b.done
	if b.err != nil {
		return errors.Join(err, b.err)
	}
	return err
}

// transact runs fn in a transaction of its own. On SQLite it skips the fsync,
// so a power cut, though not a crash, can undo it until the next Write. That
// suits the queue's bookkeeping, whose loss only repeats a run.
func (s *Store) transact(ctx context.Context, fn func(*Tx) error) error {
	begun, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer rollback(begun)
	tx := s.newTx(begun)
	if err := tx.checkFence(ctx); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}
	return begun.Commit()
}

func (s *Store) newTx(tx *sql.Tx) *Tx {
	return &Tx{Queries: Queries{db: tx, postgres: s.postgres}, store: s, sql: tx}
}

// rollback ends tx unless it has ended. The caller already has the error that matters.
func rollback(tx *sql.Tx) { _ = tx.Rollback() }

// maxBatch bounds how long the first Write of a batch waits for the last.
const maxBatch = 128

// group is SQLite's group commit. Writers take turns in one open transaction,
// and the one that finds nobody waiting commits for all. Those who arrive
// during that fsync form the next batch, so no timer is needed.
type group struct {
	waiting atomic.Int32
	turn    sync.Mutex
	open    *batch
}

// batch is one SQLite transaction, with a savepoint for each Write in it.
type batch struct {
	conn *sql.Conn
	tx   *sql.Tx
	size int
	done chan struct{}
	err  error // fails every Write in the batch
}

// joinBatch runs fn in the open batch, and returns that batch and fn's error.
func (s *Store) joinBatch(ctx context.Context, fn func(*Tx) error) (*batch, error) {
	g := &s.group
	g.waiting.Add(1)
	g.turn.Lock()
	g.waiting.Add(-1)
	defer g.turn.Unlock()

	if g.open == nil {
		b, err := beginBatch(s.writer)
		if err != nil {
			return nil, fmt.Errorf("begin a transaction: %w", err)
		}
		g.open = b
	}
	b := g.open
	// Deferred, so that a panic in fn does not strand the others.
	defer func() {
		if b.err != nil || b.size >= maxBatch || g.waiting.Load() == 0 {
			g.open = nil
			b.end()
		}
	}()
	return b, b.add(func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return fn(s.newTx(b.tx))
	})
}

// beginBatch takes no context because a batch belongs to no one caller.
func beginBatch(writer *sql.DB) (*batch, error) {
	ctx := context.Background()
	conn, err := writer.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = FULL"); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &batch{conn: conn, tx: tx, done: make(chan struct{})}, nil
}

// add runs fn in a savepoint, which it keeps only if fn succeeds.
func (b *batch) add(fn func() error) error {
	b.size++
	if b.exec("SAVEPOINT member"); b.err != nil {
		return nil
	}
	keep := false
	defer func() {
		if !keep {
			b.exec("ROLLBACK TO member")
		}
		b.exec("RELEASE member")
	}()
	err := fn()
	keep = err == nil
	return err
}

// exec runs a savepoint statement. These fail when SQLite has given up the
// whole transaction, as it may on a full disk.
func (b *batch) exec(statement string) {
	if b.err != nil {
		return
	}
	if _, err := b.tx.Exec(statement); err != nil {
		b.err = fmt.Errorf("the transaction was rolled back: %w", err)
	}
}

func (b *batch) end() {
	if b.err != nil {
		rollback(b.tx)
	} else if err := b.tx.Commit(); err != nil {
		b.err = fmt.Errorf("commit: %w", err)
	}
	// Neither can change the outcome: at worst the connection stays at FULL.
	_, _ = b.conn.ExecContext(context.Background(), "PRAGMA synchronous = NORMAL")
	_ = b.conn.Close()
	close(b.done)
}
