package render

import (
	"fmt"
	"slices"
	"strings"

	"heed/internal/view"
)

// The limits leave room below GitHub's for what the publisher appends.
const (
	cardLimit    = 30_000
	receiptLimit = 20_000
)

// Card is a task's one comment, of under 30 KB. It mentions nobody: receipts do that.
func Card(t view.Task) string {
	return fit(cardLimit-1, page{rows: 40, width: 600, quiet: true}, func(p *page) {
		p.standing(t)
		p.folded("The last reply, held back by the limit of ten an hour", func() { some(p, t.Unsaid, p.notice) })
		p.folded("What the task asks, and what is known", func() { p.background(t) })
		p.folded("History", func() {
			latestFirst := slices.Clone(t.History)
			slices.Reverse(latestFirst)
			bullets(p, latestFirst, func(e view.Event) string {
				return p.text(e.When) + " · " + p.text(e.What) + "\n" + p.quotation(e.Quote)
			})
		})
	})
}

// standing is the part of a card that is not folded away.
func (p *page) standing(t view.Task) {
	p.add("### " + icons[t.Tone] + " " + escape(t.Headline))
	p.add(p.text(t.Facts))
	p.report(t.Frontier)
	some(p, t.Items, func(item view.Item) {
		p.add(fmt.Sprintf("**%s: %s** (%s)", item.ID, p.text(item.What), p.text(item.Raised)))
		p.add(p.quotation(item.Summary))
		p.diff(item.Diff)
		if item.Recommendation != "" {
			p.add("Its author recommends " + p.quoted(item.Recommendation))
		}
	})
	some(p, t.Notes, func(note view.Text) { p.add(p.text(note)) })
	p.actions(t.Next)
	p.lane(t.Lane)
	p.frontier(t.Frontier)
	if len(t.Standing) > 0 {
		p.add("**Keep to these reviewed directions too**")
		bullets(p, t.Standing, func(item view.Item) string {
			return item.ID + ", " + p.text(item.Raised) + "\n" + p.quotation(item.Summary)
		})
	}
}

func (p *page) background(t view.Task) {
	if objective := p.quotation(t.Objective); objective != "" {
		p.add("**Objective**")
		p.add(objective)
	}
	if len(t.Criteria) > 0 && t.Frontier == nil {
		p.add("**Acceptance criteria**")
		// A quotation, so that a criterion such as "Handoff: to support" is no record.
		bullets(p, t.Criteria, func(criterion string) string { return escapeLine(shorten(oneLine(criterion), p.width)) })
		list := &p.blocks[len(p.blocks)-1]
		*list = "> " + strings.ReplaceAll(*list, "\n", "\n> ")
	}
	if len(t.Dependencies) > 0 {
		p.add("**Builds on**")
		bullets(p, t.Dependencies, func(ref view.Ref) string { return p.ref(ref) + " " + escape(strings.ToUpper(ref.State)) })
	}
	p.notes("What founders decided", t.Decisions)
	if t.Handoff != nil {
		p.notes("When the work last changed hands", []view.Note{*t.Handoff})
	}
	p.notes("What could go wrong", t.Risks)
}

func (p *page) notes(title string, notes []view.Note) {
	if len(notes) > 0 {
		p.add("**" + title + "**")
		latestFirst := slices.Clone(notes)
		slices.Reverse(latestFirst)
		bullets(p, latestFirst, func(note view.Note) string { return "By " + p.text(note.Posted) + "\n" + p.quotation(note.Text) })
	}
}

func (p *page) ref(ref view.Ref) string {
	if ref.Title == "" {
		return p.text(ref.Text())
	}
	return p.text(ref.Text()) + " " + p.quoted(shorten(ref.Title, 80))
}

// Receipt is one comment by Heed, of under 20 KB.
func Receipt(r view.Receipt) string {
	return fit(receiptLimit-1, page{rows: 20, width: 400}, func(p *page) { some(p, r.Notices, p.notice) })
}

func (p *page) notice(n view.Notice) {
	if n.Task != nil {
		// Asking where a task stands calls nobody.
		was := p.quiet
		p.quiet = true
		p.standing(*n.Task)
		p.quiet = was
		return
	}
	if n.Title != "" {
		p.add("## " + escape(n.Title))
	}
	p.add(icons[n.Tone] + " **" + p.text(n.Headline) + ".**")
	p.add(p.quotation(n.Quote))
	p.diff(n.Diff)
	for _, line := range n.Lines {
		p.add(p.text(line))
	}
	bullets(p, n.List, p.text)
	p.actions(n.Next)
}
