package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"heed/internal/protocol"
)

// Errors that trying again will not cure. Match them with [errors.Is].
var (
	// ErrNotFound is also what GitHub says of things that the caller may not see.
	ErrNotFound = errors.New("not found on GitHub")
	// ErrGone is a deleted issue, or a repository whose issues are turned off.
	ErrGone = errors.New("gone from GitHub")
	// ErrIssuesOff is the ErrGone that ends when a repository's issues are turned on again.
	ErrIssuesOff = fmt.Errorf("%w", ErrGone)
	// ErrRefused is a locked or full thread, an archived repository, a missing permission or invalid input.
	ErrRefused = errors.New("refused by GitHub")
	// errInvalid is the ErrRefused that is about the input.
	errInvalid = fmt.Errorf("%w", ErrRefused)
	// ErrSuspended is an installation that is suspended or removed.
	ErrSuspended = errors.New("the installation is suspended or removed")
	// ErrUnauthorized is a token, an App id or a private key that GitHub does not accept.
	ErrUnauthorized = errors.New("GitHub does not accept the credentials")
)

// Wait says that the call took no effect and may be made again at Until.
type Wait struct{ Until time.Time }

func (w *Wait) Error() string {
	return "calls to GitHub are on hold until " + w.Until.UTC().Format(time.RFC3339)
}

// Moved says that the issue was transferred to another repository.
type Moved struct {
	To       protocol.Key
	FullName string
}

func (m *Moved) Error() string {
	return fmt.Sprintf("the issue moved to %s#%d", m.FullName, m.To.Number)
}

// harmless marks a failure that is known to have changed nothing on GitHub.
type harmless struct{ error }

func (h harmless) Unwrap() error { return h.error }

// Doubtful reports whether a write that failed with err may have taken effect all the same.
// Whatever is not known to be harmless is in doubt.
func Doubtful(err error) bool {
	_, known := errors.AsType[harmless](err)
	return err != nil && !known
}

// refusal turns an answer that is neither a success nor a rate limit into an error.
func refusal(status int, body []byte) error {
	said := message(body)
	var kind error
	switch {
	case status >= 500 || status == http.StatusRequestTimeout:
		return fmt.Errorf("GitHub answered %d %s", status, http.StatusText(status))
	case status == http.StatusUnauthorized:
		kind = ErrUnauthorized
	case status == http.StatusNotFound:
		return harmless{ErrNotFound}
	case status == http.StatusUnprocessableEntity:
		kind = errInvalid
	case status == http.StatusGone && strings.Contains(said, "disabled"):
		kind = ErrIssuesOff
	case status == http.StatusGone:
		kind = ErrGone
	case status == http.StatusForbidden && strings.Contains(said, "suspended"):
		kind = ErrSuspended
	default:
		kind = ErrRefused
	}
	return harmless{fmt.Errorf("%w: %d %s", kind, status, said)}
}

// message is GitHub's own explanation in the body of an error.
func message(body []byte) string {
	parts := []string{gjson.GetBytes(body, "message").String()}
	for _, detail := range gjson.GetBytes(body, "errors").Array() {
		switch {
		case !detail.IsObject():
			parts = append(parts, detail.String())
		case detail.Get("message").Exists():
			parts = append(parts, detail.Get("message").String())
		default:
			parts = append(parts, detail.Get("field").String()+" "+detail.Get("code").String())
		}
	}
	return fmt.Sprintf("%.300s", strings.TrimPrefix(strings.Join(parts, ": "), ": "))
}

// unlessAbsent is err, or nil if it only says that the thing does not exist.
func unlessAbsent(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
