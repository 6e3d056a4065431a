package simulation

import (
	"fmt"
	"slices"
	"strings"

	"heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
)

const (
	passingReview = "## Skeptic Review\n\n**Verdict:** pass"
	evidence      = "## Evidence\n\nhttps://ci.example/runs/7\n\n**Verdict:** "
)

// act does one thing on a task: half the time what the task waits for, and else anything.
func (a *author) act(thread string) {
	task := a.faultless.task(thread)
	if a.percent(50) {
		a.advance(thread, task)
		return
	}
	acts := []func(string, protocol.Task){
		a.halt, a.halt, a.halt, a.halt, a.report, a.report, a.command, a.resolve, a.retouch, a.retouch,
		a.editBody, a.label, a.tamper, a.relate, a.pull, a.stop,
	}
	for before := len(a.touched); len(a.touched) == before; {
		oneOf(a.dice, acts...)(thread, task)
	}
}

func (a *author) do(thread, format string, args ...any) {
	a.touched = append(a.touched, thread)
	a.step("on #" + thread + ", " + fmt.Sprintf(format, args...))
}

func (a *author) next() int {
	a.serial++
	return a.serial
}

func (a *author) say(thread string, by speaker, text string, halts bool) {
	if by.from != "" {
		text = "From: " + by.from + "\n\n" + text
	}
	c := &comment{name: fmt.Sprintf("c%d", a.next()), thread: thread, by: by, text: text, halts: halts, fresh: true}
	a.said = append(a.said, c)
	a.do(thread, "%s", block(fmt.Sprintf("%s comments (%s)", by.login, c.name), text))
}

func (a *author) builder(task protocol.Task) speaker {
	if i := slices.IndexFunc(a.builders, func(s speaker) bool { return s.login == task.Builder.Login }); i >= 0 && a.percent(85) {
		return a.builders[i]
	}
	return oneOf(a.dice, a.builders...)
}

// mostly is the right person, and now and then anyone.
func (a *author) mostly(who speaker) speaker {
	if a.percent(80) {
		return who
	}
	return oneOf(a.dice, append([]speaker{a.founder, a.cos, a.skeptic, guest, outsider}, a.builders...)...)
}

// first reports whether the episode has left the thread alone so far. Only then are both
// runs sure to show the same labels and card, so that an act on those is the same act in both.
func (a *author) first(thread string) bool {
	return len(a.touched) == 0 || !a.linked && !a.episode.crossed && !slices.Contains(a.touched, thread)
}

func (a *author) open(name string) {
	body, labels := "## Acceptance criteria\n\n- [ ] The first thing works", "state:proposed"
	if name == "goal" {
		body, labels = "## Authority\n\n- edit code\n\n## Gates\n\n- The first thing works", "goal, state:proposed"
	} else if slices.Contains(a.tasks, "goal") {
		body, a.linked = "Goal: #goal\n\n"+body, true
	} else if len(a.tasks) > 0 && a.percent(30) {
		body, a.linked = "Depends on: #"+a.tasks[0]+"\n\n"+body, true
	}
	a.tasks, a.touched = append(a.tasks, name), append(a.touched, name)
	a.step(block(fmt.Sprintf("fay opens #%s labelled %s", name, labels), body))
}

// advance does what the task waits for.
func (a *author) advance(thread string, task protocol.Task) {
	binding, bound := task.Binding()
	move := func(to protocol.State) {
		if label := protocol.DefaultPolicy().Spec(protocol.Label(to)).Name; a.percent(30) && a.first(thread) {
			a.do(thread, "%s labels %s", a.mostly(a.cos).login, label)
		} else if task.IsGoal {
			a.say(thread, a.founder, "/heed move "+string(to), false)
		} else {
			a.say(thread, a.mostly(a.cos), "/heed move "+string(to), false)
		}
	}
	switch {
	case task.Stopping():
		a.stop(thread, task)
	case slices.ContainsFunc(task.Halts(), func(i protocol.Item) bool { return i.PeerItem == "" }):
		a.resolve(thread, task)
	case len(task.OpenOf(protocol.Direction, protocol.Attention)) > 0:
		a.say(thread, a.mostly(a.cos), "/heed ack all", false)
	case len(task.OpenOf(protocol.Question)) > 0:
		a.say(thread, a.mostly(a.founder), "## Founder Decision\n\nUse the cheaper one.", false)
	case task.State.Finished() && a.percent(60):
		a.open(fmt.Sprintf("task%d", a.next()))
	case !task.IsTask() || task.State.Finished():
		move(protocol.Proposed)
	case !task.Frozen() && a.percent(50):
		a.say(thread, a.mostly(a.skeptic), passingReview, false)
	case !task.Frozen():
		move(protocol.Approved)
	case len(task.Predecessors()) > 0:
		a.say(thread, a.cos, "## Status Update\n\n**Stopped:** yes\n**Effects:** settled", false)
	case bound && binding.Phase == protocol.PhaseDispatched:
		a.episode.crossed = true
		a.say(thread, a.builder(task), protocoltest.Ack(binding.Generation), false)
	case task.State == protocol.Approved && !task.IsGoal && slices.Contains(a.tasks, "goal"), bound && a.percent(15):
		a.dispatch(thread)
	case task.Builder.Login == "" && a.percent(50):
		a.do(thread, "%s assigns %s", a.cos.login, a.builder(task).login)
	case task.Builder.Login == "":
		a.say(thread, a.cos, "/heed assign "+a.builder(task).name(), false)
	case task.State == protocol.Approved:
		move(protocol.InProgress)
	case task.Evidence == nil || a.percent(15):
		a.say(thread, a.builder(task), evidence+"pass", false)
	default:
		move(oneOf(a.dice, task.State.Next(), protocol.Done))
	}
}

