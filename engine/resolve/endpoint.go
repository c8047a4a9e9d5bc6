package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
)

// findings evaluates a client call in full.
func (e *evaluator) findings(c *clientCall) []finding {
	if e.begin(); c.at.unit.minified() {
		e.left = allowance / 10
	}
	if !c.connects() {
		return e.stub(c)
	}
	var found []finding
	for _, v := range e.destinations(c) {
		found = append(found, e.findingsFor(c, v)...)
	}
	return found
}

// addresses reads a text as a client would.
func (e *evaluator) addresses(c *clientCall, v value) []address.Address {
	found := address.Parse(v.text)
	emptyBase := v.gap == unset && v.configured && !c.Page && (v.text == "" || len(found) > 0 && found[0].Host == "")
	if v.form != text || emptyBase {
		return []address.Address{{Host: hole}}
	}
	wordIsPath := c.Client == fact.HTTP && !c.Bare && !c.Command || c.Explicit
	for i, a := range found {
		setAsHost := v.configured && (!c.Based && !c.Page || e.project.Named(a.Host) != "")
		if wordIsPath && !plain(c, v, a) && !strings.HasPrefix(a.Host, hole) && !setAsHost {
			found[i] = address.Address{Path: "/" + v.text}
		}
	}
	return found
}

// plain reports a text that could be nothing but an address.
func plain(c *clientCall, v value, a address.Address) bool {
	return a.Explicit() || isMarked(v) || c.Client != fact.HTTP && strings.Contains(v.text, "=")
}

func (e *evaluator) namesHost(c *clientCall, v value) bool {
	return slices.ContainsFunc(e.addresses(c, v), address.Address.Known) || c.Unlisted && e.project.Named(v.text) != ""
}

// findingsFor turns one value of a call's address into findings.
func (e *evaluator) findingsFor(c *clientCall, v value) []finding {
	if c.Unlisted && c.Client == "" && v.form == text && e.project.Named(v.text) != "" {
		// A node's bare name, given to a library that we do not know, may be a host or only a label.
		certain := v.configured || catalog.NamesAddress(v.name()) || catalog.NamesDialer(c.name)
		if !certain && (c.doubtful || catalog.NamesLabelTaker(c.name)) {
			return nil
		}
		v.text, v.guessed = hostMark+v.text, v.guessed || !certain
	}
	var found []finding
	for _, a := range e.addresses(c, v) {
		// In orders.NAMESPACE.svc, the first label is enough.
		if label, rest, _ := strings.Cut(a.Host, "."); strings.HasPrefix(rest, hole) && e.project.Named(label) != "" {
			a.Host = label
		}
		found = append(found, e.findingsAt(c, v, a)...)
	}
	return found
}

// anyInterface is where a server listens.
const anyInterface = "0.0.0.0"

func (e *evaluator) findingsAt(c *clientCall, v value, a address.Address) []finding {
	ownHost := a.Host == "" || a.Local() && a.Port == 0
	switch {
	case ownHost && c.Page:
		return e.routed(c, v, a.Path)
	case a.Host == "", ownHost && c.Unlisted, a.Host == anyInterface && c.Explicit:
		return nil
	case c.Explicit && a.Scheme != "" && a.Client() == "" && e.project.Named(a.Host) == "":
		return nil // an application's own scheme, as in a deep link
	case a.Known() && (!c.Explicit && !c.Each || plain(c, v, a) || v.configured && e.project.Named(a.Host) != ""):
		return []finding{e.reaching(c, v, a)}
	case !a.Known() && e.doubts(c, v, a):
		return []finding{e.unresolved(c, v, a)}
	}
	return nil
}

// reaching is the endpoint at a known host.
func (e *evaluator) reaching(c *clientCall, v value, a address.Address) finding {
	f := e.located(c, v.trail)
	f.Endpoint = e.at(f.Endpoint, a, v.settingName())
	if f.Scheme == "" {
		f.Scheme = c.Scheme
	}
	if v.guessed || c.doubtful {
		f.Grade = fact.Guessed
	}
	// A default of localhost is for a developer's machine. The setting's name says more.
	if a.Local() && f.Callee == nil {
		if host := e.hostNamedBy(v.names); host != "" && len(v.steps) > 0 {
			f.Host, f.Port, f.Scheme, f.Grade = host, 0, "", fact.Guessed
		}
	}
	f.weak = a.Local()
	return f
}

// at points an endpoint at an address, which may be that of a named setting.
func (e *evaluator) at(endpoint fact.Endpoint, a address.Address, setting string) fact.Endpoint {
	endpoint.Grade, endpoint.Scheme, endpoint.Host, endpoint.Port = fact.Resolved, a.Scheme, a.Host, a.Port
	if endpoint.Client == "" {
		endpoint.Client = cmp.Or(a.Client(), fact.Socket)
	}
	if e.project.Named(a.Host) == "" {
		callee, steps := e.settings.Callee(e.component, a.Host, a.Port)
		endpoint.Callee, endpoint.Trace = callee, slices.Concat(endpoint.Trace, steps)
	}
	if a.Local() && endpoint.Callee == nil {
		return e.atLikelyStore(endpoint, a, setting)
	}
	return endpoint
}

// routed lists where the page's own host sends a path.
func (e *evaluator) routed(c *clientCall, v value, path string) []finding {
	var found []finding
	for _, route := range settingValues(path, e.settings.Routed(e.component, path)) {
		route.trail = v.then(route.trail)
		for _, a := range address.Parse(route.text) {
			if a.Known() {
				found = append(found, e.reaching(c, route, a))
			}
		}
	}
	return found
}

// located begins an endpoint at the call that supplies its address, or at the
// client call itself. A supplier in shared code counts only for a client there,
// and only until one in the component's own is met.
func (e *evaluator) located(c *clientCall, t trail) finding {
	f := finding{from: c, configured: t.configured, Endpoint: fact.Endpoint{Site: c.site(), Client: c.Client, Shape: c.name}}
	f.Trace = slices.Concat([]fact.Step{{Site: f.Site, Note: "calls " + c.name}}, t.steps)
	owned := e.owns(c.at.unit)
	for _, s := range t.supplies {
		if u, call := s.call.unit, s.call.unit.Calls[s.call.index]; e.owns(u) || !owned {
			f.Site, f.supplier, owned = u.site(call.Span, call.Scope), s.call, e.owns(u)
		}
	}
	return f
}

// configuredEndpoints turns what config alone connects to into endpoints.
func (e *evaluator) configuredEndpoints(connections []settings.Connection) []finding {
	var found []finding
	for _, c := range connections {
		endpoint := fact.Endpoint{Site: c.Site, Client: c.Client, Shape: c.Shape, Trace: c.Trace}
		endpoint.Caller.Names = []string{e.component}
		for _, a := range address.Parse(c.Address) {
			endpoint.Client = cmp.Or(c.Client, a.Client(), fact.HTTP)
			if a.Known() {
				found = append(found, finding{Endpoint: e.at(endpoint, a, ""), weak: a.Local()})
			} else if a.Host != "" {
				endpoint.Grade = fact.Unresolved
				found = append(found, finding{Endpoint: e.atLikelyStore(endpoint, a, ""), weak: true})
			}
		}
	}
	return found
}
