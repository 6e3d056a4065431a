package record

import (
	"cmp"
	"slices"
	"strings"
)

// maxJudgingSteps bounds the work of judging all the directions of one comment.
// A usual direction takes about three thousand.
const maxJudgingSteps = 1_200_000

// maxProseLines is the length past which a field is taken for a pasted log, of which only the lines that might matter are judged.
const maxProseLines = 100

// judge reads whether a direction calls for a halt, and on which words.
func (r *reader) judge(rec *Record, parts []part) {
	sentences := r.sentences(parts)
	declared := typeOf(rec.Fields[FieldType])
	conflict, reassured := conflictAmong(sentences)
	// Once a conflict is found, nothing that is left unjudged could be worse.
	settled := conflict != "" && r.judged < maxJudgingSteps
	pause := pauseAmong(sentences)
	withheld := pause != "" || slices.ContainsFunc(sentences, func(s sentence) bool {
		return !s.reported && s.has(withhold, s.all()) || s.field == FieldActionTaken && s.has(notDone, s.all()) && !s.goesOn(goingOn) && !s.goesOn(acting)
	})
	if conflict == "" && !reassured {
		conflict = difference(sentences, withheld, declared != "")
	}
	switch {
	case conflict != "":
		rec.Halt, rec.Because = HaltContradiction, excerpt(conflict)
	case declared == "contradiction":
		rec.Halt, rec.Because = HaltContradiction, excerpt("Type: "+rec.Fields[FieldType])
	case pause != "":
		rec.Halt, rec.Because = HaltReview, excerpt(pause)
	}
	rec.Acting = slices.ContainsFunc(sentences, func(s sentence) bool {
		return s.field == FieldActionTaken && (s.goesOn(acting) || !withheld && s.goesOn(goingOn))
	})
	rec.Clarifies = rec.Halt == HaltNone && (declared == "clarification" || declared == "" && slices.ContainsFunc(sentences, func(s sentence) bool { return s.goesOn(clarifying) }))
	if r.judged >= maxJudgingSteps && !settled {
		r.limit = "more prose in its directions than can be judged"
	}
}

var (
	clarifying = anyOf(`clarify*|clarification|ambiguity`)
	gitWork    = anyOf(`409|rebase*|cherry|backport* / merge* ~4 branch|branches|main|pr`)
	notDone    = anyOf(`not|unchanged`)
)

// flagged reports whether a short text claims a conflict.
func flagged(text string) bool {
	r := reader{judged: maxJudgingSteps - 3000}
	conflict, _ := conflictAmong(r.sentences([]part{{lines: []line{{text: text[:min(len(text), maxChoice)]}}}}))
	return conflict != ""
}

// typeOf is the choice that a Type field makes. A list of all the choices makes none.
func typeOf(value string) string {
	statement, _ := chosen(strings.ToLower(value))
	if listsChoices(value) {
		return ""
	}
	switch words := wordsOf(statement); {
	case len(words) == 0 || slices.ContainsFunc(words, negates) || words[0] == "non":
		return ""
	case strings.Contains(statement, "contradict") || strings.Contains(statement, "conflict"):
		return "contradiction"
	case strings.Contains(statement, "clarif"):
		return "clarification"
	case strings.Contains(statement, "scope"):
		return "scope update"
	}
	return ""
}

func listsChoices(value string) bool {
	return strings.Join(slices.DeleteFunc(wordsOf(value), func(word string) bool { return word == "or" }), " ") == "clarification scope update contradiction"
}

// sentences lists what the author of a direction says in it, leaving out code,
// quotations, empty check boxes and what a template put there.
func (r *reader) sentences(parts []part) []sentence {
	compileGrammar()
	var all []sentence
	for _, p := range parts {
		if p.field == FieldType && listsChoices(p.value()) || p.field != "" && len(p.lines) == 1 && isHint(p.lines[0].text) {
			continue
		}
		for _, paragraph := range paragraphsOf(p) {
			for _, text := range sentencesOf(paragraph) {
				if r.judged >= maxJudgingSteps {
					return all
				}
				words, quotations := tokens(text)
				r.judged += 3*len(words) + 40
				for piece := range slices.Chunk(words, maxWords) {
					s := sentence{text: text, words: piece, field: p.field, reported: p.field == FieldSummary || p.field == FieldTask, steps: &r.judged}
					if pasted := len(words) > maxWords || len(p.lines) > maxProseLines; !pasted || s.has(clash, s.all()) || s.has(approved, s.all()) || s.has(stop, s.all()) || s.has(waiting, s.all()) {
						all, r.judged = append(all, s), r.judged+200
					}
				}
				for _, quoted := range quotations {
					if words, _ := tokens(quoted); p.field == FieldSummary && len(words) > 4 {
						all = append(all, sentence{text: quoted, words: words, field: p.field, reported: true, steps: &r.judged})
					}
				}
			}
		}
	}
	return all
}

