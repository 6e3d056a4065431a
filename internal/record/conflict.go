package record

// claim is what a sentence says about whether the direction goes against something approved.
type claim int

// Claims, weakest first.
const (
	silent claim = iota
	// denied says that it does not.
	denied
	// entertained is a first thought or a question, which counts unless something after it denies it.
	entertained
	affirmed
)

// conflictIn judges a sentence. topical says that the founder's own words were about conflicts in the product.
func conflictIn(s sentence, topical bool) (strongest claim, endsDenied bool) {
	lastDenial, lastThought := -1, -1
	note := func(c claim, at span) {
		switch strongest = max(strongest, c); c {
		case denied:
			lastDenial = max(lastDenial, at.start)
		case entertained:
			lastThought = max(lastThought, at.start)
		}
	}
	for at := range s.find(clash, s.all()) {
		if s.aboutApproved(at, topical) {
			note(s.stance(at), at)
		}
	}
	if s.has(approved, s.all()) || !s.reported {
		for _, at := range s.departures() {
			note(s.stance(at), at)
		}
	}
	for at := range s.find(fit, s.all()) {
		note(s.fitClaim(at), at)
	}
	for at := range s.find(exclusive, s.all()) {
		if (!s.reported || s.has(approved, s.all())) && (!s.negated(at) || s.has(doubt, s.clause(at))) && !s.supposed(at) && !topical {
			note(affirmed, at)
		}
	}
	for at := range s.find(foundNone, s.all()) {
		if lastThought >= 0 {
			note(denied, at)
		}
	}
	return strongest, lastDenial > lastThought
}

// aboutApproved reports whether a clash word is about the direction and something
// approved, and not about Git, a calendar or a feature of the product.
func (s sentence) aboutApproved(at span, topical bool) bool {
	before, after := s.before(at), s.after(at)
	named := s.has(approved, after.first(9))
	switch {
	case s.opens(compound, after) && !s.closes(direction, before), s.closes(technical, before) && !s.opens(with, after) && (!named || s.isNoun(at)):
		return false
	case s.reported && !named && s.closes(restrictive, before) && !s.closes(direction, span{before.start, before.end - 1}) && before.end-before.start > 1:
		// "Reject passwords that violate the policy" tells which passwords.
		return false
	case named:
		return !s.reported || !s.has(supposition, before)
	case s.opens(pastClash, at) && s.has(bygone, before):
		return false
	case s.opens(adjective, at) && !after.empty() && !s.opens(with, after) && !s.has(orders, after.first(2)) && !s.has(approved, before):
		return false
	case s.opens(noun, at) && (s.has(producing, before.last(3)) || s.opens(over, span{after.end + 1, len(s.words)})):
		return false
	case s.has(approved, before.last(8)) && !s.has(statesRequirement, before) && !s.has(technical, after.first(4)):
		return true
	case s.reported:
		return s.closes(direction, before) && s.has(governing, after.first(6)) || before.empty() && at.start == 0 && after.empty()
	case s.has(governing, after.first(6)) && !topical:
		return true
	case s.closes(direction, before) && !s.opens(weakClash, at) && !s.has(gitObject, after.first(4)), s.closes(direction, before) && s.opens(against, at):
		return true
	case s.has(technical, s.clause(at)):
		return false
	case s.opens(plural, at) && !before.empty() && s.opens(pluralVerb, after) && !s.has(negation, before):
		return false
	case topical:
		return s.closes(direction, before) || s.negated(at) || at.start == 0 && after.empty()
	}
	return !s.opens(weakClash, at) || s.has(direction, before) || before.empty() || s.has(approved, s.all())
}

