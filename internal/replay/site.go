package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"heed/internal/github"
	"heed/internal/mark"
	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/store"
)

// mostPages bounds the search, back from now, for what was said since Heed last wrote in a repository.
const mostPages = 10

// site is a repository, with what bears on all of its tasks.
type site struct {
	store.Repo
	off bool
	// self is the App that wrote its digest, if any did.
	self string
	// stopped lists the issues that carry the label of a stop.
	stopped []protocol.Issue
	// recent holds the latest comments with a record or a command, oldest first.
	recent []said
}

type said struct {
	github.ThreadPost
	body record.Comment
}

func (s *site) key(number int) protocol.Key { return protocol.Key{Repo: s.ID, Number: number} }

// switches lists, in order, the threads on which work may have been stopped or resumed.
func (s *site) switches() (keys []protocol.Key) {
	if s == nil {
		return nil
	}
	for _, issue := range s.stopped {
		keys = append(keys, s.key(issue.Key.Number))
	}
	for _, said := range s.recent {
		if !said.Pull && slices.ContainsFunc(said.body.Commands, func(c record.Command) bool { return c.Verb == "stop" || c.Verb == "resume" }) {
			keys = append(keys, s.key(said.Number))
		}
	}
	return distinct(keys)
}

// survey makes all the calls that depend on no other's answer together.
func (r *Replay) survey(ctx context.Context, fullName string, soon int) error {
	owner, name, _ := strings.Cut(fullName, "/")
	repo := protocol.Repo{Owner: owner, Name: name}
	var reads errgroup.Group
	if soon != 0 {
		// The answers are kept. Whoever needs one meets its error again.
		reads.Go(func() error {
			if _, err := r.client.Issue(ctx, repo, soon); err == nil {
				_, _, _ = r.client.Timeline(ctx, repo, soon, 1)
			}
			return nil
		})
	}
	reads.Go(func() (err error) {
		if r.home, err = r.site(ctx, repo, true); errors.Is(err, github.ErrNotFound) {
			return fmt.Errorf("this token cannot see a repository %s; check the name and the token's access", fullName)
		}
		return err
	})
	reads.Go(func() error {
		r.managers, _ = r.client.Managers(ctx, repo) // Without them an action names only its role.
		return nil
	})
	if !strings.EqualFold(name, protocol.OwnerRepo) {
		reads.Go(func() (err error) {
			owners, err := r.client.Repo(ctx, owner, protocol.OwnerRepo)
			if err == nil {
				r.owners, err = r.site(ctx, owners, true)
			}
			if outOfSight(err) {
				return nil
			}
			return err
		})
	}
	return reads.Wait()
}

// site reads a repository. With stops, it also looks for what would stop all work in it.
func (r *Replay) site(ctx context.Context, repo protocol.Repo, stops bool) (*site, error) {
	s := &site{}
	var digests []protocol.Issue
	var reads errgroup.Group
	reads.Go(func() (err error) {
		s.Repo.Repo, err = r.client.Repo(ctx, repo.Owner, repo.Name)
		return err
	})
	reads.Go(func() (err error) {
		digests, err = r.client.IssuesWith(ctx, repo, mark.DigestLabel, "all")
		return err
	})
	reads.Go(func() (err error) {
		if s.Settings, _, err = r.reconciler.ReadSettings(ctx, store.Repo{Repo: repo}); err != nil {
			return err
		}
		if s.Unreadable {
			return fmt.Errorf("the settings of %s cannot be used (%s); mend them, and check with `heed validate`", repo.FullName(), s.Problems[0])
		}
		if stops {
			s.stopped, err = r.client.IssuesWith(ctx, repo, s.Policy.Spec(protocol.LabelStop).Name, "all")
		}
		return err
	})
	if stops {
		reads.Go(func() (err error) {
			s.recent, err = r.recent(ctx, repo)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}

	// The digest says since when Heed has been here, and so which issues it adopted as they stood.
	if s.Since = time.Unix(1, 0).UTC(); r.opts.Adopt {
		s.Since = time.Now().UTC().Truncate(time.Second).Add(time.Second)
	}
	for _, digest := range digests {
		var standing mark.Standing
		if digest.Author.Bot && (mark.Seal{}).Open(digest.Body, &standing) && standing.Repo == s.ID {
			s.self, s.Since = digest.Author.Login, standing.Since
		}
	}
	s.off, s.Policy.Mode = s.Policy.Mode == protocol.Off, protocol.Enforce
	s.Active, s.Archived = true, false
	return s, nil
}

// recent reads back to a page on which Heed has written: up to there the server was at work.
func (r *Replay) recent(ctx context.Context, repo protocol.Repo) ([]said, error) {
	var recent []said
	for page, more := 1, true; more && page <= mostPages; page++ {
		posts, err := r.client.LatestPosts(ctx, repo, page)
		if err != nil {
			return nil, err
		}
		more = len(posts) == github.PageSize
		for _, post := range posts {
			if _, _, marked := mark.Read(post.Post.Body); marked && post.Post.Author.Bot {
				more = false
			} else if !record.Everyday(post.Post.Body) {
				recent = append(recent, said{post, record.Parse(post.Post.Body)})
			}
		}
	}
	slices.Reverse(recent)
	return recent, nil
}

func (r *Replay) keep(ctx context.Context, sites ...*site) error {
	return r.store.Write(ctx, func(tx *store.Tx) error {
		var errs []error
		for _, s := range sites {
			if s != nil {
				r.others[s.ID], r.others[strings.ToLower(s.FullName())] = s, s
				errs = append(errs, tx.SaveRepo(ctx, s.Repo.Repo), tx.SaveSettings(ctx, s.ID, s.Settings))
			}
		}
		return errors.Join(errs...)
	})
}

// meetNamed adds a repository that a task names. As on the server, only the same owner's count.
func (r *Replay) meetNamed(ctx context.Context, fullName string) error {
	owner, name, _ := strings.Cut(fullName, "/")
	if _, met := r.others[strings.ToLower(fullName)]; met || !strings.EqualFold(owner, r.home.Owner) {
		return nil
	}
	r.others[strings.ToLower(fullName)] = nil
	s, err := r.site(ctx, protocol.Repo{Owner: owner, Name: name}, false)
	if outOfSight(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return r.keep(ctx, s)
}

func (r *Replay) meetID(ctx context.Context, id protocol.RepoID) error {
	if _, met := r.others[id]; met || id == 0 {
		return nil
	}
	r.others[id] = nil
	repo, err := r.client.RepoByID(ctx, id)
	if outOfSight(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return r.meetNamed(ctx, repo.FullName())
}
