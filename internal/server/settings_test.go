package server

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type variables map[string]string

func settingsFrom(t *testing.T, given variables, args ...string) (Settings, error) {
	t.Helper()
	env := variables{"HEED_DATA_DIR": t.TempDir()}
	maps.Copy(env, given)
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	AddFlags(flags)
	require.NoError(t, flags.Parse(args))
	return LoadSettings(flags, func(name string) string { return env[name] })
}

func newPEM(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

func secretFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestNoSettingsMeansSetUp(t *testing.T) {
	s, err := settingsFrom(t, nil)
	require.NoError(t, err)
	assert.Equal(t, Settings{
		Credentials:  Credentials{WebURL: "https://github.com", V3URL: "https://api.github.com", V4URL: "https://api.github.com/graphql"},
		Addr:         "127.0.0.1:8080",
		URL:          "http://127.0.0.1:8080",
		DataDir:      s.DataDir,
		SyncInterval: time.Minute,
		LogLevel:     zerolog.InfoLevel,
		LogFormat:    LogText,
	}, s)
}

func TestFlagsOverrideTheEnvironment(t *testing.T) {
	s, err := settingsFrom(t,
		variables{"HEED_ADDR": ":1", "HEED_DATABASE_URL": "postgres://a/b", "HEED_WRITES_PER_MINUTE": "0", "HEED_LOG_LEVEL": "WARN"},
		"--addr=0.0.0.0:9000", "--sync-interval=5s", "--database-url-file", secretFile(t, "postgres://c/d\r\n"))
	require.NoError(t, err)
	assert.Equal(t, "http://127.0.0.1:9000", s.URL)
	assert.Equal(t, "postgres://c/d", s.DatabaseURL)
	assert.Equal(t, zerolog.WarnLevel, s.LogLevel)
	assert.Equal(t, 5*time.Second, s.SyncInterval)
	assert.True(t, s.SyncIntervalGiven)
	assert.True(t, s.WritesPerMinuteGiven)
}

func TestPrivateKeyInEachUsualForm(t *testing.T) {
	key := newPEM(t)
	for _, env := range []variables{
		{envPrivateKey: key},
		{envPrivateKey: `"` + strings.ReplaceAll(key, "\n", `\n`) + `"`},
		{envPrivateKey: base64.StdEncoding.EncodeToString([]byte(key))},
		{envPrivateKey + "_FILE": secretFile(t, "\uFEFF"+key)},
	} {
		s, err := settingsFrom(t, env, "--github-app-integration-id=7")
		require.NoError(t, err)
		assert.Equal(t, key, s.Credentials.PrivateKey)
	}
}

func TestBadSettingIsNamedAndNoSecretRepeated(t *testing.T) {
	for want, env := range map[string]variables{
		"GITHUB_APP_INTEGRATION_ID: want":          {envAppID: "hunter2"},
		"GITHUB_APP_PRIVATE_KEY: want":             {envPrivateKey: "hunter2"},
		"GITHUB_APP_PRIVATE_KEY_FILE: cannot read": {envPrivateKey + "_FILE": "hunter2"},
		"GITHUB_APP_PRIVATE_KEY is missing":        {envAppID: "7"},
		"GITHUB_APP_INTEGRATION_ID is missing":     {envWebhookSecret: "hunter2"},
		"GITHUB_OAUTH_CLIENT_ID is missing":        {envClientSecret: "hunter2"},
		"SECRET_FILE is set too":                   {envClientSecret: "hunter2", envClientSecret + "_FILE": "f"},
		"SECRET_FILE: the file is empty":           {envWebhookSecret + "_FILE": secretFile(t, "\n")},
		"GITHUB_WEB_URL: want":                     {"GITHUB_WEB_URL": "https://ada:hunter2@example.com"},
		"HEED_ADDR: want":                          {"HEED_ADDR": "8080"},
		"HEED_URL: want":                           {"HEED_URL": "heed.example.com"},
		"HEED_DATABASE_URL: want":                  {"HEED_DATABASE_URL": "mysql://ada:hunter2@db/heed"},
		"HEED_SYNC_INTERVAL: want":                 {envSyncInterval: "60"},
		"HEED_WRITES_PER_MINUTE: want":             {"HEED_WRITES_PER_MINUTE": "-1"},
		"HEED_LOG_LEVEL: want":                     {"HEED_LOG_LEVEL": "loud"},
		"HEED_LOG_FORMAT: want":                    {"HEED_LOG_FORMAT": "xml"},
		"HEED_NOTIFY_SLACK_URL must":               {"HEED_NOTIFY_SLACK_URL": "hunter2"},
	} {
		_, err := settingsFrom(t, env)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCredentialsFallBackToWhatSetUpStored(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	stored := Credentials{
		AppID: 7, PrivateKey: newPEM(t), ClientID: "id", ClientSecret: "hunter2",
		WebURL: "https://git.example.com", V3URL: "https://git.example.com/api/v3", V4URL: "https://git.example.com/api/graphql",
	}
	require.NoError(t, stored.Save(dir))
	path := filepath.Join(dir, credentialsFile)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	s, err := settingsFrom(t, variables{envWebhookSecret: "added later"}, "--data-dir", dir)
	require.NoError(t, err)
	stored.WebhookSecret = "added later"
	assert.Equal(t, stored, s.Credentials)
	assert.NotContains(t, fmt.Sprintf("%+v", s), "hunter2")

	_, err = settingsFrom(t, variables{envAppID: "8"}, "--data-dir", dir)
	require.ErrorContains(t, err, "GITHUB_APP_PRIVATE_KEY is missing", "another App must not borrow the stored key")

	require.NoError(t, os.WriteFile(path, []byte("{}"), 0o600))
	_, err = settingsFrom(t, nil, "--data-dir", dir)
	require.ErrorContains(t, err, "is damaged")
}

func TestEverySettingIsInTheManual(t *testing.T) {
	var manual []byte
	for _, page := range []string{"operating.md", "notifications.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
		require.NoError(t, err)
		manual = append(manual, text...)
	}
	for _, row := range new(Settings).table() {
		assert.Contains(t, string(manual), "`"+row.env+"`")
	}
}
