package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"heed/internal/address"
	"heed/internal/notify"
)

// Settings is all that an operator decides.
type Settings struct {
	// Credentials always holds GitHub's three addresses, and the App's secrets once there is an App.
	Credentials Credentials

	Addr string
	// URL is where the server is reached, with no slash at the end. Unless given, it follows Addr.
	URL      string
	URLGiven bool

	DataDir string
	// DatabaseURL is empty for SQLite in DataDir.
	DatabaseURL string

	// SyncInterval is 1m unless given; a server that has no webhook should then poll more often.
	SyncInterval      time.Duration
	SyncIntervalGiven bool
	// WritesPerMinute counts only if given, and 0 then turns pacing off.
	WritesPerMinute      int
	WritesPerMinuteGiven bool

	LogLevel  zerolog.Level
	LogFormat LogFormat
	Notify    notify.Settings
}

// LogFormat is how log lines are written.
type LogFormat string

// The formats.
const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// A setting is one environment variable and its flag.
type setting struct {
	env    string
	secret bool // It also has a _FILE form, and no message repeats it.
	preset string
	help   string
	set    func(value string) error
}

const (
	envAppID         = "GITHUB_APP_INTEGRATION_ID"
	envPrivateKey    = "GITHUB_APP_PRIVATE_KEY"
	envWebhookSecret = "GITHUB_APP_WEBHOOK_SECRET"
	envClientID      = "GITHUB_OAUTH_CLIENT_ID"
	envClientSecret  = "GITHUB_OAUTH_CLIENT_SECRET"
	envDataDir       = "HEED_DATA_DIR"
	envDatabaseURL   = "HEED_DATABASE_URL"
	envSyncInterval  = "HEED_SYNC_INTERVAL"

	fileSuffix = "_FILE"
)

// table is the one list of settings, each bound to its field in s.
func (s *Settings) table() []setting {
	c, n := &s.Credentials, &s.Notify
	return []setting{
		{env: envAppID, help: "the App's numeric id (default: what set-up stored)", set: parsed(&c.AppID, parseAppID)},
		{env: envPrivateKey, secret: true, help: "the App's private key, as PEM", set: parsed(&c.PrivateKey, parsePrivateKey)},
		{env: envWebhookSecret, secret: true, help: "the webhook's secret; without one Heed only polls", set: verbatim(&c.WebhookSecret)},
		{env: envClientID, help: "the App's client id, for signing in to the pages", set: verbatim(&c.ClientID)},
		{env: envClientSecret, secret: true, help: "the App's client secret", set: verbatim(&c.ClientSecret)},
		{env: address.EnvWeb, help: "an Enterprise Server's address (default: github.com)", set: verbatim(&c.WebURL)},
		{env: address.EnvV3, help: "its REST API (default: derived)", set: verbatim(&c.V3URL)},
		{env: address.EnvV4, help: "its GraphQL API (default: derived)", set: verbatim(&c.V4URL)},

		{env: "HEED_ADDR", preset: "127.0.0.1:8080", help: "where to listen", set: parsed(&s.Addr, parseAddr)},
		{env: address.EnvHeed, help: "where the server is reached (default: where it listens)", set: parsed(&s.URL, address.Parse)},
		{env: envDataDir, help: "the folder for SQLite and stored credentials (default: heed in the user's data folder)", set: verbatim(&s.DataDir)},
		{env: envDatabaseURL, secret: true, help: "postgres://… for replicas (default: SQLite)", set: parsed(&s.DatabaseURL, parseDatabaseURL)},
		{env: envSyncInterval, help: "time between polls (default: 1m, or 10s with no webhook)", set: parsed(&s.SyncInterval, parseInterval)},
		{env: "HEED_WRITES_PER_MINUTE", help: "writes per installation; 0 turns pacing off (default: inside GitHub's limits)", set: s.setWrites},
		{env: "HEED_LOG_LEVEL", preset: "info", help: "debug, info, warn or error", set: parsed(&s.LogLevel, parseLogLevel)},
		{env: "HEED_LOG_FORMAT", preset: string(LogText), help: "text or json", set: parsed(&s.LogFormat, parseLogFormat)},

		{env: "HEED_NOTIFY_SCOPE", help: "owners or repositories to notify about, with commas between", set: verbatim(&n.Scope)},
		{env: "HEED_NOTIFY_TELEGRAM_TOKEN", secret: true, help: "the Telegram bot's token", set: verbatim(&n.TelegramToken)},
		{env: "HEED_NOTIFY_TELEGRAM_CHAT", help: "a chat's numeric id or a channel's @name", set: verbatim(&n.TelegramChat)},
		{env: "HEED_NOTIFY_TELEGRAM_API_URL", help: "a Bot API server of your own", set: verbatim(&n.TelegramAPIURL)},
		{env: "HEED_NOTIFY_TELEGRAM_SCOPE", help: "Telegram's own scope", set: verbatim(&n.TelegramScope)},
		{env: "HEED_NOTIFY_SLACK_URL", secret: true, help: "a Slack incoming webhook's address", set: verbatim(&n.SlackURL)},
		{env: "HEED_NOTIFY_SLACK_SCOPE", help: "Slack's own scope", set: verbatim(&n.SlackScope)},
		{env: "HEED_NOTIFY_WEBHOOK_URL", secret: true, help: "your receiver's address", set: verbatim(&n.WebhookURL)},
		{env: "HEED_NOTIFY_WEBHOOK_SECRET", secret: true, help: "the key that signs what is sent to it", set: verbatim(&n.WebhookSecret)},
		{env: "HEED_NOTIFY_WEBHOOK_SCOPE", help: "the webhook's own scope", set: verbatim(&n.WebhookScope)},
	}
}

