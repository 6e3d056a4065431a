// Package storetest gives tests a database of their own.
package storetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"heed/internal/store"
)

// Options names a fresh database that is removed when the test ends: a schema
// in the PostgreSQL database at HEED_TEST_DATABASE_URL if that is set, else
// SQLite. Opening the same options again is a restart, or a second replica.
func Options(t testing.TB) store.Options {
	t.Helper()
	server := os.Getenv("HEED_TEST_DATABASE_URL")
	if server == "" {
		return SQLite(t)
	}
	return store.Options{URL: newSchema(t, server), Dir: t.TempDir()}
}

// SQLite is Options for a test that is about SQLite alone.
func SQLite(t testing.TB) store.Options {
	t.Helper()
	migrated, err := template()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, store.FileName), migrated, 0o600))
	return store.Options{Dir: dir}
}

// Open opens a store and closes it when the test ends.
func Open(t testing.TB, opts store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// template is an empty, migrated SQLite file: copying is far cheaper than migrating.
var template = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "heed-template")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s, err := store.Open(context.Background(), store.Options{Dir: dir})
	if err != nil {
		return nil, err
	}
	if err := s.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.FileName))
})

// newSchema creates a schema and returns a URL that sees only it.
func newSchema(t testing.TB, server string) string {
	t.Helper()
	schema := "heed_test_" + strings.ToLower(rand.Text())
	execute(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { execute(t, server, "DROP SCHEMA "+schema+" CASCADE") })

	address, err := url.Parse(server)
	require.NoError(t, err)
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func execute(t testing.TB, server, statement string) {
	t.Helper()
	db, err := sql.Open("pgx", server)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(t, err)
}
