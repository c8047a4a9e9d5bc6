package adopt

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A candidate is one of the repository's CALM architectures.
type candidate struct {
	file string
	// nodes are the ids that it declares, and programs are the folders here that it has a node for.
	nodes, programs []string
}

// architectures finds CALM architectures, under any name that suggests one.
func (s *Survey) architectures() (found []string, err error) {
	named := slices.DeleteFunc(slices.Clone(s.files), func(file string) bool {
		lower := strings.ToLower(file)
		reason, _ := s.unruled.Ignored(file)
		suggests := strings.Contains(lower, "calm") || strings.Contains(lower, "arch")
		return !suggests || !slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(lower)) || reason != "" && reason != "documentation"
	})
	err = s.readEach(named, func(file string, text []byte) {
		isPattern := bytes.Contains(text, []byte("prefixItems")) || bytes.Contains(text, []byte(`"properties"`))
		if policy.MayBePolicy(file) || bytes.Contains(text, []byte("node-type")) && !isPattern {
			found = append(found, file)
		}
	})
	return found, err
}

// choose adopts the architecture that describes most of the programs here, and those
// that belong with it: one that describes other programs, or that adds to the same nodes.
// An example, another system's architecture or an older version is left out.
func (s *Survey) choose(p *Proposal, files []string) error {
	var candidates []candidate
	for _, file := range files {
		c, err := s.describe(file)
		if err != nil {
			return err
		}
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(len(b.programs)-len(a.programs), trueFirst(!isTooling(a.file), !isTooling(b.file)), len(b.nodes)-len(a.nodes))
	})
	nodes, programs := map[string]bool{}, map[string]bool{}
	for i, c := range candidates {
		shared := len(slices.DeleteFunc(slices.Clone(c.nodes), func(id string) bool { return !nodes[id] }))
		addsProgram := slices.ContainsFunc(c.programs, func(dir string) bool { return !programs[dir] })
		joined, _, err := s.governedBy(&Proposal{Architectures: append(slices.Clone(p.Architectures), c.file)})
		reason := ""
		switch {
		case err != nil:
			return err
		case i == 0:
		case rules.Fatal(joined) != nil:
			reason = "It cannot be joined with the others: " + rules.Fatal(joined).Message
		case addsProgram && !isTooling(c.file):
		case shared*2 > len(c.nodes):
			reason = "It repeats most of the nodes, as another version would."
		case shared == 0 || isTooling(c.file):
			reason = "It describes no other program here."
		}
		if reason != "" {
			p.LeftOut = append(p.LeftOut, c.file+": "+reason)
			continue
		}
		p.Architectures = append(p.Architectures, c.file)
		maps.Copy(nodes, setOf(c.nodes))
		maps.Copy(programs, setOf(c.programs))
	}
	slices.Sort(p.Architectures)
	return nil
}

func (s *Survey) describe(file string) (candidate, error) {
	c, alone := candidate{file: file}, &Proposal{Architectures: []string{file}}
	governing, _, err := s.governedBy(alone)
	if err != nil {
		return c, err
	}
	for _, node := range governing.Nodes {
		c.nodes = append(c.nodes, node.ID)
	}
	s.match(alone, policy.NewIndex(governing, s.whole.Repo))
	for _, node := range alone.Nodes {
		c.programs = append(c.programs, node.Paths...)
	}
	return c, nil
}

// governedBy returns the policy that the repository would have with a proposal's config, and the tree that holds it.
func (s *Survey) governedBy(p *Proposal) (*fact.Policy, tree.Tree, error) {
	trial := tree.Over(s.whole.Head)
	trial.Write(policy.ConfigPath, []byte(p.Config().Text))
	governing, err := policy.Load(observe.Source(trial, s.whole.Repo, s.whole.Elsewhere))
	return governing, trial, err
}