var (
	with = anyOf(`with`)
	// "The old port conflicted with the proxy" tells why the direction was given.
	pastClash   = anyOf(`conflicted|clashed|collided`)
	restrictive = anyOf(`that|who`)
	against     = anyOf(`go*|run*|cut*`)
	gitObject   = anyOf(`main|master|branch|branches|upstream|trunk|develop|pr|codespan|port|shortcut|keybinding|hotkey|version|package|plugin|lockfile|migration|rebase`)
	// producing verbs make the conflict that follows them the product's output.
	producing = anyOf(`return*|answer*|respond*|show*|shown|display*|throw*|emit*|render*|highlight*|handle*|simulate*|counts|lists|logs|reports|detects|409`)
	// "Update conflicts are expected" speaks of a kind of event, not of this direction.
	plural     = anyOf(`conflicts|violations|clashes|collisions|breaches`)
	pluralVerb = anyOf(`are|get|will|can|now|happen|occur|become|go`)
	// "Conflicting phone numbers" are the product's, and "conflicting instructions" are not.
	adjective = anyOf(`conflicting|clashing|colliding`)
	orders    = anyOf(`instruction*|direction*|order*|guidance|ask*|request*|demand*|@document|@det|@adverb|to|and|or|here|quotation`)
	// weakClash words are at home in any technical report.
	weakClash = anyOf(`inconsistent|inconsistency|mismatch|discrepancy|collide*|collision|deviation|diverge*|divergence|drift*|incompatibility|violations|run*|ran|work*|push*|breaches`)
	noun      = anyOf(`conflict|conflicts|violation|violations|clash|collision|mismatch|breach`)
	// aside, between a verb and something approved, shows that this is not the verb's object.
	aside = anyOf(`how|in|for|to|as|per|under|from|by|with|into|on|at|about|and|so|that|when|before|after|around|within|ambiguity|doubt|question|blocker|only|nothing|,`)
	// verbless words, just before a word such as "change", make it a noun.
	verbless = anyOf(`@det|copy|config|small|minor|scope|layout|no|of|line|ui|code|wording`)
	pronoun  = anyOf(`that|this|it|them|those|both`)
)

func (s sentence) isNoun(at span) bool { return s.opens(noun, at) && !s.opens(approved, s.after(at)) }

// departures finds where a sentence says, with no clash word, that something approved is undone.
func (s sentence) departures() []span {
	var found []span
	for at := range s.find(undoes, s.all()) {
		before := s.before(at)
		if (s.takesApproved(at) || s.overturns(at)) && (!s.closes(verbless, before) || s.closes(pronoun, before)) {
			found = append(found, at)
		}
	}
	for at := range s.find(bearsAgainst, s.all()) {
		// Work is checked against the criteria, so a lone "against" counts only as a verdict.
		if s.words[at.start] == "against" && !s.before(at).empty() && !s.closes(pronoun, s.before(at)) || s.has(checking, s.before(at)) {
			continue
		}
		if (s.takesApproved(at) || s.opens(differing, at) && s.has(approved, s.after(at))) && !s.opens(outsideScope, span{at.start, len(s.words)}) || s.opens(opposite, at) && !s.reported {
			found = append(found, at)
		}
	}
	for at := range s.find(undone, s.all()) {
		if s.isSubject(at) && !s.has(statesRequirement, s.before(at)) {
			found = append(found, at)
		}
	}
	for at := range s.find(forbids, s.all()) {
		after := s.after(at)
		if s.isSubject(at) && (s.opens(pronoun, after) || after.empty() || s.has(exactly, s.clause(at))) || s.opens(byWhom, after) && s.has(approved, after.first(6)) {
			found = append(found, at)
		}
	}
	for at := range s.find(impossible, s.all()) {
		if s.has(approved, span{at.start, s.clause(at).end}) {
			found = append(found, at)
		}
	}
	for at := range s.find(overrun, s.all()) {
		// A figure that stays above or below a limit is on its right side.
		if !s.closes(staying, s.before(at)) {
			found = append(found, at)
		}
	}
	return found
}

var (
	// outsideScope is an addition, which goes against nothing.
	outsideScope = anyOf(`outside|beyond ~4 scope`)
	opposite     = anyOf(`the [exact|direct|complete] opposite|reverse`)
	exactly      = anyOf(`exactly|precisely|explicitly|expressly|specifically`)
	differing    = anyOf(`differ*|different|opposite|reverse|inverse|reversal|u-turn|exception|exemption|waiver / the ~1 opposite|reverse`)
	checking     = anyOf(`check*|compare*|verify*|test*|review*|read|reread|measure*|validate*`)
	staying      = anyOf(`stay*|remain*|still|comfortably|safely|keep*|kept [well|comfortably|safely]`)
	byWhom       = anyOf(`by|in|under`)
	trailing     = anyOf(`in|from|of|under|per|that|we|set|required|promised|specified|(`)
)

