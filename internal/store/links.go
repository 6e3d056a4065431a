package store

import (
	"context"
	"database/sql"
	"slices"

	"heed/internal/protocol"
)

// Link is a kind of edge from one thread to another.
type Link string

// The links.
const (
	// Watches leads from a task to an issue whose changes can change it.
	Watches Link = "watches"
	// DependsOn leads from a task to a dependency, and LaneOf to its goal.
	DependsOn Link = "depends_on"
	LaneOf    Link = "lane_of"
	// Names leads from a task to a pull request that one of its records names.
	Names Link = "names"
	// Serves leads from an open pull request to an issue that it links to, or did.
	Serves Link = "serves"
	// MovedTo leads from a transferred issue's old place to its new one.
	MovedTo Link = "moved_to"
)

// SetLinks replaces a thread's links of one kind.
func (tx *Tx) SetLinks(ctx context.Context, from protocol.Key, kind Link, to []protocol.Key) error {
	old, err := tx.LinksFrom(ctx, from, kind)
	if err != nil {
		return err
	}
	change := func(statement string, keys, except []protocol.Key) error {
		for _, key := range keys {
			if slices.Contains(except, key) {
				continue
			}
			if err := tx.do(ctx, statement, from.Repo, from.Number, kind, key.Repo, key.Number); err != nil {
				return err
			}
		}
		return nil
	}
	if err := change(`DELETE FROM links WHERE repo = $1 AND number = $2 AND kind = $3 AND to_repo = $4 AND to_number = $5`, old, to); err != nil {
		return err
	}
	return change(`INSERT INTO links (repo, number, kind, to_repo, to_number) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, to, old)
}

// LinksFrom lists where a thread's links of one kind lead.
func (q Queries) LinksFrom(ctx context.Context, from protocol.Key, kind Link) ([]protocol.Key, error) {
	return all(ctx, q, scanKey, `SELECT to_repo, to_number FROM links WHERE repo = $1 AND number = $2 AND kind = $3 ORDER BY 1, 2`,
		from.Repo, from.Number, kind)
}

// LinksTo lists the threads that have a link of one kind to a thread.
func (q Queries) LinksTo(ctx context.Context, to protocol.Key, kind Link) ([]protocol.Key, error) {
	return all(ctx, q, scanKey, `SELECT repo, number FROM links WHERE to_repo = $1 AND to_number = $2 AND kind = $3 ORDER BY 1, 2`,
		to.Repo, to.Number, kind)
}

// Current follows an issue through its transfers.
func (q Queries) Current(ctx context.Context, key protocol.Key) (protocol.Key, error) {
	for {
		// Numbers are never given twice, so the way has no loop.
		next, err := q.LinksFrom(ctx, key, MovedTo)
		if len(next) == 0 {
			return key, err
		}
		key = next[0]
	}
}

// addGraph adds what a task depends on, and what those depend on, to a graph.
func (q Queries) addGraph(ctx context.Context, graph map[protocol.Key][]protocol.Key, from protocol.Key) error {
	if _, reached := graph[from]; reached {
		return nil
	}
	edges, err := all(ctx, q, func(rows *sql.Rows) (e [2]protocol.Key, err error) {
		err = rows.Scan(&e[0].Repo, &e[0].Number, &e[1].Repo, &e[1].Number)
		return e, err
	}, `
		WITH RECURSIVE edges (repo, number, to_repo, to_number) AS (
			SELECT repo, number, to_repo, to_number FROM links WHERE repo = $1 AND number = $2 AND kind = $3
			UNION
			SELECT links.repo, links.number, links.to_repo, links.to_number FROM edges
			JOIN links ON links.repo = edges.to_repo AND links.number = edges.to_number AND links.kind = $3
		)
		SELECT * FROM edges`, from.Repo, from.Number, DependsOn)
	for _, e := range edges {
		if !slices.Contains(graph[e[0]], e[1]) {
			graph[e[0]] = append(graph[e[0]], e[1])
		}
	}
	return err
}
