package catalog

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Sign is what shows that a program uses a framework. The first three
// fields are lists between spaces.
type Sign struct {
	// Dependencies are parts of the names of libraries.
	Dependencies string
	// Words are identifiers in its code.
	Words string
	// Switches are the keys that turn it off when they are false.
	Switches string
	// AutoConfiguration is the class with which Spring Boot sets it up, unless that is excluded.
	AutoConfiguration string
}

// DataSource is the auto-configuration that connects at spring.datasource.url.
const DataSource = "DataSourceAutoConfiguration"

var (
	jdbc = &Sign{
		Dependencies: "data-jpa jdbc ojdbc r2dbc mybatis jooq hibernate flyway liquibase mysql postgresql mariadb",
		Words: "JpaRepository CrudRepository ListCrudRepository PagingAndSortingRepository R2dbcRepository JdbcTemplate " +
			"NamedParameterJdbcTemplate JdbcClient EntityManager PanacheRepository PanacheEntity",
		AutoConfiguration: DataSource,
	}
	mongo = &Sign{
		Dependencies: "mongo", Words: "MongoRepository ReactiveMongoRepository MongoTemplate ReactiveMongoTemplate",
		AutoConfiguration: "MongoAutoConfiguration",
	}
	redis = &Sign{
		Dependencies: "redis jedis lettuce", Words: "RedisTemplate StringRedisTemplate ReactiveRedisTemplate RedisHash RedisConnectionFactory",
		AutoConfiguration: "RedisAutoConfiguration",
	}
	rabbit = &Sign{
		Dependencies: "amqp rabbit", Words: "RabbitListener RabbitTemplate AmqpTemplate RabbitMessagingTemplate",
		AutoConfiguration: "RabbitAutoConfiguration",
	}
	kafka     = &Sign{Dependencies: "kafka", Words: "KafkaListener KafkaTemplate EnableKafkaStreams StreamBridge", AutoConfiguration: "KafkaAutoConfiguration"}
	jms       = &Sign{Dependencies: "activemq artemis jms", Words: "JmsListener JmsTemplate"}
	pulsar    = &Sign{Dependencies: "pulsar", Words: "PulsarListener PulsarTemplate", AutoConfiguration: "PulsarAutoConfiguration"}
	rocket    = &Sign{Dependencies: "rocketmq", Words: "RocketMQTemplate RocketMQMessageListener", AutoConfiguration: "RocketMQAutoConfiguration"}
	cassandra = &Sign{Dependencies: "cassandra", Words: "CassandraRepository CassandraTemplate", AutoConfiguration: "CassandraAutoConfiguration"}
	elastic   = &Sign{Dependencies: "elasticsearch", Words: "ElasticsearchRepository ElasticsearchOperations", AutoConfiguration: "ElasticsearchRestClientAutoConfiguration"}
	neo4j     = &Sign{Dependencies: "neo4j", Words: "Neo4jRepository Neo4jClient", AutoConfiguration: "Neo4jAutoConfiguration"}
	couchbase = &Sign{Dependencies: "couchbase", Words: "CouchbaseRepository", AutoConfiguration: "CouchbaseAutoConfiguration"}
	mail      = &Sign{Dependencies: "starter-mail quarkus-mailer", Words: "JavaMailSender", AutoConfiguration: "MailSenderAutoConfiguration"}
	oauth     = &Sign{Dependencies: "oauth2 spring-cloud-security oidc", Words: "EnableResourceServer"}
	rails     = &Sign{Dependencies: "rails activerecord"}

	eureka       = &Sign{Dependencies: "eureka", Words: "EnableEurekaClient", Switches: "eureka.client.enabled spring.cloud.discovery.enabled"}
	configClient = &Sign{Dependencies: "cloud-starter-config config-client", Switches: "spring.cloud.config.enabled"}
	consul       = &Sign{Dependencies: "consul", Switches: "spring.cloud.consul.enabled"}
	nacos        = &Sign{Dependencies: "nacos"}
	zookeeper    = &Sign{Dependencies: "zookeeper", Switches: "spring.cloud.zookeeper.enabled"}
	vault        = &Sign{Dependencies: "vault", Switches: "spring.cloud.vault.enabled"}
	zipkin       = &Sign{Dependencies: "zipkin", Switches: "spring.zipkin.enabled spring.sleuth.enabled management.tracing.enabled"}
	jaeger       = &Sign{Dependencies: "jaeger", Switches: "opentracing.jaeger.enabled"}
	axon         = &Sign{Dependencies: "axon", Switches: "axon.axonserver.enabled"}
)

// What a program's dependencies say of its part in a system.
var (
	// RoutesToAll shows a gateway that by default routes to every application that Registers.
	RoutesToAll = &Sign{Dependencies: "zuul"}
	// Registers shows an application that announces itself to a registry.
	Registers = &Sign{Dependencies: "eureka consul-discovery consul-all nacos-discovery zookeeper-discovery"}
	// Platform shows one that registers, and is not what a gateway is there for.
	Platform = &Sign{Dependencies: "eureka-server config-server turbine hystrix-dashboard admin-server admin-starter-server zipkin-server"}
	// ConfigServer shows a program that hands its files to other applications.
	ConfigServer = &Sign{Dependencies: "config-server"}
	// DatabaseDriver shows a program that has a database.
	DatabaseDriver = &Sign{Dependencies: "mysql postgresql mariadb mssql-jdbc ojdbc psycopg asyncpg pymysql pymongo jackc/pgx lib/pq npgsql mongo"}
)

// RoutesToAllKey ends the setting that makes a gateway route to every application.
const RoutesToAllKey = "discovery.locator.enabled"

// IsConfigServerKey reports a folded key with which a program asks a ConfigServer.
func IsConfigServerKey(key string) bool {
	return key == "springcloudconfiguri" || key == "springconfigimport" || key == "springcloudconfigdiscoveryserviceid"
}

func needs(dependencies string) *Sign { return &Sign{Dependencies: dependencies} }

// ShownBy reports whether a word of a dependency's name starts the sign. Dots
// count as dashes, as in the aliases of a Gradle version catalog.
func (s *Sign) ShownBy(dependency string) bool {
	dependency = "-" + strings.ToLower(strings.ReplaceAll(dependency, ".", "-"))
	for part := range strings.FieldsSeq(s.Dependencies) {
		if i := strings.LastIndex(dependency, part); i > 0 && !spell.IsLower(dependency[i-1]) {
			return true
		}
	}
	return false
}

// IsSignWord reports whether an identifier in code shows any framework.
func IsSignWord(word string) bool { return signWords()[word] }

// HasWord reports whether an identifier in code shows the framework.
func (s *Sign) HasWord(word string) bool {
	for known := range strings.FieldsSeq(s.Words) {
		if known == word {
			return true
		}
	}
	return false
}
