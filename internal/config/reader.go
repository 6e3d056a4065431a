package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// maxValues bounds the work on one file, which aliases could otherwise multiply.
const maxValues = 20_000

// A reader walks the files' nodes into a Config, and goes on past a problem to find the rest.
type reader struct {
	Config
	problems Problems

	file   File
	path   []string // the keys above the node in hand
	values int      // nodes seen in this file

	// endMayBeAfternoon says that working_hours.to was typed like "5:00".
	endMayBeAfternoon bool
}

// A key is one name in a map, and what it sets in a T.
type key[T any] struct {
	name   string
	schema schema
	read   func(*reader, *yaml.Node, *T)
	// show gives the value in force, a line each. Where a section gives none, its keys are shown.
	show func(*T) []string
	keys []key[T]
}

func (r *reader) readFile(file File, data []byte) {
	r.file, r.values = file, 0
	if top := r.parse(data); top != nil {
		readMap(r, top, policyKeys(), &r.Policy)
	}
}

func (r *reader) fail(line int, cause, fix string) {
	if r.values <= maxValues {
		r.problems = append(r.problems, Problem{Origin{r.file, line}, strings.Join(r.path, "."), cause, fix})
	}
}

// visit follows an alias. It returns nil once the file has used up its values.
func (r *reader) visit(n *yaml.Node) *yaml.Node {
	if r.values == maxValues {
		r.fail(n.Line, fmt.Sprintf("the file holds over %d values, counting what aliases repeat", maxValues), "shorten it")
	}
	if r.values++; r.values > maxValues {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// readMap reads a map whose keys must be among keys.
func readMap[T any](r *reader, n *yaml.Node, keys []key[T], into *T) {
	if n.Kind != yaml.MappingNode {
		r.fail(n.Line, "found "+describe(n)+" where keys belong",
			fmt.Sprintf("write each as key: value, with a space after the colon; the keys are %s", strings.Join(names(keys), ", ")))
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		line, name, value := pair[0].Line, r.visit(pair[0]), r.visit(pair[1])
		if value == nil {
			return
		}
		typed := plain(textOf(name))
		i := slices.IndexFunc(keys, func(k key[T]) bool { return plain(k.name) == typed })
		if i < 0 {
			r.fail(line, "unknown key "+quote(textOf(name)), fixKey(textOf(name), names(keys)))
			continue
		}
		k := keys[i]
		r.path = append(r.path, k.name)
		if first, twice := seen[k.name]; twice {
			r.fail(line, fmt.Sprintf("already set on line %d", first), "keep one of the two")
		} else if !absent(value) {
			// A list is one setting, whatever its items hold.
			if any(into) == any(&r.Policy) {
				r.Origins[strings.Join(r.path, ".")] = Origin{r.file, line}
			}
			k.read(r, value, into)
		}
		seen[k.name] = line
		r.path = r.path[:len(r.path)-1]
	}
}

// fixKey says what an unknown key was likely meant to be.
func fixKey(typed string, known []string) string {
	if typed == "<<" {
		return "write the keys out: YAML's merge keys are not read"
	}
	if before, _, joined := strings.Cut(typed, ":"); joined && slices.Contains(known, before) {
		return "put a space after the colon"
	}
	// A key that belongs elsewhere is a slip of indentation.
	for _, top := range policyKeys() {
		switch {
		case top.name == typed:
			return "it belongs at the top of the file, with no indentation"
		case slices.Contains(names(top.keys), typed):
			return "indent it under " + top.name
		}
	}
	return suggest(typed, known)
}

func names[T any](keys []key[T]) []string {
	all := make([]string, len(keys))
	for i, k := range keys {
		all[i] = k.name
	}
	return all
}

// items returns a list's nodes. One value alone is a list of one.
func (r *reader) items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	var items []*yaml.Node
	for _, item := range n.Content {
		if item = r.visit(item); item != nil && !absent(item) {
			items = append(items, item)
		}
	}
	return items
}

// maxText is far more than any name or glob needs, in bytes.
const maxText = 4096

// text returns the one value that n must be.
func (r *reader) text(n *yaml.Node) (string, bool) {
	switch {
	case n.Kind != yaml.ScalarNode:
		r.fail(n.Line, "found "+describe(n)+" where one value belongs", "give one value, in quotes if it holds a colon or brackets")
	case !strings.HasPrefix(n.ShortTag(), "!!"):
		r.fail(n.Line, "YAML reads a value that starts with ! as a tag", "remove the !")
	case len(n.Value) > maxText:
		r.fail(n.Line, fmt.Sprintf("the value is over %d bytes", maxText), "shorten it, or make it a list")
	case strings.ContainsRune(n.Value, utf8.RuneError):
		r.fail(n.Line, "the file is not in UTF-8, so "+quote(textOf(n))+" is garbled", fixEncoding)
	default:
		return textOf(n), true
	}
	return "", false
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "keys"
	}
	return quote(textOf(n))
}
