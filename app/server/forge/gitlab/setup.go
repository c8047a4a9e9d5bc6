package gitlab

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// A ProjectSetup is how one project stands once it has been set up.
type ProjectSetup struct {
	FullName string
	forge.Enforcement
	// Err says why its webhook or its status check could not be registered, or its settings read.
	Err error
}

// SetUp registers the webhooks of every served group, and where the tier has them,
// an external status check of that name. It changes no other setting, and can be
// run again. It yields each project that is not archived, or else the error that stopped a group.
func (g *GitLab) SetUp(ctx context.Context, check string) iter.Seq2[ProjectSetup, error] {
	return func(yield func(ProjectSetup, error) bool) {
		for _, path := range g.config.Groups {
			var repositories []forge.Repository
			var hooked bool
			err := patiently(ctx, func() (err error) {
				repositories, hooked, err = g.setUpGroup(ctx, path)
				return err
			})
			if err != nil && !yield(ProjectSetup{}, err) {
				return
			}
			for _, repository := range repositories {
				if !repository.Archived && !yield(g.project(repository).setUp(ctx, check, hooked), nil) {
					return
				}
			}
		}
	}
}

// setUpGroup reports whether one hook on the group serves all its projects.
func (g *GitLab) setUpGroup(ctx context.Context, path string) (repositories []forge.Repository, hooked bool, err error) {
	installation, err := g.readGroup(ctx, path)
	if err != nil {
		return nil, false, err
	}
	top := group{g, installation.ID - firstID}
	hookErr := errGroupHookSilent
	if g.runsGroupHooks(ctx, top) {
		hookErr = g.register(ctx, groupHooks{top})
	}
	if optional(hookErr) != nil {
		return nil, false, fmt.Errorf("register the webhook of the group %s: %w", path, hookErr)
	}
	repositories, complete, err := top.Repositories(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("list the projects of the group %s: %w", path, err)
	}
	if !complete {
		return nil, false, fmt.Errorf("the token's user is no member of the group %s, and so might not see its central policy", path)
	}
	return repositories, hookErr == nil, nil
}

var errGroupHookSilent = fmt.Errorf("%w: a group on the Free plan runs no hooks", forge.ErrUnavailable)

// runsGroupHooks is false on GitLab.com's Free plan, whose API may store a
// group's hook that is then never run.
func (g *GitLab) runsGroupHooks(ctx context.Context, top group) bool {
	namespace, err := result(g.api.Namespaces.GetNamespace(top.id, api.WithContext(ctx)))
	return err != nil || namespace.Plan != "free"
}

func (p *project) setUp(ctx context.Context, check string, groupHooked bool) ProjectSetup {
	outcome := ProjectSetup{FullName: p.known.FullName}
	outcome.Err = patiently(ctx, func() (err error) {
		if !groupHooked {
			if err := p.register(ctx, projectHooks{p}); err != nil {
				return fmt.Errorf("register the webhook, which takes the role Maintainer: %w", err)
			}
		}
		if err := p.registerStatusCheck(ctx, check); err != nil && !isUnlicensed(err) {
			return fmt.Errorf("register the external status check: %w", err)
		}
		outcome.Enforcement, err = p.Enforcement(ctx, p.known.DefaultBranch, check)
		return err
	})
	return outcome
}

func (p *project) registerStatusCheck(ctx context.Context, name string) error {
	found, err := p.statusCheck(ctx, name)
	if err != nil {
		return err
	}
	address, secret := new(p.webhookURL()), new(string(p.config.WebhookSecret))
	if found == nil {
		request := &api.CreateProjectExternalStatusCheckOptions{Name: &name, ExternalURL: address, SharedSecret: secret}
		_, err = result(p.api.ExternalStatusChecks.CreateProjectExternalStatusCheck(p.id, request, api.WithContext(ctx)))
	} else {
		request := &api.UpdateProjectExternalStatusCheckOptions{ExternalURL: address, SharedSecret: secret}
		_, err = result(p.api.ExternalStatusChecks.UpdateProjectExternalStatusCheck(p.id, found.ID, request, api.WithContext(ctx)))
	}
	return err
}

// patiently waits out rate limits, which a group of some hundreds of projects meets.
func patiently(ctx context.Context, work func() error) error {
	for {
		err := work()
		until, delayed := forge.DelayedUntil(err)
		if !delayed {
			return err
		}
		select {
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		}
	}
}
