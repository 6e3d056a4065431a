package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// plan is all that one transaction is to rule on.
type plan struct {
	// origin is set for an issue that was not in the store.
	origin *origin
	acts   []step
	// haltsOnly says that the acts may not be all there are, so that nothing may be permitted yet. retry is when to look again.
	haltsOnly bool
	retry     time.Time
	// ticks says that the thread was read because its deadline has come.
	ticks bool

	// observations and remarks are dealt with once all the acts are.
	observations []store.Observation
	remarks      []store.Remark
	// face is what a read showed. reading is set if the read did not lag.
	reading *store.Reading
	face    store.Face
	// own holds Heed's own comments that were seen, and cardLost the card's id if it is gone.
	own      []protocol.Post
	cardLost protocol.CommentID

	// then, if set, runs last in the transaction.
	then func(*store.Tx) error
}

// errOvertaken says that the plan was made for a thread or settings that have since been replaced.
var errOvertaken = errors.New("the thread changed while it was read")

// session is a plan being ruled on, under the repository's lock.
type session struct {
	*pass
	tx   *store.Tx
	plan plan
	// before is the task as it was stored.
	before       protocol.Task
	surroundings protocol.Surroundings
	// loaded says that surroundings fits the task as it is now.
	loaded  bool
	entries []protocol.Entry
	// replayed says that this plan ends the thread's rebuild.
	replayed bool
}

// commit rules on a plan, and reports whether the task's deadline has come.
func (p *pass) commit(ctx context.Context, plan plan) (due bool, err error) {
	for _, o := range plan.observations {
		if o.Kind == store.SawComment && p.own(o.Post.Author) {
			plan.own = append(plan.own, *o.Post)
		}
	}
	err = p.Store.Write(ctx, func(tx *store.Tx) error {
		s := &session{pass: p, tx: tx, plan: plan}
		if err := s.begin(ctx); err != nil {
			return err
		}
		carried := s.thread.Task.Labels()
		if err := s.ruleAll(ctx); err != nil {
			return err
		}
		s.doubtFace(carried)
		due, err = s.end(ctx)
		return err
	})
	if errors.Is(err, errOvertaken) {
		return false, store.WaitUntil(p.now)
	}
	return due, err
}

func (s *session) begin(ctx context.Context) error {
	if err := s.tx.Lock(ctx, s.key.Repo); err != nil {
		return err
	}
	repo, _, err := s.tx.Repo(ctx, s.key.Repo)
	if err != nil {
		return err
	}
	thread, known, err := s.tx.Thread(ctx, s.key)
	if err != nil {
		return err
	}
	if known != s.known || !repo.Since.Equal(s.repo.Since) || !repo.SamePolicy(s.repo.Settings) {
		return errOvertaken
	}
	if !s.plan.haltsOnly && (repo.Stale || repo.Unreadable) && (s.plan.reading != nil || len(s.plan.acts) > 0) {
		// Reading the settings wakes the thread sooner, if it has observations or the settings have changed.
		if s.plan.haltsOnly = true; repo.Stale {
			s.plan.retry = s.now.Add(store.Patience)
		}
	}
	s.before, s.thread = thread.Task, thread
	if o := s.plan.origin; o != nil {
		if thread.Task.IsTask() && !thread.Reading.Ruled.Equal(o.replaces) {
			return errOvertaken
		}
		s.thread = store.Thread{Task: o.task, Reading: store.Reading{Quiet: o.quiet}, Face: s.plan.face}
		for _, entry := range o.entries {
			if err := s.tx.Append(ctx, s.key, entry, nil); err != nil {
				return err
			}
		}
		if err := s.tell(ctx, o.formerly, store.Observation{Kind: store.SawChange}); err != nil {
			return err
		}
	}
	return noteOwn(ctx, s.tx, s.key, s.plan)
}