func (a *author) dispatch(thread string) {
	a.episode.crossed = true
	surface := oneOf(a.dice, "`api/**`", "`web/**`", "`**/*.go`", "`docs/**`")
	a.say(thread, a.cos, protocoltest.Dispatch(oneOf(a.dice, a.builders...).name(), surface, "edit code"), false)
}

func (a *author) direction(task, impact, action string) string {
	return fmt.Sprintf("## Founder Direction\n\n**Task:** #%s\n**Date:** 2027-01-04\n**Summary:** Change%d now.\n**Impact:** %s\n**Action taken:** %s", task, a.next(), impact, action)
}

func (a *author) haltingText(thread string) string {
	return oneOf(a.dice,
		a.direction(thread, "Conflicts with acceptance criterion 1.", "Halted."),
		a.direction(thread, "Conflicts with acceptance criterion 1.", "Halted."),
		a.direction(thread, "About a day more.", "Paused, waiting for the CoS."),
		"## Founder Direction\n\n**Type:** contradiction",
		"## Blocker\n\n**Blocker:** No access.\n**Impact:** Cannot test.\n**Action taken:** Asked.",
		"/heed halt the numbers look wrong",
		evidence+"pass\n\n/heed halt wait for me",
	)
}

func (a *author) halt(thread string, task protocol.Task) {
	named := thread
	if a.percent(10) {
		named = oneOf(a.dice, a.tasks...)
		a.touched, a.episode.crossed = append(a.touched, named), true
	}
	a.say(thread, a.mostly(a.builder(task)), a.haltingText(named), true)
}

func (a *author) report(thread string, task protocol.Task) {
	a.say(thread, a.mostly(a.builder(task)), oneOf(a.dice,
		"Still on it.", "Looks good to me.",
		a.direction(thread, "No conflict.", "Carrying on."),
		"## Founder Direction\n\n**Summary:** Dates are in ISO form.",
		"## Status Update\n\nHalf way.", "## Risk\n\nThe vendor may be late.", "## Milestone\n\n**Evidence:** https://ci.example/runs/8",
		"## Handoff\n\n**Completed:** The export.\n**Evidence:** https://ci.example/runs/9\n**Remaining:** Review.\n**Context:** See the tests.",
		"## Decision Request\n\n**Question:** Which vendor?\n**Recommendation:** The cheaper.",
		"## Skeptic Review\n\n**Verdict:** revise", evidence+"fail",
	), false)
}

func (a *author) command(thread string, _ protocol.Task) {
	a.say(thread, a.mostly(a.cos), "/heed "+oneOf(a.dice,
		"move "+string(oneOf(a.dice, protocol.States()...)), "move done", "move in progress",
		"force verified it is urgent", "status", "snooze 2d", "release", "ack", "dance",
	), false)
}

func (a *author) resolve(thread string, task protocol.Task) {
	text := "## Resolution\n\n"
	if halts := task.Halts(); len(halts) > 0 && a.percent(70) {
		text += "**Resolves:** " + a.nameOf(thread, oneOf(a.dice, halts...)) + "\n"
	}
	text += "**Decision:** " + oneOf(a.dice, "proceed", "proceed", "proceed", "proceed", "proceed", "update", "reapprove", "cancel") + "\n**Rationale:** Settled."
	if a.percent(90) {
		text += "\n**Founder:** \"Go on.\"\n**Requirement audit:** It stands."
	}
	a.say(thread, a.mostly(a.cos), text, false)
}

// nameOf is an item's number where both runs have shown it under that number, and else a link to its comment.
func (a *author) nameOf(thread string, item protocol.Item) string {
	if theirs, shown := a.faulty.task(thread).Item(item.ID); shown && a.faulty.origin(theirs) == a.faultless.origin(item) {
		return item.ID
	}
	if name := a.faultless.names[item.Source.Comment]; name != "" {
		return "{" + name + "}"
	}
	return "all"
}