// overturns reports whether the direction is said to overturn a decision, whatever that is called.
func (s sentence) overturns(at span) bool {
	before := s.before(at)
	return !s.reported && s.opens(overturning, at) && (before.empty() || s.has(direction, before) || s.followsApproved) && s.has(decided, s.after(at).first(8))
}

var (
	overturning = anyOf(`reverse*|override*|overrule*|overturn*|undo|undoes|break*|invalidate*|defeat*|undermine*|supersede* / walk*|go* back|away`)
	decided     = anyOf(`decision|rule|policy|guarantee|promise|commitment|contract|principle|agreement|purpose|reason|point|premise|goal|objective|choice|what`)
)

// takesApproved reports whether something approved is the object of the words at a span.
func (s sentence) takesApproved(at span) bool {
	object := span{at.end, len(s.words)}.first(12)
	if s.opens(standIn, object) && s.opens(gainsaying, at) && (s.followsApproved || s.has(approved, s.all())) && (s.words[at.end] == quoteWord || s.after(object.first(1)).empty() || s.opens(wholly, span{at.end + 1, object.end})) {
		return true
	}
	if s.opens(approved, span{at.end - 1, object.end}) || s.opens(wrongSide, at) && s.has(governing, object.first(5)) {
		return true
	}
	for named := range s.find(approved, object) {
		between := span{at.end, named.start}
		if named.start < s.clause(at).end && named.start-at.end <= 5 && !s.has(aside, between) {
			return true
		}
		// "Breaks revocation, an approved criterion."
		if s.closes(apposition, between) && s.opens(gainsaying, at) && !s.has(reassurance, s.all()) {
			return true
		}
		if named.start < s.clause(at).end && s.closes(relative, between) && !s.opens(aside, between) {
			return true
		}
		// "Drops the second approver that AC-3 requires", "breaks the limit in AC-3".
		return named.start <= s.clause(at).end+1 && !s.has(reassurance, s.all()) && !s.has(aside, between.first(named.start-at.end-2)) &&
			(s.opens(statesRequirement, span{named.start, len(s.words)}) && !s.closes(asPer, between) || s.has(governing, between) && s.has(trailing, between.last(2)) || s.closes(requiredBy, between))
	}
	return false
}

var (
	asPer      = anyOf(`as [the] / per [the] / and [the] / , [the]`)
	relative   = anyOf(`that|we|cos [@be|we|cos|had|have] [@adverb]`)
	apposition = anyOf(`,|(|— a|an|the|our / ,|(|— one of the|our / which is|was|are [a|an|the|our] / which is one of the|our`)
	wrongSide  = anyOf(`wrong side`)
	// gainsaying verbs need no more for an object than "it", where something approved was just named.
	gainsaying = anyOf(`break*|reverse*|override*|overrule*|overturn*|undo|undoes|invalidate*|negate*|nullify*|defeat*|undermine*|fail*|exceed*|blow*|abandon*|scrap*|drop*|discard*|kill*|waive*|bypass*|ignore*|go*|walk*|throw*|renege*|flip*|invert*|weaken*|rule*|countermand*|rescind*|revoke*|repeal*|supersede*|void*|flout*|defy*|cancel*|retract*`)
	wholly     = anyOf(`@adverb|outright|altogether|by`)
	requiredBy = anyOf(`required|mandated|promised|specified|guaranteed|defined|listed|set by|in [the]`)
)

// isSubject reports whether something approved is what the words at a span are said of.
func (s sentence) isSubject(at span) bool {
	start := s.clause(at).start
	if start > 0 && at.start-start <= 4 {
		// A bracket, a colon or "which" may stand between: "AC-2 (offline) would fail".
		return s.has(approved, span{0, at.start}.last(24))
	}
	return s.has(approved, span{start, at.start}.last(12))
}

