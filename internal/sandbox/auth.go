package sandbox

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// A credential is what a caller has proved. An App alone is a JWT; an App and a
// user, an OAuth token; a user alone, a personal token; and nothing, a stranger.
type credential struct {
	token        string
	app          *App
	installation *Installation
	user         *account
	expires      time.Time // on the real clock; zero is never
}

// A permission is one of an App's, such as issues: write.
type permission struct{ name, level string }

func (p permission) grantedBy(permissions map[string]string) bool {
	level := permissions[p.name]
	return level == "write" || level == p.level
}

func (g *GitHub) mint(prefix string, cred *credential) string {
	cred.token = prefix + g.unique()[:36]
	g.tokens[cred.token] = cred
	return cred.token
}

// Revoke makes a token fail with 401.
func (g *GitHub) Revoke(token string) {
	defer g.lock()()
	delete(g.tokens, token)
}

// ExpireTokens ends every installation token and OAuth token early.
func (g *GitHub) ExpireTokens() {
	defer g.lock()()
	for token, cred := range g.tokens {
		if !cred.expires.IsZero() {
			delete(g.tokens, token)
		}
	}
}

// UserToken returns the token that login would get by authorizing the App.
func (a *App) UserToken(login string) string {
	defer a.g.lock()()
	return a.userToken(a.g.account(login, person))
}

const userTokenLife = 8 * time.Hour

func (a *App) userToken(user *account) string {
	return a.g.mint("ghu_", &credential{app: a, user: user, expires: time.Now().Add(userTokenLife)})
}

// JWT returns a token with which to call as the App itself.
func (a *App) JWT() string {
	now := time.Now()
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256,
		jwt.MapClaims{"iss": a.ID, "iat": now.Unix(), "exp": now.Add(9 * time.Minute).Unix()}).SignedString(sharedKey())
	if err != nil {
		panic(err)
	}
	return token
}

func (g *GitHub) authenticate(header string) (*credential, error) {
	if header == "" {
		return &credential{}, nil
	}
	_, token, _ := strings.Cut(header, " ")
	if strings.Count(token, ".") == 2 {
		return g.authenticateApp(token)
	}
	cred := g.tokens[token]
	if cred == nil || !cred.expires.IsZero() && time.Now().After(cred.expires) || cred.installation != nil && cred.installation.removed {
		return nil, errors.New("Bad credentials") //nolint:staticcheck // GitHub's words
	}
	return cred, nil
}

//nolint:staticcheck // the errors are GitHub's words
func (g *GitHub) authenticateApp(token string) (*credential, error) {
	claims := jwt.MapClaims{}
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithJSONNumber())
	if _, err := parser.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return &sharedKey().PublicKey, nil }); err != nil {
		return nil, errors.New(undecodable)
	}
	if claims["exp"] == nil || claims.VerifyExpiresAt(time.Now().Add(10*time.Minute).Unix()+1, true) {
		return nil, errors.New("'Expiration time' claim ('exp') is too far in the future")
	}
	issuer := fmt.Sprint(claims["iss"])
	app, found := find(g.apps, func(a *App) bool { return issuer == a.ClientID || issuer == strconv.FormatInt(a.ID, 10) })
	if !found {
		return nil, errors.New("Integration not found")
	}
	return &credential{app: app}, nil
}

const undecodable = "A JSON web token could not be decoded"

func (c *credential) isApp() bool { return c.app != nil && c.token == "" }

func (c *credential) actor() actor {
	if c.installation != nil {
		return actor{c.app.bot, c.app}
	}
	return actor{c.user, c.app}
}

// permits reports whether the App's side of the credential allows p.
func (c *credential) permits(p permission) bool {
	switch {
	case c.installation != nil:
		return p.grantedBy(c.installation.permissions)
	case c.app != nil:
		return p.grantedBy(c.app.manifest.Permissions)
	}
	return c.user != nil
}

// reaches reports whether the caller has been given r, rather than seeing it
// because it is public.
func (c *credential) reaches(r *Repo) bool {
	switch {
	case c.installation != nil:
		return c.installation.covers(r)
	case c.user == nil:
		return false
	}
	return r.role(c.user) != None && (c.app == nil || c.app.covering(r) != nil)
}

func (c *credential) sees(r *Repo) bool { return !r.deleted && (!r.private || c.reaches(r)) }

// may reports whether the caller holds p in r.
func (c *credential) may(r *Repo, p permission) bool {
	if c.reaches(r) {
		return c.permits(p)
	}
	return c.sees(r) && p.level == "read"
}

// holds reports whether a person has at least a role. An installation has none,
// and is bound by its permissions alone.
func (c *call) holds(role Role) bool {
	return c.auth.installation != nil || c.repo.role(c.auth.user).covers(role)
}

func (c *call) forbidden(p permission) reply {
	c.header.Set("X-Accepted-GitHub-Permissions", p.name+"="+p.level)
	return refuse(403, "Resource not accessible by "+choose(c.auth.app == nil, "personal access token", "integration"))
}

// An audience is the kind of credential that a route takes.
type audience int

const (
	anyone audience = iota // but not a JWT
	apps
	installations
	users
	appUsers
)

// admit refuses a credential of the wrong kind.
func (a audience) admit(c *credential) (refusal reply, refused bool) {
	switch {
	case a == apps:
		return refuse(401, undecodable), !c.isApp()
	case c.isApp():
		return refuse(401, "Bad credentials"), true
	case c.installation != nil && !c.installation.suspended.IsZero():
		return suspended, true
	case a != anyone && c.token == "":
		return unauthenticated, true
	case a == installations:
		return refuse(403, "You must authenticate with an installation access token in order to list repositories for an installation."), c.installation == nil
	case a == users:
		return refuse(403, "Resource not accessible by integration"), c.user == nil
	case a == appUsers:
		return refuse(403, "You must authenticate with an access token authorized to a GitHub App in order to list installations"), c.user == nil || c.app == nil
	}
	return reply{}, false
}

// A grant is a single-use code from the manifest flow or from OAuth.
type grant struct {
	kind      string
	app       *App
	user      *account
	challenge string // PKCE's
	expires   time.Time
}
