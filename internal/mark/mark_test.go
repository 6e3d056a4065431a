package mark_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/record"
)

var seal = mark.NewSeal([]byte("a private\nkey\n"))

func halted(body string) protocol.Task {
	text := record.ParseDefinition("Export invoices", body)
	return protocol.Task{
		Key: protocol.Key{Repo: 7, Number: 42}, Title: "Export invoices", State: protocol.InProgress,
		Text: text, Revision: protocol.Revision{Number: 1, Text: text},
		Items: []protocol.Item{{ID: "H1", Kind: protocol.Contradiction, Summary: "PDF, not CSV."}},
	}
}

func card(task protocol.Task, text string) string {
	return mark.With(text, "card", seal.Card(mark.Checkpoint{Task: task, Since: time.Unix(1_800_000_000, 0).UTC()}, len(text)))
}

func TestOnlyTheAppsOwnKeyOpensACheckpoint(t *testing.T) {
	body := card(halted("## Acceptance criteria\n- CSV"), "Halted")
	var opened mark.Checkpoint

	require.True(t, mark.NewSeal([]byte("a private\r\nkey")).Open(body, &opened), "line endings are not part of a key")
	assert.True(t, opened.Task.Halted())
	assert.False(t, mark.NewSeal([]byte("another key")).Open(body, &opened))
	assert.False(t, seal.Open(strings.Replace(body, "card 1.", "card 1.A", 1), &opened))
	assert.True(t, mark.Seal{}.Open(body, &opened), "a reader without the key takes it as it stands")
}

func TestAMarkInUsersWordsIsNotTheMark(t *testing.T) {
	text := "```\n<!-- heed:c99 -->\n```"
	body := mark.With(text, "c7", "")

	key, _, found := mark.Read(body)
	assert.True(t, found)
	assert.Equal(t, "c7", key)
	assert.Equal(t, mark.Sum(text), mark.Sum(mark.Visible(body)))
}

func TestTheLongestIssueStillHasACheckpoint(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var issue strings.Builder
	issue.WriteString("## Acceptance criteria\n")
	for issue.Len() < 250_000 {
		fmt.Fprintf(&issue, "- %x %x %x %x\n", dice.Uint64(), dice.Uint64(), dice.Uint64(), dice.Uint64())
	}
	task := halted(issue.String())

	body := card(task, strings.Repeat("x", 30_000))
	assert.LessOrEqual(t, len(body), 65_536)
	var opened mark.Checkpoint
	require.True(t, seal.Open(body, &opened))
	assert.Equal(t, task.Halts(), opened.Task.Halts())
	assert.True(t, assert.ObjectsAreEqual(task.Revision, opened.Task.Refilled(task.Text).Revision), "the issue gives back what was left out")
}

// Cards stay on GitHub for good, so this text must never be updated.
const format1 = "Halted\n\n<!-- heed:card 1.xJBPazIxEMbv76dYHq/xJbt2VXIr/UOPhUoP1VKycazBbrIkoyiy373MSnso9FwYmFx+T37znME272DO2NFJVqIuwswUwr5tKMFcVb0Ce/4gGNwdu5i48OEQvaMMBZfIMq1hoLUux8MstDbDvEAhs2VBfXjrUnxPlAVjOrJ8d9k/c1dhNCqunaOObXBUuOSZkrerMC5unp6hsLV5CwNXTquaJtNST+baNnW1sU09bVylaU31Zj4IXliYJYR97RUSHXz2MYjB153l30r1Cp6pzTDLM7z0+VBCYeeDvF0MnOzaOxZrhRz3yZG4Wv6t+l4h79vWphMMHm/vVREii+l/9FJC9kEiUOlqJnBZL/T8G/73GQAA//8.nXbhMBTEqGoimgoYdj+Ujg -->"

func TestFormat1Opens(t *testing.T) {
	var opened mark.Checkpoint
	require.True(t, seal.Open(format1, &opened))
	assert.Equal(t, protocol.Key{Repo: 7, Number: 42}, opened.Task.Key)
	assert.Equal(t, []protocol.Label{protocol.LabelContradiction, protocol.Label(protocol.InProgress)}, opened.Task.Labels())
	assert.Equal(t, []string{"CSV"}, opened.Task.Definition().Criteria)
	assert.Equal(t, int64(1_800_000_000), opened.Since.Unix())
}
