package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// pollAlone is the time between polls where they are the only way to hear of anything.
	pollAlone = 10 * time.Second
	// pollShare is each repository's part of a round. It keeps each feed well under GitHub's 900 calls a minute.
	pollShare = 100 * time.Millisecond
	// tempoHolds is how long an answer about the webhook stands.
	tempoHolds = time.Minute
)

// tempo is the time between polls as it was last worked out, or 0 before that.
type tempo struct {
	interval atomic.Int64
	asking   sync.Mutex
	asked    time.Time
}

// interval is the time between polls: short, unless webhooks are known to arrive.
func (s *Server) interval(ctx context.Context) time.Duration {
	if s.opts.Settings.SyncIntervalGiven {
		return s.opts.Settings.SyncInterval
	}
	// One poll asks. The others do not wait for GitHub's answer.
	if t := &s.tempo; t.asking.TryLock() {
		defer t.asking.Unlock()
		if now := s.opts.Clock.Now(); now.Sub(t.asked) >= tempoHolds {
			t.asked = now
			interval, webhook := s.chooseInterval(ctx)
			if t.interval.Swap(int64(interval)) != int64(interval) {
				s.opts.Log.Info().Stringer("every", interval).Bool("webhooks_arrive", webhook).Msg("polling")
			}
		}
	}
	return max(time.Duration(s.tempo.interval.Load()), pollAlone)
}

func (s *Server) chooseInterval(ctx context.Context) (interval time.Duration, webhook bool) {
	slow := s.opts.Settings.SyncInterval
	if s.webhooksArrive(ctx) {
		return slow, true
	}
	catchUp, _ := s.Store.Read().CatchUp(ctx) // Without a count, the shortest interval holds.
	return max(pollAlone, min(time.Duration(catchUp.Repos)*pollShare, slow)), false
}

// webhooksArrive wants proof. GitHub may issue a secret for a webhook that is off, and
// its API does not say whether one is active, so an address alone shows nothing either.
func (s *Server) webhooksArrive(ctx context.Context) bool {
	if s.opts.Settings.Credentials.WebhookSecret == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if address, err := s.App.HookURL(ctx); err != nil || address == "" {
		return false
	}
	last, err := s.App.LastDelivery(ctx)
	return err == nil && last.Arrived()
}
