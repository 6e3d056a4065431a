// Package render writes views as GitHub's Markdown and as terminal text. It does
// no I/O, and is the one place that escapes.
//
// Whatever users typed stays text: it cannot mention anyone, refer to an issue,
// load an image, break the layout, or be read as a record or a command.
package render

import (
	"fmt"
	"net/url"
	"strings"

	"heed/internal/view"
)

// page is Markdown in the making.
type page struct {
	blocks []string
	// rows bounds each list, and width each quotation.
	rows, width int
	// quiet says that nobody is mentioned, and unlinked that links leave no trace on the issues that they lead to.
	quiet, unlinked bool
}

// fit writes a page with ever shorter lists and quotations until it has at most limit bytes.
func fit(limit int, start page, write func(*page)) string {
	for {
		p := start
		write(&p)
		if text := p.String(); len(text) <= limit || start.rows == 1 && start.width <= 20 {
			return text
		}
		start.rows, start.width = max(1, start.rows*3/4), max(20, start.width*9/10)
	}
}

func (p *page) String() string { return strings.Join(p.blocks, "\n\n") + "\n" }

func (p *page) add(block string) {
	if block != "" {
		p.blocks = append(p.blocks, block)
	}
}

var icons = map[view.Tone]string{view.Stop: "🛑", view.Warn: "⚠️", view.Wait: "⏳", view.Go: "✅", view.Info: "ℹ️"}

func (p *page) text(text view.Text) string {
	var b strings.Builder
	for _, span := range text {
		switch {
		case span.URL != "":
			fmt.Fprintf(&b, "[%s](%s)", escapeMarkup(oneLine(span.Text)), p.url(span.URL))
		case span.Kind == view.Quoted:
			b.WriteString(p.quoted(span.Text))
		case span.Kind == view.Code:
			b.WriteString(code(shorten(span.Text, 200)))
		case span.Kind == view.Mention && !p.quiet && login.MatchString(span.Text):
			b.WriteString("@" + span.Text)
		default:
			b.WriteString(escape(shorten(span.Text, 500)))
		}
	}
	return b.String()
}

func (p *page) url(address string) string {
	if p.unlinked {
		// GitHub's documented way to link without a backlink. Enterprise Server has none.
		if path, ok := strings.CutPrefix(address, "https://github.com/"); ok {
			address = "https://redirect.github.com/" + path
		}
	}
	return unsafeURL.ReplaceAllStringFunc(address, url.QueryEscape)
}

// quoted is users' text inside a sentence.
func (p *page) quoted(words string) string {
	return "“" + escape(shorten(strings.TrimSpace(oneLine(words)), p.width)) + "”"
}

// quotation is users' text on a line of its own. It is empty if the text is.
func (p *page) quotation(words string) string {
	words = lineBreaks.ReplaceAllString(strings.TrimSpace(words), " · ")
	if line := escapeLine(shorten(oneLine(words), p.width)); line != "" {
		return "> " + line
	}
	return ""
}

func (p *page) diff(diff string) {
	if diff != "" {
		p.add(fence("diff", shorten(diff, p.width*6)))
	}
}

// some calls write for the leading elements, as many as the page has room for, and counts the rest.
func some[T any](p *page, list []T, write func(T)) {
	for _, element := range list[:min(len(list), p.rows)] {
		write(element)
	}
	if left := len(list) - p.rows; left > 0 {
		p.add(fmt.Sprintf("…and %d more.", left))
	}
}

// bullets adds a list. An element may span lines.
func bullets[T any](p *page, list []T, line func(T) string) {
	var lines []string
	for _, element := range list[:min(len(list), p.rows)] {
		lines = append(lines, "- "+strings.ReplaceAll(strings.TrimSpace(line(element)), "\n", "\n  "))
	}
	if left := len(list) - p.rows; left > 0 {
		lines = append(lines, fmt.Sprintf("- …and %d more", left))
	}
	p.add(strings.Join(lines, "\n"))
}

// folded adds what write adds, behind a summary in Heed's own words. With nothing to fold it adds nothing.
func (p *page) folded(summary string, write func()) {
	before := len(p.blocks)
	p.add("<details><summary>" + summary + "</summary>")
	write()
	if len(p.blocks) == before+1 {
		p.blocks = p.blocks[:before]
		return
	}
	p.add("</details>")
}

func (p *page) paste(action view.Action) {
	if action.Paste != "" {
		p.add(fence("text", action.Paste))
	}
	p.add(p.text(action.Hint))
}

func (p *page) actions(actions []view.Action) {
	lead := "Next"
	some(p, actions, func(action view.Action) {
		p.add("**" + lead + "** → " + p.text(action.Text()))
		// Only the first template is in view, so that a glance takes in every step.
		if lead != "Next" && strings.Contains(action.Paste, "\n") {
			p.folded("Text to paste", func() { p.paste(action) })
		} else {
			p.paste(action)
		}
		lead = "Also"
	})
}
