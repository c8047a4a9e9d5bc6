package address

import (
	"iter"
	"slices"
	"strings"
)

// parseDriverString reads the connection strings that are not URLs. It reports
// whether the text has such a form.
func parseDriverString(text string) ([]Address, bool) {
	lower := strings.ToLower(text)
	if strings.HasPrefix(lower, "jdbc:oracle:") {
		return parseOracle(lower), true
	}
	if _, rest, ok := strings.Cut(lower, "tcp("); ok { // user:password@tcp(db:3306)/orders
		inner, _, _ := strings.Cut(rest, ")")
		return parseAuthority("", inner), true
	}
	if user, _, local := strings.Cut(lower, "@/"); local && !strings.Contains(user, "=") || strings.Contains(lower, "unix(") {
		return nil, true
	}
	if target, ok := strings.CutPrefix(lower, "dns:"); ok && leadingPort(target) == 0 {
		return parseAuthority("", target), true
	}
	if driver, rest, ok := strings.Cut(text, ":"); ok && (Address{Scheme: normalScheme(driver)}).IsStore() {
		if found, ok := parsePairs(rest); ok && len(found) > 0 { // mysql:host=db;dbname=orders
			return withScheme(found, normalScheme(driver)), true
		}
	}
	return parsePairs(text)
}

// parseOracle reads jdbc:oracle:thin:@db:1521:sid, @//db/service and descriptors.
func parseOracle(text string) []Address {
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return nil
	}
	target := text[at+1:]
	if strings.HasPrefix(target, "(") {
		found, _ := parsePairs(strings.NewReplacer("(", ";", ")", ";").Replace(target))
		return withScheme(found, "oracle")
	}
	return parseAuthority("oracle", strings.TrimPrefix(target, "//"))
}

// parsePairs reads "Host=db;Port=5432" and "host=db port=5432".
func parsePairs(text string) (found []Address, ok bool) {
	equals := strings.IndexByte(text, '=')
	if equals < 0 || strings.ContainsAny(text[:equals], "/?,") {
		return nil, false
	}
	if strings.Contains(text[:equals], ":") && strings.Contains(text[equals:], "@") {
		return nil, false // user:pass=word@db
	}
	port := 0
	for key, value := range pairs(text) {
		value = strings.Trim(value, " '\"")
		switch strings.ToLower(strings.Trim(key, " -")) {
		case "host", "hostname", "hostaddr", "server", "data source", "datasource", "address", "addr",
			"network address", "endpoint", "accountendpoint", "blobendpoint", "contact points", "servername":
			found = append(found, parseServer(value)...)
		case "port":
			port = leadingPort(value)
		}
	}
	for i := range found {
		if found[i].Port == 0 {
			found[i].Port = port
		}
	}
	return found, true
}

// pairs yields each key and its value. Pairs are separated by semicolons or by
// spaces, whichever comes first, and a value in quotes or braces may hold either.
func pairs(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		separators := ""
		for {
			key, rest, found := strings.Cut(text, "=")
			if !found {
				return
			}
			rest = strings.TrimLeft(rest, " ")
			quoted := quotedLength(rest)
			if separators == "" {
				separators = separatorsAfter(rest[quoted:])
			}
			end := len(rest)
			if i := strings.IndexAny(rest[quoted:], separators); i >= 0 {
				end = quoted + i
			}
			if !yield(lastKey(key, separators), rest[:end]) {
				return
			}
			text = rest[end:]
		}
	}
}

// quotedLength is the length of the quoted text that a value starts with, or 0.
func quotedLength(value string) int {
	if value == "" {
		return 0
	}
	kind := strings.IndexByte(`'"{`, value[0])
	if kind < 0 {
		return 0
	}
	if length := strings.IndexByte(value[1:], `'"}`[kind]); length >= 0 {
		return length + 2
	}
	return 0
}

// separatorsAfter tells from the text after the first key what separates pairs.
func separatorsAfter(text string) string {
	const spaces = " \t\n"
	// In "password=a;b host=db" the semicolon is part of the password.
	followsValue := func(key string) bool {
		before, _, found := strings.Cut(text, " "+key+"=")
		return found && !strings.HasSuffix(strings.TrimSpace(before), ";")
	}
	untilNext, _, hasNext := strings.Cut(text, "=")
	spaceComesFirst := hasNext && strings.ContainsAny(untilNext, spaces) && !strings.Contains(untilNext, ";")
	if spaceComesFirst || slices.ContainsFunc([]string{"host", "port", "user", "dbname"}, followsValue) {
		return spaces
	}
	return ";"
}

// lastKey returns the key that ends a text, which may start with words that have no value.
func lastKey(text, separators string) string {
	text = strings.TrimRight(text, " ")
	return text[strings.LastIndexAny(text, separators)+1:]
}

// parseServer reads a server's value, which SQL Server writes as tcp:db,1433
// and SQLite as a file name.
func parseServer(value string) []Address {
	if schemeEnd(value) >= 0 {
		return parseURLs(value)
	}
	value = strings.TrimPrefix(value, "tcp:")
	if offline(value) || strings.HasPrefix(value, "(") || strings.HasPrefix(value, ".") || strings.HasPrefix(value, "/") {
		return nil
	}
	if host, port, ok := strings.Cut(value, ","); ok && strings.Trim(port, " 0123456789") == "" {
		value = host + ":" + strings.TrimSpace(port)
	}
	return parseAuthority("", value)
}

func withScheme(found []Address, scheme string) []Address {
	for i := range found {
		found[i].Scheme = scheme
	}
	return found
}
