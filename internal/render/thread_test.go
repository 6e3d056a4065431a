package render_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/render"
	"heed/internal/view"
)

var (
	start = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	shop  = protocol.Repo{ID: 1, Owner: "acme", Name: "shop", URL: "https://github.com/acme/shop"}
	vault = protocol.Repo{ID: 2, Owner: "acme", Name: "vault", URL: "https://github.com/acme/vault", Private: true}
)

const (
	issueBody = "## Objective\n\nCustomers can export their invoices.\n\n## Acceptance criteria\n\n- [ ] Invoices export as CSV\n- [ ] An export takes under 5 s\n\n## Timeline\n\n2027-01-08\n\n## Priority\n\nhigh\n"
	passed    = "## Skeptic Review\n\n**Verdict:** pass"
	handoff   = "## Handoff\n\n**Completed:** The export.\n**Evidence:** https://github.com/acme/shop/pull/7\n**Remaining:** Nothing.\n**Context:** Uses the report queue."
	blocker   = "## Blocker\n\n**Blocker:** The staging database is down.\n**Impact:** Cannot test.\n**Action taken:** Asked operations."
	question  = "## Decision Request\n\n**Question:** Do we export drafts too?\n**Recommendation:** No, only sent invoices."
)

func direction(kind, summary string) string {
	impact, action := "Adds a column.", "Noted."
	if kind == "contradiction" {
		impact, action = "Conflicts with acceptance criterion 1.", "Halted, waiting for the CoS."
	}
	return fmt.Sprintf("## Founder Direction\n\n**Task:** #42\n**Date:** 2027-01-04\n**Type:** %s\n**Summary:** %s\n**Impact:** %s\n**Action taken:** %s", kind, summary, impact, action)
}

func resolution(item, decision string) string {
	return fmt.Sprintf("## Resolution\n\n**Resolves:** %s\n**Decision:** %s\n**Rationale:** Finance needs it this way.\n**Founder:** \"Do that.\"\n**Requirement audit:** It was incomplete.", item, decision)
}

// thread is one issue, moved only by real rulings. ada is the founder, atlas the CoS, and mason and quinn build.
type thread struct {
	view.Context
	task     protocol.Task
	now      time.Time
	comments protocol.CommentID
	entries  []protocol.Entry
	receipts []protocol.Receipt
	// said holds each receipt as written, and transcript the thread as its readers see it.
	said       []string
	transcript strings.Builder
}

func newThread(number int, title, body string) *thread {
	th := &thread{now: start}
	th.Repo, th.Repos, th.Policy = shop, []protocol.Repo{vault}, protocol.DefaultPolicy()
	th.Policy.Roles = protocol.Roles{Founders: []string{"ada"}, CoS: []string{"atlas"}}
	th.Peers = map[protocol.Key]protocol.Task{}
	th.task = protocol.Task{Key: protocol.Key{Repo: shop.ID, Number: number}, Title: title, Text: record.ParseDefinition(title, body)}
	return th
}

func invoices() *thread { return newThread(42, "Export invoices", issueBody) }

// started brings the task to IN_PROGRESS, off the record.
func (th *thread) started() *thread {
	th.post("atlas", "/heed move skeptic_review").post("quinn", passed).post("atlas", "/heed assign mason\n/heed move in_progress")
	th.transcript.Reset()
	return th
}

func person(login string) protocol.Person {
	return protocol.Person{Account: protocol.Account{Login: login}, Permission: protocol.Write}
}

func (th *thread) rule(shown string, act protocol.Act) *thread {
	ruling := protocol.Decide(th.task, act, th.Surroundings, th.now)
	th.task, th.entries, th.receipts = ruling.Task, append(th.entries, ruling.Entries...), append(th.receipts, ruling.Receipts...)
	if th.task.Switch != nil {
		th.Switches = []protocol.Switch{*th.task.Switch}
	}
	fmt.Fprintf(&th.transcript, "----- %s\n\n", shown)
	for _, receipt := range ruling.Receipts {
		text := render.Receipt(view.ReceiptOf(receipt, th.task, th.Context))
		th.said = append(th.said, text)
		th.transcript.WriteString(text + "\n")
	}
	// Slow enough to stay under the hourly limit on receipts.
	th.now = th.now.Add(7 * time.Minute)
	return th
}

