package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// This file holds every guess that the engine makes from the spelling of a
// name. Each list is lower-case words between spaces.
const (
	// addressWords end the name of something that holds an address.
	addressWords = " url urls uri uris host hosts hostname addr addrs address addresses endpoint endpoints dsn brokers servers connectionstring "
	// looseWords may end one too, where a setting or a constant is named.
	looseWords = " base api server service svc target upstream backend broker connection conn string domain origin location root gateway callback webhook destination href "
	// plainWords say nothing about where an address leads.
	plainWords = " base api server service svc http https grpc rest internal default remote port name connection conn string env get next public react app vite vue "
	// shownWords mark an address that is shown to a browser or listened on, not called.
	shownWords = " cors origin origins redirect callback return success cancel logout login issuer audience link links public external advertised listen bind self allowed website homepage docs swagger springdoc openapi directives bearer image avatar logo "
	// displayWords are in the name of a call that logs, prints or renders.
	displayWords = " log logger logging slog console print println printf fprintf puts echo render template html jsonify res error exception "
	// inspectingWords begin the name of a call that only looks at a text, or listens at it.
	inspectingWords = " starts startswith ends endswith has contains includes index equal equals match matches replace remove strip trim assert expect exec test run serve server "
	// pathWords end the name of a relative URL.
	pathWords = " path route resource suffix endpoint action slug id key name query prefix version "
	// settingsWords end the name of an object that holds configuration.
	settingsWords = " config configs configuration conf cfg settings setting properties props env environment options opts args flags "
	// verbs are requests, alone or followed by one of verbEndings.
	verbs       = " get post put patch delete head request fetch download exchange call "
	verbEndings = " json async string text bytes data url uri request api service http for object entity with retry timeout context form file "
	// webWords end the name of an HTTP client, and storeWords of something else with a get.
	webWords   = " http https client session api axios fetcher agent requests rest template "
	storeWords = " cache map dict queue list set store header headers params query cookies attributes router app routes mux server driver browser page mock "
	// connectorWords end the name of a call that makes a client or points one somewhere.
	connectorWords = " client connect connection dial pool channel stub proxy producer consumer publisher subscriber socket transport exporter datasource broker "
	factoryWords   = " new create builder "
	setterEndings  = " baseurl baseuri baseaddress basepath rooturi endpoint endpointoverride serviceurl serverurl "
	// stubWords are near any generated client, and channelWords end the name of what it is built on.
	stubWords    = " grpc pb proto thrift tonic *pb *grpc *conn *channel *protocol cc "
	channelWords = " conn connection channel chan cc protocol transport invoker "
	// spawnedClients are the programs that count when code starts them.
	spawnedClients = " curl wget grpcurl psql pg_dump pg_restore mysql mysqldump mongosh mongodump sqlcmd redis-cli "
	// optionKeys hold the address in a client's options, and optionGroups hold more options.
	optionKeys = " url uri urls baseurl baseuri baseaddress prefixurl connectionstring connstr conninfo dsn dburl datasourceurl target upstream " +
		"addr addrs address addresses initaddress sentineladdrs endpoint endpoints endpointurl baseendpoint apibase azureendpoint accounturl " +
		"brokers seedbrokers servers bootstrapservers metadatabrokerlist kafkahost contactpoints node nodes location requesturi curlopturl jwksuri amqp amqpuri " +
		"sentinels subgraphs servicelist connections mongourl redisurl brokerurl serverurl apiurl hostport "
	hostKeys     = " hostname host hosts hostnames server datasource "
	optionGroups = " connection socket options client redis usefactory datasources db config "
)

// NamesAddress reports a name such as ordersUrl or DB_HOST.
func NamesAddress(name string) bool { return endsLikeAddress(name) }

// NamesAddresses reports a name such as urls or ServiceEndpoints, whose members are addresses.
func NamesAddresses(name string) bool { return endsWithAny(name, "urls uris hosts endpoints") }

