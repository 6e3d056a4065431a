package github_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/github"
	"heed/internal/protocol"
)

const (
	issuePath   = "/repos/acme/widgets/issues/5"
	commentPath = issuePath + "/comments"
)

func (s *script) read(ctx context.Context) error {
	_, err := s.client.Issue(ctx, widgets, 5)
	return err
}

func (s *script) write(ctx context.Context) error {
	_, err := s.client.Comment(ctx, widgets, 5, "hello")
	return err
}

func waitOf(t *testing.T, err error) time.Duration {
	t.Helper()
	var wait *github.Wait
	require.ErrorAs(t, err, &wait)
	assert.False(t, github.Doubtful(err))
	return wait.Until.Sub(start)
}

func resetIn(d time.Duration) string { return fmt.Sprint("X-RateLimit-Reset: ", start.Add(d).Unix()) }

func TestRefusals(t *testing.T) {
	for status, want := range map[int]error{
		401: github.ErrUnauthorized, 403: github.ErrRefused, 404: github.ErrNotFound, 410: github.ErrGone, 422: github.ErrRefused,
	} {
		s := newScript(t)
		s.Handle(commentPath, answer(status, `{"message":"No","errors":[{"field":"body","code":"missing"}]}`))
		err := s.write(t.Context())
		require.ErrorIs(t, err, want)
		assert.False(t, github.Doubtful(err), status)
		assert.NotContains(t, err.Error(), "ghs_")
		if status != 404 {
			assert.ErrorContains(t, err, "No: body missing")
		}
	}
}

func TestDoubt(t *testing.T) {
	for name, reply := range map[string]http.HandlerFunc{"502": answer(502, "<html>"), "cut short": answer(201, `{"id":`)} {
		s := newScript(t)
		s.Handle(commentPath, reply)
		assert.True(t, github.Doubtful(s.write(t.Context())), name)
	}
	s := newScript(t)
	s.Handle(issuePath, answer(502, ""))
	err := s.read(t.Context())
	require.Error(t, err)
	assert.False(t, github.Doubtful(err), "a read changes nothing")
	assert.False(t, github.Doubtful(nil))
}

type silence struct{}

func (silence) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestCallsTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		user := github.TokenClient(github.URLs{V3: "http://github.test", V4: "http://github.test/graphql"}, "ghu_1", silence{})
		_, err := user.Comment(t.Context(), widgets, 5, "hello")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.True(t, github.Doubtful(err))

		err = newScript(t, func(o *github.Options) { o.Transport = silence{} }).write(t.Context())
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.False(t, github.Doubtful(err), "without a token nothing was sent")
	})
}

func TestRateLimitsHoldOneInstallation(t *testing.T) {
	for name, c := range map[string]struct {
		reply http.HandlerFunc
		wait  time.Duration
	}{
		"403 with Retry-After": {answer(403, `{}`, "Retry-After: 30"), 30 * time.Second},
		"429 with Retry-After": {answer(429, `{}`, "Retry-After: 7"), 7 * time.Second},
		"quota spent":          {answer(403, `{}`, "X-RateLimit-Remaining: 0", resetIn(20*time.Minute)), 20 * time.Minute},
		"reset already past":   {answer(403, `{}`, "X-RateLimit-Remaining: 0", resetIn(-time.Minute)), time.Minute},
		"words alone":          {answer(403, `{"message":"You have exceeded a secondary rate limit."}`), time.Minute},
		"422, too quickly":     {answer(422, `{"message":"Validation Failed","errors":[{"message":"was submitted too quickly"}]}`), time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			s.Handle(commentPath, c.reply)
			s.Handle(issuePath, answer(200, `{}`))
			assert.Equal(t, c.wait, waitOf(t, s.write(t.Context())))
			s.statuses()
			assert.Equal(t, c.wait, waitOf(t, s.read(github.Urgent(t.Context()))))
			assert.Empty(t, s.statuses())

			_, err := s.app.Client(2).Issue(t.Context(), widgets, 5)
			require.NoError(t, err)
			s.clock.Advance(c.wait)
			assert.NoError(t, s.read(t.Context()))
		})
	}
}

