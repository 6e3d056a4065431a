package protocol

import (
	"fmt"
	"slices"
	"time"

	"heed/internal/record"
)

// Refs lists the issues that the definition refers to.
func (t Task) Refs() []record.Ref {
	definition := t.Definition()
	refs := slices.Clone(definition.DependsOn)
	if definition.Goal != nil {
		refs = append(refs, *definition.Goal)
	}
	return refs
}

// Dependencies lists what the task depends on: GitHub's own links, and "Depends on" in its definition.
func (t Task) Dependencies(s Surroundings) []Key {
	keys := slices.Clone(t.BlockedBy)
	for _, ref := range t.Definition().DependsOn {
		if key, known := s.resolveFrom(t.Key.Repo, ref); known {
			keys = append(keys, key)
		}
	}
	return s.currents(keys)
}

// upstream lists the issues whose contradictions halt this task: its dependencies and its goal.
func (t Task) upstream(s Surroundings) []Key {
	keys := t.Dependencies(s)
	if goal, named := t.Goal(s); named && s.Peers[goal].IsGoal {
		keys = append(keys, goal)
	}
	return keys
}

// Watches lists the issues whose changes can change this task by themselves.
func (t Task) Watches(s Surroundings) []Key {
	if !t.Live() {
		return nil
	}
	return t.Needs(s)
}

// Needs lists the issues that a ruling on this one may look at: its dependencies, its goal, and a goal's
// sub-issues. Dropping one does not take it off the list while its contradiction halts this task.
func (t Task) Needs(s Surroundings) []Key {
	keys := t.Dependencies(s)
	if goal, named := t.Goal(s); named {
		keys = append(keys, goal)
	}
	if t.IsGoal {
		keys = append(keys, t.Children...)
	}
	for _, halt := range t.OpenOf(Upstream) {
		if halt.PeerItem != "" {
			keys = append(keys, halt.Peer)
		}
	}
	return s.currents(keys)
}

// Related says how GitHub links the issue now.
type Related struct {
	BlockedBy []Key `json:"blocked_by,omitempty"`
	Parent    Key   `json:"parent,omitzero"`
	Children  []Key `json:"children,omitempty"`
}

func (e Related) apply(t *Task, _ Entry) {
	t.BlockedBy, t.Parent, t.Children = e.BlockedBy, e.Parent, e.Children
}

func (a Relations) rule(r *ruling) {
	if !slices.Equal(a.BlockedBy, r.task.BlockedBy) || a.Parent != r.task.Parent || !slices.Equal(a.Children, r.task.Children) {
		r.emit(Related(a))
	}
}

// complete reports whether what depends on this issue may start. A plain issue is complete once closed as such.
func (t Task) complete() bool {
	return t.State == Done || !t.IsTask() && t.Closed && !t.NotPlanned
}

// dropped reports whether this issue will never be complete.
func (t Task) dropped() bool {
	return !t.complete() && (t.Gone || t.State == Cancelled || !t.IsTask() && t.Closed)
}

func (t Task) openDependencies(s Surroundings) []Obstacle {
	var obstacles []Obstacle
	for _, key := range t.Dependencies(s) {
		if !s.Peers[key].complete() {
			obstacles = append(obstacles, Obstacle{Kind: OpenDependency, Owner: CoS, Peer: key})
		}
	}
	for _, ref := range t.Definition().DependsOn {
		if _, known := s.Resolve(ref); !known {
			obstacles = append(obstacles, Obstacle{Kind: UnseenDependency, Owner: CoS, Detail: fmt.Sprintf("%s#%d", ref.Repo, ref.Number)})
		}
	}
	return obstacles
}

