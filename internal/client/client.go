// Package client is how the commands and the MCP server read and write tasks.
//
// Reads ask Heed's server, which costs no GitHub quota. Where it cannot be reached or is
// behind, those about one task replay its thread. Writes go to GitHub under the caller's login.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"time"

	"heed/internal/address"
	"heed/internal/api"
	"heed/internal/github"
)

// The variables that say who works on what.
const (
	EnvAgent = "HEED_AGENT"
	EnvTask  = "HEED_TASK"
	EnvRepo  = "GH_REPO"
)

// Options is what a client is made from. Transport may be nil.
type Options struct {
	Getenv func(string) string
	// Dir is a folder of the clone that short names refer to.
	Dir string
	// Agent is the caller's name on a shared login. It defaults to HEED_AGENT.
	Agent     string
	Transport http.RoundTripper
}

// Client acts for one caller. It is safe for concurrent use.
type Client struct {
	// Agent signs what is posted, and is who the gate is asked about. It may be empty.
	Agent string

	opts   Options
	server string
	site   address.GitHub
	http   *http.Client

	mu    sync.Mutex
	login string
}

// New checks the addresses. It makes no call, and does not look for the token yet.
func New(opts Options) (*Client, error) {
	site, err := address.FromEnv(opts.Getenv)
	if err != nil {
		return nil, err
	}
	server, err := address.ParseSecure(cmp.Or(strings.TrimSpace(opts.Getenv(address.EnvHeed)), address.DefaultHeed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address.EnvHeed, err)
	}
	c := &Client{opts: opts, server: server, site: site, http: &http.Client{
		Transport:     opts.Transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	return c, c.name(cmp.Or(opts.Agent, opts.Getenv(EnvAgent)))
}

func agentName(typed string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "@"))
}

func (c *Client) name(agent string) error {
	c.Agent = agentName(agent)
	if strings.Trim(c.Agent, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return fmt.Errorf("%q is not an agent's name; give --agent or %s a name from heed.yml, or founder", agent, EnvAgent)
	}
	return nil
}

// token finds the caller's token, as gh does.
func (c *Client) token(ctx context.Context) (string, error) {
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN"} {
		token := strings.TrimSpace(c.opts.Getenv(name))
		if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return "", fmt.Errorf("%s holds more than a token; set it to the token alone", name)
		}
		if token != "" {
			return token, nil
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.login == "" {
		out, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", c.host()).Output()
		c.login = strings.TrimSpace(string(out))
	}
	if c.login == "" {
		return "", fmt.Errorf("no GitHub token; set GH_TOKEN, or run `gh auth login --hostname %s`", c.host())
	}
	return c.login, nil
}

func (c *Client) host() string {
	_, rest, _ := strings.Cut(c.site.Web, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

func (c *Client) gitHub(ctx context.Context) (*github.Client, error) {
	token, err := c.token(ctx)
	return github.TokenClient(github.URLs(c.site), token, c.opts.Transport), err
}

// ErrNoServer says that Heed's server did not answer.
var ErrNoServer = errors.New("cannot reach Heed's server")

// Times for the server's answer. A brief one leaves the gate time to read the thread instead.
const (
	briefly = 2 * time.Second
	atEase  = time.Minute
)

// ask calls the API. Its errors are [ErrNoServer], an [*api.Error], or about the token.
func (c *Client) ask(ctx context.Context, patience time.Duration, method, path string, query url.Values, into any) error {
	token, err := c.token(ctx)
	if err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(asking, method, c.server+api.Prefix+path+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	noServer := func(why any) error {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w at %s (%v); start it with `heed serve`, or set %s", ErrNoServer, c.server, why, address.EnvHeed))
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return noServer(errors.Unwrap(err))
	}
	defer resp.Body.Close()
	if resp.Header.Get(api.Header) == "" {
		return noServer(fmt.Sprintf("something else answered with status %d", resp.StatusCode))
	}
	failure := &api.Error{}
	if resp.StatusCode != http.StatusOK {
		into = failure
	}
	switch err := json.NewDecoder(resp.Body).Decode(into); {
	case err != nil:
		return noServer(err)
	case resp.StatusCode == http.StatusOK:
		return nil
	case failure.Code == api.Unavailable:
		return noServer(failure.Message)
	case failure.Code == api.BadToken:
		return errBadToken
	}
	return failure
}

var errBadToken = errors.New("GitHub does not accept the token; set GH_TOKEN to a valid one, or run `gh auth login`")

// explain adds the fix to an error of GitHub's.
func explain(err error) error {
	switch {
	case errors.Is(err, github.ErrUnauthorized):
		return errBadToken
	case errors.Is(err, github.ErrRefused):
		return fmt.Errorf("%w; use a token with write access to the repository, on a thread that is not locked", err)
	}
	return err
}
