package sandbox_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

// query asks GraphQL for fields of acme/api.
func (w *world) query(fields string) answer {
	w.t.Helper()
	body, err := json.Marshal(map[string]any{"variables": map[string]any{"name": "api"},
		"query": `query($name: String!) { repository(owner: "acme", name: $name) { it: ` + fields + ` } }`})
	require.NoError(w.t, err)
	return w.do(200, "POST "+w.GraphQLURL()+" "+string(body))
}

func TestClosingReferences(t *testing.T) {
	w := newWorld(t)
	named, linked, inCommit := w.repo.Open("fay", "A", ""), w.repo.Open("fay", "B", ""), w.repo.Open("fay", "C", "")
	w.Repo("other/secret").Open("eve", "Hidden", "")
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Fix", Body: "Fixes: #1, resolves other/secret#1, see #3", Base: "next"})
	pull.Push("bob", "Closes #3", sandbox.Files{"a.go": "a"})
	const closing = `pullRequest(number: 4) { closingIssuesReferences(first: 9) { nodes { number } } }`
	const nodes = "data.repository.it.closingIssuesReferences.nodes"
	assert.Equal(t, "[]", w.query(closing).Get(nodes).Raw, "keywords count only against the default branch")

	pull.Retarget("bob", "main")
	w.heard()
	pull.Link("fay", linked)
	assert.Empty(t, w.heard())
	got := w.query(closing)
	assert.JSONEq(t, `[{"number":1},null,{"number":2}]`, got.Get(nodes).Raw)
	assert.Equal(t, []string{"FORBIDDEN"}, got.list("errors.#.type"))

	pull.Merge("fay")
	for issue, closer := range map[*sandbox.Issue]string{named: "PullRequest", linked: "PullRequest", inCommit: "Commit"} {
		assert.False(t, issue.IsOpen())
		got := w.query(fmt.Sprintf(`issue(number: %d) { timelineItems(last: 1, itemTypes: CLOSED_EVENT) { nodes { ... on ClosedEvent { closer { __typename } } } } }`, issue.Number))
		assert.Equal(t, closer, got.Get("data.repository.it.timelineItems.nodes.0.closer.__typename").Str)
	}
	content, _ := w.repo.File("a.go")
	assert.Equal(t, "a", content)
}

func TestBodyHistory(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "A", "one")
	const edits = `issue(number: 1) { userContentEdits(first: 9) { nodes { diff editedAt editor { login } } } }`
	const nodes = "data.repository.it.userContentEdits.nodes"
	assert.Equal(t, "[]", w.query(edits).Get(nodes).Raw)
	w.clock.Advance(time.Minute)
	issue.Edit("cos[bot]", "two")
	assert.JSONEq(t, `[{"diff":"two","editedAt":"2026-03-02T09:01:00Z","editor":{"login":"cos"}},
		{"diff":"one","editedAt":"2026-03-02T09:00:00Z","editor":{"login":"fay"}}]`, w.query(edits).Get(nodes).Raw)
	assert.Contains(t, w.query(`issue(number: 1) { colour }`).Get("errors.0.message").Str, "colour")
	assert.Equal(t, "NOT_FOUND", w.query(`issue(number: 7) { id }`).Get("errors.0.type").Str)
}

func TestFilesOfAPull(t *testing.T) {
	w := newWorld(t)
	w.repo.Push("fay", "main", "Start", sandbox.Files{"a": "1\n2\n", "b": "b", "c": "c"})
	w.repo.OpenPull("bob", sandbox.Change{Title: "Fix", Files: sandbox.Files{"a": "1\n3\n", "b": sandbox.Deleted, "d": sandbox.MovedFrom("c")}})
	w.repo.Commit("fay", "later", "x")
	assert.JSONEq(t, `[["a","modified",2],["d","renamed",0,"c"],["b","removed",1]]`, w.get("~/pulls/1/files").Get("#.[filename,status,changes,previous_filename]").Raw)
	assert.Equal(t, "diverged", w.get("~/compare/main...change-1").Get("status").Str)
	w.do(403, `POST ~/issues/1/comments {"body":"Commenting on a pull request needs more than read."}`)
}

func TestCheckRunsBelongToACommit(t *testing.T) {
	w := newWorld(t)
	first := w.repo.OpenPull("bob", sandbox.Change{Title: "A", Branch: "work"})
	twin := w.repo.OpenPull("bob", sandbox.Change{Title: "B", Branch: "work", Base: "next"})
	create := func(status int, sha, rest string) answer {
		return w.do(status, `POST ~/check-runs {"name":"gate","head_sha":"`+sha+`",`+rest+`}`)
	}
	failed := create(201, first.Head(), `"conclusion":"failure"`)
	assert.Equal(t, "completed", w.do(200, "PATCH "+failed.Get("url").Str+` {"status":"in_progress"}`).Get("status").Str)
	create(201, first.Head(), `"conclusion":"neutral"`)
	run, _ := twin.Check("gate")
	assert.True(t, run.Passes())
	assert.Equal(t, []string{"neutral"}, w.get("~/commits/work/check-runs").list("check_runs.#.conclusion"))

	create(422, "abc", `"conclusion":"success"`)
	create(422, first.Head(), `"status":"completed"`)
	create(422, first.Head(), `"output":{"title":"t","summary":"`+strings.Repeat("x", 65536)+`"}`)
	first.Push("bob", "More", nil)
	_, checked := twin.Check("gate")
	assert.False(t, checked)

	w.heard()
	group := w.repo.Enqueue("fay", first)[0]
	assert.Equal(t, []string{"push", "merge_group.checks_requested"}, w.heard())
	create(201, group, `"conclusion":"success"`)
	assert.Empty(t, w.get("~/commits/"+group+"/pulls").Array())
}
