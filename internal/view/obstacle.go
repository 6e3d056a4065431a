package view

import (
	"cmp"
	"strings"

	"heed/internal/protocol"
	"heed/internal/record"
)

// Obstacle is why something may not happen, and what ends that.
type Obstacle struct {
	Kind protocol.ObstacleKind `json:"kind"`
	Item string                `json:"item,omitempty"`
	Why  Text                  `json:"why"`
	// Action is empty where there is nothing to do.
	Action Action `json:"action,omitzero"`
}

// ObstacleOf explains an obstacle on a task.
func ObstacleOf(o protocol.Obstacle, t protocol.Task, c Context) Obstacle {
	return scene{Context: c, task: t}.obstacle(o)
}

func (s scene) obstacle(o protocol.Obstacle) Obstacle {
	obstacle := Obstacle{Kind: o.Kind, Item: o.Item, Why: say("{}.", strings.ReplaceAll(string(o.Kind), "_", " "))}
	if explain, known := obstacles[o.Kind]; known {
		obstacle.Why, obstacle.Action = explain(s, o)
	} else if explain, known := laneObstacles[o.Kind]; known {
		obstacle.Why, obstacle.Action = explain(s, o)
	}
	return obstacle
}

// Short names keep each row of the table to its words.
type obstacle = protocol.Obstacle

const (
	cos     = protocol.CoS
	founder = protocol.Founder
)

