package reconcile

import (
	"context"
	"time"

	"heed/internal/protocol"
	"heed/internal/store"
)

// headStart is how long a halt lets the acts that were delivered just before it go first.
const headStart = 250 * time.Millisecond

// screen rules on halts straight from their signed payloads, so that the label goes
// on in one round trip. The thread's own job then rules on the rest, in order.
func (p *pass) screen(ctx context.Context) error {
	early := plan{haltsOnly: true}
	var urgent, overtakes bool
	var retry time.Time
	for _, o := range p.observations {
		halts := false
		if o.Post != nil && !p.own(o.Post.Author) {
			for _, v := range versionsOf(o) {
				if p.ruled(v) {
					continue
				}
				v.cachedRoles = true
				comment, err := p.comment(ctx, v)
				if err != nil {
					return err
				}
				if !comment.Halts() {
					continue
				}
				halts, urgent = true, true
				switch {
				// What a poll or a late delivery brings may have been answered by acts that are not ruled on yet.
				case !p.known || !o.Delivered || !p.recent(o.Post.Updated):
				case overtakes && p.now.Before(o.At.Add(headStart)):
					retry = o.At.Add(headStart)
				default:
					early.acts = append(early.acts, step{act: comment, from: v})
				}
			}
		}
		overtakes = overtakes || !halts && o.Delivered
	}
	// A pull request's direction is relayed by its own job.
	urgent = urgent || len(p.aboutPull) > 0
	early.then = func(tx *store.Tx) error {
		if !retry.IsZero() {
			if err := tx.WakeAt(ctx, p.job(store.JobScreen).If(true), retry); err != nil {
				return err
			}
		}
		return tx.Wake(ctx, p.job(store.JobThread).If(urgent && len(early.acts) == 0))
	}
	if len(early.acts) == 0 {
		return p.Store.Write(ctx, early.then)
	}
	_, err := p.commit(ctx, early)
	return err
}

// halting returns the act as it may be ruled on ahead of its turn, if it stops work.
func halting(act protocol.Act, policy protocol.Policy) (protocol.Act, bool) {
	switch act := act.(type) {
	case protocol.Comment:
		act.Early = true
		return act, act.Halts()
	case protocol.Labeled:
		label, _ := policy.LabelNamed(act.Name)
		return act, act.Added && label.Halts()
	}
	return nil, false
}
