package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heed/internal/client"
	"heed/internal/render"
	"heed/internal/replay"
)

func newReplay() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replay TASK|REPO",
		GroupID: groupSetUp,
		Short:   "Show what Heed would rule on real threads, writing nothing",
		Long: `Read a thread, or a repository's open issues, and show what Heed would rule and
write. It needs no server and no App, only a token with write access, since
GitHub shows people's roles to nobody else. Nothing is written.

A thread that Heed has never seen is ruled from its first act, and one that has
a card from there on. An App that you install now would not look back: it takes
labelled issues as they stand, which --adopt shows.

Each thread costs about two to four calls of your hourly quota. A repository that
would take over half of what is left needs --latest.`,
		Example: `  heed replay acme/api#42
  heed replay acme/api --adopt --latest 100`,
		Args: takes(0, 1),
	}
	asJSON := jsonFlag(cmd)
	var choices replay.Choices
	cmd.Flags().BoolVar(&choices.Adopt, "adopt", false, "take labelled issues as they stand, as a new installation does")
	cmd.Flags().IntVar(&choices.Latest, "latest", 0, "read only the `N` threads that changed last")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		began := time.Now()
		choices.Progress = progress(cmd.ErrOrStderr(), "threads")
		report, err := runReplay(cmd.Context(), c, firstOf(args), choices)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), report)
		}
		printReplay(cmd.OutOrStdout(), report)
		fmt.Fprintf(cmd.ErrOrStderr(), "Nothing was written. Calls to GitHub: %d, in %s.\n", report.Calls, time.Since(began).Round(time.Millisecond))
		return nil
	}
	return cmd
}

func runReplay(ctx context.Context, c *client.Client, name string, choices replay.Choices) (replay.Report, error) {
	if name == "" || strings.Contains(name, "/") && !strings.Contains(name, "#") && !strings.Contains(name, "/issues/") && !strings.Contains(name, "/pull/") {
		repo, err := c.ResolveRepo(ctx, name)
		if err != nil {
			return replay.Report{}, err
		}
		return c.Replay(ctx, repo, 0, choices)
	}
	ref, err := c.Resolve(ctx, name)
	if err != nil {
		return replay.Report{}, err
	}
	choices.Progress = nil
	return c.Replay(ctx, ref.Repo, ref.Number, choices)
}

// progress reports every two seconds, so that a short run prints nothing.
func progress(out io.Writer, what string) func(done, total int) {
	last := time.Now()
	return func(done, total int) {
		if time.Since(last) >= 2*time.Second {
			fmt.Fprintf(out, "Read %d of %d %s\n", done, total, what)
			last = time.Now()
		}
	}
}

func printReplay(out io.Writer, report replay.Report) {
	for _, thread := range report.Threads {
		task := thread.Task
		if report.Digest == nil {
			fmt.Fprint(out, render.TaskText(task.Task), "\nRulings\n")
		} else {
			fmt.Fprintf(out, "#%d %s\n  %s (%s)\n", task.Number, printable(task.Title), task.Headline, printable(task.Facts.String()))
		}
		printEvents(out, thread.Events)
		for _, label := range thread.Add {
			fmt.Fprintf(out, "  Heed would add the label %s\n", printable(label))
		}
		for _, label := range thread.Remove {
			fmt.Fprintf(out, "  Heed would remove the label %s\n", printable(label))
		}
		for _, receipt := range thread.Receipts {
			for _, notice := range receipt.Notices {
				fmt.Fprintf(out, "  Heed would say: %s\n", printable(notice.Title+" "+notice.Headline.String()))
			}
		}
		if task.Behind {
			fmt.Fprintln(out, "  The thread does not explain all that the issue shows, so this is incomplete.")
		}
		fmt.Fprintln(out)
	}
	if report.Digest != nil {
		fmt.Fprintln(out, render.DigestText(*report.Digest))
	}
	if report.Unread > 0 {
		fmt.Fprintf(out, "Older threads that were not read: %d.\n", report.Unread)
	}
	if report.Hindsight {
		fmt.Fprintln(out, "This is as if Heed had been there from the start. Installed now, it takes labelled issues as they stand: --adopt shows that.")
	}
}
