// Package hook tells what a coding agent's tool call would do, from the JSON that Claude Code,
// Codex, Gemini CLI, Cursor or Copilot hands to a hook. It catches mistakes, and is no sandbox.
package hook

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// Call is a tool call.
type Call struct {
	// Dir is where the agent works. It is empty if the agent does not say.
	Dir string
	// Acts says that the call may do more than read, report and write Files.
	Acts bool
	// Files lists the files that it is seen to change. A relative one is in Dir.
	Files []string

	refusal func(reason string) any
}

// Refusal is what the agent expects on standard output with a refusal, or nil if it reads standard error.
func (c Call) Refusal(reason string) any {
	if c.refusal == nil {
		return nil
	}
	return c.refusal(reason)
}

// Read reads a hook's input.
func Read(input []byte) (Call, error) {
	event := gjson.ParseBytes(input)
	tool, args := first(event, "tool_name", "toolName").String(), first(event, "tool_input", "toolArgs")
	if args.Type == gjson.String && gjson.Valid(args.Str) {
		args = gjson.Parse(args.Str)
	}
	if tool == "" && event.Get("command").Exists() { // Cursor's beforeShellExecution
		tool, args = "shell", event
	}
	if tool == "" && event.Get("hook_event_name").Str == "beforeReadFile" {
		tool = "read"
	}
	if tool == "" {
		return Call{}, errors.New("--hook wants a coding agent's tool call as JSON on standard input; leave it out to ask the gate yourself")
	}

	call := Call{Dir: first(event, "cwd", "workspace_roots.0").String()}
	switch {
	case event.Get("toolName").Exists():
		call.refusal = func(reason string) any {
			return map[string]string{"permissionDecision": "deny", "permissionDecisionReason": reason}
		}
	case event.Get("cursor_version").Exists() || event.Get("workspace_roots").Exists():
		call.refusal = func(reason string) any {
			return map[string]string{"permission": "deny", "user_message": reason, "agent_message": reason}
		}
	}
	call.judge(tool, args)
	return call, nil
}

// judge goes by the words in a tool's name, since each agent and MCP server has names of its own.
func (c *Call) judge(tool string, args gjson.Result) {
	name := wordsOf(tool)
	has := func(words string) bool {
		return slices.ContainsFunc(name, func(word string) bool { return among(word, words) })
	}
	command := first(args, "command", "cmd")
	switch {
	case has("heed comment todo todos plan ask memory"):
	case has("patch"):
		c.Files = patched(first(args, "command", "input", "patch", "@this").String())
		c.Acts = len(c.Files) == 0
	case has("bash shell powershell terminal exec") && command.Exists():
		s := script{call: c, dir: first(args, "workdir", "dir_path").String()}
		if command.IsArray() {
			var words []string
			for _, word := range command.Array() {
				words = append(words, word.String())
			}
			s.command(words)
		} else {
			s.read(command.String())
		}
	case command.Str == "view": // an editor's way of reading
	case has("task agent subagent") && !strings.HasPrefix(strings.ToLower(tool), "mcp"):
		// A helper's own calls come here in turn.
	case has("write edit create replace delete remove move rename update insert merge push"):
		file := first(args, "file_path", "filePath", "notebook_path", "target_file", "path").String()
		if c.Acts = file == "" || args.Get("repo").Exists(); file != "" {
			c.Files = []string{file}
		}
	default:
		c.Acts = !has("read view get list ls glob grep search find fetch think output skill help status kill stop")
	}
}

// patched lists the files that a patch in Codex's format names.
func patched(patch string) (files []string) {
	for line := range strings.Lines(strings.ReplaceAll(patch, `\n***`, "\n***")) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, found := strings.CutPrefix(line, header); found {
				file, _, _ = strings.Cut(file, `\n`)
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

func first(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := object.Get(path); value.Exists() && value.String() != "" {
			return value
		}
	}
	return gjson.Result{}
}

// wordsOf splits MultiEdit, write_file and mcp__heed__post alike.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// within is a file as seen from a folder.
func within(dir, file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(dir, file)
}