func TestUnexplainedLimitsGrowThoughReadsSucceed(t *testing.T) {
	s := newScript(t)
	s.Handle(commentPath, answer(429, `{}`))
	s.Handle(issuePath, answer(200, `{}`))
	for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
		require.Equal(t, s.clock.Since(start)+wait, waitOf(t, s.write(t.Context())))
		s.clock.Advance(wait)
		require.NoError(t, s.read(t.Context()))
	}
}

func TestGraphQLLimit(t *testing.T) {
	s := newScript(t)
	s.Handle("/graphql", answer(200, `{"errors":[{"type":"RATE_LIMITED"}]}`, "X-RateLimit-Remaining: 0", "X-RateLimit-Resource: graphql", resetIn(time.Hour)))
	s.Handle(commentPath, answer(201, `{}`))
	_, err := s.client.ClosedByMerge(t.Context(), widgets, 5)
	assert.Equal(t, time.Hour, waitOf(t, err))
	assert.NoError(t, s.write(github.Urgent(t.Context())), "REST has a quota of its own")
}

func TestReserveIsForUrgentCalls(t *testing.T) {
	s := newScript(t)
	s.Handle(issuePath, answer(200, `{}`, "X-RateLimit-Limit: 5000", "X-RateLimit-Remaining: 150", resetIn(time.Hour)))
	require.NoError(t, s.read(t.Context()))
	assert.Equal(t, github.Call{Installation: 1, Status: 200, Charged: true, Remaining: 150}, s.calls[1])
	assert.Equal(t, time.Hour, waitOf(t, s.read(t.Context())))
	require.NoError(t, s.read(github.Urgent(t.Context())))
	s.clock.Advance(time.Hour)
	assert.NoError(t, s.read(t.Context()))
}

func TestGoGitHubKeepsNoLimitOfItsOwn(t *testing.T) {
	s := newScript(t)
	s.Handle(issuePath, answer(200, `{}`, "X-RateLimit-Remaining: 0", resetIn(1e6*time.Hour)))
	require.NoError(t, s.read(t.Context()))
	s.clock.Advance(1e6 * time.Hour)
	assert.NoError(t, s.read(t.Context()))
}

func TestRepeatedFailuresBackOff(t *testing.T) {
	s := newScript(t)
	s.Handle(issuePath, answer(503, ""))
	s.Handle(commentPath, answer(201, `{}`))
	for range 5 {
		require.ErrorContains(t, s.read(t.Context()), "503")
	}
	assert.Equal(t, time.Second, waitOf(t, s.read(t.Context())))
	require.NoError(t, s.write(github.Urgent(t.Context())), "a halt is always tried")
	assert.ErrorContains(t, s.read(t.Context()), "503")
}

func TestPaceIsAskedOfWritesOnly(t *testing.T) {
	s := newScript(t, func(o *github.Options) {
		o.Pace = func(_ context.Context, installation int64, urgent bool) error {
			assert.EqualValues(t, 1, installation)
			if urgent {
				return nil
			}
			return &github.Wait{Until: start.Add(time.Second)}
		}
	})
	s.Handle("/", answer(200, `{"data":{"repository":{}}}`))
	assert.Equal(t, time.Second, waitOf(t, s.write(t.Context())))
	assert.Empty(t, s.statuses())
	require.NoError(t, s.write(github.Urgent(t.Context())))
	assert.Equal(t, []bool{false, true}, []bool{s.calls[0].Write, s.calls[1].Write})
	require.NoError(t, s.read(t.Context()))
	_, err := s.client.BodyVersions(t.Context(), widgets, 5)
	assert.NoError(t, err)
}

