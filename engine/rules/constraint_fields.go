package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// reportSent reports each field that reaches a payload against a control of the
// sender, or of a relationship that the call goes along.
func reportSent(p *Pass) {
	for _, sent := range p.Side.Sent {
		from := partyOf(p.Policy, sent.Caller)
		to := destinationOf(p, sent)
		if from == "" || to.name == from {
			continue
		}
		forbids := func(c fact.Control) bool { return exposes(c.ForbiddenInPayload, c, sent.Field, sent.Routes) }
		v := Violation{Node: from, Target: to.name, Subject: "payload " + sent.Field, Shape: sent.Shape, Site: sent.Site, Trace: sent.Trace, Unsure: sent.Guessed}
		report := func(c fact.Control, v Violation) {
			v.Summary = fmt.Sprintf("%s sends the field '%s' to %s, which the control %s forbids.", from, sent.Field, cmp.Or(to.name, "an unknown destination"), c.ID)
			v.Guidance = fieldGuidance("Leave "+sent.Field+" out of the call", c)
			p.reportUnder(c, v)
		}
		reported := map[string]bool{}
		for _, c := range broken(p.nodeControlsOf(from), forbids) {
			reported[c.ID] = true
			report(c, v)
		}
		for _, r := range to.relationships {
			for _, c := range broken(p.Policy.ControlsAlong(r), forbids) {
				if !reported[c.ID] {
					reported[c.ID], v.Relationship, v.Unsure = true, r.ID, sent.Guessed || to.guess
					report(c, v)
				}
			}
		}
	}
}

// A destination is where a payload goes, and the relationships that it goes along.
type destination struct {
	// name is a node, a host or a topic, and empty if that is unknown.
	name          string
	relationships []fact.Relationship
	guess         bool
}

// destinationOf follows a message both to its asset and to the broker around that.
func destinationOf(p *Pass, sent fact.Sent) destination {
	var to destination
	if sent.Call != nil {
		edge := bind(p.Policy, *sent.Call)
		to = destination{edge.Target(), edge.Relationships, edge.Guess}
	}
	if sent.Message == nil {
		return to
	}
	for _, use := range BindAccesses(p.Policy, []fact.Access{*sent.Message}) {
		to.name, to.guess = cmp.Or(use.Asset, to.name, use.Name), to.guess || use.Guess
		to.relationships = slices.Concat(use.Grants, to.relationships)
		for _, holder := range p.Policy.Holders(use.Asset) {
			to.relationships = append(to.relationships, p.Policy.Between(use.From, holder)...)
		}
	}
	return to
}

// reportStored reports each field that is kept against a control of the node that
// keeps it, or of the data asset that it is kept in.
func reportStored(p *Pass) {
	for _, stored := range p.Side.Stored {
		node := partyOf(p.Policy, stored.Caller)
		controls := slices.Clone(p.controlsOf(node))
		for _, kind := range []fact.AssetKind{fact.Table, fact.Bucket} {
			for _, asset := range p.Policy.MatchAsset(kind, stored.In).Owners {
				controls = append(controls, p.nodeControlsOf(asset)...)
			}
		}
		forbids := func(c fact.Control) bool { return exposes(c.ForbiddenInStorage, c, stored.Field, stored.Routes) }
		for _, c := range broken(controls, forbids) {
			p.reportUnder(c, Violation{
				Node: node, Subject: "storage " + stored.Field, Shape: stored.Shape, Site: stored.Site, Trace: stored.Trace, Unsure: stored.Guessed,
				Summary:  fmt.Sprintf("The field '%s' %s, which the control %s forbids.", stored.Field, describeStorage(stored), c.ID),
				Guidance: fieldGuidance("Use "+stored.Field+" without keeping it", c),
			})
		}
	}
}

func describeStorage(stored fact.Stored) string {
	switch stored.As {
	case fact.AsColumn:
		return "gets a column in " + cmp.Or(stored.In, "a table")
	case fact.AsAttribute:
		return "is an attribute of " + strings.TrimSpace("the persisted model "+stored.In)
	}
	return "is written to " + cmp.Or(stored.In, "a store")
}

// exposes reports whether a field is on a control's list, and some route by which it
// reaches a sink passes none of that control's masking functions.
func exposes(forbidden []string, control fact.Control, field string, routes [][]string) bool {
	masks := func(function string) bool {
		return slices.ContainsFunc(control.MaskingFunctions, func(mask string) bool { return fact.MatchSpelling(mask, function) })
	}
	isUnmasked := func(route []string) bool { return !slices.ContainsFunc(route, masks) }
	return slices.Contains(forbidden, field) && (len(routes) == 0 || slices.ContainsFunc(routes, isUnmasked))
}

func fieldGuidance(remedy string, control fact.Control) string {
	if len(control.MaskingFunctions) > 0 {
		return fmt.Sprintf("%s, or pass it through %s first.", remedy, strings.Join(control.MaskingFunctions, " or "))
	}
	return remedy + ", or have an architect change the control."
}
