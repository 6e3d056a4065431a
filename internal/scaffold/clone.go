package scaffold

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// maxFile is far more than any settings or instructions that an agent would read.
const maxFile = 8 << 20

// An addition returns a file's text with Heed's part in it. A file that does not exist is empty.
type addition func(old string) (string, error)

// clone writes below one folder, and keeps account.
type clone struct {
	root *os.Root
	Report
}

// create writes a file, unless something has its name.
func (c *clone) create(name string, data []byte) {
	if _, err := c.root.Lstat(name); err == nil {
		c.note(name, Kept, nil)
		return
	}
	c.note(name, Created, c.writeNew(name, data, 0o666))
}

func (c *clone) writeNew(name string, data []byte, mode fs.FileMode) error {
	if err := c.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = c.root.Remove(name) // Half a file would be kept by the next run.
	}
	return err
}

// extend adds to a file, which it creates if need be.
func (c *clone) extend(name string, add addition) {
	outcome, err := c.add(name, add)
	c.note(name, outcome, err)
}

func (c *clone) add(name string, add addition) (Outcome, error) {
	info, err := c.root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		text, _ := add("")
		return Created, c.writeNew(name, []byte(text), 0o666)
	}
	if err != nil {
		return Skipped, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return Skipped, fmt.Errorf("it is not a plain file of at most %d MiB; move it aside", maxFile>>20)
	}
	old, err := c.root.ReadFile(name)
	if err != nil {
		return Skipped, err
	}
	text, err := add(string(old))
	if err != nil || text == string(old) {
		return Kept, err
	}
	return Extended, c.replace(name, []byte(text), info.Mode().Perm())
}

// replace swaps a file's text in one step, so that a full disk loses none of it. A link stays a link.
func (c *clone) replace(name string, data []byte, mode fs.FileMode) error {
	for target, err := c.root.Readlink(name); err == nil; target, err = c.root.Readlink(name) {
		name = path.Join(path.Dir(name), target)
	}
	draft := name + "." + rand.Text()
	err := c.writeNew(draft, data, mode)
	if err == nil {
		err = c.root.Chmod(draft, mode)
	}
	if err == nil {
		err = c.root.Rename(draft, name)
	}
	if err != nil {
		_ = c.root.Remove(draft)
	}
	return err
}

// note keeps one line for each file, though several requests may add to it.
func (c *clone) note(name string, outcome Outcome, err error) {
	change := Change{Path: name, Outcome: outcome}
	if err != nil {
		change.Outcome, change.Why = Skipped, err.Error()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		change.Why = failed.Err.Error() + "; mend that, and run this again"
		if strings.Contains(change.Why, "escapes") {
			change.Why = "it lies behind a link that is absolute or leaves the clone; make that a plain file or folder"
		}
	}
	switch i := slices.IndexFunc(c.Changes, func(other Change) bool { return other.Path == name }); {
	case i < 0, change.Outcome == Skipped && change != c.Changes[i]:
		c.Changes = append(c.Changes, change)
	case c.Changes[i].Outcome == Kept:
		c.Changes[i] = change
	}
}
