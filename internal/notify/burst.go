package notify

import (
	"cmp"
	"slices"
	"strings"
)

// maxBurst keeps a chat message readable, and within Slack's 50 blocks and
// Telegram's 100 entities at two for each notification.
const maxBurst = 25

// lengths holds the most characters kept of each part of a message.
type lengths struct{ headline, title, detail, wanted int }

var (
	full  = lengths{headline: 200, title: 256, detail: 1000, wanted: 500}
	short = lengths{headline: 120, title: 100, detail: 200, wanted: 300}
	least = lengths{headline: 100, title: 60, detail: 0, wanted: 200}
)

// A cut is one step in shortening a burst.
type cut struct{ urgent, other lengths }

// cuts are tried in order, so urgent messages keep their words longest.
var cuts = []cut{{full, full}, {full, short}, {full, least}, {short, least}, {least, least}}

// pack returns as many of the leading messages as fit in one request, shortened
// no more than they must be, most urgent first.
func pack(messages []Message, fits func([]Message) bool) []Message {
	var burst []Message
	for n := min(len(messages), maxBurst); n > 0; n-- {
		for _, c := range cuts {
			if burst = c.apply(messages[:n]); fits(burst) {
				return burst
			}
		}
	}
	return burst // the first message alone, at its shortest
}

// apply returns shortened copies of the messages, most urgent first.
func (c cut) apply(messages []Message) []Message {
	burst := slices.Clone(messages)
	for i := range burst {
		m := &burst[i]
		keep := c.other
		if m.Urgent {
			keep = c.urgent
		}
		m.Headline = clip(m.Headline, keep.headline)
		m.Title = clip(m.Title, keep.title)
		m.Detail = clip(m.Detail, keep.detail)
		m.Wanted = clip(m.Wanted, keep.wanted)
	}
	sortByUrgency(burst)
	return burst
}

// sortByUrgency puts first the issues that have an urgent message. One issue's
// messages stay in order: a clear shown after the halt that followed it would
// read as leave to go on.
func sortByUrgency(burst []Message) {
	type issue struct {
		repo   string
		number int
	}
	rank := make(map[issue]int)
	for _, m := range burst {
		if m.Urgent {
			rank[issue{m.Repo, m.Number}] = -1
		}
	}
	slices.SortStableFunc(burst, func(a, b Message) int {
		return cmp.Compare(rank[issue{a.Repo, a.Number}], rank[issue{b.Repo, b.Number}])
	})
}

// clip returns at most limit characters of s, ending in an ellipsis if it cut.
func clip(s string, limit int) string {
	if limit == 0 {
		return ""
	}
	s = strings.TrimSpace(s)
	count, last := 0, 0
	for offset := range s {
		if count == limit {
			return s[:last] + "…"
		}
		count, last = count+1, offset
	}
	return s
}
