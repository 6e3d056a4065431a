package notify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// webhookMaxBody is under the default limit of common web frameworks.
const webhookMaxBody = 64 << 10

// webhook sends JSON to the operator's own receiver, signed as the Standard
// Webhooks specification describes.
type webhook struct {
	url    string
	signer *standardwebhooks.Webhook
}

// webhookBody holds nothing of the attempt, so that a retry sends the same bytes.
func webhookBody(burst []Message) ([]byte, error) {
	var latest time.Time
	for _, m := range burst {
		if m.At.After(latest) {
			latest = m.At
		}
	}
	return json.Marshal(struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      []Message `json:"data"`
	}{"heed.notifications", latest.UTC(), burst})
}

func (webhook) fits(burst []Message) bool {
	body, err := webhookBody(burst)
	return err == nil && len(body) <= webhookMaxBody
}

func (w webhook) deliver(ctx context.Context, burst []Message) error {
	body, err := webhookBody(burst)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	digest := sha256.Sum256(body)
	id := fmt.Sprintf("msg_%x", digest[:16])
	now := time.Now()
	signature, err := w.signer.Sign(id, now, body)
	if err != nil {
		return fmt.Errorf("sign: %w", err)
	}

	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	answer, err := post(ctx, w.url, header, body)
	if err != nil {
		return err
	}
	return answer.err("") // an unknown receiver's words may repeat its address
}
