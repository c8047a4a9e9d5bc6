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

	// Inherited are the guards that other files apply to it: those of its base
	// classes, and of the mounts that its router hangs from.
	Inherited []Guard `json:"inherited,omitempty"`
	// Placed marks one whose Inherited are known to be all: it is in a class, or
	// its router is seen to be mounted.
	Placed bool `json:"placed,omitempty"`
	// HandsOver marks a mount that gives its router to a function. The routes beside it are not under it.
	HandsOver bool `json:"hands_over,omitempty"`
	// Suspects may be guards, by a word in their names. One counts only where all
	// of the handler's siblings have it.
	Suspects []Guard `json:"suspects,omitempty"`
	// Checks are the tests of access in its own code, whether or not it takes requests.
	Checks []Guard `json:"checks,omitempty"`
	// Inert are guards that are written on it and have no effect.
	Inert []InertGuard `json:"inert,omitempty"`
	// Groups name its sets of siblings, the closest first: its router or class,
	// and then its file or folder. A handler that is public by custom has none.
	Groups []string `json:"groups,omitempty"`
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

// Target is the method and the function of a route that names one, or "".
func (h *Handler) Target() string {
	key := h.Keys[len(h.Keys)-1]
	if _, rest, _ := strings.Cut(key, " "); h.Kind == ActionHandler && strings.HasPrefix(rest, "to ") {
		return key
	}
	return ""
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
	Refuses    Conduct = "refuses"    // it is not named like a guard, and turns callers away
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
	// Proven marks one that is known by its code, which can answer 401 or 403.
	Proven bool `json:"proven,omitempty"`
	// When are the cases in which it stops a caller here, as far as its conditions,
	// its roles and its open paths tell. With none, it always applies.
	When []Case `json:"when,omitempty"`
	// Roles are the roles or permissions that it names, if it asks for any.
	Roles []NamedRole `json:"roles,omitempty"`
	// Tests are the cases in which a proven guard's own code refuses.
	Tests []Case `json:"tests,omitempty"`
}

// A NamedRole is one role, permission or scope in a guard's arguments.
type NamedRole struct {
	// Digest is the same for ADMIN, Admin and ROLE_ADMIN.
	Digest string `json:"digest"`
	// Constant marks one that is given by a constant, whose text may be any.
	Constant bool `json:"constant,omitempty"`
	// Policy marks the name of a policy, which may stand for any roles.
	Policy bool `json:"policy,omitempty"`
	// Highest marks one that is named as an administrator's.
	Highest bool `json:"highest,omitempty"`
}

// A Case holds if all of its terms do. Each term is the digest of a test, with a
// ! before it if the test must fail. They are sorted, and joined by spaces.
type Case string

// Narrows reports whether a case has all the terms of another, and more.
func (c Case) Narrows(other Case) bool { return c != other && c.Implies(other) }

// Implies reports whether a case has all the terms of another.
func (c Case) Implies(other Case) bool {
	terms := c.Terms()
	return !slices.ContainsFunc(other.Terms(), func(term string) bool { return !slices.Contains(terms, term) })
}

// Terms are those of the case.
func (c Case) Terms() []string { return strings.Fields(string(c)) }

// An InertGuard is a guard that has no effect where it is written.
type InertGuard struct {
	Guard
	Why Inertia `json:"why"`
}

// An Inertia is why a guard has no effect.
type Inertia string

// The reasons.
const (
	AboveRoute Inertia = "above_route" // it decorates the function after the route has taken it
	Overridden Inertia = "overridden"  // its class is open to anyone
	Ignored    Inertia = "ignored"     // it reports by its result, which nothing reads
	AfterView  Inertia = "after_view"  // it is a mixin that comes after the view among a class's bases
	NotAwaited Inertia = "not_awaited" // it is asynchronous, and nothing waits for it
	GoesOn     Inertia = "goes_on"     // it writes its answer, and the code after it runs all the same
	NotScanned Inertia = "not_scanned" // it is a bean of a class that Spring does not take for configuration
)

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
