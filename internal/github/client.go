package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"
	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"heed/internal/protocol"
)

// PageSize is how many entries GitHub gives at most in one answer.
const PageSize = 100

const fullPage = "per_page=100"

// defaultTransport keeps enough connections for all workers. Go's keeps two.
var defaultTransport = func() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	return transport
}()

// URLs says where a GitHub is: its pages, its REST API and its GraphQL endpoint.
type URLs struct{ Web, V3, V4 string }

func (u URLs) check() error {
	for _, api := range [][2]string{{"REST", u.V3}, {"GraphQL", u.V4}} {
		if parsed, err := url.Parse(api[1]); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
			return fmt.Errorf("the address of GitHub's %s API is not an http or https URL", api[0])
		}
	}
	return nil
}

// Client reads and writes as one installation or one token. It is safe for concurrent use.
type Client struct {
	rest *gh.Client
	link *link
	// installation is 0 for a token's client.
	installation int64
	clock        clockwork.Clock
	log          zerolog.Logger
	memory       *memory
}

// TokenClient acts with a user's or an installation's token, or as nobody if the token is empty.
// The transport may be nil.
func TokenClient(urls URLs, token string, transport http.RoundTripper) *Client {
	return newClient(urls, clockwork.NewRealClock(), newMemory(), func() (*gh.Client, error) {
		client := gh.NewClient(&http.Client{Transport: cmp.Or(transport, defaultTransport)})
		if token != "" {
			client = client.WithAuthToken(token)
		}
		return client, urls.check()
	})
}

// newClient puts a link over the transport of the client that authenticated makes.
func newClient(urls URLs, clock clockwork.Clock, memory *memory, authenticated func() (*gh.Client, error)) *Client {
	l := &link{limits: limits{clock: clock}, graphQL: urls.V4, dial: func() (http.RoundTripper, error) {
		client, err := authenticated()
		if err != nil {
			return nil, err
		}
		return client.Client().Transport, nil
	}}
	rest := gh.NewClient(&http.Client{Transport: l})
	rest.UserAgent = "heed"
	rest.BaseURL = &url.URL{Path: "/"} // with a bad address, dial says what is wrong
	if base, err := url.Parse(strings.TrimSuffix(urls.V3, "/") + "/"); err == nil {
		rest.BaseURL = base
	}
	return &Client{rest: rest, link: l, clock: clock, log: zerolog.Nop(), memory: memory}
}

// at is the address of something in a repository.
func at(repo protocol.Repo, format string, args ...any) string {
	return "repos/" + segment(repo.Owner) + "/" + segment(repo.Name) + fmt.Sprintf(format, args...)
}

// segment keeps a name one part of a path, whatever it holds.
func segment(name string) string {
	if name == "." || name == ".." {
		return strings.Repeat("%2E", len(name))
	}
	return url.PathEscape(name)
}

// do decodes into this package's own structs: go-github's lack fields that Heed needs,
// and spend most of their time and memory on ones that it does not.
func (c *Client) do(ctx context.Context, method, address string, body, into any, opts ...gh.RequestOption) (*gh.Response, error) {
	req, err := c.rest.NewRequest(method, address, body, opts...)
	if err != nil {
		return nil, harmless{err}
	}
	if method == http.MethodGet && !sameSite(req.URL, c.rest.BaseURL) {
		return nil, harmless{fmt.Errorf("%w: a link leads away from %s", ErrRefused, c.rest.BaseURL.Host)}
	}
	return c.rest.Do(ctx, req, into)
}

// get reads one answer, and returns the address of the next page if there is one.
func (c *Client) get(ctx context.Context, address string, into any) (next string, err error) {
	resp, err := c.do(ctx, http.MethodGet, address, nil, into)
	if err != nil {
		return "", err
	}
	return nextPage(resp), nil
}

var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// nextPage takes GitHub's link whole: it holds a cursor where deep page numbers are refused.
func nextPage(resp *gh.Response) string {
	if match := nextLink.FindStringSubmatch(resp.Header.Get("Link")); match != nil {
		return match[1]
	}
	return ""
}

// pages hands each page to visit, until that returns false.
func pages[Page any](ctx context.Context, c *Client, address string, visit func(Page) bool) (err error) {
	for address != "" {
		var page Page
		if address, err = c.get(ctx, address, &page); err != nil || !visit(page) {
			return err
		}
	}
	return nil
}

// list reads and converts every page of a list.
func list[J, T any](ctx context.Context, c *Client, address string, convert func(J) T) ([]T, error) {
	var all []T
	var read int
	for next := address; next != ""; read++ {
		var page []J
		var err error
		if next, err = c.get(ctx, next, &page); err != nil {
			return nil, err
		}
		all = append(all, each(page, convert)...)
		next = pastFullPage(address, next, read+1, len(all))
	}
	return all, nil
}

// pastFullPage looks one page beyond a full one that names no next. An ETag covers the
// body alone, so a cached page does not learn that another has come to follow it.
func pastFullPage(first, next string, pagesRead, entries int) string {
	const deep = 10
	if next == "" && entries == pagesRead*PageSize && pagesRead < deep {
		return pageAfter(first, pagesRead)
	}
	return next
}

func pageAfter(first string, page int) string { return fmt.Sprintf("%s&page=%d", first, page+1) }

func each[J, T any](from []J, convert func(J) T) []T {
	var to []T
	for _, item := range from {
		to = append(to, convert(item))
	}
	return to
}

// query asks GraphQL about one issue or pull request. The text takes $owner, $name and
// $number, and $after if after is not empty.
func (c *Client) query(ctx context.Context, text string, repo protocol.Repo, number int, after string, into any) error {
	variables := map[string]any{"owner": repo.Owner, "name": repo.Name, "number": number}
	if after != "" {
		variables["after"] = after
	}
	var answer struct {
		Data   struct{ Repository json.RawMessage }
		Errors []queryError
	}
	if _, err := c.do(ctx, http.MethodPost, c.link.graphQL, map[string]any{"query": text, "variables": variables}, &answer); err != nil {
		return err
	}
	if answer.Errors = slices.DeleteFunc(answer.Errors, queryError.hidesNode); len(answer.Errors) == 0 {
		return json.Unmarshal(answer.Data.Repository, into)
	}
	switch problem := answer.Errors[0]; problem.Type {
	case "NOT_FOUND":
		return harmless{ErrNotFound}
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return harmless{fmt.Errorf("%w: %s", ErrRefused, problem.Message)}
	default:
		return harmless{fmt.Errorf("GitHub could not answer a query: %s", problem.Message)}
	}
}

type queryError struct {
	Type, Message string
	Path          []any
}

// hidesNode says that the answer stands, with null for one entry that the caller may not see,
// or for the files of a diff that GitHub could not work out.
func (e queryError) hidesNode() bool {
	return (e.Type == "NOT_FOUND" || e.Type == "FORBIDDEN") && slices.Contains(e.Path, "nodes") || slices.Contains(e.Path, "files")
}

// connection is a page of a GraphQL list.
type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}
