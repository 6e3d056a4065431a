package sandbox

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A call is one API request on its way to an answer.
type call struct {
	g         *GitHub
	public    Call
	method    string
	path      []string // escaped segments; for a repository, those after its name or id
	query     url.Values
	accept    string
	body      []byte
	auth      *credential
	authError error
	header    http.Header // of the answer

	inRepo  bool
	asked   string // the full name by which the repository was asked for
	params  map[string]string
	moment  moment
	repo    *Repo
	issue   *Issue
	comment *Comment
}

func (g *GitHub) newCall(r *http.Request, body []byte) *call {
	path := strings.TrimPrefix(strings.TrimPrefix(r.URL.EscapedPath(), restPrefix), "/api")
	c := &call{g: g, method: r.Method, path: strings.Split(strings.Trim(path, "/"), "/"), query: r.URL.Query(),
		accept: r.Header.Get("Accept"), body: body, header: http.Header{}}
	switch p := c.path; {
	case len(p) >= 3 && p[0] == "repos":
		c.inRepo, c.asked, c.path = true, p[1]+"/"+p[2], p[3:]
		c.repo = g.names[strings.ToLower(c.asked)]
	case len(p) >= 2 && p[0] == "repositories":
		id, _ := strconv.ParseInt(p[1], 10, 64)
		if c.inRepo, c.repo, c.path = true, g.byID[id], p[2:]; c.repo != nil {
			path = strings.Join(append([]string{"/repos", c.repo.fullName()}, c.path...), "/")
		}
	}
	path, _ = url.PathUnescape(path)
	c.public = Call{Method: r.Method, Path: path, Body: body}
	if c.auth, c.authError = g.authenticate(r.Header.Get("Authorization")); c.authError != nil {
		return c
	}
	if c.auth.installation != nil {
		c.public.Installation = c.auth.installation.ID
	}
	if c.auth.user != nil {
		c.public.By = c.auth.user.login
	} else if c.auth.app != nil {
		c.public.By = c.auth.app.Login
	}
	return c
}

func (c *call) decode(form any) bool { return json.Unmarshal(c.body, form) == nil }

func (c *call) number(param string) int64 {
	n, _ := strconv.ParseInt(c.params[param], 10, 64)
	return n
}

func (c *call) since() (_ time.Time, valid bool) {
	t, err := time.Parse(time.RFC3339, c.query.Get("since"))
	return t, err == nil || !c.query.Has("since")
}

// A reply's body is JSON, unless it is nil or bytes.
type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }

func refuse(status int, message string) reply {
	return reply{status, obj{"message": message, "documentation_url": "https://docs.github.com/rest", "status": itoa(status)}}
}

var (
	noContent       = reply{status: http.StatusNoContent}
	unreadable      = refuse(400, "Problems parsing JSON")
	unauthenticated = refuse(401, "Requires authentication")
	lacksRole       = refuse(403, "Must have more access to this repository.")
	suspended       = refuse(403, "This installation has been suspended")
	notFound        = refuse(404, "Not Found")
)

func invalid(resource, field, code string) reply {
	return failedValidation(obj{"resource": resource, "field": field, "code": code})
}

// tooLong cites a limit that is not the one enforced, as GitHub does.
func tooLong(resource string) reply {
	return failedValidation(obj{"resource": resource, "field": "body", "code": "custom", "message": "body is too long (maximum is 65536 characters)"})
}

func failedValidation(problem obj) reply {
	r := refuse(422, "Validation Failed")
	r.body.(obj)["errors"] = []obj{problem}
	return r
}

// moved redirects to the rest of the path within another repository.
func (c *call) moved(to *Repo, path []string) reply {
	address := c.g.address(to, path, c.query)
	c.header.Set("Location", address)
	return reply{http.StatusMovedPermanently, obj{"message": "Moved Permanently", "url": address}}
}

// address names a repository by id, as GitHub's own links do.
func (g *GitHub) address(repo *Repo, path []string, query url.Values) string {
	root := g.api()
	if repo != nil {
		root += "/repositories/" + itoa(repo.ID)
	}
	return strings.TrimSuffix(strings.Join(append([]string{root}, path...), "/")+"?"+query.Encode(), "?")
}

// link adds to the Link header this address with some parameters replaced.
func (c *call) link(rel string, pairs ...string) {
	query := maps.Clone(c.query)
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	link := "<" + c.g.address(c.repo, c.path, query) + `>; rel="` + rel + `"`
	c.header.Set("Link", strings.TrimPrefix(c.header.Get("Link")+", "+link, ", "))
}

func (c *call) page() (page, size int) {
	page, _ = strconv.Atoi(c.query.Get("page"))
	size, _ = strconv.Atoi(c.query.Get("per_page"))
	return min(max(page, 1), 1<<20), choose(size < 1, 30, min(size, 100))
}

func window[T any](list []T, start, size int) []T {
	return list[min(start, len(list)):min(start+size, len(list))]
}

// pageOf returns the page that was asked for, and links the others.
func pageOf[T any](c *call, list []T) []T {
	page, size := c.page()
	if page > 1 {
		c.link("prev", "page", itoa(page-1))
	}
	if last := (len(list) + size - 1) / size; page < last {
		c.link("next", "page", itoa(page+1))
		c.link("last", "page", itoa(last))
	}
	if page > 1 {
		c.link("first", "page", "1")
	}
	return window(list, (page-1)*size, size)
}

func paged[T any](c *call, list []T, render func(T) obj) reply {
	return ok(each(pageOf(c, list), render))
}

// counted is paged for the lists that come with a total.
func counted[T any](c *call, key string, list []T, render func(T) obj) reply {
	return ok(obj{"total_count": len(list), key: each(pageOf(c, list), render)})
}
