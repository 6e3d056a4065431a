package demo

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStoryShowsEachStepInOrder(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Play(t.Context(), &out))

	rest := out.String()
	for _, step := range []string{
		"labels: state:proposed", "labels: state:in-progress", "refused the move to DONE", "may merge",
		"Halted (H1)", "labels: halt:contradiction, state:in-progress", "is blocked", "gets a notification", "updates the digest",
		"put `halt:contradiction` back", "clear to proceed", "may merge", "## Silence Audit", "labels: audit:silent",
		"Handed to the CoS", "labels: state:verified", "labels: state:done (closed)",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, step)
		require.True(t, found, "%q is missing, or out of order, in:\n%s", step, &out)
	}
}

func TestTheReadmeShowsLinesOfTheStory(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Play(t.Context(), &out))
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)

	_, example, found := strings.Cut(string(readme), "```text\n")
	require.True(t, found)
	example, _, _ = strings.Cut(example, "```")
	const speaker = len("heed[bot]   ")
	for line := range strings.Lines(example) {
		assert.Contains(t, out.String(), strings.TrimSpace(line[min(speaker, len(line)):]))
	}
}

func TestTheMonthIsRuledAsItsActorsMeant(t *testing.T) {
	today := time.Date(2027, time.March, 3, 15, 0, 0, 0, time.UTC)
	c, err := found(today.Add(-month), "")
	require.NoError(t, err)
	defer func() { require.NoError(t, c.close()) }()
	c.playMonth(t.Context(), today)

	carrying := map[string]int{}
	for _, name := range []string{"acme/billing", "acme/app"} {
		for _, issue := range c.GitHub.Repo(name).Issues() {
			for _, label := range issue.Labels() {
				carrying[label]++
			}
			for _, comment := range issue.CommentsBy(c.App.Login) {
				assert.NotContains(t, comment.Body(), "refused", issue.Title())
			}
		}
	}
	assert.Equal(t, map[string]int{
		"state:done": 20, "state:verified": 1, "state:in-progress": 8, "state:approved": 3, "state:proposed": 2,
		"halt:contradiction": 2, "halt:blocker": 1, "needs:cos": 1, "needs:founder": 1, "audit:silent": 1, "goal": 1, "heed:digest": 2,
	}, carrying)

	solo := c.GitHub.Repo("acme/solo").Open(founder, "Export", "")
	solo.Comment(founder, "From: chief\n\n/heed move breakdown")
	solo.Comment(founder, "From: bob\n\n/heed move cancelled")
	c.wait(t.Context(), time.Minute)
	assert.Equal(t, []string{"state:breakdown"}, solo.Labels())
}
