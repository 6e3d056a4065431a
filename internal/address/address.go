// Package address settles where GitHub and Heed's server are, the same way for the server and the CLI.
package address

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// The variables that give the addresses.
const (
	EnvWeb  = "GITHUB_WEB_URL"
	EnvV3   = "GITHUB_V3_API_URL"
	EnvV4   = "GITHUB_V4_API_URL"
	EnvHeed = "HEED_URL"
)

// DefaultHeed is where the server is reached unless HEED_URL says otherwise.
const DefaultHeed = "http://127.0.0.1:8080"

// GitHub is one GitHub's pages, REST API and GraphQL API. Once complete, none ends in a slash.
type GitHub struct{ Web, V3, V4 string }

// FromEnv returns the GitHub that the environment names.
func FromEnv(getenv func(string) string) (GitHub, error) {
	return GitHub{Web: getenv(EnvWeb), V3: getenv(EnvV3), V4: getenv(EnvV4)}.Complete()
}

// Complete checks the addresses and derives the missing ones from those given, so that
// naming an Enterprise Server once is enough to keep every request from github.com.
func (g GitHub) Complete() (GitHub, error) {
	for _, given := range []struct {
		name  string
		value *string
	}{{EnvWeb, &g.Web}, {EnvV3, &g.V3}, {EnvV4, &g.V4}} {
		if strings.TrimSpace(*given.value) == "" {
			*given.value = ""
			continue
		}
		clean, err := ParseSecure(*given.value)
		if err != nil {
			return GitHub{}, fmt.Errorf("%s: %w", given.name, err)
		}
		*given.value = clean
	}

	api := cmp.Or(g.V3, strings.TrimSuffix(g.V4, "/graphql"))
	if site := strings.TrimSuffix(strings.TrimSuffix(api, "/v3"), "/api"); g.Web == "" {
		g.Web = cmp.Or(site, "https://github.com")
		if bare := strings.Replace(site, "://api.", "://", 1); hosted(bare) {
			g.Web = bare
		}
	}
	switch {
	case g.V3 != "":
	case hosted(g.Web):
		g.V3 = strings.Replace(g.Web, "://", "://api.", 1)
	default:
		g.V3 = g.Web + "/api/v3"
	}
	g.V4 = cmp.Or(g.V4, strings.TrimSuffix(g.V3, "/v3")+"/graphql")
	return g, nil
}

// EnterpriseServer reports whether the site is neither run by GitHub nor a stand-in on this machine.
func (g GitHub) EnterpriseServer() bool { return !hosted(g.Web) && !Loopback(g.Web) }

// hosted reports whether GitHub itself runs the site, which puts its API on a host of its own.
func hosted(web string) bool {
	return web == "https://github.com" || strings.HasSuffix(web, ".ghe.com")
}

// Parse checks a base address and returns it with no slash at the end.
// Its error never repeats the address, which may hold a password.
func Parse(raw string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return "", errors.New("want an address that starts with https://")
	case u.User != nil || strings.ContainsAny(raw, "?#"):
		return "", errors.New("want an address with no login, query or fragment")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

// ParseSecure is [Parse] for an address that tokens are sent to.
func ParseSecure(raw string) (string, error) {
	clean, err := Parse(raw)
	if err == nil && strings.HasPrefix(clean, "http:") && !Loopback(clean) {
		return "", errors.New("use https: plain http is allowed only on loopback")
	}
	return clean, err
}

// Loopback reports whether requests to an address stay on this machine.
func Loopback(raw string) bool {
	u, err := url.Parse(raw)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}
