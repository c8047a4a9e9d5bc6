package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// routed lists the destinations of the program's own route table.
func (p *program) routed() []Connection {
	var found []Connection
	for _, r := range p.routes {
		for _, s := range p.targets(r) {
			// In a container, localhost is the proxy's own program, unless another node has that port.
			isElsewhere := s.isRemote() || strings.Contains(s.Text, address.Hole)
			if isElsewhere || len(p.images) == 0 || p.isCodeless() && p.hasOtherOnPort(s.Text) {
				found = append(found, connection(s, fact.HTTP, routeShape))
			}
		}
	}
	return found
}

func (p *program) hasOtherOnPort(text string) bool {
	return slices.ContainsFunc(address.Parse(text), func(a address.Address) bool {
		listener := p.onPort(p.component, a.Port).component
		return listener != "" && listener != p.component
	})
}

// targets are a route's addresses, with upstream names replaced by their servers.
func (p *program) targets(r route) []Setting {
	var found []Setting
	targets := preferRemote(p.query().fill(r.Target, r.symbols, r.file))
	if len(targets) == 0 {
		targets = []Setting{{Text: "http://" + address.Hole}}
	}
	for _, s := range through(targets, step(r.file, r.Span, "routes "+r.Prefix)) {
		scheme, _ := cutScheme(s.Text)
		servers := p.upstreams[upstreamName(s.Text)]
		if len(servers) == 0 {
			found = append(found, s)
		}
		for _, server := range servers {
			for _, to := range through(p.query().fill(server.Value, r.symbols, server.file), step(server.file, server.Span, "defines the upstream "+server.Key)) {
				if !strings.Contains(to.Text, "://") && !strings.HasPrefix(to.Text, "unix:") {
					to.Text = scheme + to.Text
				}
				found = append(found, Setting{to.Text, join(s.Trace, to.Trace)})
			}
		}
	}
	return found
}

func upstreamName(target string) string {
	_, rest := cutScheme(target)
	name, _, _ := strings.Cut(strings.TrimRight(rest, address.Hole), "/")
	return strings.ToLower(name)
}

// cutScheme splits an address after its "://", if it has one.
func cutScheme(text string) (scheme, rest string) {
	if i := strings.Index(text, "://"); i >= 0 {
		return text[:i+len("://")], text[i+len("://"):]
	}
	return "", text
}

// takeIngresses makes the cluster's routes those of the node that stands for its
// ingress: one with no code or workload that is named as they are, or as an ingress.
func (p *program) takeIngresses() {
	isController := hasWord(p.component, "ingress", "ingressgateway")
	if len(p.Policy.Roots(p.component)) > 0 || len(p.workloads) > 0 && !isController {
		return
	}
	units := p.unitsOf(p.component)
	if isController {
		units = p.unitsAt(slices.Concat(p.mentioning("Ingress"), p.mentioning("VirtualService"), p.mentioning("HTTPRoute"), p.mentioning("GRPCRoute")))
	}
	for _, u := range units {
		for _, r := range u.routes {
			if isController || p.exactly(r.Owner) == p.component {
				p.routes = append(p.routes, r)
			}
		}
	}
}

// discovered lists the workloads that a Traefik proxy finds by their labels.
func (p *program) discovered() []Connection {
	var found []Connection
	for _, proxy := range p.workloads {
		if !strings.HasSuffix(proxy.image, "traefik") {
			continue
		}
		for _, w := range proxy.unit.workloads {
			for _, label := range w.Labels {
				if strings.HasPrefix(label.Key, "traefik.") && strings.HasSuffix(label.Key, ".rule") && len(w.names) > 0 && w != proxy {
					found = append(found, connection(Setting{w.names[0], []fact.Step{step(w.file, label.Span, "asks for a route")}}, fact.HTTP, routeShape))
				}
			}
		}
	}
	return withoutRepeats(found)
}
