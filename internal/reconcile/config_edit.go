package reconcile

import (
	"context"
	"errors"
	"slices"

	"heed/internal/config"
	"heed/internal/github"
	"heed/internal/secret"
	"heed/internal/store"
)

// configEdit judges the heed.yml that a pull request would bring. One that leaves
// the file alone costs no call, unless it has more files than its outline shows.
func (p *pass) configEdit(ctx context.Context, pull store.Pull, outline github.Outline) (store.ConfigEdit, error) {
	isConfig := func(file github.ChangedFile) bool { return file.Path == config.Path }
	edit := store.ConfigEdit{Of: pull.SHA, Edits: slices.ContainsFunc(outline.Files, isConfig)}
	switch {
	case edit.Edits || outline.AllFiles:
	case pull.Config.Of == pull.SHA:
		edit.Edits = pull.Config.Edits
	default:
		files, _, err := p.client.PullFiles(ctx, p.repo.Repo, p.key.Number)
		if err != nil && !unsupported(err) {
			return edit, err
		}
		edit.Edits = slices.ContainsFunc(files, isConfig)
	}
	if !edit.Edits {
		return edit, nil
	}

	proposed, err := p.client.File(ctx, p.repo.Repo, config.Path, pull.SHA)
	switch {
	case errors.Is(err, github.ErrRefused):
		edit.Problems = []string{unreadableConfig(err)}
		return edit, nil
	case errors.Is(err, github.ErrNotFound):
		return edit, nil // It removes the file.
	case err != nil:
		return edit, err
	}
	owner, _, err := p.client.Config(ctx, p.repo.Repo)
	if err != nil && !errors.Is(err, github.ErrRefused) {
		return edit, err
	}
	_, err = config.Load(owner, proposed)
	problems, _ := errors.AsType[config.Problems](err)
	for _, problem := range problems {
		// This pull request can neither mend the owner's file nor show it.
		if problem.File != config.OwnerFile {
			text, _ := secret.Redact(problem.String())
			edit.Problems = append(edit.Problems, text)
		}
	}
	return edit, nil
}

func unreadableConfig(err error) string { return config.Path + " cannot be read: " + err.Error() }
