package agents

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// scopedOpener opens only the key's own repositories, and those that the policy in
// force draws on. A proposed config can name any other, and finds it absent.
func scopedOpener(ctx context.Context, work judge.Workspace, open observe.Opener) observe.Opener {
	needed := sync.OnceValue(func() []string { return policyRepos(work, open) })
	return func(name string) (tree.Tree, string, error) {
		if name == policy.CentralRepo || slices.ContainsFunc(needed(), func(repo string) bool { return strings.EqualFold(repo, name) }) {
			return open(name)
		}
		if _, err := keys.From(ctx).Repo(ctx, name); errors.Is(err, keys.ErrNoRepo) {
			return nil, "", fs.ErrNotExist
		} else if err != nil {
			return nil, "", errors.New("it could not be looked up")
		}
		return open(name)
	}
}

// policyRepos lists the repositories that the policy in force reads or names.
func policyRepos(work judge.Workspace, open observe.Opener) (names []string) {
	work.Elsewhere = func(name string) (tree.Tree, string, error) {
		names = append(names, name)
		return open(name)
	}
	if governing, _ := work.Policy(); governing != nil { // the judgement meets the same error
		names = append(names, policy.Mounted(governing)...)
		for _, mapping := range governing.Mapping {
			names = append(names, mapping.Repo)
		}
	}
	return names
}

// withinScope returns an answer that quotes nothing from outside the key's scope.
func withinScope(ctx context.Context, edit judge.Edit) fact.Verdict {
	var foreign []string
	for _, input := range edit.Snapshot.Inputs {
		if _, err := keys.From(ctx).Repo(ctx, input.Repo); err != nil {
			foreign = append(foreign, input.Repo)
		}
	}
	answer := edit.Answer
	answer.Findings = slices.Clone(answer.Findings)
	for i, f := range answer.Findings {
		// An edit of the policy chooses which files are read, and any sentence may then quote them.
		if slices.Contains(foreign, f.Repo) || len(foreign) > 0 && edit.Snapshot.TouchesPolicy() {
			f = publish.Conceal([]fact.Finding{f})[0]
		}
		f.Trace = slices.DeleteFunc(slices.Clone(f.Trace), func(step fact.Step) bool { return slices.Contains(foreign, step.Repo) })
		answer.Findings[i] = f
	}
	return answer
}
