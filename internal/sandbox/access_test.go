package sandbox_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
)

func TestGhinstallationSignsInOverTheNetwork(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.Listen("127.0.0.1:0"))
	transport, err := ghinstallation.New(http.DefaultTransport, w.app.ID, w.installation.ID, w.app.PrivateKey())
	require.NoError(t, err)
	transport.BaseURL = w.APIURL()
	get := func() int {
		resp, err := (&http.Client{Transport: transport}).Get(w.APIURL() + "repos/acme/api")
		require.NoError(t, err)
		resp.Body.Close()
		return resp.StatusCode
	}
	assert.Equal(t, []int{200, 200}, []int{get(), get()})
	assert.Equal(t, sandbox.Counts{Calls: 3, Charged: 2}, w.Counts(), "one token serves both calls")
	w.ExpireTokens()
	assert.Equal(t, 401, get())
}

func TestEachCredentialHasItsPlace(t *testing.T) {
	w := newWorld(t)
	app := w.as(w.app.JWT())
	w.do(401, "GET /app")
	w.do(403, "GET /user")
	app.do(401, "GET ~")
	w.as(app.token+"x").do(401, "GET /app")
	w.as("").do(404, "GET ~")
	w.as(w.Token("eve")).do(404, "GET ~")
	w.as(w.Token("fay")).do(403, "GET /user/installations")

	w.repo.Public().Open("fay", "A", "")
	w.as("").get("~/issues/1")
	w.as("").do(401, `POST ~/issues/1/comments {"body":"x"}`)
	eve := w.as(w.Token("eve"))
	eve.do(201, `POST ~/issues/1/comments {"body":"x"}`)
	eve.do(403, `POST ~/issues/1/labels ["x"]`)
	eve.do(403, `PATCH ~/issues/1 {"state":"closed"}`)
	eve.do(403, "DELETE "+w.do(201, `POST ~/issues/1/comments {"body":"Card"}`).Get("url").Str)
	assert.Empty(t, w.as(w.app.UserToken("eve")).get("/user/installations").list("installations"), "only explicit access is listed")

	w.Repo("other/secret").Grant("fay", sandbox.Admin)
	w.as(w.Token("fay")).get("/repos/other/secret")
	w.as(w.app.UserToken("fay")).do(404, "GET /repos/other/secret")
}

func TestPermissionsAndSubscriptionsAreEnforced(t *testing.T) {
	w := newWorld(t)
	reader := w.Register(sandbox.Manifest{Name: "Reader", Events: []string{"issue_comment", "push"}, Permissions: map[string]string{"issues": "read"}})
	as := w.as(reader.Install("acme", w.repo).Token())
	reader.Hold()
	w.repo.Open("fay", "A", "").Comment("bob", "Hello")
	w.repo.Commit("fay", "a", "b")
	w.Repo("acme/web").Open("fay", "A", "").Comment("bob", "Hello")
	w.Team("acme/leads", "fay")

	pending := reader.Pending()
	require.Len(t, pending, 1)
	assert.Equal(t, "issue_comment", pending[0].Event)
	as.get("~/issues/1")
	assert.Equal(t, "issues=write", as.do(403, `POST ~/issues/1/comments {"body":"x"}`).header.Get("X-Accepted-GitHub-Permissions"))
	as.do(403, "GET ~/contents/a")
	as.do(403, "GET /orgs/acme/teams/leads/memberships/fay")
	as.do(404, "GET /repos/acme/web")
}

func TestSuspensionAndRemoval(t *testing.T) {
	w := newWorld(t)
	app, token := w.as(w.app.JWT()), fmt.Sprintf("POST /app/installations/%d/access_tokens", w.installation.ID)
	w.installation.Suspend()
	w.repo.Open("fay", "Unheard", "")
	w.do(403, "GET ~")
	app.do(403, token)
	w.installation.Unsuspend()
	w.get("~")
	w.installation.Remove()
	w.do(401, "GET ~")
	app.do(404, token)
	assert.Equal(t, []string{"installation.suspend", "installation.unsuspend", "installation.deleted"}, w.heard())
}

func TestRoles(t *testing.T) {
	w := newWorld(t)
	leads := w.Team("acme/leads")
	leads.Nest(w.Team("acme/seniors", "sam"))
	leads.Invite("pat")
	w.repo.Public().Grant("tia", sandbox.Triage).Grant("cy", sandbox.Custom("release", sandbox.Write)).GrantTeam(leads, sandbox.Maintain)
	w.User("Copilot")
	for login, want := range map[string][]string{"FAY": {"admin", "admin"}, "sam": {"write", "maintain"}, "tia": {"read", "triage"},
		"cy": {"write", "release"}, "pat": {"read", "read"}, "heed%5Bbot%5D": {"none", ""}} {
		assert.Equal(t, want, w.get("~/collaborators/"+login+"/permission").list("[permission,role_name]"), login)
	}
	w.do(404, "GET ~/collaborators/Copilot/permission")
	assert.Equal(t, []string{"fay", "sam"}, w.get("~/collaborators?permission=maintain").list("#.login"))
	assert.Equal(t, "pending", w.get("/orgs/acme/teams/leads/memberships/pat").Get("state").Str)
	w.do(404, "GET /orgs/acme/teams/leads/memberships/bob")
}
