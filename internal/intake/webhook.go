package intake

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// delivery is one webhook on its way into the store.
type delivery struct {
	*Intake
	payload
	// observations and steps are all that it leads to.
	observations []store.Observation
	steps        []func(context.Context, *store.Tx) error
}

var events = map[string]func(*delivery){
	"issue_comment":             (*delivery).comment,
	"issues":                    (*delivery).issue,
	"sub_issues":                func(d *delivery) { d.relation("sub_issue", "parent_issue") },
	"issue_dependencies":        func(d *delivery) { d.relation("blocked_issue") },
	"label":                     (*delivery).label,
	"pull_request":              (*delivery).pull,
	"merge_group":               (*delivery).mergeGroup,
	"check_run":                 func(d *delivery) { d.rerun("check_run") },
	"check_suite":               func(d *delivery) { d.rerun("check_suite") },
	"push":                      (*delivery).push,
	"member":                    (*delivery).forget,
	"membership":                (*delivery).forget,
	"team":                      (*delivery).forget,
	"repository":                (*delivery).rediscover,
	"installation":              (*delivery).rediscover,
	"installation_repositories": (*delivery).rediscover,
}

// Receive stores what a signed webhook shows. When it returns nil, that is on disk. It keeps body.
func (in *Intake) Receive(ctx context.Context, event string, body []byte) error {
	handle, wanted := events[event]
	if !wanted {
		return nil
	}
	d := &delivery{Intake: in, payload: parse(body)}
	if in.App.Is(account(d.payload["sender"])) {
		return nil // Heed knows what it wrote.
	}
	handle(d)
	if len(d.observations)+len(d.steps) == 0 {
		return nil
	}
	for _, o := range d.observations {
		if o.Key.Repo == 0 || o.Key.Number <= 0 || o.Post != nil && o.Post.ID == 0 {
			return fmt.Errorf("%s names no repository, issue or comment: %w", event, github.ErrPayload)
		}
	}
	installation := d.payload.installation()
	return in.Store.Write(ctx, func(tx *store.Tx) error {
		for _, step := range d.steps {
			if err := step(ctx, tx); err != nil {
				return err
			}
		}
		for _, o := range d.observations {
			if _, err := saw(ctx, tx, installation, o); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *delivery) saw(o store.Observation) {
	o.Delivered = true
	d.observations = append(d.observations, o)
}

// inRepo adds a step that needs the repository. One that Heed does not know yet will be read whole.
func (d *delivery) inRepo(step func(context.Context, *store.Tx, store.Repo) error) {
	d.steps = append(d.steps, func(ctx context.Context, tx *store.Tx) error {
		repo, known, err := tx.Repo(ctx, d.repo())
		if !known {
			return err
		}
		return step(ctx, tx, repo)
	})
}

func (d *delivery) comment() {
	o := store.Observation{Kind: store.SawComment, Key: d.key("issue"), Post: post(d.payload["comment"])}
	o.Pull = d.payload["issue"].Get("pull_request").IsObject()
	switch d.action() {
	case "created":
	case "edited":
		o.By, o.Before = account(d.payload["sender"]), &store.Text{Body: d.payload["changes"].Get("body.from").Str}
	case "deleted":
		o.Kind = store.SawCommentDeleted
	default:
		return
	}
	d.saw(o)
}

func (d *delivery) issue() {
	subject := d.payload["issue"]
	o := store.Observation{Kind: store.SawChange, Key: d.key("issue"), By: account(d.payload["sender"])}
	switch action := d.action(); github.Kind(action) {
	case github.Labeled, github.Unlabeled, github.Assigned, github.Unassigned, github.Closed, github.Reopened:
		o.Kind = store.SawEvent
		o.Event = &store.Event{Kind: action, At: instant(subject.Get("updated_at")), Label: d.payload["label"].Get("name").Str}
	case "opened":
		o.Kind, o.Issue = store.SawIssue, issue(subject)
		for _, name := range subject.Get("labels.#.name").Array() {
			o.Issue.Labels = append(o.Issue.Labels, name.Str)
		}
		if len(o.Issue.Labels) == 0 {
			return
		}
	case "edited":
		o.Kind, o.Issue = store.SawEdit, issue(subject)
		o.Before = &store.Text{Title: o.Issue.Title, Body: o.Issue.Body}
		if title := d.payload["changes"].Get("title.from"); title.Exists() {
			o.Before.Title = title.Str
		}
		if body := d.payload["changes"].Get("body"); body.Exists() {
			o.Before.Body = body.Get("from").Str
		}
	case "deleted", "transferred", "locked", "unlocked":
	default:
		return
	}
	d.saw(o)
}

func (d *delivery) relation(fields ...string) {
	for _, field := range fields {
		d.saw(store.Observation{Kind: store.SawChange, Key: d.related(field)})
	}
}

// label answers the renaming or deletion of a label, which takes it off every issue without an event on any.
func (d *delivery) label() {
	name := d.payload["label"].Get("name").Str
	if d.action() != "deleted" {
		name = d.payload["changes"].Get("name.from").Str
	}
	d.inRepo(func(ctx context.Context, tx *store.Tx, repo store.Repo) error {
		label, ours := repo.Policy.LabelNamed(name)
		if !ours {
			return nil
		}
		tasks, err := tx.LiveTasks(ctx, repo.ID)
		for _, task := range tasks {
			if err == nil && slices.Contains(task.Labels(), label) {
				err = tx.Observe(ctx, repo.Installation, store.Observation{Kind: store.SawChange, Key: task.Key})
			}
		}
		return err
	})
}

func (d *delivery) pull() {
	if slices.Contains([]string{"opened", "reopened", "synchronize", "edited", "closed"}, d.action()) {
		d.saw(store.Observation{Kind: store.SawChange, Key: d.key("pull_request"), Pull: true})
	}
}

// A merge group lists no pull requests, but its branch is named after the one that it adds.
var queueBranch = regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`)

func (d *delivery) mergeGroup() {
	group := d.payload["merge_group"]
	if match := queueBranch.FindStringSubmatch(group.Get("head_ref").Str); match != nil && d.action() == "checks_requested" {
		number, _ := strconv.Atoi(match[1]) // Too many digits give a number that no pull request has.
		key := protocol.Key{Repo: d.repo(), Number: number}
		d.saw(store.Observation{Kind: store.SawMergeGroup, Key: key, Pull: true, SHA: group.Get("head_sha").Str})
	}
}

// rerun reads the pull requests again, since GitHub sends no webhook for a link made by hand.
func (d *delivery) rerun(field string) {
	if d.action() != "rerequested" {
		return
	}
	sha := d.payload[field].Get("head_sha").Str
	d.inRepo(func(ctx context.Context, tx *store.Tx, repo store.Repo) error {
		pulls, err := tx.PullsAt(ctx, repo.ID, sha)
		if err != nil {
			return err
		}
		for _, pull := range pulls {
			if err := tx.Observe(ctx, repo.Installation, store.Observation{Kind: store.SawChange, Key: pull.Key, Pull: true}); err != nil {
				return err
			}
		}
		return tx.ForgetChecked(ctx, repo.ID, sha)
	})
}

func (d *delivery) push() {
	repository := d.payload["repository"]
	if d.payload["ref"].Str == "refs/heads/"+repository.Get("default_branch").Str {
		d.inRepo(doubtSettings)
	}
	const mostTasks = 100
	commits, now := map[int][]protocol.Commit{}, d.Clock.Now().UTC()
	var numbers []int
	d.payload["commits"].ForEach(func(_, commit gjson.Result) bool {
		if commit.Get("distinct").Type == gjson.False {
			return true // It was pushed before, to another branch.
		}
		for _, ref := range record.Refs(commit.Get("message").Str) {
			if ref.Repo == "" || strings.EqualFold(ref.Repo, repository.Get("full_name").Str) {
				if commits[ref.Number] == nil {
					numbers = append(numbers, ref.Number)
				}
				commits[ref.Number] = append(commits[ref.Number], protocol.Commit{SHA: commit.Get("id").Str, At: pushedAt(repository, now)})
			}
		}
		return len(numbers) < mostTasks
	})
	for _, number := range numbers {
		d.saw(store.Observation{Kind: store.SawCommits, Key: protocol.Key{Repo: d.repo(), Number: number}, Commits: commits[number]})
	}
}

// doubtSettings has heed.yml read again wherever this repository's applies. That costs
// nothing if it is unchanged, and a push does not always list the files that it touches.
func doubtSettings(ctx context.Context, tx *store.Tx, repo store.Repo) error {
	under, err := tx.Under(ctx, repo)
	for _, repo := range under {
		if err == nil {
			err = tx.Doubt(ctx, repo.Repo)
		}
	}
	return err
}

// forget has roles asked for again, so that the next act is ruled on with the access that was just given or taken.
func (d *delivery) forget() { d.App.Forget(d.payload.installation()) }

func (d *delivery) rediscover() {
	d.forget()
	d.steps = append(d.steps, func(ctx context.Context, tx *store.Tx) error { return tx.Wake(ctx, store.Discover) })
}
