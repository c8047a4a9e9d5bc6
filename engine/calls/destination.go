package calls

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// destinations evaluates where a sink goes, as texts and unknowns.
func (e *evaluator) destinations(s sink) []flow.Value {
	switch {
	case s.Command:
		return e.commandLine(s)
	case s.Host != "":
		return e.vendor(s)
	case s.Each:
		return flow.Each(e.Eval(s.Frame, s.Call.Args[0]), e.OptionTexts)
	}
	found := e.addressArgument(s)
	switch {
	case s.Based:
		found = flow.Each(found, func(v flow.Value) []flow.Value { return e.FilledURI(s.Use, v) })
	case s.Named:
		return flow.Each(found, e.resource)
	case s.Keys != nil:
		return flow.Each(found, func(name flow.Value) []flow.Value { return e.keyed(s, name) })
	}
	return flow.WithPort(found, e.OperandTexts(s.Use, slices.Concat(s.Port, []string{"port"})...))
}

// addressArgument evaluates the first of the row's arguments that gives a host,
// then the keywords that commonly hold one.
func (e *evaluator) addressArgument(s sink) []flow.Value {
	var doubt []flow.Value
	isAnnotation := s.Call.Form == summary.Annotation
	for _, where := range s.At {
		found := e.OperandTexts(s.Use, where)
		if isAnnotation {
			found = flow.Each(found, e.expanded)
		}
		if catalog.KeyOf(where) == catalog.HostKey {
			found = flow.AsHosts(found)
		}
		// Beside an address that is set elsewhere, an annotation's name is a label, unless it is a node's.
		isSetElsewhere, namesNoNode := len(doubt) > 0 && doubt[0].Text != "", len(found) == 1 && e.Named(found[0].Text) == ""
		isLabel := isAnnotation && isSetElsewhere && namesNoNode
		if !isLabel && slices.ContainsFunc(found, func(v flow.Value) bool { return e.namesHost(s, v) }) {
			return found
		}
		if len(doubt) == 0 || !mayNameAddress(doubt) && mayNameAddress(found) {
			doubt = found
		}
	}
	if s.Based || s.Page {
		doubt = append(doubt, e.baseOption(s)...)
	}
	if keyed := e.Options(s.keywords()); len(keyed) > 0 && (len(doubt) == 0 || flow.AnyHost(keyed)) && s.Keys == nil {
		return keyed
	}
	// In request(**options), the one argument holds the others.
	if len(doubt) == 0 && s.At[0] == "1" && len(s.Call.Args) == 1 && s.File.Family == catalog.Python {
		return e.OperandTexts(s.Use, "0")
	}
	return doubt
}

func mayNameAddress(values []flow.Value) bool {
	return len(values) > 0 && guess.MayNameAddress(values[0].Name())
}

// baseOption is a base address that a request names in its own options. Any
// other address there is part of the payload.
func (e *evaluator) baseOption(s sink) (found []flow.Value) {
	for _, arg := range s.Call.Args {
		for _, option := range arg.Parts {
			if arg.Kind == summary.Record && catalog.IsBaseURLKey(option.Key) {
				found = append(found, e.TextsOf(s.Frame, option)...)
			}
		}
	}
	return found
}

func (s sink) keywords() flow.Value {
	return flow.RecordOf(s.Frame, flow.Without(s.Call.Args, func(arg summary.Value) bool { return arg.Key == "" }))
}

// vendor is the host that a library knows, unless its options name another.
func (e *evaluator) vendor(s sink) []flow.Value {
	overrides := e.Options(s.keywords())
	for _, arg := range s.Call.Args {
		made := flow.MadeBy(s.File, arg)
		isOptions := made.Kind == summary.Record || made.Kind == summary.Result && s.File.Calls[made.Ref].Form == summary.Construct
		if arg.Key == "" && isOptions {
			overrides = slices.Concat(overrides, e.TextsOf(s.Frame, arg))
		}
	}
	isRemote := func(v flow.Value) bool { return strings.Contains(v.Text, "://") && v.HasHost() && !v.IsLocal() }
	if overrides = flow.Without(overrides, func(v flow.Value) bool { return !isRemote(v) }); len(overrides) > 0 {
		return overrides
	}
	host := strings.ReplaceAll(s.Host, "$1", s.Star)
	domain, takesArgument := strings.CutPrefix(host, "$0")
	if !takesArgument {
		return flow.AsHosts(flow.Literal(host))
	}
	return e.Concat(flow.Fixed(flow.Literal(flow.HostMark)...), flow.Fixed(e.OperandTexts(s.Use, s.At...)...), flow.Fixed(flow.Literal(domain)...))
}

// resource is the address of a named connection. Where nothing defines it, its
// name is taken for its host.
func (e *evaluator) resource(name flow.Value) []flow.Value {
	if name.Form != flow.Text {
		return []flow.Value{name}
	}
	if found := e.deployment.Resource(e.Reader, e.Node, name.Text); len(found) > 0 {
		return flow.DeployedValues(name.Text, deployedValues(found))
	}
	if callee, _ := e.deployment.Callee(e.Reader, e.Node, strings.ToLower(name.Text), 0); callee == nil && e.Named(name.Text) == "" {
		return []flow.Value{{Form: flow.Unset, Names: []string{name.Text}}}
	}
	return []flow.Value{name}
}

// keyed is the address that a framework keeps under a key made from a client's name.
func (e *evaluator) keyed(s sink, name flow.Value) []flow.Value {
	for _, key := range s.Keys {
		if key == "$1" {
			return flow.AsHosts([]flow.Value{name})
		}
		if section, ok := strings.CutSuffix(key, ".$1"); ok {
			return e.LookUp(flow.Property(section + "." + name.Text))
		}
		if found := e.Deployed(catalog.Property, strings.ReplaceAll(key, "$1", name.Text)); found != nil {
			return found
		}
	}
	return []flow.Value{{Form: flow.Unset, Names: []string{name.Text}}}
}

func (e *evaluator) expanded(v flow.Value) []flow.Value {
	if v.Form != flow.Text {
		return []flow.Value{v}
	}
	return e.Expand(v.Text)
}
