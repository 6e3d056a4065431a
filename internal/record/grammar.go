package record

// classes are the kinds of word that the phrases of this file are made of.
var classes = map[string]string{
	// What a team approves, and the words that say it was approved.
	"norm": `reqid ac acs criterion criteria requirement requirements req reqs spec specs specification specifications adr adrs prd
		constraint constraints charter non-negotiable non-negotiables non-goal non-goals invariant invariants dod sow`,
	"agreed":   `approved agreed signed-off accepted ratified locked-in sanctioned mandated specced stipulated`,
	"document": `brief definition plan design scope ticket issue task contract policy rule rules decision baseline sla slo wireframes mockups guideline guidelines standard guarantee commitment promise clause agreement mandate doc`,
	"limit":    `cap limit budget ceiling maximum minimum max threshold deadline target window floor`,
	"decider":  `cos chief founder lead ruling resolution decision sign-off signoff approval re-approval re-approved reapproval go-ahead guidance confirmation verdict clearance`,
	"work": `work working task tasks ticket issue implementation execution development dev everything all things progress effort coding building
		this it myself lane story branch pr further activity tools`,
	"be":     `is are was were be been being am remains remain stays stay seems seem looks look feels feel appears appear`,
	"det":    `the a an our my its their this that these those any some every each both all one two three several`,
	"modal":  `will would could can may might must should`,
	"adverb": `literally explicitly expressly specifically plainly flatly also directly really actually now then just still already currently simply clearly basically effectively fully completely entirely quite even therefore yet exactly easily longer`,
	"clashing": `conflict* contradict* contradiction contradictions contradictory violate* violation violations clash* breach* contravene* infringe*
		incompatible incompatibility inconsistent inconsistency irreconcilable collide* collision mismatch discrepancy deviate* deviation diverge* divergence
		noncompliant non-compliant non-compliance confict* conflct* contradits`,
	"saying": `says say said states state stated reads specifies specify specified requires require required mandates mandate mandated demands demand
		stipulates stipulate caps cap capped fixes fixed pins pinned limits limit limited restricts restricted promises promised guarantees guaranteed
		commits committed insists expects asks asked calls called sets set locks locked lists listed names named chose picked keeps makes puts wants needs has had
		guarantee promise expect ask call list insist commit restrict assume describe define target prescribe dictate assumes defines defined describes targets spells prescribes dictates settled settles`,
}

