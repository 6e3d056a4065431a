package render

import (
	"fmt"
	"strings"

	"heed/internal/view"
)

// screen is terminal text in the making.
type screen struct{ strings.Builder }

// line adds one line, whatever its arguments hold.
func (s *screen) line(indent int, format string, args ...any) {
	if text := strings.TrimSpace(oneLine(fmt.Sprintf(format, args...))); text != "" {
		s.WriteString(strings.Repeat(" ", indent) + text + "\n")
	}
}

func (s *screen) heading(format string, args ...any) {
	s.WriteString("\n")
	s.line(0, format, args...)
}

func (s *screen) quote(indent int, words string) {
	if words != "" {
		s.line(indent, "> %s", shorten(words, 600))
	}
}

func (s *screen) block(indent int, text string) {
	for line := range strings.Lines(clean(text)) {
		s.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+line, " \n") + "\n")
	}
}

func (s *screen) action(indent int, a view.Action) {
	s.line(indent, "%s", a.Text())
	s.block(indent+4, a.Paste)
	s.line(indent, "%s", a.Hint)
}

func (s *screen) notes(title string, notes ...view.Note) {
	if len(notes) > 0 {
		s.heading("%s", title)
	}
	for _, note := range notes {
		s.line(2, "%s", note.Posted)
		s.quote(4, note.Text)
	}
}

// TaskText is a task for the terminal, without control characters.
func TaskText(t view.Task) string {
	var s screen
	s.line(0, "%s#%d %s", t.Repo, t.Number, t.Title)
	s.line(0, "%s", t.URL)
	s.heading("%s", t.Headline)
	s.line(0, "%s", t.Facts)
	for _, note := range t.Notes {
		s.line(0, "%s", note)
	}
	for _, item := range t.Items {
		s.heading("%s: %s (%s)", item.ID, item.What, item.Raised)
		s.quote(2, item.Summary)
		s.block(4, item.Diff)
		s.line(2, "%s", item.URL)
	}
	if len(t.Next) > 0 {
		s.heading("Next")
	}
	for _, action := range t.Next {
		s.action(2, action)
	}
	s.lanes(t)
	if t.Objective != "" || len(t.Criteria) > 0 {
		s.heading("What the task asks")
		s.quote(2, t.Objective)
	}
	for i, criterion := range t.Criteria {
		s.line(2, "%d. %s", i+1, criterion)
	}
	if len(t.Standing) > 0 {
		s.heading("Keep to these reviewed directions too")
	}
	for _, item := range t.Standing {
		s.line(2, "%s, %s", item.ID, item.Raised)
		s.quote(4, item.Summary)
	}
	if len(t.Dependencies) > 0 {
		s.heading("Builds on")
	}
	for _, ref := range t.Dependencies {
		s.line(2, "%s %s %s", ref.Name, strings.ToUpper(ref.State), ref.Title)
	}
	s.notes("What founders decided", t.Decisions...)
	if t.Handoff != nil {
		s.notes("When the work last changed hands", *t.Handoff)
	}
	s.notes("What could go wrong", t.Risks...)
	return s.String()
}

// DigestText is a digest for the terminal, with every row and without control characters.
func DigestText(d view.Digest) string {
	var s screen
	s.line(0, "%s: %s", d.Repo, d.Headline)
	for _, note := range d.Notes {
		s.line(0, "%s", note)
	}
	for _, section := range d.Sections {
		s.heading("%s (%d)", section.Title, len(section.Rows))
		for _, row := range section.Rows {
			s.line(2, "%s %s", row.Task.Name, row.Task.Title)
			s.line(4, "%s", row.What)
			s.quote(4, row.Quote)
			s.line(4, "%s", row.Task.URL)
			s.action(4, row.Action)
		}
	}
	s.heading("The last seven days")
	for _, line := range d.Week.Lines {
		s.line(2, "%s", line)
	}
	return s.String()
}

// QueueText is each digest that has something to say. One line stands for the others, unless there is only one.
func QueueText(q view.Queue) string {
	var s screen
	var calm []string
	for _, d := range q.Digests {
		if len(q.Digests) > 1 && len(d.Sections)+len(d.Notes) == 0 && !d.Week.Frequent {
			calm = append(calm, d.Repo)
		} else {
			s.WriteString(DigestText(d) + "\n")
		}
	}
	if len(calm) > 3 {
		calm = []string{fmt.Sprintf("%d of %d repositories", len(calm), len(q.Digests))}
	}
	if len(calm) > 0 {
		s.line(0, "Nothing waits in %s.", strings.Join(calm, ", "))
	}
	return s.String()
}

// Quoting is a line for a terminal, with a text set off below it.
func Quoting(line, text string) string {
	var s screen
	s.line(0, "%s", line)
	if text = strings.TrimSpace(text); text != "" {
		s.block(4, text+"\n\n")
	}
	return s.String()
}
