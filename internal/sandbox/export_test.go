package sandbox

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Unvisited lists the routes that have never succeeded.
func (g *GitHub) Unvisited() []string {
	name := func(r route) string { return r.method + " /" + strings.Join(r.path, "/") }
	left := each(slices.Concat(siteRoutes, repoRoutes), name)
	for _, e := range filter(g.Exchanges(), func(e Exchange) bool { return e.Status/100 == 2 }) {
		c := g.newCall(&http.Request{Method: e.Method, URL: e.URL}, nil)
		r, _ := c.route()
		left = without(left, name(r))
	}
	return left
}

// RepoEvents lists the events that a repository can send.
func RepoEvents() []string { return slices.Sorted(maps.Keys(eventPermissions)) }