// What was approved.
var (
	approved = anyOf(`@norm / @agreed / signed off / sign-off|signoff / task|issue definition|description|body|text / definition of done|task
		original|current|frozen|written|existing|stated @document / the|our|this|that|my brief|ticket|charter|contract|sla|slo|baseline
		what ~4 asks|asked|says|said|specifies|requires|calls|promised|decided|settled|committed / we|cos ~1 decided|promised|committed|settled|chose
		quotation rule|clause|line|guarantee|promise|decision / as written|specified|defined|scoped / non goal|goals
		the|our definition|description / required|mandated|promised|specified|stated|set|fixed|demanded|forbidden|prohibited|excluded|listed|written|given by|in ~1 task|issue|plan|design|scope
		condition|conditions|terms|basis of|for approval / @limit|terms|line|wording|figure|condition in|of the|this task|issue|plan
		the task|issue tells|told / task|ticket|issue was|is scoped / written|wrote in|into the task|issue|ticket / objective|goal|purpose|point|premise|aim of ~1 task|ticket|issue / stated|task|ticket objective|goal|purpose / according to the task|ticket|issue|plan / clause|section 0n / per the task|ticket|issue|brief|plan|design / out-of-scope list|section|item
		the|this issue|task|plan|design @saying / the|this issue|task|ticket|brief i|we|as|that|you ~3 says|said|states|specifies|requires|asks / ticket|brief|issue [@adverb] says|said|states|asks|wants / decision|rule|clause|guarantee|promise|commitment ~2 in|on|from ~1 task|issue|ticket|brief|plan / the ~4 clause
		decided|recorded|settled|agreed|promised in|at|on|during|last / design doc|document|decision / decision record|log`)
	// governing things are not always approved, but a direction that clashes with one is flagged all the same.
	governing = anyOf(`@document|@limit`)

	statesRequirement = anyOf(`@norm ~4 @saying / @agreed ~4 @saying / @norm [0n] , which|where ~1 @saying / @agreed ~4 is|was|are|were
		task|ticket|issue was|is scoped|defined|written|limited / one of the @norm / the ticket|task|issue|brief is 0n / the|this issue|task|ticket|brief i|we|as|that|you ~3 says|said|states|specifies|requires|asks / ticket|brief|issue|task|plan|design [@adverb] says|said|states|specifies / the|this|our|original brief|ticket|issue|task|plan|design|definition|contract|charter|scope [@adverb|explicitly|specifically] @saying
		we|cos|you ~2 approved|agreed|specced|decided|promised|committed|settled / we|cos ~2 signed off / what ~3 approved|agreed|signed
		the description|definition @saying / condition|conditions of|for approval / required|mandated|promised|demanded by|in ~2 task|issue|ticket|@norm / per the task|ticket|issue|brief / objective|goal|purpose|point|premise of ~1 task|ticket|issue / is|are [an|a] [@agreed|acceptance|hard] criterion|criteria|requirement|constraint|non-negotiable / per|under ~2 @norm / according to ~3 @norm|@agreed / @norm [0n] is|was ~1 quotation|explicit|clear|that|for|0n|about / @norm [0n] :|( quotation
		@agreed|@norm [@norm|@document] : / was|were|is [@adverb|explicitly|originally] approved|agreed|specced|scoped|signed as|for|with|at|on|off
		@norm ~3 only allows|permits / @norm ~3 allows|permits ~5 only / @norm ~3 allows|permits at most / @norm ~6 must|never`)
	forbids = anyOf(`forbid*|forbade|forbidden|prohibit*|ban*|bars|barred|disallow*|preclude*|outlaw*|excludes|excluded / rule|rules|ruled ~1 out
		explicitly|expressly|specifically ~2 out|rejected|rejects|exclude* / rejected|rejects / tell*|told|say*|said ~1 not|never / say*|said ~2 must|may|shall|can not|never`)
)

