package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/brief"
	"heed/internal/config"
	"heed/internal/protocol"
)

func newValidate() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate [FILE|DIR]",
		GroupID: groupSetUp,
		Short:   "Check heed.yml and show the settings in force",
		Long: `Check heed.yml and show the settings in force, with where each one comes from.

It reads FILE (- is standard input), or ` + config.Path + ` in the clone that
holds DIR or the current folder. In a clone it also compares the roster with the
folders in agents/. It exits with 1 if a file has problems.`,
		Example: `  heed validate
  heed validate --owner ../.github/.github/heed.yml
  heed validate --schema > heed.schema.json`,
		Args: takes(0, 1),
	}
	owner := cmd.Flags().String("owner", "", "the owner's `file`, which the repository's overrides key by key")
	schema := cmd.Flags().Bool("schema", false, "print the file's JSON Schema, for editors")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out := cmd.OutOrStdout()
		if *schema {
			text, err := config.Schema()
			if err == nil {
				_, err = out.Write(text)
			}
			return err
		}
		v, err := validate(cmd.InOrStdin(), *owner, append(args, ".")[0])
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(out, v)
		default:
			err = v.print(out)
		}
		if err == nil && !v.Valid {
			return errFindings
		}
		return err
	}
	return cmd
}

// A validation is what `heed validate` found.
type validation struct {
	Valid    bool             `json:"valid"`
	Problems config.Problems  `json:"problems,omitempty"`
	Settings []config.Setting `json:"settings,omitempty"`
	// Notes are likely slips that do not stop the file from loading.
	Notes []string `json:"notes,omitempty"`

	paths map[config.File]string
}

func validate(stdin io.Reader, ownerPath, target string) (validation, error) {
	v := validation{paths: map[config.File]string{config.OwnerFile: ownerPath, config.OwnFile: target}}
	var root string
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		root = cloneRoot(target)
		v.paths[config.OwnFile] = filepath.Join(root, config.Path)
		if !exists(v.paths[config.OwnFile]) {
			v.paths[config.OwnFile] = ""
			v.Notes = append(v.Notes, noteNoConfig(root))
		}
	}

	files := map[config.File][]byte{}
	for file, path := range v.paths {
		if path == "" {
			continue
		}
		data, err := readInput(stdin, path, config.MaxSize+1)
		if err != nil {
			return v, err
		}
		files[file] = data
	}
	c, err := config.Load(files[config.OwnerFile], files[config.OwnFile])
	if errors.As(err, &v.Problems) {
		return v, nil
	}
	v.Valid, v.Settings = err == nil, c.Settings()
	if root != "" {
		v.Notes = append(v.Notes, noteAgentFolders(root, c.Policy)...)
	}
	return v, err
}

func noteNoConfig(root string) string {
	for _, stray := range []string{".github/heed.yaml", "heed.yml", ".heed.yml"} {
		if exists(filepath.Join(root, stray)) {
			return fmt.Sprintf("Heed does not read %s; rename it to %s", stray, config.Path)
		}
	}
	return fmt.Sprintf("there is no %s; `heed init` writes one", config.Path)
}

// noteAgentFolders compares the roster with agents/, which `heed brief --agent` reads.
// A team that keeps no such folders, or no roster, hears nothing.
func noteAgentFolders(root string, policy protocol.Policy) []string {
	entries, err := os.ReadDir(filepath.Join(root, brief.Folders))
	if err != nil || len(policy.Agents) == 0 {
		return nil
	}
	var notes, found []string
	for _, entry := range entries {
		name := entry.Name()
		agent, listed := policy.AgentNamed(name)
		switch {
		case listed && agent.Name != name:
			notes = append(notes, fmt.Sprintf("agents/%s differs in case from its agent; rename it to agents/%s", name, agent.Name))
		case !listed && entry.IsDir() && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_"):
			notes = append(notes, fmt.Sprintf("agents/%s belongs to no agent; add it under agents: in %s", name, config.Path))
		case listed && !slices.ContainsFunc(brief.Files, func(file string) bool { return exists(filepath.Join(root, brief.Folders, name, file)) }):
			notes = append(notes, fmt.Sprintf("agents/%s holds no file that its brief reads; `heed init --agent %[1]s` adds them", name))
		}
		found = append(found, agent.Name)
	}
	for _, agent := range policy.Agents {
		if !slices.Contains(found, agent.Name) {
			notes = append(notes, fmt.Sprintf("%s has no folder, so its brief starts with its tasks; `heed init --agent %[1]s` makes one", agent.Name))
		}
	}
	return notes
}

func (v validation) print(out io.Writer) error {
	table := columns(out)
	for _, p := range v.Problems {
		fmt.Fprintf(table, "%s: %s\n", v.place(p.Origin), p.Message())
	}
	for _, s := range v.Settings {
		fmt.Fprintf(table, "%s\t%s\t%s\n", s.Key, printable(s.Value), v.place(s.Origin))
	}
	for _, note := range v.Notes {
		fmt.Fprintln(table, "note:", printable(note))
	}
	return table.Flush()
}

// place is FILE:LINE from the current folder, which editors and terminals can open.
func (v validation) place(o config.Origin) string {
	path := cmp.Or(v.paths[o.File], "default")
	if here, err := os.Getwd(); err == nil {
		if near, err := filepath.Rel(here, path); err == nil {
			path = near
		}
	}
	if o.Line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, o.Line)
}
