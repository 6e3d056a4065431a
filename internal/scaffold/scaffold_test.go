package scaffold_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"heed/internal/config"
	"heed/internal/protocol"
	"heed/internal/scaffold"
)

type tree map[string]string

func (files tree) write(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func read(t *testing.T, dir string) tree {
	files := tree{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

// initIn runs twice, and the second run must change nothing.
func initIn(t *testing.T, before tree, request scaffold.Request) (tree, scaffold.Report) {
	dir := before.write(t)
	report, err := scaffold.Init(dir, request)
	require.NoError(t, err)
	after := read(t, dir)
	again, err := scaffold.Init(dir, request)
	require.NoError(t, err)
	assert.False(t, again.Has(scaffold.Created, scaffold.Extended), "%v", again)
	assert.Equal(t, after, read(t, dir))
	return after, report
}

var everything = scaffold.Request{Hooks: scaffold.Tools(), MCP: scaffold.Tools(), Agents: []string{"Mason"}}

func TestSettingsChangeNoDefaultAndTheirExamplesLoad(t *testing.T) {
	files, _ := initIn(t, nil, scaffold.Request{})
	loaded, err := config.Load(nil, []byte(files[config.Path]))
	require.NoError(t, err)
	assert.Equal(t, protocol.DefaultPolicy(), loaded.Policy)
	assert.Empty(t, loaded.Origins, "a key that is set would override the owner's")

	_, examples, _ := strings.Cut(files[config.Path], "\n\n")
	examples = regexp.MustCompile(`(?m)^# `).ReplaceAllString(examples, "")
	_, err = config.Load(nil, []byte(examples))
	require.NoError(t, err)
	for _, setting := range loaded.Settings() {
		key, _, _ := strings.Cut(setting.Key, ".")
		assert.Contains(t, examples, "\n"+key+":")
	}
}

func TestEachToolGetsItsSettings(t *testing.T) {
	files, report := initIn(t, nil, everything)
	assert.Len(t, report.Changes, len(files))
	for file, path := range map[string]string{
		".claude/settings.json": "hooks.PreToolUse.0.hooks.0.command", ".codex/hooks.json": "hooks.PreToolUse.0.hooks.0.command",
		".gemini/settings.json": "hooks.BeforeTool.0.hooks.0.command", ".cursor/hooks.json": "hooks.preToolUse.0.command",
		".github/hooks/heed.json": "hooks.preToolUse.0.bash",
	} {
		assert.Equal(t, "heed gate --hook", gjson.Get(files[file], path).Str, file)
	}
	for _, file := range []string{".mcp.json", ".cursor/mcp.json", ".gemini/settings.json", ".vscode/mcp.json"} {
		assert.Equal(t, "mcp", gjson.Get(files[file], "*ervers.heed.args.0").Str, file)
	}
	assert.Contains(t, files[".codex/config.toml"], "[mcp_servers.heed]")
	assert.Equal(t, "@AGENTS.md\n", files["CLAUDE.md"])
	assert.Contains(t, files, "agents/mason/memory/lessons.md")
}

func TestWhatUsersHaveIsKept(t *testing.T) {
	before := tree{
		config.Path: "review_cycle: 2h", scaffold.TaskForm: "mine", "agents/mason/soul.md": "",
		"AGENTS.md":             "# Ours\r\n\r\nRun the tests.",
		".claude/settings.json": "\ufeff{\r\n\t\"z\": 12345678901234567890,\r\n\t\"a\": \"x && <y>\",\r\n\t\"hooks\": {\"PreToolUse\": [{\"matcher\": \"Bash\"}]}\r\n}",
		".mcp.json":             `{"mcpServers": {"heed": {"command": "/opt/heed"}}}`,
		".codex/config.toml":    "# ours\n[mcp_servers.docs]\ncommand = \"docs\"\n",
	}
	after, report := initIn(t, before, everything)
	assert.False(t, report.Has(scaffold.Skipped), "%v", report)
	for _, file := range []string{config.Path, scaffold.TaskForm, "agents/mason/soul.md", ".mcp.json"} {
		assert.Equal(t, before[file], after[file])
	}
	for file, start := range map[string]string{
		"AGENTS.md":             before["AGENTS.md"] + "\r\n\r\n<!-- heed -->\r\n",
		".codex/config.toml":    before[".codex/config.toml"] + "\n[mcp_servers.heed]",
		".claude/settings.json": "\ufeff{\r\n\t\"z\": 12345678901234567890,\r\n\t\"a\": \"x && <y>\",\r\n",
	} {
		assert.True(t, strings.HasPrefix(after[file], start), "%q", after[file])
	}
	assert.EqualValues(t, 2, gjson.Get(after[".claude/settings.json"], "hooks.PreToolUse.#").Int())
}

func TestAFileThatCannotBeAddedToIsSkippedWithItsFix(t *testing.T) {
	before := tree{
		".vscode/mcp.json": "{\n  // ours\n}", ".mcp.json": "[]", ".cursor/mcp.json": `{"mcpServers": 1}`, ".cursor/hooks.json": `{"hooks": {"preToolUse": {}}}`,
		".codex/config.toml": "mcp_servers = {}", "AGENTS.md": "\xff\xfeA\x00",
	}
	after, report := initIn(t, before, everything)
	var skipped int
	for _, change := range report.Changes {
		if text, there := before[change.Path]; there {
			skipped++
			assert.Equal(t, scaffold.Skipped, change.Outcome, change.Path)
			assert.Contains(t, change.Why, "; ")
			assert.Equal(t, text, after[change.Path])
		}
	}
	assert.Equal(t, len(before), skipped)
}

func TestLinksAreFollowedOnlyInsideTheClone(t *testing.T) {
	elsewhere := tree{"mcp.json": "{}"}
	dir, outside := tree{"docs/agents.md": "# Ours\n"}.write(t), elsewhere.write(t)
	for link, target := range map[string]string{
		".github": outside, ".mcp.json": "../" + filepath.Base(outside) + "/mcp.json", "GEMINI.md": filepath.Join(outside, "new.md"),
		"AGENTS.md": "docs/agents.md", "CLAUDE.md": "AGENTS.md",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	report, err := scaffold.Init(dir, everything)
	require.NoError(t, err)
	assert.True(t, report.Has(scaffold.Skipped))
	assert.Equal(t, elsewhere, read(t, outside))
	after := read(t, dir)
	assert.NotContains(t, after, "AGENTS.md", "it is still a link")
	assert.Contains(t, after["docs/agents.md"], "heed brief")
	assert.NotContains(t, after["docs/agents.md"], "@AGENTS.md")
}

func TestABadRequestWritesNothing(t *testing.T) {
	for _, request := range []scaffold.Request{{Hooks: []string{"vim"}}, {MCP: []string{""}}, {Agents: []string{"../mason"}}} {
		dir := t.TempDir()
		_, err := scaffold.Init(dir, request)
		assert.ErrorContains(t, err, "; use ")
		assert.Empty(t, read(t, dir))
	}
}
