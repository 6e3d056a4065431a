package simulation

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/scenario"
)

var (
	shrinks = flag.Bool("shrink", true, "cut a failing story down before printing it")
	show    = flag.Bool("show", false, "print the threads of a failing story")
)

func setting(t *testing.T, name string, otherwise int) int {
	t.Helper()
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	require.NoError(t, err, name)
	return value
}

func simulate(t *testing.T, seed int, plant func(*scenario.Player)) *comparison {
	t.Helper()
	c := newComparison(t, plant)
	defer func() { require.NoError(t, c.close()) }()
	play(c, seed)
	return c
}

func TestFaultsChangeNothingOrOnlyMakeHeedMoreCautious(t *testing.T) {
	first, seeds := setting(t, "HEED_SEED", 1), setting(t, "HEED_SEEDS", 4)
	var mu sync.Mutex
	endings, reached, episodes := map[excuse]int{}, map[string]int{}, 0
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < first+seeds; seed++ {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				c := simulate(t, seed, nil)
				if c.failure != nil {
					t.Fatal(report(t, c))
				}
				mu.Lock()
				defer mu.Unlock()
				endings[cmp.Or(c.excuse, "equal")]++
				episodes += len(c.story.episodes) - 1
				for milestone := range c.reached {
					reached[milestone]++
				}
			})
		}
	})
	t.Logf("%d episodes; stories by ending: %v", episodes, endings)
	for _, milestone := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%5d %s", reached[milestone], milestone)
	}
	if seeds < 100 {
		return
	}
	assert.Greater(t, endings["equal"], seeds*2/3, "excuses are the exception")
	for _, milestone := range []string{
		"raised contradiction", "raised review", "raised blocker", "raised definition", "raised upstream",
		"resolved contradiction", "moved to done", "switched", "dispatched", "audited",
	} {
		assert.NotZero(t, reached[milestone], "no story got as far as: %s", milestone)
	}
}

// report is a failure, with a scenario that replays it.
func report(t *testing.T, c *comparison) string {
	t.Helper()
	if *shrinks {
		c = shrink(t, c)
	}
	text := fmt.Sprintf("%v\n\n%s\n# As without faults:\n", c.failure, c.story)
	for _, name := range c.faultless.Names {
		if labels := c.faultless.Threads[name].Labels(); len(labels) > 0 {
			text += fmt.Sprintf("on #%s, labels are %s\n", name, strings.Join(labels, ", "))
		}
	}
	if *show {
		text += "\nWithout faults:\n" + c.faultless.Transcript() + "\nWith faults:\n" + c.faulty.Transcript()
	}
	return text
}

// shrink leaves out one episode at a time, and then one act or fault, for as long as the same promise is broken.
func shrink(t *testing.T, c *comparison) *comparison {
	t.Helper()
	promise := func(c *comparison) string {
		broken, _, _ := strings.Cut(fmt.Sprint(c.failure), ":")
		return broken
	}
	try := func(episodes []episode) {
		if shorter := replay(t, story{c.story.seed, episodes}); promise(shorter) == promise(c) && len(shorter.story.episodes) == len(episodes) {
			c = shorter
		}
	}
	for i := len(c.story.episodes) - 2; i > 0; i-- {
		try(slices.Delete(slices.Clone(c.story.episodes), i, i+1))
	}
	last := len(c.story.episodes) - 1
	for i, step := range slices.Backward(c.story.episodes[last].steps) {
		if parse(step).Has(scenario.Act) || strings.HasPrefix(step, "the next") || strings.HasPrefix(step, "webhooks are") || strings.HasPrefix(step, "reads") {
			episodes := slices.Clone(c.story.episodes)
			episodes[last].steps = slices.Delete(slices.Clone(episodes[last].steps), i, i+1)
			try(episodes)
		}
	}
	return c
}

func replay(t *testing.T, s story) (c *comparison) {
	t.Helper()
	c = newComparison(t, nil)
	c.story.seed = s.seed
	defer func() {
		if recover() != nil {
			c.failure = errors.New("the story no longer makes sense")
		}
		require.NoError(t, c.close())
	}()
	for _, e := range s.episodes {
		if c.playFaultless(e.steps...); !c.over() {
			c.compare(e)
		}
	}
	return c
}