// Saying that two things cannot stand together.
var (
	clash = anyOf(`@clashing / at odds|variance / in tension|opposition / tension with|between / contrary to / counter to / mutually exclusive
		go*|went|gone|run*|ran|cut*|work*|push*|is|be|are|up|rub* [@adverb|straight|right|squarely|flat|dead] against / cut* [@adverb|right] across / sit* badly|uneasily|awkwardly|poorly with / step*|tread* on ~4 @norm / fly*|flew in the face / afoul|foul of
		depart*|departure|stray*|drift* [away] from / out of line|step|compliance|spec|keeping / direct opposition / out of bounds / off limits / repugnant|antithetical|inimical to / run*|is|be [@adverb] opposite|contrary / cross* @det [red|hard] line / butt* heads / at cross purposes`)
	// bearsAgainst needs something approved on its other side.
	bearsAgainst = anyOf(`opposite|reverse|inverse|reversal|u-turn|about-face of|on|to / the [exact|direct|complete] opposite|reverse
		differ*|different|difference from|than|to / instead of / rather than / despite / in spite of / in place of / not what|how / not [the] same as / not the @document / wrong side of / not delivering|doing|building|shipping|keeping / unlike / versus
		outside [of] / beyond what / short of / other way / regardless of / even though / against the|our|reqid|what|@agreed / opposed to
		exception|exemption|waiver|amendment|carve-out to|from|of|on / need*|require*|mean*|force* ~2 amending|reopening|revising|revisiting|striking / turn* ~4 on its head`)
	// undoes takes something approved as its object.
	undoes = anyOf(`break*|broke|broken|override*|overrode|overridden|overrule*|overturn*|reverse*|undo|undoes|undoing|undid|undone|supersede*|invalidate*|negate*|nullify*|void*
		defeat*|undermine*|undercut*|weaken*|relax*|loosen*|waive*|bypass*|circumvent*|sidestep*|ignore*|disregard*|abandon*|scrap*|drop*|discard*|remove*|eliminate*|kill*|gut*|ditch*
		replace*|rewrite*|rewrote|flip*|invert*|revoke*|rescind*|cancel*|retract*|exceed*|blow*|blew|bust*|overshoot*|fail*|miss*|skip*|sacrifice*|compromise*|jeopardise*|jeopardize*|oppose*|nuke*|wreck*|sink*|torpedo*|shred*|flout*|defy*|disobey*|thwart*|frustrate*|offend*|subvert*|erode*|dilute*|forfeit*|forgo*|repeal*|countermand*|withdraw*|displace*|overstep*|transgress*|threaten*|trample*|change*|alter*|contest*|lose*
		walk*|roll*|go*|went back [on] / throw*|threw|rip*|take*|strike*|wipe*|rule* out|away / blow*|blew|push* [well|way] past|through|over / go*|went [well|way] past / goes|going|go [well|way] over / do*|does away with / give*|gave up [on] / set* aside / renege*|backtrack* on / water* down / back* out of / fall*|fell short|outside [of] / disagree*|argue*|fight* with / rip*|tear*|tore up / retreat* from / walk*|move*|back* away from`)
	undone = anyOf(`@be|get*|got|become* [@adverb] broken|overridden|overruled|overturned|reversed|undone|superseded|invalidated|negated|void|voided|defeated|waived|bypassed|dropped|removed|abandoned|scrapped|exceeded|missed|unmet|impossible|unachievable|unreachable|unmeetable|untestable|unsatisfiable|false|moot|obsolete|dead|wrong|gone|toast|lost|untrue
		@modal [@adverb] fail|break / fails|breaks / go*|went away / out the window / go*|turn* red / is|are [@adverb] another|different matter|story / is|are a different matter|story|problem / is|are the problem|sticking|catch|trouble / leave*|has|have no room|space|scope / at risk / unmet|unsatisfied|unfulfilled|unachievable|unmeetable|unsatisfiable / ❌ / disagree|differ|diverge
		have|has|need* to be [@adverb] rewritten|changed|dropped|amended|removed|relaxed|waived|revised|struck|reopened / have|has|need* to change|go|give / need* rewriting|amending|changing|relaxing`)
	impossible = anyOf(`make*|made|render*|leave* ~5 impossible|unachievable|unreachable|unmeetable|unsatisfiable|false|moot|obsolete|unmet|untrue|wrong|fail
		no way|version|option ~5 keep*|meet*|satisfy*|honour*|honor*|leave* / impossible|unable|way to ~1 meet|satisfy|honour|honor|keep|pass|hit|comply|deliver|reconcile|square|fulfil|fulfill / put* ~2 over|above|past|outside|below|under ~4 @limit`)
	exclusive = anyOf(`not|never ~2 do|have|satisfy|meet|honour|honor|follow|keep|build|deliver|ship|obey|implement both / not both ~1 true|hold|satisfied|met|stand|right|happen|apply|exist|ship|be
		both ~4 can|could not / one or the other / direction|founder|instruction|she|he [now] says|said|wants|asks [for] otherwise|differently / a|clear|hard|flat|firm|definite|straight no|no-go under|by|per / one of the|them|these|those [two] is|must|has [to] [be] wrong|stale|mistaken|outdated|obsolete / one of ~3 has|have|must|needs [to] give|go|change|yield / something has|must [to] give / only one of ~3 can|will
		not|no|impossible ~4 satisfy|meet|do|have|honour|honor|keep|follow ~8 together|simultaneously|once / not ~3 satisfy|meet|do|honour|honor|keep|follow ~8 same time
		not ~4 how ~2 both / how ~2 both can|could / not ~2 both can|could / pull* ~2 opposite|different / not permissible|allowable / not ~1 allowed|permitted|possible as ~1 stands|written|approved / set*|put* ~3 condition|requirement|criterion|constraint aside / pick|choose one|between / either ~7 has|must|needs [to] change|go|give|yield|bend / no way ~4 both / impossible ~3 both / not coexist|co-exist / two|these|they|those ~1 disagree / opposite|different directions / say* opposite|different things
		which [one|of] ~3 wins|prevails|stands|governs|applies / which ~3 take* precedence|priority / which ~2 to follow / requirement|requirements audit`)

	fit = anyOf(`reconcilable|congruent|consonant|coherent|conformant|faithful|consistent|compatible|compliant|comply*|conform*|align*|square*|reconcile*|match*|fit*|agree*|jibe*|jive*|gel*|mesh*|tally*|coexist*
		meet*|met|satisfy*|honour*|honor*|respect*|fulfil*|hold*|pass*|achievable|survive*|true|allow*|permit*|permissible / line* up / in line|keeping|step|accordance|accord|agreement|harmony|compliance / adhere*|abide*|obey* / live* with|alongside / within|inside / sit* ~1 with
		ok|okay|fine|acceptable with|under / count* as / hit / stay* under|below`)
	// overrun says that an approved figure is passed.
	overrun = anyOf(`over|above|past|beyond|below|exceed*|double|twice|triple|than @det ~1 @agreed ~4 @limit|0n / over|above|past|beyond|below|exceed*|than ~4 @limit in|of|from|set ~2 @norm
		over|above|past|below|than [the] reqid / more|less|longer|higher|lower|fewer|larger|bigger|slower|shorter|later than ~4 required|specified|promised|allows|permits|allowed|requires|approved|agreed`)
)

