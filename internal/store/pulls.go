package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"heed/internal/protocol"
)

// Pull is a pull request that Heed has read.
type Pull struct {
	protocol.Pull
	Open bool `json:"open,omitempty"`
	// Read is when it was last read, and Updated GitHub's time of its last change before that.
	Read    time.Time `json:"read"`
	Updated time.Time `json:"updated"`
	// Described lists the issues that its description and GitHub's own links name, and Committed those that its commits do.
	Described []protocol.Key `json:"described,omitempty"`
	Committed []protocol.Key `json:"committed,omitempty"`
	// Commits lists the ids of its commits.
	Commits []string `json:"commits,omitempty"`
	// FilesOf is the head commit that Files was listed for.
	FilesOf string `json:"files_of,omitempty"`
	// Unplaced holds the comments behind [protocol.Pull.Halted].
	Unplaced []Observation `json:"unplaced,omitempty"`
	// Groups lists the head commits of its latest merge groups.
	Groups []string   `json:"groups,omitempty"`
	Config ConfigEdit `json:"config,omitzero"`
}

// ConfigEdit is what a pull request does to heed.yml.
type ConfigEdit struct {
	// Of is the head commit that was looked at.
	Of       string   `json:"of"`
	Edits    bool     `json:"edits,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// Heads lists the commits on which the pull request needs the check.
func (p Pull) Heads() []string {
	if !p.Open {
		return nil
	}
	return append(slices.Clip(p.Groups), p.SHA)
}

// Pull finds a pull request that Heed has read.
func (q Queries) Pull(ctx context.Context, key protocol.Key) (Pull, bool, error) {
	return first(ctx, q, scanJSON[Pull], `SELECT pull FROM pulls WHERE repo = $1 AND number = $2`, key.Repo, key.Number)
}

// PullsAt lists the open pull requests that need the check on a commit.
func (q Queries) PullsAt(ctx context.Context, repo protocol.RepoID, sha string) ([]Pull, error) {
	return all(ctx, q, scanJSON[Pull], `
		SELECT pull FROM heads JOIN pulls USING (repo, number) WHERE repo = $1 AND sha = $2 ORDER BY number`, repo, sha)
}

// SavePull stores a pull request with its heads and links.
func (tx *Tx) SavePull(ctx context.Context, p Pull) error {
	err := tx.do(ctx, `INSERT INTO pulls (repo, number, pull) VALUES ($1, $2, $3) ON CONFLICT (repo, number) DO UPDATE SET pull = excluded.pull`,
		p.Key.Repo, p.Key.Number, asJSON{p})
	if err != nil {
		return err
	}
	if err := tx.do(ctx, `DELETE FROM heads WHERE repo = $1 AND number = $2`, p.Key.Repo, p.Key.Number); err != nil {
		return err
	}
	for _, sha := range p.Heads() {
		if err := tx.do(ctx, `INSERT INTO heads (repo, number, sha) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, p.Key.Repo, p.Key.Number, sha); err != nil {
			return err
		}
	}
	var served []protocol.Key
	if p.Open {
		served = slices.Concat(p.Links, p.Dropped)
	}
	return tx.SetLinks(ctx, p.Key, Serves, served)
}

// WakeChecks has the check written again on a pull request or, with no number, on all that are open in its repository.
func (tx *Tx) WakeChecks(ctx context.Context, installation int64, pull protocol.Key, urgent bool) error {
	query, args := `SELECT DISTINCT sha FROM heads WHERE repo = $1`, []any{pull.Repo}
	if pull.Number != 0 {
		query, args = query+` AND number = $2`, append(args, pull.Number)
	}
	shas, err := all(ctx, tx.Queries, scanValue[string], query, args...)
	for _, sha := range shas {
		if err := tx.Wake(ctx, CheckJob(installation, pull.Repo, sha).If(urgent)); err != nil {
			return err
		}
	}
	return err
}

// Checked returns a digest of what a check last said on a commit, or "".
func (q Queries) Checked(ctx context.Context, repo protocol.RepoID, sha, name string) (string, error) {
	var written sql.NullString
	err := q.row(ctx, `SELECT written FROM checks WHERE repo = $1 AND sha = $2 AND name = $3`, repo, sha, name).Scan(&written)
	return written.String, optional(err)
}

// SaveChecked notes what a check says on a commit.
func (tx *Tx) SaveChecked(ctx context.Context, repo protocol.RepoID, sha, name, written string) error {
	return tx.do(ctx, `
		INSERT INTO checks (repo, sha, name, written) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo, sha, name) DO UPDATE SET written = excluded.written`, repo, sha, name, written)
}

// ForgetChecked has a commit's checks written again, whatever they say.
func (tx *Tx) ForgetChecked(ctx context.Context, repo protocol.RepoID, sha string) error {
	return tx.do(ctx, `DELETE FROM checks WHERE repo = $1 AND sha = $2`, repo, sha)
}
