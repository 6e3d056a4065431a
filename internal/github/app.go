// Package github is Heed's only way to GitHub. It returns the protocol's types, paces
// writes, and sorts every failure into one of three: wait ([*Wait]), give up ([*Moved]
// and the Err values) or, for any other error, try again.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v66/github"
	"github.com/gregjones/httpcache"
	"github.com/jonboulle/clockwork"
	"github.com/palantir/go-githubapp/githubapp"
	"github.com/rs/zerolog"

	"heed/internal/protocol"
)

// Options configures an [App]. ID, PrivateKey and the URLs are required.
type Options struct {
	ID int64
	// PrivateKey is PEM text.
	PrivateKey           []byte
	WebURL, V3URL, V4URL string
	Transport            http.RoundTripper
	Clock                clockwork.Clock
	Log                  zerolog.Logger
	// Pace is called before every write of an installation, and returns a [*Wait] when the budget is spent.
	Pace func(ctx context.Context, installation int64, urgent bool) error
	// Observe is told of every call.
	Observe func(Call)
}

// App is the GitHub App. It is safe for concurrent use.
type App struct {
	opts    Options
	answers *answers
	memory  *memory
	own     *Client
	self    atomic.Pointer[Self]

	mu      sync.Mutex
	clients map[int64]*Client
}

// NewApp checks the options and the key. It makes no call.
func NewApp(opts Options) (*App, error) {
	if opts.ID <= 0 {
		return nil, errors.New("the App id is missing")
	}
	if err := opts.urls().check(); err != nil {
		return nil, err
	}
	opts.Transport = cmp.Or(opts.Transport, defaultTransport)
	if opts.Clock == nil {
		opts.Clock = clockwork.NewRealClock()
	}
	if opts.Observe == nil {
		opts.Observe = func(Call) {}
	}
	a := &App{opts: opts, answers: newAnswers(), memory: newMemory(), clients: map[int64]*Client{}}
	a.own = a.newClient(0, githubapp.ClientCreator.NewAppClient)
	if _, err := a.own.link.connect(nil); err != nil {
		return nil, fmt.Errorf("read the App's private key: %w", err)
	}
	return a, nil
}

func (o Options) urls() URLs { return URLs{Web: o.WebURL, V3: o.V3URL, V4: o.V4URL} }

// URLs says where the App's GitHub is.
func (a *App) URLs() URLs { return a.opts.urls() }

// Client acts as one installation. Each installation has one, with its own token and limits.
func (a *App) Client(installation int64) *Client {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c, ok := a.clients[installation]; ok {
		return c
	}
	c := a.newClient(installation, func(creator githubapp.ClientCreator) (*gh.Client, error) {
		return creator.NewInstallationClient(installation)
	})
	c.link.renews, c.link.limits.reserve = true, true
	if a.opts.Pace != nil {
		c.link.pace = func(ctx context.Context, urgent bool) error { return a.opts.Pace(ctx, installation, urgent) }
	}
	a.clients[installation] = c
	return c
}

// Forget drops what is remembered about people and repositories of an installation.
func (a *App) Forget(installation int64) { a.Client(installation).Forget(installation) }

func (a *App) newClient(installation int64, create func(githubapp.ClientCreator) (*gh.Client, error)) *Client {
	o := a.opts
	creator := githubapp.NewClientCreator(o.V3URL, o.V4URL, o.ID, o.PrivateKey,
		githubapp.WithTransport(wire{next: o.Transport, installation: installation, graphQL: o.V4URL, observe: o.Observe}),
		githubapp.WithClientCaching(true, func() httpcache.Cache { return shelf{a.answers, fmt.Sprint(installation, " ")} }),
	)
	c := newClient(o.urls(), o.Clock, a.memory, func() (*gh.Client, error) { return create(creator) })
	c.installation, c.log = installation, o.Log
	return c
}

// Self is the App as GitHub has it registered.
type Self struct {
	ID   int64
	Slug string
	// Login is the account that the App's comments and events carry.
	Login string
	Owner string
	URL   string
	// SettingsURL is where its owner changes it.
	SettingsURL string
	Permissions map[string]string
	Events      []string
}

