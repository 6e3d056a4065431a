// Package export writes tasks as Markdown files with front matter, in the workforce
// layout: agents/NAME/tasks/inbox, active and done.
package export

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"heed/internal/protocol"
	"heed/internal/view"
)

// front is a task file's front matter. State and URL are additions to the layout's.
type front struct {
	ID         string   `yaml:"id"`
	Title      string   `yaml:"title"`
	Requester  string   `yaml:"requester"`
	AssignedTo string   `yaml:"assigned_to"`
	Status     string   `yaml:"status"`
	Priority   string   `yaml:"priority"`
	CreatedAt  string   `yaml:"created_at"`
	UpdatedAt  string   `yaml:"updated_at"`
	DueAt      string   `yaml:"due_at,omitempty"`
	DependsOn  []string `yaml:"depends_on,omitempty,flow"`
	IssueKey   string   `yaml:"issue_key"`
	HopCount   int      `yaml:"hop_count"`
	State      string   `yaml:"state"`
	URL        string   `yaml:"url"`
}

func idOf(t view.Status) string {
	return fmt.Sprintf("T-%s-%04d", t.Created.UTC().Format("20060102"), t.Number)
}

// placeOf is a task's status and the folder that goes with it. What has no builder is the CoS's.
func placeOf(t view.Status) (status, file string) {
	status, folder := "inbox", "inbox"
	stopped := t.Tone == view.Stop
	switch {
	case t.State == protocol.Cancelled:
		status, folder = "cancelled", "done"
	case stopped:
		status, folder = "blocked", "active"
	case t.State == protocol.Done:
		status, folder = "done", "done"
	case t.State == protocol.InProgress || t.State == protocol.Verified:
		status, folder = "active", "active"
	}
	return status, path.Join("agents", folderOf(t.Builder), "tasks", folder, idOf(t)+".md")
}

var (
	unsafe = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9_-]+`) })
	device = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`) })
)

// folderOf is a builder's name as every file system takes it.
func folderOf(builder string) string {
	name := strings.Trim(unsafe().ReplaceAllString(strings.ToLower(builder), "-"), "-")
	if device().MatchString(name) {
		return name + "-agent"
	}
	return cmp.Or(name, string(protocol.CoS))
}

// text is a task's file. ids holds the id of each exported task, by number.
func text(t view.Status, ids map[int]string) (string, error) {
	stamp := func(at time.Time) string { return at.UTC().Format(time.RFC3339) }
	head := front{
		ID: idOf(t), Title: t.Title, Requester: t.Author, AssignedTo: cmp.Or(t.Builder, string(protocol.CoS)), Priority: cmp.Or(t.Priority, "normal"),
		CreatedAt: stamp(t.Created), UpdatedAt: stamp(t.Updated), IssueKey: fmt.Sprintf("%s#%d", t.Repo, t.Number), HopCount: t.Hops,
		State: t.State.String(), URL: t.URL,
	}
	if head.Status, _ = placeOf(t); t.Due != "" {
		head.DueAt = t.Due + "T23:59:59Z"
	}
	for _, ref := range t.Dependencies {
		number, _ := strconv.Atoi(strings.TrimPrefix(ref.Name, "#"))
		head.DependsOn = append(head.DependsOn, cmp.Or(ids[number], ref.Name))
	}
	matter, err := yaml.Marshal(head)

	// Users' text is quoted or on one line, so that it cannot open a section of its own.
	line := func(words string) string { return strings.Join(strings.Fields(words), " ") }
	var b strings.Builder
	fmt.Fprintf(&b, "---\n%s---\n\n## Description\n\n", matter)
	for words := range strings.Lines(cmp.Or(t.Definition, t.Title)) {
		fmt.Fprintln(&b, strings.TrimRight("> "+words, " \r\n"))
	}
	b.WriteString("\n## Acceptance Criteria\n\n")
	for _, criterion := range t.Criteria {
		fmt.Fprintf(&b, "- [%s] %s\n", map[bool]string{true: "x", false: " "}[t.State.Reached(protocol.Verified)], line(criterion))
	}
	fmt.Fprintf(&b, "\n## Notes\n\n- %s.\n", line(t.Headline))
	for _, items := range [][]view.Item{t.Items, t.Standing} {
		for _, item := range items {
			fmt.Fprintf(&b, "- %s\n", line(fmt.Sprintf("%s: %s. %s", item.ID, item.What, item.Summary)))
		}
	}
	b.WriteString("\n## Activity\n\n")
	for _, event := range t.History {
		fmt.Fprintf(&b, "- %s — %s — %s\n", stamp(event.At), cmp.Or(line(event.By), "heed"), line(event.What.String()))
	}
	return b.String(), err
}
