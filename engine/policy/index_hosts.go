package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func (x *Index) addNode(node *fact.Node) {
	x.nodes[node.ID] = node
	for _, host := range node.Hosts {
		x.addHost(host, node.ID)
		// A service's full cluster name implies its short one.
		if service, ok := clusterService(host); ok && !strings.Contains(service, "*") {
			x.addHost(service+".svc", node.ID)
		}
	}
}

func (x *Index) addHost(host, node string) {
	if x.hosts[host] == nil && strings.Contains(host, "*") {
		x.wildcards = append(x.wildcards, host)
	}
	if !slices.Contains(x.hosts[host], node) {
		x.hosts[host] = append(x.hosts[host], node)
	}
}

// NodesAt returns the nodes that answer at a host: none if it is unknown, and
// several if they share it and the port (zero if unknown) cannot tell them apart.
func (x *Index) NodesAt(host string, port int) []string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	nodes := x.nodesNamed(host)
	// Everything runs on localhost somewhere, so there only the port identifies.
	local := host == "localhost" || host == "127.0.0.1" || host == "::1"
	if len(nodes) <= 1 && !local {
		return nodes
	}
	listening := slices.DeleteFunc(slices.Clone(nodes), func(id string) bool { return !listens(x.nodes[id], port) })
	if len(listening) > 0 || local {
		return listening
	}
	return nodes
}

// NodesOnPort returns the nodes that declare an interface on a port.
func (x *Index) NodesOnPort(port int) []string {
	var nodes []string
	for i := range x.policy.Nodes {
		if node := &x.policy.Nodes[i]; listens(node, port) {
			nodes = append(nodes, node.ID)
		}
	}
	return nodes
}

func listens(node *fact.Node, port int) bool {
	return port != 0 && slices.ContainsFunc(node.Interfaces, func(i fact.Interface) bool { return i.Port == port })
}

func (x *Index) nodesNamed(host string) []string {
	names := []string{host, host + ".svc"}
	if service, ok := clusterService(host); ok {
		names = append(names, strings.TrimSuffix(host, ".cluster.local"), host+".cluster.local", service, service+".svc")
	} else if service, namespace, ok := strings.Cut(host, "."); ok {
		names = append(names, host+".svc.cluster.local")
		if namespace == "default" {
			names = append(names, service)
		}
	}
	for _, name := range names {
		if nodes := x.hosts[name]; nodes != nil {
			return nodes
		}
	}
	return x.hosts[x.longestWildcard(host)]
}

func (x *Index) longestWildcard(host string) string {
	best := ""
	for _, pattern := range x.wildcards {
		if ok, _ := path.Match(pattern, host); ok && cmp.Or(cmp.Compare(len(pattern), len(best)), cmp.Compare(best, pattern)) > 0 {
			best = pattern
		}
	}
	return best
}

// clusterService finds the service in a name of Kubernetes,
// [pod.]service.namespace.svc[.cluster.local], or of Consul, service.service.consul.
func clusterService(host string) (string, bool) {
	if name, ok := strings.CutSuffix(host, ".service.consul"); ok {
		return name[strings.LastIndex(name, ".")+1:], true
	}
	labels := strings.Split(strings.TrimSuffix(host, ".cluster.local"), ".")
	if last := len(labels) - 1; last >= 1 && labels[last] == "svc" {
		return labels[max(last-2, 0)], true
	}
	return "", false
}
