package server

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/golang-jwt/jwt/v4"
	"github.com/moby/sys/atomicwriter"

	"heed/internal/address"
)

// Credentials is a GitHub App and the GitHub that it is registered on.
type Credentials struct {
	AppID int64 `json:"app_id"`
	// PrivateKey is PEM.
	PrivateKey string `json:"private_key"`
	// WebhookSecret is empty for an App that only polls.
	WebhookSecret string `json:"webhook_secret,omitempty"`
	// ClientID and ClientSecret are both empty where nobody can sign in to the pages.
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`

	WebURL string `json:"web_url"`
	V3URL  string `json:"v3_api_url"`
	V4URL  string `json:"v4_api_url"`
}

const credentialsFile = "credentials.json"

// Present reports whether there is an App. Without one, the server offers set-up.
func (c Credentials) Present() bool { return c.AppID != 0 }

// String keeps the secrets out of anything that formats c.
func (c Credentials) String() string { return fmt.Sprintf("App %d on %s", c.AppID, c.WebURL) }

// Save stores c in dir, whole or not at all, readable by its owner alone.
func (c Credentials) Save(dir string) error {
	data, err := json.MarshalIndent(c, "", "  ")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = atomicwriter.WriteFile(filepath.Join(dir, credentialsFile), append(data, '\n'), 0o600)
	}
	if err != nil {
		return fmt.Errorf("store the App's credentials: %w", err)
	}
	return nil
}

// storedCredentials returns what set-up saved in dir, if it ever ran.
func storedCredentials(dir string) (Credentials, error) {
	path := filepath.Join(dir, credentialsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Credentials{}, nil
	} else if err != nil {
		return Credentials{}, fmt.Errorf("HEED_DATA_DIR: %w", err)
	}
	var c Credentials
	if err = json.Unmarshal(data, &c); err == nil {
		c.PrivateKey, err = parsePrivateKey(c.PrivateKey)
	}
	// Taking a damaged file for a missing one would open set-up again.
	if err != nil || !c.Present() {
		return Credentials{}, fmt.Errorf("%s is damaged: restore it from a backup, or remove it and set the App's credentials", path)
	}
	return c, nil
}

// complete lays the given values over the stored ones, so that one secret can be added or
// rotated alone. Nothing stored for one App is ever used for another.
func (c Credentials) complete(dir string) (Credentials, error) {
	stored, err := storedCredentials(dir)
	if err != nil {
		return Credentials{}, err
	}
	if c.Present() && c.AppID != stored.AppID {
		stored = Credentials{}
	}
	c.AppID = cmp.Or(c.AppID, stored.AppID)
	c.PrivateKey = cmp.Or(c.PrivateKey, stored.PrivateKey)
	c.WebhookSecret = cmp.Or(c.WebhookSecret, stored.WebhookSecret)
	c.ClientID = cmp.Or(c.ClientID, stored.ClientID)
	c.ClientSecret = cmp.Or(c.ClientSecret, stored.ClientSecret)

	site, err := cmp.Or(c.GitHub(), stored.GitHub()).Complete()
	if err != nil {
		return Credentials{}, err
	}
	c.WebURL, c.V3URL, c.V4URL = site.Web, site.V3, site.V4

	given := map[string]bool{
		envAppID: c.Present(), envPrivateKey: c.PrivateKey != "", envWebhookSecret: c.WebhookSecret != "",
		envClientID: c.ClientID != "", envClientSecret: c.ClientSecret != "",
	}
	for _, pair := range [][2]string{
		{envAppID, envPrivateKey}, {envPrivateKey, envAppID}, {envWebhookSecret, envAppID},
		{envClientID, envAppID}, {envClientID, envClientSecret}, {envClientSecret, envClientID},
	} {
		if given[pair[0]] && !given[pair[1]] {
			return Credentials{}, fmt.Errorf("%s is missing: %s needs it; set both, or neither", pair[1], pair[0])
		}
	}
	return c, nil
}

// GitHub returns the three addresses.
func (c Credentials) GitHub() address.GitHub {
	return address.GitHub{Web: c.WebURL, V3: c.V3URL, V4: c.V4URL}
}

func parseAppID(value string) (int64, error) {
	id, err := strconv.ParseInt(value, 10, 64)
	if err != nil || id <= 0 {
		return 0, errors.New(`want the number after "App ID" on the App's settings page, not its client id`)
	}
	return id, nil
}

// parsePrivateKey also takes the two forms in which a key fits on one line: with \n, and in base64.
func parsePrivateKey(value string) (string, error) {
	value = strings.Trim(value, `"'`)
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
		value = string(decoded)
	}
	value = strings.TrimSpace(strings.ReplaceAll(value, `\n`, "\n")) + "\n"
	if _, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(value)); err != nil {
		return "", fmt.Errorf("want the contents of the .pem file that GitHub gave you; its path goes in %s", envPrivateKey+fileSuffix)
	}
	return value, nil
}
