package config_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"heed/internal/config"
	"heed/internal/protocol"
)

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func load(t *testing.T, text string) protocol.Policy {
	t.Helper()
	c, err := config.Load(nil, []byte(text))
	require.NoError(t, err, text)
	return c.Policy
}

func problems(t *testing.T, owner, own string) config.Problems {
	t.Helper()
	_, err := config.Load([]byte(owner), []byte(own))
	var found config.Problems
	require.ErrorAs(t, err, &found, own)
	return found
}

func TestEveryKey(t *testing.T) {
	assert.Equal(t, protocol.Policy{
		Mode:         protocol.Observe,
		Roles:        protocol.Roles{Founders: []string{"ada"}, CoS: []string{"atlas", "cos-agent[bot]"}, Builders: []string{"acme/builders"}},
		Agents:       []protocol.Agent{{Name: "mason", Login: "ada", Role: protocol.Builder, Paths: []string{"api/**"}}},
		ReviewCycle:  24 * time.Hour,
		HaltResponse: 90 * time.Minute,
		WorkingHours: protocol.WorkingHours{Days: []time.Weekday{1, 2, 3, 4, 5}, From: 540, To: 1080, Zone: "Europe/Paris"},
		Gates:        protocol.Gates{AcceptanceCriteria: true, Evidence: true},
		Labels:       map[protocol.Label]string{"in_progress": "état: en cours"},
		WIP:          protocol.WIP{PerBuilder: 2, PerGoal: 6},
		RequireTask:  true,
	}, load(t, read(t, "testdata/full.yml")))
}

func TestAnEmptyFileIsPresent(t *testing.T) {
	for present, files := range map[bool][2][]byte{false: {nil, nil}, true: {{}, nil}} {
		c, err := config.Load(files[0], files[1])
		require.NoError(t, err)
		assert.Equal(t, present, c.Present)
		assert.Equal(t, protocol.DefaultPolicy(), c.Policy)
	}
}

func TestRepositoryOverridesOwnerKeyByKey(t *testing.T) {
	owner := read(t, "testdata/full.yml")
	c, err := config.Load([]byte(owner), []byte(`review_cycle: 2h
roles: {cos: [bea], builders: []}
working_hours: {zone: Asia/Tokyo}
labels: {done: shipped}
halt_response:
`))
	require.NoError(t, err)

	want := load(t, owner)
	want.ReviewCycle = 2 * time.Hour
	want.Roles.CoS, want.Roles.Builders = []string{"bea"}, nil
	want.WorkingHours.Zone = "Asia/Tokyo"
	want.Labels["done"] = "shipped"
	assert.Equal(t, want, c.Policy)
	assert.Subset(t, c.Settings(), []config.Setting{
		{Key: "review_cycle", Value: "2h", Origin: config.Origin{File: config.OwnFile, Line: 1}},
		{Key: "halt_response", Value: "1h30m", Origin: config.Origin{File: config.OwnerFile, Line: 9}},
		{Key: "roles.builders", Value: "anyone with write access", Origin: config.Origin{File: config.OwnFile, Line: 2}},
		{Key: "agents", Value: "mason: builder through ada, in api/**", Origin: config.Origin{File: config.OwnerFile, Line: 6}},
	})

	c, err = config.Load([]byte(owner), []byte("working_hours: always\nagents: []\nlabels: {in_progress: 'state:in-progress'}"))
	require.NoError(t, err)
	assert.Zero(t, c.Policy.WorkingHours)
	assert.Empty(t, c.Policy.Agents)
	assert.Empty(t, c.Policy.Labels)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := read(t, "testdata/full.yml")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		return text
	}
	for name, text := range map[string]string{
		"BOM":              "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", " \r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"no-break spaces":  strings.ReplaceAll(clean, " ", "\u00A0"),
		"Latin-1 comment":  "# caf\xe9\n" + clean,
		"document markers": "---\n" + clean + "---\n",
	} {
		assert.Equal(t, load(t, clean), load(t, text), name)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for typed, clean := range map[string]string{
		"# nothing\nroles:\n":                        "",
		"mode: no":                                   `mode: "off"`,
		"Mode: Observe":                              "mode: observe",
		"reviewCycle: 2 days":                        "review_cycle: 48h",
		"require-task: Yes":                          "require_task: true",
		`digest: "off"`:                              "digest: false",
		"wip: {per_goal: none}":                      "",
		"roles: {cos: [@ada, cos-agent[bot]]}":       `roles: {cos: [ada, "cos-agent[bot]"]}`,
		"roles:\n  cos:\n  - @acme/staff\n  -":       "roles: {cos: [acme/staff]}",
		"roles:\n  CoS: @ada, bob,":                  "roles: {cos: [ada, bob]}",
		"roles: {cos: [bot, 007]}":                   `roles: {cos: ["bot", "007"]}`,
		"roles: {founders: &us [ada], cos: *us}":     "roles: {founders: [ada], cos: [ada]}",
		"labels: {halt:review: paused}":              "labels: {halt_review: paused}",
		"working_hours: {zone: Asia/Tokyo}":          "",
		"working_hours: {days: Monday to Wed.}":      "working_hours: {days: [mon, tue, wed], zone: UTC}",
		"working_hours: {days: [Sat-Mon, sun]}":      "working_hours: {days: [sun, mon, sat]}",
		"working_hours: {days: weekdays, to: 24:00}": "working_hours: {days: mon-fri}",
		"working_hours: {from: 22:00, to: 6:00}":     `working_hours: {days: mon-sun, from: "22:00", to: "06:00"}`,

		"working_hours: {from: 9:00, to: 5:30 PM, zone: america/new york}": `working_hours: {from: "09:00", to: "17:30", zone: America/New_York}`,
		"working_hours: {from: “09:00”, zone: utc}":                        `working_hours: {from: "09:00"}`,
		"agents: {name: Atlas, login: @ada, role: Chief of Staff}":         "agents: [{name: atlas, login: ada, role: cos}]",
		"agents: [{name: a, login: b, paths: [**/*.go, *.md, /api/]}]":     `agents: [{name: a, login: b, role: builder, paths: ["**/*.go", "*.md", "/api/"]}]`,
	} {
		assert.Equal(t, load(t, clean), load(t, typed), typed)
	}
	paths := load(t, "agents:\n- name: a\n  login: b\n  paths: ./web/@app/*.{ts,css}").Agents[0].Paths
	assert.Equal(t, []string{"./web/@app/*.{ts,css}"}, paths)
}

func TestProblemsNameLineKeyCauseAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"\nreview_cicle: 4h":                 `:2: unknown key "review_cicle"; did you mean review_cycle?`,
		"roles:\n  founder: ada":             `:2: roles: unknown key "founder"; did you mean founders?`,
		"roles:\ncos: ada":                   `:2: unknown key "cos"; indent it under roles`,
		"gates:\n  digest: no":               `:2: gates: unknown key "digest"; it belongs at the top`,
		"wip: {per_goal:2}":                  `:1: wip: unknown key "per_goal:2"; put a space after the colon`,
		"mode:off":                           `:1: found "mode:off" where keys belong; write each as key: value, with a space`,
		"mode: enforced":                     `:1: mode: "enforced" is not a mode; did you mean enforce?`,
		"mode: [off]":                        `:1: mode: found a list where one value belongs`,
		"mode: off\nMode: observe":           `:2: mode: already set on line 1`,
		"mode: off\n---\ndigest: no":         `:2: a second YAML document starts here`,
		"roles:\n\tcos: ada":                 `:2: not valid YAML: a tab indents this line; indent with spaces`,
		"labels:\n  done: state: done":       `:2: not valid YAML: mapping values are not allowed`,
		"m\x00o\x00":                         `: the file is not text that Heed can read; save it as UTF-8`,
		"```yaml\nmode: off\n```":            `:1: not valid YAML: this line is a Markdown fence; remove it`,
		"review_cycle: 4":                    `:1: review_cycle: "4" is not a duration; want a duration from 1s`,
		"digest: maybe":                      `:1: digest: "maybe" is not true or false`,
		"wip: {per_goal: -1}":                `:1: wip.per_goal: "-1" is not a limit`,
		"roles: {cos: ada@example.com}":      `:1: roles.cos: "ada@example.com" is not a login or a team`,
		"working_hours: {days: []}":          `:1: working_hours.days: with no day the clocks would never run`,
		"working_hours: {days: [t]}":         `:1: working_hours.days: "t" is not a day`,
		"working_hours: {to: 5}":             `:1: working_hours.to: "5" is not a time of day`,
		"working_hours: {zone: Local}":       `:1: working_hours.zone: "Local" is not a time zone`,
		"labels: {done: caf\xe9}":            `:1: labels.done: the file is not in UTF-8`,
		"labels: {done: ..}":                 `:1: labels.done: ".." is not a label's name; use at least one letter`,
		"labels: {proposed: State:Done}":     `:1: labels.proposed: "state:done" is also the name of labels.done`,
		"agents: [{name: a}]":                `:1: agents: a has no login`,
		"agents: [{login: a}]":               `:1: agents: an agent has no name`,
		"agents: [{name: a, login: org/b}]":  `:1: agents.login: "org/b" is not a login`,
		"agents: {name: founder, login: b}":  `:1: agents: the name founder would read as a role`,
		"agents: {<<: {name: a}, login: b}":  `:1: agents: unknown key "<<"; write the keys out`,
		"agents: &a [*a]":                    `:1: agents: found a list where keys belong`,
		"agents: {name: a, role: reviewer}":  `:1: agents.role: "reviewer" is not a role; use one of builder, cos, founder`,
		`agents: {name: a, paths: "api/[a"}`: `:1: agents.paths: "api/[a" is not a glob; close every [`,
		`agents: {name: a, paths: 'api\**'}`: `:1: agents.paths: "api\\**" is not a glob; write / between`,
		"agents:\n- paths:\n  - !docs/a":     `:3: agents.paths: YAML reads a value that starts with ! as a tag`,

		"working_hours:\n  from: 9:00\n  to: 5:00":              `:3: working_hours.to: this may be the afternoon or the next morning; write 17:00 or 05:00`,
		"agents:\n- {name: a, login: b}\n- {name: A, login: c}": `:3: agents: the name a is already taken on line 2`,
		"labels: {done: " + strings.Repeat("é", 51) + "}":       `:1: labels.done: "` + strings.Repeat("é", 51) + `" is not a label's name; it has 51 characters`,
	} {
		found := problems(t, "", text)
		assert.Len(t, found, 1, text)
		assert.Contains(t, found.Error(), config.Path+want)
	}
}

