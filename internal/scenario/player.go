package scenario

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"heed/internal/rig"
	"heed/internal/sandbox"
	"heed/internal/store"
)

const (
	// Beat is how long Heed has to answer each act.
	Beat = 5 * time.Second
	// rarePolls keeps the hours cheap.
	rarePolls = 24 * time.Hour
)

// Options is how a script is played. Only Database is needed.
type Options struct {
	// Database names a new, empty database each time that it is called.
	Database func() store.Options
	// Polling plays with no webhook, and has Heed poll after every act.
	Polling bool
	// Talkative lets Heed post comments that the script does not expect.
	Talkative bool
	// Record keeps every call for [sandbox.GitHub.Exchanges].
	Record bool
	Log    zerolog.Logger
	// Before sees the player before the first step, and After after each one.
	Before func(*Player)
	After  func(*Player, Step) error
}

// A Player is a script being played, and what is left of it afterwards.
type Player struct {
	*rig.Rig
	// Threads holds the issues and pull requests by their names in the script, and Names those in order.
	Threads map[string]*sandbox.Issue
	Names   []string
	// Repo is where the next thread is opened, and Repos all that the script has named.
	Repo  *sandbox.Repo
	Repos []*sandbox.Repo

	ctx  context.Context //nolint:containedctx // A player lives within one call of Play.
	opts Options
	// on is the thread that the present step is about; current and pull are those that steps are about by default.
	on, current, pull string
	comments          map[string]*sandbox.Comment
	groups            map[string]string
	// heard holds the comments by Heed that the script has accounted for.
	heard map[int64]bool
	// writes is the count of writes before the latest act.
	writes int
	// gap, if set, is the time between acts that Heed is given no chance to answer.
	gap                        *time.Duration
	started, uninstalled, over bool
	faults                     faults
}

// Play plays a script to its end or to its first failure, which comes with the
// line and the thread. Close the player in either case.
func Play(ctx context.Context, script *Script, opts Options) (*Player, error) {
	p := &Player{
		ctx: ctx, opts: opts, Threads: map[string]*sandbox.Issue{},
		comments: map[string]*sandbox.Comment{}, groups: map[string]string{}, heard: map[int64]bool{},
	}
	var err error
	monday := time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)
	if p.Rig, err = rig.New(monday, sandbox.Options{Record: opts.Record}); err != nil {
		return p, err
	}
	p.Options.Log, p.Deliver = opts.Log, p.deliver
	if opts.Polling {
		p.Poll()
	}
	p.pollEvery(rarePolls)
	p.newDatabase()
	p.enter(home)
	if opts.Before != nil {
		opts.Before(p)
	}
	return p, p.Continue(script)
}

// Continue plays more steps.
func (p *Player) Continue(script *Script) error {
	for _, step := range script.Steps {
		if p.over {
			break
		}
		if err := p.step(step); err != nil {
			return fmt.Errorf("%s:%d: %s\n%w\n\n%s", script.Name, step.Line, step.Text, err, p.Transcript())
		}
	}
	if err := p.quiet(); err != nil {
		return fmt.Errorf("%s: at the end\n%w\n\n%s", script.Name, err, p.Transcript())
	}
	return nil
}

// Close stops the server.
func (p *Player) Close() error {
	if p.Rig == nil {
		return nil
	}
	return p.Stop()
}

// refusal is how a verb's helpers give up on a step that names what is not there.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

func (p *Player) step(s Step) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			refused, ok := cause.(refusal)
			if !ok {
				panic(cause)
			}
			err = refused.error
		}
	}()
	kind := s.Verb.Kind
	if !p.started && (kind == Act || kind == Expectation) {
		if err := p.begin(); err != nil {
			return err
		}
	}
	acts := p.started && (kind == Act || kind == Given)
	if acts {
		if err := p.turn(); err != nil {
			return err
		}
	}
	p.on, s.Block = s.On, p.expand(s.Block)
	if err := s.Verb.Do(p, s); err != nil {
		return err
	}
	if acts {
		if err := p.answer(); err != nil {
			return err
		}
	}
	if p.opts.After != nil {
		return p.opts.After(p, s)
	}
	return nil
}

// begin installs and starts Heed, once the script has set the stage.
func (p *Player) begin() error {
	if p.started {
		return nil
	}
	if p.started = true; !p.uninstalled {
		p.App.Install(owner)
	}
	if err := p.Start(p.ctx); err != nil {
		return err
	}
	return p.Pass(p.ctx, Beat)
}

// turn comes before anything that Heed may answer: all that it said before must have been expected.
func (p *Player) turn() error {
	p.writes = p.GitHub.Counts().Writes
	return errors.Join(p.quiet(), p.begin())
}

// answer gives Heed its beat, unless acts are being bunched.
func (p *Player) answer() error {
	if p.gap != nil {
		p.Clock.Advance(*p.gap)
		return nil
	}
	if p.opts.Polling && p.Server != nil {
		// Starting has everything looked at once.
		p.Clock.Advance(time.Second)
		if err := p.Server.Start(p.ctx); err != nil {
			return err
		}
		return p.Pass(p.ctx, Beat-time.Second)
	}
	return p.Pass(p.ctx, Beat)
}

func (p *Player) pollEvery(d time.Duration) {
	p.Options.Settings.SyncInterval, p.Options.Settings.SyncIntervalGiven = d, true
}

func (p *Player) newDatabase() {
	database := p.opts.Database()
	p.Options.Settings.DataDir, p.Options.Settings.DatabaseURL = database.Dir, database.URL
}
