package store

import (
	"context"
	"time"
)

// Void makes a ticket worthless on every replica until it expires, and reports whether it was still good.
func (tx *Tx) Void(ctx context.Context, id string, expires time.Time) (bool, error) {
	if err := tx.do(ctx, `DELETE FROM tickets WHERE expires < $1`, tx.store.clock.Now().Unix()); err != nil {
		return false, err
	}
	added, err := tx.exec(ctx, `INSERT INTO tickets (id, expires) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, expires.Unix())
	return added == 1, err
}

// Voided reports whether [Tx.Void] has had a ticket.
func (q Queries) Voided(ctx context.Context, id string) (bool, error) {
	_, found, err := first(ctx, q, scanValue[string], `SELECT id FROM tickets WHERE id = $1`, id)
	return found, err
}
