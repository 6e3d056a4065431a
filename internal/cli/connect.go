package cli

import (
	"os"

	"github.com/spf13/cobra"

	"heed/internal/client"
	"heed/internal/record"
)

// taskHelp ends the help of each command that takes a task.
const taskHelp = `

TASK is owner/repo#42, an issue's URL, or 42 inside a clone. Left out, it is
HEED_TASK, or the number in the branch's name (42-export, feat/issue-42).
The token is GH_TOKEN, GITHUB_TOKEN or the gh login; the server is HEED_URL.`

// agentFlag gives a command --agent, which [connect] reads.
func agentFlag(cmd *cobra.Command) {
	cmd.Flags().String("agent", "", "your `NAME` in heed.yml's roster, or founder (default HEED_AGENT)")
}

// connect makes the client for the folder that the command runs in.
func connect(cmd *cobra.Command) (*client.Client, error) { return connectIn(cmd, "") }

func connectIn(cmd *cobra.Command, dir string) (*client.Client, error) {
	agent, _ := cmd.Flags().GetString("agent") // A command without the flag names nobody.
	return client.New(client.Options{Getenv: os.Getenv, Dir: dir, Agent: agent})
}

// connectTo also resolves the task in the first argument, if there is one.
func connectTo(cmd *cobra.Command, args []string) (*client.Client, record.Ref, error) {
	c, err := connect(cmd)
	if err != nil {
		return nil, record.Ref{}, err
	}
	ref, err := c.Resolve(cmd.Context(), firstOf(args))
	return c, ref, err
}

func firstOf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// connectToRepo also resolves a repository, which is the clone's if the name is empty.
func connectToRepo(cmd *cobra.Command, name string) (*client.Client, string, error) {
	c, err := connect(cmd)
	if err != nil {
		return nil, "", err
	}
	repo, err := c.ResolveRepo(cmd.Context(), name)
	return c, repo, err
}
