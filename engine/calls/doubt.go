package calls

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// doubts reports whether an unknown destination deserves a person's time. It
// does not where the value is as likely a path, a file or a key.
func (e *evaluator) doubts(s sink, v flow.Value, a address.Address) bool {
	gap, name := v.Lacking(), v.Name()
	isNull, isField := v.Form == flow.Unset && !v.Configured, len(v.Names) > 1 && !v.Configured
	switch {
	case s.File.Family == catalog.Script || s.File.Language == "HTML" || s.File.IsMinified():
		return false
	case isNull && !guess.NamesAddress(name) && !e.Exhausted():
		return false
	case s.Page && isField && guess.NamesResent(name):
		return false
	case s.kind == unbound && guess.NamesStore(receiverName(s.File, s.Call)):
		return false
	case gap == flow.Unsupplied && s.Client == fact.Socket && s.File.IsFunction(s.File.Scopes[s.Call.Scope].Parent):
		return false // a client's dial hook, which is given the address of that client's request
	case a.Scheme != "":
		return s.kind != wrapper
	case s.Unlisted:
		return s.kind != wrapper && v.Configured && guess.NamesAddress(name)
	case s.Explicit && !s.Based:
		return guess.NamesAddress(name)
	case s.Based:
		return e.doubtsPath(s, v)
	}
	return true
}

// doubtsPath is doubts for a client that may have a base address, to which an unknown text may be only a path.
func (e *evaluator) doubtsPath(s sink, v flow.Value) bool {
	gap, name := v.Lacking(), v.Name()
	isUnsetKey := gap == flow.Unset && v.Configured
	isPathParameter := func() bool { return gap == flow.Unsupplied && e.hasBase(s) }
	switch {
	case s.Explicit && guess.NamesURL(name):
		return !isPathParameter()
	case s.Explicit:
		return isUnsetKey && guess.MayNameAddress(name) && !e.hasBase(s)
	case guess.MayNameAddress(name):
		return (v.Configured || !guess.NamesPath(name)) && !isPathParameter()
	case guess.NamesPath(name), guess.NamesSettings(name):
		return false
	}
	isField, isParameter := gap == flow.Unknown && len(v.Names) > 1, gap == flow.Unsupplied && name != ""
	return (isField || isParameter || isUnsetKey) && !e.hasBase(s)
}

// hasBase reports whether a call's receiver is a client that was given an address.
func (e *evaluator) hasBase(s sink) bool {
	receiver := e.Operand(s.Use, flow.Receiver)
	return receiver != nil && slices.ContainsFunc(receiver(), func(v flow.Value) bool {
		isItself := v.Client != nil && v.Client.File == s.File && v.Client.Call.Span == s.Call.Span
		return v.Client != nil && !isItself && len(e.destinations(sink{Use: v.Client})) > 0
	})
}

// maxSuppliers is how far from a sink an unknown address is still blamed on the
// call that supplies it. Further out, the sink says more.
const maxSuppliers = 3

// unresolved is the endpoint of an address that is not known, or the node that a name
// suggests. Where the address may be run-time data, a guess only stands beside the doubt.
func (e *evaluator) unresolved(s sink, v flow.Value, a address.Address) []finding {
	t, hasOrigin := v.Trail, len(v.Names) > 1 || v.Configured
	if !hasOrigin || !guess.MayNameAddress(v.Name()) || len(t.Supplies) > maxSuppliers {
		t.Supplies = nil
	}
	doubt := e.located(s, t)
	doubt.Grade, doubt.Scheme, doubt.Client = fact.Unresolved, a.Scheme, cmp.Or(doubt.Client, a.Client(), fact.Socket)
	isData := v.Lacking() == flow.Unknown && !e.Configurable(v)
	doubt.Weak, doubt.Library = !isData, s.library()
	guessed, replaces := e.guessAt(doubt, v, a)
	// It is known by where its address comes from: a field or a key. Neither its
	// library nor a variable's name is part of that.
	if doubt.Shape = string(doubt.Client); hasOrigin {
		doubt.Shape, guessed.Shape = doubt.Shape+" "+strings.ToLower(v.Name()), guessed.Shape+" "+strings.ToLower(v.Name())
	}
	switch {
	case guessed.Host == "":
		return []finding{doubt}
	case replaces:
		return []finding{guessed}
	}
	return []finding{doubt, guessed}
}

