package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/prompt"
)

func newPrompt() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prompt " + strings.Join(prompt.Roles(), "|"),
		GroupID: groupSetUp,
		Short:   "Print the protocol for an agent's system prompt",
		Long: `Print the protocol as one role must follow it: its rules, its records and its
commands. Put it in that agent's system prompt.`,
		Example: `  heed prompt builder
  claude --append-system-prompt "$(heed prompt cos)"`,
		Args:      takes(1, 1),
		ValidArgs: prompt.Roles(),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := prompt.For(args[0])
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), map[string]string{"role": strings.ToLower(args[0]), "prompt": text})
		default:
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		}
		return err
	}
	return cmd
}
