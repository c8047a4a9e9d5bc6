package merges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// governing is a verdict that shows whether a policy governed the merge, and in which mode:
// the report's or, for want of one, that on a guarded branch as it was before the merge.
func (m *merged) governing(ctx context.Context, report publish.Report) (fact.Verdict, error) {
	if report.Record.Seq != 0 {
		return report.Verdict, nil
	}
	branch, err := guarded(ctx, m.repo, m.pull.BaseRef)
	if !branch.Guarded {
		return fact.Verdict{}, err
	}
	before, err := m.tipBefore(ctx, branch.Tip)
	if err != nil {
		return fact.Verdict{}, err
	}
	result, err := m.judgeAt(ctx, m.repo, before)
	return result.Verdict, err
}

// tipBefore finds the commit that the pull request landed on. A rebase or a
// fast-forward puts the pull request's own commits in between. If the merge commit
// is gone, the present tip stands in.
func (m *merged) tipBefore(ctx context.Context, present string) (string, error) {
	if len(m.parents) == 0 {
		return present, nil
	}
	if m.pull.MergeCommit == m.pull.Head {
		if tip, err := m.fastForwardedFrom(ctx); tip != "" || err != nil {
			return tip, err
		}
	} else if len(m.parents) > 1 {
		return m.parents[0], nil
	}
	commit := m.parents[0]
	for range m.pull.Commits - 1 {
		pulls, err := m.repo.Forge.PullsWith(ctx, commit)
		if err != nil && !errors.Is(err, forge.ErrUnavailable) {
			return "", fmt.Errorf("find a commit's pull request: %w", err)
		}
		if !slices.ContainsFunc(pulls, func(pull forge.Pull) bool { return pull.Number == m.pull.Number }) {
			break
		}
		parents, err := parentsOf(ctx, m.repo, commit)
		if len(parents) == 0 {
			return commit, err
		}
		commit = parents[0]
	}
	return commit, nil
}

// fastForwardedFrom is the latest commit that the pull request's own were built on, or merged
// in. It is empty if the forge does not list them all.
func (m *merged) fastForwardedFrom(ctx context.Context) (tip string, err error) {
	own, err := m.repo.Forge.Commits(ctx, m.pull.Number)
	if errors.Is(err, forge.ErrUnavailable) || err == nil && len(own) < m.pull.Commits {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("list the pull request's commits: %w", err)
	}
	for _, commit := range own {
		for _, parent := range commit.Parents {
			if slices.ContainsFunc(own, func(c forge.Commit) bool { return c.ID == parent }) {
				continue
			}
			ancestor, err := m.repo.MergeBase(ctx, cmp.Or(tip, parent), parent)
			if err != nil {
				return "", err
			}
			if tip == "" || ancestor == tip {
				tip = parent
			}
		}
	}
	return tip, nil
}
