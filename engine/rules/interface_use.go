package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var interfaceUse = &Rule{
	ID:       "AR-IFACE-001",
	Severity: fact.Error,
	Title:    "uses a declared relationship on another port, or a weaker or different protocol",
	Doc: "A call must fit one of the interfaces that its relationship names, or any interface of the callee if it names none. " +
		"With several relationships between two nodes, one that fits is enough.\n\n" +
		"Plaintext satisfies an encrypted protocol only where the relationship's `metadata.tls` is `mesh`. HTTPS satisfies HTTP. gRPC satisfies HTTP, a native database driver satisfies JDBC, and anything satisfies TCP. " +
		"What an address does not show proves nothing: with no scheme the protocol is not checked, and with no port the port is not. " +
		"Neither is a port published on the local machine, which need not be the one that the callee listens on.",
	Fix:           "Use the declared port and protocol, or have an architect change the relationship.",
	Architectural: true,
	Run: func(p *Pass) {
		p.reportEdges(func(edge Edge) (Violation, bool) {
			if edge.Guess || len(edge.Relationships) == 0 {
				return Violation{}, false
			}
			return misuse(edge, entrancesOf(p.Policy.Node(edge.To), edge.Relationships))
		})
	},
}

// An entrance is one declared way to make a call.
type entrance struct {
	relationship fact.Relationship
	fact.Interface
}

func entrancesOf(callee *fact.Node, relationships []fact.Relationship) []entrance {
	var entrances []entrance
	for _, r := range relationships {
		named := r.Interfaces
		if r.To != callee.ID {
			named = nil // they are the interfaces of a container, or of the caller
		}
		before := len(entrances)
		for _, i := range callee.Interfaces {
			// Unless it is named, an interface such as an image is no way in.
			listens := i.Port != 0 || i.Protocol != ""
			if slices.Contains(named, i.ID) || len(named) == 0 && listens {
				entrances = append(entrances, entrance{r, i})
			}
		}
		if len(entrances) == before {
			entrances = append(entrances, entrance{relationship: r})
		}
	}
	return entrances
}

// misuse describes how a call misses every entrance, if it does.
func misuse(edge Edge, entrances []entrance) (Violation, bool) {
	var nearest *Violation
	for _, e := range entrances {
		isOtherPort := e.Port != 0 && edge.Port != 0 && e.Port != edge.Port
		if isOtherPort && !fact.IsLocal(edge.Host) {
			continue
		}
		v, wrong := wrongProtocol(edge, e)
		if !wrong {
			return Violation{}, false
		}
		nearest = cmp.Or(nearest, &v)
	}
	if nearest != nil {
		return *nearest, true
	}
	return wrongPort(edge, entrances), true
}

func wrongProtocol(edge Edge, e entrance) (Violation, bool) {
	declared, fault := cmp.Or(e.relationship.Protocol, e.Protocol), "a different protocol from"
	// A mesh encrypts what the code sends in plaintext.
	isWeaker := func(protocol string) bool { return !e.relationship.MeshTLS && weaker(edge.Endpoint, protocol) }
	switch {
	case isWeaker(declared):
		fault = "weaker than"
	case isWeaker(e.Protocol):
		declared, fault = e.Protocol, "weaker than"
	case !different(edge.Endpoint, declared), e.Protocol != "" && protocolNamed(e.Protocol).family != "" && !different(edge.Endpoint, e.Protocol):
		return Violation{}, false
	}
	return Violation{
		Relationship: e.relationship.ID,
		Subject:      "protocol " + edge.Scheme,
		Summary:      fmt.Sprintf("%s calls %s over %s, which is %s the declared %s.", edge.From, edge.To, edge.Scheme, fault, strings.ToUpper(declared)),
		Guidance: fmt.Sprintf("Call %s over %s. If %s is intended, change the protocol of relationship %s and of its interface, which asks for review.",
			edge.To, strings.ToUpper(declared), edge.Scheme, e.relationship.ID),
	}, true
}

func wrongPort(edge Edge, entrances []entrance) Violation {
	var ports []string
	for _, e := range entrances {
		if port := strconv.Itoa(e.Port); !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	id, declared := entrances[0].relationship.ID, strings.Join(ports, " or ")
	return Violation{
		Relationship: id,
		Subject:      "port " + strconv.Itoa(edge.Port),
		Summary:      fmt.Sprintf("%s calls %s on port %d, but the declared port is %s.", edge.From, edge.To, edge.Port, declared),
		Guidance: withSnippet(
			fmt.Sprintf("Use port %s. If port %d is intended, give %s this interface and name it in relationship %s, which asks for review:", declared, edge.Port, edge.To, id),
			interfaceSnippet(edge.To, edge)),
	}
}
