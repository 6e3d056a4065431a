package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/render"
	"heed/internal/store"
	"heed/internal/view"
)

// comments writes the receipts and then the card. In that order, a checkpoint never counts a receipt as said that was not.
func (w *writer) comments(ctx context.Context) error {
	pending, err := w.Store.Read().PendingComments(ctx, w.key)
	if err != nil || len(pending) == 0 && !w.Task.HasCard() {
		return err
	}
	around, err := w.Store.Read().Around(ctx, w.repo, w.Task)
	if err != nil {
		return err
	}
	for _, c := range pending {
		// The rest of the same comment, or the report that makes an audit needless, may be about to be ruled on.
		if until := c.Ruled.Add(store.Patience); w.Clock.Now().Before(until) && (w.observations > 0 || w.remarks > 0 && audits(c)) {
			return store.WaitUntil(until)
		}
		if err := w.receipt(ctx, c, around); err != nil {
			return err
		}
	}
	if !w.Task.HasCard() || w.Reading.Updated.IsZero() && !w.repo.Unreadable {
		return nil
	}
	return w.card(ctx, around)
}

func audits(c store.Comment) bool {
	return slices.ContainsFunc(c.Receipt.Entries, func(e protocol.Entry) bool {
		_, audit := e.Outcome.(protocol.Audited)
		return audit
	})
}

func (w *writer) receipt(ctx context.Context, c store.Comment, around protocol.Surroundings) error {
	if audits(c) && w.Task.Clock.Audit == nil && len(c.Receipt.Entries) == 1 && c.Attempted.IsZero() {
		return w.change(ctx, c, func(stored *store.Comment) { stored.Pending = false })
	}
	shown := view.Context{Surroundings: around}
	if len(w.repo.Policy.Holders(protocol.CoS)) == 0 || len(w.repo.Policy.Holders(protocol.Founder)) == 0 {
		var err error
		if shown.Managers, err = w.client.Managers(ctx, w.repo.Repo); err != nil && !errors.Is(err, github.ErrRefused) && !absent(err) {
			return err
		}
	}
	return w.write(ctx, c, render.Receipt(view.ReceiptOf(*c.Receipt, w.Task, shown)), func() string { return "" })
}

func (w *writer) card(ctx context.Context, around protocol.Surroundings) error {
	c, err := w.Store.Read().Comment(ctx, w.key, store.CardKey)
	if err != nil {
		return err
	}
	text := render.Card(view.TaskOf(w.Task, view.Context{Surroundings: around}))
	if c.Visible == mark.Sum(text) || c.ID == 0 && w.Reading.Locked {
		return nil
	}
	return w.write(ctx, c, text, func() string {
		return w.Seal.Card(mark.Checkpoint{Task: w.Task, Since: w.repo.Since, Ruled: w.Reading.Ruled}, len(text))
	})
}

// write makes one of Heed's comments show a text. GitHub has no way to post only
// once, so the attempt is stored first, and one that was not heard of is looked for.
func (w *writer) write(ctx context.Context, c store.Comment, text string, state func() string) (err error) {
	if since := w.unsureSince(c); c.ID == 0 && !since.IsZero() {
		if c, err = w.lookFor(ctx, c, since); err != nil {
			return err
		}
	}
	began, body := w.Clock.Now(), mark.With(text, c.Key, state())
	switch {
	case c.Visible == mark.Sum(text) && c.ID != 0:
		body, began = "", c.Updated
	case c.ID != 0:
		err = w.client.EditComment(ctx, w.repo.Repo, c.ID, body)
	case w.Reading.Locked:
		err = github.ErrRefused
	default:
		c.ID, err = w.post(ctx, c, body)
		c.Posted = w.Clock.Now()
	}

	switch {
	case c.ID != 0 && absent(err):
		// A deleted card is posted again. Someone who deletes a receipt has read it.
		err := w.change(ctx, c, func(stored *store.Comment) {
			if stored.Pending = false; stored.ID != 0 {
				stored.Lose()
			}
		})
		return errors.Join(err, store.WaitUntil(began))
	case errors.Is(err, github.ErrRefused):
		w.Log.Warn().Err(err).Str("repo", w.repo.FullName()).Int("issue", w.key.Number).Msg("the thread takes no comment, so the digest will carry it")
		return w.refused(ctx, c, text)
	case err != nil:
		return err
	}
	return w.change(ctx, c, func(stored *store.Comment) {
		if stored.Lost == c.ID {
			return // It was deleted during the write.
		}
		stored.ID, stored.Posted, stored.Attempted, stored.Refused = c.ID, c.Posted, time.Time{}, ""
		stored.Visible, stored.Updated, stored.Body = mark.Sum(text), began.Truncate(time.Second), c.Body
		outdated := stored.Version != c.Version
		if stored.Pending = outdated && c.Key != store.CardKey; outdated {
			stored.Visible = ""
		}
		if body != "" {
			stored.Body = mark.Sum(body)
		}
	})
}

