package render

import (
	"fmt"
	"slices"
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

// section shows a few rows and folds more away. Those that do not fit are still named. Halts get the most room.
func (p *page) section(s view.Section) {
	room, open := p.rows, 10
	if s.Tone != view.Stop {
		room, open = max(1, p.rows/3), 5
	}
	p.add(fmt.Sprintf("### %s %s (%d)", icons[s.Tone], escape(s.Title), len(s.Rows)))
	room = min(room, len(s.Rows))
	open = min(open, room)
	bullets(p, s.Rows[:open], p.row)
	p.folded(fmt.Sprintf("%d more", len(s.Rows)-open), func() {
		bullets(p, s.Rows[open:room], p.row)
		var rest []string
		for _, row := range s.Rows[room:] {
			rest = append(rest, row.Task.Name)
		}
		if names := strings.TrimSpace(strings.Join(slices.Compact(rest), " ")); names != "" {
			p.add("No room for the details of " + code(shorten(names, p.width*30)))
		}
	})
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
