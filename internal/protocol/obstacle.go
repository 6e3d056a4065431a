package protocol

import (
	"slices"

	"heed/internal/record"
)

// ObstacleKind is a reason why something may not happen.
type ObstacleKind string

// What stands in a task's way.
const (
	// Stopped: a founder stopped all work, on the issue Peer, for the reason in Detail.
	Stopped ObstacleKind = "stopped"
	// Halted: the halt Item is open.
	Halted ObstacleKind = "halted"
	// Unreviewed: the direction Item waits for the CoS.
	Unreviewed ObstacleKind = "unreviewed"
	// Unanswered: the question or concern Item is open.
	Unanswered ObstacleKind = "unanswered"
	// NotATask: Heed does not govern the issue.
	NotATask ObstacleKind = "not_a_task"
	// NotApproved: the task is short of APPROVED.
	NotApproved ObstacleKind = "not_approved"
	// IsCancelled: the task is CANCELLED, and its only exit is PROPOSED.
	IsCancelled ObstacleKind = "cancelled"
	// IsFinished: the task is VERIFIED or DONE, or its issue is closed or deleted.
	IsFinished ObstacleKind = "finished"
)

// The gates.
const (
	NoCriteria      ObstacleKind = "no_criteria"
	NoSkepticReview ObstacleKind = "no_skeptic_review"
	// ReviewFailed: the latest Skeptic Review says revise.
	ReviewFailed ObstacleKind = "review_failed"
	// ReviewLapsed: the text has changed since the latest Skeptic Review.
	ReviewLapsed ObstacleKind = "review_lapsed"
	NoBuilder    ObstacleKind = "no_builder"
	// OpenDependency: Peer is not DONE.
	OpenDependency ObstacleKind = "open_dependency"
	// UnseenDependency: Detail names a dependency in a repository that Heed cannot read.
	UnseenDependency ObstacleKind = "unseen_dependency"
	NoEvidence       ObstacleKind = "no_evidence"
	EvidenceFailed   ObstacleKind = "evidence_failed"
	// EvidenceLapsed: the definition has changed since the latest evidence.
	EvidenceLapsed ObstacleKind = "evidence_lapsed"
)

// What is wrong with an act.
const (
	// NotAllowed: only Owner may do this.
	NotAllowed ObstacleKind = "not_allowed"
	// OwnWork: the speaker would judge their own work, or their own contradiction Item.
	OwnWork ObstacleKind = "own_work"
	// MissingFields: the record lacks Fields.
	MissingFields ObstacleKind = "missing_fields"
	// NothingOpen: there is no item that the act could close.
	NothingOpen ObstacleKind = "nothing_open"
	// WhichItem: several items are open, listed in Detail, and none is named.
	WhichItem ObstacleKind = "which_item"
	// NoSuchItem: Detail names nothing that the act can close.
	NoSuchItem ObstacleKind = "no_such_item"
	// OtherTask: a Resolution or a Dispatch names the task in Detail, where it must be posted.
	OtherTask ObstacleKind = "other_task"
	// TextUnchanged: the decision is update, but the text is what it was when Item was raised.
	TextUnchanged ObstacleKind = "text_unchanged"
	// Repost: the act stands in an edited comment.
	Repost ObstacleKind = "repost"
	// Uncheckable: the evidence holds no link, commit, pull request or command.
	Uncheckable ObstacleKind = "uncheckable"
	// TooLarge: the text passed the limit in Detail.
	TooLarge ObstacleKind = "too_large"
	// UnknownCommand, UnknownState, UnknownName and BadDuration quote the word in Detail.
	UnknownCommand ObstacleKind = "unknown_command"
	UnknownState   ObstacleKind = "unknown_state"
	UnknownName    ObstacleKind = "unknown_name"
	BadDuration    ObstacleKind = "bad_duration"
	// NoReason: the command needs a reason.
	NoReason ObstacleKind = "no_reason"
	// NotStopped: /heed resume found no stop in this repository. Peer is the owner's stop, if there is one.
	NotStopped ObstacleKind = "not_stopped"
)

// Obstacle is one reason why something may not happen, with who can end it.
type Obstacle struct {
	Kind   ObstacleKind   `json:"kind"`
	Owner  Role           `json:"owner,omitempty"`
	Item   string         `json:"item,omitempty"`
	Peer   Key            `json:"peer,omitzero"`
	Fields []record.Field `json:"fields,omitempty"`
	Detail string         `json:"detail,omitempty"`
	Count  int            `json:"count,omitempty"`
	Paths  []string       `json:"paths,omitempty"`
}

// Purpose is what someone wants to do with a task.
type Purpose int

// The purposes.
const (
	// ToWork is asked by `heed gate` and the card.
	ToWork Purpose = iota
	// ToMerge is asked by the pull request check.
	ToMerge
)

// Obstacles answers "may this go on?". It may if there are none.
func (t Task) Obstacles(purpose Purpose, s Surroundings) []Obstacle {
	// A founder who forced a lane past its gates has also answered for its merge.
	if purpose == ToMerge && t.State.Reached(Verified) {
		return t.standing(purpose, s)
	}
	return append(t.standing(purpose, s), t.laneWaits(purpose)...)
}

// standing lists the obstacles that a task has whether or not it is a lane.
func (t Task) standing(purpose Purpose, s Surroundings) []Obstacle {
	obstacles := t.halting(s)
	switch {
	case t.Gone && purpose == ToMerge:
	case !t.IsTask():
		obstacles = append(obstacles, Obstacle{Kind: NotATask, Owner: CoS})
	case t.State == Cancelled:
		obstacles = append(obstacles, Obstacle{Kind: IsCancelled, Owner: CoS})
	case !t.State.Reached(Approved):
		obstacles = append(obstacles, Obstacle{Kind: NotApproved, Owner: CoS})
	case purpose == ToWork && (t.State.Reached(Verified) || t.Gone):
		obstacles = append(obstacles, Obstacle{Kind: IsFinished, Owner: CoS})
	}
	if purpose == ToMerge {
		obstacles = append(obstacles, t.unreviewed()...)
	}
	return obstacles
}

// halting lists what stops all work and every forward move, forced or not.
func (t Task) halting(s Surroundings) []Obstacle {
	obstacles := s.stopObstacles()
	for _, halt := range t.Halts() {
		obstacles = append(obstacles, halt.obstacle())
	}
	return obstacles
}

func (t Task) unreviewed() []Obstacle {
	var obstacles []Obstacle
	for _, direction := range t.OpenOf(Direction) {
		obstacles = append(obstacles, direction.obstacle())
	}
	return obstacles
}

func (i Item) obstacle() Obstacle {
	switch i.Kind {
	case Direction:
		return Obstacle{Kind: Unreviewed, Owner: CoS, Item: i.ID}
	case Question:
		return Obstacle{Kind: Unanswered, Owner: Founder, Item: i.ID}
	case Attention:
		return Obstacle{Kind: Unanswered, Owner: CoS, Item: i.ID, Peer: i.Peer}
	}
	return Obstacle{Kind: Halted, Owner: CoS, Item: i.ID, Peer: i.Peer}
}

// distinct drops the obstacles that two gates both gave.
func distinct(obstacles []Obstacle) []Obstacle {
	var kept []Obstacle
	for _, o := range obstacles {
		same := func(k Obstacle) bool {
			return k.Kind == o.Kind && k.Item == o.Item && k.Peer == o.Peer && k.Detail == o.Detail && k.Count == o.Count
		}
		if !slices.ContainsFunc(kept, same) {
			kept = append(kept, o)
		}
	}
	return kept
}
