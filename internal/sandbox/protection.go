package sandbox

// Protection is the checks that the default branch requires.
type Protection struct {
	Checks  []string
	App     *App // the only App whose runs count; nil is any
	Ruleset bool // set by a ruleset, rather than by classic branch protection
	// MergeQueue requires one. As on GitHub, only a ruleset shows it.
	MergeQueue bool
}

// Protect replaces the default branch's protection.
func (r *Repo) Protect(p Protection) {
	defer r.g.lock()()
	r.protection = p
}

// protection returns what the branch in the path requires in one of the two ways.
func (c *call) protection(ruleset bool) Protection {
	if p := c.repo.protection; c.params["branch"] == DefaultBranch && p.Ruleset == ruleset {
		return p
	}
	return Protection{}
}

func (p Protection) checksJSON() obj {
	var app any
	if p.App != nil {
		app = p.App.ID
	}
	return obj{
		"enforcement_level": choose(len(p.Checks) > 0, "everyone", "off"), "contexts": append([]string{}, p.Checks...),
		"checks": each(p.Checks, func(name string) obj { return obj{"context": name, "app_id": app} }),
	}
}

// getBranch shows classic required checks to anyone who can read contents.
func (c *call) getBranch() reply {
	name, p := c.params["branch"], c.protection(false)
	head := c.repo.branches[name]
	if head == nil {
		return refuse(404, "Branch not found")
	}
	address := c.repo.apiURL() + "/branches" + escapePath(name)
	return ok(obj{
		"name": name, "commit": head.json(), "protected": len(p.Checks)+len(c.protection(true).Checks) > 0,
		"protection": obj{"enabled": len(p.Checks) > 0, "required_status_checks": p.checksJSON()}, "protection_url": address + "/protection",
		"_links": obj{"self": address, "html": c.repo.htmlURL() + "/tree" + escapePath(name)},
	})
}

func (c *call) getProtection() reply {
	p := c.protection(false)
	if len(p.Checks) == 0 {
		return refuse(404, "Branch not protected")
	}
	return ok(obj{"url": c.repo.apiURL() + "/branches/" + DefaultBranch + "/protection", "required_status_checks": p.checksJSON()})
}

func (c *call) listRules() reply {
	p := c.protection(true)
	if len(p.Checks) == 0 {
		return ok([]obj{})
	}
	checks := each(p.Checks, func(name string) obj {
		if p.App == nil {
			return obj{"context": name}
		}
		return obj{"context": name, "integration_id": p.App.ID}
	})
	rule := func(kind string, parameters obj) obj {
		return obj{"type": kind, "ruleset_id": c.repo.ID, "ruleset_source_type": "Repository", "ruleset_source": c.repo.fullName(), "parameters": parameters}
	}
	rules := []obj{rule("required_status_checks", obj{"strict_required_status_checks_policy": false, "required_status_checks": checks})}
	if p.MergeQueue {
		rules = append(rules, rule("merge_queue", obj{
			"check_response_timeout_minutes": 60, "grouping_strategy": "ALLGREEN", "max_entries_to_build": 5, "max_entries_to_merge": 5,
			"merge_method": "MERGE", "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 5,
		}))
	}
	return ok(rules)
}
