package render_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/render"
	"heed/internal/view"
)

func TestWhoIsCalledForAHalt(t *testing.T) {
	for name, tc := range map[string]struct {
		roles    protocol.Roles
		managers []string
		want     string
	}{
		"a bot and a team":  {protocol.Roles{CoS: []string{"cos-agent[bot]", "acme/leads"}}, []string{"ada"}, "→ @cos-agent[bot], @acme/leads (CoS):"},
		"no configuration":  {protocol.Roles{}, []string{"ada", "grace"}, "→ @ada, @grace (CoS):"},
		"only a founder":    {protocol.Roles{Founders: []string{"ada"}}, nil, "→ @ada (CoS):"},
		"nobody is at hand": {protocol.Roles{}, nil, "→ the CoS:"},
	} {
		t.Run(name, func(t *testing.T) {
			th := invoices()
			th.Policy.Roles, th.Managers = tc.roles, tc.managers
			assert.Contains(t, th.post("mason", direction("contradiction", "Use PDF.")).said[0], tc.want)
		})
	}
}

func TestAnOverrideIsNeverHandedOut(t *testing.T) {
	th := invoices().started().post("ada", direction("contradiction", "Use PDF.")).post("ada", resolution("H1", "proceed"))
	refusal := view.ReceiptOf(th.receipts[len(th.receipts)-1], th.task, th.Context).Notices[0]
	assert.Contains(t, refusal.Lines[0].String(), "From: founder")
	assert.NotContains(t, refusal.Next[0].Paste, "From:")
}

func TestTheCardCarriesWhatTheHourlyLimitHeldBack(t *testing.T) {
	th := invoices().started()
	for _, verb := range strings.Fields("a b c d e f g h i j last") {
		th.post("atlas", "/heed x"+verb)
		th.now = th.now.Add(time.Second - 7*time.Minute)
	}
	require.Len(t, th.said, 10)
	card := render.Card(th.view())
	assert.Contains(t, card, "“xlast” is not a command")
	requireInert(t, card)
}

func TestTheCardIgnoresEverydayComments(t *testing.T) {
	th := invoices().started()
	before := render.Card(th.view())
	th.post("mason", "Still on it.").post("ada", "Nice.").push("9fceb02").wait(time.Hour)
	assert.Equal(t, before, render.Card(th.view()))
}

func TestOnlyAnUrgentNewTaskNotifies(t *testing.T) {
	for priority, want := range map[string]string{"urgent": "urgent_task", "high": ""} {
		th := newThread(42, "Checkout is down", strings.Replace(issueBody, "high", priority, 1)).post("mason", "/heed move proposed")
		n, _ := view.NotificationOf(th.entries[0], th.task, th.Context)
		assert.Equal(t, want, n.Kind)
	}
}

// The CLI renders what the API sends.
func TestViewsSurviveJSON(t *testing.T) {
	type views struct {
		Task   view.Task
		Digest view.Digest
	}
	sent := views{busy().view(), view.DigestOf(day())}
	data, err := json.Marshal(sent)
	require.NoError(t, err)
	var got views
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Equal(t, render.Card(sent.Task), render.Card(got.Task))
	assert.Equal(t, render.Digest(sent.Digest), render.Digest(got.Digest))
	assert.True(t, got.Digest.NeedsCoS())
}
