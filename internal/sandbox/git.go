package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Files maps paths to their new content.
type Files map[string]string

// Deleted, as a file's content, removes the file.
const Deleted = "\x00deleted"

// MovedFrom, as a file's content, renames the file at path.
func MovedFrom(path string) string { return movedPrefix + path }

const (
	movedPrefix = "\x00moved:"
	noCommit    = "0000000000000000000000000000000000000000"
)

// History is linear: a merge lands as one commit on its base.
type commit struct {
	repo    *Repo
	sha     string
	parent  *commit
	author  *account
	at      time.Time
	message string
	tree    Files
}

// Commit writes a file on the default branch, and returns the commit's SHA.
func (r *Repo) Commit(by, path, content string) string {
	return r.Push(by, DefaultBranch, "Update "+path, Files{path: content})
}

// Push adds a commit to a branch, which starts from the default one if it is
// new, and returns the commit's SHA.
func (r *Repo) Push(by, branch, message string, files Files) string {
	defer r.g.lock()()
	return r.push(r.g.actor(by), branch, message, files).sha
}

// File returns a file's content on the default branch.
func (r *Repo) File(path string) (content string, exists bool) {
	defer r.g.lock()()
	content, exists = r.branches[DefaultBranch].tree[path]
	return content, exists
}

func (r *Repo) commit(author *account, parent *commit, message string, files Files) *commit {
	c := &commit{repo: r, sha: r.g.unique(), parent: parent, author: author, at: r.g.now(), message: message, tree: Files{}}
	if parent != nil {
		maps.Copy(c.tree, parent.tree)
	}
	for path, content := range files {
		if from, moved := strings.CutPrefix(content, movedPrefix); moved {
			content = parent.tree[from]
			delete(c.tree, from)
		}
		if c.tree[path] = content; content == Deleted {
			delete(c.tree, path)
		}
	}
	r.commits[c.sha] = c
	return c
}

func (r *Repo) push(by actor, branch, message string, files Files) *commit {
	before := r.branches[branch]
	c := r.commit(by.account, cmp.Or(before, r.branches[DefaultBranch]), message, files)
	r.advance(by, branch, c)
	for _, p := range r.pulls() {
		if p.branch == branch && p.states.latest().closed.IsZero() {
			p.synchronize(by, c)
		}
	}
	if branch == DefaultBranch {
		c.closeReferenced(by)
	}
	return c
}

// closeReferenced closes what the message's keywords name, without linking it.
func (c *commit) closeReferenced(by actor) {
	for _, i := range c.repo.referenced(closingKeywords, c.message) {
		i.close(by, "completed", closer{commit: c})
	}
}

func (r *Repo) advance(by actor, branch string, c *commit) {
	before := noCommit
	if old := r.branches[branch]; old != nil {
		before = old.sha
	}
	r.branches[branch] = c
	r.emit("push", "", by.account, func() obj {
		paths := map[string][]string{"added": {}, "removed": {}, "modified": {}}
		for _, change := range diff(c.parent, c) {
			if change.status == "renamed" {
				paths["removed"], change.status = append(paths["removed"], change.from), "added"
			}
			paths[change.status] = append(paths[change.status], change.path)
		}
		listed := c.simpleJSON().with(obj{"distinct": true, "url": c.htmlURL(),
			"added": paths["added"], "removed": paths["removed"], "modified": paths["modified"]})
		return obj{
			"ref": "refs/heads/" + branch, "before": before, "after": c.sha, "base_ref": nil,
			"created": before == noCommit, "deleted": false, "forced": false, "compare": r.htmlURL() + "/compare/" + before + "..." + c.sha,
			"commits": []obj{listed}, "head_commit": listed, "pusher": signature(by.account),
			// Alone among events, push gives these two times as numbers.
			"repository": r.json().with(obj{"created_at": r.created.Unix(), "pushed_at": c.at.Unix()}),
		}
	})
}

// resolve finds a branch or a SHA. An empty ref is the default branch.
func (r *Repo) resolve(ref string) *commit {
	ref = strings.TrimPrefix(strings.TrimPrefix(cmp.Or(ref, DefaultBranch), "refs/"), "heads/")
	return cmp.Or(r.branches[ref], r.commits[ref])
}

