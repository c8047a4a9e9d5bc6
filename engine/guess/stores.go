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

// LikelyStore is the node that a client of a store probably means, or "": the
// caller's own, such as orders-db, or else the only one named after the product
// that a port or a hint, such as a scheme, shows. Failing those, a client of SQL
// means the only database that could speak it, unless that is another node's own.
func LikelyStore(nodes []Node, caller string, client fact.Client, port int, hint string) string {
	return likelyStore(nodes, caller, client, ProductOf(port, hint))
}

func likelyStore(nodes []Node, caller string, client fact.Client, product *Product) string {
	var own, named, general []string
	isOwned := false
	for _, node := range nodes {
		if !node.isStoreFor(caller) {
			continue
		}
		isProduct := node.is(product)
		switch owner := ownerOf(node.ID, nodes, isProduct, client); {
		case owner == caller && (isProduct || node.product() == nil || product.couldBe(node)):
			own = append(own, node.ID)
		case isProduct:
			named = append(named, node.ID)
		case node.IsDatabase && client == fact.Database && product.couldBe(node), node.hasRoleOf(product):
			general, isOwned = append(general, node.ID), isOwned || owner != ""
		}
	}
	for _, candidates := range [][]string{own, named} {
		if len(candidates) == 1 {
			return candidates[0]
		}
	}
	if len(general) == 1 && len(named) == 0 && !isOwned {
		return general[0]
	}
	return ""
}

// A Node is one of an architecture, as far as a guess goes by it.
type Node struct {
	ID string
	// Names are its hosts, and the images that it runs.
	Names               []string
	IsDatabase, HasCode bool
}

func (n Node) is(p *Product) bool {
	return hasPart(n.ID, p.words) || slices.ContainsFunc(n.Names, func(name string) bool { return hasPart(name, p.words) })
}

// Speaks reports whether a library's name shows a client of a product that a node is.
func (n Node) Speaks(library string) bool {
	return slices.ContainsFunc(products[:], func(p Product) bool {
		return n.is(&p) && (hasPart(library, p.words) || p.speaksSQL && spell.HasWord(sqlLibraries, library))
	})
}

// sqlLibraries are words in the names of those that speak to several products.
const sqlLibraries = " pg pq prisma typeorm sequelize knex drizzle kysely mikro sqlalchemy django gorm xorm sqlx jdbc jpa hibernate mybatis jooq activerecord rails doctrine laravel diesel ecto "

// SpeaksSQL reports a hint that shows a client of SQL, or no product at all.
func SpeaksSQL(hint string) bool { return ProductOf(0, hint).speaksSQL }

// ownerOf is the node that a store such as orders-db or orders-redis is named for, or "".
func ownerOf(store string, nodes []Node, isProduct bool, client fact.Client) (owner string) {
	stem := Stem(store)
	if !isProduct && !strings.HasSuffix(stem, "db") && !strings.HasSuffix(stem, "database") {
		return ""
	}
	for _, node := range nodes {
		rest, begins := strings.CutPrefix(stem, Stem(node.ID))
		isKind := isProduct || client == fact.Database && spell.Among(" db database ", rest)
		isNamed := begins && Stem(node.ID) != "" && rest != "" && isKind
		if isNamed && !node.IsDatabase && len(node.ID) > len(owner) {
			owner = node.ID
		}
	}
	return owner
}

// couldBe reports whether a client of the product could mean a node that is not named after it.
func (p *Product) couldBe(node Node) bool {
	if known := node.product(); known != nil {
		return p.IsFamily() && p.speaksSQL && known.speaksSQL
	}
	return p.speaksSQL && StoreImage(node.ID) == "" && !spell.HasWord(" cache queue broker bus search index storage store bucket blob files ", node.ID)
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
// it is and names neither the caller nor that store's node. The prefixes are the
// words that many of the caller's settings start with.
func NamesOtherStore(setting, caller, store string, prefixes []string) bool {
	words := subject(setting)
	if i := slices.IndexFunc(words, func(word string) bool { return StoreImage(word) != "" }); i >= 0 {
		words = words[:i] // what follows the product, as in REDIS_URL_JOBS, says what it is used for
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return !slices.Contains(prefixes, word) && !hasPart(word, storeRoleWords) && StoreImage(word) == "" && !hasPart(caller+store, strings.TrimSuffix(word, "s"))
	})
}

// hasPart reports whether any word of a list is inside a name.
func hasPart(name, list string) bool {
	name = spell.Fold(name)
	for word := range strings.FieldsSeq(list) {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

func isTool(name string) bool {
	return slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(toolImages, word) })
}
