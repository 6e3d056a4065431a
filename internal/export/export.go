package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"heed/internal/view"
)

// Result says what an export did. Files are named from its folder.
type Result struct {
	Written   int `json:"written"`
	Unchanged int `json:"unchanged"`
	// Removed counts the earlier copies of tasks that have since changed folder, or are tasks no longer.
	Removed int `json:"removed"`
	// Kept lists the files that are out of date and were left alone, because someone else wrote or edited them.
	Kept []string `json:"kept,omitempty"`
}

// Write brings a folder up to date with all of one repository's tasks. It replaces or removes
// a file only if it wrote that file for this repository and nobody has changed it since.
func Write(dir, repo string, tasks []view.Status) (result Result, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return result, err
	}
	// No link inside the folder can lead a write out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return result, err
	}
	defer root.Close()
	e := exporter{root: root, repo: strings.ToLower(repo), wanted: map[string]bool{}}
	ids := map[int]string{}
	for _, task := range tasks {
		ids[task.Number] = idOf(task)
	}
	for _, task := range tasks {
		_, file := placeOf(task)
		content, err := text(task, ids)
		if err == nil {
			err = e.write(file, content+e.seal(content))
		}
		if err != nil {
			return e.Result, err
		}
	}
	err = e.sweep()
	return e.Result, err
}

type exporter struct {
	Result
	root   *os.Root
	repo   string
	wanted map[string]bool
}

func (e *exporter) opening() string { return "\n<!-- heed export " + e.repo + " " }

// seal ends a file with a sum of the rest, which shows whether anyone has edited it.
func (e *exporter) seal(content string) string {
	return fmt.Sprintf("%s%.8x -->\n", e.opening(), sha256.Sum256([]byte(content)))
}

// inspect reads a file as git may have checked it out, and says whether it was exported from this repository, and is still as written.
func (e *exporter) inspect(file string) (content string, ours, intact bool, err error) {
	data, err := e.root.ReadFile(file)
	content = strings.ReplaceAll(string(data), "\r\n", "\n")
	end := strings.LastIndex(content, e.opening())
	return content, end >= 0, end >= 0 && content[end:] == e.seal(content[:end]), err
}

func (e *exporter) write(file, content string) error {
	e.wanted[file] = true
	switch present, _, intact, err := e.inspect(file); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case present == content:
		e.Unchanged++
		return nil
	case err == nil && !intact:
		e.Kept = append(e.Kept, file)
		return nil
	}
	e.Written++
	// A file cut short by a crash would look edited, and never be replaced.
	draft := file + ".heed-draft"
	if err := e.root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	if err := e.root.WriteFile(draft, []byte(content), 0o644); err != nil {
		return err
	}
	return e.root.Rename(draft, file)
}

// sweep removes the copies that no task has any more.
func (e *exporter) sweep() error {
	files, err := fs.Glob(e.root.FS(), "agents/*/tasks/*/T-*.md")
	for _, file := range files {
		if e.wanted[file] {
			continue
		}
		// A file that cannot be read is not one of the export's.
		if _, ours, intact, _ := e.inspect(file); intact {
			e.Removed++
			err = errors.Join(err, e.root.Remove(file))
		} else if ours {
			e.Kept = append(e.Kept, file)
		}
	}
	return err
}
