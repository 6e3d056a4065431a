package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"heed/internal/client"
	"heed/internal/protocol"
	"heed/internal/record"
)

func newPost() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "post KIND TASK",
		GroupID: groupWork,
		Short:   "Post a record or a command under your own login",
		Long: `Post a record or a /heed command on a task, under your own login, and show what
Heed made of it. A record that is not complete is not posted.

It exits with 1 if the comment was posted and Heed refused it.` + taskHelp,
		Example: `  heed post status 42 --summary "The export works; the tests are next."
  go test ./... && heed post evidence 42 --verdict pass --evidence "go test ./... passes at $(git rev-parse HEAD)"
  heed post move 42 approved`,
		Args: cobra.ArbitraryArgs,
		// With a mistyped kind, it is the kind that is wrong and not its flags.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			var kinds []string
			for _, kind := range cmd.Commands() {
				kinds = append(kinds, kind.Name())
			}
			if len(args) == 0 {
				return fmt.Errorf("name what to post: %s", strings.Join(kinds, ", "))
			}
			return fmt.Errorf("%q cannot be posted; use one of %s", args[0], strings.Join(kinds, ", "))
		},
	}
	cmd.AddGroup(&cobra.Group{ID: "records", Title: "Records:"}, &cobra.Group{ID: "commands", Title: "Commands:"})
	for _, spec := range record.Specs {
		cmd.AddCommand(newPostRecord(spec))
	}
	for _, spec := range protocol.CommandSpecs {
		// The terminal shows help and status without a comment, and ack is part of the record's command.
		if spec.Verb != "help" && record.SpecOf(record.Kind(spec.Verb)).Kind == "" {
			cmd.AddCommand(newPostCommand(spec))
		}
	}
	return cmd
}

func dashed[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", "-") }

func newPostRecord(spec record.Spec) *cobra.Command {
	cmd := &cobra.Command{
		Use:     dashed(spec.Kind) + " [TASK]",
		GroupID: "records",
		Short:   spec.About,
		Long: "Post a record: " + spec.Title + ". " + spec.About + `

Each field can also come from a file, as --FIELD-file PATH, where - is standard input.` + taskHelp,
		ValidArgsFunction: completeTask,
	}
	// Text in the wrong place is answered with the right places.
	byFlag := func(cmd *cobra.Command, err error) error {
		var flags []string
		for _, field := range spec.Fields {
			if field.Usual() {
				flags = append(flags, "--"+dashed(field.Field))
			}
		}
		return usageError(cmd, fmt.Errorf("%w; %s takes its text in %s", err, spec.Title, strings.Join(flags, ", ")))
	}
	cmd.SetFlagErrorFunc(byFlag)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if _, rest := splitTask(args); len(rest) > 0 {
			return byFlag(cmd, fmt.Errorf("unexpected argument %q", rest[0]))
		}
		return nil
	}
	for _, alias := range []string{string(spec.Kind), strings.ReplaceAll(strings.ToLower(spec.Title), " ", "-")} {
		if alias != cmd.Name() && !slices.Contains(cmd.Aliases, alias) {
			cmd.Aliases = append(cmd.Aliases, alias)
		}
	}
	if spec.Kind == record.Ack {
		cmd.Use, cmd.Args = "ack [TASK] [ITEM]", takes(0, 2)
		cmd.Short += " With an ITEM such as D1, the CoS marks it as reviewed."
		cmd.Long = cmd.Short + taskHelp
	}
	cmd.Flags().SortFlags = false
	for _, field := range spec.Fields {
		addFieldFlags(cmd, spec, field)
	}
	send := addSendFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		task, rest := splitTask(args)
		c, ref, err := connectTo(cmd, task)
		if err != nil {
			return err
		}
		if len(rest) > 0 {
			return sendCommand(cmd, c, ref, send, rest)
		}
		fields, err := readFields(cmd, spec)
		if err != nil {
			return err
		}
		body, err := c.Record(ref, spec.Kind, fields)
		if err != nil {
			return usageError(cmd, err)
		}
		return send(c, ref, body)
	}
	return cmd
}

