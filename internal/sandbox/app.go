package sandbox

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
)

// A Manifest describes an App, in the form that GitHub's manifest flow takes.
type Manifest struct {
	Name         string            `json:"name" yaml:"name"`
	Description  string            `json:"description" yaml:"description"`
	URL          string            `json:"url" yaml:"url"`
	Public       bool              `json:"public" yaml:"public"`
	Events       []string          `json:"default_events" yaml:"default_events"`
	Permissions  map[string]string `json:"default_permissions" yaml:"default_permissions"`
	RedirectURL  string            `json:"redirect_url" yaml:"redirect_url"`
	CallbackURLs []string          `json:"callback_urls" yaml:"callback_urls"`
	SetupURL     string            `json:"setup_url" yaml:"setup_url"`
	Hook         *Hook             `json:"hook_attributes" yaml:"hook_attributes"`
}

// A Hook is where an App wants its webhooks. Active defaults to true.
type Hook struct {
	URL    string `json:"url" yaml:"url"`
	Active *bool  `json:"active" yaml:"active"`
}

func (h *Hook) active() bool { return h != nil && (h.Active == nil || *h.Active) }

// ParseManifest reads a manifest written in YAML.
func ParseManifest(data []byte) (Manifest, error) {
	var m Manifest
	if err := yaml.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("sandbox: manifest: %w", err)
	}
	return m, nil
}

// An App is a registered GitHub App. Its fields never change.
type App struct {
	ID            int64
	Slug          string
	Login         string // its bot's, such as "heed[bot]"
	ClientID      string
	ClientSecret  string
	WebhookSecret string

	g             *GitHub
	manifest      Manifest
	owner, bot    *account
	created       time.Time
	installations []*Installation
	hook          hook
}

// Making a key takes a tenth of a second, so every App in a process shares one.
var sharedKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// PrivateKey returns the App's key as PEM.
func (a *App) PrivateKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(sharedKey())})
}

// Register creates an App. Its webhooks are off unless the manifest has an
// active hook, or until DeliverTo, DeliverToURL or Hold.
func (g *GitHub) Register(m Manifest) *App {
	defer g.lock()()
	return g.register(m, g.account("apps", organization))
}

// App returns the App with a slug, or nil.
func (g *GitHub) App(slug string) *App {
	return locked(g, func() *App { return g.app(slug) })
}

// Apps returns every App, oldest first.
func (g *GitHub) Apps() []*App {
	return locked(g, func() []*App { return without(g.apps, nil) })
}

func (g *GitHub) app(slug string) *App {
	app, _ := find(g.apps, func(a *App) bool { return a.Slug == slug })
	return app
}

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slugOf(name string) string {
	return strings.Trim(notSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
}

func (g *GitHub) register(m Manifest, owner *account) *App {
	m.Permissions = withMetadata(m.Permissions)
	slug := slugOf(m.Name)
	a := &App{
		ID: g.nextID(), Slug: slug, Login: slug + "[bot]", ClientID: "Iv23" + g.unique()[:16],
		ClientSecret: g.unique(), WebhookSecret: g.unique(),
		g: g, manifest: m, owner: owner, bot: g.account(slug+"[bot]", bot), created: g.now(),
	}
	if m.Hook.active() {
		a.hook = hook{mode: sent, url: m.Hook.URL}
	}
	g.apps = append(g.apps, a)
	return a
}

// withMetadata adds the permission that every App has.
func withMetadata(permissions map[string]string) map[string]string {
	all := map[string]string{"metadata": "read"}
	maps.Copy(all, permissions)
	return all
}

func (a *App) json() obj {
	if a == nil {
		return nil
	}
	return obj{
		"id": a.ID, "node_id": nodeID("A", a.ID), "slug": a.Slug, "client_id": a.ClientID, "name": a.manifest.Name,
		"owner": a.g.userJSON(a.owner), "description": a.manifest.Description,
		"external_url": choose(a.manifest.URL == "", a.g.url, a.manifest.URL), "html_url": a.g.url + "/apps/" + a.Slug,
		"created_at": stamp(a.created), "updated_at": stamp(a.created),
		"permissions": a.manifest.Permissions, "events": a.events(),
	}
}

func (a *App) events() []string { return append([]string{}, a.manifest.Events...) }

func (c *call) getApp() reply {
	return ok(c.auth.app.json().with(obj{"installations_count": len(c.auth.app.installations)}))
}
