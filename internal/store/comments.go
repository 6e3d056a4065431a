package store

import (
	"context"
	"database/sql"
	"time"

	"heed/internal/protocol"
)

// CardKey is the key of a task's card among Heed's comments.
const CardKey = "card"

// Comment is one of Heed's own comments, written or to be written.
type Comment struct {
	Thread protocol.Key `json:"-"`
	// Key is the receipt's, or [CardKey].
	Key string `json:"key"`
	// Receipt is nil for the card, and for a receipt that was found on the thread and not ruled here.
	Receipt *protocol.Receipt `json:"receipt,omitempty"`
	// Ruled is when Receipt last changed. Version counts those changes, or the times that the card was spoiled.
	Ruled   time.Time `json:"ruled,omitzero"`
	Version int       `json:"version,omitempty"`
	// Pending says that the thread does not show Receipt yet.
	Pending bool `json:"pending,omitempty"`
	// Refused is why GitHub would not take it.
	Refused string `json:"refused,omitempty"`
	// Attempted is when it may have been posted without Heed hearing of it.
	Attempted time.Time `json:"attempted,omitzero"`

	// ID is zero until it is Posted. Updated is GitHub's time of Heed's last write.
	ID      protocol.CommentID `json:"id,omitempty"`
	Posted  time.Time          `json:"posted,omitzero"`
	Updated time.Time          `json:"updated,omitzero"`
	// Lost is the id that it had before someone deleted it.
	Lost protocol.CommentID `json:"lost,omitempty"`
	// Body and Visible are digests of what was written, with and without the hidden part.
	Body    string `json:"body,omitempty"`
	Visible string `json:"visible,omitempty"`
}

// Found notes that the thread holds the comment.
func (c *Comment) Found(post protocol.Post) {
	if c.ID == 0 {
		c.ID, c.Pending, c.Refused, c.Attempted = post.ID, c.Pending && c.Version > 1, "", time.Time{}
		c.Posted = post.Posted
	}
}

// Spoil has the card written again, even by a job that is writing it now.
func (c *Comment) Spoil() { c.Visible, c.Version = "", c.Version+1 }

// Lose notes that the comment was deleted.
func (c *Comment) Lose() { c.Lost, c.ID, c.Visible = c.ID, 0, "" }

// Comment finds one of Heed's comments. If there is none, it returns a new one.
func (q Queries) Comment(ctx context.Context, thread protocol.Key, key string) (Comment, error) {
	c := Comment{Thread: thread, Key: key}
	err := q.row(ctx, `SELECT comment FROM comments WHERE repo = $1 AND number = $2 AND key = $3`, thread.Repo, thread.Number, key).Scan(asJSON{&c})
	return c, optional(err)
}

// PendingComments lists the receipts that a thread is still to get, in the order ruled.
func (q Queries) PendingComments(ctx context.Context, thread protocol.Key) ([]Comment, error) {
	return all(ctx, q, scanComment, selectComments+`WHERE repo = $1 AND number = $2 AND pending ORDER BY id`, thread.Repo, thread.Number)
}

// RefusedComments lists what a repository's threads would not take.
func (q Queries) RefusedComments(ctx context.Context, repo protocol.RepoID) ([]Comment, error) {
	return all(ctx, q, scanComment, selectComments+`WHERE repo = $1 AND refused ORDER BY id`, repo)
}

// ChangeComment changes one of Heed's comments, or adds it. If change returns false, nothing is stored.
func (tx *Tx) ChangeComment(ctx context.Context, thread protocol.Key, key string, change func(*Comment) bool) error {
	if err := tx.Lock(ctx, thread.Repo); err != nil {
		return err
	}
	c, err := tx.Comment(ctx, thread, key)
	if err != nil || !change(&c) {
		return err
	}
	return tx.do(ctx, `
		INSERT INTO comments (repo, number, key, pending, refused, comment) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (repo, number, key) DO UPDATE SET pending = excluded.pending, refused = excluded.refused, comment = excluded.comment`,
		thread.Repo, thread.Number, key, c.Pending, c.Refused != "", asJSON{c})
}

// Queue has a receipt written, once. One that has its key's comment already is merged into that.
func (tx *Tx) Queue(ctx context.Context, thread protocol.Key, receipt protocol.Receipt) error {
	return tx.ChangeComment(ctx, thread, receipt.Key, func(c *Comment) bool {
		switch {
		case c.Receipt != nil:
			receipt, c.Pending = c.Receipt.With(receipt), true
		case receipt.Amends:
			return false // Without the earlier entries, an edit would erase what they said.
		default:
			c.Pending = c.ID == 0
		}
		c.Receipt, c.Ruled = &receipt, tx.store.clock.Now()
		c.Version++
		return true
	})
}

const selectComments = `SELECT repo, number, comment FROM comments `

func scanComment(rows *sql.Rows) (c Comment, err error) {
	err = rows.Scan(&c.Thread.Repo, &c.Thread.Number, asJSON{&c})
	return c, err
}
