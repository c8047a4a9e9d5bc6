package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// An assetName is one name of a data asset, in the form in which it is compared.
type assetName struct {
	fact.Resource
	node, pattern string
}

func (x *Index) addResources(node *fact.Node) {
	for _, r := range node.Resources {
		x.assetNames = append(x.assetNames, assetName{r, node.ID, patternOf(r.Kind, r.Name)})
	}
}

// HasAssets reports whether the architecture has any data asset. Without one, no
// access can break a rule.
func (x *Index) HasAssets() bool { return len(x.assetNames) > 0 }

// IsAsset reports whether a node is a data asset.
func (x *Index) IsAsset(id string) bool {
	node := x.nodes[id]
	return node != nil && len(node.Resources) > 0
}

// Lists reports whether the config's resources have any of a kind.
func (x *Index) Lists(kind fact.AssetKind) bool {
	return slices.ContainsFunc(x.assetNames, func(n assetName) bool { return !n.Implied && n.Kind.Overlaps(kind) })
}

// An AssetMatch is the data assets that a name stands for. Its lists are sorted.
type AssetMatch struct {
	// Owners have the most specific pattern that matches the name, whatever its
	// holes and wildcards turn out to be. There are several only in a tie.
	Owners []string
	// Exact says that the owners' pattern is the name itself, hole for wildcard.
	Exact bool
	// Covered are other assets that the name's wildcards take in.
	Covered []string
	// Possible are other assets that some value of the name's holes would give.
	Possible []string
	// Companion says that the name is a dead-letter or retry companion of Owners,
	// and not one of their own names.
	Companion bool
}

// MatchAsset finds the assets for a name as a [fact.Access] has it.
//
// One pattern is taken to match another only if it covers it. Patterns that merely
// overlap, as shop-*-orders and shop-invoices-* do, are almost never meant to.
func (x *Index) MatchAsset(kind fact.AssetKind, name string) AssetMatch {
	m, pattern := x.matchAsset(kind, name)
	primary, isCompanion := PrimaryOf(name)
	if !isCompanion || !kind.Overlaps(fact.TopicOrQueue) {
		return m
	}
	// A topic's dead letters often go to a queue.
	ofPrimary, primaryPattern := x.matchAsset(fact.TopicOrQueue, primary)
	if len(ofPrimary.Owners) > 0 && (len(m.Owners) == 0 || pattern == primaryPattern) {
		return AssetMatch{Owners: ofPrimary.Owners, Companion: true}
	}
	return m
}

// matchAsset also returns the owners' pattern.
func (x *Index) matchAsset(kind fact.AssetKind, name string) (m AssetMatch, best string) {
	spellings := spellingsOf(kind, name)
	for _, candidate := range x.assetNames {
		if !candidate.Kind.Overlaps(kind) {
			continue
		}
		pattern := candidate.pattern
		owns := func(name string) bool { return fact.MatchName(pattern, name) }
		covers := func(name string) bool { return fact.MatchName(name, pattern) }
		mayBe := func(name string) bool { return hasKnownPart(name) && covers(holesAsWildcards(name)) }
		switch {
		case slices.ContainsFunc(spellings, owns) && specificity(pattern) >= specificity(best):
			if specificity(pattern) > specificity(best) {
				m.Owners, best = nil, pattern
			}
			m.Owners = append(m.Owners, candidate.node)
		case slices.ContainsFunc(spellings, covers) && (candidate.Kind == kind || hasKnownPart(name)):
			m.Covered = append(m.Covered, candidate.node)
		case slices.ContainsFunc(spellings, mayBe):
			m.Possible = append(m.Possible, candidate.node)
		}
	}
	m.Owners = union(m.Owners)
	m.Covered, m.Possible = without(union(m.Covered), m.Owners), without(union(m.Possible), m.Owners)
	m.Exact = slices.ContainsFunc(spellings, func(name string) bool { return holesAsWildcards(name) == best })
	return m, best
}

// specificity ranks patterns by the text that they fix. A plain name outranks them all.
func specificity(pattern string) int {
	wildcards := strings.Count(pattern, "*")
	if wildcards == 0 && pattern != "" {
		return 1 << 30
	}
	return 2*len(pattern) - wildcards
}

func holesAsWildcards(name string) string { return strings.ReplaceAll(name, fact.Hole, "*") }

func hasKnownPart(name string) bool { return spell.Fold(name) != "" }

// defaultSchemas are those of Postgres, SQL Server and SQLite.
var defaultSchemas = []string{"public", "dbo", "main"}

var unquoter = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "")

func foldTable(name string) string { return strings.ToLower(unquoter.Replace(name)) }

// PlainTable spells a table without case, quotes or a default schema.
func PlainTable(name string) string {
	name = patternOf(fact.Table, name)
	if schema, table, _ := strings.Cut(name, "."); table != "" && slices.Contains(defaultSchemas, schema) {
		return table
	}
	return name
}

