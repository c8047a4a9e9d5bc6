package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// destinations evaluates where a client call goes, as texts and unknowns.
func (e *evaluator) destinations(c *clientCall) []value {
	switch {
	case c.Command:
		return e.commandLine(c)
	case c.Host != "":
		return e.vendor(c)
	case c.Each:
		return each(e.eval(c.at, c.call.Args[0]), e.optionTexts)
	}
	found := e.addressArgument(c)
	switch {
	case c.Based:
		found = each(found, func(v value) []value { return e.filledURI(c, v) })
	case c.Named:
		return each(found, e.resource)
	case c.Keys != nil:
		return each(found, func(name value) []value { return e.keyed(c, name) })
	}
	return withPort(found, e.operandTexts(c.use, slices.Concat(c.Port, []string{"port"})))
}

// addressArgument evaluates the first of the row's arguments that gives a host,
// then the keywords that commonly hold one.
func (e *evaluator) addressArgument(c *clientCall) []value {
	var doubt []value
	for _, where := range c.At {
		found := e.operandTexts(c.use, []string{where})
		if c.call.Form == summary.Annotation {
			found = each(found, e.expanded)
		}
		if catalog.KeyOf(where) == catalog.HostKey {
			found = asHosts(found)
		}
		// Beside an address that is set elsewhere, an annotation's name is a label, unless it is a node's.
		isLabel := c.call.Form == summary.Annotation && len(doubt) > 0 && len(found) == 1 && e.project.Named(found[0].text) == "" && doubt[0].text != ""
		if !isLabel && slices.ContainsFunc(found, func(v value) bool { return e.namesHost(c, v) }) {
			return found
		}
		if len(doubt) == 0 || !catalog.MayNameAddress(doubt[0].name()) && len(found) > 0 && catalog.MayNameAddress(found[0].name()) {
			doubt = found
		}
	}
	if c.Based || c.Page {
		doubt = append(doubt, e.baseOption(c)...)
	}
	if keyed := e.options(keywords(c)); len(keyed) > 0 && (len(doubt) == 0 || anyHost(keyed)) && c.Keys == nil {
		return keyed
	}
	return doubt
}

// baseOption is a base address that a request names in its own options. Any
// other address there is part of the payload.
func (e *evaluator) baseOption(c *clientCall) []value {
	var found []value
	for _, arg := range c.call.Args {
		for _, option := range arg.Parts {
			if arg.Kind == summary.Record && catalog.NamesBaseURL(option.Key) {
				found = append(found, e.textsOf(c.at, option)...)
			}
		}
	}
	return found
}

func keywords(c *clientCall) value {
	return value{form: record, at: c.at, parts: without(c.call.Args, func(arg summary.Value) bool { return arg.Key == "" })}
}

// vendor is the host that a library knows, unless its options name another.
func (e *evaluator) vendor(c *clientCall) []value {
	overrides := e.options(keywords(c))
	for _, arg := range c.call.Args {
		if arg.Key == "" && (arg.Kind == summary.Record || arg.Kind == summary.Result && c.at.unit.seemsAddress(arg, c.at.scope) && c.at.unit.Calls[arg.Ref].Form == summary.Construct) {
			overrides = append(overrides, e.textsOf(c.at, arg)...)
		}
	}
	if overrides = slices.DeleteFunc(overrides, func(v value) bool { return !strings.Contains(v.text, "://") || !v.hasHost() || local(v) }); len(overrides) > 0 {
		return overrides
	}
	host := strings.ReplaceAll(c.Host, "$1", c.Star)
	if !strings.Contains(host, "$0") {
		return asHosts(literal(host))
	}
	return e.concat([]piece{fixed(literal(hostMark)), func() []value { return e.operandTexts(c.use, c.At) }, fixed(literal(strings.TrimPrefix(host, "$0")))})
}

// resource is the address of a named connection. Where nothing defines it, its
// name is taken for its host.
func (e *evaluator) resource(name value) []value {
	if name.form != text {
		return []value{name}
	}
	if found := settingValues(name.text, e.settings.Resource(e.component, name.text)); len(found) > 0 {
		return found
	}
	if callee, _ := e.settings.Callee(e.component, strings.ToLower(name.text), 0); callee == nil && e.project.Named(name.text) == "" {
		return []value{{form: unset, names: []string{name.text}}}
	}
	return []value{name}
}

// keyed is the address that a framework keeps under a key made from a client's name.
func (e *evaluator) keyed(c *clientCall, name value) []value {
	for _, key := range c.Keys {
		if key == "$1" {
			return asHosts([]value{name})
		}
		if section, ok := strings.CutSuffix(key, ".$1"); ok {
			return e.lookUp(settingOf(catalog.Property, section+"."+name.text))
		}
		if found := e.deployed(catalog.Property, strings.ReplaceAll(key, "$1", name.text)); found != nil {
			return found
		}
	}
	return []value{{form: unset, names: []string{name.text}}}
}

func (e *evaluator) expanded(v value) []value {
	if v.form != text {
		return []value{v}
	}
	return e.expand(v.text)
}
