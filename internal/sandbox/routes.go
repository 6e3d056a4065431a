package sandbox

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A route is an endpoint and who may call it. In its path, {x} is a segment,
// {x_id} and {x_number} are digits, and {x...} is the rest.
type route struct {
	method   string
	path     []string
	handle   func(*call) reply
	audience audience
	// For a repository: the App permission, at the level that the method needs,
	// and a person's least role.
	permission string
	role       Role
}

func site(pattern string, who audience, handle func(*call) reply) route {
	method, path, _ := strings.Cut(pattern, " ")
	return route{method: method, path: strings.Split(path, "/")[1:], handle: handle, audience: who}
}

func repo(pattern, permission string, role Role, handle func(*call) reply) route {
	r := site(pattern, anyone, handle)
	r.permission, r.role = permission, role
	return r
}

var siteRoutes = []route{
	site("GET /app", apps, (*call).getApp),
	site("GET /app/installations", apps, (*call).listInstallations),
	site("GET /app/installations/{installation_id}", apps, (*call).getInstallation),
	site("POST /app/installations/{installation_id}/access_tokens", apps, (*call).createToken),
	site("GET /app/hook/config", apps, (*call).getHookConfig),
	site("GET /app/hook/deliveries", apps, (*call).listDeliveries),
	site("POST /app/hook/deliveries/{delivery_id}/attempts", apps, (*call).redeliver),
	site("GET /installation/repositories", installations, (*call).listInstallationRepos),
	site("GET /user", users, (*call).getViewer),
	site("GET /user/installations", appUsers, (*call).listUserInstallations),
	site("GET /user/installations/{installation_id}/repositories", appUsers, (*call).listUserInstallationRepos),
	site("GET /users/{username}", anyone, (*call).getUser),
	site("GET /orgs/{org}/teams/{team_slug}/members", anyone, (*call).listTeamMembers),
	site("GET /orgs/{org}/teams/{team_slug}/memberships/{username}", anyone, (*call).getMembership),
	site("POST /app-manifests/{code}/conversions", anyone, (*call).convertManifest),
	site("POST /graphql", anyone, (*call).graphQL),
	site("GET /rate_limit", anyone, (*call).getRateLimit),
}

// repoRoutes lie under both /repos/{owner}/{repo} and /repositories/{id}.
var repoRoutes = []route{
	repo("GET ", "metadata", Read, (*call).getRepo),
	site("GET /installation", apps, (*call).getRepoInstallation),
	repo("GET /collaborators", "metadata", Write, (*call).listCollaborators),
	repo("GET /collaborators/{username}/permission", "metadata", Write, (*call).getPermission),

	repo("GET /issues", "issues", Read, (*call).listIssues),
	repo("POST /issues", "issues", Read, (*call).createIssue),
	repo("GET /issues/events", "issues", Read, (*call).listRepoEvents),
	repo("GET /issues/comments", "issues", Read, (*call).listRepoComments),
	repo("GET /issues/comments/{comment_id}", "issues", Read, (*call).getComment),
	repo("PATCH /issues/comments/{comment_id}", "issues", Read, (*call).updateComment),
	repo("DELETE /issues/comments/{comment_id}", "issues", Read, (*call).deleteComment),
	repo("GET /issues/{issue_number}", "issues", Read, (*call).getIssue),
	repo("PATCH /issues/{issue_number}", "issues", Read, (*call).updateIssue),
	repo("GET /issues/{issue_number}/timeline", "issues", Read, (*call).listTimeline),
	repo("GET /issues/{issue_number}/events", "issues", Read, (*call).listEvents),
	repo("GET /issues/{issue_number}/comments", "issues", Read, (*call).listComments),
	repo("POST /issues/{issue_number}/comments", "issues", Read, (*call).createComment),
	repo("GET /issues/{issue_number}/labels", "issues", Read, (*call).listIssueLabels),
	repo("POST /issues/{issue_number}/labels", "issues", Triage, (*call).writeIssueLabels),
	repo("PUT /issues/{issue_number}/labels", "issues", Triage, (*call).writeIssueLabels),
	repo("DELETE /issues/{issue_number}/labels/{name}", "issues", Triage, (*call).removeIssueLabel),

	repo("GET /issues/{issue_number}/parent", "issues", Read, (*call).getParent),
	repo("GET /issues/{issue_number}/sub_issues", "issues", Read, (*call).listSubIssues),
	repo("POST /issues/{issue_number}/sub_issues", "issues", Triage, (*call).addSubIssue),
	repo("DELETE /issues/{issue_number}/sub_issue", "issues", Triage, (*call).removeSubIssue),
	repo("GET /issues/{issue_number}/dependencies/blocking", "issues", Read, (*call).listBlocking),
	repo("GET /issues/{issue_number}/dependencies/blocked_by", "issues", Read, (*call).listBlockedBy),
	repo("POST /issues/{issue_number}/dependencies/blocked_by", "issues", Triage, (*call).addBlocker),
	repo("DELETE /issues/{issue_number}/dependencies/blocked_by/{issue_id}", "issues", Triage, (*call).removeBlocker),

	repo("GET /labels", "issues", Read, (*call).listLabels),
	repo("POST /labels", "issues", Write, (*call).createLabel),
	repo("GET /labels/{name}", "issues", Read, (*call).getLabel),
	repo("PATCH /labels/{name}", "issues", Write, (*call).updateLabel),
	repo("DELETE /labels/{name}", "issues", Write, (*call).deleteLabel),

	repo("GET /pulls", "pull_requests", Read, (*call).listPulls),
	repo("GET /pulls/{pull_number}", "pull_requests", Read, (*call).getPull),
	repo("GET /pulls/{pull_number}/commits", "pull_requests", Read, (*call).listPullCommits),
	repo("GET /pulls/{pull_number}/files", "pull_requests", Read, (*call).listPullFiles),
	repo("GET /commits/{ref}/pulls", "pull_requests", Read, (*call).listCommitPulls),

	repo("GET /contents/{path...}", "contents", Read, (*call).getContents),
	repo("GET /commits/{ref}", "contents", Read, (*call).getCommit),
	repo("GET /compare/{basehead...}", "contents", Read, (*call).compare),
	repo("GET /branches/{branch}", "contents", Read, (*call).getBranch),
	repo("GET /branches/{branch}/protection", "administration", Admin, (*call).getProtection),
	repo("GET /rules/branches/{branch}", "metadata", Read, (*call).listRules),

	repo("POST /check-runs", "checks", Write, (*call).createRun),
	repo("GET /check-runs/{check_run_id}", "checks", Read, (*call).getRun),
	repo("PATCH /check-runs/{check_run_id}", "checks", Write, (*call).updateRun),
	repo("GET /commits/{ref}/check-runs", "checks", Read, (*call).listRuns),
}