// MayNameAddress also accepts looser names, such as ORDERS_API.
func MayNameAddress(name string) bool {
	return NamesAddress(name) || spell.Among(looseWords, lastWord(name))
}

// NamesURL is NamesAddress without the words that also name a postal address.
func NamesURL(name string) bool { return endsWithAny(name, "url uri endpoint") }

// NamesPort reports a name such as DB_PORT.
func NamesPort(name string) bool { return lastWord(name) == "port" }

// NamesPath reports a name that suggests a relative URL.
func NamesPath(name string) bool { return spell.Among(pathWords, lastWord(name)) }

// NamesShownAddress reports a name such as CORS_ORIGIN or redirectUri.
func NamesShownAddress(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(shownWords, word) })
}

// NamesSettings reports a name such as appConfig or config_json.
func NamesSettings(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(settingsWords, word) })
}

// NamesVariables reports a name such as env_production, under which variables are listed.
func NamesVariables(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(" env environ environment variables ", word) })
}

// NamesVariable reports a text spelled like an environment variable.
func NamesVariable(text string) bool {
	return strings.Contains(text, "_") && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// Distinctive reports a name that says more than "url" or "baseUrl" does, so
// that two uses of it probably mean the same thing.
func Distinctive(name string) bool { return len(subject(name)) > 0 && len(spell.Words(name)) > 1 }

// subject is what a name is about: orders, for ORDERS_SERVICE_BASE_URL.
func subject(name string) []string {
	return slices.DeleteFunc(spell.Words(name), func(word string) bool { return spell.Among(addressWords, word) || spell.Among(plainWords, word) })
}

// HostsNamedBy lists the hosts that the name of a setting or a service suggests.
func HostsNamedBy(name string) []string {
	words := subject(name)
	if len(words) == 0 {
		return nil
	}
	var hosts []string
	for _, separator := range []string{"-", "", "_"} {
		stem := strings.Replace(strings.Join(words, separator), separator+"database", separator+"db", 1)
		hosts = append(hosts, strings.Join(words, separator))
		for _, one := range []string{stem, stem + "s", strings.TrimSuffix(stem, "s")} {
			hosts = append(hosts, one, one+separator+"service", one+separator+"api", one+separator+"svc", one+separator+"server")
		}
	}
	return hosts
}

// VariableFor spells a key as an environment variable.
func VariableFor(key string) string { return strings.ToUpper(strings.Join(spell.Words(key), "_")) }

// KeysFor lists the keys of settings that a path such as cfg.Redis.Addr may stand for.
func KeysFor(path []string) [][]string {
	root := -1
	for i, name := range path[:len(path)-1] {
		if NamesSettings(name) {
			root = i
		}
	}
	name := path[len(path)-1]
	if root < 0 && (!NamesAddress(name) || len(path) < 3 && !Distinctive(name)) {
		return nil
	}
	tail := path[max(root, 0)+1:]
	var keys [][]string
	if root >= 0 {
		topic := slices.DeleteFunc(spell.Words(path[root]), func(word string) bool { return spell.Among(settingsWords, word) || word == "app" || word == "json" })
		if len(topic) > 0 {
			keys = append(keys, append([]string{strings.Join(topic, "-")}, tail...))
		}
	}
	if len(tail) > 1 || len(spell.Words(name)) > 1 || root >= 0 && len(subject(name)) > 0 {
		keys = append(keys, tail)
	}
	if len(tail) > 1 && Distinctive(name) {
		keys = append(keys, tail[len(tail)-1:])
	}
	return keys
}

// SectionKeys are the keys that hold the address in a group of settings.
func SectionKeys() []string {
	return strings.Fields("url uri connectionstring dsn addr address host hostname")
}

// Getter returns the field that an accessor such as getBaseUrl reads, or else the name itself.
func Getter(name string) (field string, ok bool) {
	field, ok = accessed("get", name)
	return cmp.Or(field, name), ok
}

// Setter returns the field that an accessor such as setBaseUrl writes.
func Setter(name string) (field string, ok bool) { return accessed("set", name) }

func accessed(verb, name string) (field string, ok bool) {
	name = strings.TrimLeft(name, "_")
	if len(name) <= len(verb) || !strings.EqualFold(name[:len(verb)], verb) || spell.IsLower(name[len(verb)]) {
		return "", false
	}
	field = strings.TrimLeft(name[len(verb):], "_")
	return strings.ToLower(field[:min(1, len(field))]) + field[min(1, len(field)):], field != ""
}

// NamesText reports a type whose values are texts or numbers.
func NamesText(typeName string) bool {
	return spell.Among(" string str int integer any object url uri dsn list array optional option char auto var ", lastWord(typeName))
}

// NamesCopy reports a method, called without brackets, that gives back its map.
func NamesCopy(name string) bool {
	return spell.Among(" freeze dup withindifferentaccess ", spell.Fold(name))
}

// NamesMap reports a type whose values are looked up by key.
func NamesMap(typeName string) bool { return spell.Among(" map dictionary dict ", lastWord(typeName)) }

// NamesContent reports the member by which a holder gives what it holds.
func NamesContent(name string) bool { return name == "Value" || name == "CurrentValue" }

// NamesOwnType reports the member by which an object gives its type.
func NamesOwnType(name string) bool { return spell.Among(" class __class__ constructor ", name) }

// NamesSpelling reports a method that turns its object into text or a URL.
func NamesSpelling(name string) bool {
	return spell.Among(" tostring tos str string touri tourl connectionstring ", spell.Fold(name))
}

// NamesURLDetail reports a part of a URL that is not its host.
func NamesURLDetail(name string) bool {
	return spell.Among(" path pathname query search fragment user username password ", lastWord(name))
}

// NamesFolder reports a name such as dataDir, to which a path is added that is no URL's.
func NamesFolder(name string) bool {
	return spell.Among(" dir dirname directory folder path root prefix home ", lastWord(name))
}

// NamesFactory reports a function that stands for its type's constructor.
func NamesFactory(name string) bool { return spell.Among(factoryWords, strings.ToLower(name)) }

// NamesFiller reports a derived function that makes its type from flags or variables.
func NamesFiller(name string) bool {
	return spell.Among(" parse tryparse fromargs initfromenv ", spell.Fold(name))
}

// NamesCommonMethod reports a method name that many unrelated types have.
func NamesCommonMethod(name string) bool {
	return spell.Among(" add set run start open close init load save find create update send write read execute call handle new ", strings.ToLower(name))
}

// NamesDialer reports a call such as connect or dialWithRetry.
func NamesDialer(function string) bool {
	return slices.ContainsFunc(spell.Words(function), func(word string) bool { return word == "connect" || word == "dial" })
}

// NamesRequest reports a call such as api.post or fetchJson.
func NamesRequest(receiver, function string) bool {
	words := spell.Words(function)
	if len(words) > 1 && spell.Among(" http do send make ", words[0]) {
		words = words[1:]
	}
	return len(words) > 0 && spell.Among(verbs, words[0]) && !spell.Among(storeWords, lastWord(receiver)) && !NamesSettings(receiver) &&
		!slices.ContainsFunc(words[1:], func(word string) bool { return !spell.Among(verbEndings, word) })
}

// NamesWebClient reports a receiver such as httpClient or session.
func NamesWebClient(name string) bool { return spell.Among(webWords, lastWord(name)) }

// NamesConnector reports a call such as NewFooClient, connectWithRetry or setBaseUrl.
func NamesConnector(function string) bool {
	words := spell.Words(function)
	return len(words) > 0 && (spell.Among(connectorWords, words[len(words)-1]) || spell.Among(" connect dial ", words[0]) ||
		words[0] != "get" && endsWithAny(spell.Fold(function), setterEndings))
}

// NamesChannel reports a name such as ordersConn.
func NamesChannel(name string) bool { return spell.Among(channelWords, lastWord(name)) }

// NamesGenerated reports a package of generated clients, such as orders_pb2_grpc.
func NamesGenerated(name string) bool {
	return endsWithAny(name, "pb pb2 grpc proto protos thrift") || NamesChannel(name)
}

// NamesPreamble reports an argument that comes before a request's URL: a
// context or a method.
func NamesPreamble(name string) bool {
	return spell.Among(" ctx context background todo method get post put patch delete head ", lastWord(name))
}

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
	case spell.Among(optionKeys, key) || key == "bootstrapserversconfig":
		return AddressKey
	case spell.Among(hostKeys, key):
		return HostKey
	case spell.Among(optionGroups, key) || NamesEnvironment(key):
		return GroupKey
	case key == "port":
		return PortKey
	case key == "scheme" || key == "protocol":
		return SchemeKey
	}
	return OtherKey
}

