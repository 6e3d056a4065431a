package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heed/internal/brief"
	"heed/internal/client"
	"heed/internal/hook"
	"heed/internal/overview"
	"heed/internal/view"
)

// gateLimit keeps the whole command under five seconds: agents let a hook that times out through.
const gateLimit = 4500 * time.Millisecond

const envGeneration = "HEED_GENERATION"

func newGate() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "gate [TASK]",
		GroupID: groupWork,
		Short:   "Exit with 0 only if work on a task may go on",
		Long: `Exit with 0 only if the task is APPROVED or IN_PROGRESS, nothing halts it, and
its lane, if it has one, is yours. Otherwise, and on any error, exit with 2 within
five seconds, with the reason on standard error.

With --hook it reads a coding agent's tool call on standard input. Reading and
reporting always pass. Anything else needs an open gate, and an edit must lie
inside the lane's surface and the agent's paths.` + taskHelp,
		Example: `  heed gate 42 && make deploy
  heed gate --agent mason --path api/export.go`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeTask,
	}
	agentFlag(cmd)
	asJSON := jsonFlag(cmd)
	asHook := cmd.Flags().Bool("hook", false, "act as the tool hook of Claude Code, Codex, Gemini CLI, Cursor or Copilot")
	files := cmd.Flags().StringArray("path", nil, "a `FILE` that you mean to change; repeat it for each")
	cmd.Flags().String("generation", "", "the `NUMBER` of your Dispatch (default "+envGeneration+")")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *asHook {
			return runHook(cmd, args)
		}
		gate, err := withinGateLimit(cmd, func(ctx context.Context) (view.Gate, error) {
			paths, outside := placeFiles("", *files)
			if len(outside) > 0 {
				return view.Gate{}, fmt.Errorf("%s is outside this clone; give --path a file in it", outside[0])
			}
			return askGate(ctx, cmd, "", args, paths)
		})
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), gate)
		case gate.MayWork:
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s#%d is %s: work may go on.\n", gate.Repo, gate.Number, gate.State)
		}
		return cmp.Or(refusal(gate), err)
	}
	return cmd
}

// withinGateLimit gives up on ask when the time is up, whatever it is stuck in.
func withinGateLimit[T any](cmd *cobra.Command, ask func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeout(cmd.Context(), gateLimit)
	defer cancel()
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = ask(ctx)
		done <- err
	}()
	const tidyUp = 200 * time.Millisecond
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return value, err
		}
	case <-time.After(gateLimit + tidyUp):
	}
	return none, errors.New("neither Heed's server nor GitHub answered in time, so the gate stays shut; check HEED_URL and the network, and try again")
}

func askGate(ctx context.Context, cmd *cobra.Command, dir string, args, paths []string) (view.Gate, error) {
	question := overview.Question{Paths: paths}
	if given := cmp.Or(cmd.Flag("generation").Value.String(), os.Getenv(envGeneration)); given != "" {
		generation, err := strconv.ParseUint(given, 10, 31)
		if err != nil {
			return view.Gate{}, fmt.Errorf("%q is not a generation; give the number of your Dispatch", given)
		}
		question.Generation = int(generation)
	}
	c, err := connectIn(cmd, dir)
	if err != nil {
		return view.Gate{}, err
	}
	ref, err := c.Resolve(ctx, firstOf(args))
	if err != nil {
		return view.Gate{}, err
	}
	return c.Gate(ctx, ref, question)
}

// refusal says why a gate is shut, and is nil if it is open.
func refusal(gate view.Gate) error {
	if gate.MayWork {
		return nil
	}
	var reasons []string
	for _, obstacle := range gate.Obstacles {
		reasons = append(reasons, explained(obstacle))
	}
	if len(reasons) == 0 {
		reasons = []string{"Something on its thread has not been ruled on yet. Try again, or use `heed wait`."}
	}
	return fmt.Errorf("the gate is shut on %s#%d. %s", gate.Repo, gate.Number, strings.Join(reasons, " "))
}

// runHook never says "allow", which would also skip the agent's own permission prompts.
func runHook(cmd *cobra.Command, args []string) error {
	read := make(chan hook.Call, 1)
	_, err := withinGateLimit(cmd, func(ctx context.Context) (none struct{}, _ error) {
		const largestCall = 64 << 20
		input, err := readInput(cmd.InOrStdin(), "-", largestCall)
		if err != nil {
			return none, err
		}
		call, err := hook.Read(input)
		if err != nil {
			return none, err
		}
		read <- call
		return none, judgeCall(ctx, cmd, args, call)
	})
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "{}")
		return err
	}
	if len(read) == 0 {
		return err
	}
	more := "report with `heed post`; `heed status` says more"
	if errors.Is(err, client.ErrNoTask) {
		more = "switch branches; `heed tasks --runnable` lists the work"
	}
	err = fmt.Errorf("%s. You can still read, and %s", strings.TrimSuffix(err.Error(), "."), more)
	if answer := (<-read).Refusal("heed: " + oneLine(err.Error())); answer != nil {
		return errors.Join(err, printJSON(cmd.OutOrStdout(), answer))
	}
	return err
}

func judgeCall(ctx context.Context, cmd *cobra.Command, args []string, call hook.Call) error {
	paths, outside := placeFiles(call.Dir, call.Files)
	// An agent writes down what it learned when its session ends, which a halt often brings about.
	if agent := cmp.Or(cmd.Flag("agent").Value.String(), os.Getenv(client.EnvAgent)); agent != "" {
		memory := strings.ToLower(brief.Folders + "/" + agent + "/memory/")
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(path, memory) })
	}
	if !call.Acts && len(paths) == 0 && allScratch(outside) {
		return nil
	}
	gate, err := askGate(ctx, cmd, call.Dir, args, paths)
	if err == nil && !gate.MayWork && len(paths) > 0 {
		// What git ignores never reaches a pull request, and so lies in no surface.
		if tracked := client.Unignored(ctx, cloneRoot(call.Dir), paths); len(tracked) < len(paths) {
			gate, err = askGate(ctx, cmd, call.Dir, args, tracked)
		}
	}
	if err != nil {
		return err
	}
	return refusal(gate)
}
