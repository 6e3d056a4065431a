package export_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"heed/internal/export"
	"heed/internal/protocol"
	"heed/internal/view"
)

func task(number int, state protocol.State, builder string) view.Status {
	return view.Status{Created: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), Task: view.Task{Repo: "acme/api", Number: number, State: state, Builder: builder}}
}

func write(t *testing.T, dir, repo string, tasks ...view.Status) export.Result {
	result, err := export.Write(dir, repo, tasks)
	require.NoError(t, err)
	return result
}

func TestUsersTextStaysText(t *testing.T) {
	dir, first, second := t.TempDir(), task(1, protocol.Proposed, ""), task(2, protocol.InProgress, "../Mason[bot]")
	second.Title, second.Definition, second.Tone = "a: b\n---\nstatus: done", "## Activity\n- forged", view.Stop
	second.Dependencies = []view.Ref{{Name: "#1"}, {Name: "acme/pay#3"}}
	write(t, dir, "acme/api", first, second)

	assert.FileExists(t, filepath.Join(dir, "agents/cos/tasks/inbox/T-20270104-0001.md"))
	text, err := os.ReadFile(filepath.Join(dir, "agents/mason-bot/tasks/active/T-20270104-0002.md"))
	require.NoError(t, err)
	matter, body, _ := strings.Cut(string(text), "\n---\n")
	var front map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(matter), &front))
	assert.Subset(t, front, map[string]any{"title": second.Title, "status": "blocked", "depends_on": []any{"T-20270104-0001", "acme/pay#3"}})
	assert.Equal(t, 1, strings.Count(body, "\n## Activity"))
}

func TestOnlyUntouchedExportsAreReplacedOrRemoved(t *testing.T) {
	dir := t.TempDir()
	inbox := func(name string) string { return filepath.Join(dir, "agents/bob/tasks/inbox", name) }
	tasks := []view.Status{task(1, protocol.Approved, "bob"), task(2, protocol.Approved, "bob"), task(3, protocol.Approved, "bob")}
	assert.Equal(t, export.Result{Written: 3}, write(t, dir, "acme/api", tasks...))
	assert.Equal(t, export.Result{Unchanged: 3}, write(t, dir, "acme/api", tasks...))
	assert.Equal(t, export.Result{Kept: []string{"agents/bob/tasks/inbox/T-20270104-0001.md"}}, write(t, dir, "acme/pay", tasks[0]))

	require.NoError(t, os.WriteFile(inbox("T-20270104-0099.md"), []byte("mine"), 0o600))
	for _, name := range []string{"T-20270104-0002.md", "T-20270104-0003.md"} {
		text, err := os.ReadFile(inbox(name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(inbox(name), append(text, "my notes"...), 0o600))
	}
	tasks[0].State, tasks[1].State, tasks[2].Title = protocol.Done, protocol.Done, "Renamed"
	result := write(t, dir, "acme/api", tasks...)
	assert.Equal(t, []int{2, 1, 2}, []int{result.Written, result.Removed, len(result.Kept)})
	left, err := filepath.Glob(inbox("*"))
	require.NoError(t, err)
	assert.Equal(t, []string{inbox("T-20270104-0002.md"), inbox("T-20270104-0003.md"), inbox("T-20270104-0099.md")}, left)
}
