package protocol

import (
	"slices"
	"time"
)

// Commit is a commit that belongs to a task. Commits never reset the silence clock.
type Commit struct {
	SHA string `json:"sha"`
	// At is when it was pushed, as nearly as GitHub tells.
	At time.Time `json:"at"`
	// Pull is its pull request, if it has one.
	Pull Key `json:"pull,omitzero"`
}

// Pushed notes new commits. During lists the halts that they ignored and that are being reported now.
type Pushed struct {
	Commits []Commit `json:"commits"`
	During  []string `json:"during,omitempty"`
}

func (e Pushed) apply(t *Task, _ Entry) {
	t.Commits = keepLast(append(t.Commits, e.Commits...), keptNotes)
	for _, id := range e.During {
		t.item(id).Pushed = true
	}
}

// CommitsSince lists the commits at hand that were pushed after a time.
func (t Task) CommitsSince(since time.Time) []Commit {
	return slices.DeleteFunc(slices.Clone(t.Commits), func(c Commit) bool { return !c.At.After(since) })
}

func (a Push) rule(r *ruling) {
	kept := r.task.Commits
	fresh := slices.DeleteFunc(slices.Clone(a.Commits), func(c Commit) bool {
		forgotten := len(kept) == keptNotes && !c.At.After(kept[0].At)
		return forgotten || slices.ContainsFunc(kept, func(old Commit) bool { return old.SHA == c.SHA })
	})
	if len(fresh) == 0 || !r.task.IsTask() {
		return
	}
	pushed := Pushed{Commits: keepLast(fresh, keptNotes)}
	for _, halt := range r.task.Halts() {
		if !halt.Pushed && slices.ContainsFunc(fresh, func(c Commit) bool { return c.At.After(halt.Source.At) }) {
			pushed.During = append(pushed.During, halt.ID)
		}
	}
	if len(pushed.During) == 0 {
		r.emit(pushed)
		return
	}
	r.about("pushed", pushed.During[0])
	r.tell(pushed)
}
