package infra

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// IsBound reports whether a bound is on resources, as TYPE.NAME.PROPERTY is.
func IsBound(b fact.Bound) bool {
	typ, rest, _ := strings.Cut(b.Key, ".")
	return strings.Contains(rest, ".") && (strings.Contains(typ, "::") || strings.Contains(typ, "_"))
}

// Misconfigured returns the resources that break a bound of a control which binds
// them. A value that is known only at deployment breaks none.
func (in *Infrastructure) Misconfigured(x *policy.Index) []fact.Misconfigured {
	var all []fact.Misconfigured
	boundsOf := map[string][]fact.Bound{}
	seen := map[[4]string]bool{}
	for _, res := range in.resources {
		node := x.Owner(res.owner(), "")
		if _, known := boundsOf[node]; !known {
			boundsOf[node] = resourceBounds(x.Controls(node))
		}
		for _, b := range boundsOf[node] {
			// The instances of one block are one resource to whoever mends it.
			key := [4]string{res.at.Path + " " + res.address, res.typ, res.label, b.String()}
			if broken, isBroken := res.breaks(b); isBroken && !seen[key] {
				all, seen[key] = append(all, broken), true
			}
		}
	}
	return all
}

func resourceBounds(controls []fact.Control) []fact.Bound {
	var bounds []fact.Bound
	for _, c := range controls {
		bounds = append(bounds, c.Properties...)
	}
	return slices.DeleteFunc(bounds, func(b fact.Bound) bool { return !IsBound(b) })
}

// owner is the file that answers for the resource: its own, or the one that calls
// the outermost module around it.
func (res *resource) owner() string {
	if len(res.callers) > 0 {
		return res.callers[len(res.callers)-1].Path
	}
	return res.at.Path
}

func (res *resource) breaks(b fact.Bound) (fact.Misconfigured, bool) {
	key := strings.Split(b.Key, ".")
	applies := !res.isLookup && fact.MatchName(key[0], res.typ) && fact.MatchName(key[1], res.label)
	if !applies || !policy.BoundsFile(b, res.at.Path) {
		return fact.Misconfigured{}, false
	}
	property := key[2:]
	if len(property) > 1 && property[0] == "Properties" {
		property = property[1:]
	}
	broken := fact.Misconfigured{
		Site: res.at, Owner: res.owner(), Type: res.typ, Name: res.label,
		Property: strings.Join(property, "."), Entry: b.String(), Trace: res.callers,
	}
	for _, v := range valuesAt(res.props, property) {
		switch {
		case v == nil && b.Required && !res.inherits(property[0]):
			broken.Missing = true
			return broken, true
		case v.is(textKind) && v.isKnown() && !policy.Admits(b, v.text):
			broken.Site = v.at
			broken.Trace = tidy(slices.Concat(v.trace, []fact.Step{{Site: res.at, Note: "declares " + res.label}}, res.callers))
			return broken, true
		}
	}
	return broken, false
}

// valuesAt follows a path through every item of the lists on its way, for which the
// path may have a *. It gives nil for each item that lacks the rest of it.
func valuesAt(v *value, property []string) []*value {
	switch {
	case v.is(listKind) && len(v.items) > 0:
		if len(property) > 0 && property[0] == "*" {
			property = property[1:]
		}
		var values []*value
		for _, item := range v.each() {
			values = append(values, valuesAt(item, property)...)
		}
		return values
	case len(property) == 0 || v == nil:
		return []*value{v}
	case property[0] == "*":
		var values []*value
		for _, member := range v.members() {
			values = append(values, valuesAt(member, property[1:])...)
		}
		return values
	}
	return valuesAt(v.get(property[0]), property[1:])
}

// inherits reports whether a database takes a property from its cluster, its source or
// its snapshot, and so need not set it. CloudFormation refuses one that does.
func (res *resource) inherits(property string) bool {
	source := res.props.get("DBClusterIdentifier", "SourceDBInstanceIdentifier", "DBSnapshotIdentifier", "replicate_source_db", "snapshot_identifier")
	isInstance := res.typ == "AWS::RDS::DBInstance" || res.typ == "aws_db_instance"
	isInherited := spell.Among(" storageencrypted backupretentionperiod ", spell.Fold(property))
	return isInstance && isInherited && source.String() != ""
}