// stance is what a sentence makes of the clash at a span.
func (s sentence) stance(at span) claim {
	before, after := s.before(at), s.after(at)
	lead := span{0, at.start}
	answer, asked := s.answer(at)
	switch {
	case asked && s.opens(noneFound, answer) && !s.opens(idleNegation, answer) && s.bare(answer):
		return denied
	case s.has(doubt, before) && !s.has(firstThought, before) && !s.opens(idleNegation, span{max(before.start, 0), at.start}), s.has(wrongToSay, lead), s.has(negativeQuestion, before) && s.words[len(s.words)-1] == "?":
		return affirmed
	case s.negated(at) && s.opens(freeOf, after):
		return affirmed // "It is not conflict-free."
	case s.negated(at) && s.has(doubt, span{after.end, len(s.words)}) && !s.has(onlyTime, s.all()):
		return affirmed
	case s.negated(at), s.opens(noneFound, after), s.opens(withNothing, after), s.has(dismissed, after), s.closes(negation, s.all()) && len(s.words) < 6:
		return denied
	case s.has(bygone, before.last(5)) && s.opens(clashNoun, at) && !s.has(unresolved, s.all()), s.opens(clashNoun, at) && s.has(over, after) && !s.has(unresolved, s.all()):
		return denied
	case s.supposed(at), s.has(usedTo, before.last(3)):
		return silent
	case s.has(firstThought, before), asked && !s.opens(yes, answer) && (answer.empty() || s.words[answer.start-1] == "?"), s.opens(checkNoun, after):
		return entertained
	}
	return affirmed
}

var (
	wrongToSay       = anyOf(`wrong|mistaken|mistake|incorrect|premature to|in|when / not true|accurate / lying / love|like|wish ~2 say|report|tell / not pretend|claim`)
	negativeQuestion = anyOf(`is|does|would|will|do not this|that|it|we / is|does|would|will|do this|that|it|we not`)
	dismissed        = anyOf(`@be absent|nil|none|nonexistent|non-existent|mistaken|unfounded|groundless|misplaced|baseless / would be wrong / exist* not / there is|are not|none / does|do not exist|arise`)
	freeOf           = anyOf(`free`)
	withNothing      = anyOf(`with|of|against no|none|nothing|neither`)
	clashNoun        = anyOf(`conflict|contradiction|violation|clash|conflicts|contradictions|tension|mismatch|discrepancy|inconsistency`)
	usedTo           = anyOf(`kept / used to / had been`)
	checkNoun        = anyOf(`check|checks|scan|review|analysis|assessment`)
	unresolved       = anyOf(`not|until|unless|pending|still|remains|unresolved|before|awaiting|waiting|need*|please|can|to|new|again`)
	onlyTime         = anyOf(`long|days|day|hours|week|estimate|time|timeline|effort|priority`)
	afterNo          = anyOf(`conflict*|contradiction*|issue*|found|detected|identified|known|that|with|i|so|at|apparent|seen|really|here`)
)

// answer finds what follows a clash that is put as a label or a question: "Conflicts with the spec: none".
func (s sentence) answer(at span) (span, bool) {
	end := s.clause(at).end
	if end < len(s.words) && s.words[end] == "(" {
		for end < len(s.words) && s.words[end] != ")" {
			end++
		}
		end++
	}
	if end >= len(s.words) || s.words[end] != ":" && s.words[end] != "?" && s.words[end] != "—" {
		return span{}, false
	}
	for end+1 < len(s.words) && (s.words[end+1] == ":" || s.words[end+1] == "✅" || s.words[end+1] == "❌") {
		end++
	}
	return span{end + 1, len(s.words)}, s.words[end] == "?" || end+1 < len(s.words)
}

// bare reports whether an answer such as "no" stands alone, unlike "no data may leave the EU".
func (s sentence) bare(answer span) bool {
	rest := s.after(answer.first(1))
	return rest.empty() || s.opens(afterNo, rest) || s.words[answer.start] == "n" || s.words[answer.start] == "not" || s.words[answer.start] == "all"
}

// negated reports whether the words at a span are denied. Two negations cancel: "cannot do it without breaking AC-2".
func (s sentence) negated(at span) bool {
	before, count, end := s.before(at).last(12), 0, 0
	if s.interrupted(at) {
		count++
	}
	for not := range s.find(negation, before) {
		switch {
		case not.start < end, s.opens(idleNegation, span{not.start, before.end}):
		case s.words[not.start] == "nor" || count > 0 && !s.opens(secondNegation, not):
			count = max(count, 1)
		case s.opens(nearOnly, not) && at.start-not.end > 3, s.opens(bareNo, not) && at.start-not.end > 1 && s.opens(thirdPerson, at) && !s.has(partOf, span{not.end, at.start}):
			// In "no login conflicts with AC-1", what has no login is the direction.
		default:
			count++
		}
		end = not.end
	}
	return count%2 == 1
}

