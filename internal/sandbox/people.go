package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// An account is a person, a bot or an organization.
type account struct {
	id    int64
	login string
	kind  string
	teams map[string]*Team
}

const (
	person       = "User"
	bot          = "Bot"
	organization = "Organization"

	copilot = "Copilot" // the one bot whose login lacks the [bot] suffix
)

// An actor is who did something, and through which App, if any.
type actor struct {
	*account
	via *App
}

// account finds a login, or creates it as kind unless it is a bot's.
func (g *GitHub) account(login, kind string) *account {
	key := strings.ToLower(login)
	if a, ok := g.accounts[key]; ok {
		return a
	}
	if strings.HasSuffix(key, "[bot]") || login == copilot {
		kind = bot
	}
	g.accounts[key] = &account{id: g.nextID(), login: login, kind: kind}
	return g.accounts[key]
}

func (g *GitHub) actor(login string) actor {
	who := actor{account: g.account(login, person)}
	for _, app := range g.apps {
		if app.bot == who.account {
			who.via = app
		}
	}
	return who
}

// User returns the id of a person or a bot. Name a person before creating a
// repository of theirs: an unknown owner becomes an organization.
func (g *GitHub) User(login string) int64 {
	defer g.lock()()
	return g.account(login, person).id
}

// Token returns a new personal access token, which can do all that login can.
func (g *GitHub) Token(login string) string {
	defer g.lock()()
	return g.mint("ghp_", &credential{user: g.account(login, person)})
}

// A Role is someone's access to a repository.
type Role struct {
	name string
	rank int
}

// GitHub's own roles.
var (
	None     = Role{"none", 0}
	Read     = Role{"read", 1}
	Triage   = Role{"triage", 2}
	Write    = Role{"write", 3}
	Maintain = Role{"maintain", 4}
	Admin    = Role{"admin", 5}
)

// Custom returns an organization's own role, which inherits from base.
func Custom(name string, base Role) Role { return Role{name, base.rank} }

// RoleNamed returns one of GitHub's own roles.
func RoleNamed(name string) (Role, bool) {
	return find([]Role{None, Read, Triage, Write, Maintain, Admin}, func(r Role) bool { return r.name == name })
}

func (r Role) covers(other Role) bool { return r.rank >= other.rank }

// legacy is the role as the `permission` field has it.
func (r Role) legacy() string {
	return [...]string{"none", "read", "read", "write", "write", "admin"}[r.rank]
}

func (r Role) json() obj {
	return obj{"pull": r.covers(Read), "triage": r.covers(Triage), "push": r.covers(Write),
		"maintain": r.covers(Maintain), "admin": r.covers(Admin)}
}

// Grant makes login a collaborator. None removes them.
func (r *Repo) Grant(login string, role Role) *Repo {
	defer r.g.lock()()
	member := r.g.account(login, person)
	if r.roles[member] = role; r.owner.kind == organization {
		r.emit("member", choose(role == None, "removed", "added"), r.owner, func() obj { return obj{"member": r.g.userJSON(member)} })
	}
	return r
}

// GrantTeam gives a role to everyone in a team.
func (r *Repo) GrantTeam(team *Team, role Role) *Repo {
	defer r.g.lock()()
	r.teams[team] = role
	team.announce("team", "added_to_repository", nil)
	return r
}

// granted is someone's explicit access.
func (r *Repo) granted(a *account) Role {
	if a == r.owner {
		return Admin
	}
	role := None
	if own := r.roles[a]; own.rank > 0 {
		role = own
	}
	for team, shared := range r.teams {
		if !role.covers(shared) && team.state(a) == "active" {
			role = shared
		}
	}
	return role
}

// role adds what anyone may do in a public repository.
func (r *Repo) role(a *account) Role {
	if role := r.granted(a); role != None || r.private {
		return role
	}
	return Read
}

// A Team is a group of an organization's members.
type Team struct {
	g        *GitHub
	id       int64
	org      *account
	slug     string
	members  map[*account]string
	children []*Team
}

// Team finds or creates "org/slug", and adds members to it.
func (g *GitHub) Team(name string, members ...string) *Team {
	defer g.lock()()
	login, slug, _ := strings.Cut(strings.ToLower(name), "/")
	org := g.account(login, organization)
	if org.teams == nil {
		org.teams = map[string]*Team{}
	}
	if org.teams[slug] == nil {
		org.teams[slug] = &Team{g: g, id: int64(len(org.teams) + 1), org: org, slug: slug, members: map[*account]string{}}
	}
	for _, member := range members {
		who := g.account(member, person)
		org.teams[slug].members[who] = "active"
		org.teams[slug].announceMember("added", who)
	}
	return org.teams[slug]
}

