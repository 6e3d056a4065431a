package protocol

import (
	"fmt"
	"strings"
	"time"
)

// RepoID is GitHub's id of a repository. It survives renames and transfers.
type RepoID int64

// CommentID is GitHub's id of a comment. Later comments have larger ids.
type CommentID int64

// Act is the id under which a task remembers the comment.
func (id CommentID) Act() string { return fmt.Sprintf("c%d", id) }

// Key identifies an issue or a pull request.
type Key struct {
	Repo   RepoID `json:"repo"`
	Number int    `json:"number"`
}

func (k Key) String() string { return fmt.Sprintf("%d/%d", k.Repo, k.Number) }

// ParseKey reverses [Key.String].
func ParseKey(s string) (Key, error) {
	var k Key
	if _, err := fmt.Sscanf(s, "%d/%d", &k.Repo, &k.Number); err != nil {
		return Key{}, fmt.Errorf("read key %q: %w", s, err)
	}
	return k, nil
}

// Repo is a repository on which the App is installed.
type Repo struct {
	ID            RepoID `json:"id"`
	Installation  int64  `json:"installation"`
	Owner         string `json:"owner"`
	Name          string `json:"name"`
	URL           string `json:"url"`
	DefaultBranch string `json:"default_branch"`
	Private       bool   `json:"private,omitempty"`
	Archived      bool   `json:"archived,omitempty"`
}

// OwnerRepo is the repository whose settings and stops apply to all of its owner's.
const OwnerRepo = ".github"

// FullName is "owner/name".
func (r Repo) FullName() string { return r.Owner + "/" + r.Name }

// Is reports whether fullName names r.
func (r Repo) Is(fullName string) bool { return strings.EqualFold(fullName, r.FullName()) }

// Source places an act in its thread.
type Source struct {
	At      time.Time `json:"at"`
	Comment CommentID `json:"comment,omitempty"`
	// Edited says that At is the time of an edit, which comment ids cannot order.
	Edited bool `json:"edited,omitempty"`
	// Origin is the thread that holds the comment, if that is not the task's own.
	Origin Key `json:"origin,omitzero"`
}

// Before reports whether s, which was ruled on first, also happened before later.
// GitHub's times are whole seconds, so comment ids break ties.
func (s Source) Before(later Source) bool {
	if !s.At.Equal(later.At) {
		return s.At.Before(later.At)
	}
	return s.Comment == 0 || later.Comment == 0 || s.Comment < later.Comment
}

// Issue is an issue as GitHub shows it.
type Issue struct {
	Key        Key       `json:"key"`
	ID         int64     `json:"id"`
	Title      string    `json:"title"`
	Body       string    `json:"body,omitempty"`
	Author     Account   `json:"author"`
	Labels     []string  `json:"labels,omitempty"`
	Assignees  []Account `json:"assignees,omitempty"`
	Closed     bool      `json:"closed,omitempty"`
	NotPlanned bool      `json:"not_planned,omitempty"`
	Locked     bool      `json:"locked,omitempty"`
	Pull       bool      `json:"pull,omitempty"`
	Comments   int       `json:"comments,omitempty"`
	// Blockers counts the issues that GitHub lists as blocking this one, closed ones included.
	Blockers  int       `json:"blockers,omitempty"`
	HasParent bool      `json:"has_parent,omitempty"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`
}

// Post is a comment as GitHub shows it, before it is read.
type Post struct {
	ID      CommentID `json:"id"`
	Author  Account   `json:"author"`
	Body    string    `json:"body,omitempty"`
	Posted  time.Time `json:"posted"`
	Updated time.Time `json:"updated"`
}

// Unedited reports whether the comment reads as first posted. GitHub's two
// times can differ by a second on a comment that nobody has touched.
func (p Post) Unedited() bool { return p.Updated.Sub(p.Posted) <= 2*time.Second }

// Written is when the comment got its present text.
func (p Post) Written() time.Time {
	if p.Unedited() {
		return p.Posted
	}
	return p.Updated
}
