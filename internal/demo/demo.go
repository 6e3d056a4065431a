// Package demo shows Heed with no account: the real server, against the sandbox, on a fake clock.
package demo

import (
	"context"
	"errors"
	"os"
	"time"

	"heed/internal/rig"
	"heed/internal/sandbox"
)

// The team. Its configuration is in the owner's .github repository.
const (
	owner   = "acme"
	founder = "ada"
	cos     = "atlas"
	skeptic = "sage"
	mason   = "mason"
)

var builders = []string{mason, "wren", "juno", "otto"}

const teamConfig = `roles:
  founders: [ada]
  cos: [atlas]
`

// soloConfig is for a repository with no past, in which to try agents that share the founder's token.
const soloConfig = `roles:
  cos: [ada]
agents:
  - {name: chief, login: ada, role: cos}
  - {name: bob, login: ada}
  - {name: sam, login: ada}
`

// company is the team's repositories, with Heed installed.
type company struct {
	*rig.Rig
	// err is the first thing that went wrong. After it, time stands still.
	err error
}

// found makes the company at a time. The caller must close it.
func found(at time.Time, githubAddr string) (*company, error) {
	r, err := rig.New(at, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	if githubAddr != "" {
		if err := r.GitHub.Listen(githubAddr); err != nil {
			return nil, err
		}
		r.Options.Settings.Credentials = rig.Credentials(r.GitHub, r.App)
	}
	// Every webhook arrives here, so polls would find nothing.
	r.Options.Settings.SyncInterval = 7 * 24 * time.Hour
	if r.Options.Settings.DataDir, err = os.MkdirTemp("", "heed-demo-"); err != nil {
		return nil, err
	}
	return &company{Rig: r}, nil
}

func (c *company) repo(name string) *sandbox.Repo {
	repo := c.GitHub.Repo(owner+"/"+name).Grant(founder, sandbox.Admin).Grant(cos, sandbox.Maintain).Grant(skeptic, sandbox.Write)
	for _, builder := range builders {
		repo.Grant(builder, sandbox.Write)
	}
	return repo
}

func (c *company) install(ctx context.Context) {
	c.App.Install(owner)
	c.err = c.Start(ctx)
	c.wait(ctx, time.Minute)
}

func (c *company) wait(ctx context.Context, d time.Duration) {
	if c.err == nil {
		c.err = c.Pass(ctx, d)
	}
}

func (c *company) close() error {
	c.GitHub.Close()
	return errors.Join(c.err, c.Stop(), os.RemoveAll(c.Options.Settings.DataDir))
}
