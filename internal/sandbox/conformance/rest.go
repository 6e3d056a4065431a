//go:build conformance

package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/tidwall/gjson"

	"heed/internal/sandbox"
)

var options = &openapi3filter.Options{
	MultiError: true, IncludeResponseStatus: true, SkipSettingDefaults: true,
	AuthenticationFunc:      openapi3filter.NoopAuthenticationFunc,
	SchemaValidationOptions: []openapi3.SchemaValidationOption{openapi3.DisableSchemaErrorDetails()},
}

func isGraphQL(e sandbox.Exchange) bool { return e.Path == "/graphql" }

// Request checks a call's path, parameters and body.
func (c *Checker) Request(e sandbox.Exchange) error {
	if isGraphQL(e) { // OpenAPI does not describe it; the sandbox's own schema has judged it
		if errs := gjson.GetBytes(e.Response, "errors"); errs.Exists() && !gjson.GetBytes(e.Response, "data").Exists() {
			return fmt.Errorf("invalid query: %s", errs)
		}
		return nil
	}
	input, err := c.input(e)
	if err != nil {
		return err
	}
	errs := []error{openapi3filter.ValidateRequest(context.Background(), input)}
	for name := range e.URL.Query() {
		// GitHub's own links to further pages of issues carry a cursor.
		if name != "after" && input.Route.Operation.Parameters.GetByInAndName("query", name) == nil {
			errs = append(errs, fmt.Errorf("%s has no parameter %q", input.Route.Path, name))
		}
	}
	return errors.Join(errs...)
}

// Answer checks a call's status, headers and body. The description lists few of
// the refusals that any endpoint can give, so the others need only be errors
// in GitHub's general form.
func (c *Checker) Answer(e sandbox.Exchange) error {
	if isGraphQL(e) || e.Injected || e.Status == http.StatusNotModified {
		return nil
	}
	input, err := c.input(e)
	if err != nil {
		return err
	}
	if e.Status >= 300 && input.Route.Operation.Responses.Status(e.Status) == nil {
		var body any
		if err := json.Unmarshal(e.Response, &body); err != nil {
			return err
		}
		return c.rest.Components.Schemas["basic-error"].Value.VisitJSON(body)
	}
	if strings.Contains(e.ResponseHeader.Get("Content-Type"), ".raw") {
		return nil
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: options,
		Status: e.Status, Header: e.ResponseHeader, Body: io.NopCloser(bytes.NewReader(e.Response)),
	})
}

// byID is the undescribed twin of /repos/{owner}/{repo} that GitHub's links and redirects use.
var byID = regexp.MustCompile(`^/repositories/\d+`)

// input finds the operation. Where several fit, the one with the fewest parameters wins.
func (c *Checker) input(e sandbox.Exchange) (*openapi3filter.RequestValidationInput, error) {
	path := byID.ReplaceAllString(strings.TrimPrefix(e.URL.EscapedPath(), "/api/v3"), "/repos/owner/repo")
	var best *openapi3filter.RequestValidationInput
	for _, template := range c.templates {
		item := c.rest.Paths.Value(template)
		operation := item.GetOperation(e.Method)
		if operation == nil {
			continue
		}
		if params, fits := match(template, path, operation); fits && (best == nil || better(params, best.PathParams)) {
			best = &openapi3filter.RequestValidationInput{PathParams: params, Options: options,
				Route: &routers.Route{Spec: c.rest, Path: template, PathItem: item, Method: e.Method, Operation: operation}}
		}
	}
	if best == nil {
		return nil, errors.New("GitHub describes no such endpoint")
	}
	best.Request = &http.Request{Method: e.Method, URL: e.URL, Header: e.Header, Body: io.NopCloser(bytes.NewReader(e.Body))}
	return best, nil
}

func better(a, b map[string]string) bool {
	taken := func(params map[string]string) (segments int) {
		for _, value := range params {
			segments += 1 + strings.Count(value, "/")
		}
		return segments
	}
	return taken(a) < taken(b)
}

// match is here because the library's routers know nothing of GitHub's
// x-multi-segment parameters, such as a file's path.
func match(template, path string, operation *openapi3.Operation) (params map[string]string, fits bool) {
	want, got := strings.Split(template, "/"), strings.Split(path, "/")
	params = map[string]string{}
	for i, part := range want {
		if i == len(got) {
			return nil, false
		}
		name, isParam := strings.CutPrefix(strings.TrimSuffix(part, "}"), "{")
		if !isParam || strings.Contains(name, "{") { // {base}...{head} has a twin, {basehead}
			if part != got[i] {
				return nil, false
			}
			continue
		}
		if p := operation.Parameters.GetByInAndName("path", name); i == len(want)-1 && p != nil && p.Extensions["x-multi-segment"] == true {
			got = append(got[:i], strings.Join(got[i:], "/"))
		}
		params[name], _ = url.PathUnescape(got[i])
	}
	return params, len(want) == len(got)
}
