package notify

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Settings are the operator's HEED_NOTIFY_* values, as typed. The zero value
// turns notifications off.
type Settings struct {
	Scope string // HEED_NOTIFY_SCOPE: owners or owner/repo, separated by commas

	TelegramToken  string // HEED_NOTIFY_TELEGRAM_TOKEN, a secret
	TelegramChat   string // HEED_NOTIFY_TELEGRAM_CHAT
	TelegramAPIURL string // HEED_NOTIFY_TELEGRAM_API_URL; Telegram's own if empty
	TelegramScope  string // HEED_NOTIFY_TELEGRAM_SCOPE, in place of Scope

	SlackURL   string // HEED_NOTIFY_SLACK_URL, a secret
	SlackScope string // HEED_NOTIFY_SLACK_SCOPE, in place of Scope

	WebhookURL    string // HEED_NOTIFY_WEBHOOK_URL, a secret
	WebhookSecret string // HEED_NOTIFY_WEBHOOK_SECRET, a secret
	WebhookScope  string // HEED_NOTIFY_WEBHOOK_SCOPE, in place of Scope
}

const (
	telegramAPI = "https://api.telegram.org"

	// minKeyBytes is the shortest signing key that Standard Webhooks allows.
	minKeyBytes = 24
)

// Channels returns the channels that the settings turn on. It sends nothing.
// An error names the setting at fault and never repeats a value.
func Channels(s Settings) ([]Channel, error) {
	// A value read from a file usually ends in a line break.
	for _, value := range []*string{
		&s.TelegramToken, &s.TelegramChat, &s.TelegramAPIURL, &s.TelegramScope,
		&s.SlackURL, &s.SlackScope, &s.WebhookURL, &s.WebhookSecret, &s.WebhookScope,
	} {
		*value = strings.TrimSpace(*value)
	}

	var channels []Channel
	for _, kind := range []struct {
		on    bool
		scope string
		open  func(Settings) (*channel, error)
	}{
		{s.TelegramToken != "" || s.TelegramChat != "", s.TelegramScope, openTelegram},
		{s.SlackURL != "", s.SlackScope, openSlack},
		{s.WebhookURL != "" || s.WebhookSecret != "", s.WebhookScope, openWebhook},
	} {
		if !kind.on {
			continue
		}
		c, err := kind.open(s)
		if err != nil {
			return nil, err
		}
		setting, list := "HEED_NOTIFY_SCOPE", s.Scope
		if kind.scope != "" {
			setting, list = "HEED_NOTIFY_"+strings.ToUpper(c.name)+"_SCOPE", kind.scope
		}
		if c.scope, err = parseScope(setting, list); err != nil {
			return nil, err
		}
		channels = append(channels, c)
	}
	return channels, nil
}

func openTelegram(s Settings) (*channel, error) {
	if !regexp.MustCompile(`^\d+:[\w-]+$`).MatchString(s.TelegramToken) {
		return nil, errors.New("HEED_NOTIFY_TELEGRAM_TOKEN must be the bot's token: digits, a colon, then letters and digits")
	}
	if !regexp.MustCompile(`^(-?\d+|@\w+)$`).MatchString(s.TelegramChat) {
		return nil, errors.New("HEED_NOTIFY_TELEGRAM_CHAT must be a chat's numeric id or a channel's @name")
	}
	api := strings.TrimRight(cmp.Or(s.TelegramAPIURL, telegramAPI), "/")
	if err := checkURL("HEED_NOTIFY_TELEGRAM_API_URL", api); err != nil {
		return nil, err
	}
	if strings.ContainsAny(api, "?#") {
		return nil, errors.New("HEED_NOTIFY_TELEGRAM_API_URL must have no query or fragment")
	}
	t := telegram{api: api, token: s.TelegramToken, chat: s.TelegramChat}
	return &channel{name: "telegram", pause: t.pause(), service: t}, nil
}

func openSlack(s Settings) (*channel, error) {
	if err := checkURL("HEED_NOTIFY_SLACK_URL", s.SlackURL); err != nil {
		return nil, err
	}
	return &channel{name: "slack", pause: time.Second, service: slack{url: s.SlackURL}}, nil
}

func openWebhook(s Settings) (*channel, error) {
	if err := checkURL("HEED_NOTIFY_WEBHOOK_URL", s.WebhookURL); err != nil {
		return nil, err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(s.WebhookSecret, "whsec_"))
	if err != nil || len(key) < minKeyBytes {
		return nil, fmt.Errorf("HEED_NOTIFY_WEBHOOK_SECRET must be at least %d bytes in base64: make one with `openssl rand -base64 32`", minKeyBytes)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return nil, fmt.Errorf("HEED_NOTIFY_WEBHOOK_SECRET: %w", err)
	}
	return &channel{name: "webhook", service: webhook{url: s.WebhookURL, signer: signer}}, nil
}

// checkURL accepts https, and plain http where it never leaves the machine.
func checkURL(setting, raw string) error {
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("%s must be an address that starts with https://", setting)
	}
	loopback := strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "http" && !loopback {
		return fmt.Errorf("%s must use https: plain http is allowed only on loopback", setting)
	}
	return nil
}
