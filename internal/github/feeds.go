package github

import (
	"context"
	"encoding/json"
	"errors"
	"hash/fnv"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"heed/internal/protocol"
)

const (
	// readLag is how long a change may take to show in a list.
	readLag = 15 * time.Second
	// pagesPerCall bounds one call of a feed.
	pagesPerCall = 4
	// roomy is how many old items a feed reads again before it moves on. Moving on changes
	// the address, and so costs one more charged call to learn the new ETag.
	roomy = 20
)

// Cursor is a place in one feed of one repository. Store it as JSON, with the items that came with it.
type Cursor struct {
	// Since is where reading starts. Everything up to it has been handed out.
	Since time.Time `json:"since"`
	// Seen holds a hash and the Unix time of each later item that has been handed out.
	Seen map[string]int64 `json:"seen,omitempty"`
	// ETag is that of the first page, if any change is sure to show there.
	ETag string `json:"etag,omitempty"`
	// Walk is set while a reading spans several pages.
	Walk walk `json:"walk,omitzero"`
}

type walk struct {
	Next string `json:"next"`
	// Settled is the time up to which every change showed when the walk began.
	Settled time.Time `json:"settled"`
	// Found says that the walk has met something new.
	Found bool `json:"found,omitempty"`
}

// CursorAt starts a feed with what changed at t or later.
func CursorAt(t time.Time) Cursor {
	return Cursor{Since: t.UTC().Truncate(time.Second).Add(-time.Second)}
}

// own returns a copy that can be changed without touching the caller's.
func (cur Cursor) own() Cursor {
	seen := map[string]int64{}
	maps.Copy(seen, cur.Seen)
	cur.Seen = seen
	return cur
}

// admit reports whether an item is new, and notes it. Hashing the whole item tells
// apart two changes within one second.
func (cur *Cursor) admit(item any, at time.Time) bool {
	hash := fnv.New64a()
	_ = json.NewEncoder(hash).Encode(item) // plain structs always encode
	key := strconv.FormatUint(hash.Sum64(), 36)
	if _, seen := cur.Seen[key]; seen || !at.After(cur.Since) {
		return false
	}
	cur.Seen[key] = at.Unix()
	return true
}

func (cur *Cursor) moveTo(since time.Time) {
	cur.Since = latest(cur.Since, since)
	maps.DeleteFunc(cur.Seen, func(_ string, at int64) bool { return at <= cur.Since.Unix() })
}

// feedPage is one answer of a feed.
type feedPage[J any] struct {
	entries   []J
	next      string
	etag      string
	unchanged bool
	// read is GitHub's time or ours, whichever is earlier.
	read time.Time
}

// readPage goes round the cache: the cursor holds the ETag, so that an idle feed is
// free whatever the cache has dropped, and after a restart.
func readPage[J any](ctx context.Context, c *Client, first string, cur Cursor) (feedPage[J], error) {
	address, etag := first, cur.ETag
	if cur.Walk.Next != "" {
		address, etag = cur.Walk.Next, ""
	}
	page := feedPage[J]{read: c.clock.Now().UTC().Truncate(time.Second)}
	resp, err := c.do(ctx, http.MethodGet, address, nil, &page.entries, func(req *http.Request) {
		req.Header.Set("Cache-Control", "no-store")
		if etag != "" {
			req.Header.Set("If-None-Match", etag)
		}
	})
	if resp != nil && resp.StatusCode == http.StatusNotModified {
		return feedPage[J]{unchanged: true}, nil
	}
	if err != nil {
		return page, err
	}
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		page.read = earliest(page.read, date)
	}
	page.next, page.etag = nextPage(resp), resp.Header.Get("ETag")
	// On a site that gives no links, a full page does not say that it is the last.
	if rest, unlinked := strings.CutPrefix(address, first); unlinked && resp.Header.Get("Link") == "" && len(page.entries) == PageSize {
		number, _ := strconv.Atoi(strings.TrimPrefix(rest, "&page="))
		page.next = pageAfter(first, max(number, 1))
	}
	return page, nil
}

// ChangedIssues gives the issues and pull requests that changed after the cursor, as they are now.
// Call again at once while there is more. With an error comes the cursor that was given.
func (c *Client) ChangedIssues(ctx context.Context, repo protocol.Repo, cur Cursor) (issues []protocol.Issue, next Cursor, more bool, err error) {
	return changed(ctx, c, at(repo, "/issues?state=all&"), cur, func(i issueJSON) (protocol.Issue, time.Time) {
		return i.domain(repo.ID), i.Updated
	})
}

// ThreadPost is a comment with the thread that holds it.
type ThreadPost struct {
	Number int
	Post   protocol.Post
	// Pull says that the thread is a pull request's.
	Pull bool
}

