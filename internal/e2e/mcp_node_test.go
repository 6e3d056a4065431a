//go:build node

package e2e_test

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMCPTakesATaskToDoneFromTypeScript(t *testing.T) {
	w := newCrew(t)
	speakers := map[string]map[string]string{}
	for who, login := range mcpSpeakers {
		speakers[who] = w.env(login)
	}
	encoded, err := json.Marshal(speakers)
	require.NoError(t, err)
	out, err := exec.CommandContext(t.Context(), "node", "testdata/mcp-client.cjs", w.Binary(), string(encoded)).CombinedOutput()
	require.NoError(t, err, "%s", out)
	w.awaitDone()
}