func (r route) match(method string, path []string) (params map[string]string, matched bool) {
	if method != r.method {
		return nil, false
	}
	params = map[string]string{}
	for i, part := range r.path {
		name, isParam := strings.CutPrefix(strings.TrimSuffix(part, "}"), "{")
		if name, isRest := strings.CutSuffix(name, "..."); isRest {
			params[name], _ = url.PathUnescape(strings.Join(path[i:], "/"))
			return params, true
		}
		numeric := strings.HasSuffix(part, "_id}") || strings.HasSuffix(part, "_number}")
		if i == len(path) || !isParam && part != path[i] || numeric && strings.Trim(path[i], "0123456789") != "" {
			return nil, false
		}
		if isParam {
			params[name], _ = url.PathUnescape(path[i])
		}
	}
	return params, len(path) == len(r.path)
}

// route finds the call's route, and fills in its parameters.
func (c *call) route() (route, bool) {
	return find(choose(c.inRepo, repoRoutes, siteRoutes), func(r route) (matched bool) {
		c.params, matched = r.match(c.method, c.path)
		return matched
	})
}

func (c *call) dispatch() reply {
	r, found := c.route()
	if !found {
		return notFound
	}
	if refusal, refused := r.audience.admit(c.auth); refused {
		return refusal
	}
	if c.method == http.MethodGet {
		c.moment = c.g.lagging()
	}
	if c.inRepo {
		return c.dispatchInRepo(r)
	}
	return r.handle(c)
}

func (c *call) dispatchInRepo(r route) reply {
	switch {
	case c.repo == nil || r.audience != apps && !c.auth.sees(c.repo):
		return notFound
	case c.asked != "" && !strings.EqualFold(c.asked, c.repo.fullName()):
		return c.moved(c.repo, c.path)
	case r.audience == apps:
		return r.handle(c)
	}
	if refusal, refused := c.findThread(); refused {
		return refusal
	}
	write := c.method != http.MethodGet
	need := permission{r.permission, choose(write, "write", "read")}
	if c.issue != nil {
		need.name = c.issue.permission()
	}
	switch {
	case c.auth.token == "" && (write || r.role != Read):
		return unauthenticated
	case !c.auth.may(c.repo, need) || r.role != Read && !c.auth.reaches(c.repo):
		return c.forbidden(need)
	case c.repo.issuesOff && (c.issue != nil && c.issue.pull == nil || write && slices.Equal(c.path, []string{"issues"})):
		return refuse(410, "Issues are disabled for this repo")
	case !c.holds(r.role):
		return lacksRole
	case write && c.repo.archived:
		return refuse(403, "Repository was archived so is read-only.")
	}
	return r.handle(c)
}

// findThread finds the issue, pull request or comment that the path names, if any.
func (c *call) findThread() (refusal reply, refused bool) {
	if c.params["comment_id"] != "" {
		c.comment = c.g.comments[c.number("comment_id")]
		if c.comment == nil || !c.comment.exists(c.moment) || c.comment.issue.repo != c.repo || c.comment.issue.gone() {
			return notFound, true
		}
		c.issue = c.comment.issue
	}
	if c.params["issue_number"]+c.params["pull_number"] == "" {
		return reply{}, false
	}
	c.issue = c.repo.issue(int(c.number("issue_number") + c.number("pull_number")))
	if c.issue == nil || c.params["pull_number"] != "" && c.issue.pull == nil {
		return notFound, true
	}
	switch to := c.issue.movedTo; {
	case c.issue.deleted:
		return refuse(410, "This issue was deleted"), true
	case to != nil && c.method == http.MethodGet && len(c.path) > 2:
		return notFound, true // The redirect covers the issue, and not its lists.
	case to != nil && c.auth.sees(to.repo):
		return c.moved(to.repo, slices.Concat([]string{"issues", itoa(to.Number)}, c.path[2:])), true
	}
	_, exists := c.issue.states.at(c.moment)
	return notFound, !exists || c.issue.gone()
}
