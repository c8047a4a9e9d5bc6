package gitlab

import (
	"context"
	"errors"
	"fmt"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// licenceMemory is how long a project is believed to lack external status checks,
// which are part of Ultimate.
const licenceMemory = 10 * time.Minute

// isUnlicensed knows the answers of a tier that lacks a feature. One of them is 401.
func isUnlicensed(err error) bool {
	return errors.Is(err, forge.ErrUnavailable) || errors.Is(err, forge.ErrUnauthorized)
}

// answerStatusCheck answers the project's external status check of c's name, if it has one.
func (p *project) answerStatusCheck(ctx context.Context, pull int, c forge.Check) error {
	checks, err := p.statusChecksOf(ctx, pull)
	if err != nil {
		return fmt.Errorf("list the external status checks: %w", err)
	}
	answer := map[api.BuildStateValue]string{api.Pending: "pending", api.Success: "passed", api.Failed: "failed"}[stateOf(c.Conclusion)]
	for _, check := range checks {
		// The one status check holds merges into every branch, guarded or not.
		named := check.Name == c.Name || check.Name == forge.RequiredCheck && c.Name == forge.AdvisoryCheck
		if !named || check.Status == answer {
			continue
		}
		response := &api.SetProjectMergeRequestExternalStatusCheckStatusOptions{SHA: &c.Head, ExternalStatusCheckID: &check.ID, Status: &answer}
		if _, err := p.api.ExternalStatusChecks.SetProjectMergeRequestExternalStatusCheckStatus(p.id, int64(pull), response, api.WithContext(ctx)); err != nil {
			return fmt.Errorf("answer the external status check: %w", translate(err))
		}
	}
	return nil
}

func (p *project) statusChecksOf(ctx context.Context, pull int) ([]*api.MergeStatusCheck, error) {
	p.mu.Lock()
	refused := p.unlicensed[p.id]
	p.mu.Unlock()
	if time.Since(refused) < licenceMemory {
		return nil, nil
	}
	list := func(page ...api.RequestOptionFunc) ([]*api.MergeStatusCheck, *api.Response, error) {
		return p.api.ExternalStatusChecks.ListProjectMergeRequestExternalStatusChecks(p.id, int64(pull), nil, page...)
	}
	checks, err := all(ctx, list)
	if errors.Is(err, forge.ErrUnauthorized) {
		// It is the tier's answer only if it comes again while the token works.
		if _, err := p.Token(ctx); err != nil {
			return nil, err
		}
		checks, err = all(ctx, list)
	}
	if !isUnlicensed(err) {
		return checks, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unlicensed[p.id] = time.Now()
	return nil, nil
}

// statusCheck finds the project's external status check of that name, or nil.
// The error satisfies [isUnlicensed] below Ultimate.
func (p *project) statusCheck(ctx context.Context, name string) (*api.ProjectStatusCheck, error) {
	for check, err := range each(ctx, func(page ...api.RequestOptionFunc) ([]*api.ProjectStatusCheck, *api.Response, error) {
		return p.api.ExternalStatusChecks.ListProjectExternalStatusChecks(p.id, nil, page...)
	}) {
		if err != nil || check.Name == name {
			return check, err
		}
	}
	return nil, nil
}
