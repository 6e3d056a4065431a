package api

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/view"
)

// schemas writes the schema of each struct that it meets, by name.
type schemas map[string]string

func (s schemas) of(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return "{type: string, format: date-time}"
	case kind == reflect.Pointer:
		return s.of(t.Elem())
	case kind == reflect.Slice:
		return "{type: array, nullable: true, items: " + s.of(t.Elem()) + "}"
	case kind == reflect.Map:
		return "{type: object, nullable: true, additionalProperties: " + s.of(t.Elem()) + "}"
	case kind != reflect.Struct:
		return "{type: " + map[reflect.Kind]string{
			reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
		}[kind] + "}"
	}
	if _, met := s[t.Name()]; !met {
		s[t.Name()] = ""
		s[t.Name()] = s.object(t)
	}
	return `{$ref: "#/components/schemas/` + t.Name() + `"}`
}

func (s schemas) object(t reflect.Type) string {
	var required []string
	var properties string
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if properties += fmt.Sprintf("        %s: %s\n", name, s.of(field.Type)); options == "" {
			required = append(required, name)
		}
	}
	text := "    " + t.Name() + ":\n      type: object\n"
	if required != nil {
		text += "      required: [" + strings.Join(required, ", ") + "]\n"
	}
	return text + "      properties:\n" + properties
}

func TestTheDescriptionFollowsTheTypes(t *testing.T) {
	found := schemas{}
	for _, answer := range []any{Error{}, Repos{}, view.Queue{}, view.Tasks{}, view.History{}, view.Gate{}, view.Ruling{}} {
		found.of(reflect.TypeOf(answer))
	}
	want, _, _ := strings.Cut(string(description), "  schemas:\n")
	want += "  schemas:\n"
	for _, name := range slices.Sorted(maps.Keys(found)) {
		want += found[name]
	}
	if os.Getenv("HEED_UPDATE") != "" {
		require.NoError(t, os.WriteFile("openapi.yaml", []byte(want), 0o644))
		t.Skip("updated; run again")
	}
	assert.Equal(t, want, string(description), "run HEED_UPDATE=1 go test ./internal/api")
}

func TestTheDescriptionIsValidAndListsEveryRoute(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(description)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	var described []string
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	assert.ElementsMatch(t, append(slices.Collect(maps.Keys((&API{}).routes())), "GET /openapi.json"), described)
}
