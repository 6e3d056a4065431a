package publish

import (
	"context"
	"slices"
	"strings"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

// labels makes the issue carry the task's labels and be open or closed as the task is. A halt
// goes on at once and without a read. All else waits until there is nothing left to rule on.
func (w *writer) labels(ctx context.Context) error {
	policy := w.repo.Policy
	add, remove := w.Task.LabelChanges(policy, w.Face.Labels)
	settled := w.observations == 0 && !w.Reading.Updated.IsZero() && !w.repo.Unreadable
	if !settled {
		add = slices.DeleteFunc(add, func(label protocol.Label) bool { return !label.Halts() || w.replaying() })
	}
	bare, err := w.add(ctx, add)
	if err != nil {
		return err
	}
	if settled {
		if err := w.tidy(ctx, remove); err != nil {
			return err
		}
	}
	if err := w.Store.Write(ctx, func(tx *store.Tx) error { return tx.Wake(ctx, w.job(store.JobComments)) }); err != nil {
		return err
	}
	for _, name := range bare {
		// A label that stays bare is dressed the next time that it goes on.
		if label, ours := policy.LabelNamed(name); ours {
			if err := w.client.DressLabel(ctx, w.repo.Repo, policy.Spec(label)); err != nil {
				w.Log.Debug().Err(err).Str("label", name).Msg("the label keeps GitHub's default colour for now")
			}
		}
	}
	return nil
}

// replaying reports whether a rebuild has got only as far as halts that came before Heed's last write. They may have ended since.
func (w *writer) replaying() bool {
	quiet := w.Reading.Quiet
	fresh := slices.ContainsFunc(w.Task.Halts(), func(halt protocol.Item) bool { return halt.Source.At.After(quiet) }) ||
		w.Task.Stopping() && w.Task.Switch.Source.At.After(quiet)
	return w.Reading.Replaying() && !w.repo.Unreadable && !fresh
}

func (w *writer) add(ctx context.Context, labels []protocol.Label) (bare []string, err error) {
	if len(labels) == 0 {
		return nil, nil
	}
	var names []string
	for _, label := range labels {
		names = append(names, w.repo.Policy.Spec(label).Name)
	}
	halts := labels[0].Halts()
	if halts {
		ctx = github.Urgent(ctx)
	}
	if _, bare, err = w.client.AddLabels(ctx, w.repo.Repo, w.key.Number, names); err != nil {
		return nil, err
	}
	if open := w.Task.Halts(); halts && len(open) > 0 && w.Halted != nil {
		w.Halted(w.Clock.Since(open[len(open)-1].Source.At))
	}
	return bare, w.show(ctx, func(face store.Face) store.Face {
		for _, name := range names {
			face = face.With(name, true)
		}
		return face
	})
}

func (w *writer) tidy(ctx context.Context, remove []string) error {
	for _, name := range w.Face.Labels {
		if w.Task.IsTask() && slices.Contains(w.repo.Former, strings.ToLower(name)) {
			remove = append(remove, name)
		}
	}
	for _, name := range remove {
		if err := w.client.RemoveLabel(ctx, w.repo.Repo, w.key.Number, name); err != nil {
			return err
		}
		if err := w.show(ctx, func(face store.Face) store.Face { return face.With(name, false) }); err != nil {
			return err
		}
	}
	if !w.Task.IsTask() || w.Task.Closed == w.Face.Closed {
		return nil
	}
	if err := w.client.SetClosed(ctx, w.repo.Repo, w.key.Number, w.Task.Closed, w.Task.NotPlanned); err != nil {
		return err
	}
	return w.show(ctx, func(face store.Face) store.Face {
		face.Closed = w.Task.Closed
		return face
	})
}

func (w *writer) show(ctx context.Context, change func(store.Face) store.Face) error {
	return w.Store.Write(ctx, func(tx *store.Tx) error { return tx.Show(ctx, w.key, change) })
}
