package observe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// Source presents a tree to package policy. Elsewhere may be nil.
func Source(files tree.Tree, repo string, elsewhere Opener) policy.Source {
	return (&policyReader{outside: newOutside(elsewhere)}).source(files, repo)
}

// loadPolicies reads the base's policy and, if the change touches it, the head's.
func (o *observation) loadPolicies() (err error) {
	reader := &policyReader{outside: o.outside}
	governing := cmp.Or(o.Policy, o.Base)
	load := policy.Load
	if o.Scope != Change {
		governing = cmp.Or(o.Policy, o.Head)
	}
	if o.Scope == Standing {
		load = policy.Audit
	}
	if o.policy, err = load(reader.source(governing, o.Repo)); err != nil {
		return err
	}
	o.index = policy.NewIndex(o.policy, o.Repo)
	o.isPolicy = func(name string) bool { return o.index.IsPolicy(name) || slices.Contains(reader.linked, name) }
	mayChangePolicy := func(c tree.Change) bool { return o.isPolicy(c.Path) || o.index.MayChangePolicy(c.Path) }
	if o.Policy == nil && o.Scope == Change && slices.ContainsFunc(o.Changes, mayChangePolicy) {
		if err := o.auditPolicies(reader); err != nil {
			return err
		}
	}
	o.snapshot.Base.Policy = o.policy
	return nil
}

// auditPolicies validates both sides in full, so that the change is blamed
// only for the problems that it adds.
func (o *observation) auditPolicies(reader *policyReader) error {
	var baseErr, headErr error
	o.policy, baseErr = policy.Audit(reader.source(o.Base, o.Repo))
	o.snapshot.Head.Policy, headErr = policy.Audit(reader.source(o.Head, o.Repo))
	wasPolicy, base, head := o.isPolicy, policy.NewIndex(o.policy, o.Repo), policy.NewIndex(o.snapshot.Head.Policy, o.Repo)
	o.isPolicy = func(name string) bool { return wasPolicy(name) || base.IsPolicy(name) || head.IsPolicy(name) }
	return cmp.Or(baseErr, headErr)
}

type policyReader struct {
	outside *outside
	// linked are the symlinks that policy files were read through, and their
	// targets. To edit one is to edit the policy.
	linked []string
}

func (r *policyReader) source(files tree.Tree, repo string) policy.Source {
	source := policy.Source{
		Name: repo,
		Read: func(name string) ([]byte, error) { return r.read(files, name) },
		Walk: func() ([]string, error) {
			entries, err := tree.Files(files)
			return paths(entries), err
		},
	}
	if r.outside.opener != nil {
		source.Open = func(name string) (policy.Source, error) {
			other, err := r.outside.open(name)
			return (&policyReader{outside: r.outside}).source(other, name), err
		}
	}
	return source
}

// read marks a file that cannot be read as such, which leaves the
// policy in doubt and so asks a person. Any other error would stop the judging,
// and with it the change that repairs the policy.
func (r *policyReader) read(files tree.Tree, name string) ([]byte, error) {
	entry, links, err := tree.Resolve(files, name)
	if len(links) > 0 {
		r.linked = append(append(r.linked, links...), entry.Path)
	}
	if err != nil && !errors.Is(err, tree.ErrEscapes) {
		return nil, err
	}
	if entry.Kind != tree.File {
		return unreadablePolicy(err)
	}
	blobs, err := files.Read(entry)
	if err != nil {
		return nil, err
	}
	if blobs[0].Err != nil {
		return unreadablePolicy(blobs[0].Err)
	}
	return blobs[0].Data, nil
}

func unreadablePolicy(cause error) ([]byte, error) {
	if cause == nil {
		return nil, fs.ErrNotExist
	}
	return nil, fmt.Errorf("%w: %w", policy.ErrUnreadable, cause)
}

func paths(entries []tree.Entry) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Path
	}
	return names
}
