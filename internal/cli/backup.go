package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"heed/internal/server"
	"heed/internal/store"
)

func newBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite database, while the server runs",
		Long: `Write a consistent copy of the SQLite database to a new file. The server may be running.

To restore it, stop the server, remove heed.db, heed.db-wal and heed.db-shm from
the data folder, and put the copy there as heed.db. The copy holds no credentials.`,
		Example: "  heed backup heed-$(date +%F).db",
		GroupID: groupOperate,
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			database, err := server.LoadDatabase(cmd.Flags(), os.Getenv)
			if err != nil {
				return err
			}
			if database.URL != "" {
				return errors.New("HEED_DATABASE_URL names a PostgreSQL database; back it up with pg_dump")
			}
			err = store.Backup(cmd.Context(), database.Dir, args[0])
			if errors.Is(err, store.ErrNoDatabase) {
				return fmt.Errorf("%w; give the server's HEED_DATA_DIR", err)
			}
			return err
		},
	}
	server.AddDatabaseFlags(cmd.Flags())
	return cmd
}
