package protocol_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol/protocoltest"
)

func TestTheExamplesInTheManualOnGoals(t *testing.T) {
	page, err := os.ReadFile("../../docs/goals.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```markdown\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, examples, 5)

	r := protocoltest.New()
	r.Approve(1, "Invoices", examples[0][1], "goal")
	r.Approve(2, "A lane", laneText)
	for _, c := range [][2]string{
		{"atlas", examples[1][1]}, {"mason", examples[2][1]},
		{"atlas", dispatch("rita", "api/**", "none")}, {"mason", examples[3][1]}, {"rita", ack(2)}, {"rita", examples[4][1]},
	} {
		require.Empty(t, refusals(r.Say(2, c[0], c[1])), c[1])
	}
	assert.True(t, r.Task(1).Frontier(r.Surroundings(1)).Gates[0].Met())
}
