package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/resolve/address"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// hostMark begins a text that is known to start with a host, so that a single
// word is not taken for a relative URL.
const hostMark = "//"

// options finds the address in an object of options, by the keys that client
// libraries commonly use. It gives nothing where there is none.
func (e *evaluator) options(object value) []value {
	keys := map[catalog.OptionKey][]string{}
	for _, key := range e.keys(object) {
		if kind := catalog.KeyOf(key); !slices.Contains(keys[kind], key) {
			keys[kind] = append(keys[kind], key)
		}
	}
	read := func(kind catalog.OptionKey) []value {
		var found []value
		for _, key := range keys[kind] {
			found = append(found, each(e.member(object, key), e.members)...)
		}
		return found
	}
	found := read(catalog.AddressKey)
	if !anyHost(found) {
		found = append(found, withScheme(asHosts(read(catalog.HostKey)), read(catalog.SchemeKey))...)
	}
	if len(found) > 0 {
		return preferHosts(withPort(found, read(catalog.PortKey)))
	}
	if found = e.groups(object, keys[catalog.GroupKey]); len(found) > 0 {
		return found
	}
	return append(e.spelled(object), e.declared(object)...)
}

// declared is the value of a setting that a schema describes: {env: "X", default: "y"}.
func (e *evaluator) declared(object value) []value {
	var choices []piece
	if name, ok := argument(object.parts, "env"); ok && catalog.NamesVariable(name.Text) {
		choices = append(choices, fixed([]value{settingOf(catalog.Variable, name.Text)}))
	}
	if fallback, ok := argument(object.parts, "default"); ok && fallback.Kind != summary.Record {
		choices = append(choices, func() []value { return e.eval(object.at, fallback) })
	}
	if choices == nil {
		return nil
	}
	return e.firstSet(choices)
}

// members is the text of an option. One that lists several may be a map of them,
// by their names or from each host to its port.
func (e *evaluator) members(option value) []value {
	isOne := func(key string) bool {
		return catalog.KeyOf(key) == catalog.AddressKey || catalog.KeyOf(key) == catalog.HostKey
	}
	if option.form != record || slices.ContainsFunc(e.keys(option), isOne) {
		return e.texts(option)
	}
	var found []value
	for _, part := range option.parts {
		if part.Kind == summary.Constant && e.project.Named(part.Key) != "" {
			found = append(found, literal(part.Key+":"+part.Text)...)
		}
	}
	return append(found, slices.DeleteFunc(each(e.items(option), e.texts), func(v value) bool { return !v.configured && !v.hasHost() })...)
}

// groups looks for the address in nested options and in spreads.
func (e *evaluator) groups(object value, keys []string) []value {
	var found []value
	for _, key := range keys {
		found = append(found, each(e.member(object, key), e.texts)...)
	}
	for _, part := range object.parts {
		if part.Key == "" && object.form == record && !object.built {
			found = append(found, each(without(e.eval(object.at, part), func(v value) bool { return v.form == record }), e.texts)...)
		}
	}
	found = slices.DeleteFunc(found, func(v value) bool {
		return v.form == text && v.gap == unknown && !strings.ContainsAny(v.text, ":=/") || v.form != text && !catalog.NamesAddress(v.name())
	})
	if object.form == module {
		found = append(found, each(e.exported(object), e.texts)...)
	}
	return found
}

// spelled is the text of an object that knows how to spell itself, or that is
// made from one.
func (e *evaluator) spelled(object value) []value {
	if object.form != instance {
		return nil
	}
	for _, method := range e.methodNames(object.scope) {
		if catalog.NamesSpelling(method) {
			return each(e.member(object, method), e.texts)
		}
	}
	return nil
}

// keys lists the fields that an object is seen to have.
func (e *evaluator) keys(object value) []string {
	var keys []string
	for _, part := range object.parts {
		if part.Key != "" {
			keys = append(keys, part.Key)
		} else if object.form == record && e.spend() {
			for _, spread := range e.eval(object.at, part) {
				e.depth++
				keys = append(keys, e.keys(spread)...)
				e.depth--
			}
		}
	}
	for _, m := range mutationsOf(object.holder) {
		keys = append(keys, m.name)
	}
	if object.form == instance || object.form == class {
		u := object.scope.unit
		for _, def := range u.Defs {
			if def.Kind == summary.Field && def.Target.Kind == summary.Self && u.ownerOf(def.Scope) == u.Scopes[object.scope.index].Name {
				keys = append(keys, def.Name)
			}
		}
	}
	return keys
}

func anyHost(values []value) bool { return slices.ContainsFunc(values, value.hasHost) }

// preferHosts drops the keys that are not set, where another gives a host.
func preferHosts(values []value) []value {
	if !anyHost(values) {
		return values
	}
	return slices.DeleteFunc(values, value.absent)
}

func asHosts(values []value) []value {
	values = slices.Clone(values)
	for i, v := range values {
		if v.form == text && v.text != "" && !strings.ContainsAny(v.text, "/=") {
			values[i].text = hostMark + v.text
		}
	}
	return values
}

func withScheme(hosts, schemes []value) []value {
	if len(schemes) != 1 {
		return hosts
	}
	scheme := strings.TrimSuffix(schemes[0].text, ":")
	for i, host := range hosts {
		if strings.HasPrefix(host.text, hostMark) && (address.Address{Scheme: scheme}).Client() != "" {
			hosts[i].text = scheme + ":" + host.text
		}
	}
	return hosts
}

// withPort adds a port to the hosts that have none, if it is certain.
func withPort(hosts, ports []value) []value {
	var with []value
	for _, host := range hosts {
		fitting := without(ports, func(port value) bool { return !host.goesWith(port.trail) })
		found := address.Parse(host.text)
		if len(fitting) == 1 && len(found) == 1 && found[0].Known() && found[0].Port == 0 && strings.HasSuffix(strings.ToLower(host.text), found[0].Host) {
			if port, err := strconv.Atoi(fitting[0].text); err == nil && port > 0 {
				host.text += ":" + fitting[0].text
			}
		}
		with = append(with, host)
	}
	return with
}

// isMarked reports a text that plainly begins with a host, or with a scheme and a host.
func isMarked(v value) bool {
	before, _, found := strings.Cut(v.text, hostMark)
	return found && (before == "" || strings.HasSuffix(before, ":") && !strings.ContainsAny(before, "/?= "))
}
