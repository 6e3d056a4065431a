//go:build browser

package setup_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/browsertest"
	"heed/internal/sandbox"
)

func TestFromTheLinkToAHalt(t *testing.T) {
	site, repo := newSite(t, sandbox.Options{})
	task := repo.Open("fay", "Export invoices", "## Acceptance criteria\n- [ ] CSV export")
	link, home := serve(t, site, t.TempDir()).link(t)

	tab := browsertest.Start(t)
	var trouble output
	require.NoError(t, chromedp.Listen(tab, func(event any) {
		switch e := event.(type) {
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" {
				_, _ = trouble.Write([]byte(e.Entry.Text))
			}
		case *network.EventRequestWillBeSent:
			if to := e.Request.URL; !strings.HasPrefix(to, home) && !strings.HasPrefix(to, site.URL()) && !strings.HasPrefix(to, "data:") {
				_, _ = trouble.Write([]byte("request to " + to))
			}
		}
	}))
	// step acts, waits for the page that this leads to, and returns its text.
	step := func(name string, actions ...chromedp.Action[chromedp.Void]) string {
		t.Helper()
		_, err := chromedp.RunResponse(tab, actions...)
		require.NoError(t, err, name)
		text, err := chromedp.Run(tab, chromedp.Text(chromedp.CSS("main")))
		require.NoError(t, err, name)
		browsertest.Screenshot(t, tab, "setup-"+name)
		return text
	}
	click := func(selector chromedp.CSS) chromedp.Action[chromedp.Void] { return chromedp.Click(selector) }
	set := func(selector chromedp.CSS, value string) chromedp.Action[chromedp.Void] {
		return chromedp.SetValue(selector, value)
	}

	assert.Contains(t, step("no-link", chromedp.Navigate(home+"/setup")), "needs its link")
	step("ask", chromedp.Navigate(link))
	assert.Contains(t, step("mistake", set("#org", "Acme Inc."), click("#continue")), "letters, digits and hyphens")
	assert.Contains(t, step("review", set("#org", "acme"), click("#continue")), "Heed acme")
	step("github", click("#register"))
	assert.Contains(t, step("install", click("#create")), "Install Heed acme")
	assert.Contains(t, step("installed", click(".install")), "Heed is installed")

	// What the last page tells the admin to try.
	step("thread", chromedp.Navigate(task.URL()))
	step("task", set("textarea", "/heed move proposed"), set("select", "fay"), click("#comment"))
	require.Eventually(t, func() bool { return task.HasLabel("state:proposed") }, patience, often)
	step("thread", chromedp.Navigate(task.URL()))
	step("halt", set("textarea", "/heed halt trying it out"), set("select", "fay"), click("#comment"))
	require.Eventually(t, func() bool { return task.HasLabel("halt:review") }, patience, often)
	assert.Contains(t, step("halted", chromedp.Reload()), "halt:review")

	// The credentials and the callback that set-up registered are enough to sign in.
	step("installed", chromedp.Navigate(home+"/setup/installed"))
	step("sign-in", click(".button"))
	step("authorize", click("#sign-in"))
	assert.Contains(t, step("home", set("select", "fay"), click("#authorize")), "Export invoices")

	assert.Contains(t, step("done", chromedp.Navigate(link)), "closed for good")
	assert.Empty(t, trouble.String())
}
