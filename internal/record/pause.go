package record

// standing is what a sentence says about the builder's own work.
type standing int

// Standings, weakest first.
const (
	unsaid standing = iota
	// waits is waiting for a decision, which stops nothing if the work goes on meanwhile.
	waits
	// stopped is a stop with no one named to end it, which a later word may end.
	stopped
	// stoppedFor is a stop until someone decides.
	stoppedFor
)

func standingIn(s sentence) standing {
	if s.reported && !s.has(firstPerson, s.all()) {
		return unsaid
	}
	result, forDecision := unsaid, false
	for at := range s.find(waiting, s.all()) {
		rest := span{at.start, len(s.words)}
		if !s.negated(at) && !s.supposed(at) && !s.ended(at) && !s.has(codeReview, rest.first(7)) && (s.has(decider, rest.first(10)) || s.opens(beforeGoingOn, at) || s.after(at).empty() && s.own(at)) && (s.own(at) || s.has(chief, s.all())) {
			result, forDecision = waits, true
		}
	}
	for at := range s.find(until, s.all()) {
		forDecision = forDecision || s.has(decider, span{at.end, len(s.words)}.first(8)) && !s.negatedWait(at)
	}
	for at := range s.find(stop, s.all()) {
		switch answer, asked := s.answer(at); {
		case s.negated(at) && !s.has(refrain, s.before(at)), s.supposed(at), s.ended(at), asked && s.opens(noneFound, answer) && s.bare(answer), s.has(offering, s.before(at)):
		case forDecision && (s.own(at) || s.has(chief, s.all())), s.has(chief, s.after(at)) && s.own(at):
			return stoppedFor
		case s.own(at) && s.stopsWork(at), s.leftStopped(at):
			result = stopped
		}
	}
	for at := range s.find(refrain, s.all()) {
		if (forDecision || s.has(untilAnything, s.after(at)) || s.field == FieldActionTaken && s.opens(notWorking, span{at.start, len(s.words)})) && !s.supposed(at) && (s.own(at) || s.has(chief, s.all())) {
			if !forDecision || s.opens(mergeOnly, span{at.start, len(s.words)}) {
				return max(result, waits)
			}
			return stoppedFor
		}
	}
	return result
}

var (
	firstPerson   = anyOf(`i ~2 stopped|paused|halted|waiting|holding|parked|stopping|pausing / cos`)
	chief         = anyOf(`cos|chief`)
	beforeGoingOn = anyOf(`before`)
	offering      = anyOf(`considered|thought|debated|can|could|happy|willing|ready|would|should|rather|want|say|tell|whether`)
	untilAnything = anyOf(`until`)
	notWorking    = anyOf(`not ~1 proceeding|continuing / not ~1 going further / no further|more work`)
	codeReview    = anyOf(`review|approval on|of ~1 pr|pull / code|pr|peer review`)
	mergeOnly     = anyOf(`not ~2 merge*|ship*`)
	// helpers are the words that may stand before the builder's own verb.
	helpers = anyOf(`i|we|@be|@adverb|here|have|has|had|will|going|to|and|so|for|put|putting|shall|take|state|taking|doing|making|placed|hit|pressed|keeping|my|the|this|all|on|@work|whole|further|remaining|rest|of|0n|status|temporarily|officially|formally|decided|chosen|must|need|builder|agent|but|ok|meanwhile|in|meantime|❌|✅`)
	wasSo   = anyOf(`was|were|had|previously|earlier|longer|resumed|resuming|lifted|lifts|lifting|ended|ends|from|off|unblocks|out`)
	endsIt  = anyOf(`@be|has [been|now] lifted|over|gone|ended|cleared|removed / lifted`)
	// intransitive stops take no object that could make them the product's.
	intransitive = anyOf(`on|stand*|stood|sit*|sat|hang*|down*|tools|pens|pen|pencils|pencil|keyboard|idle|idling|standstill / take* a / hold*|held off|position|fire|still|pattern / put* down`)
)

// own reports whether the verb at a span has the builder or the work as its subject.
func (s sentence) own(at span) bool {
	before := s.before(at)
	for i := before.start; i < before.end; i++ {
		if !s.opens(helpers, span{i, i + 1}) {
			return s.has(ownSelf, before.last(5)) && !s.has(thatClause, before) || s.words[at.start-1] == "and"
		}
	}
	return true
}

var thatClause = anyOf(`that|when|if|verified|confirmed|tested`)

// leftStopped reports whether the action taken is that some part of the work stands still: "Payout code frozen".
func (s sentence) leftStopped(at span) bool {
	before, after := s.before(at), s.after(at)
	return s.field == FieldActionTaken && s.opens(standstill, at) && !before.empty() && before.end-before.start <= 5 &&
		(after.empty() || s.opens(forNow, after)) && !s.has(thatClause, before) && !s.goesOn(acting)
}

var (
	standstill = anyOf(`halted|paused|stopped|suspended|parked|frozen|shelved|held / on hold|ice`)
	forNow     = anyOf(`for now / until|pending|meanwhile|while`)
)

// stopsWork reports whether what the verb at a span stops is the work.
func (s sentence) stopsWork(at span) bool {
	after := s.after(at)
	if s.has(briefly, s.clause(at)) && s.has(goingOn, s.all()) || s.opens(ambiguousStop, at) && !s.opens(intransitive, at) && !s.has(ownSelf, after.first(3)) && !after.empty() {
		return false
	}
	if s.opens(andItsPair, after) || at.start > 0 && s.words[at.start-1] == "the" || s.field == FieldImpact && !s.has(ownSelf, s.clause(at)) && len(s.words) > 4 {
		return false
	}
	return after.empty() || s.opens(intransitive, at) || s.opens(ownWork, after) || s.has(workNoun, after.first(4))
}

var (
	ambiguousStop = anyOf(`hold*|held|blocked|set*|put*|step*|hands|defer*|postpone*`)
	// "Pause and resume" are a product's two buttons.
	andItsPair = anyOf(`and|or resume|play|start|unpause|restart|unfreeze|release`)
	workNoun   = anyOf(`work|task|ticket|issue|implementation|execution|development|lane|everything`)
)

// ended reports whether the stop at a span is told as past.
func (s sentence) ended(at span) bool {
	return s.has(wasSo, s.before(at).last(4)) || s.has(endsIt, s.after(at).first(5))
}

// negatedWait reports whether "without" denies the waiting, as in "continuing without waiting for review".
func (s sentence) negatedWait(at span) bool {
	return s.words[at.start] == "without" && !s.has(negation, s.before(at))
}

// goesOn reports whether a sentence says that the work goes on now, and not only that it will.
func (s sentence) goesOn(p *phrases) bool {
	for at := range s.find(p, s.all()) {
		before := s.before(at)
		if !s.negated(at) && !s.has(notNow, before) && !s.has(later, s.after(at)) {
			return true
		}
	}
	return false
}

var (
	notNow = anyOf(`before|until|will|shall|to|can|if|whether|once|when|how|would|should|stop*|pause*|halt*|my|work`)
	later  = anyOf(`once|when|after|if`)
)
