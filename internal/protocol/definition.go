package protocol

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"heed/internal/record"
)

// Revision is a definition that was approved.
type Revision struct {
	Number int               `json:"number"`
	Text   record.Definition `json:"text"`
	// Unshown is what changed during a halt. The builder sees it when the halt ends.
	Unshown string `json:"unshown,omitempty"`
}

// Frozen reports whether the definition is the approved revision, whatever the issue says.
func (t Task) Frozen() bool { return t.State.Reached(Approved) }

// Definition is what the task commits its builder to.
func (t Task) Definition() record.Definition {
	if t.Frozen() {
		return t.Revision.Text
	}
	return t.Text
}

// Drifted reports whether the issue reads differently from the revision that is in force.
func (t Task) Drifted() bool { return t.Text.Hash != t.Definition().Hash }

// Edited says how the issue reads now.
type Edited struct {
	Title string            `json:"title"`
	Text  record.Definition `json:"text"`
}

func (e Edited) apply(t *Task, entry Entry) {
	t.Title, t.Text, t.Edited = e.Title, e.Text, entry.Source.At
}

// Revised freezes a new revision. Diff is against the one before, and empty for the first.
type Revised struct {
	Revision Revision `json:"revision"`
	Diff     string   `json:"diff,omitempty"`
}

func (e Revised) apply(t *Task, entry Entry) {
	t.Revision = e.Revision
	for i := range t.Items {
		if item := &t.Items[i]; item.Kind == Direction && item.End != nil {
			item.Absorbed = true
		}
	}
	t.log(entry, Step{Kind: StepRevised, Subject: strconv.Itoa(e.Revision.Number)})
}

// SecretPasted tells an author to rotate what Heed redacted.
type SecretPasted struct {
	Kinds []string `json:"kinds"`
}

func (SecretPasted) apply(*Task, Entry) {}

// revise makes the present text the definition, if it is not already. The builder at work is shown what changed:
// at once or, if halted, along with the word to proceed.
func (r *ruling) revise(halted bool) {
	old := r.task.Revision
	if old.Text.Hash == r.task.Text.Hash {
		return
	}
	revised := Revised{Revision: Revision{Number: old.Number + 1, Text: r.task.Text}}
	if old.Number > 0 {
		revised.Diff = diff(old.Text.Text, r.task.Text.Text)
	}
	switch {
	case !r.task.Frozen() || r.task.Builder.Login == "":
		r.emit(revised)
	case halted:
		revised.Revision.Unshown = clip(old.Unshown+revised.Diff, keptText)
		r.emit(revised)
	default:
		r.tell(revised)
	}
	if old.Number > 0 {
		r.checkDrift()
	}
}

func (a Edit) rule(r *ruling) {
	before := r.task.Text
	r.by, r.source = r.identify(a.By, ""), Source{At: a.At}
	r.draft.Key = "edit-" + digest(a.Text.Hash, strconv.Itoa(r.task.Revision.Number), strconv.Itoa(len(r.task.Items)))
	if a.Text.Hash != before.Hash || a.Title != r.task.Title {
		r.emit(Edited{Title: a.Title, Text: a.Text})
	}
	if len(a.Secrets) > 0 && r.task.IsTask() {
		r.warnOfSecretInIssue(a.Secrets)
	}
	if a.Text.Hash == before.Hash || !r.task.Frozen() || r.task.State == Done {
		return
	}

	approved := r.task.Revision.Text
	edits := slices.DeleteFunc(slices.Clone(r.task.Items), func(i Item) bool { return i.Kind != DefinitionEdit || i.ByHand })
	open := slices.ContainsFunc(edits, Item.IsOpen)
	switch {
	case !r.task.Drifted():
		// Only the first slip mends itself. After that the CoS must hear why it keeps happening.
		if open && len(edits) == 1 {
			r.settle(edits[0], Settlement{How: TextRestored})
		}
	case r.by.Role.AtLeast(r.task.Approver()):
		r.revise(r.task.Halted())
	case !open:
		r.raise(Item{Kind: DefinitionEdit, Text: diff(approved.Text, a.Text.Text), Against: approved.Hash})
	}
}

func (r *ruling) warnOfSecretInIssue(kinds []string) {
	id := "secret-" + digest(kinds...)
	if _, told := r.task.Memory.recall(id); !told {
		r.task.Memory.keep(Heard{ID: id, At: r.source.At})
		r.tell(SecretPasted{Kinds: kinds})
	}
}

// diff is a unified diff without its file header.
func diff(before, after string) string {
	const header = "--- a\n+++ b\n"
	return clip(strings.TrimPrefix(udiff.Unified("a", "b", before+"\n", after+"\n"), header), keptText)
}
