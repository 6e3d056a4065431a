package reconcile

import (
	"slices"
	"strings"
	"time"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/store"
)

// faceOf is what an issue shows, as far as it is Heed's to keep true.
func (p *pass) faceOf(issue protocol.Issue) store.Face {
	return store.Face{Closed: issue.Closed, Labels: slices.DeleteFunc(slices.Clone(issue.Labels), func(name string) bool {
		_, ours := p.repo.Policy.LabelNamed(name)
		return !ours && !slices.Contains(p.repo.Former, strings.ToLower(name))
	})}
}

// faceAfter is what the issue shows at the end of a timeline that was read after it.
func (p *pass) faceAfter(issue protocol.Issue, t timeline) store.Face {
	face := store.Face{Labels: issue.Labels, Closed: issue.Closed}
	for _, e := range t.events {
		if !e.At.Before(issue.Updated) {
			face = redo(face, e, true)
		}
	}
	return p.faceOf(protocol.Issue{Labels: face.Labels, Closed: face.Closed})
}

func undo(face store.Face, e github.Event) store.Face { return redo(face, e, false) }

func redo(face store.Face, e github.Event, forward bool) store.Face {
	switch e.Kind {
	case github.Labeled, github.Unlabeled:
		return face.With(e.Label, e.Kind == github.Labeled == forward)
	case github.Closed, github.Reopened:
		face.Closed = e.Kind == github.Closed == forward
	}
	return face
}

// showing is a face after someone's act, which has not been ruled on before.
func showing(face store.Face, act protocol.Act, memory protocol.Memory) store.Face {
	switch act := act.(type) {
	case protocol.Labeled:
		if !memory.Knows(act.Event) {
			return face.With(act.Name, act.Added)
		}
	case protocol.Close:
		face.Closed = face.Closed || !memory.Knows(act.Event)
	case protocol.Reopen:
		face.Closed = face.Closed && memory.Knows(act.Event)
	}
	return face
}

func sameFace(a, b store.Face) bool {
	names := func(face store.Face) []string {
		lower := make([]string, len(face.Labels))
		for i, name := range face.Labels {
			lower[i] = strings.ToLower(name)
		}
		slices.Sort(lower)
		return lower
	}
	return a.Closed == b.Closed && slices.Equal(names(a), names(b))
}

// settleFace compares what a read showed with what the rulings and Heed's own writes add up to.
// If they differ while the read may lag either, the sum stands and the issue is read again later.
func (p *pass) settleFace(thread *store.Thread, read store.Face, updated time.Time, first bool) {
	changed := updated
	if thread.Face.Wrote.After(changed) {
		changed = thread.Face.Wrote
	}
	thread.Reading.Again = time.Time{}
	switch {
	case first && thread.Face.Wrote.IsZero(), !p.recent(changed):
		thread.Face.Labels, thread.Face.Closed = read.Labels, read.Closed
	case !sameFace(read, thread.Face):
		thread.Reading.Again = changed.Add(store.Patience)
	}
}