func (th *thread) comment(login, body string) protocol.Comment {
	th.comments++
	return protocol.Comment{
		ID: th.comments, Author: person(login), Posted: th.now, Updated: th.now, Original: true,
		Digest: body, Body: record.Parse(body), Named: []protocol.Person{person("mason"), person("quinn")},
	}
}

func (th *thread) post(login, body string) *thread {
	first, _, _ := strings.Cut(body, "\n")
	return th.rule(login+": "+first, th.comment(login, body))
}

// amend edits the latest comment.
func (th *thread) amend(login, body string) *thread {
	th.comments--
	c := th.comment(login, body)
	c.Original, c.Posted = false, th.now.Add(-7*time.Minute)
	return th.rule(login+" edits that comment", c)
}

func (th *thread) event() protocol.Event { return protocol.Event{ID: th.now.String(), At: th.now} }

func (th *thread) unlabel(login, name string) *thread {
	return th.rule(login+" removes "+name, protocol.Labeled{Event: th.event(), By: person(login), Name: name})
}

func (th *thread) edit(login, body string) *thread {
	return th.rule(login+" edits the issue", protocol.Edit{At: th.now, By: person(login), Title: th.task.Title, Text: record.ParseDefinition(th.task.Title, body)})
}

func (th *thread) close(login string) *thread {
	return th.rule(login+" closes the issue", protocol.Close{Event: th.event(), By: person(login)})
}

func (th *thread) push(sha string) *thread {
	return th.rule("a commit is pushed", protocol.Push{Commits: []protocol.Commit{{SHA: sha, At: th.now}}})
}

func (th *thread) wait(d time.Duration) *thread {
	th.now = th.now.Add(d)
	return th.rule(d.String()+" pass", protocol.Tick{})
}

func (th *thread) see(peer *thread) *thread {
	th.Peers[peer.task.Key] = peer.task
	return th.rule(fmt.Sprintf("#%d changes", peer.task.Key.Number), protocol.Review{})
}

func (th *thread) view() view.Task { return view.TaskOf(th.task, th.Context) }

// card puts the card in the transcript, without what is folded away.
func (th *thread) card() *thread {
	task := th.view()
	task.Objective, task.Criteria, task.Dependencies, task.Decisions, task.Handoff, task.Risks, task.History = "", nil, nil, nil, nil, nil, nil
	open := render.Card(task)
	th.transcript.WriteString("----- the card\n\n" + strings.TrimSpace(open) + "\n\n")
	return th
}

func (th *thread) digestInput(others ...*thread) view.DigestInput {
	in := view.DigestInput{Context: th.Context, Now: th.now}
	for _, one := range append([]*thread{th}, others...) {
		in.Tasks = append(in.Tasks, one.task)
		for _, entry := range one.entries {
			in.Week = append(in.Week, view.Logged{Key: one.task.Key, Entry: entry})
		}
	}
	return in
}

// everything is all that any medium shows of the thread.
func (th *thread) everything() []string {
	digest := view.DigestOf(th.digestInput())
	all := append(slices.Clone(th.said), render.Card(th.view()), render.TaskText(th.view()), render.Digest(digest), render.DigestText(digest), fmt.Sprintf("%+v", th.view()))
	for _, entry := range th.entries {
		event, _ := view.EventOf(entry, th.task, th.Context)
		notification, _ := view.NotificationOf(entry, th.task, th.Context)
		all = append(all, fmt.Sprintf("%+v %+v", event, notification))
	}
	return all
}
