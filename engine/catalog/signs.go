package catalog

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Sign is what shows that a program uses a framework. Both fields are lists
// between spaces.
type Sign struct {
	// Dependencies are parts of the names of libraries.
	Dependencies string
	// Words are identifiers in its code.
	Words string
}

var (
	jdbc = &Sign{"data-jpa jdbc ojdbc r2dbc mybatis jooq hibernate flyway liquibase mysql postgresql mariadb",
		"JpaRepository CrudRepository ListCrudRepository PagingAndSortingRepository R2dbcRepository JdbcTemplate NamedParameterJdbcTemplate JdbcClient EntityManager PanacheRepository PanacheEntity"}
	mongo     = &Sign{"mongo", "MongoRepository ReactiveMongoRepository MongoTemplate ReactiveMongoTemplate"}
	redis     = &Sign{"redis jedis lettuce", "RedisTemplate StringRedisTemplate ReactiveRedisTemplate RedisHash RedisConnectionFactory"}
	rabbit    = &Sign{"amqp rabbit", "RabbitListener RabbitTemplate AmqpTemplate RabbitMessagingTemplate"}
	kafka     = &Sign{"kafka", "KafkaListener KafkaTemplate EnableKafkaStreams StreamBridge"}
	jms       = &Sign{"activemq artemis jms", "JmsListener JmsTemplate"}
	pulsar    = &Sign{"pulsar", "PulsarListener PulsarTemplate"}
	rocket    = &Sign{"rocketmq", "RocketMQTemplate RocketMQMessageListener"}
	cassandra = &Sign{"cassandra", "CassandraRepository CassandraTemplate"}
	elastic   = &Sign{"elasticsearch", "ElasticsearchRepository ElasticsearchOperations"}
	neo4j     = &Sign{"neo4j", "Neo4jRepository Neo4jClient"}
	couchbase = &Sign{"couchbase", "CouchbaseRepository"}
	mail      = &Sign{"starter-mail quarkus-mailer", "JavaMailSender"}
	eureka    = &Sign{"eureka", "EnableEurekaClient"}
	oauth     = &Sign{"oauth2 spring-cloud-security oidc", "EnableResourceServer"}
	rails     = &Sign{Dependencies: "rails activerecord"}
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
