package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A rule recognises one kind of secret. The exported fields are gitleaks'.
type rule struct {
	ID          string
	Regex       string
	SecretGroup int     // the group that holds the secret; 0 for the first that matched
	Entropy     float64 // the secret must have more bits per byte than this
	Keywords    []string
	Path        string // set when the rule is only for some files
	Allowlists  []*allowlist

	// reach is how many bytes after a keyword the secret's last word may start.
	reach int
	// byName is set when the secret has no shape of its own, and is known only
	// by the name that it is assigned to.
	byName  bool
	pattern func() *regexp.Regexp
}

const (
	catchAllRule = "generic-api-key"

	defaultReach = 128
	curlReach    = 1 << 10  // a command of several lines
	keyReach     = 16 << 10 // a private key in armour

	// namePrefix opens gitleaks' by-name patterns. It only widens the match to
	// the whole name, and makes the search several times slower, so find does
	// that widening instead.
	namePrefix = `[\w.-]{0,50}?`
)

// forProse adapts the fragments from which gitleaks builds its patterns. In a
// comment a secret is also followed by punctuation, and its name may be bold.
var forProse = strings.NewReplacer(
	namePrefix, ``,
	`(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[\x60'"\s;,)\]}<>*|&]|[^\x00-\x7f]|[.:!?](?:\W|$)|\\[nr]|$)`,
	`[\s'"]{0,3}`, `[\s'"*\x60]{0,3}`,
	`[\x60'"\s=]{0,5}`, `[\x60'"\s=*]{0,5}`,
)

// loadRules reads the rule set on first use. Each pattern is compiled only
// when one of its keywords is first seen, and most never are.
var loadRules = sync.OnceValue(func() []*rule {
	var set struct {
		Allowlist *allowlist
		Rules     []*rule
	}
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &set); err != nil {
		panic("secret: the embedded rule set is not TOML: " + err.Error())
	}
	set.Allowlist.prepare()

	rules := slices.DeleteFunc(set.Rules, func(r *rule) bool {
		return r.Path != "" || r.ID == privateKeyRule
	})
	rules = append(rules, ownRules()...)
	for _, r := range rules {
		r.prepare(set.Allowlist)
	}

	// The catch-all goes last, so that a secret is reported by its proper name.
	i := slices.IndexFunc(rules, func(r *rule) bool { return r.ID == catchAllRule })
	return slices.Concat(rules[:i], rules[i+1:], rules[i:i+1])
})

// prepare makes a rule ready to search comments.
func (r *rule) prepare(global *allowlist) {
	r.byName = strings.Contains(r.Regex, namePrefix)
	r.reach = max(r.reach, defaultReach)
	switch r.ID {
	case "curl-auth-header", "curl-auth-user":
		r.reach = curlReach
	case "jwt-base64", "microsoft-teams-webhook":
		// Their own groups hold only a part of the secret.
		r.Regex = "(" + r.Regex + ")"
	}
	r.pattern = lazyRegexp(forProse.Replace(r.Regex))

	// A comment has no path, so a list that needs one can never apply.
	r.Allowlists = slices.DeleteFunc(r.Allowlists, func(a *allowlist) bool {
		return a.Condition == "AND" && len(a.Paths) > 0
	})
	for _, a := range r.Allowlists {
		a.prepare()
	}
	r.Allowlists = append(r.Allowlists, global)
}

const privateKeyRule = "private-key"

// ownRules returns the rules that gitleaks lacks, and one that replaces its own.
func ownRules() []*rule {
	const (
		gap       = `(?:[\s>]|\\[nr])+` // a line break: plain, quoted or escaped
		keyHeader = `(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]*`
		keyLine   = `[A-Za-z0-9+/=]{32,}`
		keyEnd    = `(?:` + gap + `[A-Za-z0-9+/=]+){0,2}` + gap + `-----END[ A-Z0-9_-]*-----`
	)
	placeholders := &allowlist{Regexes: []string{
		`^[<\[{$%*.…]+[\w -]*[>\]}%]*$`,
		`(?i)^(?:(?:my|your|db)[_-]?)?(?:pass(?:word|wd)?|pwd?|secret|token|changeme|example|postgres|test)$`,
	}}
	return []*rule{
		{
			// Gitleaks takes everything between BEGIN and END, which in prose
			// could be a halt, and misses a key whose end was cut off.
			ID: privateKeyRule,
			Regex: `-----BEGIN[ A-Z0-9_-]*PRIVATE KEY(?: BLOCK)?-----(?:` + gap + keyHeader + `)*` +
				`(?:` + gap + keyLine + `)+(?:` + keyEnd + `)?`,
			Keywords: []string{"-----begin"},
			reach:    keyReach,
		},
		{
			ID:         "url-password",
			Regex:      `://[^\s:/?#\[]*:([^\s/"\x60]+)@[\w\[/]|[?&;](?i:password)=([^\s&;'"\x60)]+)`,
			Keywords:   []string{"://"},
			Allowlists: []*allowlist{placeholders},
		},
		{
			// Gitleaks knows this header only inside a curl command, not in a log.
			ID:       "authorization-header",
			Regex:    namePrefix + `(?i)authorization["']?: *["']?(?:bearer|basic|token) +([\w.~+/-]{16,}=*)`,
			Entropy:  3,
			Keywords: []string{"authorization"},
		},
	}
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
