package scaffold_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"heed/internal/config"
	"heed/internal/record"
	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/scaffold"
	"heed/internal/store/storetest"
)

// form has the keys that GitHub's syntax for issue forms permits, as far as Heed uses them.
type form struct {
	Name, Description string
	Labels            []string
	Body              []struct {
		Type, ID   string
		Attributes struct {
			Label, Description, Placeholder, Value string
			Options                                []string
			Default                                *int
		}
		Validations struct{ Required bool }
	}
}

func readForm(t *testing.T, text string) (f form) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	require.NoError(t, decoder.Decode(&f))
	return f
}

// submit is the issue's body that GitHub makes of the answers, by id.
func (f form) submit(answers map[string]string) string {
	var sections []string
	for _, field := range f.Body {
		answer, given := answers[field.ID]
		switch a := field.Attributes; {
		case given:
		case a.Default != nil:
			answer = a.Options[*a.Default]
		case a.Value != "":
			answer = strings.TrimSpace(a.Value)
		default:
			answer = "_No response_"
		}
		sections = append(sections, "### "+field.Attributes.Label+"\n\n"+answer)
	}
	return strings.Join(sections, "\n\n")
}

func TestFormsKeepToGitHubsSyntax(t *testing.T) {
	files, _ := initIn(t, nil, scaffold.Request{})
	for _, path := range []string{scaffold.TaskForm, scaffold.GoalForm} {
		f := readForm(t, files[path])
		assert.Greater(t, len(f.Name), 3)
		assert.NotEmpty(t, f.Description)
		var names []string
		for _, field := range f.Body {
			a := field.Attributes
			assert.Contains(t, []string{"input", "textarea", "dropdown"}, field.Type)
			assert.Regexp(t, `^[\w-]+$`, field.ID)
			assert.NotEmpty(t, a.Label)
			assert.NotContains(t, names, field.ID)
			assert.NotContains(t, names, a.Label)
			assert.Equal(t, field.Type == "dropdown", len(a.Options) > 0)
			assert.NotContains(t, a.Options, "None")
			names = append(names, field.ID, a.Label)
		}
	}
}

func TestFormsMakeTheRightDefinitions(t *testing.T) {
	files, _ := initIn(t, nil, scaffold.Request{})
	task, goal := readForm(t, files[scaffold.TaskForm]), readForm(t, files[scaffold.GoalForm])
	read := func(f form, answers map[string]string) record.Definition {
		d := record.ParseDefinition("Export", f.submit(answers))
		d.Text, d.Hash = "", ""
		return d
	}
	assert.Equal(t, record.Definition{
		Objective: "Customers get invoices.", Criteria: []string{"A PDF downloads", "It opens"}, Priority: "urgent", Due: "2027-02-01",
		Charter: record.Charter{Constraints: "No new service."},
	}, read(task, map[string]string{
		"objective": "Customers get invoices.", "constraints": "No new service.", "criteria": "A PDF downloads\r\nIt opens",
		"timeline": "by 2027-02-01", "risk": "Low", "priority": "urgent",
	}))
	assert.Equal(t, record.Definition{Objective: "Invoices", Priority: "normal"}, read(task, map[string]string{"objective": "Invoices"}))
	for _, priority := range task.Body[5].Attributes.Options {
		assert.Equal(t, priority, read(task, map[string]string{"priority": priority}).Priority)
	}
	gates := []string{"A PDF downloads", "The manual says so"}
	assert.Equal(t, record.Definition{Objective: "Invoices", Criteria: gates, Charter: record.Charter{
		Outcome: "Invoices", Boundaries: "Billing only", Constraints: "No outage", Authority: []string{"edit code", "open pull requests"},
		Decisions: "PDF/A", Sources: "docs/billing.md", Gates: gates,
	}}, read(goal, map[string]string{
		"outcome": "Invoices", "boundaries": "Billing only", "constraints": "No outage", "decisions": "PDF/A", "sources": "docs/billing.md", "gates": strings.Join(gates, "\n"),
	}))
}

func TestFormsApplyRenamedLabels(t *testing.T) {
	files, _ := initIn(t, tree{config.Path: `labels: {proposed: 'new, "raw"', goal: epic}`}, scaffold.Request{})
	assert.Equal(t, []string{`new, "raw"`, "epic"}, readForm(t, files[scaffold.GoalForm]).Labels)
}

func TestARepositorysFirstIssueFromAFormIsATask(t *testing.T) {
	files, _ := initIn(t, nil, scaffold.Request{})
	for _, way := range []string{"pushed, with a webhook", "pushed, with polls", "there before Heed"} {
		t.Run(way, func(t *testing.T) {
			r, err := rig.New(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), sandbox.Options{})
			require.NoError(t, err)
			database := storetest.Options(t)
			r.Options.Settings.DataDir, r.Options.Settings.DatabaseURL = database.Dir, database.URL
			if way == "pushed, with polls" {
				r.Poll()
			}
			repo, plain, observed := r.GitHub.Repo("acme/api").Grant("ada", sandbox.Admin), r.GitHub.Repo("acme/plain"), r.GitHub.Repo("acme/observed")
			plain.Push("ada", "main", "Add forms", sandbox.Files{config.Path: "", ".github/ISSUE_TEMPLATE/bug.yml": "labels: bug, crash", ".github/ISSUE_TEMPLATE/bad.yml": "labels: ["})
			observed.Push("ada", "main", "Try Heed", sandbox.Files{config.Path: "mode: observe", scaffold.TaskForm: files[scaffold.TaskForm]})
			before := plain.Labels()
			if way == "there before Heed" {
				repo.Push("ada", "main", "Set up Heed", sandbox.Files(files))
			}
			r.App.Install("acme")
			require.NoError(t, r.Start(t.Context()))
			t.Cleanup(func() { assert.NoError(t, r.Stop()) })
			require.NoError(t, r.Pass(t.Context(), time.Minute))
			if way != "there before Heed" {
				assert.Equal(t, before, repo.Labels())
				repo.Push("ada", "main", "Set up Heed", sandbox.Files(files))
				require.NoError(t, r.Pass(t.Context(), 11*time.Second))
			}
			assert.Len(t, repo.Labels(), len(before)+2)
			assert.Equal(t, before, plain.Labels(), "its forms are not Heed's")
			assert.Len(t, observed.Labels(), len(before)+1, "it is only observed, so it gets only the digest's")

			f := readForm(t, files[scaffold.GoalForm])
			existing := slices.DeleteFunc(f.Labels, func(name string) bool {
				return !slices.ContainsFunc(repo.Labels(), func(l sandbox.Label) bool { return l.Name == name })
			})
			issue := repo.Open("ada", "Invoices", f.submit(map[string]string{"outcome": "Invoices", "gates": "A PDF downloads"}), existing...)
			require.NoError(t, r.Pass(t.Context(), time.Minute))
			require.Len(t, issue.Comments(), 1)
			assert.Contains(t, issue.Comments()[0].Body(), "`PROPOSED` · goal")
		})
	}
}
