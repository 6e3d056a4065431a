// Package brief gathers all that an agent with an empty context needs: its own files, a task in full, and its other tasks.
package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"heed/internal/client"
	"heed/internal/overview"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/render"
	"heed/internal/view"
)

// Request says what a brief is about. Its agent is the client's.
type Request struct {
	// Task may be empty: it is then the one at hand, or else the agent's most urgent.
	Task string
	// Clone is the folder that holds agents/.
	Clone string
	// Max is the size in bytes.
	Max int
}

// Brief is the text, and for programs the task that it gives in full, if any.
type Brief struct {
	Agent   string         `json:"agent,omitempty"`
	Task    string         `json:"task,omitempty"`
	State   protocol.State `json:"state,omitempty"`
	MayWork bool           `json:"may_work"`
	Cursor  string         `json:"cursor,omitempty"`
	render.Fitted
}

// gathering is a brief in the making.
type gathering struct {
	*client.Client
	parts []render.Part
	// gaps says what could not be read.
	gaps []string
}

// Load reads a brief.
func Load(ctx context.Context, c *client.Client, request Request) (Brief, error) {
	if request.Max < render.LeastSize {
		return Brief{}, fmt.Errorf("a brief does not fit in %d bytes; allow at least %d", request.Max, render.LeastSize)
	}
	ref, err := c.Resolve(ctx, request.Task)
	if errors.Is(err, client.ErrNoTask) {
		if c.Agent == "" {
			return Brief{}, fmt.Errorf("%w; or name your agent, to get its most urgent task", err)
		}
		ref.Repo, err = c.ResolveRepo(ctx, "")
	}
	if err != nil {
		return Brief{}, err
	}
	g, brief := &gathering{Client: c}, Brief{Agent: c.Agent}
	var active, inbox []view.Status
	if c.Agent != "" {
		role := g.readFolder(request.Clone)
		if active, inbox, err = g.tasks(ctx, ref.Repo, role); err != nil {
			return Brief{}, err
		}
		if all := slices.Concat(active, inbox); ref.Number == 0 && len(all) > 0 {
			ref.Number = all[0].Number
		}
	}
	if ref.Number != 0 {
		status, err := g.task(ctx, ref)
		if err != nil {
			return Brief{}, err
		}
		brief.Task, brief.State, brief.Cursor = fmt.Sprintf("%s#%d", status.Repo, status.Number), status.State, status.Cursor
		brief.MayWork = status.MayWork && !status.Behind
	}
	g.parts = append(g.parts, render.TasksPart("Your active tasks, by priority", 5, active), render.TasksPart("Your inbox, by priority", 6, inbox))
	brief.Fitted = render.Fit(g.parts, request.Max, g.gaps...)
	return brief, nil
}

func (g *gathering) task(ctx context.Context, ref record.Ref) (view.Status, error) {
	status, err := g.Status(ctx, ref)
	if err != nil {
		return status, err
	}
	history := status.History
	if status.Replayed {
		g.gaps = append(g.gaps, "Older events and the revisions' diffs: this was read from the thread, without Heed's server")
	} else if history, err = g.History(ctx, ref); err != nil {
		return status, err
	}
	var goal *view.Status
	if status.Goal != nil {
		if goal, err = g.goal(ctx, *status.Goal); err != nil {
			g.gaps = append(g.gaps, "Its goal's charter: "+err.Error())
		}
	}
	parts := render.BriefParts(status, history, goal)
	// A lane that is open to its builder is shut to everyone else, the one that it replaced above all.
	if status.MayWork && status.Lane != nil {
		gate, err := g.Gate(ctx, ref, overview.Question{})
		if err != nil {
			return status, err
		}
		status.MayWork, parts = gate.MayWork, slices.Insert(parts, 1, render.ObstaclesPart("But this lane is not yours to build", gate.Obstacles))
	}
	g.parts = append(g.parts, parts...)
	return status, nil
}

func (g *gathering) goal(ctx context.Context, goal view.Ref) (*view.Status, error) {
	if goal.URL == "" {
		return nil, errors.New("it is in a repository that you cannot see")
	}
	ref, err := g.Resolve(ctx, goal.URL)
	if err != nil {
		return nil, err
	}
	status, err := g.Status(ctx, ref)
	if err != nil {
		return nil, err
	}
	return &status, nil
}

// tasks lists what the agent is at work on, and what else waits for it.
func (g *gathering) tasks(ctx context.Context, repo string, role protocol.Role) (active, inbox []view.Status, err error) {
	// Whoever was handed a task, or must rule on it, is not its builder.
	live, err := g.Tasks(ctx, repo, overview.Filter{})
	if errors.Is(err, client.ErrNoServer) {
		g.gaps = append(g.gaps, "Your active tasks and inbox: "+err.Error())
		return nil, nil, nil
	}
	slices.SortStableFunc(live, byUrgency)
	for _, t := range live {
		builds := strings.EqualFold(t.Builder, g.Agent)
		switch {
		case builds && t.State == protocol.InProgress:
			active = append(active, t)
		case builds && t.State != protocol.Verified, slices.ContainsFunc(t.Next, func(a view.Action) bool { return g.isAsked(a, role) }):
			inbox = append(inbox, t)
		}
	}
	if len(active)+len(inbox) == 0 {
		g.parts = append(g.parts, render.Part{Title: "Your tasks", Rest: "`heed tasks`", Entries: []string{
			fmt.Sprintf("No live task in %s is assigned to %s, or waits for that name. `heed tasks` lists them all.\n", repo, g.Agent),
		}})
	}
	return active, inbox, err
}

func (g *gathering) isAsked(a view.Action, role protocol.Role) bool {
	if role.AtLeast(protocol.CoS) {
		return a.Role == role
	}
	// An agent's name follows the login that it shares, and then that login is not meant.
	kind := view.Mention
	if slices.ContainsFunc(a.Who, func(s view.Span) bool { return s.Kind == view.Name }) {
		kind = view.Name
	}
	return slices.ContainsFunc(a.Who, func(s view.Span) bool { return s.Kind == kind && strings.EqualFold(s.Text, g.Agent) })
}

// byUrgency goes by priority, then puts halts first, then the earliest due date.
func byUrgency(a, b view.Status) int {
	priority := func(t view.Status) int {
		return slices.Index([]string{"urgent", "high", "normal", "low"}, cmp.Or(t.Priority, "normal"))
	}
	running := func(t view.Status) int { return slices.Index([]bool{true, false}, t.Tone == view.Stop) }
	return cmp.Or(priority(a)-priority(b), running(a)-running(b), strings.Compare(cmp.Or(a.Due, "never"), cmp.Or(b.Due, "never")))
}
