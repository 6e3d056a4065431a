// Package protocol holds every rule of the Founder Direction Protocol, a file
// per concept, and does no I/O.
//
// [Decide] rules on one [Act] and returns the [Entry] list that the journal
// keeps. Entries fold into a [Task]. A task then answers the standing
// questions: which labels it carries ([Task.Labels]), what keeps work from
// going on ([Task.Obstacles]), and when time alone will change something
// ([Task.Deadline]).
//
// Three promises settle doubtful cases. A halt is easy to raise and hard to
// lift. A wrong reading is never final. Heed is quiet.
package protocol
