package cli

import (
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"heed/internal/server"
)

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run the App",
		Long:    "Run the App. Each flag is also an environment variable.",
		GroupID: groupOperate,
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := server.LoadSettings(cmd.Flags(), os.Getenv)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", settings.Addr)
			if err != nil {
				return fmt.Errorf("HEED_ADDR: %w", err)
			}
			defer listener.Close()
			return server.Serve(cmd.Context(), listener, server.Options{Settings: settings, Log: settings.Logger(cmd.ErrOrStderr())})
		},
	}
	server.AddFlags(cmd.Flags())
	return cmd
}
