package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxText is several times the longest comment that GitHub takes, even in UTF-16.
const maxText = 2 << 20

// readText reads a comment from a file, or from standard input if path is "-".
// Windows' editors and shells save UTF-16, or UTF-8 with a byte order mark.
func readText(stdin io.Reader, path string) (string, error) {
	data, err := readInput(stdin, path, maxText+1)
	if err != nil {
		return "", err
	}
	if len(data) > maxText {
		return "", fmt.Errorf("the text is over %d MiB, far more than a comment can hold; shorten it", maxText>>20)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || slices.Contains(data, 0) {
		return "", errors.New("the input is not text that Heed can read; save it as UTF-8")
	}
	return string(data), nil
}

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
