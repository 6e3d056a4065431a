package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/secret"
)

func newLint() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lint [FILE]",
		GroupID: groupWork,
		Short:   "Say how a comment would be read",
		Long: `Say how Heed would read a comment: its records, the halt that each calls for
and the words that it rests on, and its commands. Nothing is posted.

It reads FILE, or standard input. It exits with 1 if a record is incomplete or
the comment is past Heed's limits.`,
		Example: `  heed lint comment.md
  echo 'Blocker: the staging database is down' | heed lint --json`,
		Args: takes(0, 1),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := readText(cmd.InOrStdin(), append(args, "-")[0])
		if err != nil {
			return err
		}
		l := lint(text)
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), l)
		} else {
			err = l.print(cmd.OutOrStdout())
		}
		if err == nil && !l.complete() {
			return errFindings
		}
		return err
	}
	return cmd
}

// linted is what `heed lint` found.
type linted struct {
	record.Comment
	// Secrets lists the kinds of credential that were redacted.
	Secrets []string `json:"secrets,omitempty"`
}

func lint(text string) linted {
	text, secrets := secret.Redact(text)
	return linted{record.Parse(text), secrets}
}

func (l linted) complete() bool {
	lacks := func(r record.Record) bool { return len(r.Missing) > 0 || r.Kind == record.Evidence && r.Unproven() }
	return l.Unreadable == "" && !slices.ContainsFunc(l.Records, lacks)
}

func (l linted) print(out io.Writer) error {
	table := columns(out)
	if l.From != "" {
		fmt.Fprintf(table, "From %s\n", printable(l.From))
	}
	for _, r := range l.Records {
		printRecord(table, r)
	}
	for _, command := range l.Commands {
		fmt.Fprintf(table, "%s: %s\n", printable("/heed "+command.Verb+" "+command.Args), describeCommand(command))
	}
	switch {
	case l.Unreadable != "":
		fmt.Fprintf(table, "Heed cannot read this comment (%s). Post its records in a shorter, plainer one.\n", l.Unreadable)
	case len(l.Records)+len(l.Commands) == 0:
		fmt.Fprintln(table, "An everyday comment: no record or command. Code blocks, quotations and HTML comments do not count.")
	}
	if len(l.Secrets) > 0 {
		fmt.Fprintf(table, "It holds a secret (%s). Take that out before you post it.\n", strings.Join(l.Secrets, ", "))
	}
	return table.Flush()
}

func printRecord(table io.Writer, r record.Record) {
	spec := record.SpecOf(r.Kind)
	switch {
	case r.Halt != record.HaltNone:
		fmt.Fprintf(table, "%s: halts the task (%s)\n", spec.Title, r.Halt)
	case r.Kind == record.Direction:
		fmt.Fprintf(table, "%s: no halt\n", spec.Title)
	default:
		fmt.Fprintln(table, spec.Title)
	}
	if r.Because != "" {
		fmt.Fprintf(table, "  Because\t“%s”\n", printable(r.Because))
	}
	rest := maps.Clone(r.Fields)
	for _, field := range spec.Fields {
		value := printable(rest[field.Field])
		delete(rest, field.Field)
		switch {
		case slices.Contains(r.Missing, field.Field):
			fmt.Fprintf(table, "  %s\tMISSING: %s\n", field.Field.Label(), cmp.Or(strings.Join(field.Choices, ", "), field.Hint))
		case value != "":
			fmt.Fprintf(table, "  %s\t%s\n", field.Field.Label(), value)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(rest)) {
		fmt.Fprintf(table, "  %s\t%s\n", field.Label(), printable(rest[field]))
	}
	if r.Unproven() {
		fmt.Fprintln(table, "  Its evidence does not count: it holds no link, commit, pull request or command.")
	}
}

func describeCommand(command record.Command) string {
	var verbs []string
	for _, spec := range protocol.CommandSpecs {
		if spec.Verb == cmp.Or(command.Verb, "help") {
			return spec.About
		}
		verbs = append(verbs, spec.Verb)
	}
	return "not a command; use one of " + strings.Join(verbs, ", ")
}
