package rules

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// reportMisconfigured reports each resource of Terraform or CloudFormation that
// breaks a bound. One that no node owns answers to the root's controls.
func reportMisconfigured(p *Pass) {
	for _, resource := range p.Side.Misconfigured {
		node := p.Policy.Owner(resource.Owner, "")
		states := func(c fact.Control) bool {
			return slices.ContainsFunc(c.Properties, func(b fact.Bound) bool { return b.String() == resource.Entry && (b.Required || !resource.Missing) })
		}
		for _, c := range broken(p.controlsOf(node), states) {
			summary := fmt.Sprintf("The %s '%s' sets %s to a value that the control %s does not allow.", resource.Type, resource.Name, resource.Property, c.ID)
			if resource.Missing {
				summary = fmt.Sprintf("The %s '%s' does not set %s, which the control %s requires.", resource.Type, resource.Name, resource.Property, c.ID)
			}
			p.reportUnder(c, Violation{
				Node: node, Subject: "resource " + resource.Type + " " + resource.Property, Shape: resource.Name,
				Site: resource.Site, Trace: resource.Trace,
				Summary: summary, Guidance: fmt.Sprintf("Meet the bound: %s.", resource.Entry),
			})
		}
	}
}
