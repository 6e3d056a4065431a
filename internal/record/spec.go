package record

import (
	"slices"
	"strings"
)

// Spec describes a kind of record to the parser, to templates and to schemas.
type Spec struct {
	Kind  Kind
	Title string
	// About says in one sentence when to post the record.
	About  string
	Fields []FieldSpec

	// titles are the other names that people give the record.
	titles string
	// lead is the field that words right after the title fill, if no label does.
	lead Field
}

// FieldSpec describes one field of a record.
type FieldSpec struct {
	Field    Field
	Required bool
	// Hint says what to write.
	Hint string
	// Choices lists the values of a field that takes one of a few.
	Choices []string

	// offered puts an optional field in the template.
	offered bool
	// labels are the other names that people give the field in this record.
	labels string
}

// Usual reports whether templates show the field.
func (f FieldSpec) Usual() bool { return f.Required || f.offered }

func required(field Field, hint, labels string, choices ...string) FieldSpec {
	return FieldSpec{Field: field, Required: true, Hint: hint, Choices: choices, labels: labels}
}

func optional(field Field, hint, labels string) FieldSpec {
	return FieldSpec{Field: field, Hint: hint, labels: labels}
}

func offered(field Field, hint, labels string, choices ...string) FieldSpec {
	return FieldSpec{Field: field, Hint: hint, Choices: choices, labels: labels, offered: true}
}

const (
	taskLabels     = "issue, ticket, task issue, task id, task number, task ref, issue number, tracker issue, affected task, related task, related issue"
	actionLabels   = "action, actions, actions taken, action taken so far, what i did, steps taken, response, my action, builder action"
	impactLabels   = "impacts, impact on task, impact on scope, impact assessment, impact analysis, effect, implications, what changes"
	evidenceLabels = "verification, proof, tests, testing, test results, validation, verified, checks, how verified, how tested"
	evidenceHint   = "a link, commit, pull request or command that shows it"
)

var (
	anyTask = optional(FieldTask, "the issue, such as #42, if it is not this one", taskLabels)
	signed  = optional(FieldFrom, "your agent name, or founder, on a shared login", "from agent")
	// laneFields let any report say where it stands in a lane.
	laneFields = []FieldSpec{
		optional(FieldGeneration, "the number of your dispatch", "gen, lane generation"),
		optional(FieldStopped, "the builder or generation that has stopped", ""),
		optional(FieldEffects, "how the stopped builder's effects were settled", ""),
		optional(FieldAdopts, "the earlier generation or comment whose results you take over", "adopt, adopted"),
		optional(FieldGate, "the goal's gate that this bears on", "gates"),
	}
)

func plain(fields ...FieldSpec) []FieldSpec { return append(fields, anyTask, signed) }

func report(fields ...FieldSpec) []FieldSpec { return plain(slices.Concat(fields, laneFields)...) }

