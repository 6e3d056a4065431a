package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"heed/internal/config"
	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
)

// Draft is a task to be opened: the founder's five inputs, or a description that is already written.
type Draft struct {
	Title                                           string
	Body                                            string
	Objective, Constraints, Timeline, RiskTolerance string
	Criteria                                        []string
	Priority                                        string
	DependsOn                                       []string
	// Goal is the goal that the task is a lane of.
	Goal string
}

// Text is the issue's description.
func (d Draft) Text() (string, error) {
	var criteria []string
	for _, criterion := range d.Criteria {
		criteria = append(criteria, "- [ ] "+strings.Join(strings.Fields(criterion), " "))
	}
	var refs []string
	for _, name := range append(d.DependsOn, d.Goal) {
		if name != "" && strings.Trim(name, "0123456789") == "" {
			name = "#" + name
		}
		if refs = append(refs, name); name != "" && len(record.Refs(name)) == 0 {
			return "", fmt.Errorf("%q is not a task; use 42 or owner/repo#42", name)
		}
	}
	text, goal := strings.TrimSpace(d.Body), len(refs)-1
	for _, section := range [][2]string{
		{"Objective", d.Objective}, {"Constraints", d.Constraints}, {"Acceptance criteria", strings.Join(criteria, "\n")},
		{"Timeline", d.Timeline}, {"Risk tolerance", d.RiskTolerance}, {"Priority", d.Priority},
		{"Depends on", strings.Join(refs[:goal], ", ")}, {"Goal", refs[goal]},
	} {
		if value := strings.TrimSpace(section[1]); value != "" {
			text += "\n\n## " + section[0] + "\n\n" + value
		}
	}
	text = strings.TrimSpace(text) + "\n"
	switch read := record.ParseDefinition(d.Title, text); {
	case strings.TrimSpace(d.Title) == "":
		return "", errors.New("a task needs a title")
	case read.Unreadable != "":
		return "", fmt.Errorf("the description has %s; shorten or flatten it", read.Unreadable)
	case d.Priority != "" && read.Priority == "":
		return "", fmt.Errorf("%q is not a priority; use low, normal, high or urgent", d.Priority)
	}
	return text, fit(d.Title + "\n" + text)
}

// Open opens an issue as a PROPOSED task.
func (c *Client) Open(ctx context.Context, fullName string, d Draft) (record.Ref, Posted, error) {
	ref := record.Ref{Repo: fullName}
	text, err := d.Text()
	if err != nil {
		return ref, Posted{}, err
	}
	err = c.write(ctx, ref, func(gitHub *github.Client, repo protocol.Repo) error {
		// The label may have been renamed. Settings that cannot be read leave it its usual name.
		policy := protocol.DefaultPolicy()
		if owner, own, err := gitHub.Config(ctx, repo); err == nil {
			if loaded, err := config.Load(owner, own); err == nil {
				policy = loaded.Policy
			}
		}
		issue, err := gitHub.CreateIssue(ctx, repo, strings.TrimSpace(d.Title), text, []string{policy.Spec(protocol.Label(protocol.Proposed)).Name})
		ref.Number = issue.Key.Number
		return err
	})
	if err != nil {
		return ref, Posted{}, err
	}
	return ref, Posted{URL: c.url(ref), Ruling: c.ruling(ctx, ref, 0)}, nil
}
