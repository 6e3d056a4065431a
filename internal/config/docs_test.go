package config_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"heed/internal/config"
	"heed/internal/protocol"
)

const manual = "../../docs/configuration.md"

func examples(t *testing.T) []string {
	t.Helper()
	var all []string
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, manual), -1) {
		all = append(all, match[1])
	}
	require.NotEmpty(t, all)
	return all
}

func TestManualIsTrue(t *testing.T) {
	text := read(t, manual)
	for _, example := range examples(t) {
		load(t, example)
	}
	defaults, err := config.Load(nil, nil)
	require.NoError(t, err)
	for _, setting := range defaults.Settings() {
		assert.Regexp(t, "`"+setting.Key+"`.*\\| `?(0`, )?"+setting.Value, text)
	}
	for _, spec := range protocol.LabelSpecs {
		assert.Contains(t, text, "`"+string(spec.Label)+"`")
	}
	assert.Contains(t, text, problems(t, "", "review_cicle: 4h\nworking_hours: {from: 9:00, to: 5:00}").Error())
}

func TestSchemaAgreesWithLoad(t *testing.T) {
	text, err := config.Schema()
	require.NoError(t, err)
	require.Equal(t, string(text), read(t, "../../docs/heed.schema.json"),
		"run: go run ./cmd/heed validate --schema > docs/heed.schema.json")

	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	check := func(file string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(file), &value))
		return resolved.Validate(value)
	}

	for _, good := range append(examples(t)[:4], read(t, "testdata/full.yml")) {
		assert.NoError(t, check(good), good)
	}
	for _, bad := range []string{
		"review_cicle: 4h", "mode: loud", "review_cycle: 4", "roles: {cos: [a b]}", "agents: [{name: a}]",
		"wip: {per_goal: -1}", "labels: {finished: x}", "working_hours: never", "gates: {evidence: 7}",
	} {
		assert.Error(t, check(bad), bad)
		assert.Len(t, problems(t, "", bad), 1, bad)
	}
}
