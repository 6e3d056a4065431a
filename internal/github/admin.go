package github

import (
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"heed/internal/protocol"
)

// Registration is a new App with its secrets, which GitHub gives only once.
type Registration struct {
	ID            int64  `json:"id"`
	Slug          string `json:"slug"`
	URL           string `json:"html_url"`
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
	ClientID      string `json:"client_id"`
	ClientSecret  string `json:"client_secret"`
}

// Register ends the manifest flow, and spends its code. It needs no token.
func (c *Client) Register(ctx context.Context, code string) (Registration, error) {
	var app Registration
	_, err := c.do(ctx, http.MethodPost, "app-manifests/"+segment(code)+"/conversions", nil, &app)
	return app, err
}

// LastDelivery is the latest attempt to deliver a webhook, or the zero Delivery if GitHub lists none.
func (a *App) LastDelivery(ctx context.Context) (Delivery, error) {
	var latest []Delivery
	if _, err := a.own.get(ctx, "app/hook/deliveries?per_page=1", &latest); err != nil || len(latest) == 0 {
		return Delivery{}, unlessAbsent(err)
	}
	return latest[0], nil
}

// Arrived reports whether the receiver took the delivery.
func (d Delivery) Arrived() bool { return d.Status/100 == 2 }

// Refused reports whether [Hook] turned the delivery down, as it would again. Any other 4xx
// is a proxy's: a tunnel whose far end is down answers 404.
func (d Delivery) Refused() bool {
	return d.Status == http.StatusBadRequest || d.Status == http.StatusUnauthorized || d.Status == http.StatusRequestEntityTooLarge
}

// TeamMembers lists the logins in an "org/team", those of its child teams included.
func (c *Client) TeamMembers(ctx context.Context, team string) ([]string, error) {
	org, slug, _ := strings.Cut(team, "/")
	return list(ctx, c, "orgs/"+segment(org)+"/teams/"+segment(slug)+"/members?"+fullPage, (*gh.User).GetLogin)
}

// RequiredCheck is a check that must pass before a merge.
type RequiredCheck struct {
	Name string
	// App is the only App whose runs count. If it is not positive, anyone's do.
	App int64
}

// Requirements is what a merge into the default branch needs.
type Requirements struct {
	Checks []RequiredCheck
	// MergeQueue says that a ruleset requires one. REST does not show a queue of classic protection.
	MergeQueue bool
}

// Requirements reads what classic protection and rulesets require of the default branch.
// The branch itself shows the former, without the permission to read its protection.
func (c *Client) Requirements(ctx context.Context, repo protocol.Repo) (needs Requirements, err error) {
	type checkJSON struct {
		Context     string
		App         int64 `json:"app_id"`
		Integration int64 `json:"integration_id"`
	}
	var branch struct {
		Protection struct {
			Required struct {
				Level  string `json:"enforcement_level"`
				Checks []checkJSON
			} `json:"required_status_checks"`
		}
	}
	if _, err := c.get(ctx, at(repo, "/branches/%s", segment(repo.DefaultBranch)), &branch); err != nil {
		return needs, err
	}
	var checks []checkJSON
	if required := branch.Protection.Required; required.Level != "off" {
		checks = required.Checks
	}
	type ruleJSON struct {
		Type       string
		Parameters struct {
			Checks []checkJSON `json:"required_status_checks"`
		}
	}
	rules, err := list(ctx, c, at(repo, "/rules/branches/%s?%s", segment(repo.DefaultBranch), fullPage), func(r ruleJSON) ruleJSON { return r })
	for _, rule := range rules {
		checks = append(checks, rule.Parameters.Checks...)
		needs.MergeQueue = needs.MergeQueue || rule.Type == "merge_queue"
	}
	needs.Checks = each(checks, func(c checkJSON) RequiredCheck { return RequiredCheck{c.Context, max(c.App, c.Integration)} })
	return needs, unlessAbsent(err)
}
