package address

import "strings"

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
	if strings.Contains(lower, "unix(") || strings.Contains(lower, "@/") {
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
	_, target, _ := strings.Cut(text, "@")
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
	port := 0
	for _, pair := range splitPairs(text) {
		key, value, _ := strings.Cut(pair, "=")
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

func splitPairs(text string) []string {
	if strings.Contains(text, ";") || strings.Count(text, "=") == 1 {
		return strings.Split(text, ";")
	}
	return strings.Fields(text)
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
