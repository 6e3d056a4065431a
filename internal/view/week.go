package view

import (
	"fmt"
	"time"

	"heed/internal/protocol"
)

// Week is the figures of today and the six days before.
type Week struct {
	LiveTasks      int `json:"live_tasks"`
	Done           int `json:"done"`
	Directions     int `json:"directions"`
	Contradictions int `json:"contradictions"`
	// DirectionsPerTask is over the live tasks and those done in the week.
	DirectionsPerTask float64 `json:"directions_per_task"`
	HaltsEnded        int     `json:"halts_ended"`
	// MedianResolveSeconds is the median time from a halt to its end.
	MedianResolveSeconds int `json:"median_resolve_seconds"`
	// Frequent says that directions are so many that the normal flow may be failing.
	Frequent bool `json:"frequent"`
	// Lines is the figures in words.
	Lines []Text `json:"lines"`
}

// Directions are frequent at this many on one task, or at this many in all and one for every two tasks.
const (
	frequentOnTask = 3
	frequentInAll  = 5
)

func (in DigestInput) week() Week {
	var week Week
	for _, t := range in.Tasks {
		if t.IsTask() {
			week.LiveTasks++
		}
	}
	// Whole days, so that no entry drops out in the middle of one.
	start := in.today().AddDate(0, 0, -6)
	perTask := map[protocol.Key]int{}
	var busy []Text
	var waits []time.Duration
	for _, logged := range in.Week {
		if logged.Entry.Source.At.Before(start) {
			continue
		}
		switch o := logged.Entry.Outcome.(type) {
		case protocol.Raised:
			if !o.Item.IsDirection() {
				continue
			}
			week.Directions++
			if o.Item.Kind == protocol.Contradiction {
				week.Contradictions++
			}
			if perTask[logged.Key]++; perTask[logged.Key] == frequentOnTask && len(busy) < 10 {
				busy = append(busy, in.ref(logged.Key).Text())
			}
		case protocol.Settled:
			if o.Kind.Halts() {
				waits = append(waits, o.End.Source.At.Sub(o.Raised))
			}
		case protocol.Moved:
			if o.To == protocol.Done {
				week.Done++
			}
		}
	}
	week.DirectionsPerTask = float64(week.Directions) / float64(max(1, week.LiveTasks+week.Done))
	week.Frequent = len(busy) > 0 || week.Directions >= frequentInAll && week.DirectionsPerTask >= 0.5

	week.Lines = []Text{
		say("{} live, {} done.", count(week.LiveTasks, "task"), week.Done),
		say("{}{}.", count(week.Directions, "direction"), when(week.Directions > 0, " ({} per task), with {}", fmt.Sprintf("%.2f", week.DirectionsPerTask), count(week.Contradictions, "contradiction"))),
	}
	if week.HaltsEnded = len(waits); len(waits) > 0 {
		median := median(waits)
		week.MedianResolveSeconds = int(median.Seconds())
		week.Lines = append(week.Lines, say("{} ended, in a median of {}.", count(len(waits), "halt"), length(median)))
	}
	if week.Frequent {
		week.Lines = append(week.Lines, say("Directions are frequent{}: a sign that the normal flow is failing. Check that tasks say what the founder wants before they are approved.", when(len(busy) > 0, " on {}", join(", ", busy...))))
	}
	return week
}
