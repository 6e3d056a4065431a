package view

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// HealthWeeks is how far back the charts reach.
const HealthWeeks = 12

// Health is how well the protocol has worked over some weeks.
type Health struct {
	// Weeks is oldest first, and ends with the present one. Total is all of them together.
	Weeks []Period `json:"weeks"`
	Total Period   `json:"total"`
	// Findings is what the requirement audits found.
	Findings []Finding `json:"findings"`
	// Silences has the most often silent first.
	Silences []Silence `json:"silences,omitempty"`
}

// Period is the figures of a stretch of time.
type Period struct {
	Start          time.Time `json:"start"`
	Directions     int       `json:"directions"`
	Contradictions int       `json:"contradictions"`
	Audits         int       `json:"audits"`
	HaltsEnded     int       `json:"halts_ended"`
	// Median and Slowest are times from a halt to its end.
	Median  time.Duration `json:"median"`
	Slowest time.Duration `json:"slowest"`

	waits []time.Duration
}

// Share is the percentage of directions that contradicted what was approved.
func (p Period) Share() int { return (100*p.Contradictions + p.Directions/2) / max(1, p.Directions) }

// Finding counts the requirement audits that came out one way.
type Finding struct {
	Finding record.Finding `json:"finding"`
	Label   string         `json:"label"`
	Count   int            `json:"count"`
}

// Silence counts the Silence Audits of whoever owed a report.
type Silence struct {
	Builder string `json:"builder"`
	Audits  int    `json:"audits"`
}

// HealthStart is the Monday, in UTC, on which the charts begin.
func HealthStart(now time.Time) time.Time {
	// The zero time is a Monday.
	return now.UTC().Truncate(7*24*time.Hour).AddDate(0, 0, -7*(HealthWeeks-1))
}

// HealthOf sums up the tallies of the weeks since start. It leaves out the first weeks if nothing happened in them.
func HealthOf(start time.Time, tallies []protocol.Tally) Health {
	health := Health{Weeks: make([]Period, HealthWeeks), Findings: []Finding{
		{Finding: record.Incomplete, Label: "It was incomplete"},
		{Finding: record.Misunderstood, Label: "It was misunderstood"},
		{Finding: record.Stale, Label: "It was stale"},
		{Finding: record.Stands, Label: "It stands"},
	}}
	const fewest = 4
	first := HealthWeeks - fewest
	audits := map[string]int{}
	for _, tally := range tallies {
		week := min(tally.Week, HealthWeeks-1) // GitHub's clock may be ahead of ours.
		first = min(first, week)
		health.Weeks[week].add(tally)
		health.Total.add(tally)
		switch tally.Measure {
		case protocol.MeasureAudit:
			audits[cmp.Or(tally.About, "nobody named")] += tally.Count
		case protocol.MeasureResolved:
			if i := slices.IndexFunc(health.Findings, func(f Finding) bool { return string(f.Finding) == tally.About }); i >= 0 {
				health.Findings[i].Count += tally.Count
			}
		}
	}
	for i := range health.Weeks {
		health.Weeks[i].close(start.AddDate(0, 0, 7*i))
	}
	health.Weeks = health.Weeks[first:]
	health.Total.close(health.Weeks[0].Start)
	health.Silences = each(slices.Sorted(maps.Keys(audits)), func(builder string) Silence { return Silence{builder, audits[builder]} })
	slices.SortStableFunc(health.Silences, func(a, b Silence) int { return b.Audits - a.Audits })
	return health
}

func (p *Period) add(tally protocol.Tally) {
	switch tally.Measure {
	case protocol.MeasureDirection:
		if p.Directions += tally.Count; tally.About == string(protocol.Contradiction) {
			p.Contradictions += tally.Count
		}
	case protocol.MeasureAudit:
		p.Audits += tally.Count
	case protocol.MeasureResolved:
		p.waits = append(p.waits, slices.Repeat([]time.Duration{tally.Took}, tally.Count)...)
	}
}

func (p *Period) close(start time.Time) {
	if p.Start, p.HaltsEnded = start, len(p.waits); p.HaltsEnded > 0 {
		p.Median, p.Slowest = median(p.waits), slices.Max(p.waits)
	}
	p.waits = nil
}

// median sorts the waits, of which there must be some.
func median(waits []time.Duration) time.Duration {
	slices.Sort(waits)
	return (waits[(len(waits)-1)/2] + waits[len(waits)/2]) / 2
}
