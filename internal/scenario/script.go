// Package scenario reads and plays scripts that tell what happens on a thread
// and what Heed must do about it. The real server plays them against the sandbox.
//
//	A builder cannot finish a task by labelling it.
//
//	given #export in progress
//	bob labels state:done
//	Heed says:
//	  refused the move to DONE
//	labels are state:in-progress
//
// The first paragraph is prose. Each later line is a step, made by one [Verb];
// a step that ends in a colon takes the indented lines below it. A line that
// starts with "# " is a note. testdata/scenarios/README.md has the rest.
package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Script is a parsed scenario.
type Script struct {
	Name, Prose string
	Steps       []Step
}

// A Step is one line of a script, with the text below it.
type Step struct {
	Line int
	Text string
	// On names the thread of a step that starts "on #name, ".
	On   string
	Verb *Verb
	// Args are the groups of the verb's pattern.
	Args  []string
	Block string
}

// Kind says how the player treats a verb.
type Kind int

// The kinds.
const (
	// Act is something that people do. Heed then has a beat in which to answer.
	Act Kind = iota
	// Given is an Act that, at the top of a script, comes before Heed starts.
	Given
	// Control steers the player, and takes no time unless it says so.
	Control
	// Fault is a Control that breaks or mends something.
	Fault
	// Expectation checks something, and changes nothing.
	Expectation
)

// A Verb is one kind of step.
type Verb struct {
	Kind Kind
	// Pattern is a regular expression for the whole line, without its colon.
	// It may use the [placeholders], each of which is a group.
	Pattern string
	Do      func(p *Player, s Step) error

	compiled *regexp.Regexp
}

// verbs is the language, in which the first match wins. A new file adds its rows here.
func verbs() []Verb {
	return slices.Concat(
		expectationVerbs(),
		faultVerbs(),
		worldVerbs(),
		pullVerbs(),
		threadVerbs(),
	)
}

func placeholders() *strings.Replacer {
	return strings.NewReplacer(
		"WHO", `([a-z][\w-]*(?:\[bot\])?)`,
		"THREAD", `#([a-z][\w-]*)`,
		"REPO", `([\w.-]+/[\w.-]+)`,
		"TIME", `((?:\d+(?:d|h|ms|m|s))+)`,
		"COUNT", `(\d+|no)`,
		"QUOTED", `"(.*)"`,
		"COMMENT", `(the card|\([\w -]+\)|(?:his|her|their|its|\S+'s) comment)`,
	)
}

var language = sync.OnceValue(func() []Verb {
	table, expand := verbs(), placeholders()
	for i := range table {
		table[i].compiled = regexp.MustCompile("^(?:" + expand.Replace(table[i].Pattern) + ")$")
	}
	return table
})

// indent is what sets a block off from its step.
const indent = "  "

// Parse reads a script. The name is for messages.
func Parse(name, text string) (*Script, error) {
	lines := strings.Split(text, "\n")
	n := slices.Index(lines, "")
	if n < 1 {
		return nil, fmt.Errorf("%s: a script starts with a sentence and an empty line", name)
	}
	script := &Script{Name: name, Prose: strings.Join(lines[:n], " ")}
	for ; n < len(lines); n++ {
		if strings.TrimSpace(lines[n]) == "" || strings.HasPrefix(lines[n], "# ") {
			continue
		}
		step, err := parseStep(lines[n])
		if step.Line = n + 1; err != nil {
			return nil, fmt.Errorf("%s:%d: %w: %q", name, step.Line, err, lines[n])
		}
		if strings.HasSuffix(step.Text, ":") {
			var block []string
			for ; n+1 < len(lines) && (lines[n+1] == "" || strings.HasPrefix(lines[n+1], indent)); n++ {
				block = append(block, strings.TrimPrefix(lines[n+1], indent))
			}
			step.Block = strings.Trim(strings.Join(block, "\n"), "\n")
		}
		script.Steps = append(script.Steps, step)
	}
	return script, nil
}

func parseStep(line string) (Step, error) {
	step := Step{Text: strings.TrimRight(line, " ")}
	line = strings.TrimSuffix(step.Text, ":")
	if rest, ok := strings.CutPrefix(line, "on #"); ok {
		if name, rest, ok := strings.Cut(rest, ", "); ok {
			step.On, line = name, rest
		}
	}
	table := language()
	for i := range table {
		if match := table[i].compiled.FindStringSubmatch(line); match != nil {
			step.Verb, step.Args = &table[i], match[1:]
			return step, nil
		}
	}
	return step, errors.New("no verb reads this line")
}

// Has reports whether any step is of a kind.
func (s *Script) Has(kind Kind) bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Verb.Kind == kind })
}

// Without returns the script less its steps of some kinds.
func (s *Script) Without(kinds ...Kind) *Script {
	steps := slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool { return slices.Contains(kinds, step.Verb.Kind) })
	return &Script{Name: s.Name, Prose: s.Prose, Steps: steps}
}

// String is the script as Parse reads it, without its notes.
func (s *Script) String() string {
	var b strings.Builder
	b.WriteString(s.Prose + "\n\n")
	for _, step := range s.Steps {
		b.WriteString(step.Text + "\n" + indented(step.Block))
	}
	return b.String()
}

func indented(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(indent + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}
