package protocol

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heed/internal/record"
)

// Proof is evidence for one gate of a goal. It is bound to the gate's words, and lapses when they change.
type Proof struct {
	Goal Key `json:"goal"`
	// Gate is a digest of the gate's words.
	Gate    string         `json:"gate"`
	Source  Source         `json:"source"`
	By      Actor          `json:"by"`
	Verdict record.Verdict `json:"verdict,omitempty"`
	// Against is the hash of the definition of the task that the evidence stands on.
	Against string `json:"against"`
}

func gateDigest(gate string) string { return digest(strings.Fields(gate)...) }

// gatesOf lists a charter's gates. A goal that was written with acceptance criteria has those.
func gatesOf(charter record.Definition) []string {
	if len(charter.Charter.Gates) > 0 {
		return charter.Charter.Gates
	}
	return charter.Criteria
}

// proofs reads which gates a record's evidence is for, on a goal or on one of its lanes.
func (r *ruling) proofs(rec record.Record, evidence Judgment) ([]Proof, []Obstacle) {
	goal, named := r.task, rec.Fields[record.FieldGate]
	if !goal.IsGoal {
		var lane bool
		if goal, lane = r.task.goal(r.s); !lane || named == "" || meansNothing(named) {
			return nil, nil
		}
	}
	gates := gatesOf(goal.Definition())
	var proofs []Proof
	for _, gate := range namedGates(named, gates) {
		proofs = append(proofs, Proof{goal.Key, gateDigest(gate), evidence.Source, evidence.By, evidence.Verdict, evidence.Against})
	}
	if len(proofs) == 0 && (named != "" || rec.Kind == record.Evidence) {
		return nil, []Obstacle{{Kind: WhichGate, Owner: Builder, Peer: goal.Key, Count: len(gates)}}
	}
	return proofs, nil
}

// namedGates picks the gates that a Gate field names: by their words, by numbers that open it, or as "all".
func namedGates(text string, gates []string) []string {
	said := words(text)
	quotes := func(gate string) bool { return len(said) > 0 && slices.Equal(words(gate), said) }
	if at := slices.IndexFunc(gates, quotes); at >= 0 {
		return gates[at:][:1]
	}
	if len(gates) == 1 && text == "" || slices.Equal(said, []string{"all"}) || slices.Equal(said, []string{"all", "gates"}) {
		return gates
	}
	// What follows the numbers is a remark, and may hold numbers of its own.
	var named []string
	for _, w := range words(gateNumbers.FindString(text)) {
		n, err := strconv.Atoi(strings.TrimPrefix(w, "g"))
		if err == nil && (n < 1 || n > len(gates)) {
			return nil
		} else if err == nil {
			named = append(named, gates[n-1])
		}
	}
	return named
}

var gateNumbers = regexp.MustCompile(`(?i)^(?:(?:gates? ?|g|#)?\d+\b(?:\s*(?:,|&|\band\b))*\s*)+`)

// prove keeps the latest proof of each gate.
func (t *Task) prove(proofs []Proof) {
	for _, proof := range proofs {
		at := slices.IndexFunc(t.Proofs, func(old Proof) bool { return old.Goal == proof.Goal && old.Gate == proof.Gate })
		if at < 0 {
			t.Proofs = append(t.Proofs, proof)
		} else if !proof.Source.At.Before(t.Proofs[at].Source.At) {
			t.Proofs[at] = proof
		}
	}
}

// GateStanding is one gate of a goal with its latest evidence, which stands on the task On.
type GateStanding struct {
	Number int
	Text   string
	Proof  *Proof
	On     Key
}

// Met reports whether the gate's latest evidence shows it to hold.
func (g GateStanding) Met() bool { return g.Proof != nil && g.Proof.Verdict != record.Fail }

func (t Task) gateStandings(lanes []Task, s Surroundings) []GateStanding {
	var standings []GateStanding
	for i, gate := range gatesOf(t.Definition()) {
		standing, id := GateStanding{Number: i + 1, Text: gate}, gateDigest(gate)
		for _, on := range append([]Task{t}, lanes...) {
			for _, proof := range on.Proofs {
				holds := on.Key == t.Key || s.current(proof.Goal) == t.Key && !on.Gone && proof.Against == on.Definition().Hash
				if holds && proof.Gate == id && (standing.Proof == nil || standing.Proof.Source.Before(proof.Source)) {
					standing.Proof, standing.On = &proof, on.Key
				}
			}
		}
		standings = append(standings, standing)
	}
	return standings
}

// completionGate stands in for a goal's evidence: every gate has its own, and every lane and predecessor is closed.
func (t Task) completionGate(s Surroundings) []Obstacle {
	var obstacles []Obstacle
	lanes := t.lanes(s)
	for _, gate := range t.gateStandings(lanes, s) {
		if s.Policy.Gates.Evidence && !gate.Met() {
			obstacle := Obstacle{Kind: GateUnproven, Owner: Builder, Count: gate.Number, Detail: clip(gate.Text, keptLine)}
			if gate.Proof != nil {
				obstacle.Kind = GateFailed
			}
			obstacles = append(obstacles, obstacle)
		}
	}
	if open := slices.DeleteFunc(lanes, Task.joined); len(open) > 0 {
		obstacles = append(obstacles, Obstacle{Kind: LanesOpen, Owner: CoS, Peer: open[0].Key, Count: len(open)})
	}
	return obstacles
}

// joined reports whether a lane is closed: it is finished, nothing on it halts, and no predecessor may still be at work.
func (t Task) joined() bool { return (t.complete() || t.dropped()) && !t.Reserves() && !t.Halted() }

// CompletionChanged says that a goal could now be moved to DONE, or no longer can.
type CompletionChanged struct {
	Complete bool `json:"complete"`
}

func (e CompletionChanged) apply(t *Task, _ Entry) { t.Complete = e.Complete }

// followLanes tells the CoS when the last lane or gate completes a goal, as that happens on another thread.
func (r *ruling) followLanes() {
	t := r.task
	if !t.IsGoal || !t.Frozen() || t.State.Reached(Verified) || t.Gone {
		return
	}
	switch complete := len(t.lanes(r.s)) > 0 && len(t.ObstaclesTo(Done, r.s)) == 0; {
	case complete == t.Complete:
	case complete:
		r.about("complete", digest(strconv.Itoa(t.Revision.Number), strconv.Itoa(len(t.lanes(r.s)))))
		r.tell(CompletionChanged{Complete: true})
	default:
		r.emit(CompletionChanged{})
	}
}
