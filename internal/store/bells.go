package store

import (
	"context"
	"time"
)

// pollInterval is how soon, in real time, the queue retries after a database
// error and notices what another replica left behind. Nothing else waits for it.
const pollInterval = 2 * time.Second

// bell tells a loop to look at the database again. Rings coalesce.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// bells has one bell for each loop of Work.
type bells struct{ urgent, normal, timers bell }

func newBells() bells {
	return bells{urgent: make(bell, 1), normal: make(bell, 1), timers: make(bell, 1)}
}

// ringLanes rings both, since a job may have become urgent at any time.
func (b bells) ringLanes() {
	b.normal.ring()
	b.urgent.ring() // last, because Go runs the latest goroutine to wake first
}

func (b bells) ringFor(wakes []wake) {
	for _, w := range wakes {
		b.ringLanes()
		if w.timed {
			b.timers.ring()
		}
	}
}

// whenRung calls look at once, and then at every ring and poll until ctx ends.
func (s *Store) whenRung(ctx context.Context, b bell, look func() error) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for ctx.Err() == nil {
		if err := look(); err != nil && ctx.Err() == nil {
			s.log.Error().Err(err).Msg("the queue cannot use the database")
		}
		select {
		case <-b:
		case <-poll.C:
		case <-ctx.Done():
		}
	}
}
