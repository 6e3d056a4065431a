package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"heed/internal/render"
	"heed/internal/view"
)

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status [TASK]",
		GroupID: groupWork,
		Short:   "Show where a task stands, and who does what next",
		Long:    "Show a task's card: its state, its open items, and who does what next." + taskHelp,
		Example: `  heed status acme/api#42
  heed status 42 --history`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeTask,
	}
	asJSON, history := jsonFlag(cmd), cmd.Flags().Bool("history", false, "list all that happened, oldest first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, ref, err := connectTo(cmd, args)
		if err != nil {
			return err
		}
		status, err := c.Status(cmd.Context(), ref)
		if err == nil && *history {
			status.History, err = c.History(cmd.Context(), ref)
		}
		if err != nil {
			return err
		}
		if err := printStatus(cmd, status, *asJSON); err != nil || *asJSON || !*history {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "\nHistory")
		printEvents(cmd.OutOrStdout(), status.History)
		return nil
	}
	return cmd
}

func printStatus(cmd *cobra.Command, status view.Status, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), status)
	}
	if status.Behind {
		fmt.Fprintln(cmd.ErrOrStderr(), "heed: something on this thread has not been ruled on yet, so this may be out of date")
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\nCursor: %s\n", render.TaskText(status.Task), status.Cursor)
	return err
}

func printEvents(out io.Writer, events []view.Event) {
	for _, event := range events {
		fmt.Fprintf(out, "  %s  %s\n", event.At.UTC().Format("2006-01-02 15:04"), printable(event.What.String()))
		if event.Quote != "" {
			fmt.Fprintf(out, "      > %.300s\n", printable(event.Quote))
		}
	}
}

func newWait() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "wait [TASK]",
		GroupID: groupWork,
		Short:   "Wait until work on a task may go on",
		Long: `Wait until work on a task may go on, and show its card. With --after, wait for
its next event instead. The cursor is the last line of status and of wait.

It exits with 1 if the time is up, or if the task is finished, cancelled or
released before work could go on.` + taskHelp,
		Example: `  heed wait 42 --timeout 10m
  heed wait 42 --after "$(heed status 42 --json | jq -r .cursor)"`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeTask,
	}
	asJSON, flags := jsonFlag(cmd), addWaitFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, ref, err := connectTo(cmd, args)
		if err != nil {
			return err
		}
		var status view.Status
		err = flags.within(cmd, func(ctx context.Context) (err error) {
			status, err = c.Wait(ctx, ref, flags.after)
			return err
		})
		if err == nil && flags.after == "" && !status.MayWork {
			err = errFindings
		}
		if status.Cursor == "" || err != nil && !errors.Is(err, errFindings) {
			return err
		}
		return cmp.Or(printStatus(cmd, status, *asJSON), err)
	}
	return cmd
}

// waitFlags says what a wait starts from, and how long it may last.
type waitFlags struct {
	after   string
	timeout time.Duration
}

func addWaitFlags(cmd *cobra.Command) *waitFlags {
	var f waitFlags
	cmd.Flags().StringVar(&f.after, "after", "", "wait for a change from this `CURSOR`")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "give up after this long, such as 10m (default never)")
	return &f
}

// within runs a wait. One whose time is up has found something, and is no error.
func (f *waitFlags) within(cmd *cobra.Command, wait func(context.Context) error) error {
	if f.after != "" && !view.IsCursor(f.after) {
		return fmt.Errorf("%q is not a cursor; give --after the one that an earlier answer ended with", f.after)
	}
	ctx := cmd.Context()
	if f.timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	err := wait(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		fmt.Fprintf(cmd.ErrOrStderr(), "heed: still waiting after %s\n", f.timeout)
		return errFindings
	}
	return err
}
