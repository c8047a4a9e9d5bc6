// Package mishap makes a simulated forge misbehave: its answers fail, and its
// webhooks come late, twice or never.
package mishap

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Fault makes chosen requests fail or wait.
type Fault struct {
	// Method and Path choose the requests, to the API or to git. Path is any
	// part of the path or of its route's template. Empty matches all.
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
	// events, or until [Plan.Release].
	Repeat, Delay float64
}

// A Plan decides the fate of each request, and of each event of type E. Its zero
// value lets all go well. It is safe for concurrent use.
type Plan[E any] struct {
	mu      sync.Mutex
	chaos   Chaos
	dice    *rand.Rand
	faults  []*Fault
	held    []E
	holding bool
	losing  bool
}

// Inject adds a fault. The function it returns withdraws what is left of it.
func (p *Plan[E]) Inject(f Fault) (withdraw func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, &f)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.faults = slices.DeleteFunc(p.faults, func(other *Fault) bool { return other == &f })
	}
}

// SetChaos starts random mishaps. The zero Chaos ends them.
func (p *Plan[E]) SetChaos(c Chaos) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chaos, p.dice = c, rand.New(rand.NewPCG(c.Seed, 0))
}

// Hold keeps all new events back until [Plan.Release].
func (p *Plan[E]) Hold() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holding = true
}

// Release ends [Plan.Hold] and returns the events kept back by it or by [Chaos],
// oldest first. The caller may send them in any order, or not at all.
func (p *Plan[E]) Release() []E {
	p.mu.Lock()
	defer p.mu.Unlock()
	held := p.held
	p.held, p.holding = nil, false
	return held
}

// Lose does something of which every event is lost without trace.
func (p *Plan[E]) Lose(do func()) {
	losing := func(on bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.losing = on
	}
	losing(true)
	defer losing(false)
	do()
}

// Dispatch is for the simulator. It returns what to send now that an event has
// been raised, and whether to list that event as timed out.
func (p *Plan[E]) Dispatch(event E) (send []E, timedOut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.losing || p.roll(p.chaos.Lose):
		return nil, false
	case p.roll(p.chaos.Drop):
		return nil, true
	case p.holding || p.roll(p.chaos.Delay):
		p.held = append(p.held, event)
		return nil, false
	}
	send = []E{event}
	if p.roll(p.chaos.Repeat) {
		send = append(send, event)
	}
	if len(p.held) > 0 && p.roll(p.chaos.Delay) {
		send, p.held = append(send, p.held[0]), p.held[1:]
	}
	return send, false
}

// Strike is for the simulator, which must hold no lock. It returns the fault
// that a request suffers, after running its Before.
func (p *Plan[E]) Strike(r *http.Request, route string) Fault {
	f := p.choose(r, route)
	if f.Before != nil {
		f.Before()
	}
	return f
}

func (p *Plan[E]) choose(r *http.Request, route string) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, f := range p.faults {
		methodMatches := f.Method == "" || f.Method == r.Method
		pathMatches := strings.Contains(r.URL.Path, f.Path) || strings.Contains(route, f.Path)
		if !methodMatches || !pathMatches {
			continue
		}
		if f.Times == 0 || f.Times == 1 {
			p.faults = slices.Delete(p.faults, i, i+1)
		}
		f.Times--
		return *f
	}
	switch {
	case p.roll(p.chaos.ServerError):
		return Fault{Status: []int{500, 502, 503}[p.dice.IntN(3)]}
	case p.roll(p.chaos.RateLimit):
		return Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Second}
	case r.Method != http.MethodGet && p.roll(p.chaos.DoneButFailed):
		return Fault{Status: http.StatusBadGateway, Done: true}
	}
	return Fault{}
}

func (p *Plan[E]) roll(chance float64) bool { return chance > 0 && p.dice.Float64() < chance }
