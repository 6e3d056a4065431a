// Package e2e runs the real binary, on loopback and the real clock, against the sandbox.
//
//	site := e2e.NewSite(t, storetest.Options(t))
//	site.App.Install("acme")
//	heed := site.Start("HEED_WRITES_PER_MINUTE=0")
//
// A package that uses it calls [Main] from its TestMain. Tests that take more
// than a few seconds carry the build tag slow.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	// Go's test cache cannot see what a test builds, only what it imports.
	_ "heed/internal/cli"
)

// folder holds the binary while Main runs.
var folder string

// Main runs a package's tests, and then removes the binary.
func Main(m *testing.M) {
	var err error
	if folder, err = os.MkdirTemp("", "heed-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	m.Run()
}

// binary builds heed once, with the race detector if the tests have it.
var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(folder, "heed")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	out, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-ldflags=-s -w", "-buildvcs=false", "-o", path, "heed/cmd/heed").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build heed: %w\n%s", err, out)
	}
	return path, nil
})
