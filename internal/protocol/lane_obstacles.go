package protocol

// What blocks a pull request.
const (
	// Unread: Heed has not read the issue Peer yet.
	Unread ObstacleKind = "unread"
	// NoTaskLinked: require_task is set, and no task is linked.
	NoTaskLinked ObstacleKind = "no_task_linked"
	// HaltWithoutTask: a halt was posted on the pull request, and no task is linked to take it.
	HaltWithoutTask ObstacleKind = "halt_without_task"
	// OutsideSurface and OutsidePaths: Count files, the first of them in Paths, lie outside the globs in Detail.
	OutsideSurface ObstacleKind = "outside_surface"
	OutsidePaths   ObstacleKind = "outside_paths"
	// TooManyFiles: GitHub does not list every changed file, so they cannot be held against a surface.
	TooManyFiles ObstacleKind = "too_many_files"
	// ReadOnlyLane: the lane may change nothing.
	ReadOnlyLane ObstacleKind = "read_only_lane"
	// Unadopted: the pull request is the work of a replaced generation, Count, whose builder is Detail.
	Unadopted ObstacleKind = "unadopted"
)

// What stands in a lane's way. Where an obstacle is about a generation, Count is its number and Detail its builder.
const (
	// NoAck: the generation's builder has not posted its Ack.
	NoAck ObstacleKind = "no_ack"
	// PredecessorOpen: no record says that the generation has stopped with its effects settled. Peer is its lane, if another.
	PredecessorOpen ObstacleKind = "predecessor_open"
	// Replaced: the speaker's generation was replaced.
	Replaced ObstacleKind = "replaced"
	// NotYourLane: the lane belongs to this generation, and not to the speaker.
	NotYourLane ObstacleKind = "not_your_lane"
	// WrongGeneration: the Ack does not name this generation, which is the present one.
	WrongGeneration ObstacleKind = "wrong_generation"
	// NotDispatched: the task has no generation in force.
	NotDispatched ObstacleKind = "not_dispatched"
	// NeedsDispatch: only a Dispatch can give a live lane another builder.
	NeedsDispatch ObstacleKind = "needs_dispatch"
	// NotSettled: the record does not say that the generation has stopped, or that its effects are settled. Fields says which.
	NotSettled ObstacleKind = "not_settled"
	// WhichGeneration: several predecessors are open, listed in Detail, and none is named.
	WhichGeneration ObstacleKind = "which_generation"
	// NothingToAdopt: Adopts names nothing that waits. Detail lists what does.
	NothingToAdopt ObstacleKind = "nothing_to_adopt"
	// DirectorsEvidence: the CoS's own evidence does not count for a lane.
	DirectorsEvidence ObstacleKind = "directors_evidence"
)

// What refuses a Dispatch.
const (
	// SelfDispatch: the CoS names itself.
	SelfDispatch ObstacleKind = "self_dispatch"
	// BadGlob: Detail is no path glob.
	BadGlob ObstacleKind = "bad_glob"
	// SurfaceTaken: the lane Peer holds the glob in Detail. SurfaceReserved: its predecessor does.
	SurfaceTaken    ObstacleKind = "surface_taken"
	SurfaceReserved ObstacleKind = "surface_reserved"
	// BuilderBusy: the builder in Detail has Count live lanes, Peer among them. GoalBusy: the goal Peer has Count.
	BuilderBusy ObstacleKind = "builder_busy"
	GoalBusy    ObstacleKind = "goal_busy"
	// BeyondAuthority: the charter of Peer does not allow the effect in Detail. Paths holds what it allows.
	BeyondAuthority ObstacleKind = "beyond_authority"
	// GoalIsNoLane: a goal is not dispatched, and a live lane does not become a goal.
	GoalIsNoLane ObstacleKind = "goal_is_no_lane"
	// NotAGoal: "Goal:" names an issue, Peer, that is not a goal. Peer is zero where Heed cannot read it.
	NotAGoal ObstacleKind = "not_a_goal"
	// GoalNotInForce: the goal Peer is not approved, or is finished. GoalHalted: it is halted.
	GoalNotInForce ObstacleKind = "goal_not_in_force"
	GoalHalted     ObstacleKind = "goal_halted"
)

// A goal's gates.
const (
	// NoGates: the charter lists no gates.
	NoGates ObstacleKind = "no_gates"
	// GateUnproven: gate number Count, which reads Detail, has no evidence. GateFailed: its latest reports failure.
	GateUnproven ObstacleKind = "gate_unproven"
	GateFailed   ObstacleKind = "gate_failed"
	// WhichGate: the evidence names none of the charter's Count gates.
	WhichGate ObstacleKind = "which_gate"
	// LanesOpen: Count lanes are not closed, Peer among them.
	LanesOpen ObstacleKind = "lanes_open"
)

func (b Binding) obstacle(kind ObstacleKind, owner Role) Obstacle {
	return Obstacle{Kind: kind, Owner: owner, Count: b.Generation, Detail: b.To.Called()}
}
