package github_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
)

func TestTimelineKeepsOddEntriesInPlace(t *testing.T) {
	s := newScript(t)
	s.Handle(issuePath+"/timeline", answer(200, `[
		{"event":"cross-referenced","source":{"issue":{"id":1}}},
		{"event":"committed","sha":"abc","author":{"name":"A"}},
		{"event":"commented","id":9007199254740993,"actor":null,"user":null,"body":null},
		{"event":"assigned","id":3,"actor":{"login":"bob"},"assignee":{"login":"bob"},"assigner":{"login":"ann"}},
		{"event":"closed","id":4,"actor":{"login":"Copilot","type":"Bot"},"state_reason":"duplicate","commit_id":null}
	]`))
	events, more, err := s.client.Timeline(t.Context(), widgets, 5, 1)
	require.NoError(t, err)
	assert.False(t, more)
	assert.Equal(t, []github.Event{
		{Kind: github.Other},
		{Kind: github.Other},
		{Kind: github.Commented, ID: "9007199254740993", Post: &protocol.Post{ID: 9007199254740993}},
		{Kind: github.Assigned, ID: "3", Actor: protocol.Account{Login: "ann"}, Assignee: protocol.Account{Login: "bob"}},
		{Kind: github.Closed, ID: "4", Actor: protocol.Account{Login: "Copilot", Bot: true}, NotPlanned: true},
	}, events)
}

func TestAnIssueWithOnlyWhatIsRequired(t *testing.T) {
	s := newScript(t)
	s.Handle(issuePath, answer(200, `{"number":5,"user":{"login":"copilot-swe-agent[bot]"},"assignee":{"login":"ci[bot]"},"labels":["bug",{"name":"goal","color":null}]}`))
	issue, err := s.client.Issue(t.Context(), widgets, 5)
	require.NoError(t, err)
	assert.Equal(t, protocol.Issue{
		Key: protocol.Key{Repo: 7, Number: 5}, Author: protocol.Account{Login: "Copilot", Bot: true},
		Labels: []string{"bug", "goal"}, Assignees: []protocol.Account{{Login: "ci[bot]", Bot: true}},
	}, issue)
}

func TestOutlineSkipsWhatGitHubWithholds(t *testing.T) {
	s := newScript(t)
	s.Handle("/graphql", answer(200, `{
		"data":{"repository":{"pullRequest":{"closingIssuesReferences":{"nodes":[null,{"number":2,"repository":{"databaseId":7}}]},"files":null}}},
		"errors":[{"type":"FORBIDDEN","path":["repository","pullRequest","closingIssuesReferences","nodes",0]},
			{"message":"The diff is too large.","path":["repository","pullRequest","files"]}]}`))
	outline, err := s.client.Outline(t.Context(), widgets, 5)
	require.NoError(t, err)
	assert.Equal(t, github.Outline{Closes: []protocol.Key{{Repo: 7, Number: 2}}}, outline)
}

func TestOldServersHaveNoRelations(t *testing.T) {
	client := newScript(t).client
	blockers, err := client.BlockedBy(t.Context(), widgets, 5)
	require.NoError(t, err)
	assert.Empty(t, blockers)
	parent, err := client.Parent(t.Context(), widgets, 5)
	require.NoError(t, err)
	assert.Zero(t, parent)
}

func TestFailedDeliveries(t *testing.T) {
	s := newScript(t)
	s.Handle("/app/hook/deliveries", answer(200, `[
		{"id":6,"guid":"twice","status_code":502,"delivered_at":"2026-03-02T09:06:00Z"},
		{"id":5,"guid":"cured","status_code":200,"delivered_at":"2026-03-02T09:05:00Z"}
	]`, `Link: <http://github.test/older?cursor=v1_5>; rel="next"`))
	s.Handle("/older", answer(200, `[
		{"id":4,"guid":"cured","status_code":500,"delivered_at":"2026-03-02T09:04:00Z"},
		{"id":3,"guid":"twice","status_code":502,"delivered_at":"2026-03-02T09:03:00Z"},
		{"id":2,"guid":"unanswered","status_code":0,"delivered_at":"2026-03-02T09:02:00Z"},
		{"id":1,"guid":"old","status_code":502,"delivered_at":"2026-03-02T08:00:00Z"}
	]`, `Link: <http://github.test/oldest>; rel="next"`))
	failed, err := s.app.FailedDeliveries(t.Context(), start)
	require.NoError(t, err)
	require.Len(t, failed, 2)
	assert.Equal(t, []int64{2, 6}, []int64{failed[0].ID, failed[1].ID})
}

func TestUnreadableTeamGivesNoRole(t *testing.T) {
	s := newScript(t)
	s.Handle("/repos/acme/widgets/collaborators/ann/permission",
		answer(200, `{"permission":"write","role_name":"release-manager","user":{"permissions":{"maintain":true}}}`))
	s.Handle("/orgs/acme/teams/secret/", answer(403, `{"message":"Resource not accessible by integration"}`))
	s.Handle("/orgs/acme/teams/invited/", answer(200, `{"state":"pending"}`))
	ann := protocol.Account{Login: "ann"}
	who, err := s.client.Person(t.Context(), widgets, ann, []string{"acme/secret", "acme/invited"})
	require.NoError(t, err)
	assert.Equal(t, protocol.Person{Account: ann, Permission: protocol.Maintain}, who)
}

func TestEmptyRepositoryIsFreeToPoll(t *testing.T) {
	s := newScript(t)
	branches := `[]`
	s.HandleFunc("/installation/repositories", func(w http.ResponseWriter, r *http.Request) { tagged(w, r, `{"repositories":[]}`) })
	s.HandleFunc("/repos/acme/widgets/branches", func(w http.ResponseWriter, r *http.Request) { tagged(w, r, branches) })
	poll := func() []byte {
		s.statuses()
		s.clock.Advance(time.Minute)
		_, own, err := s.client.Config(t.Context(), widgets)
		require.NoError(t, err)
		return own
	}
	for range 3 {
		assert.Nil(t, poll())
	}
	assert.Equal(t, []int{304, 304}, s.statuses())

	branches = `[{"name":"main"}]`
	s.Handle("/repos/acme/widgets/contents/{$}", answer(200, `[{"name":".github"}]`))
	s.Handle("/repos/acme/widgets/contents/.github", answer(200, `[{"name":"heed.yml"}]`))
	s.Handle("/repos/acme/widgets/contents/.github/heed.yml", answer(200, `{"type":"file","encoding":"base64","content":""}`))
	assert.Equal(t, []byte{}, poll())
}

func TestNamesStayOnePartOfAPath(t *testing.T) {
	s := newScript(t)
	var got []string
	s.HandleFunc("DELETE "+issuePath+"/labels/{name}", func(_ http.ResponseWriter, r *http.Request) { got = append(got, r.PathValue("name")) })
	names := []string{"a#b", "status: on hold/founder", "50%?", "..", "停止"}
	for _, name := range append(names, "") {
		require.NoError(t, s.client.RemoveLabel(t.Context(), widgets, 5, name))
	}
	assert.Equal(t, names, got)
}