// endsLikeAddress runs on every word of every changed file, so it looks at the
// last letter first.
func endsLikeAddress[Text string | []byte](word Text) bool {
	if len(word) < 3 {
		return false
	}
	ends := func(suffix string) bool { return hasSuffixFold(word, suffix) }
	switch word[len(word)-1] | 0x20 {
	case 'l':
		return ends("url")
	case 'i':
		return ends("uri")
	case 't':
		return ends("host") || ends("endpoint")
	case 'r':
		return ends("addr")
	case 'n':
		return ends("dsn")
	case 'e':
		return ends("hostname") || ends("host_name")
	case 'g':
		return ends("connectionstring") || ends("connection_string") || ends("connstring")
	case 's':
		return ends("urls") || ends("uris") || ends("hosts") || ends("addrs") || ends("endpoints") || ends("brokers") || ends("servers") ||
			ends("address") && !ends("emailaddress") && !ends("email_address")
	}
	return false
}

// NamesLabelTaker reports a call such as NewPublisher or registerClient, to
// which a bare word is a topic or an account rather than a host.
func NamesLabelTaker(function string) bool {
	words := spell.Words(function)
	return spell.Among(" producer consumer publisher subscriber exporter channel ", lastWord(function)) ||
		len(words) > 1 && spell.Among(" with register find remove delete authorize authorized ", words[0])
}

