// Package config turns heed.yml into a [protocol.Policy]. It reads the file as
// people type it, and where it cannot be sure, says which line to change and how.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"heed/internal/protocol"
)

// Path is where the file lives, in a repository and in its owner's .github repository alike.
const Path = ".github/heed.yml"

// File tells the two files apart.
type File string

// The files. A repository's own overrides its owner's.
const (
	OwnerFile File = "owner"
	OwnFile   File = "repository"
)

// Origin is a place in a file. The zero Origin stands for Heed's defaults.
type Origin struct {
	File File `json:"file,omitempty"`
	// Line is zero where the whole file is meant.
	Line int `json:"line,omitempty"`
}

func (o Origin) String() string {
	name := map[File]string{"": "default", OwnFile: Path, OwnerFile: "the owner's " + Path}[o.File]
	if o.Line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, o.Line)
}

// compare orders places as they are read, so that the greater one overrides.
func (o Origin) compare(other Origin) int {
	order := []File{OwnerFile, OwnFile}
	return cmp.Or(slices.Index(order, o.File)-slices.Index(order, other.File), o.Line-other.Line)
}

// Config is what holds in one repository.
type Config struct {
	Policy protocol.Policy `json:"policy"`
	// Present says that at least one of the files exists, even if it is empty.
	Present bool `json:"present"`
	// Origins says where each key that a file sets was set, by its dotted name: "roles.cos".
	Origins map[string]Origin `json:"origins,omitempty"`
}

// Load reads the owner's file and, over it, the repository's own. A file that does
// not exist is nil. Maps merge key by key, and a list replaces the whole list.
// The error is always [Problems].
func Load(owner, own []byte) (Config, error) {
	r := &reader{Config: Config{
		Policy:  protocol.DefaultPolicy(),
		Present: owner != nil || own != nil,
		Origins: map[string]Origin{},
	}}
	r.readFile(OwnerFile, owner)
	r.readFile(OwnFile, own)
	r.settleHours()
	r.checkLabels()
	if len(r.problems) > 0 {
		return Config{}, r.problems.tidy()
	}
	return r.Config, nil
}

// Setting is one key as it stands after both files.
type Setting struct {
	Key string `json:"key"`
	// Value is for people to read; programs use [Config.Policy].
	Value string `json:"value"`
	Origin
}

// Settings lists what is in force, in the manual's order.
func (c Config) Settings() []Setting {
	var shown []Setting
	var walk func(prefix string, keys []key[protocol.Policy])
	walk = func(prefix string, keys []key[protocol.Policy]) {
		for _, k := range keys {
			name := prefix + k.name
			lines := k.show(&c.Policy)
			for _, line := range lines {
				shown = append(shown, Setting{Key: name, Value: line, Origin: c.Origins[name]})
			}
			if len(lines) == 0 {
				walk(name+".", k.keys)
			}
		}
	}
	walk("", policyKeys())
	return shown
}

// settleHours fills in what working_hours leaves out. Each key narrows "always".
func (r *reader) settleHours() {
	hours := &r.Policy.WorkingHours
	if len(hours.Days) == 0 && (hours.From != 0 || hours.To != 0) {
		hours.Days = []time.Weekday{0, 1, 2, 3, 4, 5, 6}
	}
	if len(hours.Days) == 0 {
		*hours = protocol.WorkingHours{}
		return
	}
	hours.Zone = cmp.Or(hours.Zone, "UTC")
	if r.endMayBeAfternoon && 0 < hours.To && hours.To <= hours.From && hours.From <= noon {
		r.problems = append(r.problems, Problem{
			Origin: r.Origins["working_hours.to"], Key: "working_hours.to",
			Cause: "this may be the afternoon or the next morning",
			Fix:   fmt.Sprintf("write %s or %s", showClock(hours.To+noon), showClock(hours.To)),
		})
	}
}

// checkLabels refuses names that the rules could not tell apart.
func (r *reader) checkLabels() {
	for _, spec := range protocol.LabelSpecs {
		name := r.Policy.Spec(spec.Label).Name
		first, _ := r.Policy.LabelNamed(name)
		if first == spec.Label {
			continue
		}
		older, newer := "labels."+string(first), "labels."+string(spec.Label)
		if r.Origins[older].compare(r.Origins[newer]) > 0 {
			older, newer = newer, older
		}
		r.problems = append(r.problems, Problem{
			Origin: r.Origins[newer], Key: newer,
			Cause: fmt.Sprintf("%s is also the name of %s", quote(name), older),
			Fix:   "give each label its own name; case, spaces, - and _ make no difference",
		})
	}
}
