package render

import (
	"fmt"
	"strconv"
	"strings"

	"heed/internal/view"
)

// lanesPerRow gives a goal's lanes more room than its other lists, so that those shrink first.
const lanesPerRow = 8

// openLanes is the longest list of lanes that is not folded away.
const openLanes = 15

// report is the part of a frontier that a founder reads.
func (p *page) report(f *view.Frontier) {
	if f == nil {
		return
	}
	lines := []string{"**For the founder (gate: " + string(f.Gate) + ")** → " + p.text(f.Asks), "**So far** → " + p.text(f.Tally)}
	if len(f.Changed) > 0 {
		lines = append(lines, "**Last change** → "+p.text(f.Changed))
	}
	p.add(strings.Join(lines, "<br>"))
}

// lane is the terms of a task's Dispatch.
func (p *page) lane(lane *view.Lane) {
	if lane != nil {
		p.add(fmt.Sprintf("**The terms of generation %d**", lane.Generation))
		bullets(p, lane.Terms, p.text)
	}
}

// frontier is a goal's gates and lanes.
func (p *page) frontier(f *view.Frontier) {
	if f == nil {
		return
	}
	table(p, p.rows, f.Gates, []string{"", "Gate", "Shown by"}, func(g view.GoalGate) []string {
		return []string{icons[g.Tone] + " " + strconv.Itoa(g.Number), escape(shorten(g.Text, p.width/2)), p.text(g.Evidence)}
	})
	p.lanes("Under way", f.Live, []string{"Builder", "Surface", "Waits for"}, func(r view.LaneRow) []string {
		return []string{escape(r.Owner()), p.text(r.Holds()), icons[r.Tone] + " " + p.text(r.WaitsFor)}
	})
	p.lanes("Ready to dispatch", f.Ready, nil, func(view.LaneRow) []string { return nil })
	p.lanes("Not ready", f.Waiting, []string{"Waits for"}, func(r view.LaneRow) []string { return []string{p.text(r.WaitsFor)} })
	if len(f.Closed) > 0 {
		p.folded(fmt.Sprintf("Closed lanes (%d)", len(f.Closed)), func() {
			p.laneTable("Lane", f.Closed, []string{"State"}, func(r view.LaneRow) []string { return []string{escape(strings.ToUpper(r.Task.State))} })
		})
	}
}

// lanes shows the first lanes of a list, and folds the rest away.
func (p *page) lanes(title string, rows []view.LaneRow, columns []string, cells func(view.LaneRow) []string) {
	open := len(rows)
	if open > openLanes {
		open = openLanes - 5
	}
	p.laneTable(fmt.Sprintf("%s (%d)", title, len(rows)), rows[:open], columns, cells)
	p.folded(fmt.Sprintf("%d more", len(rows)-open), func() { p.laneTable(title, rows[open:], columns, cells) })
}

func (p *page) laneTable(title string, rows []view.LaneRow, columns []string, cells func(view.LaneRow) []string) {
	table(p, p.rows*lanesPerRow, rows, append([]string{title}, columns...), func(r view.LaneRow) []string {
		return append([]string{p.text(r.Task.Text()) + " " + escape(shorten(r.Task.Title, p.width/8))}, cells(r)...)
	})
}

// table adds a table of at most so many rows, and counts the rest.
func table[T any](p *page, most int, rows []T, columns []string, cells func(T) []string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(columns, " | ") + " |", strings.Repeat("|---", len(columns)) + "|"}
	for _, row := range rows[:min(len(rows), most)] {
		line := "|"
		for _, cell := range cells(row) {
			// A bar ends a cell even inside code, where escape has left it alone.
			line += " " + strings.ReplaceAll(strings.ReplaceAll(cell, `\|`, "|"), "|", `\|`) + " |"
		}
		lines = append(lines, line)
	}
	p.add(strings.Join(lines, "\n"))
	if left := len(rows) - most; left > 0 {
		p.add(fmt.Sprintf("…and %d more, which `heed status` lists.", left))
	}
}

// lanes is a task's Dispatch or a goal's frontier, with every row.
func (s *screen) lanes(t view.Task) {
	if t.Lane != nil {
		s.heading("The terms of generation %d", t.Lane.Generation)
		for _, term := range t.Lane.Terms {
			s.line(2, "%s", term)
		}
	}
	f := t.Frontier
	if f == nil {
		return
	}
	s.heading("For the founder (gate: %s): %s", f.Gate, f.Asks)
	s.line(0, "%s", f.Tally)
	s.line(0, "%s", f.Changed)
	for _, gate := range f.Gates {
		s.line(2, "%d. %s: %s", gate.Number, gate.Text, gate.Evidence)
	}
	for i, rows := range [][]view.LaneRow{f.Live, f.Ready, f.Waiting, f.Closed} {
		if len(rows) > 0 {
			s.heading("%s (%d)", []string{"Under way", "Ready to dispatch", "Not ready", "Closed"}[i], len(rows))
		}
		for _, row := range rows {
			s.line(2, "%s %s %s", row.Task.Name, strings.ToUpper(row.Task.State), row.Task.Title)
			s.line(4, "%s %s", row.Owner(), row.Holds())
			if len(row.WaitsFor) > 0 {
				s.line(4, "waits for %s", row.WaitsFor)
			}
		}
	}
}
