package githubsim

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Fault makes chosen requests fail or wait.
type Fault struct {
	// Method and Path choose the requests, to the API or to git. Path is any
	// part of the path or of its [Call.Route]. Empty matches all.
	Method, Path string
	// Times is how many requests it strikes: one if zero, all if negative.
	Times int
	// Status is the answer. Zero lets the request through.
	Status int
	// Message is the answer's. The default is the name of its status.
	Message string
	// Done carries the request out before answering with Status.
	Done bool
	// RetryAfter is sent as that header, in whole seconds.
	RetryAfter time.Duration
	// Before runs first. It may block, and may act on the simulator.
	Before func()
}

// Chaos holds the chance, from 0 to 1, of each random mishap.
type Chaos struct {
	Seed uint64
	// ServerError answers 500, 502 or 503, RateLimit answers 429, and
	// DoneButFailed carries out a write and answers 502.
	ServerError, RateLimit, DoneButFailed float64
	// Drop lists a delivery as timed out without sending it. Lose leaves no trace of it.
	Drop, Lose float64
	// Repeat sends an event twice. Delay keeps it back until after later
	// events, or until [Sim.Release].
	Repeat, Delay float64
}

// A Call is one request to the API or to git.
type Call struct {
	Method, Path string
	// Route is the path's template in GitHub's OpenAPI description, or "git".
	Route  string
	Status int
	// Installation is the id of the installation whose token was used, or zero.
	Installation int64
}

// Inject adds a fault. The function it returns withdraws what is left of it.
func (s *Sim) Inject(f Fault) (withdraw func()) {
	defer s.act()()
	s.faults = append(s.faults, &f)
	return func() {
		defer s.act()()
		s.faults = filter(s.faults, func(other *Fault) bool { return other != &f })
	}
}

// SetChaos starts random mishaps. The zero Chaos ends them.
func (s *Sim) SetChaos(c Chaos) {
	defer s.act()()
	s.chaos, s.dice = c, rand.New(rand.NewPCG(c.Seed, 0))
}

// Calls returns the requests answered so far, oldest first.
func (s *Sim) Calls() []Call {
	defer s.look()()
	return slices.Clone(s.calls)
}

// ResetCalls forgets the requests answered so far.
func (s *Sim) ResetCalls() {
	defer s.act()()
	s.calls = nil
}

func (s *Sim) roll(chance float64) bool { return chance > 0 && s.dice.Float64() < chance }

// strike returns the fault that a request suffers, after running its Before.
// The caller holds no lock.
func (s *Sim) strike(r *http.Request, route string) Fault {
	s.mu.Lock()
	f := s.chooseFault(r, route)
	s.mu.Unlock()
	if f.Before != nil {
		f.Before()
	}
	return f
}

func (s *Sim) chooseFault(r *http.Request, route string) Fault {
	for i, f := range s.faults {
		if f.Method != "" && f.Method != r.Method || !strings.Contains(r.URL.Path, f.Path) && !strings.Contains(route, f.Path) {
			continue
		}
		if f.Times == 0 || f.Times == 1 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		f.Times--
		return *f
	}
	switch {
	case s.roll(s.chaos.ServerError):
		return Fault{Status: []int{500, 502, 503}[s.dice.IntN(3)]}
	case s.roll(s.chaos.RateLimit):
		return Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Second}
	case r.Method != http.MethodGet && s.roll(s.chaos.DoneButFailed):
		return Fault{Status: http.StatusBadGateway, Done: true}
	}
	return Fault{}
}

func (f Fault) reply(header http.Header) reply {
	if f.RetryAfter == 0 {
		return refusal(f.Status, cmp.Or(f.Message, http.StatusText(f.Status)))
	}
	header.Set("Retry-After", strconv.Itoa(int(f.RetryAfter.Seconds())))
	return secondaryLimit(f.Status)
}
