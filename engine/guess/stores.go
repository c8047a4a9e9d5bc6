package guess

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// How stores are named. Each list is lower-case words between spaces.
const (
	databaseImages = " postgres postgresql postgis pgvector timescaledb mysql mariadb percona mongo mongodb mssql sqlserver oracle cassandra scylla " +
		"cockroach cockroachdb couchdb couchbase neo4j elasticsearch opensearch clickhouse influxdb dynamodb documentdb cosmos cosmosdb " +
		"arangodb rethinkdb yugabyte minio azurite qdrant milvus weaviate solr eventstore etcd zookeeper "
	cacheImages  = " redis valkey memcached keydb dragonfly garnet hazelcast "
	brokerImages = " rabbitmq kafka redpanda nats activemq artemis pulsar mosquitto emqx rocketmq nsq servicebus eventhubs "
	// toolImages mark an image that is about a store without being one.
	toolImages = " exporter express commander ui admin manager insight console connect connector init setup migrate migrations backup fluentd logstash "
	// storeRoleWords are parts of what any program may call its own store.
	storeRoleWords = " db data sql pg pool source store storage cache session queue broker bus mq amqp rabbit bootstrap primary replica read write master " +
		"main app spring config setting option connection string jdbc dsn context celery prod dev local doc "
)

// StoreImage is the kind of store that an image, without its registry and tag,
// is known to run, or "".
func StoreImage(image string) fact.Client {
	words := spell.Words(image)
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return spell.Among(list, word) })
	}
	switch {
	case isTool(image):
		return ""
	case has(databaseImages) || spell.Among(databaseImages, spell.Fold(image)):
		return fact.Database
	case has(cacheImages):
		return fact.Cache
	case has(brokerImages) || spell.Among(brokerImages, spell.Fold(image)):
		return fact.Broker
	}
	return ""
}

// WithoutReplica drops the ending by which a store's chart names one of its
// Services, as in redis-master.
func WithoutReplica(host string) string {
	if i := strings.LastIndexByte(host, '-'); i > 0 && spell.Among(" headless master primary replicas ", host[i+1:]) {
		return host[:i]
	}
	return host
}

// products are the stores that a node may be named after, each with its usual
// port and the words that show a client of it.
var products = [...]struct {
	port  int
	words string
}{
	{5432, "postgres pgsql"}, {3306, "mysql mariadb"}, {1433, "sqlserver mssql"}, {27017, "mongo"}, {6379, "redis valkey"}, {11211, "memcache"},
	{5672, "rabbit amqp"}, {9092, "kafka"}, {4222, "nats"}, {9200, "elasticsearch"}, {9042, "cassandra"},
}

// LikelyStore is the node that a client of a store probably means, or "": the
// caller's own, such as orders-db, or else the only one named after the product
// that a port or a hint, such as a scheme, shows.
func LikelyStore(nodes []string, caller string, client fact.Client, port int, hint string) string {
	product := ""
	for _, p := range products {
		if port == p.port || hasPart(hint, p.words) {
			product = p.words
			break
		}
	}
	var own, named []string
	for _, node := range nodes {
		isProduct := hasPart(node, product) && !isTool(node) && node != caller
		rest, isCallers := strings.CutPrefix(Stem(node), Stem(caller))
		if isCallers && Stem(caller) != "" && (isProduct || client == fact.Database && spell.Among(" db database ", rest)) {
			own = append(own, node)
		} else if isProduct {
			named = append(named, node)
		}
	}
	for _, candidates := range [][]string{own, named} {
		if len(candidates) == 1 {
			return candidates[0]
		}
	}
	return ""
}

// LikelyServer is the caller's own node that is named after one of some products, or else the only one, or "".
func LikelyServer(nodes []string, caller, products string) string {
	named := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return !hasPart(node, products) || isTool(node) })
	if len(named) > 1 && Stem(caller) != "" {
		named = slices.DeleteFunc(named, func(node string) bool { return !strings.HasPrefix(Stem(node), Stem(caller)) })
	}
	if len(named) != 1 {
		return ""
	}
	return named[0]
}

// NamesOtherStore reports a setting, such as WAREHOUSE_DSN, that says whose store
// it is and names neither the caller nor that store's node.
func NamesOtherStore(setting, caller, store string) bool {
	return slices.ContainsFunc(subject(setting), func(word string) bool {
		return !hasPart(word, storeRoleWords) && StoreImage(word) == "" && !hasPart(caller+store, strings.TrimSuffix(word, "s"))
	})
}

// hasPart reports whether any word of a list is inside a name.
func hasPart(name, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return strings.Contains(spell.Fold(name), word) })
}

func isTool(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(toolImages, word) })
}
