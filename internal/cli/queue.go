package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/render"
	"heed/internal/view"
)

func newQueue() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "queue [OWNER|REPO]",
		GroupID: groupWork,
		Short:   "Show what waits for the CoS, across repositories",
		Long: `Show the digest of each repository in which you have a role, halts first.
Those in which nothing waits are only counted. It needs the server at HEED_URL.

With --wait it blocks until something needs the CoS. Add --after, with the
cursor on the last line, to sleep through what you have already seen. It exits
with 1 if the time is up.`,
		Example: `  heed queue
  heed queue acme --wait --timeout 30m`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeRepo,
	}
	asJSON, flags := jsonFlag(cmd), addWaitFlags(cmd)
	wait := cmd.Flags().Bool("wait", false, "wait until something needs the CoS")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		scope := firstOf(args)
		if err == nil && strings.Contains(scope, "/") {
			scope, err = c.ResolveRepo(cmd.Context(), scope)
		}
		if err != nil {
			return err
		}
		var queue view.Queue
		err = flags.within(cmd, func(ctx context.Context) (err error) {
			if *wait || flags.after != "" {
				queue, err = c.WaitQueue(ctx, scope, flags.after)
			} else {
				queue, err = c.Queue(ctx, scope)
			}
			return err
		})
		if queue.Cursor == "" || err != nil && !errors.Is(err, errFindings) {
			return err
		}
		if *asJSON {
			return cmp.Or(printJSON(cmd.OutOrStdout(), queue), err)
		}
		fmt.Fprint(cmd.OutOrStdout(), render.QueueText(queue))
		fmt.Fprintln(cmd.OutOrStdout(), "Cursor:", queue.Cursor)
		return err
	}
	return cmd
}

func newTasks() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tasks [REPO]",
		GroupID: groupWork,
		Short:   "List a repository's tasks",
		Long:    "List the live tasks of a repository, or of the clone's. It needs the server at HEED_URL.",
		Example: `  heed tasks --runnable --builder mason
  heed tasks acme/api --state done --json`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeRepo,
	}
	var filter overview.Filter
	asJSON, state := jsonFlag(cmd), cmd.Flags().String("state", "", "only those in this `STATE`")
	cmd.Flags().BoolVar(&filter.All, "all", false, "add the finished ones")
	cmd.Flags().BoolVar(&filter.Runnable, "runnable", false, "only those on which work may go on now")
	cmd.Flags().StringVar(&filter.Builder, "builder", "", "only those of this agent or login (`NAME`)")
	completeFlag(cmd, "state", stateNames()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, repo, err := connectToRepo(cmd, firstOf(args))
		if err != nil {
			return err
		}
		filter.State = protocol.State(*state)
		tasks, err := c.Tasks(cmd.Context(), repo, filter)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), view.Tasks{Tasks: tasks})
		}
		if len(tasks) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "No task matches.")
		}
		table := columns(cmd.OutOrStdout())
		for _, task := range tasks {
			fmt.Fprintf(table, "#%d\t%s\t%s\t%.60s\t%s\n", task.Number, task.State, cmp.Or(printable(task.Builder), "-"), printable(task.Title), printable(task.Headline))
		}
		return table.Flush()
	}
	return cmd
}