func (w *writer) post(ctx context.Context, c store.Comment, body string) (protocol.CommentID, error) {
	attempted := func(at time.Time) error {
		return w.change(ctx, c, func(stored *store.Comment) { stored.Attempted = at })
	}
	if err := attempted(w.Clock.Now()); err != nil {
		return 0, err
	}
	post, err := w.client.Comment(ctx, w.repo.Repo, w.key.Number, body)
	if err != nil && !github.Doubtful(err) {
		return 0, errors.Join(err, attempted(time.Time{}))
	}
	if err != nil {
		// A call that timed out may take effect later than it began.
		return 0, errors.Join(err, attempted(w.Clock.Now()))
	}
	return post.ID, nil
}

// unsureSince is from when a comment may have been posted without the store knowing, or zero. Whatever was
// waiting at the start may have gone out already, since the database may have been restored from a backup.
func (w *writer) unsureSince(c store.Comment) time.Time {
	since := cmp.Or(c.Ruled, w.Reading.Ruled)
	if !c.Attempted.IsZero() || !since.Before(w.Started) {
		return c.Attempted
	}
	return since
}

// lookFor finds a comment that may have been posted. Not finding it proves nothing until reads have caught up.
func (w *writer) lookFor(ctx context.Context, c store.Comment, since time.Time) (store.Comment, error) {
	self, err := w.Self(ctx)
	if err != nil {
		return c, err
	}
	const longestCallAndSkew = 5 * time.Minute
	looked := w.Clock.Now()
	posts, err := w.client.PostsSince(ctx, w.repo.Repo, w.key.Number, since.Add(-longestCallAndSkew))
	if err != nil {
		return c, err
	}
	for _, post := range posts {
		if key, _, _ := mark.Read(post.Body); key == c.Key && post.Author.Bot && post.Author.Login == self && post.ID > c.Lost {
			c.Found(post)
			c.Body, c.Visible = mark.Sum(post.Body), mark.Sum(mark.Visible(post.Body))
			return c, nil
		}
	}
	if until := c.Attempted.Add(store.Patience); looked.Before(until) {
		return c, store.WaitUntil(until)
	}
	return c, nil
}

func (w *writer) refused(ctx context.Context, c store.Comment, text string) error {
	why := "the thread is locked or full"
	if w.Reading.Locked {
		why = "the thread is locked"
	}
	return w.Store.Write(ctx, func(tx *store.Tx) error {
		err := tx.ChangeComment(ctx, w.key, c.Key, func(stored *store.Comment) bool {
			stored.Pending, stored.Refused, stored.Visible = false, why, mark.Sum(text)
			return true
		})
		return errors.Join(err, tx.Wake(ctx, store.RepoJob(store.JobDigest, w.repo.Repo)))
	})
}

func (w *writer) change(ctx context.Context, c store.Comment, change func(*store.Comment)) error {
	return w.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.ChangeComment(ctx, w.key, c.Key, func(stored *store.Comment) bool {
			change(stored)
			return true
		})
	})
}
