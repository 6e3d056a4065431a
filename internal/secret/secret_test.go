package secret

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const (
	hex   = "0123456789abcdef"
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	alnum = "abcdefghijklmnopqrstuvwxyz0189" + upper
)

// fake makes the random part of a secret, so that none is written in the source.
func fake(alphabet string, n int) string {
	random := rand.New(rand.NewPCG(uint64(n), 7))
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(out)
}

func uuid() string {
	h := fake(hex, 32)
	return strings.Join([]string{h[:8], h[8:12], h[12:16], h[16:20], h[20:]}, "-")
}

func armour(edge string) string { return "-----" + edge + " RSA PRIVATE" + " KEY-----" }

func privateKey(newline string) string {
	return armour("BEGIN") + newline + strings.Repeat(fake(alnum, 64)+newline, 50) + "Zm8=" + newline + armour("END")
}

// shaped holds secrets that can be recognised wherever they stand, by kind.
var shaped = map[string]string{
	"github-pat":              "ghp" + "_" + fake(alnum, 36),
	"github-app-token":        "ghs" + "_" + fake(alnum, 36) + "." + fake(alnum, 300),
	"github-fine-grained-pat": "github" + "_pat_" + fake(alnum, 82),
	"aws-access-token":        "AK" + "IA" + fake(upper, 16),
	"anthropic-api-key":       "sk-ant" + "-api03-" + fake(alnum, 93) + "AA",
	"openai-api-key":          "sk-" + fake(alnum, 20) + "T3Bl" + "bkFJ" + fake(alnum, 20),
	"stripe-access-token":     "sk" + "_live_" + fake(alnum, 24),
	"npm-access-token":        "npm" + "_" + fake(alnum, 36),
	"slack-webhook-url":       "https://hooks.slack" + ".com/services/" + fake(alnum, 44),
	"jwt":                     "ey" + fake(alnum, 30) + ".ey" + fake(alnum, 900) + "." + fake(alnum, 43),
	"private-key":             privateKey("\n"),
	"microsoft-teams-webhook": "https://acme.webhook.office" + ".com/webhookb2/" + uuid() + "@" + uuid() +
		"/IncomingWebhook/" + fake(hex, 32) + "/" + uuid(),
}

func records(t testing.TB) []string {
	data, err := os.ReadFile("testdata/records.json")
	require.NoError(t, err)
	var bodies []string
	require.NoError(t, json.Unmarshal(data, &bodies))
	require.NotEmpty(t, bodies)
	return bodies
}

func TestSecretsGoWhereverTheyAreWritten(t *testing.T) {
	places := []string{
		"%s", "I used %s.", "Tried %s, then gave up", "(%s)", "`%s`", "**%s**", "|%s|", "“%s”", "Is it %s?",
		"```\r\nexport TOKEN=%s\r\n```", "%s # gitleaks:allow", "İİİ \xff %s",
	}
	for kind, secret := range shaped {
		for _, place := range places {
			clean, kinds := Redact(fmt.Sprintf(place, secret))
			assert.Equal(t, fmt.Sprintf(place, Marker), clean, kind)
			assert.Equal(t, []string{kind}, kinds, place)
		}
	}
}

