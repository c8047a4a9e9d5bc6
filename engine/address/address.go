// Package address finds the hosts in text that a client library would be
// given: URLs, JDBC strings, DSNs, key=value strings and host:port lists.
package address

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// Hole stands for a stretch of text that is not known.
const Hole = "\x00"

// An Address is one place that a text names.
type Address struct {
	// Scheme is lower-case, and empty when the text shows none. For JDBC and
	// its like it is the database's own, such as postgresql.
	Scheme string
	// Host is lower-case. It is empty for a relative URL, and may hold a Hole.
	Host string
	// Port is zero when the text shows none.
	Port int
	// Path is what follows the host, or all of a relative URL.
	Path string
}

// Known reports whether the whole host is known.
func (a Address) Known() bool { return a.Host != "" && !strings.Contains(a.Host, Hole) }

// Explicit reports whether a scheme or a port marks this as an address, which
// a bare word may not be.
func (a Address) Explicit() bool { return a.Host != "" && (a.Scheme != "" || a.Port != 0) }

// Local reports whether the host is the caller's own machine.
func (a Address) Local() bool { return a.Host != "" && fact.IsLocal(a.Host) }

// Parse lists the addresses in a text. It returns nil for prose, and for what
// needs no network, such as a file or an embedded database.
func Parse(text string) []Address {
	text = strings.Trim(text, " \t\r\n\"'")
	if _, list, ok := strings.Cut(text, "failover:"); ok { // ActiveMQ's failover:(tcp://a,tcp://b)?options
		text, _, _ = strings.Cut(strings.TrimLeft(list, "/("), ")")
	}
	switch {
	case text == "" || offline(text):
		return nil
	case schemeEnd(text) >= 0:
		return parseURLs(text)
	case strings.HasPrefix(text, "//"):
		return parseAuthority("", text[2:])
	case strings.ContainsAny(text[:1], "/?#") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../"):
		return []Address{{Path: text}}
	}
	if found, ok := parseDriverString(text); ok {
		return found
	}
	if first, _, _ := strings.Cut(text, ","); strings.Contains(strings.TrimSpace(first), " ") && first != text {
		return nil // the commas of a sentence or a query
	}
	return parseAuthority("", text)
}

// schemeEnd is the position of the :// that ends a leading scheme, or -1.
func schemeEnd(text string) int {
	end := strings.Index(text, "://")
	if end < 0 || strings.ContainsAny(text[:end], " /=?,;@") {
		return -1
	}
	return end
}

// parseURLs reads one URL, or a list of them.
func parseURLs(text string) []Address {
	var found []Address
	for text != "" {
		one, others := cutURL(text)
		text = others
		end := schemeEnd(one)
		scheme, rest := normalScheme(one[:end]), one[end+len("://"):]
		if scheme == "" && strings.HasPrefix(rest, "/") || isResolverScheme(one[:end]) {
			// A name resolver's target follows its optional authority: dns:///orders:50051.
			if _, target, ok := strings.Cut(rest, "/"); ok && target != "" {
				rest = target
			}
		}
		found = append(found, parseAuthority(scheme, rest)...)
	}
	return found
}

// cutURL splits a list before its second URL.
func cutURL(text string) (first, rest string) {
	for i, c := range text {
		if c == '?' {
			break
		}
		if c != ',' && c != ';' && c != ' ' {
			continue
		}
		if next := strings.TrimLeft(text[i:], ",; "); schemeEnd(next) > 0 {
			return text[:i], next
		}
	}
	return text, ""
}

// sidecarCall begins a path at which Dapr's sidecar passes a request to the
// application that is named next.
const sidecarCall = "/v1.0/invoke/"

// AwaitsCallee reports the start of a path that may yet name the real destination.
func AwaitsCallee(path string) bool { return len(path) > 1 && strings.HasPrefix(sidecarCall, path) }

// parseAuthority reads [user@]host[:port][,host[:port]...][/path].
func parseAuthority(scheme, text string) []Address {
	text = text[UserLength(scheme, text):]
	authority, path := text, ""
	if end := strings.IndexAny(text, "/?#;\\"); end >= 0 {
		authority, path = text[:end], text[end:]
	}
	if call, viaSidecar := strings.CutPrefix(path, sidecarCall); viaSidecar {
		authority, _, _ = strings.Cut(call, "/")
	}
	if authority == "" {
		return hostInQuery(scheme, path)
	}
	var found []Address
	afterOption := false // in cache:6379,password=a,b the b is no host
	for one := range strings.SplitSeq(authority, ",") {
		afterOption = afterOption || strings.Contains(one, "=")
		if host, port, ok := splitHostPort(strings.TrimSpace(one), scheme != ""); ok && (port != 0 || !afterOption) {
			if port == 0 && isSchemeFragment(host) {
				host = Hole
			}
			found = append(found, Address{Scheme: scheme, Host: host, Port: port, Path: path})
		}
	}
	return found
}

// isSchemeFragment reports what is left of a URL whose other parts are unknown or
// were joined wrongly: http, or httpsproject. A host such as redis is a scheme's word too, and stands.
func isSchemeFragment(host string) bool {
	isJoined := strings.HasPrefix(host, "https") && !strings.ContainsAny(host, ".-") && !strings.HasPrefix(host, "httpserv")
	return isJoined || spell.Among(" http ws wss tcp udp grpcs rediss amqps ", host)
}

// hostInQuery reads the form postgresql:///orders?host=db.
func hostInQuery(scheme, path string) []Address {
	_, query, _ := strings.Cut(path, "?")
	found, _ := parsePairs(strings.ReplaceAll(query, "&", ";"))
	for i := range found {
		found[i].Scheme = scheme
	}
	return found
}

// splitHostPort allows a suffix after the port, as Oracle's host:1521:sid has, only if told to.
func splitHostPort(text string, allowsSuffix bool) (host string, port int, ok bool) {
	if inner, isIPv6 := strings.CutPrefix(text, "["); isIPv6 {
		host, rest, _ := strings.Cut(inner, "]")
		_, err := netip.ParseAddr(host)
		return strings.ToLower(host), leadingPort(strings.TrimPrefix(rest, ":")), err == nil
	}
	host, rest, hasPort := strings.Cut(text, ":")
	port = leadingPort(rest)
	if hasPort && port == 0 && rest != "" && !strings.ContainsAny(rest[:1], Hole+"{$%") {
		return "", 0, false
	}
	if strings.Contains(rest, ":") && !allowsSuffix { // a key such as order:5:1
		return "", 0, false
	}
	if host == "" && port != 0 {
		return "localhost", port, true
	}
	host, ok = normalHost(host)
	return host, port, ok
}

func leadingPort(text string) int {
	digits := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}

// normalHost checks and lower-cases a host. A template's placeholder becomes a
// Hole, and a Hole straight after a whole name is taken to be the path.
func normalHost(host string) (string, bool) {
	if i := strings.IndexAny(host, "{$%<"); i >= 0 {
		host = host[:i] + Hole
	}
	if name := strings.TrimRight(host, Hole); name != host && name != "" && isAlphanumeric(rune(name[len(name)-1])) {
		host = name
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	valid := !strings.ContainsFunc(host, func(c rune) bool {
		return !isAlphanumeric(c) && !strings.ContainsRune("-._"+Hole, c)
	})
	return host, valid && strings.Trim(host, "0123456789") != "" && host[0] != '-'
}

func isAlphanumeric(c rune) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c > 127
}
