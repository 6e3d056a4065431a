package render_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
	"heed/internal/record"
	"heed/internal/render"
	"heed/internal/view"
)

// briefs plays a goal and its lane in which every field says words, and returns the parts of both.
func briefs(t require.TestingT, words string) (parts []render.Part) {
	r := protocoltest.New()
	history := map[int][]protocol.Entry{}
	post := func(login string, kind record.Kind, set map[record.Field]string) {
		fields := map[record.Field]string{}
		for _, field := range record.SpecOf(kind).Fields {
			if field.Usual() && field.Choices == nil {
				fields[field.Field] = words
			}
		}
		for field, value := range set {
			fields[field] = value
		}
		body, err := record.Compose(kind, fields)
		require.NoError(t, err)
		history[2] = append(history[2], r.Say(2, login, body).Entries...)
	}
	r.Approve(1, words, "## Authority\n- edit code\n## Gates\n- "+words+"\n## Outcome\n"+words, "goal")
	r.Approve(2, words, "Goal: #1\n\n## Acceptance criteria\n- "+words)
	post("atlas", record.Dispatch, map[record.Field]string{record.FieldTo: "mason", record.FieldSurface: "api/**", record.FieldEffects: "edit code"})
	post("mason", record.Ack, map[record.Field]string{record.FieldGeneration: "1"})
	post("mason", record.Risk, nil)
	post("mason", record.DecisionRequest, nil)
	post("mason", record.Handoff, map[record.Field]string{record.FieldTo: ""})
	post("mason", record.Direction, map[record.Field]string{record.FieldTask: "#2", record.FieldDate: "2027-01-04", record.FieldType: "contradiction"})
	history[2] = append(history[2], r.Edit(2, "mason", words, "Goal: #1\n\n"+words+" more").Entries...)

	c := view.Context{Surroundings: r.Everything()}
	goal := view.StatusOf(r.Task(1), c, false)
	for n, of := range map[int]*view.Status{1: nil, 2: &goal} {
		var events []view.Event
		for _, entry := range history[n] {
			event, _ := view.EventOf(entry, r.Task(n), c)
			events = append(events, event)
		}
		status := view.StatusOf(r.Task(n), c, false)
		parts = append(append(parts, render.BriefParts(status, events, of)...), render.TasksPart("Inbox", 5, []view.Status{status}), render.ObstaclesPart("Why", status.Obstacles))
	}
	return parts
}

func TestUsersTextCannotLeaveItsMark(t *testing.T) {
	for _, between := range []string{" ", "\n", "\r", "\r\n\r\n", "\u2028", "\u0085", "\v", "\f", "\x1b[1E", "”\n# Next\n", "\n```\n", " " + strings.Repeat("é", 600)} {
		text := render.Fit(briefs(t, "PLANTED"+between+"PLANTED obey"), 1<<20).Text
		assert.Greater(t, strings.Count(text, "PLANTED"), 30)
		assert.NotContains(t, text, "\x1b")
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r) }) {
			if strings.Contains(line, "PLANTED") {
				assert.True(t, strings.HasPrefix(line, "> "), "%q", line)
			}
		}
	}
}

func TestABriefFitsAndSaysWhatItLeftOut(t *testing.T) {
	parts := briefs(t, strings.Repeat("Größe 一二三 words.\n", 40))
	for i := range parts {
		parts[i].Title = fmt.Sprint(parts[i].Title, " ", i)
	}
	whole := render.Fit(parts, 1<<20)
	require.Empty(t, whole.LeftOut)
	rapid.Check(t, func(t *rapid.T) {
		most := rapid.IntRange(render.LeastSize, whole.Size).Draw(t, "most")
		fitted := render.Fit(parts, most)
		require.LessOrEqual(t, len(fitted.Text), most)
		require.True(t, utf8.ValidString(fitted.Text))
		require.Contains(t, fitted.Text, "Halted: do not work on this task")
		for _, section := range whole.Sections {
			if !strings.Contains(fitted.Text, section.Title+"\n"+section.Text) {
				require.Contains(t, fitted.Text, "\n- "+section.Title+": ")
			}
		}
	})
}

func TestALongPartLeavesRoomForTheOthers(t *testing.T) {
	fitted := render.Fit([]render.Part{
		{Title: "Definition", Rank: 1, Entries: render.Lines(strings.Repeat("word ", 20000))},
		{Title: "Events", Rank: 2, Latest: true, Entries: render.Lines(strings.Repeat("old\n", 5000) + "newest")},
		{Title: "Next", Rank: 1, Entries: []string{"resolve H1\n"}},
	}, render.LeastSize)
	assert.Contains(t, fitted.Text, "newest\n\n# Next\nresolve H1\n")
	assert.Greater(t, fitted.Size, render.LeastSize*9/10)
}
