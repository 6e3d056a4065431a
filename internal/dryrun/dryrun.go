// Package dryrun takes the place of the App's writes, and prints each one that would be made.
package dryrun

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/publish"
	"heed/internal/render"
	"heed/internal/store"
)

// Printer is safe for concurrent use.
type Printer struct {
	out io.Writer

	mu sync.Mutex
	// shown is what each thing would show by now. GitHub never shows it, so the publisher asks again.
	shown map[thing]string
	// comments says what the ids that were handed out stand for.
	comments map[protocol.CommentID]thing
}

// thing is a label, a comment or a check, on an issue or in a repository.
type thing struct{ where, name string }

// New prints to out.
func New(out io.Writer) *Printer {
	return &Printer{out: out, shown: map[thing]string{}, comments: map[protocol.CommentID]thing{}}
}

// Writes passes reads on to a client, and no write.
func (p *Printer) Writes(client publish.GitHub) publish.GitHub { return writer{client, p} }

// writer has only the reads of its client, so a write that is added to [publish.GitHub] cannot slip through.
type writer struct {
	publish.Reads
	*Printer
}

// would prints an action with its text, unless the thing is already as the action would leave it.
func (p *Printer) would(on thing, state, action, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if sum := mark.Sum(state + text); p.shown[on] != sum {
		p.shown[on] = sum
		fmt.Fprint(p.out, render.Quoting(on.where+": would "+action, text))
	}
}

func issue(repo protocol.Repo, number int) string {
	return fmt.Sprintf("%s#%d", repo.FullName(), number)
}

func (p *Printer) AddLabels(_ context.Context, repo protocol.Repo, number int, names []string) (carried, bare []string, err error) {
	for _, name := range names {
		p.would(thing{issue(repo, number), "label " + strings.ToLower(name)}, "on", "add the label "+name, "")
	}
	return names, nil, nil
}

func (p *Printer) RemoveLabel(_ context.Context, repo protocol.Repo, number int, name string) error {
	p.would(thing{issue(repo, number), "label " + strings.ToLower(name)}, "off", "remove the label "+name, "")
	return nil
}

func (p *Printer) DressLabel(_ context.Context, repo protocol.Repo, spec protocol.LabelSpec) error {
	p.would(thing{repo.FullName(), "label " + spec.Name}, spec.Color, "give the label "+spec.Name+" its colour and description", "")
	return nil
}

func (p *Printer) SetClosed(_ context.Context, repo protocol.Repo, number int, closed, notPlanned bool) error {
	action := "reopen the issue"
	if closed && notPlanned {
		action = "close the issue as not planned"
	} else if closed {
		action = "close the issue"
	}
	p.would(thing{issue(repo, number), "state"}, action, action, "")
	return nil
}

func (p *Printer) Comment(_ context.Context, repo protocol.Repo, number int, body string) (protocol.Post, error) {
	key, _, _ := mark.Read(body)
	on, action := thing{issue(repo, number), key}, "post a comment"
	if key == store.CardKey {
		action = "post the task's card"
	}
	p.would(on, "", action, mark.Visible(body))

	p.mu.Lock()
	defer p.mu.Unlock()
	// Far above any real id, and rising as real ones do.
	id := protocol.CommentID(1<<52 + len(p.comments))
	p.comments[id] = on
	return protocol.Post{ID: id, Body: body}, nil
}

func (p *Printer) EditComment(_ context.Context, repo protocol.Repo, id protocol.CommentID, body string) error {
	p.mu.Lock()
	on, pretended := p.comments[id]
	p.mu.Unlock()
	if !pretended {
		// Of the comments that an earlier run really posted, only a card says which issue it is on.
		on = thing{repo.FullName(), fmt.Sprint(id)}
		if card := new(mark.Checkpoint); (mark.Seal{}).Open(body, card) {
			on = thing{issue(repo, card.Task.Key.Number), store.CardKey}
		}
	}
	action := "update one of its comments"
	if on.name == store.CardKey {
		action = "update the task's card"
	}
	p.would(on, "", action, mark.Visible(body))
	return nil
}

// unopened is the number of a digest that was never opened.
const unopened = math.MaxInt32

func (p *Printer) CreateIssue(_ context.Context, repo protocol.Repo, title, body string, _ []string) (protocol.Issue, error) {
	p.would(thing{repo.FullName(), "digest"}, "", "open the issue “"+title+"”", mark.Visible(body))
	return protocol.Issue{Key: protocol.Key{Repo: repo.ID, Number: unopened}}, nil
}

func (p *Printer) EditIssue(_ context.Context, repo protocol.Repo, _ int, body string) error {
	p.would(thing{repo.FullName(), "digest"}, "", "update the digest", mark.Visible(body))
	return nil
}

func (p *Printer) CreateCheck(_ context.Context, repo protocol.Repo, check github.Check) error {
	verb := "fail"
	if check.Passed {
		verb = "pass"
	}
	p.would(thing{fmt.Sprintf("%s@%.7s", repo.FullName(), check.SHA), check.Name}, verb+check.Title, verb+" the check "+check.Name+": "+check.Title, check.Summary)
	return nil
}