// Specs is the table of records.
var Specs = []Spec{
	{
		Kind: Direction, Title: "Founder Direction", About: "The founder told you something that bears on the task.",
		titles: "founder directions, founder directive, founder instruction, founder guidance, direction from founder, direction from the founder",
		Fields: []FieldSpec{
			required(FieldTask, "the issue, such as #42", taskLabels),
			required(FieldDate, "the day of the direction, as YYYY-MM-DD", "when, received, date received, timestamp, date time, time"),
			offered(FieldType, "contradiction if it goes against anything approved, or might", "kind, classification, category, direction type", "clarification", "scope update", "contradiction"),
			required(FieldSummary, "what the founder said", "direction, founder said, what the founder said, what founder said, instruction, request, description, tl dr, tldr"),
			required(FieldImpact, "what changes as a result", impactLabels),
			required(FieldActionTaken, "what you did in response", actionLabels),
			signed,
		},
	},
	{
		Kind: Handoff, Title: "Handoff", About: "You are passing the work on, or ending a session.",
		titles: "hand off, handover, hand over, handing off",
		Fields: report(
			required(FieldCompleted, "what is done", "done, complete, what was done, what is done, what i did, what changed, work done, work completed, completed work, what was completed, completed implementation, completed since last handoff, changes, current state, accomplished, delivered"),
			required(FieldEvidence, evidenceHint, evidenceLabels),
			required(FieldRemaining, "what is left to do", "next, next step, next steps, next action, next exact action, not done, todo, to do, left, what is left, what remains, remaining work, remaining acceptance criteria, outstanding, open items, pending"),
			required(FieldContext, "what the receiver needs to know", "notes, note, findings, watch out, gotchas, background, context dependencies, context for next agent, decisions, key decisions, risks, open questions"),
			offered(FieldTo, "who takes over; leave out for the CoS", "to agent, receiver, recipient, next owner, handoff to, handing off to"),
			optional(FieldStatus, "blocked, if the work cannot go on", "state"),
			optional(FieldBlocker, "what stops the work, if it is blocked", "blockers, blocked on, blocked by"),
		),
	},
	{
		Kind: Blocker, Title: "Blocker", About: "Something outside your control stops the work.", lead: FieldBlocker,
		titles: "blockers, blocked, implementation blocker, implementation blocked, blocking issue",
		Fields: report(
			required(FieldBlocker, "what stops the work", "blockers, blocked on, blocked by, summary, problem, reason, description, what is blocked"),
			required(FieldImpact, "what cannot be done until it is lifted", impactLabels),
			required(FieldActionTaken, "what you tried", actionLabels+", tried, what i tried, attempted"),
		),
	},
	{
		Kind: Status, Title: "Status Update", About: "You are reporting progress.",
		titles: "status, progress, check in, checkin",
		Fields: report(offered(FieldSummary, "where the work stands", ""), optional(FieldStatus, "one word for it", "state"), optional(FieldEvidence, evidenceHint, evidenceLabels)),
	},
	{
		Kind: Milestone, Title: "Milestone", About: "You reached a point that the founder should hear of.",
		titles: "milestone reached, milestone complete, milestone completed, milestone achieved",
		Fields: report(offered(FieldSummary, "what was reached", ""), required(FieldEvidence, evidenceHint, evidenceLabels)),
	},
	{
		Kind: Risk, Title: "Risk", About: "Something may go wrong, and the work goes on.",
		titles: "risks, risk flag, risk alert, risk identified",
		Fields: report(offered(FieldSummary, "what may go wrong", "risk, description"), optional(FieldImpact, "what it would cost", impactLabels)),
	},
	{
		Kind: Evidence, Title: "Evidence", About: "You are showing that the acceptance criteria are met, or are not.",
		titles: "verification, verified, verification evidence, test evidence, completion evidence, evidence of completion",
		Fields: report(offered(FieldEvidence, evidenceHint, "proof"), offered(FieldVerdict, "what the evidence shows", "result, outcome, overall, status", "pass", "fail")),
	},
	{
		Kind: SkepticReview, Title: "Skeptic Review", About: "You judged the task's definition before its approval.",
		titles: "sceptic review, skeptical review, sceptical review",
		Fields: plain(
			required(FieldVerdict, "whether the definition can be approved", "result, outcome, decision, conclusion, final verdict", "pass", "revise"),
			offered(FieldFindings, "what you found", "finding, concerns, issues, notes"),
		),
	},
	{
		Kind: Resolution, Title: "Resolution", About: "The CoS ends a halt or settles a direction.",
		titles: "clear to proceed, cleared to proceed, halt resolution, contradiction resolution, conflict resolution, blocker resolution",
		Fields: plain(
			offered(FieldResolves, "the items, such as H1", "resolve, resolved, resolving, item, items, halt"),
			required(FieldDecision, "how the item ends", "ruling, outcome", string(Proceed), string(Update), string(Reapprove), string(Cancel)),
			required(FieldRationale, "why", "reason, reasons, reasoning, why, justification"),
			offered(FieldFounder, "for a contradiction: the founder's words, or a link to them", "founder said, founder says, founder words, founder input, founder confirmation, founder decision, founder direction, founder response, founder consulted"),
			offered(FieldRequirementAudit, "for a contradiction: was the requirement incomplete, misunderstood or stale, or does it stand?", "requirements audit, audit, req audit"),
		),
	},
	{
		Kind: DecisionRequest, Title: "Decision Request", About: "You need the founder to choose.", lead: FieldQuestion,
		titles: "decision needed, decision required, decision requested, request for decision, founder decision needed, founder decision required, founder decision request",
		Fields: plain(
			required(FieldQuestion, "what must be decided", "ask, decision, decision needed"),
			required(FieldRecommendation, "what you would do", "recommend, recommended, my recommendation, proposal, suggestion"),
			offered(FieldConsequences, "what follows from each choice", "consequence, impact, trade offs, tradeoffs"),
		),
	},
	{
		Kind: FounderDecision, Title: "Founder Decision", About: "The founder answers a request, or puts a decision on record.",
		Fields: plain(offered(FieldDecision, "what you decided", "answer"), optional(FieldResolves, "the requests, such as Q1; leave out for all", "answers, resolve, re")),
	},
	{
		Kind: Dispatch, Title: "Dispatch", About: "The CoS gives a lane to a builder.",
		Fields: plain(
			required(FieldTo, "the builder", "builder, owner, assignee, to agent"),
			required(FieldOutcome, "what the lane must achieve", "objective"),
			required(FieldSurface, "the path globs that it may change, or read-only", "surfaces, paths, owned paths, files"),
			required(FieldEffects, "the effects that it may have", "allowed effects, effects allowed, authority"),
			required(FieldEvidenceRequired, "what will show that it is done", "required evidence, evidence"),
			required(FieldStopWhen, "when to stop and report", "stop condition, stop conditions, stop if, stop"),
			optional(FieldStopped, "the builder or generation that has stopped", ""),
			optional(FieldGate, "the goal's gate that the lane serves", "gates"),
		),
	},
	{
		Kind: Ack, Title: "Ack", About: "A builder takes up a dispatch.",
		titles: "acknowledgement, acknowledgment, acknowledged, dispatch ack",
		Fields: plain(slices.Concat([]FieldSpec{
			required(FieldGeneration, "the number of the dispatch", "gen, lane generation"),
			required(FieldFirstAction, "what you will do first", "first step, next action"),
		}, laneFields[1:])...),
	},
}

