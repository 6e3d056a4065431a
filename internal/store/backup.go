package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// ErrNoDatabase means that a folder holds no database that can be read.
var ErrNoDatabase = errors.New("no database to back up")

// Backup writes a consistent copy of the SQLite database in dir to the new file
// dest, without holding up a server that is using it. To restore, put the copy
// in an empty data folder under the name FileName.
func Backup(ctx context.Context, dir, dest string) error {
	source, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	if _, err := os.Stat(source); err != nil {
		return fmt.Errorf("%w: %w", ErrNoDatabase, err)
	}
	if _, err := os.Lstat(dest); err == nil {
		return fmt.Errorf("back up to %s: %w; name a new file", dest, fs.ErrExist)
	}
	if _, err := os.Stat(filepath.Dir(dest)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("back up to %s: there is no folder %s", dest, filepath.Dir(dest))
	}
	if err := copyDatabase(ctx, source, dest); err != nil {
		return fmt.Errorf("back up to %s: %w", dest, err)
	}
	return nil
}

// copyDatabase gives the copy its name only when it is whole and on disk.
func copyDatabase(ctx context.Context, source, dest string) error {
	dest, err := filepath.Abs(dest)
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(dest), filepath.Base(dest)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())

	db, err := sql.Open("sqlite", sqliteDSN(source, url.Values{"mode": {"ro"}}))
	if err != nil {
		return errors.Join(err, partial.Close())
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, partial.Name())
	if err := errors.Join(err, db.Close(), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), dest)
}
