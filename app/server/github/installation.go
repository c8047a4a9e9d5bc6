package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// An Installation calls GitHub on behalf of one account. Its methods take a
// repository as "owner/name".
type Installation struct {
	*Client
	tokens *tokens
}

// Repositories lists those that the installation can read. Complete says that
// the App is installed on all of the account's, so that any other is gone.
func (i *Installation) Repositories(ctx context.Context) (repos []Repository, complete bool, err error) {
	type listing struct {
		Repositories []Repository `json:"repositories"`
		Selection    string       `json:"repository_selection"`
	}
	err = Pages(ctx, i.Client, "installation/repositories", func(page listing) bool {
		repos, complete = append(repos, page.Repositories...), page.Selection == "all"
		return true
	})
	return repos, complete, err
}

// Repository reads a repository as it is now.
func (i *Installation) Repository(ctx context.Context, repo string) (Repository, error) {
	return Get[Repository](ctx, i.Client, "repos/"+repo)
}

// Pull reads a pull request as it is now.
func (i *Installation) Pull(ctx context.Context, repo string, number int) (Pull, error) {
	return Get[Pull](ctx, i.Client, fmt.Sprintf("repos/%s/pulls/%d", repo, number))
}

// OpenPulls lists a repository's open pull requests.
func (i *Installation) OpenPulls(ctx context.Context, repo string) ([]Pull, error) {
	return List[Pull](ctx, i.Client, "repos/"+repo+"/pulls?state=open")
}

// LatelyClosedPulls lists the pull requests into a branch that were closed last.
func (i *Installation) LatelyClosedPulls(ctx context.Context, repo, branch string) ([]Pull, error) {
	query := "state=closed&sort=updated&direction=desc&per_page=100&base=" + url.QueryEscape(branch)
	return Get[[]Pull](ctx, i.Client, "repos/"+repo+"/pulls?"+query)
}

// PullsWith lists pull requests that contain a commit. It may leave out those from forks.
func (i *Installation) PullsWith(ctx context.Context, repo, commit string) ([]Pull, error) {
	return Get[[]Pull](ctx, i.Client, "repos/"+repo+"/commits/"+commit+"/pulls?per_page=100")
}

// Commits lists a pull request's commits. GitHub stops at 250.
func (i *Installation) Commits(ctx context.Context, repo string, number int) ([]Commit, error) {
	return List[Commit](ctx, i.Client, fmt.Sprintf("repos/%s/pulls/%d/commits", repo, number))
}

// Reviews lists a pull request's reviews, oldest first.
func (i *Installation) Reviews(ctx context.Context, repo string, number int) ([]Review, error) {
	return List[Review](ctx, i.Client, fmt.Sprintf("repos/%s/pulls/%d/reviews", repo, number))
}

// RecentPulls lists the n pull requests that were updated last, open or not.
func (i *Installation) RecentPulls(ctx context.Context, repo string, n int) ([]Pull, error) {
	return Get[[]Pull](ctx, i.Client, fmt.Sprintf("repos/%s/pulls?state=all&sort=updated&direction=desc&per_page=%d", repo, n))
}

// Branch reads a branch's tip and whether it is protected.
func (i *Installation) Branch(ctx context.Context, repo, name string) (Branch, error) {
	return Get[Branch](ctx, i.Client, "repos/"+repo+"/branches/"+escapePath(name))
}

// MergeBase finds where two commits' histories part. It is empty if GitHub keeps
// failing to say, as it does when their diff takes it too long to make.
func (i *Installation) MergeBase(ctx context.Context, repo, base, head string) (string, error) {
	for range 3 {
		comparison, err := Get[struct {
			MergeBase Commit `json:"merge_base_commit"`
		}](ctx, i.Client, fmt.Sprintf("repos/%s/compare/%s...%s?per_page=1", repo, base, head))
		if Status(err) < http.StatusInternalServerError {
			return comparison.MergeBase.SHA, err
		}
	}
	return "", nil
}

// A Permission is what a person may do in a repository.
type Permission string

// GitHub reports the maintain role as Write, and triage as read.
const (
	Admin Permission = "admin"
	Write Permission = "write"
)

// Permission is empty for someone whom GitHub does not know in the repository.
func (i *Installation) Permission(ctx context.Context, repo, login string) (Permission, error) {
	reply, err := Get[struct{ Permission Permission }](ctx, i.Client, "repos/"+repo+"/collaborators/"+url.PathEscape(login)+"/permission")
	if Unavailable(err) {
		return "", nil
	}
	return reply.Permission, err
}

// InTeam reports whether GitHub shows someone as an active member of a team.
func (i *Installation) InTeam(ctx context.Context, org, team, login string) (bool, error) {
	path := fmt.Sprintf("orgs/%s/teams/%s/memberships/%s", url.PathEscape(org), url.PathEscape(team), url.PathEscape(login))
	membership, err := Get[struct{ State string }](ctx, i.Client, path)
	if Unavailable(err) {
		return false, nil
	}
	return membership.State == "active", err
}

// Identities are the names and addresses that someone is seen to use: on their
// profile, and in their latest commits to a repository.
func (i *Installation) Identities(ctx context.Context, repo, login string) ([]Identity, error) {
	profile, err := Get[Identity](ctx, i.Client, "users/"+url.PathEscape(login))
	if err != nil && !Unavailable(err) {
		return nil, err
	}
	commits, err := Get[[]Commit](ctx, i.Client, "repos/"+repo+"/commits?per_page=100&author="+url.QueryEscape(login))
	if err != nil && !Unavailable(err) {
		return nil, err
	}
	identities := []Identity{profile}
	for _, commit := range commits {
		if commit.Author.Is(login) {
			identities = append(identities, commit.Commit.Author)
		}
	}
	return identities, nil
}
