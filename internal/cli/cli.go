// Package cli is the heed command. Each subcommand has a file, and a line in [newRoot].
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is stamped by the Makefile.
var version string

// Version names this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// The exit codes. Every error is 2, so that `heed gate` fails closed even on a mistyped flag.
const (
	exitFindings = 1
	exitError    = 2
)

// errFindings ends a command that did its job and has printed what it found wrong.
var errFindings = errors.New("found problems")

// Run runs one command line, without the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintln(stderr, "heed:", oneLine(err.Error()))
		return exitError
	}
}

// The sections of `heed --help`.
const (
	groupOperate = "operate"
	groupSetUp   = "set-up"
	groupWork    = "work"
)

// newRoot runs on every start, `heed gate` included: constructors must do no work.
func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "heed",
		Short: "Heed enforces the Founder Direction Protocol on GitHub issue threads",
		Long: `Heed enforces the Founder Direction Protocol on GitHub issue threads.

Commands exit with 0 on success, 1 when a check finds problems, and 2 on an error.`,
		Version:       Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("heed {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddGroup(
		&cobra.Group{ID: groupOperate, Title: "Run Heed:"},
		&cobra.Group{ID: groupSetUp, Title: "Set up a repository:"},
		&cobra.Group{ID: groupWork, Title: "Work on tasks:"},
	)
	root.AddCommand(
		newDemo(),
		newServe(),
		newDoctor(),
		newBackup(),
		newStatus(),
		newGate(),
		newWait(),
		newQueue(),
		newTasks(),
		newPost(),
		newOpen(),
		newEdit(),
		newExport(),
		newReplay(),
		newLint(),
		newBrief(),
		newMCP(),
		newInit(),
		newPrompt(),
		newValidate(),
	)
	return root
}

// usageError points from a mistyped command line to its help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// takes checks the number of arguments, and shows the command's form if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; use `%s`", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q; use `%s`", args[most], cmd.UseLine())
		}
		return nil
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
