package github_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"heed/internal/github"
)

// change is one version of an item, which lists show only after a while.
type change struct {
	id, version int
	at, shown   time.Time
	deleted     bool
}

// churn is a repository that changes between any two requests, and whose lists lag.
type churn struct {
	*script
	t         *rapid.T
	changes   []change
	items     int
	inclusive bool
	quiet     bool
	// appendOnly makes it a list of events.
	appendOnly bool
}

func newChurn(t *rapid.T) *churn {
	return &churn{script: newScript(t), t: t, inclusive: rapid.Bool().Draw(t, "inclusive")}
}

func (c *churn) stir(most int) {
	for range rapid.IntRange(0, most).Draw(c.t, "steps") {
		now := c.clock.Now()
		next := change{version: len(c.changes), at: now, shown: now.Add(time.Duration(rapid.IntRange(0, 8).Draw(c.t, "lag")) * time.Second)}
		switch step := rapid.SampledFrom([]string{"add", "edit", "tick", "rest", "burst", "delete"}).Draw(c.t, "step"); {
		case step == "tick":
			c.clock.Advance(time.Second)
		case step == "rest":
			c.clock.Advance(time.Duration(rapid.IntRange(2, 40).Draw(c.t, "seconds")) * time.Second)
		case step == "add" || step == "burst" && c.items < 300:
			for range map[string]int{"add": 1, "burst": rapid.IntRange(95, 210).Draw(c.t, "size")}[step] {
				c.items++
				next.id = c.items
				c.changes = append(c.changes, next)
			}
		case c.items > 0 && !c.appendOnly:
			next.id, next.deleted = rapid.IntRange(1, c.items).Draw(c.t, "id"), step == "delete"
			c.changes = append(c.changes, next)
		}
	}
}

// shown lists the latest version that shows of each item, in order of change.
func (c *churn) shown() []change {
	latest := map[int]change{}
	now := c.clock.Now()
	for _, ch := range c.changes {
		if !ch.shown.After(now) && !latest[ch.id].deleted {
			latest[ch.id] = ch
		}
	}
	var all []change
	for _, ch := range latest {
		if !ch.deleted {
			all = append(all, ch)
		}
	}
	slices.SortFunc(all, func(a, b change) int { return cmp.Or(a.at.Compare(b.at), a.id-b.id) })
	return all
}

func (c *churn) serve(w http.ResponseWriter, r *http.Request) {
	if !c.quiet {
		c.stir(2)
	}
	query := r.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("since"))
	all := slices.DeleteFunc(c.shown(), func(ch change) bool { return ch.at.Before(since) || !c.inclusive && ch.at.Equal(since) })
	if c.appendOnly {
		slices.Reverse(all)
	}
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	headers := []string{"Date: " + c.clock.Now().Format(http.TimeFormat)}
	if all = all[min(len(all), (page-1)*100):]; len(all) > 100 {
		all = all[:100]
		query.Set("page", strconv.Itoa(page+1))
		headers = append(headers, fmt.Sprintf(`Link: <http://github.test%s?%s>; rel="next"`, r.URL.Path, query.Encode()))
	}
	var entries []string
	for _, ch := range all {
		entries = append(entries, fmt.Sprintf(`{"id":%d,"body":"%d","created_at":%q,"updated_at":%[3]q,"issue":{"number":1}}`, ch.id, ch.version, ch.at.Format(time.RFC3339)))
	}
	tagged(w, r, "["+strings.Join(entries, ",")+"]", headers...)
}

// check polls through the churn, and then until it is over. The feed names each item "id version".
func (c *churn) check(feed func(github.Cursor) ([]string, github.Cursor, bool, error), name func(change) string) {
	c.HandleFunc("/", c.serve)
	cursor, got := github.CursorAt(start), map[string]bool{}
	poll := func() bool {
		items, next, more, err := feed(cursor)
		require.NoError(c.t, err)
		for _, item := range items {
			require.False(c.t, got[item], "repeated %s", item)
			got[item] = true
		}
		stored, err := json.Marshal(next)
		require.NoError(c.t, err)
		cursor = github.Cursor{}
		require.NoError(c.t, json.Unmarshal(stored, &cursor))
		return more
	}
	for range rapid.IntRange(1, 5).Draw(c.t, "polls") {
		c.stir(6)
		poll()
	}
	c.quiet = true
	for range 2 { // a walk that began in the churn ends first
		c.clock.Advance(30 * time.Second)
		for calls := 0; poll(); calls++ {
			require.Less(c.t, calls, 20, "the feed never ends")
		}
	}
	for _, ch := range c.shown() {
		require.True(c.t, got[name(ch)], "missed %+v", ch)
	}
	c.statuses()
	c.clock.Advance(time.Minute)
	poll()
	require.Equal(c.t, []int{304}, c.statuses())
	// A page that is nearly full stays remembered, with the earlier versions of its items.
	require.Less(c.t, len(cursor.Seen), 2*github.PageSize)
}

func TestChangesAreNeverMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChurn(t)
		c.check(func(cursor github.Cursor) (names []string, _ github.Cursor, _ bool, _ error) {
			posts, next, more, err := c.client.ChangedPosts(context.Background(), widgets, cursor)
			for _, p := range posts {
				names = append(names, fmt.Sprint(p.Post.ID, " ", p.Post.Body))
			}
			return names, next, more, err
		}, func(ch change) string { return fmt.Sprint(ch.id, " ", ch.version) })
	})
}

func TestEventsAreNeverMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChurn(t)
		c.appendOnly = true
		c.check(func(cursor github.Cursor) (names []string, _ github.Cursor, _ bool, _ error) {
			events, next, more, err := c.client.NewEvents(context.Background(), widgets, cursor)
			for _, e := range events {
				names = append(names, e.Event.ID)
			}
			return names, next, more, err
		}, func(ch change) string { return strconv.Itoa(ch.id) })
	})
}
