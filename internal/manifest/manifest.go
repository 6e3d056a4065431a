// Package manifest holds the App's manifest. Its source is app.yml at the top
// level, which go:embed cannot reach: edit that, and run go generate.
package manifest

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"heed/internal/address"
)

//go:generate cp ../../app.yml app.yml

// YAML is app.yml.
//
//go:embed app.yml
var YAML []byte

// The server's addresses that are registered with GitHub.
const (
	HookPath      = "/api/github/hook"
	SignInPath    = "/auth/callback"
	CreatedPath   = "/setup/created"
	InstalledPath = "/setup/installed"
)

// NoHook is the address of a webhook that is off. GitHub takes events only with a public
// address, even one that it will never use, and this host is reserved for examples.
const NoHook = "https://example.com/heed-has-no-webhook"

// App is what app.yml asks of GitHub.
type App struct {
	Name, Description string
	Public            bool
	Permissions       []Permission
	Events            []string
}

// Permission is one permission, with the reason that app.yml gives beside it.
type Permission struct{ Name, Level, Reason string }

// GrantedBy reports whether the levels that GitHub lists, by name, are enough.
func (p Permission) GrantedBy(granted map[string]string) bool {
	levels := []string{"read", "write", "admin"}
	return slices.Index(levels, granted[p.Name]) >= slices.Index(levels, p.Level)
}

// Load reads app.yml.
func Load() App {
	var file struct {
		Name, Description string
		Public            bool
		Permissions       yaml.Node `yaml:"default_permissions"`
		Events            []string  `yaml:"default_events"`
	}
	if err := yaml.Unmarshal(YAML, &file); err != nil {
		panic(fmt.Sprintf("the embedded app.yml is invalid: %v", err))
	}
	app := App{Name: file.Name, Description: file.Description, Public: file.Public, Events: file.Events}
	for pair := range slices.Chunk(file.Permissions.Content, 2) {
		name, level := pair[0], pair[1]
		app.Permissions = append(app.Permissions, Permission{name.Value, level.Value, strings.TrimLeft(level.LineComment, "# ")})
	}
	return app
}

// On is what can be asked of a site. GitHub refuses a whole manifest for one event that it
// does not know, and Enterprise Server's descriptions lack these in some or all releases.
func (a App) On(site address.GitHub) App {
	if !site.EnterpriseServer() {
		return a
	}
	return a.without("", "sub_issues", "issue_dependencies", "merge_group")
}

// OnPersonalAccount leaves out what only an organization has to give.
func (a App) OnPersonalAccount() App { return a.without("members", "member", "membership", "team") }

func (a App) without(permission string, events ...string) App {
	a.Permissions = slices.DeleteFunc(slices.Clone(a.Permissions), func(p Permission) bool { return p.Name == permission })
	a.Events = slices.DeleteFunc(slices.Clone(a.Events), func(event string) bool { return slices.Contains(events, event) })
	return a
}

// Form is the manifest as GitHub takes it, for a server at url.
func (a App) Form(url string, webhook bool) map[string]any {
	permissions := map[string]string{}
	for _, p := range a.Permissions {
		permissions[p.Name] = p.Level
	}
	hook := NoHook
	if webhook {
		hook = url + HookPath
	}
	return map[string]any{
		"name": a.Name, "description": a.Description, "public": a.Public,
		"default_permissions": permissions, "default_events": a.Events,
		"url": url, "redirect_url": url + CreatedPath, "setup_url": url + InstalledPath, "callback_urls": []string{url + SignInPath},
		"hook_attributes": map[string]any{"url": hook, "active": webhook},
	}
}
