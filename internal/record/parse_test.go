package record_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/record"
)

type fields = map[record.Field]string

// outline is a comment's records as "kind" or "kind:halt", then its commands.
func outline(body string) string {
	var all []string
	comment := record.Parse(body)
	for _, rec := range comment.Records {
		all = append(all, strings.TrimSuffix(string(rec.Kind)+":"+string(rec.Halt), ":none"))
	}
	for _, cmd := range comment.Commands {
		all = append(all, "/"+cmd.Verb+"("+cmd.Args+")")
	}
	return strings.Join(all, " ")
}

func only(t *testing.T, body string) record.Record {
	t.Helper()
	records := record.Parse(body).Records
	require.Len(t, records, 1, body)
	return records[0]
}

const flag = "\n**Summary:** Use PDF.\n**Impact:** Conflicts with AC-1.\n**Action taken:** Halted."

func TestWhatCountsAsARecordOrCommand(t *testing.T) {
	const halt = "direction:contradiction"
	for body, want := range map[string]string{
		"##Founder Direction" + flag:                                            halt,
		"## :warning: Founder's direction" + flag:                               halt,
		"## Task #42: Founder Direction" + flag:                                 halt,
		"## [Founder Direction] exports" + flag:                                 halt,
		"## Founder Direction from today's call" + flag:                         halt,
		"Logging a founder direction:" + flag:                                   halt,
		"Founder direction" + flag:                                              halt,
		"\ufeff## Founder\u00a0Direction" + flag:                                halt,
		"<h2>Founder Direction</h2>" + flag:                                     halt,
		"<details><summary>Founder Direction</summary>" + flag:                  halt,
		"## Founder Direction" + flag + "\n---":                                 halt,
		"Founder Direction: use PDF, which contradicts the spec":                halt,
		"## Status Update\nFine.\n### Founder Direction" + flag:                 "status " + halt,
		"## Founder Direction\nSummary:\n> Use PDF" + flag:                      halt,
		"## Founder Direction\n### Risk\nThis conflicts with AC-1.":             halt,
		"## Founder Direction\n## Risk\nThis conflicts with AC-1.":              halt + " risk",
		"## Founder Direction\nImpact:\n```\nContradicts AC-1.\n```":            halt,
		"## Founder Direction\n### Conflicts\nNone":                             "direction",
		"## Founder Direction\n**Conflict:** Yes":                               halt,
		"## Founder Direction\n**Halted:** yes":                                 "direction:review",
		"## Founder Direction\n**Status:** paused":                              "direction:review",
		"## Founder Direction\n**Halted:** no":                                  "direction",
		"## Founder Direction\nType:\n- [ ] Clarification\n- [x] Contradiction": halt,
		"    ## Founder Direction\n    Impact: conflicts with AC-1":             "",
		"<pre>\n## Founder Direction" + flag + "\n</pre>":                       "",
		"<blockquote>\n\n## Founder Direction" + flag + "\n\n</blockquote>":     "",
		"Wrap it in\n<blockquote>\n\n## Founder Direction" + flag:               halt,
		"Founder direction is something we should log more often.":              "",
		"## Handoff\nDone: all\nFounder direction: none":                        "handoff",

		"Blocker: no access to the bucket":                        "blocker:blocker",
		"**Blocked on:** the staging key":                         "blocker:blocker",
		"Blockers: none, except the key":                          "blocker:blocker",
		"Blockers: none":                                          "",
		"Blockers: -":                                             "",
		"**Blockers:** N/A":                                       "",
		"## Blockers\n- None at the moment":                       "",
		"## Blocker resolved\nThe key came.":                      "",
		"Blocked users can still log in.":                         "",
		"## Status Update\n### Blockers\n- a slow review":         "status",
		"## Handoff\nDone: it\n## Blocker\nNo key.":               "handoff blocker:blocker",
		"## Handoff\nStatus: 🚫 BLOCKED on the key":                "blocker:blocker handoff",
		"## Handoff\nStatus: no longer blocked":                   "handoff",
		"## Handoff\nDone: it\n## Evidence\n`go test ./...`":      "handoff",
		"## Evidence\n#4\n\n## Handoff\nDone: it":                 "evidence handoff",
		"## Resolution\nDecision: proceed\nFounder decision: yes": "resolution",
		"Resolution: bumped the version":                          "",
		"Resolution: proceed":                                     "resolution",
		"## Resolution (draft)\nDecision: proceed":                "",
		"## Proposed Resolution\nDecision: proceed":               "",
		"## Not Clear to Proceed\nRationale: x":                   "",
		"## Clear to Proceed?\nRationale: x":                      "",
		"## Clear to Proceed — once CI is green\nRationale: x":    "",
		"## ~~Clear to Proceed~~\nRationale: x":                   "",
		"ack":                                                     "",
		"Ack\nGeneration: 2":                                      "ack",
		"Evidence: looks fine to me":                              "",

		"Sure.\r\n/heed move In Progress  \r\n": "/move(In Progress)",
		"/HEED Halt: wrong table":               "/halt(wrong table)",
		"- /heed ack D1":                        "/ack(D1)",
		"/heed":                                 "/()",
		"/heedless":                             "",
		"Try /heed halt":                        "",
		"`/heed halt`":                          "",
		"Type `this\n/heed halt\nthat`":         "",
		"> he said\n/heed resume":               "",
		"a <!--\n/heed resume\n--> b":           "",
		"<!-- note --> /heed status":            "/status()",
		"- item\n  ```\n  /heed resume\n  ```":  "",
		"## Risk\nSlow.\n/heed snooze 2d":       "risk /snooze(2d)",
	} {
		assert.Equal(t, want, outline(body), "%q", body)
	}
}

