package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"heed/internal/protocol"
	"heed/internal/store"
)

// gather is how long digests and notifications wait for the rest of a burst.
const gather = time.Second

// significant reports whether an entry can matter to anything but the task's own silence clock.
func significant(entry protocol.Entry) bool {
	switch entry.Outcome.(type) {
	case protocol.Reported, protocol.AsideMade, protocol.ClockStarted:
		return false
	}
	return true
}

func (s *session) journal(ctx context.Context, entry protocol.Entry, receipts []protocol.Receipt) error {
	var channels []string
	if s.Channels != nil && s.repo.Enforced() && significant(entry) && entry.Source.At.After(s.thread.Reading.Quiet) {
		channels = s.Channels(s.repo.Repo)
	}
	if len(channels) > 0 {
		if told, err := s.toldBefore(ctx, entry, receipts); err != nil {
			return err
		} else if told {
			channels = nil
		}
	}
	for _, channel := range channels {
		if err := s.tx.WakeAt(ctx, store.Job{Kind: store.JobNotify, Key: channel}, s.Clock.Now().Add(gather)); err != nil {
			return err
		}
	}
	return s.tx.Append(ctx, s.key, entry, channels)
}

// follow wakes, in the ruling's own transaction, all that the ruling bears on.
func (s *session) follow(ctx context.Context) error {
	task, around := s.thread.Task, s.surroundings
	var goal, named []protocol.Key
	if key, isLane := task.Goal(around); isLane && task.IsTask() {
		goal = append(goal, key)
	}
	for _, ref := range task.Pulls {
		if key, known := around.Resolve(ref); known {
			named = append(named, key)
		}
	}
	formerGoal, err := s.tx.LinksFrom(ctx, s.key, store.LaneOf)
	if err != nil {
		return err
	}
	// A ruling that waits for another issue must hear when that has been read.
	watches := task.Watches(around)
	if s.plan.haltsOnly {
		watches = task.Needs(around)
	}
	var dependencies []protocol.Key
	if task.Live() {
		dependencies = task.Dependencies(around)
	}
	_, err = s.readFirst(ctx, around, watches)
	errs := []error{
		err,
		s.tx.SetLinks(ctx, s.key, store.Watches, watches),
		s.tx.SetLinks(ctx, s.key, store.DependsOn, dependencies),
		s.tx.SetLinks(ctx, s.key, store.LaneOf, goal),
		s.tx.SetLinks(ctx, s.key, store.Names, named),
	}

	halts := slices.ContainsFunc(task.Labels(), func(label protocol.Label) bool {
		return label.Halts() && !slices.ContainsFunc(s.thread.Face.Labels, func(name string) bool { return s.repo.Policy.Spec(label).Name == name })
	})
	if task.HasCard() || len(s.entries)+len(s.plan.observations) > 0 || s.plan.reading != nil {
		errs = append(errs, s.tx.Wake(ctx, s.job(store.JobLabels).If(halts)))
	}
	changed := s.plan.origin != nil || s.replayed || slices.ContainsFunc(s.entries, significant)
	if (changed || len(s.entries) > 0) && (task.Live() || s.before.Live()) {
		errs = append(errs, s.tx.WakeAt(ctx, store.RepoJob(store.JobDigest, s.repo.Repo), s.Clock.Now().Add(gather)))
	}
	if changed {
		errs = append(errs, s.wakeFollowers(ctx, s.key, task.Halted(), slices.Concat(goal, formerGoal, named)), s.wakeStopped(ctx))
	}
	return errors.Join(errs...)
}

// wakeFollowers wakes the tasks that watch an issue, the pull requests that serve it, and some others.
func (s *session) wakeFollowers(ctx context.Context, key protocol.Key, urgent bool, others []protocol.Key) error {
	watchers, err := s.tx.LinksTo(ctx, key, store.Watches)
	if err != nil {
		return err
	}
	pulls, err := s.tx.LinksTo(ctx, key, store.Serves)
	if err != nil {
		return err
	}
	var errs []error
	for _, watcher := range watchers {
		errs = append(errs, s.tx.Wake(ctx, store.ThreadJob(store.JobThread, s.repo.Installation, watcher).If(urgent)))
	}
	for _, pull := range pulls {
		errs = append(errs, s.tx.WakeChecks(ctx, s.repo.Installation, pull, urgent))
	}
	return errors.Join(append(errs, s.tx.WakeEach(ctx, s.repo.Installation, slices.Concat(pulls, others), store.JobThread))...)
}

// wakeStopped answers a stop or a resume. A stop fails every check. It edits no card, since
// that would spend the hour's writes when halts need them; a resume mends the cards that show it.
func (s *session) wakeStopped(ctx context.Context) error {
	now, before := s.thread.Task.Switch, s.before.Switch
	if now == nil || before != nil && before.Stop == now.Stop && before.Source.At.Equal(now.Source.At) {
		return nil
	}
	under, err := s.tx.Under(ctx, s.repo)
	errs := []error{err}
	for _, repo := range under {
		errs = append(errs, s.tx.WakeChecks(ctx, repo.Installation, protocol.Key{Repo: repo.ID}, now.Stop), s.tx.Wake(ctx, store.RepoJob(store.JobDigest, repo.Repo)))
		if !now.Stop {
			errs = append(errs, s.tx.WakeRepo(ctx, repo.Repo))
		}
	}
	return errors.Join(errs...)
}

// readFirst asks for those of some issues to be read that have not been and can be. It reports whether there are any.
func (s *session) readFirst(ctx context.Context, around protocol.Surroundings, keys []protocol.Key) (waits bool, err error) {
	for _, key := range keys {
		if _, read := around.Peers[key]; read || key == s.key {
			continue
		}
		_, watched, err := s.watched(ctx, s.tx.Queries, key)
		if err == nil && watched {
			waits, err = true, s.tell(ctx, key, store.Observation{Kind: store.SawNeed})
		}
		if err != nil {
			return false, err
		}
	}
	return waits, nil
}

// watched finds the repository of another issue, if this one's installation rules on it or is about to.
func (p *pass) watched(ctx context.Context, q store.Queries, key protocol.Key) (store.Repo, bool, error) {
	repo, _, err := q.Repo(ctx, key.Repo)
	return repo, repo.Installation == p.repo.Installation && repo.Reachable() && repo.Policy.Mode != protocol.Off, err
}

// tell leaves an observation on another issue.
func (s *session) tell(ctx context.Context, key protocol.Key, o store.Observation) error {
	_, watched, err := s.watched(ctx, s.tx.Queries, key)
	if !watched {
		return err
	}
	o.Key = key
	return s.tx.Observe(ctx, s.repo.Installation, o)
}

// relay hands one record of a comment to the task that it is about.
func (s *session) relay(ctx context.Context, v version, to protocol.Key, relay protocol.Relay) error {
	target, _, err := s.watched(ctx, s.tx.Queries, to)
	if err != nil {
		return err
	}
	relay.From, relay.Withheld = s.key, s.repo.Private && !target.Private
	return s.tell(ctx, to, store.Observation{Kind: store.SawRelay, Post: &v.post, By: v.editor, Delivered: v.delivered, Relay: &relay})
}
