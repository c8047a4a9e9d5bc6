package calm

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// An Interface is one address of a node. Any part of it may be unknown. A CALM
// interface that lists several addresses becomes several with the same ID.
type Interface struct {
	ID       string
	Host     string
	Port     int
	Protocol string
}

func readInterfaces(node *document.Value) []Interface {
	var all []Interface
	for _, v := range node.Find("interfaces").List() {
		all = append(all, readInterface(v)...)
	}
	return all
}

// readInterface gathers an address from wherever authors put its parts, since
// CALM 1.0 and later prescribe no shape.
func readInterface(v *document.Value) []Interface {
	stated := Interface{ID: cmp.Or(idOf(v), v.Scalar())}
	addresses := typedValue(v)
	for _, place := range []*document.Value{v, v.Find("config", "configuration")} {
		stated.Protocol = cmp.Or(stated.Protocol, protocolOf(place))
		stated.Port = cmp.Or(stated.Port, port(place.Find("port").Scalar()))
		for _, key := range []string{"host", "hostname", "hosts", "url", "base-url", "uri", "address", "endpoint", "endpoints", "bootstrap-servers", "brokers"} {
			addresses = append(addresses, addressesIn(place.Find(key))...)
		}
	}
	var all []Interface
	for _, address := range addresses {
		if found := ParseAddress(address); found != (Interface{}) {
			all = append(all, Interface{stated.ID, found.Host, cmp.Or(found.Port, stated.Port), cmp.Or(stated.Protocol, found.Protocol)})
		}
	}
	if all == nil {
		return []Interface{stated}
	}
	return all
}

// typedValue reads the shape {"type": "host-port", "value": "db:5432"}.
func typedValue(v *document.Value) []string {
	switch strings.TrimSuffix(document.Fold(v.Find("type").Scalar()), "interface") {
	case "port":
		return []string{":" + v.Find("value").Scalar()}
	case "hostport", "host", "hostname", "url", "uri", "endpoint", "address", "dns":
		return addressesIn(v.Find("value"))
	}
	if value := v.Find("value").Scalar(); strings.Contains(value, "://") {
		return []string{value}
	}
	return nil
}

func addressesIn(v *document.Value) []string {
	var addresses []string
	for _, item := range v.List() {
		if item.Is(document.Object) {
			item = item.Find("url", "host", "address")
		}
		addresses = append(addresses, strings.Split(filled(item), ",")...)
	}
	return addresses
}

// ParseAddress takes apart a URL, a host and port, or a host. It is more
// forgiving than net/url, which refuses wildcards and jdbc: prefixes.
func ParseAddress(text string) Interface {
	var found Interface
	text = strings.ToLower(strings.TrimSpace(text))
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		found.Protocol, _, _ = strings.Cut(scheme, ":")
		text = rest
	}
	if end := strings.IndexAny(text, "/?#;"); end >= 0 {
		text = text[:end]
	}
	text = text[strings.LastIndex(text, "@")+1:]
	if colon := strings.LastIndex(text, ":"); colon > strings.LastIndex(text, "]") {
		text, found.Port = text[:colon], port(text[colon+1:])
	}
	if !strings.ContainsAny(text, " {}<>$,\"'“”‘’") {
		found.Host = strings.Trim(text, "[].")
	}
	return found
}

// filled is a scalar's text, unless it is a placeholder that nobody filled in.
func filled(v *document.Value) string {
	if text := v.Scalar(); !strings.HasPrefix(text, "[[") {
		return text
	}
	return ""
}

func port(text string) int {
	if number := integer(text); number > 0 && number < 1<<16 {
		return number
	}
	return 0
}

func integer(text string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return number
}
