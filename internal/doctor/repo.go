package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"heed/internal/config"
	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/publish"
	"heed/internal/secret"
)

// visit is the examination of one repository.
type visit struct {
	*exam
	chart
	client *github.Client
	repo   protocol.Repo
	config.Config
}

func (e *exam) repo(ctx context.Context, repo protocol.Repo) []Finding {
	v := &visit{exam: e, chart: chart{subject: repo.FullName()}, client: e.app.Client(repo.Installation), repo: repo}
	if repo.Archived {
		v.ok("mode", "Archived, so Heed leaves it alone.")
		return v.findings
	}
	if v.configuration(ctx) {
		v.mode(ctx)
		if v.Policy.Mode != protocol.Off {
			v.roles(ctx)
		}
	}
	v.requiredCheck(ctx)
	return v.findings
}

// configuration reports whether the files are valid. If not, only the server knows what is in force.
func (v *visit) configuration(ctx context.Context) bool {
	const check = "configuration"
	owner, own, err := v.client.Config(ctx, v.repo)
	if !v.answered(check, err) {
		return false
	}
	v.Config, err = config.Load(owner, own)
	problems, _ := errors.AsType[config.Problems](err)
	for _, problem := range problems {
		cause, _ := secret.Redact(strings.TrimSuffix(problem.String(), "; "+problem.Fix))
		fix, _ := secret.Redact(problem.Fix)
		v.add(Fail, check, cause+". The last good file stays in force; if there was none, Heed takes only halts.", fix)
	}
	switch {
	case err != nil:
	case owner != nil && own != nil:
		v.ok(check, "Its own %s, over the owner's.", config.Path)
	case owner != nil:
		v.ok(check, "The owner's %s.", config.Path)
	case own != nil:
		v.ok(check, "Its own %s.", config.Path)
	default:
		v.ok(check, "No file, so the defaults hold.")
	}
	if own == nil {
		v.misnamed(ctx, check)
	}
	return err == nil
}

// misnamed looks for settings under the other spelling of YAML's extension.
func (v *visit) misnamed(ctx context.Context, check string) {
	stray := strings.TrimSuffix(config.Path, ".yml") + ".yaml"
	if _, err := v.client.File(ctx, v.repo, stray, ""); err == nil {
		v.add(Warn, check, "Heed does not read "+stray+".", "Rename it to "+config.Path+".")
	}
}

func (v *visit) mode(ctx context.Context) {
	const check = "mode"
	// With no file, the server chose the mode when it first saw the repository, and signed it into the digest.
	if !v.Present {
		digests, err := v.client.IssuesWith(ctx, v.repo, mark.DigestLabel, "all")
		if errors.Is(err, github.ErrGone) {
			v.Policy.Mode = protocol.Off
			v.add(Warn, check, "Its issues are turned off, so it can have no task.", "Turn them on at "+v.repo.URL+"/settings.")
			return
		}
		if !v.answered(check, err) {
			return
		}
		for _, digest := range digests {
			if standing := new(mark.Standing); v.app.Is(digest.Author) && v.seal.Open(digest.Body, standing) && standing.Mode == protocol.Observe {
				v.Policy.Mode = protocol.Observe
			}
		}
	}
	switch v.Policy.Mode {
	case protocol.Observe:
		v.add(Warn, check, "observe: Heed writes only the digest, and enforces nothing.", "Read the digest, then commit "+config.Path+" with mode: enforce.")
	default:
		v.ok(check, "%s.", v.Policy.Mode)
	}
}

func (v *visit) requiredCheck(ctx context.Context) {
	const check = "required check"
	needs, err := v.client.Requirements(ctx, v.repo)
	switch {
	case errors.Is(err, github.ErrNotFound):
		v.ok(check, "It has no commits yet.")
		return
	case errors.Is(err, github.ErrRefused) && strings.Contains(err.Error(), "Upgrade"):
		v.add(Warn, check, "Its plan has no required checks, so a halt does not block a merge.", "Make the repository public, or move to a paid plan.")
		return
	case !v.answered(check, err):
		return
	}
	checks, name, branch := needs.Checks, publish.CheckName, v.repo.DefaultBranch
	where := " at " + v.repo.URL + "/settings/rules, or in its branch protection."
	if slices.ContainsFunc(checks, func(c github.RequiredCheck) bool { return c.Name == publish.ConfigCheckName }) {
		v.add(Fail, check, publish.ConfigCheckName+" is required, but only a pull request that edits heed.yml gets it.", "Stop requiring it"+where)
	}
	checks = slices.DeleteFunc(checks, func(c github.RequiredCheck) bool { return c.Name != name })
	silent := v.Policy.Mode == protocol.Observe || v.Policy.Mode == protocol.Off
	switch {
	case len(checks) == 0 && silent:
	case len(checks) == 0:
		v.add(Warn, check, name+" is not required on "+branch+", so a halt does not block a merge.", "Require it from "+v.self.Slug+where)
	case silent:
		v.add(Fail, check, name+" is required, but Heed does not write it in this mode, so nothing can merge.", "Set mode: enforce, or stop requiring it"+where)
	case slices.ContainsFunc(checks, func(c github.RequiredCheck) bool { return c.App > 0 && c.App != v.self.ID }):
		v.add(Fail, check, name+" is required from another App, so Heed's result does not count.", "Choose "+v.self.Slug+" as its source"+where)
	case needs.MergeQueue && v.hookless:
		v.add(Fail, check, "The merge queue waits for "+name+", but only a webhook tells Heed of a queue, so nothing can merge.", "Give the App a webhook, or stop requiring the queue"+where)
	case !slices.Contains(checks, github.RequiredCheck{Name: name, App: v.self.ID}):
		v.add(Warn, check, name+" is required from any source, so anyone with write access can pass it.", "Choose "+v.self.Slug+" as its source"+where)
	default:
		v.ok(check, "%s is required on %s.", name, branch)
	}
}
