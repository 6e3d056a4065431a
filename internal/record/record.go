// Package record reads Markdown as people type it: comments into records and
// commands, and issue bodies into definitions. It does no I/O.
package record

// Kind is a row of the protocol's table of records.
type Kind string

// The kinds, as `heed lint --json` spells them.
const (
	Direction       Kind = "direction"
	Handoff         Kind = "handoff"
	Blocker         Kind = "blocker"
	Status          Kind = "status"
	Milestone       Kind = "milestone"
	Risk            Kind = "risk"
	Evidence        Kind = "evidence"
	SkepticReview   Kind = "skeptic_review"
	Resolution      Kind = "resolution"
	DecisionRequest Kind = "decision_request"
	FounderDecision Kind = "founder_decision"
	Dispatch        Kind = "dispatch"
	Ack             Kind = "ack"
)

// Field is the canonical name of a record's field, whatever label its author used.
type Field string

// The fields that the rules read.
const (
	FieldTask             Field = "task"
	FieldFrom             Field = "from"
	FieldDate             Field = "date"
	FieldSummary          Field = "summary"
	FieldImpact           Field = "impact"
	FieldActionTaken      Field = "action_taken"
	FieldType             Field = "type"
	FieldCompleted        Field = "completed"
	FieldEvidence         Field = "evidence"
	FieldRemaining        Field = "remaining"
	FieldContext          Field = "context"
	FieldTo               Field = "to"
	FieldStatus           Field = "status"
	FieldBlocker          Field = "blocker"
	FieldVerdict          Field = "verdict"
	FieldFindings         Field = "findings"
	FieldDecision         Field = "decision"
	FieldRationale        Field = "rationale"
	FieldResolves         Field = "resolves"
	FieldFounder          Field = "founder"
	FieldRequirementAudit Field = "requirement_audit"
	FieldQuestion         Field = "question"
	FieldRecommendation   Field = "recommendation"
	FieldConsequences     Field = "consequences"
	FieldOutcome          Field = "outcome"
	FieldSurface          Field = "surface"
	FieldEffects          Field = "effects"
	FieldEvidenceRequired Field = "evidence_required"
	FieldStopWhen         Field = "stop_when"
	FieldGeneration       Field = "generation"
	FieldFirstAction      Field = "first_action"
	FieldStopped          Field = "stopped"
	FieldAdopts           Field = "adopts"
	FieldGate             Field = "gate"
)

// Halt is the stop that a record calls for.
type Halt string

// The halts that a record can call for.
const (
	HaltNone          Halt = "none"
	HaltContradiction Halt = "contradiction"
	HaltReview        Halt = "review"
	HaltBlocker       Halt = "blocker"
)

// Verdict is what a review or evidence concludes. It is empty where the text does not say.
type Verdict string

// The verdicts. A Skeptic Review's "revise" is Fail.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
)

// Decision is how a Resolution ends an item. It is empty unless the text names exactly one.
type Decision string

// The decisions.
const (
	Proceed   Decision = "proceed"
	Update    Decision = "update"
	Reapprove Decision = "reapprove"
	Cancel    Decision = "cancel"
)

// Finding is what a requirement audit found. It is empty where the text does not say.
type Finding string

// The findings.
const (
	Incomplete    Finding = "incomplete"
	Misunderstood Finding = "misunderstood"
	Stale         Finding = "stale"
	Stands        Finding = "stands"
)

// Ref is an issue or pull request as someone wrote it.
type Ref struct {
	// Repo is "owner/name", or empty for the repository that the text stands in.
	Repo   string `json:"repo,omitempty"`
	Number int    `json:"number"`
}

// Record is a title and its fields, with what they mean.
type Record struct {
	Kind Kind `json:"kind"`
	Halt Halt `json:"halt"`
	// Because holds the author's words that Halt rests on.
	Because string           `json:"because"`
	Fields  map[Field]string `json:"fields"`
	// Missing lists the required fields that are absent, empty, unreadable or still a template's placeholder.
	Missing []Field `json:"missing"`

	// Text is everything below the title, as plain text.
	Text string `json:"-"`
	// Task is the issue that the Task field names.
	Task *Ref `json:"-"`
	// To is the receiver's login or agent name, without "@".
	To string `json:"-"`
	// Acting says that the builder is already carrying out a direction.
	Acting bool `json:"-"`
	// Clarifies says that a direction which does not halt is a clarification, not a scope update.
	Clarifies bool `json:"-"`
	// Verdict is set on a Skeptic Review, and on any record whose evidence reports a result.
	Verdict Verdict `json:"-"`
	// Checkable says that the record's evidence holds a link, commit, pull request or command.
	Checkable bool `json:"-"`
	// Pulls lists the pull requests that the record names as such.
	Pulls    []Ref    `json:"-"`
	Decision Decision `json:"-"`
	Finding  Finding  `json:"-"`
	// Resolves is what the Resolves field names.
	Resolves Targets `json:"-"`
}

// Targets names open items.
type Targets struct {
	// Items are upper case: "H1", "D2". A bare number stands as written: "1".
	Items []string
	// Comments are the ids in comment links.
	Comments []int64
	All      bool
}

// Command is a line that starts with /heed.
type Command struct {
	// Verb is lower case, and empty for a bare /heed.
	Verb string `json:"verb"`
	// Args is the rest of the line.
	Args string `json:"args"`
	// After counts the records that start before the command.
	After int `json:"-"`
}

// Comment is all that one comment says to Heed.
type Comment struct {
	Records  []Record  `json:"records"`
	Commands []Command `json:"commands,omitempty"`
	// From is the name in the comment's From field or line: lower case, without "@".
	From string `json:"from,omitempty"`
	// Unreadable names the limit that the comment passed. If such a comment names a
	// Founder Direction, Records holds one that halts for review, and nothing else.
	Unreadable string `json:"unreadable,omitempty"`
}

// Definition is what an issue's title and body commit a task to.
type Definition struct {
	// Text is the title and body without what does not define the task: ticks,
	// surplus white space, and Notes or Activity sections. It keeps its lines, for diffs.
	Text string `json:"text,omitempty"`
	// Hash is equal for two issues exactly when their Text differs at most in white space.
	Hash      string   `json:"hash"`
	Objective string   `json:"objective,omitempty"`
	Criteria  []string `json:"criteria,omitempty"`
	// Priority is low, normal, high, urgent or empty.
	Priority string `json:"priority,omitempty"`
	// Due is the date in Timeline, as YYYY-MM-DD.
	Due       string  `json:"due,omitempty"`
	DependsOn []Ref   `json:"depends_on,omitempty"`
	Goal      *Ref    `json:"goal,omitempty"`
	Charter   Charter `json:"charter,omitzero"`
	// Unreadable names the limit that the body passed. Text and Hash hold even then.
	Unreadable string `json:"unreadable,omitempty"`
}

// Charter is the part of a definition that only goals have.
type Charter struct {
	Outcome     string   `json:"outcome,omitempty"`
	Boundaries  string   `json:"boundaries,omitempty"`
	Constraints string   `json:"constraints,omitempty"`
	Authority   []string `json:"authority,omitempty"`
	Decisions   string   `json:"decisions,omitempty"`
	Sources     string   `json:"sources,omitempty"`
	Gates       []string `json:"gates,omitempty"`
}