func (s *session) ruleAll(ctx context.Context) error {
	for _, step := range s.plan.acts {
		if err := s.look(ctx, step.act); err != nil {
			return err
		}
		if s.plan.haltsOnly {
			var halts bool
			if step.act, halts = halting(step.act, s.repo.Policy); !halts {
				continue
			}
		}
		if err := s.rule(ctx, step); err != nil {
			return err
		}
	}
	if !s.plan.haltsOnly {
		if err := s.tx.Discard(ctx, s.key, s.plan.observations, s.plan.remarks); err != nil {
			return err
		}
	}
	var last protocol.Act = protocol.Review{}
	if s.plan.ticks && !s.plan.haltsOnly {
		// Whatever came in during the read may be the report.
		observations, remarks, err := s.tx.Unruled(ctx, s.key)
		if err != nil {
			return err
		}
		if observations+remarks == 0 {
			last = protocol.Tick{}
		}
	}
	if err := s.look(ctx, last); err != nil {
		return err
	}
	if s.plan.haltsOnly {
		last = protocol.Review{} // An issue that is still to be read may hold a stop, which stops the clock.
	}
	if err := s.rule(ctx, step{act: last}); err != nil {
		return err
	}
	return s.look(ctx, last)
}

// look loads the surroundings for an act. If it may permit something and turns on an issue that has
// not been read, that issue is read first: only halts are ruled on until then.
func (s *session) look(ctx context.Context, act protocol.Act) (err error) {
	scope := store.Scope{Tasks: []protocol.Task{s.thread.Task}}
	comment, isComment := act.(protocol.Comment)
	if isComment {
		scope.Refs = comment.Refs()
		scope.Lanes = slices.ContainsFunc(comment.Body.Records, func(rec record.Record) bool { return rec.Kind == record.Dispatch || rec.Kind == record.Ack })
	}
	if !s.loaded || len(scope.Refs) > 0 || scope.Lanes {
		if s.surroundings, err = s.tx.Surroundings(ctx, s.repo, scope); err != nil {
			return err
		}
		s.loaded = true
	}
	if !s.mayPermit(act) {
		return nil
	}
	if s.plan.haltsOnly, err = s.tx.Rebuilding(ctx, s.repo, s.key); s.plan.haltsOnly || err != nil {
		s.plan.retry = lookAgain(s.now, s.repo.Rebuilt)
		return err
	}
	s.plan.haltsOnly, err = s.readFirst(ctx, s.surroundings, s.thread.Task.Needs(s.surroundings))
	return err
}

// mayPermit reports whether an act is to be judged against other issues.
func (s *session) mayPermit(act protocol.Act) (permits bool) {
	switch act := act.(type) {
	case protocol.Comment:
		permits = !act.Plain()
	case protocol.Labeled, protocol.Close, protocol.Tick:
		permits = true
	case protocol.Evident:
		label, _ := s.repo.Policy.LabelNamed(act.Name)
		permits = label == protocol.LabelUpstream
	}
	return permits && !s.plan.haltsOnly
}

// settledSurroundings leaves out the issues that a rebuild has only as their cards had them.
// Following one would undo what its later acts led to, and then announce that again.
func (s *session) settledSurroundings(ctx context.Context) (protocol.Surroundings, error) {
	around := s.surroundings
	if s.repo.Rebuilt.IsZero() || s.thread.Task.IsGoal {
		return around, nil
	}
	around.Peers = maps.Clone(around.Peers)
	for _, key := range s.thread.Task.Watches(s.surroundings) {
		peer, _, err := s.tx.Thread(ctx, key)
		if err != nil {
			return around, err
		}
		if key != s.key && peer.Reading.Replaying() {
			delete(around.Peers, key)
		}
	}
	return around, nil
}

