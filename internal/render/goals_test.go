package render_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
	"heed/internal/render"
	"heed/internal/view"
)

const (
	charterBody = "## Outcome\nCustomers download invoices.\n\n## Authority\n- edit code\n- open pull requests\n\n## Gates\n- An invoice downloads as PDF\n- The docs describe it\n"
	laneBody    = "Goal: #1\n\n## Acceptance criteria\n- It works\n"
	laneProof   = "## Evidence\n\nhttps://github.com/acme/shop/actions/runs/7\n\n**Gate:** 1\n"
	laneStopped = "## Status Update\n\n**Stopped:** yes\n**Effects:** settled\n"
)

// crew is a goal, #1, with its lanes, and all that Heed has written about them.
type crew struct {
	*protocoltest.Repo
	t     *testing.T
	shown strings.Builder
}

func newCrew(t *testing.T, lanes ...string) *crew {
	c := &crew{Repo: protocoltest.New(), t: t}
	c.Approve(1, "Invoices", charterBody, "goal")
	for i, title := range lanes {
		c.Approve(i+2, title, laneBody)
	}
	return c
}

func (c *crew) show(title, markdown string) string {
	requireInert(c.t, markdown)
	fmt.Fprintf(&c.shown, "\n---\n\n_%s_\n\n%s", title, markdown)
	return markdown
}

// listen shows every receipt from now on.
func (c *crew) listen() {
	c.Watch = func(_ protocol.Task, _ protocol.Act, s protocol.Surroundings, ruling protocol.Ruling) {
		for _, receipt := range ruling.Receipts {
			shown := view.ReceiptOf(receipt, ruling.Task, view.Context{Surroundings: s})
			require.Len(c.t, shown.Notices, len(receipt.Entries))
			c.show(fmt.Sprintf("Heed on #%d", ruling.Task.Key.Number), render.Receipt(shown))
		}
	}
}

func (c *crew) view(n int) view.Task {
	return view.TaskOf(c.Task(n), view.Context{Surroundings: c.Surroundings(n)})
}

// card shows a card down to its background.
func (c *crew) card(n int) {
	open, _, _ := strings.Cut(render.Card(c.view(n)), "<details><summary>What the task asks")
	c.show(fmt.Sprintf("The card of #%d", n), open)
}

func (c *crew) digest() {
	in := view.DigestInput{Context: view.Context{Surroundings: c.Everything()}, Tasks: c.All(), Now: c.Now}
	c.show("The digest", render.Digest(view.DigestOf(in)))
}

func (c *crew) check(pulls ...protocol.Pull) {
	s := c.Everything()
	title, summary := render.Check(view.CheckOf(protocol.Check(pulls, s), view.Context{Surroundings: s}))
	c.show("The check: "+title, summary)
}

// start gives the first lane to mason.
func (c *crew) start(surface string) {
	c.Say(2, "atlas", protocoltest.Dispatch("mason", surface, "edit code"))
	c.Say(2, "mason", protocoltest.Ack(1))
}

func TestAGoalAndItsLanes(t *testing.T) {
	c := newCrew(t, "The PDF endpoint", "The download button", "The manual", "An audit of the totals")
	c.Approve(6, "The announcement", "Depends on: #2\n"+laneBody)
	c.listen()
	c.start("`api/**`")
	c.Say(3, "atlas", protocoltest.Dispatch("rita", "`api/pdf/*.go`, the web app", "deploy"))
	c.Say(5, "atlas", protocoltest.Dispatch("tess", "read-only", "none"))
	c.Say(2, "atlas", protocoltest.Dispatch("uma", "`api/pdf/**`", "edit code"))
	c.Say(2, "uma", protocoltest.Ack(2))
	c.Wait(4 * time.Hour)
	c.Say(2, "mason", laneProof)
	c.card(2)
	c.card(1)
	c.digest()
	c.Say(2, "mason", strings.Replace(laneStopped, "settled", "a deploy is in flight", 1))
	c.Say(2, "mason", laneStopped)
	c.Say(2, "uma", "## Status Update\n\n**Adopts:** S1")
	c.Say(2, "atlas", "/heed move done")
	c.Say(4, "sam", question)
	c.card(1)
	c.Say(1, "sam", strings.Replace(laneProof, "** 1", "** 2", 1))
	for n := 3; n <= 6; n++ {
		c.Say(n, "atlas", "/heed move cancelled")
	}
	c.card(1)
	golden(t, "goal.md", c.shown.String())
}

