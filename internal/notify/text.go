package notify

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	maxRepoLength = 140 // GitHub's longest owner/name
	maxLinkLength = 500
)

// An entry is a message as a chat shows it, not yet escaped.
type entry struct {
	ref      string // owner/repo#42
	link     string // where ref leads; empty if the URL is no web address
	title    string
	headline string
	body     string // further lines, each after a line break
}

func newEntry(m Message) entry {
	e := entry{
		ref:      cmp.Or(plainLine(clip(m.Repo, maxRepoLength)), "Heed"),
		link:     webLink(m.URL),
		title:    plainLine(m.Title),
		headline: cmp.Or(plainLine(m.Headline), "Update"),
	}
	if m.Number > 0 {
		e.ref += fmt.Sprintf("#%d", m.Number)
	}
	if m.Urgent {
		e.headline = "Urgent: " + e.headline
	}
	if detail := plainLine(m.Detail); detail != "" {
		e.body += "\n“" + detail + "”"
	}
	if wanted := plainLine(m.Wanted); wanted != "" {
		e.body += "\nWanted: " + wanted
	}
	return e
}

// plainLine makes users' text one line that cannot pose as another entry,
// reverse the text around it or mention anyone. Telegram finds @names even in
// escaped text, so an invisible word joiner follows each @.
func plainLine(s string) string {
	s = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		if unicode.Is(unicode.Bidi_Control, c) {
			return -1
		}
		return c
	}, s)
	return strings.ReplaceAll(strings.Join(strings.Fields(s), " "), "@", "@\u2060")
}

// webLink returns raw if it is a web address that is safe inside either
// service's link markup, and otherwise nothing: tg://user, for one, is a mention.
func webLink(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	if len(raw) > maxLinkLength || strings.ContainsAny(raw, ` "<>|`) {
		return ""
	}
	return raw
}

// escape hides the three characters that are markup to both Telegram and Slack.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// width counts UTF-16 units, the strictest way in which a service counts characters.
func width(s string) int {
	units := 0
	for _, c := range s {
		units += utf16.RuneLen(c)
	}
	return units
}
