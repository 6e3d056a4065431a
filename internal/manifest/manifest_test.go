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
