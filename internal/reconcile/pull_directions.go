package reconcile

import (
	"context"
	"errors"
	"slices"

	"heed/internal/protocol"
	"heed/internal/record"
	"heed/internal/secret"
	"heed/internal/store"
)

// direction is a Founder Direction, or something that stops work, that was posted on a pull request.
type direction struct {
	from  version
	relay protocol.Relay
	// named holds the task that it names. With none, it is about all that the pull request links to.
	named []protocol.Key
	halts bool
}

func (p *pass) directions(ctx context.Context, observations []store.Observation) ([]direction, error) {
	var directions []direction
	for _, o := range observations {
		if o.Post == nil || o.Post.Written().Before(p.repo.Since) {
			continue
		}
		for _, v := range versionsOf(o) {
			v.cachedRoles = true
			comment, err := p.comment(ctx, v)
			if err != nil {
				return nil, err
			}
			for _, relay := range comment.FromPull() {
				var rec record.Record
				if relay.Command == "" {
					if rec = comment.Body.Records[relay.Record]; v.hearsay && rec.Halt == record.HaltNone {
						continue
					}
				}
				d := direction{from: v, relay: relay, halts: comment.HaltsBy(relay, p.repo.Policy)}
				if rec.Task != nil {
					if d.named, err = p.resolve(ctx, []record.Ref{*rec.Task}, nil); err != nil {
						return nil, err
					}
				}
				directions = append(directions, d)
			}
		}
	}
	return directions, nil
}

// unplaced lists the halts that have no task to go to yet, as observations to be read again.
func unplaced(directions []direction, links []protocol.Key) []store.Observation {
	var waiting []store.Observation
	for _, d := range directions {
		post := d.from.post
		listed := slices.ContainsFunc(waiting, func(o store.Observation) bool { return o.Post.ID == post.ID })
		if d.halts && len(d.named)+len(links) == 0 && !listed {
			post.Body, _ = secret.Redact(post.Body)
			waiting = append(waiting, store.Observation{Kind: store.SawComment, Post: &post, By: d.from.editor})
		}
	}
	return waiting
}

// passOn relays each direction to the task that it names, or else to all that the pull request links to.
func (s *session) passOn(ctx context.Context, directions []direction, links []protocol.Key) error {
	var errs []error
	for _, d := range directions {
		if len(d.named) == 0 {
			d.named = links
		}
		for _, task := range d.named {
			// A stop is about the repository in which it was said.
			if d.relay.Command != "stop" || task.Repo == s.key.Repo {
				errs = append(errs, s.relay(ctx, d.from, task, d.relay))
			}
		}
	}
	return errors.Join(errs...)
}