// The words around a clash that take it back, or make it someone else's.
var (
	negation = anyOf(`not|no|never|nothing|none|neither|nor|without|zero|0|non|nowhere|nobody|hardly|unlikely / free of|from / rule*|ruling out / avoid*|prevent*|avert* / rather than / instead of / far from / short of / stretch|exaggeration|overstatement|overblown to
		hard|difficult|impossible|struggle*|unable|fail*|cease* to / stop* being|meeting|satisfying|holding|complying|matching`)
	// idleNegation looks like a negation and denies nothing.
	idleNegation = anyOf(`not only|just|merely|simply / no doubt|question / without doubt|question / not deny|ignore|hide|help|escape / no way around|round / not to mention`)
	doubt        = anyOf(`unsure|uncertain|unclear|ambiguous|debatable|doubtful|doubt|doubts|questionable|borderline|arguable|torn|unconvinced|worried|worry|worries|concerned|wonder|wondering|suspect
		not|never [@adverb|totally|0n|at] [all] sure|certain|confident|clear|convinced|positive|obvious|know / no idea|guarantee / hard|difficult|impossible|unable to say|tell|know|judge|confirm|determine|verify|see
		can|could not [@adverb|honestly|confidently] tell|say|confirm|determine|judge|guarantee|promise|verify|decide|exclude|swear|work|figure / can|could|have not [@adverb] rule*|ruled ~1 out
		not see how / depend* [on] how|whether|what / open question / not ~1 checked|verified|confirmed / on the fence / grey|gray area / may or may not / judgement|judgment call / anyone guess
		confirm|check|decide|rule|determine|advise|clarify|verify ~2 whether|if`)
	mayNot      = anyOf(`may|might not / probably|possibly|perhaps|maybe ~2 not|no`)
	whether     = anyOf(`whether|if|how|that`)
	supposition = anyOf(`if|unless|when|whenever|once / in case / in the event / had it|this|there|that / should it|this|there|any|a|anything|i|we|one|that / would|could have / were it|this|there`)
	// firstThought is a thought or a search, which a later word may settle.
	firstThought = anyOf(`wondered|worried|thought|feared|suspected|assumed|seemed|looked|sounded|appeared|checked|rechecked|verified|reviewed|scanned|searched|assessed|evaluated|examined|analysed|analyzed|audited|inspected|screened|vetted|compared|asked|considered|initially|originally
		looking|searching|checking|scanning|hunting for / went|go|gone through|over / did [@adverb] check|verify|wonder|worry|consider|look|think / at first / first glance|read|look|sight / looks|sounds|seems like / may|might look|seem|sound|appear / on the surface / double checked / on its face`)
	bygone = anyOf(`earlier|previous|prior|former|old|yesterday|last|previously|resolve|resolves|resolved|settles|settled|removes|removed|clears|cleared|ends|ended|eliminates|withdrew|withdrawn|withdraws|dissolves|closes|lifts|fixes`)
	over   = anyOf(`@be|has|have [been|now] [@adverb] resolved|settled|gone|over|cleared|closed|withdrawn|lifted|moot|fixed|solved / resolved|solved|settled|disappears / go*|went away / no longer / ruled out`)
	// noneFound follows the noun that it denies: "conflicts: none", "contradicts nothing".
	noneFound = anyOf(`none|nothing|nil|zero|0|nope|negative|false|free|neither / no / n a / not found|detected|identified|applicable|present|expected|at / all clear / clear|clean|passed`)
	foundNone = anyOf(`found|find|see|saw|spotted|are|were|is|was|got none|nothing / none [were|was] found|seen|identified|detected / not find|see|spot any|one / there is|are|was|were not / it|this|they does|do|is|are|did|would|will not / came up empty|clean`)
	yes       = anyOf(`yes|true|possibly|maybe|likely|probably|unsure|unknown|unclear|possible|potential|0n`)

	technical = anyOf(`merge|merges|merging|git|rebase|rebasing|rebased|cherry|lockfile|main|master|branch|branches|upstream|trunk|develop|409|http|sql|upsert|sync|port|ports|dependency|dependencies|peer|package|packages|version|versions
		naming|name|names|namespace|key|keys|keybinding|shortcut|shortcuts|hotkey|hash|slug|css|class|index|schedule|scheduling|calendar|booking|bookings|appointment|appointments|meeting|meetings|slot|slots|shift|shifts
		edit|edits|write|writes|file|files|lint|linter|eslint|a11y|axe|csp|unique|uniqueness|foreign|data|type|plugin|library|libraries|ip|subnet|cidr|colour|color|codespan|migration|lock|route|armed|physics|user|users`)
	// compound follows a clash word that only names a feature: "conflict resolution".
	compound = anyOf(`finder|search|feature|engine|scanner|highlighting|filter|widget|panel|tab|button|endpoint|service|module|resolution|resolver|dialog|dialogue|modal|marker|markers|detection|detector|detect|handling|handler|error|errors|response|status|code|prompt|banner|screen|view|ui|message|copy|warning|warnings|checker|rate|count|report|reports|log|logs|alert|alerts|notification|notifications|class|classes|label|labels|policy|strategy|path|case|cases|test|tests|page|icon|badge|state|list|table|queue|zone|zones|scene|email|notice|form|rules|logic|mesh|layer|toast|indicator
		of interest / do nothing|update / each other / one another`)
	direction = anyOf(`this|that|it|which|direction|instruction|request|change|ask|directive|founder|doing|so`)
)

