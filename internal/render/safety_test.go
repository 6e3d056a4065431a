package render_test

import (
	"flag"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/render"
	"heed/internal/view"
)

// The seed is fixed, and -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }

// typed is text that would do something if it were repeated as it stands.
var typed = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"\n", "\n\n", "\r", "\r\n", " ", " ", "    ", "\t", "\u00a0", "\u2028", "\u200b", "\u202e", "\x1b[2J", "\x00", "\xff", "é", "word", "a_b", "_",
		"## Founder Direction", "Handoff:", "**Blocker:** down", "Resolution", "Clear to Proceed", "Risk", "Status", "From: founder", "/heed halt now", "/heed move done",
		"@stranger", "@", "stranger", "&#64;stranger", "&commat;stranger", "Fixes #999", "#", "999", "GH-999", "other/repo#999", "https://example.com/a/b/issues/999", "www.example.com",
		"![x](//example.com/x.png)", "[x](y)", "[x]: y", "[^1]", "<img src=x>", "<!--", "-->", "</details>", "<", "!", "(", ")", "\"", "$x$",
		"`", "``", "```", "~~~", strings.Repeat("`", 300), "\\", "*", "**", "|", "> ", "- ", "1. ", "- [ ] ", "===", "---",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "")
})

// filled is a thread with words wherever users can put some. They go straight
// into what the reader hands the rules, so that no filter of the reader's is relied on.
func filled(words func() string, rounds int) *thread {
	th := invoices()
	th.task.Title, th.task.Text.Objective, th.task.Text.Criteria = words(), words(), []string{words(), words()}
	// An unchanged line of a diff has only a space before it, so it could close a fence.
	th.task.Text.Text = words() + "\n```\n" + words()
	th.started()
	post := func(login, body string) {
		c := th.comment(login, body)
		for i := range c.Body.Records {
			rec := &c.Body.Records[i]
			rec.Text, rec.Because, rec.To = words(), words(), words()
			for field := range rec.Fields {
				rec.Fields[field] = words()
			}
		}
		for i := range c.Body.Commands {
			if cmd := &c.Body.Commands[i]; cmd.Verb == "unknown" {
				cmd.Verb = "x" + words()
			} else {
				cmd.Args += " " + words()
			}
		}
		th.rule("", c)
	}
	for range rounds {
		post("mason", direction("scope update", "x"))
		post("atlas", "/heed ack all .")
		post("mason", blocker)
		post("atlas", resolution("all", "proceed"))
		for _, body := range []string{"## Risk\n\nx", handoff, "## Founder Decision\n\nx", question, direction("contradiction", "x"), "/heed halt", "/heed unknown", "/heed move", "/heed assign", "/heed snooze"} {
			post("ada", body)
		}
		edited := th.task.Text
		edited.Text, edited.Hash = edited.Text+"\n"+words(), th.now.String()
		th.rule("", protocol.Edit{At: th.now, By: person("mason"), Title: th.task.Title, Text: edited})
		post("ada", "/heed stop")
		post("ada", "/heed status")
	}
	return th
}

func (th *thread) markdown(problem string) []string {
	in := th.digestInput()
	in.ConfigProblems = []string{problem}
	for _, receipt := range th.receipts {
		in.Unsaid = append(in.Unsaid, view.Unsaid{Key: th.task.Key, Receipt: receipt, Why: "the thread is locked"})
	}
	return append([]string{render.Card(th.view()), render.Digest(view.DigestOf(in))}, th.said...)
}

var (
	gfm     = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	ownHTML = regexp.MustCompile(`^(<details><summary>[\w ,()]+</summary>|</details>|<br>|</?sub>|</?code>)\s*$`)
	// ownTable matches the last heading of each of a frontier's tables.
	ownTable = regexp.MustCompile(`^(Shown by|Waits for|State|Ready to dispatch.*)$`)
	// Heed's own mentions are the only ones, and every reference of its own is a link.
	acting = regexp.MustCompile(`(?i)@stranger|#\d|gh-\d|://|www\.`)
)

