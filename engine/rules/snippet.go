package rules

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// withSnippet appends text to paste to a piece of guidance.
func withSnippet(prose string, lines ...string) string {
	return prose + "\n\n    " + strings.Join(lines, "\n    ")
}

// Quote makes a string literal that is valid in both JSON and YAML.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// connectsSnippet is the CALM relationship that declares a call.
func connectsSnippet(from, to, scheme string) []string {
	head := `{"unique-id": ` + Quote(from+"-to-"+to) + ","
	if protocol := calmProtocol(scheme); protocol != "" {
		head += ` "protocol": ` + Quote(protocol) + ","
	}
	return []string{
		head,
		fmt.Sprintf(` "relationship-type": {"connects": {"source": {"node": %s}, "destination": {"node": %s}}}}`, Quote(from), Quote(to)),
	}
}

// grantSnippet is the CALM relationship that grants an access.
func grantSnippet(from, asset string, direction fact.Direction) []string {
	lines := connectsSnippet(from, asset, "")
	lines[0] += fmt.Sprintf(` "metadata": {"access": %s},`, Quote(string(direction)))
	return lines
}

// interfaceSnippet is the CALM interface that an edge uses.
func interfaceSnippet(node string, edge Edge) string {
	id, port := node+"-address", ""
	if edge.Port != 0 {
		id, port = fmt.Sprintf("%s-%d", node, edge.Port), fmt.Sprintf(`, "port": %d`, edge.Port)
	}
	return fmt.Sprintf(`{"unique-id": %s, "host": %s%s}`, Quote(id), Quote(edge.Host), port)
}
