package mcp

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type describeInput struct {
	Path string `json:"path" jsonschema:"A file or folder, relative to the root of the repository. It need not exist yet."`
	Place
}

// A description is what applies to one path.
type description struct {
	Summary  string         `json:"summary"`
	Notice   string         `json:"notice,omitempty"`
	Node     *fact.Node     `json:"node,omitempty"`
	MayCall  []permitted    `json:"may_call,omitempty"`
	Controls []fact.Control `json:"controls,omitempty"`
	Flows    []*fact.Flow   `json:"flows,omitempty"`
}

// permitted is one declared way to call a node.
type permitted struct {
	Node         string           `json:"node"`
	Relationship string           `json:"relationship"`
	Protocol     string           `json:"protocol,omitempty"`
	Hosts        []string         `json:"hosts,omitempty"`
	Interfaces   []fact.Interface `json:"interfaces,omitempty"`
}

func (t *Tools) describePath(ctx context.Context, _ *sdk.CallToolRequest, in describeInput) (_ *sdk.CallToolResult, d *description, err error) {
	d = &description{Summary: "No architecture governs this repository."}
	err = t.Open(ctx, in.Place, func(work Work) error {
		var landed tree.Entry // the root
		if path.Clean(in.Path) != "." {
			if landed, err = inside(work.Files, in.Path); err != nil {
				return err
			}
		}
		governing, err := work.Policy()
		if err != nil {
			return err
		}
		if governing != nil {
			d = describe(policy.NewIndex(governing, work.Name), landed.Path)
		}
		d.Notice = work.Notice
		return work.confirm(governing != nil)
	})
	return nil, d, err
}

func describe(index *policy.Index, name string) *description {
	reason, ignored := index.Ignored(name)
	node := index.Node(index.Owner(name, ""))
	switch {
	case index.IsPolicy(name):
		return &description{Summary: "This file is part of the policy. Any change to its meaning needs a person's review."}
	case ignored:
		return &description{Summary: fmt.Sprintf("This path is not judged (%s).", reason)}
	case node == nil:
		return &description{Summary: "This path belongs to no node. Source written here needs a person's review."}
	}
	d := &description{
		Summary: fmt.Sprintf("This path belongs to %s. It may call or import only what may_call lists, and must keep to its controls.", node.ID),
		Node:    new(*node), Controls: index.Controls(node.ID), Flows: index.Flows(node.ID),
	}
	d.Node.Controls = nil // they are among d.Controls
	for _, target := range index.Policy().Nodes {
		for _, r := range index.Between(node.ID, target.ID) {
			interfaces := slices.DeleteFunc(slices.Clone(target.Interfaces), func(i fact.Interface) bool {
				return len(r.Interfaces) > 0 && !slices.Contains(r.Interfaces, i.ID)
			})
			d.MayCall = append(d.MayCall, permitted{target.ID, r.ID, r.Protocol, target.Hosts, interfaces})
		}
	}
	return d
}

type explainInput struct {
	Rule string `json:"rule_id" jsonschema:"A finding's rule_id, such as AR-REL-001."`
}

type explanation struct {
	Rule     string        `json:"rule_id"`
	Severity fact.Severity `json:"default_severity"`
	Title    string        `json:"title"`
	Doc      string        `json:"doc"`
	Fix      string        `json:"fix"`
}

func (t *Tools) explainRule(_ context.Context, _ *sdk.CallToolRequest, in explainInput) (*sdk.CallToolResult, *explanation, error) {
	id := strings.ToUpper(strings.TrimSpace(in.Rule))
	rule := rules.Lookup(id)
	if rule == nil {
		return nil, nil, errors.New("there is no such rule; for a control's own id ask for " + rules.ConstraintID + ", and see describe_path. The rules are " + strings.Join(policy.RuleIDs, ", "))
	}
	return nil, &explanation{rule.ID, rule.Severity, "The change " + rule.Title, rule.Doc, rule.Fix}, nil
}
