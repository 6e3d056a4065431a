package protocol

import (
	"slices"
	"strings"
)

// Role is what someone may do.
type Role string

// The roles. Guest is a bot that has no other role.
const (
	Nobody  Role = ""
	Guest   Role = "bot"
	Builder Role = "builder"
	CoS     Role = "cos"
	Founder Role = "founder"
)

var roleOrder = []Role{Nobody, Guest, Builder, CoS, Founder}

// AtLeast reports whether r may do all that other may.
func (r Role) AtLeast(other Role) bool {
	return slices.Index(roleOrder, r) >= slices.Index(roleOrder, other)
}

// Account is a GitHub user or App. An App's login ends in "[bot]", Copilot's aside.
type Account struct {
	Login string `json:"login"`
	Bot   bool   `json:"bot,omitempty"`
}

// Permission is an account's access to a repository.
type Permission string

// The permissions that differ to the protocol. Read and triage access are NoAccess.
const (
	NoAccess Permission = ""
	Write    Permission = "write"
	Maintain Permission = "maintain"
	Admin    Permission = "admin"
)

// Person is an account with what GitHub says about it. The zero Person is someone unknown.
type Person struct {
	Account
	Permission Permission
	// Teams lists those of [Policy.Teams] that the account belongs to.
	Teams []string
}

// Actor is who speaks in an act, with the one role that the act carries.
type Actor struct {
	Login string `json:"login,omitempty"`
	// Name tells apart the speakers on a shared login.
	Name string `json:"name,omitempty"`
	Role Role   `json:"role,omitempty"`
}

// Same reports whether a and b may be one speaker. In doubt they are, so that
// leaving a signature out never lets anyone judge their own work.
func (a Actor) Same(b Actor) bool {
	switch {
	case a.Login == "" || !strings.EqualFold(a.Login, b.Login):
		return false
	case a.Name == "" || b.Name == "" || a.Name == b.Name:
		return true
	}
	unsigned := a.Name == string(Builder) || b.Name == string(Builder)
	return unsigned && a.Role == b.Role
}

// SignedFounder reports whether the act carries "From: founder" from someone who is one.
func (a Actor) SignedFounder() bool { return a.Role == Founder && a.Name == string(Founder) }

// Teams lists the "org/team" entries of all roles.
func (p Policy) Teams() []string {
	all := slices.Concat(p.Roles.Founders, p.Roles.CoS, p.Roles.Builders)
	teams := slices.DeleteFunc(all, func(entry string) bool { return !strings.Contains(entry, "/") })
	slices.Sort(teams)
	return slices.Compact(teams)
}

// RoleOf is the highest role that a login holds, whoever speaks through it.
func (p Policy) RoleOf(who Person) Role {
	role := p.ownRole(who)
	for _, agent := range p.agentsOn(who.Login) {
		if agent.Role.AtLeast(role) {
			role = agent.Role
		}
	}
	return role
}

// ownRole is the role of a login, the roster aside.
func (p Policy) ownRole(who Person) Role {
	holds := func(list []string, byDefault bool) bool {
		inTeam := slices.ContainsFunc(who.Teams, func(team string) bool { return listed(list, team) })
		return listed(list, who.Login) || inTeam || len(list) == 0 && byDefault
	}
	// Being named in a role takes away what permissions alone would give.
	named := listed(p.Roles.CoS, who.Login) || listed(p.Roles.Builders, who.Login)
	manages := !named && (who.Permission == Admin || who.Permission == Maintain)
	switch {
	case holds(p.Roles.Founders, manages):
		return Founder
	case holds(p.Roles.CoS, manages):
		return CoS
	case holds(p.Roles.Builders, who.Permission != NoAccess):
		return Builder
	case who.Bot:
		return Guest
	}
	return Nobody
}

