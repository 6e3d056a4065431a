package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"heed/internal/address"
	"heed/internal/record"
)

// ErrNoTask says that neither a name, the environment nor the branch gives a task.
var ErrNoTask = errors.New("no task is named; give one, set " + EnvTask + ", or work on a branch that holds its number (`git switch -c 42-export`)")

// Resolve finds the task that a name stands for: owner/repo#42, an issue's URL, or 42
// inside a clone. Without a name it is HEED_TASK's, or else the branch's.
func (c *Client) Resolve(ctx context.Context, name string) (record.Ref, error) {
	name = cmp.Or(strings.TrimSpace(name), strings.TrimSpace(c.opts.Getenv(EnvTask)))
	if name == "" {
		if name = taskOfBranch(c.branch(ctx)); name == "" {
			return record.Ref{}, ErrNoTask
		}
	}
	repo, digits, found := strings.Cut(name, "#")
	if strings.Contains(name, "://") {
		path, err := c.pathOf(name)
		if err != nil {
			return record.Ref{}, err
		}
		if repo, digits = "", ""; len(path) >= 4 && (path[2] == "issues" || path[2] == "pull") {
			repo, digits = path[0]+"/"+path[1], path[3]
		}
	} else if !found {
		repo, digits = "", name
	}
	number, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || number == 0 {
		return record.Ref{}, fmt.Errorf("%q is not a task; use owner/repo#42, an issue's URL, or 42 inside a clone", name)
	}
	repo, err = c.ResolveRepo(ctx, repo)
	return record.Ref{Repo: repo, Number: int(number)}, err
}

// ResolveRepo finds the "owner/repo" that a name or a URL stands for. Without one it is GH_REPO's, or else the clone's.
func (c *Client) ResolveRepo(ctx context.Context, name string) (string, error) {
	name = cmp.Or(strings.TrimSpace(name), strings.TrimSpace(c.opts.Getenv(EnvRepo)))
	if name == "" {
		return c.remote(ctx)
	}
	path := strings.Split(strings.TrimSuffix(name, "/"), "/")
	if strings.Contains(name, "://") {
		var err error
		if path, err = c.pathOf(name); err != nil {
			return "", err
		}
	} else if len(path) == 3 && strings.EqualFold(path[0], c.host()) {
		path = path[1:]
	}
	return fullName(name, path)
}

func fullName(given string, path []string) (string, error) {
	bad := func(part string) bool {
		return strings.Trim(part, ".") == "" || strings.Trim(strings.ToLower(part), "abcdefghijklmnopqrstuvwxyz0123456789-_.") != ""
	}
	if len(path) != 2 || slices.ContainsFunc(path, bad) {
		return "", fmt.Errorf("%q is not a repository; use owner/repo", given)
	}
	return path[0] + "/" + strings.TrimSuffix(path[1], ".git"), nil
}

// pathOf splits an address on GitHub. The host in it never decides where the token goes.
func (c *Client) pathOf(link string) ([]string, error) {
	u, err := url.Parse(link)
	if err != nil || !strings.EqualFold(strings.TrimPrefix(u.Host, "www."), c.host()) {
		return nil, fmt.Errorf("that URL is not on %s; use owner/repo#42, or set %s to its GitHub", c.host(), address.EnvWeb)
	}
	return strings.Split(strings.Trim(u.Path, "/"), "/"), nil
}

// remote is the clone's repository. In a fork, the issues are upstream's.
func (c *Client) remote(ctx context.Context) (string, error) {
	remotes := map[string]string{}
	for line := range strings.Lines(c.git(ctx, "config", "--get-regexp", `^remote\..*\.url$`)) {
		key, link, _ := strings.Cut(strings.TrimSpace(line), " ")
		remotes[key], remotes[""] = link, cmp.Or(remotes[""], link)
	}
	link := cmp.Or(remotes["remote.upstream.url"], remotes["remote.github.url"], remotes["remote.origin.url"], remotes[""])
	// An SSH host may be an alias, and so says nothing.
	if u, err := url.Parse(link); err == nil && u.Scheme == "https" && c.host() == "github.com" && !strings.EqualFold(u.Hostname(), c.host()) {
		return "", fmt.Errorf("this clone is from %s; set %s=https://%[1]s, or name the repository", u.Hostname(), address.EnvWeb)
	}
	path := strings.FieldsFunc(link, func(r rune) bool { return r == '/' || r == ':' })
	if repo, err := fullName("", path[max(0, len(path)-2):]); err == nil && strings.Contains(link, ":") {
		return repo, nil
	}
	return "", fmt.Errorf("this is not a clone of a GitHub repository; name one, as in owner/repo#42, or set %s", EnvRepo)
}

// branch is the branch that is checked out, or being rebased.
func (c *Client) branch(ctx context.Context) string {
	if name := c.git(ctx, "symbolic-ref", "--quiet", "--short", "HEAD"); name != "" {
		return name
	}
	if dir := c.git(ctx, "rev-parse", "--absolute-git-dir"); dir != "" {
		for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
			if name, err := os.ReadFile(filepath.Join(dir, rebase, "head-name")); err == nil {
				return strings.TrimSpace(string(name))
			}
		}
	}
	return ""
}

// git returns what a command prints, which is nothing if it fails.
func (c *Client) git(ctx context.Context, args ...string) string {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = c.opts.Dir
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// taskOfBranch finds the number in 42-export, feat/42-export, issue-42 or bob/task_42. It takes
// none from a version or a date, since a wrong task could open the gate.
func taskOfBranch(branch string) string {
	number := func(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }
	var leading string
	for segment := range strings.SplitSeq(strings.ToLower(branch), "/") {
		words := strings.FieldsFunc(segment, func(r rune) bool { return r == '-' || r == '_' || r == '#' })
		for i, word := range words {
			next := append(words, "")[i+1]
			for _, mark := range []string{"issue", "issues", "task", "gh"} {
				if rest, marked := strings.CutPrefix(word, mark); marked && number(cmp.Or(rest, next)) {
					return cmp.Or(rest, next)
				}
			}
			if i == 0 && number(word) && !number(next) && !strings.HasPrefix(branch, "release") {
				leading = cmp.Or(leading, word)
			}
		}
	}
	return leading
}

// Unignored keeps those of a clone's paths that git does not ignore.
func Unignored(ctx context.Context, root string, paths []string) []string {
	c := Client{opts: Options{Dir: root}}
	ignored := strings.Split(c.git(ctx, append([]string{"check-ignore", "--"}, paths...)...), "\n")
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(ignored, path) })
}
