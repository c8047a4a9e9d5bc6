package calls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
)

const hole = address.Hole

// addresses reads a text as a client would.
func (e *evaluator) addresses(s sink, v flow.Value) []address.Address {
	found := address.Parse(v.Text)
	if v.Form != flow.Text || lacksBase(s, v, found) {
		return []address.Address{{Host: hole}}
	}
	takesBareHosts := s.Client != fact.HTTP || s.Bare || s.Command
	if takesBareHosts && !s.Explicit {
		return found
	}
	for i, a := range found {
		mayBeHost := isPlain(s, v, a) || strings.HasPrefix(a.Host, hole) || e.isSetAsHost(s, v, a)
		if !mayBeHost {
			found[i] = address.Address{Path: "/" + v.Text}
		}
	}
	return found
}

// lacksBase reports a path after a setting that nothing sets. In a page, that is the page's own host.
func lacksBase(s sink, v flow.Value, parsed []address.Address) bool {
	isOnlyPath := v.Text == "" || len(parsed) > 0 && parsed[0].Host == ""
	isUnset := v.Gap == flow.Unset && v.Configured
	return isOnlyPath && isUnset && !s.Page
}

// isSetAsHost reports a setting whose bare value is a node's name, or a domain where no path would do.
func (e *evaluator) isSetAsHost(s sink, v flow.Value, a address.Address) bool {
	if isUnknownRequest := s.Unlisted && s.Client != ""; isUnknownRequest || !v.Configured {
		return false
	}
	takesPaths := s.Based || s.Page
	return e.Named(a.Host) != "" || !takesPaths && strings.Contains(a.Host, ".")
}

// isPlain reports a text that could be nothing but an address.
func isPlain(s sink, v flow.Value, a address.Address) bool {
	isConnectionString := s.Client != fact.HTTP && strings.Contains(v.Text, "=")
	return a.Explicit() || v.IsMarked() || isConnectionString
}

func (e *evaluator) namesHost(s sink, v flow.Value) bool {
	return slices.ContainsFunc(e.addresses(s, v), address.Address.Known) || s.Unlisted && e.Named(v.Text) != ""
}

// findingsFor turns one value of a sink's address into findings.
func (e *evaluator) findingsFor(s sink, v flow.Value) (found []finding) {
	// Of a long table, such as all of a program's settings, only a URL can be told to be an address.
	if v.InLongTable && !address.Shows(v.Text) {
		v = flow.Value{Form: flow.Unsupplied, Names: []string{"address"}}
	} else if v.InLongTable {
		v.Guessed = true
	}
	if isBareName := v.Form == flow.Text && e.Named(v.Text) != ""; isBareName && s.Unlisted && s.Client == "" {
		// A node's bare name, given to a library that we do not know, may be a host or only a label.
		isCertain := v.Configured || guess.NamesDialer(s.Function())
		takesLabels := s.guessed || guess.NamesLabelTaker(s.Function())
		if takesLabels && !isCertain && !guess.NamesAddress(v.Name()) {
			return nil
		}
		v.Text, v.Guessed = flow.HostMark+v.Text, v.Guessed || !isCertain
	}
	for _, a := range e.addresses(s, v) {
		// In orders.NAMESPACE.svc, the first label is enough.
		if label, rest, _ := strings.Cut(a.Host, "."); strings.HasPrefix(rest, hole) && e.Named(label) != "" {
			a.Host = label
		}
		if e.isKeyName(v, a) {
			a = address.Address{Host: hole}
		}
		found = append(found, e.findingsAt(s, v, a)...)
	}
	return found
}

// isKeyName reports a word such as ldap_url, which is the key of a setting that a
// getter was taken to hand back, and no host.
func (e *evaluator) isKeyName(v flow.Value, a address.Address) bool {
	isWord := a.Known() && !strings.Contains(a.Host, ".") && e.Named(a.Host) == ""
	return isWord && !v.Configured && len(spell.Words(a.Host)) > 1 && guess.NamesAddress(a.Host)
}

// anyInterface is where a server listens.
const anyInterface = "0.0.0.0"

