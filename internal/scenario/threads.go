package scenario

import (
	"cmp"
	"strings"
	"time"

	"heed/internal/sandbox"
)

// definition is the body of an issue whose script gives none.
const definition = "## Acceptance criteria\n\n- [ ] Invoices export as CSV"

// act makes a verb of something that whoever starts the line does to the present thread.
func act(pattern string, do func(p *Player, thread *sandbox.Issue, who string, s Step)) Verb {
	return Verb{Kind: Act, Pattern: "WHO " + pattern, Do: func(p *Player, s Step) error {
		do(p, p.Thread(), s.Args[0], s)
		return nil
	}}
}

// plain makes a verb that cannot fail.
func plain(kind Kind, pattern string, do func(p *Player, s Step)) Verb {
	return Verb{Kind: kind, Pattern: pattern, Do: func(p *Player, s Step) error {
		do(p, s)
		return nil
	}}
}

func threadVerbs() []Verb {
	type issue = *sandbox.Issue
	return []Verb{
		plain(Control, `on THREAD`, func(p *Player, s Step) {
			p.current, p.Repo = s.Args[0], p.named(s.Args[0]).Repo()
		}),
		plain(Act, `given THREAD (proposed|in breakdown|in skeptic review|approved|in progress|verified|done)(?: by WHO)?`, (*Player).given),
		plain(Act, `given the goal THREAD`, func(p *Player, s Step) {
			goal := p.open("fay", s.Args[0], "", cmp.Or(s.Block, charter), "goal", "state:proposed")
			p.Clock.Advance(time.Second)
			goal.Comment("sam", passingReview)
			goal.Comment("fay", "/heed move approved")
		}),
		plain(Act, `WHO opens THREAD(?: QUOTED)?(?: labelled (.+))?`, func(p *Player, s Step) {
			p.open(s.Args[0], s.Args[1], s.Args[2], s.Block, list(s.Args[3])...)
		}),
		act(`comments(?: \(([\w -]+)\))?(?: QUOTED)?`, func(p *Player, i issue, who string, s Step) {
			p.comments[s.Args[1]] = i.Comment(who, p.text(s, 2))
		}),
		act(`edits the digest`, func(p *Player, _ issue, who string, s Step) { p.Digest(p.Repo).Edit(who, s.Block) }),
		act(`edits COMMENT(?: to QUOTED)?`, func(p *Player, _ issue, who string, s Step) { p.comment(who, s.Args[1]).Edit(who, p.text(s, 2)) }),
		act(`deletes COMMENT`, func(p *Player, _ issue, who string, s Step) { p.comment(who, s.Args[1]).Delete(who) }),
		act(`edits the body(?: to QUOTED)?`, func(p *Player, i issue, who string, s Step) { i.Edit(who, p.text(s, 1)) }),
		act(`replaces QUOTED with QUOTED`, func(p *Player, i issue, who string, s Step) {
			i.Edit(who, strings.ReplaceAll(i.Body(), p.expand(s.Args[1]), p.expand(s.Args[2])))
		}),
		act(`retitles it QUOTED`, func(_ *Player, i issue, who string, s Step) { i.Retitle(who, s.Args[1]) }),
		act(`labels (.+)`, func(_ *Player, i issue, who string, s Step) { i.Label(who, list(s.Args[1])...) }),
		act(`unlabels (.+)`, func(_ *Player, i issue, who string, s Step) { i.Unlabel(who, s.Args[1]) }),
		act(`assigns WHO`, func(_ *Player, i issue, who string, s Step) { i.Assign(who, s.Args[1]) }),
		act(`unassigns WHO`, func(_ *Player, i issue, who string, s Step) { i.Unassign(who, s.Args[1]) }),
		act(`closes it(?: as (completed|not planned|duplicate))?`, func(_ *Player, i issue, who string, s Step) {
			i.CloseAs(who, strings.ReplaceAll(cmp.Or(s.Args[1], "completed"), " ", "_"))
		}),
		act(`reopens it`, func(_ *Player, i issue, who string, _ Step) { i.Reopen(who) }),
		act(`locks it`, func(_ *Player, i issue, who string, _ Step) { i.Lock(who) }),
		act(`unlocks it`, func(_ *Player, i issue, who string, _ Step) { i.Unlock(who) }),
		act(`deletes it`, func(_ *Player, i issue, who string, _ Step) { i.Delete(who) }),
		act(`transfers it to REPO`, func(p *Player, i issue, who string, s Step) {
			moved := i.Transfer(who, p.enter(s.Args[1]))
			p.Threads[cmp.Or(p.on, p.current)] = moved
			for _, c := range moved.Comments() {
				p.heard[c.ID] = true
			}
		}),
		act(`marks it blocked by THREAD`, func(p *Player, i issue, who string, s Step) { i.BlockOn(who, p.named(s.Args[1])) }),
		act(`unmarks it blocked by THREAD`, func(p *Player, i issue, who string, s Step) { i.Unblock(who, p.named(s.Args[1])) }),
		act(`adds the sub-issue THREAD`, func(p *Player, i issue, who string, s Step) { i.AddSubIssue(who, p.named(s.Args[1])) }),
		act(`removes the sub-issue THREAD`, func(p *Player, i issue, who string, s Step) { i.RemoveSubIssue(who, p.named(s.Args[1])) }),

		// The records that most scripts need, where their words are beside the point.
		act(`passes the review`, func(_ *Player, i issue, who string, _ Step) { i.Comment(who, passingReview) }),
		act(`posts evidence`, func(_ *Player, i issue, who string, _ Step) { i.Comment(who, passingEvidence) }),
		act(`posts a (contradiction|pause|clarification)(?: for THREAD)?(?: \(([\w -]+)\))?`, func(p *Player, i issue, who string, s Step) {
			task := "#" + cmp.Or(s.Args[2], p.on, p.current)
			p.comments[s.Args[3]] = i.Comment(who, p.direction(s.Args[1], p.expand(task)))
		}),
		act(`hands off to WHO`, func(_ *Player, i issue, who string, s Step) {
			i.Comment(who, "## Handoff\n\n**To:** @"+s.Args[1]+"\n**Completed:** The query.\n**Evidence:** https://ci.example/runs/7\n**Remaining:** The upload.\n**Context:** None.")
		}),
		act(`dispatches WHO to (.+)`, func(_ *Player, i issue, who string, s Step) {
			i.Comment(who, "## Dispatch\n\n**To:** @"+s.Args[1]+"\n**Outcome:** It works.\n**Surface:** `"+strings.Join(list(s.Args[2]), "`, `")+
				"`\n**Effects:** edit code\n**Evidence required:** a green run\n**Stop when:** the pull request is open")
		}),
		act(`acks generation COUNT`, func(_ *Player, i issue, who string, s Step) {
			i.Comment(who, "## Ack\n\n**Generation:** "+s.Args[1]+"\n**First action:** Read the code.")
		}),
		act(`resolves(?: (.+))? with (proceed|update|reapprove|cancel)`, func(p *Player, i issue, who string, s Step) {
			i.Comment(who, resolution(p.expand(s.Args[1]), s.Args[2]))
		}),
	}
}