func TestChecks(t *testing.T) {
	c := newCrew(t, "The PDF endpoint", "The download button")
	c.start("api/**")
	pull := func(n, task int, files ...string) protocol.Pull {
		return protocol.Pull{Key: protocoltest.Key(n), Author: protocol.Account{Login: "mason"}, Links: []protocol.Key{protocoltest.Key(task)}, Files: files}
	}
	c.check(protocol.Pull{Key: protocoltest.Key(7)})
	c.check(pull(7, 2, "api/pdf.go"))
	c.check(pull(7, 2, "api/pdf.go", "web/@all.css", "go.mod"))
	c.check(pull(7, 99))
	c.Say(3, "rita", blocker)
	c.check(pull(7, 2), protocol.Pull{Key: protocoltest.Key(8), Dropped: []protocol.Key{protocoltest.Key(3)}})
	c.Say(1, "ada", "/heed stop An incident.")
	c.check(pull(7, 2))
	golden(t, "checks.md", c.shown.String())
}

func TestAPrivateTaskBlocksWithoutBeingQuoted(t *testing.T) {
	c := newCrew(t, "Project Falcon")
	c.start("falcon/**")
	c.Say(2, "mason", blocker)
	s := c.Everything()
	s.Repo.Private = true
	s.Repo, s.Repos = protocol.Repo{ID: 2, Owner: "acme", Name: "site"}, []protocol.Repo{s.Repo}
	pull := protocol.Pull{Key: protocol.Key{Repo: 2, Number: 7}, Links: []protocol.Key{protocoltest.Key(2)}, Files: []string{"a.go"}}
	check := view.CheckOf(protocol.Check([]protocol.Pull{pull}, s), view.Context{Surroundings: s})
	assert.False(t, check.Passed)
	assert.NotRegexp(t, `(?i)falcon|shop|H1`, fmt.Sprint(render.Check(check)))
}

func TestAFrontierOfAHundredLanesShowsThemAll(t *testing.T) {
	c := newCrew(t, "Move the invoice export of the billing service | to the new queue")
	c.start("services/billing/export/**")
	for n := 3; n <= 101; n++ {
		lane := c.Task(2)
		lane.Key.Number = n
		c.Tasks[lane.Key] = lane
	}
	c.Say(101, "mason", blocker)
	card := c.show("", render.Card(c.view(1)))
	assert.Less(t, len(card), 30_000)
	open, _, _ := strings.Cut(card, "<details>")
	assert.Less(t, strings.Count(open, "\n"), 35)
	assert.Contains(t, open, "the CoS to resolve H1")
	assert.Len(t, regexp.MustCompile(`(?m)^\| \[#\d+\]`).FindAllString(card, -1), 100)
	assert.Equal(t, 100, strings.Count(render.TaskText(c.view(1)), "waits for"))
}

// An agent that knows only the card can take a lane through a replacement.
func TestPastingWhatTheCardSaysFinishesALane(t *testing.T) {
	c := newCrew(t, "The PDF endpoint")
	answers := regexp.MustCompile(`(?m)^\*\*([\w ]+):\*\* <.*>$`)
	values := map[string]string{"To": "mason", "Surface": "api/**", "Effects": "none"}
	for i := 0; i < 12 && len(c.view(2).Next) > 0; i++ {
		if i == 2 {
			values["To"] = "atlas"
			c.Say(2, "atlas", protocoltest.Dispatch("rita", "api/**", "none"))
			c.Say(2, "atlas", c.view(2).Next[0].Paste)
			require.Len(t, c.Task(2).Predecessors(), 1, "a template pasted unread frees nothing")
		}
		next := c.view(2).Next[0]
		c.Say(2, next.Who[0].Text, answers.ReplaceAllStringFunc(next.Paste, func(line string) string {
			label := answers.FindStringSubmatch(line)[1]
			if value, known := values[label]; known {
				return "**" + label + ":** " + value
			}
			return "**" + label + ":** https://github.com/acme/shop/pull/7"
		}))
	}
	assert.Equal(t, protocol.Done, c.Task(2).State)
	assert.Equal(t, "rita", c.Task(2).Builder.Login)
}

func TestUsersTextStaysTextInLanes(t *testing.T) {
	const words = "@stranger #12 | <img src=x> **Ack:** [x](https://example.com) \\| `a|b`"
	c := &crew{Repo: protocoltest.New(), t: t}
	c.Approve(1, words, "## Authority\n- edit code\n- "+words+"\n\n## Gates\n- "+words, "goal")
	c.Approve(2, words, laneBody)
	c.Approve(3, words, laneBody)
	c.listen()
	c.Say(2, "atlas", strings.Replace(protocoltest.Dispatch("mason", "`@stranger/a|b/#12/**`", "none"), "The criteria hold.", words, 1))
	require.True(t, c.Task(2).Dispatched())
	c.Say(3, "atlas", protocoltest.Dispatch("stranger", "`@stranger/**`, "+words, words+" now"))
	c.Say(1, "atlas", "/heed move done")
	c.Say(3, "sam", "## Decision Request\n**Question:** "+words+"\n**Recommendation:** "+words)
	c.card(1)
	c.card(2)
	c.digest()
}
