package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
)

// Repo is a repository on which the App is, or once was, installed.
type Repo struct {
	protocol.Repo
	Settings
	// Active says that the App is installed on it, and not suspended.
	Active bool
	// Stale says that heed.yml may have changed since it was read.
	Stale bool
}

// Settings is how Heed governs a repository.
type Settings struct {
	// Policy is the last good configuration, with the mode that is in force.
	Policy protocol.Policy `json:"policy"`
	// Unreadable says that there has never been a good one, so that only halts are accepted.
	Unreadable bool `json:"unreadable,omitempty"`
	// Problems says what is wrong with the present files.
	Problems []string `json:"problems,omitempty"`
	// Former lists the names that Heed's labels had under earlier configurations.
	Former []string `json:"former,omitempty"`
	// Forms changes with the repository's issue forms. It is empty while none is known.
	Forms string `json:"forms,omitempty"`
	// Since is when the present mode began. Whatever came before is adopted as it stands.
	Since time.Time `json:"since,omitzero"`
	// PollFrom is where polling starts. It is later than Since after a rebuild.
	PollFrom time.Time `json:"poll_from,omitzero"`
	// Rebuilt is when Heed found that it had governed the repository with a database that it has lost.
	Rebuilt time.Time `json:"rebuilt,omitzero"`
}

// Reachable reports whether the App can work in the repository.
func (r Repo) Reachable() bool { return r.Active && !r.Archived }

// Watched reports whether Heed rules on the repository's threads.
func (r Repo) Watched() bool {
	return r.Reachable() && !r.Since.IsZero() && r.Policy.Mode != protocol.Off
}

// Enforced reports whether Heed also writes to them.
func (r Repo) Enforced() bool { return r.Watched() && r.Policy.Mode == protocol.Enforce }

const selectRepos = `SELECT repo, settings, active, stale FROM repos `

func scanRepo(rows *sql.Rows) (r Repo, err error) {
	err = rows.Scan(asJSON{&r.Repo}, asJSON{&r.Settings}, &r.Active, &r.Stale)
	return r, err
}

// Repo finds a repository by its id.
func (q Queries) Repo(ctx context.Context, id protocol.RepoID) (Repo, bool, error) {
	return first(ctx, q, scanRepo, selectRepos+`WHERE id = $1`, id)
}

// RepoNamed finds an active repository by "owner/name", in any case.
func (q Queries) RepoNamed(ctx context.Context, fullName string) (Repo, bool, error) {
	owner, name, _ := strings.Cut(strings.ToLower(fullName), "/")
	return first(ctx, q, scanRepo, selectRepos+`WHERE owner = $1 AND name = $2 AND active`, owner, name)
}

// Repos lists the active repositories by name.
func (q Queries) Repos(ctx context.Context) ([]Repo, error) {
	return all(ctx, q, scanRepo, selectRepos+`WHERE active ORDER BY owner, name`)
}

// ReposOf lists an installation's active repositories.
func (q Queries) ReposOf(ctx context.Context, installation int64) ([]Repo, error) {
	return all(ctx, q, scanRepo, selectRepos+`WHERE installation = $1 AND active ORDER BY id`, installation)
}

// Under lists the repositories that a repository's settings and stops apply to.
func (q Queries) Under(ctx context.Context, repo Repo) ([]Repo, error) {
	if !strings.EqualFold(repo.Name, protocol.OwnerRepo) {
		return []Repo{repo}, nil
	}
	return q.ReposOf(ctx, repo.Installation)
}

// Lock makes the transactions that change a repository's threads take turns, so
// that a rule may look at other tasks and rely on what it sees.
func (tx *Tx) Lock(ctx context.Context, repos ...protocol.RepoID) error {
	for _, id := range slices.Sorted(slices.Values(repos)) {
		if err := tx.lock(ctx, fmt.Sprint("repo ", id)); err != nil {
			return err
		}
	}
	return nil
}

// SaveRepo stores what GitHub says about a repository, and makes it active.
func (tx *Tx) SaveRepo(ctx context.Context, repo protocol.Repo) error {
	return tx.do(ctx, `
		INSERT INTO repos (id, installation, owner, name, active, repo, caught_up) VALUES ($1, $2, $3, $4, TRUE, $5, $6)
		ON CONFLICT (id) DO UPDATE SET
			installation = excluded.installation, owner = excluded.owner, name = excluded.name, active = TRUE, repo = excluded.repo`,
		repo.ID, repo.Installation, strings.ToLower(repo.Owner), strings.ToLower(repo.Name), asJSON{repo}, tx.store.clock.Now().Unix())
}

