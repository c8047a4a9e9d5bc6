package catalog

import (
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Convention is a setting at which a framework or proxy connects by itself,
// so that no code names the host.
type Convention struct {
	// Key is the setting, in lower case without separators. A * is any text.
	Key string
	// Port replaces the last word of Key, which names the host, to name the port.
	Port   string
	Client fact.Client
	// After is what must stand before the address, where the key has other uses too.
	After string
	// Route marks an entry of a gateway's table.
	Route bool
	// Sign shows that a program uses the framework, when the setting comes from
	// outside its folder. Nil means that the key alone shows it.
	Sign *Sign
	// Default is where a program with the Sign's dependency connects when the
	// key is not set.
	Default string
}

// Conventions is the table. Adding a framework is adding rows here.
var Conventions = []Convention{
	// Gateways.
	{Key: "springcloudgateway*routes*uri", Client: fact.HTTP, Route: true},
	{Key: "zuulroutes*url", Client: fact.HTTP, Route: true},
	{Key: "zuulroutes*serviceid", Client: fact.HTTP, Route: true},
	{Key: "*ribbonlistofservers", Client: fact.HTTP, Route: true},
	{Key: "*clusters*destinations*address", Client: fact.HTTP, Route: true},                       // YARP
	{Key: "*routes*downstreamhostandports*host", Port: "port", Client: fact.HTTP, Route: true},    // Ocelot
	{Key: "*routes*servicename", Client: fact.HTTP, Route: true},                                  // Ocelot with discovery
	{Key: "*clusters*socketaddressaddress", Port: "portvalue", Client: fact.Socket, Route: true},  // Envoy
	{Key: "*clusters*hosts*url", Client: fact.Socket, Route: true},                                // Envoy
	{Key: "*services*loadbalancerservers*url", Client: fact.HTTP, Route: true},                    // Traefik
	{Key: "tcpservices*loadbalancerservers*address", Client: fact.Socket, Route: true},            // Traefik
	{Key: "endpoints*backend*host*", Client: fact.HTTP, Route: true},                              // KrakenD
	{Key: "serviceendpoints*url", Client: fact.HTTP, Route: true, Sign: needs("express-gateway")}, // Express Gateway
	{Key: "subgraphs*routingurl", Client: fact.HTTP, Route: true},                                 // Apollo Router

	// Spring.
	{Key: "springdatasource*url", Client: fact.Database, Sign: jdbc},
	{Key: "*datasource*jdbcurl", Client: fact.Database, Sign: jdbc},
	{Key: "springshardingsphere*url", Client: fact.Database, Sign: jdbc},
	{Key: "springr2dbcurl", Client: fact.Database, Sign: jdbc},
	{Key: "springflywayurl", Client: fact.Database, Sign: jdbc},
	{Key: "springliquibaseurl", Client: fact.Database, Sign: jdbc},
	{Key: "spring*mongodburi", Client: fact.Database, Sign: mongo},
	{Key: "spring*mongodbhost", Port: "port", Client: fact.Database, Sign: mongo},
	{Key: "spring*redisurl", Client: fact.Cache, Sign: redis},
	{Key: "spring*redishost", Port: "port", Client: fact.Cache, Sign: redis},
	{Key: "spring*redis*nodes*", Client: fact.Cache, Sign: redis},
	{Key: "spring*cassandracontactpoints*", Client: fact.Database, Sign: cassandra},
	{Key: "springelasticsearch*uris*", Client: fact.Database, Sign: elastic},
	{Key: "springdataelasticsearchclusternodes", Client: fact.Database, Sign: elastic},
	{Key: "spring*neo4juri", Client: fact.Database, Sign: neo4j},
	{Key: "springcouchbaseconnectionstring", Client: fact.Database, Sign: couchbase},
	{Key: "spring*rabbitmqhost", Port: "port", Client: fact.Broker, Sign: rabbit},
	{Key: "spring*rabbitmqaddresses*", Client: fact.Broker, Sign: rabbit},
	{Key: "springkafka*bootstrapservers*", Client: fact.Broker, Sign: kafka},
	{Key: "springcloudstream*kafka*brokers*", Client: fact.Broker, Sign: kafka},
	{Key: "spring*schemaregistryurl", Client: fact.HTTP, Sign: kafka},
	{Key: "springactivemqbrokerurl", Client: fact.Broker, Sign: jms},
	{Key: "springartemisbrokerurl", Client: fact.Broker, Sign: jms},
	{Key: "springartemishost", Port: "port", Client: fact.Broker, Sign: jms},
	{Key: "springpulsarclientserviceurl", Client: fact.Broker, Sign: pulsar},
	{Key: "*rocketmq*nameserver", Client: fact.Broker, Sign: rocket},
	{Key: "springmailhost", Port: "port", Client: fact.Socket, Sign: mail},
	{Key: "springldapurls*", Client: fact.Socket, Sign: needs("ldap")},
	{Key: "springcloudopenfeignclientconfig*url", Client: fact.HTTP, Sign: needs("feign")},
	{Key: "springhttpserviceclient*baseurl", Client: fact.HTTP},
	{Key: "grpcclient*address", Client: fact.GRPC, Sign: needs("grpc")},
	{Key: "springgrpcclient*address", Client: fact.GRPC, Sign: needs("grpc")},
	{Key: "springsecurityoauth2*issueruri", Client: fact.HTTP, Sign: oauth},
	{Key: "springsecurityoauth2*jwkseturi", Client: fact.HTTP, Sign: oauth},
	{Key: "springsecurityoauth2*introspectionuri", Client: fact.HTTP, Sign: oauth},
	{Key: "*securityoauth2*tokenuri", Client: fact.HTTP, Sign: oauth},
	{Key: "*securityoauth2*infouri", Client: fact.HTTP, Sign: oauth},
	{Key: "keycloakauthserverurl", Client: fact.HTTP, Sign: needs("keycloak")},
	{Key: "springconfigimport*", After: "configserver:", Client: fact.HTTP},
	{Key: "springcloudconfiguri*", Client: fact.HTTP, Sign: configClient},
	{Key: "springcloudconfigdiscoveryserviceid", Client: fact.HTTP, Sign: configClient},
	{Key: "eurekaclientserviceurl*", Client: fact.HTTP, Sign: eureka},
	{Key: "springcloudconsulhost", Port: "port", Client: fact.HTTP, Sign: consul},
	{Key: "springcloudnacos*serveraddr", Client: fact.HTTP, Sign: nacos},
	{Key: "springcloudzookeeperconnectstring", Client: fact.Socket, Sign: zookeeper},
	{Key: "springcloudvaulturi", Client: fact.HTTP, Sign: vault},
	{Key: "springcloudvaulthost", Port: "port", Client: fact.HTTP, Sign: vault},
	{Key: "springbootadmin*url", Client: fact.HTTP, Sign: needs("admin-starter-client")},
	{Key: "springzipkinbaseurl", Client: fact.HTTP, Sign: zipkin},
	{Key: "management*zipkin*endpoint", Client: fact.HTTP, Sign: zipkin},
	{Key: "management*otlp*endpoint", Client: fact.HTTP, Sign: needs("otlp opentelemetry")},
	{Key: "axonaxonserverservers", Client: fact.GRPC, Sign: axon},
	{Key: "dubboregistryaddress", Client: fact.Socket, Sign: needs("dubbo")},
	{Key: "eventuatelocalkafkabootstrapservers", Client: fact.Broker, Sign: needs("eventuate")},
	{Key: "springaiopenaibaseurl", Client: fact.SDK, Sign: needs("spring-ai-starter-model-openai spring-ai-openai"), Default: "https://api.openai.com"},
	{Key: "springaianthropicbaseurl", Client: fact.SDK, Sign: needs("spring-ai-starter-model-anthropic spring-ai-anthropic"), Default: "https://api.anthropic.com"},
	{Key: "springaimistralaibaseurl", Client: fact.SDK, Sign: needs("spring-ai-starter-model-mistral spring-ai-mistral"), Default: "https://api.mistral.ai"},
	{Key: "springaiollamabaseurl", Client: fact.SDK, Sign: needs("ollama")},

	// Registries, config servers, tracers and log shippers, whose libraries and agents read their own keys.
	{Key: "apollometa", Client: fact.HTTP, Sign: needs("apollo-client")},
	{Key: "apolloconfigservice", Client: fact.HTTP, Sign: needs("apollo-client")},
	{Key: "springcloudsentineltransportdashboard", Client: fact.HTTP, Sign: needs("sentinel")},
	{Key: "seata*serveraddr", Client: fact.Socket, Sign: needs("seata")},
	{Key: "seataservicegrouplist*", Client: fact.Socket, Sign: needs("seata")},
	{Key: "dubboconfigcenteraddress", Client: fact.Socket, Sign: needs("dubbo")},
	{Key: "consulclientdefaultzone", Client: fact.HTTP, Sign: needs("micronaut-discovery")},
	{Key: "eurekaclientdefaultzone", Client: fact.HTTP, Sign: needs("micronaut-discovery")},
	{Key: "opentracingjaeger*senderhost", Port: "port", Client: fact.Socket, Sign: jaeger},
	{Key: "opentracingjaeger*senderurl", Client: fact.HTTP, Sign: jaeger},
	{Key: "jaegeragenthost", Port: "port", Client: fact.Socket, Sign: jaeger},
	{Key: "otelexporterjaeger*endpoint", Client: fact.Socket, Sign: jaeger},
	{Key: "otelexporterzipkinendpoint", Client: fact.HTTP, Sign: zipkin},
	{Key: "quarkusotelexporterotlp*endpoint", Client: fact.Socket, Sign: needs("opentelemetry")},
	{Key: "ddagenthost", Client: fact.Socket, Sign: needs("dd-trace ddtrace datadog")},
	{Key: "ddtraceagenturl", Client: fact.HTTP, Sign: needs("dd-trace ddtrace datadog")},
	{Key: "elasticapmserverurl*", Client: fact.HTTP, Sign: needs("elastic-apm apm-agent")},
	{Key: "swagentcollectorbackendservices", Client: fact.GRPC},
	{Key: "loggingappender*host", Port: "port", Client: fact.Socket}, // of Logback and Log4j
	{Key: "quarkusloghandlergelfhost", Port: "port", Client: fact.Socket, Sign: needs("gelf")},
	{Key: "serilogwriteto*argsserverurl", Client: fact.HTTP, Sign: needs("serilog")},
	{Key: "serilogwriteto*argsnodeuris", Client: fact.HTTP, Sign: needs("serilog")},
	{Key: "serilogwriteto*argsuri", Client: fact.HTTP, Sign: needs("serilog")},

	// Quarkus, Micronaut, MicroProfile and plain JPA.
	{Key: "quarkusdatasource*url", Client: fact.Database, Sign: jdbc},
	{Key: "quarkusmongodb*connectionstring", Client: fact.Database, Sign: mongo},
	{Key: "quarkusredis*hosts", Client: fact.Cache, Sign: redis},
	{Key: "quarkusrestclient*url", Client: fact.HTTP},
	{Key: "quarkusrestclient*uri", Client: fact.HTTP},
	{Key: "quarkusgrpcclients*host", Port: "port", Client: fact.GRPC},
	{Key: "quarkusstork*addresslist", Client: fact.HTTP},
	{Key: "quarkusoidc*authserverurl", Client: fact.HTTP, Sign: oauth},
	{Key: "*mpresturl", Client: fact.HTTP},
	{Key: "*mpresturi", Client: fact.HTTP},
	{Key: "mpmessaging*bootstrapservers", Client: fact.Broker, Sign: kafka},
	{Key: "mpmessaging*host", Port: "port", Client: fact.Broker, Sign: rabbit},
	{Key: "rabbitmqhost", Port: "port", Client: fact.Broker, Sign: needs("messaging-rabbitmq")},
	{Key: "amqphost", Port: "port", Client: fact.Broker, Sign: needs("messaging-amqp")},
	{Key: "kafkabootstrapservers", Client: fact.Broker, Sign: needs("messaging-kafka micronaut-kafka")},
	{Key: "datasources*url", Client: fact.Database, Sign: needs("micronaut")},
	{Key: "micronauthttpservices*url*", Client: fact.HTTP},
	{Key: "*persistencejdbcurl", Client: fact.Database},
	{Key: "*hibernateconnectionurl", Client: fact.Database},
	{Key: "jndi*servername", Port: "portnumber", Client: fact.Database}, // an application server's data source
	{Key: "jndi*url", Client: fact.Database},
	{Key: "jdbcurl", Client: fact.Database}, // a pool's, among Spring's XML beans

	// Rails, and libraries that read a variable by themselves.
	{Key: "databaseurl", Client: fact.Database, Sign: needs("rails activerecord prisma dj-database-url doctrine")},
	{Key: "datasourceurl", Client: fact.Database}, // Prisma
	{Key: "redisurl", Client: fact.Cache, Sign: needs("sidekiq resque actioncable")},
	{Key: "dbhost", Port: "port", Client: fact.Database, Sign: needs("laravel/framework")},
	{Key: "productionhost", Port: "port", Client: fact.Database, Sign: needs("sequelize")},
	{Key: "pghost", Port: "port", Client: fact.Database, Sign: needs("psycopg asyncpg pg lib/pq")},
	{Key: "celerybrokerurl", Client: fact.Broker, Sign: needs("celery")},
	{Key: "celeryresultbackend", Client: fact.Cache, Sign: needs("celery")},
	{Key: "messengertransportdsn", Client: fact.Broker, Sign: needs("symfony/messenger")},
	{Key: "frameworkhttpclient*baseuri", Client: fact.HTTP},
	{Key: "locusthost", Client: fact.HTTP},
	{Key: "flagdhost", Port: "port", Client: fact.GRPC, Sign: needs("flagd")},
	{Key: "otelexporterotlp*endpoint", Client: fact.Socket, Sign: needs("otlp")},
}

// DatabaseFileConventions hold only in a file that exists to name a store, such
// as Rails' database.yml. Keys start with the name of an environment.
var DatabaseFileConventions = []Convention{
	{Key: "*url", Client: fact.Database, Sign: rails},
	{Key: "*host", Port: "port", Client: fact.Database, Sign: rails},
}

// IsDatabaseFile reports whether DatabaseFileConventions hold in a file.
func IsDatabaseFile(path string) bool {
	return strings.HasSuffix(path, "config/database.yml") || strings.HasSuffix(path, "config/mongoid.yml") || strings.HasSuffix(path, "ormconfig.json")
}

// IsInjected reports a key of Symfony's container, which hands the value to a
// constructor that never spells the key.
func IsInjected(key string) bool {
	return strings.HasPrefix(key, "parameters.") || strings.HasPrefix(key, "services.") && strings.Contains(key, ".arguments")
}

// Matches reports whether a key, in lower case without separators, is this one.
func (c *Convention) Matches(key string) bool { return fact.MatchName(c.Key, key) }

// Address is the part of the key's value that says where to connect, if any.
func (c *Convention) Address(value string) (string, bool) {
	_, address, ok := strings.Cut(value, c.After)
	return address, ok && address != "no://op" && address != "true" && address != "false"
}

var signWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, sign := range [...]*Sign{jdbc, mongo, redis, rabbit, kafka, jms, pulsar, rocket, cassandra, elastic, neo4j, couchbase, mail, eureka, oauth} {
		for word := range strings.FieldsSeq(sign.Words) {
			words[word] = true
		}
	}
	return words
})
