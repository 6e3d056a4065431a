package scenario_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/scenario"
)

func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/protocol.md")
	require.NoError(t, err)
	return string(page)
}

func TestTheManualsExamplesDoWhatItSays(t *testing.T) {
	examples := regexp.MustCompile("(?s)```markdown(\n.*?)\n```").FindAllStringSubmatch(manual(t), -1)
	require.Len(t, examples, 2)
	block := func(i int) string { return strings.ReplaceAll(examples[i][1], "\n", "\n  ") }
	script, err := scenario.Parse("docs/protocol.md", `The first example halts, and the second ends that halt.

given #export in progress
bob comments:`+block(0)+`
Heed says "not: lacks"
labels are halt:contradiction, state:in-progress
cleo comments:`+block(1)+`
Heed says "clear to proceed"
labels are state:in-progress`)
	require.NoError(t, err)
	_, err = play(t, script, scenario.Options{})
	require.NoError(t, err)
}

func TestTheManualNamesEveryLabelCommandAndRecord(t *testing.T) {
	page := manual(t)
	query := regexp.MustCompile("is:issue .*").FindString(page)
	for _, spec := range protocol.LabelSpecs {
		assert.Contains(t, page, "`"+spec.Name+"`")
		if spec.Label.Halts() {
			assert.Contains(t, query, `-label:"`+spec.Name+`"`)
		}
	}
	for _, spec := range protocol.CommandSpecs {
		assert.Contains(t, page, "`"+strings.TrimSpace("/heed "+spec.Verb+" "+spec.Args)+"`")
	}
	for _, spec := range record.Specs {
		assert.Regexp(t, `\n\| [^|]*`+spec.Title, page)
	}
}

func TestAScenarioFailsWithItsLineAndThread(t *testing.T) {
	for steps, want := range map[string]string{
		"bob labels state:done":                           "does not expect what Heed said",
		"bob labels state:done\nbob comments \"Oh.\"":     "x:5: bob comments",
		"Heed says \"Halted\"":                            "nothing new was said",
		"bob posts a pause\nHeed says \"not: Halted\"":    `"Halted" is in`,
		"labels are state:done":                           "got [state:in-progress], want [state:done]",
		"the card shows:\n  History\n  IN_PROGRESS\n  Hm": "missing, or out of order",
		"on #import, bob closes it":                       "no thread is named #import",
	} {
		script, err := scenario.Parse("x", "Prose.\n\ngiven #export in progress\n"+steps)
		require.NoError(t, err)
		_, err = play(t, script, scenario.Options{})
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "=== #export is acme/api#1")
	}
	_, err := scenario.Parse("x", "Prose.\n\nbob dances")
	require.ErrorContains(t, err, "x:3: no verb")
}
