package render

import (
	"fmt"
	"strings"

	"heed/internal/view"
)

const digestLimit = 60_000

// Digest is the body of a repository's digest issue, of under 60,000 characters. It mentions nobody.
func Digest(d view.Digest) string {
	return fit(digestLimit-1, page{rows: 60, width: 200, quiet: true, unlinked: true}, func(p *page) {
		p.add("## " + icons[d.Tone] + " " + escape(d.Headline))
		for _, note := range d.Notes {
			p.add(p.text(note))
		}
		if len(d.Sections) > 3 {
			var contents []string
			for _, section := range d.Sections {
				contents = append(contents, fmt.Sprintf("%s (%d)", escape(section.Title), len(section.Rows)))
			}
			p.add(strings.Join(contents, " · "))
		}
		for _, section := range d.Sections {
			p.section(section)
		}
		p.add("### The last seven days")
		for _, line := range d.Week.Lines {
			p.add(p.text(line))
		}
		p.add("<sub>Heed rewrites this page. Act on each task's own thread. <code>heed queue</code> lists every row.</sub>")
	})
}

// section shows a few rows and folds the rest away. Halts get the most room.
func (p *page) section(s view.Section) {
	rows, open := p.rows, 10
	defer func() { p.rows = rows }()
	if s.Tone != view.Stop {
		p.rows, open = max(1, rows/3), 5
	}
	p.add(fmt.Sprintf("### %s %s (%d)", icons[s.Tone], escape(s.Title), len(s.Rows)))
	if len(s.Rows) <= open+2 || p.rows <= open {
		bullets(p, s.Rows, p.row)
		return
	}
	bullets(p, s.Rows[:open], p.row)
	p.rows -= open
	p.folded(fmt.Sprintf("%d more", len(s.Rows)-open), func() { bullets(p, s.Rows[open:], p.row) })
}

func (p *page) row(r view.Row) string {
	line := p.text(r.What)
	if r.Task.Name != "" {
		line = "**" + p.ref(r.Task) + "**<br>" + line
	}
	if r.Quote != "" {
		line += " " + p.quoted(r.Quote)
	}
	if len(r.Action.Do) > 0 {
		line += "<br>Next → " + p.text(r.Action.Text())
	}
	switch paste := strings.TrimSpace(r.Action.Paste); {
	case paste == "":
	case strings.Contains(paste, "\n"):
		line += "\n<details><summary>Text to paste</summary>\n\n" + fence("text", paste) + "\n\n</details>"
	default:
		line += " " + code(paste)
	}
	return line
}
