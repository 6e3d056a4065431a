package address

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnyOneAddressGivesTheOthers(t *testing.T) {
	for _, want := range []GitHub{
		{"https://github.com", "https://api.github.com", "https://api.github.com/graphql"},
		{"https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"},
		{"https://git.example.com", "https://git.example.com/api/v3", "https://git.example.com/api/graphql"},
		{"https://api.example.com", "https://api.example.com/api/v3", "https://api.example.com/api/graphql"},
		{"http://127.0.0.1:9000", "http://127.0.0.1:9000/api/v3", "http://127.0.0.1:9000/api/graphql"},
	} {
		for _, given := range []GitHub{{Web: want.Web + "/"}, {V3: " " + want.V3 + "/\n"}, {V4: want.V4}, want} {
			got, err := given.Complete()
			require.NoError(t, err)
			assert.Equal(t, want, got, "from %v", given)
		}
	}
}

func TestNothingGivenIsGitHubCom(t *testing.T) {
	got, err := FromEnv(func(string) string { return "" })
	require.NoError(t, err)
	assert.Equal(t, "https://api.github.com", got.V3)
}

func TestBadAddressIsNamedAndNotRepeated(t *testing.T) {
	for _, bad := range []string{"example.com", "http://example.com", "https://ada:pw@example.com", "https://example.com/?a", "ftp://example.com"} {
		_, err := GitHub{V3: bad}.Complete()
		require.ErrorContains(t, err, "GITHUB_V3_API_URL: ", bad)
		assert.NotContains(t, err.Error(), "example")
	}
}
