package adopt

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Proposal is a mapping for an architecture that a repository has already.
type Proposal struct {
	Draft
	// Architectures are its files.
	Architectures []string
	// Configured is true if a config exists, or a central policy stands in for one.
	Configured bool
}

// Config is the config that the repository lacks.
func (p *Proposal) Config() File { return File{policy.ConfigPath, p.config(p.Architectures)} }

// Propose maps the surveyed programs to the nodes of the repository's own
// architecture. It returns nil if there is none.
func (s *Survey) Propose() (*Proposal, error) {
	governing, err := policy.Load(observe.Source(s.whole.Head, s.whole.Repo, s.whole.Elsewhere))
	if err != nil {
		return nil, err
	}
	p := &Proposal{Configured: slices.ContainsFunc(s.files, isConfig) || governing != nil && len(s.architectures()) == 0}
	if !p.Configured {
		if p.Architectures = s.architectures(); len(p.Architectures) == 0 {
			return nil, nil
		}
		trial := tree.Over(s.whole.Head)
		trial.Write(policy.ConfigPath, []byte(p.Config().Text))
		if governing, err = policy.Load(observe.Source(trial, s.whole.Repo, s.whole.Elsewhere)); err != nil {
			return nil, err
		}
	}
	s.match(p, policy.NewIndex(governing, s.whole.Repo))
	return p, nil
}

func isConfig(file string) bool {
	return policy.MayBePolicy(file) && strings.HasPrefix(path.Base(file), "config.y")
}

// architectures finds CALM architectures, under any name that suggests one.
func (s *Survey) architectures() []string {
	return slices.DeleteFunc(slices.Clone(s.files), func(file string) bool {
		lower := strings.ToLower(file)
		reason, _ := s.unruled.Ignored(file)
		suggests := strings.Contains(lower, "calm") || strings.Contains(lower, "arch")
		if !suggests || !slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(lower)) || reason != "" && reason != "documentation" {
			return true
		}
		text := s.text(file)
		isPattern := bytes.Contains(text, []byte("prefixItems")) || bytes.Contains(text, []byte(`"properties"`))
		return !policy.MayBePolicy(file) && (!bytes.Contains(text, []byte("node-type")) || isPattern)
	})
}

// match gives each program to the node that is named most like it. A node with
// a mapping of its own, in the config or its metadata, keeps it.
func (s *Survey) match(p *Proposal, index *policy.Index) {
	exact, loose := spellings(index.Policy().Nodes)
	for _, program := range s.draft().Nodes {
		if len(program.Paths) == 0 || p.Configured && index.Owner(program.Paths[0], "") != "" {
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
		p.Unmapped = s.unmapped(&p.Draft)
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
