package scaffold

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A setting is Heed's part of one of a coding agent's files.
type setting struct {
	path string
	add  addition
}

// A tool is a coding agent. Its hook's time-out is twice what the gate takes, as most let a call through on one.
type tool struct {
	name      string
	hook, mcp []setting
	// memory is the file that it reads in place of AGENTS.md.
	memory string
}

// The hook lets the tools of an MCP server through by the name "heed".
const (
	gateHook  = `{"type":"command","command":"heed gate --hook","timeout":10}`
	mcpServer = `{"command":"heed","args":["mcp"]}`
	// Codex hands a server only the variables that it is told to.
	codexServer = `[mcp_servers.heed]
command = "heed"
args = ["mcp"]
env_vars = ["GH_TOKEN", "GITHUB_TOKEN", "GH_REPO", "GITHUB_WEB_URL", "GITHUB_V3_API_URL", "GITHUB_V4_API_URL", "HEED_URL", "HEED_AGENT", "HEED_TASK"]
`
)

func tools() []tool {
	const versioned = `{"version":1}`
	server := member("mcpServers.heed", mcpServer)
	return []tool{{
		name: "claude", memory: "CLAUDE.md",
		hook: []setting{{".claude/settings.json", hook("{}", "hooks.PreToolUse", `{"matcher":"Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit|mcp__.*","hooks":[`+gateHook+`]}`)}},
		mcp:  []setting{{".mcp.json", server}},
	}, {
		name: "codex",
		hook: []setting{{".codex/hooks.json", hook("{}", "hooks.PreToolUse", `{"matcher":"Bash|apply_patch|mcp__.*","hooks":[`+gateHook+`]}`)}},
		mcp:  []setting{{".codex/config.toml", addCodexServer}},
	}, {
		name: "copilot",
		hook: []setting{{".github/hooks/heed.json", hook(versioned, "hooks.preToolUse",
			`{"type":"command","matcher":"bash|powershell|edit|create|apply_patch","bash":"heed gate --hook","powershell":"heed gate --hook","timeoutSec":10}`)}},
		mcp: []setting{{".mcp.json", server}, {".vscode/mcp.json", member("servers.heed", `{"type":"stdio","command":"heed","args":["mcp"]}`)}},
	}, {
		name: "cursor",
		hook: []setting{{".cursor/hooks.json", hook(versioned, "hooks.preToolUse", `{"command":"heed gate --hook","timeout":10,"failClosed":true}`)}},
		mcp:  []setting{{".cursor/mcp.json", server}},
	}, {
		name: "gemini", memory: "GEMINI.md",
		hook: []setting{{".gemini/settings.json", hook("{}", "hooks.BeforeTool",
			`{"matcher":"run_shell_command|write_file|replace|mcp_.*","hooks":[{"name":"heed","type":"command","command":"heed gate --hook","timeout":10000}]}`)}},
		mcp: []setting{{".gemini/settings.json", server}},
	}}
}

// Tools lists the coding agents that can be set up.
func Tools() []string {
	var names []string
	for _, t := range tools() {
		names = append(names, t.name)
	}
	return names
}

func (r Request) settings() ([]setting, error) {
	var settings []setting
	for i, name := range slices.Concat(r.Hooks, r.MCP) {
		at := slices.Index(Tools(), strings.ToLower(strings.TrimSpace(name)))
		if at < 0 {
			return nil, fmt.Errorf("%q is not a coding agent that Heed can set up; use one of %s", name, strings.Join(Tools(), ", "))
		}
		t := tools()[at]
		if t.memory != "" {
			settings = append(settings, setting{t.memory, paragraph("@"+Instructions+"\n", "@"+Instructions, "@./"+Instructions, sectionMark)})
		}
		if i < len(r.Hooks) {
			settings = append(settings, t.hook...)
		} else {
			settings = append(settings, t.mcp...)
		}
	}
	return settings, nil
}

// hook adds an entry to a list, unless one already runs the gate.
func hook(blank, list, entry string) addition {
	return func(old string) (string, error) {
		entries := gjson.Get(old, list)
		switch {
		case strings.Contains(entries.Raw, "heed gate"):
			return old, nil
		case entries.Exists() && !entries.IsArray():
			return "", fmt.Errorf("%s is not a list; make it one", list)
		}
		return insert(old, blank, list, list+".-1", entry)
	}
}

// member sets a key that has no value yet.
func member(key, value string) addition {
	return func(old string) (string, error) {
		if gjson.Get(old, key).Exists() {
			return old, nil
		}
		return insert(old, "{}", key, key, value)
	}
}

// insert adds a value below a key of the form parent.child. The file keeps its order, indentation and line endings.
func insert(old, blank, key, at, value string) (string, error) {
	text := strings.TrimPrefix(old, "\ufeff")
	mark := old[:len(old)-len(text)]
	text = cmp.Or(strings.TrimSpace(text), blank)
	parent, _, _ := strings.Cut(key, ".")
	if held := gjson.Get(text, parent); !json.Valid([]byte(text)) || text[0] != '{' || held.Exists() && !held.IsObject() {
		return "", fmt.Errorf("it has comments, or is not the JSON expected; add this to %s by hand: %s", key, value)
	}
	indent := "  "
	if _, second, found := strings.Cut(text, "\n"); found {
		indent = cmp.Or(second[:len(second)-len(strings.TrimLeft(second, " \t"))], indent)
	}
	text, err := sjson.SetRaw(text, at, value)
	var out bytes.Buffer
	if err = errors.Join(err, json.Indent(&out, []byte(text), "", indent)); err != nil {
		return "", err
	}
	return mark + endedAs(old, out.String()+"\n"), nil
}

func addCodexServer(old string) (string, error) {
	var settings struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	read := func(text string) error { return toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &settings) }
	if read(old) == nil && settings.Servers["heed"] != nil {
		return old, nil
	}
	text, err := paragraph(codexServer)(old)
	if err == nil && read(text) != nil {
		return "", errors.New("it is not TOML that a table can be added to; add a server named heed that runs `heed mcp` by hand")
	}
	return text, err
}
