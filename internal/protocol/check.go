package protocol

import (
	"slices"
	"strings"
)

// Pull is a pull request, as the check needs it.
type Pull struct {
	Key    Key     `json:"key"`
	SHA    string  `json:"sha"`
	Author Account `json:"author"`
	// Links lists the issues that it is linked to now, and Dropped those that it was linked to and no longer is.
	Links   []Key `json:"links,omitempty"`
	Dropped []Key `json:"dropped,omitempty"`
	// Halted says that a halt was posted on it while it had no task to pass that on to.
	Halted bool `json:"halted,omitempty"`
	// Files lists what it changes, a renamed file under both names. It is needed only if [NeedsFiles].
	Files []string `json:"files,omitempty"`
	// FilesCut says that GitHub did not list every file.
	FilesCut bool `json:"files_cut,omitempty"`
}

// CheckResult is the heed/protocol check on one commit.
type CheckResult struct {
	Passed bool `json:"passed"`
	// Obstacles holds the stops, which block every pull request alike.
	Obstacles []Obstacle   `json:"obstacles,omitempty"`
	Pulls     []PullResult `json:"pulls"`
}

// PullResult is what blocks one pull request, by itself and through each of its tasks.
type PullResult struct {
	Pull      Key          `json:"pull"`
	Obstacles []Obstacle   `json:"obstacles,omitempty"`
	Tasks     []TaskResult `json:"tasks,omitempty"`
}

// TaskResult is what one task holds against a pull request.
type TaskResult struct {
	// Task holds only its key if Heed has not read the issue.
	Task Task `json:"-"`
	// Dropped says that the pull request no longer links to the task.
	Dropped   bool       `json:"dropped,omitempty"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
}

// Passed reports whether nothing but a stop or another pull request could block this one.
func (p PullResult) Passed() bool {
	return len(p.Obstacles) == 0 && !slices.ContainsFunc(p.Tasks, func(t TaskResult) bool { return len(t.Obstacles) > 0 })
}

// Check rules on the pull requests that share one commit or one merge group. They
// all get the worst result. s.Peers holds the issues that they link to, or did.
func Check(pulls []Pull, s Surroundings) CheckResult {
	result := CheckResult{Obstacles: s.stopObstacles()}
	result.Passed = len(result.Obstacles) == 0
	for _, pull := range pulls {
		one := pull.check(s)
		result.Pulls, result.Passed = append(result.Pulls, one), result.Passed && one.Passed()
	}
	return result
}

// NeedsFiles reports whether the check's result depends on [Pull.Files].
func NeedsFiles(pull Pull, s Surroundings) bool { return len(pull.fences(s)) > 0 }

func (p Pull) check(s Surroundings) PullResult {
	result := PullResult{Pull: p.Key}
	linked, governed := s.currents(p.Links), false
	for _, key := range s.currents(slices.Concat(p.Links, p.Dropped)) {
		t, read := s.Peers[key]
		one := TaskResult{Task: t, Dropped: !slices.Contains(linked, key)}
		switch {
		case one.Dropped && !t.Halted(), read && (!t.IsTask() || t.Gone && len(t.Halts())+len(t.unreviewed()) == 0):
			continue
		case !read:
			// An issue that has not been read is not an issue without a halt.
			one.Task.Key, one.Obstacles = key, []Obstacle{{Kind: Unread, Peer: key}}
		case one.Dropped:
			one.Obstacles = t.halting(Surroundings{})
		default:
			obstacles := slices.DeleteFunc(t.Obstacles(ToMerge, s), func(o Obstacle) bool { return o.Kind == Stopped })
			one.Obstacles = append(obstacles, p.laneObstacles(t)...)
		}
		governed = governed || !one.Dropped && !t.Gone
		result.Tasks = append(result.Tasks, one)
	}
	if s.Policy.RequireTask && !governed {
		result.Obstacles = append(result.Obstacles, Obstacle{Kind: NoTaskLinked, Owner: Builder})
	}
	if p.Halted {
		result.Obstacles = append(result.Obstacles, Obstacle{Kind: HaltWithoutTask, Owner: Builder})
	}
	for _, fence := range p.fences(s) {
		result.Obstacles = append(result.Obstacles, fence.against(p.Files)...)
		if p.FilesCut && !slices.Contains(fence.surface, "**") {
			result.Obstacles = append(result.Obstacles, Obstacle{Kind: TooManyFiles, Owner: Builder})
		}
	}
	result.Obstacles = distinct(result.Obstacles)
	return result
}

// laneObstacles lists what a lane holds against the pull request, whichever files it changes.
func (p Pull) laneObstacles(t Task) []Obstacle {
	binding, bound := t.Binding()
	if !bound || t.Gone {
		return nil
	}
	var obstacles []Obstacle
	if len(binding.Surface) == 0 {
		obstacles = append(obstacles, Obstacle{Kind: ReadOnlyLane, Owner: CoS})
	}
	// A pull request is unsigned, so on a shared login it passes for the present owner's.
	if former, replaced := t.Lane.formerly(Actor{Login: p.Author.Login}, binding.Generation); replaced && !former.Adopted {
		obstacles = append(obstacles, former.obstacle(Unadopted, Builder))
	}
	return obstacles
}

// fence is a bound on the files that may be changed, with the obstacle that a file beyond it meets.
type fence struct {
	surface Surface
	kind    ObstacleKind
}

func (f fence) against(files []string) []Obstacle {
	outside := f.surface.Outside(files)
	if len(outside) == 0 {
		return nil
	}
	return []Obstacle{{
		Kind: f.kind, Owner: CoS, Detail: clip(strings.Join(f.surface, ", "), keptLine),
		Paths: keepFirst(outside, keptNotes), Count: len(outside),
	}}
}

// fences lists the bounds on the pull request. One that serves several lanes may change what any of them may.
func (p Pull) fences(s Surroundings) []fence {
	var surface Surface
	var builders []Actor
	for _, key := range s.currents(p.Links) {
		t := s.Peers[key]
		if binding, bound := t.Binding(); bound && !t.Gone {
			surface = append(surface, binding.Surface...)
		}
		if t.IsTask() && strings.EqualFold(t.Builder.Login, p.Author.Login) {
			builders = append(builders, t.Builder)
		}
	}
	if len(builders) == 0 {
		builders = []Actor{{Login: p.Author.Login}}
	}
	return fencesOf(surface, s.Policy.pathsOf(builders...))
}

func fencesOf(surface, paths Surface) []fence {
	return slices.DeleteFunc([]fence{{surface, OutsideSurface}, {paths, OutsidePaths}}, func(f fence) bool { return len(f.surface) == 0 })
}

// pathsOf is what the roster lets some speakers change, or empty if it sets no bound.
// A speaker without an agent's name may be any builder on its login.
func (p Policy) pathsOf(speakers ...Actor) Surface {
	var paths Surface
	for _, who := range speakers {
		for _, agent := range p.agentsOn(who.Login) {
			if agent.Name != who.Name && (agent.Role != Builder || !who.Same(agent.actor())) {
				continue
			}
			if len(agent.Paths) == 0 {
				return nil
			}
			paths = append(paths, agent.Paths...)
		}
	}
	return paths
}

// currents lists where some issues are now, each once.
func (s Surroundings) currents(keys []Key) []Key {
	var current []Key
	for _, key := range keys {
		if key = s.current(key); !slices.Contains(current, key) {
			current = append(current, key)
		}
	}
	return current
}
