package sandbox

import (
	"bytes"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

const maxListedThreads = 200

var sanitizer = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowAttrs("type", "checked", "disabled").OnElements("input") // task lists
	return policy
})

// markdown renders a comment as GitHub does: single newlines break, and harmless HTML stays.
func markdown(text string) (template.HTML, error) {
	var out bytes.Buffer
	err := goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(html.WithHardWraps(), html.WithUnsafe())).Convert([]byte(text), &out)
	return template.HTML(sanitizer().Sanitize(out.String())), err
}

func when(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

func chip(name, color string) obj {
	rgb, _ := strconv.ParseUint(color, 16, 32)
	light := 299*(rgb>>16)+587*(rgb>>8&0xff)+114*(rgb&0xff) > 140_000
	return obj{"Name": name, "Color": color, "Ink": choose(light, "black", "white")}
}

func (i *Issue) summary() obj {
	s := i.states.latest()
	state := s.name()
	if i.pull != nil && i.pull.mergedAs != nil {
		state = "merged"
	}
	return obj{"Number": i.Number, "Name": s.title, "URL": i.htmlURL(), "State": state, "Pull": i.pull != nil,
		"Labels": each(s.liveLabels(), func(l *label) obj { return chip(l.name, l.color) })}
}

func (r *Repo) summary() obj { return obj{"Name": r.fullName(), "URL": r.htmlURL()} }

func (g *GitHub) homePage(*http.Request) page {
	repos := filter(g.repos, func(r *Repo) bool { return !r.deleted })
	return show("home", "Repositories", obj{"Repos": each(repos, (*Repo).summary)})
}

func (g *GitHub) repoAt(r *http.Request) *Repo {
	if repo := g.names[strings.ToLower(r.PathValue("owner")+"/"+r.PathValue("repo"))]; repo != nil && !repo.deleted {
		return repo
	}
	return nil
}

func (g *GitHub) threadAt(r *http.Request) *Issue {
	repo := g.repoAt(r)
	if repo == nil {
		return nil
	}
	i := repo.issue(integer(r.PathValue("number")))
	for i != nil && i.movedTo != nil {
		i = i.movedTo
	}
	return choose(i != nil && !i.deleted, i, nil)
}

func (g *GitHub) repoPage(r *http.Request) page {
	repo := g.repoAt(r)
	if repo == nil {
		return noPage
	}
	threads := filter(repo.issues, func(i *Issue) bool { return !i.gone() })
	slices.Reverse(threads)
	return show("repo", repo.fullName(), obj{"Threads": each(window(threads, 0, maxListedThreads), (*Issue).summary)})
}

func (g *GitHub) threadPage(r *http.Request) page {
	i := g.threadAt(r)
	if i == nil {
		return noPage
	}
	s := i.states.latest()
	entries := []obj{{"Anchor": "issue-" + itoa(i.ID), "By": i.author.login, "At": when(i.created), "Body": s.body}}
	for _, e := range filter(i.timeline, func(e *event) bool { return e.exists(present) }) {
		entries = append(entries, e.entry())
	}
	var checks []CheckRun
	if i.pull != nil {
		for _, x := range i.repo.runsOn(i.pull.heads.latest().sha) {
			run := x.states.latest()
			checks = append(filter(checks, func(older CheckRun) bool { return older.Name != run.Name }), run)
		}
	}
	return show("thread", s.title, i.summary().with(obj{"Repo": i.repo.summary(), "Entries": entries, "Checks": checks, "People": g.people()}))
}

func (e *event) entry() obj {
	o := obj{"Anchor": "event-" + itoa(e.id), "By": e.by.login, "At": when(e.at)}
	if e.comment != nil {
		return o.with(obj{"Anchor": "issuecomment-" + itoa(e.comment.ID), "Body": e.comment.states.latest().body, "Edited": len(e.comment.states) > 1})
	}
	o["Did"] = strings.ReplaceAll(e.kind, "_", " ")
	if l, isLabel := e.detail["label"].(obj); isLabel {
		o["Did"], o["Label"] = choose(e.kind == "labeled", "added", "removed"), chip(e.labelName(), l["color"].(string))
	}
	if who, isAssignment := e.detail["assignee"].(obj); isAssignment {
		o["Did"] = e.kind + " " + who["login"].(string)
	}
	if e.source != nil {
		o["Did"], o["Source"] = "mentioned this in", e.source.summary()
	}
	return o
}

func (g *GitHub) postComment(r *http.Request) page {
	i, user, body := g.threadAt(r), r.FormValue("user"), r.FormValue("body")
	switch {
	case i == nil:
		return noPage
	case user == "" || strings.TrimSpace(body) == "" || len(body) > maxBodyBytes:
		return complain(http.StatusUnprocessableEntity, "A comment needs an author and a text that is not too long.")
	}
	return redirect(i.comment(g.actor(user), body).htmlURL())
}
