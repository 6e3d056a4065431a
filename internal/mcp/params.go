package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The JSON types of parameters, other than a string.
const (
	integer = "integer"
	boolean = "boolean"
	list    = "array"
)

// A param is one of a tool's arguments. It gives both the schema and the check, whose messages name the fix.
type param struct {
	name, about string
	// kind is empty for a string.
	kind     string
	choices  []string
	required bool
}

var (
	task  = param{name: "task", about: "42 in this clone, owner/repo#42 or the issue's URL; default: HEED_TASK or the branch's number"}
	repo  = param{name: "repo", about: "owner/repo; default: this clone's"}
	agent = param{name: "agent", about: "your name in the roster, or your login; default: HEED_AGENT"}
	from  = param{name: "from", about: "your agent name on a shared login; default: HEED_AGENT"}
)

func schemaOf(params []param) map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, p := range params {
		property := map[string]any{"type": cmp.Or(p.kind, "string"), "description": p.about}
		if p.kind == list {
			property["items"] = map[string]any{"type": "string"}
		}
		if p.choices != nil {
			property["enum"] = p.choices
		}
		if properties[p.name] = property; p.required {
			required = append(required, p.name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// arguments holds each as text, since models send 42 for "42", and one value for a list or a list for one value.
type arguments map[string][]string

func (a arguments) text(name string) string { return strings.Join(a[name], "\n") }

func (a arguments) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(a.text(name)); err == nil {
		return n
	}
	return otherwise
}

func (a arguments) is(name string) bool { return a.text(name) == "true" }

// read checks a call's arguments, and names all that is missing at once.
func (t tool) read(raw []byte) (arguments, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, fmt.Errorf("%s takes an object of named arguments", t.name)
	}
	args := arguments{}
	var names, missing []string
	for _, p := range t.params {
		values, err := p.read(given[p.name])
		if err != nil {
			return nil, err
		}
		if args[p.name], names = values, append(names, p.name); p.required && len(values) == 0 {
			missing = append(missing, fmt.Sprintf("%s (%s)", p.name, cmp.Or(strings.Join(p.choices, ", "), p.about)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no argument %.40q; use %s", t.name, name, strings.Join(names, ", "))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("%s needs %s; nothing was done", t.name, strings.Join(missing, " and "))
	}
	return args, nil
}

func (p param) read(raw json.RawMessage) (values []string, err error) {
	var several []json.RawMessage
	if json.Unmarshal(raw, &several) != nil {
		several = []json.RawMessage{raw}
	}
	for _, one := range several {
		var value string
		if json.Unmarshal(one, &value) != nil {
			if value = string(one); strings.ContainsAny(value, "{[") {
				return nil, fmt.Errorf("%s takes plain text; give %s", p.name, p.about)
			}
		}
		if strings.TrimSpace(value) != "" {
			values = append(values, value)
		}
	}
	switch value := strings.Join(values, " "); {
	case value == "":
	case p.kind == integer && (len(value) > 9 || strings.Trim(value, "0123456789") != ""):
		return nil, fmt.Errorf("%s takes a whole number, not %.40q", p.name, value)
	case p.kind == boolean && value != "true" && value != "false":
		return nil, fmt.Errorf("%s takes true or false, not %.40q", p.name, value)
	}
	return values, nil
}
