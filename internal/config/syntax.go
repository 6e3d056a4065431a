package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that Load reads, in bytes.
const MaxSize = 256 << 10

// YAML wants quotes around @ada, dependabot[bot] and **/*.go, and people leave them out.
// Private-use characters stand in for those marks while it parses, in quotes or not.
var (
	botSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b\[bot\]`) })
	masks     = strings.NewReplacer("@", "\uE000", "**", "\uE001\uE001", "*.", "\uE001.", "*/", "\uE001/",
		"\r\n", "\n", "\r", "\n", "\u00A0", " ", "\u200B", "", "\uFEFF", "")
	unmasks = strings.NewReplacer("\uE000", "@", "\uE001", "*", "\uE002", "[bot]")
)

// parse returns the file's top node, or nil if the file is empty or has a problem.
func (r *reader) parse(data []byte) *yaml.Node {
	if len(data) > MaxSize {
		r.fail(0, fmt.Sprintf("the file is over %d KiB", MaxSize>>10), "shorten it: a team can stand for many logins")
		return nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || strings.ContainsRune(string(data), 0) {
		r.fail(0, "the file is not text that Heed can read", fixEncoding)
		return nil
	}
	text := botSuffix().ReplaceAllString(masks.Replace(string(data)), "\uE002")

	var top *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return top
		case err != nil:
			r.failSyntax(err, strings.Split(text, "\n"))
			return nil
		case absent(document.Content[0]):
		case top != nil:
			r.fail(document.Line, "a second YAML document starts here", "remove the --- line")
			return nil
		default:
			top = document.Content[0]
		}
	}
}

const fixEncoding = "save it as UTF-8"

// failSyntax turns the parser's complaint into a place and a fix.
func (r *reader) failSyntax(err error, lines []string) {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if m := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		line, cause = max(1, min(line, len(lines))), m[2]
	}
	fix := "check the indentation and brackets from here on, and put quotes around a value that holds : # { } [ ] or starts with *"
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		line, cause, fix = 0, "an alias has no anchor: "+quote(cause), "put quotes around a value that starts with *"
	case strings.HasPrefix(lines[line-1], "```"):
		cause, fix = "this line is a Markdown fence", "remove it, and the other ``` line"
	case strings.Contains(cause, "control characters"):
		line, fix = 0, fixEncoding
	}
	// The parser names the line where a block began, which may be above the tab.
	for i := max(line-1, 0); i < min(line+1, len(lines)); i++ {
		if strings.HasPrefix(strings.TrimLeft(lines[i], " "), "\t") {
			line, cause, fix = i+1, "a tab indents this line", "indent with spaces"
			break
		}
	}
	r.fail(line, "not valid YAML: "+cause, fix)
}

// absent reports whether a key was left without a value, which is as if it were not there.
func absent(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// textOf is a scalar as its author meant it, whatever type YAML would give it.
func textOf(n *yaml.Node) string {
	text := strings.TrimSpace(unmasks.Replace(n.Value))
	if n.Style == 0 {
		// Word processors and chat apps curl quotes.
		text = strings.Trim(text, "“”‘’")
	}
	return text
}
