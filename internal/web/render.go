package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"heed/internal/view"
)

//go:embed templates assets
var files embed.FS

// page is one answer: a template, what it shows, and what the frame around it needs.
type page struct {
	Status   int
	Template string
	Data     any

	Title, Section, Login string
	// Main is the template's output, and Version tells one from another.
	Main    template.HTML
	Version string
}

func (s *site) parse() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"at":      func(path string) string { return s.base + path },
		"asset":   func(name string) string { return s.base + "/assets/" + assetsVersion() + "/" + name },
		"task":    func(repo string, number int) string { return fmt.Sprintf("%s/tasks/%s/%d", s.base, repo, number) },
		"lane":    s.lane,
		"age":     func(at time.Time) string { return view.Age(at, s.Clock.Now()) },
		"stamp":   func(at time.Time) string { return at.UTC().Format(time.RFC3339) },
		"hour":    func(at time.Time) string { return at.UTC().Format("15:04") },
		"day":     day,
		"length":  view.Duration,
		"state":   view.StateName,
		"capital": capital,
		"diff":    diff,
		"long":    func(text string) bool { return len(text) > 600 || strings.Count(text, "\n") > 7 },
		"lines":   func(text string) int { return strings.Count(strings.TrimSpace(text), "\n") + 1 },
		"percent": func(value float64) string { return fmt.Sprintf("%.1f%%", value) },
		"figure":  func(n int) string { return humanize.Comma(int64(n)) },
		"add":     func(a, b int) int { return a + b },
		"list":    func(values ...any) []any { return values },
	}).ParseFS(files, "templates/*.html"))
}

// lane is the page of an issue that a task refers to, or empty for one that may not be named.
func (s *site) lane(ref view.Ref) string {
	path, found := strings.CutPrefix(ref.URL, s.GitHubURL)
	last := strings.LastIndex(path, "/issues/")
	if !found || last < 0 || ref.State == "" {
		return ref.URL
	}
	return s.base + "/tasks" + path[:last] + path[last+len("/issues"):]
}

func day(at time.Time) string { return at.UTC().Format("Mon 2 Jan 2006") }

// capital starts a sentence, unless its first word is a name or someone's own.
func capital(text view.Text) view.Text {
	if len(text) == 0 || text[0].Kind != "" {
		return text
	}
	first := text[0]
	letter, size := utf8.DecodeRuneInString(first.Text)
	first.Text = string(unicode.ToUpper(letter)) + first.Text[size:]
	return append(view.Text{first}, text[1:]...)
}

type diffLine struct{ Kind, Text string }

// diff sorts the lines of a unified diff, and leaves out where in the text they stand.
func diff(text string) (lines []diffLine) {
	for line := range strings.Lines(text) {
		kind := map[byte]string{'+': "added", '-': "removed", '@': "gap"}[line[0]]
		if kind != "gap" || len(lines) > 0 {
			lines = append(lines, diffLine{kind, strings.TrimSuffix(line, "\n")})
		}
	}
	return lines
}

// fill renders a page's own part, once.
func (s *site) fill(p *page) error {
	if p.Version != "" {
		return nil
	}
	var main bytes.Buffer
	if err := s.templates().ExecuteTemplate(&main, p.Template, p); err != nil {
		return err
	}
	sum := sha256.Sum256(main.Bytes())
	p.Main, p.Version = template.HTML(main.String()), fmt.Sprintf("%x", sum[:8])
	return nil
}

func (s *site) write(w http.ResponseWriter, p page) {
	var body bytes.Buffer
	err := s.fill(&p)
	if err == nil {
		err = s.templates().ExecuteTemplate(&body, "frame", p)
	}
	if err != nil {
		s.Log.Error().Err(err).Str("template", p.Template).Msg("a page could not be rendered")
		http.Error(w, "This page could not be shown.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = body.WriteTo(w)
}

// assetsVersion changes with any asset, so that browsers may keep each for good.
var assetsVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "assets/*") // Embedded files cannot fail.
	for _, name := range names {
		content, _ := files.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	// During an upgrade, one replica may be asked for another's version.
	if r.PathValue("version") == assetsVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("file"))
}
