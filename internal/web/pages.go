package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/view"
)

// How much a page shows. The rest is a link away, so that no page grows with the number of tasks.
const (
	needsPerGroup  = 12
	tilesPerColumn = 12
	tilesPerPage   = 96
	entriesPerPage = 150
)

func (s *site) needs(r *http.Request, pages overview.Pages) (page, error) {
	needs, err := pages.Needs(r.Context(), needsPerGroup)
	title := "Needs you"
	if n := needs.Count(); n > 0 {
		title = fmt.Sprintf("(%d) %s", n, title)
	}
	return page{Template: "needs", Section: "needs", Title: title, Data: struct {
		view.Needs
		Repos []string
	}{needs, names(pages)}}, err
}

func names(pages overview.Pages) (names []string) {
	for _, repo := range pages.Repos {
		names = append(names, repo.FullName())
	}
	return names
}

// boardPage is the board with the filters that chose it.
type boardPage struct {
	view.Board
	Repos []string
	Waits []view.WaitLabel
	Query url.Values
	// Page is 0 unless one state is shown, a page at a time.
	Page int
}

// With is the board's address with some of its parameters changed. An empty value drops one.
func (b boardPage) With(pairs ...any) string {
	query := maps.Clone(b.Query)
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return strings.TrimSuffix("/board?"+query.Encode(), "?")
}

// Filtered reports whether any task may be left out.
func (b boardPage) Filtered() bool { return b.With() != "/board" }

func (s *site) board(r *http.Request, pages overview.Pages) (page, error) {
	board := boardPage{Repos: names(pages), Query: url.Values{}}
	for _, name := range []string{"repo", "builder", "goal", "show", "state"} {
		board.Query.Set(name, strings.TrimSpace(r.FormValue(name)))
	}
	given := board.Query.Get
	query := overview.BoardQuery{Repo: given("repo"), Builder: given("builder"), Wait: protocol.Wait(given("show")), Limit: tilesPerColumn}
	var known bool
	if query.State, known = protocol.ParseState(given("state")); known {
		board.Page = max(1, number(r.FormValue("page")))
		query.Offset, query.Limit = (board.Page-1)*tilesPerPage, tilesPerPage
	}
	// No name holds these, and PostgreSQL would refuse them.
	query.Builder = strings.ToValidUTF8(strings.ReplaceAll(query.Builder, "\x00", "?"), "?")
	if repo, issue, _ := strings.Cut(given("goal"), "#"); repo != "" {
		query.Goal = record.Ref{Repo: repo, Number: number(issue)}
	}
	for _, wait := range protocol.Waits() {
		board.Waits = append(board.Waits, view.LabelOf(wait))
	}
	var err error
	board.Board, err = pages.Board(r.Context(), query)
	// A filter that is in force is always among the choices.
	if query.Builder != "" && !slices.Contains(board.Builders, query.Builder) {
		board.Builders = append(board.Builders, query.Builder)
	}
	if goal := board.Goal; goal != nil {
		board.Query.Set("goal", fmt.Sprintf("%s#%d", goal.Repo, goal.Number))
		if !slices.ContainsFunc(board.Goals, func(t view.Tile) bool { return t.Repo == goal.Repo && t.Number == goal.Number }) {
			board.Goals = append(board.Goals, view.Tile{Repo: goal.Repo, Number: goal.Number, Title: goal.Title})
		}
	}
	return page{Template: "board", Section: "board", Title: "Board", Data: board}, err
}

func (s *site) task(r *http.Request, pages overview.Pages) (page, error) {
	ref := record.Ref{Repo: r.PathValue("owner") + "/" + r.PathValue("name"), Number: number(r.PathValue("number"))}
	before, _ := strconv.ParseInt(r.FormValue("before"), 10, 64)
	story, err := pages.Story(r.Context(), ref, before, entriesPerPage)
	title := fmt.Sprintf("%s · %s#%d", cmp.Or(story.Title, "Untitled"), story.Repo, story.Number)
	return page{Template: "task", Section: "task", Title: title, Data: struct {
		view.Story
		Days  [][]view.Moment
		Paged bool
	}{story, byDay(story.Moments), before > 0}}, err
}

func byDay(moments []view.Moment) (days [][]view.Moment) {
	for i, moment := range moments {
		if i == 0 || day(moment.At) != day(moments[i-1].At) {
			days = append(days, nil)
		}
		days[len(days)-1] = append(days[len(days)-1], moment)
	}
	return days
}

func (s *site) health(r *http.Request, pages overview.Pages) (page, error) {
	chosen, err := pages.Only(r.FormValue("repo"))
	if err != nil {
		return page{}, err
	}
	health, err := chosen.Health(r.Context(), s.Clock.Now())
	return page{Template: "health", Section: "health", Title: "Health", Data: struct {
		view.Health
		Charts []chart
		Repos  []string
		Query  url.Values
	}{health, charts(health), names(pages), r.URL.Query()}}, err
}

// number is 0 for anything but a whole number that an issue could have.
func number(text string) int {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}
