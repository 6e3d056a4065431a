package prompt_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/prompt"
	"heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
	"heed/internal/record"
)

const criteria = "## Acceptance criteria\n- Invoices export as CSV"

// claims rules on an example, and checks the sentence that introduces it.
var claims = map[string]func(t *testing.T, r *protocoltest.Repo, example string){
	"This halts the task:": func(t *testing.T, r *protocoltest.Repo, example string) {
		r.Say(42, "mason", example)
		assert.Len(t, r.Task(42).OpenOf(protocol.Contradiction), 1)
	},
	"This lets work go on:": func(t *testing.T, r *protocoltest.Repo, example string) {
		r.Say(42, "mason", example)
		assert.Len(t, r.Task(42).OpenOf(protocol.Direction), 1)
		assert.Empty(t, r.Task(42).Obstacles(protocol.ToWork, r.Surroundings(42)))
	},
	"This ends H1, once the issue asks for PDF:": func(t *testing.T, r *protocoltest.Repo, example string) {
		r.Say(42, "mason", "## Founder Direction\n**Type:** contradiction\n**Summary:** PDF")
		r.Say(42, "atlas", example)
		assert.True(t, r.Task(42).Halted())
		r.Edit(42, "atlas", "Export", strings.ReplaceAll(criteria, "CSV", "PDF"))
		r.Say(42, "atlas", example)
		assert.False(t, r.Task(42).Halted())
	},
	"This answers Q1:": func(t *testing.T, r *protocoltest.Repo, example string) {
		r.Say(42, "mason", "## Decision Request\n**Question:** PDF or CSV?\n**Recommendation:** PDF")
		require.Len(t, r.Task(42).OpenOf(protocol.Question), 1)
		r.Say(42, "ada", example)
		assert.Empty(t, r.Task(42).Open())
	},
	"This keeps the task from APPROVED:": reviewed(protocol.SkepticReview),
	"This lets the CoS approve it:":      reviewed(protocol.Approved),
}

func reviewed(want protocol.State) func(*testing.T, *protocoltest.Repo, string) {
	return func(t *testing.T, r *protocoltest.Repo, example string) {
		r.Say(42, "atlas", "/heed move breakdown\n/heed move skeptic review")
		r.Say(42, "sage", example)
		r.Say(42, "atlas", "/heed move approved")
		assert.Equal(t, want, r.Task(42).State)
	}
}

func TestExamplesDoWhatThePromptsSay(t *testing.T) {
	examples := regexp.MustCompile("(?m)^(.*)\n\n```markdown\n([^`]*)```")
	for _, role := range prompt.Roles() {
		text, err := prompt.For(role)
		require.NoError(t, err)
		found := examples.FindAllStringSubmatch(text, -1)
		require.NotEmpty(t, found, role)
		require.Len(t, found, strings.Count(text, "```")/2)
		for _, example := range found {
			t.Run(role+"/"+example[1], func(t *testing.T) {
				read := record.Parse(example[2])
				require.Len(t, read.Records, 1)
				assert.Empty(t, read.Records[0].Missing)
				r := protocoltest.New()
				r.Approve(42, "Export", criteria)
				require.Contains(t, claims, example[1])
				claims[example[1]](t, r, example[2])
			})
		}
	}
}

func TestPromptsAreShortAndLeaveNothingOut(t *testing.T) {
	var all string
	for _, role := range prompt.Roles() {
		text, err := prompt.For(role)
		require.NoError(t, err)
		assert.Less(t, len(text), 6000, role)
		all += text
	}
	for _, spec := range record.Specs {
		assert.Contains(t, all, "**"+spec.Title+"**", "no role is told of it")
	}
	for _, spec := range protocol.CommandSpecs {
		assert.Contains(t, all, "- `/heed "+spec.Verb)
	}
	builder, _ := prompt.For("Builder")
	assert.NotContains(t, builder, "/heed move")
}

func TestAPassWithConditionsIsNoPass(t *testing.T) {
	r := protocoltest.New()
	r.Approve(42, "Export", criteria)
	reviewed(protocol.SkepticReview)(t, r, "## Skeptic Review\n**Verdict:** pass, provided that criterion 2 is fixed")
}
