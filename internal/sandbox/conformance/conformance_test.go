//go:build conformance

package conformance_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
	"heed/internal/sandbox/conformance"
)

func exchange(t *testing.T, method, path, body string, status int, answer string) sandbox.Exchange {
	u, err := url.Parse("/api/v3/repos/acme/api" + path)
	require.NoError(t, err)
	header := http.Header{"Content-Type": {"application/json"}}
	return sandbox.Exchange{Call: sandbox.Call{Method: method, Body: []byte(body)}, URL: u, Header: header,
		Status: status, ResponseHeader: header, Response: []byte(answer)}
}

func TestDeparturesAreCaught(t *testing.T) {
	c := conformance.Load(t)
	good := exchange(t, "GET", "/issues?state=all", "", 200, "[]")
	require.NoError(t, c.Request(good))
	require.NoError(t, c.Answer(good))

	assert.ErrorContains(t, c.Request(exchange(t, "GET", "/tasks", "", 0, "")), "no such endpoint")
	assert.ErrorContains(t, c.Request(exchange(t, "GET", "/issues?state=any", "", 0, "")), "state")
	assert.ErrorContains(t, c.Request(exchange(t, "GET", "/issues/1/timeline?since=2026", "", 0, "")), `no parameter "since"`)
	assert.ErrorContains(t, c.Request(exchange(t, "POST", "/issues/1/comments", `{"text":"x"}`, 0, "")), `"body" is missing`)
	assert.ErrorContains(t, c.Answer(exchange(t, "GET", "/issues", "", 200, `[{"id":1}]`)), `"number" is missing`)
	assert.ErrorContains(t, c.Answer(exchange(t, "GET", "/issues", "", 201, `[]`)), "status is not supported")
	assert.ErrorContains(t, c.Payload("issues", "opened", []byte(`{"action":"opened"}`)), "missing properties")
	assert.Error(t, c.Payload("issues", "halted", []byte(`{}`)))
}
