package sandbox

import (
	"cmp"
	"net/http"
	"time"
)

// Limits are the rate limits of each installation and each person. A zero turns
// that limit off.
type Limits struct {
	Hourly          int // the primary limit; 304s are free
	WritesPerMinute int
	WritesPerHour   int
	Status          int // of a refusal: 403, the default, or 429
}

// GitHubLimits are github.com's.
var GitHubLimits = Limits{Hourly: 5000, WritesPerMinute: 80, WritesPerHour: 500}

// SetLimits replaces the limits. Limits{} turns them all off.
func (g *GitHub) SetLimits(l Limits) {
	defer g.lock()()
	g.limits = l
}

// SetRemaining leaves the installation n calls until its hour ends.
func (in *Installation) SetRemaining(n int) {
	defer in.g.lock()()
	in.g.quota(in.credential(), "core").used = in.g.limits.Hourly - n
}

type quota struct {
	used   int
	reset  time.Time
	writes []time.Time // within the last hour
}

func (g *GitHub) quota(cred *credential, resource string) *quota {
	key := resource
	switch {
	case cred.installation != nil:
		key += itoa(cred.installation.ID)
	case cred.user != nil:
		key += itoa(cred.user.id)
	case cred.app != nil:
		key += itoa(cred.app.ID)
	}
	if g.quotas[key] == nil {
		g.quotas[key] = &quota{}
	}
	q := g.quotas[key]
	if now := g.now(); !now.Before(q.reset) {
		q.used, q.reset = 0, now.Add(time.Hour)
	}
	return q
}

const secondaryMessage = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."

func secondaryLimit(status int, message string) reply {
	r := refuse(status, message)
	r.body.(obj)["documentation_url"] = "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"
	return r
}

// throttle refuses a call that is over a limit, and counts a write that is not.
func (c *call) throttle(q *quota, write bool) (refusal reply, refused bool) {
	limits, now := c.g.limits, c.g.clock.Now()
	status := cmp.Or(limits.Status, http.StatusForbidden)
	if limits.Hourly > 0 && q.used >= limits.Hourly {
		return refuse(status, "API rate limit exceeded."), true
	}
	if !write {
		return reply{}, false
	}
	for len(q.writes) > 0 && now.Sub(q.writes[0]) >= time.Hour {
		q.writes = q.writes[1:]
	}
	if wait := max(q.wait(now, limits.WritesPerMinute, time.Minute), q.wait(now, limits.WritesPerHour, time.Hour)); wait > 0 {
		c.header.Set("Retry-After", seconds(wait))
		return secondaryLimit(status, secondaryMessage), true
	}
	q.writes = append(q.writes, now)
	return reply{}, false
}

// wait is how long it is until fewer than limit writes lie within span.
func (q *quota) wait(now time.Time, limit int, span time.Duration) time.Duration {
	if limit == 0 || len(q.writes) < limit {
		return 0
	}
	return q.writes[len(q.writes)-limit].Add(span).Sub(now)
}

func (q *quota) json(limit int) obj {
	return obj{"limit": limit, "used": q.used, "remaining": max(limit-q.used, 0), "reset": q.reset.Unix()}
}

func (c *call) describeQuota(q *quota, resource string) {
	if limit := c.g.limits.Hourly; limit > 0 {
		c.header.Set("X-RateLimit-Limit", itoa(limit))
		c.header.Set("X-RateLimit-Used", itoa(q.used))
		c.header.Set("X-RateLimit-Remaining", itoa(max(limit-q.used, 0)))
		c.header.Set("X-RateLimit-Reset", itoa(q.reset.Unix()))
		c.header.Set("X-RateLimit-Resource", resource)
	}
}

func (c *call) getRateLimit() reply {
	if c.g.limits.Hourly == 0 {
		return refuse(404, "Rate limiting is not enabled.")
	}
	resources := obj{}
	for _, name := range []string{"core", "graphql", "search"} {
		resources[name] = c.g.quota(c.auth, name).json(c.g.limits.Hourly)
	}
	return ok(obj{"resources": resources, "rate": resources["core"]})
}
