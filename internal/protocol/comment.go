package protocol

import (
	"fmt"
	"slices"

	"heed/internal/record"
)

// Incomplete tells an author which fields a record lacks. The record counts as far as it can.
type Incomplete struct {
	Kind    record.Kind    `json:"kind"`
	Missing []record.Field `json:"missing"`
}

func (Incomplete) apply(*Task, Entry) {}

// Completed says that an edit has mended what its author was told about.
type Completed struct{}

func (Completed) apply(*Task, Entry) {}

// Halts reports whether the comment would stop work, coming from someone who may.
func (c Comment) Halts() bool {
	return slices.ContainsFunc(c.Body.Records, func(rec record.Record) bool { return itemKindOf(rec).Halts() }) ||
		slices.ContainsFunc(c.Body.Commands, func(cmd record.Command) bool { return commands[cmd.Verb].halts })
}

// Plain reports whether the comment holds nothing but, perhaps, a signature. Its place among other acts does not matter.
func (c Comment) Plain() bool {
	return len(c.Body.Records) == 0 && len(c.Body.Commands) == 0 && c.Body.Unreadable == ""
}

// Names lists the names that the comment gives work to.
func (c Comment) Names() []string {
	var names []string
	for _, rec := range c.Body.Records {
		if rec.To != "" {
			names = append(names, rec.To)
		}
	}
	for _, cmd := range c.Body.Commands {
		if cmd.Verb == "assign" && assignee(cmd) != "" {
			names = append(names, assignee(cmd))
		}
	}
	return names
}

// Refs lists the other issues that the comment's records name as their task.
func (c Comment) Refs() []record.Ref {
	var refs []record.Ref
	for _, rec := range c.Body.Records {
		if rec.Task != nil {
			refs = append(refs, *rec.Task)
		}
	}
	return refs
}

func (c Comment) id() string {
	if c.Relay != nil && c.Relay.Command != "" {
		return fmt.Sprintf("c%d-%s", c.ID, c.Relay.Command)
	}
	if c.Relay != nil {
		return fmt.Sprintf("c%d-%d", c.ID, c.Relay.Record)
	}
	return c.ID.Act()
}

// ReceiptKey is the key of the comment's receipt. Those for its edits add a hyphen and more.
func (c Comment) ReceiptKey() string { return c.id() }

// Source is when this version was written.
func (c Comment) Source() Source {
	source := Source{At: c.Posted, Comment: c.ID}
	if !c.Original {
		source.At, source.Edited = c.Updated, true
	}
	if c.Relay != nil {
		source.Origin = c.Relay.From
	}
	return source
}

// KnowsComment reports whether ruling on this version of a comment could change nothing but the silence clock.
func (m Memory) KnowsComment(c Comment) bool {
	heard, known := m.recall(c.id())
	return known && heard.Digest == c.Digest
}

// reading is one pass over one version of a comment.
type reading struct {
	*ruling
	Comment
	// again says that another version has been ruled on, so that no act may repeat.
	again bool
	// claimed holds the items that this version's records have been matched to.
	claimed []string
	// heard is what will be remembered of the comment.
	heard Heard
}

func (c Comment) rule(r *ruling) {
	writer := c.Author
	if c.Editor != nil {
		writer = *c.Editor
	}
	r.by, r.source, r.draft.Key = r.identify(writer, c.Body.From), c.Source(), c.id()
	if r.by.Role == Nobody {
		if !c.Plain() && !c.Early {
			// Remembered, so that a role given later does not bring old words to life.
			r.task.Memory.keep(Heard{ID: c.id(), At: r.source.At, Digest: c.Digest, Permits: true})
		}
		return
	}
	earlier, known := r.task.Memory.recall(c.id())
	if c.Relay != nil {
		if c.Body = c.Relay.part(c.Body); c.Plain() {
			return // An edit took it out.
		}
	} else if c.Editor == nil && (!known || r.source.At.After(earlier.At)) {
		r.report(c)
	}
	if known && earlier.Digest == c.Digest || !known && c.Plain() {
		return
	}
	sunk := !known && !c.Posted.After(r.task.Memory.Floor)
	read := &reading{ruling: r, Comment: c, again: known || sunk, heard: earlier}
	read.heard.ID, read.heard.Digest, read.heard.At = c.id(), c.Digest, r.source.At
	read.heard.Permits = earlier.Permits || sunk

	read.raiseItems()
	stale := known && r.source.At.Before(earlier.At)
	if stale || c.Early && (!read.onlyRaises() || read.premature()) {
		return
	}
	if !read.again {
		read.act()
	}
	if !sunk {
		read.answer(earlier)
	}
	r.task.Memory.keep(read.heard)
}