// Saying that all is well.
var (
	reassurance = anyOf(`clarify*|clarification|refine*|refinement|additive|unaffected|independent|unrelated|orthogonal|irrelevant|harmless|complement*|supplement*|elaborate*|cosmetic|reaffirm*|reinforce*|strengthen*|tighten*|stricter|silent|unspecified|undefined|ambiguity|vague
		left|leave* ~5 open|unspecified|undefined|blank|us|me|implementer|builder / fill* ~2 gap|blank|detail|in / say*|said nothing / remain*|stay*|is|are [@adverb] as @agreed|specified|planned / @be not [@adverb] affected|touched|changed|impacted|altered / @be left|kept [@adverb] as|alone|untouched|unchanged|intact / does|do|will|would not ~2 anything|any ~2 @agreed|@norm / it|this|that|so is [@adverb] allowed|permitted / a minimum|starting set|list|point / say*|said|state*|require* only|just|merely that / continue* to [be] hold|met|meet|pass|apply|satisfy|satisfied|stand / nothing|none in|of ~3 @saying|forbid*|prevent*|prohibit*|rule*|stop*|cover*|mention* / not [@adverb] say|specify|mention|define|cover|state|name|prescribe|dictate|pin|fix|constrain|restrict|care|touch|affect
		without giving|saying|specifying|naming|stating|defining|fixing|setting|changing|touching|affecting|altering / gave|gives|give|names|named no / that|this|which [now] means / this|it says|tells|specifies ~1 where|which|how|what|when|who / to pick|choose|select / is|are [all] fine|ok|okay|acceptable|enough / this|that [@adverb] is that|it|one|how / this|that is the default|number|value|figure|one|detail|answer / no opinion|preference|view|position|stance / now we|i know|have|has / we|i now have|know / gives it / here it is / know which|what|how / this|it [@adverb] adds|extends / how ~2 meet / no particular|specific|stated / any ~2 will|would do / up to us|me / discretion|latitude / room for|to
		never said|says|specified|specifies|mentions|mentioned|named / only ask*|require*|say*|said|need*|specify*|cover*|mention*|want* / just ask*|require*|say*|said / still [@be] hold*|met|meets|stand*|pass*|apply*|satisfy*|true|within|under|inside|work*|get*|do*|does|there|fit*
		we|all are|is fine|good|ok|okay / all good / no problem|issue|issues / as permitted|allowed|acceptable / @norm|@document|@agreed ~4 unchanged|untouched|intact|stand|stands|stay|stays|remain|remains|same|preserved|kept|amended|updated|revised / no change|changes|impact|effect to|on|in ~3 @norm|@agreed|@document / nothing ~2 @agreed|@norm / none on|to
		already ~1 @norm|@saying|in|covered|planned|approved|allowed|allows|part|does|required|requires / in scope / one of ~3 options|choices|listed|allowed|permitted|candidates|two|three / pick*|choose*|select* one|among|between|from / well under|below|above / as ~3 @norm ~1 @saying / exactly what / is what ~3 @norm
		confirms|restate*|reiterate*|echoes|mirrors|implements|repeats|settles|answers|supplies|provides|narrows|interprets / pin* down / on top of / in addition to / as well as / alongside / same thing|as / gives|sets|defines|puts ~2 number|value|figure|design|meaning / now know|have `)
	contrast = anyOf(`but|whereas|however|instead|yet|versus|opposite|rather|while|though|although|longer|would|never|only|must / now wants|asks|says|we|it / does|is|will|can not`)
	// loosely is how people cite a requirement that the direction fills in.
	loosely = anyOf(`ask*|call* for / list*|describe*|want*|mention* / @limit is`)
)

