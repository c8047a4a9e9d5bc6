package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// An AssetUse is an access in one direction, with both ends bound to the architecture.
type AssetUse struct {
	fact.Access
	From string
	// Asset is empty when the name is no asset's, or is unresolved.
	Asset string
	// Guess marks an Asset that is likely and not certain. It never refuses.
	Guess bool
	// Companion marks the use of a dead-letter or retry companion of Asset.
	Companion bool
	// Granted reports whether the architecture lets From do this.
	Granted bool
	// Grants are From's relationships with Asset, whatever their direction.
	Grants []fact.Relationship
}

// BindAccesses makes uses of accesses, in order: one for each direction, and for
// each asset that a wildcard covers. It leaves out code that belongs to no node.
func BindAccesses(x *policy.Index, accesses []fact.Access) []AssetUse {
	var uses []AssetUse
	for _, access := range accesses {
		from := partyOf(x, access.Caller)
		if from == "" {
			continue
		}
		match := x.MatchAsset(access.Kind, access.Name)
		for _, access.Direction = range access.Direction.Each() {
			uses = append(uses, AssetUse{Access: access, From: from}.bind(x, match)...)
		}
	}
	return uses
}

func (u AssetUse) bind(x *policy.Index, match policy.AssetMatch) []AssetUse {
	if match.Companion {
		// A consumer writes what it could not handle, and a producer may read it back.
		use := u.firstGranted(x, match.Owners)
		use.Granted, use.Guess, use.Companion = len(use.Grants) > 0, true, true
		return []AssetUse{use}
	}
	var uses []AssetUse
	owner, possible := u.firstGranted(x, match.Owners), u.firstGranted(x, match.Possible)
	switch {
	case possible.Granted && !owner.Granted && !match.Exact:
		possible.Guess = true
		uses = append(uses, possible)
	case owner.Asset != "":
		uses = append(uses, owner)
	}
	for _, asset := range match.Covered {
		if u.Means != fact.Permission || !isSelfHosted(x, asset) {
			uses = append(uses, u.of(x, asset))
		}
	}
	if len(uses) == 0 {
		return []AssetUse{u}
	}
	return uses
}

// firstGranted binds the use to the first of some assets that grants it or, failing
// that, to the first of all.
func (u AssetUse) firstGranted(x *policy.Index, assets []string) AssetUse {
	first := u
	for i, asset := range assets {
		use := u.of(x, asset)
		if use.Granted {
			return use
		}
		if i == 0 {
			first = use
		}
	}
	return first
}

func (u AssetUse) of(x *policy.Index, asset string) AssetUse {
	u.Asset, u.Guess, u.Grants = asset, u.Guessed, x.Grants(u.From, asset)
	u.Granted = slices.ContainsFunc(u.Grants, func(r fact.Relationship) bool { return r.Grants(u.Direction) })
	return u
}

// isSelfHosted reports whether an asset lies in a server that IAM's wildcards do not
// reach: dynamodb:* on * opens no table of Postgres. Such a server listens on a port
// of its own, or is named for its product.
func isSelfHosted(x *policy.Index, asset string) bool {
	const (
		products = " postgres postgresql mysql mariadb oracle mssql mongo mongodb cassandra kafka rabbit rabbitmq redis nats minio "
		services = " dynamo dynamodb s3 sqs sns kinesis "
	)
	return slices.ContainsFunc(x.Holders(asset), func(id string) bool {
		holder := x.Node(id)
		if holder == nil {
			return false
		}
		isNamedFor := func(names string) bool {
			return slices.ContainsFunc(spell.Words(holder.ID+" "+holder.Name), func(word string) bool { return spell.Among(names, word) })
		}
		hasOwnPort := slices.ContainsFunc(holder.Interfaces, func(i fact.Interface) bool { return i.Port != 0 && i.Port != 443 })
		isServer := hasOwnPort && holder.Type != "service"
		return !isNamedFor(services) && (isServer || isNamedFor(products))
	})
}

// reportAccesses reports what judge makes of each access of the side, if anything.
// A call whose several names are wrong in the same way is one violation.
func (p *Pass) reportAccesses(judge func(AssetUse) (Violation, bool)) {
	if !p.Policy.HasAssets() {
		return
	}
	if p.assetUses == nil {
		p.assetUses = BindAccesses(p.Policy, p.Side.Accesses)
		slices.SortStableFunc(p.assetUses, func(a, b AssetUse) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
	}
	seen := map[[7]string]bool{}
	for _, use := range p.assetUses {
		v, ok := judge(use)
		if !ok {
			continue
		}
		v.Node, v.Target = use.From, use.Asset
		v.Site, v.Trace, v.Shape = use.Site, use.Trace, use.Shape
		if use.Asset == "" && strings.Contains(use.Name, fact.Hole) && use.Origin != "" {
			v.Shape = "" // its origin identifies it, whichever library makes the call
		}
		key := [...]string{v.Site.Repo, v.Site.Path, strconv.Itoa(v.Site.Line), v.Shape, v.Node, v.Target, v.Subject}
		if !seen[key] {
			seen[key] = true
			p.Report(v)
		}
	}
}
