package view

import (
	"strconv"
	"strings"

	"heed/internal/protocol"
	"heed/internal/record"
)

// laneObstacles gives the reason and the way out for each kind that belongs to the check, to lanes or to goals.
var laneObstacles = map[protocol.ObstacleKind]func(scene, obstacle) (Text, Action){
	protocol.Unread: func(s scene, o obstacle) (Text, Action) {
		return say("Heed has not been able to read {} yet.", s.ref(o.Peer).Text()), anyone("wait a moment, or mend the reference if there is no such issue")
	},
	protocol.NoTaskLinked: func(scene, obstacle) (Text, Action) {
		return say("It is linked to no task, and `require_task` is set."), author("add `Task: #N` or `Closes #N` to its description")
	},
	protocol.HaltWithoutTask: func(scene, obstacle) (Text, Action) {
		return say("A comment on it calls for a halt, and it is linked to no task on which the CoS could resolve that."),
			author("add `Task: #N` to its description, and the halt moves to that task")
	},
	protocol.OutsideSurface: func(_ scene, o obstacle) (Text, Action) {
		return outside(o, "the lane's surface"), author("leave those files alone, or ask the CoS for a new Dispatch with a wider Surface")
	},
	protocol.OutsidePaths: func(_ scene, o obstacle) (Text, Action) {
		return outside(o, "the agent's paths"), author("leave those files alone, or ask the CoS to widen `paths` in `heed.yml`")
	},
	protocol.TooManyFiles: func(scene, obstacle) (Text, Action) {
		return say("GitHub does not list all its files, so Heed cannot tell that they are inside its bounds."), author("split it into smaller pull requests")
	},
	protocol.ReadOnlyLane: func(s scene, _ obstacle) (Text, Action) {
		return say("The lane is read-only."), s.dispatch("dispatch it again with a Surface, if it must change files")
	},
	protocol.Unadopted: func(s scene, o obstacle) (Text, Action) {
		return say("This is the work of {}, who was replaced.", generation(o)), s.adopt("generation "+strconv.Itoa(o.Count), "check that work, and adopt it if you stand behind it")
	},

	protocol.NoAck: func(s scene, o obstacle) (Text, Action) {
		if binding, _ := s.task.Binding(); binding.Phase == protocol.PhaseStopped {
			return say("The lane's builder, {}, has stopped.", generation(o)), s.dispatch("verify the work, or dispatch the lane again; the builder may also go on with a new Ack")
		}
		return say("The lane waits for the Ack of {}.", generation(o)), s.ack("take the lane up")
	},
	protocol.PredecessorOpen: func(s scene, o obstacle) (Text, Action) {
		return say("No record says that {} has stopped with its effects settled, so its surface stays reserved.", generation(o)), s.retire(o)
	},
	protocol.Replaced: func(s scene, o obstacle) (Text, Action) {
		why := say("The lane is no longer that of {}: it went to {}.", generation(o), name(s.task.Builder))
		for _, predecessor := range s.task.Predecessors() {
			if predecessor.Generation == o.Count {
				return why, s.askOf(predecessor.To, stoppedTemplate(o.Count), say("stop, settle or undo what you began, and then say so"))
			}
		}
		return why, Action{Role: protocol.Builder, Who: called(o.Detail), Do: say("do no more work on this task")}
	},
	protocol.NotYourLane: func(s scene, o obstacle) (Text, Action) {
		return say("Only the lane's builder, {}, may do that.", generation(o)), s.dispatch("dispatch the lane again, if it should change hands")
	},
	protocol.WrongGeneration: func(s scene, o obstacle) (Text, Action) {
		return say("It must name the present generation, {}.", o.Count), s.ack("read the latest Dispatch, then post your Ack again")
	},
	protocol.NotDispatched: func(s scene, _ obstacle) (Text, Action) {
		return say("The task has no live Dispatch."), s.dispatch("dispatch it, if work remains")
	},
	protocol.NeedsDispatch: func(s scene, o obstacle) (Text, Action) {
		return say("The lane belongs to {}, and changes hands only by a Dispatch.", generation(o)), s.dispatch("dispatch it to the new builder")
	},
	protocol.NotSettled: func(s scene, o obstacle) (Text, Action) {
		return say("It leaves {} in doubt for {}. While an effect is partial, in flight or unknown, the surface stays reserved.", labels(o.Fields), generation(o)), s.retire(o)
	},
	protocol.WhichGeneration: func(s scene, o obstacle) (Text, Action) {
		return say("It does not name a predecessor that is still open: {}.", o.Detail), s.askAuthor("", say("post it again, naming the generation in Stopped"))
	},
	protocol.NothingToAdopt: func(s scene, o obstacle) (Text, Action) {
		if o.Detail == "" {
			return say("It names no earlier generation, and no record of one waits."), Action{}
		}
		return say("It names none of the records that wait: {}.", o.Detail), s.adopt(o.Detail, "name those that you stand behind")
	},
	protocol.DirectorsEvidence: func(s scene, _ obstacle) (Text, Action) {
		return say("The CoS's own evidence does not count for a lane."), s.prove("post the lane's evidence")
	},

	protocol.SelfDispatch: func(s scene, _ obstacle) (Text, Action) {
		return say("The CoS directs lanes and does not build them."), s.redispatch("name a builder; on a shared login, list it under `agents` in `heed.yml`")
	},
	protocol.BadGlob: func(s scene, o obstacle) (Text, Action) {
		return say("In Surface, `{}` is not a path glob.", o.Detail), s.redispatch("give globs such as `api/**`, separated by commas, or `read-only`")
	},
	protocol.SurfaceTaken: func(s scene, o obstacle) (Text, Action) {
		peer := s.ref(o.Peer).Text()
		return say("The surface overlaps `{}`, which {} may change.", o.Detail, peer), s.redispatch("narrow the Surface; or wait until {} is DONE or cancelled", peer)
	},
	protocol.SurfaceReserved: func(s scene, o obstacle) (Text, Action) {
		peer := s.ref(o.Peer).Text()
		return say("The surface overlaps `{}`, which stays reserved for a replaced builder of {}.", o.Detail, peer),
			s.redispatch("narrow the Surface; or first record on {} that this builder has stopped with its effects settled", peer)
	},
	protocol.BuilderBusy: func(s scene, o obstacle) (Text, Action) {
		return say("The builder {} has {}, which is all that `wip.per_builder` allows.", called(o.Detail), count(o.Count, "live lane")),
			s.redispatch("name another builder; or wait until a lane such as {} is DONE", s.ref(o.Peer).Text())
	},
	protocol.GoalBusy: func(s scene, o obstacle) (Text, Action) {
		return say("The goal {} has {}, which is all that `wip.per_goal` allows.", s.ref(o.Peer).Text(), count(o.Count, "live lane")), s.ask(cos, "", say("see one of them through first"))
	},
	protocol.BeyondAuthority: func(s scene, o obstacle) (Text, Action) {
		goal := s.ref(o.Peer).Text()
		authority := when(len(o.Paths) > 0 && s.MayQuote(o.Peer.Repo), " Its Authority reads {}.", quote(strings.Join(o.Paths, "; ")))
		return say("The charter of {} does not allow {}.{}", goal, quote(o.Detail), authority), s.redispatch("keep Effects to the words of that Authority; or ask a founder to widen it")
	},
	protocol.GoalIsNoLane: func(s scene, _ obstacle) (Text, Action) {
		return say("A goal's work is done in its lanes, and no issue is both."), s.ask(cos, "", say("give each piece of work a sub-issue of the goal, and dispatch those"))
	},
	protocol.NotAGoal: func(s scene, o obstacle) (Text, Action) {
		return say("The task names {} as its goal, and Heed knows no such goal.", s.ref(o.Peer).Text()), s.ask(cos, "", say("have that issue labelled {}, or mend the task's `Goal:` line", s.label(protocol.LabelGoal)))
	},
	protocol.GoalNotInForce: func(s scene, o obstacle) (Text, Action) {
		goal := s.ref(o.Peer).Text()
		return say("The goal {} is not approved, or is finished.", goal), s.ask(founder, "", say("approve the charter of {}, if the work is wanted", goal))
	},
	protocol.GoalHalted: func(s scene, o obstacle) (Text, Action) {
		goal := s.ref(o.Peer).Text()
		return say("The goal {} is halted.", goal), s.ask(cos, "", say("resolve the halt on {}", goal))
	},

	protocol.NoGates: func(s scene, _ obstacle) (Text, Action) {
		return say("The charter lists no gates."), s.ask(cos, "", say("edit the issue to list under `## Gates` what must be shown before the goal is done"))
	},
	protocol.GateUnproven: func(_ scene, o obstacle) (Text, Action) {
		return say("Gate {}, {}, has no evidence.", o.Count, quote(o.Detail)), proveGate("post evidence that names the gate, on the goal or on a lane")
	},
	protocol.GateFailed: func(_ scene, o obstacle) (Text, Action) {
		return say("The latest evidence for gate {}, {}, reports a failure.", o.Count, quote(o.Detail)), proveGate("fix what failed, then post new evidence that names the gate")
	},
	protocol.WhichGate: func(s scene, o obstacle) (Text, Action) {
		return say("It names no gate of {}, which has {}.", s.ref(o.Peer).Text(), count(o.Count, "gate")), s.askAuthor(proveGate("").Paste, say("post it again with the gate's number"))
	},
	protocol.LanesOpen: func(s scene, o obstacle) (Text, Action) {
		return say("The goal has {}{}.", count(o.Count, "open lane"), when(o.Count == 1, ", {}", s.ref(o.Peer).Text())), s.ask(cos, "", say("see each lane through to DONE, or cancel it"))
	},
}