func TestProblemsOfBothFilesComeInOrder(t *testing.T) {
	found := problems(t, "labels: {done: finished}\nmode: loud", "labels: {cancelled: Finished}\ndigest: 7")
	var places []string
	for _, p := range found {
		places = append(places, p.Origin.String()+" "+p.Key)
	}
	assert.Equal(t, []string{
		"the owner's .github/heed.yml:2 mode",
		".github/heed.yml:1 labels.cancelled",
		".github/heed.yml:2 digest",
	}, places)
}

func TestLimits(t *testing.T) {
	roster := func(agents int, paths string) string {
		text := "agents:\n- {name: first, login: ada, paths: &p [" + paths + "]}\n"
		for i := range agents {
			text += fmt.Sprintf("- {name: a%d, login: ada, paths: *p}\n", i)
		}
		return text
	}
	assert.Len(t, load(t, roster(999, "a, b, c")).Agents, 1000)

	found := problems(t, "", roster(999, strings.Repeat("a, ", 1000)))
	assert.Len(t, found, 1)
	assert.Contains(t, found.Error(), "over 20000 values")

	assert.Contains(t, problems(t, "", strings.Repeat("#", config.MaxSize+1)).Error(), "over 256 KiB")
	assert.Contains(t, problems(t, "", strings.Repeat("[", 100_000)).Error(), "not valid YAML")

	found = problems(t, "", strings.Repeat("nonsense: 1\n", 100))
	assert.Len(t, found, 21)
	assert.Equal(t, "80 more from here on", found[20].Cause)
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(read(f, "testdata/full.yml")), []byte("working_hours: always\nlabels: {done: shipped}"))
	f.Add([]byte("roles: {founders: &a [@ada, x[bot]], cos: *a}"), []byte("working_hours:\n  days: sat-mon\n  to: 5pm\n---\n"))
	f.Add([]byte("\xff\xfem\x00:\x00"), []byte("agents:\n- name: a\n  login: b\n  paths: [**/*.go]"))
	f.Fuzz(func(t *testing.T, owner, own []byte) {
		c, err := config.Load(owner, own)
		if err != nil {
			var found config.Problems
			require.ErrorAs(t, err, &found)
			for _, p := range found {
				require.True(t, p.File != "" && p.Cause != "" && p.Fix != "", "%#v", p)
				require.NotContains(t, p.String(), "\n")
				require.Less(t, len(p.String()), 1500)
			}
			return
		}
		// Whatever loads, the rules can work with.
		require.NotEmpty(t, c.Settings())
		start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		require.True(t, c.Policy.WorkingHours.Add(start, time.Hour).After(start))
		require.GreaterOrEqual(t, min(c.Policy.ReviewCycle, c.Policy.HaltResponse), time.Second)
		for _, spec := range protocol.LabelSpecs {
			label, _ := c.Policy.LabelNamed(c.Policy.Spec(spec.Label).Name)
			require.Equal(t, spec.Label, label)
		}
		for _, agent := range c.Policy.Agents {
			require.Equal(t, agent.Role, c.Policy.Identify(protocol.Person{Account: protocol.Account{Login: agent.Login}}, agent.Name).Role)
		}
	})
}
