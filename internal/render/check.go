package render

import "heed/internal/view"

// summaryLimit is below the 65,535 that GitHub allows a check's summary.
const summaryLimit = 60_000

// Check is a check run's title and summary. It mentions nobody.
func Check(c view.Check) (title, summary string) {
	return shorten(oneLine(c.Title), 200), fit(summaryLimit, page{rows: 30, width: 400, quiet: true}, func(p *page) {
		some(p, c.Parts, p.checkPart)
		for _, note := range c.Notes {
			p.add(p.text(note))
		}
	})
}

func (p *page) checkPart(part view.CheckPart) {
	if len(part.Obstacles) == 0 {
		p.add(icons[view.Go] + " " + p.ref(part.Subject) + " " + p.text(part.What) + ".")
		return
	}
	heading := "All work is stopped"
	if part.Subject.Name != "" {
		heading = p.ref(part.Subject) + " " + p.text(part.What)
	}
	p.add("### " + icons[view.Stop] + " " + heading)
	some(p, part.Obstacles, func(o view.Obstacle) {
		p.add(p.text(o.Why))
		if len(o.Action.Do) > 0 {
			p.actions([]view.Action{o.Action})
		}
	})
}
