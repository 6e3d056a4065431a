package replay

import (
	"context"
	"slices"

	"heed/internal/overview"
	"heed/internal/view"
)

// Report is what Heed would rule and write.
type Report struct {
	Threads []Thread `json:"threads"`
	// Digest is set for a whole repository.
	Digest *view.Digest `json:"digest,omitempty"`
	// Unread counts the threads that were left out as older than the latest.
	Unread int `json:"unread,omitempty"`
	// Hindsight says that labels were overruled which an App, installed now, would adopt.
	Hindsight bool `json:"hindsight,omitempty"`
	// Calls counts the calls to GitHub.
	Calls int `json:"calls"`
}

// Thread is one issue's part of a report.
type Thread struct {
	Task view.Status `json:"task"`
	// Events are the rulings: all of them, or those since the thread's card.
	Events []view.Event `json:"events"`
	// Add and Remove are labels, and Receipts the comments that the thread lacks.
	Add      []string       `json:"add,omitempty"`
	Remove   []string       `json:"remove,omitempty"`
	Receipts []view.Receipt `json:"receipts,omitempty"`
}

// Report rules on one issue, or if number is zero on the whole repository.
func (r *Replay) Report(ctx context.Context, number int) (report Report, err error) {
	numbers := []int{number}
	if number == 0 {
		numbers, report.Unread, err = r.all(ctx)
	} else {
		_, err = r.Task(ctx, number)
	}
	if err != nil {
		return report, err
	}
	report.Threads, report.Calls = []Thread{}, int(r.calls.count.Load())
	for _, n := range numbers {
		loaded, err := r.Reader().Load(ctx, n)
		if err != nil {
			return report, err
		}
		if number == 0 && !loaded.Task.IsTask() && !loaded.Task.HasCard() {
			continue
		}
		thread, err := r.thread(ctx, loaded)
		if err != nil {
			return report, err
		}
		report.Threads = append(report.Threads, thread)
		report.Hindsight = report.Hindsight || len(thread.Remove) > 0 && r.home.self == "" && !r.opts.Adopt
	}
	if number == 0 {
		digest, err := r.Reader().Digest(ctx)
		report.Digest = &digest
		return report, err
	}
	return report, nil
}

func (r *Replay) thread(ctx context.Context, l overview.Loaded) (Thread, error) {
	thread := Thread{Task: l.Status(), Events: []view.Event{}}
	for after := int64(0); ; {
		part, err := r.Reader().History(ctx, l, after)
		if err != nil {
			return thread, err
		}
		if thread.Events, after = append(thread.Events, part.Events...), part.Next; after == 0 {
			break
		}
	}
	stored, _, err := r.store.Read().Thread(ctx, l.Task.Key)
	if err != nil {
		return thread, err
	}
	add, remove := l.Task.LabelChanges(r.home.Policy, stored.Face.Labels)
	for _, label := range add {
		thread.Add = append(thread.Add, r.home.Policy.Spec(label).Name)
	}
	thread.Remove = slices.Clone(remove)
	pending, err := r.store.Read().PendingComments(ctx, l.Task.Key)
	for _, comment := range pending {
		thread.Receipts = append(thread.Receipts, view.ReceiptOf(*comment.Receipt, l.Task, l.Context))
	}
	return thread, err
}
