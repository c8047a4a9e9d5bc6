package mask

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
)

// urls shows the scheme, hosts, ports and path of each URL in a value, and seals its user and password.
func (c *cover) urls(s span) {
	for from := s.start; ; {
		i := strings.Index(c.text[from:s.end], "://")
		if i < 0 {
			return
		}
		scheme := span{from + i, from + i}
		for scheme.start > from && !isDelimiter(c.text[scheme.start-1]) {
			scheme.start--
		}
		from = scheme.end + len("://")
		if c.marks[scheme.end] == hidden {
			from = c.url(scheme, s)
		}
	}
}

// authority is hosts with their ports. A NUL stands for a placeholder.
var authority = lazy(`^(?:(?:[\w.\x00-]+|\[[0-9a-fA-F:]+\]|\{\w+\})(?::(?:\d{1,5}\b|\x00+|\{\w+\}))?,?)+`)

// url returns the position after the part that it has dealt with.
func (c *cover) url(scheme, in span) int {
	rest := span{scheme.end + len("://"), in.end}
	user := span{rest.start, rest.start + address.UserLength(c.at(scheme), c.withHoles(rest))}
	hosts := span{user.end, user.end + len(authority().FindString(c.withHoles(span{user.end, in.end})))}
	if last := strings.LastIndexByte(c.at(hosts), ','); strings.HasPrefix(c.text[hosts.end:in.end], "://") && last >= 0 {
		hosts.end = hosts.start + last // the next URL of a list
	}
	// In "postgres://app:x" + "@db", what looks like a host is none.
	first, _, _ := strings.Cut(c.at(hosts), ":")
	isHost := user.end > user.start || c.states(first) || strings.HasPrefix(c.text[hosts.end:in.end], "/")
	if isHost || address.IsScheme(c.at(scheme)) {
		c.set(span{scheme.start, rest.start}, shown)
	}
	if user.end > user.start {
		c.sealUser(span{user.start, user.end - 1})
		c.set(span{user.end - 1, user.end}, shown)
	}
	if !isHost {
		return user.end
	}
	c.set(hosts, shown)
	c.pathAfter(hosts.end, in)
	return hosts.end
}

// sealUser hides user:password for good. The colon stays next to a placeholder.
func (c *cover) sealUser(s span) {
	for i := s.start; i < s.end; i++ {
		if c.text[i] == ':' && (c.marks[i-1] == settled || c.marks[i+1] == settled) {
			c.set(span{i, i + 1}, settled)
		}
	}
	c.set(s, sealed)
}

// withHoles returns a span's text with an [address.Hole] for each byte of a placeholder.
func (c *cover) withHoles(s span) string {
	text := []byte(c.at(s))
	for i := range text {
		if m := c.marks[s.start+i]; m == settled || m == sealed {
			text[i] = address.Hole[0]
		}
	}
	return string(text)
}

var (
	urlPath = lazy(`^\)?(?:/[\w.~%*+{}<>:@\x00-]*)+`)
	// plainPath is surely a path, though no host comes before it.
	plainPath = lazy(`^\x00*(?:/(?:[a-z][A-Za-z_.-]*|v\d+|\d{1,4}|[:{<][\w:]+[}>]?|\*+|\x00*)\x00*)+(?:$|\?)`)
)

// pathAfter shows the path that starts at a position, but for any segment that may be a token.
func (c *cover) pathAfter(start int, in span) {
	path := urlPath().FindString(c.withHoles(span{start, in.end}))
	if strings.Contains(path, "@") {
		return // it may be the rest of a password
	}
	for segment := range strings.SplitAfterSeq(path, "/") {
		name := strings.TrimSuffix(segment, "/")
		c.set(span{start, start + len(segment)}, shown)
		if looksRandom(name) {
			c.set(span{start, start + len(name)}, sealed)
		}
		start += len(segment)
	}
}

// leadingPath shows a value that is a path, or a placeholder and a path.
func (c *cover) leadingPath(s span) {
	text := c.withHoles(s)
	if path := strings.TrimLeft(text, address.Hole); strings.HasPrefix(path, "/") && plainPath().MatchString(text) {
		c.pathAfter(s.end-len(path), s)
	}
}
