package reconcile

import (
	"context"
	"slices"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/secret"
	"heed/internal/store"
)

// triage says whether the thread must be read. If not, it plans for what needs no order:
// reports, commits, and whatever a poll has shown for the second time.
func (p *pass) triage(ctx context.Context, remarks []store.Remark) (local plan, read bool, err error) {
	reading, gone := p.thread.Reading, p.thread.Task.Gone
	if p.known && !gone && (reading.Updated.IsZero() || !reading.Again.IsZero() && !reading.Again.After(p.now)) {
		return plan{}, true, nil
	}
	for _, o := range p.observations {
		news, err := p.news(ctx, o)
		if news || err != nil {
			return plan{}, true, err
		}
	}
	if !p.known {
		return plan{}, false, nil
	}
	local = plan{observations: p.observations, remarks: remarks}
	local.acts, err = p.loose(ctx, p.observedVersions(), remarks)
	return local, false, err
}

// news reports whether an observation may show something that has not been ruled on and matters.
func (p *pass) news(ctx context.Context, o store.Observation) (bool, error) {
	switch o.Kind {
	case store.SawComment, store.SawCommentDeleted, store.SawRelay:
		return p.commentIsNews(ctx, o)
	case store.SawEvent:
		return !p.own(o.By) && p.eventIsNews(*o.Event), nil
	case store.SawIssue:
		return p.issueIsNews(*o.Issue), nil
	case store.SawEdit:
		return p.known && (o.Before.Title != o.Issue.Title || define(o.Issue.Title, o.Issue.Body).Text.Hash != p.thread.Task.Text.Hash ||
			define(o.Before.Title, o.Before.Body).Text.Hash != p.thread.Task.Text.Hash), nil
	case store.SawChange:
		return p.known, nil
	case store.SawNeed:
		return !p.known, nil
	}
	return false, nil
}

func (p *pass) commentIsNews(ctx context.Context, o store.Observation) (bool, error) {
	if p.own(o.Post.Author) {
		// Heed has written here, so the issue is one that it must know.
		return !p.known || p.ahead(o.Post), nil
	}
	for _, v := range versionsOf(o) {
		if p.ruled(v) {
			continue
		}
		comment, err := p.comment(ctx, v)
		if err != nil {
			return false, err
		}
		if !comment.Plain() && comment.Body.Unreadable != unread.Unreadable && (!v.hearsay || comment.Halts()) {
			return true, nil
		}
	}
	return false, nil
}

func (p *pass) eventIsNews(e store.Event) bool {
	if e.ID != "" && p.thread.Task.Memory.Knows(protocol.Event{ID: e.ID, At: e.At}) {
		return false
	}
	switch github.Kind(e.Kind) {
	case github.Labeled, github.Unlabeled:
		_, ours := p.repo.Policy.LabelNamed(e.Label)
		return p.known && (ours || e.Label == "") || governs(p.repo.Policy, e.Label)
	case github.Renamed:
		return p.known && e.At.After(p.thread.Task.Edited)
	}
	return p.known
}

func (p *pass) issueIsNews(issue protocol.Issue) bool {
	if !p.known {
		return slices.ContainsFunc(issue.Labels, func(name string) bool { return governs(p.repo.Policy, name) })
	}
	task, reading := p.thread.Task, p.thread.Reading
	if issue.Updated.Before(reading.Updated) || issue.ID == 0 && !task.Gone {
		return false // It is older than what was read, or only says that the issue was opened.
	}
	present := define(issue.Title, issue.Body)
	return task.Gone || !sameFace(p.faceOf(issue), p.thread.Face) || present.Title != task.Title ||
		issue.Blockers != reading.Blockers || issue.HasParent && task.Parent == protocol.Key{} || issue.Locked != reading.Locked ||
		issue.Comments < reading.Comments || present.Text.Hash != task.Text.Hash
}

// governs reports whether a label shows that an issue is, or is meant to be, under the protocol.
func governs(policy protocol.Policy, name string) bool {
	label, ours := policy.LabelNamed(name)
	return ours && label != protocol.LabelGoal
}

// define reads an issue's text for the rules.
func define(title, body string) protocol.Edit {
	title, inTitle := secret.Redact(title)
	body, inBody := secret.Redact(body)
	return protocol.Edit{Title: title, Text: record.ParseDefinition(title, body), Secrets: slices.Concat(inTitle, inBody)}
}
