package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"heed/internal/brief"
	"heed/internal/client"
	"heed/internal/overview"
	"heed/internal/prompt"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/render"
	"heed/internal/view"
)

// Many clients give up on a call after a minute.
const usualWait, longestWait = 50, 3600

var (
	after   = param{name: "after", about: "the cursor of an earlier answer, to wait for a change from it"}
	timeout = param{name: "timeout_seconds", kind: integer, about: fmt.Sprintf("how long to wait; default %d, at most %d", usualWait, longestWait)}
)

func (s *server) reads() []tool {
	var states []string
	for _, state := range protocol.States() {
		states = append(states, string(state))
	}
	return []tool{{
		name: "brief", run: s.brief,
		about:  "Read this first: a task's approved definition, directions, decisions, last handoff, lane, open items and next action. For an agent, also its own files, active tasks and inbox; with no task, it takes the most urgent of those.",
		params: []param{task, agent, {name: "max", kind: integer, about: fmt.Sprintf("the most bytes of text; default %d", render.UsualSize)}},
	}, {
		name: "status", about: "Where a task stands, what is open on it, and who does what next.",
		params: []param{task}, run: onTask(status),
	}, {
		name: "gate", about: "Whether you may work on a task now, and change these files. Ask before you change anything. An error means no.",
		params: []param{task, agent,
			{name: "paths", kind: list, about: "the files that you would change, from the repository's root"},
			{name: "generation", kind: integer, about: "the dispatch that you took up"},
		},
		run: onTask(gate),
	}, {
		name: "wait", about: "Wait until work on a task may go on, or with after, for its next event. If it times out, call it again.",
		params: []param{task, after, timeout}, run: onTask(wait),
	}, {
		name: "history", about: "What happened to a task, oldest first.",
		params: []param{task, {name: "skip_latest", kind: integer, about: "how many of the latest events to leave out, to reach older ones"}}, run: onTask(history),
	}, {
		name: "queue", about: "What waits for the CoS and the founder, halts first, across repositories.",
		params: []param{
			{name: "scope", about: "an owner, or owner/repo; default: all your repositories"},
			{name: "wait", kind: boolean, about: "wait until something needs the CoS"}, after, timeout,
		},
		run: queue,
	}, {
		name: "tasks", about: "List a repository's live tasks.",
		params: []param{repo,
			{name: "builder", about: "only this agent's or login's"}, {name: "state", choices: states, about: "only those in this state"},
			{name: "runnable", kind: boolean, about: "only those on which work may go on now"},
		},
		run: tasks,
	}, {
		name: "lint", about: "Say how Heed would read a comment: its records, what is missing and whether it halts. Nothing is posted.",
		params: []param{{name: "comment", required: true, about: "the comment's Markdown"}},
		run: func(_ context.Context, _ *client.Client, args arguments) (answer, error) {
			reading, complete := s.Lint(args.text("comment"))
			return answer{Text: reading, failed: !complete}, nil
		},
	}, {
		name: "rules", about: "The protocol as one role must follow it.",
		params: []param{{name: "role", required: true, choices: prompt.Roles(), about: "the part that you play"}},
		run: func(_ context.Context, _ *client.Client, args arguments) (answer, error) {
			rules, err := prompt.For(args.text("role"))
			return answer{Text: rules}, err
		},
	}}
}

// onTask resolves the task for a tool that is about one.
func onTask(run func(context.Context, *client.Client, record.Ref, arguments) (answer, error)) func(context.Context, *client.Client, arguments) (answer, error) {
	return func(ctx context.Context, c *client.Client, args arguments) (answer, error) {
		ref, err := c.Resolve(ctx, args.text(task.name))
		if err != nil {
			return answer{}, err
		}
		return run(ctx, c, ref, args)
	}
}

