//go:build slow

package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

// A limit on the size of the server's files stands in for a full disk, which only root could make.
func TestAFullDiskIsNeverAnsweredAsStored(t *testing.T) {
	w := newTeam(t, storetest.SQLite(t))
	heed := w.Start("HEED_SYNC_INTERVAL=1s")
	tasks := w.tasks(3)

	var roomy unix.Rlimit
	require.NoError(t, unix.Prlimit(heed.Pid, unix.RLIMIT_FSIZE, nil, &roomy))
	require.NoError(t, unix.Prlimit(heed.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 0, Max: roomy.Max}, nil))
	w.App.Hold()
	// Only its webhook can tell of the last, since the comment is deleted.
	for i, task := range tasks {
		if comment := contradict(task); i == len(tasks)-1 {
			comment.Delete("bob")
		}
	}
	var refused []*sandbox.Delivery
	for _, delivery := range w.App.Pending() {
		if delivery.Event == "issue_comment" && delivery.Send() == 500 {
			refused = append(refused, delivery)
		}
	}
	w.App.Release()
	assert.Len(t, refused, len(tasks)+1)
	assert.Contains(t, heed.Log(), "a webhook could not be stored")

	require.NoError(t, unix.Prlimit(heed.Pid, unix.RLIMIT_FSIZE, &roomy, nil))
	w.await(soon, "each task is halted", each(tasks, isHalted))
	w.toldOnce(heed, tasks)
}
