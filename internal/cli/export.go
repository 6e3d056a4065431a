package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"heed/internal/export"
	"heed/internal/overview"
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export REPO DIR",
		GroupID: groupWork,
		Short:   "Write a repository's tasks as Markdown files",
		Long: `Write each task as a Markdown file with front matter, under
DIR/agents/NAME/tasks/inbox, active or done. It needs the server at HEED_URL.

Run it again to bring the folder up to date. A file that you wrote or edited is
never replaced or removed: it is listed, and the command exits with 1.`,
		Example: "  heed export acme/api workforce",
		Args:    takes(2, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return completeRepo(cmd, args, typed)
		},
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, repo, err := connectToRepo(cmd, args[0])
		if err != nil {
			return err
		}
		tasks, err := c.Tasks(cmd.Context(), repo, overview.Filter{All: true})
		if err != nil {
			return err
		}
		result, err := export.Write(args[1], repo, tasks)
		if err != nil {
			return fmt.Errorf("%w; name a folder that you can write to", err)
		}
		if out := cmd.OutOrStdout(); *asJSON {
			err = printJSON(out, result)
		} else {
			fmt.Fprintf(out, "%d written, %d unchanged, %d removed\n", result.Written, result.Unchanged, result.Removed)
			for _, file := range result.Kept {
				fmt.Fprintf(out, "Kept %s, which is out of date and holds words of yours; move it away to export that task\n", printable(filepath.Join(args[1], file)))
			}
		}
		if err == nil && len(result.Kept) > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}
