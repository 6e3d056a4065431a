package config

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"heed/internal/protocol"
)

type (
	policy = protocol.Policy
	agent  = protocol.Agent
)

var (
	buildKeys sync.Once
	builtKeys []key[policy]
)

// policyKeys is the one table of heed.yml. It feeds the reader, the schema and `heed validate`.
// It is built on first use, because most commands never read the file.
func policyKeys() []key[policy] {
	buildKeys.Do(func() {
		builtKeys = []key[policy]{
			field("mode", "enforce governs tasks, observe writes only the digest, and off does nothing.",
				mode(), func(p *policy) *protocol.Mode { return &p.Mode }),
			section("roles", "Who holds each role: logins, name[bot] and org/team.",
				field("founders", "May force a gate and stop all work. Default: admins and maintainers.",
					list(holder(), "admins and maintainers"), func(p *policy) *[]string { return &p.Roles.Founders }),
				field("cos", "The Chief of Staff moves tasks and resolves halts. Default: admins and maintainers.",
					list(holder(), "admins and maintainers"), func(p *policy) *[]string { return &p.Roles.CoS }),
				field("builders", "Post records and raise halts. Default: anyone with write access.",
					list(holder(), "anyone with write access"), func(p *policy) *[]string { return &p.Roles.Builders }),
			),
			roster(),
			field("review_cycle", "How long a task in progress may go without a report.",
				duration(), func(p *policy) *time.Duration { return &p.ReviewCycle }),
			field("halt_response", "How long a halt may wait for the CoS before the founders are told.",
				duration(), func(p *policy) *time.Duration { return &p.HaltResponse }),
			workingHours(),
			section("gates", "What a task needs to move forward.",
				field("acceptance_criteria", "SKEPTIC_REVIEW needs acceptance criteria.",
					boolean(), func(p *policy) *bool { return &p.Gates.AcceptanceCriteria }),
				field("skeptic_review", "APPROVED needs a Skeptic Review that passed.",
					boolean(), func(p *policy) *bool { return &p.Gates.SkepticReview }),
				field("evidence", "VERIFIED and DONE need evidence.",
					boolean(), func(p *policy) *bool { return &p.Gates.Evidence }),
			),
			labels(),
			section("wip", "How many lanes may be live at once. 0 is no limit.",
				field("per_builder", "Live lanes of one builder.", limit(), func(p *policy) *int { return &p.WIP.PerBuilder }),
				field("per_goal", "Live lanes of one goal.", limit(), func(p *policy) *int { return &p.WIP.PerGoal }),
			),
			field("require_task", "Fail the check on a pull request that is linked to no task.",
				boolean(), func(p *policy) *bool { return &p.RequireTask }),
			field("digest", "Keep the digest issue.", boolean(), func(p *policy) *bool { return &p.Digest }),
		}
	})
	return builtKeys
}

// field is a key that holds one value or one list.
func field[T, V any](name, help string, v value[V], at func(*T) *V) key[T] {
	return key[T]{
		name:   name,
		schema: v.schema.with(help),
		read: func(r *reader, n *yaml.Node, into *T) {
			if got, ok := v.read(r, n); ok {
				*at(into) = got
			}
		},
		show: func(from *T) []string { return []string{v.show(*at(from))} },
	}
}

// section is a key that holds other keys.
func section[T any](name, help string, keys ...key[T]) key[T] {
	return key[T]{
		name:   name,
		schema: object(keys).with(help),
		read:   func(r *reader, n *yaml.Node, into *T) { readMap(r, n, keys, into) },
		show:   func(*T) []string { return nil },
		keys:   keys,
	}
}

