package sandbox

import (
	"cmp"
	"slices"
	"time"
)

const (
	maxCheckText   = 65535
	maxAnnotations = 50
	maxActions     = 3
)

// A CheckRun is one check run as it stands.
type CheckRun struct {
	ID                     int64
	App, Name, SHA         string
	Status, Conclusion     string
	Title, Summary, Text   string
	DetailsURL, ExternalID string
	Started, Completed     time.Time
}

// Passes reports whether the run would satisfy a required check.
func (r CheckRun) Passes() bool {
	return slices.Contains([]string{"success", "neutral", "skipped"}, r.Conclusion)
}

type run struct {
	app    *App
	commit *commit
	suite  int64
	states history[CheckRun]
}

// CheckRuns returns every run on a commit, oldest first.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	defer r.g.lock()()
	return each(r.runsOn(sha), func(x *run) CheckRun { return x.states.latest() })
}

// Check returns the newest run with a name on a commit, which is the one that counts.
func (r *Repo) Check(sha, name string) (CheckRun, bool) {
	runs := r.CheckRuns(sha)
	slices.Reverse(runs)
	return find(runs, func(x CheckRun) bool { return x.Name == name })
}

// Check returns the run that counts on the pull request's head.
func (p *Pull) Check(name string) (CheckRun, bool) { return p.repo.Check(p.Head(), name) }

func (r *Repo) runsOn(sha string) []*run {
	return filter(r.runs, func(x *run) bool { return x.commit.sha == sha })
}

// Rerun presses "Re-run" on the newest run with a name.
func (r *Repo) Rerun(by, sha, name string) {
	defer r.g.lock()()
	named := filter(r.runsOn(sha), func(x *run) bool { return x.states.latest().Name == name })
	if len(named) == 0 {
		panic("sandbox: no check " + name + " on " + sha)
	}
	x := named[len(named)-1]
	x.announce("rerequested", r.g.actor(by))
}

// RerunAll presses "Re-run all checks" on a commit.
func (r *Repo) RerunAll(by, sha string) {
	defer r.g.lock()()
	asked := map[*App]bool{}
	for _, x := range r.runsOn(sha) {
		if !asked[x.app] {
			asked[x.app] = true
			r.emitTo(x.app, "check_suite", "rerequested", r.g.actor(by).account, func() obj {
				return obj{"check_suite": x.suiteJSON().with(obj{"head_commit": x.commit.simpleJSON(),
					"latest_check_runs_count": len(r.runsOn(sha)), "check_runs_url": x.suiteURL() + "/check-runs"})}
			})
		}
	}
}

func (x *run) announce(action string, by actor) {
	x.commit.repo.emitTo(x.app, "check_run", action, by.account, func() obj {
		return obj{"check_run": x.json(present).with(obj{"check_suite": x.suiteJSON()})}
	})
}

func (x *run) pullsJSON() []obj {
	r := x.commit.repo
	side := func(branch string) obj {
		return obj{"ref": branch, "sha": r.branches[branch].sha, "repo": obj{"id": r.ID, "name": r.name, "url": r.apiURL()}}
	}
	pulls := filter(r.pulls(), func(p *Pull) bool {
		return !p.fork && p.heads.latest() == x.commit && p.states.latest().closed.IsZero()
	})
	return each(pulls, func(p *Pull) obj {
		return obj{"id": p.pullID, "number": p.Number, "url": p.apiURL(), "head": side(p.branch), "base": side(p.base)}
	})
}

func (x *run) suiteURL() string { return x.commit.repo.apiURL() + "/check-suites/" + itoa(x.suite) }

func (x *run) suiteJSON() obj {
	s := x.states.latest()
	return obj{"id": x.suite, "node_id": nodeID("CS", x.suite), "url": x.suiteURL(), "app": x.app.json(),
		"head_sha": s.SHA, "head_branch": nil, "before": nil, "after": s.SHA, "pull_requests": x.pullsJSON(),
		"status": s.Status, "conclusion": orNull(s.Conclusion), "created_at": stamp(s.Started), "updated_at": stamp(s.Started)}
}

func (x *run) json(m moment) obj {
	s, _ := x.states.at(m)
	r := x.commit.repo
	address := r.apiURL() + "/check-runs/" + itoa(s.ID)
	return obj{
		"id": s.ID, "node_id": nodeID("CR", s.ID), "name": s.Name, "head_sha": s.SHA, "external_id": s.ExternalID,
		"url": address, "html_url": r.htmlURL() + "/runs/" + itoa(s.ID), "details_url": cmp.Or(s.DetailsURL, x.app.manifest.URL, r.g.url),
		"status": s.Status, "conclusion": orNull(s.Conclusion), "started_at": stamp(s.Started), "completed_at": stamp(s.Completed),
		"output": obj{"title": orNull(s.Title), "summary": orNull(s.Summary), "text": orNull(s.Text),
			"annotations_count": 0, "annotations_url": address + "/annotations"},
		"check_suite": obj{"id": x.suite}, "app": x.app.json(), "pull_requests": x.pullsJSON(),
	}
}