func anyone(do string) Action { return Action{Who: say("anyone"), Do: say(do)} }

func author(do string) Action {
	return Action{Role: protocol.Builder, Who: say("the builder"), Do: say(do)}
}

func called(who string) Text { return Text{{Kind: Name, Text: who}} }

// generation names the generation that an obstacle is about.
func generation(o obstacle) Text {
	return say("{}{}", called(o.Detail), when(o.Count > 0, " (generation {})", o.Count))
}

func codes(list []string) Text {
	return join(", ", each(list, func(item string) Text { return say("`{}`", item) })...)
}

func outside(o obstacle, bound string) Text {
	return say("Outside {}{}: {}{}.", bound, when(o.Detail != "", " (`{}`)", o.Detail), codes(o.Paths), when(o.Count > len(o.Paths), " and {} more", o.Count-len(o.Paths)))
}

func (s scene) dispatch(do string) Action {
	return s.ask(cos, record.Template(record.Dispatch, nil), say(do))
}

// redispatch asks for a refused Dispatch to be mended. Its author has the text, so there is none to paste.
func (s scene) redispatch(format string, args ...any) Action {
	return s.ask(cos, "", say("in a new Dispatch, {}", say(format, args...)))
}

func (s scene) ack(do string) Action {
	return s.askOf(s.builder(), s.ackTemplate(), say(do))
}