// Self asks GitHub once, and remembers the answer.
func (a *App) Self(ctx context.Context) (Self, error) {
	if self := a.self.Load(); self != nil {
		return *self, nil
	}
	var app struct {
		ID          int64                        `json:"id"`
		Slug        string                       `json:"slug"`
		Owner       struct{ Login, Type string } `json:"owner"`
		URL         string                       `json:"html_url"`
		Permissions map[string]string            `json:"permissions"`
		Events      []string                     `json:"events"`
	}
	if _, err := a.own.get(ctx, "app", &app); err != nil {
		return Self{}, err
	}
	app.Slug = cmp.Or(app.Slug, path.Base(app.URL))
	self := Self{
		ID: app.ID, Slug: app.Slug, Login: app.Slug + botSuffix, Owner: app.Owner.Login,
		URL:         cmp.Or(app.URL, strings.TrimSuffix(a.opts.WebURL, "/")+"/apps/"+app.Slug),
		Permissions: app.Permissions, Events: app.Events,
	}
	site := strings.TrimSuffix(a.opts.WebURL, "/")
	if app.Owner.Type == "Organization" {
		site += "/organizations/" + app.Owner.Login
	}
	self.SettingsURL = site + "/settings/apps/" + app.Slug
	a.self.Store(&self)
	return self, nil
}

// Is reports whether an account is known to be the App. It makes no call, so it says no until [App.Self] has answered.
func (a *App) Is(account protocol.Account) bool {
	self := a.self.Load()
	return self != nil && account.Bot && account.Login == self.Login
}

// Installation is the App installed on one account.
type Installation struct {
	ID          int64
	Account     string
	Created     time.Time
	Suspended   bool
	Permissions map[string]string
	Events      []string
	// Personal says that the account is a person's.
	Personal bool
	// URL is where the account's owner changes it.
	URL string
}

// Installations lists every installation, suspended ones included.
func (a *App) Installations(ctx context.Context) ([]Installation, error) {
	type installationJSON struct {
		ID          int64             `json:"id"`
		Account     userJSON          `json:"account"`
		Created     gh.Timestamp      `json:"created_at"`
		Suspended   *gh.Timestamp     `json:"suspended_at"`
		Permissions map[string]string `json:"permissions"`
		Events      []string          `json:"events"`
		Target      string            `json:"target_type"`
		URL         string            `json:"html_url"`
	}
	return list(ctx, a.own, "app/installations?"+fullPage, func(i installationJSON) Installation {
		return Installation{
			ID: i.ID, Account: i.Account.Login, Created: i.Created.Time, Suspended: i.Suspended != nil,
			Permissions: i.Permissions, Events: i.Events, Personal: i.Target == "User", URL: i.URL,
		}
	})
}

// HookURL is the address of the App's webhook, or "". GitHub does not say whether the webhook is active.
func (a *App) HookURL(ctx context.Context) (string, error) {
	config, _, err := a.own.rest.Apps.GetHookConfig(ctx)
	return config.GetURL(), unlessAbsent(err)
}

// Delivery is one attempt to deliver a webhook. Attempts at the same webhook share a GUID.
type Delivery struct {
	ID           int64     `json:"id"`
	GUID         string    `json:"guid"`
	Event        string    `json:"event"`
	Action       string    `json:"action"`
	At           time.Time `json:"delivered_at"`
	Status       int       `json:"status_code"`
	Redelivery   bool      `json:"redelivery"`
	Installation int64     `json:"installation_id"`
}

// FailedDeliveries lists, oldest first, the last attempt at each webhook that has not arrived since then.
func (a *App) FailedDeliveries(ctx context.Context, since time.Time) ([]Delivery, error) {
	var failed []Delivery
	arrived := map[string]bool{} // by GUID, for each one seen
	err := pages(ctx, a.own, "app/hook/deliveries?"+fullPage, func(newestFirst []Delivery) bool {
		for _, d := range newestFirst {
			if d.At.Before(since) {
				return false
			}
			before, seen := arrived[d.GUID]
			arrived[d.GUID] = before || d.Arrived()
			if !seen && !arrived[d.GUID] {
				failed = append(failed, d)
			}
		}
		return true
	})
	if err != nil {
		return nil, unlessAbsent(err)
	}
	slices.Reverse(failed)
	return slices.DeleteFunc(failed, func(d Delivery) bool { return arrived[d.GUID] }), nil
}

// Redeliver asks GitHub to send a delivery again.
func (a *App) Redeliver(ctx context.Context, id int64) error {
	_, _, err := a.own.rest.Apps.RedeliverHookDelivery(ctx, id)
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
		return nil
	}
	return err
}
