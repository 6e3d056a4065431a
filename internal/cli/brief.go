package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"heed/internal/brief"
	"heed/internal/render"
)

func newBrief() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "brief [TASK]",
		GroupID: groupWork,
		Short:   "Print all that an agent with an empty context needs",
		Long: `Print a task for someone new to it: the approved definition and its revisions,
directions and decisions in order, the last handoff, its lane, open items and
the next action. What people wrote is on lines that start with ">".

For an agent, it starts with the files in agents/NAME/ and ends with that
agent's active tasks and inbox. With no task, it takes the most urgent of those.
Whatever does not fit is listed at the end.` + taskHelp,
		Example: `  heed brief 42
  heed brief --agent mason --max 12000`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeTask,
	}
	agentFlag(cmd)
	asJSON, most := jsonFlag(cmd), cmd.Flags().Int("max", render.UsualSize, "the most `BYTES` of text; a token is about four")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		b, err := brief.Load(cmd.Context(), c, brief.Request{Task: firstOf(args), Clone: cloneRoot("."), Max: *most})
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), b)
		default:
			_, err = fmt.Fprint(cmd.OutOrStdout(), b.Text)
		}
		return err
	}
	return cmd
}