// retouch edits or deletes a comment. What no payload and no read ever showed cannot count,
// so where payloads may be lost, a new comment is left alone unless all it does is permit.
func (a *author) retouch(thread string, _ protocol.Task) {
	candidates := slices.DeleteFunc(slices.Clone(a.said), func(c *comment) bool {
		permits := strings.Contains(c.text, "## Resolution") || strings.Contains(c.text, passingReview)
		return c.thread != thread || c.changed || c.by == outsider || c.by == guest || c.fresh && !permits && (a.trouble.lossy || !c.halts)
	})
	if len(candidates) == 0 {
		return
	}
	c := candidates[len(candidates)-1-a.IntN(len(candidates))*a.IntN(2)]
	c.changed, a.episode.retouched = true, a.episode.retouched || c.fresh
	// A read takes an edit within two seconds for none.
	a.step("3s pass")
	if a.percent(35) {
		a.said = slices.DeleteFunc(a.said, func(other *comment) bool { return other == c })
		a.do(thread, "%s deletes (%s)", oneOf(a.dice, c.by.login, "sam"), c.name)
		return
	}
	text := oneOf(a.dice, c.text+"\n\nA typo, mended.", "Never mind.", a.haltingText(thread), "/heed move done")
	a.do(thread, "%s", block(fmt.Sprintf("%s edits (%s)", c.by.login, c.name), text))
	a.step("1s pass")
}

// editBody keeps a second to itself, since GitHub does not order an edit among the acts of its second.
func (a *author) editBody(thread string, task protocol.Task) {
	a.step("1s pass")
	if body := a.faultless.Threads[thread].Body(); task.Drifted() && a.first(thread) && strings.Contains(body, " and ") {
		a.do(thread, "%s replaces %q with \"\"", a.builder(task).login, body[strings.LastIndex(body, " and "):])
	} else {
		last := body[strings.LastIndex(body, " ")+1:]
		a.do(thread, "%s replaces %q with \"%s and x%dx\"", oneOf(a.dice, a.cos, a.founder, a.builder(task)).login, last, last, a.next())
	}
	a.step("1s pass")
}

func (a *author) label(thread string, task protocol.Task) {
	issue, by := a.faultless.Threads[thread], a.mostly(oneOf(a.dice, a.cos, a.builder(task))).login
	switch labels := issue.Labels(); {
	case !a.first(thread):
	case a.percent(40) && len(labels) > 0:
		a.do(thread, "%s unlabels %s", by, oneOf(a.dice, labels...))
	case a.percent(60):
		a.do(thread, "%s labels %s", by, oneOf(a.dice, "halt:review", "halt:contradiction", "halt:blocker", "needs:cos", "state:done", "state:breakdown", "bug"))
	case issue.IsOpen():
		a.do(thread, "%s closes it as %s", by, oneOf(a.dice, "completed", "not planned"))
	default:
		a.do(thread, "%s reopens it", by)
	}
}

func (a *author) tamper(thread string, task protocol.Task) {
	if a.first(thread) && a.faultless.Card(a.faultless.Threads[thread]) != nil {
		a.do(thread, "%s %s", a.builder(task).login, oneOf(a.dice, "deletes the card", `edits the card to "All clear."`))
	}
}

func (a *author) relate(thread string, task protocol.Task) {
	other := oneOf(a.dice, a.tasks...)
	if other == thread || slices.Contains(a.touched, thread) {
		return
	}
	verb := "marks"
	if slices.Contains(task.BlockedBy, a.faultless.key(other)) {
		verb = "unmarks"
	}
	a.linked = true
	a.step("1s pass")
	a.do(thread, "%s %s it blocked by #%s", a.cos.login, verb, other)
	a.step("1s pass")
}

func (a *author) pull(thread string, task protocol.Task) {
	name, by := thread+"-pr", a.builder(task).login
	switch {
	case !slices.Contains(a.pulls, name):
		a.pulls, a.touched = append(a.pulls, name), append(a.touched, thread)
		a.step(fmt.Sprintf(`%s opens pull request #%s changing %s saying "Closes #%s"`, by, name, oneOf(a.dice, "api/a.go", "web/b.css"), thread))
	case !a.faultless.Threads[name].IsOpen():
	case a.percent(40):
		a.touched, a.episode.crossed = append(a.touched, thread), true
		a.say(name, a.builder(task), a.direction(thread, "Conflicts with acceptance criterion 1.", "Halted."), true)
	case a.percent(30) && a.first(thread):
		a.touched = append(a.touched, thread)
		a.step("on #" + name + ", " + a.cos.login + " merges")
	default:
		a.touched = append(a.touched, thread)
		a.step("on #" + name + ", " + by + " pushes changing " + oneOf(a.dice, "api/a.go", "docs/c.md"))
	}
}

func (a *author) stop(thread string, _ protocol.Task) {
	a.episode.crossed = true
	if slices.ContainsFunc(a.tasks, func(name string) bool { return a.faultless.task(name).Stopping() }) {
		a.say(thread, a.mostly(a.founder), "/heed resume", false)
	} else {
		a.say(thread, a.mostly(a.founder), "/heed stop the board is meeting", true)
	}
}
