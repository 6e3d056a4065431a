// Package prompt words the protocol for an agent's system prompt. Records, commands and
// states come from the tables that the rules read, so a prompt cannot fall behind them.
package prompt

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"heed/internal/protocol"
	"heed/internal/record"
)

//go:embed prompt.tmpl
var source string

// A part is what an agent plays.
type part struct {
	name string
	// role decides its commands.
	role    protocol.Role
	records []record.Kind
}

var parts = []part{
	{"builder", protocol.Builder, []record.Kind{
		record.Direction, record.Status, record.Milestone, record.Risk, record.Blocker, record.DecisionRequest, record.Handoff, record.Evidence, record.Ack,
	}},
	{"cos", protocol.CoS, []record.Kind{record.Resolution, record.Dispatch, record.DecisionRequest, record.Direction, record.Status, record.Evidence}},
	{"founder", protocol.Founder, []record.Kind{record.FounderDecision, record.Resolution}},
	{"skeptic", protocol.Builder, []record.Kind{record.SkepticReview, record.Evidence, record.Risk}},
}

// Roles lists the roles that have a prompt.
func Roles() []string {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

// For returns a role's prompt, as Markdown.
func For(role string) (string, error) {
	i := slices.IndexFunc(parts, func(p part) bool { return strings.EqualFold(p.name, strings.TrimSpace(role)) })
	if i < 0 {
		return "", fmt.Errorf("%q is not a role; use one of %s", role, strings.Join(Roles(), ", "))
	}
	p := parts[i]
	t, err := template.New("").Funcs(template.FuncMap{
		"records": p.listRecords, "commands": p.listCommands, "lifecycle": lifecycle, "example": example,
	}).Parse(source)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.ExecuteTemplate(&text, p.name, nil)
	return strings.TrimSpace(text.String()) + "\n", err
}

func (p part) listRecords() string {
	var lines []string
	for _, kind := range p.records {
		spec := record.SpecOf(kind)
		lines = append(lines, fmt.Sprintf("- **%s** (`%s`). %s", spec.Title, kind, spec.About))
		for _, field := range spec.Fields {
			if !field.Usual() {
				continue
			}
			name := field.Field.Label()
			if !field.Required {
				name += " (optional)"
			}
			lines = append(lines, fmt.Sprintf("  - %s: %s", name, cmp.Or(strings.Join(field.Choices, " | "), field.Hint)))
		}
	}
	return strings.Join(lines, "\n")
}

func (p part) listCommands() string {
	var lines []string
	for _, spec := range protocol.CommandSpecs {
		if p.role.AtLeast(spec.Role) {
			lines = append(lines, fmt.Sprintf("- `/heed %s`: %s", strings.TrimSpace(spec.Verb+" "+spec.Args), spec.About))
		}
	}
	return strings.Join(lines, "\n")
}

func lifecycle() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(protocol.Lifecycle), "[]"), " ", " → ")
}

// example composes a record from pairs of field and value.
func example(kind record.Kind, pairs ...string) (string, error) {
	fields := map[record.Field]string{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[record.Field(pair[0])] = pair[1]
	}
	text, err := record.Compose(kind, fields)
	return "```markdown\n" + text + "```", err
}
