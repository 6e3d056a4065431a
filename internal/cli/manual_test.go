package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"heed/internal/record"
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

func blocks(page, language string) []string {
	var found []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheManualsCommandLinesAreAccepted(t *testing.T) {
	lines := 0
	for path, page := range manual(t) {
		for _, block := range blocks(page, "sh") {
			script, err := syntax.NewParser().Parse(strings.NewReader(block), path)
			require.NoError(t, err)
			syntax.Walk(script, func(node syntax.Node) bool {
				call, isCall := node.(*syntax.CallExpr)
				if !isCall || len(call.Args) == 0 || filepath.Base(call.Args[0].Lit()) != "heed" {
					return true
				}
				var args []string
				for _, word := range call.Args[1:] {
					args = append(args, block[word.Pos().Offset():word.End().Offset()])
				}
				lines++
				cmd, rest, err := newRoot().Find(args)
				if assert.NoError(t, err, "%s: %v", path, args) && assert.NoError(t, cmd.ParseFlags(rest), "%s: %v", path, args) {
					assert.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), "%s: %v", path, args)
				}
				return true
			})
		}
	}
	assert.NotZero(t, lines)
}

func TestTheManualsRecordsAreComplete(t *testing.T) {
	records := 0
	for path, page := range manual(t) {
		for _, block := range blocks(page, "markdown") {
			for _, rec := range record.Parse(block).Records {
				records++
				assert.Empty(t, rec.Missing, "%s:\n%s", path, block)
			}
		}
	}
	assert.NotZero(t, records)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	punctuation := regexp.MustCompile(`[^a-z0-9 _-]`)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, path) || link[2] == "" {
				continue
			}
			var anchors []string
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllStringSubmatch(pages[target], -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, link[2], "%s links to %s", path, link[0])
		}
	}
}
