package protocol

import (
	"strings"

	"heed/internal/record"
)

// CommandSpec describes a command for help texts and prompts.
type CommandSpec struct {
	Verb  string
	Args  string
	Role  Role
	About string
}

// CommandSpecs lists the commands.
var CommandSpecs = []CommandSpec{
	{"halt", "REASON", Builder, "stop work until the CoS resolves it"},
	{"status", "", Builder, "say where the task stands"},
	{"help", "", Builder, "list the commands and records"},
	{"move", "STATE [REASON]", CoS, "move the task, if the gates hold"},
	{"assign", "NAME", CoS, "name the builder"},
	{"ack", "[D1]", CoS, "mark a direction or a note as reviewed"},
	{"snooze", "DURATION", CoS, "hold off the silence audit"},
	{"release", "", CoS, "stop governing this issue"},
	{"force", "STATE REASON", Founder, "move past gates, never past a halt"},
	{"stop", "REASON", Founder, "stop all work in the repository"},
	{"resume", "", Founder, "end a stop"},
}

type commandRule struct {
	// halts says that the command stops work: it needs no order, and an edit can add it.
	halts bool
	// permits says that the command counts only as first posted.
	permits bool
	// anywhere says that the issue need not be a task.
	anywhere bool
	run      func(*reading, record.Command)
}

var commands map[string]commandRule

// The table is filled here because its rules refer back to it.
func init() {
	answer := func(r *reading, cmd record.Command) { r.tell(Answered{Verb: cmd.Verb}) }
	commands = map[string]commandRule{
		"halt":    {halts: true, run: (*reading).haltCommand},
		"stop":    {halts: true, run: (*reading).stopCommand},
		"status":  {run: answer},
		"help":    {anywhere: true, run: answer},
		"move":    {permits: true, anywhere: true, run: (*reading).moveCommand},
		"force":   {permits: true, anywhere: true, run: (*reading).moveCommand},
		"assign":  {permits: true, run: (*reading).assignCommand},
		"ack":     {permits: true, run: func(r *reading, cmd record.Command) { r.acknowledge(cmd) }},
		"snooze":  {permits: true, run: (*reading).snoozeCommand},
		"release": {permits: true, run: func(r *reading, _ record.Command) { r.release() }},
		"resume":  {permits: true, anywhere: true, run: func(r *reading, _ record.Command) { r.resume() }},
	}
}

func (r *reading) command(cmd record.Command) {
	if cmd.Verb == "" {
		cmd.Verb = "help"
	}
	rule, known := commands[cmd.Verb]
	attempt := Attempt(cmd.Verb)
	switch {
	case !r.by.Role.AtLeast(Builder), rule.halts:
	case !known:
		r.refuse(AttemptCommand, Obstacle{Kind: UnknownCommand, Detail: clip(cmd.Verb, keptLine)})
	case !rule.anywhere && !r.task.IsTask():
		r.refuse(attempt, Obstacle{Kind: NotATask, Owner: CoS})
	case rule.permits && !r.asPosted(attempt):
	// Anyone may propose a task, so a move checks the role once it knows where to.
	case cmd.Verb == "move" || r.may(roleFor(cmd.Verb), attempt):
		rule.run(r, cmd)
		r.heard.Permits = r.heard.Permits || rule.permits
	}
}

func roleFor(verb string) Role {
	for _, spec := range CommandSpecs {
		if spec.Verb == verb {
			return spec.Role
		}
	}
	return Founder
}

func (r *reading) moveCommand(cmd record.Command) {
	to, reason, known := stateAndReason(cmd.Args)
	force := cmd.Verb == "force"
	switch {
	case !known:
		r.refuse(Attempt(cmd.Verb), Obstacle{Kind: UnknownState, Detail: clip(cmd.Args, keptLine)})
	case force && reason == "":
		r.refuse(Attempt(cmd.Verb), Obstacle{Kind: NoReason, Owner: Founder, Detail: to.String()})
	default:
		r.tryMove(Attempt(cmd.Verb), to, reason, force)
	}
}

// stateAndReason splits "to in progress: spec is agreed". A state's name is one or two words.
func stateAndReason(args string) (State, string, bool) {
	words := strings.Fields(args)
	if len(words) > 1 && strings.EqualFold(words[0], "to") {
		words = words[1:]
	}
	for n := 1; n <= min(2, len(words)); n++ {
		if state, known := ParseState(strings.Trim(strings.Join(words[:n], " "), ".,:;!\"'`")); known {
			return state, strings.TrimLeft(strings.Join(words[n:], " "), "-–—: "), true
		}
	}
	return "", "", false
}

func assignee(cmd record.Command) string {
	words := strings.Fields(cmd.Args)
	if len(words) > 1 && strings.EqualFold(words[0], "to") {
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	return strings.Trim(words[0], "@.,:;")
}

func (r *reading) assignCommand(cmd record.Command) {
	builder, known := r.find(assignee(cmd), r.Named)
	if !known {
		r.refuse("assign", Obstacle{Kind: UnknownName, Owner: CoS, Detail: clip(assignee(cmd), keptLine)})
		return
	}
	if r.task.Dispatched() && builder != r.task.Builder {
		r.refuse("assign", r.task.Lane.last().obstacle(NeedsDispatch, CoS))
		return
	}
	r.emit(Assigned{Builder: builder, Assignees: r.task.Assignees})
}

func (r *reading) snoozeCommand(cmd record.Command) {
	words := strings.Fields(strings.TrimPrefix(cmd.Args, "for "))
	// The duration is the longest run of leading words that reads as one. The rest is a remark.
	for n := min(4, len(words)); n > 0; n-- {
		if d, err := ParseDuration(strings.TrimRight(strings.Join(words[:n], " "), ".,:;")); err == nil {
			r.emit(Snoozed{Until: r.source.At.Add(d)})
			return
		}
	}
	r.refuse("snooze", Obstacle{Kind: BadDuration, Owner: CoS, Detail: clip(cmd.Args, keptLine)})
}
