//go:build browser

package web_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/browsertest"
	"heed/internal/demo"
)

// fits checks that the page never scrolls sideways. With HEED_SCREENSHOTS set, it also saves how it looks.
func (b tab) fits(name string) {
	b.t.Helper()
	for screen, width := range map[string]int64{"phone": 375, "desktop": 1360} {
		b.do(chromedp.EmulateViewport(width, 800))
		assert.Equal(b.t, "0", b.eval("document.documentElement.scrollWidth - document.documentElement.clientWidth"), "%s on a %s", name, screen)
		browsertest.Screenshot(b.t, b.ctx, name+"-"+screen)
	}
}

func TestThePagesFitWhenEmptyAndWhenCrowded(t *testing.T) {
	w := newWorld(t)
	b := openTab(t, w.url, w.GitHub.URL())
	b.visit("/")
	b.fits("welcome")
	b.signIn("fay")
	for name, path := range map[string]string{"needs": "/", "board": "/board", "health": "/health"} {
		b.visit(path)
		b.fits("empty-" + name)
	}
	w.contradict(w.begin(w.api, strings.Repeat("W", 250), "bob"), "bob", strings.Repeat("W", 900))
	for _, page := range crowdedPages(w.crowd()) {
		b.visit(page[1])
		b.fits("crowded-" + page[0])
	}
}

func TestTheDemoSignsItsFounderInWithTwoClicks(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ready, ended := make(chan demo.Site, 1), make(chan error, 1)
	go func() {
		defer close(ready)
		ended <- demo.Serve(ctx, listener, zerolog.Nop(), func(site demo.Site) { ready <- site })
	}()
	defer func() {
		stop()
		require.NoError(t, <-ended)
	}()
	site, up := <-ready
	require.True(t, up)

	b := openTab(t, site.URL, site.GitHub.URL())
	b.visit("/")
	b.follow(chromedp.Click(chromedp.CSS("#sign-in")))
	b.follow(chromedp.Click(chromedp.CSS("#authorize")))
	assert.Contains(t, b.text(), "Decide which holds")
	b.fits("demo-needs")
	b.follow(chromedp.Click(chromedp.CSS(".card h3 a")))
	b.fits("demo-halted")
	b.visit("/board")
	b.fits("demo-board")
	b.follow(chromedp.SetValue(chromedp.CSS("[name=goal]"), b.eval("document.querySelector('[name=goal]').options[1].value")), chromedp.Click(chromedp.CSS("#filter")))
	assert.Contains(t, b.text(), "Gates")
	b.fits("demo-lanes")
	b.visit("/health")
	b.fits("demo-health")
}
