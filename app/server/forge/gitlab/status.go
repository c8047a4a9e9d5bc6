package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxStatusText is the length of a status's description, and of its address.
const maxStatusText = 255

func stateOf(conclusion forge.Conclusion) api.BuildStateValue {
	switch {
	case conclusion == forge.Undecided:
		return api.Pending
	case conclusion.Passes():
		return api.Success
	}
	return api.Failed
}

func isUnfinished(state string) bool {
	return state == string(api.Pending) || state == string(api.Running)
}

// setStatus makes one pipeline show c, and returns the status's id.
func (p *project) setStatus(ctx context.Context, at place, c forge.Check, hold bool) (int64, error) {
	ours, err := p.shownIn(ctx, at)
	if err != nil {
		return 0, err
	}
	if required := ours[forge.RequiredCheck]; c.Name == forge.AdvisoryCheck && required != nil && required.Status != string(api.Success) {
		if err := p.release(ctx, at, c.Head); err != nil {
			return 0, err
		}
	}
	if shown := ours[c.Name]; shown != nil && (hold || shows(shown, c)) {
		return shown.ID, nil
	}
	id, err := p.writeStatus(ctx, at, c)
	if err == nil || errors.Is(err, forge.ErrUnavailable) {
		return id, err
	}
	// A write that failed may have been made.
	if ours, _ := p.shownIn(ctx, at); ours[c.Name] != nil && shows(ours[c.Name], c) {
		return ours[c.Name].ID, nil
	}
	return 0, err
}

// release ends the required status of a head that no longer goes to a guarded branch,
// since a failed job blocks its pipeline whatever the target.
func (p *project) release(ctx context.Context, at place, head string) error {
	pulls, err := p.openPullsAt(ctx, head)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		if target, err := p.Branch(ctx, pull.BaseRef); target.Guarded || err != nil {
			return err
		}
	}
	_, err = p.writeStatus(ctx, at, forge.Check{Name: forge.RequiredCheck, Conclusion: forge.Neutral, Title: "Not required: the target branch is not guarded"})
	return err
}

// shows ignores the words of a pending status, since GitLab refuses to hear "pending" twice.
func shows(status *api.CommitStatus, c forge.Check) bool {
	if c.Conclusion == forge.Undecided {
		return isUnfinished(status.Status)
	}
	return status.Status == string(stateOf(c.Conclusion)) && status.Description == description(c) && status.TargetURL == targetURL(c)
}

// description says how to accept, since a status has neither a button nor a summary.
func description(c forge.Check) string {
	hint := ""
	if c.Conclusion == forge.ActionRequired && len(c.Pulls) > 0 {
		command := "plumbgate accept"
		if c.Name == forge.ClaimsCheck {
			command += " claims"
		}
		hint = fmt.Sprintf(`. An approver can comment "%s: REASON"`, command)
	}
	return fmt.Sprintf("%.*s%s", maxStatusText-len(hint), c.Title, hint)
}

// targetURL carries the checkpoint in its fragment, as a status has no other room
// for one. It drops what does not fit.
func targetURL(c forge.Check) string {
	if len(c.DetailsURL) > maxStatusText {
		return ""
	}
	if found, err := chain.FindCheckpoints(c.Checkpoint); err == nil {
		if address := c.DetailsURL + "#" + found[0].Compact(); len(address) <= maxStatusText {
			return address
		}
	}
	return c.DetailsURL
}

// shownIn returns our statuses in a pipeline by name, without those that someone has hidden by posting the same name.
func (p *project) shownIn(ctx context.Context, at place) (map[string]*api.CommitStatus, error) {
	bot, err := p.bot(ctx)
	if err != nil {
		return nil, err
	}
	statuses, err := p.statuses(ctx, at)
	if err != nil {
		return nil, err
	}
	ours := map[string]*api.CommitStatus{}
	for _, status := range statuses {
		if delete(ours, status.Name); status.Author.ID == bot {
			ours[status.Name] = status
		}
	}
	return ours, nil
}

// statuses lists a place's jobs, oldest first. With no pipeline and no ref, that is all on its commit.
func (p *project) statuses(ctx context.Context, at place) ([]*api.CommitStatus, error) {
	filter := &api.GetCommitStatusesOptions{ListOptions: fullPage}
	if at.pipeline != 0 {
		filter.PipelineID = &at.pipeline
	}
	statuses, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.CommitStatus, *api.Response, error) {
		return p.api.Commits.GetCommitStatuses(at.project, at.commit, filter, page...)
	})
	if err != nil {
		return nil, fmt.Errorf("list the commit's statuses: %w", err)
	}
	// A release that does not know the filter ignores it.
	statuses = slices.DeleteFunc(statuses, func(status *api.CommitStatus) bool {
		if at.pipeline != 0 && status.PipelineID != 0 {
			return status.PipelineID != at.pipeline
		}
		return at.ref != "" && status.Ref != at.ref
	})
	slices.SortFunc(statuses, func(a, b *api.CommitStatus) int { return cmp.Compare(a.ID, b.ID) })
	return statuses, nil
}

func (p *project) writeStatus(ctx context.Context, at place, c forge.Check) (int64, error) {
	request := &api.SetCommitStatusOptions{State: stateOf(c.Conclusion), Name: &c.Name, Ref: &at.ref, Description: new(description(c))}
	if address := targetURL(c); address != "" {
		request.TargetURL = &address
	}
	if at.pipeline != 0 {
		request.PipelineID = &at.pipeline
	}
	status, err := result(p.api.Commits.SetCommitStatus(at.project, at.commit, request, api.WithContext(ctx)))
	if err != nil {
		return 0, fmt.Errorf("post the commit status: %w", err)
	}
	return status.ID, nil
}
