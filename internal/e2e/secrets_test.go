package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"heed/internal/mark"
	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

func TestNoSecretIsRepeated(t *testing.T) {
	w := newTeam(t, storetest.Options(t))
	const (
		telegramToken = "AAH7kq2Lw9XzTn4Rb6Vc1Md8Yf3Gs5Jp0Ue"
		slackPath     = "Zq81LmVx03TnRb7KcWd52HyE"
		hookPath      = "k3Jd9sLq0WmZ"
		signingKey    = "c2lnbmluZy1rZXktb2YtdGhlLXdlYmhvb2stY2hhbm5lbA=="
	)
	var mu sync.Mutex
	secrets := []string{
		w.App.WebhookSecret, w.App.ClientSecret, strings.Fields(string(w.App.PrivateKey()))[6],
		telegramToken, slackPath, hookPath, signingKey,
	}
	written := map[string]string{}
	paste := func() string {
		mu.Lock()
		defer mu.Unlock()
		// In two parts, so that no scanner takes this file for a leak.
		secrets = append(secrets, "ghp"+fmt.Sprintf("_R7x%dQm2Lk9Vb4Nz8Tc1Wd6Yh3Fs5Jp0GeAuK", len(secrets)%10))
		return secrets[len(secrets)-1]
	}
	keep := func(where, text string) int {
		mu.Lock()
		defer mu.Unlock()
		written[where] += text
		return strings.Count(written[where], "Halted")
	}

	// Each channel fails once in a way whose error would hold its address.
	var seen sync.Map
	sink := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if _, again := seen.LoadOrStore(r.URL.Path, true); !again {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		keep(r.URL.Path[:4], string(body))
		fmt.Fprint(rw, `{"ok":true}`)
	}))
	defer sink.Close()
	w.GitHub.Observe(func(e sandbox.Exchange) {
		_, credential, _ := strings.Cut(e.Header.Get("Authorization"), " ")
		mu.Lock()
		secrets = append(secrets, credential)
		mu.Unlock()
		keep("GitHub", string(e.Body))
		var state json.RawMessage
		if (mark.Seal{}).Open(gjson.GetBytes(e.Body, "body").Str, &state) {
			keep("a checkpoint", string(state))
		}
	})
	w.GitHub.Inject(sandbox.Fault{Path: "/access_tokens$", Times: 1, Status: 500})
	w.GitHub.Inject(sandbox.Fault{Path: "/issues/1/labels$", Times: 1})

	heed := w.Start("HEED_LOG_LEVEL=debug", "HEED_NOTIFY_SCOPE=acme",
		"HEED_NOTIFY_TELEGRAM_API_URL="+sink.URL, "HEED_NOTIFY_TELEGRAM_TOKEN=12345:"+telegramToken, "HEED_NOTIFY_TELEGRAM_CHAT=7",
		"HEED_NOTIFY_SLACK_URL="+sink.URL+"/slack/"+slackPath,
		"HEED_NOTIFY_WEBHOOK_URL="+sink.URL+"/hook/"+hookPath, "HEED_NOTIFY_WEBHOOK_SECRET="+signingKey)
	task := w.repo.Open("fay", "Export with "+paste(), "## Acceptance criteria\n- [ ] Sign in with "+paste(), "state:proposed")
	w.await(soon, "the task has a card", func() bool { return w.shows("PROPOSED")(task) })
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Use " + paste(), Body: fmt.Sprint("Closes #", task.Number), Files: sandbox.Files{"a": "b"}})
	direct(task, "Export as PDF with "+paste())
	task.Comment("bob", "/heed halt the key "+paste()+" leaked")
	w.repo.Commit("fay", ".github/heed.yml", "review_cycle: "+paste())

	w.await(soon, "every channel, the check and the digest tell of the halt", func() bool {
		run, _ := pull.Check("heed/protocol")
		digest := len(w.repo.Issues()) == 2 && strings.Contains(w.repo.Issues()[1].Body(), "PDF")
		return keep("/bot", "") > 0 && keep("/sla", "") > 0 && keep("/hoo", "") > 0 && run.Conclusion == "failure" && digest
	})
	w.await(soon, "the author is told to rotate the secret", func() bool { return w.shows("otate")(task) })
	keep("/metrics", heed.Get("/metrics"))
	require.Zero(t, heed.Stop())
	keep("the log", heed.Log())

	mu.Lock()
	defer mu.Unlock()
	assert.Contains(t, written["a checkpoint"], "[redacted]")
	assert.Contains(t, written["/hoo"], "[redacted]")
	assert.Contains(t, written["the log"], "notify slack")
	for where, text := range written {
		for _, secret := range secrets {
			// Markdown escapes an underscore, so the part after it is looked for.
			tail := secret[max(0, len(secret)-12):]
			assert.False(t, strings.Contains(text, tail), "%s holds %s", where, secret)
		}
	}
}
