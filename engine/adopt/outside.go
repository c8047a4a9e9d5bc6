package adopt

import (
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// addCalled makes a node of each host that is surely called and that no node has.
// It reports whether it made any.
func (s *Survey) addCalled(snapshot *fact.Snapshot) (added bool) {
	calls := rules.Bind(policy.NewIndex(snapshot.Base.Policy, snapshot.Repo), snapshot.Head.Endpoints)
	slices.SortStableFunc(calls, bestFirst)
	for _, call := range calls {
		if call.To != "" || s.byHost[call.Host] != nil || !isHostName(call.Host) {
			continue
		}
		if spare, ok := s.spare[call.Host]; ok {
			s.addWorkload(spare)
		} else if showsSystem(call) {
			node := &Node{Type: typeOf(call.Client), Origin: call.Path, Guess: "It is called, and nothing here deploys it."}
			if node.Type == "service" && strings.Contains(call.Host, ".") {
				node.Type = "external"
			}
			s.addHosts(s.add(call.Host, node), []string{call.Host})
		}
		added = added || s.byHost[call.Host] != nil
	}
	return added
}

// showsSystem tells a call to a system that deserves a box from one to a bare word,
// a number, or a name that is reserved for examples.
func showsSystem(call rules.Edge) bool {
	_, err := netip.ParseAddr(call.Host)
	labels := strings.Split(call.Host, ".")
	ending, domain := labels[len(labels)-1], strings.Join(labels[max(0, len(labels)-2):], ".")
	isReserved := len(labels) > 1 && spell.Among(" example test invalid localhost ", ending) || spell.Among(" example.com example.org example.net ", domain)
	isAddress := call.Scheme != "" || call.Port != 0 || len(labels) > 1 || call.Client != fact.HTTP && catalog.IsDatabaseFile(call.Path)
	return call.Grade != fact.Guessed && isAddress && err != nil && !isReserved
}

func isHostName(name string) bool {
	parsed := address.Parse(name)
	return len(parsed) == 1 && parsed[0].Known() && parsed[0].Host == name && !parsed[0].Local()
}

// gaps says what the draft leaves for a person to add: the hosts that got no node,
// and the databases that only a driver shows.
func (s *Survey) gaps(g *Graph) (gaps []string) {
	for _, call := range g.Unknown {
		gaps = append(gaps, fmt.Sprintf("%s may call %s, at %s:%d.", call.From, call.Host, call.Path, call.Line))
	}
	for _, file := range slices.Sorted(maps.Keys(s.builds)) {
		i := slices.IndexFunc(s.nodes, func(node *Node) bool { return slices.Contains(node.Paths, path.Dir(file)) })
		if i < 0 || slices.ContainsFunc(g.Edges, func(e Edge) bool { return e.From == s.nodes[i].ID && s.byHost[e.To].Type == "database" }) {
			continue
		}
		for _, d := range s.builds[file].Dependencies {
			if !d.Development && catalog.DatabaseDriver.ShownBy(d.Name) {
				gaps = append(gaps, fmt.Sprintf("%s has a database driver, at %s:%d, and nothing here gives its database's host.", s.nodes[i].ID, file, d.Line))
				break
			}
		}
	}
	return gaps
}
