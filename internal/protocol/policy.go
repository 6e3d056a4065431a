package protocol

import "time"

// Mode says how much Heed does in a repository.
type Mode string

// The modes. In Observe, Heed rules as usual and writes only the digest.
const (
	Enforce Mode = "enforce"
	Observe Mode = "observe"
	Off     Mode = "off"
)

// Policy is a repository's settings, as the rules need them.
type Policy struct {
	Mode         Mode          `json:"mode"`
	Roles        Roles         `json:"roles"`
	Agents       []Agent       `json:"agents,omitempty"`
	ReviewCycle  time.Duration `json:"review_cycle"`
	HaltResponse time.Duration `json:"halt_response"`
	WorkingHours WorkingHours  `json:"working_hours,omitzero"`
	Gates        Gates         `json:"gates"`
	// Labels holds the names that differ from the defaults.
	Labels      map[Label]string `json:"labels,omitempty"`
	WIP         WIP              `json:"wip,omitzero"`
	RequireTask bool             `json:"require_task,omitempty"`
	Digest      bool             `json:"digest"`
}

// Roles lists logins, "name[bot]" and "org/team". An empty list leaves its role to repository permissions.
type Roles struct {
	Founders []string `json:"founders,omitempty"`
	CoS      []string `json:"cos,omitempty"`
	Builders []string `json:"builders,omitempty"`
}

// Agent is a named speaker on a login that several may share. Name is lower case.
type Agent struct {
	Name  string   `json:"name"`
	Login string   `json:"login"`
	Role  Role     `json:"role"`
	Paths []string `json:"paths,omitempty"`
}

// Gates switches the optional gates on.
type Gates struct {
	AcceptanceCriteria bool `json:"acceptance_criteria"`
	SkepticReview      bool `json:"skeptic_review"`
	Evidence           bool `json:"evidence"`
}

// WIP limits the lanes that are live at once. Zero is no limit.
type WIP struct {
	PerBuilder int `json:"per_builder,omitempty"`
	PerGoal    int `json:"per_goal,omitempty"`
}

// DefaultPolicy is what holds with no configuration file.
func DefaultPolicy() Policy {
	return Policy{
		Mode:         Enforce,
		ReviewCycle:  4 * time.Hour,
		HaltResponse: time.Hour,
		Gates:        Gates{AcceptanceCriteria: true, SkepticReview: true, Evidence: true},
		Digest:       true,
	}
}