func (s scene) ackTemplate() string {
	binding, _ := s.task.Binding()
	return record.Template(record.Ack, fields{record.FieldGeneration: strconv.Itoa(binding.Generation)})
}

// stoppedTemplate leaves Effects to be filled in: pasting it unread must free no surface.
func stoppedTemplate(generation int) string {
	return "## " + title(record.Status) + "\n\n**Stopped:** generation " + strconv.Itoa(generation) + "\n**Effects:** <settled or none, once nothing is partial, in flight or unknown>\n"
}

func (s scene) retire(o obstacle) Action {
	return s.ask(cos, stoppedTemplate(o.Count), say("make sure that {} has stopped, then record it; either builder may too", called(o.Detail)))
}

func (s scene) adopt(what, do string) Action {
	return s.askOf(s.builder(), "## "+title(record.Status)+"\n\n**Adopts:** "+what+"\n", say(do))
}

func proveGate(do string) Action {
	return Action{Role: protocol.Builder, Who: say("a lane's builder"), Do: say(do), Paste: record.Template(record.Evidence, nil) + "**Gate:** <its number in the charter>\n"}
}

// laneAttempts names the attempts that are neither a command nor a record.
var laneAttempts = map[protocol.Attempt]string{
	protocol.AttemptAck:    "the Ack",
	protocol.AttemptSettle: "the report of a stop",
	protocol.AttemptAdopt:  "the adoption",
	protocol.AttemptProve:  "the Gate named",
	protocol.AttemptGoal:   "the change to the goal label",
}

// template is the Dispatch or Ack that the entry in hand refuses, to be filled in again, or else another text.
func (s scene) template(other string) string {
	switch refused, _ := s.entry.Outcome.(protocol.Refused); refused.Attempt {
	case protocol.AttemptAck:
		return s.ackTemplate()
	case protocol.Attempt(record.Dispatch):
		return record.Template(record.Dispatch, nil)
	}
	return other
}
