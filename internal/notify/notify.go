// Package notify sends notifications to Telegram, Slack and a signed webhook.
//
// It keeps no state and never retries: the caller queues messages, gathers
// bursts, and reads an error from [Channel.Send] as wait ([RetryAfter]), give
// up ([ErrRefused]) or try again (any other). No error holds an address or a
// token, so all of them may be logged.
package notify

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Message tells people of one thing that happened on an issue. Any of its
// strings may be users' text; secrets must already be redacted.
type Message struct {
	Key      string    `json:"key"`  // stable across retries, for receivers' de-duplication
	Kind     string    `json:"kind"` // for programs, such as "halt"
	Repo     string    `json:"repo"` // owner/name
	Number   int       `json:"number"`
	Title    string    `json:"title"`            // the issue's
	Headline string    `json:"headline"`         // what happened
	Detail   string    `json:"detail,omitempty"` // the first thing to be shortened
	Wanted   string    `json:"wanted,omitempty"` // the decision wanted, and from whom
	URL      string    `json:"url"`
	Urgent   bool      `json:"urgent"`
	At       time.Time `json:"at"`
}

// A Channel is one place to which notifications go. It is safe for concurrent use.
type Channel interface {
	// Name is "telegram", "slack" or "webhook".
	Name() string
	// Covers reports whether the operator lets this channel hear of owner/name.
	Covers(repo string) bool
	// Pause is the least gap to leave between two sends.
	Pause() time.Duration
	// Send delivers the leading messages, at least one, in one request, and
	// returns how many; the caller sends the rest later. On an error it returns
	// 0. Send does not check Covers.
	Send(ctx context.Context, messages []Message) (sent int, err error)
}

// ErrRefused marks an answer that trying again will not change, such as a
// revoked token or a deleted channel.
var ErrRefused = errors.New("refused")

// RetryAfter is the error for a service that asks Heed to slow down.
type RetryAfter struct {
	Wait time.Duration
}

func (e *RetryAfter) Error() string {
	return fmt.Sprintf("rate limited: retry after %s", e.Wait)
}

// A service is what differs from one channel to the next.
type service interface {
	// fits reports whether one request can carry the burst as it is.
	fits(burst []Message) bool
	deliver(ctx context.Context, burst []Message) error
}

type channel struct {
	name    string
	scope   scope
	pause   time.Duration
	service service
}

func (c *channel) Name() string            { return c.name }
func (c *channel) Covers(repo string) bool { return c.scope.covers(repo) }
func (c *channel) Pause() time.Duration    { return c.pause }

func (c *channel) Send(ctx context.Context, messages []Message) (int, error) {
	if len(messages) == 0 {
		return 0, nil
	}
	burst := pack(messages, c.service.fits)
	if err := c.service.deliver(ctx, burst); err != nil {
		return 0, fmt.Errorf("notify %s: %w", c.name, err)
	}
	return len(burst), nil
}
