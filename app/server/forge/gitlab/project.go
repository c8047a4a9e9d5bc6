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

// A project is the [forge.Repo] of one. It is always addressed by its id, since
// GitLab refuses a write to a former path.
type project struct {
	*GitLab
	id    int64
	known forge.Repository
}

func (g *GitLab) project(known forge.Repository) *project {
	return &project{GitLab: g, id: known.ID - firstID, known: known}
}

// Repository does not follow a project into another top-level group, whose tenant is another.
func (p *project) Repository(ctx context.Context) (forge.Repository, error) {
	now, err := p.readProject(ctx, p.id)
	if err == nil && topGroup(now.FullName) != topGroup(p.known.FullName) {
		return forge.Repository{}, fmt.Errorf("%w: the project is now %s", forge.ErrNotFound, now.FullName)
	}
	return now, err
}

func (p *project) Remote() string { return p.cloneURL(p.known.FullName, p.known.CloneURL) }

func (p *project) GitToken(context.Context) (string, error) { return string(p.config.Token), nil }

// Branch takes a protected branch as guarded only if developers cannot push to
// it. Otherwise the author of a change could have written its policy.
func (p *project) Branch(ctx context.Context, name string) (forge.Branch, error) {
	branch, err := result(p.api.Branches.GetBranch(p.id, name, api.WithContext(ctx)))
	if err != nil {
		return forge.Branch{}, err
	}
	if branch.Commit == nil {
		return forge.Branch{}, errors.New("GitLab gave a branch with no commit")
	}
	isDefault := branch.Default || name == p.known.DefaultBranch
	return forge.Branch{Tip: branch.Commit.ID, Guarded: isDefault || branch.Protected && !branch.DevelopersCanPush}, nil
}

func (p *project) MergeBase(ctx context.Context, base, head string) (string, error) {
	ancestor, err := result(p.api.Repositories.MergeBase(p.id, &api.MergeBaseOptions{Ref: &[]string{base, head}}, api.WithContext(ctx)))
	if err != nil {
		return "", err
	}
	return ancestor.ID, nil
}

// isForced reports whether a move dropped commits. GitLab's events do not say.
func (p *project) isForced(ctx context.Context, move forge.BranchMoved) (bool, error) {
	if move.Before == "" || move.After == "" {
		return false, nil
	}
	ancestor, err := p.MergeBase(ctx, move.Before, move.After)
	return err == nil && ancestor != move.Before, optional(err)
}

func (p *project) Between(ctx context.Context, base, head string, limit int) ([]forge.Commit, error) {
	comparison, err := result(p.api.Repositories.Compare(p.id, &api.CompareOptions{From: &base, To: &head}, api.WithContext(ctx)))
	if err != nil {
		return nil, err
	}
	return convert(comparison.Commits[:min(len(comparison.Commits), limit)], commitOf), nil
}

func (p *project) parents(ctx context.Context, commit string) ([]string, error) {
	found, err := result(p.api.Commits.GetCommit(p.id, commit, &api.GetCommitOptions{Stats: new(false)}, api.WithContext(ctx)))
	if err != nil {
		return nil, err
	}
	return found.ParentIDs, nil
}

// commitOf has no accounts: GitLab matches none to a commit's addresses.
func commitOf(c *api.Commit) forge.Commit {
	return forge.Commit{
		ID: c.ID, Parents: c.ParentIDs, Message: c.Message,
		Author:    forge.Signature{Identity: forge.Identity{Name: c.AuthorName, Email: c.AuthorEmail}},
		Committer: forge.Signature{Identity: forge.Identity{Name: c.CommitterName, Email: c.CommitterEmail}},
	}
}

// maxActivity bounds how much of a project's activity is read, since it cannot be asked for by branch.
const maxActivity = 2000

func (p *project) Moves(ctx context.Context, branch string, known func(forge.Move) bool) (moves []forge.Move, err error) {
	for entry, err := range p.activity(ctx, api.ListProjectVisibleEventsOptions{Action: new(api.PushedEventType)}) {
		if err != nil {
			return nil, err
		}
		move, isMove := moveOf(entry)
		if !isMove || move.Branch != branch {
			continue
		}
		if known(move) {
			break
		}
		if move.Forced, err = p.isForced(ctx, move.BranchMoved); err != nil {
			return nil, err
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// activity yields the project's events, newest first.
func (p *project) activity(ctx context.Context, filter api.ListProjectVisibleEventsOptions) iter.Seq2[*api.ProjectEvent, error] {
	filter.ListOptions = fullPage
	return func(yield func(*api.ProjectEvent, error) bool) {
		read := 0
		for entry, err := range each(ctx, func(page ...api.RequestOptionFunc) ([]*api.ProjectEvent, *api.Response, error) {
			return p.api.Events.ListProjectVisibleEvents(p.id, &filter, page...)
		}) {
			if read++; read > maxActivity || !yield(entry, err) {
				return
			}
		}
	}
}

func moveOf(entry *api.ProjectEvent) (move forge.Move, isMove bool) {
	push := entry.PushData
	return forge.Move{
		BranchMoved: forge.BranchMoved{Branch: push.Ref, Before: push.CommitFrom, After: push.CommitTo},
		Time:        parseTime(entry.CreatedAt), By: accountOf(&entry.Author), MayBeMerge: true,
	}, push.RefType == "branch" && push.Ref != ""
}

// parseTime reads the forms that GitLab's webhooks mix. It is zero for any other.
func parseTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 MST"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}