func (s *server) brief(ctx context.Context, c *client.Client, args arguments) (answer, error) {
	b, err := brief.Load(ctx, c, brief.Request{Task: args.text(task.name), Clone: s.Clone, Max: args.number("max", render.UsualSize)})
	return answer{Text: b.Text, Task: b.Task, State: b.State, MayWork: &b.MayWork, Cursor: b.Cursor}, err
}

func status(ctx context.Context, c *client.Client, ref record.Ref, _ arguments) (answer, error) {
	status, err := c.Status(ctx, ref)
	return about(status), err
}

func gate(ctx context.Context, c *client.Client, ref record.Ref, args arguments) (answer, error) {
	gate, err := c.Gate(ctx, ref, overview.Question{Paths: args["paths"], Generation: args.number("generation", 0)})
	a := answer{Task: fmt.Sprintf("%s#%d", gate.Repo, gate.Number), State: gate.State, MayWork: &gate.MayWork, Cursor: gate.Cursor}
	switch {
	case gate.MayWork:
		a.Text = "Yes: you may work on " + a.Task + ".\n"
	case len(gate.Obstacles) == 0:
		a.Text = "No: something on " + a.Task + " has not been ruled on yet. Ask again in a moment.\n"
	default:
		a.Text = "No: do not do this on " + a.Task + ". You may still read and report.\n" + text(render.ObstaclesPart("Why", gate.Obstacles))
	}
	return a, err
}

func history(ctx context.Context, c *client.Client, ref record.Ref, args arguments) (answer, error) {
	events, err := c.History(ctx, ref)
	part := render.HistoryPart("History", events[:max(0, len(events)-args.number("skip_latest", 0))])
	part.Rest = "this tool with skip_latest"
	return answer{Text: text(part)}, err
}

func wait(ctx context.Context, c *client.Client, ref record.Ref, args arguments) (answer, error) {
	return within(ctx, args, func(ctx context.Context) (answer, error) {
		status, err := c.Wait(ctx, ref, args.text(after.name))
		return about(status), err
	})
}

func queue(ctx context.Context, c *client.Client, args arguments) (answer, error) {
	scope, cursor := args.text("scope"), args.text(after.name)
	return within(ctx, args, func(ctx context.Context) (_ answer, err error) {
		var queue view.Queue
		if args.is("wait") || cursor != "" {
			queue, err = c.WaitQueue(ctx, scope, cursor)
		} else {
			queue, err = c.Queue(ctx, scope)
		}
		return answer{Text: text(render.QueuePart(queue)) + "\nCursor: " + queue.Cursor + "\n", Cursor: queue.Cursor}, err
	})
}

// within bounds a wait. Running out of time is no error once there is something to show.
func within(ctx context.Context, args arguments, wait func(context.Context) (answer, error)) (answer, error) {
	if cursor := args.text(after.name); cursor != "" && !view.IsCursor(cursor) {
		return answer{}, fmt.Errorf("%.40q is not a cursor; give after the one that an earlier answer ended with", cursor)
	}
	seconds := min(max(args.number(timeout.name, usualWait), 1), longestWait)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	a, err := wait(ctx)
	switch {
	case err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded):
		return a, err
	case a.Cursor == "":
		return a, fmt.Errorf("there was no answer in %d s; allow more with %s", seconds, timeout.name)
	}
	a.Text, a.TimedOut = fmt.Sprintf("Still waiting after %d s. Call again to wait on.\n%s", seconds, a.Text), true
	return a, nil
}

func tasks(ctx context.Context, c *client.Client, args arguments) (answer, error) {
	name, err := c.ResolveRepo(ctx, args.text(repo.name))
	if err != nil {
		return answer{}, err
	}
	found, err := c.Tasks(ctx, name, overview.Filter{Builder: strings.TrimPrefix(args.text("builder"), "@"), State: protocol.State(args.text("state")), Runnable: args.is("runnable")})
	if len(found) == 0 {
		return answer{Text: "No such task in " + name + ".\n"}, err
	}
	part := render.TasksPart("Tasks", 0, found)
	part.Rest = "this tool with builder or state"
	return answer{Text: text(part)}, err
}
