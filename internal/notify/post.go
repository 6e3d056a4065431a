package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	sendTimeout = 15 * time.Second
	maxAnswer   = 64 << 10

	defaultWait = 30 * time.Second // after a 429 that names no time
	longestWait = time.Hour        // so that one odd answer cannot silence a channel
)

// client follows no redirect: that would hand the message to an address the
// operator never named, or turn the POST into a GET that seems to succeed.
var client = &http.Client{
	Timeout:       sendTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// An answer is a service's response.
type answer struct {
	status     int
	retryAfter string
	body       []byte
}

func postJSON(ctx context.Context, url string, payload any) (answer, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return answer{}, err
	}
	return post(ctx, url, http.Header{}, body)
}

func post(ctx context.Context, url string, header http.Header, body []byte) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return answer{}, withoutAddress(err)
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "heed")

	response, err := client.Do(request)
	if err != nil {
		return answer{}, withoutAddress(err)
	}
	defer response.Body.Close()
	// The status already says whether the message arrived, even if the body breaks off.
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return answer{response.StatusCode, response.Header.Get("Retry-After"), text}, nil
}

// withoutAddress keeps only the kind of a failure. The address is the secret,
// and net/http repeats it, or parts of it, at every depth of its errors.
func withoutAddress(err error) error {
	for _, cause := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, cause) {
			return fmt.Errorf("no answer: %w", cause)
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("no answer: %w", errno)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the host's name could not be looked up")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the host's certificate is not trusted")
	}
	return errors.New("the connection ended without a valid answer")
}

// err returns nil for a success, and otherwise the error that steers the
// caller's queue. The reason is the service's own, and must hold no secret.
func (a answer) err(reason string) error {
	what := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", a.status, reason))
	switch {
	case a.status/100 == 2:
		return nil
	case a.status == http.StatusTooManyRequests:
		return retryAfter(a.secondsToWait())
	case a.status/100 == 3:
		return fmt.Errorf("%w: %s: redirects are not followed, so set the final address", ErrRefused, what)
	case a.status/100 == 4 && a.status != http.StatusRequestTimeout && a.status != http.StatusTooEarly:
		return fmt.Errorf("%w: %s", ErrRefused, what)
	default:
		return errors.New(what)
	}
}

// secondsToWait reads Retry-After, which is a number of seconds or a date.
func (a answer) secondsToWait() float64 {
	if seconds, err := strconv.Atoi(a.retryAfter); err == nil {
		return float64(seconds)
	}
	if date, err := http.ParseTime(a.retryAfter); err == nil {
		return time.Until(date).Seconds()
	}
	return defaultWait.Seconds()
}

func retryAfter(seconds float64) error {
	seconds = min(max(seconds, 1), longestWait.Seconds())
	return &RetryAfter{Wait: time.Duration(seconds * float64(time.Second))}
}
