package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/config"
	"heed/internal/scaffold"
)

func newInit() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init [DIR]",
		GroupID: groupSetUp,
		Short:   "Add Heed's settings, issue forms and agents' instructions to a clone",
		Long: `Add ` + config.Path + `, the task and goal forms and a section of AGENTS.md to the
clone that holds DIR or the current folder.

It replaces nothing, so it is safe to run again. It exits with 1 if it had to
skip a file.`,
		Example: `  heed init
  heed init --hook claude,codex --mcp claude
  heed init --agent mason`,
		Args: takes(0, 1),
	}
	var request scaffold.Request
	tools := strings.Join(scaffold.Tools(), ", ")
	cmd.Flags().StringSliceVar(&request.Hooks, "hook", nil, "make a coding `tool` ask the gate before each change: "+tools)
	cmd.Flags().StringSliceVar(&request.MCP, "mcp", nil, "give a coding `tool` Heed's MCP server: "+tools)
	cmd.Flags().StringSliceVar(&request.Agents, "agent", nil, "make the folder agents/`name`, with which that agent's brief starts")
	for _, flag := range []string{"hook", "mcp"} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(scaffold.Tools(), cobra.ShellCompDirectiveNoFileComp))
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := append(args, ".")[0]
		root := cloneRoot(dir)
		if !exists(dir) || !exists(filepath.Join(root, ".git")) {
			return errors.New("that is not a folder in a git clone; run this in one, or name one")
		}
		report, err := scaffold.Init(root, request)
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), report)
		default:
			err = printChanges(cmd.OutOrStdout(), report)
		}
		if err == nil && report.Has(scaffold.Skipped) {
			return errFindings
		}
		return err
	}
	return cmd
}

func printChanges(out io.Writer, report scaffold.Report) error {
	table := columns(out)
	for _, change := range report.Changes {
		fmt.Fprintf(table, "%s\t%s\n", change.Outcome, strings.TrimSuffix(change.Path+": "+change.Why, ": "))
	}
	if !report.Has(scaffold.Created, scaffold.Extended, scaffold.Skipped) {
		fmt.Fprintln(table, "\nAll was in place: nothing changed.")
	}
	if len(report.Next) > 0 {
		fmt.Fprintln(table, "\nNext:")
	}
	for i, step := range report.Next {
		fmt.Fprintf(table, "  %d. %s\n", i+1, step)
	}
	return table.Flush()
}
