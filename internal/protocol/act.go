package protocol

import (
	"time"

	"heed/internal/record"
)

// Act is something that happened on a thread, for [Decide] to rule on.
type Act interface{ rule(*ruling) }

// Event identifies an entry of the timeline that is not a comment.
type Event struct {
	ID string
	At time.Time
}

// Comment is one version of a comment. The same version may be ruled on any number of times.
type Comment struct {
	ID     CommentID
	Author Person
	// Editor is who wrote this version, if that is known to be someone else.
	Editor  *Person
	Posted  time.Time
	Updated time.Time
	// Original says that this is the text as first posted.
	Original bool
	// Digest tells versions apart.
	Digest string
	Body   record.Comment
	// Secrets names the kinds of secret that were redacted from Body.
	Secrets []string
	// Named holds what GitHub says about the logins in [Comment.Names].
	Named []Person
	// Early says that earlier acts may not have been ruled on yet, so that only halts count for now.
	Early bool
	// Relay is set when the comment stands on another thread.
	Relay *Relay
}

// Relay carries one record of a comment to the task that it names.
type Relay struct {
	From   Key `json:"from"`
	Record int `json:"record"`
	// Command, if set, is the verb of the halting commands that are carried in place of a record.
	Command string `json:"command,omitempty"`
	// Pull says that From is a pull request.
	Pull bool `json:"pull,omitempty"`
	// Withheld says that the words come from a private repository and must not be repeated here.
	Withheld bool `json:"withheld,omitempty"`
}

// Labeled is a label put on or taken off by anyone but Heed.
type Labeled struct {
	Event
	By    Person
	Name  string
	Added bool
}

// Assignment is a change of the assignees.
type Assignment struct {
	Event
	By       Person
	Assignee Account
	Added    bool
}

// Close is the issue being closed by anyone but Heed.
type Close struct {
	Event
	By         Person
	NotPlanned bool
	// Merge says that a merged pull request or a commit closed it.
	Merge bool
}

// Reopen is the issue being reopened by anyone but Heed.
type Reopen struct {
	Event
	By Person
}

// Edit is a change of the title or body. By is the zero Person if the editor is unknown.
type Edit struct {
	At      time.Time
	By      Person
	Title   string
	Text    record.Definition
	Secrets []string
}

// Relations is the present links, as GitHub keeps them.
type Relations struct {
	BlockedBy []Key
	Parent    Key
	// Children lists a goal's sub-issues. Other issues need none.
	Children []Key
}

// Push is commits that belong to the task.
type Push struct {
	Commits []Commit
}

// Deletion is the issue being deleted, or moved to where Heed cannot follow.
type Deletion struct{}

// Review asks only that the task be brought in line with its surroundings.
type Review struct{}

// Tick is the passing of time. Rule on it only just after reading the thread.
type Tick struct{}

func (Review) rule(*ruling) {}
