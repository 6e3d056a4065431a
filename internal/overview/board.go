package overview

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
	"heed/internal/view"
)

// BoardQuery says which part of the board is wanted. An empty field filters nothing.
type BoardQuery struct {
	Repo    string
	Builder string
	Goal    record.Ref
	Wait    protocol.Wait
	State   protocol.State
	// Offset and Limit page each column.
	Offset, Limit int
}

// mostGoals bounds the choice of goals. Any other is reached from its own page.
const mostGoals = 100

// Board loads tasks by state.
func (p Pages) Board(ctx context.Context, query BoardQuery) (board view.Board, err error) {
	chosen, err := p.Only(query.Repo)
	if err != nil {
		return board, err
	}
	filter := store.Filter{Repos: chosen.IDs(), Builder: query.Builder, Wait: query.Wait}
	if query.Goal != (record.Ref{}) {
		repo, goal, err := p.task(ctx, query.Goal)
		if err != nil {
			return board, err
		}
		shown, _, err := p.context(ctx, repo, store.Scope{Tasks: []protocol.Task{goal}})
		if err != nil {
			return board, err
		}
		filter.Goal, board.Goal = goal.Key, new(view.TaskOf(goal, shown))
	}
	counts, err := p.Queries.CountByState(ctx, filter)
	if err != nil {
		return board, err
	}
	for _, state := range protocol.States() {
		if query.State != "" && state != query.State {
			continue
		}
		column := view.Column{State: state, Tasks: counts[state]}
		if column.Tasks > 0 {
			listings, err := p.Queries.Listings(ctx, filter, state, query.Offset, query.Limit)
			if err != nil {
				return board, err
			}
			column.Tiles, column.More = p.tiles(listings), max(0, column.Tasks-query.Offset-len(listings))
		}
		board.Columns, board.Tasks = append(board.Columns, column), board.Tasks+column.Tasks
	}
	builders, err := p.Queries.CountByBuilder(ctx, store.Filter{Repos: filter.Repos})
	if err != nil {
		return board, err
	}
	goals, err := p.Queries.Goals(ctx, filter.Repos, mostGoals)
	board.Builders, board.Goals = slices.Sorted(maps.Keys(builders)), p.tiles(goals)
	return board, err
}

func (p Pages) tiles(listings []protocol.Listing) []view.Tile {
	tiles := make([]view.Tile, len(listings))
	for i, listing := range listings {
		tiles[i] = view.TileOf(listing, p.repo(listing.Key.Repo).Repo)
	}
	return tiles
}

// Story loads a task with up to limit journal entries: the latest, or those before a cursor. It follows transfers.
func (p Pages) Story(ctx context.Context, ref record.Ref, before int64, limit int) (view.Story, error) {
	repo, task, err := p.task(ctx, ref)
	if err != nil {
		return view.Story{}, err
	}
	shown, reader, err := p.context(ctx, repo, store.Scope{Tasks: []protocol.Task{task}})
	if err != nil {
		return view.Story{}, err
	}
	if before <= 0 {
		before = math.MaxInt64
	}
	entries, err := p.Queries.Latest(ctx, task.Key, before, limit+1)
	story := view.StoryOf(task, shown, reader)
	if len(entries) > limit {
		entries, story.Earlier = entries[:limit], entries[limit-1].ID
	}
	for _, logged := range slices.Backward(entries) {
		if moment, told := view.MomentOf(logged.Entry, task, shown); told {
			story.Moments = append(story.Moments, moment)
		}
	}
	return story, err
}

// Health loads the charts' figures.
func (p Pages) Health(ctx context.Context, now time.Time) (view.Health, error) {
	start := view.HealthStart(now)
	tallies, err := p.Queries.Tallies(ctx, p.IDs(), start)
	return view.HealthOf(start, tallies), err
}
