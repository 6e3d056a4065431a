package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"heed/internal/protocol"
)

// list keeps a task's listing in step with it. An issue that is neither a task nor waits for anyone has none.
func (tx *Tx) list(ctx context.Context, task protocol.Task) error {
	var repo Repo
	if task.IsGoal { // Only a goal's listing depends on the settings.
		var err error
		if repo, _, err = tx.Repo(ctx, task.Key.Repo); err != nil {
			return err
		}
	}
	l := task.Listing(repo.Policy.Gates)
	if l.State == "" && len(l.Waits) == 0 {
		return tx.do(ctx, `DELETE FROM listings WHERE repo = $1 AND number = $2`, l.Key.Repo, l.Key.Number)
	}
	args := []any{l.Key.Repo, l.Key.Number, string(l.State), l.Since.Unix(), l.Title, l.Builder, l.Priority, l.Goal}
	for _, wait := range protocol.Waits() {
		args = append(args, max(0, l.Waits[wait].Unix()))
	}
	return tx.do(ctx, `
		INSERT INTO listings (`+listed+`, rank) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (repo, number) DO UPDATE SET
			state = excluded.state, since = excluded.since, title = excluded.title, builder = excluded.builder,
			priority = excluded.priority, goal = excluded.goal, halted = excluded.halted, held = excluded.held,
			asked = excluded.asked, directed = excluded.directed, silent = excluded.silent, rank = excluded.rank`,
		append(args, l.Rank())...)
}

// relistCharters brings up to date the listings that a change of settings bears on.
func (tx *Tx) relistCharters(ctx context.Context, repo protocol.RepoID) error {
	goals, err := all(ctx, tx.Queries, scanJSON[protocol.Task], `
		SELECT task FROM threads WHERE repo = $1 AND number IN (SELECT number FROM listings WHERE repo = $1 AND goal AND state = $2)`,
		repo, string(protocol.SkepticReview))
	for _, goal := range goals {
		err = errors.Join(err, tx.list(ctx, goal))
	}
	return err
}

// listed ends with a column for each of [protocol.Waits], in order.
const listed = `repo, number, state, since, title, builder, priority, goal, halted, held, asked, directed, silent`

func scanListing(rows *sql.Rows) (l protocol.Listing, err error) {
	var since int64
	waits := protocol.Waits()
	began := make([]int64, len(waits))
	columns := []any{&l.Key.Repo, &l.Key.Number, &l.State, &since, &l.Title, &l.Builder, &l.Priority, &l.Goal}
	for i := range began {
		columns = append(columns, &began[i])
	}
	err = rows.Scan(columns...)
	l.Since, l.Waits = time.Unix(since, 0).UTC(), map[protocol.Wait]time.Time{}
	for i, wait := range waits {
		if began[i] > 0 {
			l.Waits[wait] = time.Unix(began[i], 0).UTC()
		}
	}
	return l, err
}

// Filter chooses tasks. Without Repos it chooses none.
type Filter struct {
	Repos   []protocol.RepoID
	Builder string
	// Goal keeps only that goal's lanes.
	Goal protocol.Key
	// Wait keeps only the tasks that have it.
	Wait protocol.Wait
}

// among is a condition that takes a column's values as a JSON array in $1, so that one statement serves any number of them.
func (q Queries) among(column string) string {
	if q.postgres {
		return column + ` = ANY(ARRAY(SELECT CAST(value AS BIGINT) FROM json_array_elements_text(CAST(CAST($1 AS TEXT) AS JSON))))`
	}
	return column + ` IN (SELECT value FROM json_each($1))`
}

func repoList(repos []protocol.RepoID) asJSON { return asJSON{append([]protocol.RepoID{}, repos...)} }

// from is the FROM and WHERE of a filter. It takes the further values that a query needs, and returns their placeholders.
func (q Queries) from(f Filter, further ...any) (clause string, args []any, placeholders []any) {
	args = []any{repoList(f.Repos)}
	arg := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args))
	}
	clause = ` FROM listings WHERE ` + q.among("repo")
	if f.Builder != "" {
		clause += ` AND builder = ` + arg(f.Builder)
	}
	if f.Goal != (protocol.Key{}) {
		clause += ` AND (repo, number) IN (SELECT repo, number FROM links WHERE kind = 'lane_of' AND to_repo = ` + arg(f.Goal.Repo) + ` AND to_number = ` + arg(f.Goal.Number) + `)`
	}
	if f.Wait != "" {
		// The sum is what lets the partial index serve.
		clause += ` AND halted + held + asked + directed + silent > 0 AND ` + waitColumn(f.Wait) + ` > 0`
	}
	for _, value := range further {
		placeholders = append(placeholders, arg(value))
	}
	return clause, args, placeholders
}

// waitColumn takes a column's name from the protocol's own list, never from its argument.
func waitColumn(wait protocol.Wait) string {
	for _, known := range protocol.Waits() {
		if known == wait {
			return string(known)
		}
	}
	return "0"
}

