package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// telegramMaxText is the limit on a message, counted without its markup.
const telegramMaxText = 4096

// telegram sends through a bot's sendMessage method.
type telegram struct {
	api, token, chat string
}

// pause follows Telegram's limits: one message a second to a person, whose id
// is positive, and twenty a minute to a group.
func (t telegram) pause() time.Duration {
	if strings.HasPrefix(t.chat, "-") || strings.HasPrefix(t.chat, "@") {
		return 3 * time.Second
	}
	return time.Second
}

func (telegram) fits(burst []Message) bool {
	const separators = len("\n \n\n") // what telegramText puts between the parts
	total := 0
	for _, m := range burst {
		e := newEntry(m)
		total += width(e.headline+e.ref+e.title+e.body) + separators
	}
	return total <= telegramMaxText
}

func telegramText(burst []Message) string {
	var entries []string
	for _, m := range burst {
		e := newEntry(m)
		ref := escape(e.ref)
		if e.link != "" {
			ref = fmt.Sprintf(`<a href="%s">%s</a>`, escape(e.link), ref)
		}
		entries = append(entries, fmt.Sprintf("<b>%s</b>\n%s %s", escape(e.headline), ref, escape(e.title+e.body)))
	}
	return strings.Join(entries, "\n\n")
}

func (t telegram) deliver(ctx context.Context, burst []Message) error {
	answer, err := postJSON(ctx, t.api+"/bot"+t.token+"/sendMessage", map[string]any{
		"chat_id":              t.chat,
		"text":                 telegramText(burst),
		"parse_mode":           "HTML",
		"link_preview_options": map[string]bool{"is_disabled": true},
	})
	if err != nil {
		return err
	}

	result := gjson.ParseBytes(answer.body)
	if wait := result.Get("parameters.retry_after"); wait.Exists() {
		return retryAfter(wait.Float())
	}
	if answer.status == http.StatusOK && !result.Get("ok").Bool() {
		return errors.New("the answer is not from Telegram's Bot API")
	}
	_, private, _ := strings.Cut(t.token, ":")
	reason := strings.ReplaceAll(result.Get("description").String(), private, "…")
	return answer.err(plainLine(clip(reason, 200)))
}
