package deploy

import (
	"slices"
	"strings"
)

// A forward is one route of a proxy, with its addresses worked out.
type forward struct {
	Prefix  string
	Targets []Setting
	// Nodes are those at the targets.
	Nodes []string
}

func (s *state) routedPath(component, urlPath string) []Setting {
	p := s.program(component)
	if best, ok := longestMatch(p.routes, urlPath); ok {
		return p.targets(best)
	}
	for _, u := range s.unitsOf(component) {
		servesPage := slices.ContainsFunc(u.routes, func(r route) bool { return s.nodeAt(plain(r.Target, r.symbols)) == component })
		if best, ok := longestMatch(u.routes, urlPath); ok && servesPage {
			return p.targets(best)
		}
	}
	for _, proxy := range s.d.fronts.Ask(s.r, component) {
		if found := forwardedTo(s.d.forwards.Ask(s.r, proxy), urlPath); found != nil {
			return found
		}
	}
	if best, ok := longestMatch(p.development, urlPath); ok {
		return p.targets(best)
	}
	return nil
}

func (s *state) forwardsOf(node string) (forwards []forward) {
	p := s.program(node)
	for _, r := range p.routes {
		f := forward{Prefix: r.Prefix, Targets: p.targets(r)}
		for _, target := range f.Targets {
			f.Nodes = append(f.Nodes, p.nodeIn(target.Text))
		}
		forwards = append(forwards, f)
	}
	return forwards
}

// frontsOf lists the proxies that route to a node, and so are the origin of its pages.
func (s *state) frontsOf(node string) []string {
	return without(s.Nodes(), func(proxy string) bool {
		return proxy == node || !slices.ContainsFunc(s.d.forwards.Ask(s.r, proxy), func(f forward) bool { return slices.Contains(f.Nodes, node) })
	})
}

// forwardedTo gives the targets of all the routes with the longest prefix of a path.
func forwardedTo(forwards []forward, urlPath string) (targets []Setting) {
	longest := 0
	for _, f := range forwards {
		if !strings.HasPrefix(urlPath, f.Prefix) || len(f.Prefix) < longest {
			continue
		}
		if len(f.Prefix) > longest {
			longest, targets = len(f.Prefix), nil
		}
		targets = append(targets, f.Targets...)
	}
	return distinct(targets)
}

func longestMatch(routes []route, urlPath string) (best route, ok bool) {
	for _, r := range routes {
		if strings.HasPrefix(urlPath, r.Prefix) && (!ok || len(r.Prefix) > len(best.Prefix)) {
			best, ok = r, true
		}
	}
	return best, ok
}
