package notify_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"heed/internal/notify"
)

var halt = notify.Message{
	Key: "7/H1", Kind: "halt", Repo: "acme/shop", Number: 42, Title: "Export invoices",
	Headline: "Halted on a contradiction", Detail: "PDF instead of CSV.", Wanted: "A Resolution from atlas",
	URL: "https://github.com/acme/shop/issues/42", Urgent: true, At: time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC),
}

// news returns n ordinary messages, each about its own issue and headed N0, N1…
func news(n int) []notify.Message {
	messages := make([]notify.Message, n)
	for i := range messages {
		messages[i] = notify.Message{Repo: "acme/shop", Number: 100 + i, Headline: fmt.Sprintf("N%d;", i), URL: halt.URL}
	}
	return messages
}

var newsHeadline = regexp.MustCompile(`N\d+;`)

func TestWhatAReaderSees(t *testing.T) {
	_, shown := open(t, "telegram")(t, halt)
	assert.Equal(t, "Urgent: Halted on a contradiction\nacme/shop#42 Export invoices\n“PDF instead of CSV.”\nWanted: A Resolution from atlas", shown)

	_, shown = open(t, "slack")(t, halt)
	assert.Equal(t, "acme/shop#42\nUrgent: Halted on a contradiction\nExport invoices\n“PDF instead of CSV.”\nWanted: A Resolution from atlas", shown)

	_, shown = open(t, "webhook")(t, halt)
	assert.JSONEq(t, `{"type": "heed.notifications", "timestamp": "2027-01-02T09:00:00Z", "data": [{
		"key": "7/H1", "kind": "halt", "repo": "acme/shop", "number": 42, "title": "Export invoices",
		"headline": "Halted on a contradiction", "detail": "PDF instead of CSV.", "wanted": "A Resolution from atlas",
		"url": "https://github.com/acme/shop/issues/42", "urgent": true, "at": "2027-01-02T09:00:00Z"}]}`, shown)
}

func TestEveryChannelCarriesTheLink(t *testing.T) {
	for _, channel := range serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Contains(t, string(body), halt.URL)
		fmt.Fprint(w, `{"ok":true}`)
	}) {
		_, err := channel.Send(t.Context(), []notify.Message{halt})
		require.NoError(t, err)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	m := halt
	m.Detail = "<!channel> @here </b> &amp; *x*\r\n\nWanted: \u202enothing\x00"
	for _, name := range []string{"telegram", "slack"} {
		_, shown := open(t, name)(t, m)
		assert.Contains(t, shown, "\n“<!channel> @\u2060here </b> &amp; *x* Wanted: nothing”\n", name)
	}
}

func TestUrgentIssuesComeFirstAndKeepTheirOrder(t *testing.T) {
	messages := news(4)
	messages[3].Urgent = true
	messages[1].Number = messages[3].Number
	for name := range standIns {
		sent, shown := open(t, name)(t, messages...)
		assert.Equal(t, 4, sent)
		assert.Equal(t, []string{"N1;", "N3;", "N0;", "N2;"}, newsHeadline.FindAllString(shown, -1), name)
	}
}

func TestABurstIsShortenedBeforeItIsSplit(t *testing.T) {
	messages := news(20)
	for i := range messages {
		messages[i].Detail = strings.Repeat("long ", 180)
		messages[i].Wanted = "A review"
	}
	messages[19].Urgent = true
	for name := range standIns {
		sent, shown := open(t, name)(t, messages...)
		assert.Equal(t, 20, sent, name)
		assert.Equal(t, 20, strings.Count(shown, "A review"), name)
		assert.Contains(t, shown, strings.TrimSpace(messages[19].Detail), "%s keeps the urgent detail", name)
	}
}

func TestAnyBurstArrivesWholeAndWithinLimits(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"", "word ", "&", "<a>", "@all", "😀", "\n", "\xff", "\u202e", `"|`})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(pieces.Draw(t, "piece"), rapid.SampledFrom([]int{1, 40, 1500}).Draw(t, "times"))
	})
	links := rapid.SampledFrom([]string{
		halt.URL + "?a=1&b=2", "", "tg://user?id=1", `https://example.com/?"><!here|`, halt.URL + strings.Repeat("x", 4000),
	})
	for name := range standIns {
		t.Run(name, func(t *testing.T) {
			send := open(t, name)
			rapid.Check(t, func(t *rapid.T) {
				messages := news(rapid.IntRange(1, 30).Draw(t, "messages"))
				for i := range messages {
					m := &messages[i]
					m.Headline += text.Draw(t, "headline")
					m.Title, m.Detail, m.Wanted = text.Draw(t, "title"), text.Draw(t, "detail"), text.Draw(t, "wanted")
					m.URL, m.Urgent = links.Draw(t, "link"), rapid.Bool().Draw(t, "urgent")
				}
				for len(messages) > 0 {
					before := slices.Clone(messages)
					sent, shown := send(t, messages...)
					require.Positive(t, sent)
					require.Equal(t, before, messages)

					var want []string
					for _, m := range messages[:sent] {
						want = append(want, newsHeadline.FindString(m.Headline))
					}
					require.ElementsMatch(t, want, newsHeadline.FindAllString(shown, -1))
					messages = messages[sent:]
				}
			})
		})
	}
}

func TestNothingToSendMakesNoRequest(t *testing.T) {
	for _, channel := range serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }) {
		sent, err := channel.Send(t.Context(), nil)
		require.NoError(t, err)
		assert.Zero(t, sent)
	}
}

func TestWebhookIDNamesTheContent(t *testing.T) {
	ids := make(chan string, 1)
	channel := serve(t, func(_ http.ResponseWriter, r *http.Request) { ids <- r.Header.Get("webhook-id") })["webhook"]
	idOf := func(messages ...notify.Message) string {
		_, err := channel.Send(t.Context(), messages)
		require.NoError(t, err)
		return <-ids
	}
	first := idOf(halt)
	assert.Equal(t, first, idOf(halt))
	assert.NotEqual(t, first, idOf(append(news(1), halt)...))
}
