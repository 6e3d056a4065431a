package github

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"heed/internal/protocol"
)

const formsFolder = ".github/ISSUE_TEMPLATE"

// Forms returns a mark that changes with a repository's issue forms, and is empty if it has none.
// It goes by listings, which cost nothing while they stay the same, and by what [Client.Config] last found.
func (c *Client) Forms(ctx context.Context, repo protocol.Repo) (string, error) {
	folders := []string{"", path.Dir(formsFolder), formsFolder}
	switch last, _ := c.memory.lacks.Get(c.topic(0, repo.FullName())); last.value {
	case noCommits:
		return "", nil
	case 0: // heed.yml is there, and so is its folder.
		folders = folders[1:]
	}
	var found Entry
	for i, inner := range folders[1:] {
		entries, err := c.Folder(ctx, repo, folders[i], "")
		at := slices.IndexFunc(entries, func(e Entry) bool { return e.Dir && e.Path == inner })
		if at < 0 {
			return "", unlessAbsent(err)
		}
		found = entries[at]
	}
	return found.SHA, nil
}

// FormLabels lists the labels that a repository's issue forms apply. A form that cannot be read applies none.
func (c *Client) FormLabels(ctx context.Context, repo protocol.Repo) ([]string, error) {
	const mostForms = 50
	entries, err := c.Folder(ctx, repo, formsFolder, "")
	if err != nil {
		return nil, unlessAbsent(err)
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		return e.Dir || path.Ext(e.Name) != ".yml" && path.Ext(e.Name) != ".yaml"
	})
	var names []string
	for _, entry := range entries[:min(len(entries), mostForms)] {
		text, err := c.File(ctx, repo, entry.Path, "")
		if unlessAbsent(err) != nil && !errors.Is(err, ErrRefused) {
			return nil, err
		}
		var form struct{ Labels yaml.Node }
		if yaml.Unmarshal(text, &form) != nil {
			continue
		}
		// They are a list, or one string with commas.
		listed := each(form.Labels.Content, func(n *yaml.Node) string { return n.Value })
		names = append(names, each(append(listed, strings.Split(form.Labels.Value, ",")...), strings.TrimSpace)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
}
