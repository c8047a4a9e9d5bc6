package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Qualify is for others who take a person's word on a pull request. It gives a
// [Denial] to anyone who could not accept findings there, and the terms of the rest.
func (d *Desk) Qualify(ctx context.Context, repo *inventory.Repo, number int, policy fact.Policy, actor github.Account) (exception, self bool, err error) {
	pull, err := repo.Pull(ctx, number)
	if err != nil {
		return false, false, err
	}
	return d.qualify(ctx, &plea{repo: repo, pull: pull, policy: policy}, actor)
}

// qualify denies anyone who may not accept, and says on what terms the rest do.
func (d *Desk) qualify(ctx context.Context, p *plea, actor github.Account) (exception, self bool, err error) {
	if actor.IsBot() || actor.Login == "" {
		return false, false, deny("%s is a bot. Only a person can accept.", actor.Login)
	}
	permission, err := p.repo.GitHub.Permission(ctx, p.repo.FullName, actor.Login)
	if err != nil {
		return false, false, err
	}
	admin := permission == github.Admin
	if !admin && permission != github.Write {
		return false, false, deny("%s has no write access to this repository.", actor.Login)
	}
	hand, complete, err := d.involvement(ctx, p, actor)
	if err != nil {
		return false, false, err
	}
	if hand != "" && !p.policy.SelfApproval {
		return false, false, deny("%s %s, so someone else must accept.", actor.Login, hand)
	}
	approver, err := isApprover(ctx, p, actor)
	switch {
	case err != nil:
		return false, false, err
	case approver && (complete || p.policy.SelfApproval):
		return false, hand != "", nil
	case admin:
		return true, hand != "", nil
	case approver:
		return false, false, deny("GitHub does not list all of this pull request's commits, so only a repository admin can accept.")
	}
	return false, false, deny("%s is not among the policy's approvers, nor an admin of this repository.", actor.Login)
}

// isApprover reads "@login" and "@org/team". With none named, any writer is one.
func isApprover(ctx context.Context, p *plea, actor github.Account) (bool, error) {
	for _, approver := range p.policy.Approvers {
		name := strings.TrimPrefix(strings.TrimSpace(approver), "@")
		if actor.Is(name) {
			return true, nil
		}
		if org, team, isTeam := strings.Cut(name, "/"); isTeam {
			if member, err := p.repo.GitHub.InTeam(ctx, org, team, actor.Login); member || err != nil {
				return member, err
			}
		}
	}
	// A config that cannot be read may well have named some.
	unreadable := slices.ContainsFunc(p.policy.Problems, func(p fact.Problem) bool { return p.Fatal && p.Area == fact.InConfig })
	return len(p.policy.Approvers) == 0 && !unreadable, nil
}

// involvement says what hand someone had in the change, if any, and whether all
// of its commits could be looked at.
func (d *Desk) involvement(ctx context.Context, p *plea, actor github.Account) (hand string, complete bool, err error) {
	isActor := func(account github.Account) bool {
		return actor.Is(account.Login) || actor.ID != 0 && account.ID == actor.ID
	}
	if isActor(p.pull.User) {
		return "opened this pull request", true, nil
	}
	if p.pull.User.IsBot() && slices.ContainsFunc(p.pull.Assignees, isActor) {
		return "is the assignee of the bot that opened this pull request", true, nil
	}
	if pushed, err := d.hasPushed(ctx, p, actor); pushed || err != nil {
		return "pushed to this pull request", true, err
	}
	commits, err := p.repo.GitHub.Commits(ctx, p.repo.FullName, p.pull.Number)
	if err != nil && !github.Unavailable(err) {
		return "", false, fmt.Errorf("list the pull request's commits: %w", err)
	}
	complete = err == nil && len(commits) >= p.pull.Commits
	if slices.ContainsFunc(commits, func(c github.Commit) bool { return isActor(c.Author) || isActor(c.Committer) }) {
		return "wrote a commit of this pull request", true, nil
	}
	if named, err := isNamed(ctx, p, actor, commits); named || err != nil {
		return "co-authored a commit of this pull request", true, err
	}
	return "", complete, nil
}

// isNamed looks for someone among the names that GitHub has matched to no
// account: those in Co-authored-by trailers, and unknown authors.
func isNamed(ctx context.Context, p *plea, actor github.Account, commits []github.Commit) (bool, error) {
	var named []github.Identity
	for _, commit := range commits {
		named = append(named, coAuthors(commit.Commit.Message)...)
		if commit.Author.Login == "" {
			named = append(named, commit.Commit.Author)
		}
	}
	if len(named) == 0 {
		return false, nil
	}
	known, err := p.repo.GitHub.Identities(ctx, p.repo.FullName, actor.Login)
	return slices.ContainsFunc(named, func(identity github.Identity) bool { return resembles(identity, actor, known) }), err
}

func coAuthors(message string) (named []github.Identity) {
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(line, ":")
		if !strings.EqualFold(strings.TrimSpace(key), "Co-authored-by") {
			continue
		}
		name, email, _ := strings.Cut(value, "<")
		email, _, _ = strings.Cut(email, ">")
		named = append(named, github.Identity{Name: strings.TrimSpace(name), Email: strings.TrimSpace(email)})
	}
	return named
}

// resembles errs towards yes: a wrong yes only sends for another approver.
func resembles(identity github.Identity, actor github.Account, known []github.Identity) bool {
	mailbox, _, _ := strings.Cut(identity.Email, "@")
	// GitHub's own addresses are "login@" and "id+login@".
	id, login, _ := strings.Cut(mailbox, "+")
	if actor.Is(strings.TrimPrefix(identity.Name, "@")) || actor.Is(id) || actor.Is(login) || login != "" && id == fmt.Sprint(actor.ID) {
		return true
	}
	same := func(a, b string) bool { return a != "" && strings.EqualFold(a, b) }
	return slices.ContainsFunc(known, func(k github.Identity) bool { return same(k.Email, identity.Email) || same(k.Name, identity.Name) })
}
