package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"heed/internal/protocol"
)

// ConfigPath is where a repository keeps its settings.
const ConfigPath = ".github/heed.yml"

// maxFolder is the most entries that GitHub lists of a folder.
const maxFolder = 1000

// Repos lists the installation's repositories.
func (c *Client) Repos(ctx context.Context) ([]protocol.Repo, error) {
	const first = "installation/repositories?" + fullPage
	var repos []protocol.Repo
	for address, read := first, 1; address != ""; read++ {
		var page struct {
			Total        int `json:"total_count"`
			Repositories []repoJSON
		}
		next, err := c.get(ctx, address, &page)
		if err != nil {
			return nil, err
		}
		repos = append(repos, each(page.Repositories, func(r repoJSON) protocol.Repo { return r.domain(c.installation) })...)
		// One that is left out would be taken for uninstalled.
		if address = next; next == "" && len(repos) < page.Total && len(page.Repositories) > 0 {
			address = pageAfter(first, read)
		}
	}
	c.memory.ownerRepos.Add(c.topic(0, ""), fact[bool]{slices.ContainsFunc(repos, isOwnerRepo), c.clock.Now()})
	return repos, nil
}

func isOwnerRepo(repo protocol.Repo) bool { return strings.EqualFold(repo.Name, protocol.OwnerRepo) }

// Repo reads a repository, under its present name if it was renamed.
func (c *Client) Repo(ctx context.Context, owner, name string) (protocol.Repo, error) {
	var repo repoJSON
	if _, err := c.get(ctx, at(protocol.Repo{Owner: owner, Name: name}, ""), &repo); err != nil {
		return protocol.Repo{}, err
	}
	return repo.domain(c.installation), nil
}

// LabelNames lists the labels that a repository defines or, on a site that keeps no such list, those on its issues.
func (c *Client) LabelNames(ctx context.Context, repo protocol.Repo) ([]string, error) {
	names, err := list(ctx, c, at(repo, "/labels?%s", fullPage), labelJSON.name)
	if !errors.Is(err, ErrNotFound) {
		return names, err
	}
	// Where it is the repository that is missing, this fails too.
	issues, err := c.IssuesWith(ctx, repo, "", "all")
	for _, issue := range issues {
		names = append(names, issue.Labels...)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// File reads a file of at most 1 MB. An empty ref is the default branch. An empty file is not nil.
func (c *Client) File(ctx context.Context, repo protocol.Repo, name, ref string) ([]byte, error) {
	var file gh.RepositoryContent
	if err := c.contents(ctx, repo, name, ref, '{', &file); err != nil {
		return nil, err
	}
	if file.GetType() != "file" {
		return nil, harmless{fmt.Errorf("%w: %s is not a file", ErrNotFound, name)}
	}
	text, err := file.GetContent()
	if err != nil {
		return nil, harmless{fmt.Errorf("%w: %s is over 1 MB or cannot be decoded", ErrRefused, name)}
	}
	return append([]byte{}, text...), nil
}

// Entry is a file or folder in a folder.
type Entry struct {
	Name, Path, SHA string
	Dir             bool
}

// Folder lists a folder's first thousand entries. An empty name is the root.
func (c *Client) Folder(ctx context.Context, repo protocol.Repo, name, ref string) ([]Entry, error) {
	var entries []*gh.RepositoryContent
	err := c.contents(ctx, repo, name, ref, '[', &entries)
	return each(entries, func(e *gh.RepositoryContent) Entry {
		return Entry{Name: e.GetName(), Path: e.GetPath(), SHA: e.GetSHA(), Dir: e.GetType() == "dir"}
	}), err
}

// contents reads a path whose answer must open with the given bracket: GitHub gives
// an object for a file and a list for a folder.
func (c *Client) contents(ctx context.Context, repo protocol.Repo, name, ref string, bracket byte, into any) error {
	address := at(repo, "/contents/%s", strings.Join(each(strings.Split(strings.Trim(name, "/"), "/"), segment), "/"))
	if ref != "" {
		address += "?ref=" + url.QueryEscape(ref)
	}
	var raw json.RawMessage
	if _, err := c.get(ctx, address, &raw); err != nil {
		return err
	}
	if len(raw) == 0 || raw[0] != bracket {
		return harmless{ErrNotFound}
	}
	return json.Unmarshal(raw, into)
}

// Config reads the settings that the owner's .github repository holds for all, and the
// repository's own. Each is nil if absent. The .github repository has only its own.
func (c *Client) Config(ctx context.Context, repo protocol.Repo) (owner, own []byte, err error) {
	if own, err = c.config(ctx, repo); err != nil || isOwnerRepo(repo) {
		return nil, own, err
	}
	if c.installation != 0 {
		included, err := c.memory.ownerRepos.fresh(c.topic(0, ""), c.clock.Now(), func() (bool, error) {
			repos, err := c.Repos(ctx)
			return slices.ContainsFunc(repos, isOwnerRepo), err
		})
		if err != nil || !included {
			return nil, own, err
		}
	}
	owner, err = c.config(ctx, protocol.Repo{Owner: repo.Owner, Name: protocol.OwnerRepo})
	return owner, own, err
}

// lack is why a repository had no settings when it was last asked.
type lack int

const (
	noFile lack = iota + 1
	noCommits
)

// config avoids asking twice for a file that is not there. A 404 is charged every
// time, whereas a listing that still does not show the file is a free 304.
func (c *Client) config(ctx context.Context, repo protocol.Repo) ([]byte, error) {
	about := c.topic(0, repo.FullName())
	last, _ := c.memory.lacks.Get(about)
	lacks := last.value
	if lacks == 0 {
		text, err := c.File(ctx, repo, ConfigPath, "")
		if !errors.Is(err, ErrNotFound) {
			return text, err
		}
	}
	lacks, err := c.lackOf(ctx, repo, lacks)
	if err != nil {
		return nil, err
	}
	if lacks != 0 {
		c.memory.lacks.Add(about, fact[lack]{value: lacks})
		return nil, nil
	}
	c.memory.lacks.Remove(about)
	text, err := c.File(ctx, repo, ConfigPath, "")
	return text, unlessAbsent(err)
}

// lackOf looks for the settings in listings alone. It returns 0 if they may be there.
func (c *Client) lackOf(ctx context.Context, repo protocol.Repo, last lack) (lack, error) {
	if last == noCommits { // even the root of an empty repository is a 404
		var branches []struct{}
		if _, err := c.get(ctx, at(repo, "/branches?per_page=1"), &branches); err == nil && len(branches) == 0 {
			return noCommits, nil
		}
	}
	folder := ""
	for name := range strings.SplitSeq(ConfigPath, "/") {
		entries, err := c.Folder(ctx, repo, folder, "")
		if err != nil && folder == "" {
			return noCommits, unlessAbsent(err)
		}
		if len(entries) < maxFolder && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == name }) {
			return noFile, unlessAbsent(err)
		}
		folder = path.Join(folder, name)
	}
	return 0, nil
}
