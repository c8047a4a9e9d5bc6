package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// doubts reports whether an unknown destination deserves a person's time. It
// does not where the value is as likely a path, a file or a key.
func (e *evaluator) doubts(c *clientCall, v value, a address.Address) bool {
	gap, name := v.lacking(), v.name()
	switch {
	case c.at.unit.table.Script() || c.at.unit.Language == "HTML" || c.at.unit.minified():
		return false
	case v.form == unset && !v.configured && !catalog.NamesAddress(name) && e.left > 0:
		return false
	case c.Page && !v.configured && len(v.names) > 1 && catalog.NamesResent(name):
		return false
	case a.Scheme != "":
		return !c.doubtful
	case c.Unlisted:
		return !c.doubtful && v.configured && catalog.NamesAddress(name)
	case c.Explicit && !c.Based:
		return catalog.NamesAddress(name)
	case c.Explicit:
		return catalog.NamesURL(name) && (gap != unsupplied || !e.hasBase(c)) ||
			gap == unset && v.configured && !catalog.NamesPath(name) && !e.hasBase(c)
	case c.Based && !catalog.MayNameAddress(name):
		data := gap == unknown && len(v.names) > 1 || gap == unsupplied && name != "" || gap == unset && v.configured
		return data && !catalog.NamesPath(name) && !catalog.NamesSettings(name) && !e.hasBase(c)
	case c.Based:
		return (v.configured || !catalog.NamesPath(name)) && (gap != unsupplied || !e.hasBase(c))
	}
	return true
}

// hasBase reports whether a call's receiver is a client that was given an address.
func (e *evaluator) hasBase(c *clientCall) bool {
	receiver := e.operand(c.use, []string{theReceiver})
	return receiver != nil && slices.ContainsFunc(receiver(), func(v value) bool {
		return v.client != nil && v.client.call.Span != c.call.Span && v.client.connects() && len(e.destinations(v.client)) > 0
	})
}

// maxSuppliers is how far from a client call an unknown address is still blamed
// on the call that supplies it. Further out, the client call says more.
const maxSuppliers = 3

// unresolved is the endpoint of an address that is not known, unless its name suggests a node.
func (e *evaluator) unresolved(c *clientCall, v value, a address.Address) finding {
	t := v.trail
	if named := catalog.MayNameAddress(v.name()) && (len(v.names) > 1 || v.configured); !named || len(t.supplies) > maxSuppliers {
		t.supplies = nil
	}
	f := e.located(c, t)
	f.Grade, f.Scheme, f.Client = fact.Unresolved, a.Scheme, cmp.Or(f.Client, a.Client(), fact.Socket)
	if len(v.names) > 1 || v.configured {
		// A field or a key is part of the meaning. A variable's name is not.
		f.Shape += " " + strings.ToLower(v.name())
	}
	data := v.lacking() == unknown && !configurable(v.names)
	f.weak = !data
	if host := e.hostNamedBy(v.names); host != "" && (!data || len(v.names) == 1) {
		f.Grade, f.Host, f.Port = fact.Guessed, host, a.Port
	} else if !data {
		f.Endpoint = e.atLikelyStore(f.Endpoint, a, v.settingName())
	}
	if f.Host == "" {
		if f.Host = e.settings.Example(e.component, v.settingName()); f.Host != "" {
			f.Grade = fact.Guessed
		}
	}
	return f
}

// hostNamedBy is the node that the name of a setting suggests, if it is another.
func (e *evaluator) hostNamedBy(names []string) string {
	for from := range names {
		for _, host := range catalog.HostsNamedBy(strings.Join(names[from:], ".")) {
			if node := e.project.Named(host); node != "" && node != e.component {
				return host
			}
		}
	}
	return ""
}

// atLikelyStore guesses which node a store is whose address is a developer's
// machine, or is set outside the repository, unless the setting's name says otherwise.
func (e *evaluator) atLikelyStore(endpoint fact.Endpoint, a address.Address, setting string) fact.Endpoint {
	node := catalog.LikelyStore(e.project.Components(), e.component, endpoint.Client, a.Port, a.Scheme+" "+endpoint.Shape)
	if node != "" && !catalog.NamesOtherStore(setting, e.component, node) {
		endpoint.Grade, endpoint.Scheme, endpoint.Host, endpoint.Port = fact.Guessed, "", strings.ToLower(node), 0
	}
	return endpoint
}

// settingName is the key that a value is read from, or "".
func (v value) settingName() string {
	if v.configured || catalog.NamesVariable(v.name()) {
		return v.name()
	}
	return ""
}

// minified reports a bundled library. Its every request is to an unknown address,
// and its short names would lead everywhere, so only its literals are followed.
func (u *unit) minified() bool {
	const bytesPerLine, leastSize = 400, 20_000
	file := u.Scopes[0]
	return file.End > leastSize && file.End > bytesPerLine*file.EndLine
}
