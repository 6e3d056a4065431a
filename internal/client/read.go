package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"heed/internal/api"
	"heed/internal/github"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/replay"
	"heed/internal/view"
)

func taskPath(ref record.Ref) string { return fmt.Sprintf("/repos/%s/tasks/%d", ref.Repo, ref.Number) }

// Replay says what Heed would rule on an issue, or if number is zero on a whole repository.
func (c *Client) Replay(ctx context.Context, repo string, number int, choices replay.Choices) (replay.Report, error) {
	r, err := c.replay(ctx, repo, number, choices)
	if err != nil {
		return replay.Report{}, err
	}
	defer r.Close()
	report, err := r.Report(ctx, number)
	return report, explain(err)
}

func (c *Client) replay(ctx context.Context, repo string, soon int, choices replay.Choices) (*replay.Replay, error) {
	token, err := c.token(ctx)
	if err != nil {
		return nil, err
	}
	r, err := replay.Open(ctx, replay.Options{URLs: github.URLs(c.site), Token: token, Transport: c.opts.Transport, Choices: choices}, repo, soon)
	return r, explain(err)
}

// fromThread works a task out from its thread, and shows it.
func fromThread[T any](ctx context.Context, c *Client, ref record.Ref, show func(overview.Reader, overview.Loaded) (T, error)) (none T, err error) {
	r, err := c.replay(ctx, ref.Repo, ref.Number, replay.Choices{})
	if err != nil {
		return none, err
	}
	defer r.Close()
	if r.Off() {
		return none, api.ErrSwitchedOff
	}
	loaded, err := r.Task(ctx, ref.Number)
	if err != nil {
		return none, explain(err)
	}
	loaded.Replayed = true
	return show(r.Reader(), loaded)
}

// unanswered reports whether the thread may know what the server did not say.
func unanswered(err error) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return errors.Is(err, ErrNoServer) || ok && failure.Code == api.NoTask
}

// Status is a task's card. It is Behind only if neither the server nor the thread could give a fresh one.
func (c *Client) Status(ctx context.Context, ref record.Ref) (status view.Status, err error) {
	err = c.ask(ctx, briefly, http.MethodGet, taskPath(ref), nil, &status)
	if !unanswered(err) && !status.Behind {
		return status, err
	}
	replayed, failure := c.replayedStatus(ctx, ref)
	if failure != nil && err == nil {
		return status, nil
	}
	return replayed, failure
}

func (c *Client) replayedStatus(ctx context.Context, ref record.Ref) (view.Status, error) {
	return fromThread(ctx, c, ref, func(_ overview.Reader, l overview.Loaded) (view.Status, error) { return l.Status(), nil })
}

// Gate says whether the caller may work on a task. The question's agent defaults to the client's.
func (c *Client) Gate(ctx context.Context, ref record.Ref, q overview.Question) (gate view.Gate, err error) {
	if q.Agent == "" {
		q.Agent = c.Agent
	}
	query := url.Values{"agent": {q.Agent}, "generation": {strconv.Itoa(q.Generation)}, "path": q.Paths}
	err = c.ask(ctx, briefly, http.MethodGet, taskPath(ref)+"/gate", query, &gate)
	if !unanswered(err) && !gate.Behind {
		return gate, err
	}
	replayed, failure := fromThread(ctx, c, ref, func(_ overview.Reader, l overview.Loaded) (view.Gate, error) {
		var account protocol.Account
		gitHub, err := c.gitHub(ctx)
		// Who asks matters only in a lane, or for an agent's paths.
		if err == nil && (l.Task.Dispatched() || len(q.Paths) > 0 && len(l.Context.Policy.Agents) > 0) {
			account, err = gitHub.Holder(ctx)
		}
		if err != nil {
			return view.Gate{}, err
		}
		return l.Gate(account, q), nil
	})
	if failure != nil && err == nil {
		return gate, nil
	}
	return replayed, failure
}

// History is all that happened to a task, oldest first. Without the server, it is the card's latest steps.
func (c *Client) History(ctx context.Context, ref record.Ref) ([]view.Event, error) {
	var events []view.Event
	for after := int64(0); ; {
		var part view.History
		err := c.ask(ctx, 2*briefly, http.MethodGet, taskPath(ref)+"/history", url.Values{"after": {fmt.Sprint(after)}}, &part)
		if unanswered(err) {
			status, err := c.replayedStatus(ctx, ref)
			return status.History, err
		}
		if events, after = append(events, part.Events...), part.Next; err != nil || after == 0 {
			return events, err
		}
	}
}

// Tasks lists a repository's tasks by number. It needs the server.
func (c *Client) Tasks(ctx context.Context, repo string, f overview.Filter) ([]view.Status, error) {
	tasks := []view.Status{}
	query := url.Values{"all": {fmt.Sprint(f.All)}, "runnable": {fmt.Sprint(f.Runnable)}, "state": {string(f.State)}, "builder": {f.Builder}}
	for {
		var part view.Tasks
		err := c.ask(ctx, atEase, http.MethodGet, "/repos/"+repo+"/tasks", query, &part)
		if tasks = append(tasks, part.Tasks...); err != nil || part.Next == 0 {
			return tasks, err
		}
		query.Set("after", fmt.Sprint(part.Next))
	}
}

// Repos lists the repositories in which the caller has a role. It needs the server.
func (c *Client) Repos(ctx context.Context) (repos api.Repos, err error) {
	err = c.ask(ctx, atEase, http.MethodGet, "/repos", nil, &repos)
	return repos, err
}

// Queue is the digests of an owner, of "owner/repo", or with no scope of all the caller's repositories. It needs the server.
func (c *Client) Queue(ctx context.Context, scope string) (queue view.Queue, err error) {
	err = c.ask(ctx, atEase, http.MethodGet, "/queue", url.Values{"scope": {scope}}, &queue)
	return queue, err
}