// since returns the commits that lead to c and that base lacks, oldest first,
// and the last commit that the two share.
func (c *commit) since(base *commit) (commits []*commit, shared *commit) {
	known := map[*commit]bool{}
	for ; base != nil; base = base.parent {
		known[base] = true
	}
	for ; !known[c]; c = c.parent {
		commits = append(commits, c)
	}
	slices.Reverse(commits)
	return commits, c
}

// A fileChange is one file's difference between two commits.
type fileChange struct {
	path, from, status string
	before, after      string
}

func diff(from, to *commit) []fileChange {
	var old Files
	if from != nil {
		old = from.tree
	}
	removed := filter(slices.Sorted(maps.Keys(old)), func(path string) bool {
		_, kept := to.tree[path]
		return !kept
	})
	var changes []fileChange
	for _, path := range slices.Sorted(maps.Keys(to.tree)) {
		after := to.tree[path]
		if before, existed := old[path]; existed {
			if before != after {
				changes = append(changes, fileChange{path, "", "modified", before, after})
			}
		} else if source, moved := find(removed, func(p string) bool { return old[p] == after }); moved {
			changes, removed = append(changes, fileChange{path, source, "renamed", after, after}), without(removed, source)
		} else {
			changes = append(changes, fileChange{path, "", "added", "", after})
		}
	}
	for _, path := range removed {
		changes = append(changes, fileChange{path, "", "removed", old[path], ""})
	}
	return changes
}

// lines counts the lines that only the new text has, and those that only the old has.
func (f fileChange) lines() (additions, deletions int) {
	balance := map[string]int{}
	for line := range strings.Lines(f.after) {
		balance[line]++
	}
	for line := range strings.Lines(f.before) {
		balance[line]--
	}
	for _, n := range balance {
		additions, deletions = additions+max(n, 0), deletions+max(-n, 0)
	}
	return additions, deletions
}

func (c *commit) apiURL() string  { return c.repo.apiURL() + "/commits/" + c.sha }
func (c *commit) htmlURL() string { return c.repo.htmlURL() + "/commit/" + c.sha }
func (c *commit) treeID() string  { return digest([]byte(c.sha)) }

func signature(a *account) obj {
	return obj{"name": a.login, "email": itoa(a.id) + "@users.noreply.github.test"}
}

func (c *commit) simpleJSON() obj {
	return obj{"id": c.sha, "tree_id": c.treeID(), "message": c.message, "timestamp": stamp(c.at),
		"author": signature(c.author), "committer": signature(c.author)}
}

func (c *commit) json() obj {
	g, signed := c.repo.g, signature(c.author).with(obj{"date": stamp(c.at)})
	parents := each(without([]*commit{c.parent}, nil), func(p *commit) obj {
		return obj{"sha": p.sha, "url": p.apiURL(), "html_url": p.htmlURL()}
	})
	return obj{
		"sha": c.sha, "node_id": "C_" + c.sha, "url": c.apiURL(), "html_url": c.htmlURL(), "comments_url": c.apiURL() + "/comments",
		"author": g.userJSON(c.author), "committer": g.userJSON(c.author), "parents": parents,
		"commit": obj{"url": c.repo.apiURL() + "/git/commits/" + c.sha, "message": c.message, "author": signed, "committer": signed,
			"comment_count": 0, "tree": obj{"sha": c.treeID(), "url": c.repo.apiURL() + "/git/trees/" + c.treeID()}},
	}
}

func (c *commit) changeJSON(f fileChange) obj {
	additions, deletions := f.lines()
	o := obj{"filename": f.path, "status": f.status, "sha": digest([]byte(f.after)),
		"additions": additions, "deletions": deletions, "changes": additions + deletions,
		"blob_url": c.fileURL("blob", f.path), "raw_url": c.fileURL("raw", f.path), "contents_url": c.contentsURL(f.path)}
	if f.from != "" {
		o["previous_filename"] = f.from
	}
	return o
}
