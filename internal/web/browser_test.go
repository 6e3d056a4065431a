//go:build browser

package web_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/browsertest"
	"heed/internal/sandbox"
)

// tab is Chromium on Heed's pages. A script's error, a breach of the content
// security policy, or a request to any other site fails the test.
type tab struct {
	t    *testing.T
	ctx  context.Context
	home string
}

func openTab(t *testing.T, home, github string) tab {
	b := tab{t, browsertest.Start(t), home}
	var trouble sync.Map
	require.NoError(t, chromedp.Listen(b.ctx, func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			trouble.Store(e.ExceptionDetails.Exception.Description, true)
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" {
				trouble.Store(e.Entry.Text, true)
			}
		case *network.EventRequestWillBeSent:
			if to := e.Request.URL; !strings.HasPrefix(to, home+"/") && !strings.HasPrefix(to, github+"/") {
				trouble.Store("request to "+to, true)
			}
		}
	}))
	t.Cleanup(func() { trouble.Range(func(what, _ any) bool { t.Error(what); return true }) })
	return b
}

func (w *world) openTab(t *testing.T, login string) tab {
	b := openTab(t, w.url, w.GitHub.URL())
	b.visit("/")
	b.signIn(login)
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

// follow acts, and waits for the page that this leads to.
func (b tab) follow(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, actions...)
	require.NoError(b.t, err)
}

func (b tab) visit(path string) { b.follow(chromedp.Navigate(b.home + path)) }

