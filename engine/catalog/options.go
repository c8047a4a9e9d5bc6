package catalog

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// The keys that client libraries give their options, folded, between spaces.
const (
	addressKeys = " url uri urls baseurl baseuri baseaddress prefixurl connectionstring connstr conninfo dsn dburl datasourceurl target upstream router " +
		"addr addrs address addresses initaddress sentineladdrs endpoint endpoints endpointurl baseendpoint apibase azureendpoint accounturl " +
		"brokers seedbrokers servers bootstrapservers bootstrapserversconfig metadatabrokerlist kafkahost contactpoints node nodes location " +
		"requesturi curlopturl jwksuri amqp amqpuri sentinels subgraphs servicelist connections mongourl redisurl brokerurl serverurl apiurl apihost hostport "
	hostKeys = " hostname host hosts hostnames server datasource "
	// groupKeys hold more options.
	groupKeys = " connection socket options client redis usefactory datasources db config "
)

// An OptionKey is what a key of a client's options holds.
type OptionKey uint8

// The kinds of key, with the better source of an address first.
const (
	OtherKey OptionKey = iota
	AddressKey
	HostKey
	GroupKey
	PortKey
	SchemeKey
)

// KeyOf tells what a key of a client's options holds.
func KeyOf(key string) OptionKey {
	switch key = spell.Fold(key); {
	case spell.Among(addressKeys, key):
		return AddressKey
	case spell.Among(hostKeys, key):
		return HostKey
	case spell.Among(groupKeys, key) || IsEnvironment(key):
		return GroupKey
	case key == "port":
		return PortKey
	case key == "scheme" || key == "protocol":
		return SchemeKey
	}
	return OtherKey
}

// SectionKeys are the keys that hold the address in a group of settings.
func SectionKeys() []string {
	return strings.Fields("url uri connectionstring dsn addr address host hostname")
}

// IsBaseURLKey reports the option that gives a request its base address.
func IsBaseURLKey(key string) bool { return spell.Among(" baseURL prefixUrl base_uri ", key) }

// IsEnvironment reports the head of a section, such as production, in settings
// that cover several.
func IsEnvironment(section string) bool {
	return spell.Among(" production prod staging development dev default docker local ", section)
}

// IsVariable reports a text spelled as environment variables are.
func IsVariable(text string) bool {
	return strings.Contains(text, "_") && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// IsVariableList reports a key such as env_production, under which variables are listed.
func IsVariableList(key string) bool {
	hasV := strings.ContainsAny(key, "vV") // which spares most names being split
	return hasV && slices.ContainsFunc(spell.Words(key), func(word string) bool { return spell.Among(" env environ environment variables ", word) })
}

// VariableFor spells a key as an environment variable.
func VariableFor(key string) string { return strings.ToUpper(strings.Join(spell.Words(key), "_")) }

// IsDefault reports the method or the option by which a schema gives a value its default.
func IsDefault(name string) bool { return name == "default" }
