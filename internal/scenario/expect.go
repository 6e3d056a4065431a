package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/sandbox"
)

const checkName = "heed/protocol"

func expect(pattern string, do func(p *Player, s Step) error) Verb {
	return Verb{Kind: Expectation, Pattern: pattern, Do: do}
}

func expectationVerbs() []Verb {
	return []Verb{
		expect(`labels are (.+)|there are no labels`, func(p *Player, s Step) error {
			return same(p.Thread().Labels(), slices.Sorted(slices.Values(list(s.Args[0]))))
		}),
		expect(`it is (open|closed)`, func(p *Player, s Step) error { return same(openness(p.Thread()), s.Args[0]) }),
		expect(`it is assigned to (.+)`, func(p *Player, s Step) error { return same(p.Thread().Assignees(), list(s.Args[0])) }),
		expect(`Heed says nothing`, func(p *Player, _ Step) error { return p.silent() }),
		expect(`Heed says(?: \(([\w -]+)\))?(?: QUOTED)?`, func(p *Player, s Step) error {
			unheard := p.unheard(p.Thread())
			if len(unheard) == 0 {
				return errors.New("nothing new was said")
			}
			p.heard[unheard[0].ID], p.comments[s.Args[0]] = true, unheard[0]
			return shows(unheard[0].Body(), p.text(s, 1))
		}),
		// For the comments that depend on timing, which faults change.
		expect(`Heed may say(?: QUOTED)?`, func(p *Player, s Step) error {
			for _, c := range p.unheard(p.Thread()) {
				p.heard[c.ID] = shows(c.Body(), p.text(s, 0)) == nil
			}
			return nil
		}),
		expect(`Heed has posted COUNT comments?`, func(p *Player, s Step) error {
			comments := p.Thread().CommentsBy(p.App.Login)
			for _, c := range comments {
				p.heard[c.ID] = true
			}
			return same(len(slices.DeleteFunc(comments, isCard)), count(s.Args[0]))
		}),
		expect(`COMMENT shows(?: QUOTED)?`, func(p *Player, s Step) error { return shows(p.comment("", s.Args[0]).Body(), p.text(s, 1)) }),
		expect(`there is no card`, func(p *Player, _ Step) error { return same(p.Card(p.Thread()) == nil, true) }),
		expect(`there is no digest`, func(p *Player, _ Step) error { return same(p.Digest(p.Repo) == nil, true) }),
		expect(`the digest shows(?: QUOTED)?`, func(p *Player, s Step) error {
			if err := p.awaitDigest(); err != nil {
				return err
			}
			digest := p.Digest(p.Repo)
			if digest == nil {
				return errors.New("there is no digest")
			}
			return shows(digest.Body(), p.text(s, 0))
		}),
		expect(`there is no check`, func(p *Player, _ Step) error {
			_, found := p.Pull().Check(checkName)
			return same(found, false)
		}),
		expect(`the (queue's )?check (passes|fails)(?: QUOTED)?`, func(p *Player, s Step) error {
			pull := p.Pull()
			sha := pull.Head()
			if s.Args[0] != "" {
				sha = p.groups[pull.URL()]
			}
			run, found := pull.Repo().Check(sha, checkName)
			if !found {
				return errors.New("there is no check")
			}
			text := run.Title + "\n" + run.Summary
			if run.Passes() != (s.Args[1] == "passes") {
				return fmt.Errorf("its conclusion is %q:\n%s", run.Conclusion, indented(text))
			}
			return shows(text, p.text(s, 2))
		}),
		expect(`Heed made (at most )?COUNT writes?`, func(p *Player, s Step) error {
			made := p.GitHub.Counts().Writes - p.writes
			if s.Args[0] != "" && made < count(s.Args[1]) {
				return nil
			}
			return same(made, count(s.Args[1]))
		}),
	}
}

func same[T any](got, want T) error {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

// shows checks that a text holds each wanted line, in order, and none of those that start with "not: ".
func shows(text, wanted string) error {
	text = mark.Visible(text)
	rest := text
	for line := range strings.Lines(wanted) {
		line = strings.TrimSpace(line)
		var found bool
		if unwanted, ok := strings.CutPrefix(line, "not: "); ok {
			if strings.Contains(text, unwanted) {
				return fmt.Errorf("%q is in:\n%s", unwanted, indented(text))
			}
		} else if _, rest, found = strings.Cut(rest, line); !found {
			return fmt.Errorf("%q is missing, or out of order, in:\n%s", line, indented(text))
		}
	}
	return nil
}

// awaitDigest lets time pass until the digest, whose edits coalesce, may be written again.
func (p *Player) awaitDigest() error {
	if p.Server == nil {
		return nil
	}
	digest, err := p.Server.Store.Read().Digest(p.ctx, protocol.RepoID(p.Repo.ID))
	if err != nil {
		return err
	}
	return p.Pass(p.ctx, max(digest.Next.Sub(p.Clock.Now()), 0))
}

// unheard lists Heed's comments that no step has expected. A task's one card needs no expecting.
func (p *Player) unheard(thread *sandbox.Issue) []*sandbox.Comment {
	card := p.Card(thread)
	return slices.DeleteFunc(thread.CommentsBy(p.App.Login), func(c *sandbox.Comment) bool {
		return p.heard[c.ID] || card != nil && c.ID == card.ID
	})
}

func (p *Player) quiet() error {
	if p.opts.Talkative {
		return nil
	}
	return p.silent()
}

func (p *Player) silent() error {
	for _, name := range p.Names {
		if unheard := p.unheard(p.Threads[name]); len(unheard) > 0 {
			return fmt.Errorf("the script does not expect what Heed said on #%s:\n%s", name, indented(mark.Visible(unheard[0].Body())))
		}
	}
	return nil
}