// Invite makes login's membership pending.
func (t *Team) Invite(login string) {
	defer t.g.lock()()
	t.members[t.g.account(login, person)] = "pending"
}

// Remove takes login out of the team.
func (t *Team) Remove(login string) {
	defer t.g.lock()()
	who := t.g.account(login, person)
	delete(t.members, who)
	t.announceMember("removed", who)
}

func (t *Team) announceMember(action string, who *account) {
	t.announce("membership", action, obj{"scope": "team", "member": t.g.userJSON(who)})
}

// announce sends an event that is the organization's, and no repository's.
func (t *Team) announce(event, action string, more obj) {
	for _, app := range t.g.apps {
		if in := app.installedOn(t.org); in.hears(event) && slices.Contains(app.manifest.Events, event) {
			app.enqueue(event, action, in, nil, func() obj {
				return obj{
					"team": obj{"id": t.id, "name": t.slug, "slug": t.slug}, "organization": t.g.orgJSON(t.org),
					"sender": t.g.userJSON(t.org), "installation": obj{"id": in.ID, "node_id": nodeID("II", in.ID)},
				}.with(more)
			})
		}
	}
}

// Nest makes child's members count as the team's.
func (t *Team) Nest(child *Team) {
	defer t.g.lock()()
	t.children = append(t.children, child)
}

func (t *Team) state(a *account) string {
	if slices.ContainsFunc(t.children, func(c *Team) bool { return c.state(a) == "active" }) {
		return "active"
	}
	return t.members[a]
}

// sortedAccounts returns the accounts that pass keep, oldest first.
func (g *GitHub) sortedAccounts(keep func(*account) bool) []*account {
	var found []*account
	for _, a := range g.accounts {
		if keep(a) {
			found = append(found, a)
		}
	}
	slices.SortFunc(found, func(a, b *account) int { return int(a.id - b.id) })
	return found
}

func (c *call) named(param string) *account { return c.g.accounts[strings.ToLower(c.params[param])] }

func (c *call) getViewer() reply {
	return ok(c.g.profileJSON(c.auth.user))
}

func (c *call) getUser() reply {
	if a := c.named("username"); a != nil && a.login != copilot {
		return ok(c.g.profileJSON(a))
	}
	return notFound
}

func (c *call) listCollaborators() reply {
	least, _ := RoleNamed(strings.NewReplacer("pull", "read", "push", "write").Replace(c.query.Get("permission")))
	people := c.g.sortedAccounts(func(a *account) bool {
		role := c.repo.granted(a)
		return a.kind == person && role != None && role.covers(least)
	})
	return paged(c, people, func(a *account) obj { return c.collaboratorJSON(a, c.repo.granted(a)) })
}

func (c *call) collaboratorJSON(a *account, role Role) obj {
	return c.g.userJSON(a).with(obj{"permissions": role.json(), "role_name": role.name})
}

func (c *call) getPermission() reply {
	a := c.named("username")
	if a == nil || a.login == copilot || a.kind == organization {
		return refuse(404, c.params["username"]+" is not a user")
	}
	role := c.repo.role(a)
	if a.kind == bot || role == None {
		role = Role{}
	}
	return ok(obj{"permission": role.legacy(), "role_name": role.name, "user": c.collaboratorJSON(a, role)})
}

// withTeam finds the team in the path, for a caller who may see it.
func (c *call) withTeam(use func(*Team) reply) reply {
	org := c.named("org")
	if org == nil || c.auth.installation != nil && c.auth.installation.account != org {
		return notFound
	}
	if !c.auth.permits(permission{"members", "read"}) {
		return c.forbidden(permission{"members", "read"})
	}
	if team := org.teams[strings.ToLower(c.params["team_slug"])]; team != nil {
		return use(team)
	}
	return notFound
}

func (c *call) listTeamMembers() reply {
	return c.withTeam(func(team *Team) reply {
		return paged(c, c.g.sortedAccounts(func(a *account) bool { return team.state(a) == "active" }), c.g.userJSON)
	})
}

func (c *call) getMembership() reply {
	return c.withTeam(func(team *Team) reply {
		user := c.named("username")
		if team.state(user) == "" {
			return notFound
		}
		return ok(obj{"state": team.state(user), "role": "member",
			"url": fmt.Sprintf("%s/orgs/%s/teams/%s/memberships/%s", c.g.api(), c.named("org").login, c.params["team_slug"], user.login)})
	})
}
