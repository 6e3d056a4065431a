package record_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"heed/internal/record"
)

// markdown draws text from the pieces that mean something to Markdown or to Heed.
func markdown(most int) *rapid.Generator[string] {
	pieces := strings.Split("\n¦\n¦\n\n¦\r\n¦ ¦ ¦    ¦\t¦## ¦#¦**¦*¦_¦`¦```¦~~~¦> ¦- ¦1. ¦[x] ¦---¦===¦|¦|-|-|¦:¦: ¦ - ¦<!--¦-->¦<b>¦<br>¦<pre>¦&amp;¦\\¦(¦)¦✅¦•¦:x:¦é¦."+
		"¦Founder Direction¦founder¦direction¦Handoff¦Blocker¦Blocked¦Status¦risk¦Evidence¦Resolution¦Clear to Proceed¦New¦Ack¦/heed halt¦From¦From: ada¦from agent"+
		"¦Task: #1¦Summary: a¦Impact¦Impact: b¦Action taken: c¦Decision: proceed¦Done: d¦none¦the¦is¦for¦word¦api/**", "¦")
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most).Draw(t, "pieces"), "")
	})
}

func TestComposeKeepsAnyValue(t *testing.T) {
	readable := fields{"task": "#4", "date": "2027-01-02", "verdict": "pass", "decision": "update", "generation": "2", "from": "mason"}
	rapid.Check(t, func(t *rapid.T) {
		spec, values := rapid.SampledFrom(record.Specs).Draw(t, "spec"), fields{}
		for _, field := range spec.Fields {
			if values[field.Field] = readable[field.Field]; values[field.Field] == "" {
				values[field.Field] = strings.TrimSpace(strings.ReplaceAll(markdown(8).Draw(t, "start")+"some words"+markdown(8).Draw(t, "end"), "\r\n", "\n"))
				// A value wholly in angle brackets is a placeholder.
				values[field.Field] = strings.TrimRight(values[field.Field], "> \t\n`*_")
			}
		}
		delete(values, record.FieldStatus)
		body, err := record.Compose(spec.Kind, values)
		require.NoError(t, err)
		comment := record.Parse(body)
		require.Len(t, comment.Records, 1, body)
		require.Equal(t, values, comment.Records[0].Fields, body)
		require.Empty(t, comment.Records[0].Missing)
		require.Empty(t, comment.Commands)
		require.Equal(t, "mason", comment.From)
	})
}

func TestComposeNamesWhatIsWrong(t *testing.T) {
	for want, values := range map[string]fields{
		"Resolution needs Rationale: why":                                              {"decision": "proceed"},
		`Resolution needs Decision: proceed, update, reapprove or cancel, not "maybe"`: {"decision": "maybe", "rationale": "x"},
		`Resolution needs Rationale: why, not "TBD"`:                                   {"decision": "cancel", "rationale": "TBD"},
		"Resolution has no field Impact":                                               {"impact": "x"},
	} {
		_, err := record.Compose(record.Resolution, values)
		assert.EqualError(t, err, want)
	}
}

func TestAComposedFlagHaltsHoweverItIsWritten(t *testing.T) {
	for _, impact := range []string{"Conflicts with AC-1.", "Slower.\n\nConflicts with AC-1.", "Takes <1 s, but conflicts with AC-1."} {
		body, err := record.Compose(record.Direction, fields{"task": "#4", "date": "today", "summary": "PDF", "impact": impact, "action_taken": "Told you"})
		require.NoError(t, err)
		assert.Equal(t, "direction:contradiction", outline(body), body)
	}
}

func TestAnUnfilledTemplateLacksEveryRequiredField(t *testing.T) {
	for _, spec := range record.Specs {
		rec := only(t, record.Template(spec.Kind, nil))
		assert.Equal(t, spec.Kind, rec.Kind)
		assert.Empty(t, rec.Fields, spec.Kind)
		assert.Equal(t, spec.Kind == record.Blocker, rec.Halt != record.HaltNone, spec.Kind)
		assert.False(t, rec.Checkable || rec.Verdict != "", spec.Kind)
		for _, field := range spec.Fields {
			assert.Equal(t, field.Required, slices.Contains(rec.Missing, field.Field), field.Field)
		}
	}
	assert.Contains(t, record.Template(record.Direction, fields{"task": "#4"}), "**Task:** #4\n**Date:** <")
	assert.Contains(t, record.Template(record.Direction, nil), "**Type:** <clarification, scope update or contradiction>")
}
