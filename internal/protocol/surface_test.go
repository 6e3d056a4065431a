package protocol_test

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	. "heed/internal/protocol"
)

func overlap(a, b string) bool {
	_, overlaps := Surface{a}.Overlap(Surface{b})
	return overlaps
}

func TestOverlap(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"api/**", "api/pdf/*.go"}:           true,
		{"api", "/api/a.go"}:                 true,
		{"./api/", "**/*.go"}:                true,
		{"a*.go", "*b.go"}:                   true,
		{"{api,web}/**", "web/a.css"}:        true,
		{"README.md", "readme.md"}:           true,
		{"app/[id]/**", "app/[slug]/**"}:     true,
		{strings.Repeat("{a,b}", 50), "c/d"}: true,
		{"api/**", "web/**"}:                 false,
		{"api", "api2"}:                      false,
		{"**/*.go", "**/*.md"}:               false,
		{"api/server.go", "**/*.md"}:         false,
		{"api/*", "api/pdf/a.go"}:            false,
		{"{api,w{eb,ww}}/**", "docs/**"}:     false,
		{"app/[id]/**", "lib/**"}:            false,
	} {
		assert.Equal(t, want, overlap(pair[0], pair[1]), pair)
		assert.Equal(t, want, overlap(pair[1], pair[0]), pair)
	}
}

func TestCovers(t *testing.T) {
	surface := Surface{"api", "/docs/*.md", "app/[id]/page.tsx", ".github", "v1.2/"}
	inside := []string{"api/a/b.go", "docs/a.md", "app/[id]/page.tsx", ".github/heed.yml", "v1.2/a"}
	outside := []string{"api2/a.go", "docs/a/b.md", "web/api/a.go", "api/../go.mod", "../api/a.go"}
	assert.Equal(t, outside, surface.Outside(append(inside, outside...)))
}

func TestGlobsThatShareAPathOverlap(t *testing.T) {
	pieces := func(from ...string) *rapid.Generator[string] {
		name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(from), 1, 3), func(s []string) string { return strings.Join(s, "") })
		return rapid.Map(rapid.SliceOfN(name, 1, 3), func(s []string) string { return strings.Join(s, "/") })
	}
	globs := pieces("a", "b", "*", "*", "**", "?", ".go", "[ab]", "[!a]", "{a,b}", "{a/b,*}", "{,a}", "{a,{b,**}}", `\a`)
	paths := pieces("a", "b", ".go")
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(globs, 20, 20).Draw(t, "globs")
		for _, path := range rapid.SliceOfN(paths, 10, 10).Draw(t, "paths") {
			var sharing []string
			for _, glob := range all {
				if doublestar.MatchUnvalidated(glob, path) || (Surface{glob}).Covers(path) {
					sharing = append(sharing, glob)
				}
			}
			for _, a := range sharing {
				for _, b := range append(sharing, path) {
					if !overlap(a, b) {
						t.Fatalf("%q and %q both match %q, and do not overlap", a, b, path)
					}
				}
			}
		}
	})
}
