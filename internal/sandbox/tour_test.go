package sandbox_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"heed/internal/sandbox"
)

func TestTheTourMissesNothing(t *testing.T) {
	w := tour(t)
	assert.Empty(t, w.Unvisited())
	events := map[string]bool{}
	for _, d := range w.app.Deliveries() {
		events[d.Event] = true
	}
	assert.ElementsMatch(t, append(sandbox.RepoEvents(), "installation", "installation_repositories"), slices.Collect(maps.Keys(events)))
}

func TestTheTourIsTheSameEachTime(t *testing.T) {
	payloads := func() (all []string) {
		for _, d := range tour(t).app.Deliveries() {
			all = append(all, d.GUID+string(d.Payload))
		}
		return all
	}
	assert.Equal(t, payloads(), payloads())
}

// tour calls every route, with valid requests only, and causes every event.
func tour(t *testing.T) *world {
	w := newWorld(t)
	w.SetLimits(sandbox.Limits{Hourly: 5000})
	for _, stop := range []func(*world){tourPeople, tourIssues, tourRelations, tourPulls, tourApp, tourEndings} {
		stop(w)
		for _, d := range w.app.Pending() {
			d.Drop()
		}
	}
	return w
}

func tourPeople(w *world) {
	w.repo.Grant("nina", sandbox.Read).Grant("nina", sandbox.None).GrantTeam(w.Team("acme/leads", "fay"), sandbox.Read)
	for _, path := range []string{"~", fmt.Sprint("/repositories/", w.repo.ID), "/installation/repositories", "/rate_limit",
		"/users/fay", "/users/heed%5Bbot%5D", "/orgs/acme/teams/leads/memberships/fay", "/orgs/acme/teams/leads/members",
		"~/collaborators", "~/collaborators/bob/permission", "~/collaborators/heed%5Bbot%5D/permission"} {
		w.get(path)
	}
	fay := w.as(w.app.UserToken("fay"))
	fay.get("/user")
	fay.get("/user/installations")
	fay.get(fmt.Sprintf("/user/installations/%d/repositories", w.installation.ID))
	w.as("wrong").do(401, "GET ~")
}

func tourIssues(w *world) {
	issue := w.repo.Open("fay", "Search", "Add it.", "PROPOSED")
	issue.Edit("bob", "Add it well.")
	issue.Retitle("bob", "Better search")
	issue.Assign("fay", "bob", "Copilot")
	issue.Unassign("fay", "Copilot")
	issue.Comment("cos[bot]", "Approved.").Edit("fay", "Approved!")
	issue.Lock("fay")
	w.do(403, `POST ~/issues/1/comments {"body":"Locked out."}`)
	issue.Unlock("fay")
	w.do(201, `POST ~/issues {"title":"Digest","body":"See #1.","labels":["digest"],"assignees":["fay"]}`)
	w.do(200, `PATCH ~/issues/2 {"title":"The digest","body":"See #1 again.","state":"closed","state_reason":"not_planned"}`)
	w.do(200, `PATCH ~/issues/2 {"state":"open"}`)

	comment := "~/issues/comments/" + w.do(201, `POST ~/issues/1/comments {"body":"Card"}`).Get("id").Raw
	w.do(200, "PATCH "+comment+` {"body":"New card"}`)
	w.do(201, `POST ~/labels {"name":"halt:review","color":"b60205","description":"Waits for review"}`)
	w.do(422, `POST ~/labels {"name":"halt:review"}`)
	w.do(200, `PATCH ~/labels/halt:review {"new_name":"halt"}`)
	w.do(200, `POST ~/issues/1/labels {"labels":["halt"]}`)
	w.do(200, `PUT ~/issues/1/labels {"labels":["halt","bug"]}`)
	w.do(200, `DELETE ~/issues/1/labels/bug`)
	for _, path := range []string{comment, "~/issues/1/labels", "~/labels", "~/labels/halt", "~/issues/comments?sort=updated&direction=asc",
		"~/issues/1/comments", "~/issues/1", w.get("~/issues?per_page=1&state=all").next()} {
		w.get(path)
	}
	w.do(204, "DELETE "+comment)
	w.do(204, "DELETE ~/labels/halt")
}

