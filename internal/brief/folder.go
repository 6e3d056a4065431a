package brief

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"heed/internal/config"
	"heed/internal/protocol"
	"heed/internal/render"
)

// Folders holds a folder for each agent, named as in the roster.
const Folders = "agents"

const basePrompt = "base-system-prompt.md"

// Files lists what a brief reads from an agent's folder, in order.
var Files = []string{basePrompt, "soul.md", "profile.md", "memory/context.md", "memory/routines.md", "memory/lessons.md", "memory/decisions.md"}

const (
	maxFile = 4 << 20
	// journalLines is about how much of the lessons and of the decisions is shown.
	journalLines = 25
)

// readFolder adds the agent's files, and returns its role in the clone's roster.
func (g *gathering) readFolder(clone string) protocol.Role {
	root, err := os.OpenRoot(clone)
	if err != nil {
		g.gaps = append(g.gaps, "Your files: "+err.Error())
		return protocol.Nobody
	}
	defer root.Close()
	for _, file := range Files {
		name := path.Join(Folders, g.Agent, file)
		text, err := readFile(root, name)
		if errors.Is(err, fs.ErrNotExist) && file == basePrompt {
			name = path.Join("platform", file) // One that all agents share.
			text, err = readFile(root, name)
		}
		part := render.Part{Title: name, Entries: render.Lines(text), Rank: 3, Unit: "lines", Rest: "that file"}
		if file == "memory/lessons.md" || file == "memory/decisions.md" {
			part = latest(part)
		}
		if g.parts = append(g.parts, part); err != nil && !errors.Is(err, fs.ErrNotExist) {
			g.gaps = append(g.gaps, fmt.Sprintf("%s: %v", name, err))
		}
	}
	policy, _ := config.InClone(root)
	agent, listed := policy.AgentNamed(g.Agent)
	if role := protocol.Role(g.Agent); !listed && (role == protocol.CoS || role == protocol.Founder) {
		return role
	}
	return agent.Role
}

func readFile(root *os.Root, name string) (text string, err error) {
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
	}()
	info, err := root.Stat(name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return "", fmt.Errorf("it is not a plain file of at most %d MiB", maxFile>>20)
	}
	data, err := root.ReadFile(name)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return string(data), err
}

// latest keeps a journal's newest entries. Dates in their headings say which those are; without any, they are at the top.
func latest(part render.Part) render.Part {
	dated := regexp.MustCompile(`^#+ \W*(\d{4}-\d\d-\d\d)`)
	type entry struct {
		date  string
		lines []string
	}
	var journal []entry
	for _, line := range part.Entries {
		if date := dated.FindStringSubmatch(line); date != nil {
			journal = append(journal, entry{date: date[1]})
		}
		if last := len(journal) - 1; last >= 0 {
			journal[last].lines = append(journal[last].lines, line)
		}
	}
	part.Rank = 7
	if len(journal) == 0 {
		shown := min(len(part.Entries), journalLines)
		part.Entries, part.Withheld = part.Entries[:shown], len(part.Entries)-shown
		return part
	}
	if journal[0].date < journal[len(journal)-1].date {
		slices.Reverse(journal)
	}
	slices.SortStableFunc(journal, func(a, b entry) int { return strings.Compare(b.date, a.date) })
	part.Entries = nil
	for _, e := range journal {
		if len(part.Entries) < journalLines {
			part.Entries = append(part.Entries, e.lines...)
		} else {
			part.Withheld += len(e.lines)
		}
	}
	return part
}