const (
	charter         = "## Outcome\n\nCustomers download their invoices.\n\n## Authority\n\n- edit code\n\n## Gates\n\n- An invoice downloads"
	passingReview   = "## Skeptic Review\n\n**Verdict:** pass"
	passingEvidence = "## Evidence\n\n`go test ./...` passes: https://ci.example/runs/7"
)

func (p *Player) direction(reading, task string) string {
	return "## Founder Direction\n\n**Task:** " + task + "\n**Date:** " + p.Clock.Now().Format(time.DateOnly) + "\n" + map[string]string{
		"contradiction": "**Summary:** Export as PDF instead.\n**Impact:** Conflicts with acceptance criterion 1.\n**Action taken:** Halted.",
		"pause":         "**Summary:** Also export credit notes.\n**Impact:** About a day more.\n**Action taken:** Paused, waiting for the CoS.",
		"clarification": "**Summary:** Dates are in ISO form.\n**Impact:** No conflict.\n**Action taken:** Carrying on.",
	}[reading]
}

func resolution(items, decision string) string {
	if items != "" {
		items = "**Resolves:** " + items + "\n"
	}
	return "## Resolution\n\n" + items + "**Decision:** " + decision + "\n**Rationale:** Settled with Fay.\n" +
		"**Founder:** \"That is what I want.\"\n**Requirement audit:** The requirement was incomplete."
}

func (p *Player) open(who, name, title, body string, labels ...string) *sandbox.Issue {
	title = cmp.Or(title, strings.ToUpper(name[:1])+name[1:])
	p.name(name, p.Repo.Open(who, title, cmp.Or(body, definition), labels...))
	p.current = name
	return p.Threads[name]
}

// given opens a task and takes it to a state by the rules, before Heed has looked.
func (p *Player) given(s Step) {
	state, builder := strings.Replace(strings.TrimPrefix(s.Args[1], "in "), "progress", "in progress", 1), cmp.Or(s.Args[2], "bob")
	task := p.open("fay", s.Args[0], "", s.Block, "state:proposed")
	say := func(who, text string) {
		p.Clock.Advance(time.Second)
		task.Comment(who, text)
	}
	switch state {
	case "proposed":
		return
	case "approved":
		say("sam", passingReview)
	case "in progress", "verified", "done":
		task.Assign("fay", builder)
		say("sam", passingReview)
	}
	if state == "verified" || state == "done" {
		say("fay", "/heed move in progress")
		say(builder, passingEvidence)
	}
	say("fay", "/heed move "+state)
}