// SpecOf returns the row of a kind, and the zero Spec for anything else.
func SpecOf(kind Kind) Spec {
	for _, spec := range Specs {
		if spec.Kind == kind {
			return spec
		}
	}
	return Spec{}
}

// Label is the field's name as templates spell it: "Action taken".
func (f Field) Label() string {
	if f == "" {
		return ""
	}
	return strings.ToUpper(string(f[:1])) + strings.ReplaceAll(string(f[1:]), "_", " ")
}

func (s Spec) field(field Field) FieldSpec {
	for _, spec := range s.Fields {
		if spec.Field == field {
			return spec
		}
	}
	return FieldSpec{}
}

// names splits a list of names.
func names(list string) []string {
	return slices.DeleteFunc(strings.Split(list, ", "), func(name string) bool { return name == "" })
}

// set makes a set of a list of names.
func set(list string) map[string]bool {
	members := map[string]bool{}
	for _, name := range names(list) {
		members[name] = true
	}
	return members
}

// kindByTitle, fieldByLabel and knownLabels index the table by folded name.
var kindByTitle, fieldByLabel, knownLabels = func() (map[string]Kind, map[Kind]map[string]Field, map[string]bool) {
	kinds, fields, known := map[string]Kind{}, map[Kind]map[string]Field{}, map[string]bool{}
	for _, spec := range Specs {
		for _, title := range append(names(spec.titles), strings.ToLower(spec.Title)) {
			kinds[title] = spec.Kind
		}
		fields[spec.Kind] = map[string]Field{}
		for _, field := range spec.Fields {
			for _, label := range append(names(field.labels), strings.ToLower(field.Field.Label())) {
				fields[spec.Kind][label], known[label] = field.Field, true
			}
		}
	}
	return kinds, fields, known
}()
