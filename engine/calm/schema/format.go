package schema

import (
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// hasFormat asserts the common formats, as the official CALM CLI does. Any text
// has a format that is not known.
func (c *Checker) hasFormat(text, format string) bool {
	switch format {
	case "date":
		return parses(time.DateOnly, text)
	case "date-time":
		return parses(time.RFC3339, strings.Replace(text, " ", "T", 1))
	case "time":
		return parses("15:04:05Z07:00", text)
	case "uri", "url", "uri-reference":
		parsed, err := url.Parse(text)
		return err == nil && !strings.ContainsAny(text, " <>{}|\\^`\"") && (parsed.IsAbs() || format == "uri-reference")
	case "ipv4", "ipv6":
		address, err := netip.ParseAddr(text)
		return err == nil && address.Is4() == (format == "ipv4")
	case "email":
		return c.looksLike(`[^@\s]+@[^@\s.]+(\.[^@\s.]+)+`, text)
	case "hostname":
		return c.looksLike(`[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*\.?`, text)
	case "uuid":
		return c.looksLike(`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`, text)
	case "duration":
		return len(text) > 2 && c.looksLike(`P(\d+W|(\d+[YMD])*(T(\d+[HMS])+)?)`, text)
	}
	return true
}

func parses(layout, text string) bool {
	_, err := time.Parse(layout, strings.ToUpper(text))
	return err == nil
}

func (c *Checker) looksLike(pattern, text string) bool {
	return c.compile(`(?i)^(?:` + pattern + `)$`).MatchString(text)
}
