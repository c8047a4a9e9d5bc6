package adopt

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/infra"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A foundAsset is a name that may become a data asset.
type foundAsset struct {
	name  string
	kinds map[fact.AssetKind]bool
	users map[string]bool
	// origin is the file that declares it, or else the first that uses it.
	origin      string
	provisioned bool
	// certain is false while only guesses show it.
	certain bool
}

// foundAssets are keyed by what makes two names one asset.
type foundAssets map[string]*foundAsset

// note returns the foundAsset for a name. A topic and a queue of one name are one
// asset, since many clients do not tell them apart.
func (all foundAssets) note(kind fact.AssetKind, name, origin string) *foundAsset {
	name = strings.ReplaceAll(name, fact.Hole, "*")
	family := kind
	switch kind {
	case fact.Table:
		name = policy.PlainTable(name)
	case fact.Topic, fact.Queue:
		family = fact.TopicOrQueue
	}
	key := string(family) + ":" + name
	if all[key] == nil {
		all[key] = &foundAsset{name: name, origin: origin, kinds: map[fact.AssetKind]bool{}, users: map[string]bool{}}
	}
	all[key].kinds[kind] = true
	return all[key]
}

// draftAssets adds the data assets, and returns the grants that their users need.
func (s *Survey) draftAssets(ctx context.Context, used []Unlisted) ([]Edge, error) {
	provisioned, err := s.observer.Assets(ctx, s.request(s.laidOut(s.draft()).Tree()))
	if err != nil {
		return nil, err
	}
	before := len(s.nodes)
	s.provisioned = provisioned
	if s.addAssets(provisioned, used); len(s.nodes) == before {
		return nil, nil
	}
	// A dead-letter queue's wiring is an access only once that queue is an asset.
	snapshot, err := s.observer.Observe(ctx, s.request(s.laidOut(s.draft()).Tree()))
	if err != nil {
		return nil, err
	}
	return grantsFor(GraphOf(snapshot).Accesses), nil
}

// addAssets drafts what the infrastructure provisions, each topic, queue and bucket
// that is used, and the tables that several nodes use.
func (s *Survey) addAssets(provisioned []infra.Asset, used []Unlisted) {
	all := foundAssets{}
	for _, asset := range provisioned {
		c := all.note(asset.Kind, asset.Name, asset.Site.Path)
		c.provisioned, c.certain = true, true
	}
	for _, use := range used {
		if isPattern := strings.Contains(use.Name, "*"); !isPattern {
			c := all.note(use.Kind, use.Name, use.Path)
			c.users[use.From], c.certain = true, c.certain || !use.Guess
		}
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if c := all[key]; c.isWorthDrafting() && !all.holdsPrimaryOf(c) {
			s.add(c.id(), c.node())
		}
	}
}

func (c *foundAsset) isWorthDrafting() bool {
	isPrivateTable := c.kinds[fact.Table] && !c.provisioned && len(c.users) < 2
	// A policy could not write the others: a brace starts a placeholder.
	isWritable := spell.Fold(c.name) != "" && !strings.ContainsAny(c.name, "{}")
	return isWritable && !isPrivateTable
}

// holdsPrimaryOf reports whether c is the dead-letter or retry companion of another, whose grants cover it.
func (all foundAssets) holdsPrimaryOf(c *foundAsset) bool {
	primary, isCompanion := policy.PrimaryOf(c.name)
	return isCompanion && c.resources()[0].Kind.Overlaps(fact.TopicOrQueue) && all[string(fact.TopicOrQueue)+":"+primary] != nil
}

func (c *foundAsset) resources() []fact.Resource {
	var resources []fact.Resource
	isEither := c.kinds[fact.TopicOrQueue] && len(c.kinds) == 1
	for _, kind := range []fact.AssetKind{fact.Topic, fact.Queue, fact.Table, fact.Bucket} {
		if c.kinds[kind] || isEither && kind.Overlaps(fact.TopicOrQueue) {
			resources = append(resources, fact.Resource{Kind: kind, Name: c.name})
		}
	}
	return resources
}

// id ends in the kind, which keeps the table orders apart from the service.
func (c *foundAsset) id() string {
	kind := string(c.resources()[0].Kind)
	// A nested stack often has the name of its one resource.
	name := strings.Join(slices.Compact(strings.Split(c.name, "-")), "-")
	return strings.TrimSuffix(slug(strings.Join(spell.Words(name), "-")), "-"+kind) + "-" + kind
}

func (c *foundAsset) node() *Node {
	node := &Node{Type: "data-asset", Resources: c.resources(), Origin: c.origin}
	if !c.certain {
		node.Guess = "Its use is inferred from a name."
	}
	return node
}

// grantsFor makes one relationship of a node's reading and writing of an asset.
func grantsFor(accesses []Access) []Edge {
	var grants []Edge
	for _, access := range accesses {
		if last := len(grants) - 1; last >= 0 && grants[last].From == access.From && grants[last].To == access.To {
			grants[last].grants, grants[last].Guess = fact.ReadWrite, cmp.Or(grants[last].Guess, access.Guess)
		} else {
			grants = append(grants, Edge{From: access.From, To: access.To, Place: access.Place, Guess: access.Guess, grants: access.Direction})
		}
	}
	return grants
}
