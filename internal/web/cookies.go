package web

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// jar keeps values in the browser, encrypted and tamper-proof. Its key comes from the App's
// secrets, so every replica has it, a restart keeps it, and rotating either signs everyone out.
type jar struct {
	aead   cipher.AEAD
	secure bool
}

// ticket is what a cookie holds. The store can void its ID before it expires.
type ticket struct {
	ID      string    `json:"id"`
	Expires time.Time `json:"expires"`
	// Token is a session's, and Next is the page that a sign-in returns to.
	Token string `json:"token,omitempty"`
	Next  string `json:"next,omitempty"`
}

func newJar(opts Options) jar {
	key := sha256.Sum256([]byte("heed cookies\x00" + opts.ClientSecret + "\x00" + strings.Join(strings.Fields(opts.PrivateKey), "")))
	// Neither fails for a key of this size.
	block, _ := aes.NewCipher(key[:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return jar{aead: aead, secure: strings.HasPrefix(opts.URL, "https:")}
}

// name has the prefix, where it can, that keeps a sibling domain from planting the cookie.
func (j jar) name(kind string) string {
	if j.secure {
		return "__Host-" + kind
	}
	return kind
}

func (j jar) put(w http.ResponseWriter, kind string, t ticket, keep time.Duration) {
	plain, _ := json.Marshal(t) // It holds only strings and a time.
	j.set(w, kind, base64.RawURLEncoding.EncodeToString(j.aead.Seal(nil, nil, plain, []byte(kind))), int(keep.Seconds()))
}

func (j jar) clear(w http.ResponseWriter, kind string) { j.set(w, kind, "", -1) }

func (j jar) set(w http.ResponseWriter, kind, value string, maxAge int) {
	// Lax, because people arrive by links from GitHub and from notifications.
	http.SetCookie(w, &http.Cookie{Name: j.name(kind), Value: value, Path: "/", MaxAge: maxAge, Secure: j.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func (j jar) get(r *http.Request, kind string) (t ticket, found bool) {
	cookie, err := r.Cookie(j.name(kind))
	if err != nil {
		return t, false
	}
	sealed, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return t, false
	}
	plain, err := j.aead.Open(nil, nil, sealed, []byte(kind))
	return t, err == nil && json.Unmarshal(plain, &t) == nil
}
