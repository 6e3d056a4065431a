// Package doctor examines an App, its installations and their repositories, and gives each
// finding with its fix. It only reads GitHub, and opens no database, so it works beside a running server.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"heed/internal/address"
	"heed/internal/github"
	"heed/internal/manifest"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/server"
)

// Status is how much a finding matters.
type Status string

// The statuses. A failure keeps Heed from doing its job; a warning only weakens it.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Finding is the result of one check. Detail may quote people's text.
type Finding struct {
	// Subject is "app", an account that the App is installed on, or "owner/repository".
	Subject string `json:"subject"`
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

// Report lists the App's findings, then each installation's, then each repository's.
type Report struct {
	Failures int       `json:"failures"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

// Options says what to examine. All but Settings may be left out.
type Options struct {
	Settings server.Settings
	// Only is an owner or "owner/repository", and leaves the others out.
	Only      string
	Transport http.RoundTripper
	Clock     clockwork.Clock
	// Progress is told after each repository, one call at a time.
	Progress func(done, of int)
}

// exam is one run.
type exam struct {
	Options
	app    *github.App
	self   github.Self
	wanted manifest.App
	seal   mark.Seal
	skew   *skew
	// hookless says that the App has no webhook.
	hookless bool
}

// Run examines all that it can reach. What it cannot is a failure in the report.
func Run(ctx context.Context, opts Options) (Report, error) {
	if opts.Clock == nil {
		opts.Clock = clockwork.NewRealClock()
	}
	credentials := opts.Settings.Credentials
	e := &exam{
		Options: opts, wanted: manifest.Load().On(address.GitHub{Web: credentials.WebURL}), seal: mark.NewSeal([]byte(credentials.PrivateKey)),
		skew: &skew{next: cmp.Or(opts.Transport, http.DefaultTransport), clock: opts.Clock},
	}
	var report Report
	app := &chart{subject: "app"}
	if e.credentials(ctx, app) {
		app.access(e.wanted, e.self.Permissions, e.self.Events, "Add that at "+e.self.SettingsURL+"/permissions, and then accept it in each installation.")
		e.webhook(ctx, app)
		charts, repos := e.installations(ctx, app)
		report.Findings = slices.Concat(charts, e.repos(ctx, repos))
	}
	report.Findings = slices.Concat(app.findings, report.Findings)
	for _, finding := range report.Findings {
		switch finding.Status {
		case Fail:
			report.Failures++
		case Warn:
			report.Warnings++
		}
	}
	return report, ctx.Err()
}

// covers reports whether an owner or a repository is to be examined.
func (e *exam) covers(name string) bool {
	only, name := strings.ToLower(e.Only)+"/", strings.ToLower(name)+"/"
	return e.Only == "" || strings.HasPrefix(name, only) || strings.HasPrefix(only, name)
}

func (e *exam) repos(ctx context.Context, repos []protocol.Repo) []Finding {
	const atOnce = 4
	var group errgroup.Group
	group.SetLimit(atOnce)
	var mu sync.Mutex
	findings, done := make([][]Finding, len(repos)), 0
	for i, repo := range repos {
		group.Go(func() error {
			findings[i] = e.repo(ctx, repo)
			mu.Lock()
			defer mu.Unlock()
			if done++; e.Progress != nil && ctx.Err() == nil {
				e.Progress(done, len(repos))
			}
			return nil
		})
	}
	_ = group.Wait() // Errors have become findings.
	return slices.Concat(findings...)
}

// chart collects the findings about one subject.
type chart struct {
	subject  string
	findings []Finding
}

func (c *chart) add(status Status, check, detail, fix string) {
	c.findings = append(c.findings, Finding{Subject: c.subject, Check: check, Status: status, Detail: detail, Fix: fix})
}

func (c *chart) ok(check, format string, args ...any) {
	c.add(OK, check, fmt.Sprintf(format, args...), "")
}

// answered reports whether a call succeeded. If not, the check fails: an unanswered question is no clean bill.
func (c *chart) answered(check string, err error) bool {
	if err == nil {
		return true
	}
	fix := "Run heed doctor again when GitHub answers."
	if _, limited := errors.AsType[*github.Wait](err); limited {
		fix = "Run heed doctor again after that, or name one repository."
	} else if errors.Is(err, github.ErrRefused) {
		fix = "Grant the permissions that the findings above ask for."
	}
	c.add(Fail, check, "Could not be checked: "+err.Error()+".", fix)
	return false
}
