package view

import (
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
)

// Board is tasks by state.
type Board struct {
	Tasks   int      `json:"tasks"`
	Columns []Column `json:"columns"`
	// Builders and Goals are what the board can be filtered by.
	Builders []string `json:"builders,omitempty"`
	Goals    []Tile   `json:"goals,omitempty"`
	// Goal is the goal that it is filtered by.
	Goal *Task `json:"goal,omitempty"`
}

// Column is the tasks in one state. Tiles is one page of them, and More counts those that follow it.
type Column struct {
	State protocol.State `json:"state"`
	Tasks int            `json:"tasks"`
	More  int            `json:"more"`
	Tiles []Tile         `json:"tiles,omitempty"`
}

// Tile is a task in a list.
type Tile struct {
	Repo     string         `json:"repo"`
	Number   int            `json:"number"`
	Title    string         `json:"title"`
	State    protocol.State `json:"state"`
	Since    time.Time      `json:"since"`
	Builder  string         `json:"builder,omitempty"`
	Priority string         `json:"priority,omitempty"`
	Goal     bool           `json:"goal,omitempty"`
	// Flags has the most urgent first.
	Flags []WaitLabel `json:"flags,omitempty"`
}

// TileOf shows a listing. A priority shows only while it puts the task ahead of others.
func TileOf(l protocol.Listing, repo protocol.Repo) Tile {
	tile := Tile{Repo: repo.FullName(), Number: l.Key.Number, Title: l.Title, State: l.State, Since: l.Since, Builder: l.Builder, Goal: l.Goal}
	if priorities[l.Priority] > 0 && !l.State.Finished() {
		tile.Priority = l.Priority
	}
	tile.Flags = each(slices.DeleteFunc(protocol.Waits(), func(wait protocol.Wait) bool { return l.Waits[wait].IsZero() }), LabelOf)
	return tile
}

// Lanes lists all of a goal's lanes: those under way, ready, waiting and closed.
func (f Frontier) Lanes() []LaneRow { return slices.Concat(f.Live, f.Ready, f.Waiting, f.Closed) }

// StateName spells a state for a heading: "In progress".
func StateName(state protocol.State) string {
	words := strings.ReplaceAll(string(state), "_", " ")
	return strings.ToUpper(words[:min(1, len(words))]) + words[min(1, len(words)):]
}
