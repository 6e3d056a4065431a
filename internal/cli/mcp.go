package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"heed/internal/client"
	"heed/internal/mcp"
)

func newMCP() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		GroupID: groupWork,
		Short:   "Offer the same reads and posts as MCP tools",
		Long: `Serve the Model Context Protocol on standard input and output, for a coding
agent to start. ` + "`heed init --mcp TOOL`" + ` writes that agent's settings.` + taskHelp,
		Args: takes(0, 0),
	}
	agentFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := mcp.New(mcp.Options{
			Client:  client.Options{Getenv: os.Getenv, Agent: cmd.Flag("agent").Value.String()},
			Version: Version(), Clone: cloneRoot("."),
			Lint: func(comment string) (string, bool) {
				var reading strings.Builder
				l := lint(comment)
				_ = l.print(&reading)
				return reading.String(), l.complete()
			},
		})
		if err != nil {
			return err
		}
		// A client ends the session by closing the pipe, or with a signal.
		if err := server.Run(cmd.Context(), &sdk.StdioTransport{}); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	}
	return cmd
}
