package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heed/internal/overview"
	"heed/internal/protocol"
)

// completing is how long a shell is kept waiting for the server. Without an answer nothing is offered.
const completing = 2 * time.Second

// completeTask offers, as the first argument, the live tasks of the clone or of the repository typed so far.
func completeTask(cmd *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	var prefix string
	name, _, full := strings.Cut(typed, "#")
	if full {
		prefix = name + "#"
	} else {
		name = ""
	}
	if c, repo, err := connectToRepo(cmd, name); err == nil && len(args) == 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), completing)
		defer cancel()
		tasks, _ := c.Tasks(ctx, repo, overview.Filter{})
		for _, task := range tasks {
			offers = append(offers, fmt.Sprintf("%s%d\t%s", prefix, task.Number, printable(task.Title)))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// completeRepo offers, as the first argument, the repositories in which the caller has a role.
func completeRepo(cmd *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
	if c, err := connect(cmd); err == nil && len(args) == 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), completing)
		defer cancel()
		repos, _ := c.Repos(ctx)
		for _, repo := range repos.Repos {
			offers = append(offers, repo.Name)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func completeFlag(cmd *cobra.Command, name string, choices ...string) {
	// It fails only for a flag that does not exist, or is registered twice.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func stateNames() (names []string) {
	for _, state := range protocol.States() {
		names = append(names, string(state))
	}
	return names
}
