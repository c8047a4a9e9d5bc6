package adopt

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Proposal is a mapping for an architecture that a repository has already.
type Proposal struct {
	Draft
	// Architectures are its files.
	Architectures []string
	// LeftOut says, for each other CALM architecture in the repository, why it is not among them.
	LeftOut []string
	// Configured is true if a config exists, or a central policy stands in for one.
	Configured bool
}

// Config is the config that the repository lacks.
func (p *Proposal) Config() File { return File{policy.ConfigPath, p.config(p.Architectures)} }

// Propose maps the surveyed programs to the nodes of the repository's own architecture,
// and lists the imports between them that it does not allow. It returns nil if there is none.
func (s *Survey) Propose(ctx context.Context) (*Proposal, error) {
	governing, err := policy.Load(observe.Source(s.whole.Head, s.whole.Repo, s.whole.Elsewhere))
	if err != nil {
		return nil, err
	}
	if governing != nil && governing.UnderBaseline.ControlsOnly {
		governing = nil // a baseline is no architecture
	}
	files, err := s.architectures()
	p := &Proposal{Configured: slices.ContainsFunc(s.files, isConfig) || governing != nil && len(files) == 0}
	if err != nil || !p.Configured && len(files) == 0 {
		return nil, err
	}
	request := s.whole
	if !p.Configured {
		if err := s.choose(p, files); err != nil {
			return nil, err
		}
		if governing, _, err = s.governedBy(p); err != nil {
			return nil, err
		}
	}
	if s.match(p, policy.NewIndex(governing, s.whole.Repo)); !p.Configured {
		if _, request.Policy, err = s.governedBy(p); err != nil {
			return nil, err
		}
	}
	snapshot, err := s.observer.Observe(ctx, request)
	if err != nil {
		return nil, err
	}
	p.Imports = undeclaredImports(snapshot)
	return p, nil
}

func isConfig(file string) bool {
	return policy.MayBePolicy(file) && strings.HasPrefix(path.Base(file), "config.y")
}

// match gives each program to the node that is named most like it. A node with
// a mapping of its own, in the config or its metadata, keeps it.
func (s *Survey) match(p *Proposal, index *policy.Index) {
	exact, loose := spellings(index.Policy().Nodes)
	for _, program := range s.draft().Nodes {
		isMapped := func(dir string) bool { return index.Owner(dir, "") != "" }
		if len(program.Paths) == 0 || p.Configured && slices.ContainsFunc(s.laidOut(&Draft{Nodes: []Node{program}}).Nodes[0].Paths, isMapped) {
			continue
		}
		id, guess := index.Owner(program.Paths[0], ""), ""
		names := append([]string{program.ID}, program.Hosts...)
		for _, name := range names {
			id = cmp.Or(id, exact[strings.Join(spell.Words(name), "")])
		}
		for _, name := range names {
			if id == "" {
				id, guess = loose[looseStem(name)], "The names are only alike."
			}
		}
		if id == "" {
			p.Unmapped = append(p.Unmapped, program.Paths...)
		} else {
			p.Nodes = append(p.Nodes, Node{ID: id, Paths: program.Paths, Guess: cmp.Or(guess, program.Guess)})
		}
	}
	if !p.Configured {
		p.keepImplied(index, s.folders)
		s.laidOut(&p.Draft)
	}
}

// keepImplied writes down the folders that nodes own by name or metadata, which
// a config with a mapping no longer implies.
func (p *Proposal) keepImplied(index *policy.Index, all folders) {
	mapped := map[string]bool{}
	for _, node := range p.Nodes {
		for _, dir := range node.Paths {
			mapped[dir] = true
		}
	}
	for _, m := range index.Policy().Mapping {
		if !m.ByName && m.Symbol == "" && !mapped[m.Path] {
			mapped[m.Path], p.Nodes = true, append(p.Nodes, Node{ID: m.Node, Paths: []string{m.Path}})
		}
	}
	for _, dir := range all.sorted() {
		if owner := index.Owner(dir, ""); owner != "" && !within(mapped, dir) && !holdsAny(dir, mapped) {
			mapped[dir], p.Nodes = true, append(p.Nodes, Node{ID: owner, Paths: []string{dir}})
		}
	}
}

// spellings has the nodes that can hold code by each of their names, and by
// what those are about. A spelling that two share denotes neither.
func spellings(nodes []fact.Node) (exact, loose guess.Spellings) {
	exact, loose = guess.Spellings{}, guess.Spellings{}
	for _, node := range nodes {
		if node.Type == "database" || node.Type == "actor" {
			continue
		}
		for _, name := range append([]string{node.ID, node.Name}, node.Hosts...) {
			exact.Claim(strings.Join(spell.Words(name), ""), node.ID)
			loose.Claim(looseStem(name), node.ID)
		}
	}
	return exact, loose
}

func looseStem(name string) string { return strings.TrimSuffix(guess.Stem(name), "s") }
