package protocol

import (
	"slices"
	"time"

	"heed/internal/record"
)

// Adoption takes an issue as it stood at a time, in place of ruling on all that
// came before: because Heed was not enforcing yet, or has lost what it knew.
type Adoption struct {
	At time.Time
	// Labels, Assignees and Closed describe the issue at that time. Labels are in the order applied.
	Labels     []string
	Assignees  []Account
	Closed     bool
	NotPlanned bool
	// Past holds the comments up to that time that are not plain.
	Past []Comment
	// Recovered says that Heed governed the issue before, and found no valid checkpoint.
	Recovered bool
}

// Adopted sets the state without a move.
type Adopted struct {
	State     State `json:"state"`
	Recovered bool  `json:"recovered,omitempty"`
}

func (e Adopted) apply(t *Task, entry Entry) {
	t.State, t.Since, t.Adopted = e.State, entry.Source.At, entry.Source.At
	if t.Frozen() {
		t.Revision = Revision{Number: 1, Text: t.Text}
	}
	t.noteBuilt(t.Builder)
}

func (a Adoption) rule(r *ruling) {
	if !a.At.IsZero() && a.At.Equal(r.task.Memory.Floor) {
		return
	}
	r.source = Source{At: a.At}
	r.task.Memory.Floor = a.At
	if a.Closed {
		r.emit(Closed{Closed: true, NotPlanned: a.NotPlanned})
	}
	if len(a.Assignees) > 0 {
		r.emit(Assigned{Builder: r.s.Policy.builderOn(a.Assignees[0].Login), Assignees: a.Assignees})
	}
	var state State
	var labels []Label
	for _, name := range a.Labels {
		if label, ours := r.s.Policy.LabelNamed(name); ours {
			labels = append(labels, label)
			if s, isState := label.State(); isState {
				state = s
			}
		}
	}
	if slices.Contains(labels, LabelGoal) {
		r.emit(GoalChanged{Goal: true})
	}
	if a.Recovered && slices.Contains(labels, LabelStop) {
		r.flip(func(o Outcome) { r.emit(o) }, Switch{Stop: true, Source: r.source})
	}
	// A halt's label goes on ahead of the state's.
	if state == "" && a.Recovered && slices.ContainsFunc(labels, func(l Label) bool { _, halt := l.Halt(); return halt }) {
		state = Proposed
	}
	if state == "" {
		return
	}

	r.emit(Adopted{State: state, Recovered: a.Recovered})
	if a.Recovered || !state.Finished() && !a.Closed {
		r.adoptContradictions(a.Past)
	}
	r.by, r.source = Actor{}, Source{At: a.At}
	for _, label := range labels {
		// A halt label that is already there stands too: taking it off would lift a halt.
		if kind, halt := label.Halt(); halt && len(r.task.OpenOf(kind)) == 0 {
			r.raise(Item{Kind: kind, ByHand: true})
		}
	}
	if slices.Contains(labels, LabelNeedsFounder) {
		r.raise(Item{Kind: Question, ByHand: true})
	}
	if a.Recovered {
		r.attend(Recovered, Key{})
	} else {
		if slices.Contains(labels, LabelNeedsCoS) {
			r.attend(Asked, Key{})
		}
		r.task.Steps = nil
	}
	r.draft = Receipt{}
}

// adoptContradictions raises the flagged contradictions that no Resolution followed.
// Resolutions written before Heed asked for their fields are taken at their word.
func (r *ruling) adoptContradictions(past []Comment) {
	for _, c := range past {
		r.by, r.source = r.identify(c.Author, c.Body.From), Source{At: c.Posted, Comment: c.ID}
		for _, rec := range c.Body.Records {
			switch {
			case rec.Halt == record.HaltContradiction && r.by.Role != Nobody:
				r.raise(itemOf(rec))
			case rec.Kind == record.Resolution && r.by.Role.AtLeast(CoS):
				named := rec.Resolves.Items
				for _, item := range r.task.OpenOf(Contradiction) {
					if len(named) == 0 || len(r.task.OpenOf(Contradiction)) == 1 || slices.Contains(named, item.ID) {
						r.settle(item, Settlement{How: Resolved, Decision: rec.Decision, Finding: rec.Finding})
					}
				}
			}
		}
	}
}

// Evident is a halt label that Heed put on and never took off, as the timeline shows
// it. Nobody can edit that, so it holds even where the comment and the checkpoint are gone.
type Evident struct {
	At   time.Time
	Name string
}

func (a Evident) rule(r *ruling) {
	label, _ := r.s.Policy.LabelNamed(a.Name)
	kind, halt := label.Halt()
	// Heed writes labels a little after it rules, so a halt that has just ended explains its label too.
	explains := func(i Item) bool {
		return i.Kind == kind && (i.End == nil || latest(i.End.Source.At, i.End.Ruled).After(a.At.Add(-time.Minute)))
	}
	if halt && r.task.IsTask() && !slices.ContainsFunc(r.task.Items, explains) {
		r.source = Source{At: a.At}
		r.raise(Item{Kind: kind, ByHand: true})
		r.attend(Recovered, Key{})
		r.draft = Receipt{}
	}
}
