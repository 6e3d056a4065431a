package scenario

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"heed/internal/sandbox"
)

const (
	owner      = "acme"
	home       = "acme/api"
	configPath = ".github/heed.yml"
	// team makes fay the founder and cleo the CoS. Bob, bea and sam build, because they can write.
	team = "roles:\n  founders: [fay]\n  cos: [cleo]\n"
)

// enter makes a repository the present one. A new one gets the team.
func (p *Player) enter(name string) *sandbox.Repo {
	if p.Repo = p.GitHub.Repo(name); !slices.Contains(p.Repos, p.Repo) {
		p.Repos = append(p.Repos, p.Repo)
		p.Repo.Grant("fay", sandbox.Admin)
		for _, login := range []string{"cleo", "bob", "bea", "sam"} {
			p.Repo.Grant(login, sandbox.Write)
		}
		p.Repo.Commit("fay", configPath, team)
	}
	return p.Repo
}

func worldVerbs() []Verb {
	return []Verb{
		{Kind: Control, Pattern: `TIME pass(?:es)?`, Do: func(p *Player, s Step) error {
			if err := p.turn(); err != nil {
				return err
			}
			return p.Pass(p.ctx, duration(s.Args[0]))
		}},
		plain(Control, `(in the same second|before Heed looks)`, func(p *Player, s Step) {
			gap := time.Second
			if s.Args[0] == "in the same second" {
				gap = 0
			}
			p.gap = &gap
		}),
		plain(Act, `Heed looks`, func(p *Player, _ Step) { p.gap = nil }),
		plain(Control, `Heed polls every TIME`, func(p *Player, s Step) {
			if p.started {
				refuse("this belongs at the top of the script")
			}
			p.pollEvery(duration(s.Args[0]))
		}),
		// Polls show neither who edited a body nor what was deleted.
		plain(Control, `only webhooks can tell what follows`, func(p *Player, _ Step) { p.over = p.opts.Polling }),
		plain(Control, `Heed may say anything`, func(p *Player, _ Step) { p.opts.Talkative = true }),

		plain(Given, `in REPO`, func(p *Player, s Step) { p.enter(s.Args[0]) }),
		plain(Given, `heed\.yml is`, func(p *Player, s Step) { p.Repo.Commit("fay", configPath, s.Block+"\n") }),
		plain(Given, `heed\.yml adds(?: QUOTED)?`, func(p *Player, s Step) { p.Repo.Commit("fay", configPath, team+p.text(s, 0)+"\n") }),
		plain(Given, `there is no heed\.yml`, func(p *Player, _ Step) { p.Repo.Commit("fay", configPath, sandbox.Deleted) }),
		plain(Given, `the repository is (public|private)`, func(p *Player, s Step) {
			if s.Args[0] == "public" {
				p.Repo.Public()
			} else {
				p.Repo.Private()
			}
		}),
		plain(Given, `WHO has (no|read|triage|write|maintain|admin) access`, func(p *Player, s Step) {
			role, ok := sandbox.RoleNamed(s.Args[1])
			if !ok {
				role = sandbox.None
			}
			p.Repo.Grant(s.Args[0], role)
		}),
		plain(Given, `WHO joins REPO`, func(p *Player, s Step) { p.GitHub.Team(s.Args[1], s.Args[0]) }),
		plain(Given, `WHO leaves REPO`, func(p *Player, s Step) { p.GitHub.Team(s.Args[1]).Remove(s.Args[0]) }),
		plain(Given, `WHO creates the label (.+)`, func(p *Player, s Step) { p.Repo.CreateLabel(s.Args[0], s.Args[1]) }),
		plain(Act, `WHO deletes the label (.+)`, func(p *Player, s Step) { p.Repo.DeleteLabel(s.Args[0], s.Args[1]) }),
		plain(Act, `WHO archives the label (.+)`, func(p *Player, s Step) { p.Repo.ArchiveLabel(s.Args[1]) }),
		plain(Act, `WHO turns issues (on|off)`, func(p *Player, s Step) { p.Repo.SetIssues(s.Args[1] == "on") }),
		plain(Act, `WHO renames the label (.+) to (.+)`, func(p *Player, s Step) { p.Repo.RenameLabel(s.Args[0], s.Args[1], s.Args[2]) }),
		plain(Act, `WHO renames the repository to (\S+)`, func(p *Player, s Step) { p.Repo.Rename(s.Args[0], s.Args[1]) }),
		plain(Act, `WHO archives the repository`, func(p *Player, s Step) { p.Repo.Archive(s.Args[0]) }),
		plain(Act, `WHO unarchives the repository`, func(p *Player, s Step) { p.Repo.Unarchive(s.Args[0]) }),

		plain(Control, `Heed is not installed`, func(p *Player, _ Step) { p.uninstalled = true }),
		plain(Act, `Heed is installed(?: on (\S+))?`, func(p *Player, s Step) { p.App.Install(cmp.Or(s.Args[0], owner)) }),
		plain(Act, `Heed is (uninstalled|suspended|unsuspended)`, func(p *Player, s Step) {
			account, _, _ := strings.Cut(p.Repo.FullName(), "/")
			in := p.App.Installation(account)
			map[string]func(){"uninstalled": in.Remove, "suspended": in.Suspend, "unsuspended": in.Unsuspend}[s.Args[0]]()
		}),
	}
}