func TestRevokedTokenIsReplacedOnce(t *testing.T) {
	s := newScript(t)
	s.HandleFunc(commentPath, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"body":"hello"}`, string(body))
		if r.Header.Get("Authorization") == "token ghs_1" {
			w.WriteHeader(401)
		}
	})
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { assert.NoError(t, s.write(t.Context())) })
	}
	writers.Wait()
	assert.Equal(t, 2, s.tokens)
}

func TestNoTokenIsNotMistakenForAnAnswer(t *testing.T) {
	for status, want := range map[int]error{401: github.ErrUnauthorized, 403: github.ErrSuspended, 404: github.ErrSuspended} {
		s := newScript(t)
		s.mint = answer(status, `{"message":"No"}`)
		err := s.client.RemoveLabel(t.Context(), widgets, 5, "halted")
		assert.ErrorIs(t, err, want)
		assert.False(t, github.Doubtful(err))
	}
}

func TestRedirects(t *testing.T) {
	setUp := func(status int, location string) (*script, *[]string) {
		s, got := newScript(t), new([]string)
		s.Handle("/repos/acme/widgets", answer(301, "", "Location: http://github.test/repositories/7"))
		s.Handle("/repositories/7", answer(200, `{"id":7,"name":"gadgets","owner":{"login":"acme"}}`))
		s.Handle("/repositories/8", answer(200, `{"id":8,"name":"other","owner":{"login":"acme"}}`))
		s.Handle(commentPath, answer(status, "", "Location: "+location))
		s.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			*got = append(*got, r.Method+" "+r.URL.Path+" "+strings.TrimSpace(string(body)))
		})
		return s, got
	}
	for _, status := range []int{301, 307} {
		s, got := setUp(status, "http://github.test/repositories/7/issues/5/comments")
		require.NoError(t, s.write(t.Context()))
		assert.Equal(t, []string{`POST /repositories/7/issues/5/comments {"body":"hello"}`}, *got)

		s, got = setUp(status, "http://github.test/repositories/8/issues/5/comments")
		moved, _ := errors.AsType[*github.Moved](s.write(t.Context()))
		assert.Equal(t, &github.Moved{To: protocol.Key{Repo: 8, Number: 5}, FullName: "acme/other"}, moved)
		assert.Empty(t, *got)

		s, got = setUp(status, "http://elsewhere.test/x")
		require.ErrorIs(t, s.write(t.Context()), github.ErrRefused)
		assert.Empty(t, *got)

		s, _ = setUp(status, commentPath)
		assert.ErrorContains(t, s.write(t.Context()), "circle")
	}
}

func TestCacheAlwaysAsks(t *testing.T) {
	s := newScript(t)
	title := "first"
	s.HandleFunc(issuePath, func(w http.ResponseWriter, r *http.Request) {
		tagged(w, r, fmt.Sprintf(`{"title":%q}`, title), "Date: "+time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
	})
	for _, title = range []string{"first", "first", "first", "second"} {
		issue, err := s.client.Issue(t.Context(), widgets, 5)
		require.NoError(t, err)
		assert.Equal(t, title, issue.Title)
	}
	assert.False(t, s.calls[2].Charged)
	assert.Equal(t, []int{200, 200, 304, 304, 200}, s.statuses())
}

func TestCacheIsBounded(t *testing.T) {
	s := newScript(t)
	var noise strings.Builder
	for noise.Len() < 400<<10 {
		noise.WriteString(rand.Text())
	}
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { tagged(w, r, `{"body":"`+noise.String()+`"}`) })
	for _, number := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 14, 1} {
		_, err := s.client.Issue(t.Context(), widgets, number)
		require.NoError(t, err)
	}
	assert.Equal(t, []int{304, 200}, s.statuses()[15:])
}

func TestListSeesAPageAfterAFullCachedOne(t *testing.T) {
	s := newScript(t)
	second := `[]`
	s.HandleFunc("/repos/acme/widgets/labels", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page") == "2" {
			tagged(w, r, second)
			return
		}
		tagged(w, r, "["+strings.Repeat(`{"name":"a"},`, 99)+`{"name":"a"}]`)
	})
	for _, want := range []int{100, 101} {
		names, err := s.client.LabelNames(t.Context(), widgets)
		require.NoError(t, err)
		assert.Len(t, names, want)
		second = `[{"name":"b"}]`
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]github.Options{
		"App id":      {},
		"REST API":    {ID: 1, V3URL: "github.test"},
		"private key": {ID: 1, V3URL: "http://github.test", V4URL: "http://github.test/graphql", PrivateKey: []byte("key.pem")},
	} {
		_, err := github.NewApp(opts)
		assert.ErrorContains(t, err, want)
	}
}
