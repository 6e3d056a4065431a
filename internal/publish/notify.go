package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"heed/internal/notify"
	"heed/internal/protocol"
	"heed/internal/store"
	"heed/internal/view"
)

// Covering names the channels that may hear of a repository.
func (p *Publisher) Covering(repo protocol.Repo) []string {
	var names []string
	for _, channel := range p.Channels {
		if channel.Covers(repo.FullName()) {
			names = append(names, channel.Name())
		}
	}
	return names
}

// notify sends one message with as much as fits of what a channel has yet to hear.
func (p *Publisher) notify(ctx context.Context, job store.Job) error {
	const batch = 200
	queued, err := p.Store.Read().Notices(ctx, job.Key, batch)
	if err != nil || len(queued) == 0 {
		return err
	}
	i := slices.IndexFunc(p.Channels, func(c notify.Channel) bool { return c.Name() == job.Key })
	if i < 0 {
		return p.Store.Write(ctx, func(tx *store.Tx) error { return tx.Notified(ctx, job.Key, queued) })
	}
	channel := p.Channels[i]
	rests, err := p.Store.Read().ChannelRests(ctx, job.Key)
	if err != nil {
		return err
	}
	if p.Clock.Now().Before(rests) {
		return store.WaitUntil(rests)
	}
	messages, places, err := p.messages(ctx, channel, queued)
	if err != nil {
		return err
	}

	sent, pause, failure := p.send(ctx, channel, messages)
	rests = p.Clock.Now().Add(pause)
	more := sent < len(messages) || len(queued) == batch
	if sent < len(messages) {
		queued = queued[:places[sent]]
	}
	err = p.Store.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Notified(ctx, job.Key, queued), tx.RestChannel(ctx, job.Key, rests))
	})
	if err := errors.Join(failure, err); err != nil || !more {
		return err
	}
	return store.WaitUntil(rests)
}

// send returns how many of the leading messages are dealt with, and how long the channel must then be left alone.
func (p *Publisher) send(ctx context.Context, channel notify.Channel, messages []notify.Message) (sent int, pause time.Duration, err error) {
	if len(messages) == 0 {
		return 0, 0, nil
	}
	sent, err = channel.Send(ctx, messages)
	if slow, ok := errors.AsType[*notify.RetryAfter](err); ok {
		return 0, max(slow.Wait, channel.Pause()), nil
	}
	if errors.Is(err, notify.ErrRefused) {
		p.Log.Error().Err(err).Int("dropped", len(messages)).Msg("the channel refuses notifications; check its settings")
		sent, err = len(messages), nil
	}
	return sent, channel.Pause(), err
}

// messages returns what is worth telling of some entries, with each message's place among them.
func (p *Publisher) messages(ctx context.Context, channel notify.Channel, entries []store.Logged) (messages []notify.Message, places []int, err error) {
	q := p.Store.Read()
	var task protocol.Task
	var shown view.Context
	for i, logged := range entries {
		if logged.Key != task.Key {
			repo, _, err := q.Repo(ctx, logged.Key.Repo)
			if err != nil {
				return nil, nil, err
			}
			if task, _, err = q.Task(ctx, logged.Key); err != nil {
				return nil, nil, err
			}
			if shown.Surroundings, err = q.Around(ctx, repo, task); err != nil {
				return nil, nil, err
			}
		}
		// The operator may have narrowed the scope since the ruling.
		if n, worth := view.NotificationOf(logged.Entry, task, shown); worth && channel.Covers(shown.Repo.FullName()) {
			messages, places = append(messages, notify.Message(n)), append(places, i)
		}
	}
	return messages, places, nil
}
