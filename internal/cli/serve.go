package cli

import (
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"heed/internal/server"
)

var errNoApp = errors.New("there is no GitHub App yet; run `heed serve` and open the link that it prints")

func newServe() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run the App",
		Long:    "Run the App. Without credentials, print the link that sets it up.\nEach setting is also an environment variable.",
		GroupID: groupOperate,
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := server.LoadSettings(cmd.Flags(), os.Getenv)
			if err != nil {
				return err
			}
			if dryRun && !settings.Credentials.Present() {
				return errNoApp
			}
			listener, err := net.Listen("tcp", settings.Addr)
			if err != nil {
				return fmt.Errorf("HEED_ADDR: %w; choose another with --addr", err)
			}
			defer listener.Close()
			if host, port, _ := net.SplitHostPort(settings.Addr); port == "0" && !settings.URLGiven {
				_, port, _ = net.SplitHostPort(listener.Addr().String())
				settings.URL = server.LocalURL(net.JoinHostPort(host, port))
			}
			opts := server.Options{Settings: settings, Log: settings.Logger(cmd.ErrOrStderr()), Console: cmd.OutOrStdout()}
			if dryRun {
				dir, err := os.MkdirTemp("", "heed-dry-run-")
				if err != nil {
					return err
				}
				defer os.RemoveAll(dir)
				opts = opts.DryRun(cmd.OutOrStdout(), dir)
				opts.Log.Info().Msg("dry run: Heed prints what it would write, and changes nothing")
			}
			return server.Serve(cmd.Context(), listener, opts)
		},
	}
	server.AddFlags(cmd.Flags())
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print each write to GitHub in place of making it, and leave the database alone")
	return cmd
}
