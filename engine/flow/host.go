package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
)

// HostMark begins a text that is known to start with a host, so that a single
// word is not taken for a relative URL.
const HostMark = "//"

// HasHost reports a text that names a host despite its holes.
func (v Value) HasHost() bool {
	return slices.ContainsFunc(address.Parse(v.Text), address.Address.Known)
}

// IsAddress reports a text that has a host, and is a setting or could be nothing but an address.
func (v Value) IsAddress() bool {
	return (v.Configured || address.Shows(v.Text) || v.IsMarked()) && v.HasHost()
}

// IsLocal reports an address on the caller's own machine.
func (v Value) IsLocal() bool {
	return slices.ContainsFunc(address.Parse(v.Text), address.Address.Local)
}

// IsMarked reports a text that plainly begins with a host, or with a scheme and a host.
func (v Value) IsMarked() bool {
	before, _, found := strings.Cut(v.Text, HostMark)
	isScheme := strings.HasSuffix(before, ":") && !strings.ContainsAny(before, "/?= ")
	return found && (before == "" || isScheme)
}

// AnyHost reports whether some alternative names a host.
func AnyHost(values []Value) bool { return slices.ContainsFunc(values, Value.HasHost) }

// AsHosts marks each single word as a host.
func AsHosts(values []Value) []Value {
	values = slices.Clone(values)
	for i, v := range values {
		if v.Form == Text && v.Text != "" && !strings.ContainsAny(v.Text, "/=") {
			values[i].Text = HostMark + v.Text
		}
	}
	return values
}

func withScheme(hosts, schemes []Value) []Value {
	if len(schemes) != 1 {
		return hosts
	}
	scheme := strings.TrimSuffix(schemes[0].Text, ":")
	for i, host := range hosts {
		if strings.HasPrefix(host.Text, HostMark) && (address.Address{Scheme: scheme}).Client() != "" {
			hosts[i].Text = scheme + ":" + host.Text
		}
	}
	return hosts
}

// WithPort adds a port to the hosts that have none, if it is certain.
func WithPort(hosts, ports []Value) []Value {
	if len(ports) == 0 {
		return hosts
	}
	hosts = slices.Clone(hosts)
	for i, host := range hosts {
		fitting, found := host.partners(ports), address.Parse(host.Text)
		if len(fitting) != 1 || len(found) != 1 {
			continue
		}
		endsInHost := found[0].Known() && found[0].Port == 0 && strings.HasSuffix(strings.ToLower(host.Text), found[0].Host)
		if port, err := strconv.Atoi(fitting[0].Text); endsInHost && err == nil && port > 0 {
			hosts[i].Text += ":" + fitting[0].Text
		}
	}
	return hosts
}

// partOfURL reads the host, port or scheme of a parsed URL. Any other member of
// a text is taken to keep its address.
func partOfURL(v Value, name string) []Value {
	found := address.Parse(v.Text)
	if len(found) == 0 {
		return []Value{v}
	}
	switch a := found[0]; catalog.KeyOf(name) {
	case catalog.HostKey:
		v.Text = a.Host
	case catalog.PortKey:
		if a.Port == 0 {
			return Literal(hole)
		}
		return Literal(strconv.Itoa(a.Port))
	case catalog.SchemeKey:
		return Literal(cmp.Or(a.Scheme, hole))
	default:
		if catalog.IsURLDetail(name) {
			return unknownNamed(name)
		}
	}
	return []Value{v}
}
