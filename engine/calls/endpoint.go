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
	lacksBase := v.Gap == flow.Unset && v.Configured && !s.Page && (v.Text == "" || len(found) > 0 && found[0].Host == "")
	if v.Form != flow.Text || lacksBase {
		return []address.Address{{Host: hole}}
	}
	wordIsPath := s.Client == fact.HTTP && !s.Bare && !s.Command || s.Explicit
	for i, a := range found {
		isSetAsHost := v.Configured && (!s.Unlisted || s.Client == "") && (e.Named(a.Host) != "" || !s.Based && !s.Page && strings.Contains(a.Host, "."))
		if wordIsPath && !isPlain(s, v, a) && !strings.HasPrefix(a.Host, hole) && !isSetAsHost {
			found[i] = address.Address{Path: "/" + v.Text}
		}
	}
	return found
}

// isPlain reports a text that could be nothing but an address.
func isPlain(s sink, v flow.Value, a address.Address) bool {
	return a.Explicit() || v.IsMarked() || s.Client != fact.HTTP && strings.Contains(v.Text, "=")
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
	if s.Unlisted && s.Client == "" && v.Form == flow.Text && e.Named(v.Text) != "" {
		// A node's bare name, given to a library that we do not know, may be a host or only a label.
		isCertain := v.Configured || guess.NamesDialer(s.Function())
		if !isCertain && !guess.NamesAddress(v.Name()) && (s.guessed || guess.NamesLabelTaker(s.Function())) {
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
	isHost := !s.Explicit && !s.Each || isPlain(s, v, a) || v.Configured && e.Named(a.Host) != ""
	switch {
	case isOwnHost && s.Page:
		return e.routed(s, v, a.Path)
	case a.Host == "", isOwnHost && s.Unlisted, a.Host == anyInterface && s.Explicit:
	case s.Explicit && a.Client() == "" && a.Scheme != "" && e.Named(a.Host) == "": // an application's own scheme, as in a deep link
	case s.Unlisted && s.Client == fact.HTTP && a.Known() && a.Client() != fact.HTTP: // a key such as order:5
	case s.kind != listed && v.Guessed && a.Known() && e.Named(a.Host) == "": // a guess upon a guess
	case v.Guessed && !v.Configured && a.Known() && a.Scheme == "" && !strings.Contains(a.Host, ".") && e.Named(a.Host) == "": // any word
	case a.Known() && isHost:
		return []finding{e.reaching(s, v, a)}
	case !a.Known() && e.doubts(s, v, a):
		return e.unresolved(s, v, a)
	}
	return nil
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