type runForm struct {
	Name, Status, Conclusion string
	SHA                      string `json:"head_sha"`
	DetailsURL               string `json:"details_url"`
	ExternalID               string `json:"external_id"`
	Actions                  []any
	Output                   *struct {
		Title, Summary *string
		Text           string
		Annotations    []any
	}
}

var conclusions = []string{"", "action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"}

// apply returns s as the form leaves it, or the name of a field that is wrong.
func (f runForm) apply(s CheckRun, now time.Time) (_ CheckRun, wrong string) {
	s.Name, s.DetailsURL, s.ExternalID = cmp.Or(f.Name, s.Name), cmp.Or(f.DetailsURL, s.DetailsURL), cmp.Or(f.ExternalID, s.ExternalID)
	// A completed run stays completed, whatever status it is sent.
	if s.Conclusion = cmp.Or(f.Conclusion, s.Conclusion); s.Conclusion != "" {
		s.Status, s.Completed = "completed", now
	} else {
		s.Status = cmp.Or(f.Status, s.Status)
	}
	if out := f.Output; out != nil {
		if out.Title == nil || out.Summary == nil || len(out.Annotations) > maxAnnotations ||
			len(*out.Summary) > maxCheckText || len(out.Text) > maxCheckText {
			return s, "output"
		}
		s.Title, s.Summary, s.Text = *out.Title, *out.Summary, out.Text
	}
	switch {
	case s.Name == "":
		return s, "name"
	case !slices.Contains([]string{"queued", "in_progress", "completed"}, s.Status):
		return s, "status"
	case !slices.Contains(conclusions, s.Conclusion) || s.Status == "completed" && s.Conclusion == "":
		return s, "conclusion"
	case len(f.Actions) > maxActions:
		return s, "actions"
	}
	return s, ""
}

var appsOnly = refuse(403, "You must authenticate via a GitHub App.")

func (c *call) createRun() reply {
	var form runForm
	switch {
	case c.auth.app == nil:
		return appsOnly
	case !c.decode(&form):
		return unreadable
	case c.repo.commits[form.SHA] == nil:
		return refuse(422, "No commit found for SHA: "+form.SHA)
	}
	s, wrong := form.apply(CheckRun{App: c.auth.app.Slug, SHA: form.SHA, Status: "queued", Started: c.g.now()}, c.g.now())
	if wrong != "" {
		return invalid("CheckRun", wrong, "invalid")
	}
	s.ID = c.g.nextID()
	x := &run{app: c.auth.app, commit: c.repo.commits[form.SHA], suite: c.g.nextID()}
	if sibling, found := find(c.repo.runsOn(form.SHA), func(y *run) bool { return y.app == x.app }); found {
		x.suite = sibling.suite
	}
	x.states.set(c.g.clock.Now(), s)
	c.repo.runs = append(c.repo.runs, x)
	x.announce("created", c.auth.actor())
	if s.Conclusion != "" {
		x.announce("completed", c.auth.actor())
	}
	return created(x.json(present))
}

func (c *call) withRun(use func(*run) reply) reply {
	for _, x := range c.repo.runs {
		if s, exists := x.states.at(c.moment); exists && s.ID == c.number("check_run_id") {
			return use(x)
		}
	}
	return notFound
}

func (c *call) getRun() reply { return c.withRun(func(x *run) reply { return ok(x.json(c.moment)) }) }

func (c *call) updateRun() reply {
	return c.withRun(func(x *run) reply {
		var form runForm
		switch {
		case c.auth.app != x.app:
			return appsOnly
		case !c.decode(&form):
			return unreadable
		}
		s, wrong := form.apply(x.states.latest(), c.g.now())
		if wrong != "" {
			return invalid("CheckRun", wrong, "invalid")
		}
		x.states.set(c.g.clock.Now(), s)
		if form.Conclusion != "" {
			x.announce("completed", c.auth.actor())
		}
		return ok(x.json(present))
	})
}

func (c *call) listRuns() reply {
	return c.withCommit(func(found *commit) reply {
		runs, seen := c.repo.runsOn(found.sha), map[[2]string]bool{}
		slices.Reverse(runs)
		wanted := func(param, value string) bool { return cmp.Or(c.query.Get(param), value) == value }
		runs = filter(runs, func(x *run) bool {
			s, exists := x.states.at(c.moment)
			if !exists || seen[[2]string{s.App, s.Name}] {
				return false
			}
			seen[[2]string{s.App, s.Name}] = c.query.Get("filter") != "all"
			return wanted("check_name", s.Name) && wanted("status", s.Status) && wanted("app_id", itoa(x.app.ID))
		})
		return counted(c, "check_runs", runs, func(x *run) obj { return x.json(c.moment) })
	})
}