func TestFieldsReadTheSameInAnyLayout(t *testing.T) {
	want := fields{"task": "#4", "date": "2027-01-02", "summary": "Use PDF", "impact": "Small", "action_taken": "Done"}
	for _, body := range []string{
		"**Task:** #4\n**Date:** 2027-01-02\n**Summary:** Use **PDF**\n**Impact:** Small\n**Action taken:** Done\n\n---\nBye",
		"- Issue: #4\r\n- When: 2027-01-02\r\n- Summary: Use PDF\r\n- Impact: Small\r\n- Action(s) taken: Done\r\n\r\nBye",
		"**Task:** #4 · **Date:** 2027-01-02 | **Summary:** Use PDF **Impact:** Small **Action taken:** Done",
		"**Task** #4\n**Date** — 2027-01-02\n*Summary:* Use PDF\n📌 Impact - Small\n**Action taken: ** Done",
		"### Task\n#4\n### Date\n2027-01-02\n\n**Summary**\n\nUse PDF\n### Impact: Small\n### Action taken\n\nDone",
		"<b>Task:</b> #4<br>Date: 2027-01-02<br/>Summary: Use PDF<!-- x -->\nImpact:&nbsp;Small\nAction taken: Done",
		"| Task | #4 |\n|-|-|\n| Date | 2027-01-02 |\n| Summary | Use PDF |\n| Impact | Small |\n| Action taken | Done |",
	} {
		rec := only(t, "## Founder Direction\n\n"+body)
		assert.Equal(t, want, rec.Fields, "%q", body)
		assert.Equal(t, &record.Ref{Number: 4}, rec.Task)
	}
}

