package guess

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestLikelyStore(t *testing.T) {
	var nodes []Node
	for id := range strings.FieldsSeq("rooms-service rooms-db visits visits-mongo bills-mongo redis redis-commander rabbitmq") {
		nodes = append(nodes, Node{ID: id, IsDatabase: strings.HasSuffix(id, "db") || StoreImage(id) != ""})
	}
	for _, c := range []struct {
		name, caller string
		client       fact.Client
		port         int
		hint, want   string
	}{
		{"the caller's own database", "rooms-service", fact.Database, 3306, "mysql", "rooms-db"},
		{"the caller's own of several", "visits", fact.Database, 0, "mongodb", "visits-mongo"},
		{"the only one of a product, by its port", "visits", fact.Cache, 6379, "", "redis"},
		{"by a scheme", "visits", fact.Broker, 0, "amqp", "rabbitmq"},
		{"several, of which none is the caller's", "web", fact.Database, 27017, "", ""},
		{"another product", "visits", fact.Database, 5432, "postgres", ""},
		{"no store at all", "rooms-service", fact.HTTP, 8080, "http", ""},
	} {
		if got := LikelyStore(nodes, c.caller, c.client, c.port, c.hint); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	nodes = append(nodes[2:], Node{ID: "warehouse", IsDatabase: true})
	for hint, want := range map[string]string{"postgres": "warehouse", "": "warehouse", "cassandra": ""} {
		if got := LikelyStore(nodes, "web", fact.Database, 0, hint); got != want {
			t.Errorf("the one database that is nobody's own, for %q: got %q, want %q", hint, got, want)
		}
	}
}
