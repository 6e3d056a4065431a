package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/client"
	"heed/internal/record"
	"heed/internal/view"
)

// sent is what a command that writes prints as JSON.
type sent struct {
	client.Posted
	// Task is set for one that was just opened.
	Task    string          `json:"task,omitempty"`
	Body    string          `json:"body"`
	Reading *record.Comment `json:"reading,omitempty"`
}

// sender posts a comment on a task, as the command's flags say.
type sender func(c *client.Client, ref record.Ref, body string) error

// addSendFlags gives a command the flags of posting.
func addSendFlags(cmd *cobra.Command) sender {
	agentFlag(cmd)
	asJSON, dryRun := jsonFlag(cmd), cmd.Flags().Bool("dry-run", false, "show the comment and how it would be read, and post nothing")
	return func(c *client.Client, ref record.Ref, body string) (err error) {
		out, result := cmd.OutOrStdout(), sent{Body: body, Reading: new(record.Parse(body))}
		if !*dryRun {
			if result.Posted, err = c.Post(cmd.Context(), ref, body); err != nil {
				return err
			}
		}
		if !*asJSON {
			if *dryRun {
				fmt.Fprintf(out, "%s\nNot posted. On %s#%d it would be read as:\n", printableLines(body), ref.Repo, ref.Number)
			}
			if err := (linted{Comment: *result.Reading}).print(out); err != nil {
				return err
			}
		}
		return result.print(out, *asJSON)
	}
}

func printableLines(text string) (clean string) {
	for line := range strings.Lines(text) {
		clean += printable(line) + "\n"
	}
	return clean
}

// print says what Heed made of a write, and returns errFindings if it was refused.
func (s sent) print(out io.Writer, asJSON bool) (err error) {
	switch ruling := s.Ruling; {
	case asJSON:
		err = printJSON(out, s)
	case s.URL == "":
	case ruling == nil || !ruling.Ruled:
		fmt.Fprintf(out, "Posted %s\nHeed has not ruled on it yet. Do not post it again; see `heed status`.\n", s.URL)
	default:
		fmt.Fprintf(out, "Posted %s\n", s.URL)
		for _, event := range ruling.Events {
			fmt.Fprintf(out, "  %s.\n", printable(event.What.String()))
		}
		for _, refusal := range ruling.Refusals {
			fmt.Fprintf(out, "  %s\n", explained(refusal))
			for line := range strings.Lines(refusal.Action.Paste) {
				fmt.Fprintf(out, "      %s\n", printable(line))
			}
		}
		if s.Warning != "" {
			fmt.Fprintf(out, "  %s\n", printable(s.Warning))
		}
		fmt.Fprintf(out, "%s#%d: %s (%s)\n", ruling.Task.Repo, ruling.Task.Number, ruling.Task.Headline, printable(ruling.Task.Facts.String()))
	}
	if err == nil && s.Ruling != nil && len(s.Ruling.Refusals) > 0 {
		return errFindings
	}
	return err
}

// explained is an obstacle and its way out, on one line.
func explained(o view.Obstacle) string {
	if next := o.Action.Text().String(); next != "" {
		return printable(o.Why.String() + " Next, " + next)
	}
	return printable(o.Why.String())
}
