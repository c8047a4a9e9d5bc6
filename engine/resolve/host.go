package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
)

// hostMark begins a text that is known to start with a host, so that a single
// word is not taken for a relative URL.
const hostMark = "//"

// hasHost reports a text that names a host despite its holes.
func (v value) hasHost() bool {
	return slices.ContainsFunc(address.Parse(v.text), address.Address.Known)
}

func anyHost(values []value) bool { return slices.ContainsFunc(values, value.hasHost) }

// preferHosts drops the keys that are not set, where another gives a host.
func preferHosts(values []value) []value {
	if !anyHost(values) {
		return values
	}
	return slices.DeleteFunc(values, value.absent)
}

// asHosts marks each single word as a host.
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
		fitting := host.partners(ports)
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

func local(v value) bool { return slices.ContainsFunc(address.Parse(v.text), address.Address.Local) }

// partOfURL reads the host, port or scheme of a parsed URL. Any other member of
// a text is taken to keep its address.
func partOfURL(v value, name string) []value {
	found := address.Parse(v.text)
	if len(found) == 0 {
		return []value{v}
	}
	switch a := found[0]; catalog.KeyOf(name) {
	case catalog.HostKey:
		v.text = a.Host
	case catalog.PortKey:
		if v = (value{form: text, text: strconv.Itoa(a.Port)}); a.Port == 0 {
			v.text = hole
		}
	case catalog.SchemeKey:
		v = value{form: text, text: cmp.Or(a.Scheme, hole)}
	default:
		if catalog.NamesURLDetail(name) {
			v = value{names: []string{name}}
		}
	}
	return []value{v}
}