// guessAt gives a doubt the host that some name suggests, if any does, and reports whether that settles it.
func (e *evaluator) guessAt(f finding, v flow.Value, a address.Address) (_ finding, settles bool) {
	isData := !f.Weak
	if host := e.hostNamedBy(v.Names); host != "" && (!isData || len(v.Names) == 1) {
		f.Grade, f.Host, f.Port = fact.Guessed, host, a.Port
		return f, true
	}
	if !isData || !guess.SpeaksSQL(f.Library) { // many a program runs SQL on databases that its users name
		f.Endpoint = e.atLikelyStore(f.Endpoint, a, f.Library, settingName(v))
	}
	if f.Host != "" {
		return f, !isData
	}
	if f.Grade, f.Host = fact.Guessed, e.deployment.Example(e.Reader, e.Node, settingName(v)); f.Host != "" {
		return f, true
	}
	if !isStore(f.Client) {
		f.Host = e.hostOfClientIn(f.Trace)
	}
	return f, !isData
}

// hostNamedBy is the node that the name of a setting suggests, if it is another.
func (e *evaluator) hostNamedBy(names []string) string {
	var keys []string
	for from := range names {
		keys = append(keys, strings.Join(names[from:], "."))
	}
	// A variable often starts with its product's name.
	if _, rest, _ := strings.Cut(spell.Last(names), "_"); catalog.IsVariable(rest) {
		keys = append(keys, rest)
	}
	for _, key := range keys {
		for _, host := range guess.HostsNamedBy(key) {
			if node := e.Named(host); node != "" && node != e.Node {
				return host
			}
		}
	}
	return ""
}

// hostOfClientIn is the node that a type or a file on a trace is named as a client of.
// An adapter for a program with no code here often has just that program's name.
func (e *evaluator) hostOfClientIn(trace []fact.Step) string {
	for _, step := range trace {
		holder, _, _ := strings.Cut(step.Symbol, ".")
		for _, name := range [...]string{holder, spell.Stem(step.Path), path.Base(path.Dir(step.Path)) + "_" + spell.Stem(step.Path)} {
			if host := e.hostNamedBy([]string{guess.CalledBy(name)}); host != "" {
				return host
			}
		}
	}
	if host := e.hostNamedBy([]string{spell.Stem(trace[0].Path)}); host != "" && len(e.Policy.Roots(e.Named(host))) == 0 {
		return host
	}
	return ""
}

func isStore(c fact.Client) bool { return c == fact.Database || c == fact.Cache || c == fact.Broker }

// atLikelyStore guesses which node a store is whose address is a developer's
// machine, or is set outside the repository, unless the setting's name says otherwise.
func (e *evaluator) atLikelyStore(endpoint fact.Endpoint, a address.Address, library, setting string) fact.Endpoint {
	node := guess.LikelyStore(e.deployment.Stores(e.Reader), e.Node, endpoint.Client, a.Port, a.Scheme+" "+endpoint.Shape+" "+library)
	if node != "" && !guess.NamesOtherStore(setting, e.Node, node, e.deployment.Prefixes(e.Reader, e.Node)) {
		endpoint.Grade, endpoint.Scheme, endpoint.Host, endpoint.Port = fact.Guessed, "", strings.ToLower(node), 0
	}
	return endpoint
}

// settingName is the key that a value is read from, or "".
func settingName(v flow.Value) string {
	if v.Configured || catalog.IsVariable(v.Name()) {
		return v.Name()
	}
	return ""
}
