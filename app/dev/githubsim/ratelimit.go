package githubsim

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"time"
)

// Limits are the rate limits of each installation. A zero count turns a limit
// off, as on a new Enterprise Server.
type Limits struct {
	// Requests is the primary limit, in each Window (an hour by default).
	Requests int
	Window   time.Duration
	// Writes is the secondary limit on requests that create content, in each
	// WriteWindow (a minute by default).
	Writes      int
	WriteWindow time.Duration
}

// SetLimits sets the rate limits, and starts their windows afresh.
func (s *Sim) SetLimits(l Limits) {
	defer s.act()()
	s.limits = l
	for _, in := range s.installations {
		in.requests, in.writes = window{}, window{}
	}
}

type window struct {
	used  int
	reset time.Time
}

func (w *window) spend(now time.Time, limit int, length time.Duration) bool {
	if !now.Before(w.reset) {
		// The reset header is in whole seconds, and must not come early.
		*w = window{reset: now.Add(length + time.Second - 1).Truncate(time.Second)}
	}
	if w.used >= limit {
		return false
	}
	w.used++
	return true
}

// charge spends the installation's quota on a request, or refuses it.
func (c *request) charge(in *Installation) (refused *reply) {
	limits, now := c.sim.limits, c.sim.now()
	if limits.Requests > 0 {
		allowed := in.requests.spend(now, limits.Requests, cmp.Or(limits.Window, time.Hour))
		c.header.Set("X-RateLimit-Limit", fmt.Sprint(limits.Requests))
		c.header.Set("X-RateLimit-Used", fmt.Sprint(in.requests.used))
		c.header.Set("X-RateLimit-Remaining", fmt.Sprint(limits.Requests-in.requests.used))
		c.header.Set("X-RateLimit-Reset", fmt.Sprint(in.requests.reset.Unix()))
		c.header.Set("X-RateLimit-Resource", "core")
		if !allowed {
			return new(refusal(http.StatusForbidden, fmt.Sprintf("API rate limit exceeded for installation ID %d.", in.ID)))
		}
	}
	if limits.Writes > 0 && c.Method == http.MethodPost && !in.writes.spend(now, limits.Writes, cmp.Or(limits.WriteWindow, time.Minute)) {
		c.header.Set("Retry-After", fmt.Sprint(math.Ceil(in.writes.reset.Sub(now).Seconds())))
		return new(secondaryLimit(http.StatusForbidden))
	}
	return nil
}

func secondaryLimit(status int) reply {
	return reply{status, object{
		"message":           "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
		"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
	}}
}