// followUpstream keeps one halt open for each contradiction that the task builds on.
func (r *ruling) followUpstream() {
	for _, halt := range r.task.OpenOf(Upstream) {
		// A peer that has not been read is not a peer without a contradiction.
		cause, known := r.s.Peers[r.s.current(halt.Peer)].Item(halt.PeerItem)
		if !known || cause.IsOpen() {
			continue
		}
		r.about("end", halt.ID)
		end := Settlement{How: Lapsed}
		if cause.End != nil {
			end.Decision = cause.End.Decision
		}
		changed := end.Decision == record.Update || end.Decision == record.Reapprove
		if !changed {
			end.Decision = ""
		}
		r.settle(halt, end)
		if changed {
			r.attend(UpstreamChanged, halt.Peer)
		}
	}
	if !r.task.Frozen() || r.task.State == Done {
		return
	}
	for _, key := range r.task.upstream(r.s) {
		for _, cause := range r.s.Peers[key].OpenOf(Contradiction) {
			raised := func(i Item) bool { return r.s.current(i.Peer) == key && i.PeerItem == cause.ID }
			if key != r.task.Key && !slices.ContainsFunc(r.task.OpenOf(Upstream), raised) {
				r.about("item", len(r.task.Items))
				r.raise(Item{Kind: Upstream, Peer: key, PeerItem: cause.ID})
			}
		}
		if key != r.task.Key && slices.ContainsFunc(r.s.Peers[key].Items, func(cause Item) bool { return r.missed(key, cause) }) {
			r.about("item", len(r.task.Items))
			r.attend(UpstreamChanged, key)
		}
	}
}

// missed reports whether a contradiction changed a peer's requirement, and Heed has just ruled on its
// start and its end together, as after an outage. It then never halted this task.
func (r *ruling) missed(peer Key, cause Item) bool {
	end := cause.End
	if cause.Kind != Contradiction || end == nil || end.Decision != record.Update && end.Decision != record.Reapprove {
		return false
	}
	late := end.Ruled.After(end.Source.At) || cause.Source.At.Equal(end.Source.At)
	return late && r.now.Sub(end.Ruled) < time.Minute && end.Source.At.After(r.task.Since) && !slices.ContainsFunc(r.task.Items, func(i Item) bool {
		return r.s.current(i.Peer) == peer && (i.PeerItem == cause.ID || i.Concern == UpstreamChanged && !i.Source.At.Before(end.Source.At))
	})
}

// WaitingChanged says that the task has begun to wait for a dependency, or that none is open any more.
type WaitingChanged struct {
	Waiting bool `json:"waiting"`
}

func (e WaitingChanged) apply(t *Task, _ Entry) { t.Waiting = e.Waiting }

// followDependencies reports the dependencies that can never be met, and the end of the wait.
func (r *ruling) followDependencies() {
	t := r.task
	if !t.IsTask() || t.State.Finished() || t.Gone {
		r.drop(DependencyDropped, DependencyCycle)
		return
	}
	dependencies := t.Dependencies(r.s)
	if slices.ContainsFunc(dependencies, func(key Key) bool { _, read := r.s.Peers[key]; return !read }) {
		return
	}
	concernAbout := func(key Key) Concern {
		switch {
		case !slices.Contains(dependencies, key) || r.s.Peers[key].complete():
		case r.s.Peers[key].dropped():
			return DependencyDropped
		case r.s.reaches(key, t.Key):
			return DependencyCycle
		}
		return ""
	}
	for _, item := range t.OpenOf(Attention) {
		if (item.Concern == DependencyDropped || item.Concern == DependencyCycle) && concernAbout(item.Peer) != item.Concern {
			r.settle(item, Settlement{How: Lapsed})
		}
	}
	for _, key := range dependencies {
		concern := concernAbout(key)
		said := func(i Item) bool {
			return i.Concern == concern && i.Peer == key && (i.End == nil || i.End.How != Lapsed)
		}
		if concern != "" && !slices.ContainsFunc(t.Items, said) {
			r.about("item", len(r.task.Items))
			r.attend(concern, key)
		}
	}

	switch waiting := len(t.openDependencies(r.s)) > 0; {
	case waiting == t.Waiting:
	case waiting || len(dependencies) == 0 || t.State.Reached(InProgress):
		r.emit(WaitingChanged{Waiting: waiting})
	default:
		r.about("ready", digest(fmt.Sprint(len(dependencies), dependencies[0].Number, t.Definition().Hash)))
		r.tell(WaitingChanged{})
	}
}

// reaches reports whether from depends on to, by any way.
func (s Surroundings) reaches(from, to Key) bool {
	seen := map[Key]bool{from: true}
	for queue := []Key{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == to {
			return true
		}
		for _, next := range s.Graph[queue[0]] {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	return false
}
