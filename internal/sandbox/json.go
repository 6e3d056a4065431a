package sandbox

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"strconv"
	"time"
)

// An obj is a JSON object. A nil one is null.
type obj map[string]any

// with adds more's fields to o, and returns o.
func (o obj) with(more obj) obj {
	maps.Copy(o, more)
	return o
}

// linked adds a field for each link, which is a path under base.
func (o obj) linked(base string, links map[string]string) obj {
	for field, path := range links {
		o[field] = base + path
	}
	return o
}

func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func orNull(s string) any { return choose[any](s == "", nil, s) }

func itoa[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func nodeID(kind string, id int64) string { return kind + "_kwDO" + itoa(id) }

var userLinks = map[string]string{
	"url": "", "followers_url": "/followers", "following_url": "/following{/other_user}", "gists_url": "/gists{/gist_id}",
	"starred_url": "/starred{/owner}{/repo}", "subscriptions_url": "/subscriptions", "organizations_url": "/orgs",
	"repos_url": "/repos", "events_url": "/events{/privacy}", "received_events_url": "/received_events",
}

func (g *GitHub) userJSON(a *account) obj {
	if a == nil {
		return nil
	}
	return obj{
		"login": a.login, "id": a.id, "node_id": nodeID("U", a.id), "type": a.kind, "site_admin": false, "user_view_type": "public",
		"avatar_url": g.url + "/avatars/u/" + itoa(a.id), "gravatar_id": "", "html_url": g.url + "/" + url.PathEscape(a.login),
	}.linked(g.api()+"/users/"+url.PathEscape(a.login), userLinks)
}

func (g *GitHub) profileJSON(a *account) obj {
	const joined = "2020-01-01T00:00:00Z"
	return g.userJSON(a).with(obj{
		"name": nil, "bio": nil, "blog": "", "company": nil, "email": nil, "hireable": nil, "location": nil,
		"followers": 0, "following": 0, "public_gists": 0, "public_repos": 0, "created_at": joined, "updated_at": joined,
	})
}

var orgLinks = map[string]string{
	"url": "", "repos_url": "/repos", "events_url": "/events", "hooks_url": "/hooks", "issues_url": "/issues",
	"members_url": "/members{/member}", "public_members_url": "/public_members{/member}",
}

func (g *GitHub) orgJSON(a *account) obj {
	return obj{"login": a.login, "id": a.id, "node_id": nodeID("O", a.id), "description": "",
		"avatar_url": g.url + "/avatars/u/" + itoa(a.id)}.linked(g.api()+"/orgs/"+a.login, orgLinks)
}

func reactionsJSON(subject string) obj {
	return obj{"url": subject + "/reactions", "total_count": 0,
		"+1": 0, "-1": 0, "laugh": 0, "hooray": 0, "confused": 0, "heart": 0, "rocket": 0, "eyes": 0}
}

// association hides an organization's members, as private membership does.
func (r *Repo) association(a *account) string {
	switch {
	case a == r.owner:
		return "OWNER"
	case r.granted(a) == None:
		return "NONE"
	}
	return choose(r.owner.kind == organization, "CONTRIBUTOR", "COLLABORATOR")
}
