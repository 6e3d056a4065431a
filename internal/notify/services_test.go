package notify_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"heed/internal/notify"
)

// hidden is the secret part of every address in these tests.
const hidden = "OpenSesame"

var signingSecret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))

// A standIn checks a request by one service's rules, and returns what a reader would see.
type standIn func(r *http.Request, body []byte) (shown string, err error)

var standIns = map[string]standIn{"telegram": likeTelegram, "slack": likeSlack, "webhook": likeReceiver}

// settingsFor turns on all three channels, pointed at one server.
func settingsFor(server string) notify.Settings {
	return notify.Settings{
		Scope:         "acme",
		TelegramToken: "42:" + hidden, TelegramChat: "-100", TelegramAPIURL: server,
		SlackURL:   server + "/services/" + hidden,
		WebhookURL: server + "/hook?key=" + hidden, WebhookSecret: signingSecret,
	}
}

func channelsFor(t *testing.T, s notify.Settings) map[string]notify.Channel {
	channels, err := notify.Channels(s)
	require.NoError(t, err)
	byName := make(map[string]notify.Channel)
	for _, c := range channels {
		byName[c.Name()] = c
	}
	return byName
}

func serve(t *testing.T, handler http.HandlerFunc) map[string]notify.Channel {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return channelsFor(t, settingsFor(server.URL))
}

// open returns a function that sends once to the named service's stand-in.
func open(t *testing.T, name string) func(require.TestingT, ...notify.Message) (sent int, shown string) {
	type result struct {
		shown string
		err   error
	}
	results := make(chan result, 1)
	channel := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		shown, err := standIns[name](r, body)
		if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
			err = errors.New("not a POST of JSON")
		}
		results <- result{shown, err}
		fmt.Fprint(w, `{"ok":true}`)
	})[name]

	return func(check require.TestingT, messages ...notify.Message) (int, string) {
		sent, err := channel.Send(t.Context(), messages)
		require.NoError(check, err)
		got := <-results
		require.NoError(check, got.err)
		return sent, got.shown
	}
}

var (
	telegramMarkup = regexp.MustCompile(`<b>([^<>]+)</b>|<a href="https?://[^"<>]+">([^<>]+)</a>`)
	slackLink      = regexp.MustCompile(`^\*(?:<https?://[^|<>]+\|([^<>]+)>|([^<>]+))\*$`)
	entity         = regexp.MustCompile(`&(?:amp|lt|gt);`)
	mention        = regexp.MustCompile(`@\w`)
)

// readText undoes the escaping of text that must hold no markup and no mention.
func readText(escaped string, limit int) (string, error) {
	text := html.UnescapeString(escaped)
	switch size := len(utf16.Encode([]rune(text))); {
	case strings.ContainsAny(entity.ReplaceAllString(escaped, ""), "&<>"):
		return "", fmt.Errorf("unescaped markup in %q", escaped)
	case mention.MatchString(text):
		return "", fmt.Errorf("a mention in %q", text)
	case strings.TrimSpace(text) == "" || size > limit:
		return "", fmt.Errorf("text of %d characters", size)
	}
	return text, nil
}

func likeTelegram(r *http.Request, body []byte) (string, error) {
	var m struct {
		Chat string `json:"chat_id"`
		Mode string `json:"parse_mode"`
		Text string
	}
	switch err := json.Unmarshal(body, &m); {
	case err != nil:
		return "", err
	case r.URL.Path != "/bot42:"+hidden+"/sendMessage" || m.Chat != "-100" || m.Mode != "HTML":
		return "", errors.New("wrong bot, chat or parse mode")
	case len(telegramMarkup.FindAllString(m.Text, -1)) > 100:
		return "", errors.New("too many entities")
	}
	return readText(telegramMarkup.ReplaceAllString(m.Text, "$1$2"), 4096)
}

func likeSlack(_ *http.Request, body []byte) (string, error) {
	var m struct {
		Text   string
		Blocks []struct {
			Type string
			Text struct {
				Type, Text string
				Verbatim   *bool
			}
		}
	}
	if err := json.Unmarshal(body, &m); err != nil {
		return "", err
	}
	if _, err := readText(m.Text, 40000); err != nil {
		return "", err
	}
	if len(m.Blocks) > 50 {
		return "", errors.New("too many blocks")
	}
	var lines []string
	for _, block := range m.Blocks {
		text, markup := block.Text.Text, block.Text.Type == "mrkdwn"
		if block.Type != "section" || len([]rune(text)) > 3000 || markup != (block.Text.Verbatim != nil) {
			return "", errors.New("invalid block")
		}
		if markup {
			text = slackLink.ReplaceAllString(text, "$1$2")
		}
		line, err := readText(text, 3000)
		if err != nil {
			return "", err
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

func likeReceiver(r *http.Request, body []byte) (string, error) {
	verifier, err := standardwebhooks.NewWebhook(signingSecret)
	if err != nil {
		return "", err
	}
	if len(body) > 64<<10 {
		return "", errors.New("body too large")
	}
	return string(body), verifier.Verify(body, r.Header)
}