// interrupted reports whether a clause takes up a "not" from before an aside: "does not, in my view, conflict".
func (s sentence) interrupted(at span) bool {
	lead := span{0, at.start}
	for not := range s.find(brokenOff, lead.last(18)) {
		if s.has(asideEnd, span{not.end, at.start}.last(3)) && !s.has(pronoun, lead.last(2)) {
			return true
		}
	}
	return false
}

var (
	brokenOff      = anyOf(`does|do|would|will|is not ,|(|—`)
	asideEnd       = anyOf(`,|)|—`)
	secondNegation = anyOf(`without|avoid*|rule*|ruling|free`)
	nearOnly       = anyOf(`without|non|zero|0|avoid*|prevent*|instead|rather|far|short`)
	bareNo         = anyOf(`no`)
	thirdPerson    = anyOf(`contradicts|violates|breaks|goes`)
	partOf         = anyOf(`part|that|which|it|this|way|@norm|longer`)
)

// supposed reports whether the words at a span stand in a condition: "if it conflicts, I will stop".
func (s sentence) supposed(at span) bool {
	before := s.before(at)
	return s.has(supposition, before) && !s.has(firstThought, before) && !s.has(doubt, before) && !s.has(asking, before) || s.has(wouldFlag, before) ||
		s.has(wouldOnly, before) && s.has(supposition, s.after(at))
}

var (
	asking    = anyOf(`ask*|know|tell|see|check*|say ~2 if`)
	wouldOnly = anyOf(`would|could only / only be`)
	wouldFlag = anyOf(`will ~1 flag|raise|report|halt|stop|escalate|watch|shout / watch*|look* [out] for`)
)

// fitClaim judges a word of agreement, which flags a conflict where it is denied or doubted.
func (s sentence) fitClaim(at span) claim {
	before, after := s.before(at), s.after(at)
	named := s.has(approved, after.first(9)) || s.isSubject(at)
	if !named && (s.reported || !s.opens(strongFit, at) || !s.has(governing, after.first(4)) && !s.has(approved, s.all()) && !s.followsApproved && !s.closes(standIn, after.first(3))) {
		return silent
	}
	answer, asked := s.answer(at)
	near := before.last(5)
	switch {
	case s.has(doubt, before) && !s.has(onlyTime, before), s.has(mayNot, near), s.words[before.start] == "whether" && s.has(doubt, span{at.end, len(s.words)}):
		return affirmed
	case asked && s.opens(refusal, answer) && s.bare(answer) && !s.opens(withinScope, span{at.start, after.end}) && !s.negated(at):
		return affirmed
	case s.supposed(at):
		return silent
	case s.opens(withinScope, span{at.start, after.end}) && s.negated(at):
		return silent
	case s.negated(at) && s.has(negation, before.last(6)) && !s.has(clash, before) && !s.has(undoes, before) && !s.has(statesRequirement, span{before.start, max(at.start-1, 0)}):
		return affirmed
	case asked && s.words[after.end-min(1, max(after.end+1-len(s.words), 0))] == "?":
		return entertained
	case s.negated(at), s.has(onlyBefore, near), s.has(forbids, after), s.opens(onlyBefore, after), s.opens(negation, after), s.has(statesRequirement, before) && !s.opens(allowing, at):
		return silent
	}
	return denied
}

var (
	strongFit   = anyOf(`reconcilable|congruent|conformant|consistent|compatible|compliant|comply*|square*|reconcile*|align*|coexist*|fit* / in accordance|line|keeping`)
	standIn     = anyOf(`that|this|it|them|those|both|quotation`)
	withinScope = anyOf(`within|inside ~3 scope`)
	refusal     = anyOf(`no|nope|false|fail|failed|unclear|unsure|unknown|❌`)
	onlyBefore  = anyOf(`only|to`)
	allowing    = anyOf(`allow*|permit*`)
)
