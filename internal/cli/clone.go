package cli

import (
	"os"
	"path/filepath"
)

// cloneRoot returns the top of the clone that dir is in, or dir itself if it is in none.
func cloneRoot(dir string) string {
	at, err := filepath.Abs(dir)
	for ; err == nil; at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".git")) {
			return at
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