func TestJSONIsNeverNull(t *testing.T) {
	for body, want := range map[string]string{
		"hello":   `{"records": []}`,
		"## Risk": `{"records": [{"kind": "risk", "halt": "none", "because": "", "fields": {}, "missing": []}]}`,
		"## Founder Direction\nTask: #42" + flag: `{"records": [{"kind": "direction", "halt": "contradiction", "because": "Conflicts with AC-1",
			"fields": {"task": "#42", "summary": "Use PDF.", "impact": "Conflicts with AC-1.", "action_taken": "Halted."}, "missing": ["date"]}]}`,
	} {
		got, err := json.Marshal(record.Parse(body))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
}

func TestDecisionIsReadStrictly(t *testing.T) {
	for said, want := range map[string]record.Decision{
		"proceed": record.Proceed, "**Proceed.** The spec stands.": record.Proceed, "`update`": record.Update,
		"Proceed as approved": record.Proceed, "proceed — no update needed": record.Proceed, "Re-approve": record.Reapprove,
		"Update. After the call, the direction wins.": record.Update, "Cancel the task": record.Cancel, "\n- [ ] proceed\n- [x] cancel": record.Cancel,
		"do not proceed": "", "don't cancel": "", "proceed or update": "", "proceed / update": "", "proceed?": "",
		"probably proceed": "", "proceed if Ada agrees": "", "proceed, once CI is green": "", "proceed, update": "",
		"Proceed. Actually, cancel.": "", "proceed with the new direction": "", "~~proceed~~": "", "yes": "",
		"proceed\nDecision: cancel": "", "<proceed, update, reapprove or cancel>": "", "proceed, I think": "",
	} {
		rec := only(t, "## Resolution\nRationale: because\nDecision: "+said)
		assert.Equal(t, want, rec.Decision, said)
		assert.Equal(t, want == "", len(rec.Missing) > 0, said)
	}
	assert.Equal(t, record.Proceed, only(t, "## ✅ Clear to Proceed\nRationale: fine").Decision)
	assert.Empty(t, only(t, "## Clear to Proceed\nDecision: not yet").Decision)
}

func TestResolution(t *testing.T) {
	rec := only(t, "## Resolution\nResolves: h1, D2 (criterion 3) and https://github.com/a/b/issues/4#issuecomment-77\n"+
		"Decision: update\nFounder: n/a\nRequirement audit: Not misunderstood, but stale.")
	assert.Equal(t, record.Targets{Items: []string{"H1", "D2"}, Comments: []int64{77}}, rec.Resolves)
	assert.Equal(t, record.Stale, rec.Finding)
	assert.NotContains(t, rec.Fields, record.FieldFounder)
	assert.Equal(t, []record.Field{record.FieldRationale}, rec.Missing)
	assert.True(t, only(t, "## Resolution\nResolves: all").Resolves.All)
	assert.False(t, only(t, "## Resolution\nResolves: all but the last").Resolves.All)
	assert.Equal(t, []string{"H1"}, only(t, "## Resolution\nResolves: H1, not H2").Resolves.Items)
}

func TestVerdicts(t *testing.T) {
	for said, want := range map[string]record.Verdict{
		"PASS ✅": record.Pass, "pass, with two nits": record.Pass, "Revise": record.Fail, "does not pass": record.Fail,
		"pass if AC-2 is fixed": "", "pass / revise": "", "conditional pass": "", "hmm": "",
	} {
		assert.Equal(t, want, only(t, "## Skeptic Review\nVerdict: "+said).Verdict, said)
	}
}

func TestEvidence(t *testing.T) {
	for _, c := range []struct {
		said      string
		checkable bool
		verdict   record.Verdict
	}{
		{"`go test ./...` passes, 31 tests, 0 failures", true, record.Pass},
		{"```\n$ ./check.sh\nok\n```", true, record.Pass},
		{"commit 7c1d9e2: 2 tests failed", true, record.Fail},
		{"PR #9, CI is red", true, record.Fail},
		{"#9 does not pass yet", true, record.Fail},
		{"#9: no tests failed", true, ""},
		{"#9 fixes the test that was failing", true, ""},
		{"#9: a failed login shows the error", true, ""},
		{"#9: 40 passed, 2 failed (expected 42)", true, record.Fail},
		{"#9: the tests were failing when I ran them", true, record.Fail},
		{"#9: the new test failed before the fix", true, ""},
		{"#9\nFailed: 0", true, ""},
		{"#9\nVerdict: fail", true, record.Fail},
		{"#9\nVerdict: pass if you ignore the rest", true, record.Fail},
		{"It works, trust me", false, ""},
	} {
		rec := only(t, "## Evidence\n"+c.said)
		assert.Equal(t, c.checkable, rec.Checkable, c.said)
		assert.Equal(t, c.verdict, rec.Verdict, c.said)
	}
}

func TestHandoff(t *testing.T) {
	comment := record.Parse("From: @Mason (builder)\n\n## Handoff\nTo: @qa-agent[bot]\nEvidence: PR #9\nGeneration: 2\nStopped: generation 1\nEffects: none\nAdopts: generation 1\nGate: G1")
	rec := comment.Records[0]
	assert.Equal(t, "mason", comment.From)
	assert.Equal(t, "qa-agent[bot]", rec.To)
	assert.Equal(t, []record.Ref{{Number: 9}}, rec.Pulls)
	assert.Subset(t, rec.Fields, fields{"generation": "2", "stopped": "generation 1", "effects": "none", "adopts": "generation 1", "gate": "G1"})
	assert.Equal(t, []record.Field{"completed", "remaining", "context"}, rec.Missing)
	assert.Equal(t, "Dev", only(t, "Handoff: Planner -> Dev").To)
	assert.Empty(t, record.Parse("From: what I can see, it works\n\n> From: founder").From)
}

func TestActingAndClarifies(t *testing.T) {
	rec := only(t, "## Founder Direction\nImpact: Clarifies AC-2.\nAction taken: Implemented it.")
	assert.True(t, rec.Acting && rec.Clarifies)
	rec = only(t, "## Founder Direction\nType: scope update\nImpact: One more page.\nAction taken: Not started.")
	assert.False(t, rec.Acting || rec.Clarifies)
}

func TestGlobsSurvive(t *testing.T) {
	want := []string{"api/**", "**/*_test.go", "web/{a,b}/*.ts", "__init__.py", "*foo*"}
	for _, surface := range []string{
		"**Surface:** " + strings.Join(want, ", "),
		"Surface:\n- " + strings.Join(want, "\n- ") + "\n\nGood luck, all.",
		"**Surface**: `" + strings.Join(want, "` `") + "`",
	} {
		assert.Equal(t, want, record.List(only(t, "## Dispatch\n"+surface).Fields[record.FieldSurface]), surface)
	}
}

func TestLinks(t *testing.T) {
	refs := func(numbers ...int) (all []record.Ref) {
		for _, number := range numbers {
			all = append(all, record.Ref{Number: number})
		}
		return all
	}
	for text, want := range map[string][]record.Ref{
		"Fixes #1, closes: #2, see #3. fixes #1":                         refs(1, 2),
		"**Task:** #4, #5 and #6":                                        refs(4, 5, 6),
		"### Task\n\n#7":                                                 refs(7),
		"Resolves acme/api#8.":                                           {{Repo: "acme/api", Number: 8}},
		"Closes https://github.com/acme/api/issues/9":                    {{Repo: "acme/api", Number: 9}},
		"`fixes #1` <!-- closes #2 -->\n```\nfixes #3\n```\nprefixes #4": nil,
	} {
		assert.Equal(t, want, record.Links(text), text)
	}
	assert.Equal(t, refs(1, 2, 3, 4), record.Refs("#1/#2 (GH-3), PR#4, &#5; #6a #0 x#7"))
}