// isHint reports whether a value is a template's prompt. Brackets that were filled in are not.
func isHint(value string) bool {
	return isPlaceholder(value) && (strings.Contains(value, " or ") || containsFold(value, "what ") || containsFold(value, "if "))
}

// paragraphsOf joins the lines that were wrapped in mid-sentence, and each label to the line that answers it.
func paragraphsOf(p part) []string {
	lines := p.lines
	if p.whole() {
		lines = nil
		for text := range strings.Lines(p.lines[0].text) {
			text = strings.TrimSpace(text)
			lines = append(lines, line{level: plainLevel, text: unmarked(text), gap: text == "" || withoutBullet(text) != text})
		}
	}
	var paragraphs [][]string
	open := false
	for i, l := range lines {
		if alert, found := strings.CutPrefix(l.text, "[!"); l.form == quotation && found {
			// A GitHub alert is typed as a quotation, and is the author's own.
			_, alert, _ = strings.Cut(alert, "]")
			l = line{level: plainLevel, text: unmarked(strings.ReplaceAll(alert, "\n", " ")), gap: true}
		}
		if !l.own() || l.box == ' ' || l.text == "" {
			open = false
			continue
		}
		if l.level < plainLevel && l.value == "" && !strings.HasSuffix(l.text, ":") && i+1 < len(lines) && len(l.text) < maxLabel && !strings.ContainsAny(l.text, ".!") {
			l.text += ":"
		}
		if last := len(paragraphs) - 1; open && continues(paragraphs[last][len(paragraphs[last])-1], l) {
			paragraphs[last] = append(paragraphs[last], l.text)
		} else {
			paragraphs = append(paragraphs, []string{l.text})
		}
		open = true
	}
	texts := make([]string, len(paragraphs))
	for i, paragraph := range paragraphs {
		texts[i] = strings.Join(paragraph, " ")
	}
	return texts
}

// wrapWidth is the least length of a line that an editor wrapped.
const wrapWidth = 45

func continues(previous string, l line) bool {
	if strings.HasSuffix(previous, ":") {
		return !l.heading()
	}
	return !l.gap && !l.item && l.form == prose && !l.strong() && len(previous) >= wrapWidth && (l.label == "" || l.text[0] >= 'a')
}

// conflictAmong returns the sentence that claims a conflict, and whether any says that there is none.
func conflictAmong(sentences []sentence) (conflict string, reassured bool) {
	topical := slices.ContainsFunc(sentences, func(s sentence) bool {
		for at := range s.find(clash, s.all()) {
			if s.reported && !s.aboutApproved(at, false) {
				return true
			}
		}
		return s.reported && s.has(gitWork, s.all())
	})
	conflictDenied := false
	for i, s := range sentences {
		s.followsApproved = i > 0 && sentences[i-1].field == s.field && sentences[i-1].has(approved, sentences[i-1].all())
		claim, endsDenied := conflictIn(s, topical)
		switch {
		case claim == affirmed, s.doubtsApproved(), (conflictDenied || claim == denied) && s.exceptsOne():
			return s.text, false
		case claim == entertained && !endsDenied && !s.closesWith(reassurance):
			conflict = s.text
		case endsDenied, claim == entertained:
			conflictDenied = conflictDenied || s.has(clash, s.all())
			conflict, reassured = "", reassured || !s.reported && !s.turns()
		case s.turns() && conflict == "":
			reassured = false
		case conflict != "" && (s.opens(noneFound, s.all()) || s.has(foundNone, s.all()) || s.field != FieldActionTaken && s.has(reassurance, s.all()) || s.opens(affirmative, s.all()) && !flaggedByName(conflict)):
			conflict, reassured = "", true
		}
	}
	return conflict, reassured
}

var affirmative = anyOf(`yes`)

func flaggedByName(text string) bool {
	return containsFold(text, "conflict") || containsFold(text, "contradict") || containsFold(text, "violat") || containsFold(text, "break")
}

// turns reports whether a sentence takes back what was said before it with what was approved: "But AC-2 says…".
func (s sentence) turns() bool {
	for at := range s.find(turning, s.all()) {
		if rest := (span{at.end, len(s.words)}); s.has(statesRequirement, rest) && !s.has(reassurance, rest) && !s.has(fit, rest) && !s.has(clash, rest) {
			return !s.reported
		}
	}
	return false
}

var turning = anyOf(`but|however|though|although|except|problem|catch|trouble|snag`)

// affirms reports whether one of the phrases stands in the sentence undenied.
func (s sentence) affirms(p *phrases) bool {
	for at := range s.find(p, s.all()) {
		if !s.negated(at) && (at.end-at.start < 3 || s.words[at.end-2] != "not") {
			return true
		}
	}
	return false
}

// exceptsOne reports whether a sentence excepts something from a denied conflict: "The third one does."
func (s sentence) exceptsOne() bool {
	for at := range s.find(ellipsis, s.all()) {
		if s.after(at).empty() && !s.negated(at) && !s.supposed(at) && s.field != FieldActionTaken && !s.has(approved, s.before(at)) {
			return true
		}
	}
	return s.has(clash, s.all()) && s.has(exception, s.all())
}