// Waiting lists the tasks that have had f.Wait for longest, and counts all that have it.
func (q Queries) Waiting(ctx context.Context, f Filter, limit int) (oldest []protocol.Key, total int, err error) {
	from, args, _ := q.from(f)
	if err := q.row(ctx, `SELECT COUNT(*)`+from, args...).Scan(&total); err != nil || total == 0 || limit == 0 {
		return nil, total, err
	}
	from, args, at := q.from(f, limit)
	oldest, err = all(ctx, q, scanKey, fmt.Sprintf(`SELECT repo, number %s ORDER BY %s, repo, number LIMIT %s`, from, waitColumn(f.Wait), at[0]), args...)
	return oldest, total, err
}

// Listings lists a page of the tasks in one state: by rank, and then the latest to enter it first.
func (q Queries) Listings(ctx context.Context, f Filter, state protocol.State, offset, limit int) ([]protocol.Listing, error) {
	from, args, at := q.from(f, string(state), limit, offset)
	return all(ctx, q, scanListing, `SELECT `+listed+from+fmt.Sprintf(` AND state = %s ORDER BY rank DESC, since DESC, repo, number DESC LIMIT %s OFFSET %s`, at...), args...)
}

// Goals lists the goals of some repositories: those under way first, and then the latest.
func (q Queries) Goals(ctx context.Context, repos []protocol.RepoID, limit int) ([]protocol.Listing, error) {
	from, args, at := q.from(Filter{Repos: repos}, limit)
	return all(ctx, q, scanListing, `SELECT `+listed+from+fmt.Sprintf(` AND goal AND state <> '' ORDER BY state IN ('done', 'cancelled'), since DESC, repo, number LIMIT %s`, at...), args...)
}

// CountByState counts the tasks in each state that has any.
func (q Queries) CountByState(ctx context.Context, f Filter) (map[protocol.State]int, error) {
	return countBy[protocol.State](ctx, q, f, "state")
}

// CountByBuilder counts the tasks of each builder that has any.
func (q Queries) CountByBuilder(ctx context.Context, f Filter) (map[string]int, error) {
	return countBy[string](ctx, q, f, "builder")
}

func countBy[T ~string](ctx context.Context, q Queries, f Filter, column string) (map[T]int, error) {
	from, args, _ := q.from(f)
	counts := map[T]int{}
	_, err := all(ctx, q, func(rows *sql.Rows) (n int, err error) {
		var value T
		err = rows.Scan(&value, &n)
		counts[value] = n
		return n, err
	}, `SELECT `+column+`, COUNT(*)`+from+` AND state <> '' AND `+column+` <> '' GROUP BY 1`, args...)
	return counts, err
}

// Tallies counts what the charts show, by the weeks that follow a time.
func (q Queries) Tallies(ctx context.Context, repos []protocol.RepoID, since time.Time) ([]protocol.Tally, error) {
	return all(ctx, q, func(rows *sql.Rows) (t protocol.Tally, err error) {
		err = rows.Scan(&t.Week, &t.Measure, &t.About, &t.Took, &t.Count)
		t.Took *= time.Second
		return t, err
	}, `SELECT (at - $2) / 604800, measure, about, took, COUNT(*) FROM journal WHERE `+q.among("repo")+` AND measure <> '' AND at >= $2 GROUP BY 1, 2, 3, 4`,
		repoList(repos), since.Unix())
}

// Latest lists up to limit of a thread's entries that come before the id given, newest first.
func (q Queries) Latest(ctx context.Context, key protocol.Key, before int64, limit int) ([]Logged, error) {
	return all(ctx, q, scanLogged, selectLogged+`WHERE repo = $1 AND number = $2 AND id < $3 AND name <> 'reported' ORDER BY id DESC LIMIT $4`,
		key.Repo, key.Number, before, limit)
}

// Switching lists the issues, in any repository, on which a founder has ever stopped or resumed work.
func (q Queries) Switching(ctx context.Context) ([]protocol.Key, error) {
	return all(ctx, q, scanKey, `SELECT repo, number FROM threads WHERE switch IS NOT NULL`)
}

// TasksAt finds many issues with one query for each repository. It leaves out those that Heed has not read.
func (q Queries) TasksAt(ctx context.Context, keys []protocol.Key) (map[protocol.Key]protocol.Task, error) {
	numbers := map[protocol.RepoID][]int{}
	for _, key := range keys {
		numbers[key.Repo] = append(numbers[key.Repo], key.Number)
	}
	found := map[protocol.Key]protocol.Task{}
	for repo, numbers := range numbers {
		tasks, err := all(ctx, q, scanJSON[protocol.Task], `SELECT task FROM threads WHERE `+q.among("number")+` AND repo = $2`, asJSON{numbers}, repo)
		if err != nil {
			return nil, err
		}
		for _, task := range tasks {
			found[task.Key] = task
		}
	}
	return found, nil
}
