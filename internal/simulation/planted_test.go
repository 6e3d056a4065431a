package simulation

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"heed/internal/github"
	"heed/internal/protocol"
	"heed/internal/publish"
	"heed/internal/scenario"
)

// hasty posts a comment again when it has not heard what became of it, as most bots do.
type hasty struct{ publish.GitHub }

func (h hasty) Comment(ctx context.Context, repo protocol.Repo, number int, body string) (protocol.Post, error) {
	post, err := h.GitHub.Comment(ctx, repo, number, body)
	if github.Doubtful(err) {
		return h.GitHub.Comment(ctx, repo, number, body)
	}
	return post, err
}

// trusting finds no comment by polling, as if webhooks could be relied on.
type trusting struct{ http.RoundTripper }

func (t trusting) RoundTrip(req *http.Request) (*http.Response, error) {
	if strings.HasSuffix(req.URL.Path, "/issues/comments") {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("[]")), Request: req}, nil
	}
	return t.RoundTripper.RoundTrip(req)
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	for broken, plant := range map[string]func(*scenario.Player){
		"a comment is repeated": func(p *scenario.Player) {
			p.Options.Writes = func(client publish.GitHub) publish.GitHub { return hasty{client} }
		},
		"a halt is lost": func(p *scenario.Player) { p.Options.Transport = trusting{p.GitHub} },
	} {
		t.Run(broken, func(t *testing.T) {
			t.Parallel()
			const mostSeeds = 100
			for seed := 1; seed <= mostSeeds; seed++ {
				if c := simulate(t, seed, plant); c.failure != nil && strings.Contains(c.failure.Error(), broken) {
					t.Log("caught by seed", seed)
					_, err := scenario.Parse("story", c.story.String())
					assert.NoError(t, err)
					return
				}
			}
			t.Errorf("%d seeds did not catch it", mostSeeds)
		})
	}
}
