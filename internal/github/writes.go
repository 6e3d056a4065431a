package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"heed/internal/protocol"
)

// defaultColor is what GitHub gives a label that it creates because someone added it.
const defaultColor = "ededed"

// AddLabels returns all the labels that the issue now carries, and those of names
// that nobody has given a colour or a description yet.
func (c *Client) AddLabels(ctx context.Context, repo protocol.Repo, number int, names []string) (carried, bare []string, err error) {
	labels, err := c.addLabels(ctx, repo, number, names)
	// An archived label cannot be added. GitHub does not say whether it refuses one or leaves it out.
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(labels, func(label labelJSON) bool { return strings.EqualFold(name, label.Name) })
	})
	if len(missing) > 0 && (err == nil || errors.Is(err, errInvalid)) {
		for _, name := range missing {
			if _, err := c.do(ctx, http.MethodPatch, at(repo, "/labels/%s", segment(name)), map[string]bool{"archived": false}, nil); unlessAbsent(err) != nil {
				return nil, nil, err
			}
		}
		labels, err = c.addLabels(ctx, repo, number, names)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, label := range labels {
		added := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, label.Name) })
		if added && strings.EqualFold(label.Color, defaultColor) && label.Description == "" {
			bare = append(bare, label.Name)
		}
	}
	return each(labels, labelJSON.name), bare, nil
}

func (c *Client) addLabels(ctx context.Context, repo protocol.Repo, number int, names []string) (labels []labelJSON, err error) {
	_, err = c.do(ctx, http.MethodPost, at(repo, "/issues/%d/labels", number), map[string][]string{"labels": names}, &labels)
	return labels, err
}

// DressLabel gives a label its colour and description, and creates it if need be.
func (c *Client) DressLabel(ctx context.Context, repo protocol.Repo, spec protocol.LabelSpec) error {
	// Asking again with each label would spend the writes that rulings need.
	about, now := c.topic(repo.ID, ""), c.clock.Now()
	if _, useless := c.memory.noLabels.within(knownFor, about, now); useless {
		return harmless{ErrNotFound}
	}
	label := &gh.Label{Color: new(strings.TrimPrefix(spec.Color, "#")), Description: &spec.Description}
	_, _, err := c.rest.Issues.EditLabel(ctx, repo.Owner, repo.Name, segment(spec.Name), label)
	if errors.Is(err, ErrNotFound) {
		label.Name = &spec.Name
		_, _, err = c.rest.Issues.CreateLabel(ctx, repo.Owner, repo.Name, label)
	}
	if errors.Is(err, ErrNotFound) {
		c.memory.noLabels.Add(about, fact[bool]{true, now})
	}
	return err
}

// RemoveLabel succeeds if the label is already off.
func (c *Client) RemoveLabel(ctx context.Context, repo protocol.Repo, number int, name string) error {
	if name == "" { // without a name, the same call removes every label
		return nil
	}
	_, err := c.rest.Issues.RemoveLabelForIssue(ctx, repo.Owner, repo.Name, number, segment(name))
	return unlessAbsent(err)
}

// Comment posts a comment. After a [Doubtful] error, look for it before posting again.
func (c *Client) Comment(ctx context.Context, repo protocol.Repo, number int, body string) (protocol.Post, error) {
	var post postJSON
	_, err := c.do(ctx, http.MethodPost, at(repo, "/issues/%d/comments", number), gh.IssueComment{Body: &body}, &post)
	return post.domain(), err
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, repo protocol.Repo, id protocol.CommentID, body string) error {
	_, _, err := c.rest.Issues.EditComment(ctx, repo.Owner, repo.Name, int64(id), &gh.IssueComment{Body: &body})
	return err
}

// SetClosed closes or reopens an issue.
func (c *Client) SetClosed(ctx context.Context, repo protocol.Repo, number int, closed, notPlanned bool) error {
	state, reason := "open", "reopened"
	switch {
	case closed && notPlanned:
		state, reason = "closed", "not_planned"
	case closed:
		state, reason = "closed", "completed"
	}
	_, _, err := c.rest.Issues.Edit(ctx, repo.Owner, repo.Name, number, &gh.IssueRequest{State: &state, StateReason: &reason})
	return err
}

// CreateIssue opens an issue. After a [Doubtful] error, look for it before opening another.
func (c *Client) CreateIssue(ctx context.Context, repo protocol.Repo, title, body string, labels []string) (protocol.Issue, error) {
	request := gh.IssueRequest{Title: &title, Body: &body}
	if len(labels) > 0 {
		request.Labels = &labels
	}
	var issue issueJSON
	if _, err := c.do(ctx, http.MethodPost, at(repo, "/issues"), request, &issue); err != nil {
		return protocol.Issue{}, err
	}
	return issue.domain(repo.ID), nil
}

// EditIssue replaces an issue's body.
func (c *Client) EditIssue(ctx context.Context, repo protocol.Repo, number int, body string) error {
	_, _, err := c.rest.Issues.Edit(ctx, repo.Owner, repo.Name, number, &gh.IssueRequest{Body: &body})
	return err
}

// Check is a finished check run on a commit.
type Check struct {
	Name, SHA                  string
	Passed                     bool
	Title, Summary, DetailsURL string
}

// CreateCheck adds a run, which supersedes earlier ones of the same name on that commit.
func (c *Client) CreateCheck(ctx context.Context, repo protocol.Repo, check Check) error {
	run := gh.CreateCheckRunOptions{
		Name: check.Name, HeadSHA: check.SHA, Status: new("completed"), Conclusion: new("failure"),
		Output: &gh.CheckRunOutput{Title: &check.Title, Summary: &check.Summary},
	}
	if check.Passed {
		run.Conclusion = new("success")
	}
	if check.DetailsURL != "" {
		run.DetailsURL = &check.DetailsURL
	}
	_, _, err := c.rest.Checks.CreateCheckRun(ctx, repo.Owner, repo.Name, run)
	return err
}
