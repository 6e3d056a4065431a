package render

import (
	"fmt"
	"slices"
	"strings"

	"heed/internal/protocol"
	"heed/internal/view"
)

// Agents read these texts, so users' words stand only on lines that start with ">". There is no
// closing mark to forge: each of their lines gets its own, once all other line breaks are gone.

func dataLines(text string) []string {
	lines := Lines(text)
	for i, line := range lines {
		lines[i] = strings.TrimRight("> "+line, " \n") + "\n"
	}
	return lines
}

func data(text string) string { return strings.Join(dataLines(text), "") }

func titleLine(title string) string { return data(shorten(oneLine(title), 120)) }

// own is a line of Heed's. What it quotes moves to the lines below, and so does
// code that could hold a sentence: a glob or a name that someone mistyped.
func own(format string, args ...any) string {
	var quoted string
	for i, arg := range args {
		text, isText := arg.(view.Text)
		if !isText {
			continue
		}
		var words strings.Builder
		for _, span := range text {
			switch {
			case span.Kind == view.Quoted, span.Kind == view.Code && strings.ContainsAny(oneLine(span.Text), " `") && !isCommand(span.Text):
				words.WriteString("(quoted below)")
				quoted += data(span.Text)
			case span.Kind == view.Code:
				words.WriteString("`" + span.Text + "`")
			default:
				words.WriteString(span.Text)
			}
		}
		args[i] = words.String()
	}
	if line := strings.TrimSpace(oneLine(fmt.Sprintf(format, args...))); line != "" {
		return line + "\n" + quoted
	}
	return ""
}

func isCommand(text string) bool {
	return slices.ContainsFunc(protocol.CommandSpecs, func(spec protocol.CommandSpec) bool {
		return text == strings.TrimSpace("/heed "+spec.Verb+" "+spec.Args)
	})
}

func labelled(label, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return label + ":\n" + data(text)
}

func entries[T any](list []T, word func(T) string) []string {
	var worded []string
	for _, element := range list {
		worded = append(worded, word(element))
	}
	return filled(worded...)
}

func filled(list ...string) []string {
	return slices.DeleteFunc(list, func(entry string) bool { return entry == "" })
}

func sentences(texts []view.Text) []string {
	return entries(texts, func(text view.Text) string { return own("%s", text) })
}

// Where the rest of a part can be read, by command or by MCP tool.
const (
	inStatus  = "`heed status`"
	inHistory = "`heed status --history`"
)

// BriefParts is all that someone new to a task needs, in reading order. goal may be nil.
func BriefParts(t view.Status, history []view.Event, goal *view.Status) []Part {
	parts := []Part{standingPart(t)}
	if goal != nil {
		head := own("%s. %s", goal.Headline, goal.Facts) + own("%s", goal.URL)
		parts = append(parts, Part{Title: "Its goal's charter", Entries: append([]string{head}, dataLines(goal.Definition)...), Rank: 4, Unit: "lines", Rest: "the goal's issue"})
	}
	definition := "Definition, not approved"
	if t.Revision > 0 {
		definition = fmt.Sprintf("Approved definition, revision %d", t.Revision)
	}
	events := func(keep func(view.Event) bool, kinds ...string) []string {
		return entries(slices.DeleteFunc(slices.Clone(history), func(e view.Event) bool { return !slices.Contains(kinds, e.Kind) || !keep(e) }), eventEntry)
	}
	every := func(view.Event) bool { return true }
	// The handoff has a part of its own. The kinds are the journal's, or the card's where the server is away.
	reports := events(func(e view.Event) bool { return t.Handoff == nil || e.URL != t.Handoff.URL }, "recorded", "judged", "reviewed", "evidence")
	const mostReports = 5
	older := max(0, len(reports)-mostReports)
	var handoff []string
	if t.Handoff != nil {
		handoff = append([]string{own("By %s: %s", t.Handoff.Posted, t.Handoff.URL)}, dataLines(t.Handoff.Text)...)
	}
	return slices.Concat(parts, []Part{
		{Title: definition, Entries: dataLines(t.Definition), Rank: 1, Unit: "lines", Rest: "the issue"},
		{Title: "Revisions", Entries: events(every, "revised"), Rank: 7, Latest: true, Unit: "revisions", Rest: "`heed status --history --json`"},
		{Title: "Builds on", Entries: entries(t.Dependencies, refEntry), Rank: 5, Unit: "tasks", Rest: inStatus},
		{Title: "Directions and decisions, oldest first", Entries: events(every, "raised", "settled", "answered", "decided"), Rank: 3, Latest: true, Unit: "events", Rest: inHistory},
		{Title: "Reviewed directions to follow as well", Entries: entries(t.Standing, itemEntry), Rank: 1, Latest: true, Unit: "directions", Rest: inStatus},
		{Title: "Latest reviews and reports", Entries: reports[older:], Withheld: older, Rank: 6, Latest: true, Unit: "records", Rest: inHistory},
		{Title: "Last handoff", Entries: handoff, Rank: 2, Unit: "lines", Rest: inStatus},
	}, StatusParts(t)[1:])
}

// StatusParts is where a task stands, and who does what next.
func StatusParts(t view.Status) []Part {
	parts := append([]Part{standingPart(t), lanePart(t.Lane)}, frontierParts(t.Frontier)...)
	return append(parts,
		Part{Title: "Open items", Entries: entries(t.Items, itemEntry), Rank: 1, Unit: "items", Rest: inStatus},
		Part{Title: "Next", Entries: entries(t.Next, actionEntry), Rank: 1, Unit: "actions", Rest: inStatus})
}

