package protocol

import (
	"slices"
	"time"

	"heed/internal/record"
)

// Switch is a founder's /heed stop or /heed resume. In each repository, the last one holds.
type Switch struct {
	Key    Key    `json:"key"`
	Stop   bool   `json:"stop"`
	Source Source `json:"source"`
	By     Actor  `json:"by,omitzero"`
	Reason string `json:"reason,omitempty"`
}

// Switched stops or resumes all work.
type Switched struct{ Switch }

func (e Switched) apply(t *Task, entry Entry) {
	wasStopping := t.Stopping()
	t.Switch = &e.Switch
	delete(t.Tugs, LabelStop)
	switch {
	case e.Stop:
		t.log(entry, Step{Kind: StepStopped, Reason: e.Reason})
	case wasStopping:
		if !t.IsTask() {
			t.Strays = append(t.Strays, LabelStop)
		}
		t.log(entry, Step{Kind: StepResumed})
	}
}

// Stopping reports whether this issue carries a stop.
func (t Task) Stopping() bool { return t.Switch != nil && t.Switch.Stop }

// Stops lists the stops in force: this repository's and its owner's.
func (s Surroundings) Stops() []Switch {
	return slices.DeleteFunc(slices.Clone(s.Switches), func(sw Switch) bool {
		_, resumed := s.resumeAfter(sw)
		return !sw.Stop || resumed
	})
}

func (s Surroundings) resumeAfter(stop Switch) (Switch, bool) {
	for _, sw := range s.Switches {
		if !sw.Stop && sw.Key.Repo == stop.Key.Repo && stop.Source.Before(sw.Source) {
			return sw, true
		}
	}
	return Switch{}, false
}

// resumed is when work was last resumed.
func (s Surroundings) resumed() (at time.Time) {
	for _, sw := range s.Switches {
		if !sw.Stop {
			at = latest(at, sw.Source.At)
		}
	}
	return at
}

func (s Surroundings) stopObstacles() []Obstacle {
	var obstacles []Obstacle
	for _, stop := range s.Stops() {
		obstacle := Obstacle{Kind: Stopped, Owner: Founder, Peer: stop.Key}
		if s.MayQuote(stop.Key.Repo) {
			obstacle.Detail = stop.Reason
		}
		obstacles = append(obstacles, obstacle)
	}
	return obstacles
}

func (r *reading) stopCommand(cmd record.Command) {
	// Someone who may not stop work is told so once, when the whole comment is ruled on.
	if r.by.Role != Founder && (r.again || r.Early && !r.onlyRaises()) {
		return
	}
	// An edit must not repeat a stop that has since been ended.
	last := r.task.Switch
	if last == nil || last.Source.Comment != r.ID && last.Source.Before(Source{At: r.Posted, Comment: r.ID}) {
		r.stop(cmd.Args)
	}
}

func (r *ruling) stop(reason string) {
	if r.may(Founder, "stop") {
		r.flip(r.tell, Switch{Stop: true, Source: r.source, By: r.by, Reason: clip(reason, keptLine)})
	}
}

func (r *ruling) resume() {
	var owners Key
	for _, stop := range r.s.Stops() {
		if stop.Key.Repo == r.task.Key.Repo && stop.Source.Before(r.source) {
			r.flip(r.tell, Switch{Source: r.source, By: r.by})
			return
		}
		owners = stop.Key
	}
	r.refuse("resume", Obstacle{Kind: NotStopped, Owner: Founder, Peer: owners})
}

// followStop ends this stop when work was resumed from another issue.
func (r *ruling) followStop() {
	if !r.task.Stopping() {
		return
	}
	if resume, resumed := r.s.resumeAfter(*r.task.Switch); resumed {
		r.flip(func(o Outcome) { r.emit(o) }, resume)
	}
}

// flip makes a switch this issue's own, and lets the rest of the ruling see it.
func (r *ruling) flip(journal func(Outcome), sw Switch) {
	sw.Key = r.task.Key
	journal(Switched{sw})
	others := slices.DeleteFunc(slices.Clone(r.s.Switches), func(old Switch) bool { return old.Key == sw.Key })
	r.s.Switches = append(others, sw)
}
