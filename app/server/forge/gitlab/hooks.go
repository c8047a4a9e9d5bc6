package gitlab

import (
	"context"
	"fmt"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// A hook is our webhook on a group or a project. Its id is zero if there is none.
type hook struct {
	id int64
	// alert is "executable" unless GitLab has turned the hook off for failing.
	alert string
	signs bool
}

func (h hook) isOn() bool { return h.id != 0 && (h.alert == "executable" || h.alert == "") }

// A hookOwner is a group or a project, whose hooks the library gives different types.
type hookOwner interface {
	// find knows our hook by its address.
	find(ctx context.Context) (hook, error)
	// save adds the hook if id is zero, and otherwise edits that one.
	save(ctx context.Context, id int64, secrets hookSecrets) (hook, error)
	// test sends a sample, whose success turns a hook on again.
	test(ctx context.Context, id int64) error
}

type hookSecrets struct{ token, signingToken *string }

func (g *GitLab) webhookURL() string { return g.publicURL + WebhookPath }

// register makes an owner's hook ours and working. It has GitLab sign where it
// can, so that the secret never travels. A release that cannot sign ignores the
// signing token in silence, so the hook has the plain secret until it is seen to.
func (g *GitLab) register(ctx context.Context, owner hookOwner) error {
	found, err := owner.find(ctx)
	if err != nil {
		return err
	}
	saved, err := owner.save(ctx, found.id, hookSecrets{token: new(string(g.config.WebhookSecret)), signingToken: new(g.signingToken())})
	if err == nil && saved.signs {
		_, err = owner.save(ctx, saved.id, hookSecrets{token: new("")})
	}
	if err != nil || saved.isOn() {
		return err
	}
	if err := owner.test(ctx, saved.id); err != nil {
		return fmt.Errorf("GitLab has turned the webhook off for failing, and a test of it fails too: %w", err)
	}
	return nil
}

// webhook finds the hook that serves a project: its own, or its top-level group's. One that is on goes first.
func (p *project) webhook(ctx context.Context) (hookOwner, hook, error) {
	own, err := projectHooks{p}.find(ctx)
	if err != nil || own.isOn() {
		return projectHooks{p}, own, err
	}
	installation, err := p.groupOf(ctx, p.known.FullName)
	if err != nil {
		return nil, hook{}, err
	}
	top := groupHooks{group{p.GitLab, installation.ID - firstID}}
	if shared, err := top.find(ctx); optional(err) != nil || shared.isOn() || own.id == 0 {
		return top, shared, optional(err)
	}
	return projectHooks{p}, own, nil
}

// reviveHook turns on a hook that GitLab turned off while the server was down. Sweeps go on if it cannot.
func (p *project) reviveHook(ctx context.Context) {
	owner, ours, err := p.webhook(ctx)
	if err == nil && ours.id != 0 && !ours.isOn() {
		err = owner.test(ctx, ours.id)
	}
	if optional(err) != nil {
		p.log.Warn("cannot turn the webhook on again", "repo", p.known.FullName, "error", err)
	}
}

const hookName = "plumbgate"

type projectHooks struct{ *project }

func (p projectHooks) find(ctx context.Context) (hook, error) {
	for h, err := range each(ctx, func(page ...api.RequestOptionFunc) ([]*api.ProjectHook, *api.Response, error) {
		return p.api.Projects.ListProjectHooks(p.id, nil, page...)
	}) {
		if err != nil || h.URL == p.webhookURL() {
			return projectHook(h, err)
		}
	}
	return hook{}, nil
}

func (p projectHooks) save(ctx context.Context, id int64, secrets hookSecrets) (hook, error) {
	on, name, address := new(true), new(hookName), new(p.webhookURL())
	if id == 0 {
		return projectHook(result(p.api.Projects.AddProjectHook(p.id, &api.AddProjectHookOptions{
			Name: name, URL: address, Token: secrets.token, SigningToken: secrets.signingToken,
			PushEvents: on, MergeRequestsEvents: on, NoteEvents: on, PipelineEvents: on,
		}, api.WithContext(ctx))))
	}
	return projectHook(result(p.api.Projects.EditProjectHook(p.id, id, &api.EditProjectHookOptions{
		Name: name, URL: address, Token: secrets.token, SigningToken: secrets.signingToken,
		PushEvents: on, MergeRequestsEvents: on, NoteEvents: on, PipelineEvents: on,
	}, api.WithContext(ctx))))
}

func (p projectHooks) test(ctx context.Context, id int64) error {
	_, err := p.api.Projects.TriggerTestProjectHook(p.id, id, api.ProjectHookEventPush, api.WithContext(ctx))
	return translate(err)
}

func projectHook(h *api.ProjectHook, err error) (hook, error) {
	if err != nil {
		return hook{}, err
	}
	return hook{id: h.ID, alert: h.AlertStatus, signs: h.SigningTokenPresent}, nil
}

// groupHooks need Premium, and an owner's token.
type groupHooks struct{ group }

func (g groupHooks) find(ctx context.Context) (hook, error) {
	for h, err := range each(ctx, func(page ...api.RequestOptionFunc) ([]*api.GroupHook, *api.Response, error) {
		return g.api.Groups.ListGroupHooks(g.id, nil, page...)
	}) {
		if err != nil || h.URL == g.webhookURL() {
			return groupHook(h, err)
		}
	}
	return hook{}, nil
}

func (g groupHooks) save(ctx context.Context, id int64, secrets hookSecrets) (hook, error) {
	on, name, address := new(true), new(hookName), new(g.webhookURL())
	if id == 0 {
		return groupHook(result(g.api.Groups.AddGroupHook(g.id, &api.AddGroupHookOptions{
			Name: name, URL: address, Token: secrets.token, SigningToken: secrets.signingToken,
			PushEvents: on, MergeRequestsEvents: on, NoteEvents: on, PipelineEvents: on,
		}, api.WithContext(ctx))))
	}
	return groupHook(result(g.api.Groups.EditGroupHook(g.id, id, &api.EditGroupHookOptions{
		Name: name, URL: address, Token: secrets.token, SigningToken: secrets.signingToken,
		PushEvents: on, MergeRequestsEvents: on, NoteEvents: on, PipelineEvents: on,
	}, api.WithContext(ctx))))
}

func (g groupHooks) test(ctx context.Context, id int64) error {
	_, err := g.api.Groups.TriggerTestGroupHook(g.id, id, api.GroupHookTriggerPush, api.WithContext(ctx))
	return translate(err)
}

func groupHook(h *api.GroupHook, err error) (hook, error) {
	if err != nil {
		return hook{}, err
	}
	return hook{id: h.ID, alert: h.AlertStatus, signs: h.SigningTokenPresent}, nil
}
