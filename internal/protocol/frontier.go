package protocol

import (
	"maps"
	"slices"
)

// ReportGate is the one thing that a goal asks of its founder.
type ReportGate string

// The gates of a report.
const (
	GateNone     ReportGate = "none"
	GateDecision ReportGate = "decision"
	GateApproval ReportGate = "approval"
	GateComplete ReportGate = "complete"
)

// Frontier is all that a CoS with an empty context needs in order to go on directing a goal.
type Frontier struct {
	Lanes []LaneStanding
	Gates []GateStanding
	// Changed is the latest step of the goal or a lane, and ChangedOn which that is.
	Changed   Step
	ChangedOn Key
	Gate      ReportGate
	// Asks is the item behind a decision or an approval, if one is, and AsksOn its task.
	Asks   Item
	AsksOn Key
	// Obstacles lists what keeps the goal from DONE.
	Obstacles []Obstacle
}

// LaneStanding is a lane with what it waits for.
type LaneStanding struct {
	Task Task
	// Joined says that the lane is closed, and Ready that it could be dispatched now.
	Joined, Ready bool
	// Obstacles lists what keeps a lane under way from going on, and any other from being dispatched.
	Obstacles []Obstacle
}

// Frontier works out a goal's frontier. s.Lanes holds its lanes.
func (t Task) Frontier(s Surroundings) Frontier {
	lanes := t.lanes(s)
	f := Frontier{Gates: t.gateStandings(lanes, s), Lanes: Standings(lanes, s.with(t)), Obstacles: t.ObstaclesTo(Done, s)}
	for _, on := range append([]Task{t}, lanes...) {
		if n := len(on.Steps); n > 0 && (f.Changed.Kind == "" || f.Changed.Source.Before(on.Steps[n-1].Source)) {
			f.Changed, f.ChangedOn = on.Steps[n-1], on.Key
		}
		// A contradiction ends only with the founder's words.
		if asks := on.OpenOf(Question, Contradiction); len(asks) > 0 && f.Asks.ID == "" {
			f.Asks, f.AsksOn = asks[0], on.Key
		}
	}
	switch edits := t.OpenOf(DefinitionEdit); {
	case t.State == Cancelled:
		f.Gate = GateNone
	case f.Asks.ID != "" || len(s.Stops()) > 0 && t.State != Done:
		f.Gate = GateDecision
	case len(edits) > 0:
		f.Gate, f.Asks, f.AsksOn = GateApproval, edits[0], t.Key
	case !t.Frozen() && len(t.ObstaclesTo(Approved, s)) == 0:
		f.Gate = GateApproval
	case t.Frozen() && len(f.Obstacles) == 0:
		f.Gate = GateComplete
	default:
		f.Gate = GateNone
	}
	return f
}

// Standings says where some lanes stand, for a frontier or the digest. s.Peers holds their goals.
func Standings(lanes []Task, s Surroundings) []LaneStanding {
	s = s.with(s.Lanes...).with(lanes...)
	standings := make([]LaneStanding, len(lanes))
	for i, lane := range lanes {
		standing := LaneStanding{Task: lane, Joined: lane.joined()}
		switch {
		case standing.Joined:
		case lane.Reserves() || lane.State.Reached(InProgress) || lane.State.Finished() || lane.IsGoal:
			standing.Obstacles = slices.DeleteFunc(lane.Obstacles(ToWork, s), func(o Obstacle) bool {
				return o.Kind == IsFinished || o.Kind == IsCancelled
			})
		default:
			// A dependency beyond the goal may not be at hand, but the lane itself knows whether it waits for any.
			standing.Obstacles = slices.DeleteFunc(lane.DispatchObstacles(s), func(o Obstacle) bool {
				_, read := s.Peers[o.Peer]
				return !lane.Waiting && (o.Kind == UnseenDependency || o.Kind == OpenDependency && !read)
			})
			standing.Ready = len(standing.Obstacles) == 0
		}
		standings[i] = standing
	}
	return standings
}

// with adds tasks to the peers.
func (s Surroundings) with(tasks ...Task) Surroundings {
	peers := make(map[Key]Task, len(s.Peers)+len(tasks))
	maps.Copy(peers, s.Peers)
	for _, t := range tasks {
		peers[t.Key] = t
	}
	s.Peers = peers
	return s
}
