package doctor

import (
	"slices"
	"strings"
)

// Group is the subjects of which the same was found.
type Group struct {
	Subjects []string
	// Findings of several repositories have no Subject, and OWNER/REPO in their links.
	Findings []Finding
}

// Groups gathers the repositories that are alike, so that the few that differ stand out.
func (r Report) Groups() (groups []Group) {
	for rest := r.Findings; len(rest) > 0; {
		subject, n := rest[0].Subject, 1
		for n < len(rest) && rest[n].Subject == subject {
			n++
		}
		own, common := rest[:n], anonymous(rest[:n])
		rest = rest[n:]
		alike := slices.IndexFunc(groups, func(g Group) bool { return slices.Equal(anonymous(g.Findings), common) })
		if alike < 0 || !strings.Contains(subject, "/") {
			groups = append(groups, Group{[]string{subject}, own})
		} else {
			groups[alike] = Group{append(groups[alike].Subjects, subject), common}
		}
	}
	return groups
}

func anonymous(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if f.Subject != "" {
			findings[i].Subject, findings[i].Fix = "", strings.ReplaceAll(f.Fix, "/"+f.Subject+"/", "/OWNER/REPO/")
		}
	}
	return findings
}
