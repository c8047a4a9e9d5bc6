package address

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// Client is the kind of client that the scheme implies, or "" for none.
func (a Address) Client() fact.Client {
	switch a.Scheme {
	case "http", "https", "ws", "wss", "h2c":
		return fact.HTTP
	case "grpc", "grpcs":
		return fact.GRPC
	case "postgres", "postgresql", "pgsql", "mysql", "mysql2", "mariadb", "sqlserver", "sqlsrv", "mssql", "oracle", "db2",
		"mongodb", "cassandra", "cockroachdb", "clickhouse", "couchbase", "couchbases", "neo4j", "bolt", "redshift",
		"snowflake", "trino", "presto", "postgis":
		return fact.Database
	case "redis", "rediss", "valkey", "valkeys", "memcached", "memcache":
		return fact.Cache
	case "amqp", "amqps", "pyamqp", "rabbitmq", "kafka", "nats", "mqtt", "mqtts", "stomp", "pulsar", "sb":
		return fact.Broker
	case "tcp", "udp", "tls", "ssl", "smtp", "smtps", "imap", "imaps", "ldap", "ldaps", "ftp", "ftps", "sftp", "ssh", "thrift":
		return fact.Socket
	}
	return ""
}

// IsStore reports the scheme of a database, a cache or a broker.
func (a Address) IsStore() bool {
	client := a.Client()
	return client == fact.Database || client == fact.Cache || client == fact.Broker
}

// IsScheme reports whether a word is the scheme of a known protocol.
func IsScheme(word string) bool { return Address{Scheme: normalScheme(word)}.Client() != "" }

// normalScheme reduces jdbc:postgresql, postgresql+psycopg and their like to
// the protocol. A scheme that only says how to find the host becomes "".
func normalScheme(scheme string) string {
	scheme = strings.ToLower(scheme)
	if strings.Contains(scheme, Hole) || isResolverScheme(scheme) {
		return ""
	}
	parts := strings.FieldsFunc(scheme, func(c rune) bool { return c == ':' || c == '+' })
	if slices.Contains(parts, "https") && slices.Contains(parts, "http") {
		return "" // whichever the callee offers
	}
	for _, part := range parts {
		if (Address{Scheme: part}).Client() != "" {
			return part
		}
	}
	if len(parts) == 0 || slices.Contains([]string{"lb", "static", "plaintext", "stork"}, scheme) {
		return ""
	}
	return parts[len(parts)-1]
}

// isResolverScheme reports a gRPC name resolver, whose target is in the path.
func isResolverScheme(scheme string) bool {
	switch strings.ToLower(scheme) {
	case "dns", "passthrough", "xds", "discovery", "consul", "etcd", "kubernetes":
		return true
	}
	return false
}

// offline reports an address that needs no network.
func offline(text string) bool {
	text = strings.ToLower(text)
	for _, wrapper := range []string{"jdbc:", "r2dbc:", "optional:"} {
		text = strings.TrimPrefix(text, wrapper)
	}
	if end := strings.IndexAny(text, ":+"); end >= 0 && leadingPort(text[end+1:]) == 0 {
		switch text[:end] {
		case "sqlite", "sqlite3", "duckdb", "file", "unix", "unix-abstract", "ipc", "inproc", "vm", "memory", "classpath",
			"data", "blob", "about", "mailto", "tel", "urn", "javascript", "php", "forward", "no", "tc":
			return true
		case "h2", "hsqldb", "derby":
			return !strings.Contains(text, "://") || strings.Contains(text, ":mem") || strings.Contains(text, ":file")
		}
	}
	isFile := func(suffix string) bool { return strings.HasSuffix(text, suffix) }
	return strings.HasPrefix(text, ":memory:") ||
		!strings.ContainsAny(text, ":=") && slices.ContainsFunc([]string{".db", ".sqlite", ".sqlite3", ".sock"}, isFile)
}
