package record_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"heed/internal/record"
)

const form = `### Objective

Export invoices.

### Non-negotiable constraints

_No response_

### Success criteria

- [ ] A CSV downloads
  within 2 s
- [x] Priority: shown in a column

### Timeline

Start 1 Feb 2027, done by March 3rd, 2027

### Priority

High

Depends on: #3, acme/api#4
Goal: #1

### Notes

Ask Ada.
`

func TestDefinitionFromAForm(t *testing.T) {
	def := record.ParseDefinition("Export", form)
	def.Text, def.Hash = "", ""
	assert.Equal(t, record.Definition{
		Objective: "Export invoices.", Criteria: []string{"A CSV downloads within 2 s", "Priority: shown in a column"},
		Priority: "high", Due: "2027-03-03", DependsOn: []record.Ref{{Number: 3}, {Repo: "acme/api", Number: 4}}, Goal: &record.Ref{Number: 1},
	}, def)
}

func TestCriteriaTypedByHand(t *testing.T) {
	for body, want := range map[string][]string{
		"Acceptance criteria:\n1. One\n2. Two\n\nThanks!":            {"One", "Two"},
		"**Acceptance Criteria**\r\n* One\r\n\r\n**Other**\r\n* Not": {"One"},
		"## ✅ Definition of done\nOne\nTwo\n## Other\nNot":           {"One", "Two"},
		"Acceptance criteria\n- One":                                 {"One"},
		"Success criteria: it loads":                                 {"it loads"},
		"## Acceptance criteria\n- [ ] TBD\n- [ ]":                   nil,
		"### Success criteria\n\n_No response_":                      nil,
		"<!--\n## Acceptance criteria\n- One\n-->":                   nil,
	} {
		assert.Equal(t, want, record.ParseDefinition("T", body).Criteria, body)
	}
}

func TestCharter(t *testing.T) {
	def := record.ParseDefinition("Goal", "## Outcome\nShip.\n## Authority\n- [x] open PRs\n- [ ] deploy\n## Gates\n- G1: tests pass\n## Sources\nThe call")
	assert.Equal(t, record.Charter{Outcome: "Ship.", Authority: []string{"open PRs"}, Sources: "The call", Gates: []string{"G1: tests pass"}}, def.Charter)
	assert.Equal(t, def.Charter.Gates, def.Criteria)
}

func TestHashFollowsOnlyWhatDefines(t *testing.T) {
	hash := func(old, replacement string) string {
		return record.ParseDefinition("Export", strings.ReplaceAll(form, old, replacement)).Hash
	}
	approved := record.ParseDefinition("Export", form).Hash
	assert.Equal(t, approved, hash("[ ]", "[X]"))
	assert.Equal(t, approved, hash("\n", "  \r\n"))
	assert.Equal(t, approved, hash("Ask Ada.", "Asked.\n\n## Activity\n- Monday"))
	assert.NotEqual(t, approved, hash("2 s", "3 s"))
	assert.NotEqual(t, approved, hash("Ask Ada.", "#### Acceptance criteria\n- Also PDF"))
	assert.NotEqual(t, approved, hash("Ask Ada.", "Depends on: #9"))
	assert.NotEqual(t, approved, record.ParseDefinition("Import", form).Hash)
}
