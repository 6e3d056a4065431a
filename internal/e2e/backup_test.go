package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestABackupOfARunningServerIsRestored(t *testing.T) {
	w := newTeam(t, storetest.SQLite(t))
	heed := w.Start()
	tasks := w.tasks(2)
	contradict(tasks[0])
	w.toldOnce(heed, tasks[:1])

	file := filepath.Join(t.TempDir(), "monday.db")
	output, code := w.Run([]string{"backup", file})
	require.Zero(t, code, output)
	output, code = w.Run([]string{"backup", file})
	assert.Equal(t, 2, code)
	assert.Contains(t, output, "already exists")
	output, _ = w.Run([]string{"backup", filepath.Join(t.TempDir(), "none", "monday.db")})
	assert.Contains(t, output, "there is no folder")

	contradict(tasks[1])
	w.toldOnce(heed, tasks)
	require.Zero(t, heed.Stop())

	folder := t.TempDir()
	require.NoError(t, os.Rename(file, filepath.Join(folder, store.FileName)))
	heed = w.Start("HEED_DATA_DIR=" + folder)
	assert.Equal(t, 1, w.readiness(heed).Repos)
	tasks = append(tasks, w.tasks(1)...)
	contradict(tasks[2])
	w.toldOnce(heed, tasks)
}

func TestBackupLeavesPostgreSQLToItsOwnTool(t *testing.T) {
	w := newTeam(t, storetest.SQLite(t))
	file := filepath.Join(t.TempDir(), "monday.db")
	output, code := w.Run([]string{"backup", file}, "HEED_DATABASE_URL=postgres://heed:hunter2@/heed?host="+t.TempDir())
	assert.Equal(t, 2, code)
	assert.Contains(t, output, "pg_dump")
	assert.NotContains(t, output, "hunter2")
	assert.NoFileExists(t, file)
}
