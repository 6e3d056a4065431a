//go:build unix

package store_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

// again returns a command that runs the calling test in a process of its own,
// where childOptions gives it opts.
func again(t *testing.T, opts store.Options) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	cmd.Env = append(os.Environ(), "HEED_TEST_CHILD_DIR="+opts.Dir, "HEED_TEST_CHILD_URL="+opts.URL)
	return cmd
}

func childOptions() (opts store.Options, isChild bool) {
	opts = store.Options{Dir: os.Getenv("HEED_TEST_CHILD_DIR"), URL: os.Getenv("HEED_TEST_CHILD_URL")}
	return opts, opts.Dir != ""
}

func TestJobOfAKilledProcessIsResumed(t *testing.T) {
	t.Parallel()
	if opts, isChild := childOptions(); isChild {
		f := fixtureOn(t, opts)
		f.wake(job("a"))
		f.work(func(ctx context.Context, _ store.Job) error {
			fmt.Println("running")
			<-ctx.Done()
			return nil
		})
		_, _ = io.Copy(io.Discard, os.Stdin) // until killed, or the parent is gone
		return
	}
	opts := storetest.Options(t)
	child := again(t, opts)
	_, err := child.StdinPipe()
	require.NoError(t, err)
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "running\n", line)

	if opts.URL == "" {
		_, err := store.Open(t.Context(), opts)
		assert.ErrorIs(t, err, store.ErrInUse)
		assert.ErrorContains(t, err, opts.Dir)
	}
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())

	killed := time.Now()
	ran := make(chan store.Job, 1)
	fixtureOn(t, opts).work(func(_ context.Context, j store.Job) error {
		ran <- j
		return nil
	})
	assert.Equal(t, job("a"), receive(t, ran))
	t.Log("resumed after", time.Since(killed))
}

func TestLongRunKeepsItsLease(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	if f.opts.URL == "" {
		t.Skip("only PostgreSQL has leases")
	}
	var runs atomic.Int32
	for _, r := range f.replicas() {
		r.work(func(ctx context.Context, _ store.Job) error {
			runs.Add(1)
			time.Sleep(store.LeaseExpiry + 3*time.Second)
			assert.NoError(t, ctx.Err())
			return nil
		})
	}
	f.wake(job("a"))
	require.Eventually(t, func() bool { return f.backlog().Due == 0 }, patience, 100*time.Millisecond)
	assert.EqualValues(t, 1, runs.Load())
}

// A limit on the size of files stands in for the disk. It binds a whole process.
func TestFullDiskGivesErrorsAndNoFalseSuccess(t *testing.T) {
	t.Parallel()
	opts, isChild := childOptions()
	if !isChild {
		out, err := again(t, storetest.SQLite(t)).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	f := fixtureOn(t, opts).withNotes()
	var roomy syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: roomy.Max}))

	var stored [400]bool
	var wg sync.WaitGroup
	for w := range 8 {
		wg.Go(func() {
			for id := w; id < len(stored); id += 8 {
				size := 8 << 10
				if id%100 == 99 {
					size = 4 << 20 // past SQLite's cache, so that it fails before the commit
				}
				stored[id] = f.note(t.Context(), id, strings.Repeat("x", size)) == nil
			}
		})
	}
	wg.Wait()
	assert.Contains(t, stored, true)
	assert.Contains(t, stored, false)

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	assert.NoError(t, f.note(t.Context(), len(stored), "there is room again"))
	require.NoError(t, f.Close())
	f = f.another()
	for id, acknowledged := range stored {
		assert.Equal(t, acknowledged, f.number(fmt.Sprint(`SELECT COUNT(*) FROM note WHERE id = `, id)) == 1, "write %d", id)
	}
}

func TestFilesAreReadableByTheirOwnerAlone(t *testing.T) {
	t.Parallel()
	restored := storetest.SQLite(t).Dir
	require.NoError(t, os.Chmod(restored, 0o700))
	require.NoError(t, os.Chmod(filepath.Join(restored, store.FileName), 0o644))
	for _, dir := range []string{filepath.Join(t.TempDir(), "new #1?", "100% data"), restored} {
		fixtureOn(t, store.Options{Dir: dir}).wake(job("a"))
		require.NoError(t, store.Backup(t.Context(), dir, filepath.Join(dir, "backup.db")))
		assert.FileExists(t, filepath.Join(dir, store.FileName+"-wal"))
		require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				assert.Zero(t, info.Mode().Perm()&0o077, path)
			}
			return err
		}))
	}
}
