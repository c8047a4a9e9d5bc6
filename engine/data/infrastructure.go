package data

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/infra"
)

// Infrastructure is the facts of a tree's Terraform, CloudFormation, SAM and serverless.yml.
type Infrastructure struct {
	Accesses      []fact.Access
	Misconfigured []fact.Misconfigured
	Unread        []fact.Unread
}

// Infrastructure returns that of a whole tree, since one stack can name another's resources.
func (f *Finder) Infrastructure(r *index.Reader) Infrastructure {
	if !f.wantsInfrastructure() {
		return Infrastructure{}
	}
	return f.infrastructure.Ask(r, "")
}

// CompareInfrastructure leaves out the facts that two views have alike.
func (f *Finder) CompareInfrastructure(base, head *index.View) (before, after Infrastructure) {
	if len(f.infrastructure.Differing(base, head)) == 0 {
		return before, after
	}
	old, now := f.Infrastructure(base.Reader()), f.Infrastructure(head.Reader())
	after.Unread = now.Unread
	appendDiffering(&before.Accesses, &after.Accesses, old.Accesses, now.Accesses, accessKey)
	appendDiffering(&before.Misconfigured, &after.Misconfigured, old.Misconfigured, now.Misconfigured, func(m fact.Misconfigured) string {
		return fmt.Sprintf("%#v", []any{m.Path, m.Line, m.Owner, m.Type, m.Name, m.Entry})
	})
	return before, after
}

func (f *Finder) wantsInfrastructure() bool {
	bindsResources := func(c fact.Control) bool { return slices.ContainsFunc(c.Properties, infra.IsBound) }
	return f.wantsAccesses() || slices.ContainsFunc(f.owners(), func(node string) bool { return slices.ContainsFunc(f.Policy.Controls(node), bindsResources) })
}

func (f *Finder) wholeTree() []string {
	if !f.wantsInfrastructure() {
		return nil
	}
	return []string{""}
}

func (f *Finder) readInfrastructure(r *index.Reader, _ string) Infrastructure {
	in := f.calls.Deployment.Infrastructure(r)
	return Infrastructure{Accesses: in.Accesses(f.Policy), Misconfigured: in.Misconfigured(f.Policy), Unread: in.Unread}
}
