package store_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestFailedWriteHarmsNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withNotes()
	refused := errors.New("refused")
	endings := []func(ctx context.Context, tx *store.Tx, cancel func()) error{
		func(context.Context, *store.Tx, func()) error { return nil },
		func(context.Context, *store.Tx, func()) error { return refused },
		func(context.Context, *store.Tx, func()) error { panic(refused) },
		func(ctx context.Context, tx *store.Tx, _ func()) error {
			return tx.Exec(ctx, `INSERT INTO note VALUES (0, 'a key that is taken')`)
		},
		func(ctx context.Context, tx *store.Tx, cancel func()) error {
			cancel()
			return tx.Exec(ctx, `DELETE FROM note`)
		},
	}
	const writers = 40
	require.NoError(t, f.note(t.Context(), 0, "first"))
	write := func(id int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = cause.(error)
			}
		}()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		return f.Write(ctx, func(tx *store.Tx) error {
			assert.NoError(t, tx.Exec(ctx, `INSERT INTO note VALUES ($1, '')`, id))
			assert.NoError(t, tx.Wake(ctx, job(string(rune('A'+id)))))
			return endings[id%len(endings)](ctx, tx, cancel)
		})
	}
	var wg sync.WaitGroup
	f.write(func(context.Context, *store.Tx) error {
		for id := 1; id <= writers; id++ {
			wg.Go(func() { assert.Equal(t, id%len(endings) == 0, write(id) == nil, "write %d", id) })
		}
		if f.opts.URL == "" {
			f.await("all will share this commit", func() bool { return f.WaitingWriters() == writers })
		}
		return nil
	})
	wg.Wait()
	assert.Equal(t, writers/len(endings), f.backlog().Due)
	assert.Equal(t, writers/len(endings), f.number(`SELECT COUNT(*) FROM note WHERE id > 0`))
	assert.Zero(t, f.number(`SELECT COUNT(*) FROM note WHERE id % 5 <> 0`))
}

func TestReadsSeeOnlyWhatIsCommittedAndCannotWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withNotes()
	f.write(func(ctx context.Context, tx *store.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO note VALUES (1, '')`)
		assert.Zero(t, f.number(`SELECT COUNT(*) FROM note`))
		return err
	})
	assert.Error(t, f.Read().Exec(t.Context(), `DELETE FROM note`))
	assert.Equal(t, 1, f.number(`SELECT COUNT(*) FROM note`))
}

// SQLite applies a pragma when it is parsed, which a statement cache could skip.
func TestEveryWriteOnSQLiteIsSynced(t *testing.T) {
	t.Parallel()
	f := fixtureOn(t, storetest.SQLite(t))
	for range 4 {
		f.write(func(ctx context.Context, tx *store.Tx) error {
			const full = 2
			var level int
			err := tx.Row(ctx, `PRAGMA synchronous`).Scan(&level)
			assert.Equal(t, full, level)
			return err
		})
		f.spend(1, false, githubPace)
	}
}
