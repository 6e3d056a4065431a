package publish

import (
	"context"
	"slices"
	"strings"

	"heed/internal/store"
)

// formLabels makes those of Heed's labels that the issue forms apply. A form silently leaves
// out a label that does not exist, and a repository's first task would then be a plain issue.
func (p *Publisher) formLabels(ctx context.Context, subject store.Subject) error {
	repo, client := subject.Repo, p.Client(subject.Repo.Installation)
	if !repo.Enforced() || repo.Unreadable {
		return nil
	}
	applied, err := client.FormLabels(ctx, repo.Repo)
	if err != nil || len(applied) == 0 {
		return err
	}
	defined, err := client.LabelNames(ctx, repo.Repo)
	if err != nil {
		return err
	}
	for _, name := range applied {
		label, ours := repo.Policy.LabelNamed(name)
		if !ours || slices.ContainsFunc(defined, func(other string) bool { return strings.EqualFold(other, name) }) {
			continue
		}
		// GitHub knows none of the other spellings that Heed accepts.
		spec := repo.Policy.Spec(label)
		spec.Name, defined = name, append(defined, name)
		if err := client.DressLabel(ctx, repo.Repo, spec); err != nil {
			return err
		}
	}
	return nil
}
