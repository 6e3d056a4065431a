package protocol_test

import (
	"encoding/json"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "heed/internal/protocol"
	"heed/internal/protocol/protocoltest"
	"heed/internal/record"
)

// The same sequences run every time. For others, and more: go test -rapid.seed=0 -rapid.checks=5000
func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40") }

// play is a random team at work on a goal, two of its lanes, and a task that depends on one.
type play struct {
	*protocoltest.Repo
	t        *rapid.T
	comments map[int][]Comment
	noted    map[Key]string
}

const issues = 4

var (
	logins   = []string{"atlas", "mason", "rita", "ada", "crew", "helper[bot]", "stranger"}
	surfaces = []string{"api/**", "api/pdf", "web/**", "`**/*.go`", "read-only", "docs/*.md"}
	files    = []string{"api/a.go", "api/pdf/a.txt", "web/a.go", "web/a.css", "docs/a.md"}
	teams    = []func(*Policy){
		func(*Policy) {},
		func(p *Policy) { p.Gates, p.WIP = Gates{}, WIP{PerBuilder: 1, PerGoal: 1} },
		func(p *Policy) {
			p.Agents = []Agent{{Name: "mason", Login: "crew", Role: Builder}, {Name: "rita", Login: "crew", Role: Builder}, {Name: "chief", Login: "crew", Role: CoS}}
		},
		func(p *Policy) { p.Agents = []Agent{{Name: "mason", Login: "ada", Role: Builder}} },
		func(p *Policy) { p.Roles.CoS = []string{"atlas", "mason", "helper[bot]"} },
	}
)

func pick[T any](p *play, from ...T) T { return rapid.SampledFrom(from).Draw(p.t, "pick") }

func (p *play) person() Person { return protocoltest.Person(pick(p, logins...)) }

// text draws a comment, and the login that would usually post it.
func (p *play) text(n int) (login, body string) {
	task := p.Task(n)
	binding, _ := task.Binding()
	builder, item := pick(p, task.Builder.Login, "mason", "rita"), "H1"
	if open := task.Open(); len(open) > 0 {
		item = pick(p, open...).ID
	}
	state := pick(p, States()...).String()
	switch pick(p, "halt", "resolve", "move", "report", "dispatch", "ack", "command", "mend") {
	case "dispatch":
		return "atlas", dispatch(pick(p, logins...), pick(p, surfaces...), pick(p, "none", "edit code", "refunds"))
	case "ack":
		return builder, ack(binding.Generation-pick(p, 0, 0, 0, 1)) + pick(p, "", "**Stopped:** all\n**Effects:** none\n**Adopts:** all")
	case "resolve":
		whole := resolution(pick(p, item, "all"), pick(p, "proceed", "proceed", "update", "reapprove", "cancel", "maybe"))
		return pick(p, "atlas", "ada"), strings.Replace(whole, pick(p, "\x00", "\x00", "**Rationale:** Agreed.\n", "**Requirement audit:** It stands.\n"), "", 1)
	case "move":
		return pick(p, "atlas", "ada"), pick(p, "/heed move "+task.State.Next().String(), "/heed move "+state, "/heed force "+state+" because")
	case "report":
		return builder, pick(p, evidence, evidence+"**Gate:** all", stopped, handoff("rita"), handoff("mason"), "## Status Update\n**Adopts:** S1", "## Risk\nIt may slip.", "Still at it.")
	case "halt":
		return builder, pick(p, contradiction, blocker, "/heed halt wait", "## Founder Direction\n**Type:** clarification", "## Decision Request\n**Question:** Which?")
	case "command":
		return pick(p, "atlas", "ada"), pick(p, "/heed ack "+item, "/heed assign mason", "/heed snooze 1h", "/heed release", "/heed status", "/heed stop", "/heed nonsense")
	}
	return pick(p, "ada", "skeptic"), pick(p, "/heed resume", "## Skeptic Review\n**Verdict:** pass", "## Founder Decision\nThe first.")
}

func (p *play) comment(n int) Comment {
	login, body := p.text(n)
	if pick(p, false, false, false, true) {
		_, more := p.text(n)
		login, body = pick(p, logins...), body+"\n\n"+more
	}
	c := p.Comment(login, pick(p, "", "", "", "", "", "From: founder\n\n", "From: mason\n\n", "From: chief\n\n")+body)
	p.comments[n] = append(p.comments[n], c)
	return c
}

