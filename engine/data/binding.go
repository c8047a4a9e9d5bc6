package data

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// frameworkKeys are the settings by which a framework, with no call in sight, binds a
// program to a topic or a queue.
var frameworkKeys = []struct {
	pattern   string
	kind      fact.AssetKind
	direction fact.Direction
}{
	{"spring.cloud.stream.bindings.*-in-*.destination", fact.TopicOrQueue, fact.Read},
	{"spring.cloud.stream.bindings.*input.destination", fact.TopicOrQueue, fact.Read},
	{"spring.cloud.stream.bindings.*-out-*.destination", fact.TopicOrQueue, fact.Write},
	{"spring.cloud.stream.bindings.*output.destination", fact.TopicOrQueue, fact.Write},
	{"spring.kafka.template.default-topic", fact.Topic, fact.Write},
	{"mp.messaging.incoming.*.topic", fact.Topic, fact.Read},
	{"mp.messaging.incoming.*.topics", fact.Topic, fact.Read},
	{"mp.messaging.incoming.*.queue.name", fact.Queue, fact.Read},
	{"mp.messaging.outgoing.*.topic", fact.Topic, fact.Write},
	{"mp.messaging.outgoing.*.exchange.name", fact.Topic, fact.Write},
}

// readBindings records the accesses that a file of settings makes through [frameworkKeys].
func (e *evaluator) readBindings(name string) {
	file := e.Reader.File(name)
	if file == nil {
		return
	}
	for _, binding := range file.Bindings {
		for _, key := range frameworkKeys {
			if !fact.MatchName(key.pattern, strings.ToLower(binding.Key)) {
				continue
			}
			for _, v := range e.expandedList(binding.Text) {
				site := fact.Site{Path: name, Line: binding.Line}
				e.found.Accesses = append(e.found.Accesses, found[fact.Access]{Fact: fact.Access{
					Site: site, Kind: key.kind, Direction: key.direction, Shape: key.pattern,
					Name:  assetName(key.kind, v),
					Trace: append([]fact.Step{{Site: site, Note: "sets " + binding.Key}}, v.Steps()...),
				}})
			}
		}
	}
}
