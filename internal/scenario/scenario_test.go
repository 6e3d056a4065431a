package scenario_test

import (
	"flag"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"heed/internal/scenario"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

var show = flag.Bool("show", false, "print each scenario's threads and the server's log")

// each runs a parallel subtest for every script in testdata/scenarios.
func each(t *testing.T, test func(*testing.T, *scenario.Script)) {
	t.Helper()
	folder := os.DirFS("../../testdata/scenarios")
	paths, err := fs.Glob(folder, "*/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(path, ".txt"), func(t *testing.T) {
			t.Parallel()
			text, err := fs.ReadFile(folder, path)
			require.NoError(t, err)
			script, err := scenario.Parse(path, string(text))
			require.NoError(t, err)
			test(t, script)
		})
	}
}

func play(t *testing.T, script *scenario.Script, opts scenario.Options) (*scenario.Player, error) {
	t.Helper()
	opts.Database = func() store.Options { return storetest.Options(t) }
	if *show {
		opts.Log = zerolog.New(t.Output())
	}
	p, err := scenario.Play(t.Context(), script, opts)
	require.NoError(t, p.Close())
	if *show && err == nil {
		t.Log("\n" + p.Transcript())
	}
	return p, err
}

func TestScenarios(t *testing.T) {
	each(t, func(t *testing.T, script *scenario.Script) {
		if _, err := play(t, script, scenario.Options{}); err != nil {
			t.Fatal(err)
		}
	})
}

// Webhooks only make Heed quicker: without them, it must say and do the same.
func TestWithoutWebhooks(t *testing.T) {
	each(t, func(t *testing.T, script *scenario.Script) {
		if script.Has(scenario.Fault) {
			t.Skip("it chooses its own faults")
		}
		if _, err := play(t, script, scenario.Options{Polling: true}); err != nil {
			t.Fatal(err)
		}
	})
}