// advance does what a good team would do next, without which few sequences would get far.
func (p *play) advance(n int) {
	task := p.Task(n)
	binding, _ := task.Binding()
	builder := func(body string) { p.Say(n, task.Builder.Login, "From: "+task.Builder.Called()+"\n\n"+body) }
	founder := func(body string) { p.Say(n, "ada", "From: founder\n\n"+body) }
	switch {
	case len(p.Surroundings(n).Stops()) > 0:
		founder("/heed resume")
	case task.Halted() && rapid.Bool().Draw(p.t, "impatient"):
		pick(p, builder, founder)(pick(p, resolution(task.Halts()[0].ID, "proceed"), "/heed force done because", "/heed move verified", ack(binding.Generation)))
	case task.Halted():
		founder(resolution(task.Halts()[0].ID, "proceed"))
	case !task.Frozen():
		founder("/heed move proposed\n/heed force approved because")
	case task.IsGoal:
		founder("/heed move done")
	case !task.Dispatched() || pick(p, false, false, true):
		p.Say(n, "atlas", dispatch(pick(p, "mason", "rita", "sam"), pick(p, surfaces...), "none"))
	case binding.Phase != PhaseActive && binding.FirstAction == "":
		builder(ack(binding.Generation))
	case len(task.Predecessors()) > 0:
		builder(strings.Replace(stopped, "yes", "all", 1))
	case task.Evidence == nil:
		builder(evidence + "**Gate:** all")
	default:
		founder("/heed move " + task.State.Next().String())
	}
}

func (p *play) step() {
	n := pick(p, 2, 3, 1, 4)
	if rapid.Bool().Draw(p.t, "sensible") {
		p.advance(n)
		return
	}
	switch kind := pick(p, "say", "say", "say", "say", "say", "say", "label", "wait", "early", "rewrite", "again", "edit", "other"); {
	case kind == "label":
		p.Label(n, pick(p, logins...), pick(p, LabelSpecs...).Name, pick(p, true, false))
	case kind == "wait":
		p.Wait(pick(p, time.Hour, 5*time.Hour))
	case kind == "early":
		c := p.comment(n)
		early := c
		early.Early = true
		p.Rule(n, early)
		p.Rule(n, c)
	case kind == "rewrite" && len(p.comments[n]) > 0:
		_, body := p.text(n)
		p.Rule(n, p.Rewrite(pick(p, p.comments[n]...), body))
	case kind == "again" && len(p.comments[n]) > 0:
		p.Rule(n, pick(p, p.comments[n]...))
	case kind == "edit":
		p.Edit(n, pick(p, append(logins, "")...), "Title", texts[n]+pick(p, "", "- One more\n"))
	case kind == "other":
		event, who := p.Event(), p.person()
		p.Rule(n, pick[Act](p,
			Close{Event: event, By: who, NotPlanned: pick(p, true, false)}, Close{Event: event, By: who, Merge: true}, Reopen{Event: event, By: who},
			Assignment{Event: event, By: who, Assignee: p.person().Account, Added: pick(p, true, false)},
			Relations{Parent: key(1)}, Relations{BlockedBy: []Key{key(3)}}, Relations{},
			Push{Commits: []Commit{{SHA: event.ID, At: event.At}}}, Evident{At: event.At, Name: "halt:review"}, pick[Act](p, Review{}, Review{}, Deletion{})))
	default:
		p.Rule(n, p.comment(n))
	}
}

var texts = map[int]string{1: charter, 2: laneText, 3: laneText, 4: "Depends on: #2\n\n" + criteria}

// always plays random sequences of acts, and holds every ruling against a property.
func always(t *testing.T, holds func(p *play, before Task, act Act, s Surroundings, ruling Ruling)) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		p := &play{Repo: protocoltest.New(), t: t, comments: map[int][]Comment{}, noted: map[Key]string{}}
		p.Approve(1, "Title", charter, "goal")
		for n := 2; n <= issues; n++ {
			p.Approve(n, "Title", texts[n])
		}
		pick(p, teams...)(&p.Policy)
		p.Watch = func(before Task, act Act, s Surroundings, ruling Ruling) { holds(p, before, act, s, ruling) }
		for range rapid.IntRange(60, 120).Draw(t, "acts") {
			p.step()
		}
	})
}

func TestNoHaltIsLiftedButByItsStatedEndings(t *testing.T) {
	always(t, func(p *play, before Task, act Act, s Surroundings, ruling Ruling) {
		for _, halt := range ruling.Task.Items {
			if was, known := before.Item(halt.ID); !halt.Kind.Halts() || halt.IsOpen() || known && !was.IsOpen() {
				continue
			}
			switch end := halt.End; {
			case end == nil:
				require.Equal(p.t, Cancelled, ruling.Task.State, "a halt rests only while its task is cancelled")
			case end.How == Lapsed:
				cause, known := s.Peers[halt.Peer].Item(halt.PeerItem)
				require.True(p.t, halt.Kind == Upstream && known && !cause.IsOpen())
			case end.How == TextRestored:
				require.True(p.t, halt.Kind == DefinitionEdit && !ruling.Task.Drifted())
			default:
				requireResolution(p, halt, act)
			}
		}
		for _, halt := range before.Halts() {
			_, kept := ruling.Task.Item(halt.ID)
			require.True(p.t, kept)
		}
	})
}

