package setup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/mark"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

const criteria = "## Acceptance criteria\n- [ ] CSV export"

// team is a repository that Heed is about to be installed on, on a fake clock.
type team struct {
	*rig.Rig
	t    *testing.T
	repo *sandbox.Repo
}

func newTeam(t *testing.T) *team {
	r, err := rig.New(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), sandbox.Options{Record: true})
	require.NoError(t, err)
	db := storetest.Options(t)
	r.Options.Settings.DataDir, r.Options.Settings.DatabaseURL = db.Dir, db.URL
	t.Cleanup(func() { assert.NoError(t, r.Stop()) })
	return &team{r, t, r.GitHub.Repo("acme/api").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write).Grant("sam", sandbox.Write)}
}

func (w *team) start() {
	if w.App.Installation("acme") == nil {
		w.App.Install("acme")
	}
	require.NoError(w.t, w.Start(w.t.Context()))
	w.beat()
}

func (w *team) pass(d time.Duration) { require.NoError(w.t, w.Pass(w.t.Context(), d)) }

// beat is long enough for a server that only polls.
func (w *team) beat() { w.pass(15 * time.Second) }

func (w *team) digest() string {
	for _, issue := range w.repo.Issues() {
		if issue.HasLabel(mark.DigestLabel) {
			return mark.Visible(issue.Body())
		}
	}
	return ""
}

// writes lists the calls that changed something since the counts were reset.
func (w *team) writes() (writes []sandbox.Exchange) {
	for _, e := range w.GitHub.Exchanges() {
		if e.IsWrite() {
			writes = append(writes, e)
		}
	}
	return writes
}