// patternOf drops the database from a table's pattern such as shop.public.orders.
func patternOf(kind fact.AssetKind, pattern string) string {
	if kind != fact.Table {
		return pattern
	}
	parts := strings.Split(foldTable(pattern), ".")
	if len(parts) == 3 && slices.Contains(defaultSchemas, parts[1]) {
		parts = parts[1:]
	}
	return strings.Join(parts, ".")
}

// spellingsOf lists the ways in which a policy could write a name. A table has no
// case or quotes, and may be written with or without its database and default
// schema. A schema that is known only at run time is taken for the default.
func spellingsOf(kind fact.AssetKind, name string) []string {
	if kind != fact.Table {
		return []string{name}
	}
	name = foldTable(name)
	parts := strings.Split(name, ".")
	table, schema := parts[len(parts)-1], ""
	if len(parts) > 1 {
		schema = parts[len(parts)-2]
	}
	if isDefault := schema == "" || schema == fact.Hole || slices.Contains(defaultSchemas, schema); !isDefault {
		return []string{name, schema + "." + table}
	}
	spellings := []string{name, table}
	if hasKnownPart(table) {
		for _, schema := range defaultSchemas {
			spellings = append(spellings, schema+"."+table)
		}
	}
	return spellings
}

// companionMarks are what brokers and frameworks add to a name for the messages
// that failed: Spring's .DLT and -retry-0, MassTransit's _error, and so on.
var companionMarks = []string{
	"dlq", "dlt", "dlx", "$deadletterqueue", "dead-letter-queue", "dead-letters", "dead-letter", "deadletters", "deadletter", "dead",
	"retry", "retries", "parking-lot", "parkinglot", "poison", "errors", "error", "failed", "skipped",
}

// PrimaryOf returns the name that a dead-letter or retry companion belongs to:
// orders for orders.DLT, orders-retry-30s and dlq.orders, and orders.fifo for
// orders-dlq.fifo.
func PrimaryOf(name string) (string, bool) {
	stem, fifo := strings.CutSuffix(name, ".fifo")
	plain := []byte(stem)
	for i, c := range plain {
		if plain[i] = spell.Lower(c); strings.IndexByte("._:/", c) >= 0 {
			plain[i] = '-'
		}
	}
	for _, mark := range companionMarks {
		at := strings.LastIndex(string(plain), "-"+mark)
		if at > 0 && isAttempt(string(plain[at+1+len(mark):])) {
			return stem[:at] + when(fifo, ".fifo"), true
		}
		if strings.HasPrefix(string(plain), mark+"-") {
			return name[len(mark)+1:], true
		}
	}
	return "", false
}

// isAttempt reports whether what follows a companion's mark is nothing, or only
// the number or the delay of an attempt.
func isAttempt(rest string) bool {
	rest = strings.TrimPrefix(rest, "-")
	return rest == "" || rest == fact.Hole || spell.IsDigit(rest[0])
}

// Grants returns the relationships that give a node some access to an asset.
// Those of the node itself outrank those of what it is part of. A relationship
// with the broker or the database around an asset grants nothing.
func (x *Index) Grants(node, asset string) []fact.Relationship {
	assets := slices.DeleteFunc(x.enclosing(asset, fact.ComposedOf), func(id string) bool { return !x.IsAsset(id) })
	for _, user := range x.enclosing(node, fact.ComposedOf) {
		grants := x.calls([]string{user}, assets, fact.ViaCall)
		// Architects often draw a reader the way its data flows.
		for _, r := range x.calls(assets, []string{user}, fact.ViaCall) {
			if r.Access == "" {
				r.Access = fact.Read
			}
			grants = append(grants, r)
		}
		if grants != nil {
			return grants
		}
	}
	if x.IsGrouping(node) {
		return nil
	}
	// A service may use the assets that it is itself composed of.
	return slices.DeleteFunc(slices.Clone(x.inside[asset]), func(r fact.Relationship) bool { return r.From != node || r.Kind != fact.ComposedOf })
}

// Holders returns the nodes that contain an asset: its broker, store or database,
// and the server that such a database is deployed in.
func (x *Index) Holders(asset string) []string {
	found := []string{asset}
	for i := 0; i < len(found); i++ {
		for _, r := range x.inside[found[i]] {
			holds := x.IsAsset(found[i]) || x.IsDatabase(found[i]) && x.IsDatabase(r.From)
			if holds && !slices.Contains(found, r.From) {
				found = append(found, r.From)
			}
		}
	}
	return found[1:]
}

// OpensHolder reports whether a node has a grant on an asset that holder contains,
// which permits the connection to holder.
func (x *Index) OpensHolder(node, holder string) bool {
	return slices.ContainsFunc(x.assetNames, func(n assetName) bool {
		return slices.Contains(x.Holders(n.node), holder) && len(x.Grants(node, n.node)) > 0
	})
}
