package client

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTaskInABranchsName(t *testing.T) {
	for branch, want := range map[string]string{
		"42": "42", "42-export": "42", "feat/42_export": "42", "fix/#42": "42", "issue-42": "42", "bob/Task_42-v2": "42", "GH42": "42",
		"claude/issue-42-20270104-0900": "42", "issues/42": "42", "2027/issue-42": "42", "refs/heads/42-export": "42",
		"main": "", "upgrade-node-20": "", "release/2": "", "v1.2": "", "2027-01-04-notes": "", "3d-view": "", "tasks": "", "dependabot/npm/lodash-4.17.21": "",
	} {
		assert.Equal(t, want, taskOfBranch(branch), branch)
	}
}

func environment(values map[string]string) Options {
	return Options{Getenv: func(name string) string { return values[name] }}
}

func TestATokenNeverTravelsInTheClear(t *testing.T) {
	for _, name := range []string{"HEED_URL", "GITHUB_V3_API_URL"} {
		_, err := New(environment(map[string]string{name: "http://heed.example"}))
		assert.ErrorContains(t, err, name+": use https")
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	c, err := New(environment(map[string]string{"HEED_URL": redirecting.URL, "GITHUB_WEB_URL": redirecting.URL, "GH_TOKEN": "token"}))
	require.NoError(t, err)

	_, err = c.Queue(t.Context(), "")
	require.ErrorIs(t, err, ErrNoServer)
	ref, err := c.Resolve(t.Context(), "acme/api#1")
	require.NoError(t, err)
	_, err = c.Status(t.Context(), ref)
	assert.ErrorContains(t, err, "a redirect leads away")
}
