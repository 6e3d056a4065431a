package e2e_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store/storetest"
)

func TestABadDeliveryIsRefusedAndChangesNothing(t *testing.T) {
	w := newTeam(t, storetest.Options(t))
	heed := w.Start()
	tasks := w.tasks(2)
	task, control := tasks[0], tasks[1]

	// With the comment gone and its webhooks withheld, only the payload could halt the task.
	w.App.Hold()
	contradict(task).Delete("bob")
	pending := w.App.Pending()
	w.App.Release()
	good := pending[slices.IndexFunc(pending, func(d *sandbox.Delivery) bool { return bytes.Contains(d.Payload, []byte("Export as PDF")) })]

	sign := func(secret string, body []byte) string {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		return "sha256=" + hex.EncodeToString(mac.Sum(nil))
	}
	send := func(body io.Reader, signature string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, heed.URL+server.HookPath, body)
		require.NoError(t, err)
		request.Header = good.Header()
		request.Header.Set("X-Hub-Signature-256", signature)
		request.Header.Set("Expect", "100-continue")
		resp, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer resp.Body.Close()
		return resp.StatusCode
	}
	signed := func(body []byte) int { return send(bytes.NewReader(body), sign(w.App.WebhookSecret, body)) }
	oversized := append(bytes.Repeat([]byte(" "), 25<<20), good.Payload...)

	assert.Equal(t, 400, send(bytes.NewReader(good.Payload), sign("another secret", good.Payload)), "a wrong signature")
	assert.Equal(t, 401, send(bytes.NewReader(good.Payload), ""), "SHA-1 alone")
	assert.Equal(t, 400, signed(good.Payload[:len(good.Payload)-2]), "JSON cut short")
	assert.Equal(t, 400, signed([]byte(`{"action":"created"}`)), "no issue and no comment")
	assert.Equal(t, 400, signed(bytes.Repeat([]byte("["), 20<<20)), "JSON that only nests")
	assert.Equal(t, 413, signed(oversized), "too large")
	assert.Equal(t, 413, send(io.MultiReader(bytes.NewReader(oversized)), sign(w.App.WebhookSecret, oversized)), "too large, with no length given")

	contradict(control)
	w.toldOnce(heed, tasks[1:])
	assert.False(t, isHalted(task))
	assert.Len(t, task.CommentsBy(w.App.Login), 1)

	assert.Equal(t, 200, signed(good.Payload))
	w.await(soon, "the payload halts the task when it is sent properly", each(tasks, isHalted))
}
