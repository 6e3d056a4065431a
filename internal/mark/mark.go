// Package mark writes and reads the hidden line that ends each of Heed's
// comments. On a receipt it holds the key that keeps it from being posted twice.
// On a card or a digest it holds signed state, from which a lost database is rebuilt.
package mark

import (
	"bytes"
	"compress/flate"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"strings"
	"sync"
	"time"

	"heed/internal/protocol"
)

// DigestLabel marks the digest's issue, so that it can be found.
const DigestLabel = "heed:digest"

const (
	opening = "<!-- heed:"
	closing = " -->"
	// longestBody is the size of a comment that GitHub promises to take.
	longestBody = 65536
	// largestState bounds what an unverified mark may inflate to.
	largestState = 16 << 20
)

// Sum tells texts apart. GitHub drops the white space around a body.
func Sum(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return hex.EncodeToString(sum[:8])
}

// With ends a text with a mark.
func With(text, key, state string) string {
	return strings.TrimRight(text, "\n") + "\n\n" + opening + strings.TrimSpace(key+" "+state) + closing
}

// Read finds a body's mark. Only the last counts: users' words can stand above it.
func Read(body string) (key, state string, found bool) {
	start := strings.LastIndex(body, opening)
	if start < 0 {
		return "", "", false
	}
	content, _, found := strings.Cut(body[start+len(opening):], closing)
	key, state, _ = strings.Cut(content, " ")
	return key, state, found
}

// Checkpoint is the state that a card carries.
type Checkpoint struct {
	Task protocol.Task `json:"task"`
	// Since is when enforcement began in the repository.
	Since time.Time `json:"since"`
	// Ruled is when the task was last ruled on, which tells whether a database is older than the card.
	Ruled time.Time `json:"ruled,omitzero"`
}

// Standing is the state that a digest carries.
type Standing struct {
	Repo  protocol.RepoID `json:"repo"`
	Mode  protocol.Mode   `json:"mode"`
	Since time.Time       `json:"since"`
	// CaughtUp is a time up to which Heed had seen everything.
	CaughtUp time.Time `json:"caught_up"`
}

// Seal signs state, because anyone with write access can edit any comment. The
// zero Seal is for readers that lack the App's key: it accepts any signature.
type Seal struct{ key []byte }

// NewSeal derives a seal from the App's private key.
func NewSeal(privateKey []byte) Seal {
	// The same key is the same seal, however its lines were wrapped.
	key := sha256.Sum256(append([]byte("heed checkpoint\x00"), bytes.Join(bytes.Fields(privateKey), nil)...))
	return Seal{key: key[:]}
}

// format starts every state. A later one must still open this one.
const format = "1"

// Card returns the state for a card whose text has the given size, without whatever does not fit.
func (s Seal) Card(checkpoint Checkpoint, textSize int) string {
	const room = longestBody - 100
	for _, task := range checkpoint.Task.Slimmings() {
		checkpoint.Task = task
		if state := s.Close(checkpoint); textSize+len(state) <= room {
			return state
		}
	}
	return ""
}

// A compressor holds a megabyte, and is busy for microseconds.
var compressor struct {
	sync.Mutex
	*flate.Writer
}

// Close packs and signs a [Checkpoint] or a [Standing].
func (s Seal) Close(value any) string {
	compressor.Lock()
	defer compressor.Unlock()
	var packed bytes.Buffer
	// None of this can fail: the level is valid, the types are plain, and the buffer is in memory.
	if compressor.Writer == nil {
		compressor.Writer, _ = flate.NewWriter(nil, flate.DefaultCompression)
	}
	compressor.Reset(&packed)
	_ = json.NewEncoder(compressor.Writer).Encode(value)
	_ = compressor.Close()
	payload := format + "." + base64.RawStdEncoding.EncodeToString(packed.Bytes())
	return payload + "." + s.sign(payload)
}

// Open reverses Close, and reports whether the body holds state that this seal signed.
func (s Seal) Open(body string, into any) bool {
	_, state, _ := Read(body)
	parts := strings.Split(state, ".")
	if len(parts) != 3 || parts[0] != format {
		return false
	}
	if s.key != nil && !hmac.Equal([]byte(parts[2]), []byte(s.sign(parts[0]+"."+parts[1]))) {
		return false
	}
	packed := base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(parts[1]))
	return json.NewDecoder(io.LimitReader(flate.NewReader(packed), largestState)).Decode(into) == nil
}

func (s Seal) sign(payload string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(payload))
	return base64.RawStdEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// Visible is a body without its mark.
func Visible(body string) string {
	if start := strings.LastIndex(body, opening); start >= 0 && strings.HasSuffix(strings.TrimSpace(body), closing) {
		return body[:start]
	}
	return body
}