var (
	ellipsis  = anyOf(`there is [one] / does / might / but it is`)
	exception = anyOf(`except|apart|other|aside|save|besides [for|from|than|with] ~1 reqid|criterion|requirement`)
)

// closesWith reports whether one of the phrases stands after the sentence's first clause.
func (s sentence) closesWith(p *phrases) bool {
	return s.has(p, span{s.clause(span{}).end, len(s.words)})
}

// doubtsApproved reports whether the builder wonders how the direction stands to something approved.
func (s sentence) doubtsApproved() bool {
	for at := range s.find(doubt, s.all()) {
		after := s.after(at)
		asks := s.has(whether, span{at.end - 1, after.end}.first(3))
		if s.words[0] == "whether" {
			// The question may come first: "Whether AC-2 allows it, I can't say."
			after, asks = span{0, at.start}, true
		}
		if !s.reported && asks && s.has(approved, after) && !s.has(onlyTime, after) && !s.has(addition, after) && !s.negated(at) && !s.has(firstThought, s.clause(at)) && !s.has(pastTense, s.before(at)) {
			return true
		}
	}
	return false
}

var (
	addition    = anyOf(`add*|new|own|separate|extra|belong*`)
	requirement = anyOf(`@norm|@agreed / signed off`)
	// extension speaks of what was approved only to say that the direction adds to it.
	extension = anyOf(`add*|addition|new|extra|more|beyond|outside|extend*|expand*|bigger|larger|grow*|separate|own|estimate / not ~2 in|covered|part / no|none|nothing`)
	pastTense = anyOf(`was|were|had`)
)

// difference finds a conflict that is only described: the builder says what was
// approved, sets it against the direction or holds back, and nowhere says that the two agree.
func difference(sentences []sentence, withheld, mildType bool) string {
	var stated, named string
	var contrasted, reassured, loose bool
	for _, s := range sentences {
		assessing := !s.reported && s.field != FieldType && s.field != FieldActionTaken
		reassured = (reassured || assessing && s.reassures()) && !s.turns()
		if assessing && named == "" && s.has(requirement, s.all()) && !s.has(extension, s.all()) {
			named = s.text
		}
		for at := range s.find(statesRequirement, s.all()) {
			if stated == "" && !s.closes(negation, s.before(at)) && !s.has(asPer, span{max(at.start-2, 0), at.start}) && !s.has(addition, s.before(at)) && (!s.reported || s.has(contrast, s.all())) && s.field != FieldActionTaken {
				stated, loose = s.text, s.has(loosely, span{at.start, len(s.words)}.first(6)) || containsFold(s.text, "at least")
			}
		}
		if s.has(approved, s.all()) && s.affirms(forbids) && stated == "" && !s.reported {
			stated = s.text
		}
		contrasted = contrasted || s.field != FieldActionTaken && (!s.reported || stated != "") && s.has(contrast, s.all())
	}
	switch {
	case reassured:
		return ""
	case withheld:
		return cmp.Or(stated, named)
	case contrasted || !mildType && !loose:
		return stated
	}
	return ""
}

// reassures reports whether a sentence says that all is well. In "the spec says a teacher confirms", the spec is speaking.
func (s sentence) reassures() bool {
	for at := range s.find(reassurance, s.all()) {
		denied := s.negated(at) || at.end-at.start >= 3 && s.words[at.end-2] == "not" && !s.opens(untouched, span{at.end - 1, at.end})
		if !denied && (!s.opens(mereVerb, at) || !s.has(statesRequirement, s.before(at))) {
			return !s.affirms(forbids)
		}
	}
	return false
}

var (
	untouched = anyOf(`affected|touched|changed|impacted|altered`)
	mereVerb  = anyOf(`confirms|echoes|mirrors|implements|repeats|settles|answers|supplies|provides|narrows|interprets`)
)

// escalation, as the only action taken, hands the task over.
var escalation = anyOf(`escalate* / ask*|request* ~3 ruling|decision / cos to|please ~1 rule|decide|arbitrate|adjudicate|choose`)

// pauseAmong returns the sentence which says that the builder has stopped to wait.
func pauseAmong(sentences []sentence) string {
	var stop, wait string
	working := false
	acted := slices.ContainsFunc(sentences, func(s sentence) bool { return s.field == FieldActionTaken && s.goesOn(acting) })
	for _, s := range sentences {
		goesOn := !s.reported && s.goesOn(goingOn) && (s.field != FieldImpact || s.has(ownSelf, s.all()))
		switch standing := standingIn(s); {
		case standing == stoppedFor:
			return s.text
		case standing == stopped && !goesOn:
			stop = s.text
		case standing == waits, s.field == FieldActionTaken && s.affirms(escalation) && !acted:
			wait = s.text
		case goesOn && wait == "":
			stop = ""
		}
		working = working || goesOn
	}
	if stop == "" && !working {
		return wait
	}
	return stop
}
