package catalog

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Starter is a library that connects to its server as soon as a program has it,
// at an address that is built in or that comes from outside the repository.
type Starter struct {
	// Sign shows the library, and Framework has what switches it off.
	Sign, Framework *Sign
	Client          fact.Client
	// Topic is a part of every folded key that says where it connects.
	Topic string
	// Server shows a program that is built as its server, and Products are what such a node is called.
	Server   *Sign
	Products string
}

// Starters is the table.
var Starters = []Starter{
	{Sign: needs("starter-netflix-eureka-client discovery-eureka"), Framework: eureka, Client: fact.HTTP, Topic: "eureka", Server: needs("eureka-server"), Products: "eureka"},
	{Sign: needs("cloud-starter-config"), Framework: configClient, Client: fact.HTTP, Topic: "config", Server: ConfigServer},
	{Sign: needs("starter-consul"), Framework: consul, Client: fact.HTTP, Topic: "consul", Products: "consul"},
	{Sign: needs("nacos-discovery nacos-config"), Framework: nacos, Client: fact.HTTP, Topic: "nacos", Products: "nacos"},
	{Sign: needs("starter-zookeeper"), Framework: zookeeper, Client: fact.Socket, Topic: "zookeeper", Products: "zookeeper"},
	{Sign: needs("starter-vault"), Framework: vault, Client: fact.HTTP, Topic: "vault", Products: "vault"},
	{Sign: needs("sleuth-zipkin starter-zipkin zipkin-reporter-brave"), Framework: zipkin, Client: fact.HTTP, Topic: "zipkin", Server: needs("zipkin-server"), Products: "zipkin"},
	{Sign: needs("spring-jaeger"), Framework: jaeger, Client: fact.Socket, Topic: "jaeger", Products: "jaeger"},
	{Sign: needs("axon-spring-boot-starter"), Framework: axon, Client: fact.GRPC, Topic: "axon", Products: "axon"},
	{Sign: needs("sidekiq resque"), Client: fact.Cache, Topic: "redis", Products: "redis valkey"},
}

// ExcludeKey starts the folded keys that list the auto-configurations which Spring Boot leaves out.
const ExcludeKey = "springautoconfigureexclude"

// DatabaseChoosers are the calls with which a model of Active Record picks one of several databases.
const DatabaseChoosers = "connects_to establish_connection connected_to"

// IsPageVariable reports a variable that a bundler writes into the code of a page.
func IsPageVariable(name string) bool {
	prefixes := []string{"VITE_", "REACT_APP_", "NEXT_PUBLIC_", "VUE_APP_", "NUXT_PUBLIC_", "PUBLIC_", "GATSBY_", "NG_APP_"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
