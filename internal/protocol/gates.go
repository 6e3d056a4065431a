package protocol

import (
	"heed/internal/record"
)

// gates holds what must be true to enter each state. A state without an entry has no gate.
var gates = map[State]func(Task, Surroundings) []Obstacle{
	SkepticReview: criteriaGate,
	Approved:      reviewGate,
	InProgress:    startGate,
	Verified:      evidenceGate,
	Done:          evidenceGate,
}

// ObstaclesTo lists what keeps the task from moving forward to a state, across every gate on the way.
func (t Task) ObstaclesTo(to State, s Surroundings) []Obstacle {
	obstacles := t.halting(s)
	for _, state := range Lifecycle[min(t.State.step(), to.step())+1 : to.step()+1] {
		if gate, guarded := gates[state]; guarded {
			obstacles = append(obstacles, gate(t, s)...)
		}
	}
	return distinct(obstacles)
}

func criteriaGate(t Task, s Surroundings) []Obstacle {
	switch {
	case t.Text.Unreadable != "":
		return []Obstacle{{Kind: TooLarge, Owner: CoS, Detail: t.Text.Unreadable}}
	case !s.Policy.Gates.AcceptanceCriteria:
	case t.IsGoal && len(gatesOf(t.Text)) == 0:
		return []Obstacle{{Kind: NoGates, Owner: CoS}}
	case !t.IsGoal && len(t.Text.Criteria) == 0:
		return []Obstacle{{Kind: NoCriteria, Owner: CoS}}
	}
	return nil
}

func reviewGate(t Task, s Surroundings) []Obstacle {
	switch review := t.Skeptic; {
	case !s.Policy.Gates.SkepticReview:
		return nil
	// Whoever passed the review may have been made the builder since.
	case review == nil, review.Verdict == record.Pass && review.By.Same(t.Builder) && !review.By.SignedFounder():
		return []Obstacle{{Kind: NoSkepticReview, Owner: Builder}}
	case review.Against != t.Text.Hash:
		return []Obstacle{{Kind: ReviewLapsed, Owner: Builder}}
	case review.Verdict != record.Pass:
		return []Obstacle{{Kind: ReviewFailed, Owner: CoS}}
	}
	return nil
}

func startGate(t Task, s Surroundings) []Obstacle {
	obstacles := append(t.openDependencies(s), t.laneWaits(ToMerge)...)
	if t.Builder.Login == "" && !t.IsGoal {
		obstacles = append(obstacles, Obstacle{Kind: NoBuilder, Owner: CoS})
	}
	return obstacles
}

func evidenceGate(t Task, s Surroundings) []Obstacle {
	obstacles := append(t.unreviewed(), t.laneWaits(ToMerge)...)
	switch evidence := t.Evidence; {
	case t.IsGoal:
		obstacles = append(obstacles, t.completionGate(s)...)
	case !s.Policy.Gates.Evidence:
	case evidence == nil:
		obstacles = append(obstacles, Obstacle{Kind: NoEvidence, Owner: Builder})
	case evidence.Against != t.Definition().Hash:
		obstacles = append(obstacles, Obstacle{Kind: EvidenceLapsed, Owner: Builder})
	case evidence.Verdict == record.Fail:
		obstacles = append(obstacles, Obstacle{Kind: EvidenceFailed, Owner: Builder})
	}
	return obstacles
}

// Judgment is a Skeptic Review or evidence, bound to the text that it judged.
type Judgment struct {
	Note
	Verdict  record.Verdict `json:"verdict,omitempty"`
	Against  string         `json:"against"`
	Override bool           `json:"override,omitempty"`
}

// Judged makes a judgment the latest of its kind.
type Judged struct {
	Kind     record.Kind `json:"kind"`
	Judgment Judgment    `json:"judgment"`
	// Proofs lists the gates of a goal that the evidence is for.
	Proofs []Proof `json:"proofs,omitempty"`
}

func (e Judged) apply(t *Task, entry Entry) {
	latest, step := &t.Evidence, StepEvidence
	if e.Kind == record.SkepticReview {
		latest, step = &t.Skeptic, StepReviewed
	}
	// A pass that GitHub showed late must not replace the failure that followed it.
	if *latest == nil || !entry.Source.At.Before((*latest).Source.At) {
		*latest = &e.Judgment
	}
	t.prove(e.Proofs)
	t.log(entry, Step{Kind: step, Subject: string(e.Judgment.Verdict), Override: e.Judgment.Override})
}

func (r *ruling) skepticReview(rec record.Record) {
	if rec.Verdict == "" {
		return
	}
	allowed, override := r.independent(r.task.builders()...)
	if rec.Verdict == record.Pass && !allowed {
		r.refuse(Attempt(rec.Kind), Obstacle{Kind: OwnWork, Owner: Builder})
		return
	}
	override = override && rec.Verdict == record.Pass
	r.emit(Judged{Kind: record.SkepticReview, Judgment: Judgment{r.note(rec), rec.Verdict, r.task.Text.Hash, override}})
}

// judgment reads a record as evidence. A failure counts as it stands, and anything else only if it can be checked.
func (r *ruling) judgment(rec record.Record) (Judgment, bool) {
	return Judgment{Note: r.note(rec), Verdict: rec.Verdict, Against: r.task.Definition().Hash}, rec.Checkable || rec.Verdict == record.Fail
}

func (r *ruling) evidence(rec record.Record) {
	judgment, counts := r.judgment(rec)
	var obstacle Obstacle
	switch {
	case !counts:
		obstacle = Obstacle{Kind: Uncheckable, Owner: Builder}
	case r.task.Dispatched() && r.task.directedBy(r.by) && rec.Verdict != record.Fail:
		obstacle = Obstacle{Kind: DirectorsEvidence, Owner: Builder}
	default:
		proofs, obstacles := r.proofs(rec, judgment)
		r.emit(Judged{Kind: record.Evidence, Judgment: judgment, Proofs: proofs})
		if len(obstacles) > 0 {
			r.refuse(AttemptProve, obstacles...)
		}
		return
	}
	if rec.Kind == record.Evidence {
		r.refuse(Attempt(rec.Kind), obstacle)
	}
}