func (e *evaluator) findingsAt(s sink, v flow.Value, a address.Address) []finding {
	isOwnHost := a.Host == "" || a.Local() && a.Port == 0
	needsProof, isSetToNode := s.Explicit || s.Each, v.Configured && e.Named(a.Host) != ""
	isHost := !needsProof || isPlain(s, v, a) || isSetToNode
	switch {
	case isOwnHost && s.Page:
		return e.routed(s, v, a.Path)
	case a.Host == "", isOwnHost && s.Unlisted, a.Host == anyInterface && s.Explicit, e.isLookAlike(s, v, a):
	case a.Known() && isHost:
		return []finding{e.reaching(s, v, a)}
	case !a.Known() && e.doubts(s, v, a):
		return e.unresolved(s, v, a)
	}
	return nil
}

// isLookAlike reports a text that has the form of an address, and is something else.
func (e *evaluator) isLookAlike(s sink, v flow.Value, a address.Address) bool {
	isKey := s.Unlisted && s.Client == fact.HTTP && a.Client() != fact.HTTP // such as order:5
	if a.Known() && isKey {
		return true
	}
	if e.Named(a.Host) != "" {
		return false
	}
	if isDeepLink := a.Scheme != "" && a.Client() == ""; isDeepLink && s.Explicit {
		return true
	}
	isAnyWord := !v.Configured && a.Scheme == "" && !strings.Contains(a.Host, ".")
	return a.Known() && v.Guessed && (isAnyWord || s.kind != listed)
}

// reaching is the endpoint at a known host.
func (e *evaluator) reaching(s sink, v flow.Value, a address.Address) finding {
	f := e.located(s, v.Trail)
	f.Endpoint = e.at(f.Endpoint, a, s.library(), settingName(v))
	f.Scheme, f.Weak, f.Library = cmp.Or(f.Scheme, s.Scheme), a.Local(), s.library()
	if v.Guessed || s.guessed {
		f.Grade = fact.Guessed
	}
	// A default of localhost is for a developer's machine. The setting's name says more.
	if a.Local() && f.Callee == nil && len(f.Trace) > 1 {
		if host := e.hostNamedBy(v.Names); host != "" {
			f.Host, f.Port, f.Scheme, f.Grade = host, 0, "", fact.Guessed
		}
	}
	return f
}

// at points an endpoint at an address, which may be that of a named setting, given to a named library.
func (e *evaluator) at(endpoint fact.Endpoint, a address.Address, library, setting string) fact.Endpoint {
	endpoint.Grade, endpoint.Scheme, endpoint.Host, endpoint.Port = fact.Resolved, a.Scheme, a.Host, a.Port
	endpoint.Client = cmp.Or(endpoint.Client, a.Client(), fact.Socket)
	if e.Named(a.Host) == "" {
		callee, steps := e.deployment.Callee(e.Reader, e.Node, a.Host, a.Port)
		endpoint.Callee, endpoint.Trace = callee, slices.Concat(endpoint.Trace, steps)
	}
	// A vendor's own host is only the default of a library that a stand-in, such as MinIO, also serves.
	if isDefault := endpoint.Client == fact.SDK && e.Named(a.Host) == ""; isDefault && endpoint.Callee == nil {
		return e.atLikelyStore(endpoint, address.Address{}, a.Host, "")
	}
	if a.Local() && endpoint.Callee == nil {
		return e.atLikelyStore(endpoint, a, library, setting)
	}
	return endpoint
}

// routed lists where the page's own host sends a path.
func (e *evaluator) routed(s sink, v flow.Value, path string) (found []finding) {
	for _, route := range flow.DeployedValues(path, deployedValues(e.deployment.Routed(e.Reader, e.Node, path))) {
		route.Trail = v.Then(route.Trail)
		for _, a := range address.Parse(route.Text) {
			if a.Known() {
				found = append(found, e.reaching(s, route, a))
			}
		}
	}
	return found
}

// located begins an endpoint at the call that supplies its address, or at the
// sink itself. A supplier in other code than the node's counts only for a sink
// there, and only until one in the node's own is met.
func (e *evaluator) located(s sink, t flow.Trail) finding {
	f := finding{Start: s.Call.Start, Configured: t.Configured, Endpoint: fact.Endpoint{Site: s.Site(), Client: s.Client, Shape: s.Function()}}
	f.Trace = append([]fact.Step{{Site: f.Site, Note: "calls " + s.Function()}}, t.Steps()...)
	for _, supply := range t.Supplies {
		call := supply.Call.Call()
		if site := supply.Call.File.Site(call.Span, call.Scope); e.owns(site) || !e.owns(f.Site) {
			f.Site, f.Start = site, call.Start
		}
	}
	return f
}

func (e *evaluator) owns(site fact.Site) bool { return e.OwnerAt(site.Path, site.Symbol) == e.Node }