func workingHours() key[policy] {
	const always = "always"
	end := clock()
	end.read = func(r *reader, n *yaml.Node) (int, bool) {
		r.endMayBeAfternoon = len(textOf(n)) == len("5:00") && textOf(n)[1] == ':'
		return clock().read(r, n)
	}
	k := section("working_hours", "When the silence and response clocks run. Default: always.",
		field("days", "Default: every day.", days(), func(p *policy) *[]time.Weekday { return &p.WorkingHours.Days }),
		field("from", "When the day starts. Default: midnight.", clock(), func(p *policy) *int { return &p.WorkingHours.From }),
		field("to", "When it ends; on the next day if that is not after from. Default: midnight.",
			end, func(p *policy) *int { return &p.WorkingHours.To }),
		field("zone", "An IANA time zone, such as Europe/Paris. Default: UTC.",
			zone(), func(p *policy) *string { return &p.WorkingHours.Zone }),
	)
	// A repository needs a way to drop its owner's hours.
	k.schema = schema{Description: k.schema.Description, AnyOf: []schema{k.schema.with(""), {Enum: []string{always}}}}
	k.read = func(r *reader, n *yaml.Node, p *policy) {
		if plain(textOf(n)) == always {
			p.WorkingHours = protocol.WorkingHours{}
			return
		}
		readMap(r, n, k.keys, p)
	}
	k.show = func(p *policy) []string {
		if len(p.WorkingHours.Days) == 0 {
			return []string{always}
		}
		return nil
	}
	return k
}

func labels() key[policy] {
	var keys []key[policy]
	for _, spec := range protocol.LabelSpecs {
		name := labelName()
		keys = append(keys, key[policy]{
			name:   string(spec.Label),
			schema: name.schema.with("Default: " + spec.Name),
			read: func(r *reader, n *yaml.Node, p *policy) {
				switch got, ok := name.read(r, n); {
				case !ok:
				case got == spec.Name:
					delete(p.Labels, spec.Label)
				case p.Labels == nil:
					p.Labels = map[protocol.Label]string{spec.Label: got}
				default:
					p.Labels[spec.Label] = got
				}
			},
			show: func(p *policy) []string {
				if got, renamed := p.Labels[spec.Label]; renamed {
					return []string{got}
				}
				return nil
			},
		})
	}
	return section("labels", "Other names for Heed's labels.", keys...)
}

func roster() key[policy] {
	keys := []key[agent]{
		field("name", "What the agent signs in a From line.", agentName(), func(a *agent) *string { return &a.Name }),
		field("login", "The account that it posts through: a login or name[bot].", login(), func(a *agent) *string { return &a.Login }),
		field("role", "Default: builder.", role(), func(a *agent) *protocol.Role { return &a.Role }),
		field("paths", "Globs of the files that its pull requests may change. Default: all.",
			globs(), func(a *agent) *[]string { return &a.Paths }),
	}
	item := object(keys)
	item.Required = []string{"name", "login"}
	return key[policy]{
		name:   "agents",
		schema: schema{Type: "array", Items: &item, Description: "Named agents, several of which may share one login."},
		read:   func(r *reader, n *yaml.Node, p *policy) { p.Agents = r.readAgents(n, keys) },
		show:   showAgents,
	}
}

func (r *reader) readAgents(n *yaml.Node, keys []key[agent]) []agent {
	var agents []agent
	lines := map[string]int{}
	for _, item := range r.items(n) {
		a, before := agent{Role: protocol.Builder}, len(r.problems)
		readMap(r, item, keys, &a)
		switch first, twice := lines[a.Name]; {
		case len(r.problems) > before:
		case a.Name == "":
			r.fail(item.Line, "an agent has no name", "add name: with the word that it signs in its From line")
		case a.Login == "":
			r.fail(item.Line, a.Name+" has no login", "add login: with the account that it posts through")
		case twice:
			r.fail(item.Line, fmt.Sprintf("the name %s is already taken on line %d", a.Name, first), "give each agent its own name")
		case slices.Contains(roles, protocol.Role(a.Name)) && a.Name != string(a.Role):
			r.fail(item.Line, fmt.Sprintf("the name %s would read as a role that the agent does not hold", a.Name),
				"choose another name, or set role: "+a.Name)
		default:
			lines[a.Name] = item.Line
			agents = append(agents, a)
		}
	}
	return agents
}

func showAgents(p *policy) []string {
	if len(p.Agents) == 0 {
		return []string{"none"}
	}
	lines := make([]string, len(p.Agents))
	for i, a := range p.Agents {
		lines[i] = fmt.Sprintf("%s: %s through %s", a.Name, a.Role, a.Login)
		if len(a.Paths) > 0 {
			lines[i] += ", in " + strings.Join(a.Paths, ", ")
		}
	}
	return lines
}
