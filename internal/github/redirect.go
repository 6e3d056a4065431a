package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"

	"heed/internal/protocol"
)

const maxRedirects = 4

// issuePath splits the address of an issue, or of anything under one, into repository and number.
var issuePath = regexp.MustCompile(`^(.*?/(?:repos/[^/]+/[^/]+|repositories/\d+))/issues/(\d+)(?:/|$)`)

// follow makes a call, and makes it again, with the same method and body, wherever a renamed
// repository now is. A transferred issue is not followed: it is another task now.
func (l *link) follow(req *http.Request) (*http.Response, error) {
	for range maxRedirects {
		resp, err := l.exchange(req)
		if err != nil || resp.StatusCode < 300 || resp.StatusCode == http.StatusNotModified {
			return resp, err
		}
		to, err := req.URL.Parse(resp.Header.Get("Location"))
		if err != nil || !sameSite(to, req.URL) {
			return nil, harmless{fmt.Errorf("%w: a redirect leads away from %s", ErrRefused, req.URL.Host)}
		}
		if err := l.transferred(req, to); err != nil {
			return nil, harmless{err}
		}
		if to.RawQuery == "" {
			to.RawQuery = req.URL.RawQuery
		}
		req = req.Clone(req.Context())
		req.URL = to
	}
	return nil, harmless{errors.New("GitHub redirects in a circle")}
}

// sameSite guards the token, which the transport adds to any request.
func sameSite(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// transferred returns a [*Moved] if a redirect leads to an issue of another repository.
func (l *link) transferred(req *http.Request, to *url.URL) error {
	before, after := issuePath.FindStringSubmatch(req.URL.Path), issuePath.FindStringSubmatch(to.Path)
	if before == nil || after == nil {
		return nil
	}
	source, err := l.repoAt(req, before[1])
	if err != nil {
		return err
	}
	target, err := l.repoAt(req, after[1])
	if err != nil || source.ID == target.ID && before[2] == after[2] {
		return err
	}
	n, _ := strconv.Atoi(after[2])
	return &Moved{To: protocol.Key{Repo: target.ID, Number: n}, FullName: target.domain(0).FullName()}
}

func (l *link) repoAt(like *http.Request, path string) (repo repoJSON, err error) {
	req := like.Clone(like.Context())
	req.Method, req.Body, req.GetBody, req.ContentLength = http.MethodGet, nil, nil, 0
	req.URL = &url.URL{Scheme: like.URL.Scheme, Host: like.URL.Host, Path: path}
	resp, err := l.follow(req)
	if err != nil {
		return repo, err
	}
	defer resp.Body.Close()
	err = json.NewDecoder(resp.Body).Decode(&repo)
	return repo, err
}
