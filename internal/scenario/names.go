package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"heed/internal/mark"
	"heed/internal/sandbox"
	"heed/internal/store"
)

// Thread is the one that the present step is about.
func (p *Player) Thread() *sandbox.Issue { return p.named(cmp.Or(p.on, p.current)) }

func (p *Player) named(name string) *sandbox.Issue {
	if p.Threads[name] == nil {
		refuse("no thread is named #%s", name)
	}
	return p.Threads[name]
}

func (p *Player) name(name string, thread *sandbox.Issue) {
	if p.Threads[name] != nil {
		refuse("a thread is already named #%s", name)
	}
	p.Threads[name], p.Names = thread, append(p.Names, name)
}

// Pull is the pull request that the present step names, or else the latest.
func (p *Player) Pull() *sandbox.Pull {
	pull := p.named(cmp.Or(p.on, p.pull)).Pull()
	if pull == nil {
		refuse("#%s is no pull request", p.on)
	}
	return pull
}

// Card is Heed's card on a thread, or nil.
func (p *Player) Card(thread *sandbox.Issue) *sandbox.Comment {
	comments := thread.CommentsBy(p.App.Login)
	if i := slices.IndexFunc(comments, isCard); i >= 0 {
		return comments[i]
	}
	return nil
}

func isCard(c *sandbox.Comment) bool {
	key, _, _ := mark.Read(c.Body())
	return key == store.CardKey
}

// Digest is a repository's digest, or nil.
func (p *Player) Digest(repo *sandbox.Repo) *sandbox.Issue {
	for _, issue := range slices.Backward(repo.Issues()) {
		if issue.Author() == p.App.Login {
			return issue
		}
	}
	return nil
}

// comment finds what the COMMENT placeholder names. "Her comment" is who's latest.
func (p *Player) comment(who, name string) *sandbox.Comment {
	found := p.comments[strings.Trim(name, "()")]
	if author, _, ok := strings.Cut(name, "'s "); ok {
		who = strings.Replace(author, "Heed", p.App.Login, 1)
	}
	if name == "the card" {
		found = p.Card(p.Thread())
	} else if all := p.Thread().CommentsBy(who); strings.HasSuffix(name, " comment") && len(all) > 0 {
		found = all[len(all)-1]
	}
	if found == nil {
		refuse("%s is not there", name)
	}
	return found
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#[a-z][\w-]*|\{[\w -]+\}`) })

// expand turns #name into a thread's number, and {name} into the address of a comment or a thread.
// Scripts use names because the digest takes a number too.
func (p *Player) expand(text string) string {
	return reference().ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "#{}")
		thread, comment := p.Threads[name], p.comments[name]
		switch {
		case match[0] == '#' && thread != nil:
			return fmt.Sprintf("#%d", thread.Number)
		case match[0] == '{' && comment != nil:
			return comment.URL()
		case match[0] == '{' && thread != nil:
			return thread.URL()
		}
		return match
	})
}

// text is a step's quoted argument, or else its block.
func (p *Player) text(s Step, arg int) string { return cmp.Or(p.expand(s.Args[arg]), s.Block) }

func list(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ", ")
}

// count reads the COUNT placeholder.
func count(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// duration reads the TIME placeholder.
func duration(text string) time.Duration {
	days, rest, ok := strings.Cut(text, "d")
	if !ok {
		days, rest = "", text
	}
	d, err := time.ParseDuration(cmp.Or(rest, "0s"))
	if err != nil {
		refuse("%w", err)
	}
	return d + time.Duration(count(days))*24*time.Hour
}

// Transcript shows every thread as a reader would find it.
func (p *Player) Transcript() string {
	var b strings.Builder
	for _, name := range p.Names {
		thread := p.Threads[name]
		fmt.Fprintf(&b, "=== #%s is %s#%d, %s, labelled %v\n", name, thread.Repo().FullName(), thread.Number, openness(thread), thread.Labels())
		for _, event := range thread.Timeline() {
			fmt.Fprintln(&b, event.At.Format("Mon 15:04:05"), event.By, event.Kind, event.Label)
			if event.Comment != nil {
				b.WriteString(indented(strings.TrimSpace(mark.Visible(event.Comment.Body()))))
			}
		}
	}
	return b.String()
}

func openness(thread *sandbox.Issue) string {
	if thread.IsOpen() {
		return "open"
	}
	return "closed"
}