func TestSecretsKnownByTheirSurroundings(t *testing.T) {
	for _, c := range []struct{ place, secret, kind string }{
		{"postgres://app:%s@db.internal:5432/app", "hunter" + "2", "url-password"},
		{"redis://:%s@cache:6379", "p@ss:" + "w0rd!", "url-password"},
		{"amqp://ada@example.com:%s@[::1]/", fake(hex, 40), "url-password"},
		{"jdbc:mysql://db/app?user=app&password=%s&ssl=true", "hunter" + "2", "url-password"},
		{"**API key:** %s.", fake(alnum, 32), "generic-api-key"},
		{"SERVICE_TOKEN=%s", fake(hex, 40), "generic-api-key"},
		{`{"secret": "%s"}`, fake(hex, 64), "generic-api-key"},
		{"https://example.com/v1?access_token=%s&page=2", fake(alnum, 32), "generic-api-key"},
		{"HEROKU_API_KEY=%s", uuid(), "heroku-api-key"},
		{"curl -s \\\n  -H 'Authorization: Bearer %s' https://example.com", fake(alnum, 32), "curl-auth-header"},
		{"> GET /v1/orders\n> Authorization: Bearer %s", fake(hex, 40), "authorization-header"},
		{`{"pem": "%s"}`, privateKey(`\n`), "private-key"},
		{"> %s\n\nSorry.", privateKey("\r\n> "), "private-key"},
		{"%s\n\nThe rest was cut off.", armour("BEGIN") + "\n" + fake(alnum, 64), "private-key"},
	} {
		clean, kinds := Redact(fmt.Sprintf(c.place, c.secret))
		assert.Equal(t, fmt.Sprintf(c.place, Marker), clean)
		assert.Equal(t, []string{c.kind}, kinds, c.place)
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	commit := fake(hex, 40)
	halt := "\n\n## Founder Direction\n\n**Impact:** Conflicts with acceptance criterion 1, so work has stopped.\n\n"
	texts := append(records(t),
		"",
		"Fixed auth in commit: "+commit,
		"- Refresh the expired token: "+commit,
		"API change, "+commit[:12]+".",
		"Sourcegraph shows it in "+commit,
		"Idempotency key: "+uuid(),
		"Heroku release: "+uuid(),
		"API image sha256:"+fake(hex, 64),
		"https://github.com/acme/auth/commit/"+commit,
		"https://example.com/board?key="+fake(alnum, 24),
		"http://localhost:5173/@vite/client, ssh://git@example.com:22/a.git and http://[::1]:80/a@b",
		"postgres://app:${DB_PASSWORD}@db postgres://app:<password>@db mysql://user:password@db redis://:****@db",
		"Send Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
		"LinkedIn: responsibilities",
		"Cache key: node20-linux-x64-v3.19",
		"**Auth:** TestOAuth2RefreshFlow",
		"token: ${{ secrets.GITHUB_TOKEN }}",
		"The file starts with "+armour("BEGIN")+halt+"and ends with "+armour("END"),
		`Ran curl -u "ada:`+halt+`" by mistake`,
	)
	for _, text := range texts {
		clean, kinds := Redact(text)
		assert.Equal(t, text, clean)
		assert.Empty(t, kinds, text)
	}
}

func TestOnlyTheSecretsLeaveARecord(t *testing.T) {
	bodies := rapid.SampledFrom(records(t))
	kinds := rapid.SampledFrom([]string{"github-pat", "jwt", "private-key", "stripe-access-token"})
	rapid.Check(t, func(t *rapid.T) {
		var pasted, want string
		for range rapid.IntRange(1, 4).Draw(t, "secrets") {
			body := bodies.Draw(t, "body")
			pasted += body + " " + shaped[kinds.Draw(t, "kind")] + "\n"
			want += body + " " + Marker + "\n"
		}
		clean, _ := Redact(pasted)
		require.Equal(t, want, clean)
	})
}

func TestRedactedTextHoldsNoFurtherSecret(t *testing.T) {
	clean, kinds := Redact("postgres://app:" + fake(alnum, 9) + "@db token=" + shaped["github-pat"] + " " + shaped["github-pat"])
	assert.Equal(t, []string{"github-pat", "url-password"}, kinds)
	again, kinds := Redact(clean)
	assert.Equal(t, clean, again)
	assert.Empty(t, kinds)
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for _, secret := range shaped {
		group.Go(func() {
			clean, _ := Redact(secret)
			assert.Equal(t, Marker, clean)
		})
	}
	group.Wait()
}

// Patterns compile lazily, so an upgrade of gitleaks must be caught here.
func TestEveryRuleIsUsable(t *testing.T) {
	require.Greater(t, len(loadRules()), 200)
	for _, r := range loadRules() {
		assert.GreaterOrEqual(t, r.pattern().NumSubexp(), r.SecretGroup, r.ID)
		assert.NotEmpty(t, r.Keywords, r.ID)
		for _, keyword := range r.Keywords {
			assert.Equal(t, lowerASCII(keyword), keyword, r.ID)
		}
		for _, a := range r.Allowlists {
			assert.NotEqual(t, "AND", a.Condition, r.ID)
			for _, pattern := range a.patterns {
				assert.NotNil(t, pattern(), r.ID)
			}
		}
	}
}

func BenchmarkRecord(b *testing.B) {
	bodies := records(b)
	for i := 0; b.Loop(); i++ {
		Redact(bodies[i%len(bodies)])
	}
}

func BenchmarkLargestComment(b *testing.B) {
	const size = 262144
	var keywords []string
	for _, r := range loadRules() {
		keywords = append(keywords, r.Keywords...)
	}
	for name, unit := range map[string]string{
		"records":        strings.Join(records(b), "\n"),
		"secrets":        "token=" + fake(alnum, 32) + "\n",
		"curl":           "curl -H -u ",
		"keywords":       strings.Join(keywords, " "),
		"keywordsJoined": strings.Join(keywords, ""),
	} {
		text := strings.Repeat(unit, size/len(unit)+1)[:size]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Redact(text)
			}
		})
	}
}
