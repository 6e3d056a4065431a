package store

import (
	"context"
	"database/sql"
	"time"

	"heed/internal/protocol"
)

// Logged is an entry in its place in the journal. Within one repository, later entries have larger ids.
type Logged struct {
	ID    int64
	Key   protocol.Key
	Entry protocol.Entry
}

const selectLogged = `SELECT journal.id, repo, number, entry FROM journal `

func scanLogged(rows *sql.Rows) (l Logged, err error) {
	err = rows.Scan(&l.ID, &l.Key.Repo, &l.Key.Number, asJSON{&l.Entry})
	return l, err
}

// Append journals an entry, and queues it for the channels that are to hear of it. The repository must be locked.
func (tx *Tx) Append(ctx context.Context, key protocol.Key, entry protocol.Entry, channels []string) error {
	var id int64
	tally := entry.Tally()
	err := tx.row(ctx, `INSERT INTO journal (repo, number, at, name, measure, about, took, entry) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`,
		key.Repo, key.Number, entry.Source.At.Unix(), entry.Name(), tally.Measure, tally.About, int64(tally.Took.Seconds()), asJSON{entry}).Scan(&id)
	if err != nil {
		return err
	}
	for _, channel := range channels {
		if err := tx.do(ctx, `INSERT INTO notices (channel, journal) VALUES ($1, $2)`, channel, id); err != nil {
			return err
		}
	}
	return nil
}

// History lists up to limit of a thread's entries that follow the id after, oldest first.
func (q Queries) History(ctx context.Context, key protocol.Key, after int64, limit int) ([]Logged, error) {
	return all(ctx, q, scanLogged, selectLogged+`WHERE repo = $1 AND number = $2 AND id > $3 ORDER BY id LIMIT $4`,
		key.Repo, key.Number, after, limit)
}

// Activity lists what was raised, settled and moved in a repository since a time, oldest first.
func (q Queries) Activity(ctx context.Context, repo protocol.RepoID, since time.Time) ([]Logged, error) {
	return all(ctx, q, scanLogged, selectLogged+`WHERE repo = $1 AND name IN ('raised', 'settled', 'moved') AND at >= $2 ORDER BY id`,
		repo, since.Unix())
}

// Notices lists the first entries that a channel has yet to hear of.
func (q Queries) Notices(ctx context.Context, channel string, limit int) ([]Logged, error) {
	return all(ctx, q, scanLogged, selectLogged+`JOIN notices ON notices.journal = journal.id WHERE channel = $1 ORDER BY notices.journal LIMIT $2`,
		channel, limit)
}

// ChannelRests is the time before which a channel must not be sent to.
func (q Queries) ChannelRests(ctx context.Context, channel string) (time.Time, error) {
	var until int64
	err := q.row(ctx, `SELECT rests FROM channels WHERE name = $1`, channel).Scan(&until)
	return time.Unix(0, until).UTC(), optional(err)
}

// RestChannel stores [Queries.ChannelRests].
func (tx *Tx) RestChannel(ctx context.Context, channel string, until time.Time) error {
	return tx.do(ctx, `INSERT INTO channels (name, rests) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET rests = excluded.rests`,
		channel, nanos(until))
}

// Notified takes entries off a channel's queue.
func (tx *Tx) Notified(ctx context.Context, channel string, entries []Logged) error {
	for _, logged := range entries {
		if err := tx.do(ctx, `DELETE FROM notices WHERE channel = $1 AND journal = $2`, channel, logged.ID); err != nil {
			return err
		}
	}
	return nil
}

// TasksAfter lists up to limit of a repository's tasks whose number is above after: the live ones, or all.
func (q Queries) TasksAfter(ctx context.Context, repo protocol.RepoID, after int64, limit int, finishedToo bool) ([]protocol.Task, error) {
	which := `live`
	if finishedToo {
		which = `TRUE`
	}
	return all(ctx, q, scanJSON[protocol.Task],
		`SELECT task FROM threads WHERE repo = $1 AND number > $2 AND state <> '' AND `+which+` ORDER BY number LIMIT $3`, repo, after, limit)
}
