package render_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/render"
	"heed/internal/view"
)

// declared finds names in the rules' source, so that a new one fails here until it has words.
func declared(t *testing.T, files, pattern string) (names []string) {
	paths, err := filepath.Glob("../protocol/" + files)
	require.NoError(t, err)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1) {
			names = append(names, match[1])
		}
	}
	require.NotEmpty(t, names)
	return names
}

func TestEveryObstacleSaysWhyAndWhoEndsIt(t *testing.T) {
	th := busy()
	for _, kind := range declared(t, "*obstacle*.go", `ObstacleKind = "(\w+)"`) {
		t.Run(kind, func(t *testing.T) {
			o := protocol.Obstacle{Kind: protocol.ObstacleKind(kind), Owner: protocol.CoS, Item: "H1", Peer: th.task.Key, Fields: []record.Field{record.FieldFounder}, Detail: "detail"}
			shown := view.ObstacleOf(o, th.task, th.Context)
			assert.Regexp(t, `^[A-Z“].* .*\.$`, shown.Why.String())
			assert.NotEmpty(t, shown.Action.Who)
			assert.NotEmpty(t, shown.Action.Do)
			refusal := protocol.Entry{By: th.task.Builder, Outcome: protocol.Refused{Attempt: "move", To: protocol.Done, Obstacles: []protocol.Obstacle{o}}}
			requireInert(t, render.Receipt(view.ReceiptOf(protocol.Receipt{Entries: []protocol.Entry{refusal}}, th.task, th.Context)))
		})
	}
}

func TestEveryToldOutcomeHasWords(t *testing.T) {
	var told []string
	for name, story := range stories {
		th := story()
		for _, receipt := range th.receipts {
			assert.Len(t, view.ReceiptOf(receipt, th.task, th.Context).Notices, len(receipt.Entries), name)
			for _, entry := range receipt.Entries {
				told = append(told, entry.Name())
			}
		}
	}
	for _, name := range []string{
		"answered", "audited", "backed_off", "cleared", "close_overturned", "completed", "escalated", "handed_off",
		"incomplete", "pushed", "raised", "refused", "relayed", "revised", "secret_pasted", "switched", "waiting_changed",
	} {
		assert.True(t, slices.Contains(told, name), "no story tells %s", name)
	}
}

// An agent that knows only the card can take a task all the way.
func TestPastingWhatTheCardSaysFinishesATask(t *testing.T) {
	answers := strings.NewReplacer("NAME", "mason", "<pass or revise>", "pass", "<pass or fail>", "pass", "<proceed, update, reapprove or cancel>", "proceed")
	blank := regexp.MustCompile(`<.*>`)
	th := invoices().post("mason", direction("contradiction", "Use PDF.")).post("mason", direction("scope update", "Add VAT.")).post("mason", question).post("mason", blocker)
	for range 20 {
		next := th.view().Next
		if len(next) == 0 {
			break
		}
		login := "quinn"
		if who := next[0].Who[0]; who.Kind == view.Mention {
			login = who.Text
		}
		th.post(login, blank.ReplaceAllString(answers.Replace(next[0].Paste), "https://github.com/acme/shop/pull/7"))
	}
	assert.Equal(t, protocol.Done, th.task.State, th.transcript.String())
	assert.False(t, slices.ContainsFunc(th.entries, func(e protocol.Entry) bool { return e.Name() == "refused" }), th.transcript.String())
}
