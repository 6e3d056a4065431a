package record_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"heed/internal/record"
)

const (
	largest   = 262_144
	direction = "## Founder Direction\n\n**Task:** #42\n**Date:** 2027-01-02" + flag + "\n"
	chatter   = "Thanks, that works for me. I see little risk in it, and the evidence in #12 is good.\n\nI'll post the status once CI is green."
	logLine   = "2027-01-02T10:00:00Z INFO worker=3 job finished in 12ms status=ok\n"
)

// filled repeats a piece up to the largest size that GitHub sends.
func filled(before, piece, after string) string {
	return before + strings.Repeat(piece, (largest-len(before)-len(after))/len(piece)) + after
}

func TestHonestSizeIsRead(t *testing.T) {
	for name, body := range map[string]string{
		"fenced log":         filled("```\n", logLine, "```\n"+direction),
		"bare log":           filled("", logLine, "\n"+direction),
		"log in the record":  filled(direction+"\n", logLine, ""),
		"log before a flag":  filled("## Founder Direction\n\n", logLine, flag),
		"table":              filled("| a | b | c |\n|-|-|-|\n", "| test_export | 12 ms | ok |\n", "\n"+direction),
		"list":               filled("", "- checked one more file\n", "\n"+direction),
		"quoted mail":        filled("", "> > > what was said earlier\n", "\n"+direction),
		"one very long line": filled("", "[a](*b_ ", "\n\n"+direction),
	} {
		assert.Empty(t, record.Parse(body).Unreadable, name)
		assert.Equal(t, "direction:contradiction", outline(body), name)
	}
}

func TestPastALimitADirectionHaltsForReview(t *testing.T) {
	for _, excess := range []string{
		strings.Repeat("- ", 100) + "x\n", strings.Repeat("\n", 30_000), strings.Repeat("x", largest),
		strings.Repeat("## Milestone\n", 101), strings.Repeat("/heed status\n", 101),
	} {
		assert.NotEmpty(t, record.Parse(excess+"\n/heed resume").Unreadable)
		assert.Empty(t, outline(excess+"\n/heed resume"))
		assert.Equal(t, "direction:review", outline(excess+"\n"+direction))
	}
	def := record.ParseDefinition("T", strings.Repeat("- ", 100)+"x")
	assert.NotEmpty(t, def.Unreadable)
	assert.NotEqual(t, def.Hash, record.ParseDefinition("T", strings.Repeat("- ", 100)+"y").Hash)
}

func TestChatterIsEveryday(t *testing.T) {
	for _, body := range []string{
		chatter, "LGTM 👍", "", "Status looks fine to me.", "From what I can see, it works.", "That is the right direction, and no blocker.",
		"- fixed the **typo**\n- ran `go test ./...`\n\nSee https://example.com/a?b=1&c=2", "Evidence suggests the cache is cold.",
	} {
		assert.True(t, record.Everyday(body), body)
	}
}

func requireEverydayHolds(t require.TestingT, body string) {
	if comment := record.Parse(body); record.Everyday(body) {
		require.Equal(t, record.Comment{Records: []record.Record{}}, comment, "%q", body)
	}
}

func TestEverydayMeansThatParseFindsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			requireEverydayHolds(t, markdown(10).Draw(t, "body"))
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, s := range append(samples(f, "shapes.jsonl"), samples(f, "directions.jsonl")[:40]...) {
		f.Add(s.Body)
	}
	for _, seed := range []string{form, chatter, "From: ada", "- [x] Risk: a", "a direction\nImpact\n\nSummary", "| From | a |", "\xff\xff [x]", "/heed halt", "## Resolution\nDecision: proceed\nResolves: H1", "## Dispatch\n**Surface:** a/**"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		requireEverydayHolds(t, body)
		for _, rec := range record.Parse(body).Records {
			require.NotNil(t, rec.Fields)
			require.NotNil(t, rec.Missing)
			require.Equal(t, rec.Halt == record.HaltNone, rec.Because == "")
		}
		require.NotEmpty(t, record.ParseDefinition("title", body).Hash)
		require.NotContains(t, record.List(body), "")
		require.NotContains(t, record.Links(body), record.Ref{})
		if composed, err := record.Compose(record.Risk, fields{record.FieldSummary: body}); err == nil {
			require.Equal(t, "risk", outline(composed))
		}
	})
}

func BenchmarkEveryday(b *testing.B) {
	for b.Loop() {
		record.Everyday(chatter)
	}
}

func BenchmarkParseDirection(b *testing.B) {
	for b.Loop() {
		record.Parse(direction)
	}
}

// BenchmarkWorstCase reads the largest inputs of the shapes that are slowest. Each must stay under 100 ms.
func BenchmarkWorstCase(b *testing.B) {
	for name, piece := range map[string]string{
		"links": "[a](", "emphasis": "*a_ ", "nested lists": "- ", "quotes": ">", "backticks": "`a``b```", "comments": "a<!--", "tags": "<b ", "breaks": "a<br>",
		"items": "- a\n- b c d e f g h i j k\n", "deep items": "- - - - - - - - - - - - - - - a\n", "log": logLine, "cells": "|a", "rows": "|task|date|impact|\n|-|-|-|\n|a|b|c|\n\n",
		"nested titles": "Founder direction: not no AC-1 spec if\n", "labels": "Impact: abc: de\n", "titles": "Handoff guide x\n", "buried": "a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a direction\n",
		"negations": "not no AC-1 conflict ", "sentences": "a. ", "stops": "stop until not wait ", "refs": "PR #1 ", "colons": ":a", "spaces": " ", "quotations": "\"a ",
	} {
		for _, title := range []string{"Founder Direction", "Handoff", "Evidence", "Acceptance criteria"} {
			body := filled("## "+title+"\n", piece, "x")
			b.Run(name+"/"+title, func(b *testing.B) {
				for b.Loop() {
					if title == "Acceptance criteria" {
						record.ParseDefinition(title, body)
					} else {
						record.Parse(body)
					}
				}
			})
		}
	}
}
