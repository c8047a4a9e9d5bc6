package guess

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Each list is lower-case words between spaces.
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
	verbEndings = " json async string text bytes data url uri request api service http for object entity with retry timeout context form file as from "
	// webWords end the name of an HTTP client, and storeWords of something else with a get.
	webWords   = " http https client session api axios fetcher agent requests rest template "
	storeWords = " cache string prototype property undefined context ref map dict queue list set store header headers params query cookies attributes router app routes mux server driver browser page mock "
	// connectorWords end the name of a call that makes a client or points one somewhere.
	connectorWords = " client connect connection dial pool channel stub proxy producer consumer publisher subscriber socket transport exporter datasource broker "
	factoryWords   = " new create builder "
	setterEndings  = " baseurl baseuri baseaddress basepath rooturi endpoint endpointoverride serviceurl serverurl "
	// channelWords end the name of what a generated client is built on.
	channelWords = " conn connection channel chan cc protocol transport invoker "
)

// NamesAddress reports a name such as ordersUrl or DB_HOST.
func NamesAddress(name string) bool {
	const endings = "url urls uri uris host hosts hostname host_name addr addrs address endpoint endpoints dsn brokers servers connectionstring connection_string connstring"
	return endsWithAny(name, endings) && !endsWithAny(name, "emailaddress email_address")
}

// NamesAddressOf reports the option that says where a client goes, as tika_url does for TikaClient.
func NamesAddressOf(option, client string) bool {
	isOther := func(word string) bool { return word == "client" || !slices.Contains(spell.Words(client), word) }
	return NamesAddress(option) && !slices.ContainsFunc(subject(option), isOther)
}

// MayNameAddress also accepts looser names, such as ORDERS_API.
func MayNameAddress(name string) bool {
	return NamesAddress(name) || spell.Among(looseWords, spell.LastWord(name))
}

// NamesURL is NamesAddress without the words that also name a postal address.
func NamesURL(name string) bool { return endsWithAny(name, "url uri endpoint") }

// NamesPath reports a name that suggests a relative URL.
func NamesPath(name string) bool { return spell.Among(pathWords, spell.LastWord(name)) }

// NamesShownAddress reports a name such as CORS_ORIGIN or redirectUri.
func NamesShownAddress(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(shownWords, word) })
}

// NamesAnything reports a name such as value, which so much has that it ties nothing together.
func NamesAnything(name string) bool {
	return spell.Among(" value values val data result res item items name key default text str s v x ", strings.ToLower(name))
}

// NamesSettings reports a name such as appConfig or config_json.
func NamesSettings(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(settingsWords, word) })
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

// CalledBy is whom a type or a file such as BillingApiClient is a client of, or "".
func CalledBy(client string) string {
	words := spell.Words(client)
	end := len(words)
	for end > 0 && spell.Among(" client clients gateway proxy connector locator address rest http grpc rpc remote impl ", words[end-1]) {
		end--
	}
	if end == len(words) || spell.Among(" impl address ", words[end]) && end == len(words)-1 {
		return ""
	}
	return strings.Join(words[:end], "_")
}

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

// NamesFactory reports a function that stands for its type's constructor.
func NamesFactory(name string) bool { return spell.Among(factoryWords, strings.ToLower(name)) }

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
	return len(words) > 0 && spell.Among(verbs, words[0]) && !NamesStore(receiver) &&
		!slices.ContainsFunc(words[1:], func(word string) bool { return !spell.Among(verbEndings, word) })
}

// NamesWebClient reports a receiver such as httpClient or session.
func NamesWebClient(name string) bool { return spell.Among(webWords, spell.LastWord(name)) }

// NamesConnector reports a call such as NewFooClient, connectWithRetry or setBaseUrl.
func NamesConnector(function string) bool {
	words := spell.Words(function)
	return len(words) > 0 && (spell.Among(connectorWords, words[len(words)-1]) || spell.Among(" connect dial ", words[0]) ||
		words[0] != "get" && endsWithAny(spell.Fold(function), setterEndings))
}

// NamesChannel reports a name such as ordersConn.
func NamesChannel(name string) bool { return spell.Among(channelWords, spell.LastWord(name)) }

// NamesGenerated reports a package of generated clients, such as orders_pb2_grpc.
func NamesGenerated(name string) bool {
	return endsWithAny(name, "pb pb2 grpc proto protos thrift") || NamesChannel(name)
}

// NamesPreamble reports an argument that comes before a request's URL: a
// context or a method.
func NamesPreamble(name string) bool {
	return spell.Among(" ctx context background todo method get post put patch delete head ", spell.LastWord(name))
}

// NamesLabelTaker reports a call such as NewPublisher or registerClient, to
// which a bare word is a topic or an account rather than a host.
func NamesLabelTaker(function string) bool {
	words := spell.Words(function)
	return spell.Among(" producer consumer publisher subscriber exporter channel ", spell.LastWord(function)) ||
		len(words) > 1 && spell.Among(" with register find remove delete authorize authorized ", words[0])
}

// NamesDisplay reports a callee that shows its arguments to a person or a
// browser, as a Server in an API's description does.
func NamesDisplay(callee string) bool {
	return strings.HasPrefix(callee, "Server(") || slices.ContainsFunc(spell.Words(callee), func(word string) bool { return spell.Among(displayWords, word) || spell.Among(shownWords, word) })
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

func endsWithAny(name, endings string) bool {
	for ending := range strings.FieldsSeq(endings) {
		if len(name) >= len(ending) && strings.EqualFold(name[len(name)-len(ending):], ending) {
			return true
		}
	}
	return false
}

// Configurable reports a path that seems to lead into configuration, such as options.host.
func Configurable(path []string) bool {
	return len(path) > 1 && slices.ContainsFunc(path[:len(path)-1], NamesSettings) && !NamesInput(path[0])
}

// NamesStore reports a receiver such as cache or headers, which has a get and is no client.
func NamesStore(name string) bool {
	// NewClientFromConfig makes a client, and no config.
	words := spell.Words(name)
	if at := slices.IndexFunc(words, func(word string) bool { return spell.Among(" from with for ", word) }); at > 0 && spell.Among(webWords, words[at-1]) {
		return false
	}
	return spell.Among(storeWords, spell.LastWord(name)) || NamesSettings(name)
}