// obstacles gives each kind its reason and its way out.
var obstacles = map[protocol.ObstacleKind]func(scene, obstacle) (Text, Action){
	protocol.Stopped: func(s scene, o obstacle) (Text, Action) {
		return say("A founder stopped all work, on {}{}.", s.ref(o.Peer).Text(), when(o.Detail != "" && s.MayQuote(o.Peer.Repo), ": {}", quote(o.Detail))), s.resume(o.Peer)
	},
	protocol.Halted:     scene.openItem,
	protocol.Unreviewed: scene.openItem,
	protocol.Unanswered: scene.openItem,
	protocol.NotATask: func(s scene, _ obstacle) (Text, Action) {
		return say("This issue is not a task."), s.ask(cos, moveTo(protocol.Proposed), say("make it one"))
	},
	protocol.NotApproved: func(s scene, _ obstacle) (Text, Action) {
		return say("The task is {}, and work starts at APPROVED.", s.task.State), s.ask(s.task.Approver(), moveTo(protocol.Approved), say("approve it once its gates hold"))
	},
	protocol.IsCancelled: func(s scene, _ obstacle) (Text, Action) {
		return say("The task is CANCELLED."), s.ask(cos, moveTo(protocol.Proposed), say("propose it again, if it is wanted"))
	},
	protocol.IsFinished: func(s scene, _ obstacle) (Text, Action) {
		if s.task.Gone {
			return say("The issue was deleted."), s.ask(cos, "", say("open a new task, if work remains"))
		}
		return say("The task is already {}.", s.task.State), s.ask(cos, moveTo(protocol.InProgress), say("move it back, if work remains"))
	},

	protocol.NoCriteria: func(s scene, _ obstacle) (Text, Action) {
		return say("The issue lists no acceptance criteria."), s.ask(cos, "", say("edit the issue to list them under `## Acceptance criteria`"))
	},
	protocol.NoSkepticReview: func(s scene, _ obstacle) (Text, Action) {
		if review := s.task.Skeptic; review != nil && review.Verdict == record.Pass && review.By.Same(s.task.Builder) {
			why := say("The {} does not count: its author is now the builder.{}", s.judgment("latest Skeptic Review", review), oneSpeaker(review.By))
			return why, s.review("review the definition")
		}
		return say("No Skeptic Review has passed."), s.review("review the definition")
	},
	protocol.ReviewFailed: func(s scene, _ obstacle) (Text, Action) {
		return say("The {} says revise.", s.judgment("latest Skeptic Review", s.task.Skeptic)), s.ask(cos, "", say("edit the issue to meet the findings, then ask for a new review"))
	},
	protocol.ReviewLapsed: func(s scene, _ obstacle) (Text, Action) {
		return say("The text has changed since the {}.", s.judgment("latest Skeptic Review", s.task.Skeptic)), s.review("review the present text")
	},
	protocol.NoBuilder: func(s scene, _ obstacle) (Text, Action) {
		return say("The task has no builder."), s.ask(cos, "/heed assign NAME", say("name the builder"))
	},
	protocol.OpenDependency: func(s scene, o obstacle) (Text, Action) {
		peer := s.ref(o.Peer).Text()
		return say("The task depends on {}, which is not DONE.", peer), s.ask(cos, "", say("see {} through, or remove the dependency", peer))
	},
	protocol.UnseenDependency: func(s scene, o obstacle) (Text, Action) {
		return say("The task depends on `{}`, which Heed cannot read.", o.Detail), s.ask(cos, "", say("install Heed on that repository, or remove the dependency"))
	},
	protocol.NoEvidence: func(s scene, _ obstacle) (Text, Action) {
		return say("There is no evidence yet."), s.prove("post evidence, such as a link, commit, pull request or command")
	},
	protocol.EvidenceFailed: func(s scene, _ obstacle) (Text, Action) {
		return say("The {} reports a failure.", s.judgment("latest evidence", s.task.Evidence)), s.prove("fix what failed, then post new evidence")
	},
	protocol.EvidenceLapsed: func(s scene, _ obstacle) (Text, Action) {
		return say("The definition has changed since the {}.", s.judgment("latest evidence", s.task.Evidence)), s.prove("post evidence for the present definition")
	},

	protocol.NotAllowed: func(s scene, o obstacle) (Text, Action) {
		why := say("Only {} may do that.", name(protocol.Actor{Role: o.Owner}))
		// To a builder that did sign, the remark would suggest signing as someone else.
		unsigned := s.Policy.Identify(protocol.Person{Account: protocol.Account{Login: s.entry.By.Login}}, "")
		if s.Policy.Shared(s.entry.By.Login) && s.entry.By == unsigned {
			why = say("{} On a shared login, whatever has no `From:` line is a builder's act.", why)
		}
		if refused, _ := s.entry.Outcome.(protocol.Refused); refused.To == protocol.Done && !s.task.State.Reached(protocol.Verified) {
			why = say("{} DONE comes after VERIFIED, which the CoS sets once there is evidence.", why)
		}
		return why, s.asAttempted(o.Owner)
	},
	protocol.OwnWork: func(s scene, o obstacle) (Text, Action) {
		why := say("Nobody judges their own work.")
		if o.Item != "" {
			why = say("Whoever raised {} may not resolve it.", s.itemLink(o.Item))
		}
		action := s.asAttempted(o.Owner)
		action.Who = say("someone else{}", when(o.Owner == cos, " with the CoS role"))
		// The signature is never in the text to paste, where an agent could use it by accident.
		return say("{}{} A founder in person may override this with the line `From: founder`; an agent must ask her.", why, oneSpeaker(s.entry.By)), action
	},
	protocol.MissingFields: func(s scene, o obstacle) (Text, Action) {
		item, _ := s.task.Item(o.Item)
		return say("It lacks {}.", labels(o.Fields)), s.askAuthor(s.template(s.resolution(item)), say("post it again, complete, as a new comment"))
	},
	protocol.NothingOpen: func(s scene, _ obstacle) (Text, Action) {
		return say("Nothing is open that it could close."), s.askAuthor("", say("check that this is the right issue"))
	},
	protocol.WhichItem: func(s scene, o obstacle) (Text, Action) {
		return say("It does not say which it closes: {}.", o.Detail), s.askAuthor(s.attempted(), say("post it again, naming what it closes"))
	},
	protocol.NoSuchItem: func(s scene, o obstacle) (Text, Action) {
		open := each(s.task.Open(), func(i protocol.Item) string { return i.ID })
		why := say("It cannot close {}. Open now: {}.", quote(o.Detail), cmp.Or(and(open), "nothing"))
		if len(open) == 0 {
			return why, Action{}
		}
		if item, known := s.task.Item(o.Detail); known && item.IsOpen() {
			if !item.Source.Before(s.entry.Source) {
				return say("{} was raised after it.", s.itemLink(item.ID)), s.ending(item)
			}
			return say("{} is not closed that way.", s.itemLink(item.ID)), s.ending(item)
		}
		return why, s.askAuthor(s.attempted(), say("post it again, naming an open item"))
	},
	protocol.OtherTask: func(s scene, o obstacle) (Text, Action) {
		return say("It names another task, `{}`.", o.Detail), s.askAuthor("", say("post it on that task, or here without the Task field"))
	},
	protocol.TextUnchanged: func(s scene, o obstacle) (Text, Action) {
		item, _ := s.task.Item(o.Item)
		return say("The decision is `update`, but the issue reads as it did when {} was raised.", s.itemLink(o.Item)),
			s.askAuthor(s.resolution(item), say("edit the issue to say what now holds, then post the Resolution again"))
	},
	protocol.Repost: func(s scene, _ obstacle) (Text, Action) {
		return say("The comment was edited, and what permits something counts only as first posted."), s.askAuthor("", say("post the same text as a new comment"))
	},
	protocol.Uncheckable: func(s scene, _ obstacle) (Text, Action) {
		return say("It holds nothing that can be checked."), s.askAuthor(record.Template(record.Evidence, nil), say("post it again with a link, commit, pull request or command"))
	},
	protocol.TooLarge: func(s scene, o obstacle) (Text, Action) {
		why := say("The text passes a limit: {}.", o.Detail)
		if s.template("") != "" {
			return why, s.redispatch("name fewer")
		}
		if o.Owner == cos {
			return why, s.ask(cos, "", say("shorten or flatten the issue's text"))
		}
		return why, s.askAuthor("", say("post a shorter, flatter comment, and link to the rest"))
	},
	protocol.UnknownCommand: func(s scene, o obstacle) (Text, Action) {
		verbs := each(protocol.CommandSpecs, func(spec protocol.CommandSpec) string { return spec.Verb })
		return say("{} is not a command. They are {}.", quote(o.Detail), and(verbs)), s.askAuthor("/heed help", say("use one of those, or ask for help"))
	},
	protocol.UnknownState: func(s scene, o obstacle) (Text, Action) {
		return say("{} The states are {}.", unread(o.Detail, "a state"), and(each(protocol.States(), protocol.State.String))), s.askAuthor(s.attempted(), say("name one of them"))
	},
	protocol.UnknownName: func(s scene, o obstacle) (Text, Action) {
		return unread(o.Detail, "an agent or a login with a role here"), s.askAuthor(s.template("/heed assign NAME"), say("name someone with write access, or an agent from `heed.yml`"))
	},
	protocol.BadDuration: func(s scene, o obstacle) (Text, Action) {
		return unread(o.Detail, "a duration"), s.askAuthor("/heed snooze 4h", say("give one such as `30m`, `4h` or `2d`"))
	},
	protocol.NoReason: func(s scene, o obstacle) (Text, Action) {
		return say("An override needs a reason."), s.askAuthor("/heed force "+cmp.Or(o.Detail, "STATE")+" REASON", say("say why"))
	},
	protocol.NotStopped: func(s scene, o obstacle) (Text, Action) {
		if o.Peer == (protocol.Key{}) {
			return say("Work is not stopped."), Action{}
		}
		return say("The stop is on all of the owner's repositories."), s.resume(o.Peer)
	},
}

