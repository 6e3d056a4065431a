package notify_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/notify"
)

// Nothing is sent in this file, so its addresses are only read.
const someServer = "https://example.com"

func TestNotificationsAreOffByDefault(t *testing.T) {
	assert.Empty(t, channelsFor(t, notify.Settings{}))
	assert.Empty(t, channelsFor(t, notify.Settings{Scope: "acme", SlackURL: "\n", TelegramAPIURL: someServer}))
}

func TestABadSettingIsNamedAndNotRepeated(t *testing.T) {
	type S = notify.Settings
	for _, c := range []struct {
		setting string
		spoil   func(*S)
	}{
		{"SCOPE", func(s *S) { s.Scope = " , " }},
		{"SCOPE", func(s *S) { s.Scope = "*" }},
		{"SLACK_SCOPE", func(s *S) { s.SlackScope = s.SlackURL }},
		{"TELEGRAM_TOKEN", func(s *S) { s.TelegramToken = "" }},
		{"TELEGRAM_TOKEN", func(s *S) { s.TelegramToken += "/x" }},
		{"TELEGRAM_CHAT", func(s *S) { s.TelegramChat = "" }},
		{"TELEGRAM_CHAT", func(s *S) { s.TelegramChat = s.TelegramToken }},
		{"TELEGRAM_API_URL", func(s *S) { s.TelegramAPIURL = "http://example.com" }},
		{"TELEGRAM_API_URL", func(s *S) { s.TelegramAPIURL += "?" + hidden }},
		{"SLACK_URL", func(s *S) { s.SlackURL = "example.com/" + hidden }},
		{"SLACK_URL", func(s *S) { s.SlackURL += "%zz" }},
		{"SLACK_URL", func(s *S) { s.SlackURL = "http://localhost.example.com/" + hidden }},
		{"WEBHOOK_URL", func(s *S) { s.WebhookURL = "" }},
		{"WEBHOOK_SECRET", func(s *S) { s.WebhookSecret = "" }},
		{"WEBHOOK_SECRET", func(s *S) { s.WebhookSecret = hidden + "00" }},
	} {
		s := settingsFor(someServer)
		c.spoil(&s)
		_, err := notify.Channels(s)
		require.ErrorContains(t, err, "HEED_NOTIFY_"+c.setting)
		assert.NotContains(t, err.Error(), hidden)
	}
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	for _, server := range []string{"http://localhost:9/", "http://[::1]:9", " " + someServer} {
		s := settingsFor(server)
		s.TelegramToken += "\r\n"
		s.SlackURL += "\n"
		assert.Len(t, channelsFor(t, s), 3)
	}
}

func TestScope(t *testing.T) {
	s := settingsFor(someServer)
	s.Scope, s.SlackScope = "Acme, ada/Site,", "acme/shop"
	channels := channelsFor(t, s)
	for repo, want := range map[string][2]bool{
		"ACME/shop": {true, true}, "acme/shop2": {true, false}, "ada/site": {true, false},
		"ada/other": {}, "acme2/shop": {}, "other/acme": {}, "": {},
	} {
		assert.Equal(t, want, [2]bool{channels["telegram"].Covers(repo), channels["slack"].Covers(repo)}, repo)
	}

	own := notify.Settings{SlackURL: someServer, SlackScope: "acme"}
	assert.True(t, channelsFor(t, own)["slack"].Covers("acme/shop"))
}

func TestPausesFollowEachServicesPace(t *testing.T) {
	s := settingsFor(someServer)
	channels := channelsFor(t, s)
	assert.Equal(t, 3*time.Second, channels["telegram"].Pause())
	assert.Equal(t, time.Second, channels["slack"].Pause())
	assert.Zero(t, channels["webhook"].Pause())

	s.TelegramChat = "100"
	assert.Equal(t, time.Second, channelsFor(t, s)["telegram"].Pause())
}
