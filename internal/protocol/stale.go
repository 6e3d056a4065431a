package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"heed/internal/record"
)

// touchesLane reports whether a record says that a generation has stopped, or adopts its work.
func (t Task) touchesLane(rec record.Record) bool {
	return len(t.Lane.Bindings) > 0 && (rec.Fields[record.FieldStopped] != "" || adopts(rec))
}

func adopts(rec record.Record) bool {
	said := words(rec.Fields[record.FieldAdopts])
	return len(said) > 0 && !among(said[:1], denials+" n/a")
}

// staleIn finds the earlier generation that a result comes from. What raises a halt or a
// risk counts whoever says it, and so is no result.
func (r *reading) staleIn(rec record.Record) (Binding, bool) {
	results := []record.Kind{record.Handoff, record.Evidence, record.Status, record.Milestone, record.Resolution}
	former, stale := r.task.Lane.formerly(r.by, generationIn(rec))
	directs := r.by.Role.AtLeast(CoS) && (rec.Kind == record.Resolution || !r.by.Same(former.To))
	return former, stale && !directs && slices.Contains(results, rec.Kind)
}

// KeptStale keeps a record of an earlier generation. Owner is who may adopt it.
type KeptStale struct {
	Record StaleRecord `json:"record"`
	Owner  Binding     `json:"owner"`
}

func (e KeptStale) apply(t *Task, _ Entry) { t.Lane.keep(e.Record) }

func (r *reading) keepStale(rec record.Record, former Binding) {
	stale := StaleRecord{ID: r.task.Lane.nextStale(), Generation: former.Generation, Note: r.note(rec)}
	if judgment, counts := r.judgment(rec); counts && rec.Kind != record.Status && rec.Kind != record.Milestone {
		stale.Evidence = &judgment
		stale.Proofs, _ = r.proofs(rec, judgment)
	}
	kept := KeptStale{Record: stale, Owner: r.task.Lane.last()}
	// A builder that has not noticed its replacement is told once, however often it reports.
	told := slices.ContainsFunc(r.task.Lane.Stale, func(old StaleRecord) bool {
		return old.Generation == former.Generation && kept.Owner.Source.Before(old.Note.Source)
	})
	switch {
	case rec.Kind == record.Resolution:
		r.refuse(attemptResolve, former.obstacle(Replaced, CoS))
	case stale.Evidence != nil:
		r.tell(kept)
	case rec.Fields[record.FieldStopped] != "" && rec.Kind == record.Status:
	case told:
		r.emit(kept)
	default:
		r.tell(kept)
	}
}

func (l *Lane) keep(stale StaleRecord) {
	stale.Note.Text, stale.Note.Fields = clip(stale.Note.Text, keptLine), nil
	l.Stale = keepLast(append(l.Stale, stale), keptNotes/2)
}

func (l Lane) nextStale() string {
	n := 0
	if len(l.Stale) > 0 {
		n, _ = strconv.Atoi(l.Stale[len(l.Stale)-1].ID[1:])
	}
	return fmt.Sprintf("S%d", n+1)
}

// Unadopted lists the stale records that the lane's owner could still adopt.
func (l Lane) Unadopted() []StaleRecord {
	return slices.DeleteFunc(slices.Clone(l.Stale), func(s StaleRecord) bool { return s.Adopted })
}

// StaleAdopted says that the lane's owner stands behind earlier records, and the pull requests of their generations.
type StaleAdopted struct {
	Records     []string `json:"records,omitempty"`
	Generations []int    `json:"generations"`
}

func (e StaleAdopted) apply(t *Task, entry Entry) {
	for i := range t.Lane.Stale {
		stale := &t.Lane.Stale[i]
		stale.Adopted = stale.Adopted || slices.Contains(e.Records, stale.ID)
	}
	for i := range t.Lane.Bindings {
		if b := &t.Lane.Bindings[i]; slices.Contains(e.Generations, b.Generation) {
			b.Adopted = true
			t.log(entry, b.step(StepAdopted))
		}
	}
}

// adopt rules on a record's Adopts field, which names records, comments or whole generations.
func (r *reading) adopt(rec record.Record) {
	lane, text := r.task.Lane, rec.Fields[record.FieldAdopts]
	owner := lane.last()
	obstacles := r.task.laneWaits(ToWork)
	if _, former := lane.formerly(r.by, generationIn(rec)); !r.task.Dispatched() {
		obstacles = []Obstacle{{Kind: NotDispatched, Owner: CoS}}
	} else if former || !r.by.Same(owner.To) {
		obstacles = []Obstacle{owner.obstacle(NotYourLane, Builder)}
	}
	if len(obstacles) > 0 {
		r.refuse(AttemptAdopt, obstacles...)
		return
	}

	said, all := words(text), namesAll(text)
	named := func(s StaleRecord) bool {
		return slices.Contains(said, strings.ToLower(s.ID)) || slices.Contains(number.FindAllString(text, -1), fmt.Sprint(s.Note.Source.Comment)) && strings.Contains(text, "issuecomment-")
	}
	// "S2 from mason" adopts one record, and not all that mason said.
	single := slices.ContainsFunc(lane.Stale, named)
	var adopted StaleAdopted
	var taken []StaleRecord
	for _, b := range lane.Bindings[:len(lane.Bindings)-1] {
		whole := all || !single && b.namedIn(text)
		for _, stale := range lane.Stale {
			if stale.Generation == b.Generation && (whole || named(stale)) {
				taken = append(taken, stale)
			}
		}
		if whole || len(taken) > 0 && taken[len(taken)-1].Generation == b.Generation {
			adopted.Generations = append(adopted.Generations, b.Generation)
		}
	}
	if len(adopted.Generations) == 0 {
		var waiting []string
		for _, stale := range lane.Unadopted() {
			waiting = append(waiting, stale.ID)
		}
		r.refuse(AttemptAdopt, Obstacle{Kind: NothingToAdopt, Owner: Builder, Detail: strings.Join(waiting, ", ")})
		return
	}
	taken = slices.DeleteFunc(taken, func(s StaleRecord) bool { return s.Adopted })
	for _, stale := range taken {
		adopted.Records = append(adopted.Records, stale.ID)
	}
	r.emit(adopted)
	for _, stale := range taken {
		if stale.Evidence != nil {
			r.emit(Judged{Kind: record.Evidence, Judgment: *stale.Evidence, Proofs: stale.Proofs})
		}
	}
}
