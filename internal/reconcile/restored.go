package reconcile

import (
	"context"
	"reflect"
	"slices"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/store"
)

// ahead reports whether a comment is a card that was written after a later ruling than the store
// has made, which happens when it is restored from a backup. An old card put back is never ahead.
func (p *pass) ahead(post *protocol.Post) bool {
	var checkpoint mark.Checkpoint
	ruled := p.thread.Reading.Ruled
	return post != nil && p.own(post.Author) && !ruled.IsZero() && p.Seal.Open(post.Body, &checkpoint) &&
		checkpoint.Task.Key == p.key && checkpoint.Ruled.After(ruled)
}

// outdated reports whether the card is ahead of the store, and then returns the whole timeline. Ruling
// on the same acts again would not do: the card also remembers those that were edited or deleted since.
func (p *pass) outdated(ctx context.Context, t timeline) (_ timeline, outdated bool, err error) {
	shown := func(e github.Event) bool { return p.ahead(e.Post) }
	observed := func(o store.Observation) bool { return p.ahead(o.Post) }
	if t.before > 0 && (slices.ContainsFunc(t.events, shown) || slices.ContainsFunc(p.observations, observed)) {
		p.thread.Reading.Count = 0
		t, err = p.timeline(ctx)
	}
	return t, slices.ContainsFunc(t.events, shown), err
}

// toldBefore reports whether an entry's receipt is on the thread from a ruling that the store has lost.
func (s *session) toldBefore(ctx context.Context, entry protocol.Entry, receipts []protocol.Receipt) (bool, error) {
	for _, receipt := range receipts {
		if !receipt.Amends && slices.ContainsFunc(receipt.Entries, func(e protocol.Entry) bool { return reflect.DeepEqual(e, entry) }) {
			c, err := s.tx.Comment(ctx, s.key, receipt.Key)
			return c.ID != 0 && c.Receipt == nil, err
		}
	}
	return false, nil
}
