package protocol

import (
	"fmt"
	"slices"
	"strings"

	"heed/internal/record"
)

const attemptResolve = Attempt(record.Resolution)

// relayResolution deals with a Resolution that names another task. Only a
// deleted task, which has no thread of its own, can be resolved from elsewhere.
func (r *reading) relayResolution(index int, rec record.Record) bool {
	to, other := r.elsewhere(rec)
	switch {
	case !other:
	case r.s.Peers[to].Gone && r.asPosted(attemptResolve) && r.may(CoS, attemptResolve):
		r.tell(Relayed{Kind: rec.Kind, Record: index, Named: *rec.Task, To: to, Applies: true})
	case r.task.IsTask() && !r.s.Peers[to].Gone:
		r.refuse(attemptResolve, otherTask(*rec.Task))
	}
	return other
}

func otherTask(named record.Ref) Obstacle {
	return Obstacle{Kind: OtherTask, Owner: CoS, Detail: fmt.Sprintf("%s#%d", named.Repo, named.Number)}
}

// resolve closes the items that a Resolution names: all of them, or none.
func (r *ruling) resolve(rec record.Record) {
	items, obstacles := r.targets(rec.Resolves, func(i Item) bool { return i.Kind != Question && i.Kind != Attention && i.PeerItem == "" })

	ownBlockers := len(items) > 0 && !slices.ContainsFunc(items, func(i Item) bool { return i.Kind != Blocker || !i.By.Same(r.by) })
	if !r.by.Role.AtLeast(CoS) && (!ownBlockers || rec.Decision != record.Proceed && rec.Decision != "") {
		if len(obstacles) > 0 && slices.ContainsFunc(r.task.OpenOf(Blocker), func(i Item) bool { return i.By.Same(r.by) }) {
			r.refuse(attemptResolve, obstacles...)
		} else {
			r.refuseOnce(topicWhoResolves, Refused{Attempt: attemptResolve, Obstacles: []Obstacle{{Kind: NotAllowed, Owner: CoS}}})
		}
		return
	}

	missing, overrides := slices.Clone(rec.Missing), map[string]bool{}
	if rec.Decision == "" && !slices.Contains(missing, record.FieldDecision) {
		missing = append(missing, record.FieldDecision)
	}
	supersedes := rec.Decision == record.Update || rec.Decision == record.Cancel
	if supersedes && r.task.Revision.Number > 0 && !r.by.Role.AtLeast(r.task.Approver()) {
		obstacles = append(obstacles, Obstacle{Kind: NotAllowed, Owner: r.task.Approver()})
	}
	for _, item := range items {
		if rec.Decision == record.Update && item.Against == r.task.Text.Hash {
			obstacles = append(obstacles, Obstacle{Kind: TextUnchanged, Owner: CoS, Item: item.ID})
		}
		if item.Kind != Contradiction {
			continue
		}
		allowed, override := r.independent(item.By)
		if overrides[item.ID] = override; !allowed {
			obstacles = append(obstacles, Obstacle{Kind: OwnWork, Owner: CoS, Item: item.ID})
		}
		for _, field := range r.contradictionFields() {
			if rec.Fields[field] == "" && !slices.Contains(missing, field) {
				missing = append(missing, field)
			}
		}
	}
	if len(missing) > 0 && len(items) > 0 {
		obstacles = append(obstacles, Obstacle{Kind: MissingFields, Owner: CoS, Item: items[0].ID, Fields: missing})
	}
	if len(obstacles) > 0 {
		r.refuse(attemptResolve, obstacles...)
		return
	}

	if rec.Decision == record.Update {
		items = append(items, r.ownEdits(items)...)
	}
	halted := r.task.Halted()
	for _, item := range items {
		r.settle(item, Settlement{
			How: Resolved, Decision: rec.Decision, Finding: rec.Finding,
			Rationale: rec.Fields[record.FieldRationale], Override: overrides[item.ID],
		})
	}
	r.carryOut(rec.Decision, halted)
}