// onlyRaises reports whether raising items is all that the comment does.
func (r *reading) onlyRaises() bool {
	return !slices.ContainsFunc(r.Body.Records, func(rec record.Record) bool { return itemKindOf(rec) == "" }) &&
		!slices.ContainsFunc(r.Body.Commands, func(cmd record.Command) bool { return !commands[cmd.Verb].halts })
}

// premature reports whether a record counts for nothing now, and might once the acts before it are ruled on.
func (r *reading) premature() bool {
	return slices.ContainsFunc(r.Body.Records, func(rec record.Record) bool { return !r.task.IsTask() || !r.mayPost(rec) })
}

// act rules on the records and commands in the order written.
func (r *reading) act() {
	pending := r.Body.Commands
	commandsBefore := func(records int) {
		for ; len(pending) > 0 && pending[0].After <= records; pending = pending[1:] {
			r.command(pending[0])
		}
	}
	for i, rec := range r.Body.Records {
		commandsBefore(i)
		r.record(i, rec)
	}
	commandsBefore(len(r.Body.Records))
}

// answer tells the author what is wrong with the comment as a whole. After an edit, it corrects what was said before.
func (r *reading) answer(earlier Heard) {
	if r.Relay != nil || !r.task.IsTask() {
		return
	}
	if r.again && len(r.draft.Entries) > 0 {
		// An edit to an old comment mentions nobody, so a new halt needs a comment of its own.
		r.draft.Key += "-" + r.Digest
		if earlier.Lacks {
			r.send()
		}
	}
	if earlier.Lacks {
		r.draft.Key, r.draft.Amends = r.id(), true
	}

	if r.Body.Unreadable != "" && r.by.Role.AtLeast(Builder) {
		r.tell(Refused{Attempt: AttemptRead, Obstacles: []Obstacle{{Kind: TooLarge, Detail: r.Body.Unreadable}}})
	}
	for _, rec := range r.Body.Records {
		if len(rec.Missing) > 0 && r.mayPost(rec) && !r.gapsTold(rec) && r.Body.Unreadable == "" && (!r.again || earlier.Lacks) {
			r.tell(Incomplete{Kind: rec.Kind, Missing: rec.Missing})
		}
	}
	r.heard.Lacks = slices.ContainsFunc(r.draft.Entries, asksToMend)
	if earlier.Lacks && !r.heard.Lacks {
		r.tell(Completed{})
	}
	if attempt, permits := r.permitting(); permits && r.again && !r.heard.Permits {
		if r.draft.Key == r.id() && !r.draft.Amends {
			r.draft.Key += "-" + r.Digest
		}
		r.askForRepost(attempt)
	}
	if len(r.Secrets) > 0 && !earlier.Secret {
		r.heard.Secret = true
		r.tell(SecretPasted{Kinds: r.Secrets})
	}
}

// gapsTold reports whether a record's gaps are reasons for its refusal, and so are told there.
func (r *reading) gapsTold(rec record.Record) bool {
	dispatched := r.task.Lane.last().Source.Comment == r.ID
	return rec.Kind == record.Resolution || rec.Kind == record.Ack || rec.Kind == record.Dispatch && !dispatched
}

// permitting finds the first act in the comment that permits something.
func (r *reading) permitting() (Attempt, bool) {
	for _, rec := range r.Body.Records {
		if r.permits(rec) && r.mayPost(rec) {
			return attemptOf(rec), true
		}
	}
	for _, cmd := range r.Body.Commands {
		if commands[cmd.Verb].permits && r.by.Role.AtLeast(Builder) {
			return Attempt(cmd.Verb), true
		}
	}
	return "", false
}

// asPosted reports whether an act that permits something may count. Anyone with
// write access can edit any comment, so it counts only as first posted.
func (r *reading) asPosted(attempt Attempt) bool {
	if !r.Original {
		r.askForRepost(attempt)
	}
	return r.Original
}

func (r *reading) askForRepost(attempt Attempt) {
	if !r.heard.Permits {
		r.heard.Permits = true
		r.tell(Refused{Attempt: attempt, Obstacles: []Obstacle{{Kind: Repost}}})
	}
}
