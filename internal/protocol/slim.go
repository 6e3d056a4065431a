package protocol

import (
	"slices"

	"heed/internal/record"
)

// Slimmings lists the task, and then ever smaller copies of it on which every ruling comes
// out the same. They lose words that are only shown, so that a checkpoint fits its card.
func (t Task) Slimmings() []Task {
	withoutBodies := t
	withoutBodies.Text, withoutBodies.Revision.Text = slim(t.Text), slim(t.Revision.Text)

	bare := withoutBodies
	bare.Risks, bare.Decisions, bare.Handoff, bare.Memory.Unsaid = nil, nil, nil, nil
	bare.Steps = keepLast(t.Steps, 1)
	bare.Items = slices.Clone(t.Items)
	for i := range bare.Items {
		item := &bare.Items[i]
		item.Text, item.Because, item.Recommendation = "", "", ""
		if item.End != nil {
			end := *item.End
			end.Rationale = ""
			item.End = &end
		}
	}
	return []Task{t, withoutBodies, bare}
}

func slim(d record.Definition) record.Definition {
	d.Text, d.Objective = "", ""
	d.Criteria = d.Criteria[:min(1, len(d.Criteria))]
	return d
}

// Refilled returns t with what [Task.Slimmings] took from its definitions, where the issue still reads the same.
func (t Task) Refilled(present record.Definition) Task {
	for _, text := range []*record.Definition{&t.Text, &t.Revision.Text} {
		if text.Hash == present.Hash && text.Text == "" {
			*text = present
		}
	}
	return t
}
