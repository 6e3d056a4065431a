package manifest_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"heed/internal/manifest"
)

func TestEmbeddedCopyIsTheSource(t *testing.T) {
	source, err := os.ReadFile("../../app.yml")
	require.NoError(t, err)
	require.Equal(t, string(source), string(manifest.YAML), "run go generate ./internal/manifest")
}

func TestEveryPermissionHasAReason(t *testing.T) {
	permissions := manifest.Load().Permissions
	require.NotEmpty(t, permissions)
	for _, p := range permissions {
		require.NotEmpty(t, p.Reason, p.Name)
		require.True(t, p.GrantedBy(map[string]string{p.Name: "write"}), p.Name)
		require.Equal(t, p.Level == "read", p.GrantedBy(map[string]string{p.Name: "read"}), p.Name)
		require.False(t, p.GrantedBy(nil), p.Name)
	}
}
