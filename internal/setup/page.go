package setup

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed pages.html
	pagesHTML string
	//go:embed style.css
	style string
)

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"words": func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	}).Parse(pagesHTML))
})

type page struct {
	// Name is its template's.
	Name, Title string
	// Step is its place in the flow, from 1, or 0 outside it.
	Step int
	// PostsTo is the one other site that its form may go to.
	PostsTo string
	Data    any
}

func show(w http.ResponseWriter, status int, p page) {
	sum := sha256.Sum256([]byte(style))
	targets := "'self'"
	if p.PostsTo != "" {
		targets = origin(p.PostsTo)
	}
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+
		"'; img-src data:; base-uri 'none'; frame-ancestors 'none'; form-action "+targets)
	// The link's token is in the address, which must not follow the browser to GitHub.
	h.Set("Referrer-Policy", "strict-origin")
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages().ExecuteTemplate(w, p.Name, p) // Only a browser that has gone makes this fail.
}

// message is a page that says why set-up does not go on, and what to do.
type message struct{ Title, Why, Next string }

var (
	needsLink = message{"Set-up needs its link", "This server has no GitHub App yet, and only its operator can give it one.",
		"Open the link that Heed printed when it started. Each start prints a new one, and ends the last."}
	over = message{"Set-up is done", "This server has its GitHub App, so set-up is closed for good.",
		"To install the App or see what it lacks, run “heed doctor” on the server."}
)

func tell(w http.ResponseWriter, status int, m message) {
	show(w, status, page{Name: "message", Title: m.Title, Data: m})
}
