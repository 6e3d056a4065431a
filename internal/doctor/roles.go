package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"heed/internal/github"
	"heed/internal/protocol"
)

const rolesCheck = "roles"

var roleNames = map[protocol.Role]string{protocol.Founder: "founder", protocol.CoS: "CoS", protocol.Builder: "builder"}

// roles finds who holds each role, by the rules' own reckoning.
func (v *visit) roles(ctx context.Context) {
	policy := v.Policy
	people := map[string]protocol.Person{} // by lower-case login
	named := map[string][]string{}         // the roles in which each is named
	for _, role := range []protocol.Role{protocol.Founder, protocol.CoS, protocol.Builder} {
		for _, entry := range policy.Holders(role) {
			found, err := v.resolve(ctx, entry, role)
			if !v.answered(rolesCheck, err) {
				return
			}
			for _, who := range found {
				login := strings.ToLower(who.Login)
				who.Teams = append(who.Teams, people[login].Teams...)
				who.Permission = cmp.Or(who.Permission, people[login].Permission)
				people[login], named[login] = who, slices.Compact(append(named[login], roleNames[role]))
			}
		}
	}
	if len(policy.Roles.Founders) == 0 || len(policy.Roles.CoS) == 0 {
		managers, err := v.client.Managers(ctx, v.repo)
		if !v.answered(rolesCheck, err) {
			return
		}
		for _, login := range managers {
			who := people[strings.ToLower(login)]
			who.Login, who.Permission = login, protocol.Maintain
			people[strings.ToLower(login)] = who
		}
	}

	holders := map[protocol.Role][]string{}
	for _, login := range slices.Sorted(maps.Keys(people)) {
		who := people[login]
		role := policy.RoleOf(who)
		holders[role] = append(holders[role], who.Login)
		roles := named[login]
		if role == protocol.Founder && slices.Contains(roles, roleNames[protocol.CoS]) {
			holders[protocol.CoS] = append(holders[protocol.CoS], who.Login)
		}
		if role == protocol.Founder && !slices.Contains(roles, roleNames[role]) {
			roles = append([]string{roleNames[role]}, roles...)
		}
		// A founder may do all that the CoS may, so one person as both is no sharing.
		speaks := slices.ContainsFunc(policy.Agents, func(a protocol.Agent) bool { return strings.EqualFold(a.Login, login) })
		if len(roles) > 1 && (speaks || policy.Shared(login)) {
			v.add(Warn, rolesCheck, fmt.Sprintf("%s is shared between roles (%s). Heed can only take its word for who speaks: this stops mistakes, not lies.", who.Login, strings.Join(roles, ", ")),
				"Use one login or App per role.")
		}
	}
	v.judgeHolders(holders[protocol.Founder], holders[protocol.CoS])
}

func (v *visit) judgeHolders(founders, cos []string) {
	switch {
	case len(founders)+len(cos) == 0:
		v.add(Fail, rolesCheck, "Nobody is CoS or founder, so no halt can be lifted.", "Name someone under roles.cos in heed.yml.")
	case len(founders) == 0:
		v.add(Warn, rolesCheck, "Nobody is founder, so nobody can be asked for a decision.", "Name someone under roles.founders in heed.yml.")
	case len(cos) > 0:
		v.ok(rolesCheck, "Founders: %s. CoS: %s.", some(founders), some(cos))
	case len(v.Policy.Holders(protocol.CoS)) > 0:
		v.add(Warn, rolesCheck, "Nobody is CoS, so only the founders can lift a halt.", "Name someone who exists under roles.cos in heed.yml.")
	default:
		v.ok(rolesCheck, "Founders, who also act as CoS: %s.", some(founders))
	}
}

// resolve lists the people that an entry of heed.yml stands for, and notes why it stands for none.
func (v *visit) resolve(ctx context.Context, entry string, role protocol.Role) ([]protocol.Person, error) {
	as := fmt.Sprintf("%s, named as %s, ", entry, roleNames[role])
	if strings.Contains(entry, "/") {
		logins, err := v.client.TeamMembers(ctx, entry)
		switch {
		case errors.Is(err, github.ErrNotFound):
			v.add(Fail, rolesCheck, as+"is no team of "+v.repo.Owner+".", "Write the team as it stands in its address on GitHub: "+v.repo.Owner+"/team-name.")
			return nil, nil
		case err == nil && len(logins) == 0:
			v.add(Warn, rolesCheck, as+"has no members.", "Add someone to the team.")
		}
		var members []protocol.Person
		for _, login := range logins {
			members = append(members, protocol.Person{Account: protocol.Account{Login: login}, Teams: []string{entry}})
		}
		return members, err
	}

	account, err := v.client.Account(ctx, entry)
	switch {
	case errors.Is(err, github.ErrNotFound):
		v.add(Fail, rolesCheck, as+"does not exist, and anyone could register it.", "Correct the login in heed.yml. An App is written name[bot].")
		return nil, nil
	case err != nil:
		return nil, err
	}
	who, err := v.client.Person(ctx, v.repo, account, nil)
	if err == nil && !who.Bot && who.Permission == protocol.NoAccess {
		v.add(Warn, rolesCheck, as+"has no write access here.", "Grant it at "+v.repo.URL+"/settings/access, or correct the login. An App is written name[bot].")
	}
	return []protocol.Person{who}, err
}

func some(logins []string) string {
	const most = 5
	if len(logins) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(logins[:most], ", "), len(logins)-most)
	}
	return strings.Join(logins, ", ")
}
