package notify

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	slackMaxSection = 3000
	// slackMaxText bounds all sections together. Slack documents no such limit
	// for sections; this is its figure for a message's Markdown blocks.
	slackMaxText = 12000
)

// slackErrorCode matches Slack's reasons, such as channel_is_archived. Any other
// answer may be a proxy's page that repeats the address.
var slackErrorCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z]{1,15}(?:_[a-z]{1,15}){1,6}$`)
})

// slack sends through an incoming webhook.
type slack struct {
	url string
}

type slackSection struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Verbatim bool   `json:"verbatim,omitempty"` // turns off Slack's search for mentions
}

// slackSections gives each message a link and then its words. Slack's markup has
// no escape for * or _, so the words go in a section of plain text.
func slackSections(burst []Message) []slackSection {
	var sections []slackSection
	for _, m := range burst {
		e := newEntry(m)
		ref := escape(e.ref)
		if e.link != "" {
			ref = fmt.Sprintf("<%s|%s>", escape(e.link), ref)
		}
		words := e.headline
		if e.title != "" {
			words += "\n" + e.title
		}
		sections = append(sections,
			slackSection{"section", slackText{Type: "mrkdwn", Text: "*" + ref + "*", Verbatim: true}},
			slackSection{"section", slackText{Type: "plain_text", Text: escape(words + e.body)}},
		)
	}
	return sections
}

// slackPreview is the line that a phone shows before the message is opened.
func slackPreview(burst []Message) string {
	first := newEntry(burst[0])
	preview := escape(first.ref + ": " + first.headline)
	if more := len(burst) - 1; more > 0 {
		preview += fmt.Sprintf(" (and %d more)", more)
	}
	return preview
}

func (slack) fits(burst []Message) bool {
	total := 0
	for _, section := range slackSections(burst) {
		size := width(section.Text.Text)
		if size > slackMaxSection {
			return false
		}
		total += size
	}
	return total <= slackMaxText
}

func (s slack) deliver(ctx context.Context, burst []Message) error {
	answer, err := postJSON(ctx, s.url, map[string]any{
		"text":         slackPreview(burst),
		"mrkdwn":       false,
		"blocks":       slackSections(burst),
		"unfurl_links": false,
		"unfurl_media": false,
	})
	if err != nil {
		return err
	}
	return answer.err(slackErrorCode().FindString(strings.TrimSpace(string(answer.body))))
}
