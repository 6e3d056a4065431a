package simulation

import "fmt"

// trouble is the faults of one episode.
type trouble struct {
	// before holds the steps that come before each act, and after the last. mend ends them all.
	before [][]string
	mend   []string
	// lossy says that a webhook's payload may never be ruled on.
	lossy bool
	// long says that it takes up to an hour to pass.
	long bool
}

func (a *author) newTrouble(acts int) trouble {
	t := trouble{before: make([][]string, acts+1), lossy: a.polling}
	at := func(i int, format string, args ...any) {
		t.before[i] = append(t.before[i], fmt.Sprintf(format, args...))
	}
	after := func() string { return oneOf(a.dice, "", " after taking effect") }
	var stopped, forgets bool
	for range 2 + a.IntN(3) {
		from := a.IntN(acts) * a.IntN(2)
		until := from + 1 + a.IntN(acts-from)
		switch a.IntN(13) {
		case 0, 1, 2:
			fate := oneOf(a.dice, "lost", "lost", "dropped", "doubled", "delayed", "delayed", "reversed", "shuffled")
			at(from, "%s %s", oneOf(a.dice, "webhooks are", "the next webhook is"), fate)
			t.lossy = t.lossy || fate == "lost" || fate == "dropped"
			if fate == "delayed" && a.percent(50) {
				at(until, "the delayed webhooks arrive %s", oneOf(a.dice, "reversed", "shuffled", "doubled"))
			}
		case 3:
			at(from, "reads lag by %ds", 1+a.IntN(12))
		case 4, 5:
			kind := oneOf(a.dice, "calls", "writes", "POSTs to /comments", "GETs")
			at(from, "the next %d %s fail%s%s, skipping %d", 1+a.IntN(2), kind, oneOf(a.dice, "", " with 500", " with 502"), after(), a.IntN(3))
		case 6:
			if a.percent(15) {
				at(from, "%d calls are left this hour", a.IntN(6))
				t.long = true
			} else {
				at(from, "the next %s fails with %d, retry after %ds, skipping %d", oneOf(a.dice, "call", "write"), oneOf(a.dice, 403, 429), 1+a.IntN(40), a.IntN(3))
			}
		case 7, 8:
			at(from, "the next %s hangs%s, skipping %d", oneOf(a.dice, "call", "write"), after(), a.IntN(4))
			if a.percent(50) {
				at(until, "the hung calls return")
			}
		case 9:
			at(from, "the next write hangs after taking effect, skipping %d", a.IntN(4))
			at(until, "Heed restarts")
		case 10:
			at(from, "%s", oneOf(a.dice, "Heed stops", "Heed stops", "tokens expire"))
			stopped = true
		case 11, 12:
			at(from, "the next write hangs%s, skipping %d", after(), a.IntN(4))
			if a.percent(50) {
				at(until, "Heed stops")
			}
			forgets, t.lossy = true, true
		}
	}
	t.mend = []string{"2s pass"}
	if forgets {
		t.mend = append(t.mend, "Heed stops", "Heed loses its database")
	}
	// A new database takes longer to set up than GitHub's reads lag.
	t.mend = append(t.mend, "the hung calls return", "15s pass")
	if stopped || forgets {
		t.mend = append(t.mend, "Heed starts", "5s pass")
	}
	t.mend = append(t.mend, "GitHub recovers")
	if a.percent(30) {
		// Late webhooks then tell of what a poll has found.
		t.mend = append(t.mend, "Heed polls", "20s pass")
	}
	t.mend = append(t.mend, "webhooks work")
	return t
}
