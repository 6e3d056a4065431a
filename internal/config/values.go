package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"heed/internal/protocol"
)

// A value is one type of setting: how it is read, shown and described to editors.
type value[V any] struct {
	schema schema
	read   func(*reader, *yaml.Node) (V, bool)
	show   func(V) string
}

// scalar makes a value from a parser of text, whose error is the fix.
func scalar[V any](what string, s schema, parse func(string) (V, error)) value[V] {
	return value[V]{
		schema: s,
		read: func(r *reader, n *yaml.Node) (got V, ok bool) {
			text, ok := r.text(n)
			if !ok {
				return got, false
			}
			got, err := parse(text)
			if err != nil {
				r.fail(n.Line, quote(text)+" is not "+what, err.Error())
			}
			return got, err == nil
		},
		show: func(v V) string { return fmt.Sprint(v) },
	}
}

// each reads a list, or one value alone.
func each[V any](r *reader, n *yaml.Node, item value[V]) []V {
	var all []V
	for _, node := range r.items(n) {
		if got, ok := item.read(r, node); ok {
			all = append(all, got)
		}
	}
	return all
}

// split makes "ada, bob" a list, for values that never hold a comma.
func split(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.ScalarNode || !strings.Contains(n.Value, ",") {
		return n
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Line: n.Line}
	for part := range strings.SplitSeq(n.Value, ",") {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line, Value: strings.TrimSpace(part)})
	}
	return list
}

// list is a list of names. whenEmpty says what holds without any.
func list(item value[string], whenEmpty string) value[[]string] {
	return value[[]string]{
		schema: oneOrMany(item.schema),
		read:   func(r *reader, n *yaml.Node) ([]string, bool) { return each(r, split(n), item), true },
		show:   func(all []string) string { return cmp.Or(strings.Join(all, ", "), whenEmpty) },
	}
}

// enum is one of choices, in any case, or one of the other words for them.
func enum[V ~string](what string, choices []V, synonyms map[string]V) value[V] {
	words := maps.Clone(synonyms)
	var spelled []string
	for _, choice := range choices {
		words[string(choice)] = choice
		spelled = append(spelled, string(choice))
	}
	return scalar(what, schema{Enum: spelled}, func(text string) (V, error) {
		if choice, known := words[plain(text)]; known {
			return choice, nil
		}
		return "", errors.New(suggest(text, spelled))
	})
}

// Tools that follow YAML 1.1 rewrite "off" as false.
func mode() value[protocol.Mode] {
	return enum("a mode", []protocol.Mode{protocol.Enforce, protocol.Observe, protocol.Off}, map[string]protocol.Mode{
		"no": protocol.Off, "false": protocol.Off, "on": protocol.Enforce, "yes": protocol.Enforce, "true": protocol.Enforce,
	})
}

var roles = []protocol.Role{protocol.Builder, protocol.CoS, protocol.Founder}

func role() value[protocol.Role] {
	return enum("a role", roles, map[string]protocol.Role{"chiefofstaff": protocol.CoS})
}

func boolean() value[bool] {
	return scalar("true or false", schema{Type: "boolean"}, func(text string) (bool, error) {
		switch plain(text) {
		case "true", "yes", "y", "on", "1":
			return true, nil
		case "false", "no", "n", "off", "0":
			return false, nil
		}
		return false, errors.New("write true or false")
	})
}

func limit() value[int] {
	v := scalar("a limit", schema{Type: "integer", Minimum: new(0)}, func(text string) (int, error) {
		if slices.Contains([]string{"none", "nolimit", "unlimited", "off"}, plain(text)) {
			return 0, nil
		}
		if n, err := strconv.Atoi(text); err == nil && n >= 0 {
			return n, nil
		}
		return 0, errors.New("write a whole number, or 0 for no limit")
	})
	v.show = func(n int) string {
		if n == 0 {
			return "no limit"
		}
		return strconv.Itoa(n)
	}
	return v
}

// named is a name that matches pattern, with or without an @ before it.
func named(what, pattern, fix string, tidy func(string) string) value[string] {
	pattern = `^@?(` + pattern + `)$`
	valid := regexp.MustCompile(pattern)
	return scalar(what, schema{Type: "string", Pattern: pattern}, func(text string) (string, error) {
		if !valid.MatchString(text) {
			return "", errors.New(fix)
		}
		return tidy(strings.TrimPrefix(text, "@")), nil
	})
}

// Logins of managed users hold an underscore.
const account = `[A-Za-z0-9][\w-]{0,38}`

func login() value[string] {
	return named("a login", account+`(\[bot\])?`, "write one account's login, or name[bot] for an App", strings.Clone)
}

func holder() value[string] {
	return named("a login or a team", account+`(\[bot\]|/[\w.-]+)?`,
		"write a login, name[bot] or org/team-slug, with commas between several", strings.Clone)
}

const agentNameFix = "use up to 39 letters, digits, - and _, with no space"

func agentName() value[string] {
	return named("a name for an agent", account, agentNameFix, strings.ToLower)
}

// maxLabel is GitHub's limit on a label's name, in characters.
const maxLabel = 50

func labelName() value[string] {
	return scalar("a label's name", schema{Type: "string", MinLength: 1, MaxLength: maxLabel}, func(text string) (string, error) {
		switch length := utf8.RuneCountInString(text); {
		case length > maxLabel:
			return "", fmt.Errorf("it has %d characters and GitHub allows %d, so shorten it", length, maxLabel)
		case strings.ContainsFunc(text, unicode.IsControl):
			return "", errors.New("keep it on one line, with no tab")
		case !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
			return "", errors.New("use at least one letter or digit")
		}
		return text, nil
	})
}

func globs() value[[]string] {
	backslashed := regexp.MustCompile(`\\[\w*]`)
	glob := scalar("a glob", schema{Type: "string", MinLength: 1}, func(text string) (string, error) {
		switch {
		case strings.HasPrefix(text, "!"):
			return "", errors.New("list what the agent may change: ! excludes nothing")
		case backslashed.MatchString(text):
			return "", errors.New(`write / between folders, not \`)
		case strings.Contains(text, ", "):
			return "", errors.New("put several in a list: [api/**, docs/**]")
		case text == "" || slices.Contains(strings.Split(text, "/"), ".."):
			return "", errors.New("write a path from the top of the repository, such as api/**")
		case !doublestar.ValidatePattern(text):
			return "", errors.New("close every [ and {")
		}
		return text, nil
	})
	v := list(glob, "all")
	v.read = func(r *reader, n *yaml.Node) ([]string, bool) { return each(r, n, glob), true }
	return v
}
