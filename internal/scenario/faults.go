package scenario

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"heed/internal/sandbox"
)

// faults is what is broken at present.
type faults struct {
	// webhooks is what becomes of the next deliveries: of so many, or of all if that is 0.
	webhooks string
	left     int
	delayed  []*sandbox.Delivery
	random   *rand.Rand
	heal     []func()
	hangs    []func()
}

func faultVerbs() []Verb {
	return []Verb{
		{Kind: Fault, Pattern: `Heed stops`, Do: func(p *Player, _ Step) error {
			if err := p.begin(); err != nil {
				return err
			}
			return p.Stop()
		}},
		{Kind: Fault, Pattern: `Heed (starts|restarts|loses its database)`, Do: func(p *Player, s Step) error {
			if err := p.turn(); err != nil {
				return err
			}
			if s.Args[0] == "loses its database" {
				if p.newDatabase(); p.Server == nil {
					return nil
				}
			}
			if err := p.Start(p.ctx); err != nil {
				return err
			}
			return p.answer()
		}},
		{Kind: Fault, Pattern: `Heed sleeps for TIME`, Do: func(p *Player, s Step) error {
			if err := p.turn(); err != nil {
				return err
			}
			return p.Jump(p.ctx, duration(s.Args[0]))
		}},
		{Kind: Fault, Pattern: `Heed polls`, Do: func(p *Player, _ Step) error {
			if err := p.turn(); err != nil || p.Server == nil {
				return err
			}
			if err := p.Server.Start(p.ctx); err != nil {
				return err
			}
			return p.answer()
		}},

		// With "off" Heed knows that it has no webhook, and polls after every act.
		plain(Fault, `webhooks are off`, func(p *Player, _ Step) {
			p.opts.Polling = true
			p.Poll()
		}),
		// GitHub lists a dropped delivery as failed, and knows nothing of a lost one.
		plain(Fault, `(?:webhooks are|the next (?:webhook is|COUNT webhooks are)) (dropped|lost|doubled|delayed|reversed|shuffled)`, func(p *Player, s Step) {
			p.faults.webhooks, p.faults.left = s.Args[1], count(s.Args[0])
			if s.Args[0] == "" && s.Text[0] == 't' {
				p.faults.left = 1
			}
		}),
		{Kind: Fault, Pattern: `webhooks work|the delayed webhooks arrive(?: (reversed|shuffled|doubled))?`, Do: func(p *Player, s Step) error {
			if err := p.turn(); err != nil {
				return err
			}
			late := p.faults.delayed
			p.faults.webhooks, p.faults.left, p.faults.delayed = s.Args[0], 0, nil
			p.deliver(late)
			if p.faults.webhooks = ""; len(late) == 0 {
				return nil
			}
			return p.answer()
		}},

		plain(Fault, `reads lag by TIME`, func(p *Player, s Step) { p.GitHub.SetLag(duration(s.Args[0])) }),
		plain(Fault, `(?:the next(?: COUNT)?|all) (call|write|GET|POST|PATCH|PUT|DELETE)s?(?: to (\S+))? fails?(?: with (\d+))?( after taking effect)?(?:, retry after TIME)?(?:, skipping COUNT)?`, (*Player).fail),
		// Other jobs, people and the clock go on meanwhile. If Heed stops or restarts, it is killed in that call.
		plain(Fault, `the next (call|write)(?: to (\S+))? hangs( after taking effect)?(?:, skipping COUNT)?`, (*Player).hang),
		{Kind: Fault, Pattern: `the hung calls return`, Do: func(p *Player, _ Step) error {
			for _, disarm := range p.faults.hangs {
				disarm()
			}
			p.faults.hangs = nil
			return errors.Join(p.turn(), p.Resume(), p.answer())
		}},
		plain(Fault, `GitHub recovers`, func(p *Player, _ Step) {
			for _, heal := range p.faults.heal {
				heal()
			}
			p.faults.heal = nil
			p.GitHub.SetLag(0)
		}),
		plain(Fault, `tokens expire`, func(p *Player, _ Step) { p.GitHub.ExpireTokens() }),
		plain(Fault, `COUNT calls are left this hour`, func(p *Player, s Step) { p.App.Installation(owner).SetRemaining(count(s.Args[0])) }),
		plain(Fault, `jobs run in the order of seed COUNT`, func(p *Player, s Step) {
			p.faults.random = seeded(count(s.Args[0]))
			p.Pick = p.faults.random.IntN
		}),
	}
}

func seeded(seed int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(seed), 0)) //nolint:gosec // A failure must be repeatable.
}

// fail injects a fault. With no status, the connection breaks.
func (p *Player) fail(s Step) {
	fault := sandbox.Fault{Times: count(s.Args[0]), Path: s.Args[2], Status: count(s.Args[3]), After: s.Args[4] != "", Skip: count(s.Args[6])}
	if s.Text[0] == 't' {
		fault.Times = max(fault.Times, 1)
	}
	if fault.Writes = s.Args[1] == "write"; !fault.Writes && s.Args[1] != "call" {
		fault.Method = s.Args[1]
	}
	if s.Args[5] != "" {
		fault.RetryAfter = max(duration(s.Args[5]), time.Second)
	}
	p.faults.heal = append(p.faults.heal, p.GitHub.Inject(fault))
}

// hang stalls the job that makes a call about a repository.
func (p *Player) hang(s Step) {
	path, skip := regexp.MustCompile(s.Args[1]), count(s.Args[3])
	stall := func(call sandbox.Call) {
		if strings.HasPrefix(call.Path, "/repos/") && path.MatchString(call.Path) && (s.Args[0] == "call" || call.IsWrite()) {
			if skip--; skip == -1 {
				p.Stall()
			}
		}
	}
	if s.Args[2] != "" {
		p.faults.hangs = append(p.faults.hangs, p.GitHub.Observe(func(e sandbox.Exchange) { stall(e.Call) }))
		return
	}
	p.faults.hangs = append(p.faults.hangs, p.GitHub.Intercept(func(call sandbox.Call) *sandbox.Failure {
		stall(call)
		return nil
	}))
}

func (p *Player) deliver(deliveries []*sandbox.Delivery) {
	f := &p.faults
	switch f.webhooks {
	case "reversed":
		slices.Reverse(deliveries)
	case "shuffled":
		if f.random == nil {
			f.random = seeded(0)
		}
		f.random.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })
	}
	for _, delivery := range deliveries {
		switch f.webhooks {
		case "lost":
		case "dropped":
			delivery.Drop()
		case "delayed":
			f.delayed = append(f.delayed, delivery)
		case "doubled":
			delivery.Send()
			fallthrough
		default:
			delivery.Send()
		}
		if f.left > 0 {
			if f.left--; f.left == 0 {
				f.webhooks = ""
			}
		}
	}
}
