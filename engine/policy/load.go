package policy

import (
	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Load reads the policy that governs a repository, or nil if none does. It is
// quick and lenient: it compiles no schema, and reports as problems only the
// faults that it meets on its way. The error is for a failure to read.
func Load(src Source) (*fact.Policy, error) {
	return load(src, quick).result()
}

// A depth says how much work a load does, and how much it forgives.
type depth int

const (
	// quick searches the repository only for what rules on code need.
	quick depth = iota
	// thorough finds every document, and forgives what leaves the meaning clear.
	thorough
	strict
)

// A loader gathers one policy from the repositories that hold it.
type loader struct {
	depth  depth
	home   *repo
	others map[string]*repo
	policy *fact.Policy
	// nodes finds a node's place in the policy by its id.
	nodes map[string]int
	// relationships are the first declared with each id.
	relationships map[string]*calm.Relationship
	// central is the account's policy, while the repository's own is read on top of it.
	central *Index
	// otherControls are the ids of the central controls that a baseline leaves out.
	otherControls []string
	// files finds the file that a value came from, by the value's root.
	files map[*document.Value]*file
	// architectures are the documents whose nodes are enforced.
	architectures []*architecture
	// remote are the URLs that no file of this repository stands for, but a pin.
	remote []string
	// sought holds the policy's Sought, and reported each problem's rule and message.
	sought   map[string]bool
	reported map[[2]string]bool
	// mappingSites locate the mappings that a config spells out.
	mappingSites map[fact.Mapping]fact.Site
	// shared are the controls read so far, since many nodes use one config.
	shared map[configUse]fact.Control
	// configs are the controls' configs, by digest.
	configs map[string]*document.Value
	// resolved remembers where each reference led, since many nodes have the same.
	resolved map[reference]resolution
	// err is the first failure to read, after which the result is void.
	err error
}

func newLoader(src Source, r depth) *loader {
	return &loader{
		depth: r, home: newRepo(src, ""), others: map[string]*repo{}, policy: &fact.Policy{},
		nodes: map[string]int{}, relationships: map[string]*calm.Relationship{}, mappingSites: map[fact.Mapping]fact.Site{},
		files: map[*document.Value]*file{}, shared: map[configUse]fact.Control{}, configs: map[string]*document.Value{},
		resolved: map[reference]resolution{}, sought: map[string]bool{}, reported: map[[2]string]bool{},
	}
}

func load(src Source, r depth) *loader {
	l := newLoader(src, r)
	switch central, err := l.centralConfig(); {
	case err != nil:
		l.readInDoubt(err)
	case central == nil:
		l.readRepo(l.home)
	case central.fault != nil || l.namesRepo(central.root, l.home.Name):
		l.readRepo(central.repo)
		l.readOwnOnTop(l.policy)
	case l.mayBeInBaseline(central.root):
		l.readUnderBaseline(central.repo)
	default:
		l.readRepo(l.home)
	}
	return l
}

func (l *loader) result() (*fact.Policy, error) {
	if l.err != nil || len(l.policy.Documents)+len(l.policy.Problems) == 0 {
		return nil, l.err
	}
	return l.policy, nil
}

// readRepo adds one repository's config and architectures to the policy.
func (l *loader) readRepo(r *repo) {
	c := l.configOf(r)
	l.checkConfig(c)
	l.readSettings(c)
	architectures := l.findArchitectures(r)
	for _, a := range architectures {
		l.readArchitecture(a)
	}
	l.placeRootControls(r, architectures)
	l.readNested(r, architectures)
	l.readMapping(r, architectures)
	l.checkApproverNodes(c)
	l.readHosts(c)
	l.readResources(c)
	l.readClaims(c.root)
	for _, a := range architectures {
		if a.file.repo != r {
			l.borrowHosts(a)
			l.borrowResources(a)
		}
	}
}