// ownEdits lists the halts, besides those named, that editing the issue for an update raised:
// an edit cannot be signed, so on a shared login even the CoS's counts as a builder's.
func (r *ruling) ownEdits(named []Item) []Item {
	return r.task.openWhere(func(i Item) bool {
		own := i.Kind == DefinitionEdit && !i.ByHand && strings.EqualFold(i.By.Login, r.by.Login)
		return own && r.task.Drifted() && i.Source.Before(r.source) && !slices.ContainsFunc(named, func(n Item) bool { return n.ID == i.ID })
	})
}

// contradictionFields lists what the speaker must add to end a contradiction.
func (r *ruling) contradictionFields() []record.Field {
	if r.by.Role == Founder {
		return []record.Field{record.FieldRequirementAudit}
	}
	return []record.Field{record.FieldFounder, record.FieldRequirementAudit}
}

func (r *ruling) carryOut(decision record.Decision, halted bool) {
	switch {
	case decision == record.Update && r.task.Frozen():
		r.revise(halted)
	case decision == record.Reapprove && r.task.State.Reached(SkepticReview):
		r.moveTo(Moved{To: SkepticReview})
	case decision == record.Cancel && r.task.State != Cancelled:
		r.moveTo(Moved{To: Cancelled})
	}
}

// acknowledge marks directions and concerns as reviewed.
func (r *ruling) acknowledge(cmd record.Command) {
	var named record.Targets
	for word := range strings.FieldsFuncSeq(strings.ToUpper(cmd.Args), func(c rune) bool { return strings.ContainsRune(" ,.:;#", c) }) {
		if word == "ALL" {
			named.All = true
		} else if number := strings.TrimLeft(word, "HDQN"); number != "" && strings.Trim(number, "0123456789") == "" {
			named.Items = append(named.Items, word)
		} else if word != "AND" {
			break // The rest is a remark.
		}
	}
	items, obstacles := r.targets(named, func(i Item) bool { return i.Kind == Direction || i.Kind == Attention })
	if len(obstacles) > 0 {
		r.refuse("ack", obstacles...)
		return
	}
	for _, item := range items {
		r.settle(item, Settlement{How: Acknowledged})
	}
}

// targets picks the items that an act closes: those it names, or the only open one.
// An act closes only what was raised before it.
func (r *ruling) targets(named record.Targets, closable func(Item) bool) ([]Item, []Obstacle) {
	open := r.task.openWhere(func(i Item) bool { return closable(i) && i.Source.Before(r.source) })
	// An edit in the act's own second may have come after it, unless the act shows that it knew.
	certain := slices.DeleteFunc(slices.Clone(open), func(i Item) bool { return i.Source.Edited && i.Source.At.Equal(r.source.At) })
	ids := make([]string, len(open))
	for i, item := range open {
		ids[i] = item.ID
	}
	which := []Obstacle{{Kind: WhichItem, Owner: CoS, Detail: strings.Join(ids, ", ")}}

	if len(named.Items)+len(named.Comments) == 0 {
		switch {
		case len(open) == 0:
			// What is open and cannot be closed this way says how it can be.
			obstacles := []Obstacle{{Kind: NothingOpen}}
			for _, item := range r.task.Open() {
				obstacles = append(obstacles, item.obstacle())
			}
			return nil, obstacles
		case len(certain) == len(open) && (named.All || len(open) == 1):
			return open, nil
		}
		return nil, which
	}

	var items []Item
	var obstacles []Obstacle
	pick := func(name string, matches func(Item) bool) {
		found := slices.DeleteFunc(slices.Clone(open), func(i Item) bool { return !matches(i) })
		switch {
		case len(found) == 0:
			obstacles = append(obstacles, Obstacle{Kind: NoSuchItem, Owner: CoS, Detail: name})
		case len(found) > 1:
			obstacles = append(obstacles, which...)
		case !slices.ContainsFunc(items, func(i Item) bool { return i.ID == found[0].ID }):
			items = append(items, found[0])
		}
	}
	for _, name := range named.Items {
		pick(name, func(i Item) bool { return i.ID == name || i.ID[1:] == name })
	}
	for _, comment := range named.Comments {
		pick(fmt.Sprintf("comment %d", comment), func(i Item) bool { return i.Source.Comment == CommentID(comment) })
	}
	return items, distinct(obstacles)
}
