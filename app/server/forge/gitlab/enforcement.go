package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// projectSettings adds to the library's project a field that it lacks.
type projectSettings struct {
	api.Project
	StatusChecksMustSucceed bool `json:"only_allow_merge_if_all_status_checks_passed"`
}

func (p *project) settings(ctx context.Context) (read projectSettings, err error) {
	request, err := p.api.NewRequest(http.MethodGet, fmt.Sprint("projects/", p.id), nil, []api.RequestOptionFunc{api.WithContext(ctx)})
	if err != nil {
		return read, err
	}
	_, err = p.api.Do(request, &read)
	return read, translate(err)
}

// Enforcement is never pinned: on GitLab any developer can post a status of any name.
func (p *project) Enforcement(ctx context.Context, branch, check string) (forge.Enforcement, error) {
	set, err := p.settings(ctx)
	if err != nil {
		return forge.Enforcement{}, fmt.Errorf("read the project's settings: %w", err)
	}
	statusCheck, err := p.statusCheck(ctx, check)
	if err != nil && !isUnlicensed(err) {
		return forge.Enforcement{}, fmt.Errorf("list the external status checks: %w", err)
	}
	byStatusCheck := statusCheck != nil && set.StatusChecksMustSucceed && appliesTo(statusCheck, branch)
	hasPipelines := set.BuildsAccessLevel != api.DisabledAccessControl
	e := forge.Enforcement{Required: byStatusCheck || hasPipelines && set.OnlyAllowMergeIfPipelineSucceeds}
	gap := func(open bool, remedy string) {
		if open {
			e.Gaps = append(e.Gaps, remedy)
		}
	}
	gap(!hasPipelines, "CI/CD is turned off, so no status can be posted. Turn it on under Settings > General > Visibility.")
	gap(!byStatusCheck && !set.OnlyAllowMergeIfPipelineSucceeds,
		`A failed status does not block a merge. Turn on "Pipelines must succeed" under Settings > Merge requests.`)
	gap(!byStatusCheck && set.AllowMergeOnSkippedPipeline,
		`A commit marked [skip ci] can merge before its verdict. Turn off "Skipped pipelines are considered successful".`)
	gap(statusCheck != nil && !set.StatusChecksMustSucceed,
		`The external status check, which also holds forks, does not block. Turn on "Status checks must succeed".`)
	gap(set.MergeTrainsEnabled && set.MergeTrainsSkipTrainAllowed,
		`A merge can skip the train. Turn off "Merge immediately without restarting the merge train".`)

	pushable, err := p.isPushable(ctx, branch)
	gap(pushable, fmt.Sprintf(`People can push to %s without a merge request. Protect it, with "Allowed to push and merge" set to "No one".`, branch))
	if optional(err) != nil {
		return e, fmt.Errorf("list the protected branches: %w", err)
	}
	_, ours, err := p.webhook(ctx)
	gap(err == nil && !ours.isOn(), "No working webhook reaches this server, so a merge can come before its verdict. Run `plumbgate-server gitlab setup`.")
	return e, optional(err)
}

// appliesTo is true of every branch for a check that names none.
func appliesTo(check *api.ProjectStatusCheck, branch string) bool {
	return len(check.ProtectedBranches) == 0 ||
		slices.ContainsFunc(check.ProtectedBranches, func(rule api.StatusCheckProtectedBranch) bool { return fact.MatchName(rule.Name, branch) })
}

// isPushable goes by the most permissive rule that matches, as GitLab does.
func (p *project) isPushable(ctx context.Context, branch string) (bool, error) {
	rules, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.ProtectedBranch, *api.Response, error) {
		return p.api.ProtectedBranches.ListProtectedBranches(p.id, &api.ListProtectedBranchesOptions{ListOptions: fullPage}, page...)
	})
	if err != nil {
		return false, err
	}
	rules = slices.DeleteFunc(rules, func(rule *api.ProtectedBranch) bool { return !fact.MatchName(rule.Name, branch) })
	letsPush := func(rule *api.ProtectedBranch) bool { return slices.ContainsFunc(rule.PushAccessLevels, grantsSomeone) }
	return len(rules) == 0 || slices.ContainsFunc(rules, letsPush), nil
}

func grantsSomeone(access *api.BranchAccessDescription) bool {
	return access.AccessLevel != api.NoPermissions || access.UserID != 0 || access.GroupID != 0
}
