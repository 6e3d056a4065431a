package cli

import (
	"cmp"
	"fmt"
	"net"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"heed/internal/demo"
	"heed/internal/server"
)

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See Heed at work, with no account",
		Long: `Take one task from PROPOSED to DONE through the real server and a stand-in
for GitHub, and print its thread. Nothing leaves this machine.`,
		GroupID: groupOperate,
		Args:    takes(0, 0),
	}
	serve := cmd.Flags().Bool("serve", false, "play a month of a team's work instead, and stay up for the browser and the CLI")
	addr := cmd.Flags().String("addr", "", "where to listen with --serve (default: HEED_ADDR, or 127.0.0.1:8080)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := cmd.OutOrStdout()
		if !*serve {
			return demo.Play(cmd.Context(), out)
		}
		listener, err := net.Listen("tcp", cmp.Or(*addr, os.Getenv("HEED_ADDR"), "127.0.0.1:8080"))
		if err != nil {
			return fmt.Errorf("%w; choose another address with --addr", err)
		}
		defer listener.Close()
		fmt.Fprintln(cmd.ErrOrStderr(), "Playing a month of a team's work…")
		log := server.Settings{LogLevel: zerolog.WarnLevel}.Logger(cmd.ErrOrStderr())
		return demo.Serve(cmd.Context(), listener, log, func(site demo.Site) { site.Describe(out) })
	}
	return cmd
}