// NamesPrinter reports a callee such as log.Infof or fmt.Println.
func NamesPrinter(callee string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(callee, "this."), ".")
	return spell.Among(" log logger logging slog console ", lastWord(first)) || spell.Among(" print println printf fprintf errorf puts ", lastWord(callee))
}

// NamesDisplay reports a callee that shows its arguments to a person or a
// browser, as a Server in an API's description does.
func NamesDisplay(callee string) bool {
	return strings.HasPrefix(callee, "Server(") || slices.ContainsFunc(spell.Words(callee), func(word string) bool { return spell.Among(displayWords, word) || spell.Among(shownWords, word) })
}

// NamesBaseURL reports the option that gives a request its base address.
func NamesBaseURL(key string) bool {
	return key == "baseURL" || key == "prefixUrl" || key == "base_uri"
}

// NamesResent reports a request that a service worker or an interceptor sends
// again, such as event.request or error.config.
func NamesResent(name string) bool { return NamesInput(name) || name == "config" }

// NamesInput reports the object in which a server is handed a request.
func NamesInput(name string) bool { return spell.Among(" request req ", strings.ToLower(name)) }

// NamesServerList reports the keys under which an API's description lists where it is served.
func NamesServerList(outer, inner string) bool { return outer == "servers" && inner == "url" }

// NamesInspection reports a function such as startsWith, to which an address is only text.
func NamesInspection(function string) bool {
	words := spell.Words(function)
	return len(words) > 0 && spell.Among(inspectingWords, words[0])
}

// NamesSpawnedClient reports a program such as psql.
func NamesSpawnedClient(program string) bool { return spell.Among(spawnedClients, program) }

// NamesShell reports a word that may stand before a program in a command line.
func NamesShell(word string) bool { return spell.Among(" sh bash -c sudo env cmd /c ", word) }