func requireResolution(p *play, halt Item, act Act) {
	c, isComment := act.(Comment)
	require.True(p.t, isComment && c.Original && !c.Early, "%s was lifted by %#v", halt.ID, act)
	require.True(p.t, halt.Source.Before(c.Source()))
	by := p.Policy.Identify(c.Author, c.Body.From)
	require.True(p.t, by.Role.AtLeast(CoS) || halt.Kind == Blocker && by.Same(halt.By))
	require.True(p.t, halt.Kind != Contradiction || !by.Same(halt.By) || by.SignedFounder())
	require.True(p.t, slices.ContainsFunc(c.Body.Records, func(rec record.Record) bool {
		audited := halt.Kind != Contradiction || rec.Fields[record.FieldRequirementAudit] != ""
		named := rec.Resolves.All || len(rec.Resolves.Items) == 0 || slices.Contains(rec.Resolves.Items, halt.ID)
		return rec.Kind == record.Resolution && rec.Decision != "" && rec.Fields[record.FieldRationale] != "" && audited && named
	}))
}

func TestNothingMovesForwardPastAHalt(t *testing.T) {
	always(t, func(p *play, before Task, _ Act, s Surroundings, ruling Ruling) {
		open, stops := map[string]bool{}, len(s.Stops())
		for _, halt := range before.Items {
			open[halt.ID] = halt.Kind.Halts() && halt.End == nil
		}
		for _, entry := range ruling.Entries {
			forward := false
			switch o := entry.Outcome.(type) {
			case Raised:
				open[o.Item.ID] = o.Item.Kind.Halts()
			case Settled:
				open[o.Item] = false
			case Switched:
				stops = map[bool]int{true: 1}[o.Stop]
			case Moved:
				forward = o.To != Proposed && o.To != Cancelled && !o.From.Reached(o.To)
			case Dispatched:
				forward = true
			case Acked:
				forward = o.Binding.Phase == PhaseActive
			}
			for id, halts := range open {
				require.False(p.t, forward && halts, "%s passed %s", entry.Name(), id)
			}
			require.False(p.t, forward && stops > 0, "%s passed a stop", entry.Name())
		}
		if task := ruling.Task; task.Halted() {
			s.Peers = map[Key]Task{task.Key: task}
			require.NotEmpty(p.t, task.Obstacles(ToWork, s))
			require.False(p.t, Check([]Pull{{Links: []Key{task.Key}}}, s).Passed)
			require.False(p.t, Check([]Pull{{Dropped: []Key{task.Key}}}, s).Passed)
		}
	})
}

// mayChange reports whether any builder of a lane, present or replaced, may be at work on a file.
func mayChange(task Task, file string) bool {
	return !task.Gone && slices.ContainsFunc(task.Lane.Bindings, func(b Binding) bool {
		return (b.Phase == PhaseReplaced || b.Phase != PhaseClosed && !task.State.Finished()) && b.Surface.Covers(file)
	})
}

func TestNoFileHasTwoOwners(t *testing.T) {
	always(t, func(p *play, _ Task, _ Act, _ Surroundings, ruling Ruling) {
		task := ruling.Task
		for _, other := range p.All() {
			for _, file := range files {
				require.False(p.t, other.Key != task.Key && mayChange(task, file) && mayChange(other, file), file)
			}
		}
		if binding, _ := task.Binding(); task.Dispatched() {
			require.Equal(p.t, binding.To, task.Builder)
			require.False(p.t, binding.Phase == PhaseActive && len(task.Predecessors()) > 0, "a lane has one builder at work")
			require.False(p.t, task.IsGoal)
		}
	})
}

func TestRulingTwiceChangesNothing(t *testing.T) {
	always(t, func(p *play, _ Task, act Act, s Surroundings, ruling Ruling) {
		if s.Switches = slices.DeleteFunc(slices.Clone(s.Switches), func(sw Switch) bool { return sw.Key == ruling.Task.Key }); ruling.Task.Switch != nil {
			s.Switches = append(s.Switches, *ruling.Task.Switch)
		}
		again := Decide(ruling.Task, act, s, p.Now)
		require.Empty(p.t, again.Entries)
		require.Empty(p.t, again.Receipts)
		require.Equal(p.t, ruling.Task, again.Task)
	})
}

func stored(p *play, v any) string {
	data, err := json.Marshal(v)
	require.NoError(p.t, err)
	return string(data)
}

func TestDecideLeavesItsInputAlone(t *testing.T) {
	always(t, func(p *play, before Task, _ Act, _ Surroundings, ruling Ruling) {
		if len(ruling.Entries) == 0 && reflect.DeepEqual(before, ruling.Task) {
			return
		}
		// Each task was noted when it was made, so a write to the task or to any peer shows.
		for _, task := range p.All() {
			if text, noted := p.noted[task.Key]; noted {
				require.Equal(p.t, text, stored(p, task))
			}
		}
		p.noted[before.Key] = stored(p, ruling.Task)
	})
}

func TestTasksAndEntriesSurviveJSON(t *testing.T) {
	always(t, func(p *play, _ Task, _ Act, _ Surroundings, ruling Ruling) {
		// A refusal leaves much the same task as the ruling before it.
		if len(ruling.Entries) > 0 && (len(refused(ruling)) == 0 || len(ruling.Receipts) > 0) {
			var back Ruling
			require.NoError(p.t, json.Unmarshal([]byte(stored(p, ruling)), &back))
			if !reflect.DeepEqual(ruling, back) {
				require.Empty(p.t, cmp.Diff(ruling, back, cmpopts.EquateEmpty()))
			}
		}
	})
}
