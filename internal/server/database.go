package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"heed/internal/store"
)

// databaseTable is the part of the table that says where the database is.
func (s *Settings) databaseTable() []setting {
	return slices.DeleteFunc(s.table(), func(row setting) bool { return row.env != envDataDir && row.env != envDatabaseURL })
}

// AddDatabaseFlags is [AddFlags] for a command that needs only the database.
func AddDatabaseFlags(flags *pflag.FlagSet) { addFlags(flags, new(Settings).databaseTable()) }

// LoadDatabase is [LoadSettings] for a command that needs only the database.
func LoadDatabase(flags *pflag.FlagSet, getenv func(string) string) (store.Options, error) {
	var s Settings
	err := load(s.databaseTable(), flags, getenv)
	return store.Options{URL: s.DatabaseURL, Dir: cmp.Or(s.DataDir, defaultDataDir())}, err
}

// openStore names, in its error, the setting that chose the database.
func openStore(ctx context.Context, opts Options) (*store.Store, error) {
	opened, err := store.Open(ctx, store.Options{URL: opts.Settings.DatabaseURL, Dir: opts.Settings.DataDir, Clock: opts.Clock, Log: opts.Log})
	switch {
	case err == nil:
		return opened, nil
	case opts.Settings.DatabaseURL != "":
		return nil, fmt.Errorf("%s: %w", envDatabaseURL, err)
	}
	return nil, fmt.Errorf("%s: %w", envDataDir, err)
}