func standingPart(t view.Status) Part {
	lines := []string{own("%s#%d: %s.", t.Repo, t.Number, t.Headline) + titleLine(t.Title) + own("%s", t.Facts), own("%s", t.URL)}
	if t.Behind {
		lines = append(lines, "Something on the thread has not been ruled on yet, so this may be out of date.\n")
	}
	return Part{Title: "Task", Entries: append(lines, sentences(t.Notes)...), Unit: "lines", Rest: inStatus}
}

func lanePart(lane *view.Lane) Part {
	if lane == nil {
		return Part{}
	}
	surface := "The lane is read-only.\n"
	if len(lane.Surface) > 0 {
		surface = labelled("Surface, the only files that it may change", strings.Join(lane.Surface, ", "))
	}
	return Part{Title: fmt.Sprintf("Lane, generation %d", lane.Generation), Rank: 1, Unit: "terms", Rest: inStatus, Entries: filled(
		own("Dispatched to %s: %s", lane.Builder, lane.URL), surface, labelled("Outcome", lane.Outcome), labelled("Effects allowed", strings.Join(lane.Effects, "; ")),
		labelled("Evidence required", lane.EvidenceRequired), labelled("Stop when", lane.StopWhen), own("%s", lane.Unadopted),
	)}
}

func frontierParts(f *view.Frontier) []Part {
	if f == nil {
		return nil
	}
	lanes := func(title string, rank int, rows []view.LaneRow) Part {
		return Part{Title: title, Rank: rank, Unit: "lanes", Rest: inStatus, Entries: entries(rows, func(row view.LaneRow) string {
			entry := refEntry(row.Task)
			if len(row.Owner()) > 0 {
				entry += own("Builder: %s. %s", row.Owner(), row.Holds())
			}
			if len(row.WaitsFor) > 0 {
				entry += own("Waits for %s", row.WaitsFor)
			}
			return entry
		})}
	}
	gates := entries(f.Gates, func(g view.GoalGate) string { return own("Gate %d: %s", g.Number, g.Evidence) + data(g.Text) })
	return []Part{
		{Title: "Frontier", Entries: append(sentences([]view.Text{f.Asks, f.Tally, f.Changed}), gates...), Rank: 2, Unit: "entries", Rest: inStatus},
		lanes("Lanes under way", 3, f.Live), lanes("Lanes ready to dispatch", 3, f.Ready), lanes("Lanes not ready", 6, f.Waiting), lanes("Closed lanes", 8, f.Closed),
	}
}

func refEntry(ref view.Ref) string {
	return own("%s %s", ref.Name, strings.ToUpper(ref.State)) + titleLine(ref.Title)
}

func eventEntry(e view.Event) string {
	return own("%s: %s", e.When, e.What) + data(e.Quote) + data(e.Diff)
}

func itemEntry(item view.Item) string {
	return own("%s: %s (%s) %s", item.ID, item.What, item.Raised, item.URL) + data(item.Summary) + data(item.Diff) + labelled("Recommended", item.Recommendation)
}

func actionEntry(a view.Action) string {
	var paste screen
	paste.block(4, a.Paste)
	return own("%s", a.Text()) + paste.String() + own("%s", a.Hint)
}

// TasksPart lists tasks, each with the action that comes first.
func TasksPart(title string, rank int, tasks []view.Status) Part {
	return Part{Title: title, Rank: rank, Unit: "tasks", Rest: "`heed tasks`", Entries: entries(tasks, func(t view.Status) string {
		entry := own("%s#%d: %s. %s", t.Repo, t.Number, t.Headline, t.Facts) + titleLine(t.Title)
		if len(t.Next) > 0 {
			entry += own("Next, %s", t.Next[0].Text())
		}
		return entry
	})}
}

// HistoryPart lists events, of which the latest are kept.
func HistoryPart(title string, events []view.Event) Part {
	return Part{Title: title, Entries: entries(events, eventEntry), Rank: 2, Latest: true, Unit: "events", Rest: inHistory}
}

// ObstaclesPart says why something may not happen, and what ends each reason.
func ObstaclesPart(title string, obstacles []view.Obstacle) Part {
	return Part{Title: title, Unit: "reasons", Rest: inStatus, Entries: entries(obstacles, func(o view.Obstacle) string { return own("%s", o.Why) + actionEntry(o.Action) })}
}

// QueuePart lists what waits in each repository, most urgent first.
func QueuePart(queue view.Queue) Part {
	part := Part{Title: "Queue", Unit: "entries", Rest: "one repository's queue, or `heed queue`"}
	for _, digest := range queue.Digests {
		part.Entries = append(append(part.Entries, "\n"+own("## %s: %s", digest.Repo, digest.Headline)), sentences(digest.Notes)...)
		for _, section := range digest.Sections {
			part.Entries = append(part.Entries, own("### %s (%d)", section.Title, len(section.Rows)))
			for _, row := range section.Rows {
				// A bare number would be taken for a task of the reader's clone.
				if strings.HasPrefix(row.Task.Name, "#") {
					row.Task.Name = digest.Repo + row.Task.Name
				}
				part.Entries = append(part.Entries, refEntry(row.Task)+own("%s", row.What)+data(row.Quote)+own("%s", row.Action.Text()))
			}
		}
	}
	return part
}