// ChangedPosts is like [Client.ChangedIssues], for comments that were posted or edited.
func (c *Client) ChangedPosts(ctx context.Context, repo protocol.Repo, cur Cursor) (posts []ThreadPost, next Cursor, more bool, err error) {
	return changed(ctx, c, at(repo, "/issues/comments?"), cur, func(p postJSON) (ThreadPost, time.Time) {
		return p.placed(), p.Updated
	})
}

// changed reads a list in order of last change. It pages by moving "since", which no
// shifting item can upset. Only where a page is too crowded for that does it follow
// GitHub's links, and then it goes over those pages again until they show nothing new.
func changed[J, T any](ctx context.Context, c *Client, address string, from Cursor, convert func(J) (T, time.Time)) ([]T, Cursor, bool, error) {
	var items []T
	cur := from.own()
	for range pagesPerCall {
		first := address + "sort=updated&direction=asc&" + fullPage
		if cur.Since.Unix() > 0 {
			first += "&since=" + stamp(cur.Since)
		}
		page, err := readPage[J](ctx, c, first, cur)
		if err != nil {
			return nil, from, false, err
		}
		if page.unchanged {
			return items, cur, false, nil
		}
		last := cur.Since
		for _, entry := range page.entries {
			item, at := convert(entry)
			last = latest(last, at)
			if cur.admit(item, at) {
				items, cur.Walk.Found = append(items, item), true
			}
		}
		if !cur.turn(last, len(page.entries), page.next, page.etag, page.read) {
			return items, cur, false, nil
		}
	}
	return items, cur, true, nil
}

// turn moves past a page whose last item changed at last, and reports whether to read on.
func (cur *Cursor) turn(last time.Time, size int, next, etag string, read time.Time) bool {
	w := cur.Walk
	walking := w.Next != ""
	if !walking {
		w.Settled = latest(read, last).Add(-readLag)
	}
	// The next page may hold more of the last second. After the last page, going a second
	// beyond it leaves its items out whether or not GitHub's "since" is inclusive.
	reached := last.Add(time.Second)
	if next != "" {
		reached = last.Add(-time.Second)
	}
	reached = earliest(reached, w.Settled)
	onward := reached.After(cur.Since)

	cur.Walk, cur.ETag = walk{}, ""
	switch {
	case next != "" && !onward:
		w.Next = next
		cur.Walk = w
	case walking && w.Found:
		// An item may have slipped between two pages.
	case onward && (walking || next != "" || size >= roomy):
		cur.moveTo(reached)
	default:
		if !walking && size < PageSize {
			cur.ETag = etag
		}
		return false
	}
	return true
}

// ThreadEvent is an event with the thread that it happened on.
type ThreadEvent struct {
	Number int
	Event  Event
	// Pull says that the thread is a pull request's.
	Pull bool
}

// NewEvents is like [Client.ChangedIssues], for events other than comments. GitHub lists
// them newest first and has no "since", so while there is more, each call gives older ones.
func (c *Client) NewEvents(ctx context.Context, repo protocol.Repo, from Cursor) (events []ThreadEvent, next Cursor, more bool, err error) {
	cur := from.own()
	more = true
	for read := 0; more && read < pagesPerCall; read++ {
		page, err := readPage[eventJSON](ctx, c, at(repo, "/issues/events?%s", fullPage), cur)
		walking := cur.Walk.Next != ""
		// GitHub refuses to page back for ever. The issues of older events are in ChangedIssues.
		if exhausted := walking && errors.Is(err, ErrRefused); err != nil && !exhausted {
			return nil, from, false, err
		}
		if page.unchanged {
			return nil, cur, false, nil
		}
		var oldest, newest time.Time
		for _, entry := range page.entries {
			event := ThreadEvent{Number: entry.Issue.Number, Event: entry.domain(), Pull: entry.Issue.Pull != nil}
			oldest, newest = entry.Created, latest(newest, entry.Created)
			if event.Number != 0 && cur.admit(event, entry.Created) {
				events = append(events, event)
			}
		}
		if !walking {
			cur.Walk.Settled, cur.ETag = latest(page.read, newest).Add(-readLag), page.etag
			if len(page.entries) >= PageSize && oldest.After(cur.Walk.Settled) {
				cur.ETag = "" // a late event could land on a later page
			}
		}
		cur.Walk.Next = page.next
		if more = page.next != "" && oldest.After(cur.Since); !more {
			cur.moveTo(cur.Walk.Settled)
			cur.Walk = walk{}
		}
	}
	slices.Reverse(events)
	return events, cur, more, nil
}
