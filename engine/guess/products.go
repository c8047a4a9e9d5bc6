package guess

import (
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Product is a kind of store, or a family of kinds that one library speaks to.
// Its lists are lower-case words between spaces.
type Product struct {
	Name   string
	Client fact.Client
	port   int
	// words are parts of the names of its nodes, images, schemes and clients.
	words string
	// drivers show its libraries as any word of a name, and packages only as a whole
	// part of one, or as two parts with a dot.
	drivers, packages string
	// roles are what a node of it may be called, where nothing shows that node's product.
	roles     string
	speaksSQL bool
}

// The families.
const (
	// SQL is that of the libraries which map objects to any SQL database.
	SQL = "sql"
	// RawSQL is that of the interfaces to any SQL database, which a program also uses on those that its users name.
	RawSQL = "rawsql"
	// Tasks is that of the task queues and buses that run on any broker.
	Tasks = "tasks"
	// Embedded is that of the databases that need no server.
	Embedded = "embedded"
)

const (
	brokerRoles = " queue broker bus mq "
	searchRoles = " search index es "
)

var products = [...]Product{
	{
		Name: "postgres", Client: fact.Database, port: 5432, speaksSQL: true,
		words:   "postgres pgsql pgx psycopg asyncpg postgis pgvector timescale cockroach yugabyte citus pgbouncer",
		drivers: "postgres postgresql npgsql pgx pgxpool psycopg psycopg2 asyncpg aiopg", packages: "pg pg-pool pg-promise pg-boss graphile-worker lib.pq slonik riverqueue",
	},
	{Name: "mysql", Client: fact.Database, port: 3306, speaksSQL: true, words: "mysql mariadb trilogy percona tidb vitess", drivers: "mysql mysql2 mariadb pymysql aiomysql mysqlclient trilogy", packages: "mysqldb mysqlconnector"},
	{Name: "sqlserver", Client: fact.Database, port: 1433, speaksSQL: true, words: "sqlserver mssql azuresql", drivers: "mssql mssqldb pymssql", packages: "sqlclient sqlserver usesqlserver tedious"},
	{Name: "oracle", Client: fact.Database, port: 1521, speaksSQL: true, words: "oracle", drivers: "oracledb ojdbc godror"},
	{Name: "mongo", Client: fact.Database, port: 27017, words: "mongo ferretdb documentdb", drivers: "mongo mongodb mongoose mongoid pymongo mongoengine kmongo", packages: "motor beanie mgo agenda"},
	{
		Name: "redis", Client: fact.Cache, port: 6379, roles: " cache ",
		words:   "redis valkey keydb dragonfly kvrocks garnet jedis lettuce redigo sidekiq bullmq",
		drivers: "redis ioredis aioredis valkey iovalkey jedis lettuce redisson redigo rueidis predis sidekiq resque bullmq asynq redlock", packages: "bull rq arq fred django_rq django-rq laravel.horizon gocraft.work",
	},
	{Name: "memcached", Client: fact.Cache, port: 11211, roles: " cache ", words: "memcache dalli", drivers: "memcache memcached gomemcache pymemcache pylibmc dalli spymemcached memjs"},
	{
		Name: "rabbitmq", Client: fact.Broker, port: 5672, roles: brokerRoles,
		words: "rabbit amqp pika bunny lavinmq", drivers: "rabbit rabbitmq amqp amqp091 amqplib pika bunny lapin sneakers", packages: "easynetq",
	},
	{Name: "kafka", Client: fact.Broker, port: 9092, roles: brokerRoles, words: "kafka sarama redpanda", drivers: "kafka kafkajs aiokafka rdkafka sarama karafka waterdrop", packages: "kgo faust"},
	{Name: "nats", Client: fact.Broker, port: 4222, roles: brokerRoles, words: "nats jetstream", drivers: "nats jetstream"},
	{Name: "pulsar", Client: fact.Broker, port: 6650, words: "pulsar", drivers: "pulsar"},
	{Name: "activemq", Client: fact.Broker, port: 61616, words: "activemq artemis", drivers: "activemq artemis jms"},
	{Name: "rocketmq", Client: fact.Broker, port: 9876, words: "rocketmq", drivers: "rocketmq"},
	{Name: "nsq", Client: fact.Broker, port: 4150, words: "nsq", drivers: "nsq"},
	{Name: "mqtt", Client: fact.Broker, port: 1883, words: "mqtt mosquitto emqx vernemq", drivers: "mqtt mqttv3 rumqttc"},
	{
		Name: "elastic", Client: fact.Database, port: 9200, roles: searchRoles,
		words: "elastic opensearch", drivers: "elasticsearch opensearch opensearchpy chewy searchkick elastica", packages: "olivere.elastic elastic.clients",
	},
	{Name: "meilisearch", Client: fact.Database, port: 7700, roles: searchRoles, words: "meili", drivers: "meilisearch meili"},
	{Name: "typesense", Client: fact.Database, port: 8108, roles: searchRoles, words: "typesense", drivers: "typesense"},
	{Name: "solr", Client: fact.Database, port: 8983, roles: searchRoles, words: "solr", drivers: "solr solrj pysolr rsolr solarium sunspot"},
	{Name: "cassandra", Client: fact.Database, port: 9042, words: "cassandra gocql scylla", drivers: "cassandra gocql scylla datastax"},
	{Name: "clickhouse", Client: fact.Database, port: 8123, words: "clickhouse", drivers: "clickhouse"},
	{Name: "neo4j", Client: fact.Database, port: 7687, words: "neo4j memgraph", drivers: "neo4j"},
	{Name: "couchdb", Client: fact.Database, port: 5984, words: "couchdb", drivers: "couchdb pouchdb", packages: "nano"},
	{Name: "influx", Client: fact.Database, port: 8086, words: "influx", drivers: "influx influxdb"},
	{Name: "qdrant", Client: fact.Database, port: 6333, words: "qdrant", drivers: "qdrant"},
	{Name: "weaviate", Client: fact.Database, port: -1, words: "weaviate", drivers: "weaviate"},
	{Name: "milvus", Client: fact.Database, port: 19530, words: "milvus", drivers: "milvus pymilvus"},
	{Name: "etcd", Client: fact.Database, port: 2379, words: "etcd", drivers: "etcd etcd3 jetcd"},
	{Name: "zookeeper", Client: fact.Database, port: 2181, words: "zookeeper curator", drivers: "zookeeper curator kazoo"},
	{Name: "consul", Client: fact.HTTP, port: 8500, words: "consul"},
	{Name: "dynamo", Client: fact.Database, port: -1, words: "dynamo", drivers: "dynamodb pynamodb dynamoose"},
	{
		Name: "s3", Client: fact.Database, port: -1, roles: " storage bucket buckets blob blobs objects ",
		words: "minio s3 seaweed objectstor localstack rustfs garage", drivers: "s3 s3boto3 s3fs minio", packages: "storages django-storages objstore object_store",
	},
	{Name: "azurite", Client: fact.Database, port: 10000, words: "azurite azurestorage blobcorewindows", drivers: "azblob", packages: "azure.storage"},
	{
		Name: "smtp", Client: fact.Socket, port: 25, words: "smtp mailhog mailpit maildev mailcatcher postfix inbucket",
		drivers: "smtp smtplib aiosmtplib nodemailer gomail lettre", packages: "mailkit core.mail facades.mail actionmailer mail.javamail",
	},

	{
		Name: SQL, Client: fact.Database, port: -1, speaksSQL: true,
		drivers: "prisma typeorm sequelize knex drizzle kysely mikro sqlalchemy sqlmodel peewee tortoise gorm xorm jpa hibernate mybatis ibatis mybatisplus jooq jdbi " +
			"activerecord eloquent diesel panache dapper sqlx",
		packages: "django.db entityframeworkcore doctrine.orm doctrine.dbal doctrine-bundle illuminate.database facades.db sea_orm sea-orm uptrace.bun entgo beego.orm client.orm " +
			"jetbrains.exposed sequel objection nhibernate linqtodb",
	},
	{Name: RawSQL, Client: fact.Database, port: -1, speaksSQL: true, drivers: "jdbc r2dbc hikari", packages: "database.sql"},
	{Name: Tasks, Client: fact.Broker, port: -1, drivers: "celery kombu dramatiq taskiq", packages: "masstransit addmasstransit nservicebus rebus wolverine symfony.messenger"},
	{Name: Embedded, port: -1, drivers: "sqlite sqlite3 aiosqlite rusqlite libsql duckdb h2 hsqldb"},
}

// ProductNamed returns one of the table, which must have it.
func ProductNamed(name string) *Product {
	return &products[slices.IndexFunc(products[:], func(p Product) bool { return p.Name == name })]
}

// ProductOf is the product that a port or a hint, such as a scheme or a library's name, shows.
// It is the family of SQL where none does, as most are whose library hides the product.
func ProductOf(port int, hint string) *Product {
	for i := range products {
		if port == products[i].port || hasPart(hint, products[i].words) {
			return &products[i]
		}
	}
	return ProductNamed(SQL)
}

// SpeaksSQL reports a SQL database, or a family of them.
func (p *Product) SpeaksSQL() bool { return p.speaksSQL }

// Queues reports a broker.
func (p *Product) Queues() bool { return p.Client == fact.Broker }

// IsFamily reports one that no node is named after.
func (p *Product) IsFamily() bool { return p.words == "" }

type driverIndex struct{ words, packages map[string]*Product }

var drivers = sync.OnceValue(func() driverIndex {
	all := driverIndex{map[string]*Product{}, map[string]*Product{}}
	for i := range products {
		for word := range strings.FieldsSeq(products[i].drivers) {
			all.words[word], all.packages[word] = &products[i], &products[i]
		}
		for name := range strings.FieldsSeq(products[i].packages) {
			all.packages[name] = &products[i]
		}
	}
	return all
})

// bystanders are words of the libraries, and of the parts of a driver, that open no connection.
const bystanders = " instrumentation instrumentor instrument opentelemetry sentry ddtrace prometheus testcontainers mock mocks test env environ settings conf " +
	"cdk cdktf pulumi troposphere error errors exception exceptions exc types pgtype bson decimal validator "

// DriverOf is the product that a library's name shows a client of, or nil. The name is
// a package's, or that of a function in one, in parts. A product wins over a family.
func DriverOf(name []string) (found *Product) {
	const packageParts = 6
	previous, known := "", drivers()
	if last := spell.Last(name); len(name) > 1 && !spell.IsCapitalised(last) && len(spell.Words(last)) > 1 {
		name = name[:len(name)-1] // getRedisStatus only speaks of the product
	}
	for _, part := range name[:min(len(name), packageParts)] {
		lower := strings.ToLower(part)
		p := known.packages[lower]
		if p == nil {
			p = known.packages[previous+"."+lower]
		}
		for _, word := range spell.Words(part) {
			if spell.Among(bystanders, word) {
				return nil
			}
			if p == nil || p.IsFamily() && known.words[word] != nil {
				p = known.words[word]
			}
		}
		if previous = lower; p != nil && (found == nil || found.IsFamily() && !p.IsFamily()) {
			found = p
		}
	}
	return found
}

// NamesSchema reports a library's function that describes data or settings, and reaches no store.
func NamesSchema(name []string) bool {
	isSchema := func(part string) bool {
		return spell.Among(" pg-core mysql-core column mapped_column relationship schema ", strings.ToLower(part))
	}
	return slices.ContainsFunc(name, isSchema) || spell.HasWord(" config configuration register ", spell.Last(name))
}

// NamesSetUp reports a method such as AddRedisCache or UsingRabbitMq, by which a framework is given a backend.
func NamesSetUp(method string) bool {
	return strings.HasPrefix(method, "Add") || strings.HasPrefix(method, "Use") || strings.HasPrefix(method, "Using")
}

// StoresOf lists the node that a caller's driver of a product probably leads to, if there is one.
func StoresOf(nodes []Node, caller string, p *Product) []string {
	kinds := []string{p.Name}
	if p.Name == Tasks {
		kinds = []string{"rabbitmq", "redis", "kafka"}
	}
	for _, name := range kinds {
		if likely := likelyStore(nodes, caller, ProductNamed(name).Client, ProductNamed(name)); likely != "" {
			return []string{likely}
		}
	}
	return nil
}

// MayBe reports a node that is of a product, or that nothing shows to be of another.
func (n Node) MayBe(p *Product) bool {
	return n.is(p) || n.hasRoleOf(p) || n.IsDatabase && p.couldBe(n)
}

func (n Node) hasRoleOf(p *Product) bool {
	return p.roles != "" && n.product() == nil && spell.HasWord(p.roles, n.ID)
}

func (n Node) isStoreFor(caller string) bool { return n.ID != caller && !isTool(n.ID) && !n.HasCode }

func (n Node) product() *Product {
	for i := range products {
		if n.is(&products[i]) {
			return &products[i]
		}
	}
	return nil
}
