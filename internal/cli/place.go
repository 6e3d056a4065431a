package cli

import (
	"os"
	"path/filepath"
	"slices"
)

// placeFiles sorts files, as named from dir, into those of dir's clone, from its root, and the others.
func placeFiles(dir string, files []string) (paths, outside []string) {
	if len(files) == 0 {
		return nil, nil
	}
	root := resolved(cloneRoot(dir))
	for _, file := range files {
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		file = resolved(file)
		if path, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(path) {
			paths = append(paths, filepath.ToSlash(path))
		} else {
			outside = append(outside, file)
		}
	}
	return paths, outside
}

// resolved is where a file really is or would be, with all links followed.
func resolved(file string) string {
	file, _ = filepath.Abs(file) // It fails only without a working folder, and then nothing is inside a clone.
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	if parent := filepath.Dir(file); parent != file {
		return filepath.Join(resolved(parent), filepath.Base(file))
	}
	return file
}

// allScratch reports whether files are all temporary and in no clone, as the draft of a report is.
func allScratch(files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		temporary := slices.ContainsFunc([]string{os.TempDir(), "/tmp"}, func(dir string) bool {
			path, err := filepath.Rel(resolved(dir), file)
			return err == nil && filepath.IsLocal(path) && path != "."
		})
		return !temporary || exists(filepath.Join(cloneRoot(file), ".git"))
	})
}