func tourRelations(w *world) {
	other := w.repo.Issue(2).ID
	w.do(201, fmt.Sprintf(`POST ~/issues/1/sub_issues {"sub_issue_id":%d}`, other))
	w.do(201, fmt.Sprintf(`POST ~/issues/1/dependencies/blocked_by {"issue_id":%d}`, other))
	for _, path := range []string{"1/sub_issues", "2/parent", "1/dependencies/blocked_by", "2/dependencies/blocking"} {
		w.get("~/issues/" + path)
	}
	w.do(200, fmt.Sprintf(`DELETE ~/issues/1/sub_issue {"sub_issue_id":%d}`, other))
	w.do(200, fmt.Sprintf(`DELETE ~/issues/1/dependencies/blocked_by/%d`, other))
}

func tourPulls(w *world) {
	w.repo.Push("fay", "main", "Start", sandbox.Files{"old.go": "old\n", "gone.go": "gone\n", "docs/a.md": "a\n"})
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Search", Body: "Fixes #1", Base: "next", Files: sandbox.Files{"search.go": "x\n"}})
	pull.Retarget("bob", "main")
	pull.Edit("bob", "Closes #1")
	pull.Link("bob", w.repo.Issue(2))
	pull.Comment("fay", "Looks good.")
	pull.Label("fay", "bug")
	pull.Close("bob")
	pull.Reopen("bob")
	head := pull.Push("bob", "More", sandbox.Files{"new.go": sandbox.MovedFrom("old.go"), "gone.go": sandbox.Deleted})

	run := "~/check-runs/" + w.do(201, `POST ~/check-runs {"name":"gate","status":"in_progress","head_sha":"`+head+`"}`).Get("id").Raw
	w.do(200, "PATCH "+run+` {"status":"completed","conclusion":"success","output":{"title":"Clear","summary":"Nothing blocks."}}`)
	w.repo.Rerun("bob", head, "gate")
	w.repo.RerunAll("bob", head)
	w.repo.Protect(sandbox.Protection{Checks: []string{"gate"}, App: w.app})
	w.as(w.Token("fay")).get("~/branches/main/protection")
	w.get("~/branches/main")
	w.repo.Protect(sandbox.Protection{Checks: []string{"gate"}, App: w.app, Ruleset: true})
	for _, path := range []string{run, "~/pulls", "~/pulls/3", "~/pulls/3/commits", "~/pulls/3/files", "~/compare/main..." + head,
		"~/commits/" + head, "~/commits/" + head + "/pulls", "~/commits/" + head + "/check-runs",
		"~/contents/docs", "~/contents/docs/a.md?ref=main", "~/rules/branches/main"} {
		w.get(path)
	}
	w.query(`pullRequest(number: 3) { closingIssuesReferences(first: 10) { nodes { number } } }`)
	w.repo.Enqueue("fay", pull)
	pull.Merge("fay")
	for _, path := range []string{"~/pulls/3", "~/issues/1/timeline", "~/issues/1/events", "~/issues/2/timeline", "~/issues/3/timeline", "~/issues/events?per_page=100"} {
		w.get(path)
	}
}

func tourApp(w *world) {
	app, installation := w.as(w.app.JWT()), fmt.Sprint("/app/installations/", w.installation.ID)
	for _, path := range []string{"/app", "/app/installations", installation, "~/installation", "/app/hook/config"} {
		app.get(path)
	}
	app.do(201, "POST "+installation+"/access_tokens")
	app.do(202, "POST /app/hook/deliveries/"+app.get("/app/hook/deliveries").Get("0.id").Raw+"/attempts")
	w.as("").do(201, "POST /app-manifests/"+w.createApp("/settings/apps/new", "Other").Get("code")+"/conversions")
}

func tourEndings(w *world) {
	web := w.Repo("acme/web")
	w.repo.Issue(1).Transfer("fay", web)
	w.do(301, "GET ~/issues/1")
	w.get("/repos/acme/web/issues/1/timeline")
	w.repo.Issue(2).Delete("fay")
	w.do(410, "GET ~/issues/2")
	web.Public().Private().Archive("fay")
	web.Unarchive("fay")
	web.Rename("fay", "site")
	w.do(301, "GET /repos/acme/web")
	personal := w.app.Install("fay")
	web.Transfer("fay", "fay")
	web.Open("fay", "Mine", "")
	web.Transfer("fay", "acme")
	web.Delete("fay")
	personal.Accept(map[string]string{"issues": "read"})
	personal.Suspend()
	personal.Unsuspend()
	personal.Remove()
}
