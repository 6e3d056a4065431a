package setup_test

import (
	"bytes"
	"context"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/cli"
	"heed/internal/sandbox"
)

const patience, often = 30 * time.Second, 10 * time.Millisecond

const contradiction = `## Founder Direction

**Task:** #1
**Date:** 2027-01-04
**Summary:** Export invoices as PDF instead of CSV.
**Impact:** Conflicts with acceptance criterion 1.
**Action taken:** Halted, waiting for the CoS.`

func newSite(t *testing.T, opts sandbox.Options) (*sandbox.GitHub, *sandbox.Repo) {
	site := sandbox.New(opts)
	require.NoError(t, site.Listen("127.0.0.1:0"))
	t.Cleanup(site.Close)
	return site, site.Repo("acme/api").Grant("fay", sandbox.Admin).Grant("bob", sandbox.Write)
}

// output is what a running command has printed.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) await(t *testing.T, pattern string) []string {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	require.Eventually(t, func() bool { return wanted.MatchString(o.String()) }, patience, often, "no %s in:\n%s", pattern, o)
	return wanted.FindStringSubmatch(o.String())
}

// heed is a running `heed serve`.
type heed struct {
	out, log output
	stop     func()
}

func serve(t *testing.T, site *sandbox.GitHub, dir string, args ...string) *heed {
	ctx, cancel := context.WithCancel(t.Context())
	h, exit := &heed{}, make(chan int, 1)
	args = append([]string{"serve", "--addr", "127.0.0.1:0", "--github-web-url", site.URL(), "--data-dir", dir, "--sync-interval", "100ms"}, args...)
	go func() { exit <- cli.Run(ctx, args, nil, &h.out, &h.log) }()
	h.stop = sync.OnceFunc(func() {
		cancel()
		assert.Zero(t, <-exit, h.log.String())
	})
	t.Cleanup(h.stop)
	return h
}

// link returns the set-up link, and the server's address.
func (h *heed) link(t *testing.T) (link, address string) {
	found := h.out.await(t, `(http://\S+)/setup\?token=\w+`)
	return found[0], found[1]
}
