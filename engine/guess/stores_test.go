package guess

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestLikelyStore(t *testing.T) {
	nodes := strings.Fields("rooms-service rooms-db rooms-history-db visits visits-mongo bills-mongo redis redis-commander rabbitmq")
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
}
