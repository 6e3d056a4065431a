package scenario_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"heed/internal/scenario"
	"heed/internal/server"
)

// unmodelled is what a site may well lack that has only issues, their comments and their timelines.
const unmodelled = `/graphql$|/app/hook/|/issues/events$|/repos/[^/]+/[^/]+/(labels(/.*)?|collaborators|branches)$`

// bare shows the sandbox as a site with no more than GitHub's REST description requires: at the root
// of its host, with no optional header or field, and a 404 for each path that lacks matches.
type bare struct {
	site  http.RoundTripper
	lacks *regexp.Regexp
}

func (b bare) RoundTrip(r *http.Request) (*http.Response, error) {
	inner := r.Clone(r.Context())
	path := strings.TrimPrefix(r.URL.EscapedPath(), "/api/v3")
	if b.lacks.MatchString(path) {
		path = "/unmodelled"
	}
	inner.URL, _ = r.URL.Parse("/api/v3" + path + "?" + r.URL.RawQuery)
	resp, err := b.site.RoundTrip(inner)
	if err != nil {
		return nil, err
	}
	body := least(resp.Body)
	resp.Request, resp.Body, resp.ContentLength = r, io.NopCloser(bytes.NewReader(body)), int64(len(body))
	resp.Header = http.Header{"Location": resp.Header["Location"]}
	return resp, nil
}

func least(body io.Reader) []byte {
	var value any
	if json.NewDecoder(body).Decode(&value) != nil {
		return nil
	}
	prune(value)
	encoded, _ := json.Marshal(value)
	return encoded
}

func prune(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item)
		}
	case map[string]any:
		for _, optional := range []string{"slug", "installation", "assignees", "author_association", "performed_via_github_app"} {
			delete(value, optional)
		}
		if value["event"] != nil {
			delete(value, "state_reason")
		}
		for _, field := range value {
			prune(field)
		}
	}
}

// onBareSite also has webhooks sent as forms.
func onBareSite(lacks string) func(*scenario.Player) {
	return func(p *scenario.Player) {
		credentials := &p.Options.Settings.Credentials
		credentials.V3URL, credentials.V4URL = p.GitHub.URL(), p.GitHub.URL()+"/graphql"
		p.Options.Transport = bare{p.GitHub, regexp.MustCompile(lacks)}
		if credentials.WebhookSecret == "" {
			return
		}
		p.App.DeliverTo(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			form := url.Values{"payload": {string(least(r.Body))}}.Encode()
			mac := hmac.New(sha256.New, []byte(p.App.WebhookSecret))
			mac.Write([]byte(form))
			r.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			r.URL.Path, r.Body, r.ContentLength = server.HookPath, io.NopCloser(strings.NewReader(form)), int64(len(form))
			p.ServeHTTP(w, r)
		}))
	}
}

func TestOnABareSite(t *testing.T) {
	const (
		halts = `
given #export in progress
bob posts a contradiction
Heed says "Halted (H1)"
bob unlabels halt:contradiction
Heed says "H1"
labels are halt:contradiction, state:in-progress
fay resolves H1 with proceed
Heed says "clear to proceed"
4h pass
Heed says "Silence Audit"
labels are audit:silent, state:in-progress
fay closes it as not planned
labels are state:cancelled`
		merges = `
given #export verified
bob opens pull request #pr saying "Closes #export"
the check passes
bob merges
on #export, labels are state:done`
		roles = "\nheed.yml adds \"  builders: [bob, sam]\""
	)
	for name, site := range map[string]struct{ lacks, script string }{
		"no contents or pulls": {`|/contents/|/pulls`, halts},
		"no permissions":       {`|/collaborators/`, roles + halts},
		"a merge":              {``, merges},
	} {
		for way, polling := range map[string]bool{"webhooks": false, "polls": true} {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				script, err := scenario.Parse(name, "What a site lacks stops no ruling.\n"+site.script)
				require.NoError(t, err)
				_, err = play(t, script, scenario.Options{Polling: polling, Before: onBareSite(unmodelled + site.lacks)})
				require.NoError(t, err)
			})
		}
	}
}
