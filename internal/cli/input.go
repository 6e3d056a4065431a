package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// readInput reads at most limit bytes of a file, or of standard input if path is "-".
func readInput(stdin io.Reader, path string, limit int64) (data []byte, err error) {
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot read %s: %w; name a file, or - for standard input", path, failed.Err)
		}
	}()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		stdin = file
	}
	return io.ReadAll(io.LimitReader(stdin, limit))
}
