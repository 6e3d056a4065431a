package view

import (
	"reflect"
	"strconv"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
)

// wording is all that is said of one outcome. Each part is empty where nothing is.
type wording interface {
	event(scene) Event
	notice(scene) Notice
	notification(scene) Notification
	outcome() reflect.Type
}

// row words the outcome T: in the history, in a receipt, and in a notification.
type row[T protocol.Outcome] struct {
	history func(scene, T) Event
	receipt func(scene, T) Notice
	notify  func(scene, T) Notification
}

func (r row[T]) event(s scene) Event               { return word(r.history, s) }
func (r row[T]) notice(s scene) Notice             { return word(r.receipt, s) }
func (r row[T]) notification(s scene) Notification { return word(r.notify, s) }
func (row[T]) outcome() reflect.Type               { return reflect.TypeFor[T]() }

func word[T protocol.Outcome, V any](f func(scene, T) V, s scene) (v V) {
	if f != nil {
		v = f(s, s.entry.Outcome.(T))
	}
	return v
}

func wordingOf(e protocol.Entry) wording {
	for _, row := range outcomes {
		if row.outcome() == reflect.TypeOf(e.Outcome) {
			return row
		}
	}
	return row[protocol.Outcome]{}
}

// outcomes has a row for each outcome that people hear of. Bookkeeping has none.
var outcomes = append([]wording{
	row[protocol.Raised]{scene.raisedEvent, scene.raised, scene.raisedNotification},
	row[protocol.Settled]{history: scene.settledEvent},
	row[protocol.Cleared]{func(s scene, _ protocol.Cleared) Event { return s.noted("Last halt ended") }, scene.cleared, scene.clearedNotification},
	row[protocol.Refused]{history: scene.refusedEvent, receipt: scene.refused},
	row[protocol.Incomplete]{receipt: scene.incomplete},
	row[protocol.Completed]{receipt: scene.completed},
	row[protocol.SecretPasted]{receipt: scene.secretPasted},
	row[protocol.Relayed]{receipt: scene.relayed},
	row[protocol.Moved]{notify: scene.movedNotification, history: func(s scene, o protocol.Moved) Event {
		return s.took(protocol.Step{Kind: protocol.StepMoved, Subject: o.To.String(), Reason: o.Reason, Override: o.Override})
	}},
	row[protocol.Adopted]{history: func(s scene, o protocol.Adopted) Event { return s.noted("Adopted as {}", o.State) }},
	row[protocol.Released]{history: func(s scene, _ protocol.Released) Event { return s.took(protocol.Step{Kind: protocol.StepReleased}) }},
	row[protocol.Assigned]{history: func(s scene, o protocol.Assigned) Event {
		return s.took(protocol.Step{Kind: protocol.StepAssigned, Subject: o.Builder.Called()})
	}},
	row[protocol.Revised]{receipt: scene.revised, history: func(s scene, o protocol.Revised) Event {
		event := s.took(protocol.Step{Kind: protocol.StepRevised, Subject: strconv.Itoa(o.Revision.Number)})
		event.Diff = o.Diff
		return event
	}},
	row[protocol.Recorded]{notify: scene.recordedNotification, history: func(s scene, o protocol.Recorded) Event {
		// The other kinds have an outcome of their own that tells of them.
		if o.Kind != record.Status && o.Kind != record.Milestone && o.Kind != record.Risk && o.Kind != record.Handoff {
			return Event{}
		}
		return s.happened("", say("{} posted", title(o.Kind)), o.Note.Text)
	}},
	row[protocol.Judged]{history: func(s scene, o protocol.Judged) Event {
		step := protocol.Step{Kind: protocol.StepEvidence, Subject: string(o.Judgment.Verdict), Reason: o.Judgment.Text, Override: o.Judgment.Override}
		if o.Kind == record.SkepticReview {
			step.Kind = protocol.StepReviewed
		}
		return s.took(step)
	}},
	row[protocol.HandedOff]{receipt: scene.handedOff, history: func(s scene, o protocol.HandedOff) Event {
		event := s.took(protocol.Step{Kind: protocol.StepHandoff, Subject: name(o.To).String()})
		event.What = say("{}{}", event.What, when(o.Unknown != "", ", as the name in To has no role here"))
		return event
	}},
	row[protocol.Answered]{receipt: scene.answered, history: func(s scene, o protocol.Answered) Event {
		if o.Decision == nil {
			return Event{}
		}
		return s.took(protocol.Step{Kind: protocol.StepDecided, Reason: o.Decision.Text})
	}},
	row[protocol.Audited]{func(s scene, _ protocol.Audited) Event { return s.took(protocol.Step{Kind: protocol.StepAudited}) }, scene.audited, scene.auditedNotification},
	row[protocol.Escalated]{func(s scene, o protocol.Escalated) Event {
		return s.noted("Founders told that {} is silent", name(o.Owes))
	}, scene.escalated, scene.escalatedNotification},
	row[protocol.Snoozed]{history: func(s scene, o protocol.Snoozed) Event {
		return s.took(protocol.Step{Kind: protocol.StepSnoozed, Subject: o.Until.Format(time.RFC3339)})
	}},
	row[protocol.Switched]{receipt: scene.switched, notify: scene.switchedNotification, history: func(s scene, o protocol.Switched) Event {
		if o.Stop {
			return s.took(protocol.Step{Kind: protocol.StepStopped, Reason: o.Reason})
		}
		return s.took(protocol.Step{Kind: protocol.StepResumed})
	}},
	row[protocol.Pushed]{receipt: scene.pushed, history: func(s scene, o protocol.Pushed) Event {
		return s.noted("{} pushed{}", count(len(o.Commits), "commit"), when(len(o.During) > 0, " during {}", and(o.During)))
	}},
	row[protocol.WaitingChanged]{receipt: scene.ready, history: func(s scene, o protocol.WaitingChanged) Event {
		if o.Waiting {
			return s.noted("Began to wait for a dependency")
		}
		return s.noted("No dependency is open any more")
	}},
	row[protocol.Closed]{history: func(s scene, o protocol.Closed) Event {
		if o.Closed {
			return s.noted("Closed")
		}
		return s.noted("Reopened")
	}},
	row[protocol.CloseOverturned]{receipt: scene.closeOverturned, history: func(s scene, _ protocol.CloseOverturned) Event { return s.noted("Reopened after a close") }},
	row[protocol.BackedOff]{receipt: scene.backedOff, history: func(s scene, o protocol.BackedOff) Event {
		return s.noted("Left {} off after its removal", s.label(o.Label))
	}},
	row[protocol.Deleted]{history: func(s scene, _ protocol.Deleted) Event { return s.noted("Deleted") }},
}, laneOutcomes...)
