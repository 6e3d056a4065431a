package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/rs/zerolog"

	"heed/internal/sandbox"
	"heed/internal/server"
)

// Site is a demo that is up, with a month of work behind it.
type Site struct {
	// URL is Heed's address.
	URL    string
	GitHub *sandbox.GitHub
}

// Serve plays a month, calls ready, and then serves Heed and the sandbox on real time until ctx ends.
func Serve(ctx context.Context, listener net.Listener, log zerolog.Logger, ready func(Site)) (err error) {
	// Anyone can sign in to the sandbox as anyone.
	if addr, ok := listener.Addr().(*net.TCPAddr); !ok || !addr.IP.IsLoopback() {
		return fmt.Errorf("the demo listens only on loopback, and %s is not", listener.Addr())
	}
	today := time.Now().UTC().Truncate(time.Second)
	c, err := found(today.Add(-month), "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close()) }()
	site := Site{URL: "http://" + listener.Addr().String(), GitHub: c.GitHub}
	c.App.AddCallback(site.URL + "/auth/callback")
	if c.playMonth(ctx, today); c.err != nil {
		return nil // close reports it.
	}

	opts, err := c.GoLive(site.URL)
	if err != nil {
		return err
	}
	opts.Log, opts.Settings.SyncInterval = log, time.Minute
	ready(site)
	return server.Serve(ctx, listener, opts)
}

// Describe says how to look at the site, and how to act on it.
func (s Site) Describe(out io.Writer) {
	fmt.Fprintf(out, `Heed:    %[1]s  (sign in as %[3]s, the founder)
Sandbox: %[2]s/acme/billing

To act from another terminal:

  export HEED_URL=%[1]s GITHUB_WEB_URL=%[2]s
  export GH_TOKEN=%[5]s  # %[4]s, the CoS
  # or   GH_TOKEN=%[7]s  # %[6]s, a builder
  # or   GH_TOKEN=%[8]s  # %[3]s
  heed queue acme
  gh api %[9]srepos/acme/billing/issues/1/comments -H "Authorization: token $GH_TOKEN" -f body='/heed status'

In acme/solo, agents share %[3]s's token: set HEED_AGENT to chief (the CoS), bob or sam.

Press Ctrl-C to stop. Nothing is kept.
`, s.URL, s.GitHub.URL(), founder, cos, s.GitHub.Token(cos), mason, s.GitHub.Token(mason), s.GitHub.Token(founder), s.GitHub.APIURL())
}
