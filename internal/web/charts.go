package web

import (
	"fmt"
	"strconv"
	"time"

	"heed/internal/view"
)

// chart is bars with their values written on them, so that it needs no axis and can be read aloud.
// Positions are percentages: the drawing stretches to any width, and its text does not.
type chart struct {
	ID, Title, About string
	Tone             view.Tone
	// Upright says that the bars are weeks. Otherwise they lie one below the other.
	Upright bool
	Bars    []bar
	// Empty is what is said in place of a chart that would have no bar.
	Empty string
	// full is the amount that fills the chart, if that is not the largest one.
	full float64
}

type bar struct {
	Label string
	// Value is written on the bar, and Said is its longer form.
	Value, Said string
	amount      float64
	// Size is the bar's length. An upright one also has the middle and width of its place.
	Size, Middle, Width float64
}

// Left is where an upright bar begins.
func (b bar) Left() float64 { return b.Middle - b.Width/2 }

// Top leaves room above the tallest bar for its value, and below all for the labels.
func (b bar) Top() float64 { return 86 - b.Size }

func charts(h view.Health) []chart {
	weekly := func(c chart, measure func(view.Period) bar) chart {
		for _, week := range h.Weeks {
			b := measure(week)
			b.Label = week.Start.Format("2 Jan")
			c.Bars = append(c.Bars, b)
		}
		c.Upright = true
		return c
	}
	counted := func(label string, n int) bar {
		return bar{Label: label, Value: strconv.Itoa(n), Said: strconv.Itoa(n), amount: float64(n)}
	}
	findings := chart{ID: "findings", Title: "What the requirement audits found", About: "When a contradiction ends, the CoS says what was true of the requirement.",
		Tone: view.Info, Empty: "No contradiction has been resolved."}
	for _, finding := range h.Findings {
		findings.Bars = append(findings.Bars, counted(finding.Label, finding.Count))
	}
	const mostBuilders = 12
	silence := chart{ID: "silence", Title: "Silence per builder", About: "Silence Audits, by who owed the report.", Tone: view.Warn, Empty: "Nobody has been silent."}
	for _, builder := range h.Silences[:min(len(h.Silences), mostBuilders)] {
		silence.Bars = append(silence.Bars, counted(builder.Builder, builder.Audits))
	}
	if len(h.Silences) > mostBuilders {
		silence.About += fmt.Sprintf(" The first %d of %d.", mostBuilders, len(h.Silences))
	}
	all := []chart{
		weekly(chart{ID: "directions", Title: "Directions per week", About: "Many directions are a sign that tasks do not say what the founder wants.",
			Tone: view.Info, Empty: "No direction has been recorded."}, func(p view.Period) bar { return counted("", p.Directions) }),
		weekly(chart{ID: "share", Title: "Share that contradict", About: "Of each week's directions, those that went against something approved.",
			Tone: view.Stop, Empty: "No direction has contradicted anything.", full: 100}, func(p view.Period) bar {
			if p.Directions == 0 {
				return bar{Value: "–", Said: "no directions"}
			}
			return bar{Value: fmt.Sprint(p.Share(), "%"), Said: fmt.Sprintf("%d%%, %d of %d", p.Share(), p.Contradictions, p.Directions), amount: float64(p.Share())}
		}),
		weekly(chart{ID: "resolve", Title: "Time to resolve", About: "The median time from a halt to its end, by the week in which it ended.",
			Tone: view.Wait, Empty: "No halt has ended."}, func(p view.Period) bar {
			if p.HaltsEnded == 0 {
				return bar{Value: "–", Said: "no halt ended"}
			}
			return bar{Value: roughly(p.Median), Said: fmt.Sprintf("%s, at worst %s", view.Duration(p.Median), view.Duration(p.Slowest)), amount: max(1, p.Median.Seconds())}
		}),
		findings, silence,
	}
	for i := range all {
		all[i].lay()
	}
	return all
}

// lay scales the bars to the longest, and drops them if none has any length.
func (c *chart) lay() {
	longest, room := 0.0, 100.0
	for _, b := range c.Bars {
		longest = max(longest, b.amount)
	}
	if longest == 0 {
		c.Bars = nil
	}
	if c.Upright {
		room = 72
	}
	for i := range c.Bars {
		place := 100 / float64(len(c.Bars))
		b := &c.Bars[i]
		b.Size, b.Middle, b.Width = room*b.amount/max(longest, c.full), place*(float64(i)+0.5), min(place*0.64, 11)
	}
}

// roughly spells a duration in the few characters that fit over a bar.
func roughly(d time.Duration) string {
	switch {
	case d < time.Hour:
		return view.Duration(d)
	case d < 10*time.Hour:
		return fmt.Sprintf("%.2gh", d.Hours())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0fh", d.Hours())
	}
	return fmt.Sprintf("%.0fd", d.Hours()/24)
}
