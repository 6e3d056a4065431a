package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"heed/internal/sandbox"
)

const (
	day   = 24 * time.Hour
	month = 30 * day
)

// calendar is a month of acts, played in order of time.
type calendar struct {
	*company
	repos map[string]*sandbox.Repo
	dice  *rand.Rand
	today time.Time
	acts  []timedAct
}

type timedAct struct {
	at time.Time
	do func()
}

// playMonth has the team work through the backlog, up to today.
func (c *company) playMonth(ctx context.Context, today time.Time) {
	cal := &calendar{company: c, today: today, dice: rand.New(rand.NewPCG(7, 11)), repos: map[string]*sandbox.Repo{}}
	for _, name := range []string{"billing", "app"} {
		cal.repos[name] = c.repo(name)
	}
	c.repo(".github").Commit(founder, ".github/heed.yml", teamConfig+"review_cycle: 8h\nhalt_response: 4h\n")
	c.GitHub.Repo(owner+"/solo").Grant(founder, sandbox.Admin).Commit(founder, ".github/heed.yml", soloConfig)
	c.install(ctx)

	for i, job := range backlog {
		start := today.Add(-month + time.Hour + time.Duration(i)*(month-3*day)/time.Duration(len(backlog)))
		if job.ago > 0 {
			start = today.Add(-job.ago)
		}
		cal.plan(job, builders[i%len(builders)], start)
	}
	cal.planGoal(today.Add(-3 * day))

	slices.SortStableFunc(cal.acts, func(a, b timedAct) int { return a.at.Compare(b.at) })
	for _, act := range cal.acts {
		if c.err == nil && act.at.Before(today) {
			c.wait(ctx, act.at.Sub(c.Clock.Now()))
			act.do()
		}
	}
	c.wait(ctx, today.Sub(c.Clock.Now()))
}

// thread is one issue's acts as they are planned. The issue exists once the first is played.
type thread struct {
	*calendar
	issue *sandbox.Issue
	at    time.Time
}

// then plans an act about a gap after the one before.
func (t *thread) then(gap time.Duration, do func()) {
	t.at = t.at.Add(gap/2 + time.Duration(t.dice.Int64N(int64(gap)))).Truncate(time.Second)
	t.acts = append(t.acts, timedAct{t.at, do})
}

func (t *thread) say(gap time.Duration, who, format string, args ...any) {
	t.then(gap, func() { t.issue.Comment(who, fmt.Sprintf(format, args...)) })
}

func (t *thread) open(repo, title string, body func() string, labels ...string) {
	t.then(time.Minute, func() { t.issue = t.repos[repo].Open(founder, title, body(), append(labels, "state:proposed")...) })
}

func (t *thread) review() {
	t.say(40*time.Minute, skeptic, "## Skeptic Review\n**Verdict:** pass\n**Findings:** Each criterion can be tested.")
}

func (t *thread) handOff(builder, title string) {
	t.say(3*time.Hour, builder, "## Handoff\n**Completed:** %s.\n**Evidence:** `make test` passes at %07x.\n**Remaining:** Nothing.\n**Context:** Behind no flag.",
		title, t.dice.Uint32()>>4|0xa000001)
}

func (cal *calendar) plan(j job, builder string, start time.Time) {
	t := &thread{calendar: cal, at: start}
	body := func(criterion string) string {
		return fmt.Sprintf("## Objective\n%s.\n\n## Acceptance criteria\n- [ ] %s\n- [ ] The change is covered by tests\n", j.title, criterion)
	}
	t.open(j.repo, j.title, func() string { return body(j.criterion) })
	if j.stays == proposed {
		return
	}
	t.review()
	if j.stays == approved {
		t.say(20*time.Minute, cos, "/heed assign %s\n/heed move approved", builder)
		return
	}
	t.say(20*time.Minute, cos, "/heed assign %s\n/heed move in progress", builder)
	t.say(time.Hour, builder, "## Status Update\nThe first version runs locally.")

	switch j.twist {
	case contradiction, scopeUpdate:
		kind, action := "scope update", "Carrying on with it."
		if j.twist == contradiction {
			kind, action = "contradiction", "Stopped, waiting for the CoS."
		}
		t.then(time.Hour, func() {
			t.issue.Comment(builder, fmt.Sprintf("## Founder Direction\n**Task:** #%d\n**Date:** %s\n**Type:** %s\n**Summary:** %s\n**Impact:** %s\n**Action taken:** %s",
				t.issue.Number, t.Clock.Now().Format(time.DateOnly), kind, j.words, j.impact, action))
		})
	case blocker:
		t.say(time.Hour, builder, "## Blocker\n**Blocker:** %s\n**Impact:** %s\n**Action taken:** Stopped.", j.words, j.impact)
	case question:
		t.say(time.Hour, builder, "## Decision Request\n**Question:** %s\n**Recommendation:** %s", j.words, j.impact)
	case silence:
		t.at = t.at.Add(11 * time.Hour)
	}
	if j.stays == open {
		return
	}

	switch j.twist {
	case contradiction:
		decision, words := "proceed", "Leave it as approved for now."
		if j.revised != "" {
			decision, words = "update", "Yes, I meant it."
			t.then(90*time.Minute, func() { t.issue.Edit(cos, body(j.revised)) })
		}
		t.say(30*time.Minute, cos, "## Resolution\n**Decision:** %s\n**Rationale:** Confirmed with Ada.\n**Founder:** %q\n**Requirement audit:** %s", decision, words, j.audit)
	case scopeUpdate:
		t.say(2*time.Hour, cos, "/heed ack")
	case blocker:
		t.say(2*time.Hour, cos, "## Resolution\n**Decision:** proceed\n**Rationale:** Sorted out.")
	case question:
		t.say(3*time.Hour, founder, "## Founder Decision\nGo with the recommendation.")
	}
	t.handOff(builder, j.title)
	t.say(time.Hour, cos, "/heed move verified")
	if j.stays != verified {
		t.say(time.Hour, cos, "/heed move done")
	}
}

func (cal *calendar) planGoal(start time.Time) {
	goal := &thread{calendar: cal, at: start}
	goal.open("app", "Launch team accounts", func() string { return charter }, "goal")
	goal.review()
	goal.say(time.Hour, founder, "/heed move approved")
	for i, l := range lanes {
		t := &thread{calendar: cal, at: cal.today.Add(-l.ago)}
		t.open("app", l.title, func() string {
			return fmt.Sprintf("Goal: #%d\n\n## Acceptance criteria\n- [ ] %s\n", goal.issue.Number, l.outcome)
		})
		t.review()
		t.say(10*time.Minute, cos, "/heed move approved")
		if l.surface == "" {
			continue
		}
		builder := builders[i%len(builders)]
		t.say(10*time.Minute, cos, "## Dispatch\n**To:** @%s\n**Outcome:** %s\n**Surface:** `%s`\n**Effects:** edit code\n"+
			"**Evidence required:** a green test run\n**Stop when:** the pull request is open", builder, l.outcome, l.surface)
		t.say(10*time.Minute, builder, "## Ack\n**Generation:** 1\n**First action:** Read the code under %s.", l.surface[:len(l.surface)-3])
		if l.gate > 0 {
			t.say(4*time.Hour, builder, "## Evidence\n**Gate:** %d\n**Evidence:** `make test` passes at 9fceb02", l.gate)
			t.say(time.Hour, cos, "/heed move done")
		}
	}
}