// Stopping and waiting.
var (
	stop = anyOf(`halt*|pause*|stop*|suspend*|park*|freeze*|froze|frozen|shelve*|defer*|postpone*|cease*|idle|idling|stalled|blocked|standstill / on hold|ice|pause|standby / hold*|held [off|back|position|fire|still|pattern] / stand*|stood by|down
		sit*|sat|hang* tight|on|fire / down* tools / tools|pens|pen|pencils|pencil|keyboard down / put* down ~1 pen|tools / hands off / step* back|away / stand*|stood ~2 down / take* a break / set*|put* ~2 aside|down / back burner / is|are|been stayed|adjourned / in abeyance`)
	refrain = anyOf(`not|never [be] [@adverb|going] [to] proceed*|continue*|start*|begin*|begun|resume*|touch*|move*|go*|do*|work*|build*|implement*|act*|write*|push*|merge*|pick*|commit*|take*|make*|change*|carry*|ship*|progress*
		no action|steps|work / no further|more|new work|changes|commits|action|code|progress|steps / nothing moves|moving|happens|happening / nothing [more|further|else] ~4 until|before|without / no work|commits|changes|code ~3 until`)
	until   = anyOf(`until|pending|before|unless|without|awaiting`)
	waiting = anyOf(`wait*|await* / pending ~2 @decider|review / need*|require* ~2 @decider ~3 to proceed|continue|go|resume|start|move / need*|want* ~2 cos ~3 to|before|first / need* ~3 ruling|decision|go-ahead|sign-off / until ~3 hear*|@decider / check*|confirm*|ask*|clear*|run* ~3 cos first|before / need* ~5 @decider ~6 before / before i|we [can] continue|proceed|go|resume|start|carry|touch|do|move|build / hear* from ~1 cos ~1 before|first / before continuing|proceeding|going|resuming|starting|doing
		resume|continue|proceed|restart|pick|start|carry ~4 once|when|after|as ~3 @decider|you / ball ~5 court / while|after|once ~1 cos ~1 decides|rules|reviews|review|confirms|weighs|looks|considers / over to ~1 cos`)
	decider = anyOf(`@decider|review|reviewed|reviews|answer|reply|instructions|direction|you|input|word|someone|ok|okay|clarification|steer|call|ack|feedback|somebody|told|decided|confirmed|approved|resolved|settled / go ahead / green light / sign* off / hear* back|from`)
	// ownWork is all that may follow a stop that is the builder's own.
	ownWork  = anyOf(`@work / anyway|regardless|though|today|tonight|already|accordingly|altogether|fully|indefinitely|temporarily|promptly|early|just|short|here|now|until|pending|awaiting|for|at|while|and|on|before|as|to|per|after|there|immediately|again|completely|entirely|where|mid|in|right|by`)
	ownSelf  = anyOf(`i|we|@work`)
	goingOn  = anyOf(`continue*|proceed*|resume*|restart*|unpause*|unblocked|unblocks|lifted|meanwhile|meantime / carry*|move*|press*|crack*|push*|roll*|plough* on|ahead / keep*|kept going|working|building|moving / am|is|are|now|went|got back on|to|at / back to work / going ahead / still working|building / pick* ~2 up / under way / underway / in progress`)
	briefly  = anyOf(`briefly|momentarily|temporarily / for [a|about] 0n|few|ten|five|two|an|moment|minute|second`)
	withhold = anyOf(`refuse*|decline*|escalate*|flag*|raise*|revert* / not [been|@adverb] implemented|applied|started|changed|built|done|touched|merged|made|implement|apply|touch|start|change|build|acted / nothing ~2 changed|built|done|implemented|deployed|merged
		left|leave*|kept|keep* ~4 alone|untouched|is|was|place|in|disabled|unmerged|now / to|as|in [a] draft / cos to|please ~1 rule|decide|arbitrate|resolve|advise|adjudicate|choose / postponed|deferred|unimplemented|disabled|sought|referred|escalation / while i ask|check|wait / rolled|backed back|out / not doing|building|shipping / none|nothing yet / no [code] changes / untouched / asked|asking|ask|pinged|need*|over|request* ~2 cos|ruling|decision`)
	acting = anyOf(`implement*|done|added|adding|applied|applying|updated|updating|changed|changing|started|starting|building|built|merged|shipped|deployed|pushed|switched|switching|removed|renamed|replaced|set|wrote|writing|wired|made|drafting|swapped|moved|edited|rewrote|opened / went|going ahead / working on`)

	// predicates after "and" start a clause of their own.
	predicates = set("am, is, are, was, will, would, have, has, does, did, conflicts, contradicts, violates, breaks, goes, waiting, awaiting, paused, stopped, halted, now, then, no, not, nothing")
)
