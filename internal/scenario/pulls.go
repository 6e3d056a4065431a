package scenario

import (
	"cmp"
	"fmt"

	"heed/internal/sandbox"
)

func pullVerbs() []Verb {
	return []Verb{
		plain(Act, `WHO opens pull request THREAD(?: from (a fork|the branch of #\S+))?(?: changing ([^"]+?))?(?: saying QUOTED)?`, func(p *Player, s Step) {
			name := s.Args[1]
			change := sandbox.Change{Title: "Change " + name, Body: p.text(s, 4), Branch: name, Files: p.files(s.Args[3]), Fork: s.Args[2] == "a fork"}
			if _, err := fmt.Sscanf(s.Args[2], "the branch of #%s", &change.Branch); err == nil {
				change.Files, change.Base = nil, "release"
				p.Repo.Push(s.Args[0], change.Base, "Start a release", p.files("VERSION"))
			}
			p.name(name, p.Repo.OpenPull(s.Args[0], change).Issue)
			p.pull = name
		}),
		plain(Act, `WHO pushes(?: QUOTED)?(?: changing (.+))?`, func(p *Player, s Step) {
			p.Pull().Push(s.Args[0], cmp.Or(p.text(s, 1), "Carry on"), p.files(s.Args[2]))
		}),
		plain(Act, `WHO merges`, func(p *Player, s Step) { p.Pull().Merge(s.Args[0]) }),
		plain(Act, `WHO links THREAD`, func(p *Player, s Step) { p.Pull().Link(s.Args[0], p.named(s.Args[1])) }),
		plain(Act, `WHO unlinks THREAD`, func(p *Player, s Step) { p.Pull().Unlink(s.Args[0], p.named(s.Args[1])) }),
		plain(Act, `WHO reruns the check`, func(p *Player, s Step) { p.Pull().Repo().Rerun(s.Args[0], p.Pull().Head(), checkName) }),
		plain(Act, `WHO queues (#.+)`, func(p *Player, s Step) {
			var pulls []*sandbox.Pull
			for _, name := range list(s.Args[1]) {
				pulls = append(pulls, p.named(name[1:]).Pull())
			}
			for i, sha := range p.Repo.Enqueue(s.Args[0], pulls...) {
				p.groups[pulls[i].URL()] = sha
			}
		}),
	}
}

// files changes some paths, each time in a new way.
func (p *Player) files(paths string) sandbox.Files {
	files := sandbox.Files{}
	for _, path := range list(cmp.Or(paths, "export/csv.go")) {
		files[path] = p.Clock.Now().String()
	}
	return files
}