// flagFor turns HEED_DATA_DIR into data-dir.
func flagFor(env string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(env, "HEED_"), "_", "-"))
}

// AddFlags adds a flag for every setting.
func AddFlags(flags *pflag.FlagSet) { addFlags(flags, new(Settings).table()) }

func addFlags(flags *pflag.FlagSet, table []setting) {
	flags.SortFlags = false
	for _, s := range table {
		flags.String(flagFor(s.env), s.preset, s.help+" ["+s.env+"]")
		if s.secret {
			flags.String(flagFor(s.env+fileSuffix), "", "the same, read from a `file` ["+s.env+fileSuffix+"]")
		}
	}
}

// LoadSettings takes each setting from its flag, else from the environment. Flags may be nil.
// An empty value is no value. The error names the setting at fault.
func LoadSettings(flags *pflag.FlagSet, getenv func(string) string) (Settings, error) {
	var s Settings
	if err := load(s.table(), flags, getenv); err != nil {
		return Settings{}, err
	}
	s.URLGiven, s.SyncIntervalGiven = s.URL != "", s.SyncInterval != 0
	s.URL = cmp.Or(s.URL, LocalURL(s.Addr))
	s.SyncInterval = cmp.Or(s.SyncInterval, time.Minute)
	s.DataDir = cmp.Or(s.DataDir, defaultDataDir())

	var err error
	if s.Credentials, err = s.Credentials.complete(s.DataDir); err != nil {
		return Settings{}, err
	}
	if _, err := notify.Channels(s.Notify); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func load(table []setting, flags *pflag.FlagSet, getenv func(string) string) error {
	for _, row := range table {
		name, value, err := row.lookUp(flags, getenv)
		if err == nil && value != "" {
			err = row.set(value)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func defaultDataDir() string { return filepath.Join(xdg.DataHome, "heed") }

// LocalURL is how this machine reaches a server that listens on addr.
func LocalURL(addr string) string {
	host, port, _ := net.SplitHostPort(addr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// lookUp returns the setting's value and the name under which it was given.
func (s setting) lookUp(flags *pflag.FlagSet, getenv func(string) string) (name, value string, err error) {
	for _, from := range []func(env string) (name, value string){
		func(env string) (string, string) {
			if flags == nil || !flags.Changed(flagFor(env)) {
				return "", ""
			}
			return "--" + flagFor(env), strings.TrimSpace(flags.Lookup(flagFor(env)).Value.String())
		},
		func(env string) (string, string) { return env, strings.TrimSpace(getenv(env)) },
	} {
		name, value := from(s.env)
		fileName, path := from(s.env + fileSuffix)
		switch fromFile := s.secret && path != ""; {
		case fromFile && value != "":
			return name, "", fmt.Errorf("%s is set too; keep one of the two", fileName)
		case fromFile:
			value, err = readSecret(path)
			return fileName, value, err
		case value != "":
			return name, value, nil
		}
	}
	return s.env, s.preset, nil
}

func readSecret(path string) (string, error) {
	data, err := os.ReadFile(path)
	// The path is left out: it may be the secret itself, set under the wrong name.
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot read the file: %w", failed.Err)
	}
	value := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if err == nil && value == "" {
		return "", errors.New("the file is empty")
	}
	return value, err
}

func parsed[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

func verbatim(field *string) func(string) error {
	return parsed(field, func(value string) (string, error) { return value, nil })
}

func parseAddr(value string) (string, error) {
	_, port, _ := net.SplitHostPort(value)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("want a host and port, such as 127.0.0.1:8080 or :8080, not %q", value)
	}
	return value, nil
}

func parseDatabaseURL(value string) (string, error) {
	if u, err := url.Parse(value); err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return "", errors.New("want postgres://USER:PASSWORD@HOST/DATABASE, with the password URL-escaped; leave it out for SQLite")
	}
	return value, nil
}

func parseInterval(value string) (time.Duration, error) {
	if d, err := time.ParseDuration(value); err == nil && d >= 100*time.Millisecond {
		return d, nil
	}
	return 0, fmt.Errorf("want a duration of 100ms or more, such as 30s or 5m, not %q", value)
}

func (s *Settings) setWrites(value string) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 {
		return fmt.Errorf("want a whole number, or 0 for no pacing, not %q", value)
	}
	s.WritesPerMinute, s.WritesPerMinuteGiven = n, true
	return nil
}

func parseLogLevel(value string) (zerolog.Level, error) {
	level, err := zerolog.ParseLevel(value)
	if err != nil || level < zerolog.DebugLevel || level > zerolog.ErrorLevel {
		return 0, fmt.Errorf("want debug, info, warn or error, not %q", value)
	}
	return level, nil
}

func parseLogFormat(value string) (LogFormat, error) {
	if format := LogFormat(strings.ToLower(value)); slices.Contains([]LogFormat{LogText, LogJSON}, format) {
		return format, nil
	}
	return "", fmt.Errorf("want text or json, not %q", value)
}
