package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// story is what a seed makes: steps in the language of package scenario.
type story struct {
	seed     int
	episodes []episode
}

// episode is a few acts, with faults among them, and then a rest.
type episode struct {
	steps []string
	// crossed says that it has acts on several threads, of which one may bear on another.
	crossed bool
	// retouched says that it edits or deletes a comment of its own, perhaps before Heed has seen that.
	retouched bool
}

func (e episode) text() string { return strings.Join(e.steps, "\n") + "\n" }

func (s story) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "The story of seed %d.\n", s.seed)
	for _, e := range s.episodes {
		b.WriteString("\n" + e.text())
	}
	return b.String()
}

// block is a step with a text below it.
func block(step, text string) string {
	return step + ":\n  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
}

type dice struct{ *rand.Rand }

func (d dice) percent(n int) bool { return d.IntN(100) < n }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// author makes a story up while the faultless run plays it, so that people answer what they see.
type author struct {
	dice
	team
	*comparison

	polling bool
	// tasks and pulls are the names of the threads, and linked says that some task depends on another.
	tasks, pulls []string
	linked       bool
	said         []*comment
	// serial makes every name and text new.
	serial int

	episode episode
	trouble trouble
	// touched lists the thread of each act in the episode.
	touched []string
}

// comment is one that the story may edit or delete.
type comment struct {
	name, thread, text string
	by                 speaker
	halts              bool
	// fresh says that this episode posted it, and changed that it has been edited or deleted in this episode.
	fresh, changed bool
}

const episodesPerStory = 8

// play makes up episodes and has them compared, until the two runs part or the story ends.
func play(c *comparison, seed int) {
	random := dice{rand.New(rand.NewPCG(uint64(seed), 1))}
	a := &author{dice: random, team: newTeam(random.Rand), comparison: c, polling: random.percent(20)}
	c.story.seed = seed
	a.prologue()
	for range episodesPerStory {
		if c.compare(a.episode); c.over() {
			return
		}
		a.compose()
	}
	c.compare(a.episode)
}

func (a *author) step(steps ...string) {
	a.episode.steps = append(a.episode.steps, steps...)
	a.playFaultless(steps...)
}

func (a *author) prologue() {
	a.step(a.setup...)
	if a.polling {
		a.step("webhooks are off")
	}
	// From here on the clock moves only where a step says so, and so is the same in both runs.
	a.step("Heed polls every 1d", "Heed may say anything", "in the same second", fmt.Sprintf("jobs run in the order of seed %d", a.IntN(1000)), "5s pass")
	if a.percent(30) {
		a.open("goal")
	}
	for _, name := range []string{"api", "web", "docs"}[:1+a.IntN(3)] {
		a.open(name)
	}
	a.step("Heed polls", "30s pass")
	// Most tasks start well on their way, so that the episodes are spent on the harder half.
	for _, name := range a.tasks {
		if name == "goal" || a.percent(70) {
			a.say(name, a.skeptic, passingReview, false)
			a.say(name, a.founder, "/heed move approved", false)
			a.step("Heed polls", "20s pass")
		}
	}
	a.step("Heed polls", restAfterFaults)
}

// restAfterFaults outlasts every retry, and the digest's longest pause.
const restAfterFaults = "150s pass"

func (a *author) compose() {
	a.episode, a.touched = episode{}, nil
	for _, c := range a.said {
		c.fresh, c.changed = false, false
	}
	acts := 2 + a.IntN(4)
	a.trouble = a.newTrouble(acts)
	thread, roams := oneOf(a.dice, a.tasks...), a.percent(25)
	for i := range acts {
		a.step(a.trouble.before[i]...)
		if roams {
			thread = oneOf(a.dice, a.tasks...)
		}
		a.act(thread)
		if a.polling && a.percent(50) {
			a.step("Heed polls")
		}
		if pause := oneOf(a.dice, "", "0s", "1s", "1s", "3s", "6s", "20s"); pause != "" {
			a.step(pause + " pass")
		}
	}
	a.step(a.trouble.before[acts]...)
	a.step(a.trouble.mend...)
	a.step("30s pass", "Heed polls", restAfterFaults)
	if a.trouble.long || a.percent(8) {
		a.step("5h pass", "Heed polls", "5h pass")
	} else if slices.ContainsFunc(a.tasks, func(name string) bool { return len(a.faultless.task(name).Memory.Told) > 4 }) {
		// Past ten receipts an hour Heed falls silent, and which one is the tenth depends on the faults.
		a.step("70m pass")
	}
	slices.Sort(a.touched)
	a.episode.crossed = len(slices.Compact(a.touched)) > 1 && (a.linked || a.episode.crossed)
}
