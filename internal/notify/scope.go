package notify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A scope lists, in lower case, the owners and the repositories that a channel
// may hear of. There is no wildcard, because anyone can install a public App.
type scope []string

func parseScope(setting, list string) (scope, error) {
	entries := strings.FieldsFunc(strings.ToLower(list), func(c rune) bool {
		return c == ',' || unicode.IsSpace(c)
	})
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s is required: list the owners or repositories to notify about, as in acme,ada/site", setting)
	}
	valid := regexp.MustCompile(`^[a-z0-9][\w-]*(/[\w.-]+)?$`)
	for i, entry := range entries {
		if !valid.MatchString(entry) {
			return nil, fmt.Errorf("%s: entry %d is not an owner or owner/repo", setting, i+1)
		}
	}
	return entries, nil
}

func (s scope) covers(repo string) bool {
	repo = strings.ToLower(repo)
	owner, _, _ := strings.Cut(repo, "/")
	return slices.Contains(s, owner) || slices.Contains(s, repo)
}
