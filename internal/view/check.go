package view

import (
	"fmt"
	"slices"

	"heed/internal/protocol"
)

// Check is a check on one commit.
type Check struct {
	Passed bool `json:"passed"`
	// Title is one short line, which GitHub shows beside the check's name. It quotes nobody.
	Title string `json:"title"`
	Notes []Text `json:"notes,omitempty"`
	// Parts has what blocks first.
	Parts []CheckPart `json:"parts,omitempty"`
}

// CheckPart is what the check says of one task or pull request, or with no Subject, of all work.
type CheckPart struct {
	Subject Ref `json:"subject,omitzero"`
	// What says how the subject bears on the commit.
	What      Text       `json:"what,omitempty"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
}

// ConfigCheckOf words the check on a pull request that edits heed.yml. Each problem has its line and its fix.
func ConfigCheckOf(problems []string) Check {
	if len(problems) == 0 {
		return Check{Passed: true, Title: "The settings are valid", Notes: []Text{say("They take effect once they are on the default branch.")}}
	}
	notes := each(problems, func(problem string) Text { return say("{}", problem) })
	return Check{
		Title: "heed.yml has " + count(len(problems), "problem"),
		Notes: append(notes, say("Merged as it is, the file would be set aside and the last good one would stay in force. `heed validate` makes this check in a clone.")),
	}
}

// CheckOf words a check.
func CheckOf(result protocol.CheckResult, c Context) Check {
	check := Check{Passed: result.Passed}
	var reasons []string
	var passing []CheckPart
	add := func(part CheckPart, s scene, obstacles []obstacle) {
		if len(obstacles) == 0 {
			passing = append(passing, part)
			return
		}
		part.Obstacles = each(obstacles, s.obstacle)
		if s.task.IsTask() && !c.MayQuote(s.task.Key.Repo) {
			part.Obstacles = []Obstacle{{Kind: obstacles[0].Kind, Why: say("It blocks this pull request, and may not be quoted here."), Action: s.ask(cos, "", say("look at that task's card")).quiet()}}
		}
		check.Parts, reasons = append(check.Parts, part), append(reasons, blocking(obstacles[0], part.Subject))
	}
	if len(result.Obstacles) > 0 {
		add(CheckPart{}, scene{Context: c}, result.Obstacles)
	}
	shared := len(result.Pulls) > 1
	for _, pull := range result.Pulls {
		own := c.ref(pull.Pull)
		for _, linked := range pull.Tasks {
			what := say("is linked{}", when(shared, " to {}", own.Text()))
			if linked.Dropped {
				what = say("was linked{}, and dropping a link lifts no halt", when(shared, " to {}", own.Text()))
			} else if c.MayQuote(linked.Task.Key.Repo) && linked.Task.IsTask() {
				what = say("{}, and is {}", what, linked.Task.State)
			}
			on := scene{Context: c, task: linked.Task}
			add(CheckPart{Subject: c.refTo(linked.Task), What: what}, on, linked.Obstacles)
		}
		if len(pull.Obstacles) > 0 {
			add(CheckPart{Subject: own, What: say("cannot be merged as it is")}, scene{Context: c}, c.quotable(pull))
		}
	}

	switch {
	case len(reasons) > 0:
		check.Title = say("{}{}", reasons[0], when(len(reasons) > 1, ", and {} more", len(reasons)-1)).String()
		pastes := slices.ContainsFunc(check.Parts, func(part CheckPart) bool {
			return slices.ContainsFunc(part.Obstacles, func(o Obstacle) bool { return o.Action.Paste != "" })
		})
		check.Notes = []Text{say("Heed runs this check again when any of this changes.{}", when(pastes, " Post the texts above on the task, not on the pull request."))}
		if shared {
			check.Notes = append(check.Notes, say("{} share this commit, so what blocks one blocks all.", count(len(result.Pulls), "pull request")))
		}
	case len(passing) == 0:
		check.Title = "No task is linked"
		check.Notes = []Text{say("To tie this pull request to a task, write `Task: #N` or `Closes #N` in its description.")}
	case len(passing) == 1:
		check.Title = passing[0].Subject.Name + " is clear"
	default:
		check.Title = fmt.Sprintf("All %d linked tasks are clear", len(passing))
	}
	check.Parts = slices.Concat(check.Parts, passing)
	return check
}

// quotable is a pull request's own obstacles, without the surface of a lane that may not be quoted here.
func (c Context) quotable(pull protocol.PullResult) []obstacle {
	private := slices.ContainsFunc(pull.Tasks, func(t protocol.TaskResult) bool { return !c.MayQuote(t.Task.Key.Repo) })
	return each(pull.Obstacles, func(o obstacle) obstacle {
		if private && o.Kind == protocol.OutsideSurface {
			o.Detail = ""
		}
		return o
	})
}

// blockings puts an obstacle in a few words, where {} is the task.
var blockings = map[protocol.ObstacleKind]string{
	protocol.Stopped:         "A founder has stopped all work",
	protocol.Halted:          "{} is halted",
	protocol.Unreviewed:      "{} has an unreviewed direction",
	protocol.NotApproved:     "{} is not approved",
	protocol.IsCancelled:     "{} is cancelled",
	protocol.Unread:          "Heed has not read {} yet",
	protocol.NoTaskLinked:    "A linked task is required",
	protocol.HaltWithoutTask: "A halt was posted here, and has no task",
	protocol.OutsideSurface:  "Files lie outside the lane's surface",
	protocol.OutsidePaths:    "Files lie outside the agent's paths",
	protocol.TooManyFiles:    "Too many files to check",
	protocol.ReadOnlyLane:    "{} is a read-only lane",
	protocol.Unadopted:       "The builder was replaced on {}",
	protocol.NoAck:           "{} waits for its builder's Ack",
	protocol.PredecessorOpen: "{} waits for its former builder to stop",
}

func blocking(o obstacle, subject Ref) string {
	if format, known := blockings[o.Kind]; known && (subject.URL != "" || subject.Name == "") {
		return say(format, subject.Name).String()
	}
	return "A linked task blocks this"
}

// refTo is ref for a task that is at hand, whether or not it is a peer.
func (c Context) refTo(t protocol.Task) Ref {
	ref := c.ref(t.Key)
	if ref.URL != "" {
		ref.Title, ref.State = t.Title, string(t.State)
	}
	return ref
}
