package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"heed/internal/client"
)

func newOpen() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "open [REPO] --title TITLE",
		GroupID: groupWork,
		Short:   "Open an issue as a PROPOSED task",
		Long:    "Open an issue as a PROPOSED task, in a repository or in the clone's, under your own login.",
		Example: `  heed open --title "Export invoices" --objective "Accountants get a month in one file." \
    --criterion "One CSV row for each invoice" --criterion "Totals match the ledger"`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeRepo,
	}
	var draft client.Draft
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&draft.Title, "title", "", "the issue's title (required)")
	flags.StringVar(&draft.Objective, "objective", "", "what is to be achieved")
	flags.StringArrayVar(&draft.Criteria, "criterion", nil, "an acceptance criterion; repeat it for each")
	flags.StringVar(&draft.Constraints, "constraints", "", "what is not negotiable")
	flags.StringVar(&draft.Timeline, "timeline", "", "when it is wanted; a date in it is the due date")
	flags.StringVar(&draft.RiskTolerance, "risk-tolerance", "", "how much risk is acceptable")
	flags.StringVar(&draft.Priority, "priority", "", "low, normal, high or urgent")
	flags.StringSliceVar(&draft.DependsOn, "depends-on", nil, "a `TASK` that must be done first")
	flags.StringVar(&draft.Goal, "goal", "", "the goal, a `TASK`, that this is a lane of")
	file := flags.String("body-file", "", "start the description with this `FILE`, or - for standard input")
	asJSON, dryRun := jsonFlag(cmd), flags.Bool("dry-run", false, "show the description, and open nothing")
	completeFlag(cmd, "priority", "low", "normal", "high", "urgent")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, repo, err := connectToRepo(cmd, firstOf(args))
		if err == nil && *file != "" {
			draft.Body, err = readText(cmd.InOrStdin(), *file)
		}
		if err != nil {
			return err
		}
		var result sent
		if result.Body, err = draft.Text(); err != nil {
			return usageError(cmd, err)
		}
		if !*dryRun {
			ref, posted, err := c.Open(cmd.Context(), repo, draft)
			if err != nil {
				return err
			}
			result.Posted, result.Task = posted, fmt.Sprintf("%s#%d", ref.Repo, ref.Number)
		} else if !*asJSON {
			fmt.Fprint(cmd.OutOrStdout(), printableLines(result.Body))
		}
		return result.print(cmd.OutOrStdout(), *asJSON)
	}
	return cmd
}

func newEdit() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "edit TASK FILE",
		GroupID: groupWork,
		Short:   "Replace a task's description",
		Long: `Replace a task's description with FILE, or standard input if FILE is -.
On an approved task, the CoS's edit makes a new revision, and anyone else's halts it.
An edit cannot be signed, so on a shared login it is a builder's.`,
		Example: "  heed edit 42 task.md",
		Args:    takes(2, 2),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, ref, err := connectTo(cmd, args)
		if err != nil {
			return err
		}
		var result sent
		if result.Body, err = readText(cmd.InOrStdin(), args[1]); err != nil {
			return err
		}
		if result.Posted, err = c.Edit(cmd.Context(), ref, result.Body); err != nil {
			return err
		}
		return result.print(cmd.OutOrStdout(), *asJSON)
	}
	return cmd
}
