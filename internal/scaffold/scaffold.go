// Package scaffold is `heed init`: it adds Heed's files to a clone. It replaces
// nothing that is there, and follows no link out of the clone.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"heed/internal/config"
	"heed/internal/protocol"
)

//go:embed files
var files embed.FS

// The files that every clone gets, besides [config.Path].
const (
	TaskForm     = ".github/ISSUE_TEMPLATE/heed-task.yml"
	GoalForm     = ".github/ISSUE_TEMPLATE/heed-goal.yml"
	Instructions = "AGENTS.md"
)

// sectionMark opens Heed's section of the instructions. What users make of that section is theirs.
const sectionMark = "<!-- heed -->"

// Request is what to add beyond those files.
type Request struct {
	// Hooks and MCP name coding agents, from [Tools].
	Hooks, MCP []string
	// Agents are the names to make folders for.
	Agents []string
}

// Outcome is what became of a file.
type Outcome string

// The outcomes. A file that is Skipped lacks what it should have.
const (
	Created  Outcome = "created"
	Extended Outcome = "extended"
	Kept     Outcome = "kept"
	Skipped  Outcome = "skipped"
)

// Change is one file's outcome.
type Change struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
	// Why gives the cause and the fix for a file that was skipped.
	Why string `json:"why,omitempty"`
}

// Report says what was done, and what is left to the user.
type Report struct {
	Changes []Change `json:"changes"`
	Next    []string `json:"next"`
}

// Has reports whether any file met one of the outcomes.
func (r Report) Has(outcomes ...Outcome) bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return slices.Contains(outcomes, c.Outcome) })
}

// Init adds the files to the clone at dir. After an error, nothing was written.
func Init(dir string, request Request) (Report, error) {
	settings, err := request.settings()
	if err != nil {
		return Report{}, err
	}
	var agents []string
	for _, given := range request.Agents {
		name, err := config.AgentName(given)
		if err != nil {
			return Report{}, err
		}
		agents = append(agents, name)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Report{}, err
	}
	defer root.Close()
	c := &clone{root: root}

	c.create(config.Path, embedded("heed.yml"))
	policy, problem := config.InClone(root)
	c.create(TaskForm, form("task.yml", policy))
	c.create(GoalForm, form("goal.yml", policy))
	c.extend(Instructions, paragraph(string(embedded("instructions.md")), sectionMark))
	for _, s := range settings {
		c.extend(s.path, s.add)
	}
	for _, name := range agents {
		c.addAgent(name)
	}

	if problem != nil {
		c.next("Mend %s: `heed validate` says what is wrong. The forms use the default label names.", config.Path)
	}
	for _, name := range agents {
		if _, listed := policy.AgentNamed(name); !listed {
			c.next("If %[1]s shares a login, add `- {name: %[1]s, login: LOGIN, role: builder}` under `agents:` in %[2]s.", name, config.Path)
		}
		c.next("Describe %[1]s in agents/%[1]s/, and start its sessions with HEED_AGENT=%[1]s.", name)
	}
	c.advise(request)
	return c.Report, nil
}

func (c *clone) advise(request Request) {
	if len(request.Hooks) > 0 {
		c.next("Put heed on your agents' PATH. With the hook they change files only for a task on which work may go on, named by HEED_TASK or a branch such as 42-export.")
	}
	if len(request.MCP) > 0 {
		c.next("Run `gh auth login` where your agents work, as some keep GH_TOKEN from MCP servers, and allow the server named heed when they ask.")
	}
	if !c.Has(Created, Extended) {
		return
	}
	c.next("Commit these files, and merge them to the default branch.")
	if slices.Contains(c.Changes, Change{Path: config.Path, Outcome: Created}) {
		c.next("Start Heed with `heed serve`, and install it on this repository. With %s there it enforces; to watch first, set `mode: observe`.", config.Path)
		c.next("Once Heed has made the forms' labels, open an issue with the task form.")
		if len(request.Hooks)+len(request.MCP) == 0 {
			c.next("To connect a coding agent, run `heed init --hook TOOL --mcp TOOL`, where TOOL is one of %s.", strings.Join(Tools(), ", "))
		}
	}
}

func (c *clone) addAgent(name string) {
	_ = fs.WalkDir(files, "files/agent", func(file string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			c.create(path.Join("agents", name, strings.TrimPrefix(file, "files/agent")), embedded(strings.TrimPrefix(file, "files/")))
		}
		return nil
	})
}

func embedded(name string) []byte {
	data, err := files.ReadFile("files/" + name)
	if err != nil {
		panic(err)
	}
	return data
}

// form is an issue form that applies the labels under the names that they have here.
func form(name string, policy protocol.Policy) []byte {
	label := func(l protocol.Label) string { return strconv.Quote(policy.Spec(l).Name) }
	var text bytes.Buffer
	if err := template.Must(template.New(name).Funcs(template.FuncMap{"label": label}).Parse(string(embedded(name)))).Execute(&text, nil); err != nil {
		panic(err)
	}
	return text.Bytes()
}

// paragraph adds a text below all else, unless the file holds one of the marks.
func paragraph(text string, marks ...string) addition {
	return func(old string) (string, error) {
		switch {
		case slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(old, mark) }):
			return old, nil
		case strings.Contains(old, "\x00"):
			return "", errors.New("it is not UTF-8; save it as such")
		case strings.TrimSpace(old) == "":
			return old + text, nil
		}
		breaks := len(old) - len(strings.TrimRight(old, "\r\n"))
		gap := max(0, 2-strings.Count(old[len(old)-breaks:], "\n"))
		return old + endedAs(old, strings.Repeat("\n", gap)+text), nil
	}
}

// endedAs gives a text the line endings of the file that it goes into.
func endedAs(old, text string) string {
	if strings.Contains(old, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (c *clone) next(format string, args ...any) {
	c.Next = append(c.Next, fmt.Sprintf(format, args...))
}
