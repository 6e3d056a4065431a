package sandbox

import (
	"bytes"
	_ "embed"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"sync"
)

//go:embed pages.html
var pagesText string

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"markdown": markdown}).Parse(pagesText))
})

// A page is what a web request comes to: a template and its data, a redirect, or JSON.
type page struct {
	status   int
	template string
	data     obj
	location string
}

func show(template, title string, data obj) page {
	return page{status: http.StatusOK, template: template, data: data.with(obj{"Title": title})}
}

func complain(status int, message string) page {
	p := show("message", http.StatusText(status), obj{"Message": message})
	p.status = status
	return p
}

var noPage = complain(http.StatusNotFound, "There is nothing at this address.")

// redirect adds the parameters that are not empty to an address.
func redirect(address string, pairs ...string) page {
	u, err := url.Parse(address)
	if err != nil {
		return complain(http.StatusBadRequest, err.Error())
	}
	query := u.Query()
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	u.RawQuery = query.Encode()
	return page{status: http.StatusFound, location: u.String()}
}

// webRoutes have no sign-in: each form asks who you are, and every page is open to all.
var webRoutes = map[string]func(*GitHub, *http.Request) page{
	"GET /{$}":                             (*GitHub).homePage,
	"GET /{owner}/{repo}":                  (*GitHub).repoPage,
	"GET /{owner}/{repo}/issues":           (*GitHub).repoPage,
	"GET /{owner}/{repo}/issues/{number}":  (*GitHub).threadPage,
	"GET /{owner}/{repo}/pull/{number}":    (*GitHub).threadPage,
	"POST /{owner}/{repo}/issues/{number}": (*GitHub).postComment,
	"POST /{owner}/{repo}/pull/{number}":   (*GitHub).postComment,

	"POST /settings/apps/new":                     (*GitHub).manifestPage,
	"POST /organizations/{org}/settings/apps/new": (*GitHub).manifestPage,
	"GET /apps/{slug}":                            (*GitHub).installPage,
	"GET /apps/{slug}/installations/new":          (*GitHub).installPage,
	"GET /github-apps/{slug}/installations/new":   (*GitHub).installPage,
	"POST /apps/{slug}/installations/new":         (*GitHub).finishInstall,
	"GET /login/oauth/authorize":                  (*GitHub).authorizePage,
	"POST /login/oauth/authorize":                 (*GitHub).authorizePage,
	"POST /login/oauth/access_token":              (*GitHub).exchangeCode,
}

func (g *GitHub) newWeb() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range webRoutes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := r.ParseForm(); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			locked(g, func() page { return handle(g, r) }).write(w, r)
		})
	}
	return mux
}

// write runs outside the lock, since Markdown can be slow.
func (p page) write(w http.ResponseWriter, r *http.Request) {
	switch {
	case p.location != "":
		http.Redirect(w, r, p.location, p.status)
	case p.template == "":
		writeFields(w, r, p.data)
	default:
		var body bytes.Buffer
		if err := pages().ExecuteTemplate(&body, p.template, p.data); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		maps.Copy(w.Header(), http.Header{
			"Content-Type":            {"text/html; charset=utf-8"},
			"Content-Security-Policy": {"default-src 'none'; style-src 'unsafe-inline'"},
		})
		w.WriteHeader(p.status)
		_, _ = body.WriteTo(w)
	}
}

func (g *GitHub) logins(keep func(*account) bool) []string {
	return each(g.sortedAccounts(keep), func(a *account) string { return a.login })
}

func (g *GitHub) people() []string {
	return g.logins(func(a *account) bool { return a.kind == person })
}
