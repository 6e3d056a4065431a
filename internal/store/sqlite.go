package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// FileName is the name of the SQLite database in its folder.
const FileName = "heed.db"

const sqliteReaders = 4

// ErrInUse means that another process has the SQLite database open.
var ErrInUse = errors.New("another Heed process is using it; stop that one, or use PostgreSQL to run several")

func (s *Store) openSQLite(dir string) error {
	if dir == "" {
		return errors.New("no data folder is set")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	s.processLock = flock.New(path + ".lock")
	locked, err := s.processLock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fmt.Errorf("%s: %w", path, ErrInUse)
	}
	if err := createPrivate(path); err != nil {
		return errors.Join(err, s.processLock.Unlock())
	}

	// With a single connection, writers queue in Go instead of sleeping in
	// SQLite's busy handler. Write raises synchronous to FULL for its commits.
	s.writer = sql.OpenDB(cachingConnector(sqliteDSN(path, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"journal_mode(WAL)", "synchronous(NORMAL)", "foreign_keys(ON)", "temp_store(MEMORY)", "journal_size_limit(16777216)"},
	})))
	s.writer.SetMaxOpenConns(1)
	// Each commit empties a reader's cache, so a large one holds memory and saves nothing.
	s.reader = sql.OpenDB(cachingConnector(sqliteDSN(path, url.Values{"_pragma": {"query_only(ON)", "cache_size(-128)", "temp_store(MEMORY)"}})))
	s.reader.SetMaxOpenConns(sqliteReaders)
	s.reader.SetMaxIdleConns(sqliteReaders)
	s.river = riversqlite.New(s.writer)
	return nil
}

// createPrivate leaves a file at path that only its owner can read, even if it
// was restored with a looser mode. SQLite gives its journal files the same.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// A mounted volume may not allow it, and then has its own rules of access.
	_ = file.Chmod(0o600)
	return file.Close()
}

// sqliteDSN spells an absolute path as a URI, so that "?" or "#" in a folder's
// name stays part of it.
func sqliteDSN(path string, params url.Values) string {
	params.Add("_pragma", "busy_timeout(5000)")
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: params.Encode()}
	return dsn.String()
}