func (b tab) signIn(login string) {
	b.follow(chromedp.Click(chromedp.CSS("#sign-in")))
	b.follow(chromedp.SetValue(chromedp.CSS("select"), login), chromedp.Click(chromedp.CSS("#authorize")))
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

func (b tab) text() string { return b.eval("document.body.innerText") }

func (b tab) awaits(text string) {
	b.t.Helper()
	require.EventuallyWithT(b.t, func(c *assert.CollectT) {
		// The page may be reloading.
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		assert.Contains(c, shown, text)
	}, 20*time.Second, 20*time.Millisecond)
}

// tabTo presses Tab until the element with the focus has a text.
func (b tab) tabTo(text string) {
	b.t.Helper()
	for range 30 {
		if b.do(chromedp.KeyEvent(kb.Tab)); strings.Contains(b.eval("document.activeElement.name || document.activeElement.innerText"), text) {
			assert.Equal(b.t, "solid", b.eval("getComputedStyle(document.activeElement).outlineStyle"), "the focus shows")
			return
		}
	}
	b.t.Fatalf("Tab does not reach %q", text)
}

func TestInABrowserSignInAndOut(t *testing.T) {
	w := newWorld(t)
	w.begin(w.api, "Export invoices", "bob")
	b := openTab(t, w.url, w.GitHub.URL())
	b.visit("/board")
	assert.NotContains(t, b.text(), "Export invoices")
	b.signIn("fay")
	assert.Contains(t, b.text(), "Export invoices")
	assert.Empty(t, b.eval("document.cookie"), "scripts cannot read the session")

	b.follow(chromedp.Click(chromedp.CSS("#sign-out")))
	b.visit("/board")
	assert.Contains(t, b.text(), "Sign in with GitHub")
}

func TestInABrowserAHaltAppearsLive(t *testing.T) {
	w := newWorld(t)
	first, second := w.begin(w.api, "Export invoices", "bob"), w.begin(w.payroll, "Pay people", "wren")
	b := w.openTab(t, "fay")
	b.awaits("Nothing needs you")
	b.eval("window.sameDocument = true")

	w.contradict(first, "bob", "Export as PDF instead.")
	b.awaits("Export as PDF instead.")
	assert.Equal(t, "(1) Needs you · Heed", b.eval("document.title"))
	w.contradict(second, "wren", "Pay weekly instead.")
	b.awaits("2 tasks are halted")

	// What the reader is in the middle of stays as it is when the card above it goes.
	b.tabTo("Pay people")
	b.tabTo("Text to paste")
	b.do(chromedp.KeyEvent(kb.Enter))
	w.resolve(first, "proceed", "It stands.")
	b.awaits("1 task is halted")
	assert.Equal(t, "SUMMARY,true,true", b.eval("[document.activeElement.tagName, document.activeElement.parentNode.open, sameDocument]"))
	live := b.eval("document.querySelector('main').textContent")
	b.visit("/")
	assert.Equal(t, b.eval("document.querySelector('main').textContent"), live, "the updated page is the page")

	heal := w.GitHub.Inject(sandbox.Fault{Path: "/repos/", Status: 502})
	w.pass(time.Minute)
	b.awaits("Not up to date")
	heal()
	b.awaits("Live")
}

func TestInABrowserARepositoryIsHiddenWithoutARole(t *testing.T) {
	w := newWorld(t)
	hidden, task := w.begin(w.payroll, "Secret salaries", "wren"), w.begin(w.api, "Export invoices", "bob")
	b := w.openTab(t, "bob")
	w.contradict(hidden, "wren", "Secret raise.")
	w.contradict(task, "bob", "Export as PDF instead.")
	b.awaits("Export as PDF instead.")
	for _, path := range []string{"/board", "/health", fmt.Sprint("/tasks/acme/payroll/", hidden.Number), "/"} {
		assert.NotRegexp(t, "Secret|payroll", b.eval("document.documentElement.outerHTML"))
		b.visit(path)
	}

	w.api.Grant("bob", sandbox.None)
	w.pass(time.Minute)
	b.awaits("You hold no role")
	assert.NotContains(t, b.text(), "Export")

	w.GitHub.ExpireTokens()
	w.pass(time.Minute)
	b.awaits("Sign in with GitHub")
}

func TestInABrowserMarkupStaysText(t *testing.T) {
	const markup = `"></title></option></pre><img src=x onerror=alert(1)><script>alert(2)</script>&amp;{{.}}`
	// A comment's HTML is Markdown's to drop, unless it is code.
	const inComment = "`" + markup + "`"
	w := newWorld(t)
	b := w.openTab(t, "fay")
	stayedText := func(times int) {
		t.Helper()
		assert.GreaterOrEqual(t, strings.Count(b.eval("document.querySelector('main').textContent"), markup), times)
		assert.Equal(t, "0", b.eval("document.querySelectorAll('main img, main script, [onerror], [href^=javascript]').length"))
	}
	goal := w.approve(w.api, markup, charter+"- [ ] "+inComment, "goal")
	task := w.approve(w.api, markup, fmt.Sprintf("%s- [ ] %s\n\nGoal: #%d", criteria, inComment, goal.Number))
	task.Edit("bob", task.Body()+"\n\n"+markup)
	w.contradict(task, "bob", inComment+" [click](javascript:alert(3))")
	b.awaits("Contradiction")
	stayedText(4)

	for path, times := range map[string]int{"/": 4, "/board": 3, fmt.Sprint("/board?goal=acme/api%23", goal.Number): 5, fmt.Sprint("/tasks/acme/api/", task.Number): 7} {
		b.visit(path)
		stayedText(times)
	}
	b.visit(fmt.Sprint("/tasks/acme/api/", task.Number))
	b.do(chromedp.Click(chromedp.CSS(".action summary")))
	b.fits("markup")
}

func TestInABrowserTheKeyboardIsEnough(t *testing.T) {
	w := newWorld(t)
	task := w.begin(w.api, "Export invoices", "bob")
	w.begin(w.payroll, "Pay people", "wren")
	direction := w.contradict(task, "bob", "Export as PDF instead.")
	b := w.openTab(t, "fay")
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: name}, Setting: "granted"})
		require.NoError(t, err)
	}
	enter := chromedp.KeyEvent(kb.Enter)

	b.tabTo("Skip to the content")
	b.do(enter, chromedp.KeyEvent(kb.Tab))
	assert.Contains(t, b.eval("document.activeElement.innerText"), "Halted")
	b.tabTo("Copy reply")
	b.do(enter)
	b.awaits("Copied")
	assert.Regexp(t, `^## Resolution\n\n\*\*Resolves:\*\* H1\n`, b.eval("navigator.clipboard.readText()"))
	b.tabTo("Open on GitHub")
	assert.Equal(t, direction.URL(), b.eval("document.activeElement.href"))

	b.visit("/health")
	b.tabTo("Board")
	b.follow(enter)
	b.tabTo("builder")
	b.do(chromedp.KeyEvent("w"))
	b.tabTo("Filter")
	b.follow(enter)
	assert.NotContains(t, b.text(), "Export invoices")
	b.tabTo("Pay people")
	b.follow(enter)
	assert.Contains(t, b.text(), "Timeline")
}

func TestInABrowserThePagesNeedNoScript(t *testing.T) {
	w := newWorld(t)
	w.contradict(w.begin(w.api, "Export invoices", "bob"), "bob", "Export as PDF instead.")
	b := openTab(t, w.url, w.GitHub.URL())
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	require.NoError(t, err)
	b.visit("/")
	b.signIn("fay")
	b.do(chromedp.Click(chromedp.CSS("summary")))
	text, err := chromedp.Run(b.ctx, chromedp.Text(chromedp.CSS("main")))
	require.NoError(t, err)
	assert.Contains(t, text, "**Resolves:** H1")
	assert.NotRegexp(t, "Copy reply|Live", text, "nothing is offered that cannot work")
}
