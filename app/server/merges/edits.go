package merges

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// maxEdited bounds the files that a record names.
const maxEdited = 20

// handEdits gives the cause of a bypass if the merge commit holds more than the
// merge. The record then refers to a verdict on all that the commit brought.
func (m *merged) handEdits(ctx context.Context, judged fact.Verdict) (cause string, err error) {
	// The forge itself makes every squash and rebase that it counts as a merge.
	if len(m.parents) < 2 || m.pull.MergeCommit == m.pull.Head {
		return "", nil
	}
	p := push{Repo: m.repo.ID, BranchMoved: forge.BranchMoved{Branch: m.pull.BaseRef, Before: m.parents[0], After: m.pull.MergeCommit}}
	c, err := compareWithMerge(ctx, m.repo, p, m.pull.Head)
	if err != nil || len(c.edited)+len(c.resolved) == 0 {
		return "", err
	}
	result, err := m.Judge.Judge(ctx, m.repo, p.commits())
	if err != nil {
		return "", err
	}
	// Resolving a conflict is part of merging, unless it brings a finding of its own.
	for _, f := range publish.Objections(result.Verdict) {
		known := slices.ContainsFunc(judged.Findings, func(seen fact.Finding) bool { return seen.Fingerprint == f.Fingerprint })
		if !known && slices.Contains(c.resolved, f.Path) && !slices.Contains(c.edited, f.Path) {
			c.edited = append(c.edited, f.Path)
		}
	}
	if len(c.edited) == 0 {
		return "", nil
	}
	about := m.subject
	about.PR, about.Refers = 0, 0
	if m.subject.Refers, err = m.recordVerdict(ctx, move{push: p, Result: result, repo: m.repo}, about); err != nil {
		return "", err
	}
	m.merge.Decision, m.merge.Edited = result.Verdict.Decision, c.edited[:min(len(c.edited), maxEdited)]
	return fmt.Sprintf("merged with edits that are no part of %s%d", m.repo.Site.PullSign, m.pull.Number), nil
}

// A comparison holds what a push brought against what merging a head would have.
type comparison struct {
	// edited and resolved are the files that differ. Either side of a merge may
	// have had a say in those that are resolved, so that no one result is the right one.
	edited, resolved []string
	// brought says that the push holds all of the head's change, and that there was some.
	brought bool
}

// compareWithMerge finds nothing if any of the commits is gone.
func compareWithMerge(ctx context.Context, repo *inventory.Repo, p push, head string) (c comparison, err error) {
	ancestor, err := repo.MergeBase(ctx, p.Before, head)
	if err == nil {
		ids := []string{ancestor, p.Before, head, p.After}
		err = repo.Read(ctx, ids, func(objects *git.Repo) error {
			var trees []tree.Tree
			for _, id := range ids {
				commit, err := objects.Commit(id)
				if err != nil {
					return err
				}
				trees = append(trees, objects.Tree(commit))
			}
			c, err = compareTrees(trees[0], trees[1], trees[2], trees[3])
			return err
		})
	}
	if errors.Is(err, mirror.ErrNoCommit) {
		return comparison{}, nil
	}
	return c, err
}

func compareTrees(ancestor, before, head, after tree.Tree) (c comparison, err error) {
	expected, expectedErr := tree.Merge(ancestor, before, head)
	left, leftErr := tree.Merge(ancestor, after, head)
	ours, oursErr := tree.Diff(ancestor, before)
	theirs, theirsErr := tree.Diff(ancestor, head)
	if err := errors.Join(expectedErr, leftErr, oursErr, theirsErr); err != nil {
		return c, err
	}
	c.brought = len(expected.Changes) > 0 && len(left.Changes) == 0

	contested, renamed := contestedFiles(ours, theirs)
	differences, err := tree.Diff(expected.Head, after)
	for _, d := range differences {
		if contested[d.Path] || renamed {
			c.resolved = append(c.resolved, d.Path)
		} else {
			c.edited = append(c.edited, d.Path)
		}
	}
	return c, err
}

// contestedFiles are those that both sides changed. If one side deleted such a
// file it may have renamed it, and git then merges the other's edit into any file.
func contestedFiles(ours, theirs []tree.Change) (contested map[string]bool, renamed bool) {
	kept := map[string]bool{}
	for _, change := range ours {
		kept[change.Path] = change.Head.Exists()
	}
	contested = map[string]bool{}
	for _, change := range theirs {
		if weKept, both := kept[change.Path]; both {
			contested[change.Path] = true
			renamed = renamed || weKept != change.Head.Exists()
		}
	}
	return contested, renamed
}