// Deactivate notes that an installation has lost a repository. What Heed knows of it is kept.
func (tx *Tx) Deactivate(ctx context.Context, repo protocol.Repo) error {
	return tx.do(ctx, `UPDATE repos SET active = FALSE WHERE id = $1 AND installation = $2`, repo.ID, repo.Installation)
}

// SaveSettings stores settings that were just read.
func (tx *Tx) SaveSettings(ctx context.Context, id protocol.RepoID, settings Settings) error {
	if err := tx.announce(ctx, id); err != nil {
		return err
	}
	if err := tx.do(ctx, `UPDATE repos SET settings = $2, stale = FALSE WHERE id = $1`, id, asJSON{settings}); err != nil {
		return err
	}
	return tx.relistCharters(ctx, id)
}

// Doubt has a repository's settings read again before anything more is permitted in it.
func (tx *Tx) Doubt(ctx context.Context, repo protocol.Repo) error {
	if err := tx.do(ctx, `UPDATE repos SET stale = TRUE WHERE id = $1`, repo.ID); err != nil {
		return err
	}
	return tx.Wake(ctx, RepoJob(JobSettings, repo))
}

// Installations returns when each working installation was made.
func (q Queries) Installations(ctx context.Context) (map[int64]time.Time, error) {
	created := map[int64]time.Time{}
	_, err := all(ctx, q, func(rows *sql.Rows) (id int64, err error) {
		var at int64
		err = rows.Scan(&id, &at)
		created[id] = time.Unix(at, 0).UTC()
		return id, err
	}, `SELECT id, created FROM installations`)
	return created, err
}

// AddInstallation notes a working installation.
func (tx *Tx) AddInstallation(ctx context.Context, id int64, created time.Time) error {
	return tx.do(ctx, `INSERT INTO installations (id, created) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING`, id, created.Unix())
}

// RemoveInstallation notes that an installation was suspended or removed.
func (tx *Tx) RemoveInstallation(ctx context.Context, id int64) error {
	if err := tx.do(ctx, `DELETE FROM installations WHERE id = $1`, id); err != nil {
		return err
	}
	return tx.do(ctx, `UPDATE repos SET active = FALSE WHERE installation = $1`, id)
}

// Digest is where a repository's digest stands.
type Digest struct {
	Number int `json:"number,omitempty"`
	// Written is a sum of the text last written. Next is the earliest time for another edit, after a rest of Pause.
	Written string        `json:"written,omitempty"`
	Next    time.Time     `json:"next,omitzero"`
	Pause   time.Duration `json:"pause,omitempty"`
	// Attempted is when its issue may have been created without Heed hearing of it.
	Attempted time.Time `json:"attempted,omitzero"`
}

// Rest spaces out the edits that follow one made now: a quiet repository's digest is
// current within seconds, and a busy one's costs at most 30 of the hour's 500 writes.
func (d *Digest) Rest(now time.Time) {
	const shortest, longest = time.Second, 2 * time.Minute
	if now.Sub(d.Next) > longest {
		d.Pause = 0
	}
	d.Pause = min(max(shortest, d.Pause*3/2), longest)
	d.Next = now.Add(d.Pause)
}

// Digest returns where a repository's digest stands.
func (q Queries) Digest(ctx context.Context, id protocol.RepoID) (digest Digest, err error) {
	err = q.row(ctx, `SELECT digest FROM repos WHERE id = $1`, id).Scan(asJSON{&digest})
	return digest, err
}

// SaveDigest stores where a repository's digest stands.
func (tx *Tx) SaveDigest(ctx context.Context, id protocol.RepoID, digest Digest) error {
	return tx.do(ctx, `UPDATE repos SET digest = $2 WHERE id = $1`, id, asJSON{digest})
}

// SamePolicy reports whether two settings give the same rulings.
func (s Settings) SamePolicy(other Settings) bool {
	// A time zone is equal to another only by its name.
	a, _ := json.Marshal(s.Policy)
	b, _ := json.Marshal(other.Policy)
	return bytes.Equal(a, b) && s.Unreadable == other.Unreadable
}