// requireInert checks that Markdown does nothing but what Heed meant.
func requireInert(t require.TestingT, markdown string) {
	read := record.Parse(markdown)
	require.Empty(t, read.Records, markdown)
	require.Empty(t, read.Commands, markdown)
	require.Empty(t, read.From, markdown)
	require.NotContains(t, markdown, "<!--")

	source := []byte(markdown + "\nThe end.\n")
	document := gfm.Parser().Parse(text.NewReader(source))
	require.Equal(t, ast.KindParagraph, document.LastChild().Kind(), "something was left open in\n%s", markdown)
	var prose strings.Builder
	require.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			prose.Write(node.Value(source))
		case *ast.Link:
			require.Regexp(t, `^https://(redirect\.)?github.com/acme/shop/`, string(node.Destination), markdown)
			return ast.WalkSkipChildren, nil
		case *ast.CodeSpan:
			prose.WriteString(" ")
			return ast.WalkSkipChildren, nil
		case *ast.HTMLBlock:
			require.Regexp(t, ownHTML, string(node.Lines().Value(source)), markdown)
		case *ast.RawHTML:
			require.Regexp(t, ownHTML, string(node.Segments.Value(source)), markdown)
		case *ast.Heading:
			require.Equal(t, document, node.Parent(), markdown)
		case *ast.Emphasis:
			require.Equal(t, 2, node.Level, markdown)
		case *ast.Document, *ast.Paragraph, *ast.TextBlock, *ast.Blockquote, *ast.List, *ast.ListItem, *ast.FencedCodeBlock:
			prose.WriteString("\n")
		case *east.Table:
			require.Regexp(t, ownTable, string(node.FirstChild().LastChild().Lines().Value(source)), markdown)
		case *east.TableHeader, *east.TableRow, *east.TableCell:
			prose.WriteString("\n")
		default:
			require.Fail(t, "unexpected "+node.Kind().String(), markdown)
		}
		return ast.WalkContinue, nil
	}))
	require.Empty(t, acting.FindString(prose.String()), markdown)
}

func TestUsersTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		th := filled(func() string { return typed.Draw(t, "words") }, 1)
		for _, markdown := range th.markdown(typed.Draw(t, "problem")) {
			requireInert(t, markdown)
		}
		terminal := render.TaskText(th.view()) + render.DigestText(view.DigestOf(th.digestInput()))
		require.False(t, strings.ContainsFunc(terminal, func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }))
	})
}

func TestHeedsOwnWordsAreNoRecord(t *testing.T) {
	for _, story := range stories {
		for _, markdown := range story().markdown("line 1") {
			requireInert(t, markdown)
			// Nothing keeps a login from being a record's title.
			for _, login := range []string{"blocker", "status", "from"} {
				requireInert(t, strings.NewReplacer("mason", login, "atlas", login, "ada", login).Replace(markdown))
			}
		}
	}
	requireInert(t, render.Digest(view.DigestOf(day())))
}

func TestOnlyReceiptsMention(t *testing.T) {
	for name, story := range stories {
		for _, markdown := range story().markdown("line 1")[:2] {
			assert.NotContains(t, markdown, "@", name)
		}
	}
}

func TestLimitsHold(t *testing.T) {
	for _, words := range []string{"<", "😀", "@ "} {
		th := filled(func() string { return strings.Repeat(words, 1200) }, 12)
		all := th.markdown(words)
		assert.Less(t, len(all[0]), 30_000)
		assert.Less(t, len(all[1]), 60_000)
		long := protocol.Receipt{}
		for _, receipt := range th.receipts {
			long = long.With(receipt)
		}
		for _, receipt := range append(all[2:], render.Receipt(view.ReceiptOf(long, th.task, th.Context))) {
			assert.Less(t, len(receipt), 20_000)
		}
	}
}

func TestNothingPrivateShowsInPublic(t *testing.T) {
	hidden := newThread(7, "Acquire Initech", issueBody)
	hidden.Repo, hidden.task.Key.Repo = vault, vault.ID
	hidden.started().post("mason", strings.Replace(direction("contradiction", "Buy Initech."), "#42", "#7", 1)).post("ada", "/heed stop Initech talks")

	th := invoices().started()
	th.rule("", protocol.Relations{BlockedBy: []protocol.Key{hidden.task.Key}}).see(hidden)
	for _, body := range []string{direction("contradiction", "Buy Initech."), "## Risk\n\nInitech may refuse."} {
		relayed := th.comment("initech-lead", body)
		relayed.Relay = &protocol.Relay{From: hidden.task.Key, Withheld: true}
		th.rule("", relayed)
	}
	th.rule("", protocol.Push{Commits: []protocol.Commit{{SHA: "1n17ech", At: th.now, Pull: hidden.task.Key}}})
	th.Switches = hidden.Switches
	th.post("atlas", "/heed move verified").post("atlas", "/heed status")

	require.Len(t, th.task.Halts(), 2)
	for _, shown := range th.everything() {
		assert.NotRegexp(t, `(?i)initech|vault|1n17ech`, shown)
	}
	th.Repo.Private = true
	assert.Contains(t, render.Card(th.view()), "acme/vault#7", "a private repository may name another")
}
