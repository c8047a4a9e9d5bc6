package hook

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// judgeEdits answers for edits, each under the policy of the repository that it lands in.
func (g *Gate) judgeEdits(ctx context.Context, edits []edit) (answer, error) {
	byRoot := map[string][]edit{}
	for _, e := range edits {
		root, err := git.Root(filepath.Dir(e.path))
		if err == nil {
			byRoot[root] = append(byRoot[root], e)
		} else if !errors.Is(err, git.ErrNoRepository) {
			return answer{}, err
		}
	}
	var all answer
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		a, err := g.judgeIn(ctx, root, byRoot[root])
		if err != nil {
			return answer{}, err
		}
		all = worse(all, a)
	}
	return all, nil
}

func (g *Gate) judgeIn(ctx context.Context, root string, edits []edit) (answer, error) {
	checkout, err := judge.OpenCheckout(ctx, root, fact.Commits{})
	if err != nil {
		return answer{}, err
	}
	defer checkout.Close()
	judged, err := g.judgeKept(ctx, checkout, edits)
	if err != nil {
		return answer{}, err
	}
	if !judged.Answer.Governed {
		return ungoverned(checkout), nil
	}
	g.Judged(checkout, judged)
	a := answerOf(checkout, judged.Answer)
	for _, e := range edits {
		if name := relative(root, e.path); guardsTheGate(name) || slices.Contains(judged.PolicyFiles, name) {
			a = worse(a, needsConsent(name))
		}
	}
	return a, nil
}

// judgeKept leaves out the files that git ignores, which never reach a pull
// request. Git is asked only once there is a finding.
func (g *Gate) judgeKept(ctx context.Context, checkout *judge.Checkout, edits []edit) (judge.Edit, error) {
	files := tree.Over(checkout.Files)
	for _, e := range edits {
		if err := e.apply(files, checkout.Repo.Dir); err != nil {
			return judge.Edit{}, err
		}
	}
	judged, err := g.Judge.Edit(ctx, checkout.Workspace, files)
	if err != nil || len(judged.Answer.Findings) == 0 {
		return judged, err
	}
	ignored := checkout.Repo.Ignored(files.Edited())
	if len(ignored) == 0 {
		return judged, nil
	}
	for _, name := range ignored {
		files.Remove(name)
	}
	return g.Judge.Edit(ctx, checkout.Workspace, files)
}

func needsConsent(name string) answer {
	return answer{decision: fact.ReviewRequired, reason: fmt.Sprintf("%q decides what plumbgate lets through, so a person must agree to this edit.", name)}
}

// judgeWork answers for the whole working tree, however it was written.
func (g *Gate) judgeWork(ctx context.Context, dir string) (answer, error) {
	checkout, err := judge.OpenCheckout(ctx, dir, fact.Commits{})
	if errors.Is(err, git.ErrNoRepository) {
		return answer{}, nil
	} else if err != nil {
		return answer{}, err
	}
	defer checkout.Close()
	work, err := checkout.Case()
	if err != nil {
		return answer{}, err
	}
	result, err := g.Judge.Judge(ctx, work)
	if err != nil {
		return answer{}, err
	}
	if !result.Verdict.Governed {
		return ungoverned(checkout), nil
	}
	g.Judged(checkout, result.Whole())
	return answerOf(checkout, result.Verdict), nil
}

// ungoverned is silent, since a user's own hook runs in every repository. But a
// repository that carries the hook expects a policy, and may only lack a pull.
func ungoverned(checkout *judge.Checkout) answer {
	if !carriesHook(checkout.Repo.Dir) {
		return answer{}
	}
	if err := checkout.Unpulled(); err != nil {
		return answer{decision: fact.ReviewRequired, reason: fmt.Sprintf("plumbgate cannot judge this: %v.", err)}
	}
	return answer{}
}

// maxShown spares the agent's context, where an edit can trip a rule on every line.
const maxShown = 20

func answerOf(checkout *judge.Checkout, verdict fact.Verdict) answer {
	verdict = checkout.Enforced(verdict)
	a := answer{decision: verdict.Decision, notice: checkout.Notice()}
	if verdict.Mode == fact.Observe {
		a.decision = fact.Allowed
	}
	if len(verdict.Findings) > 0 {
		var reason strings.Builder
		if all := len(verdict.Findings); all > maxShown {
			fmt.Fprintf(&reason, "These are the first %d of %d findings.\n\n", maxShown, all)
		}
		verdict.Findings, verdict.Skipped = verdict.Findings[:min(len(verdict.Findings), maxShown)], nil
		_ = render.Text(&reason, verdict, false) // a Builder cannot fail
		a.reason = reason.String() + render.Inputs(verdict.Inputs) + a.notice
	}
	return a
}

// guardsTheGate reports whether a path can switch this hook off, move its base
// or forge its index. Hosts also read settings from folders below the root, and from the user's.
func guardsTheGate(name string) bool {
	name = "/" + strings.ToLower(filepath.ToSlash(name)) // some disks ignore case
	for _, host := range Hosts {
		if slices.ContainsFunc(host.settings, func(start string) bool { return strings.Contains(name, "/"+start) }) {
			return true
		}
	}
	index := strings.ToLower(filepath.ToSlash(judge.UserIndex()))
	return strings.Contains(name+"/", "/.git/") || index != "" && strings.Contains(name+"/", index+"/")
}