func (s *session) rule(ctx context.Context, step step) (err error) {
	task, around := s.thread.Task, s.surroundings
	if !s.mayPermit(step.act) {
		if around, err = s.settledSurroundings(ctx); err != nil {
			return err
		}
	}
	ruling := protocol.Decide(task, step.act, around, s.Clock.Now().UTC().Truncate(time.Second))
	s.thread.Task = ruling.Task
	s.thread.Face = showing(s.thread.Face, step.act, task.Memory)
	s.entries = append(s.entries, ruling.Entries...)
	s.loaded = s.loaded && !slices.ContainsFunc(ruling.Entries, significant)

	for _, entry := range ruling.Entries {
		if err := s.journal(ctx, entry, ruling.Receipts); err != nil {
			return err
		}
		if unrepeatable(entry) {
			// The checkpoint must say that the act has had its answer.
			if err := s.tx.ChangeComment(ctx, s.key, store.CardKey, func(card *store.Comment) bool { card.Spoil(); return true }); err != nil {
				return err
			}
		}
		if relayed, ok := entry.Outcome.(protocol.Relayed); ok && relayed.Applies {
			if err := s.relay(ctx, step.from, relayed.To, protocol.Relay{Record: relayed.Record}); err != nil {
				return err
			}
		}
	}
	for _, receipt := range ruling.Receipts {
		if err := s.tx.Queue(ctx, s.key, receipt); err != nil {
			return err
		}
	}
	return nil
}

// doubtFace has each new halt's label written whatever the face says, which may be wrong about one that Heed was taking off as it crashed.
func (s *session) doubtFace(before []protocol.Label) {
	for _, label := range s.thread.Task.Labels() {
		if label.Halts() && !slices.Contains(before, label) {
			s.thread.Face = s.thread.Face.With(s.repo.Policy.Spec(label).Name, false)
		}
	}
}

// unrepeatable reports whether an entry leaves the card's text as it is, and yet might come out otherwise
// if a rebuild ruled on its act again: roles, other issues and the open halts may have changed by then.
func unrepeatable(entry protocol.Entry) bool {
	switch outcome := entry.Outcome.(type) {
	case protocol.Refused:
		return outcome.Attempt != protocol.AttemptUnlabel
	case protocol.CloseOverturned:
		return true
	case protocol.Escalated:
		return outcome.Item != "" // Items that fall due together share one reminder, under the first one's key.
	case protocol.Pushed:
		return len(outcome.During) > 0
	}
	return false
}

// end stores the thread, wakes what follows, and reports whether the task's deadline has come.
func (s *session) end(ctx context.Context) (due bool, err error) {
	if reading := s.plan.reading; reading != nil && !s.plan.haltsOnly {
		first := s.thread.Reading.Updated.IsZero()
		s.replayed = s.thread.Reading.Replaying()
		reading.Quiet, reading.Ruled = s.thread.Reading.Quiet, s.thread.Reading.Ruled
		s.thread.Reading = *reading
		s.settleFace(&s.thread, s.plan.face, reading.Updated, first)
	}
	if (s.plan.reading != nil || slices.ContainsFunc(s.entries, significant)) && s.now.After(s.thread.Reading.Ruled) {
		s.thread.Reading.Ruled = s.now.UTC()
	}
	if err := s.tx.SaveThread(ctx, s.thread); err != nil {
		return false, err
	}
	if err := s.follow(ctx); err != nil {
		return false, err
	}
	times := []time.Time{s.plan.retry}
	if !s.plan.haltsOnly && !s.thread.Task.Gone {
		deadline, set := s.thread.Task.Deadline(s.surroundings)
		// Without a read, the caller goes on to one.
		if due = set && !deadline.After(s.now) && s.plan.reading == nil; !due {
			times = append(times, deadline, s.thread.Reading.Again)
		}
	}
	for _, at := range times {
		if !at.IsZero() {
			if err := s.tx.WakeAt(ctx, s.job(store.JobThread), at); err != nil {
				return false, err
			}
		}
	}
	if s.plan.then != nil {
		return due, s.plan.then(s.tx)
	}
	return due, nil
}