// oneSpeaker tells a founder whose agents use her login why Heed takes them all for her.
func oneSpeaker(who protocol.Actor) Text {
	return when(who.Role == founder && who.Name == "", " Agents on one login are one speaker until `agents:` in `heed.yml` names them.")
}

func unread(word, wanted string) Text {
	if word == "" {
		return say("It needs {}.", wanted)
	}
	return say("{} is not {}.", quote(word), wanted)
}

func (s scene) openItem(o obstacle) (Text, Action) {
	item, _ := s.task.Item(o.Item)
	state := "is open"
	if o.Kind == protocol.Unreviewed {
		state = "is unreviewed"
	}
	return say("{} {}: {}.", s.itemLink(o.Item), state, s.what(s.shown(item))), s.ending(s.shown(item))
}

func (s scene) resume(stop protocol.Key) Action {
	return s.ask(founder, "/heed resume", say("end the stop when work may go on{}", when(stop.Repo != s.Repo.ID, ", in the repository where it was given")))
}

func (s scene) review(do string) Action {
	return Action{Role: protocol.Builder, Who: say("anyone but the builder"), Do: say(do), Paste: record.Template(record.SkepticReview, nil)}
}

func (s scene) prove(do string) Action {
	return s.askOf(s.builder(), record.Template(record.Evidence, nil), say(do))
}

func (s scene) judgment(words string, j *protocol.Judgment) Text {
	if j == nil {
		return say("{}", words)
	}
	return link(words, s.url(j.Source))
}

// asAttempted hands the refused act to a role that may do it.
func (s scene) asAttempted(role protocol.Role) Action {
	paste := s.attempted()
	return s.ask(role, paste, say("decide{}", when(paste != "", ", and post this if you agree")))
}

// attempted is the text of the act that the entry in hand refuses, if it has one.
func (s scene) attempted() string {
	refused, _ := s.entry.Outcome.(protocol.Refused)
	switch {
	case refused.Attempt == "move" && refused.To != "":
		return moveTo(refused.To)
	case refused.Attempt == protocol.Attempt(record.Resolution):
		item := protocol.Item{}
		if halts := s.task.Halts(); len(halts) == 1 {
			item = halts[0]
		} else if len(s.task.OpenOf(protocol.Contradiction)) > 0 {
			item.Kind = protocol.Contradiction
		}
		return s.resolution(item)
	case refused.Attempt == "ack":
		return "/heed ack ITEM"
	}
	if spec, known := command(refused.Attempt); known {
		return usage(spec)
	}
	if title(record.Kind(refused.Attempt)) != "" {
		return record.Template(record.Kind(refused.Attempt), nil)
	}
	return ""
}

func command(attempt protocol.Attempt) (protocol.CommandSpec, bool) {
	for _, spec := range protocol.CommandSpecs {
		if spec.Verb == string(attempt) {
			return spec, true
		}
	}
	return protocol.CommandSpec{}, false
}

func usage(spec protocol.CommandSpec) string {
	return strings.TrimSpace("/heed " + spec.Verb + " " + spec.Args)
}
