package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/publish"
	"heed/internal/sandbox"
	"heed/internal/scenario"
	"heed/internal/store"
)

// run is one of the two servers that play a story.
type run struct {
	*scenario.Player
	ctx context.Context
	// names holds the story's name for each comment, since ids differ between runs.
	names map[protocol.CommentID]string
	// rulings holds each thread's entries of this episode, and read the id of the last one.
	rulings map[string][]protocol.Entry
	read    map[string]int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *run) key(thread string) protocol.Key {
	return protocol.Key{Repo: protocol.RepoID(r.Repo.ID), Number: r.Threads[thread].Number}
}

// task is what Heed knows of a thread. A rebuild leaves finished tasks in their cards until they are needed.
func (r *run) task(thread string) protocol.Task {
	if r.Threads[thread] == nil {
		return protocol.Task{}
	}
	task, known, err := r.Server.Store.Read().Task(r.ctx, r.key(thread))
	var checkpoint mark.Checkpoint
	if card := r.Card(r.Threads[thread]); !known && card != nil && (mark.Seal{}).Open(card.Body(), &checkpoint) && !checkpoint.Task.Live() {
		return checkpoint.Task
	}
	return must(task, err)
}

// note keeps what later steps may take away: the id of a new comment, and the journal.
func (r *run) note(step scenario.Step) {
	if strings.Contains(step.Text, " comments (") {
		comments := r.Threads[step.On].Comments()
		r.names[protocol.CommentID(comments[len(comments)-1].ID)] = step.Args[1]
	}
	if strings.Contains(step.Text, "loses its database") {
		clear(r.read)
	}
}

func (r *run) readJournal() {
	for _, name := range r.Names {
		if r.Server == nil {
			return
		}
		for _, logged := range must(r.Server.Store.Read().History(r.ctx, r.key(name), r.read[name], 1000)) {
			r.rulings[name], r.read[name] = append(r.rulings[name], logged.Entry), logged.ID
		}
	}
}

// origin names an item by what raised it, which is the same in both runs although its number may not be.
func (r *run) origin(item protocol.Item) string {
	for _, name := range r.Names {
		if item.Peer == r.key(name) {
			return fmt.Sprintf("%s %s from #%s", item.Kind, item.Concern, name)
		}
	}
	if item.Source.Comment != 0 {
		return fmt.Sprintf("%s by (%s)", item.Kind, r.names[item.Source.Comment])
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s", item.Kind, item.Concern))
}

// outcome is how a thread stands.
type outcome struct {
	State                protocol.State
	Labels               []string
	Closed               bool
	Builder              protocol.Actor
	Definition           string
	Reviewed, Evidenced  bool
	Halts, Others, Lanes []string
	Check                string
}

func (r *run) outcome(thread string) outcome {
	issue, task := r.Threads[thread], r.task(thread)
	o := outcome{Labels: issue.Labels(), Closed: !issue.IsOpen()}
	if pull := issue.Pull(); pull != nil {
		if run, _ := pull.Check(publish.CheckName); issue.IsOpen() {
			o.Check = run.Conclusion
		}
		return o
	}
	o.State = task.State
	if !task.IsTask() && task.HasCard() {
		o.Closed = false // A release also ends a reopening that Heed had yet to write.
	}
	if task.IsTask() {
		o.Builder, o.Reviewed, o.Evidenced = task.Builder, task.Skeptic != nil, task.Evidence != nil
		_, o.Definition, _ = strings.Cut(task.Definition().Text, "The first thing")
	}
	for _, item := range task.Open() {
		if item.Kind.Halts() {
			o.Halts = append(o.Halts, r.origin(item))
		} else {
			o.Others = append(o.Others, r.origin(item))
		}
	}
	if task.Stopping() {
		o.Halts = append(o.Halts, stop)
	}
	for _, b := range task.Lane.Bindings {
		o.Lanes = append(o.Lanes, fmt.Sprint(b.Generation, b.Phase, b.To, b.Surface))
	}
	slices.Sort(o.Halts)
	slices.Sort(o.Others)
	return o
}

const stop = "stop"

// said counts what Heed has told a thread since a time: each change of a halt label,
// and its receipts by the comment that each answers, or else by kind.
func (r *run) said(thread string, since time.Time) map[string]int {
	said := map[string]int{}
	for _, e := range r.Threads[thread].Timeline() {
		if e.By != r.App.Login || e.At.Before(since) {
			continue
		}
		if strings.HasPrefix(e.Label, "halt:") {
			said[e.Kind+" "+e.Label]++
		}
		if e.Comment == nil {
			continue
		}
		key, _, _ := mark.Read(e.Comment.Body())
		about, _, _ := strings.Cut(key, "-")
		var id protocol.CommentID
		if _, err := fmt.Sscanf(about, "c%d", &id); err == nil {
			about = "(" + r.names[id] + ")"
		} else if strings.Trim(about, "0123456789") == "" {
			about = "an event"
		}
		said[about]++
	}
	return said
}

// sound checks what must hold of any run at rest, whatever it has been through.
func (r *run) sound() error {
	q := r.Server.Store.Read()
	var errs []error
	fail := func(format string, args ...any) { errs = append(errs, fmt.Errorf(format, args...)) }
	if backlog := must(r.Server.Store.Backlog(r.ctx)); backlog.Due+backlog.Failing > 0 {
		fail("jobs are left in the queue: %+v", backlog)
	}
	if waiting := must(q.Observed(r.ctx, protocol.RepoID(r.Repo.ID))); len(waiting) > 0 {
		fail("observations are left in the queue: on %v", waiting)
	}
	if digests := slices.DeleteFunc(r.Repo.Issues(), func(i *sandbox.Issue) bool { return i.Author() != r.App.Login }); len(digests) != 1 {
		fail("there is not one digest: %d", len(digests))
	}
	tasks := map[string]protocol.Task{}
	for _, name := range r.Names {
		tasks[name] = r.task(name)
	}
	stopped := slices.ContainsFunc(slices.Collect(maps.Values(tasks)), protocol.Task.Stopping)
	for i, name := range r.Names {
		issue, task := r.Threads[name], tasks[name]
		if pull := issue.Pull(); pull != nil {
			if run, found := pull.Check(publish.CheckName); issue.IsOpen() && (!found || run.Passes() && (stopped || tasks[strings.TrimSuffix(name, "-pr")].Halted())) {
				fail("a check is missing, or passes on halted work: #%s", name)
			}
			continue
		}
		if add, remove := task.LabelChanges(protocol.DefaultPolicy(), issue.Labels()); len(add)+len(remove) > 0 || task.IsTask() && task.Closed == issue.IsOpen() {
			fail("an issue does not match its task: #%s lacks %v, carries %v, open %v", name, add, remove, issue.IsOpen())
		}
		if len(must(q.PendingComments(r.ctx, r.key(name)))) > 0 {
			fail("receipts are left in the queue: #%s", name)
		}
		keys := map[string]bool{}
		for _, c := range issue.CommentsBy(r.App.Login) {
			key, _, marked := mark.Read(c.Body())
			if keys[key] || !marked && task.HasCard() {
				fail("a comment is repeated, or left tampered with: #%s %q", name, key)
			}
			keys[key] = true
		}
		if task.HasCard() && !keys[store.CardKey] {
			fail("a task has no card: #%s", name)
		}
		for _, other := range r.Names[:i] {
			if glob, overlap := task.Reserved().Overlap(tasks[other].Reserved()); overlap {
				fail("two lanes overlap: #%s and #%s on %s", name, other, glob)
			}
		}
	}
	return errors.Join(errs...)
}
