package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"heed/internal/record"
	"heed/internal/view"
)

const (
	// longPoll is how long each request waits on the server.
	longPoll = 25 * time.Second
	// retry is the pause before a server that is away or behind is asked again.
	retry = time.Second
	// slowestReplay bounds the growing pause between replays, each of which spends the caller's quota.
	slowestReplay = time.Minute
)

func waiting(patience time.Duration, query url.Values) url.Values {
	query.Set("wait", fmt.Sprint(int(patience/time.Second)))
	return query
}

// Wait returns a task once its cursor differs from after, or with no cursor, once work may go on or
// none is left: see MayWork. It outlasts a server that restarts. When ctx ends, it returns the
// task as last seen, with ctx's error.
func (c *Client) Wait(ctx context.Context, ref record.Ref, after string) (view.Status, error) {
	last, err := c.Status(ctx, ref)
	if err != nil {
		return last, err
	}
	pause, replayed := 2*retry, time.Now()
	for !last.Ends(after) {
		var status view.Status
		err := c.ask(ctx, longPoll+atEase/4, http.MethodGet, taskPath(ref), waiting(longPoll, url.Values{"after": {after}}), &status)
		if err == nil && (!status.Behind || status.Ends(after)) {
			last = status
			continue
		}
		if err != nil && !unanswered(err) {
			return last, err
		}
		if time.Since(replayed) >= pause {
			// The first read worked, so a failure now is taken to pass.
			if status, err := c.Status(ctx, ref); err == nil {
				last = status
			}
			pause, replayed = min(2*pause, slowestReplay), time.Now()
		} else if err := sleep(ctx, retry); err != nil {
			return last, err
		}
	}
	return last, nil
}

// WaitQueue returns the queue once something needs the CoS and its cursor differs from after. It ends as [Client.Wait] does.
func (c *Client) WaitQueue(ctx context.Context, scope, after string) (view.Queue, error) {
	last, err := c.Queue(ctx, scope)
	for err == nil && !last.Ends(after) {
		var queue view.Queue
		err = c.ask(ctx, longPoll+atEase, http.MethodGet, "/queue", waiting(longPoll, url.Values{"scope": {scope}, "after": {after}}), &queue)
		if err == nil {
			last = queue
		} else if errors.Is(err, ErrNoServer) {
			err = sleep(ctx, retry)
		}
	}
	return last, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
