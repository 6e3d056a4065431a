package setup_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"heed/internal/cli"
	"heed/internal/config"
	"heed/internal/manifest"
	"heed/internal/mark"
	"heed/internal/notify"
	"heed/internal/rig"
	"heed/internal/sandbox"
)

// haltAndSilence starts Heed on two tasks, of which one is then contradicted and the other falls silent.
func haltAndSilence(w *team) *sandbox.Pull {
	w.repo.Commit("fay", config.Path, "review_cycle: 10m\n")
	seed := sandbox.Seed{By: "fay", Title: "Export", Body: criteria, Labels: []string{"state:in-progress"}, Assignees: []string{"bob"}, At: w.Clock.Now().Add(-time.Hour)}
	halted := w.repo.Seed(seed)
	w.repo.Seed(seed)
	w.start()
	pull := w.repo.OpenPull("bob", sandbox.Change{Title: "Export", Body: "Closes #1", Files: sandbox.Files{"export.go": "csv"}})
	w.beat()
	halted.Comment("bob", contradiction)
	w.pass(2 * time.Minute)
	// This has the thread read again, and it shows none of a dry run's writes.
	halted.Comment("bob", "/heed status")
	w.pass(12 * time.Minute)
	return pull
}

func TestADryRunShowsWhatTheLiveRunDoes(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a dry run notifies nobody") }))
	defer receiver.Close()
	var out output
	dry := newTeam(t)
	dry.Options.Settings.Notify = notify.Settings{Scope: "acme", SlackURL: receiver.URL}
	dry.Options = dry.Options.DryRun(&out, t.TempDir())
	dry.Deliver = func(deliveries []*sandbox.Delivery) {
		for _, delivery := range deliveries {
			if delivery.Event == "installation" {
				delivery.Drop() // A live run would ask for it again.
			} else {
				delivery.Send()
			}
		}
	}
	pull := haltAndSilence(dry)
	assert.Empty(t, dry.writes())
	assert.NotEmpty(t, dry.App.Failed(), "nothing is delivered again")

	live := newTeam(t)
	haltAndSilence(live)
	var made []string
	for _, e := range live.writes() {
		body := gjson.ParseBytes(e.Body)
		key, _, _ := mark.Read(body.Get("body").Str)
		where := "acme/api#" + regexp.MustCompile(`\d+`).FindString(e.Path)
		switch {
		case strings.Contains(e.Path, "/labels/"), key == "digest":
		case strings.HasSuffix(e.Path, "/labels"):
			made = append(made, where+": would add the label "+body.Get("labels.0").Str)
		case strings.HasSuffix(e.Path, "/check-runs"):
			made = append(made, fmt.Sprintf("acme/api@HEAD: would %s the check heed/protocol: %s",
				map[string]string{"success": "pass", "failure": "fail"}[body.Get("conclusion").Str], body.Get("output.title").Str))
		case key == "card" && e.Method == http.MethodPost:
			made = append(made, where+": would post the task's card")
		case e.Method == http.MethodPost:
			made = append(made, where+": would post a comment")
		default:
			made = append(made, e.String())
		}
	}
	assert.Subset(t, made, []string{"acme/api#1: would add the label halt:contradiction", "acme/api#2: would add the label audit:silent", "acme/api#2: would post a comment"})
	shown := strings.ReplaceAll(out.String(), pull.Head()[:7], "HEAD")
	assert.Equal(t, made, regexp.MustCompile(`(?m)^acme/api[#@].*`).FindAllString(shown, -1))
	assert.Contains(t, out.String(), "acme/api: would open the issue “Heed digest”")
	assert.Contains(t, out.String(), "    ## Silence Audit")
}

func TestADryRunOnAGovernedRepository(t *testing.T) {
	w := newTeam(t)
	w.start()
	task := w.repo.Open("fay", "Export", criteria, "state:proposed")
	w.pass(time.Minute)

	var out output
	w.Options = w.Options.DryRun(&out, t.TempDir())
	w.GitHub.ResetCounts()
	w.start()
	assert.NotContains(t, out.String(), "#1: would", "nothing has happened yet")
	task.Comment("fay", "/heed move cancelled")
	w.pass(time.Minute)
	assert.Empty(t, w.writes())
	for _, action := range []string{"add the label state:cancelled", "remove the label state:proposed", "close the issue as not planned", "update the task's card"} {
		assert.Equal(t, 1, strings.Count(out.String(), "acme/api#1: would "+action), "%s in:\n%s", action, &out)
	}
}

func TestTheDryRunCommandLeavesNoTrace(t *testing.T) {
	site, repo := newSite(t, sandbox.Options{})
	dir, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	var refusal output
	assert.Equal(t, 2, cli.Run(t.Context(), []string{"serve", "--dry-run", "--github-web-url", site.URL(), "--data-dir", dir}, nil, &refusal, &refusal))
	assert.Contains(t, refusal.String(), "no GitHub App yet")

	m, err := sandbox.ParseManifest(manifest.YAML)
	require.NoError(t, err)
	app := site.Register(m)
	require.NoError(t, rig.Credentials(site, app).Save(dir))
	app.Install("acme")
	h := serve(t, site, dir, "--dry-run")
	repo.Open("fay", "Export", criteria).Comment("bob", contradiction)
	h.out.await(t, "acme/api#1: would add the label halt:contradiction")
	h.stop()
	assert.Zero(t, site.Counts().Writes)
	for folder, files := range map[string]int{dir: 1, temporary: 0} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, entries, files)
	}
}
