package store

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"heed/internal/protocol"
)

// rulings is the PostgreSQL channel on which replicas tell each other which repository has changed.
const rulings = "heed_rulings"

// watchers holds those who wait for a ruling.
type watchers struct {
	mu    sync.Mutex
	bells map[bell][]protocol.RepoID
	// hangUp ends the listening to other replicas, which lasts only while someone waits.
	hangUp context.CancelFunc
}

// Watch returns a channel that receives after a ruling or new settings are committed, on
// any replica, in one of the repositories, or in any if none is named. Signals coalesce and
// may be needless, so call Watch first, then read, and read again at each. It lasts until ctx ends.
func (s *Store) Watch(ctx context.Context, repos ...protocol.RepoID) <-chan struct{} {
	w, b := &s.watchers, make(bell, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.bells) == 0 {
		w.bells = map[bell][]protocol.RepoID{}
		var listening context.Context
		if listening, w.hangUp = context.WithCancel(context.Background()); s.postgres {
			go s.listen(listening)
		}
	}
	w.bells[b] = repos
	context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.bells, b); len(w.bells) == 0 {
			w.hangUp()
		}
	})
	return b
}

// ring signals those who watch a repository, or everyone if it is zero.
func (w *watchers) ring(repo protocol.RepoID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for b, repos := range w.bells {
		if repo == 0 || len(repos) == 0 || slices.Contains(repos, repo) {
			b.ring()
		}
	}
}

// announce has a repository's watchers signalled once the transaction commits.
func (tx *Tx) announce(ctx context.Context, repo protocol.RepoID) error {
	if slices.Contains(tx.changed, repo) {
		return nil
	}
	if tx.changed = append(tx.changed, repo); !tx.postgres {
		return nil
	}
	return tx.do(ctx, `SELECT pg_notify($1, $2)`, rulings, strconv.FormatInt(int64(repo), 10))
}

func (s *Store) listen(ctx context.Context) {
	for {
		err := s.hear(ctx)
		if ctx.Err() == nil {
			s.log.Warn().Err(err).Msg("cannot hear of other replicas' rulings")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
			s.watchers.ring(0)
		}
	}
}

func (s *Store) hear(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.connection)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+rulings); err != nil {
		return err
	}
	s.watchers.ring(0) // for what was committed while nobody listened
	for {
		heard, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		repo, _ := strconv.ParseInt(heard.Payload, 10, 64)
		s.watchers.ring(protocol.RepoID(repo))
	}
}
