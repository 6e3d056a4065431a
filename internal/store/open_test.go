package store_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestDatabaseFromANewerVersionIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	require.NoError(t, f.Close())
	for range 2 { // a refusal leaves no lock behind
		_, err := store.Open(t.Context(), f.opts)
		assert.ErrorIs(t, err, store.ErrNewerSchema)
	}
}

func TestReplicasMayStartTogether(t *testing.T) {
	t.Parallel()
	opts := storetest.Options(t)
	if opts.URL == "" {
		t.Skip("only PostgreSQL has replicas")
	}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if s, err := store.Open(t.Context(), opts); assert.NoError(t, err) {
				assert.NoError(t, s.Close())
			}
		})
	}
	wg.Wait()
}

func TestBadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"mysql://heed:hunter2@db/heed", "postgres://heed:hunter2@db:port/heed"} {
		_, err := store.Open(t.Context(), store.Options{URL: url})
		require.ErrorContains(t, err, "postgres://user:password@host/database")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestBackupOfABusyDatabaseRestoresRowsAndJobs(t *testing.T) {
	t.Parallel()
	f := fixtureOn(t, storetest.SQLite(t)).withNotes()
	require.NoError(t, f.note(t.Context(), 1, "kept"))
	f.wake(job("running"))
	restored := store.Options{Dir: t.TempDir()}
	copied := filepath.Join(restored.Dir, store.FileName)
	done := make(chan error)
	f.work(func(ctx context.Context, _ store.Job) error {
		done <- f.Write(ctx, func(tx *store.Tx) error {
			assert.NoError(t, tx.Exec(ctx, `INSERT INTO note VALUES (2, 'not committed yet')`))
			return store.Backup(ctx, f.opts.Dir, copied)
		})
		return nil
	})
	require.NoError(t, receive(t, done))
	assert.ErrorIs(t, store.Backup(t.Context(), f.opts.Dir, copied), fs.ErrExist)

	r := fixtureOn(t, restored)
	assert.Equal(t, 1, r.number(`SELECT SUM(id) FROM note`))
	ran := make(chan store.Job, 1)
	r.work(func(_ context.Context, j store.Job) error {
		ran <- j
		return nil
	})
	assert.Equal(t, job("running"), receive(t, ran))
}

func TestFailedBackupLeavesNoFile(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	dest := filepath.Join(out, "backup.db")
	assert.ErrorContains(t, store.Backup(t.Context(), dir, dest), "no database")
	require.NoError(t, os.WriteFile(filepath.Join(dir, store.FileName), []byte("this is some other kind of file"), 0o600))
	assert.ErrorContains(t, store.Backup(t.Context(), dir, dest), "not a database")
	left, err := os.ReadDir(out)
	require.NoError(t, err)
	assert.Empty(t, left)
}
