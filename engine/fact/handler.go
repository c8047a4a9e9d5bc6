package fact

import (
	"slices"
	"strings"
)

// A Handler is code that an auth guard can protect: a function, a route, or
// something wider that guards others.
type Handler struct {
	Site
	Kind HandlerKind `json:"kind"`
	// Name is for people, such as "Orders.cancel" or "GET /orders".
	Name string `json:"name"`
	// Keys recognise it on the other side of a change, the surest first.
	Keys []string `json:"keys"`
	// Route is the path that it serves or matches, if that is known.
	Route string `json:"route,omitempty"`
	// Links are folded names that tie it to handlers in other files: its
	// class and bases, or the function or module that it routes to.
	Links []string `json:"links,omitempty"`
	// Uses are the folded names of its other annotations, middleware and bases,
	// any of which may be defined to apply a guard.
	Uses []string `json:"uses,omitempty"`
	// Calls are the folded names that a function calls. A check may have moved into any.
	Calls []string `json:"calls,omitempty"`
	// Serves marks code that its own file shows to take requests.
	Serves bool `json:"serves,omitempty"`
	// Conduct is set for a function that is itself a guard.
	Conduct Conduct `json:"conduct,omitempty"`
	// Guards are all that its file applies to it, its class's and router's too.
	Guards []Guard `json:"guards,omitempty"`
	// Opener is what waives every guard, such as [AllowAnonymous].
	Opener *Guard `json:"opener,omitempty"`
}

// Declares is the folded name of a function or a class, and "" for any other handler.
func (h *Handler) Declares() string {
	if len(h.Links) > 0 && (h.Kind == ClassHandler || h.IsFunction()) {
		return h.Links[0]
	}
	return ""
}

// IsFunction tells a function from a route that leads to one.
func (h *Handler) IsFunction() bool { return strings.HasPrefix(h.Keys[0], "function ") }

// IsRouted reports whether an annotation gives a function its route.
func (h *Handler) IsRouted() bool {
	return slices.ContainsFunc(h.Keys, func(key string) bool { return strings.HasPrefix(key, "route ") })
}

// IsMount reports whether it is the place where a router is hung under a path.
func (h *Handler) IsMount() bool { return h.Kind == RouterHandler && h.Serves }

// CarrierDepth is how many parents, annotations or wrappers a guard is followed through.
const CarrierDepth = 4

// A Conduct is what a guard's own code does.
type Conduct string

// Any code that is not plainly one of the others Checks.
const (
	Checks     Conduct = "checks"
	Switchable Conduct = "switchable" // it reads a setting such as SKIP_AUTH
	Empty      Conduct = "empty"      // it only passes the request on
)

// A HandlerKind says how far a handler's guards reach.
type HandlerKind string

// The kinds of handler.
const (
	ActionHandler  HandlerKind = "action"  // one function or route
	ClassHandler   HandlerKind = "class"   // its methods and subclasses
	RouterHandler  HandlerKind = "router"  // a router, a mount or a setting for the whole program
	SwitchHandler  HandlerKind = "switch"  // a line that can turn off the guards of a whole program
	MatcherHandler HandlerKind = "matcher" // a line of a filter chain; the first that matches decides
)

// A Guard is one check of who is asking.
type Guard struct {
	Site
	Name string `json:"name"`
	// Shape digests its arguments, and is empty if it has none.
	Shape string `json:"shape,omitempty"`
	// Guessed marks a call that is only named like a check. It can stand in
	// for a guard that went, but its own loss refuses nothing.
	Guessed bool `json:"guessed,omitempty"`
	// Inline marks a guessed one that can turn the caller away, as a 403 does.
	// Where a handler simply drops it, a person is asked.
	Inline bool `json:"inline,omitempty"`
	// Conditional marks one that applies only when some condition holds.
	Conditional bool `json:"conditional,omitempty"`
	// Demand is zero where neither its name nor its arguments tell.
	Demand Demand `json:"demand,omitempty"`
}

// A Demand is how much a guard asks of a caller.
type Demand uint8

// The demands, from the least.
const (
	SignInToWrite Demand = iota + 1
	SignIn
	CommonRole // the role that every user has
	Privilege  // any other role, a permission or a scope
)

// UsuallyPublic is the link of a matcher whose paths programs serve to anyone.
const UsuallyPublic = "usually-public"
