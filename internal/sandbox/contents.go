package sandbox

import (
	"encoding/base64"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	maxInlineFile    = 1 << 20
	maxComparedFiles = 300
)

func escapePath(file string) string { return (&url.URL{Path: "/" + file}).EscapedPath() }

func (c *commit) fileURL(view, file string) string {
	return c.repo.htmlURL() + "/" + view + "/" + c.sha + escapePath(file)
}

func (c *commit) contentsURL(file string) string {
	return c.repo.apiURL() + "/contents" + escapePath(file) + "?ref=" + c.sha
}

func (c *commit) entryJSON(file string) obj {
	content, isFile := c.tree[file]
	sha := digest([]byte(choose(isFile, content, c.sha+file)))
	self, git, html := c.contentsURL(file), c.repo.apiURL()+"/git/blobs/"+sha, c.fileURL("blob", file)
	return obj{"type": choose(isFile, "file", "dir"), "name": path.Base(file), "path": file, "sha": sha, "size": len(content),
		"url": self, "git_url": git, "html_url": html, "download_url": choose[any](isFile, c.fileURL("raw", file), nil),
		"_links": obj{"self": self, "git": git, "html": html}}
}

func (c *call) getContents() reply {
	at, file := c.repo.resolve(c.query.Get("ref")), strings.Trim(c.params["path"], "/")
	if at == nil {
		return refuse(404, "No commit found for the ref "+c.query.Get("ref"))
	}
	if content, isFile := at.tree[file]; isFile {
		switch {
		case strings.Contains(c.accept, ".raw"):
			c.header.Set("Content-Type", "application/vnd.github.raw")
			return ok([]byte(content))
		case len(content) > maxInlineFile:
			return ok(at.entryJSON(file).with(obj{"encoding": "none", "content": ""}))
		}
		var lines strings.Builder
		for chunk := range slices.Chunk([]byte(content), 45) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
		}
		return ok(at.entryJSON(file).with(obj{"encoding": "base64", "content": lines.String()}))
	}
	folder, entries := strings.TrimPrefix(file+"/", "/"), map[string]bool{}
	for inside := range at.tree {
		if rest, within := strings.CutPrefix(inside, folder); within {
			name, _, _ := strings.Cut(rest, "/")
			entries[folder+name] = true
		}
	}
	if len(entries) == 0 && file != "" {
		return notFound
	}
	return ok(each(slices.Sorted(maps.Keys(entries)), at.entryJSON))
}

func (c *call) withCommit(use func(*commit) reply) reply {
	if found := c.repo.resolve(c.params["ref"]); found != nil {
		return use(found)
	}
	return refuse(422, "No commit found for SHA: "+c.params["ref"])
}

func (c *call) getCommit() reply {
	return c.withCommit(func(found *commit) reply {
		return ok(found.json().with(obj{"files": each(diff(found.parent, found), found.changeJSON)}))
	})
}

func (c *call) compare() reply {
	from, to, valid := strings.Cut(c.params["basehead"], "...")
	base, head := c.repo.resolve(from), c.repo.resolve(to)
	if !valid || base == nil || head == nil {
		return notFound
	}
	ahead, shared := head.since(base)
	behind, _ := base.since(head)
	status := choose(len(ahead) > 0, choose(len(behind) > 0, "diverged", "ahead"), choose(len(behind) > 0, "behind", "identical"))
	span := "/compare/" + base.sha + "..." + head.sha
	page := c.repo.htmlURL() + span
	return ok(obj{
		"url": c.repo.apiURL() + span, "html_url": page, "permalink_url": page, "diff_url": page + ".diff", "patch_url": page + ".patch",
		"base_commit": base.json(), "merge_base_commit": shared.json(), "status": status,
		"ahead_by": len(ahead), "behind_by": len(behind), "total_commits": len(ahead),
		"commits": each(choose(c.query.Has("per_page") || c.query.Has("page"), pageOf[*commit], firstCommits)(c, ahead), (*commit).json),
		"files":   each(window(diff(shared, head), 0, maxComparedFiles), head.changeJSON),
	})
}

func firstCommits(_ *call, commits []*commit) []*commit { return window(commits, 0, maxListedCommits) }
