//go:build conformance

// Package conformance checks calls and webhooks against GitHub's published
// OpenAPI descriptions. HEED_OPENAPI_DIR names the node_modules folder that
// holds @octokit/openapi and @octokit/openapi-webhooks.
package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"heed/internal/sandbox"
)

const hooksURL = "urn:octokit:openapi-webhooks"

// A Checker holds the two descriptions.
type Checker struct {
	rest      *openapi3.T
	templates []string

	mu    sync.Mutex // the compiler caches
	hooks *jsonschema.Compiler
}

// Load reads the descriptions, once for each process.
func Load(t testing.TB) *Checker {
	t.Helper()
	c, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var load = sync.OnceValues(func() (*Checker, error) {
	dir := os.Getenv("HEED_OPENAPI_DIR")
	if dir == "" {
		return nil, errors.New("HEED_OPENAPI_DIR is not set: run make conformance")
	}
	description := func(name string) string {
		return filepath.Join(dir, "@octokit", name, "generated", "api.github.com.json")
	}
	rest, err := openapi3.NewLoader().LoadFromFile(description("openapi"))
	if err != nil {
		return nil, fmt.Errorf("read the REST description: %w", err)
	}
	text, err := os.ReadFile(description("openapi-webhooks"))
	if err != nil {
		return nil, err
	}
	hooks, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("read the webhooks' description: %w", err)
	}
	mendREST(rest)
	mendHooks(hooks)
	c := &Checker{rest: rest, templates: rest.Paths.InMatchingOrder(), hooks: jsonschema.NewCompiler()}
	return c, c.hooks.AddResource(hooksURL, hooks)
})

// Exchanges reports each request and each answer that departs from the description.
func (c *Checker) Exchanges(t testing.TB, exchanges []sandbox.Exchange) {
	t.Helper()
	for _, e := range exchanges {
		if err := errors.Join(c.Request(e), c.Answer(e)); err != nil {
			t.Errorf("%s: %v", e, err)
		}
	}
}

// Deliveries reports each payload that departs from the description.
func (c *Checker) Deliveries(t testing.TB, deliveries []*sandbox.Delivery) {
	t.Helper()
	for _, d := range deliveries {
		if err := c.Payload(d.Event, d.Action, d.Payload); err != nil {
			t.Errorf("%s %s: %v", d.Event, d.Action, err)
		}
	}
}

// Payload checks a webhook's body. Its description is OpenAPI 3.1, whose
// schemas are plain JSON Schema.
func (c *Checker) Payload(event, action string, payload []byte) error {
	name := strings.ReplaceAll(strings.TrimSuffix(event+"_"+action, "_"), "_", "-")
	c.mu.Lock()
	schema, err := c.hooks.Compile(hooksURL + "#/webhooks/" + name + "/post/requestBody/content/application~1json/schema")
	c.mu.Unlock()
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}
