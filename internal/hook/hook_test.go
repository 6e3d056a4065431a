package hook_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/hook"
)

// effect is "acts" if the call does, and then the files that it changes.
func effect(t *testing.T, input string) string {
	call, err := hook.Read([]byte(input))
	require.NoError(t, err)
	if call.Acts {
		call.Files = append([]string{"acts"}, call.Files...)
	}
	return filepath.ToSlash(strings.Join(call.Files, " "))
}

func TestShellCommands(t *testing.T) {
	for script, want := range map[string]string{
		`git -C api --no-pager log -3 | head; git status 2>&1`:                              "",
		`cat a.go | grep -n x >/dev/null && sed -n 1,9p a.go`:                               "",
		`HEED_AGENT=mason ./bin/heed post status 42 --summary "rm -rf; git push > x"`:       "",
		"heed post handoff --context \"$(cat <<'EOF'\nI didn't run `make` > here\nEOF\n)\"": "",
		`gh issue comment 42 -R acme/api --body "halted"`:                                   "",
		`gh api repos/acme/api/issues/42/comments -f body=halted`:                           "",
		`bash -lc 'for f in *.go; do wc -l "$f"; done'`:                                     "",
		`find . -name '*.go' | xargs grep -l x`:                                             "",
		`go version && python3 --version`:                                                   "",
		`./deploy.sh --help`:                                                                "acts",
		`npm version`:                                                                       "acts",
		`timeout 600 heed wait`:                                                             "",
		`git switch -c 42-export`:                                                           "",

		`heed status && git push`:               "acts",
		`heed post status --summary "$(make)"`:  "acts",
		`cat <(./deploy.sh)`:                    "acts",
		`$EDITOR a.go`:                          "acts",
		`find . -name '*.go' -delete`:           "acts",
		`ls | xargs rm`:                         "acts",
		`env X=1 go generate`:                   "acts",
		`sh -c "git commit -am x"`:              "acts",
		`git checkout -- .`:                     "acts",
		`git branch -D main`:                    "acts",
		`gh pr merge 7`:                         "acts",
		`gh api -X PUT repos/a/b/pulls/7/merge`: "acts",
		`echo x > "$OUT"`:                       "acts",
		`echo "unclosed`:                        "acts",

		`echo x >> web/a.js`:                 "web/a.js",
		`cd web && echo x | tee -a a.js`:     "web/a.js",
		`(cd web; ls); touch api/a.go`:       "api/a.go",
		`mv api/a.go web/a.go`:               "api/a.go web/a.go",
		`cp web/a.js api/`:                   "api",
		`sed -Ei 's/a/b/' web/a.js`:          "acts web/a.js",
		`sed -i '' -e s/a/b/ -e s/c/d/ a.js`: "acts a.js",
	} {
		input, err := json.Marshal(map[string]any{"tool_name": "Bash", "tool_input": map[string]string{"command": script}})
		require.NoError(t, err)
		assert.Equal(t, want, effect(t, string(input)), script)
	}
}

func TestEachAgentsTools(t *testing.T) {
	for input, want := range map[string]string{
		`{"tool_name":"Read","tool_input":{"file_path":"a"}}`:                                                            "",
		`{"tool_name":"TodoWrite","tool_input":{}}`:                                                                      "",
		`{"tool_name":"BashOutput","tool_input":{}}`:                                                                     "",
		`{"tool_name":"AskUserQuestion","tool_input":{}}`:                                                                "",
		`{"tool_name":"mcp__heed__post_handoff","tool_input":{}}`:                                                        "",
		`{"tool_name":"mcp__github__add_issue_comment","tool_input":{}}`:                                                 "",
		`{"tool_name":"mcp__github__merge_pull_request","tool_input":{}}`:                                                "acts",
		`{"tool_name":"mcp__cloud__deploy","tool_input":{}}`:                                                             "acts",
		`{"tool_name":"MultiEdit","tool_input":{"file_path":"a"}}`:                                                       "a",
		`{"tool_name":"NotebookEdit","tool_input":{"notebook_path":"a"}}`:                                                "a",
		`{"tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: b\n+x"}}`: "a b",
		`{"tool_name":"shell","tool_input":{"command":["bash","-lc","ls > a"],"workdir":"web"}}`:                         "web/a",
		`{"tool_name":"search_file_content","tool_input":{"pattern":"a"}}`:                                               "",
		`{"tool_name":"replace","tool_input":{"file_path":"a"}}`:                                                         "a",
		`{"hook_event_name":"beforeShellExecution","command":"make"}`:                                                    "acts",
		`{"tool_name":"StrReplace","tool_input":{"path":"a"}}`:                                                           "a",
		`{"toolName":"view","toolArgs":{"path":"a"}}`:                                                                    "",
		`{"toolName":"bash","toolArgs":"{\"command\":\"heed status\"}"}`:                                                 "",
		`{"toolName":"edit","toolArgs":{"path":"a"}}`:                                                                    "a",
	} {
		assert.Equal(t, want, effect(t, input), input)
	}
	_, err := hook.Read([]byte("yes"))
	assert.ErrorContains(t, err, "wants a coding agent's tool call")
}
