package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	oauthCodeLife    = 10 * time.Minute
	refreshTokenLife = 184 * 24 * time.Hour
)

// AddCallback lets OAuth return to an address that the manifest did not list.
func (a *App) AddCallback(address string) {
	defer a.g.lock()()
	a.manifest.CallbackURLs = append(slices.Clip(a.manifest.CallbackURLs), address)
}

func (g *GitHub) oauthApp(clientID string) (*App, bool) {
	return find(g.apps, func(a *App) bool { return a.ClientID == clientID })
}

// authorizePage asks who you are, and once the form says, returns to the App with a code.
func (g *GitHub) authorizePage(r *http.Request) page {
	app, found := g.oauthApp(r.FormValue("client_id"))
	if !found {
		return noPage
	}
	asked := r.FormValue("redirect_uri")
	callback, allowed := find(app.manifest.CallbackURLs, func(address string) bool { return asked == "" || asked == address })
	if !allowed {
		return complain(http.StatusBadRequest, "The redirect_uri is not associated with this application.")
	}
	user := r.PostFormValue("user")
	if user == "" {
		return show("authorize", "Authorize "+app.manifest.Name, obj{"People": g.people()})
	}
	code := g.issueCode(grant{kind: "oauth", app: app, user: g.account(user, person), challenge: r.FormValue("code_challenge")}, oauthCodeLife)
	return redirect(callback, "code", code, "state", r.FormValue("state"))
}

// exchangeCode answers 200 even when it refuses, as GitHub does.
func (g *GitHub) exchangeCode(r *http.Request) page {
	id, secret, _ := r.BasicAuth()
	app, found := g.oauthApp(cmp.Or(id, r.FormValue("client_id")))
	if !found || app.ClientSecret != cmp.Or(secret, r.FormValue("client_secret")) {
		return page{data: obj{"error": "incorrect_client_credentials"}}
	}
	kind, code, failure := "oauth", r.FormValue("code"), "bad_verification_code"
	if r.FormValue("grant_type") == "refresh_token" {
		kind, code, failure = "refresh", strings.TrimPrefix(r.FormValue("refresh_token"), "ghr_"), "bad_refresh_token"
	}
	what, valid := g.redeem(kind, code)
	proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	if !valid || what.app != app || what.challenge != "" && what.challenge != base64.RawURLEncoding.EncodeToString(proof[:]) {
		return page{data: obj{"error": failure}}
	}
	return page{data: obj{
		"access_token": app.userToken(what.user), "token_type": "bearer", "scope": "", "expires_in": int(userTokenLife.Seconds()),
		"refresh_token":            "ghr_" + g.issueCode(grant{kind: "refresh", app: app, user: what.user}, refreshTokenLife),
		"refresh_token_expires_in": int(refreshTokenLife.Seconds()),
	}}
}

// writeFields answers with a form, unless the caller asks for JSON.
func writeFields(w http.ResponseWriter, r *http.Request, fields obj) {
	if strings.Contains(r.Header.Get("Accept"), "json") {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = w.Write(encode(fields))
		return
	}
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, fmt.Sprint(value))
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	fmt.Fprint(w, form.Encode())
}