func addFieldFlags(cmd *cobra.Command, spec record.Spec, field record.FieldSpec) {
	name, usage := dashed(field.Field), field.Hint
	if len(field.Choices) > 0 {
		usage += " (" + strings.Join(field.Choices, ", ") + ")"
	}
	if fallback := client.Default(spec.Kind, field.Field); fallback != "" {
		usage += " (default " + fallback + ")"
	} else if field.Required {
		usage += " (required)"
	}
	cmd.Flags().String(name, "", usage)
	cmd.Flags().String(name+"-file", "", "")
	cmd.Flag(name + "-file").Hidden = true
	completeFlag(cmd, name, field.Choices...)
}

// readFields takes a record's fields from their flags, and names all that are missing at once.
func readFields(cmd *cobra.Command, spec record.Spec) (map[record.Field]string, error) {
	fields := map[record.Field]string{}
	var missing []string
	var piped bool
	for _, field := range spec.Fields {
		name := dashed(field.Field)
		value, file := cmd.Flag(name).Value.String(), cmd.Flag(name+"-file").Value.String()
		if value == "-" {
			value, file = "", "-"
		}
		switch {
		case value != "" && file != "":
			return nil, fmt.Errorf("give --%s or --%[1]s-file, not both", name)
		case file == "-" && piped:
			return nil, errors.New("only one field can come from standard input; put the others in files")
		case file != "":
			var err error
			if value, err = readText(cmd.InOrStdin(), file); err != nil {
				return nil, err
			}
			piped = piped || file == "-"
		}
		if fields[field.Field] = value; strings.TrimSpace(value) == "" && field.Required && client.Default(spec.Kind, field.Field) == "" {
			missing = append(missing, fmt.Sprintf("--%s (%s)", name, cmp.Or(strings.Join(field.Choices, ", "), field.Hint)))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("%s needs %s; nothing was posted", spec.Title, strings.Join(missing, " and "))
	}
	return fields, nil
}

func newPostCommand(spec protocol.CommandSpec) *cobra.Command {
	cmd := &cobra.Command{
		Use:     strings.TrimSpace(spec.Verb + " [TASK] " + spec.Args),
		GroupID: "commands",
		Short:   strings.ToUpper(spec.About[:1]) + spec.About[1:] + ".",
		Long:    fmt.Sprintf("Post /heed %s, to %s. It takes the %s role.", spec.Verb, spec.About, spec.Role) + taskHelp,
		Args:    cobra.ArbitraryArgs,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 && strings.HasPrefix(spec.Args, "STATE") {
				return stateNames(), cobra.ShellCompDirectiveNoFileComp
			}
			return completeTask(cmd, args, typed)
		},
	}
	send := addSendFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		task, rest := splitTask(args)
		c, ref, err := connectTo(cmd, task)
		if err != nil {
			return err
		}
		return sendCommand(cmd, c, ref, send, rest)
	}
	return cmd
}

// splitTask takes the task off the front, unless it was left out. What resembles
// one counts as one, so that a mistyped task is an error and not a post on another.
func splitTask(args []string) (task, rest []string) {
	first := strings.TrimSpace(firstOf(args))
	named := !strings.Contains(first, " ") && strings.ContainsAny(first, "/#") || !strings.ContainsFunc(first, unicode.IsLetter)
	if len(args) == 0 || !named {
		return nil, args
	}
	return args[:1], args[1:]
}

// sendCommand posts the /heed command that cmd is named after.
func sendCommand(cmd *cobra.Command, c *client.Client, ref record.Ref, send sender, args []string) error {
	body, err := c.Command(cmd.Name(), strings.Join(args, " "))
	if err != nil {
		return fmt.Errorf("%w; use `%s`", err, cmd.UseLine())
	}
	return send(c, ref, body)
}
