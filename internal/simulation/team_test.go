package simulation

import "math/rand/v2"

// speaker is a login, and on a shared one the name that signs.
type speaker struct{ login, from string }

// name is what a Dispatch or /heed assign calls the speaker.
func (s speaker) name() string {
	if s.from != "" {
		return s.from
	}
	return s.login
}

type team struct {
	setup                 []string
	founder, cos, skeptic speaker
	builders              []speaker
}

var (
	outsider = speaker{login: "olga"}
	guest    = speaker{login: "notes[bot]"}
)

// newTeam picks one of the ways in which teams give out their roles.
func newTeam(random *rand.Rand) team {
	t := team{founder: speaker{login: "fay"}, cos: speaker{login: "cleo"}, skeptic: speaker{login: "sam"}, builders: []speaker{{login: "bob"}, {login: "bea"}}}
	switch random.IntN(5) {
	case 0:
		t.setup = []string{"there is no heed.yml", "cleo has maintain access"}
	case 1:
		t.setup = []string{"cleo joins acme/leads", block("heed.yml is", "roles:\n  founders: [fay]\n  cos: [acme/leads]\nwip: {per_builder: 2}")}
	case 2:
		t.cos, t.builders[1] = speaker{login: "chief[bot]"}, speaker{login: "coder[bot]"}
		t.setup = []string{block("heed.yml is", "roles:\n  founders: [fay]\n  cos: [\"chief[bot]\"]")}
	case 3:
		t.founder, t.cos, t.builders[0] = speaker{"fay", "founder"}, speaker{"fay", "atlas"}, speaker{"fay", "mason"}
		t.setup = []string{block("heed.yml adds", "agents:\n  - {name: atlas, login: fay, role: cos}\n  - {name: mason, login: fay, role: builder}")}
	}
	return t
}
