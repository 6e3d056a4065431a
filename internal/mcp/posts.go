package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"heed/internal/client"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/render"
)

func posts() []tool {
	var tools []tool
	for _, spec := range record.Specs {
		tools = append(tools, recordTool(spec))
	}
	return append(tools, commandTool(), tool{
		name: "open_task", about: "Open an issue as a PROPOSED task.", writes: true, run: open,
		params: []param{repo,
			{name: "title", required: true, about: "the issue's title"},
			{name: "objective", about: "what is to be achieved"},
			{name: "criteria", kind: list, about: "the acceptance criteria, each checkable"},
			{name: "constraints", about: "what is not negotiable"},
			{name: "timeline", about: "when it is wanted; a date in it is the due date"},
			{name: "risk_tolerance", about: "how much risk is acceptable"},
			{name: "priority", choices: []string{"low", "normal", "high", "urgent"}, about: "default: normal"},
			{name: "depends_on", kind: list, about: "the tasks that must be done first"},
			{name: "goal", about: "the goal, a task, that this is a lane of"},
			{name: "body", about: "Markdown that comes before the rest"},
		},
	}, tool{
		name: "edit_task", writes: true, replaces: true,
		about:  "Replace a task's whole description. On an approved task the CoS's edit makes a new revision; anyone else's halts it, and on a shared login every edit counts as a builder's.",
		params: []param{task, {name: "body", required: true, about: "the new description, without the title"}},
		run: onTask(func(ctx context.Context, c *client.Client, ref record.Ref, args arguments) (answer, error) {
			return ruled(c.Edit(ctx, ref, args.text("body")))
		}),
	})
}

func recordTool(spec record.Spec) tool {
	t := tool{name: "post_" + string(spec.Kind), about: "Post a record: " + spec.Title + ". " + spec.About, writes: true, params: []param{task}}
	fields := map[string]record.Field{}
	for _, field := range spec.Fields {
		p := param{name: string(field.Field), about: field.Hint, choices: field.Choices, required: field.Required}
		if fallback := client.Default(spec.Kind, field.Field); fallback != "" {
			p.about, p.required = p.about+"; default: "+fallback, false
		}
		if field.Field == record.FieldTask {
			p.name = "about_task" // "task" is where the record is posted.
		}
		t.params, fields[p.name] = append(t.params, p), field.Field
	}
	t.run = onTask(func(ctx context.Context, c *client.Client, ref record.Ref, args arguments) (answer, error) {
		values := map[record.Field]string{}
		for name, field := range fields {
			values[field] = args.text(name)
		}
		body, err := c.Record(ref, spec.Kind, values)
		if err != nil {
			return answer{}, fmt.Errorf("%w; nothing was posted", err)
		}
		return ruled(c.Post(ctx, ref, body))
	})
	return t
}

func commandTool() tool {
	about := "Post a /heed command on a task. Each is listed with the role that it takes."
	var verbs []string
	for _, spec := range protocol.CommandSpecs {
		// The tools of these names answer without a comment.
		if spec.Verb != "status" && spec.Verb != "help" {
			verbs = append(verbs, spec.Verb)
			about += fmt.Sprintf("\n%s: %s (%s)", strings.TrimSpace(spec.Verb+" "+spec.Args), spec.About, spec.Role)
		}
	}
	return tool{
		name: "command", about: about + fmt.Sprintf("\nSTATE is one of %v.", protocol.States()), writes: true,
		params: []param{task, {name: "verb", required: true, choices: verbs, about: "the command"}, {name: "args", about: "the words that follow the verb"}, from},
		run: onTask(func(ctx context.Context, c *client.Client, ref record.Ref, args arguments) (answer, error) {
			if !slices.Contains(verbs, args.text("verb")) {
				return answer{}, fmt.Errorf("%.40q is not a verb; use one of %s", args.text("verb"), strings.Join(verbs, ", "))
			}
			body, err := c.Command(args.text("verb"), args.text("args"))
			if err != nil {
				return answer{}, fmt.Errorf("%w; nothing was posted", err)
			}
			return ruled(c.Post(ctx, ref, body))
		}),
	}
}

func open(ctx context.Context, c *client.Client, args arguments) (answer, error) {
	name, err := c.ResolveRepo(ctx, args.text(repo.name))
	if err != nil {
		return answer{}, err
	}
	ref, posted, err := c.Open(ctx, name, client.Draft{
		Title: args.text("title"), Body: args.text("body"), Objective: args.text("objective"), Criteria: args["criteria"],
		Constraints: args.text("constraints"), Timeline: args.text("timeline"), RiskTolerance: args.text("risk_tolerance"),
		Priority: args.text("priority"), DependsOn: args["depends_on"], Goal: args.text("goal"),
	})
	a, err := ruled(posted, err)
	a.Task = fmt.Sprintf("%s#%d", ref.Repo, ref.Number)
	return a, err
}

// ruled says what Heed made of a post. A refusal is an error, so that no model takes it for success.
func ruled(posted client.Posted, err error) (answer, error) {
	ruling := posted.Ruling
	if ruling == nil || !ruling.Ruled {
		return answer{Text: "Posted " + posted.URL + "\nHeed has not ruled on it yet. Do not post it again; see status.\n", URL: posted.URL}, err
	}
	for i := range ruling.Events {
		ruling.Events[i].Quote = "" // The caller has just written it.
	}
	a := about(ruling.Task, render.HistoryPart("Heed's ruling", ruling.Events), render.ObstaclesPart("Refused", ruling.Refusals))
	a.Text, a.URL, a.failed = strings.TrimSpace("Posted "+posted.URL+"\n"+posted.Warning)+"\n"+a.Text, posted.URL, len(ruling.Refusals) > 0
	return a, err
}