// Identify says who speaks, given the name in the comment's From line, if any.
func (p Policy) Identify(who Person, from string) Actor {
	own := p.ownRole(who)
	agents := p.agentsOn(who.Login)
	for _, agent := range agents {
		if agent.Name == from {
			return agent.actor()
		}
	}
	if from == string(Founder) && own == Founder {
		return Actor{Login: who.Login, Name: from, Role: Founder}
	}
	if from == string(CoS) && len(agents) == 0 && listed(p.Roles.CoS, who.Login) && p.Shared(who.Login) {
		return Actor{Login: who.Login, Name: from, Role: CoS}
	}
	if p.Shared(who.Login) {
		return p.builderOn(who.Login)
	}
	return Actor{Login: who.Login, Role: p.RoleOf(who)}
}

// Shared reports whether a builder speaks through login by name or beside a higher role.
// Whatever such a login leaves unsigned is a builder's act.
func (p Policy) Shared(login string) bool {
	agents := p.agentsOn(login)
	if slices.ContainsFunc(agents, func(a Agent) bool { return a.Role == Builder }) {
		return true
	}
	higher := listed(p.Roles.Founders, login) || listed(p.Roles.CoS, login) || len(agents) > 0
	return higher && listed(p.Roles.Builders, login)
}

// builderOn is the builder that a bare login stands for.
func (p Policy) builderOn(login string) Actor {
	if !p.Shared(login) {
		return Actor{Login: login, Role: Builder}
	}
	builders := slices.DeleteFunc(p.agentsOn(login), func(a Agent) bool { return a.Role != Builder })
	if len(builders) == 1 {
		return builders[0].actor()
	}
	return Actor{Login: login, Name: string(Builder), Role: Builder}
}

// AgentNamed finds an agent of the roster.
func (p Policy) AgentNamed(name string) (Agent, bool) {
	i := slices.IndexFunc(p.Agents, func(a Agent) bool { return strings.EqualFold(a.Name, name) })
	if i < 0 {
		return Agent{}, false
	}
	return p.Agents[i], true
}

// Holders lists the logins and teams that the configuration gives a role. It is
// empty where repository permissions decide.
func (p Policy) Holders(role Role) []string {
	holders := slices.Clone(map[Role][]string{Founder: p.Roles.Founders, CoS: p.Roles.CoS, Builder: p.Roles.Builders}[role])
	for _, agent := range p.Agents {
		if agent.Role == role && !listed(holders, agent.Login) {
			holders = append(holders, agent.Login)
		}
	}
	return holders
}

func (p Policy) agentsOn(login string) []Agent {
	var agents []Agent
	for _, agent := range p.Agents {
		if strings.EqualFold(agent.Login, login) {
			agents = append(agents, agent)
		}
	}
	return agents
}

func (a Agent) actor() Actor { return Actor{Login: a.Login, Name: a.Name, Role: a.Role} }

func listed(list []string, name string) bool {
	return slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(entry, name) })
}

// identify is [Policy.Identify] on one task, where being its builder is a role in itself.
func (r *ruling) identify(who Person, from string) Actor {
	actor := r.s.Policy.Identify(who, from)
	was := func(b Binding) bool { return b.To.Same(actor) }
	if !actor.Role.AtLeast(Builder) && (r.task.Builder.Same(actor) || slices.ContainsFunc(r.task.Predecessors(), was)) {
		actor.Role = Builder
	}
	return actor
}

// find resolves a name that a comment gives work to: an agent, or a login that can report.
func (r *ruling) find(name string, named []Person) (Actor, bool) {
	if agent, ok := r.s.Policy.AgentNamed(name); ok {
		return agent.actor(), true
	}
	for _, who := range named {
		if strings.EqualFold(who.Login, name) && r.s.Policy.RoleOf(who) != Nobody {
			return r.s.Policy.builderOn(who.Login), true
		}
	}
	return Actor{}, false
}

// Called is what people call the speaker: the agent's name, or else the login.
func (a Actor) Called() string {
	if a.Name == "" || a.Name == string(a.Role) {
		return a.Login
	}
	return a.Name
}
