package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/e2e"
	"heed/internal/record"
	"heed/internal/store/storetest"
)

// crew is a team that works through heed's commands, in a clone of its repository.
type crew struct {
	team
	server *e2e.Process
	clone  string
}

func newCrew(t *testing.T) crew {
	w := crew{team: newTeam(t, storetest.Options(t)), clone: t.TempDir()}
	w.server = w.Start()
	w.await(soon, "the repository is watched", func() bool { return strings.Contains(w.server.Log(), `"watching"`) })
	return w
}

func (w crew) env(login string) map[string]string {
	return map[string]string{"HEED_URL": w.server.URL, "GITHUB_WEB_URL": w.GitHub.URL(), "GH_REPO": "acme/api", "GH_TOKEN": w.GitHub.Token(login)}
}

func (w crew) command(env map[string]string, args ...string) *exec.Cmd {
	cmd := exec.Command(w.Binary(), args...)
	cmd.Dir = w.clone
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (w crew) connect(env map[string]string) *sdk.ClientSession {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(w.t.Context(), &sdk.CommandTransport{Command: w.command(env, "mcp")}, nil)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { assert.NoError(w.t, session.Close(), "it ends cleanly with its input") })
	return session
}

func (w crew) awaitDone() {
	issue := w.repo.Issue(1)
	w.await(soon, "the task is closed as DONE", func() bool { return !issue.IsOpen() && slices.Equal(issue.Labels(), []string{"state:done"}) })
}

var mcpSpeakers = map[string]string{"cos": "fay", "builder": "bob", "skeptic": "sam"}

// mcpStep is a call and what it must give. One that waits is ended by the next.
type mcpStep struct {
	Who, Tool, Says string
	Args, Want      map[string]any
	Fails, Waits    bool
}

func (step mcpStep) play(t *testing.T, session *sdk.ClientSession) {
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: step.Tool, Arguments: step.Args})
	if !assert.NoError(t, err, step.Tool) {
		return
	}
	text := result.Content[0].(*sdk.TextContent).Text
	assert.Equal(t, step.Fails, result.IsError, "%s:\n%s", step.Tool, text)
	assert.Contains(t, text, step.Says, step.Tool)
	if step.Want != nil {
		assert.Subset(t, result.StructuredContent, step.Want, step.Tool)
	}
}

func TestMCPTakesATaskToDone(t *testing.T) {
	t.Parallel()
	w := newCrew(t)
	sessions := map[string]*sdk.ClientSession{}
	for who, login := range mcpSpeakers {
		sessions[who] = w.connect(w.env(login))
	}
	var story []mcpStep
	text, err := os.ReadFile("testdata/mcp-story.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &story))
	var waiting sync.WaitGroup
	for _, step := range story {
		if step.Waits {
			waiting.Go(func() { step.play(t, sessions[step.Who]) })
			continue
		}
		step.play(t, sessions[step.Who])
		waiting.Wait()
		require.False(t, t.Failed())
	}
	w.awaitDone()
}

func TestMCPDescribesItsToolsAndNamesEachFix(t *testing.T) {
	t.Parallel()
	w := newCrew(t)
	issue, session := w.tasks(1)[0], w.connect(w.env("bob"))

	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	properties := map[string]any{}
	for _, tool := range listed.Tools {
		writes := strings.HasPrefix(tool.Name, "post_") || strings.HasSuffix(tool.Name, "_task") || tool.Name == "command"
		assert.Equal(t, !writes, tool.Annotations.ReadOnlyHint, tool.Name)
		properties[tool.Name] = tool.InputSchema.(map[string]any)["properties"]
	}
	for _, spec := range record.Specs {
		for _, field := range spec.Fields {
			assert.Contains(t, properties["post_"+string(spec.Kind)], string(field.Field))
		}
	}

	type args = map[string]any
	for _, step := range []mcpStep{
		{Tool: "status", Says: "set HEED_TASK"},
		{Tool: "status", Args: args{"task": "soon"}, Says: "use owner/repo#42"},
		{Tool: "post_status", Args: args{"task": 999, "summary": "On it."}, Says: "check the name, the number"},
		{Tool: "post_status", Args: args{"task": 1}, Says: "needs Summary"},
		{Tool: "post_status", Args: args{"task": 1, "synopsis": "On it."}, Says: "use task, summary"},
		{Tool: "post_status", Args: args{"task": 1, "summary": args{"a": 1}}, Says: "takes plain text"},
		{Tool: "post_status", Args: args{"task": 1, "summary": strings.Repeat("long ", 20000)}, Says: "nothing was posted"},
		{Tool: "post_skeptic_review", Args: args{"task": 1, "verdict": "maybe"}, Says: "pass or revise"},
		{Tool: "command", Args: args{"task": 1, "verb": "move", "args": "shipped"}, Says: "use one of PROPOSED"},
		{Tool: "command", Args: args{"task": 1, "verb": "merge"}, Says: "halt"},
		{Tool: "wait", Args: args{"task": 1, "after": "yesterday"}, Says: "not a cursor"},
		{Tool: "brief", Args: args{"task": 1, "max": 10}, Says: "allow at least"},
		{Tool: "brief", Args: args{"task": 1, "max": "lots"}, Says: "whole number"},
	} {
		step.Fails = true
		step.play(t, session)
	}
	env := w.env("bob")
	delete(env, "GH_TOKEN")
	mcpStep{Tool: "post_status", Args: args{"task": 1, "summary": "On it."}, Fails: true, Says: "set GH_TOKEN"}.play(t, w.connect(env))
	assert.Len(t, issue.Comments(), 1, "nothing but the card was posted")
}
