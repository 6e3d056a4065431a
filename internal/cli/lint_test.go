package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"heed/internal/cli"
)

func lint(t *testing.T, comment string, flags ...string) (code int, output string) {
	t.Helper()
	var out strings.Builder
	code = cli.Run(t.Context(), append([]string{"lint"}, flags...), strings.NewReader(comment), &out, &out)
	return code, out.String()
}

const blockerComment = "## Blocker\nBlocker: The café's API is down.\nImpact: No export.\nAction taken: Stopped.\n"

func TestLintReadsWhatWindowsSaves(t *testing.T) {
	_, want := lint(t, blockerComment, "--json")
	require.Contains(t, want, "café")
	windows := strings.ReplaceAll(blockerComment, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, saved := range []string{"\uFEFF" + windows, utf16} {
		code, got := lint(t, saved, "--json")
		assert.Zero(t, code)
		assert.Equal(t, want, got)
	}

	// Without its mark, UTF-16 must not pass for an everyday comment.
	code, got := lint(t, utf16[2:])
	assert.Equal(t, 2, code)
	assert.Contains(t, got, "save it as UTF-8")
}

func TestLintRepeatsNoSecretAndNoEscapeCode(t *testing.T) {
	token := "ghp_" + "k3Jd9sLq0PzX7vBn2MwR5tYc8HaF1gUe4Ni6"
	comment := blockerComment + "I tried " + token + " and \x1b[2J.\n"
	for _, flags := range [][]string{nil, {"--json"}} {
		_, got := lint(t, comment, flags...)
		assert.Contains(t, got, "github-pat")
		assert.NotContains(t, got, token)
		assert.NotContains(t, got, "\x1b")
	}
}

func TestLintRefusesWhatNoCommentCouldHold(t *testing.T) {
	code, got := lint(t, strings.Repeat("a", 3<<20))
	assert.Equal(t, 2, code)
	assert.Contains(t, got, "over 2 MiB")
}
